/* A group scans a block, and a thread four places at a time, within a 32-bit word. */

#include "qd-search-rules.h"

#define EVERY_BYTE 0x01010101u
#define WORDS_PER_THREAD (QD_SEARCH_BLOCK / 4 / QD_SEARCH_GROUP)

/* The top bit of each byte that is zero. */
QD_FN uint32_t
find_zeros (uint32_t word)
{
  return ~(((word & 0x7F7F7F7Fu) + 0x7F7F7F7Fu) | word) & 0x80808080u;
}

QD_FN uint32_t
read_word (QD_GLOBAL const uint32_t *words, uint32_t offset)
{
  return (uint32_t) (((uint64_t) words[offset / 4 + 1] << 32 | words[offset / 4])
                     >> offset % 4 * 8);
}

QD_KERNEL void
qd_search_scan (QD_GLOBAL const uint32_t *QD_RESTRICT words,
                uint32_t size,
                uint32_t first_block,
                QD_GLOBAL const uint8_t *QD_RESTRICT pattern,
                QdSearchPlan plan,
                QD_GLOBAL QdSearchCounts *QD_RESTRICT counts)
{
  QD_SHARED uint32_t total;
  QD_GLOBAL const uint8_t *text = (QD_GLOBAL const uint8_t *) words;
  const uint32_t lid = qd_lid (), start = (first_block + qd_group ()) * QD_SEARCH_BLOCK;
  uint32_t matches = 0, line_feeds = 0;

  if (lid == 0)
    total = 0;
  qd_barrier ();

  if (start + QD_SEARCH_BLOCK + plan.length + 8 <= size)
    {
      const uint32_t aligned = plan.unit == 1 ? 0x80808080u : 0x00800080u;
      const uint32_t line_feed = plan.line_feed * (plan.unit == 1 ? EVERY_BYTE : 0x00010001u);
      const uint32_t first = pattern[plan.rare[0]] * EVERY_BYTE,
                     second = pattern[plan.rare[1]] * EVERY_BYTE;
      uint32_t candidates[2] = { 0, 0 }; /* bit 8 × byte + turn, for eight turns each */

      QD_UNROLL for (uint32_t turn = 0; turn < WORDS_PER_THREAD; turn++)
      {
        QD_GLOBAL const uint32_t *at = words + start / 4 + lid + turn * QD_SEARCH_GROUP;
        const uint32_t unlike = at[0] ^ line_feed;

        line_feeds += qd_popcount (find_zeros (unlike | unlike >> 8 * (plan.unit - 1)) & aligned);
        candidates[turn / 8] |= (find_zeros ((read_word (at, plan.rare[0]) ^ first)
                                             | (read_word (at, plan.rare[1]) ^ second))
                                 & aligned)
                                >> (7 - turn % 8);
      }
      QD_UNROLL for (uint32_t part = 0; part < 2; part++)
      {
        for (uint32_t left = candidates[part]; left != 0; left &= left - 1)
          {
            const uint32_t bit = qd_popcount (~left & (left - 1));
            const uint32_t i = start + 4 * (lid + (8 * part + bit % 8) * QD_SEARCH_GROUP) + bit / 8;

            matches += plan.length <= 2 || qd_search_is_match (plan, pattern, text + i, size - i);
          }
      }
    }
  else
    for (uint32_t i = start + lid * plan.unit; i < QD_MIN (start + QD_SEARCH_BLOCK, size);
         i += QD_SEARCH_GROUP * plan.unit)
      {
        line_feeds += qd_search_is_line_feed (plan, text + i, size - i);
        matches += qd_search_is_match (plan, pattern, text + i, size - i);
      }

  qd_atomic_add (&total, matches << 16 | line_feeds);
  qd_barrier ();
  if (lid == 0)
    {
      counts[qd_group ()].matches = total >> 16;
      counts[qd_group ()].line_feeds = total & 0xFFFF;
    }
}
