/* What stands round a view: ticks, grid, title and colour bar. */

#pragma once

#include "qd-colormap.h"
#include "qd-view.h"

typedef enum
{
  QD_AXES_X_LABELS = 1 << 0,
  QD_AXES_Y_LABELS = 1 << 1,
  QD_AXES_LABELS = QD_AXES_X_LABELS | QD_AXES_Y_LABELS,
} QdAxesFlags;

/* Lines across the frame at the ticks. */
void qd_draw_grid (cairo_t *cr, const QdView *view, QdColor color);

/* The frame's outline, with ticks and labels below it and to its left. */
void qd_draw_axes (cairo_t *cr, const QdView *view, const QdTheme *theme, QdAxesFlags flags);

/* Above the frame: @title on the left and @note, which may be NULL, on the right. */
void qd_draw_title (cairo_t *cr,
                    const QdView *view,
                    const QdTheme *theme,
                    const char *title,
                    const char *note);

typedef struct
{
  QdColormap map;
  double low, high;
  gboolean clips_low, clips_high; /* values go beyond this end, which is then pointed */
  const char *label;              /* the quantity and its unit */
  gboolean has_extremes;          /* a pointed end is labelled with how far the values go */
  double lowest, highest;
  gboolean is_log; /* both ends are then above 0, and a value that is not lies below them */
} QdColorbar;

/* A value as it is spread evenly along the bar. */
static inline double
qd_colorbar_stretch (const QdColorbar *bar, double value)
{
  return !bar->is_log ? value : value <= 0 ? -INFINITY : log (value);
}

/* The colour of a @value that is not NaN. */
QdColor qd_colorbar_get_color (const QdColorbar *bar, double value);

/* Points the ends that the extremes go beyond. */
void qd_colorbar_point_ends (QdColorbar *bar);

/* To the right of the frame. */
void
qd_draw_colorbar (cairo_t *cr, const QdView *view, const QdTheme *theme, const QdColorbar *bar);
