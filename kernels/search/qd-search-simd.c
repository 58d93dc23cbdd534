/* 64 places at a time are tested for the pattern's two rarest bytes, and only those that have both
 * are compared in full. */

#include "qd-search-dsp.h"

#include <string.h>
#ifdef __AVX2__
#include <immintrin.h>
#endif

#define STEP 64
#define PREFETCH_BYTES 2048

/* A bit for each of 64 bytes. */
static inline uint64_t
find_byte (const uint8_t *text, uint8_t byte)
{
#if defined(__AVX512F__)
  return _mm512_cmpeq_epi8_mask (_mm512_loadu_si512 (text), _mm512_set1_epi8 (byte));
#elif defined(__AVX2__)
  const __m256i wanted = _mm256_set1_epi8 (byte);
  const uint32_t low =
      _mm256_movemask_epi8 (_mm256_cmpeq_epi8 (_mm256_loadu_si256 ((const void *) text), wanted));
  const uint32_t high = _mm256_movemask_epi8 (
      _mm256_cmpeq_epi8 (_mm256_loadu_si256 ((const void *) (text + 32)), wanted));

  return (uint64_t) high << 32 | low;
#else
  uint8_t equal[STEP];

  for (int i = 0; i < STEP; i++)
    equal[i] = text[i] == byte;
  return qd_gather_flags (equal);
#endif
}

/* The same for the places where both of two texts have their byte. Most runs have none. */
static inline uint64_t
find_both (const uint8_t *text, uint8_t byte, const uint8_t *other, uint8_t other_byte)
{
#if defined(__AVX2__) && !defined(__AVX512F__)
  typedef uint8_t Bytes __attribute__ ((vector_size (32), aligned (1), may_alias));
  const Bytes *a = (const Bytes *) text, *b = (const Bytes *) other;

  if (_mm256_movemask_epi8 ((__m256i) (((a[0] == byte) & (b[0] == other_byte))
                                       | ((a[1] == byte) & (b[1] == other_byte))))
      == 0)
    return 0;
#endif
  return find_byte (text, byte) & find_byte (other, other_byte);
}

static QdSearchCounts
scan (QdSearchPlan plan, const uint8_t *pattern, const uint8_t *text, size_t left, uint16_t *starts)
{
  const uint64_t aligned = plan.unit == 1 ? ~(uint64_t) 0 : 0x5555555555555555u;
  const uint8_t first = pattern[plan.rare[0]], second = pattern[plan.rare[1]];
  QdSearchCounts counts = { 0, 0 };
  size_t i = 0;

  for (; i < QD_SEARCH_BLOCK && i + STEP + plan.length <= left; i += STEP)
    {
      uint64_t line_feeds = find_byte (text + i, plan.line_feed);
      uint64_t candidates =
          find_both (text + i + plan.rare[0], first, text + i + plan.rare[1], second) & aligned;

      __builtin_prefetch (text + i + PREFETCH_BYTES);
      if (plan.unit == 2)
        line_feeds &= find_byte (text + i, plan.line_feed >> 8) >> 1 & aligned;
      counts.line_feeds += __builtin_popcountll (line_feeds);

      if (plan.length <= 2 && starts == NULL)
        counts.matches += __builtin_popcountll (candidates);
      else
        for (; candidates != 0; candidates &= candidates - 1)
          {
            const size_t start = i + __builtin_ctzll (candidates);

            if (starts != NULL)
              starts[counts.matches] = start;
            counts.matches += memcmp (text + start, pattern, plan.length) == 0;
          }
    }
  return qd_search_scan_rest (plan, pattern, text, left, starts, i, counts);
}

const QdSearchDsp QD_AT_LEVEL (qd_search_dsp) = { scan };
