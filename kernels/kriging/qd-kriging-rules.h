/* The rules that every backend must agree on: distance, correlation and drift.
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

/* Andoyer's distance on the WGS84 ellipsoid in km, squared, as gstat measures it. @s and @c are the
 * squared sine and cosine of half the angle between the two places, whose z are both @lift / 2 too
 * low. */
QD_FN QdReal
qd_globe_key (QdPlace a, QdPlace b, QdScalar lift)
{
  const QdReal dx = a.x - b.x, dy = a.y - b.y, dz = a.z - b.z, height = a.z + b.z + lift;
  const QdReal s = (dx * dx + dy * dy + dz * dz) / 4;
  const QdReal plus = height * height / 4, minus = dz * dz / 4;
  const QdReal c = qd_select (1 - s > plus, 1 - s, plus), cosine = qd_sqrt (c);
  QdReal arc = qd_any_arc_over_sine (s, cosine);

  arc += QD_K (0.5 * QD_WGS84_FLATTENING)
         * ((3 * cosine - arc) * plus * s - (3 * cosine + arc) * minus * c)
         / qd_at_least (s * c, QD_TINY);
  return QD_K (4 * QD_WGS84_RADIUS_KM * QD_WGS84_RADIUS_KM) * s * arc * arc;
}

QD_FN QdReal
qd_kriging_key (uint32_t lonlat, QdPlace a, QdPlace b)
{
  if (lonlat)
    return qd_globe_key (a, b, 0);
  return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
}

/* The part of a plan that correlations need, in the working precision. */
typedef struct
{
  QdScalar long_axis[2], short_axis[2], stretch[3], inverse_range, matern[3], correlated;
  QdScalar lift;
  uint32_t shape, lonlat, n_drift;
  QD_GLOBAL const QdKrigingCurve *curve;
} QdKrigingModel;

QD_FN QdKrigingModel
qd_kriging_model (const QdKrigingPlan *plan, QD_GLOBAL const QdKrigingCurve *curve)
{
  const QdKrigingModel model = {
    { QD_K (plan->long_axis[0]), QD_K (plan->long_axis[1]) },
    { QD_K (plan->short_axis[0]), QD_K (plan->short_axis[1]) },
    { QD_K (plan->stretch[0]), QD_K (plan->stretch[1]), QD_K (plan->stretch[2]) },
    QD_K (plan->inverse_range),
    { QD_K (plan->matern[0]), QD_K (plan->matern[1]), QD_K (plan->matern[2]) },
    QD_K (plan->correlated),
    0,
    plan->shape,
    plan->lonlat,
    plan->n_drift,
    curve
  };

  return model;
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

/* The correlation, nugget aside, at @r ranges. */
QD_FN QdReal
qd_kriging_shape (const QdKrigingModel *model, QdReal r)
{
  if (model->shape == QD_SHAPE_SPHERICAL)
    return qd_keep_if (r < 1, qd_mul_add (r, qd_mul_add (r, r / 2, qd_real (-1.5)), qd_real (1)));
  if (model->shape == QD_SHAPE_TABULATED)
    return qd_curve_evaluate_lanes (model->curve, r);

  r = qd_at_most (r, 300);
  return qd_decay (model->shape == QD_SHAPE_GAUSSIAN ? r * r : r)
         * (1 + r * (model->matern[0] + r * (model->matern[1] + r * model->matern[2])));
}

/* The distance in ranges. On the globe, anisotropy stretches space along one fixed direction, which
 * keeps the correlations positive definite as a bearing taken pair by pair would not. */
QD_FN QdReal
qd_kriging_lag (const QdKrigingModel *model, QdPlace a, QdPlace b)
{
  const QdReal dx = a.x - b.x, dy = a.y - b.y;
  QdReal along, across;

  if (model->lonlat)
    {
      across = dx * model->stretch[0] + dy * model->stretch[1] + (a.z - b.z) * model->stretch[2];
      return qd_sqrt (qd_globe_key (a, b, model->lift) + across * across) * model->inverse_range;
    }
  along = qd_mul_add (dx, model->long_axis[0], dy * model->long_axis[1]);
  across = qd_mul_add (dx, model->short_axis[0], dy * model->short_axis[1]);
  return qd_sqrt (qd_mul_add (along, along, across * across));
}

/* The covariance divided by the sill. */
QD_FN QdReal
qd_kriging_correlation (const QdKrigingModel *model, QdPlace a, QdPlace b)
{
  const QdReal lag = qd_kriging_lag (model, a, b);

  return qd_select (lag > 0, model->correlated * qd_kriging_shape (model, lag), qd_real (1));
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

/* The sample that a set's drift is measured from, whatever the order of the set. */
QD_FN uint32_t
qd_kriging_drift_origin (QD_GLOBAL const uint32_t *set, uint32_t count)
{
  uint32_t lowest = count > 0 ? set[0] : 0;

  for (uint32_t i = 1; i < count; i++)
    lowest = QD_MIN (lowest, set[i]);
  return lowest;
}

typedef struct
{
  QdReal prediction, variance;
  QdReal lagrange; /* the multiplier, or the sum of each times its drift term */
} QdEstimate;

/* What makes the exponential of a prediction unbiased: half of what its own variance falls short of
 * the sill by. Estimating the mean adds to that variance. */
QD_FN QdReal
qd_kriging_lognormal_shift (const QdKrigingPlan *plan, QdEstimate estimate)
{
  return QD_K (plan->lognormal_sill) * (estimate.variance / 2 - estimate.lagrange);
}

/* From a prediction less the mean, and a variance in sills. On a sample, rounding can leave the
 * variance just below zero. */
QD_FN QdEstimate
qd_kriging_rescale (const QdKrigingPlan *plan, QdEstimate estimate)
{
  estimate.prediction += plan->mean + qd_kriging_lognormal_shift (plan, estimate);
  estimate.variance = plan->sill * qd_at_least (estimate.variance, 0);
  return estimate;
}

/* Global kriging's last step. @products are those of a cell's correlations with the rows that
 * follow the triangle: y·a and then Qᵀy. @squares is y·y. */
QD_FN QdEstimate
qd_kriging_finish_global (const QdKrigingPlan *plan,
                          const QdKrigingTrend *trend,
                          const QdReal *products,
                          QdReal squares,
                          QdReal x,
                          QdReal y)
{
  const QdReal east = qd_kriging_drift (plan->lonlat, x, qd_real (trend->origin.x)),
               north = qd_kriging_drift (plan->lonlat, y, qd_real (trend->origin.y));
  QdEstimate estimate = { products[0], 1 - squares, qd_real (0) };

  QD_UNROLL
  for (uint32_t term = 0; term < QD_KRIGING_MAX_DRIFT; term++)
    {
      const QdReal drift =
          trend->solve[term][0] + trend->solve[term][1] * east + trend->solve[term][2] * north;
      const QdReal residual = drift - products[1 + term];

      estimate.prediction += residual * trend->trend[term];
      estimate.variance += residual * residual;
      estimate.lagrange += residual * drift;
    }
  return qd_kriging_rescale (plan, estimate);
}

/* Whether points with these sums of products about one of them are clear of a single line. If they
 * are not, no plane can be fitted, and universal kriging falls back to ordinary. */
QD_FN QdMask
qd_kriging_spans_plane (QdReal xx, QdReal xy, QdReal yy)
{
  return xx * yy - xy * xy > QD_K (1e-8) * (xx + yy) * (xx + yy);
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
