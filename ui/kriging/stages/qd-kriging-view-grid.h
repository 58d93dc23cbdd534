/* Which grid the pane kriges, and what that costs. */

#pragma once

#include "qd-kriging-source.h"

/* The grid follows the view wherever that goes, and square cells stay put as it moves. A typed
 * extent or a volume gives the grid that the command would. */
gboolean qd_kriging_choose_view_grid (QdKrigingGrid *grid,
                                      const QdKrigingSource *source,
                                      const QdKrigingSettings *settings,
                                      GError **error);

/* The time of one core for a cell that is kriged from all the samples. */
double qd_kriging_estimate_global_ns (const QdSamples *samples);

/* The same for all the realisations of a cell; 0 unless @settings simulate. */
double qd_kriging_estimate_simulation_ns (const QdKrigingSettings *settings,
                                          const QdSamples *samples);
