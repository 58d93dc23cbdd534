#include "qd-flow-land-mask.h"

/* A B grid keeps a rim of zeros along land that is itself missing. In a file with missing values,
 * zeros are land only if this share of them lies inside a block. */
#define INLAND_SHARE 0.3

enum
{
  STILL = 1 << 0, /* exactly zero at some time, with no mask to call it water */
  WATER = 1 << 1,
  ZERO_LAND = 1 << 2,
  MASKED = 1 << 3, /* dry for a reason that the file gives */
  MASKED_LAND = 1 << 4,
};

static gsize
count_nodes (const QdFlowLattice *lattice)
{
  return (gsize) lattice->columns * lattice->rows;
}

static inline gboolean
is_still (const QdFlowNode *node, float still_speed)
{
  return fabsf (node->east) <= still_speed && fabsf (node->north) <= still_speed
         && node->shore != 0;
}

static inline gboolean
is_land (guint8 mark)
{
  return (mark & ZERO_LAND) != 0 || (mark & (MASKED_LAND | WATER)) == MASKED_LAND;
}

QdFlowCoverage *
qd_flow_coverage_new (void)
{
  return g_new0 (QdFlowCoverage, 1);
}

void
qd_flow_coverage_free (QdFlowCoverage *coverage)
{
  g_free (coverage->shape.marks);
  g_free (coverage);
}

void
qd_flow_coverage_add (QdFlowCoverage *coverage, const QdFlowField *field)
{
  const QdFlowLattice *data = &field->data;
  const gboolean may_be_land = field->still_cells > 0 && !field->is_masked;
  const gsize n = count_nodes (data);
  guint8 *marks;

  if (coverage->shape.marks == NULL)
    coverage->shape =
        (QdFlowLattice){ data->columns, data->rows, data->is_periodic, .marks = g_malloc0 (n) };

  marks = coverage->shape.marks;
  for (gsize i = 0; i < n; i++)
    if (data->nodes[i].shore != 0)
      marks[i] |= may_be_land && is_still (&data->nodes[i], field->still_speed) ? STILL : WATER;
    else if (data->marks[i] == QD_FLOW_LAND)
      {
        marks[i] |= MASKED | MASKED_LAND;
        coverage->has_masked_land = TRUE;
      }
    else if (data->marks[i] != 0)
      marks[i] |= MASKED;
}

static inline guint8
get_mark (const QdFlowLattice *shape, int column, int row)
{
  return shape->marks[(gsize) row * shape->columns + column] & (STILL | WATER);
}

/* Beyond the edge there is nothing, or with @repeats_edge more of the same. */
static int
count_still_neighbours (const QdFlowLattice *shape, int column, int row, gboolean repeats_edge)
{
  int n = -1;

  for (int j = row - 1; j <= row + 1; j++)
    for (int i = column - 1; i <= column + 1; i++)
      {
        const int x = CLAMP (i, 0, shape->columns - 1), y = CLAMP (j, 0, shape->rows - 1);

        n += (repeats_edge || (x == i && y == j)) && get_mark (shape, x, y) == STILL;
      }
  return n;
}

/* A closed basin's walls are one cell thick. */
static gboolean
has_wall (const QdFlowLattice *shape)
{
  int top = 0, right = 0;

  for (int column = 0; column < shape->columns; column++)
    top += get_mark (shape, column, shape->rows - 1) == STILL;
  for (int row = 0; row < shape->rows; row++)
    right += get_mark (shape, shape->columns - 1, row) == STILL;
  return top == shape->columns || right == shape->rows;
}

/* A sea that is at rest everywhere is still a sea, and so is a line of zeros in a shear. */
static gboolean
stores_land_as_zero (const QdFlowLattice *shape, gboolean is_staggered)
{
  gsize water = 0, missing = 0, still = 0, blocks = 0, inland = 0;

  for (int row = 0; row < shape->rows; row++)
    for (int column = 0; column < shape->columns; column++)
      {
        const guint8 mark = get_mark (shape, column, row);

        water += mark >= WATER;
        missing += shape->marks[(gsize) row * shape->columns + column] == 0;
        if (mark != STILL)
          continue;
        still++;
        inland += count_still_neighbours (shape, column, row, TRUE) == 8;
        blocks += column > 0 && row > 0 && get_mark (shape, column - 1, row) == STILL
                  && get_mark (shape, column, row - 1) == STILL
                  && get_mark (shape, column - 1, row - 1) == STILL;
      }
  return water > 0
         && ((blocks > 0 && (missing == 0 || inland >= INLAND_SHARE * still))
             || (is_staggered && has_wall (shape)));
}

/* Rounding leaves a lone zero here and there, but hardly on all four faces of a cell. */
void
qd_flow_coverage_find_land (QdFlowCoverage *coverage, gboolean is_staggered, gboolean is_known)
{
  QdFlowLattice *shape = &coverage->shape;

  if (shape->marks == NULL || memchr (shape->marks, STILL, count_nodes (shape)) == NULL
      || !(is_known || stores_land_as_zero (shape, is_staggered)))
    return;

  coverage->has_zero_land = TRUE;
  for (int row = 0; row < shape->rows; row++)
    for (int column = 0; column < shape->columns; column++)
      if (get_mark (shape, column, row) == STILL
          && (is_staggered || count_still_neighbours (shape, column, row, FALSE) > 0))
        shape->marks[(gsize) row * shape->columns + column] |= ZERO_LAND;
}

gsize
qd_flow_coverage_dry_row (const QdFlowCoverage *coverage,
                          int row,
                          float still_speed,
                          QdFlowNode *nodes)
{
  gsize n = 0;

  if (coverage == NULL || !(coverage->has_zero_land || coverage->has_masked_land))
    return 0;

  for (int i = 0; i < coverage->shape.columns; i++)
    if (is_land (coverage->shape.marks[(gsize) row * coverage->shape.columns + i])
        && is_still (&nodes[i], still_speed))
      {
        nodes[i] = (QdFlowNode){ 0 };
        n++;
      }
  return n;
}

void
qd_flow_coverage_apply (const QdFlowCoverage *coverage, QdFlowField *field)
{
  QdFlowLattice *data = &field->data;
  const guint8 *seen = coverage->shape.marks;

  for (int row = 0; row < data->rows && !field->is_masked; row++)
    field->wet_cells -= qd_flow_coverage_dry_row (coverage, row, field->still_speed,
                                                  data->nodes + (gsize) row * data->columns);
  if (field->wet_cells == 0)
    field->max_speed = NAN;

  for (gsize i = 0, n = seen != NULL ? count_nodes (data) : 0; i < n; i++)
    if (data->nodes[i].shore == 0 && seen[i] != 0 && (data->marks[i] == 0 || (seen[i] & ZERO_LAND)))
      data->marks[i] = is_land (seen[i]) ? QD_FLOW_LAND : seen[i] & WATER ? QD_FLOW_GAP : 0;
}

gboolean
qd_flow_field_may_have_zero_land (const QdFlowField *field)
{
  const QdFlowLattice *data = &field->data;
  const float still = field->still_speed;

  if (field->is_masked || field->still_cells < 4)
    return FALSE;
  for (gsize i = 0; i + data->columns + 1 < count_nodes (data); i++)
    if (is_still (&data->nodes[i], still) && is_still (&data->nodes[i + 1], still)
        && is_still (&data->nodes[i + data->columns], still)
        && is_still (&data->nodes[i + data->columns + 1], still))
      return TRUE;
  return FALSE;
}
