#include "qd-workspace.h"

#include "qd-input-files.h"
#include "qd-output.h"
#include "qd-own-files.h"
#include "qd-path.h"
#include "qd-text.h"
#include "qd-workspace-paths.h"

/* Version 1 kept this state of the view among the settings. */
#define VERSION_1_VIEW                                                                             \
  "band blend coordinates divider draft frame interactive live nearness plane scale still tilt turn view"

/* The workspace's folder, as qd_workspace_find_file () takes it. */
typedef struct
{
  const char *real, *named;
} Folder;

QdWorkspace *
qd_workspace_new (void)
{
  QdWorkspace *workspace = g_new0 (QdWorkspace, 1);

  workspace->panes = g_ptr_array_new_with_free_func ((GDestroyNotify) qd_pane_state_unref);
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
  g_free (workspace->lab_page);
  g_free (workspace->lab_run);
  g_free (workspace);
}

static gboolean
write_path (QdJson *json, const char *member, const char *path, const char *folder, GError **error)
{
  g_autofree char *file = qd_own_files_contain (path) ? qd_own_files_copy (path, folder, error)
                                                      : qd_path_make_absolute (path, NULL);
  g_autofree char *name = file != NULL ? qd_workspace_name_file (file, folder) : NULL;

  qd_json_add_string (json, member, name);
  return name != NULL;
}

/* A list of NAME=FILE, with each file as @convert gives it. */
static char *
convert_paired_files (const char *list,
                      char *(*convert) (const char *file, const Folder *folder),
                      const Folder *folder)
{
  g_auto (GStrv) items = qd_param_split_list (list);

  for (char **item = items; *item != NULL; item++)
    if (strchr (*item, '=') != NULL)
      {
        g_auto (GStrv) pair = g_strsplit (*item, "=", 2);
        g_autofree char *file = convert (pair[1], folder);

        g_free (*item);
        *item = g_strconcat (pair[0], "=", file, NULL);
      }
  return qd_param_format (&(QdParamSpec){ .type = QD_PARAM_LIST }, &items);
}

static char *
name_file (const char *path, const Folder *folder)
{
  g_autofree char *absolute = qd_path_make_absolute (path, NULL);

  return qd_workspace_name_file (absolute, folder->real);
}

static gboolean
write_setting (QdJson *json,
               const QdParamSpec *spec,
               const char *value,
               const char *folder,
               GError **error)
{
  g_autofree char *relative = qd_param_pairs_with_inputs (spec)
                                  ? convert_paired_files (value, name_file, &(Folder){ folder })
                                  : NULL;

  if (qd_param_names_input (spec))
    return write_path (json, spec->name, value, folder, error);
  qd_json_add_string (json, spec->name, relative != NULL ? relative : value);
  return TRUE;
}

static gboolean
write_pane (QdJson *json, const QdPaneState *state, const char *folder, GError **error)
{
  qd_json_begin_object (json, state->workload->name);
  qd_json_begin_array (json, "files");
  for (guint i = 0; state->paths != NULL && state->paths[i] != NULL; i++)
    if (!write_path (json, NULL, state->paths[i], folder, error))
      return FALSE;
  qd_json_end_array (json);

  qd_json_add_string (json, "backend", qd_backend_get_name (state->backend));
  if (state->device != QD_PARAM_UNSET)
    qd_json_add_int (json, "device", state->device);

  qd_json_begin_object (json, "settings");
  for (char **setting = state->settings; *setting != NULL; setting += 2)
    if (!write_setting (json, qd_params_find (state->workload->params, setting[0]), setting[1],
                        folder, error))
      return FALSE;
  qd_json_end_object (json);

  qd_json_begin_object (json, "camera");
  qd_json_add_double (json, "x", state->camera.x);
  qd_json_add_double (json, "y", state->camera.y);
  qd_json_add_double (json, "zoom", state->camera.zoom);
  qd_json_end_object (json);

  qd_json_add_node (json, "view", state->view);
  qd_json_end_object (json);
  return TRUE;
}

static gboolean
write_lab (QdJson *json, const QdWorkspace *workspace, const char *folder, GError **error)
{
  qd_json_begin_object (json, "lab");
  qd_json_add_string (json, "subject", workspace->lab_subject);
  qd_json_add_string (json, "chart", workspace->lab_chart);
  qd_json_add_string (json, "page", workspace->lab_page);
  qd_json_add_string (json, "backend", qd_backend_get_name (workspace->lab_traced));
  qd_json_add_boolean (json, "studies_pane", workspace->lab_studies_pane);
  if (workspace->lab_run != NULL && !write_path (json, "run", workspace->lab_run, folder, error))
    return FALSE;
  qd_json_end_object (json);
  return TRUE;
}

/* A pane's files count even if they could not be opened. */
static gboolean
check_output (const QdWorkspace *workspace, const char *path, GError **error)
{
  for (guint i = 0; i < workspace->panes->len; i++)
    {
      const QdPaneState *state = workspace->panes->pdata[i];

      if (state->paths != NULL
          && !qd_file_check_not_input (path, (const char *const *) state->paths, error))
        return FALSE;
    }
  return qd_input_files_protect (path, error) && qd_output_try (path, error);
}

gboolean
qd_workspace_write (const QdWorkspace *workspace, const char *path, GError **error)
{
  g_autoptr (QdJson) json = qd_json_new ();
  g_autofree char *folder = qd_workspace_find_folder (path);

  if (!check_output (workspace, path, error))
    return FALSE;

  qd_json_add_format (json, QD_WORKSPACE_FORMAT, QD_WORKSPACE_VERSION);
  qd_json_add_boolean (json, "follows_links", TRUE);
  qd_json_add_string (json, "shown", workspace->shown);
  qd_json_add_boolean (json, "presenting", workspace->is_presenting);

  qd_json_begin_object (json, "panes");
  for (guint i = 0; i < workspace->panes->len; i++)
    if (!write_pane (json, workspace->panes->pdata[i], folder, error))
      return FALSE;
  qd_json_end_object (json);

  return write_lab (json, workspace, folder, error) && qd_json_write (json, TRUE, path, error);
}

static char *
find_file (const char *name, const Folder *folder)
{
  return qd_workspace_find_file (name, folder->real, folder->named);
}

static char *
read_path (JsonNode *node, const Folder *folder)
{
  return find_file (qd_json_get_string (node, ""), folder);
}

/* @spec is NULL for a setting that is not known. */
static char *
read_setting (JsonNode *node, const QdParamSpec *spec, const Folder *folder)
{
  if (spec != NULL && qd_param_pairs_with_inputs (spec))
    return convert_paired_files (qd_json_get_string (node, ""), find_file, folder);
  return spec != NULL && qd_param_names_input (spec) ? read_path (node, folder)
                                                     : qd_pane_state_read_value (node);
}

static double
read_number (JsonNode *node, const char *name, double otherwise, double min, double max)
{
  return fmin (fmax (qd_json_get_number (qd_json_get (node, name), otherwise), min), max);
}

static GStrv
read_paths (JsonNode *files, const Folder *folder)
{
  const guint n = qd_json_get_length (files);
  GStrv paths = n > 0 ? g_new0 (char *, n + 1) : NULL;

  for (guint i = 0; i < n; i++)
    paths[i] = read_path (qd_json_get_item (files, i), folder);
  return paths;
}

/* Auto for one that is not known. */
static QdBackend
read_backend (JsonNode *node)
{
  QdTarget target = QD_TARGET (QD_BACKEND_AUTO);

  qd_param_parse (qd_params_find (&qd_target_params, "backend"), &target,
                  qd_json_get_string (qd_json_get (node, "backend"), ""), NULL);
  return target.backend;
}

static GList *
list_members (JsonNode *node)
{
  return node != NULL && JSON_NODE_HOLDS_OBJECT (node)
             ? json_object_get_members (json_node_get_object (node))
             : NULL;
}

/* Moves the state of the view out of a pane's settings. A name that is an option stays. */
static void
migrate_version_1 (JsonNode *settings, JsonNode *view, const QdParamTable *table)
{
  g_autoptr (GList) names = list_members (settings);

  for (const GList *name = names; name != NULL; name = name->next)
    if (qd_text_is_one_of (name->data, VERSION_1_VIEW)
        && !qd_pane_state_keeps (qd_params_find (table, name->data)))
      {
        json_object_set_member (json_node_get_object (view), name->data,
                                json_node_copy (qd_json_get (settings, name->data)));
        json_object_remove_member (json_node_get_object (settings), name->data);
      }
}

static GStrv
read_settings (QdWorkspace *workspace,
               JsonNode *node,
               const QdWorkload *workload,
               const Folder *folder)
{
  g_autoptr (GList) names = list_members (node);
  g_autoptr (GStrvBuilder) settings = g_strv_builder_new ();
  gpointer trial = qd_params_new (workload->params);

  for (const GList *name = names; name != NULL; name = name->next)
    {
      const QdParamSpec *spec = qd_params_find (workload->params, name->data);
      g_autofree char *value = read_setting (qd_json_get (node, name->data), spec, folder);
      g_autoptr (GError) error = NULL;

      if (qd_pane_state_keeps (spec) && qd_param_replace (spec, trial, value, &error))
        g_strv_builder_add_many (settings, name->data, value, NULL);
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
read_pane (QdWorkspace *workspace,
           JsonNode *node,
           int version,
           const QdWorkload *workload,
           const Folder *folder)
{
  QdPaneState *state = g_atomic_rc_box_dup (sizeof *state, &(QdPaneState){ workload });
  JsonNode *camera = qd_json_get (node, "camera"), *view = qd_json_get (node, "view");

  g_ptr_array_add (workspace->panes, state);
  state->view = view != NULL && JSON_NODE_HOLDS_OBJECT (view) ? json_node_copy (view)
                                                              : json_from_string ("{}", NULL);
  if (version == 1)
    migrate_version_1 (qd_json_get (node, "settings"), state->view, workload->params);

  state->backend = read_backend (node);
  state->device = read_number (node, "device", QD_PARAM_UNSET, QD_PARAM_UNSET, G_MAXINT);
  state->paths = read_paths (qd_json_get (node, "files"), folder);
  state->settings = read_settings (workspace, qd_json_get (node, "settings"), workload, folder);
  state->camera.x = read_number (camera, "x", 0, -1e30, 1e30);
  state->camera.y = read_number (camera, "y", 0, -1e30, 1e30);
  state->camera.zoom = read_number (camera, "zoom", 1, 1e-3, 1e9);
}

QdWorkspace *
qd_workspace_read (const char *path, const QdWorkload *const *workloads, GError **error)
{
  g_autoptr (JsonNode) root = qd_json_read (path, QD_WORKSPACE_FORMAT, QD_WORKSPACE_VERSION, error);
  g_autofree char *absolute = qd_path_make_absolute (path, NULL);
  g_autofree char *named = g_path_get_dirname (absolute), *real = qd_workspace_find_folder (path);
  /* A workspace without this member may have been written with “..” taken as text. */
  const Folder folder = { real, qd_json_get (root, "follows_links") == NULL ? named : NULL };
  JsonNode *lab = qd_json_get (root, "lab");
  QdWorkspace *workspace;

  if (root == NULL)
    return NULL;

  workspace = qd_workspace_new ();
  workspace->shown = g_strdup (qd_json_get_string (qd_json_get (root, "shown"), ""));
  workspace->lab_subject = g_strdup (qd_json_get_string (qd_json_get (lab, "subject"), ""));
  workspace->lab_chart = g_strdup (qd_json_get_string (qd_json_get (lab, "chart"), ""));
  workspace->lab_page = g_strdup (qd_json_get_string (qd_json_get (lab, "page"), ""));
  workspace->lab_traced = read_backend (lab);
  workspace->lab_studies_pane = qd_json_get_number (qd_json_get (lab, "studies_pane"), 0) != 0;
  if (qd_json_get_string (qd_json_get (lab, "run"), NULL) != NULL)
    workspace->lab_run = read_path (qd_json_get (lab, "run"), &folder);
  workspace->is_presenting = qd_json_get_number (qd_json_get (root, "presenting"), 0) != 0;

  for (; *workloads != NULL; workloads++)
    {
      JsonNode *pane = qd_json_get (qd_json_get (root, "panes"), (*workloads)->name);

      if (pane != NULL)
        read_pane (workspace, pane, qd_json_get_number (qd_json_get (root, "version"), 1),
                   *workloads, &folder);
    }
  return workspace;
}
