/* The speedup. When no pane is computing, the scene is timed again warm, and then on its baseline.
 * Any new job cancels this, because it would spoil both figures. */

#include "qd-model-private.h"

#include "qd-background.h"

#define IDLE_MS 300
#define ESTIMATE_AFTER_MS 1000

static const QdRepeat repeat = { .warm_up = TRUE, .runs = 9, .budget_ms = 400 };

static guint n_holds;
static int needs_quiet;       /* atomic */
static GCancellable *current; /* one measurement at a time, over all panes */

typedef struct
{
  QdScene *scene;
  GCancellable *cancellable;
  QdTiming timing, baseline;
  gboolean is_complete;
} Measurement;

static void
measurement_free (gpointer data)
{
  Measurement *measurement = data;

  qd_scene_unref (measurement->scene);
  g_object_unref (measurement->cancellable);
  g_free (measurement);
}

static gboolean
time_scene (Measurement *measurement,
            const QdTarget *target,
            double estimate_after_ms,
            QdTiming *timing)
{
  const QdScene *scene = measurement->scene;
  g_autoptr (QdJob) job = qd_job_new (
      target, &(QdJobOptions){ .estimate_after_ms = estimate_after_ms }, measurement->cancellable);
  gpointer result;

  /* The scalar baseline takes one core, and is not disturbed where there are others to spare. */
  g_atomic_int_set (&needs_quiet,
                    target->backend != QD_BACKEND_SCALAR || g_get_num_processors () <= 2);
  result =
      qd_workload_run (scene->workload, scene->source, scene->params, job, &repeat, timing, NULL);
  g_atomic_int_set (&needs_quiet, FALSE);

  if (result != NULL)
    scene->workload->result_unref (result);
  return result != NULL;
}

static void
measure (gpointer data)
{
  Measurement *measurement = data;
  const QdScene *scene = measurement->scene;

  /* A first run is slower by its allocations, which in a long one do not show. */
  measurement->timing = scene->timing;
  if (scene->timing.total_ms > 4 * ESTIMATE_AFTER_MS
      || time_scene (measurement, &scene->target, 0, &measurement->timing))
    measurement->is_complete =
        time_scene (measurement, &QD_TARGET (qd_timing_get_baseline (&measurement->timing)),
                    ESTIMATE_AFTER_MS, &measurement->baseline);
}

static void
measured (gpointer owner, gpointer data)
{
  QdModel *self = owner;
  const Measurement *measurement = data;

  current = NULL;
  if (self->measuring != measurement->cancellable)
    return;

  self->measuring = NULL;
  if (g_cancellable_is_cancelled (measurement->cancellable))
    qd_model_schedule_measurement (self);
  else if (measurement->is_complete)
    {
      self->timing = measurement->timing;
      self->baseline = measurement->baseline;
      self->has_baseline = TRUE;
    }
  qd_model_emit_state_changed (self);
}

static gboolean
start_when_idle (gpointer data)
{
  QdModel *self = data;
  Measurement *measurement;

  if (n_holds > 0 || current != NULL)
    return G_SOURCE_CONTINUE;

  measurement = g_new0 (Measurement, 1);
  measurement->scene = qd_scene_ref (self->scene);
  measurement->cancellable = self->measuring = current = g_cancellable_new ();
  self->measure_id = 0;
  qd_background_run (self, measure, measured, measurement, measurement_free);
  return G_SOURCE_REMOVE;
}

void
qd_model_schedule_measurement (QdModel *self)
{
  qd_model_stop_measurement (self);
  self->measure_id = g_timeout_add (IDLE_MS, start_when_idle, self);
}

void
qd_model_stop_measurement (QdModel *self)
{
  g_clear_handle_id (&self->measure_id, g_source_remove);
  g_cancellable_cancel (g_steal_pointer (&self->measuring));
}

void
qd_model_hold_measurements (void)
{
  n_holds++;
  g_cancellable_cancel (current);
}

void
qd_model_release_measurements (void)
{
  n_holds--;
}

gboolean
qd_model_needs_quiet (void)
{
  return g_atomic_int_get (&needs_quiet);
}

const QdTiming *
qd_model_get_timing (QdModel *self)
{
  return self->scene != NULL ? &self->timing : NULL;
}

const QdTiming *
qd_model_get_baseline (QdModel *self)
{
  return self->has_baseline ? &self->baseline : NULL;
}
