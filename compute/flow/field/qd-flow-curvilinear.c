#include "qd-flow-curvilinear.h"

#include "qd-sort.h"
#include "qd-text.h"

#define FIXED_ONE 0x1p30
#define SAMPLED_NODES 2000

/* The raster has this many nodes along a cell, unless that would make it too large. */
#define RASTER_FINENESS 2.5
#define SMALL_RASTER 1.5e6
#define LARGEST_RASTER 10e6

/* How many cells beyond its edge the grid is drawn, so that the edge is not taken for a coast. */
#define OVERHANG 1.5

/* A cell with a longer side joins two places that are not neighbours. */
#define LONGEST_SIDE_DEGREES 30

#define MAX_WALK 24

/* Of an outline, on its way to a pole. */
#define POINTS_TO_POLE 240

typedef struct
{
  QdFlowGrid grid;
  gint32 (*points)[3]; /* unit vectors in fixed point, good to a centimetre; zero where not known */
  gboolean is_closed;  /* it is periodic, or its last columns repeat the first */
  double fine_spacing; /* like the grid's spacing, in its finer parts */
  QdExtent extent;     /* of the lookup table */
  QdSize lookup_size;
} Curvilinear;

/* The cell between four nodes, as the planes of its sides. Their normals point inwards, or all
 * outwards. */
typedef struct
{
  QdVector3 corners[4]; /* going round */
  QdVector3 left, right, bottom, top;
} Cell;

/* NaN where the place is not known. */
static QdVector3
get_point (const Curvilinear *self, int column, int row)
{
  const gint32 *point = self->points[(gsize) row * self->grid.columns
                                     + (column + self->grid.columns) % self->grid.columns];
  const double scale = (point[0] | point[1] | point[2]) != 0 ? 1 / FIXED_ONE : NAN;

  return (QdVector3){ point[0] * scale, point[1] * scale, point[2] * scale };
}

static int
count_cell_columns (const Curvilinear *self)
{
  return self->grid.columns - !self->grid.is_periodic;
}

static QdVector3
find_normal (QdVector3 from, QdVector3 to)
{
  return qd_vector_normalise (qd_vector_cross (from, to));
}

static Cell
get_cell (const Curvilinear *self, int column, int row)
{
  const QdVector3 a = get_point (self, column, row), b = get_point (self, column + 1, row),
                  c = get_point (self, column + 1, row + 1), d = get_point (self, column, row + 1);

  return (Cell){
    { a, b, c, d }, find_normal (d, a), find_normal (b, c), find_normal (a, b), find_normal (c, d)
  };
}

/* From 0 to 1 inside the cell, by the distances to opposite sides. NaN for a cell with no area. */
static void
measure_in_cell (const Cell *cell, QdVector3 point, double *s, double *t)
{
  const double left = qd_vector_dot (cell->left, point),
               bottom = qd_vector_dot (cell->bottom, point);

  *s = left / (left + qd_vector_dot (cell->right, point));
  *t = bottom / (bottom + qd_vector_dot (cell->top, point));
}

/* Whether @offset is within the cell at @index, or within @slack of the edge that it lies on. */
static gboolean
is_within (double offset, int index, int n_cells, double slack)
{
  return offset >= -1e-6 - (index == 0 ? slack : 0)
         && offset <= 1 + 1e-6 + (index == n_cells - 1 ? slack : 0);
}

static gboolean
cell_holds (const Curvilinear *self, int column, int row, double s, double t, double slack)
{
  return is_within (s, column, count_cell_columns (self), self->is_closed ? 0 : slack)
         && is_within (t, row, self->grid.rows - 1, slack);
}

static gboolean
find_spacing (Curvilinear *self)
{
  const gsize cells = (gsize) (self->grid.columns - 1) * (self->grid.rows - 1);
  g_autoptr (GArray) sides = g_array_new (FALSE, FALSE, sizeof (double));
  g_autoptr (GArray) areas = g_array_new (FALSE, FALSE, sizeof (double));

  for (gsize i = 0; i < cells; i += cells / SAMPLED_NODES | 1)
    {
      const Cell cell = get_cell (self, i % (self->grid.columns - 1), i / (self->grid.columns - 1));
      const double across = qd_vector_distance (cell.corners[0], cell.corners[1]),
                   up = qd_vector_distance (cell.corners[0], cell.corners[3]);

      if (across > 0 && up > 0)
        {
          g_array_append_val (sides, (double){ MIN (across, up) });
          g_array_append_val (areas, (double){ across * up });
        }
    }
  if (sides->len == 0)
    return FALSE;

  qd_sort_doubles ((double *) sides->data, sides->len);
  qd_sort_doubles ((double *) areas->data, areas->len);
  self->fine_spacing =
      qd_sorted_quantile ((double *) sides->data, sides->len, 0.25) / QD_RADIANS_PER_DEGREE;
  self->grid.spacing =
      sqrt (qd_sorted_quantile ((double *) areas->data, areas->len, 0.5)) / QD_RADIANS_PER_DEGREE;
  return TRUE;
}

/* Finds whether the rows close on themselves. The majority decides, since the ends of a row near a
 * pole are close together in any case. */
static void
find_closure (Curvilinear *self)
{
  int known = 0, closed = 0, periodic = 0;

  for (int row = 0; row < self->grid.rows && self->grid.columns >= 12; row++)
    {
      const QdVector3 last = get_point (self, -1, row),
                      step = qd_vector_add (last, -1, get_point (self, -2, row));
      const QdVector3 gap = qd_vector_add (get_point (self, 0, row), -1, last);
      const double square = qd_vector_dot (step, step),
                   onwards = qd_vector_dot (gap, step) / square;
      const gboolean is_near = qd_vector_dot (gap, gap) < 25 * square;

      known += !isnan (onwards);
      closed += is_near && onwards < 1.5;
      periodic += is_near && fabs (onwards - 1) < 0.5;
    }
  self->is_closed = 2 * closed > known;
  self->grid.is_periodic = 2 * periodic > known;
}

static void
add_edge_point (GArray *edge, const Curvilinear *self, int column, int row)
{
  const int inner_column = CLAMP (column, 1, self->grid.columns - 2),
            inner_row = CLAMP (row, 1, self->grid.rows - 2);
  const QdVector3 point = get_point (self, column, row),
                  inner = get_point (self, self->grid.columns > 2 ? inner_column : 1 - column,
                                     self->grid.rows > 2 ? inner_row : 1 - row);
  const QdLonLat place = qd_vector_to_degrees (qd_vector_add (point, -1 / 3.0, inner));

  g_array_append_val (edge, place);
}

/* The QdLonLat round the edge, half a cell beyond the outer nodes. */
static GArray *
trace_edge (const Curvilinear *self)
{
  GArray *edge = g_array_new (FALSE, FALSE, sizeof (QdLonLat));
  const int right = self->grid.columns - 1, top = self->grid.rows - 1;

  for (int i = 0; i < right; i++)
    add_edge_point (edge, self, i, 0);
  for (int j = 0; j < top; j++)
    add_edge_point (edge, self, right, j);
  for (int i = right; i > 0; i--)
    add_edge_point (edge, self, i, top);
  for (int j = top; j > 0; j--)
    add_edge_point (edge, self, 0, j);
  return edge;
}

static void
include (QdExtent *extent, double middle, QdLonLat place)
{
  const double longitude = middle + remainder (place.longitude - middle, 360);

  *extent = (QdExtent){ fmin (extent->x_min, longitude), fmin (extent->y_min, place.latitude),
                        fmax (extent->x_max, longitude), fmax (extent->y_max, place.latitude) };
}

/* A grid that circles the globe or holds a pole has nodes at every longitude. */
static void
find_extent (Curvilinear *self, const QdFlowCoordinates *nodes, double middle)
{
  const GArray *edge = self->grid.outline;
  QdExtent *extent = &self->extent;

  *extent = QD_EXTENT_UNSET;
  for (gsize i = 0; i < (gsize) self->grid.columns * self->grid.rows; i++)
    if (!isnan (nodes->longitudes[i] + nodes->latitudes[i]))
      include (extent, middle, (QdLonLat){ nodes->longitudes[i], nodes->latitudes[i] });
  for (guint i = 0; edge != NULL && i < edge->len; i++)
    include (extent, middle, g_array_index (edge, QdLonLat, i));

  if (qd_extent_width (extent) > 300)
    *extent = (QdExtent){
      -180,
      extent->y_min < -90 + 3 * self->grid.spacing ? -90 : extent->y_min - self->grid.spacing / 2,
      180, extent->y_max > 90 - 3 * self->grid.spacing ? 90 : extent->y_max + self->grid.spacing / 2
    };
}

static QdSize
choose_lookup_size (const Curvilinear *self)
{
  const QdExtent *extent = &self->extent;
  const double widest = cos (CLAMP (0, extent->y_min, extent->y_max) * QD_RADIANS_PER_DEGREE);
  const double across = qd_extent_width (extent) * widest / self->fine_spacing,
               up = qd_extent_height (extent) / self->fine_spacing;
  const double most =
      CLAMP (4.0 * self->grid.columns * self->grid.rows, SMALL_RASTER, LARGEST_RASTER);
  const double fineness = MIN (RASTER_FINENESS, sqrt (most / (across * up)));

  return (QdSize){ CLAMP (across * fineness, 4, most / 4), CLAMP (up * fineness, 4, most / 4) };
}

/* The degrees that hold everything within @reach cells of @cell. NaN for a cell that cannot be
 * drawn. */
static QdExtent
bound_cell (const Cell *cell, double reach)
{
  const QdVector3 *corners = cell->corners;
  const QdVector3 middle = qd_vector_normalise (qd_vector_add (
      qd_vector_add (corners[0], 1, corners[2]), 1, qd_vector_add (corners[1], 1, corners[3])));
  const QdLonLat place = qd_vector_to_degrees (middle);
  double radius = 0, sine, half_width;

  for (int i = 0; i < 4; i++)
    radius = MAX (qd_vector_distance (middle, corners[i]), radius);
  if (!(radius < LONGEST_SIDE_DEGREES * QD_RADIANS_PER_DEGREE / 2))
    return QD_EXTENT_UNSET;

  radius *= 1.02 + 2 * reach;
  sine = radius / sqrt (middle.x * middle.x + middle.y * middle.y);
  half_width = sine < 1 ? asin (sine) / QD_RADIANS_PER_DEGREE : 180;
  radius /= QD_RADIANS_PER_DEGREE;
  return (QdExtent){ place.longitude - half_width, place.latitude - radius,
                     place.longitude + half_width, place.latitude + radius };
}

/* The columns and rows of the raster that a cell can cover, with both ends. Where the raster
 * circles the globe, the columns may run round it. */
typedef struct
{
  int left, right, bottom, top;
} Footprint;

static Footprint
find_footprint (const Curvilinear *self, int column, int row)
{
  const QdExtent *extent = &self->extent;
  const QdSize size = self->lookup_size;
  const gboolean is_outer =
      row == 0 || row == self->grid.rows - 2
      || (!self->is_closed && (column == 0 || column == self->grid.columns - 2));
  const Cell cell = get_cell (self, column, row);
  const QdExtent box = bound_cell (&cell, is_outer ? OVERHANG : 0);
  const double per_x = size.width / qd_extent_width (extent),
               per_y = size.height / qd_extent_height (extent);
  const double west = remainder ((box.x_min + box.x_max - extent->x_min - extent->x_max) / 2, 360)
                      + (qd_extent_width (extent) - qd_extent_width (&box)) / 2;
  const double overrun = qd_extent_width (extent) == 360 ? size.width : 0;

  if (isnan (west))
    return (Footprint){ .top = -1 };
  return (Footprint){ MAX (ceil (west * per_x - 0.5), -overrun),
                      MIN (floor ((west + qd_extent_width (&box)) * per_x - 0.5),
                           size.width - 1 + overrun),
                      MAX (ceil ((box.y_min - extent->y_min) * per_y - 0.5), 0),
                      MIN (floor ((box.y_max - extent->y_min) * per_y - 0.5), size.height - 1) };
}

/* Enters a cell in the lookup table, at the raster nodes of @part that it covers. The @axes are
 * vectors: one on the equator for each column of the raster, and one at longitude 0 for each row.
 */
static void
rasterise_cell (Curvilinear *self, QdVector3 *const axes[2], int column, int row, Footprint part)
{
  const QdSize size = self->lookup_size;
  const Cell cell = get_cell (self, column, row);

  for (int j = part.bottom; j <= part.top; j++)
    for (int k = part.left; k <= part.right; k++)
      {
        const int i = (k + size.width) % size.width;
        const QdVector3 meridian = axes[0][i], parallel = axes[1][j];
        const QdVector3 point = { meridian.x * parallel.x, meridian.y * parallel.x, parallel.z };
        QdFlowIndex *index = &self->grid.lookup[(gsize) j * size.width + i];
        double s, t;

        /* The overhang never covers a true cell. */
        measure_in_cell (&cell, point, &s, &t);
        if (cell_holds (self, column, row, s, t, isnan (index->x) ? OVERHANG : 0))
          *index = (QdFlowIndex){ column + s, row + t };
      }
}

/* Where cells overlap the last one wins, so each thread takes them all in order, for its own rows
 * of the raster. */
static void
rasterise_rows (Curvilinear *self,
                QdVector3 *const axes[2],
                const Footprint *footprints,
                int bottom,
                int top)
{
  const gsize width = self->lookup_size.width;
  const int columns = count_cell_columns (self);

  for (gsize i = bottom * width; i < (top + 1) * width; i++)
    self->grid.lookup[i] = (QdFlowIndex){ NAN, NAN };
  for (gsize i = 0; i < (gsize) columns * (self->grid.rows - 1); i++)
    {
      const Footprint part = { footprints[i].left, footprints[i].right,
                               MAX (footprints[i].bottom, bottom), MIN (footprints[i].top, top) };

      if (part.bottom <= part.top)
        rasterise_cell (self, axes, i % columns, i / columns, part);
    }
}

static gboolean
make_lookup (Curvilinear *self, int threads, GError **error)
{
  const QdSize size = self->lookup_size = choose_lookup_size (self);
  const gsize columns = count_cell_columns (self), n_cells = columns * (self->grid.rows - 1);
  g_autofree Footprint *footprints = qd_try_alloc (n_cells, sizeof (Footprint), error);
  g_autofree QdVector3 *meridians = g_new0 (QdVector3, size.width),
                       *parallels = g_new0 (QdVector3, size.height);

  if (footprints == NULL
      || (self->grid.lookup =
              qd_try_alloc ((gsize) size.width * size.height, sizeof (QdFlowIndex), error))
             == NULL)
    return FALSE;

  for (int i = 0; i < size.width; i++)
    meridians[i] = qd_vector_at (qd_extent_column_centre (&self->extent, i, size.width), 0);
  for (int j = 0; j < size.height; j++)
    parallels[j] =
        qd_vector_at (0, qd_extent_row_centre (&self->extent, size.height - 1 - j, size.height));

#pragma omp parallel for num_threads(threads)
  for (gsize i = 0; i < n_cells; i++)
    footprints[i] = find_footprint (self, i % columns, i / columns);

#pragma omp parallel for num_threads(threads)
  for (gsize band = 0; band < (gsize) threads; band++)
    rasterise_rows (self, (QdVector3 *[]){ meridians, parallels }, footprints,
                    size.height * band / threads, (int) (size.height * (band + 1) / threads) - 1);
  return TRUE;
}

static gboolean
has_nodes (const Curvilinear *self, const QdFlowCoordinates *nodes)
{
  const gsize columns = nodes->columns, n = columns * nodes->rows;

  if (nodes->columns != self->grid.columns || nodes->rows != self->grid.rows)
    return FALSE;
  for (gsize i = 0; i < n; i += n / SAMPLED_NODES | 1)
    if (qd_vector_distance (get_point (self, i % columns, i / columns),
                            qd_vector_at (nodes->longitudes[i], nodes->latitudes[i]))
        > self->fine_spacing * QD_RADIANS_PER_DEGREE / 4)
      return FALSE;
  return TRUE;
}

/* Goes from cell to cell towards @point. */
static gboolean
walk (const Curvilinear *self,
      QdFlowIndex start,
      QdVector3 point,
      double slack,
      double *x,
      double *y)
{
  const int n = count_cell_columns (self);

  *x = start.x;
  *y = start.y;
  for (int step = 0; step < MAX_WALK && !isnan (*x + *y); step++)
    {
      const int column =
          self->grid.is_periodic ? ((int) floor (*x) + n) % n : CLAMP ((int) floor (*x), 0, n - 1);
      const int row = CLAMP ((int) floor (*y), 0, self->grid.rows - 2);
      const Cell cell = get_cell (self, column, row);
      double s, t;

      measure_in_cell (&cell, point, &s, &t);
      *x = column + CLAMP (s, -4, 4);
      *y = row + CLAMP (t, -4, 4);
      if (cell_holds (self, column, row, s, t, slack))
        return TRUE;
    }
  return FALSE;
}

/* Walks from each of the four raster nodes round the place, since a seam may lie between them. A
 * second round also accepts the half cell beyond an edge. */
static gboolean
locate (const QdFlowGrid *grid, QdLonLat place, double *x, double *y)
{
  const Curvilinear *self = (const Curvilinear *) grid;
  const QdExtent *extent = &self->extent;
  const QdSize size = self->lookup_size;
  const QdVector3 point = qd_vector_at (place.longitude, place.latitude);
  const double across = (qd_longitude_from (place.longitude, extent->x_min - 1e-9) - extent->x_min)
                        / qd_extent_width (extent);
  const double up = (place.latitude - extent->y_min) / qd_extent_height (extent);

  if (!(across <= 1 + 1e-9 && up >= -1e-9 && up <= 1 + 1e-9))
    return FALSE;

  for (int attempt = 0; attempt < 8; attempt++)
    {
      const int i = across * size.width + (attempt & 1 ? 0.5 : -0.5),
                j = up * size.height + (attempt & 2 ? 0.5 : -0.5);

      if (walk (self,
                self->grid.lookup[(gsize) MIN (j, size.height - 1) * size.width
                                  + MIN (i, size.width - 1)],
                point, attempt & 4 ? 0.5 : 0, x, y))
        return TRUE;
    }
  return FALSE;
}

/* A central difference or, at an end, a one-sided one of the same order. */
static QdVector3
find_tangent (const Curvilinear *self, int column, int row)
{
  const QdVector3 nowhere = { NAN, NAN, NAN };
  QdVector3 near[5], one, two;
  int side;

  for (int i = 0, k = column - 2; i < 5; i++, k++)
    near[i] = self->grid.is_periodic || (k >= 0 && k < self->grid.columns)
                  ? get_point (self, k, row)
                  : nowhere;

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
  const Curvilinear *self = (const Curvilinear *) grid;
  const QdVector3 point = get_point (self, column, row), tangent = find_tangent (self, column, row);
  const QdVector3 east =
      point.x != 0 || point.y != 0 ? (QdVector3){ -point.y, point.x, 0 } : (QdVector3){ 0, 1, 0 };

  return atan2 (qd_vector_dot (tangent, qd_vector_cross (point, east)),
                qd_vector_dot (tangent, east));
}

int
qd_flow_curvilinear_get_handedness (const QdFlowGrid *grid, int column, int row)
{
  const Curvilinear *self = (const Curvilinear *) grid;
  const Cell cell =
      get_cell (self, MIN (column, self->grid.columns - 2), MIN (row, self->grid.rows - 2));
  const double side = qd_vector_dot (cell.bottom, cell.corners[3]);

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
    for (int i = 0; i < 2 * POINTS_TO_POLE; i++)
      {
        const double along = (double) MIN (i + 1, 2 * POINTS_TO_POLE - i) / POINTS_TO_POLE;
        const QdLonLat place = { i < POINTS_TO_POLE ? last : start.longitude,
                                 start.latitude + along * (pole - start.latitude) };

        g_array_append_val (edge, place);
      }
}

static char *
describe (const QdFlowGrid *grid)
{
  const double km = grid->spacing * QD_RADIANS_PER_DEGREE * grid->ground.radius_m / 1000;

  return g_strdup_printf (_ ("%d × %d curvilinear cells of about %s km"), grid->columns, grid->rows,
                          qd_label_number (km, 2).text);
}

static void
clear (gpointer grid)
{
  g_free (((Curvilinear *) grid)->points);
}

/* Returns the sum of the known points. A grid with unknown ones has no edge to trace. */
static QdVector3
set_points (Curvilinear *self, const QdFlowCoordinates *nodes)
{
  QdVector3 sum = { 0 };

  for (gsize i = 0; i < (gsize) self->grid.columns * self->grid.rows; i++)
    {
      const QdVector3 point = qd_vector_at (nodes->longitudes[i], nodes->latitudes[i]);

      if (isnan (point.x))
        {
          self->grid.has_edge = FALSE;
          continue;
        }
      self->points[i][0] = lrint (point.x * FIXED_ONE);
      self->points[i][1] = lrint (point.y * FIXED_ONE);
      self->points[i][2] = lrint (point.z * FIXED_ONE);
      sum = qd_vector_add (sum, 1, point);
    }
  return sum;
}

QdFlowGrid *
qd_flow_curvilinear_new (const QdFlowCoordinates *nodes,
                         QdFlowGrid *known,
                         int threads,
                         GError **error)
{
  const int columns = nodes->columns, rows = nodes->rows;
  static const QdFlowGridKind kind = { locate, describe, clear };
  g_autoptr (QdFlowGrid) grid = NULL;
  Curvilinear *self;
  QdLonLat middle;

  if (known != NULL && known->kind == &kind && has_nodes ((Curvilinear *) known, nodes))
    return g_atomic_rc_box_acquire (known);

  self = g_atomic_rc_box_new0 (Curvilinear);
  grid = &self->grid;
  *grid = (QdFlowGrid){ &kind, columns, rows, .has_edge = TRUE,
                        .ground = nodes->ground.is_flat ? nodes->ground : QD_EARTH };
  self->points = qd_try_alloc ((gsize) columns * rows, sizeof *self->points, error);
  if (self->points == NULL)
    return NULL;
  middle = qd_vector_to_degrees (set_points (self, nodes));
  if (columns < 2 || rows < 2 || !find_spacing (self))
    return qd_fail_null (
        error, QD_ERROR_INPUT,
        _ ("The %d × %d longitudes and latitudes do not spread over an area, so they make no map."),
        columns, rows);

  find_closure (self);
  grid->has_edge &= !self->is_closed;
  grid->outline = grid->has_edge ? trace_edge (self) : NULL;
  find_extent (self, nodes, middle.longitude);
  if (!make_lookup (self, threads, error)
      || !qd_flow_grid_set_raster (grid, &self->extent, self->lookup_size, error))
    return NULL;

  if (grid->has_edge)
    close_outline (grid->outline, self->extent.y_min + self->extent.y_max > 0 ? 90 : -90);
  else
    grid->outline = qd_flow_outline_extent (&grid->extent);
  return g_steal_pointer (&grid);
}
