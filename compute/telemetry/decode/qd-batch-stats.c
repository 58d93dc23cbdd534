#include "qd-batch-stats.h"

#include "qd-memory-guard.h"

/* Enough of a capture's start to tell a counter from a measurement. */
#define COUNTER_TEST_BYTES (512 << 10)
/* A packet this far behind the latest time is out of order, as in a recorder's playback. */
#define MAX_LAG_SECONDS 60

void
qd_batch_stats_free (gpointer data)
{
  QdBatchStats *stats = data;

  g_array_unref (stats->columns);
  g_array_unref (stats->alarm_runs);
  g_free (stats);
}

static gboolean
is_real (const QdColumnOp *op)
{
  return qd_column_get_encoding (op) == QD_ENCODING_IEEE_754;
}

static void
add_column (QdSummary *total,
            const QdTelemetryDsp *dsp,
            const QdColumnOp *op,
            const guint64 *column,
            gsize n)
{
  if (is_real (op))
    {
      const QdRealSummary *old = &total->reals, part = dsp->summarize_reals (column, n);

      total->reals = (QdRealSummary){ old->count + part.count, MIN (old->min, part.min),
                                      MAX (old->max, part.max), old->sum + part.sum };
    }
  else
    {
      const QdIntegerSummary *old = &total->integers,
                             part = op->bits < 32 ? dsp->summarize_narrow (column, n)
                                                  : dsp->summarize_integers (
                                                      column, n, qd_column_get_shift (op));

      total->integers =
          (QdIntegerSummary){ MIN (old->min, part.min), MAX (old->max, part.max),
                              old->high_sum + part.high_sum, old->low_sum + part.low_sum };
    }
}

static guint
count_decreases (const QdLayout *layout, guint index, const guint64 *column, gsize n)
{
  guint count = 0;

  for (gsize i = 1; i < n; i++)
    count += qd_layout_read_number (layout, index, column[i])
             < qd_layout_read_number (layout, index, column[i - 1]);
  return count;
}

static void
summarize (QdBatchStats *stats, const QdPacketBatch *batch, const QdTelemetryDsp *dsp)
{
  g_array_set_size (stats->columns, batch->n_columns + 1);
  for (guint use = 0; use < batch->n_uses; use++)
    {
      const QdLayout *layout = batch->uses[use].layout;
      QdColumnStats *columns = qd_batch_stats_get_columns (batch, use);

      for (guint i = 0; i < layout->ops->len; i++)
        columns[i] = is_real (qd_layout_get_op (layout, i))
                         ? (QdColumnStats){ .summary.reals = { 0, INFINITY, -INFINITY } }
                         : (QdColumnStats){ .summary.integers = { G_MAXINT64, G_MININT64 } };
    }
  for (guint b = 0; b < batch->n_blocks; b++)
    {
      const QdLayout *layout = batch->uses[batch->block_uses[b]].layout;
      const gsize n = batch->blocks[b].n_packets;
      const guint64 *column = batch->values + batch->blocks[b].first_value;
      QdColumnStats *columns = qd_batch_stats_get_columns (batch, batch->block_uses[b]);

      for (guint i = 0; i < layout->ops->len; i++, column += n)
        {
          add_column (&columns[i].summary, dsp, qd_layout_get_op (layout, i), column, n);
          if (batch->runs[0].file_offset < COUNTER_TEST_BYTES && columns[i].n_decreases < 2)
            columns[i].n_decreases += count_decreases (layout, i, column, n);
        }
    }
}

static gboolean
has_alarm (const QdAlarm *alarm, const QdLayout *layout, const QdColumnStats *columns, guint column)
{
  const QdColumnOp *op = qd_layout_get_op (layout, column);
  const QdSummary *summary = &columns[column].summary;
  const QdInteger shift = qd_column_get_shift (op);

  if (is_real (op))
    return qd_alarm_check_range (alarm, summary->reals.min, summary->reals.max) > 0;
  return qd_alarm_check_range (alarm, summary->integers.min + shift, summary->integers.max + shift)
         > 0;
}

static gboolean
may_be_in_alarm (const QdLayoutUse *use, const QdPacketField *field, const QdColumnStats *columns)
{
  const QdLayout *layout = use->layout;
  const QdAlarm *alarm = field->alarm;

  return field->condition != QD_ALARM_NONE || has_alarm (alarm, layout, columns, field->column)
         || (is_real (qd_layout_get_op (layout, field->column))
             && columns[field->column].summary.reals.count < use->n_packets)
         || (alarm->of_raw != NULL && has_alarm (alarm->of_raw, layout, columns, field->raw_column))
         || (field->change_column > 0
             && has_alarm (alarm->of_change, layout, columns, field->change_column));
}

/* A field whose values have to be checked one by one. The layouts of one APID share a parameter's
 * streak of values in alarm. */
typedef struct
{
  guint field, streak;
} CheckedField;

/* Parameters that leave their limits are numbered from 1, under this key. */
static gpointer
get_streak_key (const QdLayout *layout, const QdPacketField *field)
{
  return GSIZE_TO_POINTER (GPOINTER_TO_SIZE (field->parameter) * QD_N_APIDS + layout->apid);
}

static GArray *
list_checked_fields (GHashTable *streaks, const QdLayout *layout)
{
  GArray *checked = g_array_new (FALSE, FALSE, sizeof (CheckedField));

  for (guint i = 0; i < layout->fields->len; i++)
    {
      const QdPacketField *field = qd_layout_get_field (layout, i);
      const guint streak =
          field->alarm != NULL
              ? GPOINTER_TO_UINT (g_hash_table_lookup (streaks, get_streak_key (layout, field)))
              : 0;

      if (streak > 0)
        g_array_append_val (checked, ((CheckedField){ i, streak }));
    }
  return checked;
}

typedef struct
{
  guint last_run; /* plus 1 */
  guint length;   /* of values in alarm */
} Streak;

static void
check_packet (GArray *runs,
              const QdPacketBatch *batch,
              guint index,
              const GArray *checked,
              Streak *streaks)
{
  const QdPacket packet = qd_packet_batch_get_packet (batch, index);

  for (guint i = 0; i < checked->len; i++)
    {
      const CheckedField *entry = &g_array_index (checked, CheckedField, i);
      const QdPacketField *field = qd_layout_get_field (packet.layout, entry->field);
      const double value = qd_packet_get_number (&packet, field->column);
      const QdAlarmLevel level = qd_packet_get_alarm_level (&packet, field);
      Streak *streak = &streaks[entry->streak];

      /* Any of a streak's first values may be the one that sets off the alarm, so each starts a
       * run. */
      streak->length = level != QD_ALARM_NONE ? streak->length + 1 : 0;
      if (streak->last_run > 0
          && g_array_index (runs, QdAlarmRun, streak->last_run - 1).level == level
          && (streak->length == 0 || streak->length > field->alarm->min_violations))
        g_array_index (runs, QdAlarmRun, streak->last_run - 1).count++;
      else
        streak->last_run =
            g_array_append_val (runs, ((QdAlarmRun){ batch->block_uses[batch->packets[index].block],
                                                     entry->field, index, 1, level, value }))
                ->len;
    }
}

/* For most parameters the extremes show that no value is in alarm. */
static gboolean
check_limits (QdBatchStats *stats, const QdPacketBatch *batch)
{
  g_autoptr (GHashTable) streaks = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) checked = NULL;
  g_autofree Streak *states = NULL;

  g_array_set_size (stats->alarm_runs, 0);
  for (guint use = 0; use < batch->n_uses; use++)
    for (guint i = 0; i < batch->uses[use].layout->fields->len; i++)
      {
        const QdLayout *layout = batch->uses[use].layout;
        const QdPacketField *field = qd_layout_get_field (layout, i);

        if (field->alarm != NULL
            && may_be_in_alarm (&batch->uses[use], field, qd_batch_stats_get_columns (batch, use))
            && !g_hash_table_contains (streaks, get_streak_key (layout, field)))
          g_hash_table_insert (streaks, get_streak_key (layout, field),
                               GUINT_TO_POINTER (g_hash_table_size (streaks) + 1));
      }
  if (g_hash_table_size (streaks) == 0)
    return TRUE;

  checked = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  states = g_new0 (Streak, g_hash_table_size (streaks) + 1);
  for (guint use = 0; use < batch->n_uses; use++)
    g_ptr_array_add (checked, list_checked_fields (streaks, batch->uses[use].layout));
  for (guint i = 0; i < batch->n_packets; i++)
    {
      const GArray *own = checked->pdata[batch->block_uses[batch->packets[i].block]];

      if (!qd_memory_guard_grow (&stats->granted_runs,
                                 ((gsize) stats->alarm_runs->len + own->len) * sizeof (QdAlarmRun),
                                 NULL))
        return FALSE;
      check_packet (stats->alarm_runs, batch, i, own, states);
    }
  return TRUE;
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

void
qd_batch_stats_compute (gpointer unused, QdPacketBatch *batch, QdCpuLevel level)
{
  QdBatchStats *stats = batch->result;

  if (stats == NULL)
    {
      stats = batch->result = g_new0 (QdBatchStats, 1);
      stats->columns = g_array_new (FALSE, FALSE, sizeof (QdColumnStats));
      stats->alarm_runs = g_array_new (FALSE, FALSE, sizeof (QdAlarmRun));
    }
  /* Checking a column's limits takes about as much again. */
  batch->lacks_memory |= !qd_memory_guard_grow (
      &stats->granted_columns, 2 * batch->n_columns * sizeof (QdColumnStats), NULL);
  if (batch->lacks_memory)
    return;
  summarize (stats, batch, qd_telemetry_dsp (level));
  batch->lacks_memory = !check_limits (stats, batch);
  stats->times = measure_times ((QdTimeStats){ 0 }, batch, qd_packet_batch_get_time);
  stats->frame_times =
      isnan (batch->runs[0].frame_time) && isnan (batch->runs[batch->n_runs - 1].frame_time)
          ? (QdTimeStats){ 0 }
          : measure_times ((QdTimeStats){ 0 }, batch, qd_packet_batch_get_frame_time);
}
