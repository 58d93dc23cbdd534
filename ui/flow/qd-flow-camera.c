#include "qd-flow-camera.h"

#define MIN_ZOOM 0.5

/* A view that is not this much closer than a new map's fit gives way to that. */
#define ZOOMED_IN 1.5

/* A polar map keeps its hemisphere, whose pole it is drawn about. */
static QdProjection
move_polar (const QdViewport *viewport, double dx, double dy)
{
  const double radius = qd_viewport_get_disc (viewport).width / 2;
  QdProjection moved = viewport->projection;

  qd_projection_unproject (&viewport->projection, -dx / radius, dy / radius, &moved.centre);
  return moved.centre.latitude * viewport->projection.centre.latitude > 0 ? moved
                                                                          : viewport->projection;
}

QdProjection
qd_flow_camera_pan (QdViewport viewport, double dx, double dy)
{
  const double degrees = 2 / qd_viewport_get_disc (&viewport).width / QD_RADIANS_PER_DEGREE;
  QdLonLat *centre = &viewport.projection.centre;

  if (!qd_viewport_is_globe (&viewport))
    return move_polar (&viewport, dx, dy);

  centre->longitude -= dx * degrees
                       / MAX (cos (centre->latitude * QD_RADIANS_PER_DEGREE),
                              MIN (0.7 / viewport.projection.zoom, 1));
  centre->latitude = CLAMP (centre->latitude + dy * degrees, -90, 90);
  return viewport.projection;
}

/* Keeps the place under the pointer where it is: on a globe, as nearly as a few corrections can. */
QdProjection
qd_flow_camera_zoom (QdViewport viewport, double factor, double x, double y, double max_zoom)
{
  const QdProjection old = viewport.projection;
  const QdRect *frame = &viewport.view.frame;
  QdLonLat held, now, *centre = &viewport.projection.centre;
  const gboolean holds = qd_viewport_find_place (&viewport, x, y, &held);

  viewport.projection.zoom = CLAMP (old.zoom * factor, MIN_ZOOM, MAX (max_zoom, old.zoom));
  factor = viewport.projection.zoom / old.zoom;
  if (holds && !qd_viewport_is_globe (&viewport))
    return move_polar (&viewport, (1 - factor) * (x - frame->x - frame->width / 2),
                       (1 - factor) * (y - frame->y - frame->height / 2));

  for (int i = 0; holds && fabs (held.latitude) < 80 && i < 4
                  && qd_viewport_find_place (&viewport, x, y, &now);
       i++)
    {
      centre->longitude += remainder (held.longitude - now.longitude, 360);
      centre->latitude = CLAMP (centre->latitude + held.latitude - now.latitude, -90, 90);
    }

  /* Towards the limb the corrections overshoot, and the globe then just grows. */
  if (qd_projection_project (&old, *centre).z < 0.95)
    *centre = old.centre;
  return viewport.projection;
}

/* Mercator's scale depends on where the camera looks, so it is set a second time from there. */
void
qd_flow_camera_carry (QdCanvas *canvas,
                      const QdMap *map,
                      QdProjectionKind kind,
                      const QdViewport *before)
{
  const QdRect *frame = &before->view.frame, area = qd_canvas_get_area (canvas);
  const QdExtent *whole = &map->extent;
  QdCamera camera = QD_CAMERA_FITTED;
  QdLonLat middle;
  QdVector3 seen;

  qd_viewport_find_place (before, frame->x + frame->width / 2, frame->y + frame->height / 2,
                          &middle);
  seen = qd_projection_project (&(QdProjection){ kind }, middle);
  for (int i = 0; i < 2; i++)
    {
      const QdViewport viewport = { qd_camera_lay_out (&camera, map, &area), { kind } };

      camera = (QdCamera){ remainder (seen.x - (whole->x_min + whole->x_max) / 2, 360),
                           seen.y - (whole->y_min + whole->y_max) / 2,
                           camera.zoom * qd_viewport_get_scale (before)
                               / qd_viewport_get_scale (&viewport) };
    }
  qd_canvas_set_map (canvas, NULL);
  qd_canvas_set_camera (canvas, camera.zoom > ZOOMED_IN ? camera : QD_CAMERA_FITTED);
  qd_canvas_set_map (canvas, map);
}
