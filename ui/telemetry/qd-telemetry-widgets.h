/* The parts of the telemetry pane. Each shows a player, which it borrows from the pane. */

#pragma once

#include "qd-pane.h"
#include "qd-player.h"

#define QD_TYPE_TRANSPORT_BAR (qd_transport_bar_get_type ())
G_DECLARE_FINAL_TYPE (QdTransportBar, qd_transport_bar, QD, TRANSPORT_BAR, GtkBox)

#define QD_TYPE_PARAMETER_LIST (qd_parameter_list_get_type ())
G_DECLARE_FINAL_TYPE (QdParameterList, qd_parameter_list, QD, PARAMETER_LIST, GtkBox)

#define QD_TYPE_LINK_PANEL (qd_link_panel_get_type ())
G_DECLARE_FINAL_TYPE (QdLinkPanel, qd_link_panel, QD, LINK_PANEL, GtkBox)

#define QD_TYPE_EVENT_LIST (qd_event_list_get_type ())
G_DECLARE_FINAL_TYPE (QdEventList, qd_event_list, QD, EVENT_LIST, GtkBox)

/* Play, pause and step, the position and the speed. */
GtkWidget *qd_transport_bar_new (QdPlayer *player);
void qd_transport_bar_append (QdTransportBar *self, GtkWidget *widget);

/* Every parameter of the pass with its latest value, a search, and a check for plotting it. */
GtkWidget *qd_parameter_list_new (QdPlayer *player);

/* The search and the radix, as members of an object. */
void qd_parameter_list_save (QdParameterList *self, QdJson *json);
void qd_parameter_list_restore (QdParameterList *self, JsonNode *view);

/* The counts of the link and of each APID, up to the position. */
GtkWidget *qd_link_panel_new (QdPlayer *player);

/* The faults, and the violations that are not acknowledged. A click seeks. */
GtkWidget *qd_event_list_new (QdPlayer *player);

/* Gives @pane the actions telemetry.values, .packets, .report, .save-preset and .open-preset, and
 * returns their menu. */
GtkWidget *qd_telemetry_files_button_new (QdPane *pane);

/* In place of any link settings made by hand. */
void qd_telemetry_apply_preset (QdPane *pane, const char *path);

static inline void
qd_widget_set_accessible_label (gpointer widget, const char *label)
{
  gtk_accessible_update_property (widget, GTK_ACCESSIBLE_PROPERTY_LABEL, label, -1);
}

/* A flat button of @type. */
static inline GtkWidget *
qd_icon_button_new (GType type, const char *name, const char *icon, const char *label)
{
  GtkWidget *button = g_object_new (type, "name", name, "icon-name", icon, "tooltip-text", label,
                                    "has-frame", FALSE, "valign", GTK_ALIGN_CENTER, NULL);

  qd_widget_set_accessible_label (button, label);
  return button;
}

/* Setting the same text again would lay the label out again. */
static inline void
qd_label_update (GtkLabel *label, const char *text)
{
  if (!g_str_equal (gtk_label_get_text (label), text))
    gtk_label_set_text (label, text);
}

static inline void
qd_widget_set_css_class (gpointer widget, const char *name, gboolean is_set)
{
  if (is_set)
    gtk_widget_add_css_class (widget, name);
  else
    gtk_widget_remove_css_class (widget, name);
}
