/* Text in the ASCII font that Cairo has built in, for a server with no font installed. Pango would
 * draw empty boxes there, in places that change from run to run. */

#pragma once

#include "qd-paint.h"

typedef struct
{
  double size;
  int width, height;
  char ascii[];
} QdStrokeText;

gboolean qd_machine_has_fonts (void);

/* One line of @size pixels, cut to @max_width unless that is 0. Free it with g_free (). */
QdStrokeText *qd_stroke_text_new (cairo_t *cr, const char *utf8, double size, double max_width);

/* From its top left corner. */
void qd_stroke_text_show (const QdStrokeText *text, cairo_t *cr, double x, double y);
