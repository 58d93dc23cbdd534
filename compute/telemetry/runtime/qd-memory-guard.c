#include "qd-memory-guard.h"

#include <stdatomic.h>

#include "qd-memory-cap.h"

#define SPARE_BYTES (12 << 20)
#define UNCHECKED_BYTES (1 << 20)

gboolean
qd_memory_guard_check (gsize bytes, GError **error)
{
  const QdMemoryUse use = qd_memory_measure_use ();

  bytes += SPARE_BYTES;
  return (qd_memory_cap_allows (use, bytes) && use.resident + bytes <= qd_machine_bytes () / 4 * 3)
         || qd_memory_guard_fail (error);
}

/* A failed check does not reset the sum, so every other thread checks too. */
gboolean
qd_memory_guard_charge (gsize bytes, GError **error)
{
  static atomic_size_t unchecked;

  if ((unchecked += bytes) < UNCHECKED_BYTES)
    return TRUE;
  if (!qd_memory_guard_check (bytes, error))
    return FALSE;
  unchecked = 0;
  return TRUE;
}

gboolean
qd_memory_guard_fail (GError **error)
{
  return qd_fail (
      error, QD_ERROR_MEMORY,
      _ ("There is not enough memory for the APIDs, packets and parameters of this capture."));
}
