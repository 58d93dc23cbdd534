#include "qd-pipeline.h"

#include "qd-tasks.h"

/* Jobs this quick are left to finish, so that the picture follows a moving slider. */
#define QUICK_JOB_MS 250

/* A picture that is not painted within this time is out of sight. */
#define PAINTED_AFTER_MS 40

/* With so few cores, computing the whole picture would hold up the painting of its draft. */
#define FEW_CORES 4

/* What runs beside the pictures. */
typedef struct
{
  QdScene *scene, *last; /* the last may be NULL */
  QdJob *job;
} SideWork;

static gboolean
is_wanted (QdJob *job)
{
  return job != NULL && !qd_job_check_cancelled (job, NULL);
}

static void
stop (QdJob *job)
{
  if (job != NULL)
    g_cancellable_cancel (qd_job_get_cancellable (job));
}

/* Returns the old one, which a widget may point into until it has heard of the new one. */
static QdScene *
replace_shown (QdPipeline *self, QdScene *scene)
{
  QdScene *old = self->shown;

  self->shown = scene != NULL ? qd_scene_ref (scene) : NULL;
  self->owes_whole = FALSE;
  g_clear_handle_id (&self->painting_id, g_source_remove);
  if (scene != NULL)
    self->painting_id =
        g_timeout_add_once (PAINTED_AFTER_MS, (GSourceOnceFunc) qd_pipeline_note_painted, self);
  return old;
}

static void
side_work_free (gpointer data)
{
  g_autofree SideWork *work = data;

  qd_scene_unref (work->scene);
  g_clear_pointer (&work->last, qd_scene_unref);
}

/* Takes the scenes of @work. @done must drop a reference to the model. */
static void
run_aside (QdPipeline *self, const SideWork *work, GTaskThreadFunc run, GAsyncReadyCallback done)
{
  g_autoptr (GTask) task = g_task_new (NULL, qd_job_get_cancellable (work->job), done, self);

  g_object_ref (self->model);
  g_task_set_task_data (task, g_memdup2 (work, sizeof *work), side_work_free);
  qd_task_run (task, run);
}

static void
analyse (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const SideWork *work = data;
  GError *error = NULL;

  qd_scene_analyse (work->scene, work->last, work->job, &error);
  qd_task_return (task, NULL, error);
}

static void start_analysis (QdPipeline *self);

/* A failure matters only for the latest picture. */
static void
on_analysed (GObject *source, GAsyncResult *result, gpointer data)
{
  QdPipeline *self = data;
  g_autoptr (GObject) model = self->model;
  g_autoptr (QdJob) job = g_steal_pointer (&self->analysis_job);
  QdScene *scene = ((SideWork *) g_task_get_task_data (G_TASK (result)))->scene;
  g_autoptr (GError) error = NULL;

  g_task_propagate_pointer (G_TASK (result), &error);
  scene->lacks_analysis = FALSE;
  if (error == NULL)
    self->callbacks->accept (model, scene, FALSE);
  else if (is_wanted (job) && scene == self->shown && self->running == NULL)
    self->callbacks->reject (model, scene, error);
  if (self->painting_id == 0)
    start_analysis (self);
  self->callbacks->go_on (model);
}

/* One at a time, so the pictures that come meanwhile are passed over, all but the last. */
static void
start_analysis (QdPipeline *self)
{
  QdScene *last;

  if (self->analysis_job != NULL || self->shown == NULL || !self->shown->lacks_analysis)
    return;

  self->analysis_job = qd_scene_new_side_job (self->shown, NULL);
  g_object_get (self->model, "scene", &last, NULL);
  run_aside (self, &(SideWork){ qd_scene_ref (self->shown), last, self->analysis_job }, analyse,
             on_analysed);
}

void
qd_pipeline_note_painted (QdPipeline *self)
{
  if (self->painting_id == 0)
    return;

  g_clear_handle_id (&self->painting_id, g_source_remove);
  g_object_notify (self->model, "painted");
  start_analysis (self);
  self->callbacks->go_on (self->model);
}

gboolean
qd_pipeline_wants_whole (const QdPipeline *self)
{
  return self->owes_whole
         && (self->painting_id == 0
             || qd_target_get_threads (&QD_TARGET (QD_BACKEND_OPENMP)) > FEW_CORES);
}

static void
compute (GTask *task, gpointer source, gpointer scene, GCancellable *cancellable)
{
  GError *error = NULL;

  qd_scene_compute (scene, &error);
  qd_task_return (task, NULL, error);
}

static void
on_computed (GObject *source, GAsyncResult *result, gpointer data)
{
  QdPipeline *self = data;
  g_autoptr (GObject) model = self->model;
  g_autoptr (QdScene) scene = g_task_get_task_data (G_TASK (result));
  g_autoptr (QdJob) job = g_steal_pointer (&scene->job);
  g_autoptr (QdScene) old = NULL;
  g_autoptr (GError) error = NULL;
  const gboolean is_complete =
      qd_scene_is_draft (scene) ? self->animation_patience_ms > 0 : !scene->lacks_analysis;

  g_clear_pointer (&scene->last, qd_scene_unref);
  self->n_pictures--;
  if (scene != self->running)
    {
      self->callbacks->go_on (model);
      return;
    }

  self->running = NULL;
  g_task_propagate_pointer (G_TASK (result), &error);
  if (error != NULL)
    self->callbacks->reject (model, scene, error);
  else if (is_complete)
    {
      old = replace_shown (self, scene);
      stop (self->analysis_job);
      self->callbacks->accept (model, scene, TRUE);
    }
  else
    {
      old = replace_shown (self, scene);
      self->owes_whole = qd_scene_is_draft (scene);
      self->callbacks->show (model);
    }
  self->callbacks->go_on (model);
}

/* A failure is left for a picture's job to report. */
static void
set_up_gpus (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const SideWork *work = data;

  qd_workload_set_up (work->scene->workload, work->scene->params, work->job, NULL);
  qd_task_return (task, NULL, NULL);
}

static void
on_gpus_set_up (GObject *source, GAsyncResult *result, gpointer data)
{
  QdPipeline *self = data;

  self->lacks_kernels = FALSE;
  g_clear_pointer (&self->gpu_job, qd_job_unref);
  g_object_unref (self->model);
}

void
qd_pipeline_prepare_gpus (QdPipeline *self)
{
  QdScene *scene = self->running != NULL ? self->running : self->shown;

  if (!self->lacks_kernels || self->gpu_job != NULL || !qd_devices_are_started () || scene == NULL
      || scene->target.backend != QD_BACKEND_AUTO)
    return;

  self->gpu_job = qd_task_job_new (&scene->target);
  run_aside (self, &(SideWork){ qd_scene_ref (scene), NULL, self->gpu_job }, set_up_gpus,
             on_gpus_set_up);
}

gboolean
qd_pipeline_make_ready (QdPipeline *self)
{
  if (self->running != NULL)
    return FALSE;
  if (self->shown == NULL || !self->shown->presenter->has_large_results)
    return TRUE;

  start_analysis (self);
  return self->analysis_job == NULL && self->n_pictures == 0;
}

void
qd_pipeline_start (QdPipeline *self, QdScene *scene, gboolean may_draft)
{
  QdTarget target = scene->target;
  g_autoptr (GTask) task = NULL;

  if (self->animation_patience_ms > 0)
    scene->patience_ms = self->animation_patience_ms;
  else if (may_draft)
    scene->patience_ms = QD_PATIENCE_MS;

  self->owes_whole = FALSE;
  self->running = qd_scene_ref (scene);
  self->n_pictures++;
  self->start_ms = qd_now_ms ();

  self->lacks_kernels |= !qd_devices_are_started ();
  qd_pipeline_prepare_gpus (self);
  if (self->gpu_job != NULL && target.backend == QD_BACKEND_AUTO)
    target.backend = QD_BACKEND_OPENMP;
  scene->job = qd_task_job_new (&target);
  g_object_ref (self->model);
  task = g_task_new (NULL, qd_job_get_cancellable (scene->job), on_computed, self);
  g_task_set_task_data (task, scene, NULL);
  qd_task_run_on (&self->thread, task, compute);
}

void
qd_pipeline_interrupt (QdPipeline *self)
{
  if (self->running != NULL)
    stop (self->running->job);
  self->running = NULL;
}

/* A job that may draft is over soon, one way or the other. A slow one that may not is stopped at
 * once if a draft can take its place. */
gboolean
qd_pipeline_should_make_way (const QdPipeline *self)
{
  const QdScene *shown = self->shown;

  if (self->running == NULL)
    return FALSE;
  if (qd_now_ms () - self->start_ms > QUICK_JOB_MS)
    return TRUE;
  if (shown->presenter->draft == NULL)
    return shown->timing.total_ms > QUICK_JOB_MS;
  return self->running->patience_ms == 0
         && (qd_scene_is_draft (shown)
             || qd_pace_expect_ms (&shown->pace, shown->work) > QD_PATIENCE_MS);
}

void
qd_pipeline_return_to (QdPipeline *self, QdScene *scene)
{
  g_autoptr (QdScene) old = replace_shown (self, scene);

  qd_pipeline_interrupt (self);
  stop (self->analysis_job);
  if (scene != old && scene != NULL)
    self->callbacks->show (self->model);
}

gboolean
qd_pipeline_is_busy (const QdPipeline *self)
{
  return self->running != NULL || self->owes_whole || is_wanted (self->analysis_job)
         || (self->shown != NULL && self->shown->lacks_analysis);
}

gboolean
qd_pipeline_is_at_rest (const QdPipeline *self)
{
  return !qd_pipeline_is_busy (self) && self->n_pictures == 0 && self->analysis_job == NULL;
}

void
qd_pipeline_clear (QdPipeline *self)
{
  if (self->thread != NULL)
    g_thread_pool_free (g_steal_pointer (&self->thread), FALSE, FALSE);
}
