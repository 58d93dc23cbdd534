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
void qd_window_init_clipboard (QdWindow *self);

/* The shown pane's. */
QdModel *qd_window_get_model (QdWindow *self);

/* Takes a GdkFileList. */
gboolean qd_window_open_file_list (QdWindow *self, const GValue *value);

/* Plain text. Both do nothing once the window is closed. */
void qd_window_show_toast (QdWindow *self, const char *text);
void qd_window_show_error (QdWindow *self, const char *text);
