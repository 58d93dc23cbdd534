#include "qd-memory.h"

#include "qd-alloc.h"
#include "qd-device-private.h"
#include "qd-memory-cap.h"

#define HEADER_BYTES 512
#define HUGE_PAGE (2 << 20)
#define MAX_SPARE_BLOCKS 24
#define MAX_SPARE_BYTES ((gsize) 384 << 20)

/* Stands HEADER_BYTES before the memory that is handed out. */
typedef struct
{
  gsize capacity;
  QdDevice *device; /* NULL when not pinned */
  gpointer handle;
  gboolean is_guarded;
} Block;

G_LOCK_DEFINE_STATIC (spare);
static GQueue spare = G_QUEUE_INIT; /* the most recently freed first */
static gsize spare_bytes;
static atomic_uint broken_guards;

static guint8 *
block_data (Block *block)
{
  return (guint8 *) block + HEADER_BYTES;
}

/* Pinned memory cannot be swapped, and OpenCL counts it among the device's buffers. */
static gpointer
pin (QdDevice *device, gsize size, gpointer *handle)
{
  const gsize most = MIN (device->info.memory_bytes / 4, qd_machine_bytes () / 8);
  gpointer memory = NULL;

  if (atomic_fetch_add (&device->pinned_bytes, size) + size <= most
      && size <= device->info.max_buffer_bytes)
    memory = device->driver->pinned_new (device, size, handle);
  if (memory == NULL)
    device->pinned_bytes -= size;
  return memory;
}

static Block *
block_new (gsize capacity, QdDevice *device, GError **error)
{
  const gsize machine = qd_machine_bytes ();
  const gsize total = capacity + HEADER_BYTES;
  gpointer handle = NULL, memory = NULL;

  if (capacity >= machine)
    return qd_fail_null (
        error, QD_ERROR_MEMORY,
        _ ("There is not enough memory: this needs %.1f GB, and the machine has %.1f GB."),
        capacity / 1e9, machine / 1e9);

  if (device != NULL)
    memory = pin (device, total, &handle);
  if (memory == NULL)
    {
      device = NULL;
      if (total >= HUGE_PAGE && !qd_memory_cap_check (total + HUGE_PAGE, 0, error))
        return NULL;
      if (posix_memalign (&memory, total >= HUGE_PAGE ? HUGE_PAGE : 64, total) != 0)
        {
          qd_fail_for_memory (capacity, error);
          return NULL;
        }
      qd_ask_for_huge_pages (memory, total);
    }

  *(Block *) memory = (Block){ capacity, device, handle };
  return memory;
}

static void
block_free (gpointer data)
{
  Block *block = data;

  if (block->device != NULL)
    {
      block->device->pinned_bytes -= block->capacity + HEADER_BYTES;
      block->device->driver->pinned_free (block->device, block, block->handle);
    }
  else
    free (block);
}

static Block *
take_spare (gsize size, QdDevice *device)
{
  Block *found = NULL;

  G_LOCK (spare);
  for (GList *link = spare.head; link != NULL; link = link->next)
    {
      Block *block = link->data;

      if (block->device == device && block->capacity >= size
          && block->capacity <= size + size / 2 + 4096
          && (found == NULL || block->capacity < found->capacity))
        found = block;
    }
  if (found != NULL)
    {
      g_queue_remove (&spare, found);
      spare_bytes -= found->capacity;
    }
  G_UNLOCK (spare);
  return found;
}

void
qd_memory_release_spares (void)
{
  GQueue released;

  G_LOCK (spare);
  released = spare;
  g_queue_init (&spare);
  spare_bytes = 0;
  G_UNLOCK (spare);
  g_queue_clear_full (&released, block_free);
}

gpointer
qd_memory_new (gsize size, QdDevice *device, GError **error)
{
  Block *block = take_spare (size, device);

  if (block == NULL && (block = block_new (size, device, NULL)) == NULL)
    {
      qd_memory_release_spares ();
      block = block_new (size, device, error);
    }
  return block != NULL ? block_data (block) : NULL;
}

gpointer
qd_memory_new_guarded (gsize size, GError **error)
{
  Block *block = block_new (size + QD_GUARD_BYTES, NULL, error);

  if (block == NULL)
    return NULL;

  block->is_guarded = TRUE;
  memset (block_data (block) - QD_GUARD_BYTES, QD_GUARD_PATTERN, QD_GUARD_BYTES + block->capacity);
  return block_data (block);
}

gboolean
qd_guard_is_intact (const guint8 guard[QD_GUARD_BYTES])
{
  for (guint i = 0; i < QD_GUARD_BYTES; i++)
    if (guard[i] != QD_GUARD_PATTERN)
      return FALSE;
  return TRUE;
}

guint
qd_memory_count_broken_guards (void)
{
  return broken_guards;
}

void
qd_memory_free (gpointer memory)
{
  GSList *evicted = NULL;
  Block *block;

  if (memory == NULL)
    return;

  block = (Block *) ((guint8 *) memory - HEADER_BYTES);
  if (block->is_guarded
      && !(qd_guard_is_intact (block_data (block) - QD_GUARD_BYTES)
           && qd_guard_is_intact (block_data (block) + block->capacity - QD_GUARD_BYTES)))
    broken_guards++;
  if (block->is_guarded || block->capacity > MAX_SPARE_BYTES)
    {
      block_free (block);
      return;
    }

  G_LOCK (spare);
  g_queue_push_head (&spare, block);
  spare_bytes += block->capacity;
  while (spare.length > MAX_SPARE_BLOCKS || spare_bytes > MAX_SPARE_BYTES)
    {
      evicted = g_slist_prepend (evicted, g_queue_pop_tail (&spare));
      spare_bytes -= ((Block *) evicted->data)->capacity;
    }
  G_UNLOCK (spare);

  g_slist_free_full (evicted, block_free);
}
