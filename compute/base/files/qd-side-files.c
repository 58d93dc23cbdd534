#include "qd-side-files.h"

#include "qd-file.h"

#include <errno.h>
#include <glib/gstdio.h>

typedef struct
{
  char *path;
  ino_t inode;
} SideFile;

static void
side_file_clear (gpointer side_file)
{
  g_free (((SideFile *) side_file)->path);
}

static void
add_side_files (GArray *side_files, const char *path)
{
  static const char *const suffixes[] = { ".ovr", ".aux.xml", ".msk", ".ovr.aux.xml", ".msk.ovr" };

  for (guint i = 0; i < G_N_ELEMENTS (suffixes); i++)
    {
      g_autofree char *beside = g_strconcat (path, suffixes[i], NULL);
      GStatBuf status;

      if (g_stat (beside, &status) == 0 && S_ISREG (status.st_mode))
        g_array_append_vals (side_files, &(SideFile){ g_steal_pointer (&beside), status.st_ino },
                             1);
    }
}

GArray *
qd_side_files_list (const char *path)
{
  GArray *side_files = g_array_new (FALSE, FALSE, sizeof (SideFile));
  g_autofree char *target = qd_output_locate (path);

  g_array_set_clear_func (side_files, side_file_clear);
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
qd_side_files_remove (const GArray *side_files, GError **error)
{
  for (guint i = 0; i < side_files->len; i++)
    {
      const SideFile *side_file = &g_array_index (side_files, SideFile, i);
      GStatBuf status;

      if (g_stat (side_file->path, &status) == 0 && status.st_ino == side_file->inode
          && !qd_side_file_remove (side_file->path, error))
        return FALSE;
    }
  return TRUE;
}
