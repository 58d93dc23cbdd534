#include "qd-alloc.h"

#include "qd-memory-cap.h"

#include <sys/mman.h>
#include <unistd.h>

/* Smaller allocations come out of the reserve that larger ones leave under a cap. */
#define LARGE_BYTES (128 << 10)

#define HUGE_PAGE_BYTES (2 << 20)

static gpointer
check_allocation (gpointer memory, gsize count, gsize size, GError **error)
{
  if (memory != NULL && count * size >= LARGE_BYTES && !qd_memory_cap_check (0, 0, NULL))
    g_clear_pointer (&memory, g_free);
  if (memory == NULL)
    qd_fail_for_memory ((double) count * size, error);
  return memory;
}

gpointer
qd_try_alloc (gsize count, gsize size, GError **error)
{
  return check_allocation (g_try_malloc0_n (MAX (count, 1), size), count, size, error);
}

void
qd_ask_for_huge_pages (gpointer memory, gsize bytes)
{
  const gsize to_page = -(guintptr) memory % sysconf (_SC_PAGESIZE);

  if (memory != NULL && bytes >= HUGE_PAGE_BYTES)
    madvise ((char *) memory + to_page, bytes - to_page, MADV_HUGEPAGE);
}

gpointer
qd_try_alloc_unfilled (gsize count, gsize size, GError **error)
{
  gpointer memory = check_allocation (g_try_malloc_n (MAX (count, 1), size), count, size, error);

  qd_ask_for_huge_pages (memory, count * size);
  return memory;
}

gboolean
qd_check_room (gsize bytes, GError **error)
{
  g_autofree gpointer untouched = g_try_malloc (MAX (bytes, 1));

  return (untouched != NULL && (bytes < LARGE_BYTES || qd_memory_cap_check (0, 0, NULL)))
         || qd_fail_for_memory (bytes, error);
}
