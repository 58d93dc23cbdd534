#include "qd-reducer.h"

#include "qd-memory-guard.h"
#include "qd-reduction.h"

/* The table starts afresh at this many columns and layouts. */
#define MAX_TABLE_ITEMS (1 << 20)
/* The batches of one run have about so many columns in their blocks, at most. */
#define MAX_PARTIALS_AT_ONCE (1 << 20)
#define FINISHING_NS_PER_PACKET 5
#define FINISHING_NS_PER_COLUMN 20
#define FORMULA_NS 30

/* A layout's place in the table. */
typedef struct
{
  guint first_op, n_checked;
  double packet_ns;
} Entry;

#define BYTES_PER_ENTRY 64

struct _QdReducer
{
  const QdDictionary *dictionary;
  QdDecoder *decoder;
  QdJob *job;

  /* The table of the layouts met so far. */
  GArray *ops, *checks, *limits;
  GHashTable *entries; /* by the layout's id */
  guint64 stamp;
  gsize granted; /* by the memory guard */

  QdPacketBatch *batches;
  GArray *parts; /* QdReductionPart, for each batch */
  GByteArray *is_finished;
  QdJobBuffer offsets, groups, summaries, alarms;
  QdReductionWork work;
  gsize block_bytes; /* room for the values of any block */
  double finishing_ns;
};

QdReducer *
qd_reducer_new (const QdDictionary *dictionary, QdDecoder *decoder, QdJob *job)
{
  QdReducer *reducer = g_new (QdReducer, 1);

  *reducer = (QdReducer){
    dictionary,
    decoder,
    job,
    .ops = g_array_new (FALSE, FALSE, sizeof (QdColumnOp)),
    .checks = g_array_new (FALSE, FALSE, sizeof (QdColumnCheck)),
    /* Reserving gives even an empty array an address. */
    .limits = g_array_sized_new (FALSE, FALSE, sizeof (QdLimits), 1),
    .entries = g_hash_table_new_full (NULL, NULL, NULL, g_free),
    .parts = g_array_new (FALSE, FALSE, sizeof (QdReductionPart)),
    .is_finished = g_byte_array_new (),
  };
  return reducer;
}

void
qd_reducer_free (QdReducer *reducer)
{
  g_array_unref (reducer->ops);
  g_array_unref (reducer->checks);
  g_array_unref (reducer->limits);
  g_hash_table_unref (reducer->entries);
  g_array_unref (reducer->parts);
  g_byte_array_unref (reducer->is_finished);
  qd_memory_free (reducer->offsets.memory);
  qd_memory_free (reducer->groups.memory);
  qd_memory_free (reducer->summaries.memory);
  qd_memory_free (reducer->alarms.memory);
  g_free (reducer);
}

static gboolean
has_room (QdReducer *reducer, gsize n_more_ops, GError **error)
{
  return qd_memory_guard_grow (&reducer->granted,
                               (reducer->ops->len + n_more_ops)
                                       * (sizeof (QdColumnOp) + sizeof (QdColumnCheck))
                                   + reducer->limits->len * sizeof (QdLimits)
                                   + (gsize) g_hash_table_size (reducer->entries) * BYTES_PER_ENTRY,
                               error);
}

static const Entry *
find_entry (QdReducer *reducer, const QdLayout *layout, GError **error)
{
  const QdColumnOp *ops = (const QdColumnOp *) layout->ops->data;
  Entry *entry = g_hash_table_lookup (reducer->entries, GSIZE_TO_POINTER (layout->id));

  if (entry != NULL || !has_room (reducer, layout->ops->len, error))
    return entry;
  entry = g_new (Entry, 1);
  *entry = (Entry){ reducer->ops->len, 0, qd_reduction_estimate_ns (ops, layout->ops->len) };
  g_hash_table_insert (reducer->entries, GSIZE_TO_POINTER (layout->id), entry);
  reducer->stamp = qd_stamp_new ();
  g_array_append_vals (reducer->ops, ops, layout->ops->len);
  g_array_set_size (reducer->checks, reducer->ops->len);
  for (guint i = entry->first_op; i < reducer->ops->len; i++)
    g_array_index (reducer->checks, QdColumnCheck, i) = (QdColumnCheck){ QD_UNCHECKED };
  for (guint i = 0; i < layout->fields->len; i++)
    {
      const QdPacketField *field = qd_layout_get_field (layout, i);

      if (!qd_field_has_plain_limits (field, layout))
        continue;
      if (!has_room (reducer, 0, error))
        return NULL;
      g_array_index (reducer->checks, QdColumnCheck, entry->first_op + field->column) =
          (QdColumnCheck){ entry->n_checked++, reducer->limits->len, field->alarm->n_limits,
                           qd_alarm_count_excused (field->alarm) };
      g_array_append_vals (reducer->limits, field->alarm->limits, field->alarm->n_limits);
    }
  return entry;
}

static void
trim_table (QdReducer *reducer)
{
  if (reducer->ops->len + g_hash_table_size (reducer->entries) <= MAX_TABLE_ITEMS)
    return;
  g_array_set_size (reducer->ops, 0);
  g_array_set_size (reducer->limits, 0);
  g_hash_table_remove_all (reducer->entries);
}

/* Adds the batch's uses as groups at @end, and moves that on. */
static gboolean
gather_batch (QdReducer *reducer, const QdPacketBatch *batch, QdReductionPart *end, GError **error)
{
  if (batch->n_values > G_MAXINT32 / sizeof (guint64))
    return qd_fail (error, QD_ERROR_MEMORY,
                    _ ("The dictionary makes too many values of each packet."));
  memcpy ((guint32 *) reducer->offsets.memory + end->packet, batch->offsets,
          batch->n_packets * sizeof (guint32));
  for (const QdLayoutUse *use = batch->uses; use < batch->uses + batch->n_uses; use++)
    {
      const Entry *entry = find_entry (reducer, use->layout, error);
      const gsize n_ops = use->layout->ops->len;
      QdPacketGroup *group = (QdPacketGroup *) reducer->groups.memory + end->group;

      if (entry == NULL)
        return FALSE;
      *group =
          qd_reduction_add_group (end, use->n_packets, entry->first_op, n_ops, entry->n_checked);
      reducer->work.cpu_ns += entry->packet_ns * use->n_packets;
      reducer->finishing_ns += (double) FORMULA_NS * use->layout->formulas->len * use->n_packets;
      reducer->block_bytes = MAX (reducer->block_bytes, MIN (use->n_packets, QD_BLOCK_PACKETS)
                                                            * n_ops * sizeof (guint64));
    }
  reducer->finishing_ns += (double) FINISHING_NS_PER_PACKET * batch->n_packets
                           + (double) FINISHING_NS_PER_COLUMN * batch->n_columns
                           + (qd_batch_stats_counts_decreases (batch) ? batch->n_values : 0);
  end->byte += batch->n_bytes;
  return TRUE;
}

/* Puts the batches into the single arrays that the kernels take. */
static gboolean
gather (QdReducer *reducer, gsize n_batches, GError **error)
{
  const GArray *numbers = reducer->dictionary->numbers;
  QdReductionWork *work = &reducer->work;
  QdJob *job = reducer->job;
  QdReductionPart end = { 0 };
  gsize n_packets = 0, n_uses = 0;

  for (gsize i = 0; i < n_batches; i++)
    {
      n_packets += reducer->batches[i].n_packets;
      n_uses += reducer->batches[i].n_uses;
    }
  if (!qd_job_buffer_reserve (&reducer->offsets, n_packets * sizeof (guint32), job, error)
      || !qd_job_buffer_reserve (&reducer->groups, n_uses * sizeof (QdPacketGroup), job, error))
    return FALSE;

  trim_table (reducer);
  *work = (QdReductionWork){ 0 };
  reducer->finishing_ns = 0;
  g_array_append_val (g_array_set_size (reducer->parts, 0), end);
  for (; work->n_parts < n_batches && end.partial < MAX_PARTIALS_AT_ONCE; work->n_parts++)
    if (gather_batch (reducer, &reducer->batches[work->n_parts], &end, error))
      g_array_append_val (reducer->parts, end);
    else
      return FALSE;
  if (!qd_job_buffer_reserve (&reducer->summaries, end.summary * sizeof (QdSummary), job, error)
      || !qd_job_buffer_reserve (&reducer->alarms, end.alarm * sizeof (QdAlarmSummary), job, error))
    return FALSE;

  work->arrays = (QdReduction){ reducer->batches[0].bytes,
                                reducer->offsets.memory,
                                (const QdColumnOp *) reducer->ops->data,
                                (const QdColumnCheck *) reducer->checks->data,
                                (const QdLimits *) reducer->limits->data,
                                (const double *) numbers->data,
                                reducer->summaries.memory,
                                reducer->alarms.memory };
  work->groups = reducer->groups.memory;
  work->parts = (const QdReductionPart *) reducer->parts->data;
  work->n_ops = reducer->ops->len;
  work->n_limits = reducer->limits->len;
  work->n_numbers = numbers->len;
  work->ops_stamp = reducer->stamp;
  work->numbers_stamp = reducer->dictionary->stamp;
  return TRUE;
}

static void
finish_batch (gpointer data, QdCpuLevel level, gsize index, gpointer scratch)
{
  const QdReducer *reducer = data;
  const QdReductionWork *work = &reducer->work;
  QdBlockReader reader = { &reducer->batches[index], qd_telemetry_dsp (level), scratch };

  reducer->is_finished->data[index] = TRUE;
  if (reader.batch->n_packets > 0)
    reader.batch->lacks_memory =
        !qd_batch_stats_finish (&reader, &work->arrays, work->groups + work->parts[index].group)
        || !qd_batch_alarms_find (&reader);
}

static void
finish_downloaded (gpointer data, QdCpuLevel level, QdRange tile, gpointer scratch)
{
  const QdReducer *reducer = data;

  if (!reducer->is_finished->data[tile.first])
    finish_batch (data, level, tile.first, scratch);
}

static void
read_ahead (gpointer reducer)
{
  qd_decoder_read_ahead (((QdReducer *) reducer)->decoder);
}

gsize
qd_reducer_run (QdReducer *reducer, QdPacketBatch *batches, gsize n_batches, GError **error)
{
  QdReductionWork *work = &reducer->work;

  reducer->batches = batches;
  if (!gather (reducer, n_batches, error))
    return 0;
  memset (g_byte_array_set_size (reducer->is_finished, work->n_parts)->data, FALSE, work->n_parts);
  work->finish = finish_batch;
  work->data = reducer;
  work->scratch_bytes = reducer->block_bytes;
  /* Where the job chooses, the CPU may be at work too, and the device's time must be its own. */
  if (work->n_parts == n_batches && !qd_job_may_choose (reducer->job))
    work->meanwhile = read_ahead;
  if (!qd_reduction_work_run (work, reducer->job, error))
    return 0;
  if (memchr (reducer->is_finished->data, FALSE, work->n_parts) != NULL
      && !qd_host_loop_run (&(QdLoop){ finish_downloaded, 1, reducer->block_bytes }, work->n_parts,
                            reducer->finishing_ns, reducer, reducer->job, error))
    return 0;
  for (gsize i = 0; i < work->n_parts; i++)
    if (batches[i].lacks_memory)
      return qd_memory_guard_fail (error);
  return work->n_parts;
}

gboolean
qd_reducer_visit_alarms (QdReducer *reducer,
                         QdPacketBatch *batch,
                         QdAlarmFunc func,
                         gpointer data,
                         GError **error)
{
  qd_automemory guint64 *values = qd_memory_new (reducer->block_bytes, NULL, error);
  QdBlockReader reader = { batch, qd_telemetry_dsp (qd_job_get_cpu_level (reducer->job)), values };

  return values != NULL
         && (qd_batch_alarms_visit (&reader, func, data) || qd_memory_guard_fail (error));
}
