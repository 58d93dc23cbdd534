/* Opening files, each by its content: in a pane, in the lab, or as a workspace. */

#include "qd-window-private.h"

#include "qd-background.h"
#include "qd-file.h"
#include "qd-workloads.h"

typedef struct
{
  GStrv paths;
  const QdWorkload *preferred;
  const QdWorkload **workloads; /* one for each path; NULL where it cannot be read */
  QdWorkspace *workspace;
  const char *workspace_path;
  GArray *targets;
  QdReport *report;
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
  g_free (sorting);
}

static void
sort_files (gpointer data)
{
  Sorting *sorting = data;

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
        sorting->report = qd_report_read (path, error);
      else
        sorting->workloads[i] = qd_workloads_sniff (path, sorting->preferred, error);
    }

  /* Its panes have to know which backends there are. */
  if (sorting->workspace != NULL)
    sorting->targets = qd_targets_survey ();
}

static void
open_in_pane (QdPane *pane, const Sorting *sorting)
{
  g_autoptr (GPtrArray) paths = g_ptr_array_new_null_terminated (1, NULL, TRUE);

  for (guint i = 0; sorting->paths[i] != NULL; i++)
    if (sorting->workloads[i] == QD_PANE_GET_CLASS (pane)->workload)
      g_ptr_array_add (paths, sorting->paths[i]);
  if (paths->len > 0)
    qd_pane_open (pane, (const char *const *) paths->pdata);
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
        qd_pane_set_targets (self->panes->pdata[i], sorting->targets);
      qd_window_restore_workspace (self, sorting->workspace);
      qd_window_remember_workspace (self, sorting->workspace_path);
    }
  if (sorting->report != NULL)
    {
      qd_lab_model_show_saved (qd_lab_get_model (self->lab), g_steal_pointer (&sorting->report));
      qd_window_show_pane (
          self, qd_chart_kinds[qd_lab_model_get_chart (qd_lab_get_model (self->lab))->kind].name);
    }

  for (guint i = 0; i < self->panes->len; i++)
    open_in_pane (self->panes->pdata[i], sorting);
  if (sorting->workloads[0] != NULL)
    qd_window_show_pane (self, sorting->workloads[0]->name);

  if (qd_window_get_pane (self) != NULL)
    qd_pane_ensure_opened (qd_window_get_pane (self));
  if (sorting->error != NULL)
    qd_window_show_error (self, sorting->error->message);
}

void
qd_window_open (QdWindow *self, const char *const *paths)
{
  Sorting *sorting;

  if (paths == NULL || paths[0] == NULL)
    return;

  sorting = g_new0 (Sorting, 1);
  sorting->paths = g_strdupv ((GStrv) paths);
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
