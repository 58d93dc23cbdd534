/* The time steps of one file or of several on the same grid. Only their dates are kept in memory.
 */

#pragma once

#include "qd-flow-file.h"
#include "qd-flow-view.h"
#include "qd-input.h"

/* Colourings besides the file's variables. NULL means speed too. */
#define QD_FLOW_SPEED "speed"
#define QD_FLOW_VORTICITY "vorticity"

typedef struct
{
  QdFlowTime time;
  gboolean precedes_gap; /* in time, so nothing is known between this step and the next */
  int part, index;       /* where it is stored */
  int is_damaged;        /* atomic; set once it has failed to be read */
} QdFlowStep;

typedef struct _QdFlowReader QdFlowReader;

/* An atomic reference-counted box. Any thread may read from it. */
typedef struct
{
  QdFlowContents *contents; /* of the first file, which speaks for all but in its times */
  QdFlowGrid *grid;
  GStrv paths;

  int n_steps;
  QdFlowStep *steps;
  gboolean has_clock; /* some step is not at midnight */
  double interval_s;  /* the usual one between steps; NaN if they have no times */
  GPtrArray *notes;   /* besides those of the contents */

  gboolean lacks_land; /* nothing tells land from the cells that never have a current */
  double top_speed;    /* a round number of m/s that few surface currents of the series exceed */
  QdFlowReader *reader;
} QdFlowSeries;

/* Several files are put in order of time, and those with one component each are paired. A grid file
 * serves them all. One that cannot be opened is left out with a warning, as long as another can. */
QdFlowSeries *qd_flow_series_open (const char *const *paths,
                                   const QdFlowReading *reading,
                                   QdJob *job,
                                   GError **error);
void qd_flow_series_unref (QdFlowSeries *series);

/* The version of one of its paths that the series shows. */
const QdFileState *qd_flow_series_get_state (const QdFlowSeries *series, const char *path);

static inline gboolean
qd_flow_is_speed (const char *colouring)
{
  return colouring == NULL || g_str_equal (colouring, QD_FLOW_SPEED);
}

/* The variable that @colouring names, or NULL. */
const QdFlowTint *qd_flow_series_find_tint (const QdFlowSeries *series, const char *colouring);

/* A damaged step fails with QD_ERROR_INPUT, and a file that has changed with another error. */
QdFlowField *qd_flow_series_read (QdFlowSeries *series,
                                  int step,
                                  int level,
                                  const char *colouring,
                                  QdJob *job,
                                  GError **error);

/* The same for one place. */
gboolean qd_flow_series_probe (QdFlowSeries *series,
                               int step,
                               int level,
                               QdFlowLonLat place,
                               QdFlowNode *current,
                               QdJob *job,
                               GError **error);

/* Makes a warning of a damaged step's @problem. Any other is copied to @error, and fails. */
gboolean qd_flow_skip_damage (QdJob *job, const GError *problem, GError **error);

/* A legend for all times, clipped at the outer percentiles. The first call for a colouring reads
 * several steps. */
QdFlowScale
qd_flow_series_get_scale (QdFlowSeries *series, int level, const char *colouring, QdJob *job);

/* The date or the period, with the time of day if any step has one; failing that, the step's
 * number.
 */
char *qd_flow_series_describe_step (const QdFlowSeries *series, int step);

/* The same for the moment @blend of the way to the next step. */
char *qd_flow_series_describe_moment (const QdFlowSeries *series, int step, double blend);
char *qd_flow_series_describe_level (const QdFlowSeries *series, int level);

/* The conventions that were followed, a sentence each. */
GStrv qd_flow_series_list_conventions (const QdFlowSeries *series);

/* The kind and size of the grid, and what was done to the components. */
char *qd_flow_series_describe_grid (const QdFlowSeries *series);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdFlowSeries, qd_flow_series_unref)
