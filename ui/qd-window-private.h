#pragma once

#include "qd-window.h"

typedef void (*QdChosenFunc) (QdWindow *self, const char *const *paths);

struct _QdWindow
{
  AdwApplicationWindow parent_instance;

  AdwViewStack *stack;
  AdwToastOverlay *toasts;
  GPtrArray *panes; /* NULL once the window is closed */
  QdLab *lab;
  GtkShortcutController *page_keys;
  GArray *targets; /* NULL until they are known */

  GtkNativeDialog *chooser;
  QdChosenFunc chosen;
  guint n_sorting; /* sets of files whose panes are not known yet */

  GPtrArray *recent;
  GMenu *recent_menu;
  char *workspace_path;
};

/* qd-window.c */

/* The shown pane's; NULL for a chart of the lab. */
QdModel *qd_window_get_model (QdWindow *self);

/* What qd_window_show_pane () would take to show it again. */
const char *qd_window_get_shown (QdWindow *self);

/* Plain text. Both do nothing once the window is closed. */
void qd_window_show_toast (QdWindow *self, const char *text);
void qd_window_show_error (QdWindow *self, const char *text);

/* qd-window-open.c */

void qd_window_init_open (QdWindow *self);

/* Takes a GdkFileList. */
gboolean qd_window_open_file_list (QdWindow *self, const GValue *value);

/* Asks for files to open or, given a @name or a path to suggest, for one to save. */
void
qd_window_choose_files (QdWindow *self, const char *title, const char *name, QdChosenFunc chosen);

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
  GStrv warnings;
  GError *error;
} QdSaving;

void qd_window_init_export (QdWindow *self);

/* What is on show; or NULL, after telling the user, if that is nothing yet. */
QdSaving *qd_window_capture_result (QdWindow *self);
const char *qd_saving_get_usual_format (const QdSaving *saving);
void qd_saving_write (gpointer data); /* takes a QdSaving */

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
void qd_window_restore_workspace (QdWindow *self, const QdWorkspace *workspace);
