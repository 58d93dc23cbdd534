#include "qd-sidecars.h"

#include "qd-file.h"

#include <errno.h>
#include <glib/gstdio.h>

static const char *
find_extension (const char *path)
{
  const char *dot = strrchr (path, '.');

  return dot != NULL && strchr (dot, '/') == NULL ? dot : path + strlen (path);
}

GStrv
qd_path_replace_extension (const char *path, const char *endings)
{
  const int stem = find_extension (path) - path;
  g_auto (GStrv) list = g_strsplit (endings, " ", -1);
  GStrv names = g_new0 (char *, 2 * g_strv_length (list) + 1);

  for (guint i = 0; list[i / 2] != NULL; i++)
    {
      g_autofree char *ending = (i % 2 ? g_ascii_strup : g_ascii_strdown) (list[i / 2], -1);

      names[i] = g_strdup_printf ("%.*s%s", stem, path, ending);
    }
  return names;
}

GStrv
qd_sidecar_list_names (const char *path, QdSidecar kind)
{
  static const char *const endings[] = { ".wld", ".prj", ".rpb", "_rpc.txt", ".aux.xml", ".msk" };
  const char *own = find_extension (path);
  g_autofree char *appended = g_strconcat (path, endings[kind], NULL);
  g_autofree char *worlds =
      kind == QD_SIDECAR_WORLD && strlen (own) > 2
          ? g_strdup_printf (".%c%cw %sw .wld", own[1], own[strlen (own) - 1], own)
          : NULL;

  if (kind == QD_SIDECAR_AUXILIARY || kind == QD_SIDECAR_MASK)
    return g_strdupv ((char *[]){ appended, NULL });
  return qd_path_replace_extension (path, worlds != NULL ? worlds : endings[kind]);
}

static void
add_sidecars (GHashTable *sidecars, const char *path)
{
  static const char *const suffixes[] = { ".ovr", ".aux.xml", ".msk", ".ovr.aux.xml", ".msk.ovr" };

  for (guint i = 0; i < G_N_ELEMENTS (suffixes); i++)
    {
      g_autofree char *beside = g_strconcat (path, suffixes[i], NULL);
      GStatBuf status;

      if (g_stat (beside, &status) == 0 && S_ISREG (status.st_mode))
        g_hash_table_insert (sidecars, g_steal_pointer (&beside), GSIZE_TO_POINTER (status.st_ino));
    }
}

GHashTable *
qd_sidecars_list (const char *path)
{
  GHashTable *sidecars = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autofree char *target = qd_output_locate (path);

  /* Those of a GeoPackage describe its other layers, which stay. A link has some at both ends. */
  if (!qd_output_is_stream (path) && !qd_file_has_extension (path, ".gpkg"))
    {
      add_sidecars (sidecars, path);
      add_sidecars (sidecars, target);
    }
  return sidecars;
}

gboolean
qd_sidecar_remove (const char *path, GError **error)
{
  g_autofree char *name = g_filename_display_name (path);

  return !qd_in_use_check (path, NULL) || g_unlink (path) == 0 || errno == ENOENT
         || qd_fail (
             error, QD_ERROR_OUTPUT,
             _ ("“%s” describes the file that was replaced, and cannot be removed: %s. A GIS may show the old picture."),
             name, g_strerror (errno));
}

gboolean
qd_sidecars_remove (GHashTable *sidecars, GError **error)
{
  GHashTableIter iter;
  gpointer path, inode;
  GStatBuf status;

  for (g_hash_table_iter_init (&iter, sidecars); g_hash_table_iter_next (&iter, &path, &inode);)
    if (g_stat (path, &status) == 0 && GSIZE_TO_POINTER (status.st_ino) == inode
        && !qd_sidecar_remove (path, error))
      return FALSE;
  return TRUE;
}
