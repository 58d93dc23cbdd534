/* The table that a GPU API fills in. It knows memory, programs, streams and timers, and no
 * workload. Only the device layer and its tests include this. */

#pragma once

#include "qd-launch.h"

typedef struct _QdDevice QdDevice;

/* A command for a stream. The driver sets *timer to something that timer_finish () understands. */
typedef struct
{
  gpointer stream;
  gpointer *timer;
} QdStreamCommand;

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
                      QdStreamCommand command,
                      gpointer buffer,
                      gsize offset,
                      gconstpointer source,
                      gsize size,
                      GError **error);
  gboolean (*download) (QdDevice *device,
                        QdStreamCommand command,
                        gpointer buffer,
                        gsize offset,
                        gpointer target,
                        gsize size,
                        GError **error);
  gboolean (*launch) (QdDevice *device,
                      QdStreamCommand command,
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
