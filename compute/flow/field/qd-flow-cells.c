#include "qd-flow-cells.h"

#include "qd-alloc.h"
#include "qd-sort.h"

/* A place this many radians beyond the edge is on it, as far as typed degrees and floats can say.
 */
#define EDGE_TOLERANCE 1e-7

#define NEAREST_TO_POLE 89.99999

/* In the units of a point: more than rounding can move one. */
#define BOX_MARGIN 8

#define MAX_PINNED_BYTES (128 << 20)

QdFlowPoint
qd_flow_point_at (QdLonLat place)
{
  const QdVector3 v =
      qd_vector_at (place.longitude, CLAMP (place.latitude, -NEAREST_TO_POLE, NEAREST_TO_POLE));

  return isnan (v.x) ? (QdFlowPoint){ 0 }
                     : (QdFlowPoint){ lrint (v.x * QD_FLOW_RADIUS), lrint (v.y * QD_FLOW_RADIUS),
                                      lrint (v.z * QD_FLOW_RADIUS) };
}

gboolean
qd_flow_cells_allocate (QdFlowGrid *grid,
                        QdFlowCells layout,
                        gsize n_points,
                        gsize n_leaves,
                        gsize n_triangles,
                        gsize n_faces,
                        GError **error)
{
  gsize length;

  if (n_points + n_triangles > G_MAXINT / 8)
    return qd_fail (error, QD_ERROR_INPUT, _ ("The grid has too many cells to be drawn."));

  layout.n_leaves = 1 << g_bit_storage (MAX (n_leaves, 2) - 1);
  layout.boxes = qd_div_up (n_points, 4) * 4;
  layout.triangles = layout.boxes + 4 * layout.n_leaves;
  layout.faces = layout.triangles + qd_div_up (6 * n_triangles, 4);
  layout.centres = layout.faces + qd_div_up (n_triangles, 4);
  length = layout.centres + n_faces;

  grid->cells = g_new (QdFlowCellIndex, 1);
  *grid->cells = (QdFlowCellIndex){ layout, qd_try_alloc (length, sizeof (QdFlowPoint), error),
                                    length * sizeof (QdFlowPoint), qd_stamp_new (), n_triangles };
  if (grid->cells->tables != NULL)
    qd_ask_for_huge_pages (grid->cells->tables, grid->cells->bytes);
  return grid->cells->tables != NULL;
}

static void
widen (QdFlowPoint *box, QdFlowPoint low, QdFlowPoint high)
{
  box[0] = (QdFlowPoint){ MIN (box[0].x, low.x), MIN (box[0].y, low.y), MIN (box[0].z, low.z),
                          box[0].tag };
  box[1] = (QdFlowPoint){ MAX (box[1].x, high.x), MAX (box[1].y, high.y), MAX (box[1].z, high.z),
                          box[1].tag };
}

void
qd_flow_cells_set_leaf (QdFlowCellIndex *cells, int leaf, int first, int count, int rows)
{
  const QdFlowCells layout = cells->layout;
  const int far = 1.4 * QD_FLOW_RADIUS;
  QdFlowPoint box[2] = { { far, far, far, first }, { -far, -far, -far, rows << 16 | count } };
  double square, bulge;

  for (int j = 0; j < rows; j++)
    for (int t = first + j * 2 * (layout.columns + 2), end = t + count; t < end; t++)
      for (int k = 0; k < 3 && qd_flow_get_tag (layout, cells->tables, t) != QD_FLOW_NO_CELL; k++)
        {
          const QdFlowPoint corner =
              cells->tables[qd_flow_get_corner (layout, cells->tables, t, k)];

          widen (box, corner, corner);
        }

  /* The sphere bulges between the corners. */
  square = qd_flow_measure_gap (box[0], box[1], box[1]);
  bulge = MIN (square / QD_FLOW_RADIUS / 4 + BOX_MARGIN, 0.7 * QD_FLOW_RADIUS);
  if (box[0].x < far)
    widen (box, (QdFlowPoint){ box[0].x - bulge, box[0].y - bulge, box[0].z - bulge },
           (QdFlowPoint){ box[1].x + bulge, box[1].y + bulge, box[1].z + bulge });
  memcpy (cells->tables + layout.boxes + 2 * (gsize) (layout.n_leaves + leaf), box, sizeof box);
}

void
qd_flow_cells_finish_tree (QdFlowCellIndex *cells)
{
  QdFlowPoint (*boxes)[2] = (gpointer) (cells->tables + cells->layout.boxes);

  for (gsize node = cells->layout.n_leaves - 1; node > 0; node--)
    {
      memcpy (boxes[node], boxes[2 * node], sizeof *boxes);
      widen (boxes[node], boxes[2 * node + 1][0], boxes[2 * node + 1][1]);
    }
}

const QdFlowPoint *
qd_flow_cells_pin (QdFlowCellIndex *cells, QdDevice *device)
{
  static GMutex lock;
  QD_LOCK_SCOPE (&lock);

  if (cells->pinned == NULL && qd_device_get_info (device)->is_gpu
      && cells->bytes <= MAX_PINNED_BYTES
      && (cells->pinned = qd_memory_new (cells->bytes, device, NULL)) != NULL)
    memcpy (cells->pinned, cells->tables, cells->bytes);
  return cells->pinned != NULL ? cells->pinned : cells->tables;
}

gboolean
qd_flow_cells_set_spacing (QdFlowGrid *grid, GArray *sizes)
{
  if (sizes->len == 0)
    return FALSE;
  grid->spacing = qd_quantile ((double *) sizes->data, sizes->len, 0.5) / QD_RADIANS_PER_DEGREE;
  grid->finest = qd_quantile ((double *) sizes->data, sizes->len, 0.02) / QD_RADIANS_PER_DEGREE;
  return TRUE;
}

double
qd_flow_cells_get_middle (const QdFlowCellIndex *cells)
{
  const QdFlowPoint *root = cells->tables + cells->layout.boxes + 2;

  return atan2 ((double) root[0].y + root[1].y, (double) root[0].x + root[1].x)
         / QD_RADIANS_PER_DEGREE;
}

void
qd_flow_extent_include (QdExtent *extent, double middle, QdLonLat place)
{
  const double longitude = qd_longitude_from (place.longitude, middle - 180);

  *extent = (QdExtent){ fmin (extent->x_min, longitude), fmin (extent->y_min, place.latitude),
                        fmax (extent->x_max, longitude), fmax (extent->y_max, place.latitude) };
}

static gboolean
holds_pole (const QdFlowGrid *grid, double pole)
{
  return qd_flow_cells_locate (grid, (QdLonLat){ 0, pole }, &(QdFlowStencil){ 0 });
}

/* How far towards the @pole a grid reaches whose nodes end at @latitude. */
static double
reach_towards (const QdFlowGrid *grid, double pole, double latitude)
{
  return fabs (pole - latitude) < 3 * grid->spacing || holds_pole (grid, pole)
             ? pole
             : latitude + copysign (grid->spacing / 2, pole);
}

void
qd_flow_cells_finish_extent (QdFlowGrid *grid)
{
  grid->x.is_periodic =
      qd_extent_width (&grid->extent) > 300 || holds_pole (grid, 90) || holds_pole (grid, -90);
  if (grid->x.is_periodic)
    grid->extent = (QdExtent){ -180, reach_towards (grid, -90, grid->extent.y_min), 180,
                               reach_towards (grid, 90, grid->extent.y_max) };
}

gboolean
qd_flow_cells_locate (const QdFlowGrid *grid, QdLonLat place, QdFlowStencil *stencil)
{
  const QdFlowCellIndex *cells = grid->cells;
  const QdFlowFrame frame = qd_flow_get_frame (qd_flow_point_at (place));
  const double reach = MIN (EDGE_TOLERANCE, grid->finest * QD_RADIANS_PER_DEGREE / 50);
  QdFlowHit hit = { -1 };

  if (!(fabs (place.latitude) <= 90) || !isfinite (place.longitude)
      || !qd_flow_search (cells->layout, cells->tables, &frame, reach * QD_FLOW_RADIUS, NULL, &hit))
    return FALSE;
  qd_flow_make_stencil (cells->layout, cells->tables, &frame, &hit, stencil);
  return TRUE;
}

QdLonLat
qd_flow_cells_get_place (const QdFlowGrid *grid, int index)
{
  const QdLonLat place = qd_vector_to_degrees (qd_flow_point_to_vector (
      qd_flow_get_point (grid->cells->layout, grid->cells->tables, index)));

  return (QdLonLat){ qd_longitude_from (place.longitude, grid->extent.x_min - 1e-5),
                     place.latitude };
}
