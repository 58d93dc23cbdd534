#include "qd-camera.h"

#define MIN_ZOOM 0.02
#define USUAL_MAX_ZOOM 1e4

QdView
qd_camera_lay_out (QdCamera *camera, const QdMap *map, const QdRect *area)
{
  const double scale = qd_map_get_scale (map, area, &map->extent);
  const double widest = qd_map_get_scale (map, area, &map->bounds) / scale;
  const double closest =
      map->min_span > 0
          ? qd_map_get_scale (map, area, &(QdExtent){ 0, 0, 0, map->min_span }) / scale
          : USUAL_MAX_ZOOM;
  const double x = (map->extent.x_min + map->extent.x_max) / 2,
               y = (map->extent.y_min + map->extent.y_max) / 2;
  double centre[2] = { x + camera->x, y + camera->y };
  QdView view;

  camera->zoom = MIN (MAX (camera->zoom, CLAMP (widest, MIN_ZOOM, 1)), MAX (closest, 1));
  view = qd_map_lay_out_at (map, area, centre, scale * camera->zoom);
  camera->x = centre[0] - x;
  camera->y = centre[1] - y;
  return view;
}
