/* The projections of the sphere: from places to a plane and back.
 *
 * A cylindrical one shows an extent of its plane, whose x is the longitude. An azimuthal one has a
 * centre and a zoom instead, and its plane is measured in radii from that centre. */

#pragma once

#include "qd-sphere.h"

typedef enum
{
  QD_PROJECTION_MAP, /* longitude and latitude, or planar coordinates, as they are */
  QD_PROJECTION_MERCATOR,
  QD_PROJECTION_POLAR, /* stereographic, about the pole that is nearer to the centre */
  QD_PROJECTION_GLOBE, /* orthographic */
} QdProjectionKind;

typedef struct
{
  QdProjectionKind kind;
  QdLonLat centre;
  double zoom;     /* at 1 the picture's shorter side spans two radii, so a globe just fits */
  double meridian; /* that is upright on a polar map */
} QdProjection;

static inline gboolean
qd_projection_is_azimuthal (const QdProjection *projection)
{
  return projection->kind >= QD_PROJECTION_POLAR;
}

/* 1 for the north pole and -1 for the south pole. */
static inline double
qd_projection_get_pole (const QdProjection *projection)
{
  return projection->centre.latitude < 0 ? -1 : 1;
}

/* x to the right, y up, and a z that is negative behind the globe. */
QdVector3 qd_projection_project (const QdProjection *projection, QdLonLat place);

/* The reverse. Fails off the globe, or beyond a pole of the map. */
gboolean
qd_projection_unproject (const QdProjection *projection, double x, double y, QdLonLat *place);

/* Where a region of @degrees lies in the plane of a cylindrical projection. */
QdExtent qd_projection_project_extent (QdProjectionKind kind, QdExtent degrees);

/* The coordinate system of a projection other than the map, as PROJ reads it. Moves @extent from
 * the plane into its metres. */
char *qd_projection_describe_crs (const QdProjection *projection, QdExtent *extent);
