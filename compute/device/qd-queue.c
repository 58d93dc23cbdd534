#include "qd-queue.h"

#include "qd-device-private.h"
#include "qd-memory.h"

/* Idle queues keep their buffers for the next run, up to this part of the device's memory. */
#define IDLE_PART 4

struct _QdBuffer
{
  gpointer handle;
  gsize size; /* as last asked for */
  gsize capacity;
  guint64 stamp;
};

typedef struct
{
  gpointer timer;
  QdTracedCommand command;
} Pending;

struct _QdQueue
{
  QdDevice *device;
  const QdProgram *program;
  GHashTable *kernels;
  gpointer streams[QD_QUEUE_MAX_STREAMS];
  QdBuffer buffers[QD_QUEUE_SLOTS];
  GArray *pending, *trace;

  QdQueueFlags flags;
  GCancellable *cancellable;
  guint stream, n_streams;
  GError *error;
  double phase_ms[QD_N_PHASES];
};

static GError **
first_error (QdQueue *queue)
{
  return queue->error == NULL ? &queue->error : NULL;
}

/* The first pending command found the device idle, and so started when it was given. */
static void
place_in_time (QdQueue *queue)
{
  Pending *pending = (Pending *) queue->pending->data;

  for (guint i = 1; i < queue->pending->len && queue->device->driver->timer_offset != NULL; i++)
    if (pending[0].timer != NULL && pending[i].timer != NULL)
      pending[i].command.start_ms =
          pending[0].command.start_ms
          + queue->device->driver->timer_offset (queue->device, pending[0].timer, pending[i].timer);
}

static void
read_timer (QdQueue *queue, Pending *pending)
{
  if (pending->timer != NULL)
    pending->command.duration_ms = queue->device->driver->timer_finish (
        queue->device, g_steal_pointer (&pending->timer), first_error (queue));
}

/* Reading a timer takes microseconds, which are free while the device is still busy. */
static void
read_timers_early (QdQueue *queue)
{
  for (guint i = 0; i < queue->pending->len; i++)
    {
      Pending *pending = &g_array_index (queue->pending, Pending, i);

      if (pending->timer != NULL)
        queue->device->driver->timer_wait (queue->device, pending->timer);
      read_timer (queue, pending);
    }
}

/* Waits for every stream, even after a failure: commands may still be using host memory. */
static void
drain (QdQueue *queue)
{
  const QdDriver *driver = queue->device->driver;
  guint32 busy = 0;

  if (driver->timer_wait != NULL && !(queue->flags & QD_QUEUE_TRACED))
    read_timers_early (queue);
  for (guint i = 0; i < queue->pending->len; i++)
    busy |= 1U << g_array_index (queue->pending, Pending, i).command.stream;
  for (guint i = 0; i < QD_QUEUE_MAX_STREAMS; i++)
    if (busy & 1U << i)
      driver->wait (queue->device, queue->streams[i], first_error (queue));

  if (queue->flags & QD_QUEUE_TRACED)
    place_in_time (queue);
  for (guint i = 0; i < queue->pending->len; i++)
    {
      Pending *pending = &g_array_index (queue->pending, Pending, i);

      read_timer (queue, pending);
      queue->phase_ms[pending->command.phase] += pending->command.duration_ms;
      if (queue->flags & QD_QUEUE_TRACED)
        g_array_append_val (queue->trace, pending->command);
    }
  g_array_set_size (queue->pending, 0);
}

static void
free_buffer (QdQueue *queue, QdBuffer *buffer)
{
  if (buffer->handle != NULL)
    {
      drain (queue);
      queue->device->driver->buffer_free (queue->device, buffer->handle);
    }
  *buffer = (QdBuffer){ 0 };
}

static void
free_buffers (QdQueue *queue)
{
  for (guint i = 0; i < QD_QUEUE_SLOTS; i++)
    free_buffer (queue, &queue->buffers[i]);
}

static gsize
count_bytes (const QdQueue *queue)
{
  gsize bytes = 0;

  for (guint i = 0; i < QD_QUEUE_SLOTS; i++)
    bytes += queue->buffers[i].capacity;
  return bytes;
}

void
qd_device_trim_idle_queues (QdDevice *device, gsize kept_bytes)
{
  QD_LOCK_SCOPE (&device->lock);
  gsize bytes = 0;

  for (guint i = device->idle_queues->len; i-- > 0;)
    if ((bytes += count_bytes (device->idle_queues->pdata[i])) > kept_bytes)
      free_buffers (device->idle_queues->pdata[i]);
}

/* Other programs may have taken the memory that idle queues were allowed to keep. */
static gpointer
allocate (QdDevice *device, gsize size, GError **error)
{
  gpointer handle = device->driver->buffer_new (device, size, NULL);

  if (handle != NULL)
    return handle;
  qd_device_trim_idle_queues (device, 0);
  return device->driver->buffer_new (device, size, error);
}

static QdQueue *
take_idle_queue (QdDevice *device, const QdProgram *program)
{
  QD_LOCK_SCOPE (&device->lock);

  for (guint i = device->idle_queues->len; i-- > 0;)
    if (((QdQueue *) device->idle_queues->pdata[i])->program == program)
      return g_ptr_array_steal_index (device->idle_queues, i);
  return NULL;
}

QdQueue *
qd_queue_acquire (QdDevice *device,
                  const QdProgram *program,
                  QdQueueFlags flags,
                  GCancellable *cancellable)
{
  QdQueue *queue = take_idle_queue (device, program);

  if (queue == NULL)
    {
      queue = g_new0 (QdQueue, 1);
      queue->device = device;
      queue->program = program;
      queue->kernels = g_hash_table_new (g_str_hash, g_str_equal);
      queue->pending = g_array_new (FALSE, FALSE, sizeof (Pending));
      queue->trace = g_array_new (FALSE, FALSE, sizeof (QdTracedCommand));
    }

  g_array_set_size (queue->trace, 0);
  queue->flags = flags;
  queue->n_streams = QD_QUEUE_STREAMS;
  queue->cancellable = cancellable;
  memset (queue->phase_ms, 0, sizeof queue->phase_ms);
  if (flags & (QD_QUEUE_EXACT | QD_QUEUE_GUARDED))
    free_buffers (queue);
  for (guint i = 0; i < QD_QUEUE_SLOTS && (flags & QD_QUEUE_COLD); i++)
    queue->buffers[i].stamp = 0;
  return queue;
}

void
qd_queue_release (QdQueue *queue)
{
  QdDevice *device = queue->device;

  qd_queue_wait (queue, NULL);

  g_mutex_lock (&device->lock);
  g_ptr_array_add (device->idle_queues, queue);
  g_mutex_unlock (&device->lock);
  qd_device_trim_idle_queues (device, device->info.memory_bytes / IDLE_PART);
}

QdDevice *
qd_queue_get_device (QdQueue *queue)
{
  return queue->device;
}

gsize
qd_queue_get_room (QdQueue *queue)
{
  return qd_device_get_room (queue->device);
}

gconstpointer
qd_buffer_get_handle (QdBuffer *buffer)
{
  return &buffer->handle;
}

double
qd_queue_get_phase_ms (QdQueue *queue, QdPhase phase)
{
  return queue->phase_ms[phase];
}

const GArray *
qd_queue_get_trace (QdQueue *queue)
{
  return queue->trace;
}

void
qd_queue_use_stream (QdQueue *queue, guint stream)
{
  /* A CPU has no copy engine to overlap with, and PoCL 5 can abort when queues share a kernel. */
  queue->stream = queue->device->info.is_gpu ? stream % queue->n_streams : 0;
}

void
qd_queue_set_stream_count (QdQueue *queue, guint count)
{
  queue->n_streams = CLAMP (count, 1, QD_QUEUE_MAX_STREAMS);
}

/* Sets up the next command, unless the queue has failed or its job was cancelled. */
static gboolean
begin_command (QdQueue *queue, QdPhase phase, QdStreamCommand *command)
{
  gpointer *stream = &queue->streams[queue->stream];
  const Pending pending = { NULL, { phase, queue->stream, qd_now_ms () } };

  if (queue->error != NULL
      || g_cancellable_set_error_if_cancelled (queue->cancellable, &queue->error))
    return FALSE;
  if (*stream == NULL
      && (*stream = queue->device->driver->stream_new (queue->device, &queue->error)) == NULL)
    return FALSE;

  g_array_append_val (queue->pending, pending);
  *command =
      (QdStreamCommand){ *stream,
                         &g_array_index (queue->pending, Pending, queue->pending->len - 1).timer };
  return TRUE;
}

static void
copy_up (QdQueue *queue, QdBuffer *buffer, gsize offset, gconstpointer source, gsize size)
{
  QdStreamCommand command;

  if (size > 0 && begin_command (queue, QD_PHASE_UPLOAD, &command))
    queue->device->driver->upload (queue->device, command, buffer->handle, offset, source, size,
                                   &queue->error);
}

static void
copy_down (QdQueue *queue, QdBuffer *buffer, gsize offset, gpointer target, gsize size)
{
  QdStreamCommand command;

  if (size > 0 && begin_command (queue, QD_PHASE_DOWNLOAD, &command))
    queue->device->driver->download (queue->device, command, buffer->handle, offset, target, size,
                                     &queue->error);
}

void
qd_queue_upload (QdQueue *queue, QdBuffer *buffer, gsize offset, gconstpointer source, gsize size)
{
  g_return_if_fail (queue->error != NULL || offset + size <= buffer->size);

  copy_up (queue, buffer, offset, source, size);
}

void
qd_queue_download (QdQueue *queue, QdBuffer *buffer, gsize offset, gpointer target, gsize size)
{
  g_return_if_fail (queue->error != NULL || offset + size <= buffer->size);

  copy_down (queue, buffer, offset, target, size);
}

/* Fills the buffer and the bytes after it with a pattern, which also shows up cells left unwritten.
 */
static void
write_guard (QdQueue *queue, QdBuffer *buffer)
{
  g_autofree guint8 *pattern = g_malloc (buffer->capacity);

  memset (pattern, QD_GUARD_PATTERN, buffer->capacity);
  copy_up (queue, buffer, 0, pattern, buffer->capacity);
  drain (queue);
}

static void
check_guard (QdQueue *queue, QdBuffer *buffer)
{
  guint8 guard[QD_GUARD_BYTES] = { 0 };

  if (buffer->handle == NULL || !(queue->flags & QD_QUEUE_GUARDED))
    return;

  drain (queue);
  copy_down (queue, buffer, buffer->size, guard, sizeof guard);
  drain (queue);
  if (queue->error == NULL && !qd_guard_is_intact (guard))
    g_set_error (&queue->error, QD_ERROR, QD_ERROR_DEVICE,
                 _ ("A kernel wrote past the end of device buffer %d."),
                 (int) (buffer - queue->buffers));
}

QdBuffer *
qd_queue_buffer (QdQueue *queue, guint slot, gsize size)
{
  QdBuffer *buffer = &queue->buffers[slot];
  const gsize largest = queue->device->info.max_buffer_bytes;
  const gboolean exact = (queue->flags & (QD_QUEUE_EXACT | QD_QUEUE_GUARDED)) != 0;

  g_assert (slot < QD_QUEUE_SLOTS);

  size = MAX (size, 1);
  if (queue->error == NULL && size > largest)
    g_set_error (&queue->error, QD_ERROR, QD_ERROR_UNSUITED,
                 _ ("This step needs a buffer of %.0f MB, and %s allows %.0f MB."), size / 1e6,
                 queue->device->label, largest / 1e6);
  if (queue->error == NULL && (exact ? size != buffer->size : size > buffer->capacity))
    {
      /* Room to spare, so that a window being resized does not reallocate at every step. */
      const gsize capacity = queue->flags & QD_QUEUE_GUARDED ? size + QD_GUARD_BYTES
                             : exact                         ? size
                                                             : MIN (size + size / 8, largest);

      check_guard (queue, buffer);
      free_buffer (queue, buffer);
      if (queue->error == NULL
          && (buffer->handle = allocate (queue->device, capacity, &queue->error)) != NULL)
        buffer->capacity = capacity;
      if (queue->error == NULL && (queue->flags & QD_QUEUE_GUARDED))
        write_guard (queue, buffer);
    }
  buffer->size = size;
  buffer->stamp = 0;
  return buffer;
}

QdBuffer *
qd_queue_send (QdQueue *queue, guint slot, guint64 stamp, gconstpointer data, gsize size)
{
  QdBuffer *buffer = &queue->buffers[slot];

  if (stamp == 0 || buffer->stamp != stamp)
    {
      qd_queue_upload (queue, qd_queue_buffer (queue, slot, size), 0, data, size);
      buffer->stamp = stamp;
    }
  return buffer;
}

void
qd_queue_launch (QdQueue *queue,
                 const char *kernel_name,
                 const QdLaunch *launch,
                 const QdArgument *arguments,
                 guint n_arguments)
{
  const QdDriver *driver = queue->device->driver;
  gpointer kernel = g_hash_table_lookup (queue->kernels, kernel_name);
  QdLaunch whole = *launch;
  QdStreamCommand command;

  if (launch->items[0] * launch->items[1] == 0 || !begin_command (queue, QD_PHASE_KERNEL, &command))
    return;

  if (kernel == NULL)
    {
      kernel = driver->kernel_new (queue->device,
                                   qd_device_get_program (queue->device, launch->program != NULL
                                                                             ? launch->program
                                                                             : queue->program),
                                   kernel_name, &queue->error);
      if (kernel == NULL)
        return;
      g_hash_table_insert (queue->kernels, g_strdup (kernel_name), kernel);
    }

  for (guint axis = 0; axis < 2; axis++)
    whole.items[axis] = qd_div_up (launch->items[axis], launch->group[axis]) * launch->group[axis];
  g_debug ("launch %s", kernel_name);
  driver->launch (queue->device, command, kernel, &whole, arguments, n_arguments, &queue->error);
}

gboolean
qd_queue_wait (QdQueue *queue, GError **error)
{
  drain (queue);
  queue->stream = 0;
  queue->n_streams = QD_QUEUE_STREAMS;
  for (guint i = 0; i < QD_QUEUE_SLOTS; i++)
    check_guard (queue, &queue->buffers[i]);
  if (queue->error == NULL)
    return TRUE;

  /* Uploads may have been dropped, and a device that ran out of memory should get it back. */
  if (!g_error_matches (queue->error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    free_buffers (queue);
  for (guint i = 0; i < QD_QUEUE_SLOTS; i++)
    queue->buffers[i].stamp = 0;
  g_propagate_error (error, g_steal_pointer (&queue->error));
  return FALSE;
}
