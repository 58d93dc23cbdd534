/* Quadrant's entries in the desktop's list of recent files. Files that were opened together are one
 * entry: that of the first file, with the URIs of all as its description. */

#pragma once

#include <gtk/gtk.h>

/* Takes paths or file URIs. */
void qd_recent_files_add (const char *const *files);

/* Fills @menu with the latest few, as items for "win.open-files". */
void qd_recent_files_list (GMenu *menu);
