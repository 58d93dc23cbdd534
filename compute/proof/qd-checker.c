#include "qd-checker.h"

/* One version of the kernels: a CPU level or a device. */
typedef struct
{
  QdTarget target;
  QdCpuLevel level;
  char name[2 * QD_NAME_LENGTH];
} Variant;

struct _QdChecker
{
  QdCheckerOptions options;
  GArray *variants;
  const QdProof *proof;
  guint n_cases;
  QdCheckCounts counts;
};

static void
report (QdChecker *checker, QdCheckOutcome outcome, const char *what, const char *detail)
{
  checker->counts.passed += outcome == QD_CHECK_PASSED;
  checker->counts.failed += outcome == QD_CHECK_FAILED;
  checker->counts.skipped += outcome == QD_CHECK_SKIPPED;
  if (checker->options.report != NULL)
    checker->options.report (outcome, what, detail, checker->options.data);
}

static void
add_variant (QdChecker *checker, Variant variant, const char *detail, const char *problem)
{
  g_snprintf (variant.name, sizeof variant.name, "%s (%s)",
              qd_backend_get_name (variant.target.backend), detail);
  if (problem == NULL)
    g_array_append_val (checker->variants, variant);
  else
    report (checker, QD_CHECK_SKIPPED, variant.name, problem);
}

static gboolean
is_wanted (const QdChecker *checker, const QdTarget *target)
{
  const QdTarget *only = &checker->options.only;

  return only->backend == QD_BACKEND_AUTO || only->backend == QD_BACKEND_HYBRID
         || (only->backend == target->backend
             && (only->device == QD_PARAM_UNSET || only->device == target->device));
}

static void
add_variants (QdChecker *checker)
{
  const QdCheckerOptions *options = &checker->options;
  const QdTarget cpu = { QD_BACKEND_OPENMP, options->only.device, options->only.threads };

  for (QdCpuLevel level = QD_CPU_PORTABLE; level < QD_N_CPU_LEVELS && is_wanted (checker, &cpu);
       level++)
    add_variant (checker, (Variant){ cpu, level }, qd_cpu_level_name (level),
                 level > qd_cpu_best_level () ? _ ("This CPU does not have these instructions.")
                                              : NULL);

  for (QdBackend backend = QD_BACKEND_OPENCL; backend <= QD_BACKEND_CUDA; backend++)
    {
      g_autoptr (GPtrArray) devices =
          is_wanted (checker, &(QdTarget){ backend, options->only.device })
              ? qd_devices_list (qd_backend_get_name (backend))
              : g_ptr_array_new ();

      for (guint i = 0; i < devices->len; i++)
        {
          const QdTarget target = { backend, i, options->only.threads };

          /* A device that is there but does not work is a failure, which its first case reports. */
          if (is_wanted (checker, &target))
            add_variant (checker, (Variant){ target }, qd_device_get_label (devices->pdata[i]),
                         qd_device_get_info (devices->pdata[i])->problem);
        }
    }
}

QdCheckCounts
qd_checker_run (const QdProof *const *proofs, const QdCheckerOptions *options)
{
  g_autoptr (GArray) variants = g_array_new (FALSE, FALSE, sizeof (Variant));
  QdChecker checker = { *options, variants };

  add_variants (&checker);
  while ((checker.proof = *proofs++) != NULL)
    checker.proof->check (&checker);
  return checker.counts;
}

static GBytes *
run_case (QdChecker *checker,
          const Variant *variant,
          const QdCheck *check,
          gconstpointer data,
          GError **error)
{
  const gboolean is_reference = variant->target.backend == QD_BACKEND_SCALAR;
  const QdJobOptions options = {
    .queue_flags = checker->options.for_sanitizer ? QD_QUEUE_EXACT : QD_QUEUE_GUARDED,
    .max_level = variant->level,
    .max_grains = !is_reference && checker->n_cases % 2 == 1 ? 1 : 0,
  };
  g_autoptr (QdJob) job = qd_job_new (&variant->target, &options, NULL);
  const guint broken_before = qd_memory_count_broken_guards ();
  g_autoptr (GBytes) output = NULL;

  if (!qd_job_set_up (job, check->program != NULL ? check->program : checker->proof->program,
                      error))
    return NULL;

  qd_job_begin (job);
  output = check->run (data, job, error);
  if (output != NULL && qd_memory_count_broken_guards () != broken_before)
    return qd_fail_null (error, QD_ERROR_DEVICE, _ ("A kernel wrote outside its output."));
  if (output != NULL && qd_job_was_declined (job))
    return qd_fail_null (error, QD_ERROR_UNSUITED, _ ("This device leaves that work to the CPU."));
  return g_steal_pointer (&output);
}

static gboolean
compare_outputs (GBytes *expected, GBytes *actual, double tolerance, GError **error)
{
  gsize size, actual_size;
  const guint8 *want = g_bytes_get_data (expected, &size),
               *got = g_bytes_get_data (actual, &actual_size);

  if (size != actual_size)
    return qd_fail (error, QD_ERROR_DEVICE, _ ("The output has %zu bytes instead of %zu."),
                    actual_size, size);

  for (gsize i = 0; i < size && tolerance == 0; i++)
    if (want[i] != got[i])
      return qd_fail (error, QD_ERROR_DEVICE, _ ("Byte %zu of %zu is %u instead of %u."), i, size,
                      got[i], want[i]);

  for (gsize i = 0; i < size / sizeof (double) && tolerance > 0; i++)
    {
      const double x = ((const double *) want)[i], y = ((const double *) got)[i];

      if (!(fabs (x - y) <= tolerance) && !(isnan (x) && isnan (y)))
        return qd_fail (error, QD_ERROR_DEVICE, _ ("Value %zu is %.17g instead of %.17g."), i, y,
                        x);
    }
  return TRUE;
}

void
qd_checker_compare (QdChecker *checker,
                    const QdCheck *check,
                    gconstpointer data,
                    const char *format,
                    ...)
{
  g_autoptr (GError) reference_error = NULL;
  g_autoptr (GBytes) expected = NULL;
  g_autofree char *name = NULL;
  va_list arguments;

  if (check->is_large && checker->options.for_sanitizer)
    return;

  va_start (arguments, format);
  name = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  checker->n_cases++;
  expected = run_case (checker, &(Variant){ QD_TARGET (QD_BACKEND_SCALAR) }, check, data,
                       &reference_error);
  if (expected == NULL)
    {
      report (checker, QD_CHECK_FAILED, name, reference_error->message);
      return;
    }

  for (guint i = 0; i < checker->variants->len; i++)
    {
      const Variant *variant = &g_array_index (checker->variants, Variant, i);
      g_autofree char *what =
          g_strdup_printf ("%s: %s on %s", checker->proof->name, name, variant->name);
      g_autoptr (GError) error = NULL;
      g_autoptr (GBytes) actual = run_case (checker, variant, check, data, &error);

      if (actual != NULL && compare_outputs (expected, actual, check->tolerance, &error))
        report (checker, QD_CHECK_PASSED, what, NULL);
      else
        report (checker,
                g_error_matches (error, QD_ERROR, QD_ERROR_UNSUITED) ? QD_CHECK_SKIPPED
                                                                     : QD_CHECK_FAILED,
                what, error->message);
    }
}
