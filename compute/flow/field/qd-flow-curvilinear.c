/* All geometry is done with vectors, for which neither the date line nor a pole is special. */

#include "qd-flow-curvilinear.h"

#include "qd-sort.h"

#define FIXED_ONE 0x1p30
#define SAMPLED_NODES 2000

/* The atlas has this many nodes along a cell, unless that would make it too large. */
#define ATLAS_FINENESS 2.5
#define SMALL_ATLAS 1.5e6
#define LARGEST_ATLAS 10e6

/* How many cells beyond its edge the mesh is drawn, so that the edge is not taken for a coast. */
#define OVERHANG 1.5

/* A cell with a longer side joins two places that are not neighbours. */
#define LONGEST_SIDE_DEGREES 30

#define MAX_WALK 24

/* The cell between four nodes, as the planes of its sides. Their normals point inwards, or all
 * outwards. */
typedef struct
{
  QdFlowVector corners[4]; /* going round */
  QdFlowVector left, right, bottom, top;
} Cell;

/* NaN where the place is not known. */
static QdFlowVector
get_point (const QdFlowMesh *mesh, int column, int row)
{
  const gint32 *point =
      mesh->points[(gsize) row * mesh->columns + (column + mesh->columns) % mesh->columns];
  const double scale = (point[0] | point[1] | point[2]) != 0 ? 1 / FIXED_ONE : NAN;

  return (QdFlowVector){ point[0] * scale, point[1] * scale, point[2] * scale };
}

static int
count_cell_columns (const QdFlowMesh *mesh)
{
  return mesh->columns - !mesh->is_periodic;
}

static QdFlowVector
find_normal (QdFlowVector from, QdFlowVector to)
{
  return qd_flow_vector_normalise (qd_flow_vector_cross (from, to));
}

static Cell
get_cell (const QdFlowMesh *mesh, int column, int row)
{
  const QdFlowVector a = get_point (mesh, column, row), b = get_point (mesh, column + 1, row),
                     c = get_point (mesh, column + 1, row + 1),
                     d = get_point (mesh, column, row + 1);

  return (Cell){
    { a, b, c, d }, find_normal (d, a), find_normal (b, c), find_normal (a, b), find_normal (c, d)
  };
}

/* From 0 to 1 inside the cell, by the distances to opposite sides. NaN for a cell with no area. */
static void
measure_in_cell (const Cell *cell, QdFlowVector point, double *s, double *t)
{
  const double left = qd_flow_vector_dot (cell->left, point),
               bottom = qd_flow_vector_dot (cell->bottom, point);

  *s = left / (left + qd_flow_vector_dot (cell->right, point));
  *t = bottom / (bottom + qd_flow_vector_dot (cell->top, point));
}

/* Whether @offset is within the cell at @index, or within @slack of the edge that it lies on. */
static gboolean
is_within (double offset, int index, int n_cells, double slack)
{
  return offset >= -1e-6 - (index == 0 ? slack : 0)
         && offset <= 1 + 1e-6 + (index == n_cells - 1 ? slack : 0);
}

static gboolean
cell_holds (const QdFlowMesh *mesh, int column, int row, double s, double t, double slack)
{
  return is_within (s, column, count_cell_columns (mesh), mesh->is_closed ? 0 : slack)
         && is_within (t, row, mesh->rows - 1, slack);
}

static gboolean
find_spacing (QdFlowMesh *mesh)
{
  const gsize cells = (gsize) (mesh->columns - 1) * (mesh->rows - 1);
  g_autoptr (GArray) sides = g_array_new (FALSE, FALSE, sizeof (double));
  g_autoptr (GArray) areas = g_array_new (FALSE, FALSE, sizeof (double));

  for (gsize i = 0; i < cells; i += cells / SAMPLED_NODES | 1)
    {
      const Cell cell = get_cell (mesh, i % (mesh->columns - 1), i / (mesh->columns - 1));
      const double across = qd_flow_vector_distance (cell.corners[0], cell.corners[1]),
                   up = qd_flow_vector_distance (cell.corners[0], cell.corners[3]);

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
  mesh->fine_spacing =
      qd_sorted_quantile ((double *) sides->data, sides->len, 0.25) / QD_RADIANS_PER_DEGREE;
  mesh->spacing =
      sqrt (qd_sorted_quantile ((double *) areas->data, areas->len, 0.5)) / QD_RADIANS_PER_DEGREE;
  return TRUE;
}

/* Judged by most rows, since those near a pole are short whatever they do. */
static void
find_closure (QdFlowMesh *mesh)
{
  int known = 0, closed = 0, periodic = 0;

  for (int row = 0; row < mesh->rows && mesh->columns >= 12; row++)
    {
      const QdFlowVector last = get_point (mesh, -1, row),
                         step = qd_flow_vector_add (last, -1, get_point (mesh, -2, row));
      const QdFlowVector gap = qd_flow_vector_add (get_point (mesh, 0, row), -1, last);
      const double square = qd_flow_vector_dot (step, step),
                   onwards = qd_flow_vector_dot (gap, step) / square;
      const gboolean is_near = qd_flow_vector_dot (gap, gap) < 25 * square;

      known += !isnan (onwards);
      closed += is_near && onwards < 1.5;
      periodic += is_near && fabs (onwards - 1) < 0.5;
    }
  mesh->is_closed = 2 * closed > known;
  mesh->is_periodic = 2 * periodic > known;
}

static void
include (QdExtent *extent, double middle, QdFlowLonLat place)
{
  const double longitude = middle + remainder (place.longitude - middle, 360);

  *extent = (QdExtent){ fmin (extent->x_min, longitude), fmin (extent->y_min, place.latitude),
                        fmax (extent->x_max, longitude), fmax (extent->y_max, place.latitude) };
}

/* A mesh that circles the globe or holds a pole has nodes at every longitude. */
static void
find_extent (QdFlowMesh *mesh, const double *longitudes, const double *latitudes, double middle)
{
  g_autoptr (GArray) edge = qd_flow_mesh_has_edge (mesh) ? qd_flow_mesh_trace_edge (mesh) : NULL;
  QdExtent *extent = &mesh->extent;

  *extent = QD_EXTENT_UNSET;
  for (gsize i = 0; i < (gsize) mesh->columns * mesh->rows; i++)
    if (!isnan (longitudes[i] + latitudes[i]))
      include (extent, middle, (QdFlowLonLat){ longitudes[i], latitudes[i] });
  for (guint i = 0; edge != NULL && i < edge->len; i++)
    include (extent, middle, g_array_index (edge, QdFlowLonLat, i));

  if (qd_extent_width (extent) > 300)
    *extent = (QdExtent){
      -180, extent->y_min < -90 + 3 * mesh->spacing ? -90 : extent->y_min - mesh->spacing / 2, 180,
      extent->y_max > 90 - 3 * mesh->spacing ? 90 : extent->y_max + mesh->spacing / 2
    };
}

static QdSize
choose_atlas_size (const QdFlowMesh *mesh)
{
  const QdExtent *extent = &mesh->extent;
  const double widest = cos (CLAMP (0, extent->y_min, extent->y_max) * QD_RADIANS_PER_DEGREE);
  const double across = qd_extent_width (extent) * widest / mesh->fine_spacing,
               up = qd_extent_height (extent) / mesh->fine_spacing;
  const double most = CLAMP (4.0 * mesh->columns * mesh->rows, SMALL_ATLAS, LARGEST_ATLAS);
  const double fineness = MIN (ATLAS_FINENESS, sqrt (most / (across * up)));

  return (QdSize){ CLAMP (across * fineness, 4, most / 4), CLAMP (up * fineness, 4, most / 4) };
}

/* The degrees that hold everything within @reach cells of @cell. NaN for a cell that cannot be
 * drawn. */
static QdExtent
bound_cell (const Cell *cell, double reach)
{
  const QdFlowVector *corners = cell->corners;
  const QdFlowVector middle = qd_flow_vector_normalise (
      qd_flow_vector_add (qd_flow_vector_add (corners[0], 1, corners[2]), 1,
                          qd_flow_vector_add (corners[1], 1, corners[3])));
  const QdFlowLonLat place = qd_flow_vector_to_degrees (middle);
  double radius = 0, sine, half_width;

  for (int i = 0; i < 4; i++)
    radius = MAX (qd_flow_vector_distance (middle, corners[i]), radius);
  if (!(radius < LONGEST_SIDE_DEGREES * QD_RADIANS_PER_DEGREE / 2))
    return QD_EXTENT_UNSET;

  radius *= 1.02 + 2 * reach;
  sine = radius / sqrt (middle.x * middle.x + middle.y * middle.y);
  half_width = sine < 1 ? asin (sine) / QD_RADIANS_PER_DEGREE : 180;
  radius /= QD_RADIANS_PER_DEGREE;
  return (QdExtent){ place.longitude - half_width, place.latitude - radius,
                     place.longitude + half_width, place.latitude + radius };
}

/* The atlas's nodes as vectors: on the equator for each column, and at longitude 0 for each row. */
typedef struct
{
  QdFlowMesh *mesh;
  QdFlowVector *meridians, *parallels;
} Chart;

static void
chart_cell (const Chart *chart, int column, int row)
{
  const QdFlowMesh *mesh = chart->mesh;
  const QdExtent *extent = &mesh->extent;
  const QdSize size = mesh->atlas_size;
  const gboolean is_outer = row == 0 || row == mesh->rows - 2
                            || (!mesh->is_closed && (column == 0 || column == mesh->columns - 2));
  const Cell cell = get_cell (mesh, column, row);
  const QdExtent box = bound_cell (&cell, is_outer ? OVERHANG : 0);
  const double per_x = size.width / qd_extent_width (extent),
               per_y = size.height / qd_extent_height (extent);
  const double west = remainder ((box.x_min + box.x_max - extent->x_min - extent->x_max) / 2, 360)
                      + (qd_extent_width (extent) - qd_extent_width (&box)) / 2;
  const double overrun = qd_extent_width (extent) == 360 ? size.width : 0;
  int first, last;

  if (isnan (west))
    return;

  first = MAX (ceil (west * per_x - 0.5), -overrun);
  last = MIN (floor ((west + qd_extent_width (&box)) * per_x - 0.5), size.width - 1 + overrun);
  for (int j = MAX (ceil ((box.y_min - extent->y_min) * per_y - 0.5), 0);
       j <= MIN ((box.y_max - extent->y_min) * per_y - 0.5, size.height - 1); j++)
    for (int k = first; k <= last; k++)
      {
        const int i = (k + size.width) % size.width;
        const QdFlowVector point = { chart->meridians[i].x * chart->parallels[j].x,
                                     chart->meridians[i].y * chart->parallels[j].x,
                                     chart->parallels[j].z };
        QdFlowSpot *spot = &mesh->atlas[(gsize) j * size.width + i];
        double s, t;

        /* The overhang never covers a true cell. */
        measure_in_cell (&cell, point, &s, &t);
        if (cell_holds (mesh, column, row, s, t, isnan (spot->x) ? OVERHANG : 0))
          *spot = (QdFlowSpot){ column + s, row + t };
      }
}

static gboolean
make_atlas (QdFlowMesh *mesh, GError **error)
{
  const QdSize size = mesh->atlas_size = choose_atlas_size (mesh);
  g_autofree QdFlowVector *meridians = g_new0 (QdFlowVector, size.width),
                          *parallels = g_new0 (QdFlowVector, size.height);

  mesh->atlas = qd_try_alloc ((gsize) size.width * size.height, sizeof (QdFlowSpot), error);
  if (mesh->atlas == NULL)
    return FALSE;

  for (gsize i = 0; i < (gsize) size.width * size.height; i++)
    mesh->atlas[i] = (QdFlowSpot){ NAN, NAN };
  for (int i = 0; i < size.width; i++)
    meridians[i] = qd_flow_vector_at (qd_extent_column_centre (&mesh->extent, i, size.width), 0);
  for (int j = 0; j < size.height; j++)
    parallels[j] = qd_flow_vector_at (
        0, qd_extent_row_centre (&mesh->extent, size.height - 1 - j, size.height));

  for (int row = 0; row < mesh->rows - 1; row++)
    for (int column = 0; column < count_cell_columns (mesh); column++)
      chart_cell (&(Chart){ mesh, meridians, parallels }, column, row);
  return TRUE;
}

QdFlowMesh *
qd_flow_mesh_new (const double *longitudes,
                  const double *latitudes,
                  int columns,
                  int rows,
                  GError **error)
{
  g_autoptr (QdFlowMesh) mesh = g_new (QdFlowMesh, 1);
  QdFlowVector sum = { 0 };

  *mesh = (QdFlowMesh){ columns, rows,
                        qd_try_alloc ((gsize) columns * rows, sizeof *mesh->points, error),
                        .is_complete = TRUE };
  if (mesh->points == NULL)
    return NULL;

  for (gsize i = 0; i < (gsize) columns * rows; i++)
    {
      const QdFlowVector point = qd_flow_vector_at (longitudes[i], latitudes[i]);

      if (isnan (point.x))
        {
          mesh->is_complete = FALSE;
          continue;
        }
      mesh->points[i][0] = lrint (point.x * FIXED_ONE);
      mesh->points[i][1] = lrint (point.y * FIXED_ONE);
      mesh->points[i][2] = lrint (point.z * FIXED_ONE);
      sum = qd_flow_vector_add (sum, 1, point);
    }

  if (columns < 2 || rows < 2 || !find_spacing (mesh))
    return qd_fail_null (
        error, QD_ERROR_INPUT,
        _ ("The %d × %d longitudes and latitudes do not spread over an area, so they make no map."),
        columns, rows);

  find_closure (mesh);
  find_extent (mesh, longitudes, latitudes, qd_flow_vector_to_degrees (sum).longitude);
  return make_atlas (mesh, error) ? g_steal_pointer (&mesh) : NULL;
}

void
qd_flow_mesh_free (QdFlowMesh *mesh)
{
  g_free (mesh->points);
  g_free (mesh->atlas);
  g_free (mesh);
}

gboolean
qd_flow_mesh_matches (const QdFlowMesh *mesh,
                      const double *longitudes,
                      const double *latitudes,
                      int columns,
                      int rows)
{
  const gsize n = (gsize) columns * rows;

  if (columns != mesh->columns || rows != mesh->rows)
    return FALSE;
  for (gsize i = 0; i < n; i += n / SAMPLED_NODES | 1)
    if (qd_flow_vector_distance (get_point (mesh, i % columns, i / columns),
                                 qd_flow_vector_at (longitudes[i], latitudes[i]))
        > mesh->fine_spacing * QD_RADIANS_PER_DEGREE / 4)
      return FALSE;
  return TRUE;
}

/* Goes from cell to cell towards @point. */
static gboolean
walk (const QdFlowMesh *mesh,
      QdFlowSpot start,
      QdFlowVector point,
      double slack,
      double *x,
      double *y)
{
  const int n = count_cell_columns (mesh);

  *x = start.x;
  *y = start.y;
  for (int step = 0; step < MAX_WALK && !isnan (*x + *y); step++)
    {
      const int column =
          mesh->is_periodic ? ((int) floor (*x) + n) % n : CLAMP ((int) floor (*x), 0, n - 1);
      const int row = CLAMP ((int) floor (*y), 0, mesh->rows - 2);
      const Cell cell = get_cell (mesh, column, row);
      double s, t;

      measure_in_cell (&cell, point, &s, &t);
      *x = column + CLAMP (s, -4, 4);
      *y = row + CLAMP (t, -4, 4);
      if (cell_holds (mesh, column, row, s, t, slack))
        return TRUE;
    }
  return FALSE;
}

/* The atlas's nodes round the place are starting points. There are several because a seam may part
 * them. A true cell is preferred to the half cell beyond an edge. */
gboolean
qd_flow_mesh_locate (const QdFlowMesh *mesh,
                     double longitude,
                     double latitude,
                     double *x,
                     double *y)
{
  const QdExtent *extent = &mesh->extent;
  const QdSize size = mesh->atlas_size;
  const QdFlowVector point = qd_flow_vector_at (longitude, latitude);
  const double across = (qd_longitude_from (longitude, extent->x_min - 1e-9) - extent->x_min)
                        / qd_extent_width (extent);
  const double up = (latitude - extent->y_min) / qd_extent_height (extent);

  if (!(across <= 1 + 1e-9 && up >= -1e-9 && up <= 1 + 1e-9))
    return FALSE;

  for (int attempt = 0; attempt < 8; attempt++)
    {
      const int i = across * size.width + (attempt & 1 ? 0.5 : -0.5),
                j = up * size.height + (attempt & 2 ? 0.5 : -0.5);

      if (walk (
              mesh,
              mesh->atlas[(gsize) MIN (j, size.height - 1) * size.width + MIN (i, size.width - 1)],
              point, attempt & 4 ? 0.5 : 0, x, y))
        return TRUE;
    }
  return FALSE;
}

/* A central difference or, at an end, a one-sided one of the same order. */
static QdFlowVector
find_tangent (const QdFlowMesh *mesh, int column, int row)
{
  const QdFlowVector nowhere = { NAN, NAN, NAN };
  QdFlowVector near[5];

  for (int i = 0, k = column - 2; i < 5; i++, k++)
    near[i] =
        mesh->is_periodic || (k >= 0 && k < mesh->columns) ? get_point (mesh, k, row) : nowhere;

  if (!isnan (near[1].x + near[3].x))
    return qd_flow_vector_add (near[3], -1, near[1]);

  {
    const int side = isnan (near[1].x) ? 1 : -1;
    const QdFlowVector one = qd_flow_vector_add (near[2 + side], -1, near[2]),
                       two = qd_flow_vector_add (near[2 + 2 * side], -1, near[2]);

    return qd_flow_vector_add ((QdFlowVector){ 0 }, side,
                               isnan (two.x) ? one : qd_flow_vector_add (one, -0.25, two));
  }
}

double
qd_flow_mesh_get_heading (const QdFlowMesh *mesh, int column, int row)
{
  const QdFlowVector point = get_point (mesh, column, row),
                     tangent = find_tangent (mesh, column, row);
  const QdFlowVector east = point.x != 0 || point.y != 0 ? (QdFlowVector){ -point.y, point.x, 0 }
                                                         : (QdFlowVector){ 0, 1, 0 };

  return atan2 (qd_flow_vector_dot (tangent, qd_flow_vector_cross (point, east)),
                qd_flow_vector_dot (tangent, east));
}

int
qd_flow_mesh_get_handedness (const QdFlowMesh *mesh, int column, int row)
{
  const Cell cell = get_cell (mesh, MIN (column, mesh->columns - 2), MIN (row, mesh->rows - 2));
  const double side = qd_flow_vector_dot (cell.bottom, cell.corners[3]);

  return (side > 0) - (side < 0);
}

static void
add_edge_point (GArray *edge, const QdFlowMesh *mesh, int column, int row)
{
  const int inner_column = CLAMP (column, 1, mesh->columns - 2),
            inner_row = CLAMP (row, 1, mesh->rows - 2);
  const QdFlowVector point = get_point (mesh, column, row),
                     inner = get_point (mesh, mesh->columns > 2 ? inner_column : 1 - column,
                                        mesh->rows > 2 ? inner_row : 1 - row);
  const QdFlowLonLat place =
      qd_flow_vector_to_degrees (qd_flow_vector_add (point, -1 / 3.0, inner));

  g_array_append_val (edge, place);
}

GArray *
qd_flow_mesh_trace_edge (const QdFlowMesh *mesh)
{
  GArray *edge = g_array_new (FALSE, FALSE, sizeof (QdFlowLonLat));
  const int right = mesh->columns - 1, top = mesh->rows - 1;

  for (int i = 0; i < right; i++)
    add_edge_point (edge, mesh, i, 0);
  for (int j = 0; j < top; j++)
    add_edge_point (edge, mesh, right, j);
  for (int i = right; i > 0; i--)
    add_edge_point (edge, mesh, i, top);
  for (int j = top; j > 0; j--)
    add_edge_point (edge, mesh, 0, j);
  return edge;
}
