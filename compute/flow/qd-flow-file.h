/* One NetCDF file of currents. Any thread may call these. */

#pragma once

#include "qd-flow-calendar.h"
#include "qd-flow-field.h"
#include "qd-job.h"

typedef struct
{
  QdFlowGrid *grid;
  char *u_name, *v_name;
  gboolean is_synthetic;

  int n_times;
  QdFlowDate *dates;

  int n_levels;
  int surface_level;
  double *levels; /* NULL when the file gives no values for them */
  char *level_units;
} QdFlowContents;

typedef struct _QdFlowFile QdFlowFile;

/* The names may be NULL. What had to be assumed goes to @job as warnings. */
QdFlowFile *qd_flow_file_open (const char *path,
                               const char *u_name,
                               const char *v_name,
                               QdJob *job,
                               GError **error);
void qd_flow_file_close (QdFlowFile *file);

const QdFlowContents *qd_flow_file_get_contents (const QdFlowFile *file);
QdFlowField *qd_flow_file_read (const QdFlowFile *file, int time, int level, GError **error);

/* Daily surface currents on an even grid. */
typedef struct
{
  const char *title;
  QdExtent nodes; /* the outermost ones */
  int columns, rows, days;

  /* Rows from the south, in m/s; NaN on land. */
  void (*fill_day) (gpointer data, int day, double *east, double *north);
  gpointer data;
} QdFlowSynthesis;

/* Writes a CF file that says of itself that it is synthetic. */
gboolean qd_flow_file_write (const char *path, const QdFlowSynthesis *synthesis, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdFlowFile, qd_flow_file_close)
