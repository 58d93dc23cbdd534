#include "qd-library.h"

#include <gmodule.h>

static gboolean
fill_table (const QdLibrary *library, GModule *module)
{
  g_auto (GStrv) names = g_strsplit (library->names, " ", 0);
  gpointer *table = library->table;

  for (int i = 0; *names[i] != '\0'; i++)
    if (!g_module_symbol (module, names[i], &table[i]))
      return FALSE;
  return TRUE;
}

gboolean
qd_library_load (QdLibrary *library, GError **error)
{
  QD_LOCK_SCOPE (&library->lock);
  GModule *module;

  if (library->module != NULL)
    return TRUE;
  if (library->check_memory != NULL && !library->check_memory (error))
    return FALSE;

  module = g_module_open (library->file,
                          library->is_global ? 0 : G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);
  if (module != NULL && library->is_global)
    module = g_module_open (NULL, 0);
  if (module == NULL || !fill_table (library, module))
    return qd_fail (error, QD_ERROR_INPUT, library->failure != NULL ? _ (library->failure) : "%s",
                    g_module_error ());
  if (library->start != NULL && !library->start (error))
    return FALSE;

  library->module = module;
  return TRUE;
}

gpointer
qd_library_find_optional (const QdLibrary *library, const char *name)
{
  gpointer function;

  return g_module_symbol (library->module, name, &function) ? function : NULL;
}
