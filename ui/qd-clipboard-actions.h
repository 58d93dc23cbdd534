/* Copy puts the result on the clipboard as it would be exported. Paste opens the files or the image
 * that is there. Both go through a file, so that depth and metadata take the usual path. */

#pragma once

#include "qd-window.h"

void qd_window_add_clipboard_actions (QdWindow *window);
