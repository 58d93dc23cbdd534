/* The files that Quadrant makes so that a pane can open them: examples and pasted images. They lie
 * in the user's private folders. All of this blocks. */

#pragma once

#include "qd-workload.h"

GStrv qd_own_files_write_example (const QdWorkload *workload, GError **error);

/* Returns its path. Only the user can read it. */
char *qd_own_files_keep_pasted (GBytes *image, const char *extension, GError **error);

gboolean qd_own_files_contain (const char *path);

/* Copies @path into @folder, unless it is there already, and returns the copy's path. */
char *qd_own_files_copy (const char *path, const char *folder, GError **error);
