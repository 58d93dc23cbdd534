/* Files in and out of the window: opening, dropping and exporting. */

#include "qd-window-private.h"

#include "qd-background.h"
#include "qd-workloads.h"

typedef struct
{
  GStrv paths;
  const QdWorkload *preferred;
  const QdWorkload **workloads; /* one for each path; NULL where it cannot be read */
  GError *error;                /* the first */
} Sorting;

typedef struct
{
  QdModel *model;
  QdScene *scene;
  char *path;
  GStrv warnings;
  GError *error;
} Export;

static void
sorting_free (gpointer data)
{
  Sorting *sorting = data;

  g_strfreev (sorting->paths);
  g_free (sorting->workloads);
  g_clear_error (&sorting->error);
  g_free (sorting);
}

static void
sort_files (gpointer data)
{
  Sorting *sorting = data;

  for (guint i = 0; sorting->paths[i] != NULL; i++)
    sorting->workloads[i] = qd_workloads_sniff (sorting->paths[i], sorting->preferred,
                                                sorting->error == NULL ? &sorting->error : NULL);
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
  const Sorting *sorting = data;

  self->n_sorting--;
  if (self->panes == NULL)
    return;

  for (guint i = 0; i < self->panes->len; i++)
    open_in_pane (self->panes->pdata[i], sorting);
  if (sorting->workloads[0] != NULL)
    qd_window_show_pane (self, sorting->workloads[0]->name);

  qd_pane_ensure_opened (qd_window_get_pane (self));
  if (sorting->error != NULL)
    qd_model_set_error (qd_window_get_model (self), sorting->error->message);
}

void
qd_window_open (QdWindow *self, const char *const *paths)
{
  Sorting *sorting;

  if (paths == NULL || paths[0] == NULL)
    return;

  sorting = g_new0 (Sorting, 1);
  sorting->paths = g_strdupv ((GStrv) paths);
  sorting->preferred = qd_model_get_workload (qd_window_get_model (self));
  sorting->workloads = g_new0 (const QdWorkload *, g_strv_length (sorting->paths));
  self->n_sorting++;
  qd_background_run (self, sort_files, files_sorted, sorting, sorting_free);
}

static void
open_files (QdWindow *self, GListModel *files)
{
  g_autoptr (GPtrArray) paths = g_ptr_array_new_null_terminated (1, g_free, TRUE);

  for (guint i = 0; i < g_list_model_get_n_items (files); i++)
    {
      g_autoptr (GFile) file = g_list_model_get_item (files, i);

      if (g_file_peek_path (file) == NULL)
        {
          qd_model_set_error (qd_window_get_model (self),
                              _ ("Only files on this computer can be opened. Save a copy first."));
          return;
        }
      g_ptr_array_add (paths, g_file_get_path (file));
    }
  qd_window_open (self, (const char *const *) paths->pdata);
}

gboolean
qd_window_open_file_list (QdWindow *self, const GValue *value)
{
  g_autoptr (GListStore) files = g_list_store_new (G_TYPE_FILE);

  for (const GSList *link = g_value_get_boxed (value); link != NULL; link = link->next)
    g_list_store_append (files, link->data);
  open_files (self, G_LIST_MODEL (files));
  return TRUE;
}

static void
export_free (gpointer data)
{
  Export *export = data;

  g_object_unref (export->model);
  qd_scene_unref (export->scene);
  g_free (export->path);
  g_strfreev (export->warnings);
  g_clear_error (&export->error);
  g_free (export);
}

static void
write_export (gpointer data)
{
  Export *export = data;

  qd_scene_export (export->scene, export->path, &export->warnings, &export->error);
}

static void
exported (gpointer owner, gpointer data)
{
  QdWindow *self = owner;
  const Export *export = data;
  g_autofree char *name = g_filename_display_basename (export->path);
  g_autofree char *text = g_strdup_printf (_ ("Exported “%s”"), name);

  if (export->error != NULL)
    {
      qd_model_set_error (export->model, export->error->message);
      return;
    }
  qd_window_show_toast (self, text);
  for (guint i = 0; export->warnings[i] != NULL; i++)
    qd_window_show_toast (self, export->warnings[i]);
}

static void
export_to (QdWindow *self, const char *path)
{
  QdModel *model = qd_window_get_model (self);
  Export *export;

  if (qd_model_get_scene (model) == NULL || path == NULL)
    return;

  export = g_new (Export, 1);
  *export = (Export){ g_object_ref (model), qd_model_copy_scene (model), g_strdup (path) };
  qd_background_run (self, write_export, exported, export, export_free);
}

static void
on_chosen (QdWindow *self, int response)
{
  g_autoptr (GtkNativeDialog) chooser = g_steal_pointer (&self->chooser);
  g_autoptr (GListModel) files = response == GTK_RESPONSE_ACCEPT
                                     ? gtk_file_chooser_get_files (GTK_FILE_CHOOSER (chooser))
                                     : NULL;
  g_autoptr (GFile) first = files != NULL ? g_list_model_get_item (files, 0) : NULL;

  if (first != NULL
      && gtk_file_chooser_get_action (GTK_FILE_CHOOSER (chooser)) == GTK_FILE_CHOOSER_ACTION_SAVE)
    export_to (self, g_file_peek_path (first));
  else if (first != NULL)
    open_files (self, files);
}

static GtkFileChooser *
make_chooser (QdWindow *self, const char *title, GtkFileChooserAction action)
{
  g_clear_object (&self->chooser);
  self->chooser = GTK_NATIVE_DIALOG (
      gtk_file_chooser_native_new (title, GTK_WINDOW (self), action, NULL, NULL));
  gtk_native_dialog_set_modal (self->chooser, TRUE);
  g_signal_connect_swapped (self->chooser, "response", G_CALLBACK (on_chosen), self);
  return GTK_FILE_CHOOSER (self->chooser);
}

static void
on_open (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  QdWindow *self = data;

  gtk_file_chooser_set_select_multiple (
      make_chooser (self, _ ("Open Files"), GTK_FILE_CHOOSER_ACTION_OPEN), TRUE);
  gtk_native_dialog_show (self->chooser);
}

static void
on_export (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  QdWindow *self = data;
  const QdWorkload *workload = qd_model_get_workload (qd_window_get_model (self));
  g_autofree char *title = g_strdup_printf (_ ("Export (%s)"), workload->output_formats);
  g_autofree char *name = NULL;

  if (qd_model_get_scene (qd_window_get_model (self)) == NULL)
    {
      qd_model_set_error (qd_window_get_model (self), _ ("There is no result to export yet."));
      return;
    }
  name = g_strconcat (workload->name,
                      qd_scene_get_usual_format (qd_model_get_scene (qd_window_get_model (self))),
                      NULL);
  gtk_file_chooser_set_current_name (make_chooser (self, title, GTK_FILE_CHOOSER_ACTION_SAVE),
                                     name);
  gtk_native_dialog_show (self->chooser);
}

static void
on_open_files (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  g_autofree const char **paths = g_variant_get_strv (parameter, NULL);

  qd_window_open (self, paths);
}

static void
on_export_to (GSimpleAction *action, GVariant *path, gpointer self)
{
  export_to (self, g_variant_get_string (path, NULL));
}

static void
on_open_example (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  qd_pane_open (qd_window_get_pane (self), NULL);
}

void
qd_window_init_files (QdWindow *self)
{
  static const GActionEntry actions[] = {
    { "open", on_open },
    { "open-files", on_open_files, "as" },
    { "open-example", on_open_example },
    { "export", on_export },
    { "export-to", on_export_to, "s" },
  };
  GtkDropTarget *drop = gtk_drop_target_new (GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  g_signal_connect_swapped (drop, "drop", G_CALLBACK (qd_window_open_file_list), self);
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (drop));
}
