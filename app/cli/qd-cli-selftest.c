#include "qd-cli.h"

#include "qd-checker.h"
#include "qd-proofs.h"

typedef struct
{
  gboolean verbose;
  gboolean for_sanitizer;
} Options;

static const QdParamSpec specs[] = {
  { "verbose", NULL, N_ ("List the checks that pass too"), QD_PARAM_FLAG,
    offsetof (Options, verbose) },
  { "for-sanitizer", NULL,
    N_ ("Small cases only and no guard bytes on devices, for Oclgrind and compute-sanitizer"),
    QD_PARAM_FLAG, offsetof (Options, for_sanitizer) },
};

static const QdParamTable params = QD_PARAM_TABLE (Options, specs);

static void
report (QdCheckOutcome outcome, const char *what, const char *detail, gpointer data)
{
  QdCall *call = data;

  if (outcome == QD_CHECK_FAILED)
    g_printerr (_ ("FAILED %s: %s\n"), what, detail);
  else if (outcome == QD_CHECK_SKIPPED)
    g_printerr (_ ("Skipped %s: %s\n"), what, detail);
  else if (((Options *) call->params)->verbose)
    qd_call_print (call, _ ("Passed %s"), what);
}

static gboolean
run (QdCall *call, GError **error)
{
  const QdCheckerOptions options = { ((Options *) call->params)->for_sanitizer,
                                     call->common->target, report, call };
  g_autoptr (GPtrArray) proofs = g_ptr_array_new_null_terminated (1, NULL, TRUE);
  QdCheckCounts counts;

  if (!qd_call_check_workload_names (call, FALSE, error) || !qd_call_check_backend (call, error))
    return FALSE;

  for (guint i = 0; qd_proofs[i] != NULL; i++)
    if (qd_proofs[i]->check != NULL && qd_call_names_workload (call, qd_proofs[i]->name))
      g_ptr_array_add (proofs, (gpointer) qd_proofs[i]);

  counts = qd_checker_run ((const QdProof *const *) proofs->pdata, &options);
  qd_json_add_int (call->json, "passed", counts.passed);
  qd_json_add_int (call->json, "failed", counts.failed);
  qd_json_add_int (call->json, "skipped", counts.skipped);
  qd_call_print (call, _ ("%u passed, %u failed, %u skipped"), counts.passed, counts.failed,
                 counts.skipped);
  call->has_failed = counts.failed > 0;
  return TRUE;
}

const QdCommand qd_selftest_command = {
  .name = "selftest",
  .usage = "[WORKLOAD…]",
  .summary = N_ (
      "Check every kernel, at every CPU level and on every device, against the scalar reference"),
  .example = "--backend cuda image",
  .max_arguments = G_MAXUINT,
  .params = &params,
  .run = run,
  .output_formats = QD_REPORT_ALONE,
};
