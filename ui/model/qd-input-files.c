#include "qd-input-files.h"

#include "qd-file.h"
#include "qd-own-files.h"
#include "qd-sidecars.h"

#define RASTERS ".tif .tiff .png .jpg .jpeg"

static void
add_if_there (GStrvBuilder *files, const char *path)
{
  if (path != NULL && g_file_test (path, G_FILE_TEST_IS_REGULAR))
    g_strv_builder_add (files, path);
}

/* Takes over @paths. */
static void
add_those_there (GStrvBuilder *files, GStrv paths)
{
  for (guint i = 0; paths[i] != NULL; i++)
    add_if_there (files, paths[i]);
  g_strfreev (paths);
}

static void
add_sidecars (GStrvBuilder *files, const char *path)
{
  if (qd_file_has_extension (path, ".shp"))
    add_those_there (files, qd_path_replace_extension (path, ".dbf .shx .prj .cpg"));
  else if (qd_file_has_extension (path, RASTERS))
    for (QdSidecar kind = 0; kind <= QD_SIDECAR_MASK; kind++)
      add_those_there (files, qd_sidecar_list_names (path, kind));
}

static GStrv
list_named_files (const QdParamTable *table, gconstpointer params)
{
  g_autoptr (GStrvBuilder) files = g_strv_builder_new ();

  QD_FOR_EACH_PARAM (spec, table)
    if (qd_param_names_input (spec) && G_STRUCT_MEMBER (char *, params, spec->offset) != NULL)
      g_strv_builder_add (files, G_STRUCT_MEMBER (char *, params, spec->offset));
    else if (qd_param_pairs_with_inputs (spec))
      for (char **item = G_STRUCT_MEMBER (GStrv, params, spec->offset);
           item != NULL && *item != NULL; item++)
        if (strchr (*item, '=') != NULL)
          g_strv_builder_add (files, strchr (*item, '=') + 1);
  return g_strv_builder_end (files);
}

gboolean
qd_input_files_equal (const QdParamTable *table, gconstpointer a, gconstpointer b)
{
  g_auto (GStrv) of_a = list_named_files (table, a);
  g_auto (GStrv) of_b = list_named_files (table, b);

  return g_strv_equal ((const char *const *) of_a, (const char *const *) of_b);
}

QdInUse *
qd_input_files_mark (const char *const *paths, const QdParamTable *table, gconstpointer params)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) named = list_named_files (table, params);
  g_auto (GStrv) files = NULL;

  for (; paths != NULL && *paths != NULL; paths++)
    {
      g_strv_builder_add (builder, *paths);
      add_sidecars (builder, *paths);
    }
  for (char **path = named; *path != NULL; path++)
    {
      add_if_there (builder, *path);
      add_sidecars (builder, *path);
    }

  /* A coordinate system is a code, or the name of a file that defines one. */
  QD_FOR_EACH_PARAM (spec, table)
    if (g_strcmp0 (spec->metavar, "CRS") == 0)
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
