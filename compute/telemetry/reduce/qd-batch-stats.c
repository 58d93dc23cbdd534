#include "qd-batch-stats.h"

#include "qd-memory-guard.h"

/* Enough of a capture's start to tell a counter from a measurement. */
#define COUNTER_TEST_BYTES (512 << 10)
#define ENOUGH_DECREASES 2
/* A packet this far behind the latest time is out of order, as in a recorder's playback. */
#define MAX_LAG_SECONDS 60

void
qd_batch_stats_free (gpointer data)
{
  QdBatchStats *stats = data;

  g_free (stats->decreases);
  g_clear_pointer (&stats->alarms, g_array_unref);
  g_free (stats);
}

gboolean
qd_batch_stats_counts_decreases (const QdPacketBatch *batch)
{
  return batch->runs[0].file_offset < COUNTER_TEST_BYTES;
}

/* @counts has one for each column. */
static void
count_decreases (const QdBlockReader *reader, guint8 *counts)
{
  for (guint i = 0; i < reader->block->n_ops; i++)
    {
      const guint encoding = qd_column_get_encoding (qd_layout_get_op (reader->layout, i));
      const guint64 *column;

      if (counts[i] == ENOUGH_DECREASES)
        continue;
      column = qd_block_reader_read (reader, i);
      for (guint row = 1; counts[i] < ENOUGH_DECREASES && row < reader->block->n_packets; row++)
        counts[i] += qd_value_to_double (column[row], encoding)
                     < qd_value_to_double (column[row - 1], encoding);
    }
}

/* In the kernels' order. */
static QdSummary
summarize_reals (const guint64 *column, guint n, QdColumnOp op)
{
  QdSummary summary = qd_summary_new (op);

  for (guint part = 0; part < QD_SUM_PARTS; part++)
    {
      double sum = 0;

      for (guint row = part; row < n; row += QD_SUM_PARTS)
        qd_real_summary_add (&summary.reals, &sum, qd_bits_to_double (column[row]));
      summary.reals.sum += sum;
    }
  return summary;
}

/* The kernels summed up the raw values of these columns. */
static void
summarize_formulas (const QdBlockReader *reader, QdSummary *summaries, gboolean is_first_block)
{
  for (guint i = 0; i < reader->layout->formulas->len; i++)
    {
      const guint column = g_array_index (reader->layout->formulas, QdColumnFormula, i).column;
      const QdColumnOp op = *qd_layout_get_op (reader->layout, column);
      const guint64 *values = qd_block_reader_read (reader, column);

      if (is_first_block)
        summaries[column] = qd_summary_new (op);
      qd_summary_merge (&summaries[column], summarize_reals (values, reader->block->n_packets, op),
                        op);
    }
}

static void
finish_block (QdBlockReader *reader, guint block)
{
  QdPacketBatch *batch = reader->batch;
  const QdBatchStats *stats = batch->result;
  const QdLayoutUse *use = &batch->uses[batch->block_uses[block]];

  qd_block_reader_open (reader, block);
  summarize_formulas (reader, qd_batch_stats_get_summaries (batch, batch->block_uses[block]),
                      reader->block->first_packet == use->first_offset);
  for (guint i = 0; i < use->layout->n_time_parts; i++)
    qd_block_reader_read (reader, use->layout->time_columns[i]);
  qd_packet_batch_set_times (batch, block, reader->values);
  if (stats->decreases != NULL)
    count_decreases (reader, stats->decreases + use->first_column);
}

static inline QdTimeStats
measure_times (QdTimeStats times, const QdPacketBatch *batch, QdTimeFunc get_time)
{
  for (guint i = 0; i < batch->n_packets; i++)
    {
      const double time = get_time (batch, i);

      if (!isfinite (time))
        continue;
      if (times.count++ == 0)
        times.first = times.earliest = times.latest = time;
      times.last = time;
      if (G_LIKELY (time >= times.latest))
        {
          times.longest_step = MAX (times.longest_step, time - times.latest);
          times.latest = time;
          continue;
        }
      times.longest_step_back = MAX (times.longest_step_back, times.latest - time);
      times.n_lagging += time < times.latest - MAX_LAG_SECONDS;
      times.longest_step = MAX (times.longest_step, times.earliest - time);
      times.earliest = MIN (times.earliest, time);
    }
  return times;
}

/* Returns FALSE if the batch reaches back too far for its own statistics to tell what it adds. */
static gboolean
merge_time_stats (QdTimeStats *times, const QdTimeStats *next)
{
  if (times->count == 0)
    *times = *next;
  else if (next->count == 0)
    return TRUE;
  else if (next->earliest < MAX (times->earliest, times->latest - MAX_LAG_SECONDS)
           || (next->longest_step > times->longest_step
               && (next->earliest < next->first || next->first < times->latest)))
    return FALSE;
  else
    {
      times->count += next->count;
      times->n_lagging += next->n_lagging;
      times->longest_step =
          fmax (MAX (times->longest_step, next->longest_step), next->first - times->latest);
      times->latest = MAX (times->latest, next->latest);
    }
  return TRUE;
}

void
qd_time_stats_add (QdTimeStats *times, QdTimeStats *frame_times, const QdPacketBatch *batch)
{
  const QdBatchStats *stats = batch->result;

  if (!merge_time_stats (times, &stats->times))
    *times = measure_times (*times, batch, qd_packet_batch_get_time);
  if (!merge_time_stats (frame_times, &stats->frame_times))
    *frame_times = measure_times (*frame_times, batch, qd_packet_batch_get_frame_time);
}

gboolean
qd_batch_stats_finish (QdBlockReader *reader,
                       const QdReduction *arrays,
                       const QdPacketGroup *groups)
{
  QdPacketBatch *batch = reader->batch;
  QdBatchStats *stats;

  if (batch->result == NULL)
    batch->result = g_new0 (QdBatchStats, 1);
  stats = batch->result;
  stats->arrays = arrays;
  stats->groups = groups;
  g_clear_pointer (&stats->decreases, g_free);
  if (qd_batch_stats_counts_decreases (batch))
    {
      if (!qd_memory_guard_charge (batch->n_columns, NULL))
        return FALSE;
      stats->decreases = g_malloc0 (batch->n_columns);
    }
  for (guint i = 0; i < batch->n_blocks; i++)
    finish_block (reader, i);
  qd_packet_batch_drop_stray_times (batch);
  stats->times = measure_times ((QdTimeStats){ 0 }, batch, qd_packet_batch_get_time);
  stats->frame_times =
      isnan (batch->runs[0].frame_time) && isnan (batch->runs[batch->n_runs - 1].frame_time)
          ? (QdTimeStats){ 0 }
          : measure_times ((QdTimeStats){ 0 }, batch, qd_packet_batch_get_frame_time);
  return TRUE;
}
