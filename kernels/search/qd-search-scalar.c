#include "qd-search-dsp.h"

static QdSearchCounts
scan (QdSearchPlan plan, const uint8_t *pattern, const uint8_t *text, size_t left, uint16_t *starts)
{
  return qd_search_scan_rest (plan, pattern, text, left, starts, 0, (QdSearchCounts){ 0, 0 });
}

static void
count (QdSearchPlan plan,
       const uint8_t *pattern,
       const uint8_t *text,
       size_t left,
       size_t n_blocks,
       QdSearchCounts *counts)
{
  for (size_t i = 0; i < n_blocks; i++)
    counts[i] = scan (plan, pattern, text + i * QD_SEARCH_BLOCK, left - i * QD_SEARCH_BLOCK, NULL);
}

static const QdSearchDsp qd_search_dsp_scalar = { scan, count };

QD_DEFINE_DSP (QdSearchDsp, qd_search_dsp)
