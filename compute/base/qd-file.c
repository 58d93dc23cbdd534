#include "qd-file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

#define MIN_STREAM_BYTES (1 << 16)

static gboolean
fail_to_read (const char *path, int code, GError **error)
{
  g_autofree char *name = g_filename_display_name (path);

  return qd_fail (error, QD_ERROR_INPUT, _ ("Cannot read “%s”: %s."), name,
                  code == EFBIG ? _ ("This stream does not fit in memory. Save it as a file first")
                                : g_strerror (code));
}

/* A stream has to be held whole, and may have no end. Sets errno where it fails. */
static GBytes *
read_stream (int descriptor)
{
  const gsize machine = qd_machine_bytes ();
  g_autofree char *contents = NULL;
  gsize size = 0, capacity = 0;
  gssize count;

  do
    {
      if (size == capacity)
        {
          char *larger;

          capacity += capacity / 4 + MIN_STREAM_BYTES;
          larger = capacity <= machine / 2 ? g_try_realloc (contents, capacity) : NULL;
          if (larger == NULL)
            {
              errno = EFBIG;
              return NULL;
            }
          contents = larger;
        }
      count = read (descriptor, contents + size, capacity - size);
      size += MAX (count, 0);
    }
  while (count > 0 || (count < 0 && errno == EINTR));
  return count < 0 ? NULL : g_bytes_new_take (g_steal_pointer (&contents), size);
}

static GBytes *
read_descriptor (int descriptor)
{
  g_autoptr (GMappedFile) mapped = g_mapped_file_new_from_fd (descriptor, FALSE, NULL);

  return mapped != NULL && g_mapped_file_get_length (mapped) > 0 ? g_mapped_file_get_bytes (mapped)
                                                                 : read_stream (descriptor);
}

GBytes *
qd_file_read_even_empty (const char *path, GError **error)
{
  const int descriptor =
      g_str_equal (path, "-") ? dup (STDIN_FILENO) : g_open (path, O_RDONLY | O_CLOEXEC, 0);
  g_autoptr (GBytes) bytes = descriptor >= 0 ? read_descriptor (descriptor) : NULL;
  const int code = errno;

  if (descriptor >= 0)
    close (descriptor);
  if (bytes == NULL)
    fail_to_read (path, code, error);
  return g_steal_pointer (&bytes);
}

GBytes *
qd_file_read (const char *path, GError **error)
{
  g_autoptr (GBytes) bytes = qd_file_read_even_empty (path, error);

  if (bytes != NULL && g_bytes_get_size (bytes) == 0)
    {
      g_autofree char *name = g_filename_display_name (path);

      return qd_fail_null (error, QD_ERROR_INPUT, _ ("“%s” is empty."), name);
    }
  return g_steal_pointer (&bytes);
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

static gboolean
is_same (const char *path, const char *input)
{
  GStatBuf a, b;

  return g_stat (path, &a) == 0 && S_ISREG (a.st_mode)
         && (g_str_equal (input, "-") ? fstat (STDIN_FILENO, &b) : g_stat (input, &b)) == 0
         && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

gboolean
qd_file_check_not_input (const char *path, const char *const *inputs, GError **error)
{
  g_autofree char *name = g_filename_display_name (path);

  for (guint i = 0; inputs[i] != NULL; i++)
    if (is_same (path, inputs[i]))
      return qd_fail (error, QD_ERROR_OUTPUT,
                      _ ("“%s” is an input, and will not be overwritten. Choose another name."),
                      name);
  return TRUE;
}

gboolean
qd_file_has_extension (const char *path, const char *extensions)
{
  g_auto (GStrv) list = g_strsplit (extensions, " ", -1);
  const char *dot = strrchr (path, '.');

  for (guint i = 0; dot != NULL && list[i] != NULL; i++)
    if (g_ascii_strcasecmp (dot, list[i]) == 0)
      return TRUE;
  return FALSE;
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

  if (error != NULL && !g_error_matches (*error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    g_prefix_error (error, "%s: ", name);
}
