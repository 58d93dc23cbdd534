/* Sums of floats as a double would give them, to the bit, for devices that have only integers wide
 * enough. Such a sum stays far inside a double's range, so only its rounding has to be imitated. */

#ifndef QD_SOFT_DOUBLE_H
#define QD_SOFT_DOUBLE_H

#include "prelude.h"

#define QD_DOUBLE_DIGITS 53
#define QD_FLOAT_DIGITS 24
#define QD_LEAST_FLOAT_EXPONENT (-149)

/* digits * 2^exponent */
typedef struct
{
  int64_t digits;
  int32_t exponent;
} QdSoftDouble;

QD_FN int32_t
qd_soft_count_digits (QdSoftDouble x)
{
  return 64 - (int32_t) clz (abs (x.digits));
}

/* Gives @x exactly @count digits or, where that would need a lesser exponent than @least, that
 * exponent. Ties round to even, which can carry into one digit more. */
QD_FN QdSoftDouble
qd_soft_round (QdSoftDouble x, int32_t count, int32_t least)
{
  const int32_t dropped = max (qd_soft_count_digits (x) - count, least - x.exponent);

  if (dropped <= 0)
    x.digits *= (int64_t) 1 << -dropped;
  else
    x.digits =
        (x.digits + ((int64_t) 1 << (dropped - 1)) - 1 + (x.digits >> dropped & 1)) >> dropped;
  x.exponent += dropped;
  return x;
}

/* @value must be finite. */
QD_FN QdSoftDouble
qd_soft_multiply (float value, int32_t factor)
{
  const uint32_t bits = qd_float_to_bits (value), biased = bits >> 23 & 0xFF;
  const int32_t digits = (bits & 0x7FFFFF) | (biased > 0 ? 0x800000 : 0);
  const QdSoftDouble product = { (int64_t) digits * (bits >> 31 != 0 ? -factor : factor),
                                 (int32_t) max (biased, 1u) - 1 + QD_LEAST_FLOAT_EXPONENT };

  return qd_soft_round (product, QD_DOUBLE_DIGITS, 2 * QD_LEAST_FLOAT_EXPONENT);
}

/* Seven guard digits hold what the lesser term has below the greater. The last of them also stands
 * for all that falls further down. */
QD_FN QdSoftDouble
qd_soft_add (QdSoftDouble a, QdSoftDouble b)
{
  const int is_a_greater = b.digits == 0 || (a.digits != 0 && a.exponent > b.exponent);
  const int64_t greater = (is_a_greater ? a.digits : b.digits) * 128,
                lesser = (is_a_greater ? b.digits : a.digits) * 128;
  const int32_t shift = min (abs (a.exponent - b.exponent), 62u);
  const QdSoftDouble sum = {
    greater + (lesser >> shift | ((lesser & (((int64_t) 1 << shift) - 1)) != 0)),
    (is_a_greater ? a.exponent : b.exponent) - 7
  };

  return qd_soft_round (sum, QD_DOUBLE_DIGITS, 2 * QD_LEAST_FLOAT_EXPONENT);
}

/* The leading digit falls on the exponent's field and adds one to it, as it should. */
QD_FN float
qd_soft_to_float (QdSoftDouble x)
{
  const QdSoftDouble rounded = qd_soft_round (x, QD_FLOAT_DIGITS, QD_LEAST_FLOAT_EXPONENT);
  const uint32_t bits = ((uint32_t) (rounded.exponent - QD_LEAST_FLOAT_EXPONENT) << 23)
                        + (uint32_t) abs (rounded.digits);

  if (x.digits == 0)
    return 0.0f;
  return qd_bits_to_float (min (bits, 0x7F800000u) | (x.digits < 0 ? 0x80000000u : 0));
}

#endif
