/* Opens a NetCDF file for reading, or says why it cannot be used. GRIB and Zarr pass for NetCDF,
 * but only qd-netcdf-variable.h can read them. */

#pragma once

#include "qd-input.h"
#include "qd-netcdf-library.h"
#include "qd-store.h"

typedef struct
{
  int id; /* negative once the file has changed and been opened again, by anyone */
  QdFileState state;
  QdStore *store; /* NULL for NetCDF */
} QdNetcdfFile;

/* Opens a local file, never a URL. Loads the library. */
QdNetcdfFile *qd_netcdf_open (const char *path, GError **error);
void qd_netcdf_close (QdNetcdfFile *file);

/* The store that has this @id, or NULL. */
const QdStore *qd_netcdf_find_store (int id);
