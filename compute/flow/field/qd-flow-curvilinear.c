#include "qd-flow-curvilinear.h"

#include "qd-flow-cells.h"
#include "qd-flow-lattice.h"
#include "qd-text.h"

/* A cell with a longer diagonal joins places that are not neighbours. */
#define LONGEST_DIAGONAL (30 * QD_RADIANS_PER_DEGREE)

/* A large grid has more cells to a leaf, to keep the tree small. */
#define CELLS_PER_LEAF 4
#define MAX_LEAVES (1 << 19)

/* How many cells along the edge of a closed grid may repeat others. */
#define SEAM 4

/* The width of the rim in cells. A closed grid's is wider, so that no crack is left where its two
 * halves meet, as along the fold of a tripolar grid. */
#define RIM 0.5
#define CLOSED_RIM 0.55

/* Of an outline, on its way to a pole. */
#define POINTS_TO_POLE 240

/* The rim's columns and rows are -1 and one past the last. */
static QdFlowPoint *
point_at (const QdFlowGrid *grid, int column, int row)
{
  return &grid->cells->tables[(gsize) (row + 1) * (grid->columns + 2) + column + 1];
}

/* NaN where the place is not known. The column may be of the next turn. */
static QdVector3
get_point (const QdFlowGrid *grid, int column, int row)
{
  return qd_flow_point_to_vector (*point_at (grid, (column + grid->columns) % grid->columns, row));
}

/* Of the cell that starts at @first. The area is negative if its rows are counted clockwise from
 * its columns, and NaN if it cannot be drawn. */
static double
measure_area (const QdFlowGrid *grid, const QdFlowPoint *first)
{
  const QdFlowPoint *above = first + grid->columns + 2;
  const QdVector3 a = qd_flow_point_to_vector (first[0]),
                  rising = qd_vector_add (qd_flow_point_to_vector (above[1]), -1, a),
                  falling = qd_vector_add (qd_flow_point_to_vector (first[1]), -1,
                                           qd_flow_point_to_vector (above[0]));

  return MAX (qd_vector_dot (rising, rising), qd_vector_dot (falling, falling))
                 < LONGEST_DIAGONAL * LONGEST_DIAGONAL
             ? qd_vector_dot (a, qd_vector_cross (falling, rising)) / 2
             : NAN;
}

/* Also finds which way round most cells run. */
static gboolean
find_spacing (QdFlowGrid *grid)
{
  const gsize cells = (gsize) (grid->columns - 1) * (grid->rows - 1);
  g_autoptr (GArray) sizes = g_array_new (FALSE, FALSE, sizeof (double));
  int balance = 0;

  for (gsize i = 0; i < cells; i += cells / QD_FLOW_SAMPLED_CELLS | 1)
    {
      const double area =
          measure_area (grid, point_at (grid, i % (grid->columns - 1), i / (grid->columns - 1)));

      balance += (area > 0) - (area < 0);
      if (fabs (area) > 0)
        g_array_append_val (sizes, (double){ sqrt (fabs (area)) });
    }
  grid->cells->layout.handedness = balance < 0 ? -1 : 1;
  return qd_flow_cells_set_spacing (grid, sizes);
}

/* Returns whether the rows close on themselves: they are periodic, or their last columns repeat the
 * first. The majority decides, since the ends of a row near a pole are close together in any case.
 */
static gboolean
find_closure (QdFlowGrid *grid)
{
  int known = 0, closed = 0, periodic = 0;

  for (int row = 0; row < grid->rows && grid->columns >= 12; row++)
    {
      const QdVector3 last = get_point (grid, -1, row),
                      step = qd_vector_add (last, -1, get_point (grid, -2, row));
      const QdVector3 gap = qd_vector_add (get_point (grid, 0, row), -1, last);
      const double square = qd_vector_dot (step, step),
                   onwards = qd_vector_dot (gap, step) / square;
      const gboolean is_near = qd_vector_dot (gap, gap) < 25 * square;

      known += !isnan (onwards);
      closed += is_near && onwards < 1.5;
      periodic += is_near && fabs (onwards - 1) < 0.5;
    }
  grid->cells->layout.is_periodic = grid->is_periodic = 2 * periodic > known;
  return 2 * closed > known;
}

/* The place @cells on from @edge, away from the node that is @stride before it. */
static QdFlowPoint
extend (const QdFlowPoint *edge, gssize stride, double cells)
{
  return qd_flow_point_at (
      qd_vector_to_degrees (qd_vector_add (qd_flow_point_to_vector (*edge), -cells / (1 + cells),
                                           qd_flow_point_to_vector (edge[-stride]))));
}

/* The rim of a periodic grid repeats the first column. Other rows that are closed have none. */
static void
add_rim (QdFlowGrid *grid, gboolean is_closed)
{
  const int right = grid->columns, top = grid->rows;
  const double width = is_closed ? CLOSED_RIM : RIM;

  for (int j = 0; j < top; j++)
    if (grid->is_periodic)
      *point_at (grid, right, j) = *point_at (grid, 0, j);
    else if (!is_closed)
      {
        *point_at (grid, -1, j) = extend (point_at (grid, 0, j), -1, width);
        *point_at (grid, right, j) = extend (point_at (grid, right - 1, j), 1, width);
      }
  for (int i = -1; i <= right; i++)
    {
      *point_at (grid, i, -1) = extend (point_at (grid, i, 0), -(right + 2), width);
      *point_at (grid, i, top) = extend (point_at (grid, i, top - 1), right + 2, width);
    }
}

/* Each level of the tree halves the longer side of a block of cells. */
static void
set_leaf (QdFlowGrid *grid, int leaf)
{
  int first[2] = { -1, -1 }, count[2] = { grid->columns + 1, grid->rows + 1 };

  for (int bit = grid->cells->layout.n_leaves / 2; bit > 0; bit /= 2)
    {
      const int axis = count[1] > count[0], half = count[axis] / 2;

      first[axis] += leaf & bit ? half : 0;
      count[axis] = leaf & bit ? count[axis] - half : half;
    }
  qd_flow_cells_set_leaf (grid->cells, leaf,
                          2 * (point_at (grid, first[0], first[1]) - grid->cells->tables),
                          2 * count[0], count[1]);
}

/* Gives the cells that can be drawn, and have no tag yet, one of at most @highest. */
static void
tag_cells (QdFlowGrid *grid, gboolean is_closed, int highest, int threads)
{
#pragma omp parallel for num_threads(threads)
  for (int j = -1; j < grid->rows; j++)
    for (int i = -1; i < grid->columns; i++)
      {
        QdFlowPoint *cell = point_at (grid, i, j);
        const int inset = MIN (MIN (j, grid->rows - 2 - j),
                               grid->is_periodic ? SEAM : MIN (i, grid->columns - 2 - i));
        const int tag = !is_closed || inset >= SEAM ? QD_FLOW_TRUE_CELL
                        : inset >= 0                ? QD_FLOW_SEAM_CELL
                                                    : QD_FLOW_RIM_CELL;

        if (cell->tag == QD_FLOW_NO_CELL
            && measure_area (grid, cell) * grid->cells->layout.handedness > 0)
          cell->tag = MIN (tag, highest);
      }
}

/* Along a line of @n nodes, gives a place to each that follows two or more known ones. A parabola
 * through three leaves the heading of the last as it was. */
static void
continue_line (QdFlowPoint *node, gssize stride, int n)
{
  for (int i = 0, known = 0; i < n; i++)
    {
      QdFlowPoint *next = node + i * stride;
      const gboolean is_known = qd_flow_point_is_known (*next);

      if (!is_known && known == 2)
        *next = extend (next - stride, stride, 1);
      else if (!is_known && known > 2)
        *next = qd_flow_point_at (qd_vector_to_degrees (
            qd_vector_add (qd_flow_point_to_vector (next[-3 * stride]), 3,
                           qd_vector_add (qd_flow_point_to_vector (next[-stride]), -1,
                                          qd_flow_point_to_vector (next[-2 * stride])))));
      known = is_known ? known + 1 : 0;
    }
}

/* Where land has no coordinates, the nodes next to the water get some. The water then reaches half
 * way to them and ends at a coast, as on any other grid. */
static void
place_shore (QdFlowGrid *grid)
{
  const int columns = grid->columns, rows = grid->rows;

  for (int j = 0; j < rows; j++)
    {
      continue_line (point_at (grid, 0, j), 1, columns);
      continue_line (point_at (grid, columns - 1, j), -1, columns);
    }
  for (int i = 0; i < columns; i++)
    {
      continue_line (point_at (grid, i, 0), columns + 2, rows);
      continue_line (point_at (grid, i, rows - 1), -(columns + 2), rows);
    }
}

/* The cells of a shore that was placed may overlap true ones, so they rank with the rim. */
static void
make_tree (QdFlowGrid *grid, gboolean is_closed, gboolean has_all_places, int threads)
{
  tag_cells (grid, is_closed, QD_FLOW_TRUE_CELL, threads);
  if (!has_all_places)
    {
      place_shore (grid);
      tag_cells (grid, is_closed, QD_FLOW_RIM_CELL, threads);
    }

#pragma omp parallel for num_threads(threads)
  for (int leaf = 0; leaf < grid->cells->layout.n_leaves; leaf++)
    set_leaf (grid, leaf);
  qd_flow_cells_finish_tree (grid->cells);
}

/* The QdLonLat round the rim. */
static GArray *
trace_edge (const QdFlowGrid *grid)
{
  const int stride = grid->columns + 2, steps[] = { 1, stride, -1, -stride };
  const QdFlowPoint *point = grid->cells->tables;
  GArray *edge = g_array_new (FALSE, FALSE, sizeof (QdLonLat));

  for (int side = 0; side < 4; side++)
    for (int i = 0; i <= (side % 2 ? grid->rows : grid->columns); i++, point += steps[side])
      g_array_append_vals (
          edge, (QdLonLat[]){ qd_vector_to_degrees (qd_flow_point_to_vector (*point)) }, 1);
  return edge;
}

/* It holds the shore that was placed, too. */
static void
find_extent (QdFlowGrid *grid, const QdFlowCoordinates *nodes)
{
  const GArray *edge = grid->outline;
  const double middle = qd_flow_cells_get_middle (grid->cells);

  grid->extent = QD_EXTENT_UNSET;
  for (int i = 0; i < grid->columns * grid->rows; i++)
    qd_flow_extent_include (
        &grid->extent, middle,
        isnan (nodes->longitudes[i] + nodes->latitudes[i])
            ? qd_vector_to_degrees (get_point (grid, i % grid->columns, i / grid->columns))
            : (QdLonLat){ nodes->longitudes[i], nodes->latitudes[i] });
  for (guint i = 0; edge != NULL && i < edge->len; i++)
    qd_flow_extent_include (&grid->extent, middle, g_array_index (edge, QdLonLat, i));
  qd_flow_cells_finish_extent (grid);
}

static gboolean
has_nodes (const QdFlowGrid *grid, const QdFlowCoordinates *nodes)
{
  const gsize columns = nodes->columns, n = columns * nodes->rows;

  if (nodes->columns != grid->columns || nodes->rows != grid->rows
      || !qd_flow_grid_lies_on (grid, &nodes->ground))
    return FALSE;
  for (gsize i = 0; i < n; i += n / QD_FLOW_SAMPLED_CELLS | 1)
    if (qd_vector_distance (get_point (grid, i % columns, i / columns),
                            qd_vector_at (nodes->longitudes[i], nodes->latitudes[i]))
        > grid->finest * QD_RADIANS_PER_DEGREE / 4)
      return FALSE;
  return TRUE;
}

static int
list_neighbours (const QdFlowGrid *grid, int index, int list[QD_FLOW_MAX_NEIGHBOURS])
{
  const int row = index / grid->columns, column = index % grid->columns;

  list[0] = index - column + qd_flow_wrap (column - 1, grid->columns, grid->is_periodic);
  list[1] = index - column + qd_flow_wrap (column + 1, grid->columns, grid->is_periodic);
  list[2] = MAX (row - 1, 0) * grid->columns + column;
  list[3] = MIN (row + 1, grid->rows - 1) * grid->columns + column;
  return 4;
}

/* A central difference or, at an end, a one-sided one of the same order. */
static QdVector3
find_tangent (const QdFlowGrid *grid, int column, int row)
{
  const QdVector3 nowhere = { NAN, NAN, NAN };
  QdVector3 near[5], one, two;
  int side;

  for (int i = 0, k = column - 2; i < 5; i++, k++)
    near[i] =
        grid->is_periodic || (k >= 0 && k < grid->columns) ? get_point (grid, k, row) : nowhere;

  if (!isnan (near[1].x + near[3].x))
    return qd_vector_add (near[3], -1, near[1]);

  side = isnan (near[1].x) ? 1 : -1;
  one = qd_vector_add (near[2 + side], -1, near[2]);
  two = qd_vector_add (near[2 + 2 * side], -1, near[2]);
  return qd_vector_add ((QdVector3){ 0 }, side,
                        isnan (two.x) ? one : qd_vector_add (one, -0.25, two));
}

double
qd_flow_curvilinear_get_heading (const QdFlowGrid *grid, int column, int row)
{
  const QdVector3 point = get_point (grid, column, row), tangent = find_tangent (grid, column, row);
  const QdVector3 east =
      point.x != 0 || point.y != 0 ? (QdVector3){ -point.y, point.x, 0 } : (QdVector3){ 0, 1, 0 };

  return atan2 (qd_vector_dot (tangent, qd_vector_cross (point, east)),
                qd_vector_dot (tangent, east));
}

int
qd_flow_curvilinear_get_handedness (const QdFlowGrid *grid, int column, int row)
{
  const double side = measure_area (
      grid, point_at (grid, MIN (column, grid->columns - 2), MIN (row, grid->rows - 2)));

  return (side > 0) - (side < 0);
}

/* Takes the jumps out of the longitudes of an @edge. One that goes round a pole then ends a turn
 * from its start, and is closed by way of the @pole. */
static void
close_outline (GArray *edge, double pole)
{
  const QdLonLat start = g_array_index (edge, QdLonLat, 0);
  double last = start.longitude;

  g_array_append_val (edge, start);
  for (guint i = 0; i < edge->len; i++)
    {
      double *longitude = &g_array_index (edge, QdLonLat, i).longitude;

      *longitude = last += remainder (*longitude - last, 360);
    }

  if (fabs (last - start.longitude) > 180)
    {
      qd_flow_line_add_steps (edge, (QdLonLat){ last, start.latitude }, (QdLonLat){ last, pole },
                              POINTS_TO_POLE);
      g_array_append_val (edge, ((QdLonLat){ last, pole }));
      qd_flow_line_add_steps (edge, (QdLonLat){ start.longitude, pole }, start, POINTS_TO_POLE);
    }
}

static char *
describe (const QdFlowGrid *grid)
{
  const double km = grid->spacing * QD_RADIANS_PER_DEGREE * grid->ground.radius_m / 1000;

  return g_strdup_printf (_ ("%d × %d curvilinear cells of about %s km"), grid->columns, grid->rows,
                          qd_label_number (km, 2).text);
}

/* Returns whether all are known. A grid with unknown ones has no edge to trace. */
static gboolean
set_points (QdFlowGrid *grid, const QdFlowCoordinates *nodes, int threads)
{
  gboolean are_known = TRUE;

#pragma omp parallel for num_threads(threads) reduction(& : are_known)
  for (int j = 0; j < grid->rows; j++)
    for (int i = 0, at = j * grid->columns; i < grid->columns; i++, at++)
      {
        *point_at (grid, i, j) =
            qd_flow_point_at ((QdLonLat){ nodes->longitudes[at], nodes->latitudes[at] });
        are_known &= !isnan (nodes->longitudes[at] + nodes->latitudes[at]);
      }
  return are_known;
}

QdFlowGrid *
qd_flow_curvilinear_new (const QdFlowCoordinates *nodes,
                         QdFlowGrid *known,
                         int threads,
                         GError **error)
{
  const int columns = nodes->columns, rows = nodes->rows;
  const gsize n_points = (gsize) (columns + 2) * (rows + 2);
  static const QdFlowGridKind kind = { qd_flow_cells_locate, qd_flow_cells_get_place, describe,
                                       list_neighbours };
  g_autoptr (QdFlowGrid) grid = NULL;
  gboolean is_closed, has_all_places;

  if (known != NULL && known->kind == &kind && has_nodes (known, nodes))
    return g_atomic_rc_box_acquire (known);

  grid = g_atomic_rc_box_new (QdFlowGrid);
  *grid = (QdFlowGrid){ &kind, columns, rows,
                        .ground = nodes->ground.is_flat ? nodes->ground : QD_EARTH };
  if (!qd_flow_cells_allocate (grid, (QdFlowCells){ .columns = columns, .rows = rows }, n_points,
                               MIN (n_points / CELLS_PER_LEAF, MAX_LEAVES), 0, 0, error))
    return NULL;

  threads = qd_flow_limit_threads (threads, n_points);
  has_all_places = set_points (grid, nodes, threads);
  if (columns < 2 || rows < 2 || !find_spacing (grid))
    return qd_fail_null (
        error, QD_ERROR_INPUT,
        _ ("The %d × %d longitudes and latitudes do not spread over an area, so they make no map."),
        columns, rows);

  is_closed = find_closure (grid);
  add_rim (grid, is_closed);
  make_tree (grid, is_closed, has_all_places, threads);
  grid->has_edge = has_all_places && !is_closed;
  grid->outline = grid->has_edge ? trace_edge (grid) : NULL;
  find_extent (grid, nodes);
  if (grid->has_edge)
    close_outline (grid->outline, grid->extent.y_min + grid->extent.y_max > 0 ? 90 : -90);
  else
    grid->outline = qd_flow_outline_extent (&grid->extent);
  return g_steal_pointer (&grid);
}
