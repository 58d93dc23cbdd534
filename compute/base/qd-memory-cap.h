/* Keeps the program within `ulimit -d` or `ulimit -v`. GLib, Pango and OpenMP end the process when
 * they cannot have a few bytes or a thread, so large allocations must leave them room. Without a
 * cap nothing is refused or changed. */

#pragma once

#include "qd-base.h"

/* The bytes that this process holds: what counts against `ulimit -v`, what is in the machine's
 * memory, and what counts against `ulimit -d`. */
typedef struct
{
  guint64 addresses, resident, data;
} QdMemoryUse;

gboolean qd_memory_is_capped (void);

/* Free memory is measured, because a trial allocation would starve other threads meanwhile. */
QdMemoryUse qd_memory_measure_use (void);
gboolean qd_memory_cap_allows (QdMemoryUse use, guint64 bytes);

/* Makes threads fewer and smaller, and starts the main thread's team while there is room. */
void qd_memory_cap_prepare (void);

/* Whether the cap leaves room for @bytes and for @n_threads more, beside a reserve for small
 * things. Ask with zeros after a large allocation. */
gboolean qd_memory_cap_check (gsize bytes, guint n_threads, GError **error);

/* OpenBLAS 0.3.29 takes a large buffer for each of its threads as it is loaded, and spins for ever
 * if it cannot. Ask the first before loading a library of @bytes that may bring it in, and the
 * second before starting such a program. */
gboolean qd_memory_cap_check_library (gsize bytes, GError **error);
gboolean qd_memory_cap_check_program (GError **error);

/* For a thread that works beside others: the OpenMP teams that it leads get only as many threads as
 * the cap allows. */
void qd_memory_cap_limit_team (void);

/* How many of @wanted threads a team that this thread leads may have. */
int qd_memory_cap_get_team (int wanted);
