/* The calls that panes without a template and a model of their own still make. */

#pragma once

#include "qd-control.h"

void qd_old_pane_add_model (QdPane *self);
void qd_pane_set_content (QdPane *self, GtkWidget *content);
GtkListBox *qd_pane_add_group (QdPane *self, const char *title, gboolean is_folded);
QdControl *qd_pane_add_control (QdPane *self, GtkListBox *group, const char *name);
void qd_pane_add_card (QdPane *self, const char *title, GtkWidget *widget);
void qd_control_set_options (QdControl *self, const char *const *options);
void qd_control_set_range (QdControl *self, double min, double max);
void qd_control_set_automatic (QdControl *self, const char *text);
void qd_control_set_automatic_number (QdControl *self, double value);
GtkWidget *qd_row_new (const char *label, GtkWidget *widget);
GtkWidget *qd_drop_down_new (const char *const *texts);
