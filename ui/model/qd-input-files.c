#include "qd-input-files.h"

#include "qd-file.h"
#include "qd-own-files.h"

#define RASTERS ".tif .tiff .png .jpg .jpeg"

static void
add_if_there (GStrvBuilder *files, const char *path)
{
  if (path != NULL && g_file_test (path, G_FILE_TEST_IS_REGULAR))
    g_strv_builder_add (files, path);
}

/* @stem with each of the space-separated @endings, in either case. */
static void
add_endings (GStrvBuilder *files, const char *stem, const char *endings)
{
  g_auto (GStrv) list = g_strsplit (endings, " ", -1);

  for (guint i = 0; list[i / 2] != NULL; i++)
    {
      g_autofree char *ending = (i % 2 ? g_ascii_strup : g_ascii_strdown) (list[i / 2], -1);
      g_autofree char *path = g_strconcat (stem, ending, NULL);

      add_if_there (files, path);
    }
}

static void
add_companions (GStrvBuilder *files, const char *path)
{
  const char *extension = strrchr (path, '.');
  g_autofree char *stem = extension != NULL ? g_strndup (path, extension - path) : NULL;

  if (extension == NULL)
    return;
  if (qd_file_has_extension (path, ".shp"))
    add_endings (files, stem, ".dbf .shx .prj .cpg");
  else if (qd_file_has_extension (path, RASTERS))
    {
      g_autofree char *endings =
          g_strdup_printf (".%c%cw %sw .wld .prj .rpb _rpc.txt", extension[1],
                           extension[strlen (extension) - 1], extension);

      add_endings (files, stem, endings);
      add_endings (files, path, ".aux.xml .msk");
    }
}

QdInUse *
qd_input_files_mark (const char *const *paths, const QdParamTable *table, gconstpointer params)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) files = NULL;

  for (; paths != NULL && *paths != NULL; paths++)
    {
      g_strv_builder_add (builder, *paths);
      add_companions (builder, *paths);
    }

  /* A coordinate system is a code, or the name of a file that defines one. */
  QD_FOR_EACH_PARAM (spec, table)
    if (qd_param_names_input (spec) || g_strcmp0 (spec->metavar, "CRS") == 0)
      add_if_there (builder, G_STRUCT_MEMBER (char *, params, spec->offset));

  files = g_strv_builder_end (builder);
  return qd_in_use_new ((const char *const *) files);
}

gboolean
qd_input_files_protect (const char *path, GError **error)
{
  return qd_in_use_check (path, error)
         && (!qd_own_files_contain (path)
             || qd_file_check_not_input (path, (const char *[]){ path, NULL }, error));
}
