/* Finding and opening the devices of this machine. Everything here may be called from any thread;
 * whatever may start a driver blocks, and so is not for the main thread. */

#pragma once

#include "qd-device.h"

/* The known-answer run, which every working device has. */
extern const QdProgram qd_probe_program;

/* The devices of one backend, or of all with NULL. The first call for a backend starts its driver.
 * A backend with no device has one entry that gives the reason. Devices last as long as the
 * process. */
GPtrArray *qd_devices_list (const char *backend_name);

/* The GPUs worth using together: each card once, through the first backend that offers it. */
GPtrArray *qd_devices_list_gpus (void);

/* Cards before integrated GPUs before CPUs, and the stronger of two alike. */
void qd_devices_sort_best_first (GPtrArray *devices);

/* Gives back what is kept for the next run: the buffers of idle queues, and spare host memory. It
 * starts no driver. */
void qd_devices_release_memory (void);

/* Whether qd_devices_list_gpus () has already paid for starting the drivers. Never blocks. */
gboolean qd_devices_are_started (void);

/* Opens the device, checks that it can compute, and builds @program if it is not NULL. */
gboolean qd_device_prepare (QdDevice *device, const QdProgram *program, GError **error);
