/* Host memory for inputs and results. It can be pinned, so that a device copies it at the speed of
 * the bus, and freed blocks are kept for the next run, which saves pinning and page faults. */

#pragma once

#include "qd-device.h"

#define QD_GUARD_PATTERN 0xA5

/* Aligned to 64 bytes; the contents are undefined. @device, which must be open, may be NULL.
 * Where pinning fails, or too much is pinned already, the memory is ordinary. */
gpointer qd_memory_new (gsize size, QdDevice *device, GError **error);

/* Filled with the guard pattern and fenced by it on both sides. Freeing checks the fences. */
gpointer qd_memory_new_guarded (gsize size, GError **error);

void qd_memory_free (gpointer memory);

/* Gives the blocks that are kept for the next run back to the system. */
void qd_memory_release_spares (void);

/* How many guarded blocks have been freed with a broken fence so far. */
guint qd_memory_count_broken_guards (void);

gboolean qd_guard_is_intact (const guint8 guard[QD_GUARD_BYTES]);

static inline void
qd_memory_cleanup (gpointer pointer)
{
  qd_memory_free (*(gpointer *) pointer);
}

/* Like g_autofree. */
#define qd_automemory __attribute__ ((cleanup (qd_memory_cleanup)))
