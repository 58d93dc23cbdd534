#include "qd-monkey.h"

/* These wait for a person, or end the run. */
#define AVOIDED_ACTIONS                                                                            \
  "win.open win.export win.save-workspace flow.video flow.frames flow.export-table "               \
  "kriging.report kriging.export-blocks kriging.export-realisation control.choose"

static guint
choose (GRand *random, guint count)
{
  return g_rand_int_range (random, 0, MAX (count, 1));
}

static gboolean
is_control (GtkWidget *widget)
{
  const char *action =
      GTK_IS_ACTIONABLE (widget) ? gtk_actionable_get_action_name (GTK_ACTIONABLE (widget)) : NULL;

  if (action != NULL && qd_text_is_one_of (action, AVOIDED_ACTIONS))
    return FALSE;
  return GTK_IS_BUTTON (widget) || GTK_IS_CHECK_BUTTON (widget) || GTK_IS_SWITCH (widget)
         || GTK_IS_DROP_DOWN (widget) || GTK_IS_SCALE (widget) || GTK_IS_TEXT (widget)
         || GTK_IS_EXPANDER (widget) || GTK_IS_LIST_VIEW (widget)
         || (GTK_IS_LIST_BOX_ROW (widget)
             && gtk_list_box_row_get_activatable (GTK_LIST_BOX_ROW (widget)));
}

static gboolean
is_canvas (GtkWidget *widget)
{
  return QD_IS_CANVAS (widget);
}

static void
collect (GtkWidget *widget, gboolean (*is_wanted) (GtkWidget *), GPtrArray *found)
{
  if (!gtk_widget_get_mapped (widget) || !gtk_widget_is_sensitive (widget)
      || GTK_IS_POPOVER_MENU (widget))
    return;
  if (is_wanted (widget))
    g_ptr_array_add (found, widget);

  for (GtkWidget *child = gtk_widget_get_first_child (widget);
       child != NULL && !GTK_IS_DROP_DOWN (widget); child = gtk_widget_get_next_sibling (child))
    collect (child, is_wanted, found);
}

static GtkWidget *
pick (GtkWidget *root, gboolean (*is_wanted) (GtkWidget *), GRand *random)
{
  g_autoptr (GPtrArray) found = g_ptr_array_new ();

  collect (root, is_wanted, found);
  return found->len > 0 ? g_object_ref (found->pdata[choose (random, found->len)]) : NULL;
}

/* The ends are where faults live. */
static void
slide (GtkAdjustment *adjustment, GRand *random)
{
  const double low = gtk_adjustment_get_lower (adjustment);
  const double fraction = g_rand_double_range (random, -0.15, 1.15);

  gtk_adjustment_set_value (adjustment,
                            low + fraction * (gtk_adjustment_get_upper (adjustment) - low));
}

static void
type (GtkWidget *text, GRand *random)
{
  static const char *const words[] = { "",          "",       "0",         "1",    "-1",   "2",
                                       "7",         "0.5",    "300",       "1e30", "nan",  "64x40",
                                       "0,1",       "volt",   "e",         "海流", "<b>&", "%s%n",
                                       "EPSG:4326", "-35,33", "2030-03-20" };

  gtk_editable_set_text (GTK_EDITABLE (text), words[choose (random, G_N_ELEMENTS (words))]);
  g_signal_emit_by_name (text, "activate");
}

static void
use_an_item (GtkListView *list, GRand *random)
{
  GListModel *model = G_LIST_MODEL (gtk_list_view_get_model (list));
  const guint count = model != NULL ? g_list_model_get_n_items (model) : 0;
  const guint position = choose (random, count);

  if (count == 0)
    return;
  gtk_widget_activate_action (GTK_WIDGET (list), "list.scroll-to-item", "u", position);
  g_signal_emit_by_name (list, "activate", position);
}

gboolean
qd_monkey_work_a_control (GtkWidget *root, GRand *random)
{
  g_autoptr (GtkWidget) widget = pick (root, is_control, random);
  const gpointer control = widget;

  if (widget == NULL)
    return FALSE;

  if (GTK_IS_BUTTON (widget))
    g_signal_emit_by_name (widget, "clicked");
  else if (GTK_IS_SWITCH (widget))
    gtk_switch_set_active (control, !gtk_switch_get_active (control));
  else if (GTK_IS_DROP_DOWN (widget))
    gtk_drop_down_set_selected (
        control, choose (random, g_list_model_get_n_items (gtk_drop_down_get_model (control))));
  else if (GTK_IS_SCALE (widget))
    {
      slide (gtk_range_get_adjustment (control), random);
      g_signal_emit_by_name (widget, "change-value", GTK_SCROLL_JUMP, gtk_range_get_value (control),
                             &(gboolean){ FALSE });
    }
  else if (GTK_IS_TEXT (widget))
    type (widget, random);
  else if (GTK_IS_LIST_VIEW (widget))
    use_an_item (control, random);
  else
    gtk_widget_activate (widget);
  return TRUE;
}

gboolean
qd_monkey_work_a_canvas (GtkWidget *root, GRand *random)
{
  static const guint keys[] = { GDK_KEY_plus, GDK_KEY_minus, GDK_KEY_0, GDK_KEY_Left, GDK_KEY_Up };
  g_autoptr (GtkWidget) canvas = pick (root, is_canvas, random);
  gboolean handled;
  gpointer drag;
  double x, y;

  if (canvas == NULL)
    return FALSE;

  x = g_rand_double (random) * gtk_widget_get_width (canvas);
  y = g_rand_double (random) * gtk_widget_get_height (canvas);
  drag = qd_find_controller (canvas, GTK_TYPE_GESTURE_DRAG);
  g_signal_emit_by_name (qd_find_controller (canvas, GTK_TYPE_EVENT_CONTROLLER_MOTION), "motion", x,
                         y);
  switch (choose (random, 4))
    {
    case 0:
      g_signal_emit_by_name (qd_find_controller (canvas, GTK_TYPE_EVENT_CONTROLLER_SCROLL),
                             "scroll", 0.0, g_rand_double_range (random, -30, 20), &handled);
      break;
    case 1:
      g_signal_emit_by_name (drag, "drag-begin", x, y);
      g_signal_emit_by_name (drag, "drag-update", g_rand_double_range (random, -900, 900),
                             g_rand_double_range (random, -600, 600));
      g_signal_emit_by_name (drag, "drag-end", 0.0, 0.0);
      break;
    case 2:
      g_signal_emit_by_name (drag, "drag-begin", x, y);
      g_signal_emit_by_name (drag, "drag-end", 0.0, 0.0);
      g_signal_emit_by_name (qd_find_controller (canvas, GTK_TYPE_GESTURE_CLICK), "pressed", 1, x,
                             y);
      g_signal_emit_by_name (qd_find_controller (canvas, GTK_TYPE_GESTURE_CLICK), "released", 1, x,
                             y);
      break;
    default:
      g_signal_emit_by_name (qd_find_controller (canvas, GTK_TYPE_EVENT_CONTROLLER_KEY),
                             "key-pressed", keys[choose (random, G_N_ELEMENTS (keys))], 0, 0,
                             &handled);
    }
  return TRUE;
}
