/* How a decoding step uses its job: loops on the CPU, reused buffers, and chunks for a device. */

#pragma once

#include "qd-job.h"
#include "qd-telemetry-rules.h"

#define QD_CACHE_LINE_BYTES 64

/* The @usual size of a tile, or all the units if they are too little work to share. */
gsize qd_choose_tile (gsize usual, gsize n_units, double cpu_ns);

/* Calls @loop's body on the CPU for @n_units, which would take one core about @cpu_ns. */
gboolean qd_host_loop_run (const QdLoop *loop,
                           gsize n_units,
                           double cpu_ns,
                           gpointer data,
                           QdJob *job,
                           GError **error);

/* The job's memory, which its device copies fastest. Zero it to start; end with qd_memory_free ().
 */
typedef struct
{
  gpointer memory;
  gsize capacity;
} QdJobBuffer;

/* The contents are lost if it has to grow. */
static inline gboolean
qd_job_buffer_reserve (QdJobBuffer *buffer, gsize size, QdJob *job, GError **error)
{
  if (buffer->memory != NULL && size <= buffer->capacity)
    return TRUE;
  qd_memory_free (buffer->memory);
  buffer->capacity = size + size / 8 + QD_PACKET_SLACK;
  buffer->memory = qd_job_alloc (job, buffer->capacity, 1, error);
  return buffer->memory != NULL;
}

/* A device gets its work in chunks that take turns on streams, so copies and kernels overlap. */
#define QD_USUAL_CHUNKS 8
#define QD_MIN_CHUNK_BYTES (1 << 20)
#define QD_MAX_CHUNK_BYTES (16 << 20)

/* The frame check has the queue's buffers below this one, and extraction or reduction has the rest.
 */
#define QD_FIRST_EXTRACTION_SLOT 3

typedef enum
{
  QD_SHAPE_AUTO,
  QD_SHAPE_PARAMETER, /* a thread for each parameter of each packet */
  QD_SHAPE_PACKET,
} QdLaunchShape;

/* Zeros choose what the benchmark found fastest. */
typedef struct
{
  guint n_streams;
  gsize chunk_bytes; /* copied in the busier direction */
  QdLaunchShape shape;
} QdDeviceTuning;

/* Readies @queue for moving @total_bytes, and returns how many to move at a time. */
static inline gsize
qd_begin_chunks (QdQueue *queue,
                 const QdDeviceTuning *tuning,
                 guint usual_streams,
                 gsize total_bytes)
{
  qd_queue_set_stream_count (queue, tuning->n_streams > 0 ? tuning->n_streams : usual_streams);
  return tuning->chunk_bytes > 0
             ? tuning->chunk_bytes
             : CLAMP (total_bytes / QD_USUAL_CHUNKS, QD_MIN_CHUNK_BYTES, QD_MAX_CHUNK_BYTES);
}

/* These copy the @items from @first to @end, which have the same places on both sides. */
static inline void
qd_upload_items (QdQueue *queue,
                 QdBuffer *buffer,
                 gconstpointer items,
                 gsize size,
                 gsize first,
                 gsize end)
{
  qd_queue_upload (queue, buffer, first * size, (const guint8 *) items + first * size,
                   (end - first) * size);
}

static inline void
qd_download_items (QdQueue *queue,
                   QdBuffer *buffer,
                   gpointer items,
                   gsize size,
                   gsize first,
                   gsize end)
{
  qd_queue_download (queue, buffer, first * size, (guint8 *) items + first * size,
                     (end - first) * size);
}
