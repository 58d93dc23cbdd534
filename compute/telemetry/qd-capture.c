#include "qd-capture.h"

#include "qd-file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdatomic.h>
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
  int copy, code;

  if (source < 0 || (fstat (source, &status) == 0 && S_ISREG (status.st_mode)))
    return source;
  copy = g_mkstemp_full (path, O_RDWR | O_CLOEXEC, 0600);
  if (copy >= 0 && (g_unlink (path) != 0 || !copy_stream (source, copy)))
    {
      code = errno;
      close (copy);
      copy = -1;
    }
  else
    code = errno;
  close (source);
  errno = code;
  return copy;
}

static int
open_input (const char *path)
{
  /* Kept, because other link settings open the same input again. */
  static int standard_input = -1;
  static GMutex lock;

  if (g_str_equal (path, "-"))
    {
      QD_LOCK_SCOPE (&lock);

      if (standard_input < 0)
        standard_input = make_seekable (dup (STDIN_FILENO));
      return standard_input >= 0 ? dup (standard_input) : -1;
    }
  return make_seekable (g_open (path, O_RDONLY | O_CLOEXEC, 0));
}

static GBytes *
map_input (const char *path, int *descriptor, GError **error)
{
  g_autofree char *name = g_filename_display_name (path);
  g_autoptr (GMappedFile) mapped = NULL;

  *descriptor = open_input (path);
  if (*descriptor < 0 || (mapped = g_mapped_file_new_from_fd (*descriptor, FALSE, NULL)) == NULL)
    return qd_fail_null (error, QD_ERROR_INPUT, _ ("Cannot read “%s”: %s."), name,
                         g_strerror (errno));
  if (g_mapped_file_get_length (mapped) == 0)
    return qd_fail_null (error, QD_ERROR_INPUT, _ ("“%s” is empty."), name);
  return g_mapped_file_get_bytes (mapped);
}

typedef struct
{
  QdCapture *capture;
  GBytes *recording;    /* mapped, for the detection alone */
  GArray *dictionaries; /* QdDictionaryFile */
} Opener;

static gboolean
add_file (Opener *opener, const char *path, gboolean is_dictionary, GError **error)
{
  QdCapture *capture = opener->capture;
  int descriptor;
  g_autoptr (GBytes) bytes = map_input (path, &descriptor, error);
  g_autofree char *name = g_str_equal (path, "-") ? g_strdup (_ ("Standard input"))
                                                  : g_filename_display_basename (path);

  is_dictionary |=
      bytes != NULL
      && qd_dictionary_sniff (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
  if (bytes != NULL && !is_dictionary && opener->recording == NULL)
    {
      capture->name = g_steal_pointer (&name);
      capture->path = g_strdup (path);
      capture->descriptor = descriptor;
      capture->size = g_bytes_get_size (bytes);
      opener->recording = g_steal_pointer (&bytes);
      return TRUE;
    }
  if (descriptor >= 0)
    close (descriptor);
  if (bytes == NULL)
    return FALSE;
  if (!is_dictionary)
    return qd_fail (
        error, QD_ERROR_INPUT,
        _ ("Neither %s nor %s is a dictionary, and only one capture can be decoded at a time."),
        capture->name, name);
  for (guint i = 0; i < opener->dictionaries->len; i++)
    if (g_bytes_equal (g_array_index (opener->dictionaries, QdDictionaryFile, i).bytes, bytes))
      return TRUE;
  g_array_append_val (opener->dictionaries, ((QdDictionaryFile){ path, g_steal_pointer (&bytes) }));
  return TRUE;
}

static void
dictionary_file_clear (gpointer file)
{
  g_bytes_unref (((QdDictionaryFile *) file)->bytes);
}

static gboolean
read_dictionaries (QdCapture *capture, const GArray *files, QdJob *job, GError **error)
{
  capture->dictionary_paths = g_new0 (char *, files->len + 1);
  for (guint i = 0; i < files->len; i++)
    capture->dictionary_paths[i] = g_strdup (g_array_index (files, QdDictionaryFile, i).path);
  capture->dictionary =
      files->len == 0 ? qd_dictionary_new_built_in ()
                      : qd_dictionary_read ((const QdDictionaryFile *) files->data, files->len,
                                            &capture->options.dictionary, job, error);
  capture->options.dictionary.encoding = capture->options.dictionary.container = NULL;
  return capture->dictionary != NULL;
}

QdCapture *
qd_capture_open (const char *const *paths,
                 const char *const *dictionary_paths,
                 const QdCaptureOptions *options,
                 const QdLink *request,
                 QdJob *job,
                 GError **error)
{
  g_autoptr (QdCapture) capture = g_atomic_rc_box_new0 (QdCapture);
  g_autoptr (GBytes) recording = NULL;
  g_autoptr (GArray) dictionaries = g_array_new (FALSE, FALSE, sizeof (QdDictionaryFile));
  Opener opener = { capture, NULL, dictionaries };
  gboolean ok = TRUE;

  g_array_set_clear_func (dictionaries, dictionary_file_clear);
  capture->descriptor = -1;
  capture->options = *options;
  for (guint i = 0; ok && dictionary_paths != NULL && dictionary_paths[i] != NULL; i++)
    ok = add_file (&opener, dictionary_paths[i], TRUE, error);
  for (guint i = 0; ok && paths[i] != NULL; i++)
    ok = add_file (&opener, paths[i], FALSE, error);
  recording = opener.recording;
  if (!ok || !read_dictionaries (capture, dictionaries, job, error))
    return NULL;
  if (recording == NULL)
    return qd_fail_null (
        error, QD_ERROR_INPUT,
        _ ("%s is a dictionary. Open a capture of frames or packets to go with it."),
        capture->dictionary->name);
  if (!qd_link_detect (&capture->link, request, recording, error))
    {
      qd_file_prefix_error (error, capture->path);
      return NULL;
    }
  return g_steal_pointer (&capture);
}

static void
capture_clear (gpointer data)
{
  QdCapture *capture = data;

  g_free (capture->name);
  g_free (capture->path);
  g_strfreev (capture->dictionary_paths);
  g_free (capture->preset_path);
  g_clear_pointer (&capture->dictionary, qd_dictionary_unref);
  if (capture->descriptor >= 0)
    close (capture->descriptor);
}

void
qd_capture_unref (QdCapture *capture)
{
  g_atomic_rc_box_release_full (capture, capture_clear);
}

gboolean
qd_capture_read (const QdCapture *capture, guint64 offset, gpointer bytes, gsize size)
{
  for (gsize done = 0; done < size;)
    {
      const gssize count =
          pread (capture->descriptor, (guint8 *) bytes + done, size - done, offset + done);

      if (count <= 0)
        return FALSE;
      done += count;
    }
  return TRUE;
}

typedef struct
{
  QdCaptureWindow *window;
  atomic_bool has_failed;
} Reading;

static void
read_tile (gpointer data, QdCpuLevel level, QdRange tile, gpointer scratch)
{
  Reading *reading = data;
  const QdCaptureWindow *window = reading->window;

  if (!qd_capture_read (window->capture, window->start + tile.first, window->bytes + tile.first,
                        tile.count))
    reading->has_failed = TRUE;
}

gboolean
qd_capture_window_move (QdCaptureWindow *window,
                        guint64 start,
                        guint64 end,
                        QdJob *job,
                        GError **error)
{
  Reading reading = { window };
  gsize size;

  window->start = start;
  window->end = MIN (end, window->capture->size);
  size = window->end - start;
  if (!qd_reserve_ensure (&window->room, size, job, error))
    return FALSE;
  window->bytes = window->room.memory;
  return qd_host_loop_run (&(QdLoop){ read_tile, READ_TILE_BYTES }, size, 0.1 * size, &reading, job,
                           error)
         && (!reading.has_failed
             || qd_fail (
                 error, QD_ERROR_INPUT,
                 _ ("%s cannot be read to its end. It may have been cut short since it was opened."),
                 window->capture->name));
}

gboolean
qd_capture_check_overwrite (const QdCapture *capture, const char *path, GError **error)
{
  return qd_file_check_not_input (path, (const char *[]){ capture->path, NULL }, error)
         && qd_file_check_not_input (path, (const char *const *) capture->dictionary_paths, error)
         && qd_file_check_not_input (path, (const char *[]){ capture->preset_path, NULL }, error);
}
