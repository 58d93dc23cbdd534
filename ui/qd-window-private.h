#pragma once

#include "qd-dialogs.h"
#include "qd-window.h"

struct _QdWindow
{
  AdwApplicationWindow parent_instance;

  GtkWidget *header;
  AdwViewStack *stack;
  GPtrArray *panes; /* NULL once the window is closed */
  QdLab *lab;
  GtkShortcutController *page_keys;
  GArray *targets; /* NULL until they are known */

  guint n_sorting; /* sets of files whose panes are not known yet */

  GPtrArray *recent;
  GMenu *recent_menu;
  char *workspace_path;
  char *export_failures; /* as they were last shown */
};

/* qd-window.c */

/* The shown pane's; NULL for a chart of the lab. */
QdModel *qd_window_get_model (QdWindow *self);

/* What qd_window_show_pane () would take to show it again. */
const char *qd_window_get_shown (QdWindow *self);

/* Plain text. Does nothing once the window is closed. */
void qd_window_show_error (QdWindow *self, const char *text);

/* qd-window-open.c */

void qd_window_init_open (QdWindow *self);

/* Takes a GdkFileList. */
gboolean qd_window_open_file_list (QdWindow *self, const GValue *value);

/* qd-window-export.c */

/* A scene, a chart or a workspace on its way to a file. */
typedef struct
{
  QdScene *scene;
  QdWorkspace *workspace;
  QdChart chart; /* of the three below */
  QdReport *report;
  QdSubject subject;
  char *title;

  char *path;
  GBytes *bytes; /* for the clipboard */
  QdJob *job;    /* of a scene */
  GError *error;
} QdSaving;

void qd_window_init_export (QdWindow *self);

/* What is on show; or NULL, after telling the user, if that is nothing yet. */
QdSaving *qd_window_capture_result (QdWindow *self);
const char *qd_saving_get_usual_format (const QdSaving *saving);
gboolean qd_saving_write (gpointer data, GError **error); /* takes a QdSaving */

/* Like qd_background_run (), and takes @saving. */
void qd_window_save_in_background (QdWindow *self,
                                   QdSaving *saving,
                                   void (*work) (gpointer),
                                   void (*done) (gpointer, gpointer));

/* qd-window-clipboard.c */

void qd_window_init_clipboard (QdWindow *self);

/* qd-window-state.c */

void qd_window_add_recent (QdWindow *self, const char *const *paths);
void qd_window_remember_workspace (QdWindow *self, const char *path);
QdWorkspace *qd_window_capture_workspace (QdWindow *self);

/* Takes @run, the saved run that the workspace names, or NULL. */
void qd_window_restore_workspace (QdWindow *self, const QdWorkspace *workspace, QdReport *run);
