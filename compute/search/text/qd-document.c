#include "qd-document.h"

#include "qd-encoding.h"
#include "qd-file.h"

#define SAMPLE_BYTES (32 << 10)
#define LOAD_TILE_BYTES (2 << 20)
/* A copy takes at most this part of the machine's memory. */
#define MACHINE_SHARE 4

QdDocument *
qd_document_new (GBytes *bytes, const char *encoding_name, GError **error)
{
  QdCharset charset;
  QdDocument *document;
  const guint8 *data;

  if (!qd_charset_init (&charset, encoding_name, error))
    return NULL;

  document = g_atomic_rc_box_new0 (QdDocument);
  document->head = g_bytes_ref (bytes);
  document->text = g_bytes_ref (bytes);
  data = g_bytes_get_data (bytes, &document->size);
  document->charset = charset;
  document->stamp = qd_stamp_new ();
  for (gsize i = 0; i < MIN (document->size, SAMPLE_BYTES); i++)
    document->frequencies[data[i]]++;
  return document;
}

static void
document_clear (gpointer data)
{
  QdDocument *document = data;

  g_clear_pointer (&document->input, qd_input_free);
  g_clear_pointer (&document->text, g_bytes_unref);
  g_bytes_unref (document->head);
}

void
qd_document_unref (QdDocument *document)
{
  g_atomic_rc_box_release_full (document, document_clear);
}

/* The name of the encoding that a byte order mark declares, and the mark's size; or NULL and 0. */
static const char *
read_mark (GBytes *bytes, gsize *mark_size)
{
  static const struct
  {
    const char *name, *mark;
    gsize size;
  } marks[] = {
    { "UTF-32LE", "\xFF\xFE\0\0", 4 }, { "UTF-32BE", "\0\0\xFE\xFF", 4 },
    { "UTF-8", "\xEF\xBB\xBF", 3 },    { "UTF-16LE", "\xFF\xFE", 2 },
    { "UTF-16BE", "\xFE\xFF", 2 },     { "GBK", "\x84\x31\x95\x33", 4 },
  };

  for (guint i = 0; i < G_N_ELEMENTS (marks); i++)
    if (g_bytes_get_size (bytes) >= (*mark_size = marks[i].size)
        && memcmp (g_bytes_get_data (bytes, NULL), marks[i].mark, marks[i].size) == 0)
      return marks[i].name;
  *mark_size = 0;
  return NULL;
}

/* Reads the whole file on all cores, if there is room for it. */
static gboolean
load_text (QdDocument *document, QdJob *job, GError **error)
{
  const gsize size = document->size;
  guint8 *memory =
      size > 0 && size <= MIN (QD_MAX_RESIDENT_BYTES, qd_machine_bytes () / MACHINE_SHARE)
          ? qd_memory_new (size, NULL, NULL)
          : NULL;

  if (memory == NULL)
    return TRUE;
  document->text = g_bytes_new_with_free_func (memory, size, qd_memory_free, memory);
#pragma omp parallel for num_threads(qd_job_get_threads(job))
  for (gsize first = 0; first < size; first += LOAD_TILE_BYTES)
    if (!qd_job_check_cancelled (job, NULL))
      qd_input_read (document->input, first, memory + first, MIN (LOAD_TILE_BYTES, size - first));
  return !qd_job_check_cancelled (job, error) && qd_document_check (document, error);
}

QdDocument *
qd_document_open (const char *path,
                  const char *encoding_name,
                  gboolean is_resident,
                  QdJob *job,
                  GError **error)
{
  const char *name = encoding_name != NULL ? encoding_name : "UTF-8", *declared;
  g_autoptr (QdInput) input = NULL;
  g_autoptr (GBytes) bytes = NULL;
  g_autoptr (QdDocument) document = NULL;
  QdCharset named;
  gboolean is_file;
  gsize mark_size;

  if (!qd_charset_init (&named, name, error) || (input = qd_input_open (path, error)) == NULL)
    return NULL;
  is_file = qd_input_get_descriptor (input) >= 0;
  if ((bytes = qd_input_read_head (input, is_file ? SAMPLE_BYTES : G_MAXSIZE, error)) == NULL)
    return NULL;
  declared = read_mark (bytes, &mark_size);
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
  document->size = qd_input_get_size (input);
  if (is_file)
    {
      document->input = g_steal_pointer (&input);
      g_clear_pointer (&document->text, g_bytes_unref);
      if (is_resident && !load_text (document, job, error))
        return NULL;
    }
  return g_steal_pointer (&document);
}

gboolean
qd_document_starts_validly (const QdDocument *document)
{
  const char *text = g_bytes_get_data (document->head, NULL), *end;

  /* The sample may end inside a character. */
  return document->charset.kind != QD_CHARSET_UTF8 || document->size == 0
         || g_utf8_validate_len (text, MIN (document->size, SAMPLE_BYTES), &end)
         || end - text > SAMPLE_BYTES - 4;
}

gboolean
qd_document_check (const QdDocument *document, GError **error)
{
  return document->input == NULL || qd_input_check (document->input, error);
}
