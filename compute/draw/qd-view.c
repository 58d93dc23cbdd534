#include "qd-view.h"

#define MIN_ZOOM 0.02

typedef struct
{
  double left, top, right, bottom;
} Margins;

gboolean
qd_view_equal (const QdView *view, const QdView *other)
{
  const QdRect *a = &view->frame, *b = &other->frame;

  return a->x == b->x && a->y == b->y && a->width == b->width && a->height == b->height
         && qd_extent_equal (&view->extent, &other->extent) && view->x_kind == other->x_kind
         && view->y_kind == other->y_kind;
}

QdRect
qd_view_to_rect (const QdView *view, const QdExtent *extent)
{
  const double x = qd_view_to_x (view, extent->x_min), y = qd_view_to_y (view, extent->y_max);

  return (QdRect){ x, y, qd_view_to_x (view, extent->x_max) - x,
                   qd_view_to_y (view, extent->y_min) - y };
}

static Margins
get_margins (const QdMap *map)
{
  return (Margins){
    .left = map->y_kind == QD_AXIS_NONE       ? 16
            : map->y_kind == QD_AXIS_LATITUDE ? 62
                                              : 76,
    .top = map->has_title ? 46 : 16,
    .right = map->has_colorbar             ? 108
             : map->x_kind == QD_AXIS_NONE ? 16
                                           : 30,
    .bottom = map->x_kind == QD_AXIS_NONE ? 16 : 36,
  };
}

/* The length of a unit of x, in units of y. */
static double
get_aspect (const QdMap *map)
{
  const double latitude = (map->home.y_min + map->home.y_max) / 2;

  return map->x_kind == QD_AXIS_LONGITUDE ? MAX (cos (latitude * QD_RADIANS_PER_DEGREE), 0.15) : 1;
}

/* One axis of the layout: narrows the frame to the bounds and slides the centre inside them. */
static void
fit_axis (double *start,
          double *length,
          double *centre,
          double scale,
          double low,
          double high,
          double *min,
          double *max)
{
  const double fitted = MAX (MIN (*length, round ((high - low) * scale)), 1);
  const double half = MIN (fitted / scale, high - low) / 2;

  *start = round (*start + (*length - fitted) / 2);
  *length = fitted;
  *centre = MAX (MIN (*centre, high - half), low + half);
  *min = MAX (*centre - half, low);
  *max = MIN (*centre + half, high);
}

QdView
qd_map_lay_out (const QdMap *map, QdCamera *camera, const QdRect *area)
{
  const Margins margins = get_margins (map);
  const QdExtent *home = &map->home, *bounds = &map->bounds;
  QdView view = { qd_rect_inset (*area, margins.left, margins.top, margins.right, margins.bottom),
                  .x_kind = map->x_kind, .y_kind = map->y_kind };
  QdRect *frame = &view.frame;
  const double aspect = get_aspect (map);
  const double home_scale = MIN (frame->width / (qd_extent_width (home) * aspect),
                                 frame->height / qd_extent_height (home));
  const double bounds_scale = MIN (frame->width / (qd_extent_width (bounds) * aspect),
                                   frame->height / qd_extent_height (bounds));
  const double max_zoom =
      map->min_span > 0 ? MAX (frame->height / map->min_span / home_scale, 1) : 1e4;
  const double home_x = (home->x_min + home->x_max) / 2, home_y = (home->y_min + home->y_max) / 2;
  double x = home_x + camera->x, y = home_y + camera->y;

  camera->zoom = MIN (MAX (camera->zoom, CLAMP (bounds_scale / home_scale, MIN_ZOOM, 1)), max_zoom);
  fit_axis (&frame->x, &frame->width, &x, home_scale * camera->zoom * aspect, bounds->x_min,
            bounds->x_max, &view.extent.x_min, &view.extent.x_max);
  fit_axis (&frame->y, &frame->height, &y, home_scale * camera->zoom, bounds->y_min, bounds->y_max,
            &view.extent.y_min, &view.extent.y_max);
  camera->x = x - home_x;
  camera->y = y - home_y;
  return view;
}

QdSize
qd_map_get_figure_size (const QdMap *map, int frame_width)
{
  const Margins margins = get_margins (map);
  const double shape =
      qd_extent_height (&map->home) / (qd_extent_width (&map->home) * get_aspect (map));

  return (QdSize){ frame_width + margins.left + margins.right,
                   ceil (frame_width * CLAMP (shape, 0.2, 2)) + margins.top + margins.bottom };
}
