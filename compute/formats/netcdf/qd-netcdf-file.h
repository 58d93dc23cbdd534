/* Opens a NetCDF file for reading, or says why it cannot be used. */

#pragma once

#include "qd-input.h"
#include "qd-netcdf-library.h"

typedef struct
{
  int id; /* negative once the file has changed and been opened again, by anyone */
  QdFileState state;
} QdNetcdfFile;

/* Opens a local file, never a URL. Loads the library. */
QdNetcdfFile *qd_netcdf_open (const char *path, GError **error);
void qd_netcdf_close (QdNetcdfFile *file);
