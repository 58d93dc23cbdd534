#pragma once

#include "qd-model.h"

struct _QdModel
{
  GObject parent_instance;

  const QdWorkload *workload;
  const QdPresenter *presenter;
  gpointer params;
  QdTarget target;
  QdScene *scene;
  char *error;
  gboolean
      error_outlasts_runs; /* it is about a file, so a new view of the old one does not clear it */

  /* What has been asked for since the scene was computed. */
  gboolean is_opening;
  GStrv opening_paths;
  gboolean must_reload;
  gboolean is_stale; /* no job has been started for the latest request */
  guint start_id;

  /* The job in flight. There is at most one. */
  QdJob *job;
  GCancellable *cancellable;
  double job_start_ms;

  /* Measuring, in qd-model-baseline.c. */
  QdTiming timing, baseline;
  gboolean has_baseline;
  guint measure_id;
  GCancellable *measuring;
};

void qd_model_emit_state_changed (QdModel *self);

void qd_model_schedule_measurement (QdModel *self);
void qd_model_stop_measurement (QdModel *self);
