#include "qd-capture.h"

#include "qd-file.h"
#include "qd-memory-guard.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

#define READ_TILE_BYTES (128 << 10)
#define HEAD_BYTES (64 << 10)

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

static gboolean
add_dictionary (GArray *files, QdInput *input, GBytes *head, const char *path, GError **error)
{
  g_autoptr (GBytes) bytes = NULL;

  if (!qd_file_check_size (qd_input_get_size (input), qd_dictionary_get_max_megabytes (head),
                           error))
    {
      qd_file_prefix_error (error, path);
      return FALSE;
    }
  if ((bytes = qd_input_read_whole (input, error)) == NULL)
    return FALSE;
  for (guint i = 0; i < files->len; i++)
    if (g_bytes_equal (g_array_index (files, QdDictionaryFile, i).bytes, bytes))
      return TRUE;
  g_array_append_val (files, ((QdDictionaryFile){ path, g_steal_pointer (&bytes) }));
  return TRUE;
}

/* @dictionaries holds QdDictionaryFile. */
static gboolean
add_file (QdCapture *capture,
          GArray *dictionaries,
          const char *path,
          gboolean is_dictionary,
          GError **error)
{
  g_autofree char *name = g_str_equal (path, "-") ? g_strdup (_ ("Standard input"))
                                                  : g_filename_display_basename (path);
  g_autoptr (QdInput) input = qd_input_adopt (open_input (path), path, error);
  g_autoptr (GBytes) head = NULL;

  if (input == NULL || !qd_file_check_not_empty (path, qd_input_get_size (input), error)
      || (head = qd_input_read_head (input, HEAD_BYTES, error)) == NULL)
    return FALSE;
  if (is_dictionary || qd_dictionary_sniff (g_bytes_get_data (head, NULL), g_bytes_get_size (head)))
    return add_dictionary (dictionaries, input, head, path, error);
  if (capture->input != NULL)
    return qd_fail (
        error, QD_ERROR_INPUT,
        _ ("Neither %s nor %s is a dictionary, and only one capture can be decoded at a time."),
        capture->name, name);

  capture->name = g_steal_pointer (&name);
  capture->path = g_strdup (path);
  capture->size = qd_input_get_size (input);
  capture->input = g_steal_pointer (&input);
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
  g_autoptr (GArray) dictionaries = g_array_new (FALSE, FALSE, sizeof (QdDictionaryFile));
  gboolean ok = qd_memory_guard_check (0) || qd_memory_guard_fail (error);

  g_array_set_clear_func (dictionaries, dictionary_file_clear);
  capture->options = *options;
  for (guint i = 0; ok && dictionary_paths != NULL && dictionary_paths[i] != NULL; i++)
    ok = add_file (capture, dictionaries, dictionary_paths[i], TRUE, error);
  for (guint i = 0; ok && paths[i] != NULL; i++)
    ok = add_file (capture, dictionaries, paths[i], FALSE, error);
  if (!ok || !read_dictionaries (capture, dictionaries, job, error))
    return NULL;
  if (capture->input == NULL)
    return qd_fail_null (
        error, QD_ERROR_INPUT,
        _ ("%s is a dictionary. Open a capture of frames or packets to go with it."),
        capture->dictionary->name);
  if (!qd_link_detect (&capture->link, request, capture->input, error))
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
  g_clear_pointer (&capture->input, qd_input_free);
}

void
qd_capture_unref (QdCapture *capture)
{
  g_atomic_rc_box_release_full (capture, capture_clear);
}

static void
read_tile (gpointer data, QdCpuLevel level, QdRange tile, gpointer scratch)
{
  const QdCaptureWindow *window = data;

  qd_input_read (window->capture->input, window->start + tile.first, window->bytes + tile.first,
                 tile.count);
}

gboolean
qd_capture_window_move (QdCaptureWindow *window,
                        guint64 start,
                        guint64 end,
                        QdJob *job,
                        GError **error)
{
  gsize size;

  window->start = start;
  window->end = MIN (end, window->capture->size);
  size = window->end - start;
  if (!qd_job_buffer_reserve (&window->room, size, job, error))
    return FALSE;
  window->bytes = window->room.memory;
  return qd_host_loop_run (&(QdLoop){ read_tile, READ_TILE_BYTES }, size, 0.1 * size, window, job,
                           error)
         && qd_input_check (window->capture->input, error);
}

gboolean
qd_capture_check_overwrite (const QdCapture *capture, const char *path, GError **error)
{
  return qd_file_check_not_input (path, (const char *[]){ capture->path, NULL }, error)
         && qd_file_check_not_input (path, (const char *const *) capture->dictionary_paths, error)
         && qd_file_check_not_input (path, (const char *[]){ capture->preset_path, NULL }, error);
}
