#include "qd-viewport.h"

/* cairo's coordinates overflow not far beyond this. */
#define FARTHEST 1e6

/* A view that is wider than this many turns shows the grid no more often. */
#define MAX_TURNS 64

QdVector3
qd_globe_project (const QdGlobe *globe, QdLonLat place)
{
  const QdVector3 point = qd_vector_at (place.longitude - globe->centre.longitude, place.latitude),
                  eye = qd_vector_at (0, globe->centre.latitude);

  return (QdVector3){ point.y, point.z * eye.x - point.x * eye.z, qd_vector_dot (point, eye) };
}

gboolean
qd_globe_unproject (const QdGlobe *globe, double x, double y, QdLonLat *place)
{
  const QdVector3 eye = qd_vector_at (0, globe->centre.latitude);
  const double depth = sqrt (1 - x * x - y * y);

  *place =
      qd_vector_to_degrees ((QdVector3){ depth * eye.x - y * eye.z, x, depth * eye.z + y * eye.x });
  place->longitude = remainder (place->longitude + globe->centre.longitude, 360);
  return !isnan (depth);
}

QdViewport
qd_viewport_lay_out_globe (const QdGlobe *globe, const QdRect *area)
{
  const QdMap map = { { -1, -1, 1, 1 }, QD_EXTENT_ALL,     QD_AXIS_NONE,
                      QD_AXIS_NONE,     .has_title = TRUE, .has_colorbar = TRUE };

  return (QdViewport){ qd_map_lay_out (&map, area), *globe };
}

QdRect
qd_viewport_get_disc (const QdViewport *viewport)
{
  const double diameter =
      viewport->globe.zoom * MIN (viewport->view.frame.width, viewport->view.frame.height);

  return qd_rect_centre (&viewport->view.frame, diameter, diameter);
}

gboolean
qd_viewport_find_place (const QdViewport *viewport, double x, double y, QdLonLat *place)
{
  const QdRect disc = qd_viewport_get_disc (viewport);

  if (!qd_rect_contains (&viewport->view.frame, x, y))
    return FALSE;
  if (qd_viewport_is_globe (viewport))
    return qd_globe_unproject (&viewport->globe, 2 * (x - disc.x) / disc.width - 1,
                               1 - 2 * (y - disc.y) / disc.height, place);

  *place = (QdLonLat){ qd_view_from_x (&viewport->view, x), qd_view_from_y (&viewport->view, y) };
  return TRUE;
}

/* On a map, @turn is added to the longitude. */
static QdVector3
project (const QdViewport *viewport, QdLonLat place, double turn)
{
  const QdRect disc = qd_viewport_get_disc (viewport);
  QdVector3 seen;

  if (!qd_viewport_is_globe (viewport))
    return (QdVector3){
      CLAMP (qd_view_to_x (&viewport->view, place.longitude + turn), -FARTHEST, FARTHEST),
      CLAMP (qd_view_to_y (&viewport->view, place.latitude), -FARTHEST, FARTHEST), 1
    };

  seen = qd_globe_project (&viewport->globe, place);
  return (QdVector3){ disc.x + (1 + seen.x) * disc.width / 2,
                      disc.y + (1 - seen.y) * disc.height / 2, seen.z };
}

QdVector3
qd_viewport_project (const QdViewport *viewport, QdLonLat place)
{
  const double middle = (viewport->view.extent.x_min + viewport->view.extent.x_max) / 2;

  return project (viewport, place, 360 * round ((middle - place.longitude) / 360));
}

static void
trace_turn (const QdViewport *viewport, cairo_t *cr, const GArray *line, double turn)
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
}

/* A map shows a line once in every turn of longitude. */
static void
trace_turns (const QdViewport *viewport, cairo_t *cr, const GArray *line, gboolean closes)
{
  const QdExtent *shown = &viewport->view.extent;
  double west = INFINITY, east = -INFINITY, first;

  for (guint i = 0; i < line->len; i++)
    {
      west = MIN (west, g_array_index (line, QdLonLat, i).longitude);
      east = MAX (east, g_array_index (line, QdLonLat, i).longitude);
    }

  first = 360 * ceil ((shown->x_min - east) / 360);
  for (int i = 0; i < MAX_TURNS && west + first + 360 * i < shown->x_max; i++)
    {
      trace_turn (viewport, cr, line, first + 360 * i);
      if (closes)
        cairo_close_path (cr);
    }
}

void
qd_viewport_trace_line (const QdViewport *viewport, cairo_t *cr, const GArray *line)
{
  if (qd_viewport_is_globe (viewport))
    trace_turn (viewport, cr, line, 0);
  else
    trace_turns (viewport, cr, line, FALSE);
}

/* What lies behind the globe is led round just outside its limb. */
static void
trace_ring_on_globe (const QdViewport *viewport, cairo_t *cr, const GArray *ring)
{
  const QdRect disc = qd_viewport_get_disc (viewport);
  const double x = disc.x + disc.width / 2, y = disc.y + disc.height / 2,
               radius = disc.width / 2 + 4;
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
  cairo_arc (cr, disc.x + disc.width / 2, disc.y + disc.height / 2, disc.width / 2 + grown, 0,
             2 * G_PI);
  cairo_close_path (cr);
}
