/* Places on the Earth, as degrees and as vectors from its centre. For vectors neither the date line
 * nor a pole is special. */

#pragma once

#include "qd-extent.h"

#define QD_FLOW_EARTH_RADIUS_KM 6371.0

typedef struct
{
  double longitude, latitude;
} QdFlowLonLat;

typedef struct
{
  double x, y, z;
} QdFlowVector;

static inline QdFlowVector
qd_flow_vector_at (double longitude, double latitude)
{
  const double lambda = longitude * QD_RADIANS_PER_DEGREE, phi = latitude * QD_RADIANS_PER_DEGREE;

  return (QdFlowVector){ cos (phi) * cos (lambda), cos (phi) * sin (lambda), sin (phi) };
}

static inline QdFlowLonLat
qd_flow_vector_to_degrees (QdFlowVector v)
{
  return (QdFlowLonLat){ atan2 (v.y, v.x) / QD_RADIANS_PER_DEGREE,
                         atan2 (v.z, sqrt (v.x * v.x + v.y * v.y)) / QD_RADIANS_PER_DEGREE };
}

static inline double
qd_flow_vector_dot (QdFlowVector a, QdFlowVector b)
{
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

/* @a + @factor @b */
static inline QdFlowVector
qd_flow_vector_add (QdFlowVector a, double factor, QdFlowVector b)
{
  return (QdFlowVector){ a.x + factor * b.x, a.y + factor * b.y, a.z + factor * b.z };
}

static inline QdFlowVector
qd_flow_vector_cross (QdFlowVector a, QdFlowVector b)
{
  return (QdFlowVector){ a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x };
}

static inline QdFlowVector
qd_flow_vector_normalise (QdFlowVector v)
{
  return qd_flow_vector_add ((QdFlowVector){ 0 }, 1 / sqrt (qd_flow_vector_dot (v, v)), v);
}

static inline double
qd_flow_vector_distance (QdFlowVector a, QdFlowVector b)
{
  const QdFlowVector gap = qd_flow_vector_add (a, -1, b);

  return sqrt (qd_flow_vector_dot (gap, gap));
}
