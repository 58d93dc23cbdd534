/* Double precision in integers, for devices that have none: the same bits as IEEE 754 gives for
 * finite numbers, except that subnormal ones count as zero. It is slow, and serves the few steps
 * that floats cannot do. */

#ifndef QD_SOFT_DOUBLE_H
#define QD_SOFT_DOUBLE_H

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
  const uint64_t pairs = qd_soft_significand (x) << (10 + doubled % 2);
  uint64_t rest = 0, root = 0;

  for (int i = 0; i < QD_SOFT_DIGITS; i++)
    {
      const uint64_t trial = root << 2 | 1;

      rest = rest << 2 | (i < 32 ? pairs >> (62 - 2 * i) & 3 : 0);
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

QD_FN QdSoft
qd_soft_widen (float finite)
{
  const uint64_t bits = qd_float_to_bits (finite);
  const int exponent = (int) (bits >> 23) & 0xFF;

  return qd_soft_round (bits >> 31 << 63, QD_MAX (exponent, 1) - 127 + QD_SOFT_BIAS,
                        ((bits & 0x7FFFFF) | (exponent > 0 ? 0x800000 : 0)) << (61 - 23));
}

/* As a cast does. The leading digit falls on the exponent's field and adds one to it. */
QD_FN float
qd_soft_narrow (QdSoft x)
{
  const int exponent = QD_MIN (qd_soft_exponent (x) - QD_SOFT_BIAS + 127, 255);
  const int dropped = QD_CLAMP (52 - 23 + 1 - exponent, 52 - 23, 63);
  const uint64_t digits = qd_soft_significand (x);
  const uint32_t size =
      ((uint32_t) QD_MAX (exponent - 1, 0) << 23)
      + (uint32_t) ((digits + (1UL << (dropped - 1)) - 1 + (digits >> dropped & 1)) >> dropped);

  return qd_bits_to_float ((uint32_t) (x >> 63) << 31 | QD_MIN (size, 0x7F800000u));
}

#endif
