#include "qd-flow-lattice.h"

/* A node's wetness stays at least this far from the half that marks the coast. */
#define COAST_MARGIN 0.05f

/* How many nodes the cubic interpolation of a picture reaches. */
#define REACH 2

static inline QdFlowNode *
node_at (const QdFlowLattice *lattice, int column, int row)
{
  return &lattice->nodes[qd_flow_lattice_index (lattice, column, row)];
}

QdFlowTap
qd_flow_make_tap (double at, int count, gboolean is_periodic)
{
  const double t = at - floor (at), s = 1 - t;
  QdFlowTap tap = { .weight = { -t * s * s / 2, 1 + t * t * (1.5 * t - 2.5),
                                1 + s * s * (1.5 * s - 2.5), -s * t * t / 2 } };

  if (isnan (at))
    return (QdFlowTap){ 0 };
  for (int i = 0; i < 4; i++)
    tap.index[i] = qd_flow_fold ((int) floor (at) - 1 + i, count, is_periodic);
  return tap;
}

QdFlowNode
qd_flow_lattice_sample (const QdFlowLattice *lattice, const QdFlowStencil *stencil)
{
  double east = 0, north = 0, scalar = 0, total = 0, scalar_total = 0;
  int heaviest = 0;

  for (int k = 0; k < 4; k++)
    {
      const QdFlowNode node = qd_flow_turn (lattice->nodes[stencil->index[k]], stencil->turn[k]);
      const double weight = qd_flow_is_wet (&node) ? stencil->weight[k] : 0;

      heaviest = stencil->weight[k] >= stencil->weight[heaviest] ? k : heaviest;
      east += weight * node.east;
      north += weight * node.north;
      total += weight;
      if (qd_flow_lattice_has_scalar (lattice, stencil->index[k]))
        {
          scalar += weight * node.scalar;
          scalar_total += weight;
        }
    }

  if (!qd_flow_is_wet (&lattice->nodes[stencil->index[heaviest]]))
    return QD_FLOW_NO_CURRENT;
  return (QdFlowNode){ east / total, north / total, 1,
                       qd_flow_lattice_has_scalar (lattice, stencil->index[heaviest])
                           ? scalar / scalar_total
                           : NAN };
}

guint8
qd_flow_lattice_sample_marks (const QdFlowLattice *lattice, double x, double y)
{
  double gap = 0, no_scalar = 0;
  int left, bottom;

  if (isnan (x + y))
    return 0;

  left = floor (x);
  bottom = floor (y);
  for (int row = bottom; row <= bottom + 1; row++)
    for (int column = left; column <= left + 1; column++)
      {
        const guint8 mark = lattice->marks[qd_flow_lattice_index (lattice, column, row)];
        const double weight = (1 - fabs (x - column)) * (1 - fabs (y - row));

        gap += (mark & QD_FLOW_GAP) != 0 ? weight : 0;
        no_scalar += (mark & QD_FLOW_NO_SCALAR) != 0 ? weight : 0;
      }
  return (gap >= 0.5) * QD_FLOW_GAP | (no_scalar >= 0.5) * QD_FLOW_NO_SCALAR;
}

/* Gives a node the scalar of those near it, so that no false colour bleeds into theirs. */
static void
fill_scalar (QdFlowLattice *lattice, int column, int row, double fallback)
{
  double sum = 0, total = 0;

  for (int j = -REACH; j <= REACH; j++)
    for (int i = -REACH; i <= REACH; i++)
      {
        const gsize at = qd_flow_lattice_index (lattice, column + i, row + j);
        const double square = i * i + j * j;

        if (qd_flow_lattice_has_scalar (lattice, at))
          {
            sum += lattice->nodes[at].scalar / (square * square);
            total += 1 / (square * square);
          }
      }
  node_at (lattice, column, row)->scalar = total > 0 ? sum / total : fallback;
}

/* The mark that a node takes from its neighbours across the edge of the water. A wet one is a gap
 * if the dry ones all are. A dry one has no scalar if any of the wet ones has none. */
static guint8
find_mark_across (const QdFlowLattice *lattice, int column, int row, gboolean is_wet)
{
  guint8 all = 0xFF, any = 0;

  for (int i = 0; i < 9; i++)
    {
      const gsize at = qd_flow_lattice_index (lattice, column + i % 3 - 1, row + i / 3 - 1);

      if (qd_flow_is_wet (&lattice->nodes[at]) != is_wet)
        {
          all &= lattice->marks[at];
          any |= lattice->marks[at];
        }
    }
  return is_wet ? all & any & QD_FLOW_GAP : any & QD_FLOW_NO_SCALAR;
}

/* The edge of the water is drawn between a wet node and a dry one, so both need the mark. Beside a
 * gap that keeps the edge from being drawn as a coast. */
void
qd_flow_lattice_spread_marks (QdFlowLattice *lattice, guint8 kinds, double fallback)
{
  for (int row = 0; row < lattice->rows; row++)
    for (int column = 0; column < lattice->columns; column++)
      {
        const gsize at = (gsize) row * lattice->columns + column;
        const gboolean is_wet = qd_flow_is_wet (&lattice->nodes[at]);

        if (is_wet && (lattice->marks[at] & QD_FLOW_NO_SCALAR) != 0)
          fill_scalar (lattice, column, row, fallback);
        if (kinds & (is_wet ? QD_FLOW_GAP : QD_FLOW_NO_SCALAR))
          lattice->marks[at] |= find_mark_across (lattice, column, row, is_wet);
      }
}

/* 1 for each wet node, with a margin of REACH all round so that neighbours need no checks. */
typedef struct
{
  guint8 *bytes;
  gssize stride;
} Mask;

static inline const guint8 *
mask_at (const Mask *mask, int column, int row)
{
  return mask->bytes + (row + REACH) * mask->stride + column + REACH;
}

static Mask
make_mask (const QdFlowLattice *lattice)
{
  const gssize stride = lattice->columns + 2 * REACH;
  guint8 *bytes = g_malloc_n (lattice->rows + 2 * REACH, stride);

#pragma omp parallel for num_threads(qd_flow_lattice_get_threads(lattice))
  for (int row = -REACH; row < lattice->rows + REACH; row++)
    for (int column = -REACH; column < lattice->columns + REACH; column++)
      bytes[(row + REACH) * stride + column + REACH] =
          qd_flow_is_wet (node_at (lattice, column, row));
  return (Mask){ bytes, stride };
}

/* The wetness of a node: the blurred mask, whose contour at one half is a smooth coast. Where the
 * blur would put a lone node on the wrong side of that, its value is reflected back. */
static float
blur_mask (const guint8 *wet, gssize stride)
{
  const float side = *wet ? 1 : -1;
  int blurred = 0;

  for (int j = -1; j <= 1; j++)
    blurred += (j == 0 ? 2 : 1) * (wet[j * stride - 1] + 2 * wet[j * stride] + wet[j * stride + 1]);
  return 0.5f + side * (COAST_MARGIN + fabsf (side * (blurred / 16.0f - 0.5f) - COAST_MARGIN));
}

/* Gives a dry node the values of the wet ones near it, so that interpolation up to the coast draws
 * on water only. */
static void
extend_current (QdFlowLattice *lattice, const Mask *mask, int column, int row)
{
  QdFlowNode *node = node_at (lattice, column, row);
  float east = 0, north = 0, scalar = 0, total = 0;

  for (int j = -REACH; j <= REACH; j++)
    {
      const guint8 *wet = mask_at (mask, column, row + j);

      if (memcmp (wet - REACH, (guint8[2 * REACH + 1]){ 0 }, 2 * REACH + 1) == 0)
        continue;
      for (int i = -REACH; i <= REACH; i++)
        if (wet[i])
          {
            const QdFlowNode *other = node_at (lattice, column + i, row + j);
            const float square = i * i + j * j, weight = 1 / (square * square);

            east += weight * other->east;
            north += weight * other->north;
            scalar += weight * other->scalar;
            total += weight;
          }
    }

  if (total > 0)
    *node = (QdFlowNode){ east / total, north / total, node->wetness, scalar / total };
}

void
qd_flow_lattice_shape_coast (QdFlowLattice *lattice)
{
  const Mask mask = make_mask (lattice);

#pragma omp parallel for schedule(dynamic, 16) num_threads(qd_flow_lattice_get_threads(lattice))
  for (int row = 0; row < lattice->rows; row++)
    for (int column = 0; column < lattice->columns; column++)
      {
        const guint8 *wet = mask_at (&mask, column, row);

        node_at (lattice, column, row)->wetness = blur_mask (wet, mask.stride);
        if (!*wet)
          extend_current (lattice, &mask, column, row);
      }
  g_free (mask.bytes);
}

/* (∂v/∂λ − ∂(u cos φ)/∂φ) / (R cos φ), by differences that stay in the water. */
static float
measure_vorticity (const QdFlowLattice *lattice,
                   const QdFlowGrid *grid,
                   const double *cosines,
                   int column,
                   int row)
{
  const double *x = grid->x.degrees, *y = grid->y.degrees;
  const int left = qd_flow_fold (column - qd_flow_is_wet (node_at (lattice, column - 1, row)),
                                 lattice->columns, lattice->is_periodic);
  const int right = qd_flow_fold (column + qd_flow_is_wet (node_at (lattice, column + 1, row)),
                                  lattice->columns, lattice->is_periodic);
  const int below = MAX (row - qd_flow_is_wet (node_at (lattice, column, row - 1)), 0);
  const int above =
      MIN (row + qd_flow_is_wet (node_at (lattice, column, row + 1)), lattice->rows - 1);
  double curl = 0;

  if (left != right)
    curl += (node_at (lattice, right, row)->north - node_at (lattice, left, row)->north)
            / qd_longitude_from (x[right] - x[left], 0);
  if (below != above)
    curl -= (node_at (lattice, column, above)->east * cosines[above]
             - node_at (lattice, column, below)->east * cosines[below])
            / (y[above] - y[below]);
  return curl
         / (QD_RADIANS_PER_DEGREE * grid->ground.radius_m * MAX (cosines[row], 1e-3)
            * QD_FLOW_VORTICITY_UNIT);
}

void
qd_flow_lattice_fill_vorticity (QdFlowLattice *lattice, const QdFlowGrid *grid)
{
  g_autofree double *cosines = g_new (double, lattice->rows);

  for (int row = 0; row < lattice->rows; row++)
    cosines[row] = cos (grid->y.degrees[row] * QD_RADIANS_PER_DEGREE);

#pragma omp parallel for num_threads(qd_flow_lattice_get_threads(lattice))
  for (int row = 0; row < lattice->rows; row++)
    for (int column = 0; column < lattice->columns; column++)
      if (qd_flow_is_wet (node_at (lattice, column, row)))
        node_at (lattice, column, row)->scalar =
            measure_vorticity (lattice, grid, cosines, column, row);
}

double
qd_flow_lattice_blend (QdFlowLattice *blend,
                       const QdFlowLattice *from,
                       const QdFlowLattice *to,
                       float amount)
{
  float max_square = 0;

  /* A blend has the marks of both. */
  if (from->marks != NULL || to->marks != NULL)
    blend->marks = g_malloc (qd_flow_lattice_count (blend));

#pragma omp parallel for reduction(max : max_square) num_threads(qd_flow_lattice_get_threads(blend))
  for (gsize i = 0; i < qd_flow_lattice_count (blend); i++)
    {
      const QdFlowNode a = from->nodes[i], b = to->nodes[i];

      /* Where only one of the two has water, as at an ice edge, it alone has the current. */
      const float share = qd_flow_is_wet (&a) == qd_flow_is_wet (&b) ? amount : qd_flow_is_wet (&b);

      blend->nodes[i] =
          (QdFlowNode){ a.east + share * (b.east - a.east), a.north + share * (b.north - a.north),
                        a.wetness + amount * (b.wetness - a.wetness),
                        a.scalar + share * (b.scalar - a.scalar) };
      if (blend->marks != NULL)
        blend->marks[i] =
            (from->marks != NULL ? from->marks[i] : 0) | (to->marks != NULL ? to->marks[i] : 0);
      if (qd_flow_is_wet (&blend->nodes[i]))
        max_square = MAX (max_square, blend->nodes[i].east * blend->nodes[i].east
                                          + blend->nodes[i].north * blend->nodes[i].north);
    }
  return sqrtf (max_square);
}
