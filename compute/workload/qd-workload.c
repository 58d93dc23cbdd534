#include "qd-workload.h"

#include "qd-sidecars.h"

gboolean
qd_workload_set_up (const QdWorkload *workload, gconstpointer params, QdJob *job, GError **error)
{
  return workload->set_up != NULL ? workload->set_up (params, job, error)
                                  : qd_job_set_up (job, workload->program, error);
}

gpointer
qd_workload_load (const QdWorkload *workload,
                  const char *const *paths,
                  gconstpointer params,
                  QdJob *job,
                  GError **error)
{
  gpointer source;
  double start_ms;

  if (!qd_workload_set_up (workload, params, job, error))
    return NULL;

  start_ms = qd_now_ms ();
  source = workload->load (paths, params, job, error);
  qd_job_count_reading (job, start_ms);
  return source;
}

static gpointer
time_runs (const QdWorkload *workload,
           gpointer input,
           gconstpointer params,
           QdJob *job,
           const QdRepeat *repeat,
           QdTiming *timing,
           GError **error)
{
  g_autoptr (GArray) timings = g_array_new (FALSE, FALSE, sizeof (QdTiming));
  const double start_ms = qd_now_ms ();
  double warm_up_ms = 0;
  gpointer result = NULL;

  for (int run = repeat->warm_up ? -1 : 0; run < repeat->runs; run++)
    {
      /* Dropped first, so that the next run finds its buffers free. */
      g_clear_pointer (&result, workload->result_unref);
      qd_job_begin (job);
      result = workload->run (input, params, job, error);
      qd_job_end (job, timing);
      if (result == NULL)
        return NULL;

      if (run >= 0)
        g_array_append_val (timings, *timing);
      else
        warm_up_ms = timing->total_ms;
      if (repeat->budget_ms > 0 && qd_now_ms () - start_ms > repeat->budget_ms
          && (run >= 0 || timing->backend <= QD_BACKEND_OPENMP))
        break;
    }

  if (timings->len > 0)
    *timing = qd_timing_pick_median ((QdTiming *) timings->data, timings->len);
  timing->warm_up_ms = timings->len > 0 ? warm_up_ms : 0;
  return result;
}

gpointer
qd_workload_run (const QdWorkload *workload,
                 gpointer source,
                 gconstpointer params,
                 QdJob *job,
                 const QdRepeat *repeat,
                 QdTiming *timing,
                 GError **error)
{
  gpointer fetched, result;
  double start_ms;

  if (!qd_workload_set_up (workload, params, job, error))
    return NULL;
  if (workload->fetch == NULL)
    return time_runs (workload, source, params, job, repeat, timing, error);

  start_ms = qd_now_ms ();
  fetched = workload->fetch (source, params, job, error);
  qd_job_count_reading (job, start_ms);
  if (fetched == NULL)
    return NULL;
  result = time_runs (workload, fetched, params, job, repeat, timing, error);
  workload->fetched_unref (fetched);
  return result;
}

gboolean
qd_workload_write (const QdWorkload *workload,
                   gpointer result,
                   gconstpointer params,
                   const char *path,
                   QdJob *job,
                   GError **error)
{
  const double start_ms = qd_now_ms ();
  g_autoptr (GHashTable) sidecars = qd_sidecars_list (path);
  const gboolean done =
      workload->write (result, params, path, job, error) && qd_sidecars_remove (sidecars, error);

  qd_job_count_writing (job, start_ms);
  return done;
}
