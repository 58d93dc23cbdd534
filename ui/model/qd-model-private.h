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

  /* While the error is a question, in qd-model-question.c. */
  GError *question;
  GPtrArray *answers; /* those of its answers that the window can give */
  GStrv asked_paths;  /* with the settings, if it came up while these were being opened */
  gpointer asked_params;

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

void qd_model_begin_opening (QdModel *self, const char *const *paths);

/* Clears the error, announces the settings and starts on them at once. */
void qd_model_request_afresh (QdModel *self);

/* Does nothing unless @error is a question that the window can answer. */
void qd_model_keep_question (QdModel *self, const GError *error);
void qd_model_forget_question (QdModel *self);

void qd_model_schedule_measurement (QdModel *self);
void qd_model_stop_measurement (QdModel *self);
