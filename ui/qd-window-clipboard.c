/* Copy puts the pane's result on the clipboard as it would be exported. Paste opens the files or
 * the image that is there. Both go through a file, so that depth and metadata take the usual path.
 */

#include "qd-window-private.h"

#include "qd-file.h"
#include "qd-own-files.h"
#include "qd-text.h"

#include <glib/gstdio.h>

static const struct
{
  const char *extension, *mime_type;
} formats[] = { { ".png", "image/png" },
                { ".tif", "image/tiff" },
                { ".jpg", "image/jpeg" },
                { ".csv", "text/plain;charset=utf-8" } };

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
encode (gpointer data)
{
  QdSaving *saving = data;
  g_autofree char *folder = g_dir_make_tmp ("quadrant-XXXXXX", &saving->error);

  if (folder == NULL)
    return;
  saving->path = g_strconcat (folder, "/copy", qd_saving_get_usual_format (saving), NULL);
  if (qd_saving_write (saving, &saving->error))
    saving->bytes = qd_file_read (saving->path, &saving->error);
  remove_folder (folder);
}

static void
encoded (gpointer self, gpointer data)
{
  const QdSaving *saving = data;

  if (saving->error != NULL)
    qd_window_show_error (self, saving->error->message);
  for (guint i = 0; i < G_N_ELEMENTS (formats) && saving->error == NULL; i++)
    if (qd_file_has_extension (saving->path, formats[i].extension))
      {
        g_autoptr (GdkContentProvider) content =
            gdk_content_provider_new_for_bytes (formats[i].mime_type, saving->bytes);

        gdk_clipboard_set_content (gdk_display_get_clipboard (gdk_display_get_default ()), content);
        qd_show_toast (self, _ ("Copied the result"));
      }
}

static void
on_copy (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  QdSaving *saving = qd_window_capture_result (self);

  if (saving != NULL)
    qd_window_save_in_background (self, saving, encode, encoded);
}

static void
on_copy_command (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  const QdChart *chart = qd_lab_model_get_chart (qd_lab_get_model (QD_WINDOW (self)->lab));
  QdModel *model = qd_window_get_model (self);
  g_autoptr (QdScene) scene =
      model != NULL && qd_model_get_scene (model) != NULL ? qd_model_copy_scene (model) : NULL;
  const char *run = qd_lab_model_get_saved_path (qd_lab_get_model (QD_WINDOW (self)->lab));
  g_autofree char *quoted = run != NULL ? qd_text_quote_for_shell (run) : NULL;
  g_autofree char *from = run != NULL ? g_strconcat (" --from=", quoted, NULL) : g_strdup ("");
  g_autofree char *command = NULL;

  if (model != NULL && scene == NULL)
    return;
  command = scene != NULL
                ? qd_scene_dup_command (scene)
                : g_strdup_printf ("quadrant-cli bench %s%s --subject=%s --chart=%s -o %s.png",
                                   chart->subject->workload, from, chart->subject->name,
                                   qd_chart_kinds[chart->kind].name, chart->subject->name);
  gdk_clipboard_set_text (gtk_widget_get_clipboard (self), command);
  qd_show_toast (self, _ ("Copied the command"));
}

static void
save_pasted (gpointer data)
{
  QdSaving *saving = data;
  g_autofree char *extension = saving->path;

  saving->path = qd_own_files_keep_pasted (saving->bytes, extension, &saving->error);
}

static void
pasted_saved (gpointer self, gpointer data)
{
  const QdSaving *saving = data;

  if (saving->error != NULL)
    qd_window_show_error (self, saving->error->message);
  else
    qd_window_open (self, (const char *[]){ saving->path, NULL });
}

static void
on_image_received (GObject *memory, GAsyncResult *result, gpointer data)
{
  g_autoptr (QdWindow) self = data;
  g_autoptr (GError) error = NULL;
  QdSaving *saving;

  if (g_output_stream_splice_finish (G_OUTPUT_STREAM (memory), result, &error) < 0)
    {
      qd_window_show_error (self, error->message);
      return;
    }
  saving = g_new0 (QdSaving, 1);
  saving->path = g_strdup (g_object_get_data (memory, "extension"));
  saving->bytes = g_memory_output_stream_steal_as_bytes (G_MEMORY_OUTPUT_STREAM (memory));
  qd_window_save_in_background (self, saving, save_pasted, pasted_saved);
}

static void
on_image_offered (GObject *clipboard, GAsyncResult *result, gpointer data)
{
  g_autoptr (QdWindow) self = data;
  g_autoptr (GOutputStream) memory = g_memory_output_stream_new_resizable ();
  const char *mime_type = NULL;
  g_autoptr (GInputStream) stream =
      gdk_clipboard_read_finish (GDK_CLIPBOARD (clipboard), result, &mime_type, NULL);

  if (stream == NULL)
    {
      qd_show_toast (self, _ ("The clipboard holds no image and no files"));
      return;
    }
  for (guint i = 0; i < G_N_ELEMENTS (formats); i++)
    if (g_str_equal (formats[i].mime_type, mime_type))
      g_object_set_data (G_OBJECT (memory), "extension", (gpointer) formats[i].extension);
  g_output_stream_splice_async (
      memory, stream, G_OUTPUT_STREAM_SPLICE_CLOSE_SOURCE | G_OUTPUT_STREAM_SPLICE_CLOSE_TARGET,
      G_PRIORITY_DEFAULT, NULL, on_image_received, g_object_ref (self));
}

static void
on_files_offered (GObject *clipboard, GAsyncResult *result, gpointer data)
{
  g_autoptr (QdWindow) self = data;
  const GValue *files = gdk_clipboard_read_value_finish (GDK_CLIPBOARD (clipboard), result, NULL);

  if (files != NULL)
    qd_window_open_file_list (self, files);
}

static void
on_paste (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  GdkClipboard *clipboard = gtk_widget_get_clipboard (self);
  GdkContentFormats *offered = gdk_clipboard_get_formats (clipboard);

  if (gdk_content_formats_contain_gtype (offered, GDK_TYPE_FILE_LIST)
      && !gdk_content_formats_contain_mime_type (offered, "image/png"))
    gdk_clipboard_read_value_async (clipboard, GDK_TYPE_FILE_LIST, G_PRIORITY_DEFAULT, NULL,
                                    on_files_offered, g_object_ref (self));
  else
    gdk_clipboard_read_async (clipboard,
                              (const char *[]){ "image/png", "image/tiff", "image/jpeg", NULL },
                              G_PRIORITY_DEFAULT, NULL, on_image_offered, g_object_ref (self));
}

void
qd_window_init_clipboard (QdWindow *self)
{
  static const GActionEntry actions[] = {
    { "copy", on_copy },
    { "copy-command", on_copy_command },
    { "paste", on_paste },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
}
