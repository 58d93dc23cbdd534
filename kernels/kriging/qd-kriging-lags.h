/* The cells of a variogram map, as every backend fills them. The samples are in order of y, so the
 * later ones that lie in one row of cells from a sample follow each other. */

#ifndef QD_KRIGING_LAGS_H
#define QD_KRIGING_LAGS_H

#include "qd-kriging-types.h"

/* A part is one row of the map, from the middle one northwards, for one slice of the samples. */
#define QD_LAG_PARTS 16384
#define QD_LAG_SPARES 8

typedef struct
{
  QdDouble width;
  uint32_t n_samples, n_slices, side, unused;
} QdKrigingLagPlan;

typedef struct
{
  QdDouble pairs, squares;
} QdKrigingLagSums;

/* The first sample after @i that is more than @lag north of it. */
QD_FN uint32_t
qd_lags_find_north (const QdKrigingLagPlan *plan,
                    QD_GLOBAL const QdKrigingSample *samples,
                    uint32_t i,
                    double lag)
{
  uint32_t low = i + 1, high = plan->n_samples;

  while (low < high)
    {
      const uint32_t middle = (low + high) / 2;
      const int is_north = samples[middle].y - samples[i].y > lag;

      high = is_north ? middle : high;
      low = is_north ? low : middle + 1;
    }
  return low;
}

/* Sets the cells of a @row. Pairs outside the map go to spare cells, one before it and several
 * after it, so that nothing branches and no addition waits for the one before. */
QD_FN void
qd_kriging_sum_lags (const QdKrigingLagPlan *plan,
                     QD_GLOBAL const QdKrigingSample *samples,
                     uint32_t part,
                     QD_GLOBAL QdKrigingLagSums *row)
{
  const QdKrigingLagSums none = { 0, 0 };
  const uint32_t north = part / plan->n_slices;
  const double per_width = 1 / plan->width, middle = 1 + plan->side / 2.0, band = plan->width / 2;
  const uint32_t spare = plan->side + 1;
  QdKrigingLagSums cells[2 * QD_KRIGING_MAX_BINS + 2 + QD_LAG_SPARES];

  for (uint32_t column = 0; column < spare + QD_LAG_SPARES; column++)
    cells[column] = none;
  for (uint32_t i = part % plan->n_slices; i < plan->n_samples; i += plan->n_slices)
    {
      const QdKrigingSample a = samples[i];
      const uint32_t end = qd_lags_find_north (plan, samples, i, (north + 0.5) * plan->width);

      for (uint32_t j = qd_lags_find_north (plan, samples, i, (north - 0.5) * plan->width); j < end;
           j++)
        {
          const QdKrigingSample b = samples[j];
          const double place = (b.x - a.x) * per_width + middle;
          const uint32_t cell = fabs (place) < 1e9 ? (uint32_t) (int) place : 0;
          const uint32_t column =
              QD_MIN (cell, spare + j % QD_LAG_SPARES) * (fabs (b.z - a.z) <= band);

          cells[column].pairs += 1;
          cells[column].squares += (b.value - a.value) * (b.value - a.value);
        }
    }
  for (uint32_t column = 0; column < plan->side; column++)
    row[column] = cells[column + 1];
}

#endif
