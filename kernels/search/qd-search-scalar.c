#include "qd-search-dsp.h"

static QdSearchCounts
scan (QdSearchPlan plan, const uint8_t *pattern, const uint8_t *text, size_t left, uint16_t *starts)
{
  return qd_search_scan_rest (plan, pattern, text, left, starts, 0, (QdSearchCounts){ 0, 0 });
}

static const QdSearchDsp qd_search_dsp_scalar = { scan };

QD_DEFINE_DSP (QdSearchDsp, qd_search_dsp)
