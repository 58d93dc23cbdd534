#pragma once

#include "qd-lab.h"

#define QD_TYPE_WINDOW (qd_window_get_type ())
G_DECLARE_FINAL_TYPE (QdWindow, qd_window, QD, WINDOW, AdwApplicationWindow)

QdWindow *qd_window_new (GtkApplication *application);

/* Each file's content picks its pane, and the first file's pane is shown. */
void qd_window_open (QdWindow *self, const char *const *paths);

/* The same for a command line, whose @pane and @target outrank a workspace's. Any may be NULL. */
void qd_window_open_with (QdWindow *self,
                          const char *const *paths,
                          const char *pane,
                          const QdTarget *target);

/* Takes up the size, the pane and the recent files of the last window, and leaves its own. */
void qd_window_keep_state (QdWindow *self);

/* By the workload's name, or "lab". */
void qd_window_show_pane (QdWindow *self, const char *name);

/* NULL while a chart of the lab is shown. */
QdPane *qd_window_get_pane (QdWindow *self);
QdLab *qd_window_get_lab (QdWindow *self);

/* The error on show, or NULL. */
const char *qd_window_get_error (QdWindow *self);

/* For every pane. */
void qd_window_set_target (QdWindow *self, const QdTarget *target);

/* Whether the pane on show has its result and its speedup, or has failed. */
gboolean qd_window_is_settled (QdWindow *self);

/* What @widget shows now, or NULL if it has not been drawn yet. */
GdkTexture *qd_widget_capture (GtkWidget *widget);
