#include "qd-own-files.h"

#include "qd-file.h"
#include "qd-proofs.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>

static char *
get_examples_folder (void)
{
  return g_build_filename (g_get_user_cache_dir (), "quadrant", "examples", NULL);
}

static char *
get_pasted_folder (void)
{
  return g_build_filename (g_get_user_data_dir (), "quadrant", "pasted", NULL);
}

static gboolean
has_content (const char *path, GBytes *content)
{
  GStatBuf status;
  g_autoptr (GBytes) found =
      g_stat (path, &status) == 0 && (gsize) status.st_size == g_bytes_get_size (content)
          ? qd_file_read (path, NULL)
          : NULL;

  return found != NULL && g_bytes_equal (found, content);
}

/* Moves a new example up into @folder, and changes @path to match. Another window may be reading
 * the one that is there, so that is replaced only if it differs. */
static void
share_example (char **path, const char *folder)
{
  g_autofree char *name = g_path_get_basename (*path), *fresh = *path;
  g_autoptr (GBytes) content = NULL;

  *path = g_build_filename (folder, name, NULL);
  if (renameat2 (AT_FDCWD, fresh, AT_FDCWD, *path, RENAME_NOREPLACE) == 0)
    return;

  content = qd_file_read (fresh, NULL);
  if (content != NULL && has_content (*path, content))
    g_unlink (fresh);
  else if (!qd_in_use_check (*path, NULL) || g_rename (fresh, *path) != 0)
    {
      g_free (*path);
      *path = g_steal_pointer (&fresh);
    }
}

GStrv
qd_own_files_write_example (const QdWorkload *workload, GError **error)
{
  const QdProof *proof = qd_proofs_find (workload->name);
  g_autofree char *cache = get_examples_folder (), *own = g_build_filename (cache, "XXXXXX", NULL);
  GStrv paths = qd_file_make_folder (cache, NULL) && g_mkdtemp (own) != NULL
                    ? proof->write_example (own, 1, NULL)
                    : NULL;
  g_autofree char *temporary = paths == NULL ? g_dir_make_tmp ("quadrant-XXXXXX", error) : NULL;

  for (guint i = 0; paths != NULL && paths[i] != NULL; i++)
    share_example (&paths[i], cache);
  g_rmdir (own);
  return temporary != NULL ? proof->write_example (temporary, 1, error) : paths;
}

/* Named by its content, so that the same image is kept once. */
char *
qd_own_files_keep_pasted (GBytes *image, const char *extension, GError **error)
{
  g_autofree char *folder = get_pasted_folder ();
  g_autofree char *digest = g_compute_checksum_for_bytes (G_CHECKSUM_SHA1, image);
  g_autofree char *path = g_strdup_printf ("%s/pasted-%.10s%s", folder, digest, extension);

  if (g_mkdir_with_parents (folder, 0700) != 0)
    {
      qd_output_fail (folder, g_strerror (errno), error);
      return NULL;
    }
  if (!has_content (path, image)
      && !g_file_set_contents_full (path, g_bytes_get_data (image, NULL), g_bytes_get_size (image),
                                    G_FILE_SET_CONTENTS_CONSISTENT, 0600, error))
    return NULL;

  /* Either may have been there already, and open to others. */
  g_chmod (folder, 0700);
  g_chmod (path, 0600);
  return g_steal_pointer (&path);
}

static gboolean
lies_in (const char *path, const char *folder)
{
  g_autofree char *name = g_path_get_basename (path);
  g_autofree char *there = g_build_filename (folder, name, NULL);
  g_autofree char *real = qd_output_locate (path), *real_there = qd_output_locate (there);

  return g_str_equal (real, real_there) && g_file_test (path, G_FILE_TEST_IS_REGULAR);
}

gboolean
qd_own_files_contain (const char *path)
{
  g_autofree char *examples = get_examples_folder (), *pasted = get_pasted_folder ();

  return lies_in (path, examples) || lies_in (path, pasted);
}

/* Another file of that name is left alone, and the copy is numbered. */
char *
qd_own_files_copy (const char *path, const char *folder, GError **error)
{
  g_autoptr (GBytes) content = qd_file_read (path, error);
  g_autofree char *name = g_path_get_basename (path);
  g_autofree char *copy = g_build_filename (folder, name, NULL);
  const int stem = strcspn (name, ".");

  if (content == NULL)
    return NULL;

  for (int number = 2; g_file_test (copy, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK); number++)
    {
      if (has_content (copy, content))
        return g_steal_pointer (&copy);
      g_free (copy);
      copy = g_strdup_printf ("%s/%.*s-%d%s", folder, stem, name, number, name + stem);
    }
  return qd_file_write (copy, g_bytes_get_data (content, NULL), g_bytes_get_size (content), error)
             ? g_steal_pointer (&copy)
             : NULL;
}
