/* Recognises variables and units by the names and attributes that producers give them.
 * Hold qd_netcdf_lock () round every call. */

#pragma once

#include "qd-flow-metadata.h"
#include "qd-netcdf-variable.h"

/* What a dimension or a coordinate stands for. */
typedef enum
{
  QD_FLOW_X,
  QD_FLOW_Y,
  QD_FLOW_TIME,
  QD_FLOW_LEVEL,
  QD_FLOW_N_ROLES
} QdFlowRole;

/* Whether @text, which may be NULL, has @pattern in any case. The pattern must be a constant. */
gboolean qd_flow_matches (const char *pattern, const char *text);

/* The same for an attribute. */
gboolean
qd_flow_text_matches (const QdVariable *variable, const char *attribute, const char *pattern);

/* Time or level, as the name of a dimension suggests; QD_FLOW_N_ROLES for neither. */
QdFlowRole qd_flow_guess_role (const char *dim_name);

/* Whether levels follow the terrain. */
gboolean qd_flow_is_sigma (const QdVariable *level);
gboolean qd_flow_is_in_radians (const QdVariable *variable);

/* The axes of a projection or of a rotated pole may be called longitude and latitude too. */
gboolean qd_flow_is_projected (const QdVariable *variable);
gboolean qd_flow_is_coordinate (const QdVariable *variable, QdFlowRole role);
gboolean qd_flow_is_lon_or_lat (const QdVariable *variable);

/* Whether @variable is the x or the y of a projection or of a flat map. */
gboolean qd_flow_is_projected_as (const QdVariable *variable, QdFlowRole role);

/* Which way @u points, as the user or else its file says; automatic if neither does. */
QdFlowAxes qd_flow_find_axes (const QdVariable *u, const QdFlowReadParams *params);

/* Whether its last dimension holds both components, as in SCHISM's older files. */
gboolean qd_flow_is_vector (const QdVariable *variable);

/* The size of a variable's unit; NaN if it is of another kind, or if @variable is NULL. */
double qd_flow_get_unit_metres (const QdVariable *variable);
double qd_flow_get_unit_seconds (const QdVariable *variable);

/* The speed of one of @units in m/s; NaN if they are not a speed. */
double qd_flow_parse_speed_units (const char *units);

/* Its units or, failing those, the ones in its long name; NULL without either. */
char *qd_flow_find_speed_units (const QdVariable *variable);
