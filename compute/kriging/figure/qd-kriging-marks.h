/* The marks of a map: a dot for each sample, a cross for each that is left out, and a diamond for
 * each listed point. */

#pragma once

#include "qd-kriging-figure.h"

typedef struct _QdKrigingMarks QdKrigingMarks;

/* They are laid out once, and then each band draws those between its @top and its @bottom. */
QdKrigingMarks *qd_kriging_marks_new (const QdKrigingFigure *figure, const QdView *view);
void qd_kriging_marks_draw (const QdKrigingMarks *marks, cairo_t *cr, double top, double bottom);
void qd_kriging_marks_free (QdKrigingMarks *marks);

/* Dark on the light end of the colours, and light on the dark end. */
QdColor qd_kriging_contrast_with (QdColor background);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdKrigingMarks, qd_kriging_marks_free)
