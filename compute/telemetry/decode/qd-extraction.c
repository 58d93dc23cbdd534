#include "qd-extraction.h"

#define VALUES_PER_GROUP 256
/* Downloads are the whole cost, and more of them at once only get in one another's way. */
#define VALUE_STREAMS 2
/* With fewer packets in a chunk, a thread for each would leave most of a GPU idle. */
#define MIN_PACKET_THREADS 8192

enum
{
  SLOT_BYTES = QD_FIRST_EXTRACTION_SLOT,
  SLOT_OFFSETS,
  SLOT_BLOCKS,
  SLOT_OPS,
  SLOT_NUMBERS,
  SLOT_VALUES
};

const QdProgram qd_telemetry_program = { "telemetry" };

static void
extract_tile (gpointer data, QdCpuLevel level, QdRange tile, gpointer scratch)
{
  const QdExtractionWork *work = data;

  for (gsize i = work->parts[tile.first].block; i < work->parts[tile.first + tile.count].block; i++)
    qd_telemetry_dsp (level)->extract_block (&work->arrays, &work->blocks[i]);
}

static gboolean
extract_on_cpu (gpointer data, QdCpuLane *lane, QdRange range, GError **error)
{
  return qd_cpu_lane_loop (lane, &(QdLoop){ extract_tile, 1, .weight = 1 }, data, range, error);
}

typedef struct
{
  QdBuffer *bytes, *offsets, *blocks, *ops, *numbers, *values;
} Buffers;

static gboolean
suits_packet_threads (const QdDeviceTuning *tuning, gsize n_packets, gsize n_blocks)
{
  if (tuning->shape != QD_SHAPE_AUTO)
    return tuning->shape == QD_SHAPE_PACKET;
  return n_packets >= MIN_PACKET_THREADS && n_packets >= n_blocks * QD_BLOCK_PACKETS / 2;
}

static void
extract_chunk (const QdExtractionWork *work,
               QdQueue *queue,
               const Buffers *buffers,
               QdPartStart first,
               QdPartStart end)
{
  const gsize n_blocks = end.block - first.block, n_values = end.value - first.value;
  const gboolean by_packet =
      suits_packet_threads (&work->tuning, end.packet - first.packet, n_blocks);

  if (n_values == 0)
    return;
  qd_upload_items (queue, buffers->bytes, work->arrays.bytes, 1, first.byte, end.byte);
  qd_upload_items (queue, buffers->offsets, work->arrays.offsets, sizeof (guint32), first.packet,
                   end.packet);
  qd_upload_items (queue, buffers->blocks, work->blocks, sizeof (QdPacketBlock), first.block,
                   end.block);
  qd_queue_launch (
      queue, by_packet ? "qd_telemetry_extract_packets" : "qd_telemetry_extract_parameters",
      by_packet ? QD_LAUNCH_1D (n_blocks * QD_BLOCK_PACKETS, QD_BLOCK_PACKETS)
                : QD_LAUNCH_1D (n_values, VALUES_PER_GROUP),
      QD_ARGS (QD_BUF (buffers->bytes), QD_BUF (buffers->offsets), QD_BUF (buffers->blocks),
               QD_BUF (buffers->ops), QD_BUF (buffers->numbers), QD_BUF (buffers->values),
               QD_U32 (first.block), QD_U32 (end.block)));
  qd_download_items (queue, buffers->values, work->arrays.values, sizeof (guint64), first.value,
                     end.value);
}

gboolean
qd_extraction_run_on_device (gpointer data, QdQueue *queue, QdRange parts, GError **error)
{
  const QdExtractionWork *work = data;
  const QdPartStart *first = &work->parts[parts.first], *end = first + parts.count,
                    *all = &work->parts[work->n_parts];
  Buffers buffers;
  gsize chunk_values;

  buffers.bytes = qd_queue_buffer (queue, SLOT_BYTES, all->byte);
  buffers.offsets = qd_queue_buffer (queue, SLOT_OFFSETS, all->packet * sizeof (guint32));
  buffers.blocks = qd_queue_buffer (queue, SLOT_BLOCKS, all->block * sizeof (QdPacketBlock));
  buffers.values = qd_queue_buffer (queue, SLOT_VALUES, all->value * sizeof (guint64));
  buffers.ops = qd_queue_send (queue, SLOT_OPS, work->ops_stamp, work->arrays.ops,
                               work->n_ops * sizeof (QdColumnOp));
  buffers.numbers = qd_queue_send (queue, SLOT_NUMBERS, work->numbers_stamp, work->arrays.numbers,
                                   work->n_numbers * sizeof (double));
  if (!qd_queue_wait (queue, error))
    return FALSE;

  chunk_values = qd_begin_chunks (queue, &work->tuning, VALUE_STREAMS,
                                  (end->value - first->value) * sizeof (guint64))
                 / sizeof (guint64);
  for (guint stream = 0; first < end; stream++)
    {
      const QdPartStart *next = first + 1;

      while (next < end && next->value - first->value < chunk_values)
        next++;
      qd_queue_use_stream (queue, stream);
      extract_chunk (work, queue, &buffers, *first, *next);
      first = next;
    }
  return qd_queue_wait (queue, error);
}

QdWork
qd_extraction_describe (gsize n_parts, gsize n_bytes, gsize n_values)
{
  return (QdWork){ "telemetry-values",
                   n_parts,
                   .grain = 1,
                   .cpu_ns = 0.6 * n_values,
                   .bus_bytes = (double) n_bytes + n_values * sizeof (guint64),
                   .needs_double = TRUE };
}

gboolean
qd_extraction_work_run (QdExtractionWork *work, QdJob *job, GError **error)
{
  const QdPartStart *all = &work->parts[work->n_parts];
  QdWork description = qd_extraction_describe (work->n_parts, all->byte, all->value);

  description.run_cpu = extract_on_cpu;
  description.run_device = qd_extraction_run_on_device;
  return qd_job_run (job, &description, work, error);
}
