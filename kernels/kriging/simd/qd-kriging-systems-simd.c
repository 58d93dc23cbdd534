/* Factors a vector of systems at a time, then predicts their targets a vector at a time. */

#include "qd-kriging-solver.h"

#include "kriging/qd-kriging-system.h"

static void
fill_lane_drift (const QdKrigingProblem *problem,
                 const QdKrigingSet *set,
                 QdReal *entries,
                 uint32_t n,
                 uint32_t lane)
{
  const QdCoordinates origin =
      problem->extras[qd_kriging_drift_origin (set->samples, set->count)].drift;

  entries[QD_AT_ORIGIN][lane] = origin.x;
  entries[QD_AT_ORIGIN + 1][lane] = origin.y;
  for (uint32_t i = 0; i < n; i++)
    {
      const QdCoordinates drift = i < set->count ? problem->extras[set->samples[i]].drift : origin;

      entries[QD_AT_DRIFT (n, 1) + i][lane] = drift.x;
      entries[QD_AT_DRIFT (n, 2) + i][lane] = drift.y;
    }
}

/* Padding stands where sample 0 does. */
QD_FN void
fill (const QdKrigingProblem *problem, const QdKrigingSet *const *sets, QdReal *entries, uint32_t n)
{
  QdReal count = { 0 };

  for (uint32_t lane = 0; lane < QD_LANES; lane++)
    count[lane] = sets[lane]->count;
  entries[QD_AT_COUNT] = count;

  for (uint32_t i = 0; i < n; i++)
    {
      QdKrigingPlace places = qd_place (0, 0, 0);
      QdReal values = { 0 };

      QD_UNROLL
      for (uint32_t lane = 0; lane < QD_LANES; lane++)
        {
          const QdKrigingSample *sample =
              &problem->samples[i < sets[lane]->count ? sets[lane]->samples[i] : 0];

          qd_place_set_lane (&places, lane, sample);
          values[lane] = sample->value;
        }
      entries[QD_AT_X + i] = places.x;
      entries[QD_AT_Y (n) + i] = places.y;
      if (problem->plan.lonlat || problem->plan.is_3d)
        entries[QD_AT_Z (n) + i] = places.z;
      entries[QD_AT_VALUES (n) + i] = qd_keep_if (count > (double) i, values - problem->plan.mean);
    }
  for (uint32_t lane = 0; lane < QD_LANES && problem->plan.n_drift > 1; lane++)
    fill_lane_drift (problem, sets[lane], entries, n, lane);
}

/* Puts the squared lags of a plain model where L will be. With @lonlat a constant, the loops keep
 * to registers. */
QD_FN void
measure_neighbours (QdCovariance model, uint32_t lonlat, QdReal *entries, size_t n)
{
  const QdReal *x = entries + QD_AT_X, *y = entries + QD_AT_Y (n), *z = entries + QD_AT_Z (n);
  QdReal *lag = entries + QD_AT_FACTOR (n);

  model.lonlat = lonlat;
  model.is_3d = false;
  for (size_t i = 0; i < n; i++)
    {
      const QdKrigingPlace place = { x[i], y[i], z[i] };

      for (size_t j = 0; j < i; j++)
        *lag++ = qd_kriging_lag_squared (&model, &model.first, place,
                                         (QdKrigingPlace){ x[j], y[j], z[j] });
      *lag++ = qd_real (0);
    }
}

QD_FN QdKrigingPlace
read_place (QdSystem system, size_t n, size_t i)
{
  return (QdKrigingPlace){ QD_READ (system, QD_AT_X + i), QD_READ (system, QD_AT_Y (n) + i),
                           QD_READ (system, QD_AT_Z (n) + i) };
}

QD_FN void
measure_targets (QdCovariance model,
                 uint32_t lonlat,
                 QdSystem system,
                 size_t n,
                 QdKrigingPlace places,
                 QdReal *lags)
{
  model.lonlat = lonlat;
  model.is_3d = false;
  for (size_t i = 0; i < n; i++)
    lags[i] = qd_kriging_lag_squared (&model, &model.first, places, read_place (system, n, i));
}

/* A plain model makes one loop of the whole triangle, which matters where the rows are short. */
QD_FN void
correlate_neighbours (const QdSolver *solver, uint32_t n)
{
  const QdCovariance *model = &solver->model;
  QdReal *entries = solver->entries;
  QdKrigingPlace places[QD_KRIGING_MAX_NEIGHBOURS];

  if (qd_kriging_is_plain (&solver->problem->plan))
    {
      if (model->lonlat)
        measure_neighbours (*model, true, entries, n);
      else
        measure_neighbours (*model, false, entries, n);
      QD_AT_LEVEL (qd_kriging_apply_structure)
      (&model->first, model->tables, 1, entries + QD_AT_FACTOR (n), QD_TRIANGLE (n, 0));
      return;
    }

  for (uint32_t i = 0; i < n; i++)
    {
      places[i] = (QdKrigingPlace){ entries[QD_AT_X + i], entries[QD_AT_Y (n) + i],
                                    entries[QD_AT_Z (n) + i] };
      QD_AT_LEVEL (qd_kriging_correlate)
      (model, &places[i], false, places, i, entries + QD_AT_L (n, i, 0));
    }
}

QD_FN void
correlate_targets (const QdSolver *solver,
                   QdSystem system,
                   uint32_t n,
                   QdKrigingPlace places,
                   QdReal *vector)
{
  const QdCovariance *model = &solver->model;
  QdKrigingPlace neighbours[QD_KRIGING_MAX_NEIGHBOURS];

  if (qd_kriging_is_plain (&solver->problem->plan))
    {
      if (model->lonlat)
        measure_targets (*model, true, system, n, places, vector);
      else
        measure_targets (*model, false, system, n, places, vector);
      QD_AT_LEVEL (qd_kriging_apply_structure) (&model->first, model->tables, 1, vector, n);
      return;
    }

  for (uint32_t i = 0; i < n; i++)
    neighbours[i] = read_place (system, n, i);
  QD_AT_LEVEL (qd_kriging_correlate) (model, &places, true, neighbours, n, vector);
}

QD_FN void
factor (const QdSolver *solver, const QdKrigingSet *const *sets, uint32_t n)
{
  const QdCovariance model = solver->model;
  QdSystem system = { solver->entries };
  QdReal *entries = solver->entries, vector[QD_KRIGING_MAX_NEIGHBOURS];
  const QdReal count = entries[QD_AT_COUNT];

  QD_UNROLL
  for (uint32_t lane = 0; lane < QD_LANES; lane++)
    system.lanes[lane] = lane;

  correlate_neighbours (solver, n);
  for (uint32_t lane = 0; lane < QD_LANES && model.has_errors; lane++)
    for (uint32_t i = 0; i < n; i++)
      entries[QD_AT_L (n, i, i)][lane] =
          i < sets[lane]->count ? solver->problem->extras[sets[lane]->samples[i]].error : 0;
  for (int i = (int) n - 1; qd_any (count <= (double) i); i--)
    for (int j = 0; j < i; j++)
      entries[QD_AT_L (n, i, j)] = qd_keep_if (count > (double) i, entries[QD_AT_L (n, i, j)]);
  qd_system_factor (&model, system, n, vector);
}

/* Lanes beyond the sets in hand are put right with the next ones. */
static void
keep_weights (const QdSolver *solver, uint32_t first, QdSystem system, uint32_t n, QdReal *vector)
{
  const QdTargets targets = qd_solver_get_targets (solver, first);

  qd_system_weigh (&solver->model, system, n, targets.x, targets.y, vector);
  for (uint32_t lane = 0; lane < QD_LANES && first + lane < solver->starts[solver->n_sets]; lane++)
    qd_target_weights_put (&solver->kept, solver->numbers[first + lane], solver->problem->plan.nmax,
                           &solver->sets[targets.set_numbers[lane]], (double *) vector + lane,
                           QD_LANES);
}

/* A vector of targets from number @first on, where lane 0 holds the system of @first_set. */
QD_FN void
predict (QdSolver *solver, uint32_t first, uint32_t first_set, uint32_t n)
{
  const QdCovariance model = solver->model;
  const QdTargets targets = qd_solver_get_targets (solver, first);
  const QdSystem system = { solver->entries, (targets.set_numbers - first_set) & (QD_LANES - 1) };
  const QdReal count = QD_READ (system, QD_AT_COUNT);
  QdReal vector[QD_KRIGING_MAX_NEIGHBOURS];

  correlate_targets (solver, system, n, targets.places, vector);
  for (int i = (int) n - 1; qd_any (count <= (double) i); i--)
    vector[i] = qd_keep_if (count > (double) i, vector[i]);

  qd_solver_put_estimates (
      solver, first,
      qd_kriging_rescale (&solver->problem->plan,
                          qd_system_predict (&model, system, n, targets.x, targets.y, vector)),
      count);
  if (solver->kept.weights != NULL)
    keep_weights (solver, first, system, n, vector);
}

QD_FN void
solve (QdSolver *solver, uint32_t first, uint32_t end, uint32_t n)
{
  const QdKrigingSet *sets[QD_LANES];

  for (uint32_t lane = 0; lane < QD_LANES; lane++)
    sets[lane] = &solver->sets[QD_MIN (first + lane, end - 1)];
  fill (solver->problem, sets, solver->entries, n);
  factor (solver, sets, n);
  for (uint32_t target = solver->starts[first]; target < solver->starts[end]; target += QD_LANES)
    predict (solver, target, first, n);
}

uint32_t
QD_AT_LEVEL (qd_kriging_solve_systems) (QdSolver *solver, uint32_t first)
{
  const uint32_t end = QD_MIN (first + QD_LANES, solver->n_sets),
                 n = QD_SYSTEM_ORDER (solver->problem->plan.nmax);

  if (n == QD_KRIGING_FEW)
    solve (solver, first, end, QD_KRIGING_FEW);
  else
    solve (solver, first, end, n);
  return end - first;
}
