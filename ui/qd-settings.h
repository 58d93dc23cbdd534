/* The application's GSettings. They are in GLib's key file rather than in dconf, because a window
 * that is opened over SSH often has no session bus. */

#pragma once

#include <gio/gio.h>

/* Also moves an old window.ini into the settings and the recent files. NULL if the program is not
 * installed and can write nowhere. */
GSettings *qd_settings_open (void);
