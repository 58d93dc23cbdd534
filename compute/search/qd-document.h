/* A text to search, in its own encoding. It is never converted: the pattern is. */

#pragma once

#include "qd-charset.h"
#include "qd-job.h"

typedef struct
{
  GBytes *bytes;
  const guint8 *data;
  gsize size;
  gsize start; /* after the byte order mark */
  QdCharset charset;
  gboolean is_mapped;
  guint64 stamp;
  guint frequencies[256]; /* of each byte near the start */
} QdDocument;

/* A byte order mark outranks @encoding_name. Without either, the text is UTF-8. */
QdDocument *
qd_document_open (const char *path, const char *encoding_name, QdJob *job, GError **error);
QdDocument *qd_document_new (GBytes *bytes, const char *encoding_name, GError **error);
void qd_document_unref (QdDocument *document);

static inline guint
qd_document_get_unit (const QdDocument *document)
{
  const QdCharsetKind kind = document->charset.kind;

  return kind == QD_CHARSET_UTF16LE || kind == QD_CHARSET_UTF16BE ? 2 : 1;
}

/* FALSE if it is taken for UTF-8, and its start is not. */
gboolean qd_document_starts_validly (const QdDocument *document);

/* UTF-8 @text as the document would hold it, or NULL if its encoding cannot. */
GBytes *qd_document_encode (const QdDocument *document, const char *text);

/* Lets the system have the memory of a part that has been searched. It can still be read. */
void qd_document_forget (const QdDocument *document, gsize offset, gsize size);

/* What stands before and after @length bytes at @offset on their line, as UTF-8 without control
 * characters, cut off with an ellipsis where the line is long. */
void qd_document_quote (const QdDocument *document,
                        gsize offset,
                        gsize length,
                        char **before,
                        char **after);

/* A place in a document. Lines and columns count from 1, and columns count code points. */
typedef struct
{
  guint64 offset, line, column;
} QdPlace;

/* Moves @place forwards to @offset or, if that is inside a multi-byte character, to the end of it.
 */
void qd_document_advance (const QdDocument *document, QdPlace *place, gsize offset);

/* The same where the line feeds on the way are counted already, so that only the last line is read.
 */
void qd_document_skip (const QdDocument *document, QdPlace *place, gsize offset, gsize line_feeds);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdDocument, qd_document_unref)
