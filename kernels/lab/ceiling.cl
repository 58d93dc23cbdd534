/* Kernels that do nothing but copy, or nothing but arithmetic. The arithmetic ones write 1 if @one
 * is, which the compiler cannot know. */

#include "prelude.h"

#define CHAINS 8

QD_KERNEL void
qd_ceiling_copy (QD_GLOBAL const uint4 *QD_RESTRICT source, QD_GLOBAL uint4 *QD_RESTRICT target)
{
  target[qd_gid ()] = source[qd_gid ()];
}

/* Every @step is two operations. */
#define DEFINE_KERNEL(name, T, start, step)                                                        \
  QD_KERNEL void name (QD_GLOBAL uint32_t *answer, uint32_t operations, uint32_t one)              \
  {                                                                                                \
    const T factor = one, term = one - 1;                                                          \
    T chains[CHAINS], sum = 0;                                                                     \
    QD_UNROLL for (uint32_t i = 0; i < CHAINS; i++) { chains[i] = start; }                         \
    for (uint32_t done = 0; done < operations; done += 2 * 8 * CHAINS)                             \
      QD_UNROLL for (uint32_t i = 0; i < 8 * CHAINS; i++) { chains[i % CHAINS] = step; }           \
    QD_UNROLL for (uint32_t i = 0; i < CHAINS; i++) { sum += chains[i]; }                          \
    if (qd_gid () == 0 || sum != CHAINS * factor)                                                  \
      *answer = (uint32_t) sum / CHAINS;                                                           \
  }

#ifdef __CUDACC__
#define LESSER_PAIR(a, b) __vminu2 (a, b)
#define GREATER_PAIR(a, b) __vmaxu2 (a, b)
#else
#define LESSER_PAIR(a, b) as_uint (min (as_ushort2 (a), as_ushort2 (b)))
#define GREATER_PAIR(a, b) as_uint (max (as_ushort2 (a), as_ushort2 (b)))
#endif

#define START (factor + (qd_gid () + i) * term)

DEFINE_KERNEL (qd_ceiling_float, float, START, fma (chains[i % CHAINS], factor, term))
#if QD_HAS_DOUBLE
DEFINE_KERNEL (qd_ceiling_double, double, START, fma (chains[i % CHAINS], factor, term))
#endif
DEFINE_KERNEL (qd_ceiling_byte,
               uint32_t,
               START,
               i / CHAINS % 2 == 0 ? LESSER_PAIR (chains[i % CHAINS], chains[(i + 3) % CHAINS])
                                   : GREATER_PAIR (chains[i % CHAINS], chains[(i + 5) % CHAINS]))
