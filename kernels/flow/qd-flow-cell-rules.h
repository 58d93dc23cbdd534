/* Locating a place on a mesh or a curvilinear grid, for the host and the devices.
 *
 * Both are cut into triangles. A walk leads from the last triangle to a place nearby, and a tree of
 * boxes finds any other. Triangles are measured in the plane that touches the sphere at the place.
 * Two that share a side compute the same number for it, so that nothing falls between them.
 *
 * The tables are one array of points:
 *
 *   nodes      of a curvilinear grid with a rim half a cell wide; each is tagged with its cell
 *   boxes      a low and a high point for each node of the tree, whose children are 2n and 2n + 1
 *   triangles  of a mesh: three nodes, anticlockwise, then the triangle across from each, or -1
 *   faces      of a mesh: the face of each triangle
 *   centres    of a mesh's faces */

#ifndef QD_FLOW_CELL_RULES_H
#define QD_FLOW_CELL_RULES_H

#include "qd-flow-rules.h"

#define QD_FLOW_RADIUS 0x1p30f
#define QD_FLOW_MAX_WALK 24

/* Nearer to a pole than this, east and north differ too much between nodes to be added as they
 * are. It is the sine of 80°. */
#define QD_FLOW_POLAR 0.9848f

/* The tags of a curvilinear grid's cells. Where a grid closes on itself, cells may overlap. No walk
 * ends in those, so that the tree alone decides. It takes a rim cell only if no other holds the
 * place. */
#define QD_FLOW_NO_CELL 0
#define QD_FLOW_RIM_CELL 1
#define QD_FLOW_SEAM_CELL 2
#define QD_FLOW_TRUE_CELL 3

/* The marks of a mesh's triangles. */
#define QD_FLOW_DRY_FACE 1
#define QD_FLOW_OPEN 2 /* it has a side on an open boundary */

/* A unit vector in fixed point. It is zero for a node whose place is not known. */
typedef struct __attribute__ ((aligned (16)))
{
  int32_t x, y, z, tag;
} QdFlowPoint;

typedef struct
{
  int32_t boxes, triangles, faces, centres; /* where each table starts */
  int32_t n_leaves;
  int32_t columns, rows, is_periodic; /* of a curvilinear grid; 0 for a mesh */
  int32_t has_face_values;
  float handedness; /* -1 if the triangles run clockwise, else 1 */
} QdFlowCells;

typedef struct
{
  float x, y;
} QdFlowVector;

/* The nodes that give a place its value. */
typedef struct
{
  int32_t index[4];
  float weight[4];
  QdFlowVector turn[4]; /* the cosine and the sine of the angle from east here to east there */
} QdFlowStencil;

/* The plane that touches the sphere at a point. */
typedef struct
{
  QdFlowPoint point;
  float east[2], north[3];
} QdFlowFrame;

/* A triangle as seen from a place. */
typedef struct
{
  int32_t triangle, nodes[3];
  QdFlowVector corners[3];
  float shares[3]; /* the corners' weights, times twice the area */
  int32_t beyond;  /* the corner opposite the side that the place lies furthest beyond */
  float gap;       /* the square of the distance */
} QdFlowHit;

/* 1 / x to the precision of a float. The devices' own differ in their last bits. */
QD_FN float
qd_flow_reciprocal (float x)
{
  float y = qd_bits_to_float (0x7EF311C7u - qd_float_to_bits (x));

  y *= 2.0f - x * y;
  y *= 2.0f - x * y;
  return y * (2.0f - x * y);
}

QD_FN float
qd_flow_dot (QdFlowVector a, QdFlowVector b)
{
  return a.x * b.x + a.y * b.y;
}

QD_FN float
qd_flow_cross (QdFlowVector a, QdFlowVector b)
{
  return a.x * b.y - a.y * b.x;
}

/* @a + @factor @b */
QD_FN QdFlowVector
qd_flow_along (QdFlowVector a, float factor, QdFlowVector b)
{
  const QdFlowVector sum = { a.x + factor * b.x, a.y + factor * b.y };

  return sum;
}

/* The direction of a point's meridian. The quarter gives a pole one. */
QD_FN QdFlowVector
qd_flow_get_meridian (QdFlowPoint point)
{
  const float x = (float) point.x + 0.25f, y = (float) point.y,
              scale = qd_flow_rsqrt (x * x + y * y);
  const QdFlowVector meridian = { x * scale, y * scale };

  return meridian;
}

QD_FN QdFlowFrame
qd_flow_get_frame (QdFlowPoint point)
{
  const QdFlowVector out = qd_flow_get_meridian (point);
  const float sine = (float) point.z * (1.0f / QD_FLOW_RADIUS),
              cosine =
                  ((float) point.x * out.x + (float) point.y * out.y) * (1.0f / QD_FLOW_RADIUS);
  const QdFlowFrame frame = { point, { -out.y, out.x }, { -sine * out.x, -sine * out.y, cosine } };

  return frame;
}

/* How far east and north @point lies. */
QD_FN QdFlowVector
qd_flow_flatten (const QdFlowFrame *frame, QdFlowPoint point)
{
  const float x = (float) (int32_t) ((uint32_t) point.x - frame->point.x),
              y = (float) (int32_t) ((uint32_t) point.y - frame->point.y),
              z = (float) (int32_t) ((uint32_t) point.z - frame->point.z);
  const QdFlowVector flat = { x * frame->east[0] + y * frame->east[1],
                              x * frame->north[0] + y * frame->north[1] + z * frame->north[2] };

  return flat;
}

QD_FN int
qd_flow_is_polar (QdFlowPoint point)
{
  const int32_t limit = (int32_t) (QD_FLOW_POLAR * QD_FLOW_RADIUS);

  return (point.z > limit) | (point.z < -limit);
}

QD_FN QdFlowVector
qd_flow_find_turn (QdFlowPoint here, QdFlowPoint there)
{
  QdFlowVector turn = { 1.0f, 0.0f };

  if (qd_flow_is_polar (here))
    {
      const QdFlowVector a = qd_flow_get_meridian (here), b = qd_flow_get_meridian (there);

      turn.x = qd_flow_dot (a, b);
      turn.y = here.z > 0 ? qd_flow_cross (a, b) : qd_flow_cross (b, a);
    }
  return turn;
}

QD_FN QdFlowNode
qd_flow_turn (QdFlowNode node, QdFlowVector turn)
{
  const QdFlowNode turned = { node.east * turn.x - node.north * turn.y,
                              node.east * turn.y + node.north * turn.x, node.wetness, node.scalar };

  return turned;
}

/* Where the value at @index of a field lies. */
QD_FN QdFlowPoint
qd_flow_get_point (QdFlowCells cells, QD_GLOBAL const QdFlowPoint *tables, int32_t index)
{
  return tables[cells.columns > 0       ? index + index / cells.columns * 2 + cells.columns + 3
                : cells.has_face_values ? cells.centres + index
                                        : index];
}

QD_FN int32_t
qd_flow_get_face (QdFlowCells cells, QD_GLOBAL const QdFlowPoint *tables, int32_t triangle)
{
  return ((QD_GLOBAL const int32_t *) (tables + cells.faces))[triangle];
}

QD_FN int32_t
qd_flow_get_tag (QdFlowCells cells, QD_GLOBAL const QdFlowPoint *tables, int32_t triangle)
{
  return cells.columns > 0 ? tables[triangle >> 1].tag : QD_FLOW_TRUE_CELL;
}

/* A curvilinear cell is cut from its first corner to the opposite one. */
QD_FN int32_t
qd_flow_get_corner (QdFlowCells cells, QD_GLOBAL const QdFlowPoint *tables, int32_t triangle, int k)
{
  const int32_t step = k + (triangle & 1);

  if (cells.columns == 0)
    return ((QD_GLOBAL const int32_t *) (tables + cells.triangles))[6 * triangle + k];
  return (triangle >> 1) + (k == 0 ? 0 : (step < 3) + (step > 1) * (cells.columns + 2));
}

/* The triangle across from corner @k, or -1. */
QD_FN int32_t
qd_flow_get_across (QdFlowCells cells, QD_GLOBAL const QdFlowPoint *tables, int32_t triangle, int k)
{
  const int32_t row = 2 * (cells.columns + 2);

  if (cells.columns == 0)
    return qd_flow_get_corner (cells, tables, triangle, 3 + k);
  return triangle
         + (triangle & 1 ? (k == 0 ? row - 1 : 2 * k - 5) : (k == 2 ? 1 - row : 3 - 2 * k));
}

/* Gives a hit the shares of its corners, and returns whether they hold the place. */
QD_FN int
qd_flow_share (QdFlowCells cells, QdFlowHit *hit)
{
  uint32_t bits[3], most;

  /* As bits, the most negative share is the greatest, and takes no branch to find. Adding zero
   * turns -0 into 0. */
  QD_UNROLL
  for (int k = 0; k < 3; k++)
    {
      hit->shares[k] =
          cells.handedness * qd_flow_cross (hit->corners[(k + 1) % 3], hit->corners[(k + 2) % 3])
          + 0.0f;
      bits[k] = qd_float_to_bits (hit->shares[k]);
    }
  most = QD_MAX (bits[0], bits[1]);
  most = QD_MAX (most, bits[2]);
  hit->beyond = (most != bits[0]) * (1 + (most != bits[1]));
  return (int32_t) most > 0;
}

/* Returns whether the triangle holds the frame's point. */
QD_FN int
qd_flow_measure (QdFlowCells cells,
                 QD_GLOBAL const QdFlowPoint *tables,
                 const QdFlowFrame *frame,
                 int32_t triangle,
                 QdFlowHit *hit)
{
  hit->triangle = triangle;
  hit->gap = 0.0f;
  QD_UNROLL
  for (int k = 0; k < 3; k++)
    {
      hit->nodes[k] = qd_flow_get_corner (cells, tables, triangle, k);
      hit->corners[k] = qd_flow_flatten (frame, tables[hit->nodes[k]]);
    }
  return qd_flow_share (cells, hit);
}

/* Moves the hit of a triangle that misses the place to the nearest point on its sides. */
QD_FN void
qd_flow_approach (QdFlowHit *hit)
{
  hit->gap = 1e30f;
  QD_UNROLL
  for (int k = 0; k < 3; k++)
    {
      const QdFlowVector a = hit->corners[k],
                         side = qd_flow_along (hit->corners[(k + 1) % 3], -1.0f, a);
      const float foot =
                      -qd_flow_dot (a, side) * qd_flow_reciprocal (qd_flow_dot (side, side) + 1.0f),
                  t = QD_CLAMP (foot, 0.0f, 1.0f);
      const QdFlowVector nearest = qd_flow_along (a, t, side);
      const float gap = qd_flow_dot (nearest, nearest);

      if (gap < hit->gap)
        {
          hit->gap = gap;
          hit->shares[k] = 1.0f - t;
          hit->shares[(k + 1) % 3] = t;
          hit->shares[(k + 2) % 3] = 0.0f;
        }
    }
}

/* Goes from hit->triangle, which may be -1, across the side that the place lies furthest beyond.
 * If it fails, the hit is that of the last triangle on the way. */
QD_FN int
qd_flow_walk (QdFlowCells cells,
              QD_GLOBAL const QdFlowPoint *tables,
              const QdFlowFrame *frame,
              QdFlowHit *hit)
{
  for (int32_t next = hit->triangle, step = 0;
       step < QD_FLOW_MAX_WALK && next >= 0
       && qd_flow_get_tag (cells, tables, next) == QD_FLOW_TRUE_CELL;
       step++)
    {
      if (qd_flow_measure (cells, tables, frame, next, hit))
        return 1;
      next = qd_flow_get_across (cells, tables, next, hit->beyond);
    }
  return 0;
}

/* A @point a little off the sphere, brought back to it and so into the boxes. */
QD_FN QdFlowPoint
qd_flow_normalise (QdFlowPoint point)
{
  const int64_t x = point.x, y = point.y, z = point.z;
  const float excess = (float) (x * x + y * y + z * z - ((int64_t) 1 << 60)) * 0x1p-61f;

  point.x -= (int32_t) ((float) point.x * excess);
  point.y -= (int32_t) ((float) point.y * excess);
  point.z -= (int32_t) ((float) point.z * excess);
  return point;
}

/* The square of the distance from @point to the box from @low to @high. */
QD_FN float
qd_flow_measure_gap (QdFlowPoint point, QdFlowPoint low, QdFlowPoint high)
{
  const float x = (float) ((uint32_t) QD_MAX (low.x, point.x) - QD_MIN (high.x, point.x)),
              y = (float) ((uint32_t) QD_MAX (low.y, point.y) - QD_MIN (high.y, point.y)),
              z = (float) ((uint32_t) QD_MAX (low.z, point.z) - QD_MIN (high.z, point.z));

  return x * x + y * y + z * z;
}

/* Finds the triangle that holds the place or else, roughly, the nearest one within @reach. With
 * @marks, dry faces are left out. If there is none, the hit keeps its triangle, and its gap is
 * one within which there is none either. */
QD_FN int
qd_flow_search (QdFlowCells cells,
                QD_GLOBAL const QdFlowPoint *tables,
                const QdFlowFrame *frame,
                float reach,
                QD_GLOBAL const uint8_t *marks,
                QdFlowHit *best)
{
  const QdFlowPoint point = qd_flow_normalise (frame->point);
  float limit = reach * reach, clearance = 1e30f;
  int32_t node = 1, is_found = 0;

  do
    {
      const QdFlowPoint low = tables[cells.boxes + 2 * node],
                        high = tables[cells.boxes + 2 * node + 1];
      const float gap = qd_flow_measure_gap (point, low, high);

      if (gap > limit)
        clearance = QD_MIN (clearance, gap);
      else if (node < cells.n_leaves)
        {
          node *= 2;
          continue;
        }

      /* A leaf's tags are its first triangle, and how many rows of how many triangles it has. */
      for (int32_t j = 0; gap <= limit && j < high.tag >> 16; j++)
        for (int32_t i = 0; i < (high.tag & 0xFFFF); i++)
          {
            const int32_t triangle = low.tag + j * 2 * (cells.columns + 2) + i,
                          tag = qd_flow_get_tag (cells, tables, triangle);
            QdFlowHit hit;

            if (tag == QD_FLOW_NO_CELL || (marks && (marks[triangle] & QD_FLOW_DRY_FACE)))
              continue;
            if (!qd_flow_measure (cells, tables, frame, triangle, &hit))
              {
                if (limit == 0.0f)
                  continue;
                qd_flow_approach (&hit);
                clearance = QD_MIN (clearance, hit.gap);
                if (hit.gap >= limit)
                  continue;
              }
            *best = hit;
            if (hit.gap == 0.0f && tag != QD_FLOW_RIM_CELL)
              return 1;

            /* Only a clearly nearer one will do, or thousands within reach would all be tried. */
            limit = QD_MAX (0.9f * hit.gap - 0.005f * reach * reach, 0.0f);
            is_found = 1;
          }

      /* On to the sibling, or to that of the first ancestor that has one left. */
      node++;
      node >>= (qd_float_to_bits ((float) (node & -node)) >> 23) - 127;
    }
  while (node > 1);

  best->gap = is_found ? best->gap : clearance;
  return is_found;
}

/* Where a hit lies in its curvilinear cell, from 0 to 1 each way, if the cell were a
 * parallelogram. */
QD_FN QdFlowVector
qd_flow_get_offset (const QdFlowHit *hit)
{
  const float *shares = hit->shares;
  const float scale = qd_flow_reciprocal (shares[0] + shares[1] + shares[2]);
  const QdFlowVector offset = { (shares[1] + (hit->triangle & 1 ? 0.0f : shares[2])) * scale,
                                (shares[2] + (hit->triangle & 1 ? shares[1] : 0.0f)) * scale };

  return offset;
}

/* The same for the cell's true shape: Newton's method undoes the bilinear map. */
QD_FN QdFlowVector
qd_flow_refine_offset (QdFlowCells cells,
                       QD_GLOBAL const QdFlowPoint *tables,
                       const QdFlowFrame *frame,
                       const QdFlowHit *hit)
{
  QD_GLOBAL const QdFlowPoint *low = tables + hit->nodes[0], *high = low + cells.columns + 2;
  const QdFlowVector a = hit->corners[0], d = qd_flow_flatten (frame, high[0]);
  const QdFlowVector bottom = qd_flow_along (qd_flow_flatten (frame, low[1]), -1.0f, a),
                     top = qd_flow_along (qd_flow_flatten (frame, high[1]), -1.0f, d);
  const QdFlowVector left = qd_flow_along (d, -1.0f, a), twist = qd_flow_along (top, -1.0f, bottom);
  QdFlowVector at = qd_flow_get_offset (hit);

  for (int i = 0; i < 2; i++)
    {
      const QdFlowVector across = qd_flow_along (bottom, at.y, twist),
                         up = qd_flow_along (left, at.x, twist);
      const QdFlowVector miss = qd_flow_along (qd_flow_along (a, at.x, bottom), at.y, up);
      const float area = qd_flow_cross (across, up),
                  scale = area * cells.handedness > 1.0f ? qd_flow_reciprocal (area) : 0.0f;
      const float x = at.x - qd_flow_cross (miss, up) * scale,
                  y = at.y - qd_flow_cross (across, miss) * scale;

      at.x = QD_CLAMP (x, 0.0f, 1.0f);
      at.y = QD_CLAMP (y, 0.0f, 1.0f);
    }
  return at;
}

QD_FN void
qd_flow_find_weights (QdFlowCells cells,
                      QD_GLOBAL const QdFlowPoint *tables,
                      const QdFlowFrame *frame,
                      const QdFlowHit *hit,
                      float weights[4])
{
  const float scale = qd_flow_reciprocal (hit->shares[0] + hit->shares[1] + hit->shares[2]);
  const QdFlowVector none = { 0.0f, 0.0f };
  const QdFlowVector at =
      cells.columns > 0 ? qd_flow_refine_offset (cells, tables, frame, hit) : none;

  QD_UNROLL
  for (int k = 0; k < 4; k++)
    weights[k] = cells.columns > 0 ? (k % 2 ? at.x : 1.0f - at.x) * (k / 2 ? at.y : 1.0f - at.y)
                 : cells.has_face_values ? (float) (k == 0)
                 : k < 3                 ? hit->shares[k % 3] * scale
                                         : 0.0f;
}

QD_FN void
qd_flow_make_stencil (QdFlowCells cells,
                      QD_GLOBAL const QdFlowPoint *tables,
                      const QdFlowFrame *frame,
                      const QdFlowHit *hit,
                      QdFlowStencil *stencil)
{
  const QdFlowVector none = { 1.0f, 0.0f };

  qd_flow_find_weights (cells, tables, frame, hit, stencil->weight);
  QD_UNROLL
  for (int k = 0; k < 4; k++)
    {
      if (cells.columns > 0)
        {
          const int32_t row = hit->nodes[0] / (cells.columns + 2) - 1 + k / 2,
                        column = hit->nodes[0] % (cells.columns + 2) - 1 + k % 2;

          stencil->index[k] = QD_CLAMP (row, 0, cells.rows - 1) * cells.columns
                              + qd_flow_wrap (column, cells.columns, cells.is_periodic);
        }
      else
        stencil->index[k] = cells.has_face_values ? qd_flow_get_face (cells, tables, hit->triangle)
                                                  : hit->nodes[k % 3];

      /* A face keeps its own numbers, unless it is so near a pole that they would mislead. */
      stencil->turn[k] = qd_flow_is_polar (frame->point) ? qd_flow_find_turn (
                             frame->point, qd_flow_get_point (cells, tables, stencil->index[k]))
                                                         : none;
      if (cells.has_face_values && stencil->turn[k].x > 0.999f)
        stencil->turn[k] = none;
    }
}

/* @hint is the triangle of a place nearby, or -1. It becomes that of @point or, where this fails
 * outside the grid, the one by which the way there leaves the grid. */
QD_FN int
qd_flow_locate (QdFlowCells cells,
                QD_GLOBAL const QdFlowPoint *tables,
                QdFlowPoint point,
                int32_t *hint,
                QdFlowStencil *stencil)
{
  const QdFlowFrame frame = qd_flow_get_frame (point);
  QdFlowHit hit = { *hint };
  const int is_inside = qd_flow_walk (cells, tables, &frame, &hit)
                        || qd_flow_search (cells, tables, &frame, 0.0f, 0, &hit);

  if (is_inside)
    qd_flow_make_stencil (cells, tables, &frame, &hit, stencil);
  *hint = hit.triangle;
  return is_inside;
}

#endif
