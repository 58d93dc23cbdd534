/* How a workspace names files. In both directions @folder is the workspace's own, with no symbolic
 * link in its name, so that it does not matter by which name the workspace is reached. */

#pragma once

#include "qd-base.h"

char *qd_workspace_find_folder (const char *workspace_path);

/* A relative path in UTF-8, for the absolute @path. */
char *qd_workspace_name_file (const char *path, const char *folder);

/* The absolute path that @name means. If there is no such file, a “..” may be taken as text in
 * @named_folder, the folder as it was typed, unless that is NULL. */
char *qd_workspace_find_file (const char *name, const char *folder, const char *named_folder);
