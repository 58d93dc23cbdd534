#include "qd-flow-field.h"

/* Every node keeps at least this far to its own side of the coast. */
#define SHORE_MARGIN 0.05f

/* Smaller fields are not worth waking other threads for. */
#define MIN_PARALLEL_NODES 100000

QdFlowField *
qd_flow_field_new (QdFlowGrid *grid, GError **error)
{
  QdFlowNode *nodes = qd_try_alloc ((gsize) grid->x.count * grid->y.count, sizeof *nodes, error);
  QdFlowField *field;

  if (nodes == NULL)
    return NULL;

  field = g_atomic_rc_box_new (QdFlowField);
  *field = (QdFlowField){ g_atomic_rc_box_acquire (grid), nodes, qd_stamp_new () };
  return field;
}

static void
clear_field (gpointer data)
{
  QdFlowField *field = data;

  qd_flow_grid_unref (field->grid);
  g_free (field->nodes);
}

void
qd_flow_field_unref (QdFlowField *field)
{
  g_atomic_rc_box_release_full (field, clear_field);
}

static inline QdFlowNode *
node_at (const QdFlowField *field, int column, int row)
{
  const QdFlowGrid *grid = field->grid;

  if (column < 0 || column >= grid->x.count)
    column = qd_flow_axis_fold (&grid->x, column);
  return &field->nodes[(gsize) CLAMP (row, 0, grid->y.count - 1) * grid->x.count + column];
}

/* The blurred mask, whose contour is a smooth coast. Lone nodes, which a blur would drown, are
 * mirrored back to their own side. */
static float
measure_shore (const QdFlowField *field, int column, int row)
{
  const float side = node_at (field, column, row)->wet ? 1 : -1;
  float blurred = 0;

  for (int j = -1; j <= 1; j++)
    blurred +=
        (j == 0 ? 2 : 1)
        * (node_at (field, column - 1, row + j)->wet + 2 * node_at (field, column, row + j)->wet
           + node_at (field, column + 1, row + j)->wet);
  return 0.5f + side * (SHORE_MARGIN + fabsf (side * (blurred / 16 - 0.5f) - SHORE_MARGIN));
}

/* Gives a dry node the current of the wet ones near it, so that interpolation up to the coast draws
 * on water only. */
static void
extend_current (QdFlowField *field, int column, int row)
{
  QdFlowNode *node = node_at (field, column, row);
  float east = 0, north = 0, total = 0;

  for (int j = -2; j <= 2; j++)
    for (int i = -2; i <= 2; i++)
      {
        const QdFlowNode *other = node_at (field, column + i, row + j);

        if (other->wet)
          {
            const float square = i * i + j * j, weight = 1 / (square * square);

            east += weight * other->east;
            north += weight * other->north;
            total += weight;
          }
      }

  if (total > 0)
    {
      node->east = east / total;
      node->north = north / total;
    }
}

void
qd_flow_field_finish (QdFlowField *field)
{
  const int columns = field->grid->x.count, rows = field->grid->y.count;

#pragma omp parallel for schedule(dynamic, 16) if (columns * rows > MIN_PARALLEL_NODES)
  for (int row = 0; row < rows; row++)
    for (int column = 0; column < columns; column++)
      {
        QdFlowNode *node = node_at (field, column, row);

        node->shore = measure_shore (field, column, row);
        if (!node->wet)
          extend_current (field, column, row);
      }
}

gboolean
qd_flow_field_probe (const QdFlowField *field,
                     double longitude,
                     double latitude,
                     double *east,
                     double *north)
{
  const double x = qd_flow_grid_find_column (field->grid, longitude),
               y = qd_flow_grid_find_row (field->grid, latitude);
  double total = 0;

  *east = *north = NAN;
  if (isnan (x) || isnan (y) || !node_at (field, lround (x), lround (y))->wet)
    return FALSE;

  *east = *north = 0;
  for (int row = floor (y); row <= floor (y) + 1; row++)
    for (int column = floor (x); column <= floor (x) + 1; column++)
      {
        const QdFlowNode *node = node_at (field, column, row);
        const double weight = node->wet * (1 - fabs (x - column)) * (1 - fabs (y - row));

        *east += weight * node->east;
        *north += weight * node->north;
        total += weight;
      }
  *east /= total;
  *north /= total;
  return TRUE;
}
