/* PNG's row filters, which replace each byte by its difference from a neighbour. */

#pragma once

#include <glib.h>

/* The largest pixel. So many zeros must precede a row, as the neighbours of its first pixel. */
#define QD_PNG_ROW_MARGIN 8

/* Chooses a filter for the @size bytes of @row. @out gets its number, and then the differences. */
void qd_png_filter_row (const guint8 *row,
                        const guint8 *above,
                        gsize size,
                        int channels,
                        int bits,
                        gboolean is_photo,
                        guint8 *out);
