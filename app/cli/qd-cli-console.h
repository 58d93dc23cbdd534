/* Standard output and standard error. */

#pragma once

#include "qd-job.h"

/* From here on, g_print () and g_printerr () show control characters as escapes, so that no text
 * from a file can command a terminal; and output that cannot be written makes the exit status 1. */
void qd_console_init (void);

/* Prints what is safe already, and UTF-8 in every locale. */
void qd_console_print_raw (const char *text);

/* Leaves standard output to a file that is written there: g_print () goes to standard error. */
void qd_console_step_aside (void);

/* Until it is freed: shows a job's progress on a terminal, and lets no signal leave an unfinished
 * file behind. */
typedef struct _QdWatch QdWatch;

QdWatch *qd_watch_new (QdJob *job);
void qd_watch_free (QdWatch *watch);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdWatch, qd_watch_free)
