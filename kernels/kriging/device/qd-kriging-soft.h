/* The steps of kriging that floats cannot do, in the doubles of qd-soft-double.h. */

#ifndef QD_KRIGING_SOFT_H
#define QD_KRIGING_SOFT_H

#include "qd-soft-double.h"

/* Each of these two also multiplies by two to the @power. The first stops short of infinity. */
QD_FN float
qd_soft_to_float (QdSoft x, int power)
{
  const int exponent =
      qd_soft_exponent (x) > 0 ? qd_soft_exponent (x) - QD_SOFT_BIAS + 127 + power : 0;
  const uint32_t fraction = (uint32_t) (((x & QD_SOFT_FRACTION) + (1u << 28)) >> 29);

  return qd_bits_to_float (
      (uint32_t) (x >> 63) << 31
      | (exponent > 0 ? ((uint32_t) QD_MIN (exponent, 253) << 23) + fraction : 0));
}

QD_FN QdSoft
qd_soft_from_float (float x, int power)
{
  const uint64_t bits = qd_float_to_bits (x), size = bits & 0x7FFFFFFF;

  return qd_soft_scale (
      bits >> 31 << 63
          | (size >> 23 > 0 ? (size << 29) + ((uint64_t) (QD_SOFT_BIAS - 127) << 52) : 0),
      power);
}

/* Calls keep the long formulas below short. */
QD_RARE_FN QdSoft
qd_soft_sum (QdSoft a, QdSoft b)
{
  return qd_soft_add (a, b);
}

QD_RARE_FN QdSoft
qd_soft_product (QdSoft a, QdSoft b)
{
  return qd_soft_multiply (a, b);
}

QD_FN QdSoft
qd_soft_difference (QdSoft a, QdSoft b)
{
  return qd_soft_sum (a, b ^ QD_SOFT_SIGN);
}

QD_FN QdSoft
qd_soft_square (QdSoft x)
{
  return qd_soft_product (x, x);
}

/* What follows repeats qd_kriging_key () and the functions under it, operation by operation. */

typedef struct
{
  QdSoft x, y, z;
} QdSoftPlace;

/* a + s b + s² (c + s d) */
QD_FN QdSoft
qd_soft_cubic (QdSoft s, QdSoft s2, QdSoft a, QdSoft b, QdSoft c, QdSoft d)
{
  return qd_soft_sum (qd_soft_sum (a, qd_soft_product (s, b)),
                      qd_soft_product (s2, qd_soft_sum (c, qd_soft_product (s, d))));
}

QD_FN QdSoft
qd_soft_arc_over_sine (QdSoft s)
{
  const QdSoft s2 = qd_soft_square (s), s4 = qd_soft_square (s2);
  const QdSoft low = qd_soft_cubic (s, s2, QD_SOFT_ONE, 0x3FC5555555555555UL, 0x3FB3333333333333UL,
                                    0x3FA6DB6DB6DB6DB7UL);
  const QdSoft middle = qd_soft_cubic (s, s2, 0x3F9F1C71C71C71C7UL, 0x3F96E8BA2E8BA2E9UL,
                                       0x3F91C4EC4EC4EC4FUL, 0x3F8C99999999999AUL);
  const QdSoft high = qd_soft_cubic (s, s2, 0x3F87A87878787878UL, 0x3F83FDE50D79435EUL,
                                     0x3F812EF3CF3CF3CFUL, 0x3F7DF3BD37A6F4DFUL);

  return qd_soft_sum (low, qd_soft_product (s4, qd_soft_sum (middle, qd_soft_product (s4, high))));
}

QD_FN QdSoft
qd_soft_any_arc_over_sine (QdSoft s, QdSoft cosine)
{
  QdSoft factor = QD_SOFT_ONE;

  while (qd_soft_is_less (qd_soft_scale (qd_soft_square (factor), -4), s))
    {
      cosine = qd_soft_sqrt (qd_soft_scale (qd_soft_sum (QD_SOFT_ONE, cosine), -1));
      factor = qd_soft_product (factor, cosine);
      s = qd_soft_scale (s, -2);
    }
  if (factor != QD_SOFT_ONE)
    factor = qd_soft_divide (QD_SOFT_ONE, factor);
  return qd_soft_product (qd_soft_arc_over_sine (qd_soft_product (s, qd_soft_square (factor))),
                          factor);
}

/* @flat is the squared distance in x and y alone. */
QD_FN QdSoft
qd_soft_globe_key (QdSoft flat, QdSoft a_z, QdSoft b_z)
{
  const QdSoft three = 0x4008000000000000UL, tiny = 0x16687E92154EF7ACUL;
  const QdSoft half_flattening = 0x3F5B775A84F3E128UL, diameter_squared = 0x41A365E5BCB9E518UL;
  const QdSoft rise = qd_soft_square (qd_soft_difference (a_z, b_z));
  const QdSoft s = qd_soft_scale (qd_soft_sum (flat, rise), -2),
               rest = qd_soft_difference (QD_SOFT_ONE, s);
  const QdSoft plus = qd_soft_scale (qd_soft_square (qd_soft_sum (a_z, b_z)), -2),
               minus = qd_soft_scale (rise, -2);
  const QdSoft c = qd_soft_is_less (plus, rest) ? rest : plus, cosine = qd_soft_sqrt (c);
  const QdSoft round_arc = qd_soft_any_arc_over_sine (s, cosine),
               thrice = qd_soft_product (three, cosine);
  const QdSoft gain =
      qd_soft_product (qd_soft_product (qd_soft_difference (thrice, round_arc), plus), s);
  const QdSoft loss = qd_soft_product (qd_soft_product (qd_soft_sum (thrice, round_arc), minus), c);
  const QdSoft both = qd_soft_product (s, c);
  const QdSoft arc = qd_soft_sum (
      round_arc, qd_soft_divide (qd_soft_product (half_flattening, qd_soft_difference (gain, loss)),
                                 qd_soft_is_less (tiny, both) ? both : tiny));

  return qd_soft_product (qd_soft_product (qd_soft_product (diameter_squared, s), arc), arc);
}

QD_RARE_FN QdSoft
qd_soft_key (uint32_t lonlat, QdSoftPlace a, QdSoftPlace b)
{
  const QdSoft flat = qd_soft_sum (qd_soft_square (qd_soft_difference (a.x, b.x)),
                                   qd_soft_square (qd_soft_difference (a.y, b.y)));

  return lonlat ? qd_soft_globe_key (flat, a.z, b.z) : flat;
}

/* As qd_quadrant_of (). */
QD_RARE_FN uint32_t
qd_soft_quadrant_of (uint32_t lonlat, QdSoftPlace place, QdSoftPlace other)
{
  if (lonlat)
    return !qd_soft_is_less (qd_soft_product (other.y, place.x), qd_soft_product (other.x, place.y))
           + 2 * !qd_soft_is_less (other.z, place.z);
  return !qd_soft_is_less (other.x, place.x) + 2 * !qd_soft_is_less (other.y, place.y);
}

#endif
