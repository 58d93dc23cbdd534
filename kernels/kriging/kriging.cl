/* Kriging on a device, in three steps over a band of rows: find each cell's neighbours and number
 * the distinct sets, factor one system for each set, and predict each cell from its system.
 * Each step has a "few" kernel for up to QD_KRIGING_FEW neighbours and a "many" kernel for more. */

/* The loops that unroll in the "few" kernels cannot in the others, which is no cause for a warning.
 */
#ifdef __clang__
#pragma clang diagnostic ignored "-Wpass-failed"
#endif

#include "qd-kriging-nearest.h"
#include "qd-kriging-system.h"

#define GROUP_CELLS (QD_KRIGING_GROUP_SIDE * QD_KRIGING_GROUP_SIDE)
#define NO_SYSTEM 0xFFFFFFFFu

/* @lines holds the columns and then the rows. */
QD_FN QdPlace
locate_cell (const QdKrigingPlan *plan,
             QD_GLOBAL const QdKrigingLine *lines,
             uint32_t column,
             uint32_t row)
{
  return qd_place_of (qd_kriging_locate (plan->lonlat, lines[column], lines[plan->width + row]));
}

/* The hash of the first nmax neighbours; 0 if there are too few. The rest are struck out. */
QD_FN uint64_t
trim_set (const QdKrigingPlan *plan, uint32_t n, uint32_t *samples)
{
  uint64_t hash = 0;
  uint32_t count = 0;

  QD_UNROLL
  for (uint32_t i = 0; i < n; i++)
    {
      if (i >= plan->nmax)
        samples[i] = QD_KRIGING_NO_SAMPLE;
      if (samples[i] != QD_KRIGING_NO_SAMPLE)
        {
          hash += qd_kriging_hash (samples[i]);
          count++;
        }
    }
  return count >= plan->nmin ? hash | 1 : 0;
}

/* Of the cells in a group that have the same set, the first leads: it takes a number and writes the
 * set. */
#define DEFINE_SEARCH(name, capacity, n)                                                           \
  QD_KERNEL void name (QdKrigingPlan plan, QD_GLOBAL const QdKrigingNode *nodes,                   \
                       QD_GLOBAL const QdKrigingPoint *points,                                     \
                       QD_GLOBAL const QdKrigingLine *lines, uint32_t first_row, uint32_t n_rows,  \
                       QD_GLOBAL uint32_t *n_systems, QD_GLOBAL uint32_t *sets,                    \
                       QD_GLOBAL uint32_t *cell_systems)                                           \
  {                                                                                                \
    QD_SHARED uint64_t hashes[GROUP_CELLS];                                                        \
    QD_SHARED uint32_t numbers[GROUP_CELLS];                                                       \
    const uint32_t column = qd_gid (), row = qd_gid_y (), self = qd_lid ();                        \
    const int is_cell = column < plan.width && row < n_rows;                                       \
    double keys[capacity];                                                                         \
    uint32_t samples[capacity], leader = 0;                                                        \
    uint64_t hash = 0;                                                                             \
                                                                                                   \
    if (is_cell)                                                                                   \
      {                                                                                            \
        qd_kriging_search (&plan, nodes, points,                                                   \
                           locate_cell (&plan, lines, column, first_row + row), n, keys, samples); \
        hash = trim_set (&plan, n, samples);                                                       \
      }                                                                                            \
    hashes[self] = hash;                                                                           \
    qd_barrier ();                                                                                 \
                                                                                                   \
    while (hash != 0 && hashes[leader] != hash)                                                    \
      leader++;                                                                                    \
    if (hash != 0 && leader == self)                                                               \
      numbers[self] = add_set (n_systems, sets, n, samples);                                       \
    qd_barrier ();                                                                                 \
                                                                                                   \
    if (is_cell)                                                                                   \
      cell_systems[row * plan.width + column] = hash != 0 ? numbers[leader] : NO_SYSTEM;           \
  }

QD_FN uint32_t
add_set (QD_GLOBAL uint32_t *n_systems,
         QD_GLOBAL uint32_t *sets,
         uint32_t n,
         const uint32_t *samples)
{
  const uint32_t number = qd_atomic_add (n_systems, 1u);

  QD_UNROLL
  for (uint32_t i = 0; i < n; i++)
    sets[number * n + i] = samples[i];
  return number;
}

QD_FN QdSystem
find_system (QD_GLOBAL double *systems, uint32_t n, uint32_t index)
{
  const uint32_t lane = index % QD_KRIGING_INTERLEAVE;
  const QdSystem system = { systems + (index - lane) * QD_SYSTEM_ENTRIES (n) + lane, 0 };

  return system;
}

QD_FN void
fill_system (const QdKrigingPlan *plan,
             QdSystem system,
             uint32_t n,
             QD_GLOBAL const QdKrigingSample *samples,
             QD_GLOBAL const uint32_t *set)
{
  uint32_t count = 0;

  for (uint32_t i = 0; i < n; i++)
    {
      const int is_real = set[i] != QD_KRIGING_NO_SAMPLE;
      const QdKrigingSample sample = samples[set[is_real ? i : 0]];

      QD_ENTRY (system, QD_AT_X + i) = sample.x;
      QD_ENTRY (system, QD_AT_Y (n) + i) = sample.y;
      QD_ENTRY (system, QD_AT_Z (n) + i) = sample.z;
      QD_ENTRY (system, QD_AT_VALUES (n) + i) = is_real ? sample.value - plan->mean : 0;
      count += is_real;
    }
  QD_ENTRY (system, QD_AT_COUNT) = count;
}

/* @systems has room for @n_systems at a time, from number @first_system on. */
#define DEFINE_FACTOR(name, capacity, n)                                                           \
  QD_KERNEL void name (QdKrigingPlan plan, QD_GLOBAL const QdKrigingSample *samples,               \
                       QD_GLOBAL const uint32_t *sets, uint32_t first_system, uint32_t n_systems,  \
                       QD_GLOBAL double *systems)                                                  \
  {                                                                                                \
    const uint32_t index = qd_gid ();                                                              \
    double vector[capacity];                                                                       \
                                                                                                   \
    if (index < n_systems)                                                                         \
      {                                                                                            \
        const QdSystem system = find_system (systems, n, index);                                   \
                                                                                                   \
        fill_system (&plan, system, n, samples, sets + (first_system + index) * (n));              \
        qd_system_factor (&plan, system, n, vector);                                               \
      }                                                                                            \
  }

/* @results holds the band's predictions and then its variances. */
#define DEFINE_PREDICT(name, capacity, n)                                                          \
  QD_KERNEL void name (QdKrigingPlan plan, QD_GLOBAL const QdKrigingLine *lines,                   \
                       uint32_t first_row, uint32_t n_rows,                                        \
                       QD_GLOBAL const uint32_t *cell_systems, uint32_t first_system,              \
                       uint32_t n_systems, QD_GLOBAL double *systems, QD_GLOBAL double *results)   \
  {                                                                                                \
    const uint32_t column = qd_gid (), row = qd_gid_y (), cell = row * plan.width + column;        \
    const double empty = qd_bits_to_double (0x7FF8000000000000UL);                                 \
    QdEstimate estimate = { empty, empty };                                                        \
    double vector[capacity];                                                                       \
                                                                                                   \
    if (column >= plan.width || row >= n_rows)                                                     \
      return;                                                                                      \
    if (cell_systems[cell] != NO_SYSTEM)                                                           \
      {                                                                                            \
        const uint32_t index = cell_systems[cell] - first_system;                                  \
                                                                                                   \
        if (index >= n_systems)                                                                    \
          return;                                                                                  \
        estimate =                                                                                 \
            qd_system_predict (&plan, find_system (systems, n, index), n,                          \
                               locate_cell (&plan, lines, column, first_row + row), vector);       \
      }                                                                                            \
    results[cell] = estimate.prediction;                                                           \
    results[n_rows * plan.width + cell] = estimate.variance;                                       \
  }

/* clang-format off */
DEFINE_SEARCH (qd_kriging_search_few, QD_KRIGING_FEW, QD_KRIGING_FEW)
DEFINE_FACTOR (qd_kriging_factor_few, QD_KRIGING_FEW, QD_KRIGING_FEW)
DEFINE_PREDICT (qd_kriging_predict_few, QD_KRIGING_FEW, QD_KRIGING_FEW)
DEFINE_SEARCH (qd_kriging_search_many, QD_KRIGING_MAX_NEIGHBOURS, plan.nmax)
DEFINE_FACTOR (qd_kriging_factor_many, QD_KRIGING_MAX_NEIGHBOURS, plan.nmax)
DEFINE_PREDICT (qd_kriging_predict_many, QD_KRIGING_MAX_NEIGHBOURS, plan.nmax)
/* clang-format on */

/* One group for each partial sum, from number @first_part on. */
QD_KERNEL void
qd_kriging_sum_pairs (QdKrigingPairPlan plan,
                      QD_GLOBAL const QdKrigingSample *samples,
                      uint32_t first_part,
                      QD_GLOBAL QdKrigingBinSums *parts)
{
  QD_SHARED QdKrigingBinSums shares[QD_KRIGING_PAIR_GROUP];
  const QdKrigingBinSums none = { 0, 0, 0 };
  const uint32_t self = qd_lid (), first = (first_part + qd_group ()) * QD_KRIGING_PAIR_ROWS;
  QdKrigingBinSums bins[QD_KRIGING_MAX_BINS];

  for (uint32_t bin = 0; bin < plan.n_bins; bin++)
    bins[bin] = none;
  for (uint32_t j = first + 1 + self; j < plan.n_samples; j += QD_KRIGING_PAIR_GROUP)
    for (uint32_t i = first; i < QD_MIN (j, first + QD_KRIGING_PAIR_ROWS); i++)
      qd_kriging_add_pair (&plan, samples[i], samples[j], bins);

  for (uint32_t bin = 0; bin < plan.n_bins; bin++)
    {
      shares[self] = bins[bin];
      qd_barrier ();
      if (self == 0)
        {
          QdKrigingBinSums sums = none;

          for (uint32_t i = 0; i < QD_KRIGING_PAIR_GROUP; i++)
            sums = qd_kriging_add_sums (sums, shares[i]);
          parts[qd_group () * plan.n_bins + bin] = sums;
        }
      qd_barrier ();
    }
}
