/* The kriging predictor: samples, a model and a neighbourhood, ready to predict at any place. A
 * surface, a cross-validation and a set of weights are each made from one. */

#pragma once

#include "qd-kriging-dsp.h"
#include "qd-neighbourhood.h"
#include "qd-sample-index.h"
#include "qd-variogram-model.h"

typedef enum
{
  QD_KRIGING_ORDINARY,
  QD_KRIGING_SIMPLE,
  QD_KRIGING_UNIVERSAL,
} QdKrigingKind;

typedef struct
{
  int kind;    /* a QdKrigingKind, or QD_PARAM_UNSET */
  double mean; /* of simple kriging; NaN for that of the samples */
} QdTrendParams;

/* Immutable and reference counted. */
typedef struct
{
  QdSampleIndex *index;
  const QdSamples *samples; /* those of the index */
  QdVariogramModel model;
  QdTrendParams trend;
  QdNeighbourhood neighbourhood;

  QdKrigingProblem problem; /* all of that as the kernels take it, without a grid */
  QdKrigingTables *tables;  /* these three are what the problem points to */
  QdKrigingExtra *extras;
  double *panels;
  guint64 stamp;
} QdKrigingPredictor;

/* What @params ask for. If they leave it open, normal scores get simple kriging about 0. */
QdTrendParams qd_kriging_choose_trend (const QdSamples *samples, const QdTrendParams *params);

/* Fails if the kind of kriging does not suit the samples or their external drift. */
gboolean
qd_kriging_check_trend (const QdSamples *samples, const QdTrendParams *params, GError **error);

/* A global neighbourhood is factored here, and fails with QD_ERROR_INPUT if it is singular. */
QdKrigingPredictor *qd_kriging_predictor_new (QdSampleIndex *index,
                                              const QdVariogramModel *model,
                                              const QdTrendParams *trend,
                                              const QdNeighbourhood *near,
                                              QdJob *job,
                                              GError **error);
void qd_kriging_predictor_unref (QdKrigingPredictor *predictor);

/* The variance of a sample's measurement: its own, and the model's. */
static inline double
qd_kriging_get_error_variance (const QdKrigingPredictor *predictor, guint sample)
{
  return qd_samples_get_error_variance (predictor->samples, predictor->model.error_variance,
                                        sample);
}

/* Over arcs of the globe, a smooth model with a long range is not positive definite. The kernels do
 * not check, and would give NaN or nonsense, so some neighbourhoods of such a model are tried. */
gboolean qd_kriging_may_be_invalid (const QdKrigingPredictor *predictor);

/* Fails if the neighbours of @place, without the sample @left_out, have no solution. */
gboolean qd_kriging_check_validity (const QdKrigingPredictor *predictor,
                                    QdKrigingSample place,
                                    guint left_out,
                                    QdJob *job,
                                    GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdKrigingPredictor, qd_kriging_predictor_unref)
