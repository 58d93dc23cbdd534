/* Much of what a capture makes grow is held in GLib's containers, which abort when memory runs out.
 * So the decoder asks before it lets them grow, and refuses while some memory is still left.
 *
 * Unlike qd_check_room (), asking takes no memory, which another thread might need meanwhile. All
 * of this is safe on any thread. */

#pragma once

#include "qd-base.h"

/* Whether @bytes more can be had with some to spare: under the process's limits, and within three
 * quarters of the machine's memory. */
gboolean qd_memory_guard_check (gsize bytes);

/* The same for one of many small allocations. It looks only once they have added up. */
gboolean qd_memory_guard_charge (gsize bytes);

/* For arrays that double when they are full, and now hold @in_use bytes. @granted starts at 0, and
 * remembers up to where they need not ask again. */
static inline gboolean
qd_memory_guard_grow (gsize *granted, gsize in_use)
{
  const gsize step = 128 << 10;

  if (in_use <= *granted)
    return TRUE;
  if (!qd_memory_guard_charge (in_use + step))
    return FALSE;
  *granted = in_use + step;
  return TRUE;
}

/* Says that decoding needs more memory than there is, and returns FALSE. */
gboolean qd_memory_guard_fail (GError **error);
