#include "qd-document.h"

#include "qd-encoding.h"
#include "qd-file.h"

#include <sys/mman.h>
#include <unistd.h>

#define SAMPLE_BYTES (32 << 10)

QdDocument *
qd_document_new (GBytes *bytes, const char *encoding_name, GError **error)
{
  QdCharset charset;
  QdDocument *document;

  if (!qd_charset_init (&charset, encoding_name, error))
    return NULL;

  document = g_atomic_rc_box_new0 (QdDocument);
  document->bytes = g_bytes_ref (bytes);
  document->data = g_bytes_get_data (bytes, &document->size);
  document->charset = charset;
  document->stamp = qd_stamp_new ();
  for (gsize i = 0; i < MIN (document->size, SAMPLE_BYTES); i++)
    document->frequencies[document->data[i]]++;
  return document;
}

static void
document_clear (gpointer document)
{
  g_bytes_unref (((QdDocument *) document)->bytes);
}

void
qd_document_unref (QdDocument *document)
{
  g_atomic_rc_box_release_full (document, document_clear);
}

/* Only a mapping may be forgotten, so this has to know which it got. */
static GBytes *
read_file (const char *path, gboolean *is_mapped, GError **error)
{
  g_autoptr (GMappedFile) mapped =
      g_file_test (path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new (path, FALSE, NULL) : NULL;

  *is_mapped = mapped != NULL && g_mapped_file_get_length (mapped) > 0;
  return *is_mapped ? g_mapped_file_get_bytes (mapped) : qd_file_read_even_empty (path, error);
}

QdDocument *
qd_document_open (const char *path, const char *encoding_name, QdJob *job, GError **error)
{
  const char *name = encoding_name != NULL ? encoding_name : "UTF-8", *declared;
  g_autoptr (GBytes) bytes = NULL;
  QdCharset named;
  gboolean is_mapped;
  gsize mark_size;
  QdDocument *document;

  if (!qd_charset_init (&named, name, error)
      || (bytes = read_file (path, &is_mapped, error)) == NULL)
    return NULL;
  declared = qd_charset_read_mark (bytes, &mark_size);
  document = qd_text_check_not_compressed (bytes, error)
                 ? qd_document_new (bytes, declared != NULL ? declared : name, error)
                 : NULL;
  if (document == NULL)
    {
      qd_file_prefix_error (error, path);
      return NULL;
    }

  if (encoding_name != NULL && named.kind != document->charset.kind
      && g_ascii_strcasecmp (encoding_name, "UTF-16") != 0)
    qd_job_warn (job, _ ("The file’s byte order mark says %s, so it is read as that."), declared);
  document->start = mark_size;
  document->is_mapped = is_mapped;
  return document;
}

gboolean
qd_document_starts_validly (const QdDocument *document)
{
  const char *text = (const char *) document->data, *end;

  /* The sample may end inside a character. */
  return document->charset.kind != QD_CHARSET_UTF8 || document->size == 0
         || g_utf8_validate_len (text, MIN (document->size, SAMPLE_BYTES), &end)
         || end - text > SAMPLE_BYTES - 4;
}

GBytes *
qd_document_encode (const QdDocument *document, const char *text)
{
  gsize size;
  char *encoded = g_convert (text, -1, document->charset.iconv_name, "UTF-8", NULL, &size, NULL);

  return encoded != NULL ? g_bytes_new_take (encoded, size) : NULL;
}

void
qd_document_forget (const QdDocument *document, gsize offset, gsize size)
{
  const gsize slack = offset % sysconf (_SC_PAGESIZE);

  if (document->is_mapped)
    madvise ((guint8 *) document->data + offset - slack, size + slack, MADV_DONTNEED);
}
