#include "qd-frame-check.h"

#define FRAMES_PER_TILE 64
#define FRAME_STREAMS 4

enum
{
  SLOT_FRAMES,
  SLOT_HEADERS,
  SLOT_PARITIES
};

static double
estimate_frames_ns (const QdFrameWork *work)
{
  return work->n_frames
         * (10
            + (work->format.has_fecf * 0.1 + (work->format.rs_interleave > 0) * 0.6)
                  * work->format.length);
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
          * qd_div_up (qd_begin_chunks (queue, &work->tuning, FRAME_STREAMS, range.count * stride),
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
