#include "qd-search-csv.h"

#include "qd-output.h"
#include "qd-text.h"

#define U64 "%" G_GUINT64_FORMAT

static void
write_row (const QdSearchHit *hit, gpointer output)
{
  g_autoptr (GString) row = g_string_new (NULL);
  g_autofree char *text = qd_search_hit_format (hit, "", "");

  g_string_printf (row, U64 "," U64 "," U64 "," U64 ",", hit->so_far->count, hit->position.line,
                   hit->position.column, hit->position.offset);
  qd_text_append_cell (row, text);
  g_string_append_c (row, '\n');
  qd_output_write (output, row->str, row->len);
}

gboolean
qd_search_write_csv (const QdSearchResult *result, const char *path, QdJob *job, GError **error)
{
  static const char heading[] = "ordinal,line,column,file_offset,text\n";
  g_autoptr (QdOutput) output = qd_output_new (path, error);
  const QdSearchQuery query = { result->pattern, .found = write_row, .found_data = output };
  g_autoptr (QdSearchResult) again = NULL;

  if (output == NULL)
    return FALSE;
  qd_output_write (output, heading, strlen (heading));
  again = qd_search_scan (result->document, &query, job, error);
  return again != NULL && qd_output_commit (output, error);
}
