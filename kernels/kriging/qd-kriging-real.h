/* QdReal lets one formula serve every backend. It is a vector of doubles in the SIMD files, and one
 * number in the scalar reference and on a device: a float where QD_SINGLE is defined. */

#ifndef QD_KRIGING_REAL_H
#define QD_KRIGING_REAL_H

#include "prelude.h"

#ifdef QD_SINGLE
typedef float QdScalar;
#define QD_TINY 1e-30f
#else
typedef double QdScalar;
#define QD_TINY 1e-200
#endif

/* A constant that does not widen the sum that it is in. */
#define QD_K(x) ((QdScalar) (x))

/* For the steps that need not agree to the bit. */
#if defined(__CUDACC__) || defined(__OPENCL_VERSION__)
#define qd_mul_add(a, b, c) fma (a, b, c)
#else
#define qd_mul_add(a, b, c) ((a) * (b) + (c))
#endif

#ifdef QD_LEVEL

#ifdef __x86_64__
#include <immintrin.h>
#endif

#define QD_LANES (QD_VECTOR_BYTES / 8)

typedef double QdReal __attribute__ ((vector_size (QD_VECTOR_BYTES)));
typedef int64_t QdMask __attribute__ ((vector_size (QD_VECTOR_BYTES)));
typedef uint64_t QdBits __attribute__ ((vector_size (QD_VECTOR_BYTES)));

QD_FN QdReal
qd_real (double x)
{
  return x - (QdReal){ 0 };
}

QD_FN QdReal
qd_select (QdMask condition, QdReal yes, QdReal no)
{
  return (QdReal) ((condition & (QdMask) yes) | (~condition & (QdMask) no));
}

QD_FN bool
qd_any (QdMask condition)
{
#if defined(__AVX512F__)
  return _mm512_movepi64_mask ((__m512i) condition) != 0;
#elif defined(__AVX2__)
  return _mm256_movemask_pd ((__m256d) condition) != 0;
#else
  return (condition[0] | condition[1]) != 0;
#endif
}

QD_FN QdReal
qd_sqrt (QdReal x)
{
#if defined(__AVX512F__)
  return _mm512_sqrt_pd (x);
#elif defined(__AVX2__)
  return _mm256_sqrt_pd (x);
#else
  return (QdReal){ sqrt (x[0]), sqrt (x[1]) };
#endif
}

/* exp (-x) for x >= 0, as 2^k times a Taylor series in what remains. */
QD_FN QdReal
qd_decay (QdReal x)
{
  static const double factorials[] = { 39916800, 3628800, 362880, 40320, 5040, 720,
                                       120,      24,      6,      2,     1,    1 };
  const double rounder = 0x1.8p52, ln2_high = 0x1.62e42feep-1, ln2_low = 0x1.a39ef35793c76p-33;
  /* Stopping at 1e-100 keeps products clear of subnormal numbers, which are slow. */
  const QdReal power = -qd_select (x < 230, x, qd_real (230));
  const QdReal shifted = power * M_LOG2E + rounder, k = shifted - rounder;
  const QdReal rest = power - k * ln2_high - k * ln2_low;
  QdReal sum = qd_real (1 / 479001600.0);

  QD_UNROLL
  for (int i = 0; i < 12; i++)
    sum = sum * rest + 1 / factorials[i];
  return sum * (QdReal) (((QdBits) shifted + 1023) << 52);
}

#else

typedef QdScalar QdReal;
typedef int QdMask;

#define qd_real(x) ((QdScalar) (x))
#define qd_select(condition, yes, no) ((condition) ? (yes) : (no))
#define qd_any(condition) (condition)
#define qd_sqrt(x) sqrt (x)
#define qd_decay(x) exp (-(x))

#endif

QD_FN QdReal
qd_at_least (QdReal x, QdScalar low)
{
  return qd_select (x > low, x, qd_real (low));
}

QD_FN QdReal
qd_at_most (QdReal x, QdScalar high)
{
  return qd_select (x < high, x, qd_real (high));
}

QD_FN QdReal
qd_keep_if (QdMask condition, QdReal x)
{
  return qd_select (condition, x, qd_real (0));
}

#endif
