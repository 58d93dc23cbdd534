#include "qd-netcdf-library.h"

#include <errno.h>

QdNetcdfFunctions netcdf;

static QdLibrary library = {
  QD_NETCDF_FILE,
  QD_NETCDF_FUNCTIONS (QD_LIBRARY_NAME),
  &netcdf,
  .failure = N_ ("NetCDF files need the netCDF library, which cannot be loaded: %s"),
};

gboolean
qd_netcdf_load (GError **error)
{
  return qd_library_load (&library, error);
}

/* netCDF-C stops HDF5 from printing its errors, but only on the first thread that calls it. It can
 * also be built without HDF5. */
static void
silence_hdf5 (void)
{
  int (*set_reporter) (gint64 stack, gpointer function, gpointer data) =
      qd_library_find_optional (&library, "H5Eset_auto2");

  if (set_reporter != NULL)
    set_reporter (0, NULL, NULL);
}

GRecMutexLocker *
qd_netcdf_lock (void)
{
  static GRecMutex mutex;
  GRecMutexLocker *locker = g_rec_mutex_locker_new (&mutex);

  if (qd_netcdf_load (NULL))
    silence_hdf5 ();
  return locker;
}

gboolean
qd_netcdf_check (int status, GError **error)
{
  /* HDF5 gives one code for all its failures, but leaves the system's in errno. */
  const int code = status > 0 ? status : status == NC_ENOMEM ? ENOMEM : errno;

  if (status == NC_NOERR)
    return TRUE;
  if (code == ENOMEM)
    return qd_fail (error, QD_ERROR_MEMORY, _ ("There is not enough memory to read the file."));
  if (status == NC_ENOTBUILT)
    return qd_fail (
        error, QD_ERROR_INPUT,
        _ ("The netCDF library of this machine was built without support for this kind of file."));
  if (status == NC_ENOTNC)
    return qd_fail (error, QD_ERROR_INPUT, _ ("This is not a NetCDF file."));
  if (status == EACCES || status == EPERM || code == EIO || code == ESTALE || code == EMFILE
      || code == ENFILE || code == ENOLCK || code == EWOULDBLOCK)
    return qd_fail (error, QD_ERROR_INPUT, _ ("The file cannot be read: %s."), g_strerror (code));
  return qd_fail (error, QD_ERROR_INPUT, _ ("The file is damaged or cut short (%s)."),
                  netcdf.nc_strerror (status));
}
