/* Every workload's example on a GPU that fails: the answer must be the CPU's. */

#include "qd-fake-driver.h"
#include "qd-proofs.h"
#include "qd-workloads.h"

#include <stdio.h>

static gpointer
compute (const QdWorkload *workload, GStrv files, gconstpointer params, QdJob *job, GError **error)
{
  gpointer source = qd_workload_load (workload, (const char *const *) files, params, job, error),
           result;
  QdTiming timing;

  g_assert_nonnull (source);
  result = qd_workload_run (workload, source, params, job, QD_ONCE, &timing, error);
  workload->source_unref (source);
  return result;
}

static void
test_fallback (gconstpointer data)
{
  const QdWorkload *workload = data;
  const QdParamSpec *op = qd_params_find (workload->params, "op");
  const QdParamSpec *pattern = qd_params_find (workload->params, "pattern");
  g_autoptr (QdJob) cpu = qd_job_new (&QD_TARGET (QD_BACKEND_OPENMP), NULL, NULL);
  g_autoptr (QdJob) hybrid = qd_job_new (&QD_TARGET (QD_BACKEND_HYBRID), NULL, NULL);
  g_autoptr (QdJob) named = qd_job_new (&QD_TARGET (QD_BACKEND_CUDA), NULL, NULL);
  g_autoptr (GError) error = NULL;
  g_autofree char *folder = g_dir_make_tmp ("quadrant-XXXXXX", NULL);
  g_auto (GStrv) files = NULL;
  gpointer params = qd_params_new (workload->params), expected, actual;

  files = qd_proofs_find (workload->name)->write_example (folder, 1, &error);
  g_assert_no_error (error);
  if (op != NULL)
    qd_param_parse (op, params, "median:3", NULL);
  if (pattern != NULL)
    qd_param_parse (pattern, params, "watchdog", NULL);

  expected = compute (workload, files, params, cpu, &error);
  g_assert_no_error (error);
  actual = compute (workload, files, params, hybrid, &error);
  g_assert_no_error (error);
  g_assert_true (workload->agree (expected, actual));

  g_assert_null (compute (workload, files, params, named, &error));
  g_assert_error (error, QD_ERROR, QD_ERROR_DEVICE);

  for (guint i = 0; files[i] != NULL; i++)
    remove (files[i]);
  remove (folder);
  workload->result_unref (expected);
  workload->result_unref (actual);
  qd_params_free (workload->params, params);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  qd_fake_driver_install ();

  for (guint i = 0; qd_workloads[i] != NULL; i++)
    {
      g_autofree char *path = g_strconcat ("/fallback/", qd_workloads[i]->name, NULL);

      g_test_add_data_func (path, qd_workloads[i], test_fallback);
    }
  return g_test_run ();
}
