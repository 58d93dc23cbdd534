/* The time steps of one file, or of several on the same grid: when each is, and where it is stored.
 * A QdFlowReader makes a series, which is immutable from then on, and reads its fields. */

#pragma once

#include "qd-flow-metadata.h"
#include "qd-flow-scale.h"
#include "qd-input.h"

/* A file, or two that hold a component each. The paths are the series'. */
typedef struct
{
  const char *paths[2];
  double start, end; /* the seconds of its first and its last step */
  int n_times;
  int number; /* in the order in which they were opened */
} QdFlowPart;

typedef struct
{
  QdFlowTime time;
  gboolean precedes_gap;  /* in time, so nothing is known between this step and the next */
  const QdFlowPart *part; /* where it is stored */
  int index;
} QdFlowStep;

typedef struct
{
  GStrv paths;
  GHashTable *states;      /* each of those pointers' QdFileState, from before it was opened */
  GPtrArray *grid_paths;   /* those of them that are grid files */
  GPtrArray *parts;        /* of QdFlowPart */
  QdFlowReadParams params; /* it owns the strings, but for the names of u and v */

  QdFlowMetadata *metadata; /* of the first part, which speaks for all but in its times */
  QdFlowGrid *grid;         /* the metadata's */

  int n_steps;
  QdFlowStep *steps;
  gboolean has_time_of_day; /* some step is not at midnight */
  double interval_s;        /* the usual one between steps; NaN if they have no dates */

  guint64 stamp;
  GArray *open_sides;  /* of a mesh, where the first currents cross its edge: pairs of QdLonLat */
  gboolean has_coast;  /* its maps show the true one */
  gboolean lacks_land; /* nothing tells land from the cells that never have a current */
  QdFlowScale speed_scale; /* the surface's, kept at every depth so that they can be compared */
} QdFlowSeries;

/* A series whose steps are not yet listed. A folder stands for the NetCDF files in it. */
QdFlowSeries *qd_flow_series_new (const char *const *paths, const QdFlowReadParams *params);
void qd_flow_series_free (QdFlowSeries *series);

/* Fails unless a file has the grid, the depths, the units and the quantity of the first. */
gboolean qd_flow_series_check_compatible (const QdFlowSeries *series,
                                          const QdFlowMetadata *metadata,
                                          QdJob *job,
                                          GError **error);

/* Which field of a series. */
typedef struct
{
  int time;
  int level; /* unset for the surface */
  const char *colouring;
  int n_averaged; /* if not 0, the mean of this many steps from that time */
} QdFlowSliceParams;

/* Fails unless the series has that field. Sets an unset level, and makes the colouring NULL for
 * speed and otherwise a string that lasts as long as the series. */
gboolean
qd_flow_series_resolve (const QdFlowSeries *series, QdFlowSliceParams *which, GError **error);

gboolean qd_flow_series_check_step (const QdFlowSeries *series, int step, GError **error);

/* The variable that @colouring names, or NULL. */
const QdFlowScalar *qd_flow_series_find_scalar (const QdFlowSeries *series, const char *colouring);

/* The time of a step, or the period of a mean. */
QdFlowTime qd_flow_series_get_time (const QdFlowSeries *series, QdFlowSliceParams which);

/* The date or the period, with the time of day if any step has one; or else the step's number. */
char *qd_flow_series_describe_step (const QdFlowSeries *series, int step);

/* The same for the moment @blend of the way to the next step. */
char *qd_flow_series_describe_moment (const QdFlowSeries *series, int step, double blend);

/* The same for the period of a mean. */
char *qd_flow_series_describe_mean (const QdFlowSeries *series, QdFlowSliceParams which);

/* For g_ptr_array_sort (). */
int qd_flow_compare_strings (gconstpointer a, gconstpointer b);

/* SCHISM keeps the mesh of horizontalVelX_1.nc in out2d_1.nc. NULL for the path of any other. */
char *qd_flow_dup_schism_mesh_path (const char *path);
