#pragma once

#include "qd-window.h"

struct _QdWindow
{
  AdwApplicationWindow parent_instance;

  AdwViewStack *stack;
  AdwToastOverlay *toasts;
  GPtrArray *panes; /* NULL once the window is closed */

  GtkNativeDialog *chooser;
  guint n_sorting; /* sets of files whose panes are not known yet */
};

void qd_window_init_files (QdWindow *self);
