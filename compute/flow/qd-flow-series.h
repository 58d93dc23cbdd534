/* The time steps of one file or of several on the same grid. Only their dates are kept in memory.
 */

#pragma once

#include "qd-flow-calendar.h"
#include "qd-flow-field.h"
#include "qd-job.h"

typedef struct
{
  QdFlowDate date;
  int file, index; /* where it is stored */
} QdFlowStep;

typedef struct _QdFlowReader QdFlowReader;

/* An atomic reference-counted box. Any thread may read from it. */
typedef struct
{
  QdFlowGrid *grid;
  char *u_name, *v_name;
  gboolean is_synthetic;
  int n_files;

  int n_steps;
  QdFlowStep *steps;

  int n_levels;
  int surface_level;
  double *levels; /* may be NULL, like their units */
  char *level_units;

  double top_speed; /* a round number of m/s that few surface currents of the series exceed */
  QdFlowReader *reader;
} QdFlowSeries;

/* Several files are put in order of time. The names of the components may be NULL. */
QdFlowSeries *qd_flow_series_open (const char *const *paths,
                                   const char *u_name,
                                   const char *v_name,
                                   QdJob *job,
                                   GError **error);
void qd_flow_series_unref (QdFlowSeries *series);

QdFlowField *
qd_flow_series_read (QdFlowSeries *series, int step, int level, QdJob *job, GError **error);

/* The date, with the time of day if any step has one; failing that, the step's number. */
char *qd_flow_series_describe_step (const QdFlowSeries *series, int step);
char *qd_flow_series_describe_level (const QdFlowSeries *series, int level);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdFlowSeries, qd_flow_series_unref)
