/* What a file's variables mean, judged by the names and attributes that producers give them. */

#pragma once

#include "qd-flow-reading.h"
#include "qd-netcdf.h"

/* A dimension of levels that are counted from the sea floor. */
#define QD_FLOW_ROMS_LEVELS "s_rho"

typedef enum
{
  QD_ROLE_X,
  QD_ROLE_Y,
  QD_ROLE_TIME,
  QD_ROLE_LEVEL,
  QD_N_ROLES
} QdRole;

/* The eastward (0) or the northward (1) current alone: @name or, if that is NULL, the likeliest. */
const QdVariable *
qd_flow_find_component (const GPtrArray *variables, int component, const char *name);

/* Finds a pair, each in its own @variables, which may be the same. Either name may be NULL. */
gboolean qd_flow_find_components (GPtrArray *const variables[2],
                                  const char *u_name,
                                  const char *v_name,
                                  const QdVariable *components[2],
                                  GError **error);

/* Which way @u says that it points; auto if it does not say. */
QdFlowAxes qd_flow_find_axes (const QdVariable *u, gboolean is_staggered);

gboolean qd_flow_is_coordinate (const QdVariable *variable, QdRole role);

/* The speed of one of @units in m/s; NaN if they are not a speed. */
double qd_flow_parse_speed_units (const char *units);

/* The same for a length, in metres. */
double qd_flow_parse_length_units (const char *units);

/* "Ocean currents", unless @u says that it is something else. */
const char *qd_flow_name_subject (const QdVariable *u);
