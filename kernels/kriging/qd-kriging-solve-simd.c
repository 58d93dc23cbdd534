/* Factors a vector of systems at a time, then predicts their cells a vector at a time. */

#include "qd-kriging-dsp-private.h"

#include "qd-kriging-correlations.h"

typedef struct
{
  const QdKrigingProblem *problem;
  QdKrigingBlock block;
  const QdKrigingSets *sets;
  QdKrigingOutput output;
  uint16_t cells[QD_KRIGING_BLOCK_CELLS];      /* in the order of their sets */
  uint16_t starts[QD_KRIGING_BLOCK_CELLS + 2]; /* where each set's cells begin */
} Solver;

static void
sort_cells (Solver *solver)
{
  const QdKrigingSets *sets = solver->sets;
  const uint32_t end = solver->block.height * QD_KRIGING_BLOCK_SIDE;

  for (uint32_t row = 0; row < end; row += QD_KRIGING_BLOCK_SIDE)
    for (uint32_t cell = row; cell < row + solver->block.width; cell++)
      solver->starts[sets->of_cell[cell] + 2]++;
  for (uint32_t set = 0; set < sets->n_sets; set++)
    solver->starts[set + 2] += solver->starts[set + 1];
  for (uint32_t row = 0; row < end; row += QD_KRIGING_BLOCK_SIDE)
    for (uint32_t cell = row; cell < row + solver->block.width; cell++)
      solver->cells[solver->starts[sets->of_cell[cell] + 1]++] = cell;
}

static void
fill_lane_drift (const QdKrigingProblem *problem,
                 const QdKrigingSet *set,
                 QdReal *entries,
                 uint32_t n,
                 uint32_t lane)
{
  const QdCoordinates origin =
      problem->coordinates[qd_kriging_drift_origin (set->samples, set->count)];

  entries[QD_AT_ORIGIN][lane] = origin.x;
  entries[QD_AT_ORIGIN + 1][lane] = origin.y;
  for (uint32_t i = 0; i < n; i++)
    {
      const QdCoordinates coordinates =
          i < set->count ? problem->coordinates[set->samples[i]] : origin;

      entries[QD_AT_DRIFT (n, 1) + i][lane] = coordinates.x;
      entries[QD_AT_DRIFT (n, 2) + i][lane] = coordinates.y;
    }
}

QD_FN void
fill_lane (const QdKrigingProblem *problem,
           const QdKrigingSet *set,
           QdReal *entries,
           uint32_t n,
           uint32_t lane)
{
  entries[QD_AT_COUNT][lane] = set->count;
  for (uint32_t i = 0; i < n; i++)
    {
      const QdKrigingSample *sample = &problem->samples[i < set->count ? set->samples[i] : 0];

      entries[QD_AT_X + i][lane] = sample->x;
      entries[QD_AT_Y (n) + i][lane] = sample->y;
      entries[QD_AT_Z (n) + i][lane] = sample->z;
      entries[QD_AT_VALUES (n) + i][lane] = i < set->count ? sample->value - problem->plan.mean : 0;
    }
  if (problem->plan.n_drift > 1)
    fill_lane_drift (problem, set, entries, n, lane);
}

/* Predicts the sorted cells from @first to just before @end, or as many as a vector holds. */
QD_FN void
predict_cells (const Solver *solver,
               const QdCovariance *model,
               QdReal *entries,
               uint32_t n,
               uint32_t first,
               uint32_t end,
               QdReal *vector)
{
  const QdKrigingProblem *problem = solver->problem;
  QdSystem system = { entries };
  QdKrigingPlace places = qd_place (0, 0, 0);
  QdReal x = { 0 }, y = { 0 };
  size_t indices[QD_LANES];
  QdEstimate estimate;
  QdMask is_empty;

  QD_UNROLL
  for (uint32_t lane = 0; lane < QD_LANES; lane++)
    {
      const uint32_t cell = solver->cells[QD_MIN (first + lane, end - 1)];
      const uint32_t column = solver->block.column + cell % QD_KRIGING_BLOCK_SIDE,
                     row = solver->block.row + cell / QD_KRIGING_BLOCK_SIDE;
      const QdKrigingSample place =
          qd_kriging_locate (problem->plan.lonlat, problem->columns[column], problem->rows[row]);

      qd_place_set_lane (&places, lane, &place);
      system.lanes[lane] = solver->sets->of_cell[cell] % QD_LANES;
      x[lane] = problem->columns[column].position;
      y[lane] = problem->rows[row].position;
      indices[lane] =
          cell / QD_KRIGING_BLOCK_SIDE * solver->output.stride + cell % QD_KRIGING_BLOCK_SIDE;
    }

  qd_system_correlate_place (model, system, n, places, vector);
  estimate =
      qd_kriging_rescale (&problem->plan, qd_system_predict (model, system, n, x, y, vector));
  is_empty = QD_READ (system, QD_AT_COUNT) < (double) problem->plan.nmin;
  estimate.prediction = qd_select (is_empty, qd_real (NAN), estimate.prediction);
  estimate.variance = qd_select (is_empty, qd_real (NAN), estimate.variance);

  QD_UNROLL
  for (uint32_t lane = 0; lane < QD_LANES; lane++)
    {
      solver->output.prediction[indices[lane]] = estimate.prediction[lane];
      solver->output.variance[indices[lane]] = estimate.variance[lane];
    }
}

QD_FN void
solve_sets (const Solver *solver, QdReal *entries, uint32_t n)
{
  const QdKrigingSets *sets = solver->sets;
  const QdCovariance model = qd_covariance (&solver->problem->plan, solver->problem->curve);
  QdReal vector[QD_KRIGING_MAX_NEIGHBOURS];
  QdSystem systems = { entries };

  QD_UNROLL
  for (uint32_t lane = 0; lane < QD_LANES; lane++)
    systems.lanes[lane] = lane;

  for (uint32_t first = 0; first < sets->n_sets; first += QD_LANES)
    {
      const uint32_t end = QD_MIN (first + QD_LANES, sets->n_sets);

      for (uint32_t lane = 0; lane < QD_LANES; lane++)
        fill_lane (solver->problem, &sets->sets[QD_MIN (first + lane, end - 1)], entries, n, lane);
      qd_system_correlate (&model, systems, n);
      qd_system_factor (&model, systems, n, vector);

      for (uint32_t cell = solver->starts[first]; cell < solver->starts[end]; cell += QD_LANES)
        predict_cells (solver, &model, entries, n, cell, solver->starts[end], vector);
    }
}

uint32_t
QD_AT_LEVEL (qd_kriging_solve) (const QdKrigingProblem *problem,
                                QdKrigingBlock block,
                                const QdKrigingSets *sets,
                                QdKrigingOutput output,
                                void *scratch)
{
  Solver solver = { problem, block, sets, output };
  uint32_t n_systems = 0;

  sort_cells (&solver);
  if (QD_SYSTEM_ORDER (problem->plan.nmax) == QD_KRIGING_FEW)
    solve_sets (&solver, scratch, QD_KRIGING_FEW);
  else
    solve_sets (&solver, scratch, QD_SYSTEM_ORDER (problem->plan.nmax));

  for (uint32_t set = 0; set < sets->n_sets; set++)
    n_systems += sets->sets[set].count >= problem->plan.nmin;
  return n_systems;
}
