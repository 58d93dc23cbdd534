#include "qd-file.h"

#include "qd-text.h"

#include <errno.h>
#include <glib/gstdio.h>

gboolean
qd_file_check_not_empty (const char *path, guint64 size, GError **error)
{
  g_autofree char *name = g_filename_display_name (path);

  return size > 0 || qd_fail (error, QD_ERROR_INPUT, _ ("“%s” is empty."), name);
}

gboolean
qd_file_check_size (guint64 size, guint megabytes, GError **error)
{
  return size <= (guint64) megabytes << 20
         || qd_fail (error, QD_ERROR_INPUT, _ ("A file of this kind can be at most %u MB."),
                     megabytes);
}

GBytes *
qd_file_read_at_most (const char *path, guint megabytes, GError **error)
{
  g_autoptr (QdInput) input = qd_input_open (path, error);

  if (input == NULL || !qd_file_check_not_empty (path, qd_input_get_size (input), error))
    return NULL;
  if (qd_file_check_size (qd_input_get_size (input), megabytes, error))
    return qd_input_read_whole (input, error);
  qd_file_prefix_error (error, path);
  return NULL;
}

GBytes *
qd_file_read (const char *path, GError **error)
{
  return qd_file_read_at_most (path, QD_MAX_FILE_MEGABYTES, error);
}

GBytes *
qd_file_read_head (const char *path, gsize size, GError **error)
{
  g_autofree char *head = qd_try_alloc (size, 1, error);
  FILE *file;
  int code;

  if (head == NULL)
    return NULL;
  if ((file = g_fopen (path, "rbe")) == NULL)
    {
      qd_input_fail (path, errno, error);
      return NULL;
    }
  size = fread (head, 1, size, file);
  code = ferror (file) ? errno : 0;
  fclose (file);
  return (code == 0 ? qd_file_check_not_empty (path, size, error)
                    : qd_input_fail (path, code, error))
             ? g_bytes_new_take (g_steal_pointer (&head), size)
             : NULL;
}

const char *
qd_file_name_unread_format (GBytes *bytes)
{
  static const struct
  {
    const char *name, *signature;
    gsize offset;
  } formats[] = {
    { "FITS", "SIMPLE  =", 0 },
    { "WebP", "WEBPVP8", 8 },
    { "GIF", "GIF87a", 0 },
    { "GIF", "GIF89a", 0 },
    { "JPEG 2000", "jP  \r\n\x87\n", 4 },
    { "HEIF", "ftyphei", 4 },
    { "AVIF", "ftypavi", 4 },
    { "DICOM", "DICM", 128 },
    { "PDF", "%PDF-", 0 },
    { "MP4", "ftypiso", 4 },
    { "MP4", "ftypmp4", 4 },
    { "PGM", "P5\n", 0 },
    { "PPM", "P6\n", 0 },
    { "ERDAS Imagine", "EHFA_HEADER_TAG", 0 },
    { "FlatGeobuf", "fgb\x03", 0 },
    { "HDF4", "\x0E\x03\x13\x01", 0 },
  };
  gsize size;
  const char *head = g_bytes_get_data (bytes, &size);

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++)
    if (size >= formats[i].offset + strlen (formats[i].signature)
        && memcmp (head + formats[i].offset, formats[i].signature, strlen (formats[i].signature))
               == 0)
      return formats[i].name;
  return NULL;
}

gboolean
qd_file_write (const char *path, gconstpointer data, gsize size, GError **error)
{
  g_autoptr (QdOutput) output = qd_output_new (path, error);

  if (output == NULL)
    return FALSE;
  qd_output_write (output, data, size);
  return qd_output_commit (output, error);
}

gboolean
qd_file_make_folder (const char *path, GError **error)
{
  if (qd_output_is_stream (path))
    return qd_output_fail (path, g_strerror (ENOTDIR), error);
  return g_mkdir_with_parents (path, 0777) == 0 || qd_output_fail (path, g_strerror (errno), error);
}

gboolean
qd_file_has_extension (const char *path, const char *extensions)
{
  const char *dot = strrchr (path, '.');

  return dot != NULL && qd_text_is_one_of (dot, extensions);
}

gboolean
qd_file_check_format (const char *path, const char *extensions, GError **error)
{
  g_autofree char *name = g_filename_display_basename (path);

  return qd_file_has_extension (path, extensions)
         || qd_fail (error, QD_ERROR_USAGE,
                     _ ("The format of “%s” is not known. End the name with one of: %s"), name,
                     extensions);
}

void
qd_file_prefix_error (GError **error, const char *path)
{
  g_autofree char *name = g_filename_display_basename (path);
  g_autofree char *prefix = g_strconcat (name, ": ", NULL);

  if (error != NULL && *error != NULL && !g_error_matches (*error, G_IO_ERROR, G_IO_ERROR_CANCELLED)
      && !g_str_has_prefix ((*error)->message, prefix))
    g_prefix_error (error, "%s", prefix);
}
