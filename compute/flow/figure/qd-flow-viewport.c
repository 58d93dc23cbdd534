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
    .min_span = grid->finest * MIN_CELLS_SHOWN,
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
  const QdView plane = qd_viewport_get_plane (viewport);
  const QdExtent shown = qd_viewport_get_plane (&own).extent;
  const QdVector3 moved = qd_projection_project (&viewport->projection, view->projection.centre);
  const QdRect rect =
      qd_view_to_rect (&plane, &(QdExtent){ shown.x_min + moved.x, shown.y_min + moved.y,
                                            shown.x_max + moved.x, shown.y_max + moved.y });
  const double scale =
      qd_projection_is_azimuthal (&view->projection) ? rect.width / view->size.width : 0;
  const double misfit = fabs (rect.x - frame->x) + fabs (rect.y - frame->y)
                        + fabs (rect.width - frame->width) + fabs (rect.height - frame->height);

  /* A globe that was computed in fewer pixels has had its sides rounded up. */
  return misfit < 0.01 + (scale > 1 ? 3 * scale : 0) ? *frame : rect;
}
