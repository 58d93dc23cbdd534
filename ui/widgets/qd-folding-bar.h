/* Two groups of controls on one line or, where that is too narrow, on two. */

#pragma once

#include <gtk/gtk.h>

/* @first takes the room that is left, and @second stands at the end. */
GtkWidget *qd_folding_bar_new (GtkWidget *first, GtkWidget *second);
