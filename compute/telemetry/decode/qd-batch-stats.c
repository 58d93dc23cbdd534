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
  g_array_unref (stats->first_columns);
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
start_columns (QdBatchStats *stats, const QdPacketBatch *batch)
{
  guint n_columns = 0;

  g_array_set_size (stats->first_columns, batch->n_uses);
  for (guint use = 0; use < batch->n_uses; n_columns += batch->uses[use++].layout->ops->len)
    g_array_index (stats->first_columns, guint, use) = n_columns;
  g_array_set_size (stats->columns, n_columns + 1);
  for (guint use = 0; use < batch->n_uses; use++)
    {
      const QdLayout *layout = batch->uses[use].layout;
      QdColumnStats *columns = qd_batch_stats_get_columns (stats, use);

      for (guint i = 0; i < layout->ops->len; i++)
        columns[i] = is_real (qd_layout_get_op (layout, i))
                         ? (QdColumnStats){ .summary.reals = { 0, INFINITY, -INFINITY } }
                         : (QdColumnStats){ .summary.integers = { G_MAXINT64, G_MININT64 } };
    }
}

static void
summarize (QdBatchStats *stats, const QdPacketBatch *batch, const QdTelemetryDsp *dsp)
{
  start_columns (stats, batch);
  for (guint b = 0; b < batch->n_blocks; b++)
    {
      const QdLayout *layout = qd_packet_batch_get_layout (batch, b);
      const gsize n = batch->blocks[b].n_packets;
      const guint64 *column = batch->values + batch->blocks[b].first_value;
      QdColumnStats *columns = qd_batch_stats_get_columns (stats, batch->block_uses[b]);

      for (guint i = 0; i < layout->ops->len; i++, column += n)
        {
          add_column (&columns[i].summary, dsp, qd_layout_get_op (layout, i), column, n);
          if (batch->runs[0].file_offset < COUNTER_TEST_BYTES && columns[i].n_decreases < 2)
            columns[i].n_decreases += count_decreases (layout, i, column, n);
        }
    }
}

static gboolean
range_has_alarm (const QdAlarm *alarm,
                 const QdLayout *layout,
                 const QdColumnStats *columns,
                 guint column)
{
  const QdColumnOp *op = qd_layout_get_op (layout, column);
  const QdSummary *summary = &columns[column].summary;

  if (is_real (op))
    return qd_alarm_overlaps (alarm, summary->reals.min, summary->reals.max);
  return qd_alarm_overlaps (alarm, summary->integers.min + qd_column_get_shift (op),
                            summary->integers.max + qd_column_get_shift (op));
}

static gboolean
may_be_in_alarm (const QdLayoutUse *use, const QdPacketField *field, const QdColumnStats *columns)
{
  const QdLayout *layout = use->layout;
  const QdAlarm *alarm = field->alarm;

  return field->condition != QD_ALARM_NONE
         || range_has_alarm (alarm, layout, columns, field->column)
         || (is_real (qd_layout_get_op (layout, field->column))
             && columns[field->column].summary.reals.count < use->n_packets)
         || (alarm->of_raw != NULL
             && range_has_alarm (alarm->of_raw, layout, columns, field->raw_column))
         || (field->change_column > 0
             && range_has_alarm (alarm->of_change, layout, columns, field->change_column));
}

/* A field of one use whose values have to be checked one by one. Uses of one APID share the watch
 * on a parameter. */
typedef struct
{
  guint field, watch;
} CheckedField;

/* Numbers the parameters that leave their limits, from 1, by APID and parameter. */
static guint
find_streak (GHashTable *watches,
             const QdLayout *layout,
             const QdPacketField *field,
             gboolean may_add)
{
  gpointer key = GSIZE_TO_POINTER (GPOINTER_TO_SIZE (field->parameter) * QD_N_APIDS + layout->apid);

  if (may_add && !g_hash_table_contains (watches, key))
    g_hash_table_insert (watches, key, GUINT_TO_POINTER (g_hash_table_size (watches) + 1));
  return GPOINTER_TO_UINT (g_hash_table_lookup (watches, key));
}

static GArray *
list_checked_fields (GHashTable *watches, const QdLayout *layout)
{
  GArray *suspects = g_array_new (FALSE, FALSE, sizeof (CheckedField));

  for (guint i = 0; i < layout->fields->len; i++)
    {
      const QdPacketField *field = &g_array_index (layout->fields, QdPacketField, i);
      const CheckedField suspect = { i, field->alarm != NULL
                                            ? find_streak (watches, layout, field, FALSE)
                                            : 0 };

      if (suspect.watch > 0)
        g_array_append_val (suspects, suspect);
    }
  return suspects;
}

typedef struct
{
  guint last_run; /* plus 1 */
  guint streak;   /* of values in alarm */
} Streak;

static void
check_packet (GArray *runs,
              const QdPacketBatch *batch,
              guint index,
              const GArray *suspects,
              Streak *watches)
{
  const QdPacket packet = qd_packet_batch_get_packet (batch, index);

  for (guint i = 0; i < suspects->len; i++)
    {
      const CheckedField *suspect = &g_array_index (suspects, CheckedField, i);
      const QdPacketField *field =
          &g_array_index (packet.layout->fields, QdPacketField, suspect->field);
      const double value = qd_packet_get_number (&packet, field->column);
      const QdAlarmLevel level = qd_packet_get_alarm_level (&packet, field);
      Streak *watch = &watches[suspect->watch];

      /* Any of a streak's first values may be the one that sets off the alarm, so each starts a
       * run. */
      watch->streak = level != QD_ALARM_NONE ? watch->streak + 1 : 0;
      if (watch->last_run > 0
          && g_array_index (runs, QdAlarmRun, watch->last_run - 1).level == level
          && (watch->streak == 0 || watch->streak > field->alarm->min_violations))
        g_array_index (runs, QdAlarmRun, watch->last_run - 1).count++;
      else
        watch->last_run =
            g_array_append_val (runs, ((QdAlarmRun){ batch->block_uses[batch->packets[index].block],
                                                     suspect->field, index, 1, level, value }))
                ->len;
    }
}

/* The extremes clear most parameters without another look at their values. */
static gboolean
check_limits (QdBatchStats *stats, const QdPacketBatch *batch)
{
  g_autoptr (GHashTable) watches = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) suspects = NULL;
  g_autofree Streak *states = NULL;

  g_array_set_size (stats->alarm_runs, 0);
  for (guint use = 0; use < batch->n_uses; use++)
    for (guint i = 0; i < batch->uses[use].layout->fields->len; i++)
      {
        const QdLayout *layout = batch->uses[use].layout;
        const QdPacketField *field = &g_array_index (layout->fields, QdPacketField, i);

        if (field->alarm != NULL
            && may_be_in_alarm (&batch->uses[use], field, qd_batch_stats_get_columns (stats, use)))
          find_streak (watches, layout, field, TRUE);
      }
  if (g_hash_table_size (watches) == 0)
    return TRUE;

  suspects = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  states = g_new0 (Streak, g_hash_table_size (watches) + 1);
  for (guint use = 0; use < batch->n_uses; use++)
    g_ptr_array_add (suspects, list_checked_fields (watches, batch->uses[use].layout));
  for (guint i = 0; i < batch->n_packets; i++)
    {
      const GArray *own = suspects->pdata[batch->block_uses[batch->packets[i].block]];

      if (!qd_memory_guard_grow (&stats->granted_runs,
                                 ((gsize) stats->alarm_runs->len + own->len) * sizeof (QdAlarmRun)))
        return FALSE;
      check_packet (stats->alarm_runs, batch, i, own, states);
    }
  return TRUE;
}

static inline QdTimeStats
measure_times (QdTimeStats survey,
               const QdPacketBatch *batch,
               double (*get_time) (const QdPacketBatch *batch, guint index))
{
  for (guint i = 0; i < batch->n_packets; i++)
    {
      const double time = get_time (batch, i);

      if (!isfinite (time))
        continue;
      if (survey.count++ == 0)
        survey.first = survey.earliest = survey.latest = time;
      survey.last = time;
      if (G_LIKELY (time >= survey.latest))
        {
          survey.longest_step = MAX (survey.longest_step, time - survey.latest);
          survey.latest = time;
          continue;
        }
      survey.longest_step_back = MAX (survey.longest_step_back, survey.latest - time);
      survey.n_lagging += time < survey.latest - MAX_LAG_SECONDS;
      survey.longest_step = MAX (survey.longest_step, survey.earliest - time);
      survey.earliest = MIN (survey.earliest, time);
    }
  return survey;
}

/* Returns FALSE if the batch reaches back too far for its own survey to tell what it adds. */
static gboolean
merge_time_stats (QdTimeStats *survey, const QdTimeStats *next)
{
  if (survey->count == 0)
    *survey = *next;
  else if (next->count == 0)
    return TRUE;
  else if (next->earliest < MAX (survey->earliest, survey->latest - MAX_LAG_SECONDS)
           || (next->longest_step > survey->longest_step
               && (next->earliest < next->first || next->first < survey->latest)))
    return FALSE;
  else
    {
      survey->count += next->count;
      survey->n_lagging += next->n_lagging;
      survey->longest_step =
          fmax (MAX (survey->longest_step, next->longest_step), next->first - survey->latest);
      survey->latest = MAX (survey->latest, next->latest);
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
      stats->first_columns = g_array_new (FALSE, FALSE, sizeof (guint));
      stats->alarm_runs = g_array_new (FALSE, FALSE, sizeof (QdAlarmRun));
    }
  /* Watching a column's limits takes about as much again. */
  batch->lacks_memory |= !qd_memory_guard_grow (
      &stats->granted_columns, 2 * qd_packet_batch_count_columns (batch) * sizeof (QdColumnStats));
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
