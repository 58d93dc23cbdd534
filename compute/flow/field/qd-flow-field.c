#include "qd-flow-gaps.h"

/* Every node keeps at least this far to its own side of the coast. */
#define SHORE_MARGIN 0.05f

/* Smaller fields are not worth waking other threads for. */
#define MIN_PARALLEL_NODES 100000

/* How many nodes inland the current is carried. */
#define REACH 2

#define VORTICITY_UNIT 1e-5

static const QdFlowNode no_current = { NAN, NAN, NAN, NAN };

static gsize
count_nodes (const QdFlowLattice *lattice)
{
  return (gsize) lattice->columns * lattice->rows;
}

QdFlowField *
qd_flow_field_new (QdFlowGrid *grid, QdJob *job, GError **error)
{
  g_autoptr (QdFlowField) field = g_atomic_rc_box_new (QdFlowField);
  const QdFlowMesh *mesh = grid->mesh;

  *field = (QdFlowField){ g_atomic_rc_box_acquire (grid),
                          .map = { grid->x.count, grid->y.count, grid->x.is_periodic },
                          .stamp = qd_stamp_new (), .min_tint = NAN, .max_tint = NAN };
  field->map.nodes = qd_job_alloc (job, count_nodes (&field->map), sizeof (QdFlowNode), error);
  field->data = field->map;
  if (mesh != NULL && field->map.nodes != NULL)
    {
      field->data = (QdFlowLattice){ mesh->columns, mesh->rows, mesh->is_periodic };
      field->data.nodes =
          qd_memory_new (count_nodes (&field->data) * sizeof (QdFlowNode), NULL, error);
    }
  return field->data.nodes != NULL ? g_steal_pointer (&field) : NULL;
}

static void
clear_field (gpointer data)
{
  QdFlowField *field = data;

  if (field->data.nodes != field->map.nodes)
    qd_memory_free (field->data.nodes);
  qd_memory_free (field->map.nodes);
  if (field->data.marks != field->map.marks)
    g_free (field->data.marks);
  g_free (field->map.marks);
  qd_flow_grid_unref (field->grid);
}

void
qd_flow_field_unref (QdFlowField *field)
{
  g_atomic_rc_box_release_full (field, clear_field);
}

static inline QdFlowNode *
node_at (const QdFlowLattice *lattice, int column, int row)
{
  return &lattice->nodes[qd_flow_lattice_index (lattice, column, row)];
}

static inline gboolean
is_wet (const QdFlowNode *node)
{
  return node->shore > 0.5f;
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

#pragma omp parallel for if (count_nodes(lattice) > MIN_PARALLEL_NODES)
  for (int row = -REACH; row < lattice->rows + REACH; row++)
    for (int column = -REACH; column < lattice->columns + REACH; column++)
      bytes[(row + REACH) * stride + column + REACH] = is_wet (node_at (lattice, column, row));
  return (Mask){ bytes, stride };
}

/* The blurred mask, whose contour is a smooth coast. Lone nodes, which a blur would drown, are
 * mirrored back to their own side. */
static float
measure_shore (const guint8 *wet, gssize stride)
{
  const float side = *wet ? 1 : -1;
  int blurred = 0;

  for (int j = -1; j <= 1; j++)
    blurred += (j == 0 ? 2 : 1) * (wet[j * stride - 1] + 2 * wet[j * stride] + wet[j * stride + 1]);
  return 0.5f + side * (SHORE_MARGIN + fabsf (side * (blurred / 16.0f - 0.5f) - SHORE_MARGIN));
}

/* Gives a dry node the values of the wet ones near it, so that interpolation up to the coast draws
 * on water only. */
static void
extend_current (QdFlowLattice *lattice, const Mask *mask, int column, int row)
{
  QdFlowNode *node = node_at (lattice, column, row);
  float east = 0, north = 0, tint = 0, total = 0;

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
            tint += weight * other->tint;
            total += weight;
          }
    }

  if (total > 0)
    *node = (QdFlowNode){ east / total, north / total, node->shore, tint / total };
}

static void
shape_coast (QdFlowLattice *lattice, gboolean measures_shore)
{
  const Mask mask = make_mask (lattice);

#pragma omp parallel for schedule(dynamic, 16) if (count_nodes(lattice) > MIN_PARALLEL_NODES)
  for (int row = 0; row < lattice->rows; row++)
    for (int column = 0; column < lattice->columns; column++)
      {
        const guint8 *wet = mask_at (&mask, column, row);

        if (measures_shore)
          node_at (lattice, column, row)->shore = measure_shore (wet, mask.stride);
        if (!*wet)
          extend_current (lattice, &mask, column, row);
      }
  g_free (mask.bytes);
}

static QdFlowTap
make_tap (double at, int count, gboolean is_periodic)
{
  QdFlowTap tap = { 0 };

  qd_flow_weigh (at, tap.weight);
  for (int i = 0; i < 4; i++)
    tap.index[i] = qd_flow_fold ((int) floor (at) - 1 + i, count, is_periodic);
  return tap;
}

static void
draw_on_atlas (QdFlowField *field)
{
  const QdFlowLattice *data = &field->data;

#pragma omp parallel for if (count_nodes(&field->map) > MIN_PARALLEL_NODES)
  for (gsize i = 0; i < count_nodes (&field->map); i++)
    {
      const QdFlowSpot spot = field->grid->mesh->atlas[i];

      field->map.nodes[i] =
          isnan (spot.x) ? (QdFlowNode){ 0 }
                         : qd_flow_interpolate (data->nodes, data->columns,
                                                make_tap (spot.x, data->columns, data->is_periodic),
                                                make_tap (spot.y, data->rows, FALSE));
    }
}

/* (∂v/∂λ − ∂(u cos φ)/∂φ) / (R cos φ), by differences that stay in the water. */
static float
measure_vorticity (const QdFlowField *field, const double *cosines, int column, int row)
{
  const QdFlowLattice *map = &field->map;
  const double *x = field->grid->x.degrees, *y = field->grid->y.degrees;
  const int left = qd_flow_fold (column - is_wet (node_at (map, column - 1, row)), map->columns,
                                 map->is_periodic);
  const int right = qd_flow_fold (column + is_wet (node_at (map, column + 1, row)), map->columns,
                                  map->is_periodic);
  const int below = MAX (row - is_wet (node_at (map, column, row - 1)), 0);
  const int above = MIN (row + is_wet (node_at (map, column, row + 1)), map->rows - 1);
  double curl = 0;

  if (left != right)
    curl += (node_at (map, right, row)->north - node_at (map, left, row)->north)
            / qd_longitude_from (x[right] - x[left], 0);
  if (below != above)
    curl -= (node_at (map, column, above)->east * cosines[above]
             - node_at (map, column, below)->east * cosines[below])
            / (y[above] - y[below]);
  return curl
         / (QD_RADIANS_PER_DEGREE * 1000 * QD_FLOW_EARTH_RADIUS_KM * MAX (cosines[row], 1e-3)
            * VORTICITY_UNIT);
}

static void
tint_vorticity (QdFlowField *field)
{
  QdFlowLattice *map = &field->map;
  g_autofree double *cosines = g_new (double, map->rows);

  for (int row = 0; row < map->rows; row++)
    cosines[row] = cos (field->grid->y.degrees[row] * QD_RADIANS_PER_DEGREE);

#pragma omp parallel for if (count_nodes(map) > MIN_PARALLEL_NODES)
  for (int row = 0; row < map->rows; row++)
    for (int column = 0; column < map->columns; column++)
      if (is_wet (node_at (map, column, row)))
        node_at (map, column, row)->tint = measure_vorticity (field, cosines, column, row);
  shape_coast (map, FALSE);
}

static inline gboolean
has_tint (const QdFlowLattice *lattice, gsize i)
{
  return is_wet (&lattice->nodes[i])
         && (lattice->marks == NULL || (lattice->marks[i] & QD_FLOW_UNTINTED) == 0);
}

static void
measure_tints (QdFlowField *field, const QdFlowLattice *lattice)
{
  float low = INFINITY, high = -INFINITY;

  for (gsize i = 0; i < count_nodes (lattice); i++)
    if (has_tint (lattice, i))
      {
        low = MIN (low, lattice->nodes[i].tint);
        high = MAX (high, lattice->nodes[i].tint);
      }
  field->min_tint = low <= high ? low : NAN;
  field->max_tint = low <= high ? high : NAN;
}

void
qd_flow_field_finish (QdFlowField *field, gboolean tints_vorticity)
{
  if (field->is_tinted)
    measure_tints (field, &field->data);
  qd_flow_field_settle_marks (field);

  shape_coast (&field->data, TRUE);
  if (field->grid->mesh != NULL)
    draw_on_atlas (field);
  if (tints_vorticity)
    {
      tint_vorticity (field);
      measure_tints (field, &field->map);
    }
}

/* What either step lacks, a blend lacks. */
static void
blend_marks (QdFlowLattice *blend, const QdFlowLattice *from, const QdFlowLattice *to)
{
  if (from->marks == NULL && to->marks == NULL)
    return;

  blend->marks = g_malloc (count_nodes (blend));
  for (gsize i = 0; i < count_nodes (blend); i++)
    blend->marks[i] =
        (from->marks != NULL ? from->marks[i] : 0) | (to->marks != NULL ? to->marks[i] : 0);
}

/* Returns the greatest speed. */
static double
blend_lattices (QdFlowLattice *blend,
                const QdFlowLattice *from,
                const QdFlowLattice *to,
                float amount)
{
  float max_square = 0;

  blend_marks (blend, from, to);
#pragma omp parallel for reduction(max : max_square) if (count_nodes(blend) > MIN_PARALLEL_NODES)
  for (gsize i = 0; i < count_nodes (blend); i++)
    {
      const QdFlowNode a = from->nodes[i], b = to->nodes[i];

      /* Where only one of the two has water, as at an ice edge, it alone has the current. */
      const float share = is_wet (&a) == is_wet (&b) ? amount : is_wet (&b);

      blend->nodes[i] =
          (QdFlowNode){ a.east + share * (b.east - a.east), a.north + share * (b.north - a.north),
                        a.shore + amount * (b.shore - a.shore),
                        a.tint + share * (b.tint - a.tint) };
      if (is_wet (&blend->nodes[i]))
        max_square = MAX (max_square, blend->nodes[i].east * blend->nodes[i].east
                                          + blend->nodes[i].north * blend->nodes[i].north);
    }
  return sqrtf (max_square);
}

QdFlowField *
qd_flow_field_blend (const QdFlowField *from,
                     const QdFlowField *to,
                     double amount,
                     QdJob *job,
                     GError **error)
{
  QdFlowField *blend = qd_flow_field_new (from->grid, job, error);

  if (blend == NULL)
    return NULL;

  blend->max_speed = blend_lattices (&blend->map, &from->map, &to->map, amount);
  if (from->grid->mesh != NULL)
    blend->max_speed = blend_lattices (&blend->data, &from->data, &to->data, amount);
  else
    blend->data.marks = blend->map.marks;

  blend->wet_cells = from->wet_cells;
  blend->gap_cells = MAX (from->gap_cells, to->gap_cells);
  blend->untinted_cells = MAX (from->untinted_cells, to->untinted_cells);
  blend->is_tinted = from->is_tinted;
  if (!isnan (from->max_tint))
    measure_tints (blend, blend->is_tinted ? &blend->data : &blend->map);
  return blend;
}

QdFlowNode
qd_flow_lattice_sample (const QdFlowLattice *lattice, double x, double y)
{
  double east = 0, north = 0, tint = 0, total = 0, tinted = 0;

  if (isnan (x + y) || !is_wet (node_at (lattice, lround (x), lround (y))))
    return no_current;

  for (int row = floor (y); row <= floor (y) + 1; row++)
    for (int column = floor (x); column <= floor (x) + 1; column++)
      {
        const QdFlowNode *node = node_at (lattice, column, row);
        const double weight = is_wet (node) * (1 - fabs (x - column)) * (1 - fabs (y - row));

        east += weight * node->east;
        north += weight * node->north;
        total += weight;
        if (has_tint (lattice, node - lattice->nodes))
          {
            tint += weight * node->tint;
            tinted += weight;
          }
      }
  return (QdFlowNode){ east / total, north / total, 1,
                       has_tint (lattice, qd_flow_lattice_index (lattice, lround (x), lround (y)))
                           ? tint / tinted
                           : NAN };
}

QdFlowNode
qd_flow_field_probe (const QdFlowField *field, QdFlowLonLat place)
{
  const QdFlowGrid *grid = field->grid;
  QdFlowNode node;
  double x, y;

  if (!qd_flow_grid_locate (grid, place, &x, &y))
    return no_current;

  node = qd_flow_lattice_sample (&field->data, x, y);
  if (grid->mesh != NULL && !field->is_tinted)
    node.tint =
        qd_flow_lattice_sample (&field->map, qd_flow_grid_find_column (grid, place.longitude),
                                qd_flow_grid_find_row (grid, place.latitude))
            .tint;
  return node;
}
