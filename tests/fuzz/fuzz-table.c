/* Delimited text, read both as samples and as a cost matrix. */

#include "qd-costs.h"
#include "qd-fuzz.h"
#include "qd-kriging.h"

static void
read_samples (const char *path)
{
  QdKrigingParams *params = qd_params_new (qd_kriging_workload.params);
  g_autoptr (QdJob) job = qd_fuzz_job_new (QD_BACKEND_OPENMP, qd_kriging_workload.program);
  g_autoptr (QdSampleTable) table = NULL;
  g_autoptr (QdSamples) samples = NULL;
  GError *error = NULL;

  table = qd_sample_table_read (path, &params->table, qd_job_get_threads (job), &error);
  for (guint i = 0; table != NULL && table->column_names[i] != NULL; i++)
    g_assert_true (g_utf8_validate (table->column_names[i], -1, NULL));
  if (table != NULL)
    samples = qd_samples_read (table, &params->samples, job, &error);
  if (qd_fuzz_check (samples != NULL, &error))
    g_assert_true (samples->n > 0 && isfinite (samples->variance));
  qd_fuzz_check_warnings (job);
  qd_params_free (qd_kriging_workload.params, params);
}

static void
read_costs (const char *path)
{
  GError *error = NULL;
  g_auto (GStrv) devices = NULL;
  g_autoptr (QdCosts) costs = qd_costs_read (path, NULL, &devices, &error);

  if (qd_fuzz_check (costs != NULL, &error))
    for (guint task = 0; task < costs->n_tasks; task++)
      g_assert_true (qd_costs_get_least (costs, task) >= 0
                     && qd_costs_get_least (costs, task) <= QD_MAX_COST);
}

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  const char *path = qd_fuzz_store (0, data, size);

  read_samples (path);
  read_costs (path);
  return 0;
}
