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
qd_min (QdReal a, QdReal b)
{
#if defined(__AVX512F__)
  return _mm512_min_pd (a, b);
#elif defined(__AVX2__)
  return _mm256_min_pd (a, b);
#else
  return qd_select (a < b, a, b);
#endif
}

QD_FN QdReal
qd_max (QdReal a, QdReal b)
{
#if defined(__AVX512F__)
  return _mm512_max_pd (a, b);
#elif defined(__AVX2__)
  return _mm256_max_pd (a, b);
#else
  return qd_select (a > b, a, b);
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

/* These two need not agree to the bit. AVX-512 refines an estimate in a fifth of the time that it
 * takes over a root. */
#ifdef __AVX512F__
QD_FN QdReal
qd_inverse_root (QdReal x)
{
  const QdReal guess = _mm512_rsqrt14_pd (x), miss = 1 - x * guess * guess;

  return guess + guess * miss * (0.5 + miss * (0.375 + miss * 0.3125));
}

QD_FN QdReal
qd_root (QdReal x)
{
  x = qd_min (x, qd_real (1 / QD_TINY));
  return x * qd_inverse_root (qd_max (x, qd_real (QD_TINY)));
}
#else
#define qd_inverse_root(x) (1 / qd_sqrt (x))
#define qd_root(x) qd_sqrt (x)
#endif

/* exp (-x) for x >= 0, as 2^k times a Taylor series in what remains. AVX-512 can look up eighths of
 * k, and so needs fewer terms. */
QD_FN QdReal
qd_decay (QdReal x)
{
  static const double factorials[] = { 1,    1,     2,      6,       24,       120,      720,
                                       5040, 40320, 362880, 3628800, 39916800, 479001600 };
  const int degree = QD_LANES == 8 ? 7 : 12;
  const double rounder = QD_LANES == 8 ? 0x1.8p49 : 0x1.8p52;
  /* Stopping at 1e-100 keeps products clear of subnormal numbers, which are slow. */
  const QdReal bounded = qd_min (x, qd_real (230));
  const QdReal shifted = rounder - bounded * M_LOG2E, k = shifted - rounder;
  const QdReal rest = k * -M_LN2 - bounded;
  QdReal sum = qd_real (1 / factorials[degree]);

  QD_UNROLL
  for (int i = degree - 1; i >= 0; i--)
    sum = sum * rest + 1 / factorials[i];
#ifdef __AVX512F__
  const QdReal eighths = { 1,
                           0x1.172b83c7d517bp+0,
                           0x1.306fe0a31b715p+0,
                           0x1.4bfdad5362a27p+0,
                           0x1.6a09e667f3bcdp+0,
                           0x1.8ace5422aa0dbp+0,
                           0x1.ae89f995ad3adp+0,
                           0x1.d5818dcfba487p+0 };

  return _mm512_scalef_pd (sum * _mm512_permutexvar_pd ((__m512i) shifted, eighths), k);
#else
  return sum * (QdReal) (((QdBits) shifted + 1023) << 52);
#endif
}

#else

typedef QdScalar QdReal;
typedef int QdMask;

#define qd_real(x) ((QdScalar) (x))
#define qd_select(condition, yes, no) ((condition) ? (yes) : (no))
#define qd_any(condition) (condition)
#define qd_min(a, b) QD_MIN (a, b)
#define qd_max(a, b) QD_MAX (a, b)
#define qd_sqrt(x) sqrt (x)
#define qd_inverse_root(x) (1 / sqrt (x))
#define qd_decay(x) exp (-(x))

#endif

QD_FN QdReal
qd_at_least (QdReal x, QdScalar low)
{
  return qd_max (x, qd_real (low));
}

QD_FN QdReal
qd_at_most (QdReal x, QdScalar high)
{
  return qd_min (x, qd_real (high));
}

QD_FN QdReal
qd_keep_if (QdMask condition, QdReal x)
{
  return qd_select (condition, x, qd_real (0));
}

#endif
