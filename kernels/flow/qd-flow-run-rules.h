/* Resampling a mesh or a curvilinear grid to a picture. The CPU runs along a row, and finds each
 * pixel from the one before. A device finds the middle of each block of pixels first, and the
 * pixels from there. What is found does not depend on the way there, so both give the same bits. */

#ifndef QD_FLOW_RUN_RULES_H
#define QD_FLOW_RUN_RULES_H

#include "qd-flow-cell-rules.h"
#include "qd-flow-lens.h"

#define QD_FLOW_BLOCK 16

#define QD_FLOW_OFF_GRID (-2.0f)

/* The water fades out over this many pixels beyond a mesh. That smooths its edge, and keeps a river
 * in sight however thin it is. */
#define QD_FLOW_FRINGE 1.5f

typedef struct
{
  QdFlowCells cells;
  QdFlowLens lens;
  int32_t left, top;         /* the pixel of the picture at the plane's first corner */
  uint32_t noise_x, noise_y; /* what the noise counts the picture's first pixel as */
  int32_t period;            /* the picture's width if it wraps round, else 0 */
} QdFlowSampling;

/* A run of pixels, and how far the search along it has come. */
typedef struct
{
  QdFlowCells cells;
  QD_GLOBAL const QdFlowPoint *tables;
  QD_GLOBAL const QdFlowNode *nodes;
  QD_GLOBAL const uint8_t *marks; /* of a mesh's triangles */

  float fringe;     /* on the sphere */
  int32_t is_aimed; /* one east and one north serve the whole block */
  QdFlowFrame frame;
  QdFlowHit hit;
  float clearance; /* nothing is within reach of places this near to the frame's */

  int32_t is_even; /* a curvilinear grid's index grows by the same step at each pixel */
  QdFlowVector start, step;
} QdFlowRun;

/* What a device keeps of a run that has come to the middle of a block. */
typedef struct
{
  int32_t triangle, is_even;
  QdFlowVector start, step;
  float clearance;
} QdFlowSeed;

/* The tag says whether the picture shows a place there. */
QD_FN QdFlowPoint
qd_flow_get_spot_point (QdFlowSpot spot)
{
  const QdFlowPoint point = { spot.x, spot.y, spot.z, spot.is_shown };

  return point;
}

/* Moves the run's hit to @point, or to the nearest point of the grid within the fringe. */
QD_FN int
qd_flow_move_run (QdFlowRun *run, QdFlowPoint point)
{
  const QdFlowPoint last = run->frame.point;
  QdFlowHit *hit = &run->hit;
  const int was_outside = hit->gap > 0.0f;

  if (!point.tag
      || (run->clearance > 0.0f
          && qd_flow_measure_gap (point, last, last) < run->clearance * run->clearance))
    return 0;

  if (!run->is_aimed)
    run->frame = qd_flow_get_frame (point);
  run->frame.point = point;
  run->clearance = 0.0f;

  /* On a side, the tree decides between the triangles. */
  if (qd_flow_walk (run->cells, run->tables, &run->frame, hit) && hit->shares[0] != 0.0f
      && hit->shares[1] != 0.0f && hit->shares[2] != 0.0f)
    return 1;

  /* To look for the point alone is much quicker, as long as it is inside. */
  for (int is_wide = was_outside; is_wide < 2; is_wide++)
    if (qd_flow_search (run->cells, run->tables, &run->frame, is_wide ? run->fringe : 0.0f, 0, hit))
      return 1;

  run->clearance = 0.95f * hit->gap * qd_flow_rsqrt (hit->gap) - 1.1f * run->fringe;
  hit->triangle = -1;
  return 0;
}

/* Linear between the wet corners. The wetness is the share of the pixel that water covers. */
QD_FN QdFlowNode
qd_flow_sample_mesh (QdFlowRun *run, QdFlowPoint point)
{
  const QdFlowCells cells = run->cells;
  const float fringe = run->fringe;
  const QdFlowNode dry = { 0.0f, 0.0f, 0.0f, 0.0f };
  QdFlowNode sum = dry;
  QdFlowVector slope = { 0.0f, 0.0f };
  QdFlowHit hit;
  float scale, cover = 1.0f;

  if (!qd_flow_move_run (run, point))
    return dry;

  /* A dry face that touches a wet one has the fringe of that one. */
  hit = run->hit;
  if (cells.has_face_values && (run->marks[hit.triangle] & QD_FLOW_DRY_FACE)
      && (run->nodes[hit.nodes[0]].wetness + run->nodes[hit.nodes[1]].wetness
                  + run->nodes[hit.nodes[2]].wetness
              == 0.0f
          || !qd_flow_search (cells, run->tables, &run->frame, fringe, run->marks, &hit)))
    return dry;

  scale = qd_flow_reciprocal (hit.shares[0] + hit.shares[1] + hit.shares[2]);
  QD_UNROLL
  for (int k = 0; k < 3; k++)
    {
      const float weight = hit.shares[k] * scale;
      QdFlowNode node = run->nodes[hit.nodes[k]];

      if (qd_flow_is_polar (run->frame.point))
        node = qd_flow_turn (node, qd_flow_find_turn (run->frame.point, run->tables[hit.nodes[k]]));
      sum.east += weight * node.east;
      sum.north += weight * node.north;
      sum.wetness += weight * node.wetness;
      sum.scalar += weight * node.scalar;
    }

  /* Between wet and dry nodes the water ends where the wetness is a half. */
  if (sum.wetness < 0.5f)
    {
      const QdFlowVector *corners = hit.corners;
      const float area = qd_flow_cross (qd_flow_along (corners[1], -1.0f, corners[0]),
                                        qd_flow_along (corners[2], -1.0f, corners[0]));

      QD_UNROLL
      for (int k = 0; k < 3; k++)
        slope = qd_flow_along (slope, run->nodes[hit.nodes[k]].wetness,
                               qd_flow_along (corners[(k + 1) % 3], -1.0f, corners[(k + 2) % 3]));
      hit.gap += (0.5f - sum.wetness) * (0.5f - sum.wetness) * area
                 * (area * qd_flow_reciprocal (qd_flow_dot (slope, slope) + 1.0f));
    }
  if (hit.gap > 0.0f)
    cover -= hit.gap * qd_flow_rsqrt (hit.gap) * qd_flow_reciprocal (fringe);
  sum.wetness = sum.wetness > 0.0f && cover > 0.0f ? cover : 0.0f;
  return sum;
}

/* The fractional column and row of a curvilinear grid at @point, or QD_FLOW_OFF_GRID. */
QD_FN QdFlowVector
qd_flow_find_index (QdFlowRun *run, QdFlowPoint point)
{
  const int32_t stride = run->cells.columns + 2;
  QdFlowVector index = { QD_FLOW_OFF_GRID, QD_FLOW_OFF_GRID };

  if (qd_flow_move_run (run, point))
    {
      const int32_t row = run->hit.nodes[0] / stride;

      index = qd_flow_get_offset (&run->hit);
      index.x += (float) (run->hit.nodes[0] - row * stride - 1);
      index.y += (float) (row - 1);

      /* The cells of the rim are half as wide. */
      if (!run->cells.is_periodic)
        index.x = 0.5f * (index.x + QD_CLAMP (index.x, 0.0f, (float) (run->cells.columns - 1)));
      index.y = 0.5f * (index.y + QD_CLAMP (index.y, 0.0f, (float) (run->cells.rows - 1)));
    }
  return index;
}

/* For the block whose middle pixel is at @middle. */
QD_FN void
qd_flow_aim_run (QdFlowRun *run, QdFlowLens lens, QdFlowPoint middle)
{
  const QdFlowPoint cleared = run->frame.point;

  run->frame = qd_flow_get_frame (middle);
  run->frame.point = cleared;
  run->is_aimed = middle.tag && lens.step_x * QD_FLOW_BLOCK < 0.1f;
  run->fringe = QD_FLOW_FRINGE * QD_FLOW_RADIUS * lens.step_y
                * (lens.kind == QD_FLOW_LENS_MERCATOR ? run->frame.north[2] : 1.0f);
}

/* Takes the points of a block's first, middle and last pixel. Along most blocks the index of a
 * curvilinear grid changes evenly, to within a fifth of a pixel, so that these stand for all. */
QD_FN void
qd_flow_start_block (QdFlowRun *run,
                     QdFlowLens lens,
                     QdFlowPoint first,
                     QdFlowPoint middle,
                     QdFlowPoint last)
{
  const QdFlowVector zero = { 0.0f, 0.0f };
  QdFlowVector half_way = zero, end = zero, bend;

  qd_flow_aim_run (run, lens, middle);
  run->is_even = run->cells.columns > 0;
  for (int i = 0; i < 3 && run->is_even; i++)
    {
      run->start = half_way;
      half_way = end;
      end = qd_flow_find_index (run, i == 0 ? first : i == 1 ? middle : last);
      run->is_even = end.x != QD_FLOW_OFF_GRID && run->hit.gap == 0.0f;
    }
  run->step =
      qd_flow_along (zero, 1.0f / (QD_FLOW_BLOCK - 1), qd_flow_along (end, -1.0f, run->start));
  bend =
      qd_flow_along (qd_flow_along (run->start, 0.5f * QD_FLOW_BLOCK, run->step), -1.0f, half_way);
  run->is_even &= 25.0f * qd_flow_dot (bend, bend) <= qd_flow_dot (run->step, run->step);
}

/* Of the block's pixel @i, which is at @point. */
QD_FN QdFlowVector
qd_flow_get_index (QdFlowRun *run, int32_t i, QdFlowPoint point)
{
  return run->is_even ? qd_flow_along (run->start, (float) i, run->step)
                      : qd_flow_find_index (run, point);
}

QD_FN QdFlowNode
qd_flow_sample_index (const QdFlowRun *run, QdFlowVector index)
{
  const QdFlowNode dry = { 0.0f, 0.0f, 0.0f, 0.0f };
  QdFlowTap column = { { 0 } }, row = column;

  if (index.x == QD_FLOW_OFF_GRID)
    return dry;
  qd_flow_set_tap (&column, index.x, run->cells.columns, run->cells.is_periodic);
  qd_flow_set_tap (&row, index.y, run->cells.rows, 0);
  return qd_flow_interpolate (run->nodes, run->cells.columns, column, row);
}

/* The cell and the texel at (@x, @y) of the plane. Its border is dry. */
QD_FN void
qd_flow_store_pixel (QdFlowResampling plane,
                     QdFlowSampling sampling,
                     int32_t x,
                     int32_t y,
                     QdFlowSpot spot,
                     QdFlowNode node,
                     QD_GLOBAL uint32_t *cell,
                     QD_GLOBAL uint32_t *texel)
{
  const int is_inside = (QD_MIN (x, y) >= QD_FLOW_BORDER)
                        & (QD_MIN (plane.width - x, plane.height - y) > QD_FLOW_BORDER);
  const int32_t column = x + sampling.left, period = sampling.period;
  const uint32_t left = sampling.noise_x + column
                        + (column < 0         ? period
                           : column >= period ? -period
                                              : 0),
                 top = (sampling.noise_y + y + sampling.top) << 16;
  const uint32_t flat = qd_flow_make_texel (plane, node), kept = is_inside ? flat : 0x8880;

  *texel = kept;
  *cell = qd_flow_make_cell (kept, qd_flow_go_right (spot, node.east, node.north),
                             qd_flow_go_up (spot, node.east, node.north),
                             qd_flow_noise (left, left + 1, top, top + 0x10000));
}

/* Of the pixel at (@x, @y) of the plane. */
QD_FN QdFlowPoint
qd_flow_find_point (QdFlowSampling sampling, int32_t x, int32_t y)
{
  return qd_flow_get_spot_point (
      qd_flow_find_spot (sampling.lens, (float) (x + sampling.left), (float) (y + sampling.top)));
}

/* The block that starts at (@x, @y) of the plane. */
QD_FN void
qd_flow_start_block_at (QdFlowRun *run, QdFlowSampling sampling, int32_t x, int32_t y)
{
  qd_flow_start_block (run, sampling.lens, qd_flow_find_point (sampling, x, y),
                       qd_flow_find_point (sampling, x + QD_FLOW_BLOCK / 2, y),
                       qd_flow_find_point (sampling, x + QD_FLOW_BLOCK - 1, y));
}

/* @cells and @texels are the plane's. */
QD_FN void
qd_flow_resample_cells_pixel (QdFlowResampling plane,
                              QdFlowSampling sampling,
                              QdFlowRun *run,
                              int32_t x,
                              int32_t y,
                              QD_GLOBAL uint32_t *cells,
                              QD_GLOBAL uint32_t *texels)
{
  const int32_t at = y * plane.width + x;
  const QdFlowSpot spot =
      qd_flow_find_spot (sampling.lens, (float) (x + sampling.left), (float) (y + sampling.top));
  const QdFlowPoint point = qd_flow_get_spot_point (spot);
  const QdFlowNode node =
      run->cells.columns == 0
          ? qd_flow_sample_mesh (run, point)
          : qd_flow_sample_index (run, qd_flow_get_index (run, x % QD_FLOW_BLOCK, point));

  qd_flow_store_pixel (plane, sampling, x, y, spot, node, cells + at, texels + at);
}

#endif
