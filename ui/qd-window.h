/* The main window: a page for each pane and for the Speed Lab, and the opening of files in them. */

#pragma once

#include "qd-lab.h"

#define QD_TYPE_WINDOW (qd_window_get_type ())
G_DECLARE_FINAL_TYPE (QdWindow, qd_window, QD, WINDOW, AdwApplicationWindow)

/* Each file's content picks its pane, and the first file's pane is shown. */
void qd_window_open (QdWindow *self, const char *const *paths);

/* The same for a command line, whose @pane and @target outrank a workspace's. Any may be NULL. */
void qd_window_open_with (QdWindow *self,
                          const char *const *paths,
                          const char *pane,
                          const QdTarget *target);

/* The same for a GdkFileList. */
gboolean qd_window_open_file_list (QdWindow *self, const GValue *files);

/* Takes up the size, the pane and the recent files of the last window, and leaves its own. */
void qd_window_keep_state (QdWindow *self);

/* By the workload's name, or "lab", or the name of a chart. */
void qd_window_show_pane (QdWindow *self, const char *name);

/* NULL while a chart of the lab is shown. */
QdPane *qd_window_get_pane (QdWindow *self);
QdModel *qd_window_get_model (QdWindow *self);

QdLab *qd_window_get_lab (QdWindow *self);

/* The error on show, as plain text, or NULL. Setting it does nothing once the window is closed. */
const char *qd_window_get_error (QdWindow *self);
void qd_window_set_error (QdWindow *self, const char *text);

QdWorkspace *qd_window_capture_workspace (QdWindow *self);

/* The workspace that was last opened or saved, or NULL. */
const char *qd_window_get_workspace_path (QdWindow *self);
void qd_window_set_workspace_path (QdWindow *self, const char *path);

/* Whether the pane on show has its result and its speedup, or has failed. */
gboolean qd_window_is_settled (QdWindow *self);

/* What @widget shows now, or NULL if it has not been drawn yet. */
GdkTexture *qd_widget_capture (GtkWidget *widget);
