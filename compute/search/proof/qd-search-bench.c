/* A rare word at growing line counts, where the upload costs more than the search (Dong, Ge and
 * Chen, 2010), and in a large text that is already on the device. */

#include "qd-bench.h"
#include "qd-search-proof.h"
#include "qd-search.h"

#define BYTES_PER_LINE 72

static gboolean
measure (QdBench *bench,
         const char *name,
         gsize size,
         gboolean is_resident,
         QdRungs rungs,
         GError **error)
{
  const QdSearchParams params = { { QD_SEARCH_RARE_WORD, .is_resident = is_resident } };
  g_autoptr (GBytes) bytes = NULL;
  g_autoptr (QdDocument) document = NULL;
  guint8 *text;

  if (!qd_bench_wants (bench, name))
    return TRUE;

  text = qd_job_alloc (qd_bench_get_job (bench), size, 1, error);
  if (text == NULL)
    return FALSE;
  qd_search_fill_log (text, size);
  bytes = g_bytes_new_with_free_func (text, size, qd_memory_free, text);
  document = qd_document_new (bytes, "UTF-8", NULL);
  return qd_bench_measure (
      bench, name,
      &(QdBenchCase){ &qd_search_workload, document, &params, rungs, size, is_resident }, error);
}

static gboolean
bench_all (QdBench *bench, GError **error)
{
  const int megabytes = qd_bench_is_quick (bench) ? 100 : 500;
  g_autofree char *large = g_strdup_printf ("%d MB", megabytes);
  g_autofree char *resident = g_strdup_printf ("%d MB resident", megabytes);

  for (int lines = 1000; lines <= 1000000; lines *= 10)
    {
      g_autofree char *name = g_strdup_printf ("%d lines", lines);

      if (!measure (bench, name, (gsize) lines * BYTES_PER_LINE, FALSE,
                    QD_RUNG_SCALAR | QD_RUNGS_TUNED, error))
        return FALSE;
    }
  return measure (bench, large, (gsize) megabytes * 1000000, FALSE, QD_RUNGS_TUNED | QD_RUNG_HYBRID,
                  error)
         && measure (bench, resident, (gsize) megabytes * 1000000, TRUE,
                     QD_RUNG_ALL_THREADS | QD_RUNG_DEVICES, error);
}

const QdProof qd_search_proof = { "search", &qd_search_program, qd_search_write_example,
                                  qd_search_check, bench_all };
