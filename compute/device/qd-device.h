/* A GPU or an OpenCL device, and what it can do. Safe on any thread. */

#pragma once

#include "qd-launch.h"

#define QD_GUARD_BYTES 256

typedef struct _QdDevice QdDevice;

typedef struct
{
  const char *backend; /* "cuda" or "opencl" */
  int index;           /* among that backend's devices, GPUs first */
  char *name;
  char driver[48]; /* its version */
  char *problem;   /* why it cannot be used, or NULL */
  gboolean is_gpu;
  gboolean is_integrated; /* it shares the host's memory */
  gboolean has_double;
  double strength; /* compute units times their clock: for ranking only */
  guint64 memory_bytes;
  guint64 max_buffer_bytes;
} QdDeviceInfo;

/* Whether the device has the arithmetic that @program needs. */
gboolean qd_device_suits (const QdDevice *device, const QdProgram *program);

const QdDeviceInfo *qd_device_get_info (const QdDevice *device);

/* The most that the buffers for one step of work should take together. Work is cut into steps of
 * this size, which leaves room on the device for the inputs, the display and other panes. */
gsize qd_device_get_room (const QdDevice *device);

/* Its name, marked when the device is really the CPU. */
const char *qd_device_get_label (const QdDevice *device);
