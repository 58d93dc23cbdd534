/* What fills the lists and the tables of the telemetry pane's template, and its actions. Each
 * borrows the player and the events from the pane. */

#pragma once

#include "qd-event-model.h"
#include "qd-pane.h"
#include "qd-player.h"

/* What is dragged from the parameter list. */
#define QD_TYPE_SERIES_ITEM (qd_series_item_get_type ())
G_DECLARE_FINAL_TYPE (QdSeriesItem, qd_series_item, QD, SERIES_ITEM, GObject)

/* Its index among the series of @pass; G_MAXUINT if it is not one of them. */
guint qd_series_item_get_index (QdSeriesItem *self, const QdPass *pass);

/* Every parameter that matches the model's search, with its latest value and a check for plotting
 * it. @found is the view's model. */
void qd_parameter_list_fill (GtkListView *view, GtkFilterListModel *found, QdPlayer *player);

/* The rows of a view of @events. */
void qd_event_list_fill (GtkListView *view, QdEventModel *events, QdPlayer *player);

/* The counts up to the position. @tables has a grid for the channels and one for the APIDs. */
void qd_link_panel_fill (GtkGrid *totals, GtkBox *tables, QdPlayer *player);

/* Gives @pane the action groups "replay" and "telemetry". Returns the menu of the latter. */
GMenuModel *qd_telemetry_add_actions (QdPane *pane, QdPlayer *player, QdEventModel *events);

static inline void
qd_widget_set_css_class (gpointer widget, const char *name, gboolean is_set)
{
  (is_set ? gtk_widget_add_css_class : gtk_widget_remove_css_class) (widget, name);
}
