/* Safe printing, progress and signals for the command line. */

#pragma once

#include "qd-job.h"

/* From here on, g_print () and g_printerr () show control characters as escapes, so that no text
 * from a file can command a terminal; and output that cannot be written makes the exit status 1. */
void qd_console_init (void);

/* For text that is escaped already, such as JSON. It stays UTF-8 in every locale. */
void qd_console_print_raw (const char *text);

/* Sends g_print () to standard error, for when an output file goes to standard output. */
void qd_console_print_to_stderr (void);

/* Until it is freed: shows a job's progress on a terminal, and removes unfinished files when a
 * signal ends the program. */
typedef struct _QdMonitor QdMonitor;

QdMonitor *qd_monitor_new (QdJob *job);
void qd_monitor_free (QdMonitor *monitor);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdMonitor, qd_monitor_free)
