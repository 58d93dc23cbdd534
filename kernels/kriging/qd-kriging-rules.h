/* The rules that every backend must agree on in double precision: distance and correlation.
 *
 * Neighbours are ranked by their key, the squared distance, and then by sample number. A key takes
 * only correctly rounded operations, so it has the same bits everywhere. */

#ifndef QD_KRIGING_RULES_H
#define QD_KRIGING_RULES_H

#include "qd-kriging-formulas.h"

/* What distances are measured in. A flag for longitude and latitude serves as one of the first two.
 */
enum
{
  QD_SPACE_PLANE,
  QD_SPACE_GLOBE,
  QD_SPACE_SOLID,
};

QD_FN uint32_t
qd_kriging_space (const QdKrigingPlan *plan)
{
  return plan->is_3d ? QD_SPACE_SOLID : plan->lonlat;
}

QD_FN QdKrigingPlace
qd_place (double x, double y, double z)
{
  const QdKrigingPlace place = { qd_real (x), qd_real (y), qd_real (z) };

  return place;
}

QD_FN QdKrigingSample
qd_kriging_locate (uint32_t lonlat, QdKrigingLine column, QdKrigingLine row)
{
  const QdKrigingSample on_globe = { row.cosine * column.cosine, row.cosine * column.sine, row.sine,
                                     0 };
  const QdKrigingSample on_plane = { column.position, row.position, row.sine, 0 };

  return lonlat ? on_globe : on_plane;
}

QD_FN QdKrigingPlace
qd_place_of (QdKrigingSample sample)
{
  return qd_place (sample.x, sample.y, sample.z);
}

#ifdef QD_LEVEL
QD_FN void
qd_place_set_lane (QdKrigingPlace *place, uint32_t lane, const QdKrigingSample *sample)
{
  place->x[lane] = sample->x;
  place->y[lane] = sample->y;
  place->z[lane] = sample->z;
}
#endif

/* The distance on the ellipsoid in km, squared. */
QD_FN QdReal
qd_globe_key (QdKrigingPlace a, QdKrigingPlace b)
{
  const QdReal dx = a.x - b.x, dy = a.y - b.y, dz = a.z - b.z, height = a.z + b.z;
  const QdReal s = (dx * dx + dy * dy + dz * dz) / 4;
  const QdReal plus = height * height / 4, minus = dz * dz / 4;
  const QdReal arc = qd_globe_arc (s, qd_select (1 - s > plus, 1 - s, plus), plus, minus);

  return 4 * QD_WGS84_RADIUS_KM * QD_WGS84_RADIUS_KM * s * arc * arc;
}

QD_FN QdReal
qd_kriging_key (uint32_t space, QdKrigingPlace a, QdKrigingPlace b)
{
  QdReal key;

  if (space == QD_SPACE_GLOBE)
    return qd_globe_key (a, b);
  key = (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
  return space == QD_SPACE_SOLID ? key + (a.z - b.z) * (a.z - b.z) : key;
}

QD_FN QdReal
qd_gap_squared (QdReal x, double low, double high)
{
  const QdReal gap = x - qd_at_most (qd_at_least (x, low), high);

  return gap * gap;
}

/* No point in @node has a smaller key than this. */
QD_FN QdReal
qd_kriging_least_key (uint32_t space, QD_GLOBAL const QdKrigingNode *node, QdKrigingPlace place)
{
  const QdReal flat = qd_gap_squared (place.x, node->low[0], node->high[0])
                      + qd_gap_squared (place.y, node->low[1], node->high[1]);
  QdReal chord;

  if (space == QD_SPACE_PLANE)
    return flat;
  chord = flat + qd_gap_squared (place.z, node->low[2], node->high[2]);
  if (space == QD_SPACE_SOLID)
    return chord;
  return QD_LEAST_RADIUS_KM * QD_LEAST_RADIUS_KM * chord * qd_least_arc_over_chord (chord);
}

/* The sides of a place, for a search by quadrants. */
QD_FN QdMask
qd_is_east (uint32_t lonlat, QdKrigingPlace place, QdReal x, QdReal y)
{
  return lonlat ? y * place.x >= x * place.y : x >= place.x;
}

QD_FN QdMask
qd_is_north (uint32_t lonlat, QdKrigingPlace place, QdReal y, QdReal z)
{
  return lonlat ? z >= place.z : y >= place.y;
}

QD_FN QdCovariance
qd_covariance (const QdKrigingPlan *plan, QD_GLOBAL const QdKrigingTables *tables)
{
  const QdCovariance model = QD_COVARIANCE (plan, plan, tables);

  return model;
}

/* The distance in ranges, squared. On the globe, anisotropy stretches space along one fixed
 * direction, which keeps the correlations positive definite as a bearing taken pair by pair would
 * not. */
QD_FN QdReal
qd_kriging_lag_squared (const QdCovariance *model,
                        const QdKrigingStructure *structure,
                        QdKrigingPlace a,
                        QdKrigingPlace b)
{
  const QdReal dx = a.x - b.x, dy = a.y - b.y, dz = a.z - b.z;
  QdReal sum = qd_real (0);

  if (model->lonlat)
    {
      const QdReal across =
          dx * structure->stretch[0] + dy * structure->stretch[1] + dz * structure->stretch[2];

      return (qd_globe_key (a, b) + across * across) * structure->inverse_range
             * structure->inverse_range;
    }
  if (!model->is_3d)
    return qd_planar_lag_squared (structure, dx, dy);

  QD_UNROLL
  for (int i = 0; i < 3; i++)
    {
      const QdReal along =
          qd_mul_add (dx, structure->axes[i][0],
                      qd_mul_add (dy, structure->axes[i][1], dz * structure->axes[i][2]));

      sum = qd_mul_add (along, along, sum);
    }
  return sum;
}

/* The sum over the structures, or @at_zero where the places are the same. */
QD_FN QdReal
qd_sum_structures (const QdCovariance *model, QdKrigingPlace a, QdKrigingPlace b, double at_zero)
{
  const QdReal lag = qd_sqrt (qd_kriging_lag_squared (model, &model->first, a, b));
  QdReal sum = model->first.share * qd_kriging_shape (&model->first, model->tables, lag);

  for (uint32_t i = 1; i < model->n_structures; i++)
    {
      const QdKrigingStructure next = model->tables->structures[i];

      sum += next.share
             * qd_kriging_shape (&next, model->tables,
                                 qd_sqrt (qd_kriging_lag_squared (model, &next, a, b)));
    }
  return qd_select (lag > 0, sum, qd_real (at_zero));
}

/* The covariance of two points divided by the sill. */
QD_FN QdReal
qd_kriging_correlation (const QdCovariance *model, QdKrigingPlace a, QdKrigingPlace b)
{
  return qd_sum_structures (model, a, b, 1);
}

QD_FN QdKrigingPlace
qd_place_shift (QdKrigingPlace place, QdKrigingSample offset)
{
  const QdKrigingPlace shifted = { place.x + offset.x, place.y + offset.y, place.z + offset.z };

  return shifted;
}

/* The same for a @sample and what is predicted: the point @target, or the block round it. The
 * nugget averages out over a block. */
QD_FN QdReal
qd_kriging_target_correlation (const QdCovariance *model,
                               QdKrigingPlace target,
                               QdKrigingPlace sample)
{
  QdReal sum = qd_real (0);

  if (model->n_support == 0)
    return qd_kriging_correlation (model, target, sample);
  for (uint32_t i = 0; i < model->n_support; i++)
    {
      const QdKrigingSample point = model->tables->support[i];

      sum += point.value
             * qd_sum_structures (model, qd_place_shift (target, point), sample, model->correlated);
    }
  return sum;
}

/* The variables of the drift for number @i of some places: the external ones, of which @first and
 * @second have all the values, or else the coordinates that it is @at. */
QD_FN QdCoordinates
qd_kriging_get_drift (const QdKrigingPlan *plan,
                      QdCoordinates at,
                      QD_GLOBAL const double *first,
                      QD_GLOBAL const double *second,
                      size_t i)
{
  if (plan->drift_is_external)
    {
      at.x = first[i] * plan->drift_scales[0];
      at.y = plan->n_drift > 2 ? second[i] * plan->drift_scales[1] : 0;
    }
  return at;
}

/* Term @term of a drift whose two variables are @x and @y. */
QD_FN QdReal
qd_kriging_drift_term (const QdKrigingPlan *plan,
                       uint32_t term,
                       QdReal x,
                       QdReal y,
                       QdCoordinates origin)
{
  if (term == 0 || term >= plan->n_drift)
    return qd_real (term < plan->n_drift);
  return qd_kriging_drift (plan->drift_has_longitude, term == 1 ? x : y,
                           qd_real (term == 1 ? origin.x : origin.y));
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

/* What makes the exponential of a prediction unbiased: half of what its own variance falls short of
 * the sill by. Estimating the mean adds to that variance. */
QD_FN QdReal
qd_kriging_lognormal_shift (const QdKrigingPlan *plan, QdEstimate estimate)
{
  return QD_K (plan->lognormal_sill) * (estimate.variance / 2 - estimate.lagrange);
}

/* From a prediction less the mean, and a variance in sills. On a sample, rounding can leave the
 * variance just below zero. Where the drift is NaN, both stay NaN. */
QD_FN QdEstimate
qd_kriging_rescale (const QdKrigingPlan *plan, QdEstimate estimate)
{
  estimate.prediction += plan->mean + qd_kriging_lognormal_shift (plan, estimate);
  estimate.variance = plan->sill * qd_max (qd_real (0), estimate.variance - plan->within_block);
  return estimate;
}

/* Global kriging's last step. @products are those of a cell's correlations with the rows that
 * follow the triangle: y·a and then Qᵀy. @squares is y·y, and @x and @y are the drift's variables.
 */
QD_FN QdEstimate
qd_kriging_finish_global (const QdKrigingPlan *plan,
                          const QdKrigingTrend *trend,
                          const QdReal *products,
                          QdReal squares,
                          QdReal x,
                          QdReal y)
{
  const QdReal east = qd_kriging_drift_term (plan, 1, x, y, trend->origin),
               north = qd_kriging_drift_term (plan, 2, x, y, trend->origin);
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

#endif
