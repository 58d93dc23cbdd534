/* The rules that every backend must agree on: distance, correlation and the bins of a variogram.
 *
 * Neighbours are ranked by their key, the squared distance, and then by sample number. A key takes
 * only correctly rounded operations, so it has the same bits everywhere. */

#ifndef QD_KRIGING_RULES_H
#define QD_KRIGING_RULES_H

#include "qd-kriging-real.h"
#include "qd-kriging-types.h"

#define QD_WGS84_RADIUS_KM 6378.137
#define QD_WGS84_FLATTENING (1 / 298.257223563)

/* Just below the ellipsoid's least radius of curvature. */
#define QD_LEAST_RADIUS_KM 6330.0

typedef struct
{
  QdReal x, y, z;
} QdPlace;

QD_FN QdPlace
qd_place (double x, double y, double z)
{
  const QdPlace place = { qd_real (x), qd_real (y), qd_real (z) };

  return place;
}

QD_FN QdKrigingSample
qd_kriging_locate (uint32_t lonlat, QdKrigingLine column, QdKrigingLine row)
{
  const QdKrigingSample on_globe = { row.cosine * column.cosine, row.cosine * column.sine, row.sine,
                                     0 };
  const QdKrigingSample on_plane = { column.position, row.position, 0, 0 };

  return lonlat ? on_globe : on_plane;
}

QD_FN QdPlace
qd_place_of (QdKrigingSample sample)
{
  return qd_place (sample.x, sample.y, sample.z);
}

#ifdef QD_LEVEL
QD_FN void
qd_place_set_lane (QdPlace *place, uint32_t lane, const QdKrigingSample *sample)
{
  place->x[lane] = sample->x;
  place->y[lane] = sample->y;
  place->z[lane] = sample->z;
}
#endif

/* asin (√s) / √s, to full precision for s <= 1/16. */
QD_FN QdReal
qd_arc_over_sine (QdReal s)
{
  const QdReal s2 = s * s, s4 = s2 * s2;
  const QdReal low = 1 + s * (1.0 / 6) + s2 * (3.0 / 40 + s * (5.0 / 112));
  const QdReal middle =
      35.0 / 1152 + s * (63.0 / 2816) + s2 * (231.0 / 13312 + s * (143.0 / 10240));
  const QdReal high = 6435.0 / 557056 + s * (12155.0 / 1245184)
                      + s2 * (46189.0 / 5505024 + s * (88179.0 / 12058624));

  return low + s4 * (middle + s4 * high);
}

/* The same for any angle up to a right one, by halving it three times. */
QD_FN QdReal
qd_wide_arc_over_sine (QdReal s, QdReal cosine)
{
  QdReal product = qd_real (1);

  for (int step = 0; step < 3; step++)
    {
      cosine = qd_sqrt (0.5 + 0.5 * cosine);
      product *= cosine;
    }
  return qd_arc_over_sine (s / (64 * product * product)) / product;
}

/* Andoyer's distance on the WGS84 ellipsoid in km, squared, as gstat measures it. @s and @c are the
 * squared sine and cosine of half the angle between the two places. */
QD_FN QdReal
qd_globe_key (QdPlace a, QdPlace b)
{
  const QdReal dx = a.x - b.x, dy = a.y - b.y, dz = a.z - b.z;
  const QdReal s = 0.25 * (dx * dx + dy * dy + dz * dz);
  const QdReal plus = 0.25 * (a.z + b.z) * (a.z + b.z), minus = 0.25 * dz * dz;
  const QdReal c = qd_select (1 - s > plus, 1 - s, plus), cosine = qd_sqrt (c);
  QdReal arc = qd_arc_over_sine (s);

  if (qd_any (s > 0.0625))
    arc = qd_select (s > 0.0625, qd_wide_arc_over_sine (s, cosine), arc);

  arc += 0.5 * QD_WGS84_FLATTENING
         * ((3 * cosine - arc) * plus * s - (3 * cosine + arc) * minus * c)
         / qd_at_least (s * c, 1e-200);
  return 4 * QD_WGS84_RADIUS_KM * QD_WGS84_RADIUS_KM * s * arc * arc;
}

QD_FN QdReal
qd_kriging_key (uint32_t lonlat, QdPlace a, QdPlace b)
{
  if (lonlat)
    return qd_globe_key (a, b);
  return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
}

/* The correlation, nugget aside, at @r ranges. */
QD_FN QdReal
qd_kriging_shape (const QdKrigingPlan *plan, QdReal r)
{
  if (plan->shape == QD_SHAPE_SPHERICAL)
    return qd_keep_if (r < 1, 1 - r * (1.5 - 0.5 * r * r));

  r = qd_at_most (r, 300);
  return qd_decay (plan->shape == QD_SHAPE_GAUSSIAN ? r * r : r)
         * (1 + r * (plan->matern[0] + r * (plan->matern[1] + r * plan->matern[2])));
}

/* The distance in ranges. */
QD_FN QdReal
qd_kriging_lag (const QdKrigingPlan *plan, QdPlace a, QdPlace b)
{
  const QdReal along = (a.x - b.x) * plan->long_axis[0] + (a.y - b.y) * plan->long_axis[1];
  const QdReal across = (a.x - b.x) * plan->short_axis[0] + (a.y - b.y) * plan->short_axis[1];

  if (plan->lonlat)
    return qd_sqrt (qd_globe_key (a, b)) * plan->inverse_range;
  return qd_sqrt (along * along + across * across);
}

/* The covariance divided by the sill. */
QD_FN QdReal
qd_kriging_correlation (const QdKrigingPlan *plan, QdPlace a, QdPlace b)
{
  const QdReal lag = qd_kriging_lag (plan, a, b);

  return qd_select (lag > 0, plan->correlated * qd_kriging_shape (plan, lag), qd_real (1));
}

/* Whether points with these sums of products about one of them are clear of a single line. If they
 * are not, no plane can be fitted, and universal kriging falls back to ordinary. */
QD_FN QdMask
qd_kriging_spans_plane (QdReal xx, QdReal xy, QdReal yy)
{
  return xx * yy - xy * xy > 1e-8 * (xx + yy) * (xx + yy);
}

/* The bin of a pair, or n_bins for one that does not count. Bins are (lower, upper]. */
QD_FN QdReal
qd_kriging_bin (const QdKrigingPairPlan *plan, QdPlace a, QdPlace b, QdReal distance)
{
  const double rounder = 4503599627370496.0;
  const QdReal along = (a.x - b.x) * plan->east + (a.y - b.y) * plan->north;
  const QdReal least = distance * plan->min_cosine, widths = distance / plan->width;
  const QdReal nearest = widths + rounder - rounder;
  const QdReal bin = qd_at_least (qd_select (nearest < widths, nearest, nearest - 1), 0);

  return qd_select ((distance <= plan->cutoff) & (along * along >= least * least),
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
  const double distance = sqrt (qd_kriging_key (plan->lonlat, qd_place_of (a), qd_place_of (b)));
  const uint32_t bin = (uint32_t) qd_kriging_bin (plan, qd_place_of (a), qd_place_of (b), distance);
  const QdKrigingBinSums pair = { 1, distance, (a.value - b.value) * (a.value - b.value) };

  if (bin < plan->n_bins)
    bins[bin] = qd_kriging_add_sums (bins[bin], pair);
}
#endif

/* A set of neighbours is known by the sum of its members' hashes (SplitMix64), whatever their
 * order. */
QD_FN uint64_t
qd_kriging_hash (uint32_t sample)
{
  uint64_t hash = ((uint64_t) sample + 1) * 0x9E3779B97F4A7C15UL;

  hash = (hash ^ (hash >> 30)) * 0xBF58476D1CE4E5B9UL;
  hash = (hash ^ (hash >> 27)) * 0x94D049BB133111EBUL;
  return hash ^ (hash >> 31);
}

#endif
