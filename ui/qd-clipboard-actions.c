#include "qd-clipboard-actions.h"

#include "qd-dialogs.h"
#include "qd-export-actions.h"
#include "qd-file.h"
#include "qd-own-files.h"

#include <glib/gstdio.h>

typedef struct
{
  const char *extension, *mime_type;
} Format;

static const Format formats[] = {
  { ".png", "image/png" },
  { ".tif", "image/tiff" },
  { ".jpg", "image/jpeg" },
  { ".csv", "text/plain;charset=utf-8" },
};

/* A result on its way to the clipboard, or an image on its way from there. */
typedef struct
{
  QdWindow *window;
  const Format *format;
  QdExport export;
  GMemoryOutputStream *image;
} Transfer;

/* @name is an extension or a MIME type. */
static Transfer *
transfer_new (QdWindow *window, const char *name)
{
  Transfer transfer = { g_object_ref (window), formats };

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++)
    if (g_str_equal (name, formats[i].extension) || g_str_equal (name, formats[i].mime_type))
      transfer.format = &formats[i];
  return g_memdup2 (&transfer, sizeof transfer);
}

static void
transfer_free (gpointer data)
{
  g_autofree Transfer *transfer = data;

  g_clear_pointer (&transfer->export.data, transfer->export.free_data);
  g_clear_pointer (&transfer->export.job, qd_job_unref);
  g_clear_object (&transfer->image);
  g_object_unref (transfer->window);
}

static void
run_transfer (Transfer *transfer, GTaskThreadFunc work, GAsyncReadyCallback done)
{
  g_autoptr (GTask) task = g_task_new (NULL, NULL, done, transfer);

  g_task_set_task_data (task, transfer, transfer_free);
  qd_task_run (task, work);
}

static void
remove_folder (const char *path)
{
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);

  for (const char *name; folder != NULL && (name = g_dir_read_name (folder)) != NULL;)
    {
      g_autofree char *file = g_build_filename (path, name, NULL);

      g_unlink (file);
    }
  g_rmdir (path);
}

/* In a folder of its own, because an export may put a world file and others beside it. */
static void
encode (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const Transfer *copy = data;
  GError *error = NULL;
  g_autofree char *folder = g_dir_make_tmp ("quadrant-XXXXXX", &error);
  g_autofree char *path = g_strconcat (folder, "/copy", copy->format->extension, NULL);
  GBytes *bytes =
      folder != NULL && copy->export.write (copy->export.data, path, copy->export.job, &error)
          ? qd_file_read (path, &error)
          : NULL;

  if (folder != NULL)
    remove_folder (folder);
  qd_task_return (task, bytes, error);
}

static void
on_encoded (GObject *source, GAsyncResult *result, gpointer data)
{
  const Transfer *copy = data;
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) bytes = g_task_propagate_pointer (G_TASK (result), &error);
  g_autoptr (GdkContentProvider) content = NULL;

  if (bytes == NULL)
    {
      qd_window_set_error (copy->window, error->message);
      return;
    }
  content = gdk_content_provider_new_for_bytes (copy->format->mime_type, bytes);
  gdk_clipboard_set_content (gdk_display_get_clipboard (gdk_display_get_default ()), content);
  qd_show_toast (copy->window, _ ("Copied the result"));
}

static void
on_copy (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  const char *extension = qd_window_choose_result_format (window);
  Transfer *copy = extension != NULL ? transfer_new (window, extension) : NULL;

  if (copy == NULL)
    return;
  copy->export = qd_window_prepare_export (window);
  run_transfer (copy, encode, on_encoded);
}

static void
on_copy_command (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  QdModel *model = qd_window_get_model (window);
  g_autoptr (QdScene) scene = NULL;
  g_autofree char *command = NULL;

  if (model == NULL)
    command = qd_lab_model_dup_command (qd_lab_get_model (qd_window_get_lab (window)));
  else if (qd_model_get_scene (model) != NULL)
    command = qd_scene_dup_command (scene = qd_model_copy_scene (model));
  else
    return;
  gdk_clipboard_set_text (gtk_widget_get_clipboard (window), command);
  qd_show_toast (window, _ ("Copied the command"));
}

static void
save_image (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const Transfer *paste = data;
  g_autoptr (GBytes) bytes = g_memory_output_stream_steal_as_bytes (paste->image);
  GError *error = NULL;
  char *path = qd_own_files_keep_pasted (bytes, paste->format->extension, &error);

  qd_task_return (task, path, error);
}

static void
on_image_saved (GObject *source, GAsyncResult *result, gpointer data)
{
  const Transfer *paste = data;
  g_autoptr (GError) error = NULL;
  g_autofree char *path = g_task_propagate_pointer (G_TASK (result), &error);

  if (path != NULL)
    qd_window_open (paste->window, (const char *[]){ path, NULL });
  else
    qd_window_set_error (paste->window, error->message);
}

static void
on_image_received (GObject *image, GAsyncResult *result, gpointer paste)
{
  g_autoptr (GError) error = NULL;

  if (g_output_stream_splice_finish (G_OUTPUT_STREAM (image), result, &error) >= 0)
    run_transfer (paste, save_image, on_image_saved);
  else
    {
      qd_window_set_error (((Transfer *) paste)->window, error->message);
      transfer_free (paste);
    }
}

static void
on_image_offered (GObject *clipboard, GAsyncResult *result, gpointer data)
{
  g_autoptr (QdWindow) window = data;
  const char *mime_type = NULL;
  g_autoptr (GInputStream) stream =
      gdk_clipboard_read_finish (GDK_CLIPBOARD (clipboard), result, &mime_type, NULL);
  Transfer *paste;

  if (stream == NULL)
    {
      qd_show_toast (window, _ ("The clipboard holds no image and no files"));
      return;
    }
  paste = transfer_new (window, mime_type);
  paste->image = G_MEMORY_OUTPUT_STREAM (g_memory_output_stream_new_resizable ());
  g_output_stream_splice_async (G_OUTPUT_STREAM (paste->image), stream,
                                G_OUTPUT_STREAM_SPLICE_CLOSE_SOURCE
                                    | G_OUTPUT_STREAM_SPLICE_CLOSE_TARGET,
                                G_PRIORITY_DEFAULT, NULL, on_image_received, paste);
}

static void
on_files_offered (GObject *clipboard, GAsyncResult *result, gpointer data)
{
  g_autoptr (QdWindow) window = data;
  const GValue *files = gdk_clipboard_read_value_finish (GDK_CLIPBOARD (clipboard), result, NULL);

  if (files != NULL)
    qd_window_open_file_list (window, files);
}

static void
on_paste (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  GdkClipboard *clipboard = gtk_widget_get_clipboard (window);
  GdkContentFormats *offered = gdk_clipboard_get_formats (clipboard);

  if (gdk_content_formats_contain_gtype (offered, GDK_TYPE_FILE_LIST)
      && !gdk_content_formats_contain_mime_type (offered, "image/png"))
    gdk_clipboard_read_value_async (clipboard, GDK_TYPE_FILE_LIST, G_PRIORITY_DEFAULT, NULL,
                                    on_files_offered, g_object_ref (window));
  else
    gdk_clipboard_read_async (clipboard,
                              (const char *[]){ "image/png", "image/tiff", "image/jpeg", NULL },
                              G_PRIORITY_DEFAULT, NULL, on_image_offered, g_object_ref (window));
}

void
qd_window_add_clipboard_actions (QdWindow *window)
{
  static const GActionEntry actions[] = {
    { "copy", on_copy },
    { "copy-command", on_copy_command },
    { "paste", on_paste },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (window), actions, G_N_ELEMENTS (actions), window);
}
