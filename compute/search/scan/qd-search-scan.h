/* Finds every occurrence of a literal pattern in a document, left to right, without overlaps. */

#pragma once

#include "qd-excerpt.h"

#define QD_MAX_PATTERN_BYTES 4096

/* A result lists this many matches, and counts the rest. */
#define QD_MAX_LISTED_MATCHES 100000

/* An immutable, atomically reference-counted box. */
typedef struct
{
  QdDocument *document;
  char *pattern;
  gsize pattern_bytes; /* in the document's encoding */
  guint64 count;
  GArray *matches; /* QdTextPosition */
  GArray *quotes;  /* a QdQuote for each, so that showing it needs no file */
  GStringChunk *quoted_bytes;
} QdSearchResult;

/* A match at the moment when it is found. */
typedef struct
{
  const QdSearchResult *so_far; /* whose count is this match's ordinal */
  QdTextPosition position;
  const QdExcerpt *excerpt;
} QdSearchHit;

typedef struct
{
  char *pattern;
  gboolean count_only;
  gboolean is_resident; /* a text that is in memory stays on the device, for the next search */

  /* If set, it gets every match, and the result lists none. */
  void (*found) (const QdSearchHit *hit, gpointer data);
  gpointer found_data;
} QdSearchQuery;

extern const QdProgram qd_search_program;

QdSearchResult *
qd_search_scan (QdDocument *document, const QdSearchQuery *query, QdJob *job, GError **error);
void qd_search_result_unref (QdSearchResult *result);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdSearchResult, qd_search_result_unref)

/* The match in its line, as UTF-8, with @open before it and @close after it. */
char *qd_search_hit_format (const QdSearchHit *hit, const char *open, const char *close);
