#include "qd-flow-viewport.h"

/* Zooming in stops at this many grid cells from top to bottom. */
#define MIN_CELLS_SHOWN 3

/* cairo's coordinates overflow not far beyond this. */
#define FARTHEST 1e6

/* A view that is wider than this many turns shows the grid no more often. */
#define MAX_TURNS 64

QdMap
qd_flow_get_map (const QdFlowGrid *grid)
{
  QdMap map = {
    .extent = grid->extent,
    .bounds = grid->extent,
    .x_kind = QD_AXIS_LONGITUDE,
    .y_kind = QD_AXIS_LATITUDE,
    .has_title = TRUE,
    .has_colorbar = TRUE,
    .min_span = grid->spacing * MIN_CELLS_SHOWN,
  };

  if (grid->x.is_periodic)
    {
      map.bounds.x_min = -INFINITY;
      map.bounds.x_max = INFINITY;
    }
  return map;
}

QdFlowViewport
qd_flow_viewport_lay_out_globe (const QdFlowGlobe *globe, const QdRect *area)
{
  const QdMap map = { { -1, -1, 1, 1 }, QD_EXTENT_ALL,     QD_AXIS_NONE,
                      QD_AXIS_NONE,     .has_title = TRUE, .has_colorbar = TRUE };

  return (QdFlowViewport){ qd_map_lay_out (&map, area), *globe };
}

static QdRect
centre_in (const QdRect *frame, double width, double height)
{
  return (QdRect){ frame->x + (frame->width - width) / 2, frame->y + (frame->height - height) / 2,
                   width, height };
}

QdRect
qd_flow_viewport_get_disc (const QdFlowViewport *viewport)
{
  const double diameter =
      viewport->globe.zoom * MIN (viewport->view.frame.width, viewport->view.frame.height);

  return centre_in (&viewport->view.frame, diameter, diameter);
}

QdRect
qd_flow_viewport_place_picture (const QdFlowViewport *viewport, const QdFlowView *view)
{
  const QdRect *frame = &viewport->view.frame;
  const double scale = qd_flow_viewport_is_globe (viewport)
                           ? qd_flow_viewport_get_disc (viewport).width
                                 / (view->globe.zoom * MIN (view->size.width, view->size.height))
                           : 0;
  const QdRect rect = scale > 0
                          ? centre_in (frame, view->size.width * scale, view->size.height * scale)
                          : qd_view_to_rect (&viewport->view, &view->extent);
  const double misfit = fabs (rect.x - frame->x) + fabs (rect.y - frame->y)
                        + fabs (rect.width - frame->width) + fabs (rect.height - frame->height);

  /* A globe that was computed in fewer pixels has had its sides rounded up. */
  return misfit < 0.01 + (scale > 1 ? 3 * scale : 0) ? *frame : rect;
}

gboolean
qd_flow_viewport_find_place (const QdFlowViewport *viewport,
                             double x,
                             double y,
                             QdFlowLonLat *place)
{
  const QdRect disc = qd_flow_viewport_get_disc (viewport);

  if (!qd_rect_contains (&viewport->view.frame, x, y))
    return FALSE;
  if (qd_flow_viewport_is_globe (viewport))
    return qd_flow_globe_unproject (&viewport->globe, 2 * (x - disc.x) / disc.width - 1,
                                    1 - 2 * (y - disc.y) / disc.height, place);

  *place =
      (QdFlowLonLat){ qd_view_from_x (&viewport->view, x), qd_view_from_y (&viewport->view, y) };
  return TRUE;
}

/* On a map, @turn is added to the longitude. */
static QdFlowVector
project (const QdFlowViewport *viewport, QdFlowLonLat place, double turn)
{
  const QdRect disc = qd_flow_viewport_get_disc (viewport);
  QdFlowVector seen;

  if (!qd_flow_viewport_is_globe (viewport))
    return (QdFlowVector){
      CLAMP (qd_view_to_x (&viewport->view, place.longitude + turn), -FARTHEST, FARTHEST),
      CLAMP (qd_view_to_y (&viewport->view, place.latitude), -FARTHEST, FARTHEST), 1
    };

  seen = qd_flow_globe_project (&viewport->globe, place);
  return (QdFlowVector){ disc.x + (1 + seen.x) * disc.width / 2,
                         disc.y + (1 - seen.y) * disc.height / 2, seen.z };
}

QdFlowVector
qd_flow_viewport_project (const QdFlowViewport *viewport, QdFlowLonLat place)
{
  const double middle = (viewport->view.extent.x_min + viewport->view.extent.x_max) / 2;

  return project (viewport, place, 360 * round ((middle - place.longitude) / 360));
}

static void
trace_turn (const QdFlowViewport *viewport, cairo_t *cr, const GArray *line, double turn)
{
  cairo_new_sub_path (cr);
  for (guint i = 0; i < line->len; i++)
    {
      const QdFlowVector seen = project (viewport, g_array_index (line, QdFlowLonLat, i), turn);

      if (seen.z >= 0)
        cairo_line_to (cr, seen.x, seen.y);
      else
        cairo_new_sub_path (cr);
    }
}

/* A map shows a line once in every turn of longitude. */
static void
trace_turns (const QdFlowViewport *viewport, cairo_t *cr, const GArray *line, gboolean closes)
{
  const QdExtent *shown = &viewport->view.extent;
  double west = INFINITY, east = -INFINITY, first;

  for (guint i = 0; i < line->len; i++)
    {
      west = MIN (west, g_array_index (line, QdFlowLonLat, i).longitude);
      east = MAX (east, g_array_index (line, QdFlowLonLat, i).longitude);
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
qd_flow_viewport_trace_line (const QdFlowViewport *viewport, cairo_t *cr, const GArray *line)
{
  if (qd_flow_viewport_is_globe (viewport))
    trace_turn (viewport, cr, line, 0);
  else
    trace_turns (viewport, cr, line, FALSE);
}

/* What lies behind the globe is led round just outside its limb. */
static void
trace_ring_on_globe (const QdFlowViewport *viewport, cairo_t *cr, const GArray *ring)
{
  const QdRect disc = qd_flow_viewport_get_disc (viewport);
  const double x = disc.x + disc.width / 2, y = disc.y + disc.height / 2,
               radius = disc.width / 2 + 4;
  double last = NAN;

  for (guint i = 0; i <= ring->len; i++)
    {
      const QdFlowVector seen =
          project (viewport, g_array_index (ring, QdFlowLonLat, i % ring->len), 0);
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

/* A ring on a sphere has two insides. A few points of the picture tell which one the path has. */
static gboolean
is_inside_out (const QdFlowViewport *viewport, cairo_t *cr, const QdFlowGrid *grid)
{
  static const double offsets[][2] = { { 0.013, 0.029 }, { -0.21, 0.13 }, { 0.17, -0.23 } };
  const QdRect *frame = &viewport->view.frame;
  const double side = MIN (frame->width, frame->height) * MIN (viewport->globe.zoom, 1);
  int wrong = 0;

  for (guint i = 0; i < G_N_ELEMENTS (offsets); i++)
    {
      const double x = frame->x + frame->width / 2 + offsets[i][0] * side,
                   y = frame->y + frame->height / 2 + offsets[i][1] * side;
      QdFlowLonLat place;

      if (qd_flow_viewport_find_place (viewport, x, y, &place))
        wrong += (cairo_in_fill (cr, x, y) != 0) != qd_flow_grid_contains (grid, place);
    }
  return wrong >= 2;
}

void
qd_flow_viewport_trace_grid (const QdFlowViewport *viewport, cairo_t *cr, const QdFlowGrid *grid)
{
  const QdRect disc = qd_flow_viewport_get_disc (viewport);

  cairo_new_path (cr);
  cairo_set_fill_rule (cr, CAIRO_FILL_RULE_EVEN_ODD);
  if (!qd_flow_viewport_is_globe (viewport))
    {
      trace_turns (viewport, cr, grid->outline, TRUE);
      return;
    }

  trace_ring_on_globe (viewport, cr, grid->outline);
  if (is_inside_out (viewport, cr, grid))
    cairo_rectangle (cr, disc.x - 8, disc.y - 8, disc.width + 16, disc.height + 16);
}

void
qd_flow_viewport_trace_disc (const QdFlowViewport *viewport, cairo_t *cr, double grown)
{
  const QdRect disc = qd_flow_viewport_get_disc (viewport);

  cairo_new_sub_path (cr);
  cairo_arc (cr, disc.x + disc.width / 2, disc.y + disc.height / 2, disc.width / 2 + grown, 0,
             2 * G_PI);
  cairo_close_path (cr);
}
