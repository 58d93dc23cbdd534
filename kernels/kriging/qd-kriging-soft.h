/* Double precision in integers, for devices that have none: the same bits as IEEE 754 gives for
 * finite numbers, except that subnormal ones count as zero. It is slow, and serves the few steps
 * that floats cannot do. */

#ifndef QD_KRIGING_SOFT_H
#define QD_KRIGING_SOFT_H

#include "prelude.h"

#if defined(__CUDACC__)
#define QD_RARE_FN static __device__ __noinline__
#define qd_leading_zeros(x) __clzll (x)
#define qd_multiply_high(a, b) __umul64hi (a, b)
#elif defined(__OPENCL_VERSION__)
#define QD_RARE_FN static __attribute__ ((noinline))
#define qd_leading_zeros(x) ((int) clz (x))
#define qd_multiply_high(a, b) mul_hi (a, b)
#else
#define QD_RARE_FN static __attribute__ ((unused))
#define qd_leading_zeros(x) __builtin_clzll (x)
#define qd_multiply_high(a, b) ((uint64_t) (__extension__(unsigned __int128) (a) * (b) >> 64))
#endif

typedef uint64_t QdSoft;

#define QD_SOFT_SIGN 0x8000000000000000UL
#define QD_SOFT_FRACTION 0x000FFFFFFFFFFFFFUL
#define QD_SOFT_ONE 0x3FF0000000000000UL
#define QD_SOFT_BIAS 1023

/* Division and the square root find this many bits, one at a time. */
#define QD_SOFT_DIGITS 56

QD_FN int
qd_soft_exponent (QdSoft x)
{
  return (int) (x >> 52) & 0x7FF;
}

QD_FN uint64_t
qd_soft_significand (QdSoft x)
{
  return qd_soft_exponent (x) > 0 ? (x & QD_SOFT_FRACTION) | (QD_SOFT_FRACTION + 1) : 0;
}

/* @exponent is that of bit 61 of @digits. Bit 0 is set if any digit beyond it is. */
QD_FN QdSoft
qd_soft_round (uint64_t sign, int exponent, uint64_t digits)
{
  const int shift = qd_leading_zeros (digits | 1) - 1;

  digits <<= shift;
  if (digits == 0 || exponent < shift)
    return sign;
  return sign
         | (((uint64_t) (exponent - shift) << 52) + ((digits + 0x1FF + (digits >> 10 & 1)) >> 10));
}

QD_FN QdSoft
qd_soft_add (QdSoft a, QdSoft b)
{
  const QdSoft large = a << 1 >= b << 1 ? a : b, small = a ^ b ^ large;
  const int gap = QD_MIN (qd_soft_exponent (large) - qd_soft_exponent (small), 63);
  const uint64_t first = qd_soft_significand (large) << 9, whole = qd_soft_significand (small) << 9;
  const uint64_t second = whole >> gap | (whole >> gap << gap != whole);
  const uint64_t digits = (a ^ b) & QD_SOFT_SIGN ? first - second : first + second;

  return qd_soft_round ((digits != 0 ? large : a & b) & QD_SOFT_SIGN, qd_soft_exponent (large),
                        digits);
}

QD_FN QdSoft
qd_soft_subtract (QdSoft a, QdSoft b)
{
  return qd_soft_add (a, b ^ QD_SOFT_SIGN);
}

QD_FN QdSoft
qd_soft_multiply (QdSoft a, QdSoft b)
{
  const uint64_t first = qd_soft_significand (a) << 11, second = qd_soft_significand (b) << 10;

  return qd_soft_round ((a ^ b) & QD_SOFT_SIGN,
                        qd_soft_exponent (a) + qd_soft_exponent (b) - QD_SOFT_BIAS,
                        qd_multiply_high (first, second) | (first * second != 0));
}

/* @b is not zero. */
QD_FN QdSoft
qd_soft_divide (QdSoft a, QdSoft b)
{
  const uint64_t divisor = qd_soft_significand (b);
  uint64_t rest = qd_soft_significand (a), quotient = 0;

  for (int i = 0; i < QD_SOFT_DIGITS; i++)
    {
      quotient = quotient << 1 | (rest >= divisor);
      rest = (rest >= divisor ? rest - divisor : rest) << 1;
    }
  return qd_soft_round ((a ^ b) & QD_SOFT_SIGN,
                        qd_soft_exponent (a) - qd_soft_exponent (b) + QD_SOFT_BIAS,
                        quotient << (62 - QD_SOFT_DIGITS) | (rest != 0));
}

/* @x is not negative. */
QD_FN QdSoft
qd_soft_sqrt (QdSoft x)
{
  const int doubled = qd_soft_exponent (x) + QD_SOFT_BIAS;
  uint64_t pairs = qd_soft_significand (x) << (10 + doubled % 2), rest = 0, root = 0;

  for (int i = 0; i < QD_SOFT_DIGITS; i++, pairs <<= 2)
    {
      const uint64_t trial = root << 2 | 1;

      rest = rest << 2 | pairs >> 62;
      root = root << 1 | (rest >= trial);
      rest = rest >= trial ? rest - trial : rest;
    }
  return qd_soft_round (0, doubled / 2, root << (62 - QD_SOFT_DIGITS) | (rest != 0));
}

/* @x times two to the @power. */
QD_FN QdSoft
qd_soft_scale (QdSoft x, int power)
{
  return qd_soft_exponent (x) > QD_MAX (-power, 0) ? x + ((uint64_t) (int64_t) power << 52)
                                                   : x & QD_SOFT_SIGN;
}

QD_FN int64_t
qd_soft_rank (QdSoft x)
{
  return x & QD_SOFT_SIGN ? -(int64_t) (x ^ QD_SOFT_SIGN) : (int64_t) x;
}

QD_FN int
qd_soft_is_less (QdSoft a, QdSoft b)
{
  return qd_soft_rank (a) < qd_soft_rank (b);
}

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
