#include "qd-pane-state.h"

#include "qd-input-files.h"
#include "qd-path.h"
#include "qd-text.h"
#include "qd-workloads.h"

gboolean
qd_pane_state_keeps (const QdParamSpec *spec)
{
  return spec != NULL && !qd_param_is_of_view (spec)
         && (!qd_param_names_files (spec) || qd_param_names_input (spec));
}

char *
qd_pane_state_read_value (JsonNode *node)
{
  const char *text = qd_json_get_string (node, NULL);

  return text != NULL ? g_strdup (text) : json_to_string (node, FALSE);
}

/* The view also keeps the options that a pane takes from a command other than its workload's. */
static gboolean
belongs_to_view (const QdParamSpec *spec, const QdWorkload *workload)
{
  return qd_param_is_of_view (spec)
         || qd_params_find (qd_workloads_find (workload->name)->params, spec->name) == NULL;
}

static void
add_view_row (QdJson *view, const QdParamSpec *spec, gconstpointer params, const char *text)
{
  if (spec->type == QD_PARAM_FLAG)
    qd_json_add_boolean (view, spec->name, G_STRUCT_MEMBER (gboolean, params, spec->offset));
  else if (spec->type == QD_PARAM_INT)
    qd_json_add_int (view, spec->name, G_STRUCT_MEMBER (int, params, spec->offset));
  else if (spec->type == QD_PARAM_DOUBLE)
    qd_json_add_double (view, spec->name, G_STRUCT_MEMBER (double, params, spec->offset));
  else
    qd_json_add_string (view, spec->name, text);
}

/* Settings that are still being computed are saved, and those that failed are not. */
QdPaneState *
qd_pane_state_new (QdModel *model, QdCamera camera, QdJson *view)
{
  g_autoptr (QdScene) scene = qd_model_copy_scene (model);
  const gboolean is_ahead = qd_model_is_refreshing (model);
  const gconstpointer params = is_ahead ? qd_model_get_params (model) : scene->params;
  const QdTarget *target = is_ahead ? qd_model_get_target (model) : &scene->target;
  g_autoptr (GStrvBuilder) settings = g_strv_builder_new ();
  QdPaneState state = { scene->workload, .backend = target->backend, .device = target->device,
                        .camera = camera };

  state.paths = scene->is_example ? NULL : g_new0 (char *, g_strv_length (scene->paths) + 1);
  for (guint i = 0; state.paths != NULL && scene->paths[i] != NULL; i++)
    state.paths[i] = qd_path_make_absolute (scene->paths[i], NULL);

  QD_FOR_EACH_PARAM (spec, scene->workload->params)
    {
      g_autofree char *text = qd_param_format (spec, params);

      /* A file in the view only mirrors a setting, whose path moves with the workspace. */
      if (text != NULL && belongs_to_view (spec, scene->workload)
          && (!qd_param_names_files (spec) || qd_pane_state_keeps (spec)))
        add_view_row (view, spec, params, text);
      else if (text != NULL && qd_pane_state_keeps (spec))
        g_strv_builder_add_many (settings, spec->name, text, NULL);
    }
  state.settings = g_strv_builder_end (settings);
  state.view = qd_json_to_node (view);
  return g_atomic_rc_box_dup (sizeof state, &state);
}

static void
pane_state_clear (gpointer data)
{
  QdPaneState *state = data;

  g_strfreev (state->paths);
  g_strfreev (state->settings);
  g_free (state->refusal);
  json_node_unref (state->view);
}

void
qd_pane_state_unref (QdPaneState *state)
{
  g_atomic_rc_box_release_full (state, pane_state_clear);
}

/* Of a list of names and values; NULL if the name is not there. */
static const char *
look_up (const char *const *pairs, const char *name)
{
  for (; pairs != NULL && *pairs != NULL; pairs += 2)
    if (g_str_equal (pairs[0], name))
      return pairs[1];
  return NULL;
}

static char *
dup_saved_value (const QdPaneState *state, QdModel *model, const QdParamSpec *spec)
{
  const char *former_name = look_up (QD_MODEL_GET_CLASS (model)->former_names, spec->name);
  JsonNode *node = qd_json_get (state->view, spec->name);

  if (!belongs_to_view (spec, state->workload))
    return g_strdup (look_up ((const char *const *) state->settings, spec->name));
  if (node == NULL && former_name != NULL)
    node = qd_json_get (state->view, former_name);
  return node != NULL ? qd_pane_state_read_value (node) : NULL;
}

static gpointer
fill_params (const QdPaneState *state,
             QdModel *model,
             gpointer params,
             gboolean with_camera_settings)
{
  QD_FOR_EACH_PARAM (spec, qd_model_get_workload (model)->params)
    {
      g_autofree char *text = dup_saved_value (state, model, spec);

      if (text != NULL && (with_camera_settings || !qd_model_follows_camera (model, spec)))
        qd_param_replace (spec, params, text, NULL);
    }
  return params;
}

void
qd_pane_state_apply (const QdPaneState *state, QdModel *model, gboolean with_camera_settings)
{
  qd_model_take_params (
      model, fill_params (state, model, qd_model_dup_params (model), with_camera_settings));
}

/* A workspace from another machine may name a device or a backend that this one lacks. */
static QdTarget
choose_target (const QdPaneState *state, const GArray *targets)
{
  QdTarget target =
      QD_TARGET (state->backend <= QD_BACKEND_OPENMP ? state->backend : QD_BACKEND_AUTO);

  for (guint i = 0; targets != NULL && i < targets->len; i++)
    {
      const QdTargetStatus *status = &g_array_index (targets, QdTargetStatus, i);

      if (status->problem != NULL || status->target.backend <= QD_BACKEND_OPENMP)
        continue;
      if (status->target.backend == (int) state->backend && status->target.device == state->device)
        return status->target;
      if (status->target.backend == (int) state->backend || state->backend == QD_BACKEND_HYBRID)
        target = QD_TARGET (state->backend);
    }
  return target;
}

void
qd_pane_state_open (const QdPaneState *state, QdModel *model)
{
  const QdTarget target = choose_target (state, qd_model_get_targets (model));
  gpointer params;

  qd_model_set_target (model, &target);
  if (state->refusal != NULL)
    {
      qd_model_set_error (model, state->refusal);
      return;
    }

  /* A setting that is automatic is not saved, so one that is absent becomes automatic. */
  params = qd_model_dup_params (model);
  QD_FOR_EACH_PARAM (spec, qd_model_get_workload (model)->params)
    if ((spec->flags & QD_PARAM_PER_FILE)
        || (spec->initial == NULL && spec->type != QD_PARAM_FLAG
            && !qd_model_follows_camera (model, spec)))
      qd_param_reset (spec, params);
  qd_model_open_with (model, (const char *const *) state->paths,
                      fill_params (state, model, params, FALSE));
}
