#include "qd-packet-batch.h"

#include "qd-memory-guard.h"

#define MIN_PACKET_BYTES (QD_PACKET_HEADER_BYTES + 1)
#define SEQUENCE_BITS 14
#define MIN_BLOCKS 64
/* Where packets have one length, the header that is so many ahead is fetched in time. */
#define PREFETCHED_PACKETS 12

/* The indices by APID may be left over from an earlier batch, so they are checked before use. */
struct _QdBatchPlanner
{
  QdLayoutCache *cache;
  GHashTable *uses; /* by layout: the index plus 1 */
  guint32 uses_by_apid[QD_N_APIDS], tallies_by_apid[QD_N_APIDS];
};

QdBatchPlanner *
qd_batch_planner_new (QdLayoutContext context, guint n_threads)
{
  QdBatchPlanner *planner = g_new0 (QdBatchPlanner, 1);

  planner->cache = qd_layout_cache_new (context, n_threads);
  planner->uses = g_hash_table_new (NULL, NULL);
  return planner;
}

void
qd_batch_planner_free (QdBatchPlanner *planner)
{
  qd_layout_cache_free (planner->cache);
  g_hash_table_unref (planner->uses);
  g_free (planner);
}

static void
empty (QdPacketBatch *batch)
{
  for (guint i = 0; i < batch->n_uses; i++)
    qd_layout_unref (batch->uses[i].layout);
  batch->n_packets = batch->n_idle_packets = batch->n_blocks = batch->n_uses = batch->n_tallies = 0;
  batch->packet_bytes = batch->n_values = batch->n_columns = 0;
  batch->values = NULL;
}

void
qd_packet_batch_clear (QdPacketBatch *batch)
{
  empty (batch);
  g_free (batch->packets);
  g_free (batch->blocks);
  g_free (batch->block_uses);
  g_free (batch->uses);
  g_free (batch->tallies);
  g_free (batch->offsets);
  g_free (batch->times);
  g_clear_pointer (&batch->jumps, g_array_unref);
}

/* Sets the batch's flag where it fails, and then returns @memory as it was. */
static gpointer
resize (QdPacketBatch *batch, gpointer memory, gsize count, gsize size)
{
  gpointer larger =
      qd_memory_guard_charge (count * size, NULL) ? g_try_realloc_n (memory, count, size) : NULL;

  batch->lacks_memory |= larger == NULL;
  return larger != NULL ? larger : memory;
}

/* Each packet may need a new block, a new layout use and a new APID tally. */
G_GNUC_NO_INLINE static gboolean
reserve_blocks (QdPacketBatch *batch)
{
  const gsize count = MAX (2 * batch->max_blocks, MIN_BLOCKS);

  batch->blocks = resize (batch, batch->blocks, count, sizeof *batch->blocks);
  batch->block_uses = resize (batch, batch->block_uses, count, sizeof *batch->block_uses);
  batch->uses = resize (batch, batch->uses, count, sizeof *batch->uses);
  batch->tallies = resize (batch, batch->tallies, MIN (count, QD_N_APIDS), sizeof *batch->tallies);
  batch->max_blocks = batch->lacks_memory ? batch->max_blocks : count;
  return !batch->lacks_memory;
}

/* Reserves for the shortest possible packets. Pages that are never touched cost nothing. */
static gboolean
reserve_packets (QdPacketBatch *batch)
{
  gsize count = 1;

  for (guint i = 0; i < batch->n_runs; i++)
    count += batch->sequenced != NULL ? 1 : batch->runs[i].size / MIN_PACKET_BYTES;
  if (count > batch->max_packets)
    {
      batch->packets = resize (batch, batch->packets, count + count / 8, sizeof *batch->packets);
      batch->max_packets = batch->lacks_memory ? batch->max_packets : count + count / 8;
    }
  return !batch->lacks_memory;
}

static gboolean
reserve_order (QdPacketBatch *batch)
{
  const gsize count = batch->n_packets + batch->n_packets / 8 + 1;

  if (batch->n_packets >= batch->max_ordered)
    {
      batch->offsets = resize (batch, batch->offsets, count, sizeof *batch->offsets);
      batch->times = resize (batch, batch->times, count, sizeof *batch->times);
      /* Any packet may have brought a jump. */
      batch->lacks_memory |= !qd_memory_guard_charge (2 * count * sizeof (QdSequenceJump), NULL);
      batch->max_ordered = batch->lacks_memory ? batch->max_ordered : count;
    }
  return !batch->lacks_memory;
}

static void
open_block (QdPacketBatch *batch, QdLayoutUse *use)
{
  use->last_block = batch->n_blocks++;
  batch->blocks[use->last_block] = (QdPacketBlock){ .n_ops = use->layout->ops->len };
  batch->block_uses[use->last_block] = use - batch->uses;
}

static guint
find_tally (QdPacketBatch *batch, QdBatchPlanner *planner, guint apid, guint sequence)
{
  guint32 *index = &planner->tallies_by_apid[apid];

  if (*index >= batch->n_tallies || batch->tallies[*index].apid != apid)
    batch->tallies[ *index = batch->n_tallies++] =
        (QdApidTally){ apid, 0, batch->n_packets, sequence, sequence - 1 };
  return *index;
}

G_GNUC_NO_INLINE static guint
find_use (QdPacketBatch *batch, QdBatchPlanner *planner, QdLayout *layout, guint sequence)
{
  const guint known = GPOINTER_TO_UINT (g_hash_table_lookup (planner->uses, layout));
  QdLayoutUse *use = &batch->uses[batch->n_uses];

  if (known > 0 && known <= batch->n_uses)
    return known - 1;
  *use = (QdLayoutUse){ g_atomic_rc_box_acquire (layout),
                        .tally = find_tally (batch, planner, layout->apid, sequence),
                        .first_column = batch->n_columns };
  batch->n_columns += layout->ops->len;
  open_block (batch, use);
  g_hash_table_insert (planner->uses, layout, GUINT_TO_POINTER (++batch->n_uses));
  return batch->n_uses - 1;
}

/* NOLINTBEGIN(clang-analyzer-core.*): find_use () fills in the block and the tally of every use
 * that it returns. */
G_GNUC_NO_INLINE static void
count_unusual_packet (QdPacketBatch *batch, QdLayoutUse *use, guint control)
{
  QdApidTally *tally = &batch->tallies[use->tally];
  const guint skipped = (control - tally->last_sequence - 1) & QD_SEQUENCE_MASK;
  const QdGrouping grouping = control >> SEQUENCE_BITS;

  if (grouping != QD_GROUPING_WHOLE)
    use->n_segments[grouping]++;
  if (skipped > 0)
    g_array_append_val (batch->jumps, ((QdSequenceJump){ batch->n_packets, tally->apid,
                                                         tally->n_packets, skipped }));
}

/* @control is the sequence flags and the count, as in the header. */
G_ALWAYS_INLINE static inline void
add_packet (QdPacketBatch *batch,
            QdBatchPlanner *planner,
            const guint8 *packet,
            QdLayout *layout,
            guint control,
            guint run)
{
  guint32 *index = &planner->uses_by_apid[layout->apid];
  QdLayoutUse *use;
  QdApidTally *tally;

  if (G_UNLIKELY (batch->n_blocks == batch->max_blocks) && !reserve_blocks (batch))
    return;
  if (*index >= batch->n_uses || batch->uses[*index].layout != layout)
    *index = find_use (batch, planner, layout, control & QD_SEQUENCE_MASK);
  use = &batch->uses[*index];
  if (batch->blocks[use->last_block].n_packets == QD_BLOCK_PACKETS)
    open_block (batch, use);
  tally = &batch->tallies[use->tally];
  tally->n_packets++;
  if (G_UNLIKELY (control != (QD_GROUPING_WHOLE << SEQUENCE_BITS) + tally->last_sequence + 1U))
    count_unusual_packet (batch, use, control);
  tally->last_sequence = control & QD_SEQUENCE_MASK;
  use->last_packet = batch->n_packets++;
  batch->packets[use->last_packet] = (QdPacketRecord){ packet - batch->bytes, run, use->last_block,
                                                       batch->blocks[use->last_block].n_packets++ };
}

/* The usual case, with its counts in registers: the packets from @next on are like the last one and
 * count on from it, so they go into its block. Returns the end of those. */
static const guint8 *
add_followers (QdPacketBatch *batch,
               QdBatchPlanner *planner,
               const guint8 *next,
               const guint8 *end,
               gsize prefix)
{
  QdPacketRecord record = batch->packets[batch->n_packets - 1];
  QdLayoutUse *use = &batch->uses[batch->block_uses[record.block]];
  QdApidTally *tally = &batch->tallies[use->tally];
  const guint8 *last = batch->bytes + record.offset;
  const gsize length = qd_packet_get_length (last);
  const guint control = (QD_GROUPING_WHOLE << SEQUENCE_BITS) + tally->last_sequence + 1;
  guint n = 0;

  for (; next < end && record.row + 1 < QD_BLOCK_PACKETS; next += prefix + length)
    {
      const guint8 *packet = next + prefix;

      if (qd_read_be16 (packet) != qd_read_be16 (last) || qd_read_be16 (packet + 2) != control + n
          || qd_packet_get_length (packet) != length
          || qd_layout_cache_find (planner->cache, packet) != use->layout)
        break;
      __builtin_prefetch (packet + PREFETCHED_PACKETS * (prefix + length));
      record.offset = packet - batch->bytes;
      record.row++;
      batch->packets[batch->n_packets + n++] = record;
    }
  batch->n_packets += n;
  batch->packet_bytes += n * length;
  batch->blocks[record.block].n_packets += n;
  use->last_packet += n;
  tally->n_packets += n;
  tally->last_sequence += n;
  return next;
}

/* NOLINTEND(clang-analyzer-core.*) */

static void
add_packets (QdPacketBatch *batch, QdBatchPlanner *planner, guint run, gsize prefix)
{
  const guint8 *next = batch->bytes + batch->runs[run].batch_offset,
               *end = next + batch->runs[run].size;

  while (next < end)
    {
      const guint8 *packet = next + prefix;
      const gsize length = qd_packet_get_length (packet);

      next = packet + length;
      __builtin_prefetch (packet + PREFETCHED_PACKETS * (prefix + length));
      if (qd_packet_get_apid (packet) == QD_IDLE_APID)
        batch->n_idle_packets++;
      else
        {
          batch->packet_bytes += length;
          add_packet (batch, planner, packet, qd_layout_cache_find (planner->cache, packet),
                      qd_read_be16 (packet + 2), run);
          if (next < end && qd_read_be16 (next + prefix) == qd_read_be16 (packet)
              && !batch->lacks_memory)
            next = add_followers (batch, planner, next, end, prefix);
        }
    }
}

/* Now that the blocks are complete, gives each its place among the offsets and the values. */
static void
arrange_blocks (QdPacketBatch *batch)
{
  guint32 n_packets = 0;

  for (guint i = 0; i < batch->n_blocks; i++)
    {
      QdPacketBlock *block = &batch->blocks[i];
      QdLayoutUse *use = &batch->uses[batch->block_uses[i]];

      block->first_packet = use->n_packets;
      block->first_value = batch->n_values;
      use->n_packets += block->n_packets;
      batch->n_values += (gsize) block->n_packets * block->n_ops;
    }
  for (guint i = 0; i < batch->n_uses; n_packets += batch->uses[i++].n_packets)
    batch->uses[i].first_offset = n_packets;
  for (guint i = 0; i < batch->n_blocks; i++)
    batch->blocks[i].first_packet += batch->uses[batch->block_uses[i]].first_offset;
  for (const QdPacketRecord *record = batch->packets; record < batch->packets + batch->n_packets;
       record++)
    batch->offsets[batch->blocks[record->block].first_packet + record->row] = record->offset;
}

void
qd_packet_batch_plan (QdPacketBatch *batch, QdBatchPlanner *planner)
{
  empty (batch);
  if (!reserve_packets (batch))
    return;
  if (batch->jumps == NULL)
    batch->jumps = g_array_new (FALSE, FALSE, sizeof (QdSequenceJump));
  g_array_set_size (batch->jumps, 0);
  g_hash_table_remove_all (planner->uses);
  qd_layout_cache_trim (planner->cache);

  for (const QdPacketRun *run = batch->runs; run < batch->runs + batch->n_runs; run++)
    if (run->bytes != batch->bytes + run->batch_offset)
      qd_packet_run_copy (run, batch->bytes + run->batch_offset);
  g_assert (batch->n_uses == 0 && batch->n_blocks == 0 && batch->n_packets == 0);
  for (guint i = 0; i < batch->n_runs && !batch->lacks_memory; i++)
    if (batch->sequenced == NULL)
      add_packets (batch, planner, i, batch->rules->link.settings->packet_prefix);
    else
      {
        const guint8 *packet = batch->bytes + batch->runs[i].batch_offset;

        if (i + PREFETCHED_PACKETS < batch->n_runs)
          __builtin_prefetch (batch->bytes + batch->runs[i + PREFETCHED_PACKETS].batch_offset);
        add_packet (batch, planner, packet, batch->sequenced[i].layout,
                    qd_packet_get_grouping (packet) << SEQUENCE_BITS | batch->sequenced[i].sequence,
                    i);
        batch->packet_bytes += batch->sequenced[i].length;
      }
  batch->lacks_memory |= qd_layout_cache_lacks_memory (planner->cache);
  if (reserve_order (batch))
    arrange_blocks (batch);
}

static void
add_time_part (double *times, const guint64 *column, gsize n, const QdColumnOp *op, double scale)
{
  const guint encoding = qd_column_get_encoding (op);

  if (encoding == QD_ENCODING_UNSIGNED && op->bits < 64)
    for (gsize i = 0; i < n; i++)
      times[i] += scale * (double) (gint64) column[i];
  else
    for (gsize i = 0; i < n; i++)
      times[i] += scale * qd_value_to_double (column[i], encoding);
}

void
qd_packet_batch_set_times (QdPacketBatch *batch, guint block, const guint64 *values)
{
  const QdLayout *layout = batch->uses[batch->block_uses[block]].layout;
  const double start = layout->n_time_parts > 0 ? layout->epoch : NAN;
  const gsize n = batch->blocks[block].n_packets;
  double *times = batch->times + batch->blocks[block].first_packet;

#pragma omp simd
  for (gsize row = 0; row < n; row++)
    times[row] = start;
  for (guint k = 0; k < layout->n_time_parts; k++)
    add_time_part (times, values + layout->time_columns[k] * n, n,
                   qd_layout_get_op (layout, layout->time_columns[k]), layout->time_scales[k]);
}

void
qd_packet_batch_drop_stray_times (QdPacketBatch *batch)
{
  for (guint i = 0; i < batch->rules->n_strays; i++)
    if (batch->rules->strays[i] - batch->first_index < batch->n_packets)
      {
        const QdPacketRecord *record =
            &batch->packets[batch->rules->strays[i] - batch->first_index];

        batch->times[batch->blocks[record->block].first_packet + record->row] = NAN;
      }
}

void
qd_packet_batch_finish_values (QdPacketBatch *batch)
{
  for (guint i = 0; i < batch->n_blocks; i++)
    {
      guint64 *values = batch->values + batch->blocks[i].first_value;

      qd_layout_apply_formulas (batch->uses[batch->block_uses[i]].layout, values,
                                batch->blocks[i].n_packets);
      qd_packet_batch_set_times (batch, i, values);
    }
  qd_packet_batch_drop_stray_times (batch);
}
