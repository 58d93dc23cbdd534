#include "qd-side-files.h"

#include "qd-file.h"

#include <errno.h>
#include <glib/gstdio.h>

static void
add_side_files (GHashTable *side_files, const char *path)
{
  static const char *const suffixes[] = { ".ovr", ".aux.xml", ".msk", ".ovr.aux.xml", ".msk.ovr" };

  for (guint i = 0; i < G_N_ELEMENTS (suffixes); i++)
    {
      g_autofree char *beside = g_strconcat (path, suffixes[i], NULL);
      GStatBuf status;

      if (g_stat (beside, &status) == 0 && S_ISREG (status.st_mode))
        g_hash_table_insert (side_files, g_steal_pointer (&beside),
                             GSIZE_TO_POINTER (status.st_ino));
    }
}

GHashTable *
qd_side_files_list (const char *path)
{
  GHashTable *side_files = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autofree char *target = qd_output_locate (path);

  /* Those of a GeoPackage describe its other layers, which stay. A link has some at both ends. */
  if (!qd_output_is_stream (path) && !qd_file_has_extension (path, ".gpkg"))
    {
      add_side_files (side_files, path);
      add_side_files (side_files, target);
    }
  return side_files;
}

gboolean
qd_side_file_remove (const char *path, GError **error)
{
  g_autofree char *name = g_filename_display_name (path);

  return !qd_in_use_check (path, NULL) || g_unlink (path) == 0 || errno == ENOENT
         || qd_fail (
             error, QD_ERROR_OUTPUT,
             _ ("“%s” describes the file that was replaced, and cannot be removed: %s. A GIS may show the old picture."),
             name, g_strerror (errno));
}

gboolean
qd_side_files_remove (GHashTable *side_files, GError **error)
{
  GHashTableIter iter;
  gpointer path, inode;
  GStatBuf status;

  for (g_hash_table_iter_init (&iter, side_files); g_hash_table_iter_next (&iter, &path, &inode);)
    if (g_stat (path, &status) == 0 && GSIZE_TO_POINTER (status.st_ino) == inode
        && !qd_side_file_remove (path, error))
      return FALSE;
  return TRUE;
}
