/* Files that a part of the program has open, and that no other part may replace or remove.
 *
 * A writer guards its own inputs, but in the window it knows nothing of the other panes', nor does
 * the window know every name that a writer will use. A program that marks no files is not affected.
 */

#pragma once

#include "qd-base.h"

/* An atomic reference-counted box. */
typedef struct _QdInUse QdInUse;

/* Marks @paths until the last reference goes. */
QdInUse *qd_in_use_new (const char *const *paths);
void qd_in_use_unref (QdInUse *files);

/* Fails if @path is a marked file, under any name. */
gboolean qd_in_use_check (const char *path, GError **error);

/* On this thread, and until it is called with NULL, the check passes over @own. */
void qd_in_use_exempt (const QdInUse *own);
