#include "qd-flow-region.h"

/* The longer side of a picture whose size was not given. A fine grid gets two pixels to a cell,
 * within the larger. */
#define DEFAULT_SIDE 1600
#define LARGEST_DEFAULT_SIDE 3840

/* Where a grid that circles the globe is first seen from: most of that half is ocean. */
#define OCEAN_CENTRE ((QdLonLat){ -42, 12 })

/* How far such a grid is shown, from the equator and from a pole. */
#define MERCATOR_LATITUDE 80
#define POLAR_LATITUDE 30

/* The share of an azimuthal picture that the region takes. */
#define FILL 0.96

QdProjectionKind
qd_flow_grid_suggest_projection (const QdFlowGrid *grid)
{
  const gboolean is_polar = !qd_flow_grid_is_regular (grid) && grid->x.is_periodic
                            && qd_extent_height (&grid->extent) < 70
                            && MAX (grid->extent.y_max, -grid->extent.y_min) > 80;

  return is_polar ? QD_PROJECTION_GLOBE : QD_PROJECTION_MAP;
}

QdProjectionKind
qd_flow_choose_projection (const QdFlowGrid *grid, const QdFlowViewParams *params)
{
  if (params->projection != QD_PARAM_UNSET)
    return params->projection;
  if (!isnan (params->meridian))
    return QD_PROJECTION_POLAR;
  if (!isnan (params->centre.longitude) || !isnan (params->zoom))
    return QD_PROJECTION_GLOBE;
  return params->texture_only || qd_extent_is_set (&params->extent)
             ? QD_PROJECTION_MAP
             : qd_flow_grid_suggest_projection (grid);
}

/* On Mercator's map, a wide region that goes beyond the latitude @most is cut short of the pole. */
static QdExtent
project_extent (QdProjectionKind kind, QdExtent extent, double most)
{
  if (kind == QD_PROJECTION_MERCATOR && extent.y_max > most && extent.y_min < 75)
    extent.y_max = MERCATOR_LATITUDE;
  if (kind == QD_PROJECTION_MERCATOR && extent.y_min < -most && extent.y_max > -75)
    extent.y_min = -MERCATOR_LATITUDE;
  return qd_projection_project_extent (kind, extent);
}

QdExtent
qd_flow_grid_project_extent (const QdFlowGrid *grid, QdProjectionKind kind)
{
  return project_extent (kind, grid->extent, 85);
}

/* Returns whether @outline circles the globe. */
static gboolean
find_middle (const GArray *outline, QdLonLat *middle)
{
  const QdLonLat *places = (const QdLonLat *) outline->data;
  QdVector3 sum = { 0 };
  double west = INFINITY, east = -INFINITY;

  for (guint i = 0; i < outline->len; i++)
    {
      const QdLonLat next = places[(i + 1) % outline->len];
      const QdVector3 point = qd_vector_at (places[i].longitude, places[i].latitude);

      sum = qd_vector_add (
          sum, qd_vector_distance (point, qd_vector_at (next.longitude, next.latitude)), point);
      west = MIN (west, next.longitude);
      east = MAX (east, next.longitude);
    }

  *middle = qd_vector_to_degrees (sum);
  return east - west > 300;
}

static QdProjection
fit_globe (const GArray *outline, QdSize size)
{
  QdProjection globe = { QD_PROJECTION_GLOBE };
  const double side = MIN (size.width, size.height);
  double reach = 0;

  if (find_middle (outline, &globe.centre))
    globe.centre = fabs (globe.centre.latitude) < 60
                       ? OCEAN_CENTRE
                       : (QdLonLat){ 0, copysign (90, globe.centre.latitude) };

  for (guint i = 0; i < outline->len; i++)
    {
      const QdVector3 seen = qd_projection_project (&globe, g_array_index (outline, QdLonLat, i));

      reach = MAX (reach, seen.z < 0 ? 1
                                     : MAX (fabs (seen.x) * (side / size.width),
                                            fabs (seen.y) * (side / size.height)));
    }

  globe.zoom = MIN (FILL / reach, QD_FLOW_MAX_ZOOM);
  return globe;
}

/* @shape is the height over the width. */
static QdSize
make_size (double side, double shape)
{
  shape = CLAMP (shape, 0.1, 4);
  return (QdSize){ lround (side / MAX (shape, 1)), lround (side * MIN (shape, 1)) };
}

/* A @size that is empty gets the region's shape. The @centre, of which only the hemisphere counts,
 * and the @meridian may be NaN. */
static QdProjection
fit_polar (const GArray *outline, QdLonLat centre, double meridian, QdSize *size)
{
  QdProjection polar = { QD_PROJECTION_POLAR };
  const gboolean circles = find_middle (outline, &polar.centre);
  QdExtent box = { INFINITY, INFINITY, -INFINITY, -INFINITY };
  double south = 90, north = -90, pole, least;

  for (guint i = 0; i < outline->len; i++)
    {
      south = MIN (south, g_array_index (outline, QdLonLat, i).latitude);
      north = MAX (north, g_array_index (outline, QdLonLat, i).latitude);
    }
  pole = (isnan (centre.latitude) ? south + north : centre.latitude) < 0 ? -1 : 1;
  least = circles && south < 0 && north > 0 ? POLAR_LATITUDE : -POLAR_LATITUDE;
  polar.meridian = !isnan (meridian) ? meridian
                   : circles         ? 0
                                     : round (10 * polar.centre.longitude) / 10;
  polar.centre.latitude = 90 * pole;

  for (guint i = 0; i < outline->len; i++)
    {
      const QdLonLat place = g_array_index (outline, QdLonLat, i);
      const QdVector3 seen = qd_projection_project (
          &polar, (QdLonLat){ place.longitude, pole * MAX (pole * place.latitude, least) });

      box = (QdExtent){ MIN (box.x_min, seen.x), MIN (box.y_min, seen.y), MAX (box.x_max, seen.x),
                        MAX (box.y_max, seen.y) };
    }

  if (size->width == 0)
    *size = make_size (DEFAULT_SIDE, qd_extent_height (&box) / qd_extent_width (&box));
  qd_projection_unproject (&polar, (box.x_min + box.x_max) / 2, (box.y_min + box.y_max) / 2,
                           &centre);
  polar.centre = (QdLonLat){ centre.longitude, pole * MAX (pole * centre.latitude, 1e-6) };
  polar.zoom =
      MIN (2 * FILL / MIN (size->width, size->height)
               * MIN (size->width / qd_extent_width (&box), size->height / qd_extent_height (&box)),
           QD_FLOW_MAX_ZOOM);
  return polar;
}

QdProjection
qd_flow_fit_azimuthal (QdProjectionKind kind, const GArray *outline, QdSize size)
{
  return kind == QD_PROJECTION_GLOBE ? fit_globe (outline, size)
                                     : fit_polar (outline, (QdLonLat){ NAN, NAN }, NAN, &size);
}

static void
choose_azimuthal (QdFlowView *view, const QdFlowGrid *grid, const QdFlowViewParams *params)
{
  g_autoptr (GArray) outline = qd_extent_is_set (&params->extent)
                                   ? qd_flow_outline_extent (&params->extent)
                                   : g_array_ref (grid->outline);

  view->projection =
      view->projection.kind == QD_PROJECTION_GLOBE
          ? fit_globe (outline, params->texture_only || view->size.width == 0 ? (QdSize){ 1, 1 }
                                                                              : view->size)
          : fit_polar (outline, params->centre,
                       isnan (params->meridian) ? params->centre.longitude : params->meridian,
                       &view->size);
  if (!isnan (params->centre.longitude))
    view->projection.centre = params->centre;
  if (!isnan (params->zoom))
    view->projection.zoom = params->zoom;
  if (view->size.width == 0)
    view->size = make_size (DEFAULT_SIDE, 1);
}

/* A map has its true shape at the middle latitude. */
static void
choose_cylinder (QdFlowView *view, const QdFlowGrid *grid, const QdFlowViewParams *params)
{
  const QdProjectionKind kind = view->projection.kind;
  const QdExtent extent = qd_extent_is_set (&params->extent)
                              ? project_extent (kind, view->extent, 89.5)
                              : qd_flow_grid_project_extent (grid, kind);
  const double width = qd_extent_width (&extent), height = qd_extent_height (&extent);
  const double aspect = qd_map_get_aspect (
      &(QdMap){ extent, .x_kind = kind == QD_PROJECTION_MAP ? QD_AXIS_LONGITUDE : QD_AXIS_NUMBER });
  const double shape = height / (width * aspect),
               cells = grid->rows > 1 ? grid->columns * width / qd_extent_width (&grid->extent)
                                      : width / grid->spacing;
  double misfit, x, y;

  view->extent = extent;
  if (view->size.width == 0)
    view->size = make_size (CLAMP (2 * cells, DEFAULT_SIDE, LARGEST_DEFAULT_SIDE), shape);
  misfit = shape * view->size.width / view->size.height;
  if (params->texture_only || params->keeps_extent
      || fabs (misfit - 1) * MIN (view->size.width, view->size.height) < 0.51)
    return;

  x = width * MAX (misfit - 1, 0) / 2;
  y = height * MAX (1 / misfit - 1, 0) / 2;
  view->extent =
      (QdExtent){ extent.x_min - x, extent.y_min - y, extent.x_max + x, extent.y_max + y };
}

static QdExtent
find_region (const QdGround *ground, const QdExtent *coordinates)
{
  const QdLonLat low = qd_ground_find_place (ground, coordinates->x_min, coordinates->y_min),
                 high = qd_ground_find_place (ground, coordinates->x_max, coordinates->y_max);

  return (QdExtent){ low.longitude, low.latitude, high.longitude, high.latitude };
}

QdExtent
qd_flow_get_coordinates (const QdGround *ground, QdExtent region)
{
  const QdLonLat low = qd_ground_get_coordinates (ground, (QdLonLat){ region.x_min, region.y_min }),
                 high =
                     qd_ground_get_coordinates (ground, (QdLonLat){ region.x_max, region.y_max });

  return (QdExtent){ low.longitude, low.latitude, high.longitude, high.latitude };
}

static gboolean
check_region (const QdFlowView *view, const QdFlowGrid *grid, QdJob *job, GError **error)
{
  const QdExtent *region = &view->extent,
                 all = qd_flow_get_coordinates (&grid->ground, grid->extent);
  const double latitude = MAX (-region->y_min, region->y_max),
               longitude = MAX (-region->x_min, region->x_max);
  g_autofree char *missed =
      g_strdup_printf (_ ("The extent misses the grid, which covers %g,%g,%g,%g."), all.x_min,
                       all.y_min, all.x_max, all.y_max);

  if (grid->ground.is_flat && view->projection.kind != QD_PROJECTION_MAP)
    return qd_fail (
        error, QD_ERROR_USAGE,
        _ ("This grid is in metres with no place on the Earth, so it can only be drawn as a flat map."));
  if (grid->ground.is_flat && MAX (longitude, latitude) > 90)
    return qd_fail (error, QD_ERROR_USAGE, "%s", missed);
  if (longitude > 1e6 || latitude > 180)
    return qd_fail (error, QD_ERROR_USAGE,
                    _ ("The extent is not in degrees. Give it as WEST,SOUTH,EAST,NORTH."));
  if (view->projection.kind == QD_PROJECTION_MERCATOR && MAX (region->y_min, -region->y_max) >= 89)
    return qd_fail (error, QD_ERROR_USAGE, _ ("Mercator’s projection cannot show a pole."));
  if (!qd_flow_grid_overlaps (grid, region))
    qd_job_warn (job, "%s", missed);
  return TRUE;
}

gboolean
qd_flow_choose_region (QdFlowView *view,
                       const QdFlowGrid *grid,
                       const QdFlowViewParams *params,
                       QdJob *job,
                       GError **error)
{
  view->projection = (QdProjection){ qd_flow_choose_projection (grid, params) };
  view->extent = qd_extent_is_set (&params->extent) ? find_region (&grid->ground, &params->extent)
                                                    : grid->extent;
  view->size = params->size;
  if (!check_region (view, grid, job, error))
    return FALSE;

  if (qd_projection_is_azimuthal (&view->projection))
    choose_azimuthal (view, grid, params);
  else
    choose_cylinder (view, grid, params);
  return TRUE;
}

void
qd_flow_pin_viewport (const QdViewport *viewport, const QdGround *ground, QdFlowViewParams *params)
{
  const QdProjection *projection = &viewport->projection;
  const gboolean is_azimuthal = qd_projection_is_azimuthal (projection);

  params->projection = projection->kind;
  params->centre = is_azimuthal ? projection->centre : (QdLonLat){ NAN, NAN };
  params->zoom = is_azimuthal ? projection->zoom : NAN;
  params->meridian = projection->kind == QD_PROJECTION_POLAR ? projection->meridian : NAN;
  if (!is_azimuthal)
    params->extent = qd_flow_get_coordinates (ground, qd_viewport_get_region (viewport));
}
