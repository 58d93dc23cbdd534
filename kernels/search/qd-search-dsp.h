/* The table of the CPU's search kernels. */

#pragma once

#include "qd-cpu.h"
#include "qd-search-rules.h"

typedef struct
{
  /* Scans the block at @text, from where @left bytes can be read. Unless @starts is NULL it gets
   * the offset of each match in the block. */
  QdSearchCounts (*scan) (QdSearchPlan plan,
                          const uint8_t *pattern,
                          const uint8_t *text,
                          size_t left,
                          uint16_t *starts);

  /* The counts of a run of blocks. */
  void (*count) (QdSearchPlan plan,
                 const uint8_t *pattern,
                 const uint8_t *text,
                 size_t left,
                 size_t n_blocks,
                 QdSearchCounts *counts);
} QdSearchDsp;

const QdSearchDsp *qd_search_dsp (QdCpuLevel level);

/* The reference, for the offsets from @from to the end of the block. */
static inline QdSearchCounts
qd_search_scan_rest (QdSearchPlan plan,
                     const uint8_t *pattern,
                     const uint8_t *text,
                     size_t left,
                     uint16_t *starts,
                     size_t from,
                     QdSearchCounts counts)
{
  for (size_t i = from; i < QD_MIN (left, QD_SEARCH_BLOCK); i += plan.unit)
    {
      counts.line_feeds += qd_search_is_line_feed (plan, text + i, left - i);
      if (!qd_search_is_match (plan, pattern, text + i, left - i))
        continue;
      if (starts != NULL)
        starts[counts.matches] = i;
      counts.matches++;
    }
  return counts;
}
