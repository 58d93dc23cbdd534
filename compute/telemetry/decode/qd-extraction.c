#include "qd-extraction.h"

#define FRAMES_PER_TILE 64
/* A step has several loops, and each would wait for the slowest thread to wake. */
#define MIN_SHARED_NS 200e3
#define VALUES_PER_GROUP 256
#define FRAME_STREAMS 4
/* Downloads are the whole cost, and more of them at once only get in one another's way. */
#define VALUE_STREAMS 2
#define USUAL_CHUNKS 8
#define MIN_CHUNK_BYTES (1 << 20)
#define MAX_CHUNK_BYTES (16 << 20)
/* With fewer packets in a chunk, a thread for each would leave most of a GPU idle. */
#define MIN_PACKET_THREADS 8192

enum
{
  SLOT_FRAMES,
  SLOT_HEADERS,
  SLOT_PARITIES,
  SLOT_BYTES,
  SLOT_OFFSETS,
  SLOT_BLOCKS,
  SLOT_OPS,
  SLOT_NUMBERS,
  SLOT_VALUES
};

const QdProgram qd_telemetry_program = { "telemetry" };

gsize
qd_choose_tile (gsize usual, gsize n_units, double cpu_ns)
{
  return cpu_ns < MIN_SHARED_NS ? MAX (n_units, 1) : usual;
}

static double
estimate_frames_ns (const QdFrameWork *work)
{
  return work->n_frames
         * (10
            + (work->format.has_fecf * 0.1 + (work->format.rs_interleave > 0) * 0.6)
                  * work->format.length);
}

/* Readies @queue for moving @total_bytes, and returns how many to move at a time. */
static gsize
begin_chunks (QdQueue *queue, const QdDeviceTuning *tuning, guint usual_streams, gsize total_bytes)
{
  qd_queue_set_stream_count (queue, tuning->n_streams > 0 ? tuning->n_streams : usual_streams);
  return tuning->chunk_bytes > 0
             ? tuning->chunk_bytes
             : CLAMP (total_bytes / USUAL_CHUNKS, MIN_CHUNK_BYTES, MAX_CHUNK_BYTES);
}

static void
check_tile (gpointer data, QdCpuLevel level, QdRange tile, gpointer scratch)
{
  const QdFrameWork *work = data;
  const QdFrameFormat format = work->format;
  const QdTelemetryDsp *dsp = qd_telemetry_dsp (level);

  for (gsize i = tile.first; i < tile.first + tile.count; i++)
    {
      const guint8 *frame = work->frames + i * format.stride;

      work->headers[i] =
          qd_frame_parse (frame, format, format.has_fecf ? dsp->crc (frame, format.length) : 0);
    }
  if (format.rs_interleave > 0)
    dsp->find_dirty (work->frames + tile.first * format.stride, tile.count, format, work->parities,
                     work->headers + tile.first);
}

static gboolean
check_on_cpu (gpointer data, QdCpuLane *lane, QdRange range, GError **error)
{
  return qd_cpu_lane_loop (
      lane,
      &(QdLoop){ check_tile,
                 qd_choose_tile (FRAMES_PER_TILE, range.count, estimate_frames_ns (data)),
                 .weight = 1 },
      data, range, error);
}

static gboolean
check_on_device (gpointer data, QdQueue *queue, QdRange range, GError **error)
{
  const QdFrameWork *work = data;
  const gsize stride = work->format.stride, header_bytes = sizeof (QdFrameHeader);
  const gsize spare =
      stride - work->format.length - (gsize) work->format.rs_interleave * QD_RS_PARITY_BYTES;
  QdBuffer *frames = qd_queue_buffer (queue, SLOT_FRAMES, range.count * stride);
  QdBuffer *headers = qd_queue_buffer (queue, SLOT_HEADERS, range.count * header_bytes);
  /* A table never changes, so its address serves as its stamp. */
  QdBuffer *parities = qd_queue_send (queue, SLOT_PARITIES, GPOINTER_TO_SIZE (work->parities),
                                      work->parities != NULL ? work->parities->dealt : NULL,
                                      work->parities != NULL ? sizeof work->parities->dealt : 0);
  gsize chunk;

  if (!qd_queue_wait (queue, error))
    return FALSE;
  /* Whole groups of frames keep the copies aligned. */
  chunk = FRAMES_PER_TILE
          * qd_div_up (begin_chunks (queue, &work->tuning, FRAME_STREAMS, range.count * stride),
                       FRAMES_PER_TILE * stride);
  for (gsize first = 0; first < range.count; first += chunk)
    {
      const gsize n = MIN (chunk, range.count - first);

      qd_queue_use_stream (queue, first / chunk);
      qd_queue_upload (queue, frames, first * stride, work->frames + (range.first + first) * stride,
                       n * stride - spare);
      qd_queue_launch (queue, "qd_telemetry_check_frames", QD_LAUNCH_1D (n, FRAMES_PER_TILE),
                       QD_ARGS (QD_BUF (frames), QD_BUF (parities), QD_BUF (headers),
                                QD_STRUCT (work->format), QD_U32 (first), QD_U32 (first + n)));
      qd_queue_download (queue, headers, first * header_bytes, work->headers + range.first + first,
                         n * header_bytes);
    }
  return qd_queue_wait (queue, error);
}

gboolean
qd_frame_work_run (QdFrameWork *work, QdJob *job, GError **error)
{
  const QdFrameFormat *format = &work->format;
  const gboolean is_coded = format->rs_interleave > 0;

  return qd_job_run (
      job,
      &(QdWork){
          .name = is_coded ? "telemetry-codewords" : "telemetry-frames",
          .n_units = work->n_frames,
          .grain = FRAMES_PER_TILE,
          .cpu_ns = estimate_frames_ns (work),
          .bus_bytes = (double) work->n_frames * (format->stride + sizeof (QdFrameHeader)),
          .device_bytes = (double) work->n_frames * (format->stride + sizeof (QdFrameHeader)),
          .run_cpu = check_on_cpu,
          .run_device = check_on_device,
      },
      work, error);
}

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

static void
upload_items (QdQueue *queue,
              QdBuffer *buffer,
              gconstpointer items,
              gsize size,
              gsize first,
              gsize end)
{
  qd_queue_upload (queue, buffer, first * size, (const guint8 *) items + first * size,
                   (end - first) * size);
}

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
  upload_items (queue, buffers->bytes, work->arrays.bytes, 1, first.byte, end.byte);
  upload_items (queue, buffers->offsets, work->arrays.offsets, sizeof (guint32), first.packet,
                end.packet);
  upload_items (queue, buffers->blocks, work->blocks, sizeof (QdPacketBlock), first.block,
                end.block);
  qd_queue_launch (
      queue, by_packet ? "qd_telemetry_extract_packets" : "qd_telemetry_extract_parameters",
      by_packet ? QD_LAUNCH_1D (n_blocks * QD_BLOCK_PACKETS, QD_BLOCK_PACKETS)
                : QD_LAUNCH_1D (n_values, VALUES_PER_GROUP),
      QD_ARGS (QD_BUF (buffers->bytes), QD_BUF (buffers->offsets), QD_BUF (buffers->blocks),
               QD_BUF (buffers->ops), QD_BUF (buffers->numbers), QD_BUF (buffers->values),
               QD_U32 (first.block), QD_U32 (end.block)));
  qd_queue_download (queue, buffers->values, first.value * sizeof (guint64),
                     work->arrays.values + first.value, n_values * sizeof (guint64));
}

gboolean
qd_extraction_run_on_device (const QdExtractionWork *work,
                             QdQueue *queue,
                             QdRange parts,
                             GError **error)
{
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

  chunk_values = begin_chunks (queue, &work->tuning, VALUE_STREAMS,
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

static gboolean
extract_on_device (gpointer data, QdQueue *queue, QdRange range, GError **error)
{
  return qd_extraction_run_on_device (data, queue, range, error);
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
  description.run_device = extract_on_device;
  return qd_job_run (job, &description, work, error);
}

typedef struct
{
  const QdLoop *loop;
  gpointer data;
} HostLoop;

static gboolean
run_host_loop (gpointer data, QdCpuLane *lane, QdRange range, GError **error)
{
  const HostLoop *host = data;

  return qd_cpu_lane_loop (lane, host->loop, host->data, range, error);
}

gboolean
qd_host_loop_run (const QdLoop *loop,
                  gsize n_units,
                  double cpu_ns,
                  gpointer data,
                  QdJob *job,
                  GError **error)
{
  return qd_job_run (job,
                     &(QdWork){ "telemetry-host", n_units, loop->tile_units,
                                cpu_ns < MIN_SHARED_NS ? 0 : cpu_ns, .run_cpu = run_host_loop },
                     &(HostLoop){ loop, data }, error);
}

gboolean
qd_job_buffer_reserve (QdJobBuffer *reserve, gsize size, QdJob *job, GError **error)
{
  if (reserve->memory != NULL && size <= reserve->capacity)
    return TRUE;
  qd_memory_free (reserve->memory);
  reserve->capacity = size + size / 8 + QD_PACKET_SLACK;
  reserve->memory = qd_job_alloc (job, reserve->capacity, 1, error);
  return reserve->memory != NULL;
}
