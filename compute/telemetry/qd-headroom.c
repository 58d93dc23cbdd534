#include "qd-headroom.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <unistd.h>

#define SPARE_BYTES (12 << 20)
#define UNASKED_BYTES (1 << 20)

/* The columns of /proc/self/statm. */
enum
{
  USE_ADDRESSES,
  USE_RESIDENT,
  USE_DATA = 5,
  N_USES
};

static void
measure_use (guint64 bytes[N_USES])
{
  const int descriptor = g_open ("/proc/self/statm", O_RDONLY | O_CLOEXEC, 0);
  char text[256] = "", *next = text;

  if (descriptor >= 0)
    {
      if (read (descriptor, text, sizeof text - 1) < 0)
        *text = '\0';
      close (descriptor);
    }
  for (int i = 0; i < N_USES; i++)
    bytes[i] = g_ascii_strtoull (next, &next, 10) * sysconf (_SC_PAGESIZE);
}

static gboolean
is_within (int resource, guint64 bytes)
{
  struct rlimit limit;

  return getrlimit (resource, &limit) != 0 || bytes <= limit.rlim_cur;
}

gboolean
qd_headroom_has (gsize bytes)
{
  guint64 use[N_USES];

  measure_use (use);
  bytes += SPARE_BYTES;
  return is_within (RLIMIT_DATA, use[USE_DATA] + bytes)
         && is_within (RLIMIT_AS, use[USE_ADDRESSES] + bytes)
         && use[USE_RESIDENT] + bytes <= qd_machine_bytes () / 4 * 3;
}

/* After a refusal the sum stays, so that every other thread looks for itself. */
gboolean
qd_headroom_take (gsize bytes)
{
  static atomic_size_t unasked;

  if ((unasked += bytes) < UNASKED_BYTES)
    return TRUE;
  if (!qd_headroom_has (bytes))
    return FALSE;
  unasked = 0;
  return TRUE;
}

gboolean
qd_headroom_fail (GError **error)
{
  return qd_fail (
      error, QD_ERROR_MEMORY,
      _ ("There is not enough memory for the APIDs, packets and parameters of this capture."));
}
