/* A part of a document in memory, read character by character: lines, columns and quotations. */

#pragma once

#include "qd-document.h"

/* The functions below look at most this far to either side of the bytes that they are asked about.
 * An excerpt must reach so far, or else to that end of the document. */
#define QD_EXCERPT_MARGIN 4608

typedef struct
{
  const QdDocument *document;
  const guint8 *bytes; /* those from the start on */
  gsize start, end;    /* as all offsets, from the start of the document */
} QdExcerpt;

static inline const guint8 *
qd_excerpt_at (const QdExcerpt *excerpt, gsize offset)
{
  return excerpt->bytes + (offset - excerpt->start);
}

/* A position in a document. Lines and columns count from 1, and columns count code points. */
typedef struct
{
  guint64 offset, line, column;
} QdTextPosition;

/* Moves @position forwards to @offset, or past the multi-byte character that @offset is in. */
void qd_excerpt_advance (const QdExcerpt *excerpt, QdTextPosition *position, gsize offset);

/* The same with the @line_feeds on the way known, so that only the last line is read. */
void qd_excerpt_skip (const QdExcerpt *excerpt,
                      QdTextPosition *position,
                      gsize offset,
                      gsize line_feeds);

/* What stands before and after a match on its line, in the document's encoding. */
typedef struct
{
  const char *before, *after;
  guint16 n_before, n_after;
  guint8 is_cut_before, is_cut_after; /* the line goes on */
} QdQuote;

/* Of @length bytes at @offset. It points into the excerpt. */
QdQuote qd_excerpt_quote (const QdExcerpt *excerpt, gsize offset, gsize length);

/* As UTF-8 without control characters, and with an ellipsis where it is cut. */
void
qd_quote_decode (const QdQuote *quote, const QdDocument *document, char **before, char **after);
