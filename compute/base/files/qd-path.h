/* Makes file names absolute in the way that the kernel resolves them. */

#pragma once

#include "qd-base.h"

/* The absolute name of the file that @path means in @folder, or in the current folder if that is
 * NULL. “..” after a symbolic link leads to the parent of the link's target, as in the shell.
 * GFile and g_canonicalize_filename () drop it as text, so give them this name instead. */
char *qd_path_make_absolute (const char *path, const char *folder);
