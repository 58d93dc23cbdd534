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

typedef struct
{
  QdCpuLane *lane;
  const QdLoop *loop;
  gpointer data;
  QdRange range;
  gsize n_tiles, step, scratch_bytes;
  int threads;
  guint8 *scratch;
  double start_ms, budget_ms;
  atomic_size_t next;
} Tiling;

/* What each thread does. */
static void
take_tiles (gpointer data)
{
  Tiling *self = data;
  QdJob *job = self->lane->job;
  const QdLoop *loop = self->loop;
  const QdCpuLevel level = qd_job_get_cpu_level (job);
  const gsize thread = omp_get_thread_num ();
  const double joined_ms = qd_now_ms ();

  while (!g_cancellable_is_cancelled (job->cancellable)
         && (self->budget_ms == 0 || self->next == 0
             || qd_now_ms () - self->start_ms < self->budget_ms))
    {
      const gsize turn = self->next++;
      const gsize first = turn * self->step % MAX (self->n_tiles, 1) * loop->tile_units;

      if (turn >= self->n_tiles)
        break;
      loop->body (
          self->data, level,
          (QdRange){ self->range.first + first, MIN (loop->tile_units, self->range.count - first) },
          self->scratch
              + (self->n_tiles < (gsize) self->threads ? turn : thread) * self->scratch_bytes);
      qd_job_add_progress (job, self->lane->progress * loop->weight / self->n_tiles);
    }
  if (self->lane->work->run_device != NULL)
    qd_job_trace_thread (job, thread, joined_ms);
}

gboolean
qd_cpu_lane_loop (QdCpuLane *lane, const QdLoop *loop, gpointer data, QdRange range, GError **error)
{
  QdJob *job = lane->job;
  const gsize n_tiles = qd_div_up (range.count, loop->tile_units);
  /* All or one, because OpenMP ends threads when a team shrinks and has to start them again. */
  const int threads = lane->work->cpu_ns < MIN_PARALLEL_NS || n_tiles < 2 ? 1 : lane->threads;
  const gsize scratch_bytes = qd_div_up (loop->scratch_bytes, 64) * 64;
  const double budget_ms =
      lane->work->may_estimate ? job->options.estimate_after_ms * loop->weight : 0;
  qd_automemory guint8 *scratch =
      qd_memory_new (MIN (n_tiles, (gsize) threads) * scratch_bytes, NULL, error);
  Tiling tiling = { lane,          loop,     data,
                    range,         n_tiles,  budget_ms > 0 ? scattering_step (n_tiles) : 1,
                    scratch_bytes, threads,  scratch,
                    qd_now_ms (),  budget_ms };

  if (scratch == NULL)
    return FALSE;

  if (lane->team != NULL && threads > 1)
    qd_team_share (lane->team, &(QdTeamTask){ take_tiles, &tiling });
  else
    {
#pragma omp parallel num_threads(threads) if (threads > 1)
      take_tiles (&tiling);
    }

  if (qd_job_check_cancelled (job, error))
    return FALSE;
  if (tiling.next < n_tiles)
    job->skipped_ms += (qd_now_ms () - tiling.start_ms) * (n_tiles - tiling.next) / tiling.next;
  return TRUE;
}
