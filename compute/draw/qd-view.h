/* A view ties a rectangle of pixels to the region that it shows. A map lays out a view that has the
 * same scale along both axes. */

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
  QdExtent extent; /* what is shown when the map is fitted to its area */
  QdExtent bounds; /* nothing outside is shown: the frame shrinks instead. May be infinite */
  QdAxisKind x_kind, y_kind; /* degrees of longitude are as long as in the middle of the extent */
  gboolean has_title;
  gboolean has_colorbar;
  double min_span;     /* the least height worth showing; 0 for a ten-thousandth of the extent's */
  double exaggeration; /* how much y is stretched; 0 for not at all */
  gboolean has_scale_bar;
} QdMap;

#define QD_EXTENT_ALL ((QdExtent){ -INFINITY, -INFINITY, INFINITY, INFINITY })

/* The length of a unit of x, in units of y. */
double qd_map_get_aspect (const QdMap *map);

/* The scale, in pixels per unit of y, at which @extent just fits the map's frame in @area. */
double qd_map_get_scale (const QdMap *map, const QdRect *area, const QdExtent *extent);

/* Places the frame, on whole pixels, in @area with room for axes, title and colour bar. Moves
 * @centre, the x and y in the middle of the view, as far as the bounds demand. */
QdView qd_map_lay_out_at (const QdMap *map, const QdRect *area, double centre[2], double scale);

/* The same, fitted to the map's extent. */
QdView qd_map_lay_out (const QdMap *map, const QdRect *area);

/* The size of a figure in which the map's extent takes a frame @frame_width pixels wide. */
QdSize qd_map_get_figure_size (const QdMap *map, int frame_width);
