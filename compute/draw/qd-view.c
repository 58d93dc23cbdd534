#include "qd-view.h"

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
    .bottom = map->x_kind == QD_AXIS_NONE ? 16
              : map->has_scale_bar        ? 52
                                          : 36,
  };
}

double
qd_map_get_aspect (const QdMap *map)
{
  const double latitude = (map->extent.y_min + map->extent.y_max) / 2;

  if (map->exaggeration > 0)
    return 1 / map->exaggeration;
  return map->x_kind == QD_AXIS_LONGITUDE ? MAX (cos (latitude * QD_RADIANS_PER_DEGREE), 0.15) : 1;
}

static QdRect
get_largest_frame (const QdMap *map, const QdRect *area)
{
  const Margins margins = get_margins (map);

  return qd_rect_inset (*area, margins.left, margins.top, margins.right, margins.bottom);
}

double
qd_map_get_scale (const QdMap *map, const QdRect *area, const QdExtent *extent)
{
  const QdRect frame = get_largest_frame (map, area);

  return MIN (frame.width / (qd_extent_width (extent) * qd_map_get_aspect (map)),
              frame.height / qd_extent_height (extent));
}

/* One axis of the layout. Narrows the frame to the bounds @min and @max, and then narrows those to
 * what the frame shows round @centre. */
static void
fit_axis (double *start, double *length, double *centre, double scale, double *min, double *max)
{
  const double fitted = MAX (MIN (*length, round ((*max - *min) * scale)), 1);
  const double half = MIN (fitted / scale, *max - *min) / 2;

  *start = round (*start + (*length - fitted) / 2);
  *length = fitted;
  *centre = MAX (MIN (*centre, *max - half), *min + half);
  *min = MAX (*centre - half, *min);
  *max = MIN (*centre + half, *max);
}

QdView
qd_map_lay_out_at (const QdMap *map, const QdRect *area, double centre[2], double scale)
{
  QdView view = { get_largest_frame (map, area), map->bounds, map->x_kind, map->y_kind };
  QdMap shown = *map;

  fit_axis (&view.frame.y, &view.frame.height, &centre[1], scale, &view.extent.y_min,
            &view.extent.y_max);

  /* A map of the whole world has no latitude of its own, so its shapes are true where it is seen.
   */
  if (isinf (map->bounds.x_min))
    shown.extent = view.extent;
  fit_axis (&view.frame.x, &view.frame.width, &centre[0], scale * qd_map_get_aspect (&shown),
            &view.extent.x_min, &view.extent.x_max);
  return view;
}

QdView
qd_map_lay_out (const QdMap *map, const QdRect *area)
{
  const QdExtent *extent = &map->extent;
  double centre[2] = { (extent->x_min + extent->x_max) / 2, (extent->y_min + extent->y_max) / 2 };

  return qd_map_lay_out_at (map, area, centre, qd_map_get_scale (map, area, extent));
}

QdSize
qd_map_get_figure_size (const QdMap *map, int frame_width)
{
  const Margins margins = get_margins (map);
  const double shape =
      qd_extent_height (&map->extent) / (qd_extent_width (&map->extent) * qd_map_get_aspect (map));

  return (QdSize){ frame_width + margins.left + margins.right,
                   ceil (frame_width * CLAMP (shape, 0.2, 2)) + margins.top + margins.bottom };
}
