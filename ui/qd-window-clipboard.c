/* Copy puts the pane's result on the clipboard as it would be exported. Paste opens the files or
 * the image that is there. Both go through a file, so that depth and metadata take the usual path.
 */

#include "qd-window-private.h"

#include "qd-background.h"
#include "qd-file.h"

#include <glib/gstdio.h>

static const struct
{
  const char *extension, *mime_type;
} formats[] = { { ".png", "image/png" },
                { ".tif", "image/tiff" },
                { ".jpg", "image/jpeg" },
                { ".csv", "text/plain;charset=utf-8" } };

typedef struct
{
  QdScene *scene;
  guint format;
  GBytes *bytes;
  char *path;
  GError *error;
} Transfer;

static void
transfer_free (gpointer data)
{
  Transfer *transfer = data;

  g_clear_pointer (&transfer->scene, qd_scene_unref);
  g_clear_pointer (&transfer->bytes, g_bytes_unref);
  g_clear_error (&transfer->error);
  g_free (transfer->path);
  g_free (transfer);
}

static void
encode (gpointer data)
{
  Transfer *transfer = data;
  g_autofree char *name =
      g_strconcat ("quadrant-XXXXXX", formats[transfer->format].extension, NULL);
  g_autoptr (GFileIOStream) stream = NULL;
  g_autoptr (GFile) file = g_file_new_tmp (name, &stream, &transfer->error);

  if (file == NULL)
    return;
  if (qd_scene_export (transfer->scene, g_file_peek_path (file), NULL, &transfer->error))
    transfer->bytes = qd_file_read (g_file_peek_path (file), &transfer->error);
  g_file_delete (file, NULL, NULL);
}

static void
encoded (gpointer owner, gpointer data)
{
  QdWindow *self = owner;
  const Transfer *transfer = data;
  g_autoptr (GdkContentProvider) content = NULL;

  if (transfer->error != NULL)
    {
      qd_window_show_error (self, transfer->error->message);
      return;
    }
  content =
      gdk_content_provider_new_for_bytes (formats[transfer->format].mime_type, transfer->bytes);
  gdk_clipboard_set_content (gdk_display_get_clipboard (gdk_display_get_default ()), content);
  qd_window_show_toast (self, _ ("Copied the result"));
}

static void
on_copy (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  QdModel *model = qd_window_get_model (self);
  Transfer *transfer;

  if (model == NULL || qd_model_get_scene (model) == NULL)
    return;

  transfer = g_new0 (Transfer, 1);
  transfer->scene = qd_model_copy_scene (model);
  for (guint i = 0; i < G_N_ELEMENTS (formats); i++)
    if (g_str_equal (formats[i].extension, qd_scene_get_usual_format (transfer->scene)))
      transfer->format = i;
  qd_background_run (self, encode, encoded, transfer, transfer_free);
}

/* Named by its content, so that the same image is kept once and a workspace can point to it. */
static void
save_pasted (gpointer data)
{
  Transfer *transfer = data;
  g_autofree char *folder = g_build_filename (g_get_user_data_dir (), "quadrant", "pasted", NULL);
  g_autofree char *digest = g_compute_checksum_for_bytes (G_CHECKSUM_SHA1, transfer->bytes);

  transfer->path =
      g_strdup_printf ("%s/pasted-%.10s%s", folder, digest, formats[transfer->format].extension);
  if (qd_file_make_folder (folder, &transfer->error))
    qd_file_write (transfer->path, g_bytes_get_data (transfer->bytes, NULL),
                   g_bytes_get_size (transfer->bytes), &transfer->error);
}

static void
pasted_saved (gpointer self, gpointer data)
{
  const Transfer *transfer = data;

  if (transfer->error != NULL)
    qd_window_show_error (self, transfer->error->message);
  else
    qd_window_open (self, (const char *[]){ transfer->path, NULL });
}

static void
on_image_received (GObject *memory, GAsyncResult *result, gpointer data)
{
  g_autoptr (QdWindow) self = data;
  g_autoptr (GError) error = NULL;
  Transfer *transfer;

  if (g_output_stream_splice_finish (G_OUTPUT_STREAM (memory), result, &error) < 0)
    {
      qd_window_show_error (self, error->message);
      return;
    }
  transfer = g_new0 (Transfer, 1);
  transfer->format = GPOINTER_TO_UINT (g_object_get_data (memory, "format"));
  transfer->bytes = g_memory_output_stream_steal_as_bytes (G_MEMORY_OUTPUT_STREAM (memory));
  qd_background_run (self, save_pasted, pasted_saved, transfer, transfer_free);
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
      qd_window_show_toast (self, _ ("The clipboard holds no image and no files"));
      return;
    }
  for (guint i = 0; i < G_N_ELEMENTS (formats); i++)
    if (g_str_equal (formats[i].mime_type, mime_type))
      g_object_set_data (G_OBJECT (memory), "format", GUINT_TO_POINTER (i));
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
  static const GActionEntry actions[] = { { "copy", on_copy }, { "paste", on_paste } };

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
}
