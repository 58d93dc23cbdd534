#include "qd-model-private.h"

#include "qd-background.h"

/* While jobs are this quick they are left to finish, so that the picture follows a moving slider.
 */
#define QUICK_JOB_MS 250

enum
{
  SCENE_CHANGED,
  PARAMS_CHANGED,
  STATE_CHANGED,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE (QdModel, qd_model, G_TYPE_OBJECT)

typedef struct
{
  QdScene *scene;
  QdJob *job;
  gboolean is_opening, reloads;
  GError *error;
} Request;

static void
request_free (gpointer data)
{
  Request *request = data;

  qd_scene_unref (request->scene);
  qd_job_unref (request->job);
  g_clear_error (&request->error);
  g_free (request);
}

void
qd_model_emit_state_changed (QdModel *self)
{
  g_signal_emit (self, signals[STATE_CHANGED], 0);
}

static void
end_opening (QdModel *self)
{
  self->is_opening = FALSE;
  g_clear_pointer (&self->opening_paths, g_strfreev);
}

/* The scene's settings, except for the latest of those that only redraw. */
static gpointer
copy_scene_params (QdModel *self)
{
  const QdParamTable *table = self->workload->params;
  gpointer params = qd_params_copy (table, self->scene->params);

  for (const QdParamSpec *spec = table->specs; spec < table->specs + table->n_specs; spec++)
    if (spec->flags & QD_PARAM_REDRAWS)
      {
        g_autofree char *text = qd_param_format (spec, self->params);

        qd_param_replace (spec, params, text, NULL);
      }
  return params;
}

QdScene *
qd_model_copy_scene (QdModel *self)
{
  gpointer params = copy_scene_params (self);
  QdScene *copy = qd_scene_new (self->workload, NULL, NULL, params, &self->scene->target);

  qd_params_free (self->workload->params, params);
  qd_scene_inherit (copy, self->scene, FALSE);
  copy->result = g_atomic_rc_box_acquire (self->scene->result);
  return copy;
}

QdScene *
qd_model_copy_request (QdModel *self)
{
  QdScene *copy;

  if (self->is_opening || self->error != NULL || !qd_model_is_busy (self))
    return qd_model_copy_scene (self);

  copy = qd_scene_new (self->workload, NULL, NULL, self->params, &self->target);
  qd_scene_inherit (copy, self->scene, TRUE);
  return copy;
}

/* Drops every request made since the scene was computed. */
static void
return_to_scene (QdModel *self)
{
  gpointer params;

  end_opening (self);
  self->is_stale = self->must_reload = FALSE;
  if (self->scene == NULL)
    return;

  params = copy_scene_params (self);
  qd_params_free (self->workload->params, self->params);
  self->params = params;
  g_signal_emit (self, signals[PARAMS_CHANGED], 0);
}

/* The same, and the choice of a backend too. */
static void
take_back_request (QdModel *self)
{
  if (self->scene != NULL)
    self->target = self->scene->target;
  return_to_scene (self);
}

static void
replace_error (QdModel *self, const char *message, gboolean outlasts_runs)
{
  qd_model_forget_question (self);
  g_free (self->error);
  self->error = message != NULL ? g_utf8_make_valid (message, -1) : NULL;
  self->error_outlasts_runs = outlasts_runs;
}

static void
accept_scene (QdModel *self, const Request *request)
{
  QdScene *old = self->scene; /* the pane may point into it until it has heard of the new one */

  self->scene = qd_scene_ref (request->scene);
  if (old == NULL || old->result != self->scene->result)
    {
      self->timing = self->scene->timing;
      self->has_baseline = FALSE;
    }
  if (request->is_opening)
    end_opening (self);
  if (!self->error_outlasts_runs)
    replace_error (self, NULL, FALSE);
  g_signal_emit (self, signals[SCENE_CHANGED], 0, request->is_opening);
  g_clear_pointer (&old, qd_scene_unref);
}

static void
compute (gpointer data)
{
  Request *request = data;

  qd_scene_compute (request->scene, request->job, &request->error);
}

static void queue_start (QdModel *self);

static void
computed (gpointer owner, gpointer data)
{
  QdModel *self = owner;
  const Request *request = data;
  const gboolean is_wanted = !g_cancellable_is_cancelled (self->cancellable);

  g_clear_pointer (&self->job, qd_job_unref);
  g_clear_object (&self->cancellable);
  qd_model_release_measurements ();

  if (is_wanted && request->error == NULL)
    accept_scene (self, request);
  else
    {
      self->must_reload |= request->reloads && (is_wanted || self->is_stale);
      if (is_wanted)
        {
          replace_error (self, request->error->message, request->is_opening);
          qd_model_keep_question (self, request->error);
        }
      if (is_wanted && request->is_opening)
        return_to_scene (self);
    }

  if (self->is_stale)
    queue_start (self);
  else if (self->scene != NULL && !self->has_baseline)
    qd_model_schedule_measurement (self);
  qd_model_emit_state_changed (self);
}

/* Whether the settings differ from the scene's in how its result is presented, and in no more. */
static gboolean
needs_only_presenting (QdModel *self)
{
  const QdParamTable *table = self->workload->params;
  gboolean differs = FALSE;

  for (const QdParamSpec *spec = table->specs; spec < table->specs + table->n_specs; spec++)
    {
      g_autofree char *shown = qd_param_format (spec, self->scene->params);
      g_autofree char *wanted = qd_param_format (spec, self->params);

      if (g_strcmp0 (shown, wanted) == 0 || (spec->flags & QD_PARAM_REDRAWS))
        continue;
      if (!(spec->flags & QD_PARAM_PRESENTS))
        return FALSE;
      differs = TRUE;
    }
  return differs && memcmp (&self->target, &self->scene->target, sizeof self->target) == 0;
}

static gboolean
start (gpointer data)
{
  QdModel *self = data;
  Request *request;

  self->start_id = 0;
  if (self->job != NULL || !self->is_stale)
    return G_SOURCE_REMOVE;

  request = g_new0 (Request, 1);
  request->is_opening = self->is_opening;
  request->reloads = self->must_reload;
  request->scene =
      qd_scene_new (self->workload, self->presenter, (const char *const *) self->opening_paths,
                    self->params, &self->target);
  if (!self->is_opening)
    qd_scene_inherit (request->scene, self->scene, self->must_reload);
  if (!self->is_opening && !self->must_reload && needs_only_presenting (self))
    qd_scene_inherit_result (request->scene, self->scene);

  self->is_stale = self->must_reload = FALSE;
  self->cancellable = g_cancellable_new ();
  self->job = qd_job_new (&self->target, NULL, self->cancellable);
  self->job_start_ms = qd_now_ms ();
  request->job = qd_job_ref (self->job);

  qd_model_hold_measurements ();
  qd_background_run (self, compute, computed, request, request_free);
  return G_SOURCE_REMOVE;
}

static void
queue_start (QdModel *self)
{
  if (self->start_id == 0)
    self->start_id = g_idle_add_full (G_PRIORITY_DEFAULT, start, self, NULL);
}

static void
request_scene (QdModel *self, gboolean interrupt)
{
  if (self->scene == NULL && !self->is_opening)
    return;

  if (self->job != NULL
      && (interrupt
          || (!self->is_opening
              && MAX (self->timing.total_ms, qd_now_ms () - self->job_start_ms) > QUICK_JOB_MS)))
    g_cancellable_cancel (self->cancellable);

  self->is_stale = TRUE;
  qd_model_stop_measurement (self);
  queue_start (self);
  qd_model_emit_state_changed (self);
}

void
qd_model_open (QdModel *self, const char *const *paths)
{
  qd_model_open_with (self, paths, (const char *[]){ NULL });
}

void
qd_model_begin_opening (QdModel *self, const char *const *paths)
{
  GStrv copy = g_strdupv ((GStrv) paths);

  end_opening (self);
  self->is_opening = TRUE;
  self->opening_paths = copy;
}

void
qd_model_request_afresh (QdModel *self)
{
  replace_error (self, NULL, FALSE);
  g_signal_emit (self, signals[PARAMS_CHANGED], 0);
  request_scene (self, TRUE);
}

void
qd_model_open_with (QdModel *self, const char *const *paths, const char *const *settings)
{
  const QdParamTable *table = self->workload->params;

  qd_model_begin_opening (self, paths);
  for (guint i = 0; i < table->n_specs; i++)
    if (table->specs[i].flags & QD_PARAM_PER_FILE)
      qd_param_reset (&table->specs[i], self->params);
  for (; *settings != NULL; settings += 2)
    qd_param_replace (qd_params_find (table, settings[0]), self->params, settings[1], NULL);
  qd_model_request_afresh (self);
}

void
qd_model_cancel (QdModel *self)
{
  if (!qd_model_is_busy (self))
    return;

  g_cancellable_cancel (self->cancellable);
  take_back_request (self);
  qd_model_emit_state_changed (self);
}

gboolean
qd_model_set_param (QdModel *self, const char *name, const char *text, GError **error)
{
  const QdParamSpec *spec = qd_params_find (self->workload->params, name);
  g_autofree char *before = NULL;
  g_autofree char *after = NULL;

  g_return_val_if_fail (spec != NULL, FALSE);

  if (self->is_opening && (spec->flags & QD_PARAM_PER_FILE))
    return TRUE;

  before = qd_param_format (spec, self->params);
  if (!qd_param_replace (spec, self->params, text, error))
    return FALSE;
  after = qd_param_format (spec, self->params);
  if (g_strcmp0 (before, after) == 0)
    return TRUE;

  self->must_reload |= (spec->flags & QD_PARAM_RELOADS) != 0;
  if (!(spec->flags & QD_PARAM_REDRAWS))
    request_scene (self, FALSE);
  g_signal_emit (self, signals[PARAMS_CHANGED], 0);
  return TRUE;
}

void
qd_model_set_number (QdModel *self, const char *name, double value)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  qd_model_set_param (self, name, g_ascii_dtostr (text, sizeof text, value), NULL);
}

void
qd_model_set_region (QdModel *self, const QdExtent *extent, const QdSize *size)
{
  g_autofree char *extent_text =
      qd_param_format (&(QdParamSpec){ .type = QD_PARAM_EXTENT }, extent);
  g_autofree char *size_text =
      size != NULL ? qd_param_format (&(QdParamSpec){ .type = QD_PARAM_SIZE }, size) : NULL;

  qd_model_set_param (self, "extent", extent_text, NULL);
  if (size != NULL)
    qd_model_set_param (self, "size", size_text, NULL);
}

void
qd_model_set_target (QdModel *self, const QdTarget *target)
{
  if (memcmp (&self->target, target, sizeof *target) == 0)
    return;

  self->target = *target;
  request_scene (self, TRUE);
  qd_model_emit_state_changed (self);
}

void
qd_model_set_error (QdModel *self, const char *message)
{
  const gboolean declines = self->question != NULL && self->asked_params == NULL;

  replace_error (self, message, message != NULL);
  if (declines && !qd_model_is_busy (self))
    take_back_request (self);
  qd_model_emit_state_changed (self);
}

const QdWorkload *
qd_model_get_workload (QdModel *self)
{
  return self->workload;
}

gconstpointer
qd_model_get_params (QdModel *self)
{
  return self->params;
}

const QdTarget *
qd_model_get_target (QdModel *self)
{
  return &self->target;
}

QdScene *
qd_model_get_scene (QdModel *self)
{
  return self->scene;
}

const char *
qd_model_get_error (QdModel *self)
{
  return self->error;
}

gboolean
qd_model_is_busy (QdModel *self)
{
  return self->is_stale || (self->job != NULL && !g_cancellable_is_cancelled (self->cancellable));
}

double
qd_model_get_progress (QdModel *self)
{
  return self->job != NULL ? qd_job_get_progress (self->job) : 0;
}

gboolean
qd_model_is_settled (QdModel *self)
{
  return !self->is_stale && self->job == NULL && self->measure_id == 0 && self->measuring == NULL;
}

QdModel *
qd_model_new (const QdWorkload *workload, const QdPresenter *presenter)
{
  QdModel *self = g_object_new (QD_TYPE_MODEL, NULL);

  self->workload = workload;
  self->presenter = presenter;
  self->params = qd_params_new (workload->params);
  return self;
}

/* A pane runs this when it goes, since jobs in flight still hold references. */
static void
qd_model_dispose (GObject *object)
{
  QdModel *self = QD_MODEL (object);

  g_cancellable_cancel (self->cancellable);
  g_clear_handle_id (&self->start_id, g_source_remove);
  qd_model_stop_measurement (self);
  end_opening (self);
  self->is_stale = FALSE;
  g_clear_pointer (&self->scene, qd_scene_unref);

  G_OBJECT_CLASS (qd_model_parent_class)->dispose (object);
}

static void
qd_model_finalize (GObject *object)
{
  QdModel *self = QD_MODEL (object);

  qd_model_forget_question (self);
  qd_params_free (self->workload->params, self->params);
  g_free (self->error);

  G_OBJECT_CLASS (qd_model_parent_class)->finalize (object);
}

static void
qd_model_class_init (QdModelClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = qd_model_dispose;
  G_OBJECT_CLASS (klass)->finalize = qd_model_finalize;

  signals[SCENE_CHANGED] = g_signal_new ("scene-changed", QD_TYPE_MODEL, G_SIGNAL_RUN_LAST, 0, NULL,
                                         NULL, NULL, G_TYPE_NONE, 1, G_TYPE_BOOLEAN);
  signals[PARAMS_CHANGED] = g_signal_new ("params-changed", QD_TYPE_MODEL, G_SIGNAL_RUN_LAST, 0,
                                          NULL, NULL, NULL, G_TYPE_NONE, 0);
  signals[STATE_CHANGED] = g_signal_new ("state-changed", QD_TYPE_MODEL, G_SIGNAL_RUN_LAST, 0, NULL,
                                         NULL, NULL, G_TYPE_NONE, 0);
}

static void
qd_model_init (QdModel *self)
{
  self->target = QD_TARGET (QD_BACKEND_AUTO);
}
