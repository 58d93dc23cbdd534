#include "qd-bench.h"

#include "qd-question.h"

#include <fnmatch.h>

#define MAX_RUNS 21
#define MAX_THREAD_WARM_UP_MS 200

struct _QdBench
{
  QdBenchOptions options;
  QdJob *job;
  const QdProof *proof;
  QdJob *input_job;
  gboolean is_available[QD_N_BACKENDS];
};

QdBenchRow
qd_bench_row_copy (const QdBenchRow *row)
{
  QdBenchRow copy = *row;

  copy.workload = g_strdup (row->workload);
  copy.name = g_strdup (row->name);
  copy.timeline = row->timeline != NULL ? g_array_ref (row->timeline) : NULL;
  return copy;
}

void
qd_bench_row_clear (QdBenchRow *row)
{
  g_free (row->workload);
  g_free (row->name);
  g_clear_pointer (&row->timeline, g_array_unref);
}

gboolean
qd_bench_name_matches (const char *pattern, const char *name)
{
  return pattern == NULL || fnmatch (pattern, name, FNM_EXTMATCH) == 0;
}

gboolean
qd_bench_is_quick (QdBench *bench)
{
  return bench->options.is_quick;
}

QdJob *
qd_bench_get_job (QdBench *bench)
{
  return bench->input_job;
}

gboolean
qd_bench_wants (QdBench *bench, const char *name)
{
  return qd_bench_name_matches (bench->options.pattern, name);
}

static QdJob *
new_job (QdBench *bench, QdBackend backend, int threads, const QdJobOptions *options)
{
  return qd_job_new (&(QdTarget){ backend, bench->options.only.device, threads }, options,
                     qd_job_get_cancellable (bench->job));
}

static gboolean
has_gpu (void)
{
  g_autoptr (GPtrArray) gpus = qd_devices_list_gpus ();

  return gpus->len > 0;
}

/* Without a GPU, OpenCL runs on the CPU and tells little. It is then measured only in a full run,
 * or when asked for by name. */
static gboolean
is_wanted (QdBench *bench, QdBackend backend)
{
  if (bench->options.only.backend != QD_BACKEND_AUTO)
    return bench->options.only.backend == (int) backend;
  return backend <= QD_BACKEND_OPENMP || has_gpu ()
         || (backend == QD_BACKEND_OPENCL && !bench->options.is_quick);
}

static gboolean
find_backends (QdBench *bench, GError **error)
{
  /* A device without doubles can still take some of such a workload's cases. */
  const QdProgram *program =
      bench->proof->program->needs_double ? &qd_probe_program : bench->proof->program;
  QdBackend best = QD_BACKEND_OPENMP;

  for (QdBackend backend = QD_BACKEND_SCALAR; backend < QD_N_BACKENDS; backend++)
    {
      g_autoptr (QdJob) job = new_job (bench, backend, QD_PARAM_UNSET, NULL);
      g_autoptr (GError) problem = NULL;

      bench->is_available[backend] =
          is_wanted (bench, backend) && qd_job_set_up (job, program, &problem);
      if (problem != NULL && bench->options.only.backend != QD_BACKEND_AUTO)
        {
          g_propagate_error (error, g_steal_pointer (&problem));
          return FALSE;
        }
      if (problem != NULL)
        qd_job_warn (bench->job, "%s", problem->message);
      if (bench->is_available[backend])
        best = backend;
    }

  /* Where there is a choice to make, the rows show how well auto makes it. */
  bench->is_available[QD_BACKEND_AUTO] =
      bench->options.only.backend == QD_BACKEND_AUTO && has_gpu ();
  bench->input_job = new_job (bench, MAX (best, QD_BACKEND_OPENMP), QD_PARAM_UNSET,
                              &(QdJobOptions){ .is_pageable = bench->options.is_pageable });
  return qd_job_set_up (bench->input_job, program, error);
}

/* The rows are saved, so their cases and devices are named alike in every locale. */
static gboolean
run_in_c_locale (QdBench *bench, GError **error)
{
  QD_PLAIN_LOCALE_SCOPE;

  return bench->proof->bench (bench, error);
}

/* Memory that is pinned for CUDA is pageable to OpenCL, which therefore gets inputs of its own. */
gboolean
qd_bench_run (const QdProof *proof, const QdBenchOptions *options, QdJob *job, GError **error)
{
  QdBench bench = { *options, job, proof };
  QdBenchOptions opencl = *options;
  gboolean done = find_backends (&bench, error);
  const gboolean needs_own_run =
      bench.is_available[QD_BACKEND_OPENCL] && bench.is_available[QD_BACKEND_CUDA];

  bench.is_available[QD_BACKEND_OPENCL] &= !needs_own_run;
  done = done && run_in_c_locale (&bench, error);
  g_clear_pointer (&bench.input_job, qd_job_unref);

  opencl.only.backend = QD_BACKEND_OPENCL;
  return done && (!needs_own_run || qd_bench_run (proof, &opencl, job, error));
}

gboolean
qd_bench_run_case (const char *name,
                   const QdBenchCase *test,
                   const QdBenchOptions *options,
                   QdJob *job,
                   GError **error)
{
  QdBench bench = { *options, job, &(QdProof){ test->workload->name, test->workload->program } };
  const gboolean done =
      find_backends (&bench, error) && qd_bench_measure (&bench, name, test, error);

  g_clear_pointer (&bench.input_job, qd_job_unref);
  return done;
}

gboolean
qd_bench_has_backend (QdBench *bench, QdBackend backend)
{
  return bench->is_available[backend];
}

void
qd_bench_add_row (QdBench *bench, const char *name, const QdBenchRow *row)
{
  g_autofree char *full_name =
      g_strconcat (name, bench->options.is_pageable ? QD_PAGEABLE_SUFFIX : "", NULL);
  G_GNUC_UNUSED g_auto (QdLocale) plain = uselocale (LC_GLOBAL_LOCALE); /* for the listener */
  QdBenchRow named = *row;

  named.workload = (char *) bench->proof->name;
  named.name = full_name;
  named.timing.is_on_gpu |= row->backend > QD_BACKEND_OPENMP
                            && bench->options.only.device == QD_PARAM_UNSET && has_gpu ();
  bench->options.report (&named, bench->options.data);
}

typedef struct
{
  QdBench *bench;
  const char *name;
  const QdBenchCase *test;
  gpointer reference;
} Measurement;

/* Threads that have slept may all wake on one core, and be slow until the system spreads them out.
 * Waits for 20 fast barriers in a row. */
static void
warm_up_threads (int threads)
{
  const double end_ms = qd_now_ms () + MAX_THREAD_WARM_UP_MS;

  for (int n_fast = 0; n_fast < 20 && qd_now_ms () < end_ms;)
    {
      const double start_ms = qd_now_ms ();

#pragma omp parallel num_threads(threads)
      {
#pragma omp barrier
      } n_fast = qd_now_ms () - start_ms < 0.5 ? n_fast + 1 : 0;
    }
}

/* In a run of its own, because noting the times costs a little. */
static GArray *
trace (const Measurement *measurement,
       QdBackend backend,
       int threads,
       QdJobOptions options,
       GError **error)
{
  const QdBenchCase *test = measurement->test;
  g_autoptr (QdJob) job = NULL;
  QdTiming timing;
  gpointer result;

  options.queue_flags |= QD_QUEUE_TRACED;
  job = new_job (measurement->bench, backend, threads, &options);
  result = qd_workload_run (test->workload, test->source, test->params, job, &(QdRepeat){ TRUE, 1 },
                            &timing, error);
  if (result == NULL)
    return NULL;
  test->workload->result_unref (result);
  return qd_job_dup_timeline (job);
}

/* For a case that the device leaves to the CPU: its row would be mislabelled. */
static gboolean
skip_rung (const Measurement *measurement, QdBackend backend)
{
  qd_job_warn (measurement->bench->job,
               _ ("Some cases do not suit the %s device, and have no row for it."),
               qd_backend_get_label (backend));
  return TRUE;
}

static gboolean
is_unsuited (const Measurement *measurement, QdJob *job)
{
  g_autoptr (GError) problem = NULL;

  if (qd_workload_set_up (measurement->test->workload, measurement->test->params, job, &problem))
    return qd_job_get_backend (job) == QD_BACKEND_HYBRID && qd_job_get_device (job, 0) == NULL;
  return g_error_matches (problem, QD_ERROR, QD_ERROR_UNSUITED)
         || qd_question_get_answers (problem) != NULL;
}

static gboolean
measure_rung (const Measurement *measurement, QdBackend backend, int threads, GError **error)
{
  QdBench *bench = measurement->bench;
  const QdBenchCase *test = measurement->test;
  const double budget_ms = bench->options.is_quick ? 60 : 250;
  const QdJobOptions options = {
    .queue_flags = test->is_resident ? 0 : QD_QUEUE_COLD,
    .estimate_after_ms = backend == QD_BACKEND_SCALAR ? 4 * budget_ms : 0,
    .is_pageable = bench->options.is_pageable,
    .is_unusual = !(test->rungs & QD_RUNG_ALL_THREADS) && backend != QD_BACKEND_HYBRID,
  };
  const QdRepeat repeat = bench->options.runs > 0 ? (QdRepeat){ TRUE, bench->options.runs }
                                                  : (QdRepeat){ TRUE, MAX_RUNS, budget_ms };
  g_autoptr (QdJob) job = new_job (bench, backend, threads, &options);
  QdBenchRow row = { .backend = backend,
                     .threads = qd_job_get_threads (job),
                     .bytes = test->bytes };
  gpointer result;

  if (!bench->is_available[backend])
    return TRUE;
  if (is_unsuited (measurement, job))
    return skip_rung (measurement, backend);

  if (row.threads > 1 && backend != QD_BACKEND_OPENCL && backend != QD_BACKEND_CUDA)
    warm_up_threads (row.threads);
  result = qd_workload_run (test->workload, test->source, test->params, job, &repeat, &row.timing,
                            error);
  if (result == NULL)
    return FALSE;
  if (!row.timing.is_estimate)
    row.agrees =
        test->workload->agree (result, measurement->reference) ? QD_AGREEMENT_YES : QD_AGREEMENT_NO;
  test->workload->result_unref (result);
  if (backend != QD_BACKEND_AUTO && qd_job_was_declined (job))
    return skip_rung (measurement, backend);

  if (test->is_traced && backend > QD_BACKEND_SCALAR && threads == bench->options.only.threads
      && (row.timeline = trace (measurement, backend, threads, options, error)) == NULL)
    return FALSE;
  qd_bench_add_row (bench, measurement->name, &row);
  g_clear_pointer (&row.timeline, g_array_unref);
  return TRUE;
}

static gboolean
measure_threads (const Measurement *measurement, GError **error)
{
  const QdRungs rungs = measurement->test->rungs;
  const QdTarget all = { QD_BACKEND_OPENMP, QD_PARAM_UNSET,
                         measurement->bench->options.only.threads };
  const int most = qd_target_get_threads (&all);

  for (int threads = 1; threads < most; threads *= 2)
    if (rungs & (threads == 1 ? QD_RUNG_ONE_THREAD : QD_RUNG_SOME_THREADS)
        && !measure_rung (measurement, QD_BACKEND_OPENMP, threads, error))
      return FALSE;
  return !(rungs & (QD_RUNG_ALL_THREADS | (most == 1 ? QD_RUNG_ONE_THREAD : 0)))
         || measure_rung (measurement, QD_BACKEND_OPENMP, all.threads, error);
}

static gboolean
measure_ladder (const Measurement *measurement, GError **error)
{
  const QdRungs rungs = measurement->test->rungs;
  const int threads = measurement->bench->options.only.threads;

  return (!(rungs & QD_RUNG_SCALAR) || measure_rung (measurement, QD_BACKEND_SCALAR, 1, error))
         && measure_threads (measurement, error)
         && (!(rungs & QD_RUNG_DEVICES)
             || (measure_rung (measurement, QD_BACKEND_OPENCL, threads, error)
                 && measure_rung (measurement, QD_BACKEND_CUDA, threads, error)))
         && (!(rungs & QD_RUNG_HYBRID)
             || measure_rung (measurement, QD_BACKEND_HYBRID, threads, error))
         && (!(rungs & QD_RUNG_ALL_THREADS && rungs & QD_RUNG_DEVICES)
             || measure_rung (measurement, QD_BACKEND_AUTO, threads, error));
}

static gboolean
has_rungs (QdBench *bench, QdRungs rungs)
{
  const gboolean *available = bench->is_available;

  return (rungs & QD_RUNG_SCALAR && available[QD_BACKEND_SCALAR])
         || (rungs & (QD_RUNG_ONE_THREAD | QD_RUNG_SOME_THREADS | QD_RUNG_ALL_THREADS)
             && available[QD_BACKEND_OPENMP])
         || (rungs & QD_RUNG_DEVICES
             && (available[QD_BACKEND_OPENCL] || available[QD_BACKEND_CUDA]))
         || (rungs & QD_RUNG_HYBRID && available[QD_BACKEND_HYBRID]);
}

gboolean
qd_bench_measure (QdBench *bench, const char *name, const QdBenchCase *given, GError **error)
{
  QdBenchCase adjusted = *given;
  const QdBenchCase *test = &adjusted;
  g_autoptr (QdJob) job = new_job (bench, QD_BACKEND_OPENMP, QD_PARAM_UNSET, NULL);
  Measurement measurement = { bench, name, test };
  QdTiming timing;
  gboolean done;

  if (bench->options.adjust != NULL)
    bench->options.adjust (bench->proof->name, name, &adjusted);
  if (!qd_bench_wants (bench, name) || !has_rungs (bench, test->rungs))
    return TRUE;

  measurement.reference =
      qd_workload_run (test->workload, test->source, test->params, job, QD_ONCE, &timing, error);
  if (measurement.reference == NULL)
    return FALSE;
  done = measure_ladder (&measurement, error);
  test->workload->result_unref (measurement.reference);
  return done;
}
