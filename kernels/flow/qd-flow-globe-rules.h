/* Resampling a field to the globe or a polar map. As in the other rules, floats are only
 * added and multiplied, so that every backend gives the same bits. */

#ifndef QD_FLOW_GLOBE_RULES_H
#define QD_FLOW_GLOBE_RULES_H

#include "qd-flow-lens.h"

/* A table of the grid's fractional index at even steps of longitude or latitude. */
typedef struct
{
  int32_t first,
      intervals; /* where it starts in the array of tables, and one less than its length */
  float origin;  /* turns at its start, from the view's meridian or the equator */
  float scale;   /* intervals in a turn */
  int32_t nodes, is_periodic;
} QdFlowIndexTable;

typedef struct
{
  int32_t first_row;                    /* of the picture, at the top of the plane */
  float centre_x, centre_y, per_radius; /* pixels; the centre of a polar map is its pole */
  float sine, cosine;                   /* of the latitude there */
  int32_t is_polar;
  QdFlowIndexTable x, y;
} QdFlowSphere;

/* Longitude counts from the view's meridian. */
typedef struct
{
  float longitude, latitude; /* turns; the latitude is 1 off the globe */
  float sin_longitude, cos_longitude, sin_latitude, cos_latitude;
} QdFlowPlace;

/* The angle in turns. Within an octant, its offset from the middle is small enough for the series
 * of the arcsine. */
QD_FN float
qd_flow_find_angle (float sine, float cosine)
{
  const float s = QD_MAX (sine, -sine), c = QD_MAX (cosine, -cosine);
  const float t = QD_MIN (s, c) * 0.92387953f - QD_MAX (s, c) * 0.38268343f, q = t * t;
  const float series =
      1.0f
      + q
            * (0.16666667f
               + q
                     * (0.075f
                        + q * (0.04464286f + q * (0.03038194f + q * (0.02237216f + q * 0.0198f)))));
  const float octant = 0.0625f + t * series * 0.15915494f;
  const float quadrant = s > c ? 0.25f - octant : octant;
  const float half_turn = cosine < 0.0f ? 0.5f - quadrant : quadrant;

  return sine < 0.0f ? -half_turn : half_turn;
}

QD_FN QdFlowPlace
qd_flow_find_place (QdFlowResampling plane, QdFlowSphere sphere, int32_t x, int32_t y)
{
  const float across = ((float) x - sphere.centre_x) * sphere.per_radius;
  const float along = (sphere.centre_y - (float) (y + sphere.first_row)) * sphere.per_radius;
  const float square = 1.0f - across * across - along * along;
  const float safe = sphere.is_polar ? 0.25f * (5.0f - square) : QD_MAX (square, 1e-12f);
  const float root = qd_flow_fine_rsqrt (safe);

  /* A polar map's point is moved to where the globe would show it, even from behind. */
  const float shrink = sphere.is_polar ? root * root : 1.0f;
  const float right = across * shrink, up = along * shrink;
  const float depth = sphere.is_polar ? 2.0f * shrink - 1.0f : safe * root;
  const float forward = depth * sphere.cosine - up * sphere.sine + 1e-12f;
  const float axial = forward * forward + right * right + 1e-30f,
              per_axial = qd_flow_fine_rsqrt (axial);
  const int is_shown = ((square > 0.0f) | sphere.is_polar) & (QD_MIN (x, y) >= QD_FLOW_BORDER)
                       & (QD_MIN (plane.width - x, plane.height - y) > QD_FLOW_BORDER);
  QdFlowPlace place = { 0.0f,
                        0.0f,
                        right * per_axial,
                        forward * per_axial,
                        depth * sphere.sine + up * sphere.cosine,
                        axial * per_axial };
  const float latitude = qd_flow_find_angle (place.sin_latitude, place.cos_latitude);

  place.longitude = qd_flow_find_angle (place.sin_longitude, place.cos_longitude);
  place.latitude = is_shown ? latitude : 1.0f;
  return place;
}

/* Catmull-Rom weights at @at intervals along a table. */
QD_FN void
qd_flow_look_up_tap (QdFlowIndexTable table,
                     QD_GLOBAL const float *tables,
                     float at,
                     QdFlowTap *tap)
{
  const int32_t interval = qd_flow_quantise (at, 0.0f, (float) (table.intervals - 1));
  const float low = tables[table.first + interval];

  qd_flow_set_tap (tap, low + (tables[table.first + interval + 1] - low) * (at - (float) interval),
                   table.nodes, table.is_periodic);
}

/* Off the grid the node is dry. */
QD_FN QdFlowNode
qd_flow_sample_place (QdFlowResampling resampling,
                      QdFlowSphere sphere,
                      QD_GLOBAL const QdFlowNode *nodes,
                      QD_GLOBAL const float *tables,
                      QdFlowPlace place)
{
  const float turns = place.longitude - sphere.x.origin;
  const float x = (turns < 0.0f ? turns + 1.0f : turns) * sphere.x.scale,
              y = (place.latitude - sphere.y.origin) * sphere.y.scale;
  const QdFlowNode dry = { 0.0f, 0.0f, 0.0f, 0.0f };
  QdFlowTap column = { { 0 } }, row = column;

  if (y < 0.0f || y > (float) sphere.y.intervals
      || (!sphere.x.is_periodic && x > (float) sphere.x.intervals))
    return dry;
  qd_flow_look_up_tap (sphere.x, tables, x, &column);
  qd_flow_look_up_tap (sphere.y, tables, y, &row);
  return qd_flow_interpolate (nodes, resampling.grid_columns, column, row);
}

/* The current is projected with the ground that it runs over. */
QD_FN uint32_t
qd_flow_make_globe_cell (QdFlowSphere sphere,
                         QdFlowPlace place,
                         QdFlowNode node,
                         uint32_t texel,
                         int32_t x,
                         int32_t y)
{
  const float inward = node.north * (sphere.is_polar ? sphere.sine : place.sin_latitude);
  const float right = node.east * place.cos_longitude - inward * place.sin_longitude;
  const float backward = node.east * place.sin_longitude + inward * place.cos_longitude;
  const uint32_t row = (uint32_t) (y + sphere.first_row) << 16;

  return qd_flow_make_cell (
      texel, right, backward * sphere.sine + node.north * place.cos_latitude * sphere.cosine,
      qd_flow_noise (x, x + 1, row, row + 0x10000));
}

QD_FN void
qd_flow_resample_globe_pixel (QdFlowResampling resampling,
                              QdFlowSphere sphere,
                              QD_GLOBAL const QdFlowNode *nodes,
                              QD_GLOBAL const float *tables,
                              int32_t x,
                              int32_t y,
                              QD_GLOBAL uint32_t *cell,
                              QD_GLOBAL uint32_t *texel)
{
  const QdFlowPlace place = qd_flow_find_place (resampling, sphere, x, y);
  const QdFlowNode node = qd_flow_sample_place (resampling, sphere, nodes, tables, place);
  const uint32_t flat = qd_flow_make_texel (resampling, node);

  *texel = flat;
  *cell = qd_flow_make_globe_cell (sphere, place, node, flat, x, y);
}

#endif
