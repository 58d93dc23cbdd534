/* How the frame check and the extraction use a device. Each cuts its work into chunks that take
 * turns on several streams, so that copies and kernels overlap. */

#pragma once

#include "qd-job.h"

#define QD_USUAL_CHUNKS 8
#define QD_MIN_CHUNK_BYTES (1 << 20)
#define QD_MAX_CHUNK_BYTES (16 << 20)

/* The frame check has the queue's buffers below this one, and the extraction has the rest. */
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
