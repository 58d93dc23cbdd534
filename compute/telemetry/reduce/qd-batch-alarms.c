#include "qd-batch-alarms.h"

#include "qd-memory-guard.h"

/* Each layout's limits are copied for the kernels, and a list of states can have very many. */
#define MAX_PLAIN_LIMITS 16

gboolean
qd_field_has_plain_limits (const QdPacketField *field, const QdLayout *layout)
{
  return field->alarm != NULL && field->alarm->n_limits <= MAX_PLAIN_LIMITS
         && field->alarm->of_raw == NULL && field->change_column == 0
         && field->condition == QD_ALARM_NONE
         && qd_layout_get_op (layout, field->column)->curve.kind != QD_CURVE_FORMULA;
}

static gboolean
column_may_alarm (const QdPacketBatch *batch, guint use, guint column, const QdAlarm *alarm)
{
  return qd_summary_may_alarm (
      qd_batch_stats_get_summaries (batch, use)[column], batch->uses[use].n_packets,
      *qd_layout_get_op (batch->uses[use].layout, column), alarm->limits, alarm->n_limits);
}

/* For most fields the extremes show that no value is in alarm. */
static gboolean
field_may_alarm (const QdPacketBatch *batch, guint use, const QdPacketField *field)
{
  const QdAlarm *alarm = field->alarm;

  return field->condition != QD_ALARM_NONE || column_may_alarm (batch, use, field->column, alarm)
         || (alarm->of_raw != NULL
             && column_may_alarm (batch, use, field->raw_column, alarm->of_raw))
         || (field->change_column > 0
             && column_may_alarm (batch, use, field->change_column, alarm->of_change));
}

/* A field with an alarm, in the packets of one use. */
typedef struct
{
  guint use;
  const QdPacketField *field;
  guint series;
} Place;

/* The layouts of one APID share a parameter's streak, and so do its samples in one packet. */
static void
append_places (GArray *places,
               const QdPacketBatch *batch,
               const QdSeriesAlarms *series,
               guint index)
{
  const QdLayoutUse *own = &batch->uses[series->use];
  const QdParameter *parameter = qd_layout_get_field (own->layout, series->field)->parameter;
  const gboolean is_alone = own->n_packets == batch->tallies[own->tally].n_packets;

  for (guint use = is_alone ? series->use : 0; use < (is_alone ? series->use + 1 : batch->n_uses);
       use++)
    {
      const QdPacketField *field = batch->uses[use].tally == own->tally
                                       ? qd_layout_find_field (batch->uses[use].layout, parameter)
                                       : NULL;

      for (; field != NULL; field = field->earlier > 0 ? field - field->earlier : NULL)
        if (field->alarm != NULL)
          g_array_append_val (places, ((Place){ use, field, index }));
    }
}

static int
compare_places (gconstpointer a, gconstpointer b)
{
  const Place *x = a, *y = b;

  return x->use != y->use ? (int) x->use - (int) y->use : (int) (x->field - y->field);
}

/* The levels of one place's values in one block. */
typedef struct
{
  const Place *place;
  guint8 levels[QD_BLOCK_PACKETS];
} Levels;

static void
find_levels (const QdBlockReader *reader, Levels *levels)
{
  const QdPacketField *field = levels->place->field;
  const gsize n = reader->block->n_packets;

  qd_block_reader_read (reader, field->column);
  if (field->alarm->of_raw != NULL)
    qd_block_reader_read (reader, field->raw_column);
  if (field->change_column > 0)
    qd_block_reader_read (reader, field->change_column);
  for (gsize row = 0; row < n; row++)
    levels->levels[row] = qd_packet_get_alarm_level (
        &(QdPacket){ reader->layout, .values = reader->values + row, .stride = n }, field);
}

typedef struct
{
  GArray *places;      /* by use, then by field */
  guint *place_starts; /* for each use, and then their end */
  GArray *levels;      /* by block */
  guint *level_starts; /* for each block */
  gsize granted;       /* by the memory guard */
} Visit;

static gboolean
list_places (Visit *visit, const QdPacketBatch *batch)
{
  const GArray *alarms = ((const QdBatchStats *) batch->result)->alarms;

  for (guint i = 0; i < alarms->len; i++)
    {
      if (!qd_memory_guard_grow (&visit->granted, visit->places->len * sizeof (Place), NULL))
        return FALSE;
      if (g_array_index (alarms, QdSeriesAlarms, i).is_wanted)
        append_places (visit->places, batch, &g_array_index (alarms, QdSeriesAlarms, i), i);
    }
  g_array_sort (visit->places, compare_places);
  for (guint i = 0; i < visit->places->len; i++)
    visit->place_starts[g_array_index (visit->places, Place, i).use + 1]++;
  for (guint use = 0; use < batch->n_uses; use++)
    visit->place_starts[use + 1] += visit->place_starts[use];
  return TRUE;
}

static gboolean
list_levels (Visit *visit, QdBlockReader *reader, guint block)
{
  const QdPacketBatch *batch = reader->batch;
  QdBatchStats *stats = batch->result;
  const guint use = batch->block_uses[block];
  const guint bit =
      (batch->blocks[block].first_packet - batch->uses[use].first_offset) / QD_BLOCK_PACKETS % 64;

  for (guint i = visit->place_starts[use]; i < visit->place_starts[use + 1]; i++)
    {
      Levels levels = { &g_array_index (visit->places, Place, i) };

      if (!(g_array_index (stats->alarms, QdSeriesAlarms, levels.place->series).summary.busy_blocks
                >> bit
            & 1))
        continue;
      if (!qd_memory_guard_grow (&stats->granted_levels, visit->levels->len * sizeof levels, NULL))
        return FALSE;
      if (visit->levels->len == visit->level_starts[block])
        qd_block_reader_open (reader, block);
      find_levels (reader, &levels);
      g_array_append_val (visit->levels, levels);
    }
  visit->level_starts[block + 1] = visit->levels->len;
  return TRUE;
}

gboolean
qd_batch_alarms_visit (QdBlockReader *reader, QdAlarmFunc func, gpointer data)
{
  const QdPacketBatch *batch = reader->batch;
  const GArray *alarms = ((const QdBatchStats *) batch->result)->alarms;
  g_autoptr (GArray) places = g_array_new (FALSE, FALSE, sizeof (Place));
  g_autoptr (GArray) all_levels = g_array_new (FALSE, FALSE, sizeof (Levels));
  g_autofree guint *place_starts = g_new0 (guint, batch->n_uses + 1);
  g_autofree guint *level_starts = g_new0 (guint, batch->n_blocks + 1);
  Visit visit = { places, place_starts, all_levels, level_starts };

  if (!list_places (&visit, batch))
    return FALSE;
  for (guint block = 0; block < batch->n_blocks; block++)
    if (!list_levels (&visit, reader, block))
      return FALSE;
  for (guint packet = 0; packet < batch->n_packets; packet++)
    {
      const QdPacketRecord *record = &batch->packets[packet];

      for (guint i = level_starts[record->block]; i < level_starts[record->block + 1]; i++)
        {
          const Levels *levels = &g_array_index (all_levels, Levels, i);

          func (data, &g_array_index (alarms, QdSeriesAlarms, levels->place->series), packet,
                levels->place->field, levels->levels[record->row]);
        }
    }
  return TRUE;
}

static void
add_to_summary (gpointer unused,
                QdSeriesAlarms *series,
                guint packet,
                const QdPacketField *field,
                QdAlarmLevel level)
{
  qd_alarm_summary_add (&series->summary, &(guint8){ level }, 1,
                        qd_alarm_count_excused (field->alarm));
}

/* It is wanted if the host has to make its summary. @places is scratch. */
static QdSeriesAlarms
describe_series (const QdPacketBatch *batch, guint use, guint index, GArray *places)
{
  const QdPacketField *field = qd_layout_get_field (batch->uses[use].layout, index);
  const QdAlarmSummary *checked = qd_batch_stats_get_checked (batch, use, field->column);
  QdSeriesAlarms series = { use, index, qd_alarm_count_excused (field->alarm), .is_regular = TRUE };

  append_places (g_array_set_size (places, 0), batch, &series, 0);
  for (guint i = 0; i < places->len; i++)
    series.is_regular &=
        qd_alarm_count_excused (g_array_index (places, Place, i).field->alarm) == series.n_excused;
  series.is_wanted = checked == NULL || places->len > 1;
  series.summary = series.is_wanted ? (QdAlarmSummary){ .busy_blocks = G_MAXUINT64 } : *checked;
  return series;
}

gboolean
qd_batch_alarms_find (QdBlockReader *reader)
{
  const QdPacketBatch *batch = reader->batch;
  QdBatchStats *stats = batch->result;
  g_autoptr (GHashTable) listed = g_hash_table_new (NULL, NULL);
  g_autoptr (GArray) places = g_array_new (FALSE, FALSE, sizeof (Place));
  gboolean needs_host = FALSE;

  if (stats->alarms == NULL)
    stats->alarms = g_array_new (FALSE, FALSE, sizeof (QdSeriesAlarms));
  g_array_set_size (stats->alarms, 0);
  for (guint use = 0; use < batch->n_uses; use++)
    for (guint i = 0; i < batch->uses[use].layout->fields->len; i++)
      {
        const QdLayout *layout = batch->uses[use].layout;
        const QdPacketField *field = qd_layout_get_field (layout, i);
        QdSeriesAlarms series;

        if (field->alarm == NULL || !field_may_alarm (batch, use, field)
            || !g_hash_table_add (
                listed,
                GSIZE_TO_POINTER (GPOINTER_TO_SIZE (field->parameter) * QD_N_APIDS + layout->apid)))
          continue;
        if (!qd_memory_guard_grow (&stats->granted_alarms, stats->alarms->len * sizeof series,
                                   NULL))
          return FALSE;
        series = describe_series (batch, use, i, places);
        needs_host |= series.is_wanted;
        g_array_append_val (stats->alarms, series);
      }
  return !needs_host || qd_batch_alarms_visit (reader, add_to_summary, NULL);
}
