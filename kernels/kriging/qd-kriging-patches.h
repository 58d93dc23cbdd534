/* With many neighbours, a patch of cells is solved together. They have a core of neighbours in
 * common. The others are the patch's fringe, and each cell has some of those as its own.
 *
 * Cholesky's method eliminates the core once, from a matrix that also has rows for the fringe, the
 * drift, the values and the cells. In the fringe's columns that leaves a Schur complement. Each
 * cell takes from it the small system of its own samples, and finishes the elimination alone. */

#ifndef QD_KRIGING_PATCHES_H
#define QD_KRIGING_PATCHES_H

#include "qd-kriging-rules.h"

#define QD_PATCH_MAX_SAMPLES (QD_KRIGING_MAX_NEIGHBOURS + QD_PATCH_MAX_FRINGE)

/* The right-hand sides: the drift terms, then these two. */
enum
{
  QD_SIDE_VALUES = QD_KRIGING_MAX_DRIFT,
  QD_SIDE_CELL,
  QD_N_SIDES,
};

/* On the globe, drift is measured the short way round from a sample of the set. Sets can share an
 * origin only where no two places are half a turn apart, so none may be remote from @middle. */
QD_FN int
qd_is_remote (double longitude, double middle)
{
  const QdReal offset = qd_kriging_drift (1, qd_real (longitude), qd_real (middle));

  return qd_any (offset * offset > 89 * 89);
}

/* For each two right-hand sides a and b, aᵀC⁻¹b. Only the lower triangle is used. */
typedef struct
{
  QdReal of[QD_N_SIDES][QD_N_SIDES];
} QdProducts;

/* Adds one column of L, to the rows from @first on. */
QD_FN void
qd_products_add (QdProducts *products, uint32_t first, const QdReal sides[QD_N_SIDES])
{
  QD_UNROLL
  for (uint32_t a = first; a < QD_N_SIDES; a++)
    {
      QD_UNROLL
      for (uint32_t b = 0; b <= a; b++)
        products->of[a][b] = qd_mul_add (sides[a], sides[b], products->of[a][b]);
    }
}

/* Eliminates the drift, which spoils @products, for the cell whose variables are @x and @y.
 * @can_fit is for those two terms. */
QD_FN QdEstimate
qd_products_estimate (QdProducts *products,
                      const QdKrigingPlan *plan,
                      const QdMask can_fit[2],
                      QdReal x,
                      QdReal y,
                      QdCoordinates origin)
{
  QdEstimate estimate = { products->of[QD_SIDE_CELL][QD_SIDE_VALUES],
                          1 - products->of[QD_SIDE_CELL][QD_SIDE_CELL], qd_real (0) };
  QdReal drift[QD_KRIGING_MAX_DRIFT];

  QD_UNROLL
  for (uint32_t term = 0; term < QD_KRIGING_MAX_DRIFT; term++)
    drift[term] = qd_kriging_drift_term (plan, term, x, y, origin);

  QD_UNROLL
  for (uint32_t term = 0; term < QD_KRIGING_MAX_DRIFT; term++)
    if (term < plan->n_drift)
      {
        const QdReal inverse = 1 / products->of[term][term],
                     weight = term == 0 ? inverse : qd_keep_if (can_fit[term - 1], inverse),
                     residual = drift[term] - products->of[QD_SIDE_CELL][term];

        estimate.prediction += weight * residual * products->of[QD_SIDE_VALUES][term];
        estimate.variance += weight * residual * residual;
        estimate.lagrange += weight * residual * drift[term];
        QD_UNROLL
        for (uint32_t later = term + 1; later < QD_KRIGING_MAX_DRIFT; later++)
          {
            const QdReal share = weight * products->of[later][term];

            drift[later] -= share * drift[term];
            QD_UNROLL
            for (uint32_t side = later; side < QD_N_SIDES; side++)
              products->of[side][later] -= share * products->of[side][term];
          }
      }
  return qd_kriging_rescale (plan, estimate);
}

#endif
