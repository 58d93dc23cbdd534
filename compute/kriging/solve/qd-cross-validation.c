#include "qd-cross-validation.h"

#include "qd-kriging-list.h"

#define VALIDITY_PROBES 256

/* Each is summed by one thread, so the scores do not depend on the number of threads. */
#define CHUNK_POINTS 16384

/* Sums over the points that have a prediction. */
typedef struct
{
  double n, error, absolute_error, squared_error, z, squared_z;
  double observed, predicted, oo, pp, op; /* about those of one point, which keeps their digits */
} Sums;

/* All the samples go in the order of the index, in which consecutive ones have the same neighbours.
 */
static gboolean
predict_from_neighbours (const QdKrigingPredictor *predictor,
                         QdValidationPoint *points,
                         guint n,
                         QdJob *job,
                         GError **error)
{
  const guint64 n_samples = predictor->samples->n;
  const int threads = qd_job_get_threads (job);
  qd_automemory guint32 *list = qd_memory_new (n * sizeof *list, NULL, error);
  qd_automemory double *results =
      list != NULL ? qd_job_alloc (job, n, 2 * sizeof *results, error) : NULL;
  QdKrigingProblem problem = predictor->problem;

  if (results == NULL)
    return FALSE;

#pragma omp parallel for num_threads(threads) if (n > CHUNK_POINTS)
  for (guint i = 0; i < n; i++)
    list[i] = n == n_samples ? predictor->index->points[i].sample : i * n_samples / n;
  problem.list = list;
  problem.share = 1;
  problem.leaves_out = TRUE;
  problem.plan.shares_systems = TRUE;
  problem.plan.width = n;
  if (!qd_kriging_predict_list (predictor, &problem, (QdKrigingOutput){ results, results + n },
                                NULL, job, error))
    return FALSE;

#pragma omp parallel for num_threads(threads) if (n > CHUNK_POINTS)
  for (guint i = 0; i < n; i++)
    points[n == n_samples ? list[i] : i] =
        (QdValidationPoint){ list[i], results[i], results[n + i] };
  return TRUE;
}

static Sums
sum_points (const QdCrossValidation *validation,
            const QdValidationPoint *points,
            guint n,
            const QdValidationPoint *origin)
{
  const QdKrigingSample *samples = validation->observed;
  const QdKrigingPredictor *predictor = validation->predictor;
  Sums sums = { 0 };

  for (const QdValidationPoint *point = points; point < points + n; point++)
    if (!isnan (point->prediction))
      {
        const double observed = samples[point->sample].value, miss = observed - point->prediction,
                     z = miss
                         / sqrt (point->variance
                                 + (validation->listed != NULL ? predictor->model.error_variance
                                                               : qd_kriging_get_error_variance (
                                                                   predictor, point->sample)));
        const double o = observed - samples[origin->sample].value,
                     p = point->prediction - origin->prediction;

        sums.n++;
        sums.error += miss;
        sums.absolute_error += fabs (miss);
        sums.squared_error += miss * miss;
        sums.z += z;
        sums.squared_z += z * z;
        sums.observed += o;
        sums.predicted += p;
        sums.oo += o * o;
        sums.pp += p * p;
        sums.op += o * p;
      }
  return sums;
}

static Sums
add_sums (Sums a, Sums b)
{
  return (Sums){ a.n + b.n,
                 a.error + b.error,
                 a.absolute_error + b.absolute_error,
                 a.squared_error + b.squared_error,
                 a.z + b.z,
                 a.squared_z + b.squared_z,
                 a.observed + b.observed,
                 a.predicted + b.predicted,
                 a.oo + b.oo,
                 a.pp + b.pp,
                 a.op + b.op };
}

QdValidationScores
qd_validation_score (const QdCrossValidation *validation, guint n, int threads)
{
  const QdValidationPoint *points = validation->points;
  const guint n_chunks = qd_div_up (n, CHUNK_POINTS);
  g_autofree Sums *chunks = g_new (Sums, n_chunks);
  const QdValidationPoint *origin = points;
  Sums s = { 0 };

  while (origin < points + n - 1 && isnan (origin->prediction))
    origin++;
#pragma omp parallel for num_threads(threads) if (n_chunks > 1)
  for (gsize i = 0; i < n_chunks; i++)
    chunks[i] = sum_points (validation, points + i * CHUNK_POINTS,
                            MIN (CHUNK_POINTS, n - i * CHUNK_POINTS), origin);
  for (guint i = 0; i < n_chunks; i++)
    s = add_sums (s, chunks[i]);

  return (QdValidationScores){
    s.n,
    .mean_error = s.error / s.n,
    .mae = s.absolute_error / s.n,
    .rmse = sqrt (s.squared_error / s.n),
    .mean_z = s.z / s.n,
    .mean_z2 = s.squared_z / s.n,
    .correlation = (s.op - s.observed / s.n * s.predicted)
                   / (sqrt (s.oo - s.observed / s.n * s.observed)
                      * sqrt (s.pp - s.predicted / s.n * s.predicted)),
  };
}

static void
drop_unpredicted (QdValidationPoint *points, guint n, QdJob *job)
{
  guint kept = 0;

  for (guint i = 0; i < n; i++)
    if (!isnan (points[i].prediction))
      points[kept++] = points[i];
  qd_job_warn (job,
               qd_ngettext ("Cross-validation leaves out %u sample that has too few neighbours.",
                            "Cross-validation leaves out %u samples that have too few neighbours.",
                            n - kept),
               n - kept);
}

/* Tries the neighbourhoods of some samples, and of each prediction that is the farthest yet from
 * the mean. */
static gboolean
check_validity (const QdKrigingPredictor *predictor,
                const QdValidationPoint *points,
                guint n,
                QdJob *job,
                GError **error)
{
  const QdSamples *samples = predictor->samples;
  double farthest = 0;

  for (guint i = 0; i < n; i++)
    {
      const guint sample = points[i].sample;
      const double distance = fabs (points[i].prediction - samples->mean);

      if ((i % qd_div_up (n, VALIDITY_PROBES) == 0 || distance > farthest)
          && !qd_kriging_check_validity (predictor, samples->samples[sample], sample, job, error))
        return FALSE;
      farthest = fmax (farthest, distance);
    }
  return TRUE;
}

QdCrossValidation *
qd_cross_validate (QdKrigingPredictor *predictor,
                   guint most,
                   gboolean checks_validity,
                   QdJob *job,
                   GError **error)
{
  const QdKrigingProblem *problem = &predictor->problem;
  const gboolean is_global = predictor->neighbourhood.is_global;
  const guint n = MIN (predictor->samples->n, is_global ? G_MAXUINT : most);
  g_autoptr (QdCrossValidation) validation = g_atomic_rc_box_new0 (QdCrossValidation);
  QdValidationPoint *points = qd_memory_new (n * sizeof *points, NULL, error);

  validation->predictor = g_atomic_rc_box_acquire (predictor);
  validation->points = points;
  validation->observed = problem->samples;
  if (points == NULL)
    return NULL;

  if (is_global)
    qd_global_system_cross_validate (problem, points);
  else if (!predict_from_neighbours (predictor, points, n, job, error)
           || (checks_validity && qd_kriging_may_be_invalid (predictor)
               && !check_validity (predictor, points, n, job, error)))
    return NULL;

  validation->scores = qd_validation_score (validation, n, qd_job_get_threads (job));
  if (validation->scores.n < n)
    drop_unpredicted (points, n, job);
  return g_steal_pointer (&validation);
}

static void
clear_validation (gpointer data)
{
  QdCrossValidation *validation = data;

  qd_kriging_predictor_unref (validation->predictor);
  qd_memory_free (validation->points);
  g_free (validation->listed);
}

void
qd_cross_validation_unref (QdCrossValidation *validation)
{
  g_atomic_rc_box_release_full (validation, clear_validation);
}
