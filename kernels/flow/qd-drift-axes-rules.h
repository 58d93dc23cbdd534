/* Finds a particle's place on the sphere and among the nodes of a regular grid. Angles are measured
 * from the grid's middle, so a float resolves the cells of a harbour as well as an ocean's. */

#ifndef QD_DRIFT_AXES_RULES_H
#define QD_DRIFT_AXES_RULES_H

#include "qd-flow-cell-rules.h"
#include "qd-flow-lens.h"

typedef struct
{
  int32_t x, y, z;
} QdDriftPoint;

typedef struct
{
  float x, y, z;
} QdDriftVector;

/* Which way east and north point at a place. */
typedef struct
{
  float sin_longitude, cos_longitude, sin_latitude, cos_latitude;
} QdDriftFrame;

typedef struct
{
  int32_t nodes, cells;   /* as many of each if the axis is periodic */
  int32_t table;          /* where its QdDriftCell start; -1 if it is even */
  float first, per_angle; /* of an even one, in radians */
  float low, high;        /* the fractional indices at which the grid ends */
} QdDriftAxis;

typedef struct
{
  float first, per_angle;
} QdDriftCell;

/* The particles' sphere is turned so that the grid's middle has longitude 0. */
typedef struct
{
  QdDriftAxis x, y;
  QdDriftPoint middle;
  float sine, cosine; /* of its latitude */
} QdDriftAxes;

/* On the Earth's axis any longitude will do. */
QD_FN QdDriftFrame
qd_drift_find_frame (QdDriftPoint point)
{
  const float x = ((float) point.x + 1e-3f) * (1.0f / QD_FLOW_RADIUS),
              y = (float) point.y * (1.0f / QD_FLOW_RADIUS);
  const float square = x * x + y * y, per_axial = qd_flow_fine_rsqrt (square);
  const QdDriftFrame frame = { y * per_axial, x * per_axial,
                               (float) point.z * (1.0f / QD_FLOW_RADIUS), square * per_axial };

  return frame;
}

/* In radians, and to a float's relative precision near 0. The polynomial is a fit of the arcsine.
 */
QD_FN float
qd_drift_find_angle (float sine, float cosine)
{
  const float s = QD_MAX (sine, -sine), c = QD_MAX (cosine, -cosine);
  const float t = QD_MIN (s, c), q = t * t, r = q * q;
  const float high = (0.0391615409f + q * 0.0598924765f) + r * (q * 0.100086641f - 0.0535271116f);
  const float octant = t + t * q * ((0.166654205f + q * 0.0754556048f) + r * high);
  const float quadrant = s > c ? 1.57079633f - octant : octant;
  const float half_turn = cosine < 0.0f ? 3.14159265f - quadrant : quadrant;

  return sine < 0.0f ? -half_turn : half_turn;
}

/* This and the row are fractional indices or, on an uneven axis, still angles. */
QD_FN float
qd_drift_find_column (QdDriftAxes axes, QdDriftFrame frame)
{
  return (qd_drift_find_angle (frame.sin_longitude, frame.cos_longitude) - axes.x.first)
         * axes.x.per_angle;
}

/* The sine of the angle from the middle is made of exact differences. A stage of a Runge-Kutta step
 * lies a little above the sphere, which the scale undoes. */
QD_FN float
qd_drift_find_row (QdDriftAxes axes, QdDriftPoint point, QdDriftFrame frame)
{
  const float rest = 1.0f - frame.cos_longitude, up = frame.sin_latitude, out = frame.cos_latitude;
  const float outward = (float) (point.x - axes.middle.x) * (1.0f / QD_FLOW_RADIUS)
                        + 0.5f * out * (rest * rest + frame.sin_longitude * frame.sin_longitude);
  const float upward = (float) (point.z - axes.middle.z) * (1.0f / QD_FLOW_RADIUS);
  const float scale = 1.5f - 0.5f * (out * out + up * up);
  const float angle = qd_drift_find_angle (scale * (upward * axes.cosine - outward * axes.sine),
                                           scale * (out * axes.cosine + up * axes.sine));

  return (angle - axes.y.first) * axes.y.per_angle;
}

QD_FN float
qd_drift_search_axis (QdDriftAxis axis, QD_GLOBAL const QdFlowPoint *tables, float angle)
{
  QD_GLOBAL const QdDriftCell *cells = (QD_GLOBAL const QdDriftCell *) tables + axis.table;
  int32_t low = 0;

  for (int32_t n = axis.cells; n > 1; n -= n >> 1)
    low += cells[low + (n >> 1)].first <= angle ? n >> 1 : 0;
  return (float) low + (angle - cells[low].first) * cells[low].per_angle;
}

/* From fractional indices. Returns the nearest node, or -1 off the grid. */
QD_FN int32_t
qd_drift_make_stencil (QdDriftAxes axes, float x, float y, QdFlowStencil *stencil)
{
  const float across = QD_CLAMP (x, 0.0f, (float) axes.x.cells),
              up = QD_CLAMP (y, 0.0f, (float) axes.y.cells);
  const int32_t left = QD_MIN ((int32_t) across, axes.x.cells - 1),
                right = left + 1 == axes.x.nodes ? 0 : left + 1;
  const int32_t row = QD_MIN ((int32_t) up, axes.y.cells - 1), below = row * axes.x.nodes,
                above = below + axes.x.nodes;
  const float s = across - (float) left, t = up - (float) row;
  const int is_inside =
      (x >= axes.x.low) & (x <= axes.x.high) & (y >= axes.y.low) & (y <= axes.y.high);
  const int32_t nearest = (s < 0.5f ? left : right) + (t < 0.5f ? below : above);
  const QdFlowStencil made = { { below + left, below + right, above + left, above + right },
                               { (1.0f - s) * (1.0f - t), s * (1.0f - t), (1.0f - s) * t, s * t } };

  *stencil = made;
  return is_inside ? nearest : -1;
}

#endif
