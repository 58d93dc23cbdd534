/* Names of files, as the system resolves them. */

#pragma once

#include "qd-base.h"

/* The absolute name of the file that @path means in @folder, or in the current folder if that is
 * NULL. “..” after a symbolic link leads to the parent of the link's target, as it does for open
 * (). GFile and g_canonicalize_filename () drop it as text, and so must be given this name instead.
 */
char *qd_path_make_absolute (const char *path, const char *folder);
