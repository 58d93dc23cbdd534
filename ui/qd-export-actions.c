#include "qd-export-actions.h"

#include "qd-dialogs.h"
#include "qd-input-files.h"

static const QdChart *
get_chart (QdWindow *window)
{
  return qd_lab_model_get_chart (qd_lab_get_model (qd_window_get_lab (window)));
}

const char *
qd_window_choose_result_format (QdWindow *window)
{
  QdModel *model = qd_window_get_model (window);

  if (model != NULL && qd_model_get_scene (model) != NULL)
    return qd_scene_get_usual_format (qd_model_get_shown (model));
  if (model == NULL && get_chart (window)->report->rows->len > 0)
    return ".png";
  qd_window_set_error (window, _ ("There is no result to export yet."));
  return NULL;
}

static void
chart_free (gpointer data)
{
  g_autofree QdChart *chart = data;

  qd_report_free ((QdReport *) chart->report);
  g_free ((char *) chart->subject->title);
  g_free ((QdSubject *) chart->subject);
}

static gboolean
write_chart (gpointer chart, const char *path, QdJob *job, GError **error)
{
  return qd_input_files_protect (path, error) && qd_chart_write (chart, path, error);
}

QdExport
qd_window_prepare_export (QdWindow *window)
{
  QdChart *chart;
  QdSubject *subject;

  if (qd_window_get_model (window) != NULL)
    return qd_export_for_scene (qd_window_get_model (window), qd_scene_export);

  chart = g_memdup2 (get_chart (window), sizeof *chart);
  chart->report = qd_report_copy (chart->report);
  chart->subject = subject = g_memdup2 (chart->subject, sizeof *subject);
  subject->title = g_strdup (subject->title);
  return (QdExport){ write_chart, chart, chart_free };
}

static void
export_to (gpointer window, const char *const *paths, gconstpointer unused)
{
  QdExport export;

  if (qd_window_choose_result_format (window) == NULL)
    return;
  export = qd_window_prepare_export (window);
  qd_export_start (window, paths[0], &export);
}

static void
on_export (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  const char *format = qd_window_choose_result_format (window);
  QdModel *model = qd_window_get_model (window);
  const QdWorkload *workload = model != NULL ? qd_model_get_workload (model) : NULL;
  g_autofree char *title = g_strdup_printf (
      _ ("Export (%s)"), workload != NULL ? workload->output_formats : QD_CHART_FORMATS);
  g_autofree char *name = g_strconcat (
      workload != NULL ? workload->name : get_chart (window)->subject->name, format, NULL);

  if (format != NULL)
    qd_choose_files (window, title, QD_CHOOSE_NEW_FILE, name, export_to, NULL);
}

static void
on_export_to (GSimpleAction *action, GVariant *path, gpointer window)
{
  export_to (window, (const char *[]){ g_variant_get_string (path, NULL), NULL }, NULL);
}

static gboolean
write_workspace (gpointer workspace, const char *path, QdJob *job, GError **error)
{
  return qd_workspace_write (workspace, path, error);
}

static void
on_workspace_written (gpointer window, gpointer workspace, const char *path, gboolean is_written)
{
  g_autofree char *name = g_filename_display_basename (path);

  if (!is_written)
    return;
  qd_window_set_workspace_path (window, path);
  qd_show_toast (window, _ ("Saved “%s”"), name);
}

static void
save_workspace_to (gpointer window, const char *const *paths, gconstpointer unused)
{
  qd_export_start (window, paths[0],
                   &(QdExport){ write_workspace, qd_window_capture_workspace (window),
                                (GDestroyNotify) qd_workspace_free, .done = on_workspace_written });
}

static void
on_save_workspace (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  const char *last = qd_window_get_workspace_path (window);

  qd_choose_files (window, _ ("Save the Workspace"), QD_CHOOSE_NEW_FILE,
                   last != NULL ? last : "workspace" QD_WORKSPACE_EXTENSION, save_workspace_to,
                   NULL);
}

static void
on_save_workspace_to (GSimpleAction *action, GVariant *path, gpointer window)
{
  save_workspace_to (window, (const char *[]){ g_variant_get_string (path, NULL), NULL }, NULL);
}

/* One failure does not take the place of another that the user may not have read. */
static void
on_export_failed (QdWindow *window, const char *message)
{
  const char *earlier = g_object_get_data (G_OBJECT (window), "export-failures");
  g_autofree char *valid = g_utf8_make_valid (message, -1);
  char *failures =
      earlier != NULL && g_strcmp0 (earlier, qd_window_get_error (window)) == 0
          ? g_strjoin ("\n", earlier, strstr (earlier, valid) == NULL ? valid : NULL, NULL)
          : g_strdup (valid);

  g_object_set_data_full (G_OBJECT (window), "export-failures", failures, g_free);
  qd_window_set_error (window, failures);
}

void
qd_window_add_export_actions (QdWindow *window)
{
  static const GActionEntry actions[] = {
    { "export", on_export },
    { "export-to", on_export_to, "s" },
    { "save-workspace", on_save_workspace },
    { "save-workspace-to", on_save_workspace_to, "s" },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (window), actions, G_N_ELEMENTS (actions), window);
  g_signal_connect_object (qd_exports_get (window), "failed", G_CALLBACK (on_export_failed), window,
                           G_CONNECT_SWAPPED);
}
