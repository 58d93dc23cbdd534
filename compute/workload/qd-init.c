#include "qd-init.h"

#include "qd-mapping.h"
#include "qd-memory-cap.h"

#include <signal.h>
#include <sys/resource.h>

#define MIN_OPEN_FILES 4096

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
