/* The list of the nearest samples that a search has found so far. */

#ifndef QD_KRIGING_RANKING_H
#define QD_KRIGING_RANKING_H

#include "qd-kriging-types.h"

#define QD_KRIGING_MAX_DEPTH 32

/* Longer lists are heaps during the search. */
#define QD_MAX_SORTED 20

/* A list in a device's registers is best shifted without branches. */
#if defined(__CUDACC__) || defined(__OPENCL_VERSION__)
#define QD_IS_IN_REGISTERS(n) ((n) == QD_KRIGING_FEW)
#else
#define QD_IS_IN_REGISTERS(n) 0
#endif

#ifdef QD_SINGLE
#define qd_key_to_bits(key) (key)
#else
#define qd_key_to_bits(key) qd_double_to_bits (key)
#endif

/* Keys are never negative, so their bits sort as they do. Most cards compare integers much faster
 * than doubles. */
QD_FN int
qd_ranks_before (QdDouble key, uint32_t sample, QdDouble other_key, uint32_t other)
{
  return qd_key_to_bits (key) < qd_key_to_bits (other_key) + (sample < other);
}

/* A long list is a heap of @size entries that hangs from its last. Replaces that, the farthest. */
QD_FN void
qd_sink_into_heap (QdDouble key,
                   uint32_t sample,
                   uint32_t size,
                   QdDouble *last_key,
                   uint32_t *last_sample)
{
  int at = 0;

  for (int child = 1; child < (int) size; child = 2 * at + 1)
    {
      child += child + 1 < (int) size
               && qd_ranks_before (last_key[-child], last_sample[-child], last_key[-child - 1],
                                   last_sample[-child - 1]);
      if (!qd_ranks_before (key, sample, last_key[-child], last_sample[-child]))
        break;
      last_key[-at] = last_key[-child];
      last_sample[-at] = last_sample[-child];
      at = child;
    }
  last_key[-at] = key;
  last_sample[-at] = sample;
}

QD_FN void
qd_sort_heap (uint32_t n, QdDouble *keys, uint32_t *samples)
{
  for (uint32_t i = 0; i + 1 < n; i++)
    {
      const QdDouble key = keys[i];
      const uint32_t sample = samples[i];

      keys[i] = keys[n - 1];
      samples[i] = samples[n - 1];
      qd_sink_into_heap (key, sample, n - 1 - i, keys + n - 1, samples + n - 1);
    }
  for (uint32_t i = 0, j = n - 1; i < j; i++, j--)
    {
      const QdDouble key = keys[i];
      const uint32_t sample = samples[i];

      keys[i] = keys[j];
      samples[i] = samples[j];
      keys[j] = key;
      samples[j] = sample;
    }
}

QD_FN void
qd_kriging_offer (QdDouble key, uint32_t sample, uint32_t n, QdDouble *keys, uint32_t *samples)
{
  int goes_here = qd_ranks_before (key, sample, keys[n - 1], samples[n - 1]);

  if (!goes_here)
    return;
  if (n > QD_MAX_SORTED)
    {
      qd_sink_into_heap (key, sample, n, keys + n - 1, samples + n - 1);
      return;
    }

  QD_UNROLL
  for (uint32_t i = n; i-- > 0;)
    {
      const uint32_t previous = i > 0 ? i - 1 : 0;
      const int goes_further =
          i > 0 && qd_ranks_before (key, sample, keys[previous], samples[previous]);

      keys[i] = goes_further ? keys[previous] : goes_here ? key : keys[i];
      samples[i] = goes_further ? samples[previous] : goes_here ? sample : samples[i];
      goes_here = goes_further;
      if (!goes_here && !QD_IS_IN_REGISTERS (n))
        break;
    }
}

#endif
