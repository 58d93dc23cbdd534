/* What the SIMD files that solve systems have in common. */

#pragma once

#include "kriging/qd-kriging-dsp-private.h"
#include "kriging/qd-kriging-rules.h"

#include <string.h>

#define QD_MAX_TARGETS (QD_KRIGING_BLOCK_CELLS + QD_LANES)

/* The targets are the places to predict, in the order of their sets, and then a vector of zeros.
 * They are solved in that order, so a vector of them may run over the end of the sets in hand. */
typedef struct
{
  const QdKrigingProblem *problem;
  QdCovariance model;
  QdReal *entries, *matrix; /* room for a vector of systems, and for a patch */

  const QdKrigingSet *sets;
  uint32_t n_sets;
  uint16_t starts[QD_KRIGING_BLOCK_CELLS + 2]; /* where each set's targets begin */

  double places[3][QD_MAX_TARGETS], drift[2][QD_MAX_TARGETS];
  int64_t set_numbers[QD_MAX_TARGETS];
  double predictions[QD_MAX_TARGETS], variances[QD_MAX_TARGETS];

  QdTargetWeights kept; /* patches have no weights to keep */
  uint32_t numbers[QD_KRIGING_BLOCK_CELLS];
} QdSolver;

typedef struct
{
  QdKrigingPlace places;
  QdReal x, y; /* the variables of the drift */
  QdMask set_numbers;
} QdTargets;

QD_FN QdTargets
qd_solver_get_targets (const QdSolver *solver, uint32_t first)
{
  QdTargets targets;

  memcpy (&targets.places.x, solver->places[0] + first, sizeof (QdReal));
  memcpy (&targets.places.y, solver->places[1] + first, sizeof (QdReal));
  memcpy (&targets.places.z, solver->places[2] + first, sizeof (QdReal));
  memcpy (&targets.x, solver->drift[0] + first, sizeof (QdReal));
  memcpy (&targets.y, solver->drift[1] + first, sizeof (QdReal));
  memcpy (&targets.set_numbers, solver->set_numbers + first, sizeof (QdMask));
  return targets;
}

/* @count is that of each target's neighbours. */
QD_FN void
qd_solver_put_estimates (QdSolver *solver, uint32_t first, QdEstimate estimate, QdReal count)
{
  const QdMask is_empty = count < (double) solver->problem->plan.nmin;
  const QdReal prediction = qd_select (is_empty, qd_real (NAN), estimate.prediction),
               variance = qd_select (is_empty, qd_real (NAN), estimate.variance);

  memcpy (solver->predictions + first, &prediction, sizeof prediction);
  memcpy (solver->variances + first, &variance, sizeof variance);
}

/* Turns @n squared @lags into the structure's part of their correlations, which is @at_zero for a
 * lag of 0. */
void QD_AT_LEVEL (qd_kriging_apply_structure) (const QdKrigingStructure *structure,
                                               const QdKrigingTables *tables,
                                               double at_zero,
                                               QdReal *lags,
                                               uint32_t n);

#define QD_MAX_CORRELATED (QD_KRIGING_MAX_NEIGHBOURS + QD_PATCH_MAX_FRINGE)

/* As qd_kriging_correlation (), or as qd_kriging_target_correlation () if @places @are_targets,
 * with each of up to that many @others. */
void QD_AT_LEVEL (qd_kriging_correlate) (const QdCovariance *model,
                                         const QdKrigingPlace *places,
                                         bool are_targets,
                                         const QdKrigingPlace *others,
                                         uint32_t n,
                                         QdReal *correlations);

/* Each predicts the targets of some sets from number @first on, and returns how many sets. The
 * first takes none where a patch would not pay. */
uint32_t QD_AT_LEVEL (qd_kriging_solve_patch) (QdSolver *solver, uint32_t first);
uint32_t QD_AT_LEVEL (qd_kriging_solve_systems) (QdSolver *solver, uint32_t first);
