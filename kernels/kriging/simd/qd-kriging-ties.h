/* Ranking for a vector of places at once. Only keys are sorted, which takes no branches. The
 * neighbours are then the samples whose keys are no greater than the last. */

#pragma once

#include "kriging/qd-kriging-rules.h"

/* As qd_quadrant_of (): the @places that have @other in their @quadrant. */
QD_FN QdMask
qd_has_in_quadrant (uint32_t space, QdKrigingPlace places, QdKrigingPlace other, int64_t quadrant)
{
  const uint32_t lonlat = space == QD_SPACE_GLOBE;
  const QdMask in_plan = (qd_is_east (lonlat, places, other.x, other.y) == -(quadrant & 1))
                         & (qd_is_north (lonlat, places, other.y, other.z) == -(quadrant >> 1 & 1));

  return space == QD_SPACE_SOLID ? in_plan & ((other.z >= places.z) == -(quadrant >> 2)) : in_plan;
}

/* Puts @key among @n that are in order, and returns the one that falls off the end. */
QD_FN QdReal
qd_insert_key (QdReal *sorted, uint32_t n, QdReal key)
{
  for (uint32_t i = 0; i < n; i++)
    {
      const QdReal greater = qd_max (sorted[i], key);

      sorted[i] = qd_min (sorted[i], key);
      key = greater;
    }
  return key;
}

/* Where more than @wanted of the @n keys are @last or less, makes NaN of those tied with it that
 * have the highest sample numbers. */
QD_FN void
qd_break_ties (QdReal *keys, const uint32_t *samples, uint32_t n, QdReal last, int64_t wanted)
{
  QdMask count = { 0 };

  for (uint32_t i = 0; i < n; i++)
    count -= keys[i] <= last; /* a true comparison is −1 */

  for (; qd_any (count > wanted); count -= 1)
    {
      QdReal highest = qd_real (0);

      for (uint32_t i = 0; i < n; i++)
        highest = qd_max (highest, qd_keep_if (keys[i] == last, qd_real (samples[i])));
      highest = qd_select (count > wanted, highest, qd_real (-1));
      for (uint32_t i = 0; i < n; i++)
        keys[i] = qd_select (highest == (double) samples[i], qd_real (NAN), keys[i]);
    }
}
