#include "qd-search.h"

#include "qd-encoding.h"
#include "qd-file.h"
#include "qd-text.h"

#define QUOTE_CHUNK_BYTES (16 << 10)

#define FIELD(name) offsetof (QdSearchParams, name)

static const QdParamSpec specs[] = {
  { "pattern", N_ ("Text to find"), NULL, QD_PARAM_STRING, FIELD (pattern),
    .flags = QD_PARAM_ARGUMENT },
  QD_ENCODING_PARAM (FIELD (encoding),
                     N_ ("The encoding of a text without a byte order mark (UTF-8)")),
  { "count", N_ ("Count only"), N_ ("Count the matches, and do not list them"), QD_PARAM_FLAG,
    FIELD (count_only) },
  { "resident", N_ ("Keep on the device"),
    N_ ("Keep the whole text in memory and on the device, so that a later search costs only the kernel"),
    QD_PARAM_FLAG, FIELD (is_resident) },
};

static const QdParamTable params_table = QD_PARAM_TABLE (QdSearchParams, specs);

static QdMatch
sniff (const guint8 *head, gsize size)
{
  return qd_text_sniff (head, size) ? QD_MATCH_PLAUSIBLE : QD_MATCH_NONE;
}

static gpointer
load (const char *const *paths, gconstpointer params, QdJob *job, GError **error)
{
  if (paths[1] != NULL)
    qd_job_warn (job, _ ("One text is searched at a time, so only the first was read."));
  return qd_document_open (paths[0], ((const QdSearchParams *) params)->encoding, job, error);
}

static void
result_clear (gpointer data)
{
  QdSearchResult *result = data;

  qd_document_unref (result->document);
  g_free (result->pattern);
  g_array_unref (result->matches);
  g_array_unref (result->quotes);
  g_string_chunk_free (result->quoted_bytes);
}

static void
result_unref (QdSearchResult *result)
{
  g_atomic_rc_box_release_full (result, result_clear);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdSearchResult, result_unref)

static gpointer
run (gpointer document, gconstpointer data, QdJob *job, GError **error)
{
  const QdSearchParams *params = data;
  g_autoptr (QdSearchResult) result = g_atomic_rc_box_new (QdSearchResult);
  g_autoptr (GBytes) pattern = NULL;

  *result = (QdSearchResult){ g_atomic_rc_box_acquire (document),
                              g_strdup (params->pattern != NULL ? params->pattern : ""),
                              .matches = g_array_new (FALSE, FALSE, sizeof (QdPlace)),
                              .quotes = g_array_new (FALSE, FALSE, sizeof (QdQuote)),
                              .quoted_bytes = g_string_chunk_new (QUOTE_CHUNK_BYTES) };
  if (strlen (result->pattern) > QD_MAX_PATTERN_BYTES)
    return qd_fail_null (error, QD_ERROR_USAGE, _ ("A pattern can be at most %d bytes long."),
                         QD_MAX_PATTERN_BYTES);

  if (!qd_document_check (document, error))
    return NULL;

  pattern = qd_document_encode (document, result->pattern);
  if (pattern == NULL)
    qd_job_warn (job, _ ("The pattern has a character that %s text cannot hold."),
                 result->document->charset.label);
  else if (g_bytes_get_size (pattern) > 0 && !qd_search_scan (result, pattern, params, job, error))
    return NULL;

  if (result->count == 0 && *result->pattern != '\0' && !qd_document_starts_validly (document))
    qd_job_warn (job, _ ("The file is not text in UTF-8. Name its encoding, and search again."));
  return g_steal_pointer (&result);
}

static gboolean
agree (gconstpointer result, gconstpointer other)
{
  const QdSearchResult *a = result, *b = other;

  return a->count == b->count && a->matches->len == b->matches->len
         && (a->matches->len == 0
             || memcmp (a->matches->data, b->matches->data, a->matches->len * sizeof (QdPlace))
                    == 0);
}

static void
write_row (const QdSearchResult *so_far,
           const QdPlace *place,
           const QdExcerpt *excerpt,
           gpointer output)
{
  const QdQuote quote = qd_excerpt_quote (excerpt, place->offset, so_far->pattern_bytes);
  g_autoptr (GString) row = g_string_new (NULL);
  g_autofree char *before = NULL;
  g_autofree char *after = NULL;
  g_autofree char *text = NULL;

  qd_quote_decode (&quote, so_far->document, &before, &after);
  text = g_strconcat (before, so_far->pattern, after, NULL);
  g_string_printf (row,
                   "%" G_GUINT64_FORMAT ",%" G_GUINT64_FORMAT ",%" G_GUINT64_FORMAT
                   ",%" G_GUINT64_FORMAT ",",
                   so_far->count, place->line, place->column, place->offset);
  qd_text_append_cell (row, text);
  g_string_append_c (row, '\n');
  qd_output_write (output, row->str, row->len);
}

/* Searches again, because the result's list may stop short. */
static gboolean
write_result (gpointer data, gconstpointer params, const char *path, QdJob *job, GError **error)
{
  static const char heading[] = "ordinal,line,column,file_offset,text\n";
  const QdSearchResult *result = data;
  g_autoptr (QdOutput) output = qd_output_new (path, error);
  g_autoptr (QdSearchResult) again = NULL;

  if (output == NULL)
    return FALSE;
  qd_output_write (output, heading, strlen (heading));
  again = run (result->document,
               &(QdSearchParams){ result->pattern, .found = write_row, .found_data = output }, job,
               error);
  return again != NULL && qd_output_commit (output, error);
}

static const char *
choose_format (gconstpointer result)
{
  return ".csv";
}

const QdWorkload qd_search_workload = {
  .name = "search",
  .command = "search",
  .title = N_ ("Text Search"),
  .params = &params_table,
  .program = &qd_search_program,
  .output_formats = ".csv",
  .choose_format = choose_format,
  .sniff = sniff,
  .load = load,
  .source_unref = (GDestroyNotify) qd_document_unref,
  .run = run,
  .result_unref = (GDestroyNotify) result_unref,
  .agree = agree,
  .write = write_result,
};
