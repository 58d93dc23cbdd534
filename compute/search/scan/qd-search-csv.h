/* Saves the matches of a search as a table. */

#pragma once

#include "qd-search-scan.h"

/* Searches again, because the result's list may stop short. */
gboolean
qd_search_write_csv (const QdSearchResult *result, const char *path, QdJob *job, GError **error);
