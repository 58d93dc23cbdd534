/* 64 places at a time are tested for the pattern's two rarest bytes, and only those that have both
 * are compared in full. */

#include "qd-search-dsp.h"

#include <string.h>
#ifdef __AVX2__
#include <immintrin.h>
#endif

#define STEP 64
#define STREAMS 4
#define PREFETCH_BYTES 2048

typedef struct
{
  uint8_t first, second;
} Rare;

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

/* Adds the 64 places from @text + @at on to @counts. */
static inline __attribute__ ((always_inline)) void
scan_step (QdSearchPlan plan,
           Rare rare,
           const uint8_t *pattern,
           const uint8_t *text,
           size_t at,
           uint16_t *starts,
           QdSearchCounts *counts)
{
  const uint64_t aligned = plan.unit == 1 ? ~(uint64_t) 0 : 0x5555555555555555u;
  const uint8_t *here = text + at;
  uint64_t line_feeds = find_byte (here, plan.line_feed);
  uint64_t candidates =
      find_both (here + plan.rare[0], rare.first, here + plan.rare[1], rare.second) & aligned;

  __builtin_prefetch (here + PREFETCH_BYTES);
  if (plan.unit == 2)
    line_feeds &= find_byte (here, plan.line_feed >> 8) >> 1 & aligned;
  counts->line_feeds += __builtin_popcountll (line_feeds);

  if (__builtin_expect (candidates == 0, 1))
    return;
  if (plan.length <= 2 && starts == NULL)
    counts->matches += __builtin_popcountll (candidates);
  else
    for (; candidates != 0; candidates &= candidates - 1)
      {
        const size_t start = at + __builtin_ctzll (candidates);

        if (starts != NULL)
          starts[counts->matches] = start;
        counts->matches += memcmp (text + start, pattern, plan.length) == 0;
      }
}

static QdSearchCounts
scan (QdSearchPlan plan, const uint8_t *pattern, const uint8_t *text, size_t left, uint16_t *starts)
{
  const Rare rare = { pattern[plan.rare[0]], pattern[plan.rare[1]] };
  QdSearchCounts counts = { 0, 0 };
  size_t i = 0;

  for (; i < QD_SEARCH_BLOCK && i + STEP + plan.length <= left; i += STEP)
    scan_step (plan, rare, pattern, text, i, starts, &counts);
  return qd_search_scan_rest (plan, pattern, text, left, starts, i, counts);
}

/* A core draws more from memory along several streams than along one, so the run is cut in parts
 * that are read side by side. */
static void
count (QdSearchPlan plan,
       const uint8_t *pattern,
       const uint8_t *text,
       size_t left,
       size_t n_blocks,
       QdSearchCounts *counts)
{
  const Rare rare = { pattern[plan.rare[0]], pattern[plan.rare[1]] };
  const size_t whole = (left - QD_MIN (left, plan.length)) / QD_SEARCH_BLOCK;
  const size_t part = QD_MIN (n_blocks, whole) / STREAMS;

  for (size_t block = 0; block < part; block++)
    {
      QdSearchCounts sums[STREAMS] = { 0 };

      for (size_t i = 0; i < QD_SEARCH_BLOCK; i += STEP)
        QD_UNROLL for (size_t stream = 0; stream < STREAMS; stream++)
            scan_step (plan, rare, pattern, text + (stream * part + block) * QD_SEARCH_BLOCK, i,
                       NULL, &sums[stream]);
      for (size_t stream = 0; stream < STREAMS; stream++)
        counts[stream * part + block] = sums[stream];
    }
  for (size_t i = part * STREAMS; i < n_blocks; i++)
    counts[i] = scan (plan, pattern, text + i * QD_SEARCH_BLOCK, left - i * QD_SEARCH_BLOCK, NULL);
}

const QdSearchDsp QD_AT_LEVEL (qd_search_dsp) = { scan, count };
