/* A slope also makes the values change less in one direction, so the variograms alone cannot
 * decide. The angle and the ratio are searched for by stretching the isotropic model, which needs
 * no new pairs. A model fitted along that angle then takes its place if it predicts better still.
 */

#include "qd-anisotropy-choice.h"

#include "qd-cross-validation.h"
#include "qd-variogram-fit.h"

#define PROBED_SAMPLES 500
#define MIN_SAMPLES 50
#define ANGLE_STEP 5

/* The search goes on only if the angle of a slight stretch changes the error by this share. */
#define MIN_ANGLE_EFFECT 0.01

/* An anisotropy must cut the root mean square error by this share. Its gain must also be so many
 * standard errors, or a few samples could decide. */
#define MIN_GAIN 0.02
#define MIN_STANDARD_ERRORS 1.65

/* The best of many trials gains about this over the number of samples by chance. */
#define CHANCE_GAIN 8.0

/* A smaller gain is taken for luck if the variograms of the two axes contradict it. */
#define CLEAR_GAIN 0.1

/* A model is fitted only if the stretched one has this gain. */
#define MIN_STRETCH_GAIN 0.01

static const double ratios[] = { 0.7, 0.5, 0.35, 0.25, 0.15, 0.1 };

typedef struct
{
  QdSampleIndex *index;
  QdTrendParams trend;
  QdVariogramModel isotropic;
  QdCrossValidation *plain, *best; /* of that model, and of the best yet */
  QdJob *job;
  GError *error;
} Search;

static void
clear_search (Search *search)
{
  g_clear_pointer (&search->plain, qd_cross_validation_unref);
  g_clear_pointer (&search->best, qd_cross_validation_unref);
}

/* NULL once anything has failed. */
static QdCrossValidation *
validate (Search *search, const QdVariogramModel *model)
{
  const QdNeighbourhood near = { QD_KRIGING_FEW, .radius = NAN };
  g_autoptr (QdKrigingPredictor) predictor =
      search->error == NULL ? qd_kriging_predictor_new (search->index, model, &search->trend, &near,
                                                        search->job, &search->error)
                            : NULL;

  return predictor != NULL
             ? qd_cross_validate (predictor, PROBED_SAMPLES, FALSE, search->job, &search->error)
             : NULL;
}

static QdAnisotropy
get_best (const Search *search)
{
  return search->best->predictor->model.structures->anisotropy;
}

/* Of the isotropic model, stretched with no change of area. */
static QdCrossValidation *
validate_stretch (Search *search, double angle, double ratio)
{
  QdVariogramModel model = search->isotropic;

  model.structures->range /= sqrt (ratio);
  model.structures->anisotropy = (QdAnisotropy){ fmod (angle + 180, 180), ratio, 0, 0, 1 };
  return validate (search, &model);
}

/* The error of a slight stretch is a wave in twice its angle, which three angles determine. Gives
 * the angle of its trough, or NaN if it is flat. */
static double
find_angle (Search *search)
{
  double sine = 0, cosine = 0;

  for (int angle = 0; angle < 180; angle += 60)
    {
      g_autoptr (QdCrossValidation) trial = validate_stretch (search, angle, ratios[0]);
      const double share = trial != NULL ? trial->scores.rmse / search->plain->scores.rmse : NAN;

      sine -= 2.0 / 3 * share * sin (2 * angle * QD_RADIANS_PER_DEGREE);
      cosine -= 2.0 / 3 * share * cos (2 * angle * QD_RADIANS_PER_DEGREE);
    }
  return hypot (sine, cosine) > MIN_ANGLE_EFFECT
             ? ANGLE_STEP * round (atan2 (sine, cosine) / 2 / QD_RADIANS_PER_DEGREE / ANGLE_STEP)
             : NAN;
}

/* Takes over the @candidate, and says whether it is now the best. */
static gboolean
keep_better (Search *search, QdCrossValidation *candidate)
{
  g_autoptr (QdCrossValidation) trial = candidate;

  if (trial == NULL || !(trial->scores.rmse < search->best->scores.rmse))
    return FALSE;

  qd_cross_validation_unref (search->best);
  search->best = g_steal_pointer (&trial);
  return TRUE;
}

static gboolean
try_stretch (Search *search, double angle, double ratio)
{
  return keep_better (search, validate_stretch (search, angle, ratio));
}

/* Stretches ever more, and turns a little each time, while that helps. */
static void
climb (Search *search)
{
  double angle = find_angle (search);

  for (guint i = 0;
       !isnan (angle) && i < G_N_ELEMENTS (ratios) && try_stretch (search, angle, ratios[i]); i++)
    {
      if (i > 0 && !try_stretch (search, angle + ANGLE_STEP, ratios[i]))
        try_stretch (search, angle - ANGLE_STEP, ratios[i]);
      angle = get_best (search).angle;
    }
}

/* The share of the error that the best saves, or 0 if that is not clear. */
static double
measure_gain (const Search *search)
{
  const QdCrossValidation *trial = search->best;
  const guint n = search->plain->scores.n;
  double sum = 0, squares = 0, gain;

  if (trial->scores.n != n)
    return 0;

  for (guint i = 0; i < n; i++)
    {
      const double value = search->index->samples->samples[trial->points[i].sample].value;
      const double saving = pow (value - search->plain->points[i].prediction, 2)
                            - pow (value - trial->points[i].prediction, 2);

      sum += saving;
      squares += saving * saving;
    }
  gain = 1 - trial->scores.rmse / search->plain->scores.rmse;
  return gain >= MAX (MIN_GAIN, CHANCE_GAIN / n)
                 && sum > MIN_STANDARD_ERRORS * sqrt (squares - sum * sum / n)
             ? gain
             : 0;
}

/* The long axis seldom reaches the sill within the cutoff, so that of all directions is kept. */
static void
try_axes (Search *search, QdVariogramAxes *axes)
{
  const QdSamples *samples = search->index->samples;
  QdBinParams bins = axes->params;
  QdVariogramAxes turned;
  QdVariogramModel model;
  double gain;

  bins.long_axis = get_best (search).angle;
  bins.has_short_axis = TRUE;
  if (!qd_variogram_axes_compute (&turned, samples, &bins, search->job, &search->error)
      || turned.main.n_bins < QD_VARIOGRAM_MIN_BINS)
    return;

  model = qd_variogram_fit_automatically (samples, &turned.main,
                                          search->isotropic.structures->psill, get_best (search));
  keep_better (search, validate (search, &model));

  turned.params = axes->params;
  turned.found = search->best->predictor->model;
  turned.found.has_no_sill = search->isotropic.has_no_sill;
  turned.found.anisotropy_gain = gain = measure_gain (search);
  if (gain >= CLEAR_GAIN
      || (gain > 0
          && qd_variogram_measure_misfit (samples, &turned, &turned.found)
                 < qd_variogram_measure_misfit (samples, &turned, &search->isotropic)))
    *axes = turned;
}

gboolean
qd_variogram_axes_choose (QdVariogramAxes *axes,
                          QdSampleIndex *index,
                          const QdBinParams *params,
                          QdJob *job,
                          GError **error)
{
  const QdSamples *samples = index->samples;
  Search search = { index,
                    { params->detrends ? QD_KRIGING_UNIVERSAL : QD_KRIGING_ORDINARY, NAN },
                    .job = job };

  if (!qd_variogram_axes_compute (axes, samples, params, job, error))
    return FALSE;
  if (!params->seeks_anisotropy || samples->is_3d || samples->lies_on_lines
      || samples->n < MIN_SAMPLES || axes->main.n_bins < QD_VARIOGRAM_MIN_BINS)
    return TRUE;

  search.isotropic = qd_variogram_fit_automatically (samples, &axes->main, NAN, QD_ISOTROPY);
  if (search.isotropic.structures->psill > 0
      && (search.plain = validate (&search, &search.isotropic)) != NULL)
    {
      search.best = g_atomic_rc_box_acquire (search.plain);
      climb (&search);
    }
  if (search.error == NULL && search.best != search.plain
      && search.best->scores.rmse < (1 - MIN_STRETCH_GAIN) * search.plain->scores.rmse)
    try_axes (&search, axes);

  clear_search (&search);
  if (search.error != NULL)
    g_propagate_error (error, search.error);
  return search.error == NULL;
}
