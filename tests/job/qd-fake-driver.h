/* A GPU that lives in host memory and fails on request. It knows the probe and one kernel,
 * "fake_triple" (values, count); any other kernel fails to launch. */

#pragma once

#include "qd-device-private.h"

typedef enum
{
  QD_FAULT_NONE,
  QD_FAULT_BUILD,
  QD_FAULT_ALLOCATE,
  QD_FAULT_UPLOAD,
  QD_FAULT_LAUNCH,
  QD_FAULT_DOWNLOAD,
  QD_FAULT_WAIT,
  QD_FAULT_LASTING,      /* a wait fails, and the driver gives the device up */
  QD_FAULT_WRONG_ANSWER, /* kernels quietly do nothing */
  QD_FAULT_OVERRUN,      /* fake_triple writes one value too many */
} QdFault;

/* Makes the fake the only device, as the CUDA backend. */
void qd_fake_driver_install (void);

/* The fault strikes at every chance but the first @spared. */
void qd_fake_driver_fail (QdFault fault, guint spared);

guint qd_fake_driver_count_uploads (void);

/* Of the heap, in buffers that a real GPU would hold in its own memory. */
gsize qd_fake_driver_count_bytes (void);
