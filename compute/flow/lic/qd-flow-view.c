#include "qd-flow-view.h"

#include "qd-flow-mesh.h"

#define ROW_SEED 0x9E3779B9

/* A table has this many intervals for each node of its axis, which may be uneven. */
#define INTERVALS_PER_NODE 2

G_STATIC_ASSERT ((int) QD_FLOW_LENS_MERCATOR == QD_PROJECTION_MERCATOR
                 && (int) QD_FLOW_LENS_POLAR == QD_PROJECTION_POLAR);

QdFlowLens
qd_flow_view_get_lens (const QdFlowView *view)
{
  const QdViewport viewport = qd_flow_view_get_viewport (view);
  const QdExtent plane = qd_viewport_get_plane (&viewport).extent;
  const double radii = qd_projection_is_azimuthal (&view->projection) ? 1 : QD_RADIANS_PER_DEGREE;
  QdLonLat centre = view->projection.centre;
  QdVector3 turn, own, point;
  double meridian;

  if (!qd_projection_is_azimuthal (&view->projection))
    qd_projection_unproject (&view->projection, (plane.x_min + plane.x_max) / 2,
                             (plane.y_min + plane.y_max) / 2, &centre);
  meridian =
      view->projection.kind == QD_PROJECTION_POLAR ? view->projection.meridian : centre.longitude;
  turn = qd_vector_at (meridian, 0);
  own = qd_vector_at (centre.longitude - meridian, centre.latitude);
  point = qd_vector_at (centre.longitude, centre.latitude);
  return (QdFlowLens){ view->projection.kind,
                       (view->size.width - 1) / 2.0,
                       (view->size.height - 1) / 2.0,
                       radii * qd_extent_width (&plane) / view->size.width,
                       radii * qd_extent_height (&plane) / view->size.height,
                       turn.y,
                       turn.x,
                       -turn.y,
                       { own.x, own.y, own.z },
                       lround (0x1p30 * point.x),
                       lround (0x1p30 * point.y),
                       lround (0x1p30 * point.z) };
}

gboolean
qd_flow_view_wraps (const QdFlowView *view, const QdFlowGrid *grid)
{
  return !qd_projection_is_azimuthal (&view->projection) && grid->x.is_periodic
         && fabs (qd_extent_width (&view->extent) - 360) < 1e-6;
}

/* The wetness changes by about a half from one of the grid's own nodes to the next. On a mesh it is
 * the cover itself. */
static double
choose_coast_scale (const QdFlowView *view, const QdFlowGrid *grid)
{
  const QdViewport viewport = qd_flow_view_get_viewport (view);
  const gboolean is_map = view->projection.kind == QD_PROJECTION_MAP;
  const double per_degree = is_map ? sqrt (view->size.width / qd_extent_width (&view->extent)
                                           * view->size.height / qd_extent_height (&view->extent))
                                   : qd_viewport_get_scale (&viewport);
  const double latitude = (view->extent.y_min + view->extent.y_max) / 2 * QD_RADIANS_PER_DEGREE;

  /* A curvilinear grid's spacing is in arc, which a map widens towards the poles. */
  const double widening =
      !qd_flow_grid_is_regular (grid) && is_map ? 1 / sqrt (MAX (cos (latitude), 0.1)) : 1;

  return qd_flow_grid_is_mesh (grid)
             ? 256
             : 256 * CLAMP (grid->spacing * widening * per_degree * 0.8, 1.5, 1e6);
}

QdFlowResampling
qd_flow_view_get_resampling (const QdFlowView *view, const QdFlowGrid *grid, QdSize size)
{
  return (QdFlowResampling){ grid->x.count,
                             size.width,
                             size.height,
                             .speed_scale = 255 / view->top_speed,
                             .scalar_low = view->scale.low,
                             .scalar_scale = view->shows_scalar
                                                 ? 255 / (view->scale.high - view->scale.low)
                                                 : 0,
                             .coast_scale = choose_coast_scale (view, grid) };
}

/* @pixel and @next seed the noise. */
static QdFlowTap
make_tap (const QdFlowAxis *axis, double at, guint32 pixel, guint32 next)
{
  QdFlowTap tap = qd_flow_make_tap (at, axis->count, axis->is_periodic);

  tap.key[0] = qd_flow_hash (pixel);
  tap.key[1] = qd_flow_hash (next);
  return tap;
}

/* Noise is numbered from the equator and the prime meridian, so that it moves with a map that is
 * panned. The quarter keeps the usual extents away from a rounding edge. */
static gint64
count_pixels (double degrees, double span, int pixels)
{
  return fmod (floor (degrees / MAX (span, 1e-12) * pixels + 0.25), 0x1p32);
}

QdFlowSampling
qd_flow_view_get_sampling (const QdFlowView *view, const QdFlowGrid *grid)
{
  const QdExtent *extent = &view->extent;
  QdFlowSampling sampling = { grid->cells->layout, qd_flow_view_get_lens (view) };

  if (qd_flow_view_wraps (view, grid))
    sampling.period = view->size.width;
  if (!qd_projection_is_azimuthal (&view->projection))
    {
      sampling.noise_x = count_pixels (extent->x_min, qd_extent_width (extent), view->size.width);
      sampling.noise_y =
          -count_pixels (extent->y_max, qd_extent_height (extent), view->size.height);
    }
  return sampling;
}

static QdFlowTap *
clear_borders (QdFlowTap *taps, int count)
{
  memset (taps, 0, QD_FLOW_BORDER * sizeof *taps);
  memset (taps + QD_FLOW_BORDER + count, 0, QD_FLOW_BORDER * sizeof *taps);
  return taps + QD_FLOW_BORDER;
}

void
qd_flow_fill_columns (const QdFlowView *view, const QdFlowGrid *grid, int margin, QdFlowTap *taps)
{
  const int width = view->size.width;
  const gboolean wraps = qd_flow_view_wraps (view, grid);
  const gint64 origin = count_pixels (view->extent.x_min, qd_extent_width (&view->extent), width);

  taps = clear_borders (taps, width + 2 * margin);
  for (int x = -margin; x < width + margin; x++)
    {
      const double at = qd_flow_grid_find_column (
          grid, qd_extent_column_centre (&view->extent, qd_flow_fold (x, width, TRUE), width));

      *taps++ = wraps ? make_tap (&grid->x, at, qd_flow_fold (origin + x, width, TRUE),
                                  qd_flow_fold (origin + x + 1, width, TRUE))
                      : make_tap (&grid->x, at, origin + x, origin + x + 1);
    }
}

void
qd_flow_fill_rows (const QdFlowView *view, const QdFlowGrid *grid, QdRange rows, QdFlowTap *taps)
{
  const QdExtent *extent = &view->extent;
  const double aspect =
      qd_extent_height (extent) / view->size.height * view->size.width / qd_extent_width (extent);
  const gint64 origin =
      ROW_SEED - count_pixels (extent->y_max, qd_extent_height (extent), view->size.height);

  taps = clear_borders (taps, rows.count);
  for (int y = rows.first; y < (int) (rows.first + rows.count); y++, taps++)
    {
      QdLonLat place;
      double stretch = aspect;

      qd_projection_unproject (&view->projection, 0,
                               qd_extent_row_centre (extent, y, view->size.height), &place);
      if (view->projection.kind == QD_PROJECTION_MAP)
        stretch /= fabs (cos (place.latitude * QD_RADIANS_PER_DEGREE));
      *taps = make_tap (&grid->y, qd_flow_grid_find_row (grid, place.latitude), origin + y,
                        origin + y + 1);
      taps->stretch = CLAMP (stretch, 1e-6, 1e6);
    }
}

static QdFlowIndexTable
make_table (const QdFlowAxis *axis, int first, double origin, double span)
{
  const int intervals = MAX (INTERVALS_PER_NODE * axis->count, 512);

  return (QdFlowIndexTable){ first,       intervals,        origin / 360, intervals * 360 / span,
                             axis->count, axis->is_periodic };
}

QdFlowSphere
qd_flow_view_get_sphere (const QdFlowView *view, const QdFlowGrid *grid)
{
  const QdProjection *projection = &view->projection;
  const gboolean is_polar = projection->kind == QD_PROJECTION_POLAR;
  const QdLonLat pole = { projection->meridian, 90 * qd_projection_get_pole (projection) },
                 centre = is_polar ? pole : projection->centre;
  const QdVector3 shift = is_polar ? qd_projection_project (projection, pole) : (QdVector3){ 0 };
  const double radius = projection->zoom * MIN (view->size.width, view->size.height) / 2;
  const QdFlowIndexTable x =
      make_table (&grid->x, 0, remainder (grid->extent.x_min - centre.longitude, 360),
                  qd_extent_width (&grid->extent));

  return (QdFlowSphere){
    .first_row = -QD_FLOW_BORDER,
    .centre_x = QD_FLOW_BORDER + (view->size.width - 1) / 2.0 + shift.x * radius,
    .centre_y = (view->size.height - 1) / 2.0 - shift.y * radius,
    .per_radius = 1 / radius,
    .sine = sin (centre.latitude * QD_RADIANS_PER_DEGREE),
    .cosine = cos (centre.latitude * QD_RADIANS_PER_DEGREE),
    .is_polar = is_polar,
    .x = x,
    .y = make_table (&grid->y, x.intervals + 1, grid->extent.y_min,
                     qd_extent_height (&grid->extent)),
  };
}

/* The ends stay just inside the extent, where rounding cannot take them off the grid. */
static double
get_entry_degrees (const QdFlowIndexTable *table, int entry, double low, double high)
{
  return low + (high - low) * CLAMP ((double) entry / table->intervals, 1e-9, 1 - 1e-9);
}

void
qd_flow_sphere_fill_tables (const QdFlowSphere *sphere, const QdFlowGrid *grid, float *tables)
{
  const QdExtent *extent = &grid->extent;

  for (int i = 0; i <= sphere->x.intervals; i++)
    tables[i] = qd_flow_grid_find_column (
        grid, get_entry_degrees (&sphere->x, i, extent->x_min, extent->x_max));
  for (int i = 0; i <= sphere->y.intervals; i++)
    tables[sphere->y.first + i] = qd_flow_grid_find_row (
        grid, get_entry_degrees (&sphere->y, i, extent->y_min, extent->y_max));
}
