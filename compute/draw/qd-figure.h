/* Saving what a cairo function draws. */

#pragma once

#include "qd-extent.h"
#include "qd-job.h"
#include "qd-paint.h"

#define QD_FIGURE_FORMATS ".png .svg .pdf"

typedef void (*QdDrawFunc) (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer data);

/* Draws on white paper of @size and writes it in the format that @path's extension names.
 * A PNG has @scale pixels to the unit. It is made on the threads of @job, or on this one if that
 * is NULL. */
gboolean qd_figure_save (const char *path,
                         QdSize size,
                         double scale,
                         QdDrawFunc draw,
                         gpointer data,
                         QdJob *job,
                         GError **error);

/* The same PNG in memory. */
GByteArray *qd_figure_encode_png (QdSize size,
                                  double scale,
                                  QdDrawFunc draw,
                                  gpointer data,
                                  QdJob *job,
                                  GError **error);
