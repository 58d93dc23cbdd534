/* A batch's state, as those who watch it see it. */

#include "qd-batch-private.h"

QdBatch *
qd_batch_new (QdJob *job)
{
  QdBatch *batch = g_new0 (QdBatch, 1);

  batch->job = qd_job_ref (job);
  g_mutex_init (&batch->lock);
  return batch;
}

void
qd_batch_free (QdBatch *batch)
{
  qd_job_unref (batch->job);
  g_mutex_clear (&batch->lock);
  g_free (batch);
}

QdJob *
qd_batch_get_job (QdBatch *batch)
{
  return batch->job;
}

static void
merge_bins (QdMeter *meter)
{
  for (guint i = 0; i < QD_BATCH_BINS; i++)
    meter->bins[i] = 2 * i < QD_BATCH_BINS ? meter->bins[2 * i] + meter->bins[2 * i + 1] : 0;
}

static void
record (const QdBatchStatus *status, QdMeter *meter, double now, double level)
{
  const double width = status->bin_width;

  meter->busy += level * (now - status->elapsed);
  for (guint i = status->elapsed / width; i < QD_BATCH_BINS && i * width < now; i++)
    meter->bins[i] += level * (MIN (now, (i + 1) * width) - MAX (status->elapsed, i * width));
}

double
qd_batch_advance (QdBatch *batch)
{
  QdBatchStatus *status = &batch->status;
  const double now = (qd_now_ms () - batch->start_ms) / 1000;

  while (now >= QD_BATCH_BINS * status->bin_width)
    {
      for (guint i = 0; i < status->n_lanes; i++)
        merge_bins (&status->lanes[i].meter);
      merge_bins (&status->reading);
      merge_bins (&status->writing);
      status->bin_width *= 2;
    }

  for (guint i = 0; i < status->n_lanes; i++)
    record (status, &status->lanes[i].meter, now, batch->engines[i].n_computing > 0);
  record (status, &status->reading, now, batch->n_reading > 0);
  record (status, &status->writing, now,
          batch->is_appending ? 1 : (double) batch->n_writing / batch->n_writers);
  if (batch->is_appending || batch->n_writing > 0)
    status->writing_seconds += now - status->elapsed;
  return status->elapsed = now;
}

void
qd_batch_get_status (QdBatch *batch, QdBatchStatus *status)
{
  QD_LOCK_SCOPE (&batch->lock);

  if (batch->status.is_running)
    qd_batch_advance (batch);
  *status = batch->status;

  /* The plan knows nothing of reading and writing, so the pace so far is the better guide. */
  if (status->is_running)
    status->left = status->n_done > 0
                       ? status->elapsed * (status->n_tasks - status->n_done) / status->n_done
                       : status->forecasts[status->policy];
}

void
qd_batch_get_timing (QdBatch *batch, QdTiming *timing)
{
  QD_LOCK_SCOPE (&batch->lock);
  const QdBatchStatus *status = &batch->status;
  const QdBatchLane *leader = status->lanes;
  const double total_ms = 1000 * status->elapsed;
  guint n_computed = 0;

  *timing = (QdTiming){ .setup_ms = batch->setup_ms,
                        .upload_ms = batch->phase_ms[QD_PHASE_UPLOAD],
                        .kernel_ms = batch->phase_ms[QD_PHASE_KERNEL],
                        .download_ms = batch->phase_ms[QD_PHASE_DOWNLOAD],
                        .host_ms = 1000 * (status->reading.busy + status->writing.busy),
                        .total_ms = total_ms,
                        .is_on_gpu = batch->has_used_gpu,
                        .n_runs = 1,
                        .fastest_ms = total_ms,
                        .slowest_ms = total_ms };
  for (const QdBatchLane *lane = status->lanes; lane < status->lanes + status->n_lanes; lane++)
    {
      n_computed += lane->n_done;
      if (lane->n_done > leader->n_done)
        leader = lane;
    }
  for (const QdBatchLane *lane = status->lanes; lane < status->lanes + status->n_lanes; lane++)
    qd_timing_add_lane (timing, lane->device,
                        n_computed > 0 ? (double) lane->n_done / n_computed : lane == leader,
                        1000 * lane->meter.busy);
  timing->backend = qd_job_get_backend (batch->job) == QD_BACKEND_AUTO
                        ? leader->backend
                        : qd_job_get_backend (batch->job);
}
