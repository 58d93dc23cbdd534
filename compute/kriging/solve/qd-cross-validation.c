#include "qd-kriging-private.h"

#include <stdlib.h>

#define TILE_SAMPLES 64

typedef struct
{
  const QdKrigingProblem *problem;
  QdValidation *validation;
} Task;

static void
validate_tile (gpointer data, QdCpuLevel level, QdRange tile, gpointer scratch)
{
  const Task *task = data;
  const QdKrigingProblem *problem = task->problem;

  for (gsize i = tile.first; i < tile.first + tile.count; i++)
    {
      const guint sample = i * problem->plan.n_samples / task->validation->n_tried;
      QdKrigingSolution solution = { NAN, NAN };
      QdKrigingSet set;

      qd_kriging_find_others (problem, sample, &set);
      if (set.count >= problem->plan.nmin)
        qd_kriging_solve_place (problem, &set, problem->samples[sample],
                                problem->coordinates[sample], scratch, &solution);
      task->validation->points[i] =
          (QdValidationPoint){ sample, solution.prediction, solution.variance };
    }
}

static gboolean
validate_on_cpu (gpointer data, QdCpuLane *lane, QdRange range, GError **error)
{
  const Task *task = data;

  return qd_cpu_lane_loop (
      lane, &(QdLoop){ validate_tile, TILE_SAMPLES, qd_kriging_scratch_size (task->problem), 1 },
      data, range, error);
}

/* Drops the points that have no prediction, too. */
static void
summarize (QdValidation *v, const QdKrigingSample *samples)
{
  double observed = 0, predicted = 0, oo = 0, pp = 0, op = 0;

  for (guint i = 0; i < v->n_tried; i++)
    if (!isnan (v->points[i].prediction))
      v->points[v->n++] = v->points[i];

  for (const QdValidationPoint *point = v->points; point < v->points + v->n; point++)
    {
      const double miss = samples[point->sample].value - point->prediction,
                   z = miss / sqrt (point->variance);

      v->mean_error += miss;
      v->mae += fabs (miss);
      v->rmse += miss * miss;
      v->mean_z += z;
      v->mean_z2 += z * z;
      observed += samples[point->sample].value / v->n;
      predicted += point->prediction / v->n;
    }
  for (const QdValidationPoint *point = v->points; point < v->points + v->n; point++)
    {
      const double o = samples[point->sample].value - observed, p = point->prediction - predicted;

      oo += o * o;
      pp += p * p;
      op += o * p;
    }

  v->mean_error /= v->n;
  v->mae /= v->n;
  v->rmse = sqrt (v->rmse / v->n);
  v->mean_z /= v->n;
  v->mean_z2 /= v->n;
  v->correlation = op / (sqrt (oo) * sqrt (pp));
}

QdValidation *
qd_kriging_validate (const QdKrigingProblem *problem, guint most, QdJob *job, GError **error)
{
  const guint n =
      problem->panels != NULL ? problem->plan.n_samples : MIN (problem->plan.n_samples, most);
  const double order = problem->plan.nmax;
  const QdWork work = { "kriging validation", n, 1, .cpu_ns = n * order * order * (15 + order / 3),
                        .run_cpu = validate_on_cpu };
  g_autofree QdValidation *validation =
      qd_try_alloc (1, sizeof *validation + n * sizeof (QdValidationPoint), error);

  if (validation == NULL)
    return NULL;

  validation->n_tried = n;
  if (problem->panels != NULL)
    qd_kriging_validate_global (problem, validation->points);
  else if (!qd_job_run (job, &work, &(Task){ problem, validation }, error))
    return NULL;

  summarize (validation, problem->samples);
  if (validation->n < n)
    qd_job_warn (
        job,
        qd_ngettext ("Cross-validation leaves out %u sample that has too few neighbours.",
                     "Cross-validation leaves out %u samples that have too few neighbours.",
                     n - validation->n),
        n - validation->n);
  return g_steal_pointer (&validation);
}

static int
compare_weights (gconstpointer a, gconstpointer b)
{
  const double first = fabs (((const QdWeight *) a)->weight),
               second = fabs (((const QdWeight *) b)->weight);

  return (first < second) - (first > second);
}

static void
weigh_nearest (const QdKrigingProblem *problem, QdWeights *weights)
{
  const QdKrigingSample place =
      qd_kriging_place (problem->plan.lonlat, weights->at.x, weights->at.y);
  g_autofree gpointer scratch = g_malloc (qd_kriging_scratch_size (problem));
  QdKrigingSolution solution;
  QdKrigingSet set;

  qd_kriging_find_neighbours (problem, place, &set);
  if (set.count < problem->plan.nmin)
    return;

  qd_kriging_solve_place (problem, &set, place, weights->at, scratch, &solution);
  for (; weights->n < set.count; weights->n++)
    weights->weights[weights->n] =
        (QdWeight){ set.samples[weights->n], solution.weights[weights->n] };
}

static void
weigh_all (const QdKrigingProblem *problem, QdWeights *weights)
{
  g_autofree double *all = g_new (double, problem->plan.n_samples);

  qd_kriging_weigh_global (problem, weights->at, all);
  for (; weights->n < problem->plan.n_samples; weights->n++)
    weights->weights[weights->n] = (QdWeight){ weights->n, all[weights->n] };
}

QdWeights *
qd_kriging_weigh (const QdKrigingProblem *problem, QdCoordinates at)
{
  QdWeights *weights = g_malloc0 (sizeof *weights + problem->plan.nmax * sizeof (QdWeight));

  weights->at = at;
  if (problem->panels != NULL)
    weigh_all (problem, weights);
  else
    weigh_nearest (problem, weights);
  qsort (weights->weights, weights->n, sizeof (QdWeight), compare_weights);
  return weights;
}
