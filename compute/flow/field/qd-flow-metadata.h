/* What a user can say about files, in place of what would be assumed. */

#pragma once

#include "qd-params.h"

/* Which way the components point. */
typedef enum
{
  QD_FLOW_AXES_AUTO = QD_PARAM_UNSET,
  QD_FLOW_AXES_EARTH,
  QD_FLOW_AXES_GRID,
} QdFlowAxes;

/* Any of the strings may be NULL. */
typedef struct
{
  char *u_name, *v_name, *lon_name, *lat_name;
  int member; /* the index along a dimension that is neither space nor time, or unset */
  int axes;   /* QdFlowAxes */
  char *speed_units, *calendar;
  gboolean keeps_flagged;
} QdFlowReading;
