/* What a file's variables mean, judged by the names and attributes that producers give them. */

#pragma once

#include "qd-netcdf.h"

typedef enum
{
  QD_ROLE_X,
  QD_ROLE_Y,
  QD_ROLE_TIME,
  QD_ROLE_LEVEL,
  QD_N_ROLES
} QdRole;

/* Finds the eastward and the northward current. Either name may be NULL. */
gboolean qd_flow_find_components (const GPtrArray *variables,
                                  const char *u_name,
                                  const char *v_name,
                                  const QdVariable *components[2],
                                  GError **error);

gboolean qd_flow_is_coordinate (const QdVariable *variable, QdRole role);

/* The speed of one of @units in m/s; NaN if they are not a speed. */
double qd_flow_parse_speed_units (const char *units);
