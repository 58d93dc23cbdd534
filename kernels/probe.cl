/* The known-answer run that a device must pass before its first job. */

#include "prelude.h"

QD_KERNEL void
qd_probe (QD_GLOBAL uint32_t *values, uint32_t n)
{
  const uint32_t i = qd_gid ();

  if (i < n)
    values[i] = values[i] * values[i] + i;
}
