/* The functions of netCDF-C for reading. It is loaded on first use: with HDF5 and libcurl behind
 * it, linking it would add some 15 ms to the start of every command.
 *
 * netCDF-C is not thread-safe: hold qd_netcdf_lock () round every call into it or this folder. */

#pragma once

#include <netcdf.h>
#include <netcdf_filter.h>

#include "qd-library.h"

/* clang-format off */
#define QD_NETCDF_FUNCTIONS(X) \
  X (nc_open) X (nc_close) X (nc_strerror) \
  X (nc_inq_grps) X (nc_inq_dimlen) X (nc_inq_dimname) X (nc_inq_var) X (nc_inq_varid) \
  X (nc_inq_varndims) X (nc_inq_var_filter_ids) X (nc_inq_att) X (nc_inq_attname) \
  X (nc_get_att_double) X (nc_get_att_string) X (nc_get_att_text) X (nc_free_string) \
  X (nc_get_vara) X (nc_get_vara_double)

typedef struct { QD_NETCDF_FUNCTIONS (QD_LIBRARY_POINTER) } QdNetcdfFunctions;
/* clang-format on */

/* Filled in by qd_netcdf_load (). */
extern QdNetcdfFunctions netcdf;

gboolean qd_netcdf_load (GError **error);

GRecMutexLocker *qd_netcdf_lock (void);

/* Turns the status of a read into an error. Clear errno before the call that gave it. */
gboolean qd_netcdf_check (int status, GError **error);
