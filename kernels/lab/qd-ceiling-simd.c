#include "qd-ceiling-dsp.h"

/* Enough independent vectors to hide the latency, and few enough for the registers. */
#define CHAINS 12

/* NOLINTBEGIN(bugprone-macro-parentheses): T is a type. */
#define DEFINE_MULTIPLY_ADD(name, T)                                                               \
  static int name (size_t operations, int one)                                                     \
  {                                                                                                \
    typedef T Vector __attribute__ ((vector_size (QD_VECTOR_BYTES)));                              \
    const T factor = one, term = one - 1;                                                          \
    Vector chains[CHAINS], sum = { 0 };                                                            \
    QD_UNROLL for (int i = 0; i < CHAINS; i++) { chains[i] = sum + factor + (T) i * term; }        \
    for (size_t done = 0; done < operations; done += 2 * sizeof chains / sizeof (T))               \
      QD_UNROLL for (int i = 0; i < CHAINS; i++) { chains[i] = chains[i] * factor + term; }        \
    QD_UNROLL for (int i = 0; i < CHAINS; i++) { sum += chains[i]; }                               \
    return sum[0] / CHAINS;                                                                        \
  }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_MULTIPLY_ADD (compute_floats, float)
DEFINE_MULTIPLY_ADD (compute_doubles, double)

typedef uint8_t Bytes __attribute__ ((vector_size (QD_VECTOR_BYTES)));

#if defined(__AVX512F__)
#include <immintrin.h>
#define LESSER(a, b) (Bytes) _mm512_min_epu8 ((__m512i) (a), (__m512i) (b))
#elif defined(__AVX2__)
#include <immintrin.h>
#define LESSER(a, b) (Bytes) _mm256_min_epu8 ((__m256i) (a), (__m256i) (b))
#else
#define LESSER(a, b) ((a) & (b)) /* costs the same as a minimum, which C's vectors lack */
#endif

static int
compute_bytes (size_t operations, int one)
{
  Bytes chains[CHAINS];

  QD_UNROLL for (int i = 0; i < CHAINS; i++)
  {
    chains[i] = (Bytes){ 0 } + (uint8_t) (one + i * (one - 1));
  }
  for (size_t done = 0; done < operations; done += sizeof chains)
    QD_UNROLL for (int i = 0; i < CHAINS; i++)
    {
      chains[i] = LESSER (chains[i], chains[(i + 1) % CHAINS]);
    }
  return chains[0][0];
}

const QdCeilingDsp QD_AT_LEVEL (qd_ceiling_dsp) = { { compute_floats, compute_doubles,
                                                      compute_bytes } };
