/* A text to search, in its own encoding. It is never converted: the pattern is. */

#pragma once

#include "qd-job.h"

typedef enum
{
  QD_ENCODING_UTF8,
  QD_ENCODING_UTF16LE,
  QD_ENCODING_UTF16BE,
  QD_ENCODING_GBK, /* and GB 18030, which extends it */
  QD_ENCODING_WINDOWS_1252,
} QdEncoding;

typedef struct
{
  GBytes *bytes;
  const guint8 *data;
  gsize size;
  gsize start; /* after the byte order mark */
  QdEncoding encoding;
  gboolean is_encoding_assumed; /* the pieces that it was guessed from were plain ASCII */
  gboolean is_mapped;
  guint64 stamp;
  guint frequencies[256]; /* of each byte near the start */
} QdDocument;

/* Without @encoding_name, the encoding comes from a byte order mark or from the bytes. */
QdDocument *
qd_document_open (const char *path, const char *encoding_name, QdJob *job, GError **error);
QdDocument *qd_document_new (GBytes *bytes, QdEncoding encoding);
void qd_document_unref (QdDocument *document);

const char *qd_encoding_get_label (QdEncoding encoding);
const char *qd_encoding_get_charset (QdEncoding encoding);

static inline guint
qd_document_get_unit (const QdDocument *document)
{
  return document->encoding == QD_ENCODING_UTF16LE || document->encoding == QD_ENCODING_UTF16BE ? 2
                                                                                                : 1;
}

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

/* Moves @place forwards to @offset or, if that is inside a GBK character, to the end of it. */
void qd_document_advance (const QdDocument *document, QdPlace *place, gsize offset);

/* The same where the line feeds on the way are counted already, so that only the last line is read.
 */
void qd_document_skip (const QdDocument *document, QdPlace *place, gsize offset, gsize line_feeds);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdDocument, qd_document_unref)
