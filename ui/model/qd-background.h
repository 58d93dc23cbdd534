/* Work off the main thread. When there has been none for a while, the devices give memory back. */

#pragma once

#include "qd-base.h"

/* Calls @work on a thread, then @done on the main thread, cancelled or not, and then frees @data
 * there.
 * @owner is kept alive meanwhile. */
void qd_background_run (gpointer owner,
                        void (*work) (gpointer data),
                        void (*done) (gpointer owner, gpointer data),
                        gpointer data,
                        GDestroyNotify free_data);

/* Runs the main loop until all such work has ended: drivers must not be unloaded under a running
 * kernel. */
void qd_background_drain (void);
