/* Lets many threads draw on one image, each on a band of its rows. */

#pragma once

#include "qd-paint.h"

/* Draws on @band, which has the matrix and the clip of the whole but is otherwise as new. It may
 * leave out what lies wholly above @top or below @bottom. It runs on any thread, so it should draw
 * no text: each thread would load the fonts for itself. */
typedef void (*QdBandFunc) (cairo_t *band, double top, double bottom, gconstpointer data);

/* The pixels will be the same for any number of @threads. */
void qd_paint_set_threads (cairo_t *cr, int threads);

/* 0 if none were set. */
int qd_paint_get_threads (cairo_t *cr);

/* Only if it has threads and draws on an image surface. */
gboolean qd_paint_has_bands (cairo_t *cr);

/* Otherwise, as on a widget or in a PDF, all of @cr is one band. */
void qd_paint_in_bands (cairo_t *cr, QdBandFunc draw, gconstpointer data);

/* cairo_fill () on the threads of @cr. */
void qd_paint_fill_large_path (cairo_t *cr);

/* qd_paint_image () on the threads of @cr. */
void qd_paint_large_image (cairo_t *cr,
                           cairo_surface_t *image,
                           const QdRect *rect,
                           cairo_filter_t filter);
