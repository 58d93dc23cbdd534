#include "qd-memory-guard.h"

#include <stdatomic.h>

#include "qd-memory-cap.h"

#define SPARE_BYTES (12 << 20)
#define UNASKED_BYTES (1 << 20)

gboolean
qd_headroom_has (gsize bytes)
{
  const QdMemoryUse use = qd_memory_measure_use ();

  bytes += SPARE_BYTES;
  return qd_memory_cap_allows (use, bytes) && use.resident + bytes <= qd_machine_bytes () / 4 * 3;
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
