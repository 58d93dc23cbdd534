/* The search workload. Its source is a QdDocument, and its result a QdSearchResult. */

#pragma once

#include "qd-search-scan.h"
#include "qd-workload.h"

/* A word that is rare in the example. */
#define QD_SEARCH_RARE_WORD "watchdog"

typedef struct
{
  QdSearchQuery query;
  char *encoding;
} QdSearchParams;

extern const QdWorkload qd_search_workload;
