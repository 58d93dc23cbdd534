/* Works the real window the way a user would: through its actions and its widgets. */

#pragma once

#include "qd-window.h"

/* Runs the main loop until @condition holds. The limit only ends a hang. */
#define qd_wait_until(condition)                                                                   \
  for (const double deadline_ms = qd_now_ms () + 120e3; !(condition); qd_run_main_loop (5))        \
  g_assert_cmpfloat (qd_now_ms (), <, deadline_ms)

void qd_run_main_loop (double ms);

/* The first widget under @root that has @name and is of @type; either may be left out with NULL and
 * 0. */
gpointer qd_find_widget (gpointer root, const char *name, GType type);

/* Changes the control called @name: the next item of a drop-down, the other end of a slider, the
 * other state of a switch, or a click on a button. */
void qd_change_control (QdPane *pane, const char *name);

/* A hash of what @widget shows after its next frame. */
char *qd_hash_picture (GtkWidget *widget);
