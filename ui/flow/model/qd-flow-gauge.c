#include "qd-flow-gauge.h"

#include "qd-tasks.h"

#define PROGRESS_INTERVAL_MS 200

static void
clear_reading (gpointer data)
{
  QdFlowReading *reading = data;

  g_clear_pointer (&reading->result, reading->free);
  g_clear_error (&reading->error);
  qd_flow_slice_unref (reading->slice);
  qd_job_unref (reading->job);
  g_free (reading->text);
}

static void
reading_unref (gpointer reading)
{
  g_rc_box_release_full (reading, clear_reading);
}

static void
measure (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  QdFlowReading *reading = data;

  reading->result =
      reading->gauge->measure (reading->slice, reading->text, reading->job, &reading->error);
  qd_task_return (task, NULL, NULL);
}

static void
on_measured (GObject *source, GAsyncResult *result, gpointer data)
{
  QdFlowGauge *self = data;
  g_autoptr (GObject) model = self->model;

  if (g_task_get_task_data (G_TASK (result)) != self->running)
    return;

  g_clear_handle_id (&self->progress_id, g_source_remove);
  g_clear_pointer (&self->done, reading_unref);
  self->done = g_steal_pointer (&self->running);
  self->changed (model);
}

static gboolean
report_progress (gpointer data)
{
  QdFlowGauge *self = data;

  self->changed (self->model);
  return G_SOURCE_CONTINUE;
}

static void
start (QdFlowGauge *self, QdFlowSlice *slice, const char *text)
{
  QdFlowReading reading = { g_atomic_rc_box_acquire (slice), g_strdup (text),
                            qd_task_job_new (&QD_TARGET (QD_BACKEND_OPENMP)), self, self->free };
  g_autoptr (GTask) task =
      g_task_new (NULL, qd_job_get_cancellable (reading.job), on_measured, self);

  g_object_ref (self->model);
  self->running = g_rc_box_dup (sizeof reading, &reading);
  self->progress_id = g_timeout_add (PROGRESS_INTERVAL_MS, report_progress, self);
  g_task_set_task_data (task, g_rc_box_acquire (self->running), reading_unref);
  qd_task_run (task, measure);
}

static gboolean
is_same_place (const QdFlowReading *reading, const QdFlowSlice *slice, const char *text)
{
  return reading != NULL && g_strcmp0 (reading->text, text) == 0
         && reading->slice->reader == slice->reader
         && reading->slice->which.level == slice->which.level;
}

static gboolean
is_same_time (const QdFlowSlice *a, const QdFlowSlice *b)
{
  return a->which.time == b->which.time && a->blend == b->blend
         && a->which.n_averaged == b->which.n_averaged;
}

/* Work for an earlier step is left to finish, so that readings keep coming while time plays. */
void
qd_flow_gauge_set (QdFlowGauge *self, QdFlowSlice *slice, GStrv texts)
{
  const char *text = texts != NULL ? texts[0] : NULL;
  const gboolean is_done = is_same_place (self->done, slice, text)
                           && (!self->follows_time || is_same_time (self->done->slice, slice));

  if (self->running != NULL
      && (is_done || !is_same_place (self->running, slice, text)
          || (self->follows_time && self->running->slice->which.n_averaged > 0
              && !is_same_time (self->running->slice, slice))))
    {
      g_cancellable_cancel (qd_job_get_cancellable (self->running->job));
      g_clear_pointer (&self->running, reading_unref);
      g_clear_handle_id (&self->progress_id, g_source_remove);
    }
  if (text == NULL || !(is_done || self->follows_time))
    g_clear_pointer (&self->done, reading_unref);
  if (text != NULL && !is_done && self->running == NULL)
    start (self, slice, text);
}
