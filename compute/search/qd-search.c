#include "qd-search.h"

#include "qd-encoding.h"
#include "qd-search-csv.h"

#define FIELD(name) offsetof (QdSearchParams, name)

static const QdParamSpec specs[] = {
  { "pattern", N_ ("Text to find"), NULL, QD_PARAM_STRING, FIELD (query.pattern),
    .flags = QD_PARAM_ARGUMENT },
  QD_ENCODING_PARAM (FIELD (encoding),
                     N_ ("The encoding of a text without a byte order mark (UTF-8)")),
  { "count", N_ ("Count only"), N_ ("Count the matches, and do not list them"), QD_PARAM_FLAG,
    FIELD (query.count_only) },
  { "resident", N_ ("Keep on the device"),
    N_ ("Keep the whole text in memory and on the device, so that a later search costs only the kernel"),
    QD_PARAM_FLAG, FIELD (query.is_resident), .flags = QD_PARAM_RELOADS },
};

static const QdParamTable params_table = QD_PARAM_TABLE (QdSearchParams, specs);

static QdMatch
sniff (const guint8 *head, gsize size)
{
  return qd_text_sniff (head, size) ? QD_MATCH_PLAUSIBLE : QD_MATCH_NONE;
}

static gpointer
load (const char *const *paths, gconstpointer data, QdJob *job, GError **error)
{
  const QdSearchParams *params = data;

  if (paths[1] != NULL)
    qd_job_warn (job, _ ("One text is searched at a time, so only the first was read."));
  return qd_document_open (paths[0], params->encoding, params->query.is_resident, job, error);
}

static gpointer
run (gpointer document, gconstpointer params, QdJob *job, GError **error)
{
  return qd_search_scan (document, &((const QdSearchParams *) params)->query, job, error);
}

static gboolean
agree (gconstpointer result, gconstpointer other)
{
  const QdSearchResult *a = result, *b = other;

  return a->count == b->count && a->matches->len == b->matches->len
         && (a->matches->len == 0
             || memcmp (a->matches->data, b->matches->data,
                        a->matches->len * sizeof (QdTextPosition))
                    == 0);
}

static gboolean
write_result (gpointer result, gconstpointer params, const char *path, QdJob *job, GError **error)
{
  return qd_search_write_csv (result, path, job, error);
}

const QdWorkload qd_search_workload = {
  .name = "search",
  .command = "search",
  .title = N_ ("Text Search"),
  .params = &params_table,
  .program = &qd_search_program,
  .output_formats = ".csv",
  .sniff = sniff,
  .load = load,
  .source_unref = (GDestroyNotify) qd_document_unref,
  .run = run,
  .result_unref = (GDestroyNotify) qd_search_result_unref,
  .agree = agree,
  .write = write_result,
};
