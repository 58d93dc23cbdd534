/* A buffer of a job's memory, which its device copies fastest. It is reused from step to step. */

#pragma once

#include "qd-job.h"
#include "qd-telemetry-rules.h"

/* Zero it to start, and free its memory with qd_memory_free (). */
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
