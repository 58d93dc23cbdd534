/* The application: its shortcuts, and its windows with all their actions. */

#pragma once

#include "qd-window.h"

/* It makes no window by itself. */
AdwApplication *qd_application_new (void);

QdWindow *qd_application_add_window (GtkApplication *application);
