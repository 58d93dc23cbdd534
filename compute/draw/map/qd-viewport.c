#include "qd-viewport.h"

/* cairo's coordinates overflow not far beyond this. */
#define FARTHEST 1e6

/* A view that is wider than this many turns shows the grid no more often. */
#define MAX_TURNS 64

/* Points along a side of the frame, from which the region is found. */
#define SIDE_POINTS 64

gboolean
qd_viewport_equal (const QdViewport *viewport, const QdViewport *other)
{
  const QdView plane = qd_viewport_get_plane (viewport),
               other_plane = qd_viewport_get_plane (other);
  const QdProjection *a = &viewport->projection, *b = &other->projection;

  return qd_view_equal (&plane, &other_plane) && a->kind == b->kind && a->meridian == b->meridian
         && a->centre.longitude == b->centre.longitude && a->centre.latitude == b->centre.latitude;
}

QdRect
qd_viewport_get_room (const QdRect *area)
{
  const QdMap map = { { -1, -1, 1, 1 },     QD_EXTENT_ALL,     QD_AXIS_LONGITUDE,
                      QD_AXIS_LATITUDE,     .has_title = TRUE, .has_colorbar = TRUE,
                      .has_scale_bar = TRUE };

  return qd_map_lay_out (&map, area).frame;
}

QdRect
qd_viewport_get_disc (const QdViewport *viewport)
{
  const double diameter =
      viewport->projection.zoom * MIN (viewport->view.frame.width, viewport->view.frame.height);

  return qd_rect_centre (&viewport->view.frame, diameter, diameter);
}

QdView
qd_viewport_get_plane (const QdViewport *viewport)
{
  QdView plane = viewport->view;

  if (qd_projection_is_azimuthal (&viewport->projection))
    {
      const double diameter = qd_viewport_get_disc (viewport).width,
                   x = plane.frame.width / diameter, y = plane.frame.height / diameter;

      plane.extent = (QdExtent){ -x, -y, x, y };
    }
  return plane;
}

gboolean
qd_viewport_find_place (const QdViewport *viewport, double x, double y, QdLonLat *place)
{
  const QdView plane = qd_viewport_get_plane (viewport);

  return qd_rect_contains (&plane.frame, x, y)
         && qd_projection_unproject (&viewport->projection, qd_view_from_x (&plane, x),
                                     qd_view_from_y (&plane, y), place);
}

/* @turn is added to the longitude. */
static QdVector3
project (const QdViewport *viewport, QdLonLat place, double turn)
{
  const QdView plane = qd_viewport_get_plane (viewport);
  const QdVector3 seen = qd_projection_project (
      &viewport->projection, (QdLonLat){ place.longitude + turn, place.latitude });

  return (QdVector3){ CLAMP (qd_view_to_x (&plane, seen.x), -FARTHEST, FARTHEST),
                      CLAMP (qd_view_to_y (&plane, seen.y), -FARTHEST, FARTHEST), seen.z };
}

QdVector3
qd_viewport_project (const QdViewport *viewport, QdLonLat place)
{
  const double middle = (viewport->view.extent.x_min + viewport->view.extent.x_max) / 2;

  return project (viewport, place, 360 * round ((middle - place.longitude) / 360));
}

/* But for a pole, the extremes lie on the frame, or on the limb where that is within it. */
static QdExtent
find_azimuthal_region (const QdViewport *viewport)
{
  const QdExtent plane = qd_viewport_get_plane (viewport).extent;
  const double middle = viewport->projection.centre.longitude,
               slack =
                   MIN (MAX (plane.x_max, plane.y_max), 1) / SIDE_POINTS / QD_RADIANS_PER_DEGREE;
  QdExtent region = { middle, 90, middle, -90 };

  for (int i = 0; i < 4 * SIDE_POINTS; i++)
    {
      const int side = i / SIDE_POINTS;
      const double along = 2.0 * (i % SIDE_POINTS) / SIDE_POINTS - 1, sign = side < 2 ? 1 : -1;
      const double x = sign * plane.x_max * (side % 2 == 0 ? along : 1),
                   y = sign * plane.y_max * (side % 2 == 0 ? -1 : along),
                   beyond = qd_viewport_is_globe (viewport) ? MAX (hypot (x, y) + 1e-9, 1) : 1;
      QdLonLat place;

      qd_projection_unproject (&viewport->projection, x / beyond, y / beyond, &place);
      place.longitude = qd_longitude_from (place.longitude, middle - 180);
      region = (QdExtent){ MIN (region.x_min, place.longitude - slack),
                           MIN (region.y_min, MAX (place.latitude - slack, -90)),
                           MAX (region.x_max, place.longitude + slack),
                           MAX (region.y_max, MIN (place.latitude + slack, 90)) };
    }

  for (int pole = -90; pole <= 90; pole += 180)
    {
      const QdVector3 seen = project (viewport, (QdLonLat){ 0, pole }, 0);

      if (seen.z >= 0 && qd_rect_contains (&viewport->view.frame, seen.x, seen.y))
        region = (QdExtent){ middle - 180, MIN (region.y_min, pole), middle + 180,
                             MAX (region.y_max, pole) };
    }
  return region;
}

QdExtent
qd_viewport_get_region (const QdViewport *viewport)
{
  const QdExtent *plane = &viewport->view.extent;
  QdLonLat low, high;

  if (qd_projection_is_azimuthal (&viewport->projection))
    return find_azimuthal_region (viewport);

  qd_projection_unproject (&viewport->projection, plane->x_min, plane->y_min, &low);
  qd_projection_unproject (&viewport->projection, plane->x_max, plane->y_max, &high);
  return (QdExtent){ low.longitude, low.latitude, high.longitude, high.latitude };
}

double
qd_viewport_get_scale (const QdViewport *viewport)
{
  const QdProjection *projection = &viewport->projection;
  const QdView plane = qd_viewport_get_plane (viewport);
  const double scale = plane.frame.height / qd_extent_height (&plane.extent);

  if (projection->kind == QD_PROJECTION_MERCATOR)
    return scale * cosh ((plane.extent.y_min + plane.extent.y_max) / 2 * QD_RADIANS_PER_DEGREE);
  if (projection->kind == QD_PROJECTION_POLAR)
    return scale * QD_RADIANS_PER_DEGREE * 2
           / (1 + sin (fabs (projection->centre.latitude) * QD_RADIANS_PER_DEGREE));
  return projection->kind == QD_PROJECTION_GLOBE ? scale * QD_RADIANS_PER_DEGREE : scale;
}

static void
trace_turn (const QdViewport *viewport,
            cairo_t *cr,
            const GArray *line,
            double turn,
            gboolean closes)
{
  cairo_new_sub_path (cr);
  for (guint i = 0; i < line->len; i++)
    {
      const QdVector3 seen = project (viewport, g_array_index (line, QdLonLat, i), turn);

      if (seen.z >= 0)
        cairo_line_to (cr, seen.x, seen.y);
      else
        cairo_new_sub_path (cr);
    }
  if (closes)
    cairo_close_path (cr);
}

/* A cylinder shows a line once in every turn of longitude. */
static void
trace_turns (const QdViewport *viewport, cairo_t *cr, const GArray *line, gboolean closes)
{
  const QdExtent *shown = &viewport->view.extent;
  double west = INFINITY, east = -INFINITY, first;

  if (qd_projection_is_azimuthal (&viewport->projection))
    {
      trace_turn (viewport, cr, line, 0, closes);
      return;
    }

  for (guint i = 0; i < line->len; i++)
    {
      west = MIN (west, g_array_index (line, QdLonLat, i).longitude);
      east = MAX (east, g_array_index (line, QdLonLat, i).longitude);
    }

  first = 360 * ceil ((shown->x_min - east) / 360);
  for (int i = 0; i < MAX_TURNS && west + first + 360 * i < shown->x_max; i++)
    trace_turn (viewport, cr, line, first + 360 * i, closes);
}

void
qd_viewport_trace_line (const QdViewport *viewport, cairo_t *cr, const GArray *line)
{
  trace_turns (viewport, cr, line, FALSE);
}

/* What lies behind the globe is led round just outside its limb. */
static void
trace_ring_on_globe (const QdViewport *viewport, cairo_t *cr, const GArray *ring)
{
  const QdRect disc = qd_viewport_get_disc (viewport);
  const double x = disc.x + disc.width / 2, y = disc.y + disc.height / 2,
               radius = MIN (disc.width / 2 + 4, FARTHEST);
  double last = NAN;

  for (guint i = 0; i <= ring->len; i++)
    {
      const QdVector3 seen = project (viewport, g_array_index (ring, QdLonLat, i % ring->len), 0);
      const double angle = atan2 (seen.y - y, seen.x - x), from = isnan (last) ? angle : last,
                   sweep = remainder (angle - from, 2 * G_PI);

      if (seen.z >= 0)
        cairo_line_to (cr, seen.x, seen.y);
      else
        (sweep < 0 ? cairo_arc_negative : cairo_arc) (cr, x, y, radius, from, from + sweep);
      last = seen.z >= 0 ? NAN : angle;
    }
  cairo_close_path (cr);
}

void
qd_viewport_trace_ring (const QdViewport *viewport, cairo_t *cr, const GArray *ring)
{
  if (qd_viewport_is_globe (viewport))
    trace_ring_on_globe (viewport, cr, ring);
  else
    trace_turns (viewport, cr, ring, TRUE);
}

void
qd_viewport_trace_disc (const QdViewport *viewport, cairo_t *cr, double grown)
{
  const QdRect disc = qd_viewport_get_disc (viewport);

  cairo_new_sub_path (cr);
  cairo_arc (cr, disc.x + disc.width / 2, disc.y + disc.height / 2,
             MIN (disc.width / 2 + grown, FARTHEST), 0, 2 * G_PI);
  cairo_close_path (cr);
}
