/* The search kernels count, for each block of a text, the places where the pattern's bytes start
 * and the line feeds. Overlaps and character boundaries are the host's business. */

#ifndef QD_SEARCH_RULES_H
#define QD_SEARCH_RULES_H

#include "prelude.h"

#define QD_SEARCH_BLOCK 16384
#define QD_SEARCH_GROUP 256

typedef struct
{
  uint32_t length;    /* of the pattern, in bytes */
  uint32_t unit;      /* 2 for UTF-16, where everything starts at even offsets; otherwise 1 */
  uint32_t line_feed; /* its bytes, the first in the low ones */
  uint32_t rare[2];   /* where the pattern has its two least common bytes, which are tested first */
} QdSearchPlan;

typedef struct
{
  uint32_t matches, line_feeds;
} QdSearchCounts;

/* @left is how much of the text there is from @at on. */
QD_FN int
qd_search_is_match (QdSearchPlan plan,
                    QD_GLOBAL const uint8_t *pattern,
                    QD_GLOBAL const uint8_t *at,
                    uint64_t left)
{
  uint32_t i = 0;

  while (i < plan.length && i < left && at[i] == pattern[i])
    i++;
  return i == plan.length;
}

QD_FN int
qd_search_is_line_feed (QdSearchPlan plan, QD_GLOBAL const uint8_t *at, uint64_t left)
{
  return plan.unit == 1 ? at[0] == plan.line_feed
                        : left >= 2 && (uint32_t) (at[0] | at[1] << 8) == plan.line_feed;
}

#endif
