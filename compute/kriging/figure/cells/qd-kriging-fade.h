/* Fades out the cells of a figure that are far from any sample, so that a country shows its
 * outline. */

#pragma once

#include "qd-slice.h"

/* The distance to the nearest sample, in wide spacings, at every step-th cell. */
typedef struct
{
  int step, columns, rows;
  float *distances; /* NULL where nothing fades */
} QdFade;

/* Nothing fades where a boundary or a hull tells what belongs to the site. */
static inline gboolean
qd_fade_suits (const QdKrigingSurface *surface)
{
  return !surface->params.hull && surface->targets->site->boundary == NULL
         && surface->targets->points == NULL;
}

QdFade qd_fade_measure (const QdKrigingSurface *surface, int threads);
float qd_fade_get_opacity (const QdFade *fade, int column, int row);

/* Whether a @cell of @whole can be seen, if @fade is that of @whole or of a slice of it. */
gboolean qd_fade_shows (const QdFade *fade, const QdKrigingSurface *whole, gsize cell);

/* How much farther from the samples a @cell of @volume could lie and still be seen. */
double qd_fade_measure_margin (const QdKrigingSurface *volume, gsize cell);

void qd_fade_apply (const QdFade *fade, int row, guint32 *pixels, int width);
