/* The OpenMP loop that every workload's CPU code runs in. */

#include "qd-job-private.h"

#include <omp.h>

/* Less work than this is not worth waking other threads for. */
#define MIN_PARALLEL_NS 20e3

/* A step near the golden section of @n that visits every tile, so that any prefix is spread evenly.
 */
static gsize
scattering_step (gsize n)
{
  for (gsize step = n * 0.618 + 1;; step++)
    {
      gsize a = step, b = n;

      while (b > 0)
        {
          const gsize rest = a % b;

          a = b;
          b = rest;
        }
      if (a == 1)
        return step;
    }
}

gboolean
qd_cpu_lane_loop (QdCpuLane *lane, const QdLoop *loop, gpointer data, QdRange range, GError **error)
{
  QdJob *job = lane->job;
  const QdCpuLevel level = qd_job_get_cpu_level (job);
  const gsize n_tiles = qd_div_up (range.count, loop->tile_units);
  /* All or one, because OpenMP ends threads when a team shrinks and has to start them again. */
  const int threads = lane->work->cpu_ns < MIN_PARALLEL_NS || n_tiles < 2 ? 1 : lane->threads;
  const gsize scratch_bytes = qd_div_up (loop->scratch_bytes, 64) * 64;
  const double budget_ms =
      lane->work->may_estimate ? job->options.estimate_after_ms * loop->weight : 0;
  const gsize step = budget_ms > 0 ? scattering_step (n_tiles) : 1;
  qd_automemory guint8 *scratch =
      qd_memory_new (MIN (n_tiles, (gsize) threads) * scratch_bytes, NULL, error);
  const double start_ms = qd_now_ms ();
  atomic_size_t next = 0;

  if (scratch == NULL)
    return FALSE;

#pragma omp parallel num_threads(threads) if (threads > 1)
  {
    const double joined_ms = qd_now_ms ();

    while (!g_cancellable_is_cancelled (job->cancellable)
           && (budget_ms == 0 || next == 0 || qd_now_ms () - start_ms < budget_ms))
      {
        const gsize turn = next++;
        const gsize first = turn * step % MAX (n_tiles, 1) * loop->tile_units;

        if (turn >= n_tiles)
          break;
        loop->body (data, level,
                    (QdRange){ range.first + first, MIN (loop->tile_units, range.count - first) },
                    scratch
                        + (n_tiles < (gsize) threads ? turn : (gsize) omp_get_thread_num ())
                              * scratch_bytes);
        qd_job_add_progress (job, lane->progress * loop->weight / n_tiles);
      }
    if (lane->work->run_device != NULL)
      qd_job_trace_thread (job, omp_get_thread_num (), joined_ms);
  }

  if (qd_job_check_cancelled (job, error))
    return FALSE;
  if (next < n_tiles)
    job->skipped_ms += (qd_now_ms () - start_ms) * (n_tiles - next) / next;
  return TRUE;
}
