/* The inside of a device, for the drivers and the rest of this folder. */

#pragma once

#include "qd-device.h"
#include "qd-driver.h"

#include <stdatomic.h>

struct _QdDevice
{
  const QdDriver *driver;
  gpointer handle;  /* the driver's name for the device */
  gpointer context; /* the driver's state once it is open */
  QdDeviceInfo info;
  char *label;

  GMutex prepare_lock; /* held while opening and building */
  gboolean is_open;
  GError *open_error;

  GMutex lock; /* guards the three below */
  GHashTable *programs;
  GPtrArray *idle_queues; /* the longest idle first */
  char *fatal_problem;

  atomic_size_t pinned_bytes;
};

QdDevice *qd_device_new (const QdDriver *driver, gpointer handle, const QdDeviceInfo *info);
gpointer qd_device_get_program (QdDevice *device, const QdProgram *program);

/* For a fault that lasts as long as the process: the device is never used again. Returns FALSE,
 * with an @error that says both. */
gboolean qd_device_switch_off (QdDevice *device, const char *cause, GError **error);
gboolean qd_device_check_switched_on (QdDevice *device, GError **error);

/* Frees the buffers of idle queues, the longest idle first, until they hold at most @kept_bytes. */
void qd_device_trim_idle_queues (QdDevice *device, gsize kept_bytes);

/* Replaces the drivers of this build. For tests, before anything else in this folder is used. */
void qd_devices_set_drivers (const QdDriver *const *drivers, guint n_drivers);

/* A file that the build embedded from kernels/. */
GBytes *qd_device_lookup_embedded (const char *name, GError **error);

extern const QdDriver qd_cuda_driver;
extern const QdDriver qd_opencl_driver;
