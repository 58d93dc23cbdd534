/* A text to search, in its own encoding. It is never converted: the pattern is. */

#pragma once

#include "qd-charset.h"
#include "qd-input.h"
#include "qd-job.h"

/* An immutable, atomically reference-counted box. */
typedef struct
{
  QdInput *input; /* NULL unless it is a file */
  GBytes *head;   /* its first bytes */
  GBytes *text;   /* all its bytes; NULL for a file that each search reads anew */
  gsize size;
  gsize start; /* after the byte order mark */
  QdCharset charset;
  guint64 stamp;
  guint frequencies[256]; /* of each byte near the start */
} QdDocument;

/* A longer text is never kept in memory, or on a device. */
#define QD_MAX_RESIDENT_BYTES ((gsize) 3 << 30)

/* A byte order mark outranks @encoding_name. Without either, the text is UTF-8. With
 * @is_resident, a file that fits in memory is read whole. */
QdDocument *qd_document_open (const char *path,
                              const char *encoding_name,
                              gboolean is_resident,
                              QdJob *job,
                              GError **error);
QdDocument *qd_document_new (GBytes *bytes, const char *encoding_name, GError **error);
void qd_document_unref (QdDocument *document);

/* The bytes of a code unit. */
static inline guint
qd_document_get_unit (const QdDocument *document)
{
  const QdCharsetKind kind = document->charset.kind;

  return kind == QD_CHARSET_UTF16LE || kind == QD_CHARSET_UTF16BE ? 2 : 1;
}

/* FALSE if it is taken for UTF-8, and its start is not. */
gboolean qd_document_starts_validly (const QdDocument *document);

/* Fails if the file has changed, so that what was read from it cannot be trusted. */
gboolean qd_document_check (const QdDocument *document, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdDocument, qd_document_unref)
