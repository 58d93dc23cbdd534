/* Marching squares. A square joins four cell centres; its corners and sides are numbered clockwise
 * from the north-west. A line enters by a side that runs from a high corner to a low one, so it is
 * followed the same way round from wherever it is found. */

#include "qd-contours.h"

/* With its share of the squares and the lines, in arrays that grow by doubling. */
#define BYTES_PER_POINT 64

typedef struct
{
  int column, row;
} Square;

typedef struct
{
  const QdContourField *field;
  QdContours *contours;
  int level;
  double value;
  guint8 *entered; /* for each square, a bit for each side */
} Tracer;

static const Square corners[] = { { 0, 0 }, { 1, 0 }, { 1, 1 }, { 0, 1 } };
static const Square beyond[] = { { 0, -1 }, { 1, 0 }, { 0, 1 }, { -1, 0 } };

static gsize
index_of (const QdContourField *field, Square square, int corner)
{
  return (gsize) (square.row + corners[corner % 4].row) * field->size.width + square.column
         + corners[corner % 4].column;
}

static double
corner_value (const Tracer *tracer, Square square, int corner)
{
  return tracer->field->values[index_of (tracer->field, square, corner)];
}

/* NaN for a square that is off the grid or has an empty corner. */
static double
middle_value (const Tracer *tracer, Square square)
{
  const QdSize size = tracer->field->size;
  double sum = 0;

  if (square.column < 0 || square.row < 0 || square.column + 1 >= size.width
      || square.row + 1 >= size.height)
    return NAN;
  for (int corner = 0; corner < 4; corner++)
    sum += corner_value (tracer, square, corner);
  return isfinite (sum) ? sum / 4 : NAN;
}

static gboolean
is_high (const Tracer *tracer, Square square, int corner)
{
  return corner_value (tracer, square, corner) > tracer->value;
}

static Square
cross (Square square, int side)
{
  return (Square){ square.column + beyond[side].column, square.row + beyond[side].row };
}

static void
add_point (Tracer *tracer, Square square, int side)
{
  const QdContourField *field = tracer->field;
  const Square from = corners[side], to = corners[(side + 1) % 4];
  const double start = corner_value (tracer, square, side);
  const double part = (tracer->value - start) / (corner_value (tracer, square, side + 1) - start);
  const double column = square.column + from.column + part * (to.column - from.column),
               row = square.row + from.row + part * (to.row - from.row);
  const QdPoint point = {
    field->extent.x_min + (column + 0.5) * qd_extent_width (&field->extent) / field->size.width,
    field->extent.y_max - (row + 0.5) * qd_extent_height (&field->extent) / field->size.height
  };

  g_array_append_val (tracer->contours->points, point);
}

/* At a saddle there are two ways out, and the line keeps the middle on its own side. */
static int
find_exit (const Tracer *tracer, Square square, int side)
{
  const int turn = middle_value (tracer, square) > tracer->value ? 1 : 3;

  do
    side = (side + turn) % 4;
  while (is_high (tracer, square, side) || !is_high (tracer, square, side + 1));
  return side;
}

static void
follow (Tracer *tracer, Square square, int side)
{
  QdContour line = { tracer->contours->points->len, 0, tracer->level };

  add_point (tracer, square, side);
  while (!isnan (middle_value (tracer, square))
         && !(tracer->entered[index_of (tracer->field, square, 0)] & 1 << side))
    {
      tracer->entered[index_of (tracer->field, square, 0)] |= 1 << side;
      side = find_exit (tracer, square, side);
      square = cross (square, side);
      side = (side + 2) % 4;
      add_point (tracer, cross (square, side), (side + 2) % 4);
    }

  line.n_points = tracer->contours->points->len - line.first;
  /* The two ends of a ring were worked out from opposite corners. */
  if (!isnan (middle_value (tracer, square)))
    g_array_index (tracer->contours->points, QdPoint, line.first + line.n_points - 1) =
        g_array_index (tracer->contours->points, QdPoint, line.first);
  g_array_append_val (tracer->contours->lines, line);
}

static void
start_lines (Tracer *tracer, const GArray *squares, gboolean at_edges_only)
{
  for (const Square *square = (Square *) squares->data;
       square < (Square *) squares->data + squares->len; square++)
    for (int side = 0; side < 4; side++)
      if (is_high (tracer, *square, side) && !is_high (tracer, *square, side + 1)
          && !(tracer->entered[index_of (tracer->field, *square, 0)] & 1 << side)
          && (!at_edges_only || isnan (middle_value (tracer, cross (*square, side)))))
        follow (tracer, *square, side);
}

/* Lists the squares that the level passes through, none of them entered yet. */
static void
find_squares (Tracer *tracer, GArray *squares)
{
  const QdSize size = tracer->field->size;

  g_array_set_size (squares, 0);
  for (int row = 0; row + 1 < size.height; row++)
    {
      const double *north = tracer->field->values + (gsize) row * size.width,
                   *south = north + size.width, value = tracer->value;

      for (int column = 0, west = (north[0] > value) + (south[0] > value); column + 1 < size.width;
           column++)
        {
          const int east = (north[column + 1] > value) + (south[column + 1] > value);
          const Square square = { column, row };

          if ((west + east) % 4 != 0 && !isnan (middle_value (tracer, square)))
            {
              tracer->entered[index_of (tracer->field, square, 0)] = 0;
              g_array_append_val (squares, square);
            }
          west = east;
        }
    }
}

static double
count_crossings (const QdTicks *levels, double a, double b)
{
  double crossings = fabs (floor ((a - levels->first) / levels->step)
                           - floor ((b - levels->first) / levels->step));

  if (isnan (levels->step))
    {
      crossings = 0;
      for (int i = 0; i < levels->count; i++)
        crossings += (a > levels->listed[i]) != (b > levels->listed[i]);
    }
  return crossings > 0 ? MIN (crossings, levels->count) : 0;
}

gsize
qd_contours_bound_bytes (const QdContourField *field, QdTicks levels)
{
  const gsize width = field->size.width, n_cells = width * field->size.height;
  double n_points = 0;

  for (gsize cell = 0; cell + width < n_cells; cell++)
    n_points += count_crossings (&levels, field->values[cell], field->values[cell + width])
                + ((cell + 1) % width > 0
                       ? count_crossings (&levels, field->values[cell], field->values[cell + 1])
                       : 0);
  return n_cells + n_points * BYTES_PER_POINT;
}

static QdContours *
new_contours (QdTicks levels)
{
  QdContours *contours = g_new (QdContours, 1);

  *contours = (QdContours){ levels, g_array_new (FALSE, FALSE, sizeof (QdContour)),
                            g_array_new (FALSE, FALSE, sizeof (QdPoint)) };
  return contours;
}

static void
move_lines (QdContours *from, QdContours *to)
{
  for (guint i = 0; i < from->lines->len; i++)
    g_array_index (from->lines, QdContour, i).first += to->points->len;
  g_array_append_vals (to->lines, from->lines->data, from->lines->len);
  g_array_append_vals (to->points, from->points->data, from->points->len);
  g_array_set_size (from->lines, 0);
  g_array_set_size (from->points, 0);
}

/* Each thread traces whole levels. One thread alone adds straight to the result, to save memory. */
QdContours *
qd_contours_trace (const QdContourField *field, QdTicks levels, int threads)
{
  QdContours *contours = new_contours (levels);

#pragma omp parallel num_threads(threads)
  {
    g_autoptr (QdContours) own = new_contours (levels);
    g_autofree guint8 *entered = g_malloc0_n (field->size.width, field->size.height);
    g_autoptr (GArray) squares = g_array_new (FALSE, FALSE, sizeof (Square));

#pragma omp for ordered schedule(dynamic)
    for (int level = 0; level < levels.count; level++)
      {
        Tracer tracer = { field, threads > 1 ? own : contours, level, qd_ticks_get (&levels, level),
                          entered };

        find_squares (&tracer, squares);
        start_lines (&tracer, squares, TRUE);
        start_lines (&tracer, squares, FALSE);
#pragma omp ordered
        move_lines (own, contours);
      }
  }
  return contours;
}

void
qd_contours_free (QdContours *contours)
{
  g_array_unref (contours->lines);
  g_array_unref (contours->points);
  g_free (contours);
}
