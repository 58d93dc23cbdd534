/* Saving a pane's result, the lab's chart or the workspace. Each is copied on the main thread and
 * written on another. */

#include "qd-window-private.h"

#include "qd-background.h"
#include "qd-exports.h"

static void
saving_free (gpointer data)
{
  QdSaving *saving = data;

  g_clear_pointer (&saving->scene, qd_scene_unref);
  g_clear_pointer (&saving->report, qd_report_free);
  g_clear_pointer (&saving->workspace, qd_workspace_free);
  g_clear_pointer (&saving->bytes, g_bytes_unref);
  g_free (saving->title);
  g_free (saving->path);
  g_clear_pointer (&saving->job, qd_job_unref);
  g_clear_error (&saving->error);
  g_free (saving);
}

QdSaving *
qd_window_capture_result (QdWindow *self)
{
  QdModel *model = qd_window_get_model (self);
  const QdChart *chart = qd_lab_model_get_chart (qd_lab_get_model (self->lab));
  QdSaving *saving;

  if (model != NULL ? qd_model_get_scene (model) == NULL : chart->report->rows->len == 0)
    {
      qd_window_show_error (self, _ ("There is no result to export yet."));
      return NULL;
    }

  saving = g_new0 (QdSaving, 1);
  if (model != NULL)
    {
      saving->scene = qd_model_copy_scene (model);
      saving->job = qd_export_job_new (&saving->scene->target);
    }
  else
    {
      saving->report = qd_report_copy (chart->report);
      saving->subject = *chart->subject;
      saving->subject.title = saving->title = g_strdup (chart->subject->title);
      saving->chart = (QdChart){ saving->report, &saving->subject, chart->kind, chart->traced };
    }
  return saving;
}

const char *
qd_saving_get_usual_format (const QdSaving *saving)
{
  return saving->scene != NULL ? qd_scene_get_usual_format (saving->scene) : ".png";
}

gboolean
qd_saving_write (gpointer data, GError **error)
{
  QdSaving *saving = data;

  if (saving->scene != NULL)
    return qd_scene_export (saving->scene, saving->path, saving->job, error);
  if (saving->workspace != NULL)
    return qd_workspace_write (saving->workspace, saving->path, error);
  return qd_input_files_protect (saving->path, error)
         && qd_chart_write (&saving->chart, saving->path, error);
}

void
qd_window_save_in_background (QdWindow *self,
                              QdSaving *saving,
                              void (*work) (gpointer),
                              void (*done) (gpointer, gpointer))
{
  qd_background_run (self, work, done, saving, saving_free);
}

static void
saved (gpointer self, gpointer data, const char *path, gboolean is_written)
{
  const QdSaving *saving = data;
  g_autofree char *name = g_filename_display_basename (saving->path);
  g_auto (GStrv) warnings = saving->job != NULL ? qd_job_dup_warnings (saving->job) : NULL;

  if (!is_written)
    return;
  if (saving->workspace != NULL)
    qd_window_remember_workspace (self, saving->path);
  qd_show_toast (self, _ ("Saved “%s”"), name);
  for (guint i = 0; warnings != NULL && warnings[i] != NULL; i++)
    qd_show_toast (self, "%s", warnings[i]);
}

static gboolean
write_saving (gpointer data, const char *path, QdJob *job, GError **error)
{
  return qd_saving_write (data, error);
}

static void
start_saving (QdWindow *self, QdSaving *saving, const char *path)
{
  saving->path = g_strdup (path);
  qd_export_start (self, path,
                   &(QdExport){ write_saving, saving, saving_free,
                                saving->job != NULL ? qd_job_ref (saving->job) : NULL, saved });
}

/* One failure does not take the place of another that the user may not have read. */
static void
on_export_failed (QdWindow *self, const char *message)
{
  g_autofree char *earlier = g_steal_pointer (&self->export_failures);
  g_autofree char *valid = g_utf8_make_valid (message, -1);

  if (self->panes == NULL)
    return;
  if (earlier == NULL || g_strcmp0 (earlier, qd_window_get_error (self)) != 0)
    self->export_failures = g_steal_pointer (&valid);
  else
    self->export_failures =
        g_strjoin ("\n", earlier, strstr (earlier, valid) == NULL ? valid : NULL, NULL);
  qd_window_show_error (self, self->export_failures);
}

static void
export_to (gpointer self, const char *const *paths, gconstpointer unused)
{
  QdSaving *saving = qd_window_capture_result (self);

  if (saving != NULL)
    start_saving (self, saving, paths[0]);
}

static void
save_workspace_to (gpointer self, const char *const *paths, gconstpointer unused)
{
  QdSaving *saving = g_new0 (QdSaving, 1);

  saving->workspace = qd_window_capture_workspace (self);
  start_saving (self, saving, paths[0]);
}

static void
on_export (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  QdSaving *saving = qd_window_capture_result (self);
  g_autofree char *title = NULL;
  g_autofree char *name = NULL;

  if (saving == NULL)
    return;

  title = g_strdup_printf (_ ("Export (%s)"), saving->scene != NULL
                                                  ? saving->scene->workload->output_formats
                                                  : QD_CHART_FORMATS);
  name = g_strconcat (saving->scene != NULL ? saving->scene->workload->name : saving->subject.name,
                      qd_saving_get_usual_format (saving), NULL);
  saving_free (saving);
  qd_choose_files (self, title, QD_CHOOSE_NEW_FILE, name, export_to, NULL);
}

static void
on_export_to (GSimpleAction *action, GVariant *path, gpointer self)
{
  export_to (self, (const char *[]){ g_variant_get_string (path, NULL), NULL }, NULL);
}

static void
on_save_workspace (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  QdWindow *self = data;

  qd_choose_files (self, _ ("Save the Workspace"), QD_CHOOSE_NEW_FILE,
                   self->workspace_path != NULL ? self->workspace_path
                                                : "workspace" QD_WORKSPACE_EXTENSION,
                   save_workspace_to, NULL);
}

static void
on_save_workspace_to (GSimpleAction *action, GVariant *path, gpointer self)
{
  save_workspace_to (self, (const char *[]){ g_variant_get_string (path, NULL), NULL }, NULL);
}

void
qd_window_init_export (QdWindow *self)
{
  static const GActionEntry actions[] = {
    { "export", on_export },
    { "export-to", on_export_to, "s" },
    { "save-workspace", on_save_workspace },
    { "save-workspace-to", on_save_workspace_to, "s" },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  g_signal_connect_object (qd_exports_get (self), "failed", G_CALLBACK (on_export_failed), self,
                           G_CONNECT_SWAPPED);
}
