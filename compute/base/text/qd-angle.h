/* Longitudes and latitudes as people write them: 51°42′30″N, W 10 06.5, 10.1E, −3°30′. */

#pragma once

#include "qd-base.h"

typedef enum
{
  QD_ANGLE_NONE,
  QD_ANGLE_SIGNED, /* has a degree sign, but no hemisphere */
  QD_ANGLE_LONGITUDE,
  QD_ANGLE_LATITUDE,
} QdAngleKind;

/* Parses a whole string into @degrees east or north, with a decimal point or comma. A plain number
 * is no angle, nor is one with both a sign and a hemisphere. */
QdAngleKind qd_angle_parse (const char *text, double *degrees);
