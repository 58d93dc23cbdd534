/* A pane's part of a workspace. */

#include "qd-pane-private.h"

#include "qd-routing.h"
#include "qd-text.h"

static gboolean
is_picture (GtkWidget *widget)
{
  return QD_IS_CANVAS (widget) && g_str_equal (gtk_widget_get_name (widget), "picture");
}

static QdCanvas *
find_picture (QdPane *self)
{
  return QD_CANVAS (qd_widget_find (GTK_WIDGET (self), is_picture));
}

static gboolean
follows_camera (QdPane *self, const char *setting)
{
  const char *settings = QD_PANE_GET_CLASS (self)->camera_settings;

  return settings != NULL && qd_text_is_one_of (setting, settings);
}

/* Its title is translated, so a group that folds is known by its first setting. NULL for any other
 * part of the sidebar. */
static const char *
name_folding_group (GtkWidget *section)
{
  return GTK_IS_EXPANDER (section) ? gtk_widget_get_name (
             gtk_widget_get_first_child (gtk_expander_get_child (GTK_EXPANDER (section))))
                                   : NULL;
}

static JsonNode *
save_view (QdPane *self)
{
  g_autoptr (QdJson) json = qd_json_new ();

  qd_json_begin_object (json, "unfolded");
  for (GtkWidget *section =
           gtk_widget_get_first_child (GTK_WIDGET (qd_pane_get_private (self)->sidebar));
       section != NULL; section = gtk_widget_get_next_sibling (section))
    if (name_folding_group (section) != NULL && gtk_expander_get_expanded (GTK_EXPANDER (section)))
      qd_json_add_boolean (json, name_folding_group (section), TRUE);
  qd_json_end_object (json);

  if (QD_PANE_GET_CLASS (self)->save_view != NULL)
    QD_PANE_GET_CLASS (self)->save_view (self, json);
  return qd_json_to_node (json);
}

static void
restore_view (QdPane *self, const QdPaneState *state)
{
  JsonNode *unfolded = qd_json_get (state->view, "unfolded");

  for (GtkWidget *section =
           gtk_widget_get_first_child (GTK_WIDGET (qd_pane_get_private (self)->sidebar));
       section != NULL; section = gtk_widget_get_next_sibling (section))
    if (name_folding_group (section) != NULL)
      gtk_expander_set_expanded (GTK_EXPANDER (section),
                                 qd_json_get (unfolded, name_folding_group (section)) != NULL);

  if (QD_PANE_GET_CLASS (self)->restore_view != NULL)
    QD_PANE_GET_CLASS (self)->restore_view (self, state);
}

void
qd_pane_save (QdPane *self, QdWorkspace *workspace)
{
  QdPanePrivate *priv = qd_pane_get_private (self);
  g_autoptr (QdScene) scene = NULL;
  QdCanvas *picture = find_picture (self);
  const QdCamera camera = picture != NULL ? qd_canvas_get_camera (picture) : QD_CAMERA_HOME;
  QdPaneState *state;

  /* What could not be opened, perhaps for want of a disk, stays in the workspace. */
  if (priv->restoring != NULL)
    g_ptr_array_add (workspace->panes, qd_pane_state_copy (priv->restoring));
  if (priv->restoring != NULL || qd_model_get_scene (priv->model) == NULL)
    return;

  scene = qd_model_copy_request (priv->model);
  state = qd_workspace_add (workspace, scene);
  state->x = camera.x;
  state->y = camera.y;
  state->zoom = camera.zoom;
  state->view = save_view (self);
}

/* A workspace from another machine may name a device or a backend that this one lacks. */
static QdTarget
choose_target (QdPane *self, const QdPaneState *state)
{
  const GArray *targets = qd_pane_get_private (self)->targets;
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

static void
restore (QdPane *self, const QdPaneState *state)
{
  QdPanePrivate *priv = qd_pane_get_private (self);
  const QdParamTable *table = state->workload->params;
  const QdTarget target = choose_target (self, state);
  g_autoptr (GPtrArray) settings = g_ptr_array_new_null_terminated (1, NULL, TRUE);

  for (guint i = 0; i < table->n_specs; i++)
    if (!follows_camera (self, table->specs[i].name) && table->specs[i].initial == NULL
        && table->specs[i].type != QD_PARAM_FLAG)
      qd_model_set_param (priv->model, table->specs[i].name, NULL, NULL);
  for (guint i = 0; state->settings[i] != NULL; i += 2)
    if (!follows_camera (self, state->settings[i]))
      {
        g_ptr_array_add (settings, state->settings[i]);
        g_ptr_array_add (settings, state->settings[i + 1]);
      }

  priv->was_opened = TRUE;
  g_clear_pointer (&priv->restoring, qd_pane_state_free);
  priv->restoring = qd_pane_state_copy (state);
  qd_model_set_target (priv->model, &target);
  if (state->refusal != NULL)
    qd_model_set_error (priv->model, state->refusal);
  else
    qd_model_open_with (priv->model, (const char *const *) state->paths,
                        (const char *const *) settings->pdata);
}

void
qd_pane_restore (QdPane *self, const QdWorkspace *workspace)
{
  for (guint i = 0; i < workspace->panes->len; i++)
    if (((const QdPaneState *) workspace->panes->pdata[i])->workload
        == QD_PANE_GET_CLASS (self)->workload)
      restore (self, workspace->panes->pdata[i]);
}

/* A pane sets some things afresh for a new file, so the settings are made once more. Those that
 * follow the camera are left to it. */
void
qd_pane_finish_restoring (QdPane *self, gboolean is_new_file)
{
  QdPanePrivate *priv = qd_pane_get_private (self);
  QdPaneState *state = is_new_file ? g_steal_pointer (&priv->restoring) : NULL;
  QdCanvas *picture = state != NULL ? find_picture (self) : NULL;

  if (state == NULL)
    return;

  for (guint i = 0; state->settings[i] != NULL; i += 2)
    if (!follows_camera (self, state->settings[i]))
      qd_model_set_param (priv->model, state->settings[i], state->settings[i + 1], NULL);
  if (picture != NULL)
    qd_canvas_set_camera (picture, (QdCamera){ state->x, state->y, state->zoom });
  restore_view (self, state);
  qd_pane_state_free (state);
}
