#include "qd-byte-source.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

static gboolean
copy_stream (int source, int target)
{
  g_autofree char *buffer = g_malloc (QD_READ_TILE_BYTES);
  gssize count;

  while ((count = read (source, buffer, QD_READ_TILE_BYTES)) > 0)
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

typedef struct
{
  const QdByteWindow *window;
  guint64 start;
  guint8 *bytes;
} Reading;

static void
read_tile (gpointer data, QdCpuLevel level, QdRange tile, gpointer scratch)
{
  const Reading *reading = data;
  const QdByteWindow *window = reading->window;
  guint8 *bytes = reading->bytes + tile.first;

  tile.first += reading->start;
  if (qd_input_read (window->input, tile.first, bytes, tile.count) && window->inspect != NULL)
    window->inspect (window->data, tile, bytes);
}

static gboolean
read_range (QdByteWindow *window, QdRange range, QdJobBuffer *buffer, QdJob *job, GError **error)
{
  const gsize size = MIN (range.count, window->file_size - range.first);
  double start_ms;
  gboolean ok;

  if (!qd_job_buffer_reserve (buffer, size + QD_PACKET_SLACK, job, error))
    return FALSE;
  start_ms = qd_now_ms ();
  ok = qd_host_loop_run (&(QdLoop){ read_tile, QD_READ_TILE_BYTES }, size, 0.1 * size,
                         &(Reading){ window, range.first, buffer->memory }, job, error);
  qd_job_count_reading (job, start_ms);
  return ok;
}

gboolean
qd_byte_window_move (QdByteWindow *window, QdRange range, QdJob *job, GError **error)
{
  const QdJobBuffer old = window->buffer;

  if (window->next.first == range.first && window->next.count == range.count)
    {
      window->buffer = window->next_buffer;
      window->next_buffer = old;
    }
  else if (!read_range (window, range, &window->buffer, job, error))
    return FALSE;
  window->next = (QdRange){ 0 };
  window->bytes = window->buffer.memory;
  window->start = range.first;
  window->end = MIN (range.first + range.count, window->file_size);
  return qd_input_check (window->input, error);
}

void
qd_byte_window_read_ahead (QdByteWindow *window, QdRange range, QdJob *job)
{
  window->next =
      read_range (window, range, &window->next_buffer, job, NULL) ? range : (QdRange){ 0 };
}

void
qd_byte_window_clear (QdByteWindow *window)
{
  qd_memory_free (window->buffer.memory);
  qd_memory_free (window->next_buffer.memory);
}
