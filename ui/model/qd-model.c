#include "qd-model.h"

#include "qd-measure.h"
#include "qd-pending-question.h"
#include "qd-tasks.h"

/* Jobs this quick are left to finish, so that the picture follows a moving slider. */
#define QUICK_JOB_MS 250
#define SLOW_AFTER_MS 200
#define PROGRESS_INTERVAL_MS 50
#define MEASURE_AFTER_MS 300

/* Above the numbers that a derived model gives its own properties. */
#define FIRST_ROW_PROPERTY 1000

enum
{
  PROP_SETTINGS = 1,
  PROP_SCENE,
  PROP_FILE_NAMES,
  PROP_SYNTHETIC,
  PROP_SUMMARY,
  PROP_WARNINGS,
  PROP_BUSY,
  PROP_SLOW,
  PROP_PROGRESS,
  PROP_ERROR,
  PROP_ANSWERS,
  PROP_TARGET,
  PROP_TARGETS,
  PROP_TIMING,
  PROP_BASELINE,
};

typedef struct
{
  gpointer params;
  QdTarget target;
  GArray *targets;
  QdScene *scene;

  char *error;
  gboolean error_outlasts_runs; /* it is about a file, so a new view of the old one keeps it */
  QdPendingQuestion *question;

  /* What has been asked for since the scene was computed. */
  gboolean is_opening, must_reload;
  GStrv opening_paths;
  gboolean is_stale; /* no job has been started for the latest request */
  guint start_id;

  QdJob *job; /* at most one runs at a time */
  double job_start_ms, waiting_since_ms;
  guint progress_id; /* while busy */
  gboolean is_slow;

  QdMeasurement measurement;
  gboolean has_baseline;
  guint measure_id;
  GCancellable *measuring;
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

/* Takes @question. */
static void
replace_error (QdModel *self,
               const char *message,
               gboolean outlasts_runs,
               QdPendingQuestion *question)
{
  QdModelPrivate *priv = get_private (self);

  if (message == NULL && priv->error == NULL)
    return;

  g_clear_pointer (&priv->question, qd_pending_question_free);
  g_free (priv->error);
  priv->error = message != NULL ? g_utf8_make_valid (message, -1) : NULL;
  priv->error_outlasts_runs = outlasts_runs;
  priv->question = question;
  notify (self, "answers");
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

/* The scene's settings, except for the latest of those that only redraw. */
static gpointer
dup_scene_params (QdModel *self)
{
  QdModelPrivate *priv = get_private (self);
  gpointer params = qd_params_copy (TABLE (self), priv->scene->params);

  QD_FOR_EACH_PARAM (spec, TABLE (self))
    if (spec->flags & QD_PARAM_REDRAWS)
      qd_param_copy (spec, params, priv->params);
  return params;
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

  end_opening (priv);
  priv->is_stale = priv->must_reload = FALSE;
  if (priv->scene != NULL && with_target)
    {
      priv->target = priv->scene->target;
      notify (self, "target");
    }
  if (priv->scene != NULL)
    store_params (self, dup_scene_params (self));
}

static void
stop_measuring (QdModelPrivate *priv)
{
  g_clear_handle_id (&priv->measure_id, g_source_remove);
  g_cancellable_cancel (priv->measuring);
  g_clear_object (&priv->measuring);
}

static gboolean measure_when_idle (gpointer self);

static void
queue_measuring (QdModel *self)
{
  stop_measuring (get_private (self));
  get_private (self)->measure_id = g_timeout_add (MEASURE_AFTER_MS, measure_when_idle, self);
}

static void
on_measured (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (QdModel) self = data;
  QdModelPrivate *priv = get_private (self);
  const QdMeasurement *measurement = qd_measure_finish (result, NULL);

  if (g_task_get_cancellable (G_TASK (result)) != priv->measuring)
    return;
  if (g_cancellable_is_cancelled (priv->measuring))
    queue_measuring (self);
  g_clear_object (&priv->measuring);
  if (measurement == NULL)
    return;

  priv->measurement = *measurement;
  priv->has_baseline = TRUE;
  notify (self, "baseline");
  notify (self, "timing");
}

static gboolean
measure_when_idle (gpointer self)
{
  QdModelPrivate *priv = get_private (self);

  if (!qd_tasks_are_idle ())
    return G_SOURCE_CONTINUE;

  priv->measure_id = 0;
  priv->measuring = g_cancellable_new ();
  qd_measure_speedup_async (priv->scene, priv->measuring, on_measured, g_object_ref (self));
  return G_SOURCE_REMOVE;
}

static void
accept_scene (QdModel *self, QdScene *scene)
{
  static const char *const changed[] = { "scene",    "file-names", "synthetic", "summary",
                                         "warnings", "baseline",   "timing" };
  QdModelPrivate *priv = get_private (self);
  /* A widget may point into the old scene until it has heard of the new one. */
  g_autoptr (QdScene) old = priv->scene;

  priv->scene = qd_scene_ref (scene);
  priv->waiting_since_ms = qd_now_ms (); /* a stream of quick results is not a wait */
  if (old == NULL || old->result != scene->result)
    {
      priv->measurement.timing = scene->timing;
      priv->has_baseline = FALSE;
    }
  if (scene->is_new_file)
    end_opening (priv);
  if (!priv->error_outlasts_runs)
    replace_error (self, NULL, FALSE, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (changed); i++)
    notify (self, changed[i]);
}

static void
reject_scene (QdModel *self, const QdScene *scene, const GError *error)
{
  QdModelPrivate *priv = get_private (self);
  QdPendingQuestion *question = qd_pending_question_new (TABLE (self), error);

  if (question != NULL && priv->is_opening)
    {
      question->paths = g_strdupv (priv->opening_paths);
      question->params = qd_model_dup_params (self);
    }
  replace_error (self, error->message, scene->is_new_file, question);
  if (scene->is_new_file)
    return_to_scene (self, FALSE);
}

static void queue_start (QdModel *self);

static void
on_computed (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (QdModel) self = data;
  QdModelPrivate *priv = get_private (self);
  g_autoptr (QdJob) job = g_steal_pointer (&priv->job);
  g_autoptr (GError) error = NULL;
  QdScene *scene = qd_scene_compute_finish (result, &error);
  const gboolean is_wanted = !qd_job_check_cancelled (job, NULL);

  if (error != NULL && (is_wanted || priv->is_stale))
    priv->must_reload |= scene->is_reloaded;
  if (error == NULL)
    accept_scene (self, scene);
  else if (is_wanted)
    reject_scene (self, scene, error);

  if (priv->is_stale)
    queue_start (self);
  else if (priv->scene != NULL && !priv->has_baseline)
    queue_measuring (self);
  update_busy (self);
}

static gboolean
start (gpointer self)
{
  QdModelPrivate *priv = get_private (self);
  QdModelClass *klass = QD_MODEL_GET_CLASS (self);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (QdScene) scene = NULL;

  priv->start_id = 0;
  if (priv->job != NULL || !priv->is_stale)
    return G_SOURCE_REMOVE;

  scene = qd_scene_new (&klass->workload, &klass->presenter, priv->params, &priv->target);
  if (priv->is_opening)
    qd_scene_set_files (scene, (const char *const *) priv->opening_paths);
  else
    qd_scene_inherit (scene, priv->scene, priv->must_reload);

  priv->is_stale = priv->must_reload = FALSE;
  priv->job = qd_job_new (&priv->target, NULL, cancellable);
  priv->job_start_ms = qd_now_ms ();
  qd_scene_compute_async (scene, priv->job, on_computed, g_object_ref (self));
  return G_SOURCE_REMOVE;
}

static void
queue_start (QdModel *self)
{
  if (get_private (self)->start_id == 0)
    get_private (self)->start_id = g_idle_add_full (G_PRIORITY_DEFAULT, start, self, NULL);
}

static void
stop_job (QdModelPrivate *priv)
{
  if (priv->job != NULL)
    g_cancellable_cancel (qd_job_get_cancellable (priv->job));
}

static void
request_scene (QdModel *self, gboolean interrupts)
{
  QdModelPrivate *priv = get_private (self);
  const double job_ms = MAX (priv->measurement.timing.total_ms, qd_now_ms () - priv->job_start_ms);

  if (priv->scene == NULL && !priv->is_opening)
    return;

  if (interrupts || (!priv->is_opening && job_ms > QUICK_JOB_MS))
    stop_job (priv);
  priv->is_stale = TRUE;
  stop_measuring (priv);
  queue_start (self);
  update_busy (self);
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
  replace_error (self, NULL, FALSE, NULL);
  store_params (self, params);
}

void
qd_model_open (QdModel *self, const char *const *paths)
{
  gpointer params = qd_model_dup_params (self);

  QD_FOR_EACH_PARAM (spec, TABLE (self))
    if (spec->flags & QD_PARAM_PER_FILE)
      qd_param_reset (spec, params);
  qd_model_open_with (self, paths, params);
}

void
qd_model_cancel (QdModel *self)
{
  if (!qd_model_is_busy (self))
    return;

  stop_job (get_private (self));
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
  notify (self, "targets");
}

void
qd_model_set_error (QdModel *self, const char *message)
{
  const QdPendingQuestion *question = get_private (self)->question;
  const gboolean declines_setting = question != NULL && question->params == NULL;

  replace_error (self, message, message != NULL, NULL);
  if (declines_setting && !qd_model_is_busy (self))
    return_to_scene (self, TRUE);
}

gboolean
qd_model_answer (QdModel *self, guint index, const char *typed, GError **error)
{
  QdModelPrivate *priv = get_private (self);
  const QdPendingQuestion *question = priv->question;
  gpointer params;

  g_return_val_if_fail (question != NULL && index < question->answers->len, FALSE);

  params =
      qd_params_copy (TABLE (self), question->params != NULL ? question->params : priv->params);
  if (!qd_pending_question_apply (question, index, typed, params, error))
    {
      qd_params_free (TABLE (self), params);
      return FALSE;
    }

  if (question->params != NULL)
    qd_model_open_with (self, (const char *const *) question->paths, params);
  else
    {
      replace_error (self, NULL, FALSE, NULL);
      qd_model_take_params (self, params);
      request_scene (self, TRUE);
    }
  return TRUE;
}

QdScene *
qd_model_copy_scene (QdModel *self)
{
  return qd_scene_copy (get_private (self)->scene, dup_scene_params (self));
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

const char *
qd_model_get_error (QdModel *self)
{
  return get_private (self)->error;
}

GPtrArray *
qd_model_get_answers (QdModel *self)
{
  return get_private (self)->question != NULL ? get_private (self)->question->answers : NULL;
}

const QdTiming *
qd_model_get_timing (QdModel *self)
{
  return get_private (self)->scene != NULL ? &get_private (self)->measurement.timing : NULL;
}

const QdTiming *
qd_model_get_baseline (QdModel *self)
{
  return get_private (self)->has_baseline ? &get_private (self)->measurement.baseline : NULL;
}

gboolean
qd_model_is_busy (QdModel *self)
{
  const QdModelPrivate *priv = get_private (self);

  return priv->is_stale || (priv->job != NULL && !qd_job_check_cancelled (priv->job, NULL));
}

gboolean
qd_model_is_refreshing (QdModel *self)
{
  return qd_model_is_busy (self) && !get_private (self)->is_opening
         && get_private (self)->error == NULL;
}

double
qd_model_get_progress (QdModel *self)
{
  return get_private (self)->job != NULL ? qd_job_get_progress (get_private (self)->job) : 0;
}

gboolean
qd_model_is_settled (QdModel *self)
{
  const QdModelPrivate *priv = get_private (self);

  return !priv->is_stale && priv->job == NULL && priv->measure_id == 0 && priv->measuring == NULL;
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
  else if (id == PROP_SCENE)
    g_value_set_boxed (value, priv->scene);
  else if (id == PROP_FILE_NAMES)
    g_value_take_string (value, priv->scene != NULL ? qd_scene_describe_files (priv->scene)
                                                    : g_strdup (_ ("No file")));
  else if (id == PROP_SYNTHETIC)
    g_value_set_boolean (value, priv->scene != NULL && priv->scene->is_example);
  else if (id == PROP_SUMMARY)
    g_value_take_string (value, priv->scene != NULL ? describe_scene (self, priv->scene) : NULL);
  else if (id == PROP_WARNINGS)
    g_value_set_boxed (value, priv->scene != NULL ? priv->scene->warnings : NULL);
  else if (id == PROP_BUSY || id == PROP_SLOW)
    g_value_set_boolean (value, id == PROP_BUSY ? qd_model_is_busy (self) : priv->is_slow);
  else if (id == PROP_PROGRESS)
    g_value_set_double (value, qd_model_get_progress (self));
  else if (id == PROP_ERROR)
    g_value_set_string (value, priv->error);
  else if (id == PROP_ANSWERS)
    g_value_set_boxed (value, qd_model_get_answers (self));
  else if (id == PROP_TARGET)
    g_value_set_pointer (value, &priv->target);
  else if (id == PROP_TARGETS)
    g_value_set_boxed (value, priv->targets);
  else
    g_value_set_pointer (value, (gpointer) (id == PROP_TIMING ? qd_model_get_timing (self)
                                                              : qd_model_get_baseline (self)));
}

static void
qd_model_set_property (GObject *object, guint id, const GValue *value, GParamSpec *property)
{
  QdModel *self = QD_MODEL (object);
  gpointer params;

  if (id == PROP_ERROR)
    {
      qd_model_set_error (self, g_value_get_string (value));
      return;
    }
  params = qd_model_dup_params (self);
  qd_param_set_value (&TABLE (self)->specs[id - FIRST_ROW_PROPERTY], params, value);
  qd_model_take_params (self, params);
}

/* A pane runs this when it goes, since jobs in flight still hold references. */
static void
qd_model_dispose (GObject *object)
{
  QdModelPrivate *priv = get_private (QD_MODEL (object));

  stop_job (priv);
  stop_measuring (priv);
  end_opening (priv);
  priv->is_stale = FALSE;
  g_clear_handle_id (&priv->start_id, g_source_remove);
  g_clear_handle_id (&priv->progress_id, g_source_remove);
  g_clear_pointer (&priv->scene, qd_scene_unref);
  g_clear_pointer (&priv->targets, g_array_unref);
  g_clear_pointer (&priv->question, qd_pending_question_free);

  G_OBJECT_CLASS (qd_model_parent_class)->dispose (object);
}

static void
qd_model_finalize (GObject *object)
{
  QdModelPrivate *priv = get_private (QD_MODEL (object));

  qd_params_free (TABLE (QD_MODEL (object)), priv->params);
  g_free (priv->error);

  G_OBJECT_CLASS (qd_model_parent_class)->finalize (object);
}

void
qd_model_class_set_workload (QdModelClass *klass,
                             const QdWorkload *workload,
                             const QdParamTable *view)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  klass->workload = *workload;
  if (view != NULL)
    {
      GArray *rows = g_array_new (FALSE, FALSE, sizeof (QdParamSpec));
      QdParamTable *table = g_memdup2 (view, sizeof *view);

      g_array_append_vals (rows, workload->params->specs, workload->params->n_specs);
      g_array_append_vals (rows, view->specs, view->n_specs);
      table->n_specs = rows->len;
      table->specs = (QdParamSpec *) g_array_free (rows, FALSE);
      klass->workload.params = table;
    }

  object_class->get_property = qd_model_get_property;
  object_class->set_property = qd_model_set_property;
  for (guint i = 0; i < klass->workload.params->n_specs; i++)
    g_object_class_install_property (
        object_class, FIRST_ROW_PROPERTY + i,
        qd_param_describe_property (&klass->workload.params->specs[i]));
}

static void
qd_model_class_init (QdModelClass *klass)
{
  const GParamFlags readable = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  GParamSpec *const properties[] = {
    g_param_spec_pointer ("settings", NULL, NULL, readable),
    g_param_spec_boxed ("scene", NULL, NULL, QD_TYPE_SCENE, readable),
    g_param_spec_string ("file-names", NULL, NULL, NULL, readable),
    g_param_spec_boolean ("synthetic", NULL, NULL, FALSE, readable),
    g_param_spec_string ("summary", NULL, NULL, NULL, readable),
    g_param_spec_boxed ("warnings", NULL, NULL, G_TYPE_STRV, readable),
    g_param_spec_boolean ("busy", NULL, NULL, FALSE, readable),
    g_param_spec_boolean ("slow", NULL, NULL, FALSE, readable),
    g_param_spec_double ("progress", NULL, NULL, 0, 1, 0, readable),
    g_param_spec_string ("error", NULL, NULL, NULL,
                         readable | G_PARAM_WRITABLE | G_PARAM_EXPLICIT_NOTIFY),
    g_param_spec_boxed ("answers", NULL, NULL, G_TYPE_PTR_ARRAY, readable),
    g_param_spec_pointer ("target", NULL, NULL, readable),
    g_param_spec_boxed ("targets", NULL, NULL, G_TYPE_ARRAY, readable),
    g_param_spec_pointer ("timing", NULL, NULL, readable),
    g_param_spec_pointer ("baseline", NULL, NULL, readable),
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
  QdModelPrivate *priv = qd_model_get_instance_private (self);

  priv->target = QD_TARGET (QD_BACKEND_AUTO);
}
