/* Opening files, each by its content: in a pane, in the lab, or as a workspace. */

#include "qd-window-private.h"

#include "qd-background.h"
#include "qd-file.h"
#include "qd-path.h"
#include "qd-workloads.h"

typedef struct
{
  GStrv paths;
  const QdWorkload *preferred;
  const QdWorkload **workloads; /* one for each path; NULL where it cannot be read */
  QdWorkspace *workspace;
  const char *workspace_path;
  QdReport *workspace_run;
  GError *run_error;
  GArray *targets;
  QdReport *report;
  const char *report_path;
  char *pane; /* these two are a command line's, or NULL */
  QdTarget *target;
  GError *error; /* the first */
} Sorting;

static void
sorting_free (gpointer data)
{
  Sorting *sorting = data;

  g_strfreev (sorting->paths);
  g_free (sorting->workloads);
  g_clear_pointer (&sorting->workspace, qd_workspace_free);
  g_clear_pointer (&sorting->targets, g_array_unref);
  g_clear_pointer (&sorting->report, qd_report_free);
  g_clear_error (&sorting->error);
  g_clear_pointer (&sorting->workspace_run, qd_report_free);
  g_clear_error (&sorting->run_error);
  g_free (sorting->pane);
  g_free (sorting->target);
  g_free (sorting);
}

/* The name that recent files, workspaces and copied commands will use. */
static void
make_absolute (char **path)
{
  g_autofree char *given = *path;
  g_autofree char *from_uri = g_filename_from_uri (given, NULL, NULL);

  *path = g_str_equal (given, "-")
              ? g_steal_pointer (&given)
              : qd_path_make_absolute (from_uri != NULL ? from_uri : given, NULL);
}

/* Any bytes pass for a capture, so a workspace's files are looked at like all others. A missing one
 * is left to its pane. */
static void
refuse_other_formats (const QdWorkspace *workspace)
{
  for (guint i = 0; i < workspace->panes->len; i++)
    {
      QdPaneState *state = workspace->panes->pdata[i];
      g_autoptr (GError) error = NULL;

      if (state->paths != NULL && state->paths[1] == NULL
          && g_file_test (state->paths[0], G_FILE_TEST_IS_REGULAR)
          && qd_workloads_sniff (state->paths[0], state->workload, &error) == NULL)
        state->refusal = g_strdup (error->message);
    }
}

static void
sort_files (gpointer data)
{
  Sorting *sorting = data;

  for (guint i = 0; sorting->paths[i] != NULL; i++)
    make_absolute (&sorting->paths[i]);

  for (guint i = 0; sorting->paths[i] != NULL; i++)
    {
      const char *path = sorting->paths[i];
      GError **error = sorting->error == NULL ? &sorting->error : NULL;

      if (sorting->workspace == NULL
          && (qd_file_has_extension (path, QD_WORKSPACE_EXTENSION)
              || qd_json_sniff (path, QD_WORKSPACE_FORMAT)))
        {
          sorting->workspace = qd_workspace_read (path, qd_workloads, error);
          sorting->workspace_path = path;
        }
      else if (sorting->report == NULL && qd_json_sniff (path, QD_REPORT_FORMAT))
        {
          sorting->report = qd_report_read (path, error);
          sorting->report_path = path;
        }
      else
        sorting->workloads[i] = qd_workloads_sniff (path, sorting->preferred, error);
    }

  if (sorting->workspace == NULL)
    return;

  /* Its panes have to know which backends there are. */
  sorting->targets = qd_targets_survey ();
  refuse_other_formats (sorting->workspace);
  if (sorting->workspace->lab_run != NULL)
    sorting->workspace_run = qd_report_read (sorting->workspace->lab_run, &sorting->run_error);
}

static void
open_in_pane (QdPane *pane, const Sorting *sorting)
{
  g_autoptr (GPtrArray) paths = g_ptr_array_new_null_terminated (1, NULL, TRUE);

  for (guint i = 0; sorting->paths[i] != NULL; i++)
    if (sorting->workloads[i] == qd_workloads_find (qd_pane_get_name (pane)))
      g_ptr_array_add (paths, sorting->paths[i]);
  if (paths->len > 0)
    qd_pane_open (pane, (const char *const *) paths->pdata);
}

/* On a command line, "lab" means its charts, even if Text Search was its last page. */
static void
apply_options (QdWindow *self, const char *pane, const QdTarget *target)
{
  if (target != NULL)
    qd_window_set_target (self, target);
  if (g_strcmp0 (pane, "lab") == 0)
    pane = qd_chart_kinds[qd_lab_model_get_chart (qd_lab_get_model (self->lab))->kind].name;
  if (pane != NULL)
    qd_window_show_pane (self, pane);
}

static void
files_sorted (gpointer owner, gpointer data)
{
  QdWindow *self = owner;
  Sorting *sorting = data;

  self->n_sorting--;
  if (self->panes == NULL)
    return;

  if (sorting->workspace != NULL)
    {
      for (guint i = 0; i < self->panes->len; i++)
        qd_model_set_targets (qd_pane_get_model (self->panes->pdata[i]), sorting->targets);
      qd_window_restore_workspace (self, sorting->workspace,
                                   g_steal_pointer (&sorting->workspace_run));
      if (sorting->run_error != NULL)
        qd_lab_model_set_error (qd_lab_get_model (self->lab), sorting->run_error->message);
      qd_window_remember_workspace (self, sorting->workspace_path);
    }
  if (sorting->report != NULL)
    {
      qd_lab_open_run (self->lab, sorting->report_path, g_steal_pointer (&sorting->report));
      qd_window_show_pane (self, "lab");
      qd_window_add_recent (self, (const char *[]){ sorting->report_path, NULL });
    }

  for (guint i = 0; i < self->panes->len; i++)
    open_in_pane (self->panes->pdata[i], sorting);
  if (sorting->workloads[0] != NULL)
    qd_window_show_pane (self, sorting->workloads[0]->name);
  apply_options (self, sorting->pane, sorting->target);

  if (qd_window_get_pane (self) != NULL)
    qd_pane_ensure_opened (qd_window_get_pane (self));
  if (sorting->error != NULL)
    qd_window_show_error (self, sorting->error->message);
}

void
qd_window_open (QdWindow *self, const char *const *paths)
{
  qd_window_open_with (self, paths, NULL, NULL);
}

void
qd_window_open_with (QdWindow *self,
                     const char *const *paths,
                     const char *pane,
                     const QdTarget *target)
{
  Sorting *sorting;

  apply_options (self, pane, target);

  if (paths == NULL || paths[0] == NULL)
    return;

  sorting = g_new0 (Sorting, 1);
  sorting->paths = g_strdupv ((GStrv) paths);
  sorting->pane = g_strdup (pane);
  sorting->target = target != NULL ? g_memdup2 (target, sizeof *target) : NULL;
  sorting->preferred = qd_workloads_find (qd_window_get_shown (self));
  sorting->workloads = g_new0 (const QdWorkload *, g_strv_length (sorting->paths));
  self->n_sorting++;
  qd_background_run (self, sort_files, files_sorted, sorting, sorting_free);
}

static void
open_chosen (gpointer self, const char *const *paths, gconstpointer unused)
{
  qd_window_open (self, paths);
}

gboolean
qd_window_open_file_list (QdWindow *self, const GValue *value)
{
  g_autoptr (GListStore) files = g_list_store_new (G_TYPE_FILE);

  for (const GSList *link = g_value_get_boxed (value); link != NULL; link = link->next)
    g_list_store_append (files, link->data);
  qd_use_files (self, G_LIST_MODEL (files), open_chosen, NULL);
  return TRUE;
}

static void
on_open (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  qd_choose_files (self, _ ("Open Files"), QD_CHOOSE_FILES, NULL, open_chosen, NULL);
}

static void
on_open_files (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  g_autofree const char **paths = g_variant_get_strv (parameter, NULL);

  qd_window_open (self, paths);
}

static void
on_open_example (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  if (qd_window_get_pane (self) != NULL)
    qd_pane_open (qd_window_get_pane (self), NULL);
}

void
qd_window_init_open (QdWindow *self)
{
  static const GActionEntry actions[] = {
    { "open", on_open },
    { "open-files", on_open_files, "as" },
    { "open-example", on_open_example },
  };
  GtkDropTarget *drop = gtk_drop_target_new (GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  g_signal_connect_swapped (drop, "drop", G_CALLBACK (qd_window_open_file_list), self);
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (drop));
}
