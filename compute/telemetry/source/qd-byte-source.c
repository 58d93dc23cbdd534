#include "qd-byte-source.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

#define READ_TILE_BYTES (128 << 10)

static gboolean
copy_stream (int source, int target)
{
  g_autofree char *buffer = g_malloc (READ_TILE_BYTES);
  gssize count;

  while ((count = read (source, buffer, READ_TILE_BYTES)) > 0)
    for (gssize done = 0, written; done < count; done += written)
      if ((written = write (target, buffer + done, count - done)) < 0)
        return FALSE;
  return count == 0;
}

/* A capture is read more than once, so a pipe is first copied to a nameless temporary file. Takes
 * over @source. */
static int
make_seekable (int source)
{
  g_autofree char *path = g_build_filename (g_get_tmp_dir (), "quadrant-XXXXXX", NULL);
  struct stat status;
  gboolean is_copied;
  int copy, code;

  if (source < 0 || (fstat (source, &status) == 0 && S_ISREG (status.st_mode)))
    return source;
  copy = g_mkstemp_full (path, O_RDWR | O_CLOEXEC, 0600);
  is_copied = copy >= 0 && g_unlink (path) == 0 && copy_stream (source, copy);
  code = errno;
  close (source);
  if (!is_copied && copy >= 0)
    close (copy);
  errno = code;
  return is_copied ? copy : -1;
}

QdInput *
qd_byte_source_open (const char *path, GError **error)
{
  /* Kept, because other link settings open the same input again. */
  static int standard_input = -1;
  static GMutex lock;

  if (g_str_equal (path, "-"))
    {
      QD_LOCK_SCOPE (&lock);

      if (standard_input < 0)
        standard_input = make_seekable (dup (STDIN_FILENO));
      return qd_input_adopt (standard_input >= 0 ? dup (standard_input) : -1, path, error);
    }
  return qd_input_adopt (make_seekable (g_open (path, O_RDONLY | O_CLOEXEC, 0)), path, error);
}

static void
read_tile (gpointer data, QdCpuLevel level, QdRange tile, gpointer scratch)
{
  const QdByteWindow *window = data;

  qd_input_read (window->input, window->start + tile.first, window->bytes + tile.first, tile.count);
}

gboolean
qd_byte_window_move (QdByteWindow *window, QdRange range, QdJob *job, GError **error)
{
  const gsize size = MIN (range.count, window->file_size - range.first);

  window->start = range.first;
  window->end = range.first + size;
  if (!qd_job_buffer_reserve (&window->buffer, size, job, error))
    return FALSE;
  window->bytes = window->buffer.memory;
  return qd_host_loop_run (&(QdLoop){ read_tile, READ_TILE_BYTES }, size, 0.1 * size, window, job,
                           error)
         && qd_input_check (window->input, error);
}
