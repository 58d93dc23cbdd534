#include "qd-extractor.h"

#include "qd-extraction.h"
#include "qd-memory-guard.h"

#include <omp.h>

/* The device's parameter table starts afresh at this size. */
#define MAX_TABLE_OPS (1 << 20)

struct _QdExtractor
{
  const QdDictionary *dictionary;
  QdBatchVisitor visitor;
  QdJob *job;
  GPtrArray *scratch; /* a GArray of values for each thread */

  QdPacketBatch *batches;
  gsize n_batches;
  double cpu_ns;
  GArray *parts; /* QdPartStart */
  QdJobBuffer values;

  GMutex lock; /* guards the rest: the batches as a device takes them */
  gboolean is_gathered;
  QdExtractionWork work;
  QdJobBuffer offsets, blocks;
  GArray *table;         /* the ops of every layout met so far */
  GHashTable *first_ops; /* by layout: its place in the table, plus 1 */
  gsize granted;         /* by the memory guard, for the table */
};

QdExtractor *
qd_extractor_new (const QdDictionary *dictionary, const QdBatchVisitor *visitor, QdJob *job)
{
  QdExtractor *extractor = g_new0 (QdExtractor, 1);

  *extractor = (QdExtractor){
    dictionary,
    *visitor,
    job,
    .scratch = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref),
    .parts = g_array_new (FALSE, FALSE, sizeof (QdPartStart)),
    .table = g_array_new (FALSE, FALSE, sizeof (QdColumnOp)),
    .first_ops = g_hash_table_new_full (NULL, NULL, (GDestroyNotify) qd_layout_unref, NULL),
  };
  for (int i = 0; i < qd_job_get_threads (job); i++)
    g_ptr_array_add (extractor->scratch, g_array_new (FALSE, FALSE, sizeof (guint64)));
  g_mutex_init (&extractor->lock);
  return extractor;
}

void
qd_extractor_free (QdExtractor *extractor)
{
  g_ptr_array_unref (extractor->scratch);
  g_array_unref (extractor->parts);
  g_array_unref (extractor->table);
  g_hash_table_unref (extractor->first_ops);
  qd_memory_free (extractor->values.memory);
  qd_memory_free (extractor->offsets.memory);
  qd_memory_free (extractor->blocks.memory);
  g_mutex_clear (&extractor->lock);
  g_free (extractor);
}

static const QdPartStart *
get_part (const QdExtractor *extractor, gsize index)
{
  return &g_array_index (extractor->parts, QdPartStart, index);
}

static guint64 *
get_kept_values (const QdExtractor *extractor, gsize index)
{
  return (guint64 *) extractor->values.memory + get_part (extractor, index)->value;
}

static void
visit (QdExtractor *extractor, gsize index)
{
  qd_packet_batch_finish_values (&extractor->batches[index]);
  if (extractor->visitor.visit != NULL)
    extractor->visitor.visit (extractor->visitor.data, &extractor->batches[index]);
}

static void
extract_batch (QdExtractor *extractor, gsize index, QdCpuLevel level)
{
  QdPacketBatch *batch = &extractor->batches[index];
  GArray *scratch = extractor->scratch->pdata[omp_get_thread_num ()];

  if (!extractor->visitor.keeps_values && batch->n_values >= scratch->len
      && !qd_memory_guard_charge (2 * batch->n_values * sizeof (guint64), NULL))
    {
      batch->lacks_memory = TRUE;
      return;
    }
  batch->values =
      extractor->visitor.keeps_values
          ? get_kept_values (extractor, index)
          : (guint64 *) g_array_set_size (scratch, MAX (scratch->len, batch->n_values + 1))->data;
  for (guint i = 0; i < batch->n_blocks; i++)
    qd_telemetry_dsp (level)->extract_block (
        &(QdExtraction){ batch->bytes, batch->offsets,
                         (const QdColumnOp *) batch->uses[batch->block_uses[i]].layout->ops->data,
                         (const double *) extractor->dictionary->numbers->data, batch->values },
        &batch->blocks[i]);
  visit (extractor, index);
}

static void
extract_tile (gpointer data, QdCpuLevel level, QdRange tile, gpointer unused)
{
  for (gsize i = tile.first; i < tile.first + tile.count; i++)
    extract_batch (data, i, level);
}

static gboolean
extract_on_cpu (gpointer data, QdCpuLane *lane, QdRange range, GError **error)
{
  const QdExtractor *extractor = data;

  return qd_cpu_lane_loop (
      lane,
      &(QdLoop){ extract_tile, qd_choose_tile (1, range.count, extractor->cpu_ns), .weight = 1 },
      data, range, error);
}

static guint32
find_in_table (QdExtractor *extractor, QdLayout *layout)
{
  guint place = GPOINTER_TO_UINT (g_hash_table_lookup (extractor->first_ops, layout));

  if (place == 0)
    {
      place = extractor->table->len + 1;
      g_hash_table_insert (extractor->first_ops, g_atomic_rc_box_acquire (layout),
                           GUINT_TO_POINTER (place));
      g_array_append_vals (extractor->table, layout->ops->data, layout->ops->len);
      extractor->work.ops_stamp = qd_stamp_new ();
    }
  return place - 1;
}

static void
gather_batch (QdExtractor *extractor, const QdPacketBatch *batch, QdPartStart start)
{
  guint32 *offsets = (guint32 *) extractor->offsets.memory + start.packet;
  QdPacketBlock *blocks = (QdPacketBlock *) extractor->blocks.memory + start.block;

#pragma omp simd
  for (guint i = 0; i < batch->n_packets; i++)
    offsets[i] = start.byte + batch->offsets[i];
  for (guint i = 0; i < batch->n_blocks; i++)
    {
      blocks[i] = batch->blocks[i];
      blocks[i].first_packet += start.packet;
      blocks[i].first_value += start.value;
      blocks[i].first_op = find_in_table (extractor, batch->uses[batch->block_uses[i]].layout);
    }
}

/* Puts the batches into single arrays. Only a device needs that. */
static gboolean
gather (QdExtractor *extractor, GError **error)
{
  QD_LOCK_SCOPE (&extractor->lock);
  const QdPartStart *all = get_part (extractor, extractor->n_batches);
  const GArray *numbers = extractor->dictionary->numbers;
  QdExtractionWork *work = &extractor->work;

  if (extractor->is_gathered)
    return TRUE;
  if (!qd_job_buffer_reserve (&extractor->values, all->value * sizeof (guint64), extractor->job,
                              error)
      || !qd_job_buffer_reserve (&extractor->offsets, all->packet * sizeof (guint32),
                                 extractor->job, error)
      || !qd_job_buffer_reserve (&extractor->blocks, all->block * sizeof (QdPacketBlock),
                                 extractor->job, error))
    return FALSE;
  if (extractor->table->len > MAX_TABLE_OPS)
    {
      g_array_set_size (extractor->table, 0);
      g_hash_table_remove_all (extractor->first_ops);
    }
  for (gsize i = 0; i < extractor->n_batches; i++)
    {
      if (!qd_memory_guard_grow (&extractor->granted,
                                 (extractor->table->len + extractor->batches[i].n_columns)
                                     * sizeof (QdColumnOp),
                                 error))
        return FALSE;
      gather_batch (extractor, &extractor->batches[i], *get_part (extractor, i));
    }
  *work = (QdExtractionWork){ { extractor->batches[0].bytes, extractor->offsets.memory,
                                (const QdColumnOp *) extractor->table->data,
                                (const double *) numbers->data, extractor->values.memory },
                              extractor->blocks.memory,
                              get_part (extractor, 0),
                              extractor->n_batches,
                              extractor->table->len,
                              numbers->len,
                              work->ops_stamp,
                              extractor->dictionary->stamp };
  return extractor->is_gathered = TRUE;
}

static gboolean
extract_on_device (gpointer data, QdQueue *queue, QdRange range, GError **error)
{
  QdExtractor *extractor = data;

  return gather (extractor, error)
         && qd_extraction_run_on_device (&extractor->work, queue, range, error);
}

static void
visit_downloaded (gpointer data, QdCpuLevel level, QdRange tile, gpointer unused)
{
  QdExtractor *extractor = data;

  /* The CPU has already visited the batches that it extracted. */
  if (extractor->batches[tile.first].values != NULL || extractor->batches[tile.first].lacks_memory)
    return;
  extractor->batches[tile.first].values = get_kept_values (extractor, tile.first);
  visit (extractor, tile.first);
}

gboolean
qd_extractor_run (QdExtractor *extractor, QdPacketBatch *batches, gsize n_batches, GError **error)
{
  QdPartStart end = { 0 };
  QdWork work;

  extractor->batches = batches;
  extractor->n_batches = n_batches;
  extractor->is_gathered = FALSE;
  g_array_append_val (g_array_set_size (extractor->parts, 0), end);
  for (const QdPacketBatch *batch = batches; batch < batches + n_batches; batch++)
    {
      if (end.value + batch->n_values > G_MAXINT32 / sizeof (guint64))
        return qd_fail (error, QD_ERROR_MEMORY,
                        _ ("The dictionary makes too many values of each packet."));
      end = (QdPartStart){ end.byte + batch->n_bytes, end.packet + batch->n_packets,
                           end.block + batch->n_blocks, end.value + batch->n_values };
      g_array_append_val (extractor->parts, end);
    }

  work = qd_extraction_describe (n_batches, end.byte, end.value);
  extractor->cpu_ns = work.cpu_ns;
  work.name = "telemetry-batches";
  work.run_cpu = extract_on_cpu;
  work.run_device = extract_on_device;
  return (!extractor->visitor.keeps_values
          || qd_job_buffer_reserve (&extractor->values, end.value * sizeof (guint64),
                                    extractor->job, error))
         && qd_job_run (extractor->job, &work, extractor, error)
         && (!extractor->is_gathered
             || qd_host_loop_run (&(QdLoop){ visit_downloaded, 1 }, n_batches, work.cpu_ns,
                                  extractor, extractor->job, error));
}
