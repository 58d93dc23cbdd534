/* The window's actions that save a pane's result, the lab's chart or the workspace. */

#pragma once

#include "qd-exports.h"
#include "qd-window.h"

void qd_window_add_export_actions (QdWindow *window);

/* The extension that suits the result on show. Without one it tells the user, and gives NULL. */
const char *qd_window_choose_result_format (QdWindow *window);

/* The export of a copy of that result. */
QdExport qd_window_prepare_export (QdWindow *window);
