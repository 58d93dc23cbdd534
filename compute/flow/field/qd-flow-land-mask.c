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

static inline gboolean
is_still (const QdFlowNode *node, float still_speed)
{
  return fabsf (node->east) <= still_speed && fabsf (node->north) <= still_speed
         && node->wetness != 0;
}

static inline gboolean
is_land (guint8 mark)
{
  return (mark & ZERO_LAND) != 0 || (mark & (MASKED_LAND | WATER)) == MASKED_LAND;
}

void
qd_flow_land_mask_free (QdFlowLandMask *land)
{
  g_free (land->seen.marks);
  g_free (land);
}

void
qd_flow_land_mask_add (QdFlowLandMask *land, const QdFlowField *field)
{
  const QdFlowLattice *native = &field->native;
  const gboolean may_be_land = field->still_cells > 0 && !field->is_masked;
  const gsize n = qd_flow_lattice_count (native);
  const int threads = qd_flow_lattice_get_threads (native);
  gboolean has_masked_land = FALSE;
  guint8 *marks;

  if (land->seen.marks == NULL)
    land->seen = (QdFlowLattice){ native->columns, native->rows, native->is_periodic,
                                  .marks = g_malloc0 (n) };

  marks = land->seen.marks;
#pragma omp parallel for num_threads(threads) reduction(| : has_masked_land)
  for (gsize i = 0; i < n; i++)
    if (native->nodes[i].wetness != 0)
      marks[i] |= may_be_land && is_still (&native->nodes[i], field->still_speed) ? STILL : WATER;
    else if (native->marks[i] == QD_FLOW_LAND)
      {
        marks[i] |= MASKED | MASKED_LAND;
        has_masked_land = TRUE;
      }
    else if (native->marks[i] != 0)
      marks[i] |= MASKED;
  land->has_masked_land |= has_masked_land;
}

static inline guint8
get_mark (const QdFlowLattice *seen, int column, int row)
{
  return seen->marks[(gsize) row * seen->columns + column] & (STILL | WATER);
}

/* With @repeats_edge, a neighbour beyond the edge counts as the nearest node on it. */
static int
count_still_neighbours (const QdFlowLattice *seen, int column, int row, gboolean repeats_edge)
{
  int n = -1;

  for (int j = row - 1; j <= row + 1; j++)
    for (int i = column - 1; i <= column + 1; i++)
      {
        const int x = CLAMP (i, 0, seen->columns - 1), y = CLAMP (j, 0, seen->rows - 1);

        n += (repeats_edge || (x == i && y == j)) && get_mark (seen, x, y) == STILL;
      }
  return n;
}

/* A closed basin's walls are one cell thick. */
static gboolean
has_wall (const QdFlowLattice *seen)
{
  int top = 0, right = 0;

  for (int column = 0; column < seen->columns; column++)
    top += get_mark (seen, column, seen->rows - 1) == STILL;
  for (int row = 0; row < seen->rows; row++)
    right += get_mark (seen, seen->columns - 1, row) == STILL;
  return top == seen->columns || right == seen->rows;
}

/* Zeros are land only if some water moves, and if they form blocks or a wall. A single line of
 * zeros may be the middle of a shear. */
static gboolean
stores_land_as_zero (const QdFlowLattice *seen, gboolean is_staggered)
{
  gsize water = 0, missing = 0, still = 0, blocks = 0, inland = 0;

  for (int row = 0; row < seen->rows; row++)
    for (int column = 0; column < seen->columns; column++)
      {
        const guint8 mark = get_mark (seen, column, row);

        water += mark >= WATER;
        missing += seen->marks[(gsize) row * seen->columns + column] == 0;
        if (mark != STILL)
          continue;
        still++;
        inland += count_still_neighbours (seen, column, row, TRUE) == 8;
        blocks += column > 0 && row > 0 && get_mark (seen, column - 1, row) == STILL
                  && get_mark (seen, column, row - 1) == STILL
                  && get_mark (seen, column - 1, row - 1) == STILL;
      }
  return water > 0
         && ((blocks > 0 && (missing == 0 || inland >= INLAND_SHARE * still))
             || (is_staggered && has_wall (seen)));
}

/* A lone zero may come from rounding, and stays water. On a staggered grid it is land, because it
 * takes a zero on all four faces of the cell. */
void
qd_flow_land_mask_finish (QdFlowLandMask *land, gboolean is_staggered, gboolean is_known)
{
  QdFlowLattice *seen = &land->seen;

  if (seen->marks == NULL || memchr (seen->marks, STILL, qd_flow_lattice_count (seen)) == NULL
      || !(is_known || stores_land_as_zero (seen, is_staggered)))
    return;

  land->has_zero_land = TRUE;
  for (int row = 0; row < seen->rows; row++)
    for (int column = 0; column < seen->columns; column++)
      if (get_mark (seen, column, row) == STILL
          && (is_staggered || count_still_neighbours (seen, column, row, FALSE) > 0))
        seen->marks[(gsize) row * seen->columns + column] |= ZERO_LAND;
}

void
qd_flow_land_mask_apply_at (const QdFlowLandMask *land,
                            gsize i,
                            float still_speed,
                            QdFlowNode *node,
                            guint8 *mark)
{
  const guint8 seen = land->seen.marks != NULL ? land->seen.marks[i] : 0;

  if (is_land (seen) && is_still (node, still_speed))
    *node = (QdFlowNode){ 0 };
  if (node->wetness == 0 && seen != 0 && (*mark == 0 || (seen & ZERO_LAND)))
    *mark = is_land (seen) ? QD_FLOW_LAND : seen & WATER ? QD_FLOW_GAP : 0;
}

void
qd_flow_land_mask_apply (const QdFlowLandMask *land, QdFlowField *field)
{
  QdFlowLattice *native = &field->native;
  const gsize n = land->seen.marks != NULL ? qd_flow_lattice_count (native) : 0;
  const float still_speed = field->is_masked ? NAN : field->still_speed;
  gsize n_dried = 0;

#pragma omp parallel for num_threads(qd_flow_lattice_get_threads(native)) reduction(+ : n_dried)
  for (gsize i = 0; i < n; i++)
    {
      const gboolean was_wet = native->nodes[i].wetness != 0;

      qd_flow_land_mask_apply_at (land, i, still_speed, &native->nodes[i], &native->marks[i]);
      n_dried += was_wet && native->nodes[i].wetness == 0;
    }
  field->wet_cells -= n_dried;
  if (field->wet_cells == 0)
    field->max_speed = NAN;
}

gboolean
qd_flow_field_may_have_zero_land (const QdFlowField *field)
{
  const QdFlowLattice *native = &field->native;
  const float still = field->still_speed;
  gboolean has_block = FALSE;

  if (field->is_masked || field->still_cells < 4)
    return FALSE;

#pragma omp parallel for num_threads(qd_flow_lattice_get_threads(native)) reduction(|| : has_block)
  for (gsize i = native->columns + 1; i < qd_flow_lattice_count (native); i++)
    has_block = has_block
                || (is_still (&native->nodes[i], still) && is_still (&native->nodes[i - 1], still)
                    && is_still (&native->nodes[i - native->columns], still)
                    && is_still (&native->nodes[i - native->columns - 1], still));
  return has_block;
}
