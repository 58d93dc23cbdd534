/* Solves consecutive sets as one patch, as qd-kriging-patches.h describes. The matrix is kept in
 * bands, each a vector of rows, column by column. */

#include "qd-kriging-solver.h"

#include "kriging/qd-kriging-patches.h"
#include "kriging/qd-kriging-system.h"

/* A patch pays once its sets times its core come to this. */
#define MIN_SHARED_SAMPLES 125

#define SLOT_BITS 9
#define N_SLOTS (1 << SLOT_BITS)

typedef struct
{
  uint64_t sets; /* a bit for each that has the sample */
  uint32_t sample;
} Member;

/* The last set that is tried can bring a whole set too many. */
typedef struct
{
  Member members[QD_PATCH_MAX_SAMPLES + QD_KRIGING_MAX_NEIGHBOURS];
  uint32_t n_sets, n_members, n_core;
} Union;

typedef struct
{
  QdSolver *solver;
  uint32_t first_set, n_sets;
  uint32_t first_fringe, n_columns; /* the right-hand sides follow in the rows from n_columns on */
  Member columns[QD_PATCH_MAX_SAMPLES]; /* padding is in no set */
  QdKrigingSample samples[QD_PATCH_MAX_SAMPLES];
  QdKrigingPlace places[QD_PATCH_MAX_SAMPLES]; /* the same in every lane */
  QdCoordinates origin;                        /* in the core, so that it is near every set */
  QdProducts products;                         /* of the core */
  uint8_t fitted_terms[QD_PATCH_CELLS];        /* for each set */
} Patch;

static uint64_t
get_all_sets (uint32_t n_sets)
{
  return UINT64_MAX >> (QD_PATCH_CELLS - n_sets);
}

/* Takes sets for as long as each keeps few samples of its own, whose system grows with their cube.
 */
static void
unite (const QdSolver *solver, uint32_t first, Union *all)
{
  const uint32_t max_own = QD_MIN (solver->problem->plan.nmax / 4, QD_PATCH_MAX_OWN);
  uint16_t slots[N_SLOTS] = { 0 }; /* a hash table of members, counted from 1 */
  uint32_t most = 0;

  all->n_sets = all->n_members = all->n_core = 0;
  for (; all->n_sets < QD_MIN (QD_PATCH_CELLS, solver->n_sets - first); all->n_sets++)
    {
      const QdKrigingSet *set = &solver->sets[first + all->n_sets];
      const uint64_t bit = UINT64_C (1) << all->n_sets;
      uint32_t n_members = all->n_members, n_core = 0;

      for (const uint32_t *sample = set->samples; sample < set->samples + set->count; sample++)
        {
          uint32_t slot = *sample * 0x9E3779B1u >> (32 - SLOT_BITS);

          while (slots[slot] != 0 && all->members[slots[slot] - 1].sample != *sample)
            slot = (slot + 1) % N_SLOTS;
          if (slots[slot] == 0)
            {
              all->members[n_members++] = (Member){ 0, *sample };
              slots[slot] = n_members;
            }
          n_core += all->members[slots[slot] - 1].sets == bit - 1;
          all->members[slots[slot] - 1].sets |= bit;
        }

      most = QD_MAX (most, set->count);
      if (n_core == 0 || most - n_core > max_own || n_members - n_core > QD_PATCH_MAX_FRINGE)
        return;
      all->n_members = n_members;
      all->n_core = n_core;
    }
}

QD_FN QdCoordinates
get_drift (const Patch *patch, uint32_t column)
{
  const QdKrigingProblem *problem = patch->solver->problem;

  return problem->plan.n_drift > 1 ? problem->extras[patch->columns[column].sample].drift
                                   : (QdCoordinates){ 0 };
}

/* The core and then the fringe, each padded to whole bands. */
static void
list_columns (Patch *patch, const Union *all)
{
  const QdKrigingProblem *problem = patch->solver->problem;
  const uint64_t all_sets = get_all_sets (all->n_sets);
  uint32_t next_core = 0, next_fringe;

  patch->n_sets = all->n_sets;
  patch->first_fringe = next_fringe = (all->n_core + QD_LANES - 1) / QD_LANES * QD_LANES;
  patch->n_columns =
      next_fringe + (all->n_members - all->n_core + QD_LANES - 1) / QD_LANES * QD_LANES;
  for (uint32_t i = 0; i < QD_PATCH_MAX_SAMPLES; i++)
    patch->columns[i] = (Member){ 0, all->members[0].sample };
  for (const Member *member = all->members; member < all->members + all->n_members; member++)
    patch->columns[(member->sets & all_sets) == all_sets ? next_core++ : next_fringe++] = *member;
  for (uint32_t i = 0; i < patch->n_columns; i++)
    {
      patch->samples[i] = problem->samples[patch->columns[i].sample];
      patch->places[i] = qd_place_of (patch->samples[i]);
    }
  patch->origin = get_drift (patch, 0);
}

static bool
shares_origin (const Patch *patch)
{
  const QdSolver *solver = patch->solver;

  if (!solver->model.drift_has_longitude)
    return true;
  for (uint32_t i = 0; i < patch->n_columns; i++)
    if (qd_is_remote (get_drift (patch, i).x, patch->origin.x))
      return false;
  for (uint32_t i = solver->starts[patch->first_set];
       i < solver->starts[patch->first_set + patch->n_sets]; i++)
    if (qd_is_remote (solver->drift[0][i], patch->origin.x))
      return false;
  return true;
}

QD_FN QdReal *
find_band (const Patch *patch, uint32_t row)
{
  return patch->solver->matrix + (size_t) (row / QD_LANES) * patch->n_columns;
}

QD_FN double
get_entry (const Patch *patch, uint32_t row, uint32_t column)
{
  return find_band (patch, row)[column][row % QD_LANES];
}

/* Sets the first @n columns of @band to the correlations of @places. */
static void
correlate_band (const Patch *patch,
                QdKrigingPlace places,
                bool are_targets,
                uint32_t n,
                QdReal *band)
{
  QD_AT_LEVEL (qd_kriging_correlate)
  (&patch->solver->model, &places, are_targets, patch->places, n, band);
  for (uint32_t i = QD_MIN (n, patch->first_fringe) - 1; patch->columns[i].sets == 0; i--)
    band[i] = qd_real (0);
}

/* Takes from a band's columns at @left the products of its first @depth with those of @pivots. Two
 * sets of sums hide the latency of short vectors. */
QD_FN void
reduce (const QdReal *band, const QdReal *pivots, uint32_t left, uint32_t depth, QdReal *rests)
{
  enum
  {
    WAYS = QD_LANES < 8 ? 2 : 1
  };
  QdReal sums[WAYS][QD_LANES] = { 0 };

  for (size_t k = 0; k < depth; k += WAYS)
    {
      QD_UNROLL
      for (uint32_t i = 0; i < WAYS * QD_LANES; i++)
        sums[i / QD_LANES][i % QD_LANES] +=
            band[k + i / QD_LANES] * ((const double *) (pivots + k))[i];
    }
  QD_UNROLL
  for (uint32_t i = 0; i < QD_LANES; i++)
    rests[i] = band[left + i] - (WAYS > 1 ? sums[0][i] + sums[WAYS - 1][i] : sums[0][i]);
}

/* Turns the first @n columns of @band into those of L in the core, and of the Schur complement in
 * the fringe. The diagonal of L is kept as its reciprocal. */
static void
eliminate (const Patch *patch, QdReal *band, uint32_t n)
{
  for (uint32_t left = 0; left < n; left += QD_LANES)
    {
      const QdReal *pivots = find_band (patch, left);
      QdReal rests[QD_LANES];

      reduce (band, pivots, left, QD_MIN (left, patch->first_fringe), rests);
      QD_UNROLL
      for (uint32_t j = 0; j < QD_LANES; j++)
        {
          if (left >= patch->first_fringe)
            {
              band[left + j] = rests[j];
              continue;
            }
          if (band == pivots)
            {
              const QdReal scale =
                  qd_inverse_root (qd_at_least (qd_real (rests[j][j]), QD_LEAST_PIVOT));

              band[left + j] = rests[j] *= scale;
              band[left + j][j] = scale[0];
            }
          else
            band[left + j] = rests[j] *= pivots[left + j][j];
          QD_UNROLL
          for (uint32_t later = j + 1; later < QD_LANES; later++)
            rests[later] -= rests[j] * pivots[left + j][later];
        }
    }
}

/* Padding in the core is uncorrelated with everything. That of the fringe is never read. */
static void
eliminate_samples (const Patch *patch)
{
  const QdKrigingProblem *problem = patch->solver->problem;

  for (uint32_t top = 0; top < patch->n_columns; top += QD_LANES)
    {
      QdReal *band = find_band (patch, top);
      QdKrigingPlace places = qd_place (0, 0, 0);

      for (uint32_t lane = 0; lane < QD_LANES; lane++)
        qd_place_set_lane (&places, lane, &patch->samples[top + lane]);
      correlate_band (patch, places, false, top + QD_LANES, band);
      for (uint32_t row = top; row < top + QD_LANES && problem->plan.has_errors; row++)
        band[row][row - top] += problem->extras[patch->columns[row].sample].error;
      for (uint32_t row = top; row < QD_MIN (top + QD_LANES, patch->first_fringe); row++)
        for (uint32_t i = 0; i <= row && patch->columns[row].sets == 0; i++)
          band[i][row - top] = i == row;
      eliminate (patch, band, top + QD_LANES);
    }
}

/* Adds the core's columns to the products from @first_side on. Without @cells, that side is zero.
 */
QD_FN void
add_core (const Patch *patch, uint32_t first_side, const QdReal *cells, QdProducts *products)
{
  QdProducts sums = *products;

  for (uint32_t i = 0; i < patch->first_fringe; i++)
    {
      QdReal sides[QD_N_SIDES];

      QD_UNROLL
      for (uint32_t side = 0; side < QD_SIDE_CELL; side++)
        sides[side] = qd_real (
            find_band (patch, patch->n_columns + side / QD_LANES * QD_LANES)[i][side % QD_LANES]);
      sides[QD_SIDE_CELL] = cells != NULL ? cells[i] : qd_real (0);
      qd_products_add (&sums, first_side, sides);
    }
  *products = sums;
}

static void
eliminate_sides (Patch *patch)
{
  const QdKrigingProblem *problem = patch->solver->problem;
  const uint32_t n = patch->n_columns;

  for (uint32_t top = 0; top < QD_SIDE_CELL; top += QD_LANES)
    memset (find_band (patch, n + top), 0, n * sizeof (QdReal));
  for (uint32_t i = 0; i < n; i++)
    {
      const QdCoordinates at = get_drift (patch, i);

      if (patch->columns[i].sets == 0)
        continue;
      QD_UNROLL
      for (uint32_t side = 0; side < QD_SIDE_CELL; side++)
        find_band (patch, n + side)[i][side % QD_LANES] =
            side == QD_SIDE_VALUES ? patch->samples[i].value - problem->plan.mean
                                   : qd_kriging_drift_term (&problem->plan, side, qd_real (at.x),
                                                            qd_real (at.y), patch->origin)[0];
    }
  for (uint32_t top = 0; top < QD_SIDE_CELL; top += QD_LANES)
    eliminate (patch, find_band (patch, n + top), n);

  patch->products = (QdProducts){ 0 };
  add_core (patch, 0, NULL, &patch->products);
}

/* The columns of the fringe that each lane's set has, and their numbers. */
typedef struct
{
  uint8_t columns[QD_LANES][QD_PATCH_MAX_OWN + 1];
  QdReal counts;
  uint32_t order;
} Own;

static void
list_own (const Patch *patch, const uint32_t *sets, Own *own)
{
  *own = (Own){ 0 };
  for (uint32_t lane = 0; lane < QD_LANES; lane++)
    {
      uint32_t n = 0;

      for (uint32_t i = patch->first_fringe; i < patch->n_columns; i++)
        {
          own->columns[lane][n] = i;
          n += patch->columns[i].sets >> sets[lane] & 1;
        }
      own->columns[lane][n] = 0;
      own->counts[lane] = n;
      own->order = QD_MAX (own->order, QD_SYSTEM_ORDER (n));
    }
}

/* Entry @i of each lane's own, from a row of the matrix for each lane. */
QD_FN QdReal
gather (const Own *own, const double *const *rows, uint32_t i)
{
  QdReal entries = { 0 };

  QD_UNROLL
  for (uint32_t lane = 0; lane < QD_LANES; lane++)
    entries[lane] = rows[lane][(size_t) own->columns[lane][i] * QD_LANES];
  return entries;
}

QD_FN const double *
find_row (const Patch *patch, uint32_t row)
{
  return (const double *) find_band (patch, row) + row % QD_LANES;
}

/* Solves the small system of each lane's own samples, and adds its columns to the products. */
static void
add_fringe (const Patch *patch, const Own *own, const QdReal *cells, QdProducts *products)
{
  const uint32_t n = own->order;
  QdSystem system = { patch->solver->entries };
  QdReal vectors[QD_N_SIDES][QD_PATCH_MAX_OWN];
  const double *rows[QD_LANES];

  for (uint32_t i = 0; i < n; i++)
    {
      for (uint32_t lane = 0; lane < QD_LANES; lane++)
        rows[lane] = find_row (patch, own->columns[lane][i]);
      for (uint32_t j = 0; j <= i; j++)
        QD_ENTRY (system, QD_AT_L (n, i, j)) =
            qd_select (own->counts > (double) i, gather (own, rows, j), qd_real (i == j));
    }
  qd_system_factor_correlations (system, n);

  for (uint32_t lane = 0; lane < QD_LANES; lane++)
    system.lanes[lane] = lane;
  for (uint32_t side = 0; side < QD_N_SIDES; side++)
    {
      if (side >= patch->solver->model.n_drift && side < QD_SIDE_VALUES)
        {
          memset (vectors[side], 0, n * sizeof (QdReal));
          continue;
        }
      for (uint32_t lane = 0; lane < QD_LANES; lane++)
        rows[lane] = side == QD_SIDE_CELL ? (const double *) cells + lane
                                          : find_row (patch, patch->n_columns + side);
      for (uint32_t i = 0; i < n; i++)
        vectors[side][i] = qd_keep_if (own->counts > (double) i, gather (own, rows, i));
      qd_system_substitute (system, n, vectors[side]);
    }

  for (uint32_t i = 0; i < n; i++)
    qd_products_add (products, 0,
                     (QdReal[]){ vectors[0][i], vectors[1][i], vectors[2][i],
                                 vectors[QD_SIDE_VALUES][i], vectors[QD_SIDE_CELL][i] });
}

/* A vector of targets from number @first on. */
static void
predict (const Patch *patch, uint32_t first)
{
  QdSolver *solver = patch->solver;
  const QdTargets targets = qd_solver_get_targets (solver, first);
  QdProducts products = patch->products;
  QdReal cells[QD_PATCH_MAX_SAMPLES], counts = { 0 };
  QdMask fitted_terms = { 0 };
  uint32_t sets[QD_LANES];
  Own own;

  for (uint32_t lane = 0; lane < QD_LANES; lane++)
    {
      sets[lane] = QD_MIN (targets.set_numbers[lane] - patch->first_set, patch->n_sets - 1);
      counts[lane] = solver->sets[patch->first_set + sets[lane]].count;
      fitted_terms[lane] = patch->fitted_terms[sets[lane]];
    }
  list_own (patch, sets, &own);

  correlate_band (patch, targets.places, true, patch->n_columns, cells);
  eliminate (patch, cells, patch->n_columns);
  add_core (patch, QD_SIDE_CELL, cells, &products);
  add_fringe (patch, &own, cells, &products);
  qd_solver_put_estimates (
      solver, first,
      qd_products_estimate (&products, &solver->problem->plan,
                            (QdMask[]){ (fitted_terms & 2) != 0, (fitted_terms & 4) != 0 },
                            targets.x, targets.y, patch->origin),
      counts);
}

uint32_t
QD_AT_LEVEL (qd_kriging_solve_patch) (QdSolver *solver, uint32_t first)
{
  Union all;
  Patch patch;

  if (solver->sets[first].count < QD_PATCH_MIN_NEIGHBOURS)
    return 0;
  unite (solver, first, &all);
  if (all.n_sets * all.n_core < MIN_SHARED_SAMPLES)
    return 0;

  patch.solver = solver;
  patch.first_set = first;
  list_columns (&patch, &all);
  if (!shares_origin (&patch))
    return 0;
  for (uint32_t i = 0; i < patch.n_sets; i++)
    patch.fitted_terms[i] =
        qd_kriging_find_fitted_terms (solver->problem, &solver->sets[first + i]);

  eliminate_samples (&patch);
  eliminate_sides (&patch);
  for (uint32_t i = solver->starts[first]; i < solver->starts[first + patch.n_sets]; i += QD_LANES)
    predict (&patch, i);
  return patch.n_sets;
}
