/* Puts the targets of a block in the order of their sets and solves them. */

#include "qd-kriging-solver.h"

static void
start (QdSolver *solver,
       const QdKrigingProblem *problem,
       const QdKrigingSet *sets,
       uint32_t n_sets,
       void *scratch)
{
  solver->problem = problem;
  solver->model = qd_covariance (&problem->plan, problem->tables);
  solver->entries = scratch;
  solver->matrix = solver->entries + QD_SYSTEM_ENTRIES (QD_SYSTEM_ORDER (problem->plan.nmax));
  solver->sets = sets;
  solver->n_sets = n_sets;
}

QD_FN void
set_target (QdSolver *solver, uint32_t i, QdKrigingSample place, QdCoordinates drift, uint32_t set)
{
  solver->places[0][i] = place.x;
  solver->places[1][i] = place.y;
  solver->places[2][i] = place.z;
  solver->drift[0][i] = drift.x;
  solver->drift[1][i] = drift.y;
  solver->set_numbers[i] = set;
}

static void
solve_targets (QdSolver *solver)
{
  for (uint32_t lane = 0; lane < QD_LANES; lane++)
    set_target (solver, solver->starts[solver->n_sets] + lane, (QdKrigingSample){ 0 },
                (QdCoordinates){ 0 }, solver->n_sets);

  for (uint32_t first = 0, n; first < solver->n_sets; first += n)
    if (solver->kept.weights != NULL
        || (n = QD_AT_LEVEL (qd_kriging_solve_patch) (solver, first)) == 0)
      n = QD_AT_LEVEL (qd_kriging_solve_systems) (solver, first);
}

/* A counting sort, which notes in @ranks where each cell went. */
static void
sort_cells (QdSolver *solver, QdKrigingBlock block, const uint16_t *of_cell, uint16_t *ranks)
{
  const QdKrigingProblem *problem = solver->problem;

  memset (solver->starts, 0, sizeof solver->starts);
  for (uint32_t y = 0; y < block.height; y++)
    for (uint32_t x = 0; x < block.width; x++)
      solver->starts[of_cell[y * QD_KRIGING_BLOCK_SIDE + x] + 2]++;
  for (uint32_t set = 0; set < solver->n_sets; set++)
    solver->starts[set + 2] += solver->starts[set + 1];

  for (uint32_t y = 0; y < block.height; y++)
    for (uint32_t x = 0; x < block.width; x++)
      {
        const QdKrigingTarget target =
            qd_kriging_get_target (problem, block.column + x, block.row + y);
        const uint32_t cell = y * QD_KRIGING_BLOCK_SIDE + x;

        ranks[cell] = solver->starts[of_cell[cell] + 1]++;
        set_target (solver, ranks[cell], target.place, target.drift, of_cell[cell]);
        solver->numbers[ranks[cell]] = target.number;
      }
}

uint32_t
QD_AT_LEVEL (qd_kriging_solve) (const QdKrigingProblem *problem,
                                QdKrigingBlock block,
                                const QdKrigingSets *sets,
                                QdKrigingOutput output,
                                void *scratch)
{
  uint16_t ranks[QD_KRIGING_BLOCK_CELLS];
  uint32_t n_systems = 0;
  QdSolver solver;

  start (&solver, problem, sets->sets, sets->n_sets, scratch);
  solver.kept = output.kept;
  sort_cells (&solver, block, sets->of_cell, ranks);
  solve_targets (&solver);
  for (size_t y = 0; y < block.height; y++)
    for (size_t x = 0; x < block.width; x++)
      {
        const uint32_t rank = ranks[y * QD_KRIGING_BLOCK_SIDE + x];

        output.prediction[y * output.stride + x] = solver.predictions[rank];
        output.variance[y * output.stride + x] = solver.variances[rank];
      }

  for (uint32_t set = 0; set < sets->n_sets; set++)
    n_systems += sets->sets[set].count >= problem->plan.nmin;
  return n_systems;
}
