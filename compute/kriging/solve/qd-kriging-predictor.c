/* Turns the samples, the model and the settings into what the kernels take. */

#include "qd-kriging-private.h"
#include "qd-kriging-rules.h"
#include "qd-matern.h"

#define CROWD_PROBES 500

/* Up to this many samples are all used for every cell, which leaves the surface without seams. */
#define SMALL_SET 199

/* The nearest samples serve instead where they cut the leave-one-out error to this share. */
#define MAX_ERROR_SHARE 0.85
#define MIN_COMPARED_SAMPLES 50

static QdNeighbourhood
choose_nearest (const QdSamples *samples, const QdKrigingParams *params)
{
  const guint n = MAX (QD_KRIGING_FEW, params->nmin), per_quadrant = qd_div_up (n, 4);

  /* Beside a line, the nearest samples are all on it, and the surface would step half way across.
   */
  return samples->lies_on_lines && params->nmin <= QD_KRIGING_FEW / 2
             ? (QdNeighbourhood){ 4 * per_quadrant, per_quadrant }
             : (QdNeighbourhood){ n };
}

QdNeighbourhood
qd_kriging_choose_neighbourhood (const QdSamples *samples, const QdKrigingParams *params)
{
  const gboolean has_radius = !isnan (params->maxdist);

  if (params->per_quadrant != QD_PARAM_UNSET)
    return (QdNeighbourhood){ 4 * params->per_quadrant, params->per_quadrant };
  if (params->nmax > 0)
    return (QdNeighbourhood){ params->nmax };
  if (params->nmax == QD_PARAM_UNSET
      && samples->n > (has_radius ? QD_KRIGING_MAX_NEIGHBOURS : SMALL_SET))
    return choose_nearest (samples, params);
  return (QdNeighbourhood){
    .is_global = !has_radius && samples->n > MAX (QD_KRIGING_FEW, (guint) params->nmin)
  };
}

/* On the globe the axes are those at the middle of the samples' bulk. */
void
qd_kriging_set_anisotropy (QdKrigingPlan *plan, const QdExtent *bulk, double angle, double ratio)
{
  const double east = sin (angle * QD_RADIANS_PER_DEGREE),
               north = cos (angle * QD_RADIANS_PER_DEGREE);
  const QdKrigingLine x = qd_kriging_line (TRUE, (bulk->x_min + bulk->x_max) / 2),
                      y = qd_kriging_line (TRUE, (bulk->y_min + bulk->y_max) / 2);
  const double to_east[] = { -x.sine, x.cosine, 0 },
               to_north[] = { -y.sine * x.cosine, -y.sine * x.sine, y.cosine };

  plan->long_axis[0] = east * plan->inverse_range;
  plan->long_axis[1] = north * plan->inverse_range;
  plan->short_axis[0] = north * plan->inverse_range / ratio;
  plan->short_axis[1] = -east * plan->inverse_range / ratio;
  for (int i = 0; i < 3; i++)
    plan->stretch[i] = (north * to_east[i] - east * to_north[i]) * QD_WGS84_RADIUS_KM
                       * sqrt (1 / (ratio * ratio) - 1);
}

/* All the samples within a radius can be more than a local system holds. */
static void
warn_of_crowds (const QdKrigingResult *result, double radius, QdJob *job)
{
  const QdSamples *samples = result->samples;

  for (guint i = 0; i < samples->n && samples->n > QD_KRIGING_MAX_NEIGHBOURS;
       i += samples->n / CROWD_PROBES + 1)
    if (qd_sample_index_find (result->index, samples->samples[i], QD_KRIGING_MAX_NEIGHBOURS * 7 / 8,
                              NULL)
        <= radius)
      {
        qd_job_warn (
            job,
            _ ("Where more than %d samples lie within the search radius, only that many of the nearest are used."),
            QD_KRIGING_MAX_NEIGHBOURS);
        return;
      }
}

static void
set_neighbourhood (QdKrigingResult *result)
{
  const QdNeighbourhood *near = &result->neighbourhood;
  const guint n = result->samples->n;

  result->problem.plan.per_quadrant = near->per_quadrant;
  result->problem.plan.nmax =
      near->is_global          ? n
      : near->per_quadrant > 0 ? near->nmax
                               : MIN (n, near->nmax > 0 ? near->nmax : QD_KRIGING_MAX_NEIGHBOURS);
}

/* Beyond the model's range the one system predicts the mean of all the samples, which in a region
 * of wet coasts and a dry interior is far from the values nearby. */
static gboolean
compare_with_nearest (QdKrigingResult *result, QdJob *job, GError **error)
{
  QdKrigingProblem nearest = result->problem;
  g_autofree QdValidation *of_all = NULL, *of_nearest = NULL;

  nearest.panels = NULL;
  nearest.plan.nmax = QD_KRIGING_FEW;
  nearest.plan.nmin = 1;
  if ((of_all = qd_kriging_validate (&result->problem, G_MAXUINT, job, error)) == NULL
      || (of_nearest = qd_kriging_validate (&nearest, G_MAXUINT, job, error)) == NULL)
    return FALSE;
  result->falls_back = of_nearest->mae < MAX_ERROR_SHARE * of_all->mae;
  return TRUE;
}

/* Where nobody asked for the one system, it gives way to the nearest samples if it predicts clearly
 * worse, or if samples that all but coincide spoil it. */
static gboolean
factor_or_fall_back (QdKrigingResult *result,
                     const QdKrigingParams *params,
                     QdJob *job,
                     GError **error)
{
  g_autoptr (GError) problem = NULL;

  result->falls_back = !qd_kriging_factor_all (result, job, &problem);
  if (result->falls_back
      && (params->nmax == 0 || !g_error_matches (problem, QD_ERROR, QD_ERROR_INPUT)))
    {
      g_propagate_error (error, g_steal_pointer (&problem));
      return FALSE;
    }
  if (!result->falls_back && params->nmax != 0 && result->samples->n >= MIN_COMPARED_SAMPLES
      && params->nmin <= QD_KRIGING_FEW && !compare_with_nearest (result, job, error))
    return FALSE;

  if (result->falls_back)
    {
      g_clear_pointer (&result->factor, qd_kriging_factor_unref);
      result->problem.panels = NULL;
      result->n_systems = 0;
      result->neighbourhood = choose_nearest (result->samples, params);
      set_neighbourhood (result);
    }
  return TRUE;
}

gboolean
qd_kriging_pose_problem (QdKrigingResult *result,
                         const QdKrigingParams *params,
                         QdJob *job,
                         GError **error)
{
  static const guint drift_terms[] = {
    [QD_KRIGING_ORDINARY] = 1, [QD_KRIGING_SIMPLE] = 0, [QD_KRIGING_UNIVERSAL] = 3
  };
  const QdSamples *samples = result->samples;
  QdKrigingProblem *problem = &result->problem;
  double angle, ratio;

  if (!qd_kriging_params_get_anisotropy (params, &angle, &ratio, error)
      || (result->index = qd_sample_index_new (samples, job, error)) == NULL)
    return FALSE;

  *problem = (QdKrigingProblem){
    .plan = {
      .mean = isnan (params->mean) ? samples->mean : params->mean,
      .max_key = isnan (params->maxdist) ? INFINITY : params->maxdist * params->maxdist,
      .lonlat = samples->lonlat != FALSE,
      .n_drift = drift_terms[params->kind],
      .nmin = MAX (params->nmin, 1),
      .first_leaf = result->index->first_leaf,
      .n_samples = samples->n,
      .shares_systems = !params->no_sharing,
    },
    .samples = samples->samples,
    .nodes = result->index->nodes,
    .points = result->index->points,
    .coordinates = samples->coordinates,
  };
  set_neighbourhood (result);
  qd_variogram_model_apply (&result->model, &problem->plan);
  qd_kriging_set_anisotropy (&problem->plan, &samples->bulk, angle, ratio);
  if (problem->plan.shape == QD_SHAPE_TABULATED)
    {
      result->curve = qd_matern_tabulate (result->model.kappa);
      problem->curve = g_bytes_get_data (result->curve, NULL);
    }

  if (params->nmax == 0 && !result->neighbourhood.is_global)
    warn_of_crowds (result, params->maxdist, job);
  return !result->neighbourhood.is_global || factor_or_fall_back (result, params, job, error);
}
