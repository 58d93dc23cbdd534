#include "qd-telemetry-work.h"

#define FRAMES_PER_TILE 64
#define BLOCKS_PER_TILE 4

enum
{
  SLOT_FRAMES,
  SLOT_HEADERS,
  SLOT_BYTES,
  SLOT_OFFSETS,
  SLOT_BLOCKS,
  SLOT_OPS,
  SLOT_NUMBERS,
  SLOT_VALUES
};

const QdProgram qd_telemetry_program = { "telemetry", .needs_double = TRUE };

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
}

static gboolean
check_on_cpu (gpointer data, QdCpuLane *lane, QdRange range, GError **error)
{
  return qd_cpu_lane_loop (lane, &(QdLoop){ check_tile, FRAMES_PER_TILE, .weight = 1 }, data, range,
                           error);
}

static gboolean
check_on_device (gpointer data, QdQueue *queue, QdRange range, GError **error)
{
  const QdFrameWork *work = data;
  const gsize stride = work->format.stride, header_bytes = range.count * sizeof (QdFrameHeader);
  QdBuffer *frames = qd_queue_send (queue, SLOT_FRAMES, 0, work->frames + range.first * stride,
                                    range.count * stride);
  QdBuffer *headers = qd_queue_buffer (queue, SLOT_HEADERS, header_bytes);

  qd_queue_launch (
      queue, "qd_telemetry_check_frames", QD_LAUNCH_1D (range.count, FRAMES_PER_TILE),
      QD_ARGS (QD_BUF (frames), QD_BUF (headers), QD_STRUCT (work->format), QD_U32 (range.count)));
  qd_queue_download (queue, headers, 0, work->headers + range.first, header_bytes);
  return qd_queue_wait (queue, error);
}

gboolean
qd_frame_work_run (QdFrameWork *work, QdJob *job, GError **error)
{
  const QdFrameFormat *format = &work->format;

  return qd_job_run (
      job,
      &(QdWork){
          .name = "telemetry-frames",
          .n_units = work->n_frames,
          .grain = FRAMES_PER_TILE,
          .cpu_ns = work->n_frames * (10 + format->has_fecf * 0.1 * format->length),
          .bus_bytes = (double) work->n_frames * (format->stride + sizeof (QdFrameHeader)),
          .run_cpu = check_on_cpu,
          .run_device = check_on_device,
      },
      work, error);
}

static void
extract_tile (gpointer data, QdCpuLevel level, QdRange tile, gpointer scratch)
{
  const QdExtractionWork *work = data;

  for (gsize i = tile.first; i < tile.first + tile.count; i++)
    qd_telemetry_dsp (level)->extract_block (&work->arrays, &work->blocks[i]);
}

static gboolean
extract_on_cpu (gpointer data, QdCpuLane *lane, QdRange range, GError **error)
{
  return qd_cpu_lane_loop (lane, &(QdLoop){ extract_tile, BLOCKS_PER_TILE, .weight = 1 }, data,
                           range, error);
}

static gboolean
extract_on_device (gpointer data, QdQueue *queue, QdRange range, GError **error)
{
  const QdExtractionWork *work = data;
  const QdExtraction *host = &work->arrays;
  const gsize end_block = range.first + range.count, first = work->blocks[range.first].first_value;
  const gsize end =
      end_block < work->n_blocks ? work->blocks[end_block].first_value : work->n_values;
  QdBuffer *bytes = qd_queue_send (queue, SLOT_BYTES, work->stamp, host->bytes, work->n_bytes);
  QdBuffer *offsets = qd_queue_send (queue, SLOT_OFFSETS, work->stamp, host->offsets,
                                     work->n_offsets * sizeof (guint32));
  QdBuffer *blocks = qd_queue_send (queue, SLOT_BLOCKS, work->stamp, work->blocks,
                                    work->n_blocks * sizeof (QdPacketBlock));
  QdBuffer *ops =
      qd_queue_send (queue, SLOT_OPS, work->stamp, host->ops, work->n_ops * sizeof (QdColumnOp));
  QdBuffer *numbers = qd_queue_send (queue, SLOT_NUMBERS, work->numbers_stamp, host->numbers,
                                     work->n_numbers * sizeof (double));
  QdBuffer *values = qd_queue_buffer (queue, SLOT_VALUES, work->n_values * sizeof (guint64));

  qd_queue_launch (queue, "qd_telemetry_extract",
                   QD_LAUNCH_1D (range.count * QD_BLOCK_PACKETS, QD_BLOCK_PACKETS),
                   QD_ARGS (QD_BUF (bytes), QD_BUF (offsets), QD_BUF (blocks), QD_BUF (ops),
                            QD_BUF (numbers), QD_BUF (values), QD_U32 (range.first)));
  qd_queue_download (queue, values, first * sizeof (guint64), host->values + first,
                     (end - first) * sizeof (guint64));
  return qd_queue_wait (queue, error);
}

gboolean
qd_extraction_work_run (QdExtractionWork *work, QdJob *job, GError **error)
{
  return qd_job_run (job,
                     &(QdWork){
                         .name = "telemetry-values",
                         .n_units = work->n_blocks,
                         .grain = BLOCKS_PER_TILE,
                         .cpu_ns = 1.2 * work->n_values,
                         .bus_bytes = (double) work->n_bytes + work->n_values * sizeof (guint64),
                         .run_cpu = extract_on_cpu,
                         .run_device = extract_on_device,
                     },
                     work, error);
}
