/* A view ties a rectangle of pixels to the region that it shows. A map is a view whose scale is the
 * same along both axes, and that a camera can move over. */

#pragma once

#include "qd-extent.h"
#include "qd-paint.h"
#include "qd-ticks.h"

typedef struct
{
  QdRect frame;
  QdExtent extent; /* y grows upwards */
  QdAxisKind x_kind, y_kind;
} QdView;

static inline double
qd_view_to_x (const QdView *view, double x)
{
  return view->frame.x
         + (x - view->extent.x_min) / qd_extent_width (&view->extent) * view->frame.width;
}

static inline double
qd_view_to_y (const QdView *view, double y)
{
  return view->frame.y
         + (view->extent.y_max - y) / qd_extent_height (&view->extent) * view->frame.height;
}

static inline double
qd_view_from_x (const QdView *view, double x)
{
  return view->extent.x_min
         + (x - view->frame.x) / view->frame.width * qd_extent_width (&view->extent);
}

static inline double
qd_view_from_y (const QdView *view, double y)
{
  return view->extent.y_max
         - (y - view->frame.y) / view->frame.height * qd_extent_height (&view->extent);
}

gboolean qd_view_equal (const QdView *view, const QdView *other);

/* Where @extent lies in pixels. */
QdRect qd_view_to_rect (const QdView *view, const QdExtent *extent);

typedef struct
{
  QdExtent home; /* what a fitted view shows */
  QdExtent
      bounds; /* the frame shrinks rather than show anything outside; its sides may be infinite */
  QdAxisKind x_kind, y_kind; /* with longitude, degrees are shortened as at the middle of home */
  gboolean has_title;
  gboolean has_colorbar;
  double min_span; /* zooming in stops at this height; 0 for a ten-thousandth of home's */
} QdMap;

#define QD_EXTENT_ALL ((QdExtent){ -INFINITY, -INFINITY, INFINITY, INFINITY })

typedef struct
{
  double x, y; /* the centre, from home's */
  double zoom; /* 1 fits home */
} QdCamera;

#define QD_CAMERA_HOME ((QdCamera){ 0, 0, 1 })

/* Places the frame, on whole pixels, in @area with room for axes, title and colour bar.
 * Moves @camera back where it has strayed out of bounds. */
QdView qd_map_lay_out (const QdMap *map, QdCamera *camera, const QdRect *area);

/* The size of a figure in which home takes a frame @frame_width pixels wide. */
QdSize qd_map_get_figure_size (const QdMap *map, int frame_width);
