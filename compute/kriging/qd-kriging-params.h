/* The options of the kriging commands. Each stage takes only its own part. */

#pragma once

#include "qd-kriging-figure.h"
#include "qd-realisations.h"
#include "qd-site-read.h"
#include "qd-variogram-fit.h"

typedef struct
{
  QdSampleTableParams table;
  QdSampleParams samples;
  QdSiteParams site;
  QdBinParams bins; /* incomplete: see qd_kriging_params_get_bins () */
  QdVariogramModelParams model;
  QdTrendParams trend;
  QdNeighbourhoodParams neighbourhood;
  QdKrigingGridParams grid;
  QdKrigingSurfaceParams surface;
  QdKrigingFigureParams figure;
  gboolean cross_validate, is_map;
  QdSimulationParams simulation;
  gboolean no_scores;
  char *by; /* the command line turns it into one more condition on the table for each result */
} QdKrigingParams;

/* All describe a QdKrigingParams; the later ones have only the rows that their command needs. */
extern const QdParamTable qd_simulation_params, qd_kriging_params, qd_validation_params,
    qd_variogram_params;

/* The bins that suit the model, the trend and, if @is_local, kriging from neighbours. */
QdBinParams qd_kriging_params_get_bins (const QdKrigingParams *params, gboolean is_local);

/* The trend to krige with after the @fit. */
QdTrendParams qd_kriging_params_get_trend (const QdKrigingParams *params,
                                           const QdVariogramFit *fit);

/* Both fail for settings that contradict each other, or do not suit @samples. The first looks only
 * at those that cross-validation has. */
gboolean qd_kriging_params_check_predictor (const QdKrigingParams *params,
                                            const QdSamples *samples,
                                            GError **error);
gboolean
qd_kriging_params_check (const QdKrigingParams *params, const QdSamples *samples, GError **error);

/* Whether a simulation takes normal scores by itself: no transform is named, and nothing is given
 * in the units of the values. */
gboolean qd_kriging_params_imply_scores (const QdKrigingParams *params);

/* Sets such scores, declustered, unless scores are asked for already. Says whether it did. */
gboolean qd_kriging_params_take_scores (QdKrigingParams *params);
