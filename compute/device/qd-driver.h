/* The table that a GPU API fills in. It knows memory, programs, streams and timers, and no
 * workload. Only the device layer and its tests include this. */

#pragma once

#include "qd-device.h"
#include "qd-queue.h"

#include <stdatomic.h>

/* A command for a stream. The driver sets *timer to something that timer_finish () understands. */
typedef struct
{
  gpointer stream;
  gpointer *timer;
} QdCommand;

typedef struct
{
  const char *backend;

  /* Adds a qd_device_new () for each device. Fails with the reason when there is none. */
  gboolean (*enumerate) (GPtrArray *devices, GError **error);
  gboolean (*open) (QdDevice *device, GError **error);
  gpointer (*build) (QdDevice *device, const char *program, GError **error);

  gpointer (*kernel_new) (QdDevice *device, gpointer program, const char *name, GError **error);
  gpointer (*stream_new) (QdDevice *device, GError **error);

  gpointer (*buffer_new) (QdDevice *device, gsize size, GError **error);
  void (*buffer_free) (QdDevice *device, gpointer buffer);
  gpointer (*pinned_new) (QdDevice *device, gsize size, gpointer *handle);
  void (*pinned_free) (QdDevice *device, gpointer memory, gpointer handle);

  gboolean (*upload) (QdDevice *device,
                      QdCommand command,
                      gpointer buffer,
                      gsize offset,
                      gconstpointer source,
                      gsize size,
                      GError **error);
  gboolean (*download) (QdDevice *device,
                        QdCommand command,
                        gpointer buffer,
                        gsize offset,
                        gpointer target,
                        gsize size,
                        GError **error);
  gboolean (*launch) (QdDevice *device,
                      QdCommand command,
                      gpointer kernel,
                      const QdLaunch *launch,
                      const QdArgument *arguments,
                      guint n_arguments,
                      GError **error);
  gboolean (*wait) (QdDevice *device, gpointer stream, GError **error);

  /* Optional: how many milliseconds after another a finished command started. */
  double (*timer_offset) (QdDevice *device, gpointer earlier, gpointer timer);

  /* Optional: waits for one command, so that its timer can be read while later ones run. */
  void (*timer_wait) (QdDevice *device, gpointer timer);

  /* The milliseconds that a finished command took. Frees the timer. Sets @error if the command
   * failed after it was accepted, which wait () need not report. */
  double (*timer_finish) (QdDevice *device, gpointer timer, GError **error);
} QdDriver;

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

typedef struct
{
  const char *name;
  gpointer *address;
} QdSymbol;

/* Opens a driver's library for good and fills in the address of every symbol. */
gboolean qd_driver_load_library (const char *name, const QdSymbol *symbols, guint n_symbols);

extern const QdDriver qd_cuda_driver;
extern const QdDriver qd_opencl_driver;
