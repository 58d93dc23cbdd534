/* The formulas that hold in either precision: arcs on the globe, the shapes of the models, drift.
 */

#ifndef QD_KRIGING_FORMULAS_H
#define QD_KRIGING_FORMULAS_H

#include "qd-kriging-real.h"
#include "qd-kriging-types.h"

#define QD_WGS84_RADIUS_KM 6378.137
#define QD_WGS84_FLATTENING (1 / 298.257223563)

/* Just below the ellipsoid's least radius of curvature. */
#define QD_LEAST_RADIUS_KM 6330.0

typedef struct
{
  QdReal x, y, z;
} QdKrigingPlace;

/* asin (√s) / √s, to full precision for s <= 1/16. */
QD_FN QdReal
qd_arc_over_sine (QdReal s)
{
  const QdReal s2 = s * s, s4 = s2 * s2;
  const QdReal low = 1 + s * QD_K (1.0 / 6) + s2 * (QD_K (3.0 / 40) + s * QD_K (5.0 / 112));
  const QdReal middle = QD_K (35.0 / 1152) + s * QD_K (63.0 / 2816)
                        + s2 * (QD_K (231.0 / 13312) + s * QD_K (143.0 / 10240));
  const QdReal high = QD_K (6435.0 / 557056) + s * QD_K (12155.0 / 1245184)
                      + s2 * (QD_K (46189.0 / 5505024) + s * QD_K (88179.0 / 12058624));

  return low + s4 * (middle + s4 * high);
}

/* The same for any angle up to a right one, which is halved until the series holds. */
QD_FN QdReal
qd_any_arc_over_sine (QdReal s, QdReal cosine)
{
  QdReal factor = qd_real (1), quarters = qd_real (1);

  if (qd_any (s > QD_K (0.0625)))
    {
      for (QdMask is_wide = s > QD_K (0.0625); qd_any (is_wide);
           is_wide = s * quarters > QD_K (0.0625) * factor * factor)
        {
          cosine = qd_sqrt ((1 + cosine) / 2);
          factor = qd_select (is_wide, factor * cosine, factor);
          quarters = qd_select (is_wide, quarters / 4, quarters);
        }
      factor = 1 / factor;
      s *= quarters * factor * factor;
    }
  return qd_arc_over_sine (s) * factor;
}

/* Andoyer's distance on the WGS84 ellipsoid, as gstat measures it, divided by the chord on a
 * sphere.
 * @s and @c are the squared sine and cosine of half the angle between two places, and @plus and
 * @minus the squares of half the sum and half the difference of their z. */
QD_FN QdReal
qd_globe_arc (QdReal s, QdReal c, QdReal plus, QdReal minus)
{
  const QdReal cosine = qd_sqrt (c), arc = qd_any_arc_over_sine (s, cosine);

  return arc
         + QD_K (0.5 * QD_WGS84_FLATTENING)
               * ((3 * cosine - arc) * plus * s - (3 * cosine + arc) * minus * c)
               / qd_at_least (s * c, QD_TINY);
}

/* The first terms of the squared arc as a series in the squared @chord. */
QD_FN QdReal
qd_least_arc_over_chord (QdReal chord)
{
  return 1 + chord * (QD_K (1.0 / 12) + chord * (QD_K (1.0 / 90) + chord * QD_K (1.0 / 560)));
}

#ifdef QD_SINGLE
typedef QdSingleStructure QdScalarStructure;
#else
typedef QdKrigingStructure QdScalarStructure;
#endif

/* The part of a plan that systems need, in the working precision. Where a kernel sets a field to a
 * constant, the compiler drops the code for its other values. */
typedef struct
{
  QdScalarStructure first;
  QdScalar correlated;
  uint32_t lonlat, is_3d, n_structures, n_support, has_errors;
  uint32_t n_drift, drift_is_external, drift_has_longitude;
  QD_GLOBAL const QdKrigingTables *tables;
} QdCovariance;

/* @numbers is the plan itself, or its frame. */
#define QD_COVARIANCE(plan, numbers, tables)                                                       \
  {                                                                                                \
    (numbers)->first, (numbers)->correlated, (plan)->lonlat, (plan)->is_3d, (plan)->n_structures,  \
        (plan)->n_support, (plan)->has_errors, (plan)->n_drift, (plan)->drift_is_external,         \
        (plan)->drift_has_longitude, tables                                                        \
  }

/* A plain model has one structure in two dimensions, and predicts points. */
QD_FN int
qd_kriging_is_plain (const QdKrigingPlan *plan)
{
  return plan->n_structures == 1 && !plan->is_3d && plan->n_support == 0;
}

/* The exponent and the first three bits of @r pick a piece, and the other bits a place in it. */
QD_FN QdScalar
qd_curve_evaluate (QD_GLOBAL const QdKrigingCurve *curve, QdScalar r)
{
  const QdScalar first = QD_K (1.0 / (1UL << -QD_CURVE_FIRST_OCTAVE)),
                 last = (1 << (QD_CURVE_FIRST_OCTAVE + QD_CURVE_OCTAVES)) - 1;
#ifdef QD_SINGLE
  const union
  {
    float value;
    uint32_t bits;
  } clamped = { QD_CLAMP (r, first, last) };
  const uint32_t bits = clamped.bits;
  QD_GLOBAL const float *terms = curve->narrow[(bits >> 20) - 8 * (127 + QD_CURVE_FIRST_OCTAVE)];
  const float t = qd_bits_to_float (bits << 12 >> 9 | 0x40000000u) - 3;
#else
  const uint64_t bits = qd_double_to_bits (QD_CLAMP (r, first, last));
  QD_GLOBAL const double *terms = curve->wide[(bits >> 49) - 8 * (1023 + QD_CURVE_FIRST_OCTAVE)];
  const double t = qd_bits_to_double (bits << 15 >> 12 | 0x4000000000000000UL) - 3;
#endif
  QdScalar sum = terms[0];

  QD_UNROLL
  for (int i = 1; i < QD_CURVE_TERMS; i++)
    sum = qd_mul_add (sum, t, terms[i]);
  return sum;
}

#ifdef QD_LEVEL
static __attribute__ ((noinline, unused)) QdReal
qd_curve_evaluate_lanes (const QdKrigingCurve *curve, QdReal r)
{
  for (int lane = 0; lane < QD_LANES; lane++)
    r[lane] = qd_curve_evaluate (curve, r[lane]);
  return r;
}
#else
#define qd_curve_evaluate_lanes qd_curve_evaluate
#endif

/* The correlation of one structure at @r ranges. */
QD_FN QdReal
qd_kriging_shape (const QdScalarStructure *structure,
                  QD_GLOBAL const QdKrigingTables *tables,
                  QdReal r)
{
  if (structure->shape == QD_SHAPE_SPHERICAL)
    return qd_keep_if (r < 1, qd_mul_add (r, qd_mul_add (r, r / 2, qd_real (-1.5)), qd_real (1)));
  if (structure->shape == QD_SHAPE_TABULATED)
    return qd_curve_evaluate_lanes (&tables->curve, r);

  r = qd_at_most (r, 300);
  return qd_decay (structure->shape == QD_SHAPE_GAUSSIAN ? r * r : r)
         * (1 + r * (structure->matern[0] + r * (structure->matern[1] + r * structure->matern[2])));
}

QD_FN QdReal
qd_planar_lag_squared (const QdScalarStructure *structure, QdReal dx, QdReal dy)
{
  const QdReal along = qd_mul_add (dx, structure->axes[0][0], dy * structure->axes[0][1]);
  const QdReal across = qd_mul_add (dx, structure->axes[1][0], dy * structure->axes[1][1]);

  return qd_mul_add (along, along, across * across);
}

/* Drift is linear in the coordinates, on the globe too, as in gstat. It is measured from a sample,
 * so that large coordinates lose no digits, and the short way round, so that there is no seam. */
QD_FN QdReal
qd_kriging_drift (uint32_t lonlat, QdReal coordinate, QdReal origin)
{
  const QdScalar rounder = QD_K (6755399441055744.0);
  const QdReal offset = coordinate - origin;

  return lonlat ? offset - 360 * (offset / 360 + rounder - rounder) : offset;
}

typedef struct
{
  QdReal prediction, variance;
  QdReal lagrange; /* the multiplier, or the sum of each times its drift term */
} QdEstimate;

/* Whether points with these sums of products about one of them are clear of a single line. If they
 * are not, no plane can be fitted, and universal kriging falls back to ordinary. */
QD_FN QdMask
qd_kriging_spans_plane (QdReal xx, QdReal xy, QdReal yy)
{
  return xx * yy - xy * xy > QD_K (1e-8) * (xx + yy) * (xx + yy);
}

/* The same for @term 1 or 2 of any drift. External variables have units of their own, so each is
 * judged by itself: it must vary by more than its rounding, and not in step with the one before. */
QD_FN QdMask
qd_kriging_can_fit (uint32_t is_external, uint32_t term, QdReal xx, QdReal xy, QdReal yy)
{
  const QdScalar rounding = QD_K (1e-24);

  if (!is_external)
    return qd_kriging_spans_plane (xx, xy, yy);
  if (term == 1)
    return xx > rounding;
  return yy - qd_keep_if (xx > rounding, xy * xy / xx) > QD_K (1e-8) * yy + rounding;
}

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
