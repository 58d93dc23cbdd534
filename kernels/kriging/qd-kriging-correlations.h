/* The correlations of a system, in double precision, from the places among its entries. */

#ifndef QD_KRIGING_CORRELATIONS_H
#define QD_KRIGING_CORRELATIONS_H

#include "qd-kriging-rules.h"
#include "qd-kriging-system.h"

QD_FN QdKrigingPlace
qd_system_place (QdSystem system, uint32_t n, uint32_t i)
{
  const QdKrigingPlace place = { QD_READ (system, QD_AT_X + i), QD_READ (system, QD_AT_Y (n) + i),
                                 QD_READ (system, QD_AT_Z (n) + i) };

  return place;
}

/* The correlations of @place with the neighbours. */
QD_FN void
qd_system_correlate_place (const QdCovariance *model,
                           QdSystem system,
                           uint32_t n,
                           QdKrigingPlace place,
                           QdReal *vector)
{
  const QdReal count = QD_READ (system, QD_AT_COUNT);

  QD_UNROLL_FOR_REGISTERS
  for (uint32_t i = 0; i < n; i++)
    vector[i] = qd_keep_if (count > QD_K (i),
                            qd_kriging_correlation (model, place, qd_system_place (system, n, i)));
}

QD_FN QdKrigingPlace
qd_system_own_place (QdSystem system, uint32_t n, uint32_t i)
{
  const QdKrigingPlace place = { QD_ENTRY (system, QD_AT_X + i), QD_ENTRY (system, QD_AT_Y (n) + i),
                                 QD_ENTRY (system, QD_AT_Z (n) + i) };

  return place;
}

/* Puts the correlations below the diagonal where L will be. */
QD_FN void
qd_system_correlate (const QdCovariance *model, QdSystem system, uint32_t n)
{
  const QdReal count = QD_ENTRY (system, QD_AT_COUNT);

  for (uint32_t i = 1; i < n; i++)
    {
      const QdKrigingPlace place = qd_system_own_place (system, n, i);
      QdKrigingPlace next = qd_system_own_place (system, n, 0);

      for (uint32_t j = 0; j < i; j++)
        {
          const QdKrigingPlace other = next;

          /* Fetched a turn early, because a device cannot tell that the store leaves it alone. */
          next = qd_system_own_place (system, n, j + 1);
          QD_ENTRY (system, QD_AT_L (n, i, j)) =
              qd_keep_if (count > QD_K (i), qd_kriging_correlation (model, place, other));
        }
    }
}

#endif
