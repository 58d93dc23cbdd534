#include "qd-routing.h"

GtkWidget *
qd_widget_find (GtkWidget *root, gboolean (*matches) (GtkWidget *widget))
{
  GtkWidget *found = matches (root) ? root : NULL;

  for (GtkWidget *child = gtk_widget_get_first_child (root); child != NULL && found == NULL;
       child = gtk_widget_get_next_sibling (child))
    found = qd_widget_find (child, matches);
  return found;
}

static void
visit_all (GtkWidget *root, void (*visit) (GtkWidget *widget))
{
  visit (root);
  for (GtkWidget *child = gtk_widget_get_first_child (root); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    visit_all (child, visit);
}

static void
ignore_wheel (GtkWidget *widget)
{
  g_autoptr (GListModel) controllers = GTK_IS_SCALE (widget) || GTK_IS_SPIN_BUTTON (widget)
                                           ? gtk_widget_observe_controllers (widget)
                                           : NULL;

  for (guint i = 0; controllers != NULL && i < g_list_model_get_n_items (controllers); i++)
    {
      g_autoptr (GObject) controller = g_list_model_get_item (controllers, i);

      if (GTK_IS_EVENT_CONTROLLER_SCROLL (controller))
        gtk_event_controller_set_propagation_phase (GTK_EVENT_CONTROLLER (controller),
                                                    GTK_PHASE_NONE);
    }
}

void
qd_pass_wheel_on (GtkWidget *root)
{
  visit_all (root, ignore_wheel);
}

static void
cancel (GtkWidget *entry)
{
  gtk_widget_activate_action (entry, "win.cancel", NULL);
}

static void
cancel_on_escape (GtkWidget *widget)
{
  if (GTK_IS_SEARCH_ENTRY (widget))
    g_signal_connect (widget, "stop-search", G_CALLBACK (cancel), NULL);
}

void
qd_pass_escape_on (GtkWidget *root)
{
  visit_all (root, cancel_on_escape);
}

static void
refuse_focus_on_click (GtkWidget *widget)
{
  gtk_widget_set_focus_on_click (widget, FALSE);
}

void
qd_keep_focus_away (GtkWidget *root)
{
  visit_all (root, refuse_focus_on_click);
}
