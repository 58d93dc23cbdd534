/* The row that edits one parameter of a model, made from its line in the parameter table:
 * a switch, a drop-down, a slider or an entry. The widget's name is the parameter's. */

#pragma once

#include <adwaita.h>

#include "qd-model.h"

#define QD_TYPE_CONTROL (qd_control_get_type ())
G_DECLARE_FINAL_TYPE (QdControl, qd_control, QD, CONTROL, GtkListBoxRow)

QdControl *qd_control_new (QdModel *model, const char *name);

/* Turns a parameter that is typed into a drop-down of @options, which are shown as plain text. */
void qd_control_set_options (QdControl *self, const char *const *options);

/* The span of a slider, where the data decides it. */
void qd_control_set_range (QdControl *self, double min, double max);

/* What is in use while the parameter is not set: a fitted value, a guessed column. As it would be
 * typed. */
void qd_control_set_automatic (QdControl *self, const char *text);
void qd_control_set_automatic_number (QdControl *self, double value);

/* A row like the controls', with @label before @widget. */
GtkWidget *qd_row_new (const char *label, GtkWidget *widget);

/* A drop-down whose long texts are shortened rather than widening the sidebar. */
GtkWidget *qd_drop_down_new (const char *const *texts);
