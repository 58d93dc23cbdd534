/* Keeps input files from being overwritten or removed.
 *
 * A writer knows its own inputs, but not those of the window's other panes. So the window marks
 * every file that it has open, and each output is checked against the marked files. */

#pragma once

#include "qd-base.h"

/* An atomic reference-counted box. */
typedef struct _QdInUse QdInUse;

/* Marks @paths until the last reference goes. */
QdInUse *qd_in_use_new (const char *const *paths);
void qd_in_use_unref (QdInUse *files);

/* Fails if @path is a marked file, under any name. */
gboolean qd_in_use_check (const char *path, GError **error);

/* The same, and if it is one of @inputs. "-" among them is standard input. */
gboolean qd_file_check_not_input (const char *path, const char *const *inputs, GError **error);

/* The checks ignore @own on this thread, until this is called with NULL. */
void qd_in_use_exempt (const QdInUse *own);
