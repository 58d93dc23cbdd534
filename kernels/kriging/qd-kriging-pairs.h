/* The bins of a variogram, as every backend fills them. */

#ifndef QD_KRIGING_PAIRS_H
#define QD_KRIGING_PAIRS_H

#include "qd-kriging-rules.h"

/* For a pair that goes so far @ahead on the map, and so far up. */
QD_FN QdMask
qd_kriging_has_dip (const QdKrigingPairPlan *plan, QdReal ahead, QdReal rise, QdReal distance)
{
  const QdReal along = ahead * plan->level + rise * plan->up,
               least = distance * plan->min_dip_cosine;

  return (along * along >= least * least) & (rise * rise <= plan->band * plan->band);
}

/* On the globe, a pair's direction is its bearing half way between the two. */
QD_FN QdMask
qd_kriging_has_direction (const QdKrigingPairPlan *plan,
                          QdKrigingPlace a,
                          QdKrigingPlace b,
                          QdReal distance)
{
  QdReal east = a.x - b.x, north = a.y - b.y, rise = a.z - b.z, flat = distance, along, least;

  if (plan->space == QD_SPACE_GLOBE && plan->is_directed)
    {
      const QdReal x = a.x + b.x, y = a.y + b.y, z = a.z + b.z;

      east = x * north - y * east;
      north = rise * qd_sqrt (x * x + y * y + z * z);
    }
  if (plan->space != QD_SPACE_PLANE && plan->is_directed)
    flat = qd_sqrt (east * east + north * north);
  along = east * plan->east + north * plan->north;
  least = flat * plan->min_cosine;
  if (plan->space != QD_SPACE_SOLID)
    return along * along >= least * least;

  /* A pair is taken from the end that makes it go ahead or, without a direction, upwards. */
  rise = qd_select ((plan->min_cosine > 0 ? along : rise) < 0, -rise, rise);
  return (along * along >= least * least) & qd_kriging_has_dip (plan, flat, rise, distance);
}

/* The bin of a pair, or n_bins for one that does not count. Bins are (lower, upper]. */
QD_FN QdReal
qd_kriging_bin (const QdKrigingPairPlan *plan, QdKrigingPlace a, QdKrigingPlace b, QdReal distance)
{
  const double rounder = 4503599627370496.0;
  const QdReal widths = distance / plan->width;
  const QdReal nearest = widths + rounder - rounder;
  const QdReal bin = qd_at_least (qd_select (nearest < widths, nearest, nearest - 1), 0);

  return qd_select ((distance <= plan->cutoff) & qd_kriging_has_direction (plan, a, b, distance),
                    qd_at_most (bin, plan->n_bins - 1), qd_real (plan->n_bins));
}

QD_FN QdKrigingBinSums
qd_kriging_add_sums (QdKrigingBinSums a, QdKrigingBinSums b)
{
  const QdKrigingBinSums sums = { a.pairs + b.pairs, a.distance + b.distance,
                                  a.squares + b.squares };

  return sums;
}

#ifndef QD_LEVEL
QD_FN void
qd_kriging_add_pair (const QdKrigingPairPlan *plan,
                     QdKrigingSample a,
                     QdKrigingSample b,
                     QdKrigingBinSums *bins)
{
  const double distance = sqrt (qd_kriging_key (plan->space, qd_place_of (a), qd_place_of (b)));
  const uint32_t bin = (uint32_t) qd_kriging_bin (plan, qd_place_of (a), qd_place_of (b), distance);
  const QdKrigingBinSums pair = { 1, distance, (a.value - b.value) * (a.value - b.value) };

  if (bin < plan->n_bins)
    bins[bin] = qd_kriging_add_sums (bins[bin], pair);
}
#endif

#endif
