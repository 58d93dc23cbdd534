/* What the pane's runs start from: the samples' variogram, its fit and the predictor. A new model
 * reuses the index and the empirical variogram, and a new view the model too. */

#pragma once

#include "qd-kriging-source.h"
#include "qd-scene.h"

/* An atomic reference-counted box. A run makes the fit and the predictor if it has none. */
typedef struct
{
  const QdKrigingSource *source;
  QdVariogramAxes variogram;
  QdVariogramFit *fit;
  QdKrigingPredictor *predictor;
  GStrv warnings; /* of making those */
} QdKrigingInput;

/* A simulation has other defaults. */
QdNeighbourhoodParams qd_kriging_get_neighbours (const QdKrigingSettings *settings,
                                                 const QdSamples *samples);

/* The workload's fetch from a source, which leaves the fit to each timed run. */
gpointer qd_kriging_input_new (gpointer data, gconstpointer settings, QdJob *job, GError **error);

/* The presenter's fetch, which fits the model or keeps that of the last scene. */
gpointer qd_kriging_input_fit_for_scene (const QdScene *scene, GError **error);

/* @input itself if it has a predictor, and otherwise a copy with one. It must have samples. */
QdKrigingInput *qd_kriging_input_fit (QdKrigingInput *input,
                                      const QdKrigingSettings *settings,
                                      QdJob *job,
                                      GError **error);

/* Without a @grid, at the points of the site. */
QdKrigingResult *qd_kriging_input_predict (const QdKrigingInput *input,
                                           const QdKrigingGrid *grid,
                                           const QdKrigingParams *params,
                                           QdJob *job,
                                           GError **error);

void qd_kriging_input_unref (gpointer input);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdKrigingInput, qd_kriging_input_unref)
