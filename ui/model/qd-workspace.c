#include "qd-workspace.h"

#include "qd-file.h"
#include "qd-json.h"

#define URI_PREFIX "file:///"

QdPaneState *
qd_pane_state_copy (const QdPaneState *state)
{
  QdPaneState *copy = g_memdup2 (state, sizeof *state);

  copy->paths = g_strdupv (state->paths);
  copy->settings = g_strdupv (state->settings);
  return copy;
}

void
qd_pane_state_free (QdPaneState *state)
{
  g_strfreev (state->paths);
  g_strfreev (state->settings);
  g_free (state);
}

QdWorkspace *
qd_workspace_new (void)
{
  QdWorkspace *workspace = g_new0 (QdWorkspace, 1);

  workspace->panes = g_ptr_array_new_with_free_func ((GDestroyNotify) qd_pane_state_free);
  workspace->warnings = g_ptr_array_new_with_free_func (g_free);
  return workspace;
}

void
qd_workspace_free (QdWorkspace *workspace)
{
  g_ptr_array_unref (workspace->panes);
  g_ptr_array_unref (workspace->warnings);
  g_free (workspace->shown);
  g_free (workspace->lab_subject);
  g_free (workspace->lab_chart);
  g_free (workspace);
}

/* A setting that names a file is none of a workspace's business: opening one must never write. */
static gboolean
is_kept (const QdParamSpec *spec)
{
  return spec != NULL && !qd_param_names_files (spec);
}

static QdPaneState *
add_state (QdWorkspace *workspace, const QdWorkload *workload)
{
  QdPaneState *state = g_memdup2 (&(QdPaneState){ workload, .zoom = 1 }, sizeof *state);

  g_ptr_array_add (workspace->panes, state);
  return state;
}

QdPaneState *
qd_workspace_add (QdWorkspace *workspace, const QdScene *scene)
{
  const QdParamTable *table = scene->workload->params;
  QdPaneState *state = add_state (workspace, scene->workload);
  g_autoptr (GStrvBuilder) settings = g_strv_builder_new ();

  state->backend = scene->target.backend;
  state->paths = scene->is_example ? NULL : g_new0 (char *, g_strv_length (scene->paths) + 1);
  for (guint i = 0; state->paths != NULL && scene->paths[i] != NULL; i++)
    state->paths[i] = g_canonicalize_filename (scene->paths[i], NULL);

  for (const QdParamSpec *spec = table->specs; spec < table->specs + table->n_specs; spec++)
    {
      g_autofree char *value = is_kept (spec) ? qd_param_format (spec, scene->params) : NULL;

      if (value != NULL)
        g_strv_builder_add_many (settings, spec->name, value, NULL);
    }
  state->settings = g_strv_builder_end (settings);
  return state;
}

/* JSON holds only UTF-8, so any other name goes as a URI. */
static char *
make_relative (const char *path, const char *folder)
{
  GString *relative = g_string_new (NULL);
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GFile) base = g_file_new_for_path (folder);
  g_autofree char *rest = NULL;

  while (base != NULL && (rest = g_file_get_relative_path (base, file)) == NULL)
    {
      g_autoptr (GFile) child = base;

      base = g_file_get_parent (child);
      g_string_append (relative, "../");
    }
  if (rest != NULL && g_utf8_validate (rest, -1, NULL))
    return g_string_free (g_string_append (relative, rest), FALSE);
  g_string_free (relative, TRUE);
  return g_file_get_uri (file);
}

static void
write_pane (JsonBuilder *json, const QdPaneState *state, const char *folder)
{
  qd_json_begin_object (json, state->workload->name);
  qd_json_begin_array (json, "files");
  for (guint i = 0; state->paths != NULL && state->paths[i] != NULL; i++)
    {
      g_autofree char *relative = make_relative (state->paths[i], folder);

      qd_json_add_string (json, NULL, relative);
    }
  json_builder_end_array (json);

  qd_json_add_string (json, "backend", qd_backend_get_name (state->backend));
  qd_json_begin_object (json, "settings");
  for (guint i = 0; state->settings[i] != NULL; i += 2)
    qd_json_add_string (json, state->settings[i], state->settings[i + 1]);
  json_builder_end_object (json);

  qd_json_begin_object (json, "camera");
  qd_json_add_double (json, "x", state->x);
  qd_json_add_double (json, "y", state->y);
  qd_json_add_double (json, "zoom", state->zoom);
  json_builder_end_object (json_builder_end_object (json));
}

gboolean
qd_workspace_write (const QdWorkspace *workspace, const char *path, GError **error)
{
  g_autoptr (JsonBuilder) json = json_builder_begin_object (json_builder_new ());
  g_autofree char *folder = g_path_get_dirname (path);

  qd_json_add_format (json, QD_WORKSPACE_FORMAT, QD_WORKSPACE_VERSION);
  qd_json_add_string (json, "shown", workspace->shown);
  qd_json_begin_object (json, "panes");
  for (guint i = 0; i < workspace->panes->len; i++)
    {
      const QdPaneState *state = workspace->panes->pdata[i];

      if (state->paths != NULL
          && !qd_file_check_not_input (path, (const char *const *) state->paths, error))
        return FALSE;
      write_pane (json, state, folder);
    }
  json_builder_end_object (json);

  qd_json_begin_object (json, "lab");
  qd_json_add_string (json, "subject", workspace->lab_subject);
  qd_json_add_string (json, "chart", workspace->lab_chart);
  return qd_json_write (json_builder_end_object (json_builder_end_object (json)), TRUE, path,
                        error);
}

static GStrv
read_paths (JsonNode *files, const char *folder)
{
  const guint n = qd_json_get_length (files);
  GStrv paths = n > 0 ? g_new0 (char *, n + 1) : NULL;

  for (guint i = 0; i < n; i++)
    {
      const char *name = qd_json_get_string (qd_json_get_item (files, i), "");

      paths[i] =
          g_str_has_prefix (name, URI_PREFIX) ? g_filename_from_uri (name, NULL, NULL) : NULL;
      if (paths[i] == NULL)
        paths[i] = g_canonicalize_filename (name, folder);
    }
  return paths;
}

/* People edit these files, and will write 16 for "16". */
static char *
read_value (JsonNode *node)
{
  const char *text = qd_json_get_string (node, NULL);

  return text != NULL ? g_strdup (text) : json_to_string (node, FALSE);
}

static GStrv
read_settings (QdWorkspace *workspace, JsonNode *node, const QdWorkload *workload)
{
  g_autoptr (GList) names = node != NULL && JSON_NODE_HOLDS_OBJECT (node)
                                ? json_object_get_members (json_node_get_object (node))
                                : NULL;
  g_autoptr (GStrvBuilder) settings = g_strv_builder_new ();
  gpointer trial = qd_params_new (workload->params);

  for (const GList *name = names; name != NULL; name = name->next)
    {
      const QdParamSpec *spec = qd_params_find (workload->params, name->data);
      g_autofree char *value = read_value (qd_json_get (node, name->data));
      g_autoptr (GError) error = NULL;

      if (is_kept (spec) && qd_param_replace (spec, trial, value, &error))
        g_strv_builder_add_many (settings, spec->name, value, NULL);
      else
        g_ptr_array_add (workspace->warnings,
                         g_strdup_printf (_ ("The setting “%s” of %s was left out. %s"),
                                          (char *) name->data, _ (workload->title),
                                          error != NULL ? error->message : _ ("It is not known.")));
    }
  qd_params_free (workload->params, trial);
  return g_strv_builder_end (settings);
}

static void
read_pane (QdWorkspace *workspace, JsonNode *node, const QdWorkload *workload, const char *folder)
{
  QdPaneState *state = add_state (workspace, workload);
  JsonNode *camera = qd_json_get (node, "camera");
  QdTarget target = QD_TARGET (QD_BACKEND_AUTO);

  qd_param_parse (qd_params_find (&qd_target_params, "backend"), &target,
                  qd_json_get_string (qd_json_get (node, "backend"), ""), NULL);
  state->backend = target.backend;
  state->paths = read_paths (qd_json_get (node, "files"), folder);
  state->settings = read_settings (workspace, qd_json_get (node, "settings"), workload);
  state->x = fmin (fmax (qd_json_get_number (qd_json_get (camera, "x"), 0), -1e30), 1e30);
  state->y = fmin (fmax (qd_json_get_number (qd_json_get (camera, "y"), 0), -1e30), 1e30);
  state->zoom = fmin (fmax (qd_json_get_number (qd_json_get (camera, "zoom"), 1), 1e-3), 1e9);
}

QdWorkspace *
qd_workspace_read (const char *path, const QdWorkload *const *workloads, GError **error)
{
  g_autoptr (JsonNode) root = qd_json_read (path, QD_WORKSPACE_FORMAT, QD_WORKSPACE_VERSION, error);
  g_autofree char *absolute = g_canonicalize_filename (path, NULL);
  g_autofree char *folder = g_path_get_dirname (absolute);
  JsonNode *lab = qd_json_get (root, "lab");
  QdWorkspace *workspace;

  if (root == NULL)
    return NULL;

  workspace = qd_workspace_new ();
  workspace->shown = g_strdup (qd_json_get_string (qd_json_get (root, "shown"), ""));
  workspace->lab_subject = g_strdup (qd_json_get_string (qd_json_get (lab, "subject"), ""));
  workspace->lab_chart = g_strdup (qd_json_get_string (qd_json_get (lab, "chart"), ""));
  for (; *workloads != NULL; workloads++)
    {
      JsonNode *pane = qd_json_get (qd_json_get (root, "panes"), (*workloads)->name);

      if (pane != NULL)
        read_pane (workspace, pane, *workloads, folder);
    }
  return workspace;
}
