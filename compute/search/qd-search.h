/* The search workload: every occurrence of a literal pattern, left to right, without overlaps. Its
 * source is a QdDocument. */

#pragma once

#include "qd-excerpt.h"
#include "qd-workload.h"

#define QD_MAX_PATTERN_BYTES 4096

/* A result lists this many matches, and counts the rest. */
#define QD_MAX_LISTED_MATCHES 100000

typedef struct
{
  QdDocument *document;
  char *pattern;
  gsize pattern_bytes; /* in the document's encoding */
  guint64 count;
  GArray *matches; /* QdPlace */
  GArray *quotes;  /* a QdQuote for each, so that showing it needs no file */
  GStringChunk *quoted_bytes;
} QdSearchResult;

typedef struct
{
  char *pattern;
  char *encoding;
  gboolean count_only;
  gboolean is_resident; /* keep the text in memory and on the device, for the next search */

  /* If set, it gets every match instead of the list. The match's ordinal is the count so far,
   * and @excerpt has enough to quote it. */
  void (*found) (const QdSearchResult *so_far,
                 const QdPlace *place,
                 const QdExcerpt *excerpt,
                 gpointer data);
  gpointer found_data;
} QdSearchParams;

extern const QdWorkload qd_search_workload;
extern const QdProgram qd_search_program;

gboolean qd_search_scan (QdSearchResult *result,
                         GBytes *pattern,
                         const QdSearchParams *params,
                         QdJob *job,
                         GError **error);

/* Lines like a ground station's log, cut off at @size. */
void qd_search_fill_log (guint8 *text, gsize size);
#define QD_SEARCH_RARE_WORD "watchdog"
