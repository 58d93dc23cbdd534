#include "qd-capture.h"

#include "qd-byte-source.h"
#include "qd-file.h"
#include "qd-link-detect.h"
#include "qd-memory-guard.h"

#define HEAD_BYTES (64 << 10)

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
  g_autoptr (QdInput) input = qd_byte_source_open (path, error);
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

QdCapture *
qd_capture_open (const char *const *paths,
                 const QdLink *request,
                 const QdDictionaryOptions *options,
                 QdJob *job,
                 GError **error)
{
  g_autoptr (QdCapture) capture = g_atomic_rc_box_new0 (QdCapture);
  g_autoptr (GArray) dictionaries = g_array_new (FALSE, FALSE, sizeof (QdDictionaryFile));
  gboolean ok = qd_memory_guard_check (0, error);

  g_array_set_clear_func (dictionaries, dictionary_file_clear);
  for (guint i = 0; ok && options->paths != NULL && options->paths[i] != NULL; i++)
    ok = add_file (capture, dictionaries, options->paths[i], TRUE, error);
  for (guint i = 0; ok && paths[i] != NULL; i++)
    ok = add_file (capture, dictionaries, paths[i], FALSE, error);
  if (!ok || (capture->dictionary = qd_dictionary_read (dictionaries, options, job, error)) == NULL)
    return NULL;
  capture->dictionary_paths = g_new0 (char *, dictionaries->len + 1);
  for (guint i = 0; i < dictionaries->len; i++)
    capture->dictionary_paths[i] =
        g_strdup (g_array_index (dictionaries, QdDictionaryFile, i).path);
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

gboolean
qd_capture_check_overwrite (const QdCapture *capture, const char *path, GError **error)
{
  return qd_file_check_not_input (path, (const char *[]){ capture->path, NULL }, error)
         && qd_file_check_not_input (path, (const char *const *) capture->dictionary_paths, error)
         && qd_file_check_not_input (path, (const char *[]){ capture->preset_path, NULL }, error);
}
