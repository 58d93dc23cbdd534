#include "qd-memory-cap.h"

/* Smaller allocations come out of the reserve that larger ones leave under a cap. */
#define LARGE_BYTES (128 << 10)

gpointer
qd_try_alloc (gsize count, gsize size, GError **error)
{
  gpointer memory = g_try_malloc0_n (MAX (count, 1), size);

  if (memory != NULL && count * size >= LARGE_BYTES && !qd_memory_cap_check (0, 0, NULL))
    g_clear_pointer (&memory, g_free);
  if (memory == NULL)
    qd_fail_for_memory ((double) count * size, error);
  return memory;
}

gboolean
qd_check_room (gsize bytes, GError **error)
{
  g_autofree gpointer untouched = g_try_malloc (MAX (bytes, 1));

  return (untouched != NULL && (bytes < LARGE_BYTES || qd_memory_cap_check (0, 0, NULL)))
         || qd_fail_for_memory (bytes, error);
}
