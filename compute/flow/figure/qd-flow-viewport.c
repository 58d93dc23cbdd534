#include "qd-flow-viewport.h"

/* Zooming in stops at this many grid cells from top to bottom. */
#define MIN_CELLS_SHOWN 3

QdMap
qd_flow_get_map (const QdFlowGrid *grid, QdProjectionKind kind)
{
  QdMap map = {
    .extent = qd_flow_grid_project_extent (grid, kind),
    .bounds = qd_flow_grid_project_extent (grid, kind),
    .x_kind = QD_AXIS_LONGITUDE,
    .y_kind = QD_AXIS_LATITUDE,
    .has_title = TRUE,
    .has_colorbar = TRUE,
    .min_span = grid->spacing * MIN_CELLS_SHOWN,
    .exaggeration = kind == QD_PROJECTION_MERCATOR,
    .has_scale_bar = TRUE,
  };

  if (grid->x.is_periodic)
    {
      map.bounds.x_min = -INFINITY;
      map.bounds.x_max = INFINITY;
    }
  return map;
}

QdRect
qd_flow_place_picture (const QdViewport *viewport, const QdFlowView *view)
{
  const QdRect *frame = &viewport->view.frame;
  const QdViewport own = qd_flow_view_get_viewport (view);
  const QdView plane = qd_viewport_get_plane (viewport), picture = qd_viewport_get_plane (&own);
  const QdRect rect = qd_view_to_rect (&plane, &picture.extent);
  const double scale =
      qd_projection_is_azimuthal (&view->projection) ? rect.width / view->size.width : 0;
  const double misfit = fabs (rect.x - frame->x) + fabs (rect.y - frame->y)
                        + fabs (rect.width - frame->width) + fabs (rect.height - frame->height);

  /* A globe that was computed in fewer pixels has had its sides rounded up. */
  return misfit < 0.01 + (scale > 1 ? 3 * scale : 0) ? *frame : rect;
}

/* A ring on a sphere has two insides. A few points of the picture tell which one the path has. */
static gboolean
is_inside_out (const QdViewport *viewport, cairo_t *cr, const QdFlowGrid *grid)
{
  static const double offsets[][2] = { { 0.013, 0.029 }, { -0.21, 0.13 }, { 0.17, -0.23 } };
  const QdRect *frame = &viewport->view.frame;
  const double side = MIN (frame->width, frame->height) * MIN (viewport->projection.zoom, 1);
  int wrong = 0;

  for (guint i = 0; i < G_N_ELEMENTS (offsets); i++)
    {
      const double x = frame->x + frame->width / 2 + offsets[i][0] * side,
                   y = frame->y + frame->height / 2 + offsets[i][1] * side;
      QdLonLat place;

      if (qd_viewport_find_place (viewport, x, y, &place))
        wrong += (cairo_in_fill (cr, x, y) != 0) != qd_flow_grid_contains (grid, place);
    }
  return wrong >= 2;
}

void
qd_flow_trace_grid (const QdViewport *viewport, cairo_t *cr, const QdFlowGrid *grid)
{
  const QdRect disc = qd_viewport_get_disc (viewport);

  cairo_new_path (cr);
  cairo_set_fill_rule (cr, CAIRO_FILL_RULE_EVEN_ODD);
  qd_viewport_trace_ring (viewport, cr, grid->outline);
  if (qd_viewport_is_globe (viewport) && is_inside_out (viewport, cr, grid))
    cairo_rectangle (cr, disc.x - 8, disc.y - 8, disc.width + 16, disc.height + 16);
}
