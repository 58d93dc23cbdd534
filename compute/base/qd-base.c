#include "qd-base.h"

#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

G_DEFINE_QUARK (qd_error_quark, qd_error)

QdLocale
qd_locale_use_plain (void)
{
  static locale_t plain;

  if (g_once_init_enter (&plain))
    g_once_init_leave (&plain, newlocale (LC_ALL_MASK, "C", NULL));
  return uselocale (plain);
}

gsize
qd_machine_bytes (void)
{
  return (gsize) sysconf (_SC_PHYS_PAGES) * sysconf (_SC_PAGESIZE);
}

double
qd_now_ms (void)
{
  struct timespec now;

  clock_gettime (CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e3 + now.tv_nsec * 1e-6;
}

guint64
qd_stamp_new (void)
{
  static _Atomic guint64 last;

  return ++last;
}

gboolean
qd_fail_for_memory (double bytes, GError **error)
{
  g_autofree char *size = g_format_size (MIN (bytes, 0x1p63));

  return qd_fail (error, QD_ERROR_MEMORY, _ ("There is not enough memory for %s of data."), size);
}
