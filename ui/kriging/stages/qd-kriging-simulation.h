/* What the Kriging pane does on a worker thread while it simulates. */

#pragma once

#include "qd-kriging-input.h"

/* Those of @settings, with the automatic threshold if none is set. */
QdKrigingUnitsParams qd_kriging_get_simulated_units (const QdKrigingSettings *settings,
                                                     const QdSamples *samples);

/* Kriges as qd_kriging_input_predict () does, and then simulates if @settings ask for that. */
QdKrigingResult *qd_kriging_input_solve (const QdKrigingInput *input,
                                         const QdKrigingGrid *grid,
                                         const QdKrigingSettings *settings,
                                         QdJob *job,
                                         GError **error);

/* The presenter's needs_run. Realisations are reduced as they go, so another threshold needs them
 * again. */
gboolean qd_kriging_needs_simulating (const QdScene *scene, const QdScene *last);

/* A copy of @shown, which has a simulator, for one frame of its film on the scale of @figure. The
 * caller gives its settings a window and a frame. Presenting it blocks. */
QdScene *
qd_kriging_prepare_realisation (const QdScene *shown, const QdKrigingFigure *figure, guint number);
gboolean qd_kriging_present_realisation (QdScene *scene, GError **error);
