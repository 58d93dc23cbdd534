/* What a file's variables mean, judged by the names and attributes that producers give them.
 * Hold qd_netcdf_lock () round every call. */

#pragma once

#include "qd-flow-metadata.h"
#include "qd-netcdf-variable.h"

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

/* Whether @text, which may be NULL, has @pattern in any case. The pattern must be a constant. */
gboolean qd_flow_matches (const char *pattern, const char *text);

/* The same for an attribute. */
gboolean qd_flow_says (const QdVariable *variable, const char *attribute, const char *pattern);

/* Time or level, as the name of a dimension suggests; QD_N_ROLES for neither. */
QdRole qd_flow_guess_role (const char *dim_name);

/* Whether levels follow the terrain. */
gboolean qd_flow_is_sigma (const QdVariable *level);
gboolean qd_flow_is_in_radians (const QdVariable *variable);
gboolean qd_flow_is_coordinate (const QdVariable *variable, QdRole role);

/* The speed of one of @units in m/s; NaN if they are not a speed. */
double qd_flow_parse_speed_units (const char *units);

/* The same for a length, in metres. */
double qd_flow_parse_length_units (const char *units);

/* The same for a time, in seconds. */
double qd_flow_parse_duration_units (const char *units);

/* Its units or, failing those, the ones in its long name; NULL without either. */
char *qd_flow_find_speed_units (const QdVariable *variable);
