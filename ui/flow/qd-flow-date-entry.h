/* A time step of a flow model, by its date: typed, or picked from a calendar. Steps without dates
 * go by their numbers, from 1.
 *
 * Property: label, for screen readers. Signal: chosen (int step) */

#pragma once

#include <gtk/gtk.h>

#define QD_TYPE_FLOW_DATE_ENTRY (qd_flow_date_entry_get_type ())
G_DECLARE_FINAL_TYPE (QdFlowDateEntry, qd_flow_date_entry, QD, FLOW_DATE_ENTRY, GtkBox)

/* Typing is left alone. */
void qd_flow_date_entry_show (QdFlowDateEntry *self, int step);
