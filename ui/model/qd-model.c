#include "qd-model.h"

#include "qd-failure.h"
#include "qd-input-files.h"
#include "qd-pipeline.h"
#include "qd-text.h"

#define SLOW_AFTER_MS 200
#define PROGRESS_INTERVAL_MS 50

/* Above the numbers that a derived model gives its own properties. */
#define FIRST_ROW_PROPERTY 1000

enum
{
  PROP_SETTINGS = 1,
  PROP_SCENE,
  PROP_SHOWN,
  PROP_PAINTED,
  PROP_FILE_NAMES,
  PROP_SYNTHETIC,
  PROP_SUMMARY,
  PROP_BUSY,
  PROP_SLOW,
  PROP_PROGRESS,
  PROP_ERROR,
  PROP_TARGET,
  PROP_TARGETS,
  PROP_SPEEDUP,
};

typedef struct
{
  gpointer params;
  QdTarget target;
  GArray *targets;
  QdScene *scene;
  QdFailure *failure;
  QdSpeedup speedup;

  /* What has been asked for since the scene was computed. */
  gboolean is_opening, must_reload;
  GStrv opening_paths;
  gboolean is_stale; /* no job has been started for the latest request */
  gboolean may_draft;
  double asked_ms;
  guint start_id;

  QdPipeline pipeline;
  double waiting_since_ms;
  guint progress_id; /* while busy */
  gboolean is_slow;
} QdModelPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (QdModel, qd_model, G_TYPE_OBJECT)

#define TABLE(self) (qd_model_get_workload (self)->params)

/* The table is not known in qd_model_init (), and a derived model may set values in its own. */
static QdModelPrivate *
get_private (QdModel *self)
{
  QdModelPrivate *priv = qd_model_get_instance_private (self);

  if (priv->params == NULL)
    priv->params = qd_params_new (TABLE (self));
  return priv;
}

static void
notify (QdModel *self, const char *property)
{
  g_object_notify (G_OBJECT (self), property);
}

static gboolean
report_progress (gpointer self)
{
  QdModelPrivate *priv = get_private (self);

  if (priv->is_slow != (qd_now_ms () - priv->waiting_since_ms >= SLOW_AFTER_MS))
    {
      priv->is_slow = !priv->is_slow;
      notify (self, "slow");
    }
  notify (self, "progress");
  return G_SOURCE_CONTINUE;
}

static void
update_busy (QdModel *self)
{
  QdModelPrivate *priv = get_private (self);

  if (qd_model_is_busy (self) == (priv->progress_id != 0))
    return;

  g_clear_handle_id (&priv->progress_id, g_source_remove);
  if (qd_model_is_busy (self))
    priv->progress_id = g_timeout_add (PROGRESS_INTERVAL_MS, report_progress, self);
  priv->waiting_since_ms = qd_now_ms ();
  priv->is_slow = FALSE;
  notify (self, "slow");
  notify (self, "busy");
}

/* Takes @failure, which may be NULL. */
static void
set_failure (QdModel *self, QdFailure *failure)
{
  QdModelPrivate *priv = get_private (self);

  if (failure == priv->failure)
    return;

  g_clear_pointer (&priv->failure, qd_failure_free);
  priv->failure = failure;
  notify (self, "error");
}

/* Takes @params, and asks for no job. The settings stay at one address. */
static void
store_params (QdModel *self, gpointer params)
{
  QdModelPrivate *priv = get_private (self);

  g_object_freeze_notify (G_OBJECT (self));
  QD_FOR_EACH_PARAM (spec, TABLE (self))
    if (!qd_param_equal (spec, priv->params, params))
      {
        qd_param_copy (spec, priv->params, params);
        notify (self, spec->name);
        notify (self, "settings");
      }
  qd_params_free (TABLE (self), params);
  g_object_thaw_notify (G_OBJECT (self));
}

static void
end_opening (QdModelPrivate *priv)
{
  priv->is_opening = FALSE;
  g_clear_pointer (&priv->opening_paths, g_strfreev);
}

/* Drops every request made since the scene was computed, and perhaps the choice of a backend. */
static void
return_to_scene (QdModel *self, gboolean with_target)
{
  QdModelPrivate *priv = get_private (self);
  g_autoptr (QdScene) scene =
      priv->scene != NULL ? qd_scene_copy (priv->scene, priv->params) : NULL;

  end_opening (priv);
  priv->is_stale = priv->must_reload = priv->may_draft = FALSE;
  qd_pipeline_return_to (&priv->pipeline, priv->scene);
  if (scene != NULL && with_target)
    {
      priv->target = scene->target;
      notify (self, "target");
    }
  if (scene != NULL)
    store_params (self, qd_params_copy (TABLE (self), scene->params));
}

/* The wait goes on after a draft, but a stream of quick pictures is no wait. */
static void
show_scene (GObject *self)
{
  QdModelPrivate *priv = get_private (QD_MODEL (self));

  if (priv->is_stale || !priv->pipeline.owes_whole)
    priv->waiting_since_ms = qd_now_ms ();
  g_object_notify (self, "shown");
}

static void
accept_scene (GObject *self, QdScene *scene, gboolean is_new_picture)
{
  static const char *const changed[] = { "scene", "file-names", "synthetic", "summary", "speedup" };
  QdModelPrivate *priv = get_private (QD_MODEL (self));
  /* A widget may point into the old scene until it has heard of the new one. */
  g_autoptr (QdScene) old = priv->scene;

  priv->scene = qd_scene_ref (scene);
  if (old == NULL || old->result != scene->result)
    priv->speedup = (QdSpeedup){ scene->timing };
  if (scene->is_new_file)
    end_opening (priv);
  if (priv->failure != NULL && !priv->failure->outlasts_runs && scene == priv->pipeline.shown)
    set_failure (QD_MODEL (self), NULL);
  if (is_new_picture)
    show_scene (self);
  for (guint i = 0; i < G_N_ELEMENTS (changed); i++)
    g_object_notify (self, changed[i]);
}

static void
reject_scene (GObject *object, const QdScene *scene, const GError *error)
{
  QdModel *self = QD_MODEL (object);
  QdModelPrivate *priv = get_private (self);
  QdModelClass *klass = QD_MODEL_GET_CLASS (self);
  QdFailure *failure = qd_failure_new (TABLE (self), error, scene->is_new_file);
  /* A file that cannot be used must not fail every later change too. */
  const gboolean drops_files =
      scene->is_new_file
      || (failure->answers == NULL
          && !qd_input_files_equal (TABLE (self), scene->params, priv->scene->params));

  priv->must_reload |= scene->is_reloaded;
  if (priv->is_opening)
    {
      failure->paths = g_strdupv (priv->opening_paths);
      failure->params = qd_model_dup_params (self);
    }
  if (drops_files)
    return_to_scene (self, FALSE);
  else
    qd_pipeline_return_to (&priv->pipeline, priv->scene);

  if (scene->is_new_file && klass->redirect_files != NULL
      && klass->redirect_files (self, (const char *const *) scene->paths, error))
    qd_failure_free (failure);
  else
    set_failure (self, failure);
}

void
qd_model_flush (QdModel *self)
{
  QdModelPrivate *priv = get_private (self);
  QdModelClass *klass = QD_MODEL_GET_CLASS (self);
  g_autoptr (QdScene) scene = NULL;

  g_clear_handle_id (&priv->start_id, g_source_remove);
  if (!priv->is_stale || !qd_pipeline_make_ready (&priv->pipeline))
    return;

  scene = qd_scene_new (&klass->workload, &klass->presenter, priv->params, &priv->target);
  if (priv->is_opening)
    qd_scene_set_files (scene, (const char *const *) priv->opening_paths);
  else
    qd_scene_inherit (scene, priv->pipeline.shown, priv->must_reload);
  scene->asked_ms = priv->asked_ms;
  qd_pipeline_start (&priv->pipeline, scene, priv->may_draft);
  priv->is_stale = priv->must_reload = priv->may_draft = FALSE;
}

static gboolean
start (gpointer self)
{
  qd_model_flush (self);
  return G_SOURCE_REMOVE;
}

/* Before any more events or painting. */
static void
queue_start (QdModel *self)
{
  if (get_private (self)->start_id == 0)
    get_private (self)->start_id = g_idle_add_full (G_PRIORITY_HIGH, start, self, NULL);
}

static void
go_on (GObject *object)
{
  QdModel *self = QD_MODEL (object);
  QdModelPrivate *priv = get_private (self);

  priv->is_stale |= qd_pipeline_wants_whole (&priv->pipeline);
  if (priv->is_stale)
    queue_start (self);
  else if (priv->scene != NULL && !qd_scene_is_draft (priv->scene) && !qd_model_is_busy (self)
           && !priv->speedup.is_measured && priv->speedup.model == NULL)
    qd_speedup_measure (&priv->speedup, priv->scene, self);
  update_busy (self);
}

void
qd_model_note_painted (QdModel *self)
{
  qd_pipeline_note_painted (&get_private (self)->pipeline);
}

static void
request_scene (QdModel *self, gboolean interrupts)
{
  QdModelPrivate *priv = get_private (self);

  if (priv->scene == NULL && !priv->is_opening)
    return;

  if (interrupts || (!priv->is_opening && qd_pipeline_should_make_way (&priv->pipeline)))
    {
      priv->must_reload |= priv->pipeline.running != NULL && priv->pipeline.running->is_reloaded;
      qd_pipeline_interrupt (&priv->pipeline);
    }
  priv->is_stale = TRUE;
  priv->asked_ms = qd_now_ms ();
  qd_speedup_stop (&priv->speedup);
  queue_start (self);
  update_busy (self);
}

void
qd_model_set_animating (QdModel *self, double patience_ms)
{
  QdModelPrivate *priv = get_private (self);

  priv->pipeline.animation_patience_ms = patience_ms;
  if (patience_ms == 0 && priv->scene != NULL && qd_scene_is_draft (priv->scene))
    request_scene (self, FALSE);
}

gboolean
qd_model_follows_camera (QdModel *self, const QdParamSpec *spec)
{
  const char *names = QD_MODEL_GET_CLASS (self)->camera_settings;

  return names != NULL && qd_text_is_one_of (spec->name, names);
}

void
qd_model_open_with (QdModel *self, const char *const *paths, gpointer params)
{
  QdModelPrivate *priv = get_private (self);
  GStrv copy = g_strdupv ((GStrv) paths);

  end_opening (priv);
  priv->is_opening = TRUE;
  priv->opening_paths = copy;
  request_scene (self, TRUE);
  set_failure (self, NULL);
  store_params (self, params);
}

gpointer
qd_model_dup_params_for_files (QdModel *self)
{
  gpointer params = qd_model_dup_params (self);

  QD_FOR_EACH_PARAM (spec, TABLE (self))
    if (spec->flags & QD_PARAM_PER_FILE)
      qd_param_reset (spec, params);
  return params;
}

void
qd_model_open (QdModel *self, const char *const *paths)
{
  qd_model_open_with (self, paths, qd_model_dup_params_for_files (self));
}

void
qd_model_cancel (QdModel *self)
{
  if (!qd_model_is_busy (self))
    return;

  return_to_scene (self, TRUE);
  update_busy (self);
}

gconstpointer
qd_model_get_params (QdModel *self)
{
  return get_private (self)->params;
}

gpointer
qd_model_dup_params (QdModel *self)
{
  return qd_params_copy (TABLE (self), get_private (self)->params);
}

void
qd_model_take_params (QdModel *self, gpointer params)
{
  QdModelPrivate *priv = get_private (self);

  if (QD_MODEL_GET_CLASS (self)->adjust != NULL)
    QD_MODEL_GET_CLASS (self)->adjust (self, params);

  g_object_freeze_notify (G_OBJECT (self));
  QD_FOR_EACH_PARAM (spec, TABLE (self))
    if (priv->is_opening && (spec->flags & QD_PARAM_PER_FILE))
      qd_param_copy (spec, params, priv->params);
    else if (!(spec->flags & QD_PARAM_REDRAWS) && !qd_param_equal (spec, priv->params, params))
      {
        priv->must_reload |= (spec->flags & QD_PARAM_RELOADS) != 0;
        /* The old picture follows the camera, and is better than a draft until it moves on. */
        priv->may_draft |= !qd_model_follows_camera (self, spec) || priv->pipeline.running != NULL
                           || priv->pipeline.owes_whole;
        request_scene (self, FALSE);
      }
  store_params (self, params);
  g_object_thaw_notify (G_OBJECT (self));
}

gboolean
qd_model_set_param (QdModel *self, const char *name, const char *text, GError **error)
{
  gpointer params = qd_model_dup_params (self);
  const gboolean is_valid =
      qd_param_replace (qd_model_find_param (self, name), params, text, error);

  qd_model_take_params (self, params);
  return is_valid;
}

void
qd_model_reset_param (QdModel *self, const char *name)
{
  qd_model_set_param (self, name, NULL, NULL);
}

void
qd_model_set_target (QdModel *self, const QdTarget *target)
{
  if (memcmp (&get_private (self)->target, target, sizeof *target) == 0)
    return;

  get_private (self)->target = *target;
  request_scene (self, TRUE);
  notify (self, "target");
}

void
qd_model_set_targets (QdModel *self, GArray *targets)
{
  if (get_private (self)->targets != NULL)
    return;

  get_private (self)->targets = g_array_ref (targets);
  qd_pipeline_prepare_gpus (&get_private (self)->pipeline);
  notify (self, "targets");
}

void
qd_model_set_error (QdModel *self, const char *message)
{
  g_autoptr (GError) error =
      message != NULL ? g_error_new_literal (QD_ERROR, QD_ERROR_USAGE, message) : NULL;
  const gboolean declines_setting =
      qd_model_get_answers (self) != NULL && get_private (self)->failure->params == NULL;

  set_failure (self, error != NULL ? qd_failure_new (TABLE (self), error, TRUE) : NULL);
  if (declines_setting && !qd_model_is_busy (self))
    return_to_scene (self, TRUE);
}

gboolean
qd_model_answer (QdModel *self, guint index, const char *typed, GError **error)
{
  const QdFailure *question = get_private (self)->failure;
  gpointer params;

  g_return_val_if_fail (qd_model_get_answers (self) != NULL && index < question->answers->len,
                        FALSE);

  params = qd_failure_answer (question, index, typed, qd_model_get_params (self), error);
  if (params != NULL && question->params != NULL)
    qd_model_open_with (self, (const char *const *) question->paths, params);
  else if (params != NULL)
    {
      set_failure (self, NULL);
      qd_model_take_params (self, params);
      request_scene (self, TRUE);
    }
  return params != NULL;
}

QdScene *
qd_model_copy_scene (QdModel *self)
{
  return qd_scene_copy (qd_model_get_shown (self), qd_model_get_params (self));
}

const QdWorkload *
qd_model_get_workload (QdModel *self)
{
  return &QD_MODEL_GET_CLASS (self)->workload;
}

const QdParamSpec *
qd_model_find_param (QdModel *self, const char *name)
{
  return qd_params_find (TABLE (self), name);
}

const QdTarget *
qd_model_get_target (QdModel *self)
{
  return &get_private (self)->target;
}

GArray *
qd_model_get_targets (QdModel *self)
{
  return get_private (self)->targets;
}

QdScene *
qd_model_get_scene (QdModel *self)
{
  return get_private (self)->scene;
}

QdScene *
qd_model_get_shown (QdModel *self)
{
  return get_private (self)->pipeline.shown;
}

const char *
qd_model_get_error (QdModel *self)
{
  return get_private (self)->failure != NULL ? get_private (self)->failure->error->message : NULL;
}

GPtrArray *
qd_model_get_answers (QdModel *self)
{
  return get_private (self)->failure != NULL ? get_private (self)->failure->answers : NULL;
}

const QdSpeedup *
qd_model_get_speedup (QdModel *self)
{
  return &get_private (self)->speedup;
}

gboolean
qd_model_is_busy (QdModel *self)
{
  const QdModelPrivate *priv = get_private (self);

  return priv->is_stale || qd_pipeline_is_busy (&priv->pipeline);
}

gboolean
qd_model_is_refreshing (QdModel *self)
{
  return qd_model_is_busy (self) && !get_private (self)->is_opening
         && get_private (self)->failure == NULL;
}

double
qd_model_get_progress (QdModel *self)
{
  const QdScene *running = get_private (self)->pipeline.running;

  return running != NULL ? qd_job_get_progress (running->job) : 0;
}

gboolean
qd_model_is_settled (QdModel *self)
{
  const QdModelPrivate *priv = get_private (self);

  return !priv->is_stale && qd_pipeline_is_at_rest (&priv->pipeline) && priv->speedup.model == NULL;
}

static char *
describe_scene (QdModel *self, const QdScene *scene)
{
  g_autofree char *text = QD_MODEL_GET_CLASS (self)->describe (scene);

  return g_utf8_make_valid (text, -1);
}

static void
qd_model_get_property (GObject *object, guint id, GValue *value, GParamSpec *property)
{
  QdModel *self = QD_MODEL (object);
  QdModelPrivate *priv = get_private (self);

  if (id >= FIRST_ROW_PROPERTY)
    qd_param_get_value (&TABLE (self)->specs[id - FIRST_ROW_PROPERTY], priv->params, value);
  else if (id == PROP_SETTINGS)
    g_value_set_pointer (value, priv->params);
  else if (id == PROP_SCENE || id == PROP_SHOWN || id == PROP_PAINTED)
    g_value_set_boxed (value, id == PROP_SCENE ? priv->scene : priv->pipeline.shown);
  else if (id == PROP_FILE_NAMES)
    g_value_take_string (value, priv->scene != NULL ? qd_scene_describe_files (priv->scene)
                                                    : g_strdup (_ ("No file")));
  else if (id == PROP_SYNTHETIC)
    g_value_set_boolean (value, priv->scene != NULL && priv->scene->is_example);
  else if (id == PROP_SUMMARY)
    g_value_take_string (value, priv->scene != NULL ? describe_scene (self, priv->scene) : NULL);
  else if (id == PROP_BUSY || id == PROP_SLOW)
    g_value_set_boolean (value, id == PROP_BUSY ? qd_model_is_busy (self) : priv->is_slow);
  else if (id == PROP_PROGRESS)
    g_value_set_double (value, qd_model_get_progress (self));
  else if (id == PROP_ERROR)
    g_value_set_string (value, qd_model_get_error (self));
  else if (id == PROP_TARGET)
    g_value_set_pointer (value, &priv->target);
  else if (id == PROP_TARGETS)
    g_value_set_boxed (value, priv->targets);
  else
    g_value_set_pointer (value, &priv->speedup);
}

static void
qd_model_set_property (GObject *object, guint id, const GValue *value, GParamSpec *property)
{
  QdModel *self = QD_MODEL (object);
  gpointer params = qd_model_dup_params (self);

  qd_param_set_value (&TABLE (self)->specs[id - FIRST_ROW_PROPERTY], params, value);
  qd_model_take_params (self, params);
}

/* A pane runs this when it goes, since jobs in flight still hold references. */
static void
qd_model_dispose (GObject *object)
{
  QdModelPrivate *priv = get_private (QD_MODEL (object));

  qd_pipeline_return_to (&priv->pipeline, NULL);
  qd_speedup_stop (&priv->speedup);
  end_opening (priv);
  priv->is_stale = FALSE;
  g_clear_handle_id (&priv->start_id, g_source_remove);
  g_clear_handle_id (&priv->progress_id, g_source_remove);
  g_clear_pointer (&priv->scene, qd_scene_unref);
  g_clear_pointer (&priv->targets, g_array_unref);

  G_OBJECT_CLASS (qd_model_parent_class)->dispose (object);
}

static void
qd_model_finalize (GObject *object)
{
  QdModelPrivate *priv = get_private (QD_MODEL (object));

  qd_params_free (TABLE (QD_MODEL (object)), priv->params);
  g_clear_pointer (&priv->failure, qd_failure_free);
  qd_pipeline_clear (&priv->pipeline);

  G_OBJECT_CLASS (qd_model_parent_class)->finalize (object);
}

void
qd_model_class_set_workload (QdModelClass *klass,
                             const QdWorkload *workload,
                             const QdParamTable *view)
{
  klass->workload = *workload;
  if (view != NULL)
    klass->workload.params = qd_params_join (workload->params, view);

  G_OBJECT_CLASS (klass)->get_property = qd_model_get_property;
  G_OBJECT_CLASS (klass)->set_property = qd_model_set_property;
  for (guint i = 0; i < klass->workload.params->n_specs; i++)
    g_object_class_install_property (
        G_OBJECT_CLASS (klass), FIRST_ROW_PROPERTY + i,
        qd_param_describe_property (&klass->workload.params->specs[i]));
}

static void
qd_model_class_init (QdModelClass *klass)
{
  const GParamFlags readable = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  GParamSpec *const properties[] = {
    g_param_spec_pointer ("settings", NULL, NULL, readable),
    g_param_spec_boxed ("scene", NULL, NULL, QD_TYPE_SCENE, readable),
    g_param_spec_boxed ("shown", NULL, NULL, QD_TYPE_SCENE, readable),
    g_param_spec_boxed ("painted", NULL, NULL, QD_TYPE_SCENE, readable),
    g_param_spec_string ("file-names", NULL, NULL, NULL, readable),
    g_param_spec_boolean ("synthetic", NULL, NULL, FALSE, readable),
    g_param_spec_string ("summary", NULL, NULL, NULL, readable),
    g_param_spec_boolean ("busy", NULL, NULL, FALSE, readable),
    g_param_spec_boolean ("slow", NULL, NULL, FALSE, readable),
    g_param_spec_double ("progress", NULL, NULL, 0, 1, 0, readable),
    g_param_spec_string ("error", NULL, NULL, NULL, readable),
    g_param_spec_pointer ("target", NULL, NULL, readable),
    g_param_spec_boxed ("targets", NULL, NULL, G_TYPE_ARRAY, readable),
    g_param_spec_pointer ("speedup", NULL, NULL, readable),
  };
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->get_property = qd_model_get_property;
  object_class->set_property = qd_model_set_property;
  object_class->dispose = qd_model_dispose;
  object_class->finalize = qd_model_finalize;
  klass->add_files = qd_model_open;

  for (guint i = 0; i < G_N_ELEMENTS (properties); i++)
    g_object_class_install_property (object_class, PROP_SETTINGS + i, properties[i]);
  g_signal_new ("hint-changed", QD_TYPE_MODEL, G_SIGNAL_RUN_LAST | G_SIGNAL_DETAILED, 0, NULL, NULL,
                NULL, G_TYPE_NONE, 0);
}

static void
qd_model_init (QdModel *self)
{
  static const QdPipelineCallbacks callbacks = { show_scene, accept_scene, reject_scene, go_on };
  QdModelPrivate *priv = qd_model_get_instance_private (self);

  priv->target = QD_TARGET (QD_BACKEND_AUTO);
  priv->pipeline = (QdPipeline){ &callbacks, G_OBJECT (self) };
}
