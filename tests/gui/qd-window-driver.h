/* Works the real window the way a user would: through its actions and its widgets. */

#pragma once

#include "qd-window.h"

/* Runs the main loop until @condition holds. The limit only ends a hang. */
#define qd_wait_until(condition)                                                                   \
  for (const double deadline_ms = qd_now_ms () + 120e3; !(condition); qd_run_main_loop (5))        \
  g_assert_cmpfloat (qd_now_ms (), <, deadline_ms)

/* Starts the test framework and the application. */
void qd_window_test_init (int *argc, char ***argv);

/* The same with no animations and no measuring of speedups, which only cost time in most tests. */
void qd_window_test_init_quiet (int *argc, char ***argv);

/* A new window on the pane called @name, which starts on its example. */
QdWindow *qd_open_window (const char *name);

/* Waits until the window and its work are gone. */
void qd_close_window (QdWindow *window);

/* Until the pane on show has what was asked for, or has failed. Returns its model. */
QdModel *qd_wait_for_pane (QdWindow *window);

/* Opens one file, and waits for its pane, if it has one. */
void qd_open_file (QdWindow *window, const char *path);

/* Makes a folder for the running test and enters it. */
void qd_enter_test_folder (void);

/* Makes the folders on the way. @size may be -1. */
void qd_write_test_file (const char *path, const void *data, gssize size);

/* A PNG of a few pixels. */
GBytes *qd_make_test_image (void);

/* A dialog or another window of @type that is on show, or NULL. */
gpointer qd_find_toplevel (GType type);

/* A window action, whose parameter is @text or none. */
void qd_activate (QdWindow *window, const char *action, const char *text);

void qd_run_main_loop (double ms);

/* The first widget under @root that has @name and is of @type; either may be left out with NULL and
 * 0. */
gpointer qd_find_widget (gpointer root, const char *name, GType type);

/* @widget must have one of exactly this @type. */
gpointer qd_find_controller (gpointer widget, GType type);

/* Whether a label under @root shows @part. */
gboolean qd_shows_text (gpointer root, const char *part);

/* Changes the control called @name: the next item of a drop-down, the other end of a slider, the
 * other state of a switch, or a click on a button. */
void qd_change_control (QdPane *pane, const char *name);

/* A hash of what @widget shows after its next frame. */
char *qd_hash_picture (GtkWidget *widget);
