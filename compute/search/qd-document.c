#include "qd-document.h"

#include "qd-file.h"
#include "qd-text.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define SAMPLE_BYTES (32 << 10)
#define N_SAMPLES 64

typedef FILE File;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (File, fclose)

static const struct
{
  const char *label, *charset, *names, *mark;
} encodings[] = {
  [QD_ENCODING_UTF8] = { "UTF-8", "UTF-8", "utf-8 utf8 utf-8-sig ascii", "\xEF\xBB\xBF" },
  [QD_ENCODING_UTF16LE] = { "UTF-16LE", "UTF-16LE", "utf-16le utf16le utf-16-le utf-16 utf16",
                            "\xFF\xFE" },
  [QD_ENCODING_UTF16BE] = { "UTF-16BE", "UTF-16BE", "utf-16be utf16be utf-16-be", "\xFE\xFF" },
  [QD_ENCODING_GBK] = { "GBK", "GB18030", "gbk gb18030 gb2312 cp936", "\x84\x31\x95\x33" },
  [QD_ENCODING_WINDOWS_1252] = { "Windows-1252", "WINDOWS-1252",
                                 "windows-1252 cp1252 latin-1 latin1 iso-8859-1" },
};

const char *
qd_encoding_get_label (QdEncoding encoding)
{
  return encodings[encoding].label;
}

const char *
qd_encoding_get_charset (QdEncoding encoding)
{
  return encodings[encoding].charset;
}

static gboolean
has_mark (GBytes *bytes, QdEncoding encoding)
{
  const char *mark = encodings[encoding].mark;

  return mark != NULL && g_bytes_get_size (bytes) >= strlen (mark)
         && memcmp (g_bytes_get_data (bytes, NULL), mark, strlen (mark)) == 0;
}

QdDocument *
qd_document_new (GBytes *bytes, QdEncoding encoding)
{
  QdDocument *document = g_atomic_rc_box_new0 (QdDocument);

  document->bytes = g_bytes_ref (bytes);
  document->data = g_bytes_get_data (bytes, &document->size);
  document->start = has_mark (bytes, encoding) ? strlen (encodings[encoding].mark) : 0;
  document->encoding = encoding;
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

static int
find_encoding (const char *name)
{
  for (guint i = 0; i < G_N_ELEMENTS (encodings); i++)
    if (qd_text_is_one_of (name, encodings[i].names))
      return i;
  return -1;
}

/* From pieces spread over the file, because a log can start with megabytes of plain ASCII. Such
 * pieces tell nothing, except that the first may be UTF-16. Those of a mapped file are read through
 * its @descriptor: touching them would map megabytes round each. */
static QdEncoding
guess_encoding (GBytes *bytes, int descriptor, gboolean *is_blind)
{
  gsize size;
  const guint8 *data = g_bytes_get_data (bytes, &size);
  const gsize stride = MAX (size / N_SAMPLES / 2 * 2, SAMPLE_BYTES);
  g_autoptr (GByteArray) sample = g_byte_array_new ();
  guint8 copy[SAMPLE_BYTES];

  for (gsize at = 0; at < size; at += stride)
    {
      const gssize length = MIN (size - at, SAMPLE_BYTES);
      const guint8 *piece =
          descriptor >= 0 && pread (descriptor, copy, length, at) == length ? copy : data + at;

      if (at == 0 || !qd_text_is_ascii (piece, length))
        g_byte_array_append (sample, piece, length);
    }
  *is_blind = stride > SAMPLE_BYTES && qd_text_is_ascii (sample->data, sample->len);
  return find_encoding (qd_text_guess_encoding (sample->data, sample->len));
}

/* Only a mapping may be forgotten, so this has to know which it got: @file is left open for one. */
static GBytes *
read_file (const char *path, File **file, GError **error)
{
  g_autoptr (File) opened = g_file_test (path, G_FILE_TEST_IS_REGULAR) ? fopen (path, "re") : NULL;
  g_autoptr (GMappedFile) mapped =
      opened != NULL ? g_mapped_file_new_from_fd (fileno (opened), FALSE, NULL) : NULL;

  if (mapped == NULL || g_mapped_file_get_length (mapped) == 0)
    return qd_file_read_even_empty (path, error);
  *file = g_steal_pointer (&opened);
  return g_mapped_file_get_bytes (mapped);
}

QdDocument *
qd_document_open (const char *path, const char *encoding_name, QdJob *job, GError **error)
{
  int encoding = encoding_name != NULL ? find_encoding (encoding_name) : -1;
  g_autoptr (GBytes) bytes = NULL;
  g_autoptr (File) mapped = NULL;
  gboolean is_blind = FALSE;
  QdDocument *document;

  if (encoding_name != NULL && encoding < 0)
    return qd_fail_null (error, QD_ERROR_USAGE,
                         _ ("“%s” is not one of utf-8, utf-16le, utf-16be, gbk or windows-1252."),
                         encoding_name);
  bytes = read_file (path, &mapped, error);
  if (bytes == NULL)
    return NULL;
  if (encoding_name == NULL && !qd_text_check_kind (bytes, error))
    {
      qd_file_prefix_error (error, path);
      return NULL;
    }

  for (guint marked = 0; marked < G_N_ELEMENTS (encodings); marked++)
    if (has_mark (bytes, marked))
      {
        if (encoding >= 0 && encoding != (int) marked
            && !qd_text_is_one_of (encoding_name, "utf-16 utf16"))
          qd_job_warn (job, _ ("The file’s byte order mark says %s, so it is read as that."),
                       encodings[marked].label);
        encoding = marked;
      }
  if (encoding < 0
      && (encoding = guess_encoding (bytes, mapped != NULL ? fileno (mapped) : -1, &is_blind))
             != QD_ENCODING_UTF8)
    qd_job_warn (
        job, _ ("The text looks like %s, and is read as that. Name the encoding if it is another."),
        encodings[encoding].label);

  document = qd_document_new (bytes, encoding);
  document->is_mapped = mapped != NULL;
  document->is_encoding_assumed = is_blind && encoding == QD_ENCODING_UTF8;
  return document;
}

GBytes *
qd_document_encode (const QdDocument *document, const char *text)
{
  gsize size;
  char *encoded =
      g_convert (text, -1, encodings[document->encoding].charset, "UTF-8", NULL, &size, NULL);

  return encoded != NULL ? g_bytes_new_take (encoded, size) : NULL;
}

void
qd_document_forget (const QdDocument *document, gsize offset, gsize size)
{
  const gsize slack = offset % sysconf (_SC_PAGESIZE);

  if (document->is_mapped)
    madvise ((guint8 *) document->data + offset - slack, size + slack, MADV_DONTNEED);
}
