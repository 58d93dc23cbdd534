#include "qd-checker.h"
#include "qd-search-proof.h"
#include "qd-search-rules.h"
#include "qd-search-scan.h"

typedef struct
{
  gsize size;
  const char *encoding;
  QdSearchQuery query;
} Case;

/* So few kinds of byte that every pattern is found often, also across blocks and out of step. */
static GBytes *
run (gconstpointer data, QdJob *job, GError **error)
{
  static const guint8 alphabet[] = { 'a', 'a', 'a', 'b', '\n', 0, 0, 0x81 };
  const Case *test = data;
  g_autoptr (GRand) rand = g_rand_new_with_seed (test->size);
  guint8 *text = g_malloc (test->size);
  g_autoptr (GBytes) bytes = g_bytes_new_take (text, test->size);
  g_autoptr (QdDocument) document = NULL;
  g_autoptr (QdSearchResult) result = NULL;
  GByteArray *found;

  for (gsize i = 0; i < test->size; i++)
    text[i] = alphabet[g_rand_int_range (rand, 0, sizeof alphabet)];
  document = qd_document_new (bytes, test->encoding, error);
  result = document != NULL ? qd_search_scan (document, &test->query, job, error) : NULL;
  if (result == NULL)
    return NULL;

  found = g_byte_array_append (g_byte_array_new (), (const guint8 *) &result->count,
                               sizeof result->count);
  g_byte_array_append (found, (const guint8 *) result->matches->data,
                       result->matches->len * sizeof (QdTextPosition));
  return g_byte_array_free_to_bytes (found);
}

void
qd_search_check (QdChecker *checker)
{
  static const char *const encodings[] = { "UTF-8", "UTF-16LE", "UTF-16BE", "GBK" };
  static const gsize sizes[] = { 1, 65, QD_SEARCH_BLOCK + 67, 9 * QD_SEARCH_BLOCK + 1 };
  static const QdSearchQuery searches[] = { { "a", .count_only = TRUE },
                                            { "aa" },
                                            { "ab", .count_only = TRUE, .is_resident = TRUE },
                                            { "aab", .count_only = TRUE },
                                            { "aaab\nab", .is_resident = TRUE } };

  for (guint encoding = 0; encoding < G_N_ELEMENTS (encodings); encoding++)
    for (guint size = 0; size < G_N_ELEMENTS (sizes); size++)
      for (guint search = 0; search < G_N_ELEMENTS (searches); search++)
        qd_checker_compare (
            checker, &(QdCheck){ run, .is_large = size > 2 || (size == 2 && encoding > 1) },
            &(Case){ sizes[size], encodings[encoding], searches[search] },
            "pattern %u in %zu bytes of %s", search + 1, sizes[size], encodings[encoding]);

  /* More pieces than there are streams. */
  for (int i = 0; i < 2; i++)
    qd_checker_compare (checker, &(QdCheck){ run, .is_large = TRUE },
                        &(Case){ (13 << 20) + i, "UTF-8", { "abbbbbab" } }, "a long text, %d",
                        i + 1);
}
