/* A section of the sidebar, under the property "title". Its children are rows, which make a list,
 * or one other widget, which stands on a card. In a template, <setting name="nugget"/> adds the
 * QdControl of that setting. With class="stacked", its entry has a line of its own.
 *
 * With the property "fold-key" it starts folded, and a workspace knows it by that key. Both
 * properties must come before the children. */

#pragma once

#include <adwaita.h>

#define QD_TYPE_GROUP (qd_group_get_type ())
G_DECLARE_FINAL_TYPE (QdGroup, qd_group, QD, GROUP, GtkBox)

void qd_group_add (QdGroup *self, GtkWidget *child);

/* @expander is that of a group that folds. */
const char *qd_expander_get_fold_key (GtkExpander *expander);
