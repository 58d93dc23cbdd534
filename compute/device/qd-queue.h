/* A queue is how a workload talks to a device: one host routine written against it serves CUDA
 * and OpenCL. It belongs to one thread from acquire to release, and in between keeps its buffers,
 * unless the device needs the room.
 *
 * Commands are asynchronous and report no errors. The first failure makes the later ones do
 * nothing, and qd_queue_wait () returns it. Host memory must stay valid until that wait. */

#pragma once

#include "qd-device.h"

#define QD_QUEUE_SLOTS 16
#define QD_QUEUE_STREAMS 3
#define QD_QUEUE_MAX_STREAMS 16

typedef struct _QdQueue QdQueue;
typedef struct _QdBuffer QdBuffer;

typedef enum
{
  QD_PHASE_UPLOAD,
  QD_PHASE_KERNEL,
  QD_PHASE_DOWNLOAD,
  QD_N_PHASES,
} QdPhase;

typedef enum
{
  QD_QUEUE_COLD = 1 << 0,    /* forget what the device holds, so that every upload is redone */
  QD_QUEUE_EXACT = 1 << 1,   /* allocate each buffer anew at its exact size, for sanitizers */
  QD_QUEUE_GUARDED = 1 << 2, /* the same, with guard bytes that every wait checks */
  QD_QUEUE_TRACED = 1 << 3,  /* note when each command ran */
} QdQueueFlags;

#define QD_BUF(buffer)                                                                             \
  {                                                                                                \
    qd_buffer_get_handle (buffer), sizeof (gpointer)                                               \
  }
#define QD_U32(number)                                                                             \
  {                                                                                                \
    &(guint32){ number }, sizeof (guint32)                                                         \
  }
#define QD_STRUCT(lvalue)                                                                          \
  {                                                                                                \
    &(lvalue), sizeof (lvalue)                                                                     \
  }
#define QD_ARGS(...)                                                                               \
  (QdArgument[]){ __VA_ARGS__ }, sizeof ((QdArgument[]){ __VA_ARGS__ }) / sizeof (QdArgument)

/* @program must have been prepared on @device. */
QdQueue *qd_queue_acquire (QdDevice *device,
                           const QdProgram *program,
                           QdQueueFlags flags,
                           GCancellable *cancellable);
void qd_queue_release (QdQueue *queue);

QdDevice *qd_queue_get_device (QdQueue *queue);

/* Of its device: see qd_device_get_room (). */
gsize qd_queue_get_room (QdQueue *queue);

/* The buffer in @slot, at least @size bytes long. Its contents are undefined. One that is larger
 * than the device allows fails the queue with QD_ERROR_UNSUITED. */
QdBuffer *qd_queue_buffer (QdQueue *queue, guint slot, gsize size);

/* The buffer in @slot, holding @data. If it already holds the data of a non-zero @stamp, nothing is
 * copied. */
QdBuffer *qd_queue_send (QdQueue *queue, guint slot, guint64 stamp, gconstpointer data, gsize size);

/* Commands in one stream run in order; different streams overlap. Each wait goes back to stream 0.
 */
void qd_queue_use_stream (QdQueue *queue, guint stream);

/* Until the next wait, stream numbers wrap round at @count instead of QD_QUEUE_STREAMS. */
void qd_queue_set_stream_count (QdQueue *queue, guint count);

void
qd_queue_upload (QdQueue *queue, QdBuffer *buffer, gsize offset, gconstpointer source, gsize size);
void
qd_queue_download (QdQueue *queue, QdBuffer *buffer, gsize offset, gpointer target, gsize size);
void qd_queue_launch (QdQueue *queue,
                      const char *kernel_name,
                      const QdLaunch *launch,
                      const QdArgument *arguments,
                      guint n_arguments);
gboolean qd_queue_wait (QdQueue *queue, GError **error);

/* The device's own clock, summed over the commands waited for since the queue was acquired. */
double qd_queue_get_phase_ms (QdQueue *queue, QdPhase phase);

typedef struct
{
  QdPhase phase;
  guint stream;
  double start_ms, duration_ms; /* the start is on the clock of qd_now_ms () */
} QdTracedCommand;

/* The same commands of a traced queue, one by one. */
const GArray *qd_queue_get_trace (QdQueue *queue);

gconstpointer qd_buffer_get_handle (QdBuffer *buffer);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdQueue, qd_queue_release)
