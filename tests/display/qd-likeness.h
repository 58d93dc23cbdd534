/* Compares pictures. */

#pragma once

#include "qd-paint.h"

/* The greatest difference in any channel. */
int qd_compare_colors (guint32 a, guint32 b);

/* The same between @part of @a and the same size of @b from @x, @y.
 */
int qd_measure_difference (cairo_surface_t *a, QdRect part, cairo_surface_t *b, int x, int y);

/* The same for two whole pictures of one size. */
int qd_compare_pictures (cairo_surface_t *a, cairo_surface_t *b);
