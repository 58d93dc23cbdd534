/* A curvilinear grid: rows and columns of nodes that lie anywhere on the sphere. */

#pragma once

#include "qd-extent.h"

typedef struct
{
  double x, y, z;
} QdFlowVector;

typedef struct
{
  double longitude, latitude;
} QdFlowLonLat;

/* A fractional column and row; NaN for none. */
typedef struct
{
  float x, y;
} QdFlowSpot;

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

typedef struct
{
  int columns, rows;
  gint32 (*points)[3]; /* unit vectors in fixed point, good to a centimetre; zero where not known */
  gboolean is_periodic; /* the first column follows the last */
  gboolean is_closed;   /* that, or the last columns repeat the first */
  gboolean is_complete; /* every node's place is known */
  double spacing,
      fine_spacing; /* degrees of arc between nodes: typically, and in the finer parts */

  /* An even grid of longitudes and latitudes over the mesh, on which it is drawn. */
  QdExtent extent;
  QdSize atlas_size;
  QdFlowSpot *atlas; /* where each node of that grid lies in the mesh; rows from the south */
} QdFlowMesh;

/* The coordinates are given row by row, and are NaN where they are not known. */
QdFlowMesh *qd_flow_mesh_new (const double *longitudes,
                              const double *latitudes,
                              int columns,
                              int rows,
                              GError **error);
void qd_flow_mesh_free (QdFlowMesh *mesh);

gboolean qd_flow_mesh_matches (const QdFlowMesh *mesh,
                               const double *longitudes,
                               const double *latitudes,
                               int columns,
                               int rows);

/* Fails further than half a cell from the mesh. */
gboolean qd_flow_mesh_locate (const QdFlowMesh *mesh,
                              double longitude,
                              double latitude,
                              double *x,
                              double *y);

/* Radians from east, anticlockwise, to the direction in which the columns are counted. */
double qd_flow_mesh_get_heading (const QdFlowMesh *mesh, int column, int row);

/* 1 where the rows are counted anticlockwise from that direction, -1 where clockwise, 0 if unknown.
 */
int qd_flow_mesh_get_handedness (const QdFlowMesh *mesh, int column, int row);

static inline gboolean
qd_flow_mesh_has_edge (const QdFlowMesh *mesh)
{
  return mesh->is_complete && !mesh->is_closed;
}

/* QdFlowLonLat round that edge, half a cell beyond the outer nodes. */
GArray *qd_flow_mesh_trace_edge (const QdFlowMesh *mesh);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdFlowMesh, qd_flow_mesh_free)
