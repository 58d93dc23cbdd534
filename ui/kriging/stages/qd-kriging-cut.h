/* How the Kriging pane cuts a volume. */

#pragma once

#include "qd-kriging-settings.h"

/* The centre of the one of @n cells from @low to @high that is nearest to @place, or to the middle
 * if that is NaN. */
double qd_kriging_snap_to_cell (double place, double low, double high, int n);

/* The options of a figure of @grid that shows what @settings do. They own nothing. */
QdKrigingFigureParams qd_kriging_get_figure_params (const QdKrigingSettings *settings,
                                                    const QdKrigingGrid *grid);

/* Whether the map waits for a section to be drawn on it. */
static inline gboolean
qd_kriging_awaits_section (const QdKrigingSettings *settings)
{
  return settings->cut == QD_KRIGING_CUT_DRAWN && settings->params.figure.cut.section.n == 0;
}

static inline gboolean
qd_kriging_shows_blocks (const QdKrigingSettings *settings)
{
  return settings->params.samples.z != NULL && settings->view == QD_KRIGING_VIEW_RELIEF
         && !settings->params.figure.no_blocks && isnan (settings->params.samples.indicator);
}

/* Narrows a volume's @grid to the cells that the map of @settings needs. */
void qd_kriging_narrow_to_cut (QdKrigingGrid *grid,
                               const QdKrigingSettings *settings,
                               const QdSamples *samples);

void qd_kriging_adjust_cut (const QdKrigingSettings *before, QdKrigingSettings *wanted);
