#include "qd-exports.h"

#include "qd-dialogs.h"

#define PROGRESS_INTERVAL_MS 100

/* libadwaita 1.7 warns unless the dialog's content is as wide as its heading. */
#define PROGRESS_WIDTH 280

typedef struct
{
  QdExport export;
  QdExports *exports;
  gpointer widget;
  char *path, *name;
} Writing;

struct _QdExports
{
  GObject parent_instance;

  GtkWindow *window;  /* weak */
  GPtrArray *running; /* Writing */
  gboolean is_leaving, failed_on_leaving;

  /* While the window waits to close. */
  AdwMessageDialog *dialog;
  GtkProgressBar *progress;
  guint progress_id;
};

G_DEFINE_FINAL_TYPE (QdExports, qd_exports, G_TYPE_OBJECT)

static gboolean
show_progress (gpointer data)
{
  QdExports *self = data;
  const Writing *first = self->running->pdata[0];
  const double fraction = first->export.job != NULL ? qd_job_get_progress (first->export.job) : 0;

  adw_message_dialog_format_body (
      self->dialog, _ ("“%s” is still being written. The window closes when that is done."),
      first->name);
  if (fraction > 0)
    gtk_progress_bar_set_fraction (self->progress, fraction);
  else
    gtk_progress_bar_pulse (self->progress);
  return G_SOURCE_CONTINUE;
}

/* Returns the dialog, or NULL if the window was not waiting. */
static AdwMessageDialog *
end_waiting (QdExports *self)
{
  g_clear_handle_id (&self->progress_id, g_source_remove);
  if (self->dialog != NULL)
    g_signal_handlers_disconnect_by_data (self->dialog, self);
  return g_steal_pointer (&self->dialog);
}

static void
close_dialog (QdExports *self)
{
  if (self->dialog != NULL)
    gtk_window_destroy (GTK_WINDOW (end_waiting (self)));
}

/* From the main loop, since the dialog must outlive its own signal. */
static gboolean
destroy_window (gpointer window)
{
  gtk_window_destroy (window);
  return G_SOURCE_REMOVE;
}

static void
on_response (QdExports *self, const char *response)
{
  end_waiting (self);
  self->is_leaving = g_str_equal (response, "stop");
  if (!self->is_leaving)
    return;

  for (guint i = 0; i < self->running->len; i++)
    {
      const Writing *writing = self->running->pdata[i];

      if (writing->export.job != NULL)
        g_cancellable_cancel (qd_job_get_cancellable (writing->export.job));
    }
  g_idle_add_full (G_PRIORITY_HIGH, destroy_window, g_object_ref (self->window), g_object_unref);
}

static gboolean
on_close_request (QdExports *self)
{
  if (self->running->len == 0)
    return GDK_EVENT_PROPAGATE;
  if (self->dialog != NULL)
    return GDK_EVENT_STOP;

  self->is_leaving = TRUE;
  self->progress = g_object_new (GTK_TYPE_PROGRESS_BAR, "pulse-step", 0.04, "margin-top", 8,
                                 "width-request", PROGRESS_WIDTH, NULL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->progress), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Progress of the export"), -1);
  self->dialog = g_object_new (ADW_TYPE_MESSAGE_DIALOG, "transient-for", self->window, "heading",
                               _ ("Finishing an Export"), "extra-child", self->progress,
                               "default-response", "stay", "close-response", "stay", NULL);
  adw_message_dialog_add_responses (self->dialog, "stay", _ ("_Keep Working"), "stop",
                                    _ ("_Stop and Quit"), NULL);
  adw_message_dialog_set_response_appearance (self->dialog, "stop", ADW_RESPONSE_DESTRUCTIVE);
  g_signal_connect_swapped (self->dialog, "response", G_CALLBACK (on_response), self);

  show_progress (self);
  self->progress_id = g_timeout_add (PROGRESS_INTERVAL_MS, show_progress, self);
  gtk_window_present (GTK_WINDOW (self->dialog));
  return GDK_EVENT_STOP;
}

QdExports *
qd_exports_get (gpointer widget)
{
  GObject *window = G_OBJECT (gtk_widget_get_root (widget));
  QdExports *self = g_object_get_data (window, "exports");

  if (self != NULL)
    return self;

  self = g_object_new (QD_TYPE_EXPORTS, NULL);
  g_set_weak_pointer (&self->window, GTK_WINDOW (window));
  g_object_set_data_full (window, "exports", self, g_object_unref);
  g_signal_connect_swapped (window, "close-request", G_CALLBACK (on_close_request), self);
  g_signal_connect_swapped (window, "unrealize", G_CALLBACK (close_dialog), self);
  return self;
}

static void
writing_free (gpointer data)
{
  g_autofree Writing *writing = data;

  writing->export.free_data (writing->export.data);
  g_clear_pointer (&writing->export.job, qd_job_unref);
  g_object_unref (writing->exports);
  g_object_unref (writing->widget);
  g_free (writing->path);
  g_free (writing->name);
}

static void
write_file (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const Writing *writing = data;
  GError *error = NULL;

  writing->export.write (writing->export.data, writing->path, writing->export.job, &error);
  qd_task_return (task, data, error);
}

static void
announce (const Writing *writing)
{
  g_auto (GStrv) warnings =
      writing->export.job != NULL ? qd_job_dup_warnings (writing->export.job) : NULL;

  qd_show_toast (writing->widget, _ ("Saved “%s”"), writing->name);
  for (guint i = 0; warnings != NULL && warnings[i] != NULL; i++)
    qd_show_toast (writing->widget, "%s", warnings[i]);
}

/* A failure keeps the window open, so that the user can read it and write elsewhere. */
static void
on_written (GObject *source, GAsyncResult *result, gpointer data)
{
  Writing *writing = data;
  QdExports *self = writing->exports;
  g_autoptr (GError) error = NULL;
  const gboolean is_written = g_task_propagate_pointer (G_TASK (result), &error) != NULL;

  g_ptr_array_remove (self->running, writing);
  if (writing->export.done != NULL)
    writing->export.done (writing->widget, writing->export.data, writing->path, is_written);
  else if (is_written)
    announce (writing);

  if (!is_written && !g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    {
      self->failed_on_leaving |= self->is_leaving;
      close_dialog (self);
      g_signal_emit_by_name (self, "failed", error->message);
    }
  else if (self->dialog != NULL && self->running->len == 0)
    {
      close_dialog (self);
      gtk_window_destroy (self->window);
    }
}

void
qd_export_start (gpointer widget, const char *path, const QdExport *export)
{
  QdExports *self = qd_exports_get (widget);
  Writing *writing = g_new (Writing, 1);
  g_autoptr (GTask) task = g_task_new (
      NULL, export->job != NULL ? qd_job_get_cancellable (export->job) : NULL, on_written, writing);

  *writing = (Writing){ *export, g_object_ref (self), g_object_ref (widget), g_strdup (path),
                        g_filename_display_basename (path) };
  if (self->dialog == NULL)
    self->is_leaving = self->failed_on_leaving = FALSE;
  g_ptr_array_add (self->running, writing);

  /* A file that was complete before the user stopped it has been written. */
  g_task_set_check_cancellable (task, FALSE);
  g_task_set_task_data (task, writing, writing_free);
  qd_task_run (task, write_file);
}

QdExport
qd_export_for_scene (
    QdModel *model,
    gboolean (*write) (QdScene *scene, const char *path, QdJob *job, GError **error))
{
  QdScene *scene = qd_model_copy_scene (model);

  return (QdExport){ (QdWriteFunc) write, scene, (GDestroyNotify) qd_scene_unref,
                     qd_task_job_new (&scene->target) };
}

gboolean
qd_exports_failed_on_leaving (QdExports *self)
{
  return self->failed_on_leaving;
}

static void
qd_exports_finalize (GObject *object)
{
  QdExports *self = QD_EXPORTS (object);

  g_clear_weak_pointer (&self->window);
  g_ptr_array_unref (self->running);

  G_OBJECT_CLASS (qd_exports_parent_class)->finalize (object);
}

static void
qd_exports_class_init (QdExportsClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = qd_exports_finalize;
  g_signal_new ("failed", QD_TYPE_EXPORTS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                G_TYPE_STRING);
}

static void
qd_exports_init (QdExports *self)
{
  self->running = g_ptr_array_new ();
}
