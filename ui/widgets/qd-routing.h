/* Where the wheel and the keys go. */

#pragma once

#include <gtk/gtk.h>

/* The first widget, from @root down, for which @matches holds; or NULL. */
GtkWidget *qd_widget_find (GtkWidget *root, gboolean (*matches) (GtkWidget *widget));

/* The sliders and spin buttons under @root leave the wheel to whatever scrolls them. */
void qd_pass_wheel_on (GtkWidget *root);

/* The search boxes under @root, which would swallow Esc, cancel with it like all else. */
void qd_pass_escape_on (GtkWidget *root);

/* A click on a button under @root leaves the focus, and so the keys, where they were. */
void qd_keep_focus_away (GtkWidget *root);
