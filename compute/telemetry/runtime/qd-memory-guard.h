/* Checks that there is memory before a GLib container grows. Such a container aborts when memory
 * runs out, and a capture decides how large many of them get. So decoding fails with an error while
 * some memory is still left.
 *
 * Unlike qd_check_room (), a check allocates nothing that another thread might need meanwhile. All
 * of this is safe on any thread. */

#pragma once

#include "qd-base.h"

/* Fails unless @bytes more can be had with some to spare: under the process's limits, and within
 * three quarters of the machine's memory. */
gboolean qd_memory_guard_check (gsize bytes, GError **error);

/* The same for one of many small allocations. It checks only once they add up to a megabyte. */
gboolean qd_memory_guard_charge (gsize bytes, GError **error);

/* For arrays that double when they are full, and now hold @in_use bytes. @granted starts at 0, and
 * is the size up to which they need no further check. */
static inline gboolean
qd_memory_guard_grow (gsize *granted, gsize in_use, GError **error)
{
  const gsize step = 128 << 10;

  if (in_use <= *granted)
    return TRUE;
  if (!qd_memory_guard_charge (in_use + step, error))
    return FALSE;
  *granted = in_use + step;
  return TRUE;
}

/* Sets the error of the checks above, and returns FALSE. */
gboolean qd_memory_guard_fail (GError **error);
