#include "qd-netcdf-library.h"

#include <gmodule.h>

GRecMutex qd_netcdf_mutex;

static char *load_failure;

static gpointer
load (gpointer unused)
{
  GModule *library = g_module_open (QD_NETCDF_LIBRARY, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);

  if (library == NULL)
    load_failure = g_strdup (g_module_error ());
  return library;
}

static int
fail (void)
{
  return NC_ENOTBUILT;
}

gpointer
qd_netcdf_find_function (const char *name)
{
  static GOnce once = G_ONCE_INIT;
  GModule *library = g_once (&once, load, NULL);
  gpointer function;

  return library != NULL && g_module_symbol (library, name, &function) ? function : (gpointer) fail;
}

const char *
qd_netcdf_get_load_failure (void)
{
  return load_failure;
}

const char *
qd_netcdf_describe_status (int status)
{
  if (qd_netcdf_find_function ("nc_strerror") == (gpointer) fail)
    return _ ("the netCDF library is not installed");
  return QD_NETCDF (nc_strerror) (status);
}
