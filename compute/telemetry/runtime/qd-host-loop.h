/* Loops that always run on the CPU, shared among a job's threads where that pays. */

#pragma once

#include "qd-job.h"

/* The @usual size of a tile, or all the units if they are too little work to share. */
gsize qd_choose_tile (gsize usual, gsize n_units, double cpu_ns);

/* Calls @loop's body for @n_units, which would take one core about @cpu_ns. */
gboolean qd_host_loop_run (const QdLoop *loop,
                           gsize n_units,
                           double cpu_ns,
                           gpointer data,
                           QdJob *job,
                           GError **error);
