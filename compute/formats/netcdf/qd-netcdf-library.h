/* netCDF-C, loaded at its first call. With HDF5 and libcurl behind it, linking it would add some
 * 15 ms to the start of every command. Where it is missing, every call fails with NC_ENOTBUILT. */

#pragma once

#include <netcdf.h>
#include <netcdf_filter.h>
#include <netcdf_mem.h>

#include "qd-base.h"

/* The library is not thread-safe, and more than one workload calls it. */
extern GRecMutex qd_netcdf_mutex;

/* Also of the libraries behind it. For a missing one, a function that only fails. */
gpointer qd_netcdf_find_function (const char *name);
const char *qd_netcdf_describe_status (int status);

/* After a call, the loader's reason why there is no library; otherwise NULL. */
const char *qd_netcdf_get_load_failure (void);

#define QD_NETCDF(name) ((__typeof__ (name) *) qd_netcdf_find_function (#name))

#define nc_strerror(status) qd_netcdf_describe_status (status)
#define nc_abort(...) QD_NETCDF (nc_abort) (__VA_ARGS__)
#define nc_close(...) QD_NETCDF (nc_close) (__VA_ARGS__)
#define nc_close_memio(...) QD_NETCDF (nc_close_memio) (__VA_ARGS__)
#define nc_create_mem(...) QD_NETCDF (nc_create_mem) (__VA_ARGS__)
#define nc_def_dim(...) QD_NETCDF (nc_def_dim) (__VA_ARGS__)
#define nc_def_var(...) QD_NETCDF (nc_def_var) (__VA_ARGS__)
#define nc_enddef(...) QD_NETCDF (nc_enddef) (__VA_ARGS__)
#define nc_free_string(...) QD_NETCDF (nc_free_string) (__VA_ARGS__)
#define nc_get_att_double(...) QD_NETCDF (nc_get_att_double) (__VA_ARGS__)
#define nc_get_att_string(...) QD_NETCDF (nc_get_att_string) (__VA_ARGS__)
#define nc_get_att_text(...) QD_NETCDF (nc_get_att_text) (__VA_ARGS__)
#define nc_get_vara_double(...) QD_NETCDF (nc_get_vara_double) (__VA_ARGS__)
#define nc_inq_att(...) QD_NETCDF (nc_inq_att) (__VA_ARGS__)
#define nc_inq_attname(...) QD_NETCDF (nc_inq_attname) (__VA_ARGS__)
#define nc_inq_dimlen(...) QD_NETCDF (nc_inq_dimlen) (__VA_ARGS__)
#define nc_inq_dimname(...) QD_NETCDF (nc_inq_dimname) (__VA_ARGS__)
#define nc_inq_format(...) QD_NETCDF (nc_inq_format) (__VA_ARGS__)
#define nc_inq_grps(...) QD_NETCDF (nc_inq_grps) (__VA_ARGS__)
#define nc_inq_type(...) QD_NETCDF (nc_inq_type) (__VA_ARGS__)
#define nc_inq_var(...) QD_NETCDF (nc_inq_var) (__VA_ARGS__)
#define nc_inq_var_filter_ids(...) QD_NETCDF (nc_inq_var_filter_ids) (__VA_ARGS__)
#define nc_inq_varid(...) QD_NETCDF (nc_inq_varid) (__VA_ARGS__)
#define nc_inq_varndims(...) QD_NETCDF (nc_inq_varndims) (__VA_ARGS__)
#define nc_open(...) QD_NETCDF (nc_open) (__VA_ARGS__)
#define nc_put_att_double(...) QD_NETCDF (nc_put_att_double) (__VA_ARGS__)
#define nc_put_att_short(...) QD_NETCDF (nc_put_att_short) (__VA_ARGS__)
#define nc_put_att_text(...) QD_NETCDF (nc_put_att_text) (__VA_ARGS__)
#define nc_put_var1_double(...) QD_NETCDF (nc_put_var1_double) (__VA_ARGS__)
#define nc_put_var_double(...) QD_NETCDF (nc_put_var_double) (__VA_ARGS__)
#define nc_put_vara_double(...) QD_NETCDF (nc_put_vara_double) (__VA_ARGS__)
#define nc_set_fill(...) QD_NETCDF (nc_set_fill) (__VA_ARGS__)
