/* Places on the Earth, as degrees and as vectors from its centre. For vectors neither the date line
 * nor a pole is special. */

#pragma once

#include "qd-extent.h"

#define QD_EARTH_RADIUS_KM 6371.0

typedef struct
{
  double longitude, latitude;
} QdLonLat;

typedef struct
{
  double x, y, z;
} QdVector3;

static inline QdVector3
qd_vector_at (double longitude, double latitude)
{
  const double lambda = longitude * QD_RADIANS_PER_DEGREE, phi = latitude * QD_RADIANS_PER_DEGREE;

  return (QdVector3){ cos (phi) * cos (lambda), cos (phi) * sin (lambda), sin (phi) };
}

static inline QdLonLat
qd_vector_to_degrees (QdVector3 v)
{
  return (QdLonLat){ atan2 (v.y, v.x) / QD_RADIANS_PER_DEGREE,
                     atan2 (v.z, sqrt (v.x * v.x + v.y * v.y)) / QD_RADIANS_PER_DEGREE };
}

static inline double
qd_vector_dot (QdVector3 a, QdVector3 b)
{
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

/* @a + @factor @b */
static inline QdVector3
qd_vector_add (QdVector3 a, double factor, QdVector3 b)
{
  return (QdVector3){ a.x + factor * b.x, a.y + factor * b.y, a.z + factor * b.z };
}

static inline QdVector3
qd_vector_cross (QdVector3 a, QdVector3 b)
{
  return (QdVector3){ a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x };
}

static inline QdVector3
qd_vector_normalise (QdVector3 v)
{
  return qd_vector_add ((QdVector3){ 0 }, 1 / sqrt (qd_vector_dot (v, v)), v);
}

static inline double
qd_vector_distance (QdVector3 a, QdVector3 b)
{
  const QdVector3 gap = qd_vector_add (a, -1, b);

  return sqrt (qd_vector_dot (gap, gap));
}

/* What a map lies on. A flat one, whose coordinates are metres in no known system, is laid on a
 * sphere so large that it spans a degree round 0°, 0°. Lengths there are true to 0.004%, so only
 * what users type and read has to know that it is flat. */
typedef struct
{
  gboolean is_flat;
  double radius_m;
  double x_m, y_m; /* of a flat map, at 0°, 0° */
} QdGround;

#define QD_EARTH ((QdGround){ .radius_m = 1000 * QD_EARTH_RADIUS_KM })

/* For a flat map of @metres. */
static inline QdGround
qd_ground_fit (const QdExtent *metres)
{
  return (QdGround){ TRUE,
                     MAX (qd_extent_width (metres), qd_extent_height (metres))
                         / QD_RADIANS_PER_DEGREE,
                     (metres->x_min + metres->x_max) / 2, (metres->y_min + metres->y_max) / 2 };
}

/* From the two numbers that users know a place by: degrees on the Earth, metres on a flat map. */
static inline QdLonLat
qd_ground_find_place (const QdGround *ground, double x, double y)
{
  const double per_metre = 1 / (ground->radius_m * QD_RADIANS_PER_DEGREE);

  return ground->is_flat
             ? (QdLonLat){ (x - ground->x_m) * per_metre, (y - ground->y_m) * per_metre }
             : (QdLonLat){ x, y };
}

/* Back to those numbers. */
static inline QdLonLat
qd_ground_get_coordinates (const QdGround *ground, QdLonLat place)
{
  const double metres = ground->radius_m * QD_RADIANS_PER_DEGREE;

  return ground->is_flat ? (QdLonLat){ ground->x_m + place.longitude * metres,
                                       ground->y_m + place.latitude * metres }
                         : place;
}
