/* The GPUs and OpenCL devices of this machine. Everything here may be called from any thread;
 * whatever may start a driver blocks, and so is not for the main thread. */

#pragma once

#include "qd-base.h"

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

/* A device source in kernels/, by its name without the extension. */
typedef struct
{
  const char *name;
  gboolean needs_double;
} QdProgram;

/* The known-answer run, which every working device has. */
extern const QdProgram qd_probe_program;

/* The devices of one backend, or of all with NULL. The first call for a backend starts its driver.
 * A backend with no device has one entry that gives the reason. Devices last as long as the
 * process. */
GPtrArray *qd_devices_list (const char *backend_name);

/* Whether the device has the arithmetic that @program needs. */
gboolean qd_device_suits (const QdDevice *device, const QdProgram *program);

/* Opens the device, checks that it can compute, and builds @program if it is not NULL. */
gboolean qd_device_prepare (QdDevice *device, const QdProgram *program, GError **error);

/* The GPUs worth using together: each card once, through the first backend that offers it. */
GPtrArray *qd_devices_list_gpus (void);

/* Cards before integrated GPUs before CPUs, and the stronger of two alike. */
void qd_devices_sort_best_first (GPtrArray *devices);

/* Gives back what is kept for the next run: the buffers of idle queues, and spare host memory. It
 * starts no driver. */
void qd_devices_release_memory (void);

/* Whether qd_devices_list_gpus () has already paid for starting the drivers. Never blocks. */
gboolean qd_devices_are_started (void);

const QdDeviceInfo *qd_device_get_info (const QdDevice *device);

/* The most that the buffers for one step of work should take together. Work is cut into steps of
 * this size, which leaves room on the device for the inputs, the display and other panes. */
gsize qd_device_get_room (const QdDevice *device);

/* Its name, marked when the device is really the CPU. */
const char *qd_device_get_label (const QdDevice *device);
