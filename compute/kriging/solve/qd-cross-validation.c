#include "qd-cross-validation.h"

#define TILE_SAMPLES 64
#define VALIDITY_PROBES 256

typedef struct
{
  const QdKrigingProblem *problem;
  QdValidationPoint *points;
  guint n;
} Task;

static void
validate_tile (gpointer data, QdCpuLevel level, QdRange tile, gpointer scratch)
{
  const Task *task = data;
  const QdKrigingProblem *problem = task->problem;

  for (gsize i = tile.first; i < tile.first + tile.count; i++)
    {
      const guint sample = i * problem->plan.n_samples / task->n;
      QdKrigingSolution solution = { NAN, NAN };
      QdKrigingSet set;

      qd_kriging_find_neighbours (problem, problem->samples[sample], sample, &set);
      if (set.count >= problem->plan.nmin)
        qd_kriging_solve_place (problem, &set, problem->samples[sample],
                                problem->coordinates[sample], scratch, &solution);
      task->points[i] = (QdValidationPoint){ sample, solution.prediction, solution.variance };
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

/* Drops the points that have no prediction, and scores the rest. */
static void
summarize (const Task *task, QdValidationScores *s, QdJob *job)
{
  const QdKrigingSample *samples = task->problem->samples;
  QdValidationPoint *points = task->points;
  double observed = 0, predicted = 0, oo = 0, pp = 0, op = 0;

  *s = (QdValidationScores){ 0 };
  for (guint i = 0; i < task->n; i++)
    if (!isnan (points[i].prediction))
      points[s->n++] = points[i];

  for (const QdValidationPoint *point = points; point < points + s->n; point++)
    {
      const double miss = samples[point->sample].value - point->prediction,
                   z = miss / sqrt (point->variance);

      s->mean_error += miss;
      s->mae += fabs (miss);
      s->rmse += miss * miss;
      s->mean_z += z;
      s->mean_z2 += z * z;
      observed += samples[point->sample].value / s->n;
      predicted += point->prediction / s->n;
    }
  for (const QdValidationPoint *point = points; point < points + s->n; point++)
    {
      const double o = samples[point->sample].value - observed, p = point->prediction - predicted;

      oo += o * o;
      pp += p * p;
      op += o * p;
    }

  s->mean_error /= s->n;
  s->mae /= s->n;
  s->rmse = sqrt (s->rmse / s->n);
  s->mean_z /= s->n;
  s->mean_z2 /= s->n;
  s->correlation = op / (sqrt (oo) * sqrt (pp));
  if (s->n < task->n)
    qd_job_warn (
        job,
        qd_ngettext ("Cross-validation leaves out %u sample that has too few neighbours.",
                     "Cross-validation leaves out %u samples that have too few neighbours.",
                     task->n - s->n),
        task->n - s->n);
}

/* Tries the neighbourhoods of some samples, and of each prediction that is the farthest yet from
 * the mean. */
static gboolean
check_validity (const QdKrigingPredictor *predictor, const Task *task, QdJob *job, GError **error)
{
  const QdSamples *samples = predictor->samples;
  double farthest = 0;

  for (guint i = 0; i < task->n; i++)
    {
      const guint sample = task->points[i].sample;
      const double distance = fabs (task->points[i].prediction - samples->mean);

      if ((i % qd_div_up (task->n, VALIDITY_PROBES) == 0 || distance > farthest)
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
  const double order = problem->plan.nmax;
  Task task = { problem, .n = MIN (predictor->samples->n, is_global ? G_MAXUINT : most) };
  const QdWork work = { .name = "kriging validation",
                        .n_units = task.n,
                        .grain = 1,
                        .cpu_ns = task.n * order * order * (15 + order / 3),
                        .run_cpu = validate_on_cpu };
  g_autoptr (QdCrossValidation) validation = g_atomic_rc_box_new0 (QdCrossValidation);

  validation->predictor = g_atomic_rc_box_acquire (predictor);
  validation->points = task.points = qd_try_alloc (task.n, sizeof *task.points, error);
  if (task.points == NULL)
    return NULL;

  if (is_global)
    qd_global_system_cross_validate (problem, task.points);
  else if (!qd_job_run (job, &work, &task, error)
           || (checks_validity && qd_kriging_may_be_invalid (predictor)
               && !check_validity (predictor, &task, job, error)))
    return NULL;
  summarize (&task, &validation->scores, job);
  return g_steal_pointer (&validation);
}

static void
clear_validation (gpointer data)
{
  QdCrossValidation *validation = data;

  qd_kriging_predictor_unref (validation->predictor);
  g_free (validation->points);
}

void
qd_cross_validation_unref (QdCrossValidation *validation)
{
  g_atomic_rc_box_release_full (validation, clear_validation);
}
