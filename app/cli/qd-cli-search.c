/* The matches are printed as they are found, so that a long list takes no memory. */

#include "qd-cli.h"

#include "qd-cli-console.h"
#include "qd-output.h"
#include "qd-search.h"
#include "qd-text.h"

#include <unistd.h>

#define U64 "%" G_GUINT64_FORMAT

static void
ignore_match (const QdSearchHit *hit, gpointer data)
{
}

static void
print_json (const QdSearchHit *hit, gpointer data)
{
  char text[160];

  g_snprintf (text, sizeof text,
              "%s\n    { \"line\" : " U64 ", \"column\" : " U64 ", \"file_offset\" : " U64 " }",
              hit->so_far->count > 1 ? "," : "", hit->position.line, hit->position.column,
              hit->position.offset);
  qd_console_print_raw (text);
}

static void
print_line (const QdSearchHit *hit, gpointer is_terminal)
{
  g_autofree char *text =
      qd_search_hit_format (hit, is_terminal ? "\033[1;31m" : "", is_terminal ? "\033[0m" : "");
  g_autofree char *line = g_strdup_printf (U64 "\t" U64 ":" U64 "\t%s\n", hit->so_far->count,
                                           hit->position.line, hit->position.column, text);

  qd_console_print_raw (line);
}

static QdSearchResult *
search_and_print (QdCall *call, QdDocument *document, QdTiming *timing, GError **error)
{
  QdSearchQuery *query = &((QdSearchParams *) call->params)->query;
  const gboolean lists_json = call->common->json && !query->count_only;
  QdSearchResult *result;

  query->found = call->common->json                                          ? print_json
                 : g_hash_table_contains (call->claimed, QD_STANDARD_OUTPUT) ? ignore_match
                                                                             : print_line;
  query->found_data = GINT_TO_POINTER (isatty (STDOUT_FILENO));
  if (lists_json)
    qd_console_print_raw ("{\n  \"matches\" : [");
  result = qd_workload_run (&qd_search_workload, document, call->params, call->job, QD_ONCE, timing,
                            error);
  if (lists_json)
    qd_console_print_raw ("\n  ]");
  call->has_opened_json = lists_json;
  return result;
}

/* Timed runs and the run for -o print nothing. */
static gboolean
search_quietly (QdCall *call, QdDocument *document, GError **error)
{
  g_autoptr (QdSearchResult) result = NULL;

  if (call->common->repeat <= 0 && call->common->output == NULL)
    return TRUE;

  ((QdSearchParams *) call->params)->query.found = ignore_match;
  return qd_call_claim (call, call->common->output, error)
         && (result = qd_call_run_source (call, document, error)) != NULL
         && qd_call_write (call, result, error);
}

static gboolean
run (QdCall *call, GError **error)
{
  QdSearchQuery *query = &((QdSearchParams *) call->params)->query;
  const char *pattern = *call->arguments++;
  g_autoptr (QdDocument) document = NULL;
  g_autoptr (QdSearchResult) result = NULL;
  QdTiming unreported;

  query->pattern = g_utf8_validate (pattern, -1, NULL)
                       ? g_strdup (pattern)
                       : g_locale_to_utf8 (pattern, -1, NULL, NULL, NULL);
  if (query->pattern == NULL || *query->pattern == '\0')
    return qd_fail (error, QD_ERROR_USAGE, _ ("The pattern must be text, and not empty."));
  if (strlen (query->pattern) > QD_MAX_PATTERN_BYTES)
    return qd_fail (error, QD_ERROR_USAGE, _ ("A pattern can be at most %d bytes long."),
                    QD_MAX_PATTERN_BYTES);

  document = qd_call_load (call, error);
  if (document == NULL || !search_quietly (call, document, error))
    return FALSE;
  result = search_and_print (call, document, call->timing.n_lanes > 0 ? &unreported : &call->timing,
                             error);
  if (result == NULL)
    return FALSE;

  qd_json_add_int (call->json, "count", result->count);
  qd_json_add_string (call->json, "encoding", document->charset.label);
  qd_call_print (call, qd_ngettext ("%s match", "%s matches", result->count),
                 qd_label_count (result->count).text);
  return TRUE;
}

static const QdCommand search_command = {
  .name = "search",
  .usage = "PATTERN FILE",
  .summary = N_ ("Find every occurrence of a literal text, with its line and column"),
  .example = "watchdog station.log --encoding gbk",
  .min_arguments = 2,
  .max_arguments = 2,
  .workload = &qd_search_workload,
  .run = run,
};

const QdCommand *const qd_search_commands[] = { &search_command, NULL };
