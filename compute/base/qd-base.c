#include "qd-base.h"

#include "qd-mapping.h"
#include "qd-memory-cap.h"

#include <signal.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#define MIN_OPEN_FILES 4096

/* Smaller allocations come out of the reserve that larger ones leave under a cap. */
#define LARGE_BYTES (128 << 10)

G_DEFINE_QUARK (qd_error_quark, qd_error)

/* A file that outgrows its limit is then an error like a full disk. Telemetry writes a file for
 * each of up to 2,048 APIDs at once. */
static void
prepare_for_limits (void)
{
  struct rlimit files;

  signal (SIGXFSZ, SIG_IGN);
  if (getrlimit (RLIMIT_NOFILE, &files) == 0 && files.rlim_cur < MIN_OPEN_FILES)
    {
      files.rlim_cur = MIN (MIN_OPEN_FILES, files.rlim_max);
      setrlimit (RLIMIT_NOFILE, &files);
    }
}

void
qd_init (void)
{
  const char *locale_dir = g_getenv ("QUADRANT_LOCALE_DIR");

  setlocale (LC_ALL, "");
  /* The plain C locale would print every quotation mark and unit as a question mark. */
  if (g_strcmp0 (setlocale (LC_CTYPE, NULL), "C") == 0)
    setlocale (LC_CTYPE, "C.UTF-8");

  bindtextdomain (GETTEXT_PACKAGE, locale_dir != NULL ? locale_dir : QD_LOCALE_DIR);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
  textdomain (GETTEXT_PACKAGE);
  prepare_for_limits ();
  qd_mapping_prepare ();
  qd_memory_cap_prepare ();
  /* A reader's lock on a NetCDF-4 file would stop the model that writes it. HDF5 takes "0" as it
   * does "FALSE", which is left to tell a user's own choice by. */
  if (g_strcmp0 (g_getenv ("HDF5_USE_FILE_LOCKING"), "0") == 0)
    g_setenv ("HDF5_USE_FILE_LOCKING", "FALSE", TRUE);
  g_setenv ("HDF5_USE_FILE_LOCKING", "0", FALSE);
}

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
