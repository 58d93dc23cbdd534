/* Colours, rectangles and text on a plain cairo_t. Lengths are logical pixels. */

#pragma once

#include <cairo.h>

#include "qd-base.h"

#define QD_N_SERIES_COLORS 6

typedef struct
{
  double red, green, blue, alpha;
} QdColor;

typedef struct
{
  double x, y, width, height;
} QdRect;

typedef struct
{
  gboolean is_dark;
  QdColor background, text, dim_text;
  QdColor grid, frame, no_data;
  QdColor warning, danger;
  QdColor series[QD_N_SERIES_COLORS]; /* told apart with any kind of colour blindness */
} QdTheme;

const QdTheme *qd_theme_get (gboolean dark);

typedef enum
{
  QD_TEXT_SMALL, /* ticks */
  QD_TEXT_BODY,
  QD_TEXT_STRONG,
  QD_TEXT_TITLE,
  QD_TEXT_HEADLINE,
} QdTextStyle;

#define QD_RGB(hex)                                                                                \
  {                                                                                                \
    ((hex) >> 16) / 255.0, ((hex) >> 8 & 255) / 255.0, ((hex) &255) / 255.0, 1                     \
  }

static inline QdColor
qd_color_fade (QdColor color, double alpha)
{
  color.alpha *= alpha;
  return color;
}

static inline gboolean
qd_rect_contains (const QdRect *rect, double x, double y)
{
  return x >= rect->x && x < rect->x + rect->width && y >= rect->y && y < rect->y + rect->height;
}

static inline QdRect
qd_rect_centre (const QdRect *frame, double width, double height)
{
  return (QdRect){ frame->x + (frame->width - width) / 2, frame->y + (frame->height - height) / 2,
                   width, height };
}

static inline QdRect
qd_rect_inset (QdRect rect, double left, double top, double right, double bottom)
{
  return (QdRect){ rect.x + left, rect.y + top, MAX (rect.width - left - right, 1),
                   MAX (rect.height - top - bottom, 1) };
}

void qd_paint_set_color (cairo_t *cr, QdColor color);
void qd_paint_fill (cairo_t *cr, const QdRect *rect, QdColor color);
void qd_paint_clip (cairo_t *cr, const QdRect *rect);
void qd_paint_rounded_path (cairo_t *cr, const QdRect *rect, double radius);

/* One pixel wide and crisp; the outline lies just outside @rect. */
void qd_paint_hairline (cairo_t *cr, double x0, double y0, double x1, double y1, QdColor color);
void qd_paint_outline (cairo_t *cr, const QdRect *rect, QdColor color);

/* Strokes the path over a wider line of @halo, so that it shows on any ground. */
void qd_paint_stroke_with_halo (cairo_t *cr, double width, QdColor color, QdColor halo);

/* Draws plain text in the current colour and returns the box it took. The alignments say which
 * point of that box lies at @x, @y: 0 for left or top, 0.5 for the middle, 1 for right or bottom.
 */
QdRect qd_paint_text (cairo_t *cr,
                      const char *text,
                      QdTextStyle style,
                      double x,
                      double y,
                      double x_align,
                      double y_align);

/* The same on one line, with an ellipsis where it would be wider than @max_width. */
QdRect qd_paint_text_within (cairo_t *cr,
                             const char *text,
                             QdTextStyle style,
                             double x,
                             double y,
                             double x_align,
                             double y_align,
                             double max_width);

/* Wraps at @width, from the top left corner. */
QdRect qd_paint_paragraph (cairo_t *cr,
                           const char *text,
                           QdTextStyle style,
                           double x,
                           double y,
                           double width);

/* The outlines of the letters, centred on the origin. Unlike text, they can be filled on any
 * thread, and at any angle without loading a font for it. */
cairo_path_t *qd_paint_copy_text_path (cairo_t *cr, const char *text, QdTextStyle style);

/* The width that qd_paint_text () would take. */
double qd_paint_measure_text (cairo_t *cr, const char *text, QdTextStyle style);

/* Reads upwards, centred on @x, @y. */
void qd_paint_text_upright (cairo_t *cr,
                            const char *text,
                            QdTextStyle style,
                            double x,
                            double y,
                            double max_length);

/* Text on a rounded plate, readable over any picture. */
QdRect
qd_paint_badge (cairo_t *cr, const char *text, double x, double y, double x_align, double y_align);

/* Stretches @image over @rect. */
void
qd_paint_image (cairo_t *cr, cairo_surface_t *image, const QdRect *rect, cairo_filter_t filter);

/* An ARGB32 surface, or an error where cairo cannot have one of that size. */
cairo_surface_t *qd_surface_new (int width, int height, GError **error);

static inline guint32 *
qd_surface_row (cairo_surface_t *surface, int row)
{
  return (guint32 *) (cairo_image_surface_get_data (surface)
                      + (gsize) row * cairo_image_surface_get_stride (surface));
}

typedef cairo_surface_t QdSurface;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdSurface, cairo_surface_destroy)

/* The room kept for the threads in which Pango looks up the fonts of one text. */
#define QD_PAINT_FONT_THREADS 4

/* Whether a memory cap leaves room for text. Pango would abort without it. Each text and
 * each new surface asks this by itself. */
gboolean qd_paint_check_room (GError **error);

gboolean qd_paint_check_status (cairo_status_t status, GError **error);

/* Drawing functions return no errors, so @cr takes this one for qd_paint_finish (). */
void qd_paint_keep_failure (cairo_t *cr, GError *failure);

/* Destroys @cr, and fails if anything could not be drawn with it, such as text without a font. */
gboolean qd_paint_finish (cairo_t *cr, GError **error);
