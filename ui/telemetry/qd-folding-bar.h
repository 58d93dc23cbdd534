/* Two groups of controls on one line or, where that is too narrow, on two. */

#pragma once

#include <gtk/gtk.h>

/* @bar has two children. The first takes the room that is left, and the second stands at the end.
 */
void qd_folding_bar_set_layout (GtkWidget *bar);
