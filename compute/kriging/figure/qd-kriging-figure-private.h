#pragma once

#include "qd-kriging-figure.h"

/* No more samples than this are drawn. */
#define QD_MAX_SPECKS 20000

/* The distance to the nearest sample, in units of the wide gap, at every step-th cell. */
typedef struct
{
  int step, columns, rows;
  float *distances; /* NULL where nothing fades */
} QdFade;

QdFade qd_fade_measure (const QdKrigingResult *result);
float qd_fade_get_opacity (const QdFade *fade, int column, int row);

void qd_fade_apply (const QdFade *fade, int row, guint32 *pixels, int width);

/* Where a sample lies in pixels. Returns FALSE if that is off the frame. */
gboolean
qd_kriging_place_sample (const QdSamples *samples, guint i, const QdView *view, QdPoint *pixel);

QdColor qd_kriging_figure_color (const QdKrigingFigure *figure, double value);
QdColor qd_kriging_lane_color (guint lane);

/* "Synthetic example · 2,000 samples" */
char *qd_kriging_note_samples (const QdSamples *samples);

/* The read-out without the place. */
char *qd_kriging_figure_describe_cell (const QdKrigingFigure *figure, double x, double y);

void qd_kriging_draw_weights (const QdKrigingFigure *figure,
                              cairo_t *cr,
                              const QdView *view,
                              const QdTheme *theme);
