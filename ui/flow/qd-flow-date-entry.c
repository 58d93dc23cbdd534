#include "qd-flow-date-entry.h"

#include "qd-dialogs.h"
#include "qd-flow-dates.h"
#include "qd-flow-stages.h"
#include "qd-model-view.h"

struct _QdFlowDateEntry
{
  GtkBox parent_instance;

  GtkEditable *entry;
  GtkMenuButton *button;
  GtkCalendar *calendar;
  int step;
  gboolean is_updating, is_edited;
};

G_DEFINE_FINAL_TYPE (QdFlowDateEntry, qd_flow_date_entry, GTK_TYPE_BOX)

static const QdFlowSeries *
get_series (QdFlowDateEntry *self)
{
  return qd_flow_get_series (qd_widget_get_model (self));
}

static const QdFlowDate *
get_date (QdFlowDateEntry *self)
{
  return &get_series (self)->steps[MIN (self->step, get_series (self)->n_steps - 1)].time.date;
}

/* As it can be typed. */
static char *
format_step (QdFlowDateEntry *self)
{
  const QdFlowDate *date = get_date (self);

  if (!qd_flow_date_is_known (date))
    return g_strdup_printf ("%d", self->step + 1);
  return g_strdup_printf (
      get_series (self)->has_time_of_day ? "%04d-%02d-%02d %02d:%02d" : "%04d-%02d-%02d",
      date->year, date->month, date->day, date->second / 3600, date->second / 60 % 60);
}

void
qd_flow_date_entry_show (QdFlowDateEntry *self, int step)
{
  g_autofree char *text = NULL;
  int width;

  self->step = step;
  text = format_step (self);
  if (self->is_edited || g_str_equal (text, gtk_editable_get_text (self->entry)))
    return;

  width = MAX (strlen (text), 5);
  self->is_updating = TRUE;
  g_object_set (self->entry, "text", text, "width-chars", width, "max-width-chars", width, NULL);
  self->is_updating = FALSE;
  gtk_widget_set_visible (GTK_WIDGET (self->button),
                          qd_flow_date_is_known (get_date (self)) && get_date (self)->year > 0);
}

static void
choose (QdFlowDateEntry *self, const char *text)
{
  g_autoptr (GError) error = NULL;
  gint64 number;
  int step = 0;

  self->is_edited = FALSE;
  if (g_ascii_string_to_signed (text, 10, 1, get_series (self)->n_steps, &number, NULL))
    g_signal_emit_by_name (self, "chosen", (int) number - 1);
  else if (qd_flow_series_find_step (get_series (self), text, &step, &error))
    g_signal_emit_by_name (self, "chosen", step);
  else
    qd_show_toast (self, "%s", error->message);
  qd_flow_date_entry_show (self, self->step);
}

static void
on_typing (QdFlowDateEntry *self)
{
  self->is_edited = !self->is_updating;
}

static void
on_typed (QdFlowDateEntry *self)
{
  g_autofree char *text = g_strstrip (g_strdup (gtk_editable_get_text (self->entry)));

  if (self->is_edited && gtk_widget_get_mapped (GTK_WIDGET (self)))
    choose (self, text);
}

static void
mark_days (QdFlowDateEntry *self)
{
  const QdFlowSeries *series = get_series (self);
  int year, month;

  g_object_get (self->calendar, "year", &year, "month", &month, NULL);
  gtk_calendar_clear_marks (self->calendar);
  for (const QdFlowStep *step = series->steps; step < series->steps + series->n_steps; step++)
    if (step->time.date.year == year && step->time.date.month == month + 1)
      gtk_calendar_mark_day (self->calendar, step->time.date.day);
}

/* Leafing through the months selects days too, so a day outside the series takes its nearer end. */
static void
on_picked (QdFlowDateEntry *self)
{
  const QdFlowSeries *series = get_series (self);
  QdFlowDate date = { .second = get_date (self)->second };
  int step = 0;

  g_object_get (self->calendar, "year", &date.year, "month", &date.month, "day", &date.day, NULL);
  date.month++;
  while (step + 1 < series->n_steps
         && qd_flow_date_compare (&series->steps[step].time.date, &date) < 0)
    step++;
  mark_days (self);
  if (!self->is_updating)
    g_signal_emit_by_name (self, "chosen", step);
}

/* A model's calendar may have a 30 February. */
static void
on_opened (QdFlowDateEntry *self)
{
  const QdFlowDate *date = get_date (self);
  const int year = CLAMP (date->year, 1, 9999);
  g_autoptr (GDateTime) day = g_date_time_new_local (
      year, date->month, MIN (date->day, g_date_get_days_in_month (date->month, year)), 12, 0, 0);

  self->is_updating = TRUE;
  gtk_calendar_select_day (self->calendar, day);
  self->is_updating = FALSE;
  mark_days (self);
}

static void
set_label (GObject *object, guint id, const GValue *value, GParamSpec *property)
{
  GtkWidget *entry = GTK_WIDGET (QD_FLOW_DATE_ENTRY (object)->entry);

  gtk_widget_set_tooltip_text (entry, g_value_get_string (value));
  gtk_accessible_update_property (GTK_ACCESSIBLE (entry), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  g_value_get_string (value), -1);
}

static void
qd_flow_date_entry_class_init (QdFlowDateEntryClass *klass)
{
  G_OBJECT_CLASS (klass)->set_property = set_label;
  g_object_class_install_property (
      G_OBJECT_CLASS (klass), 1, g_param_spec_string ("label", NULL, NULL, NULL, G_PARAM_WRITABLE));
  g_signal_new ("chosen", QD_TYPE_FLOW_DATE_ENTRY, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 1, G_TYPE_INT);
}

static void
qd_flow_date_entry_init (QdFlowDateEntry *self)
{
  GtkEventController *focus = gtk_event_controller_focus_new ();
  GtkWidget *popover;

  self->entry = g_object_new (GTK_TYPE_ENTRY, "xalign", 0.5, NULL);
  self->calendar = GTK_CALENDAR (gtk_calendar_new ());
  popover = g_object_new (GTK_TYPE_POPOVER, "child", self->calendar, NULL);
  self->button =
      g_object_new (GTK_TYPE_MENU_BUTTON, "popover", popover, "direction", GTK_ARROW_UP,
                    "icon-name", "qd-calendar-symbolic", "tooltip-text", _ ("Pick a date"), NULL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->button), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Pick a date"), -1);
  gtk_widget_add_controller (GTK_WIDGET (self->entry), focus);
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->entry));
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->button));
  g_object_set (self, "css-classes", (const char *[]){ "linked", "numeric", "horizontal", NULL },
                "valign", GTK_ALIGN_CENTER, NULL);

  g_signal_connect_swapped (self->entry, "changed", G_CALLBACK (on_typing), self);
  g_signal_connect_swapped (self->entry, "activate", G_CALLBACK (on_typed), self);
  g_signal_connect_swapped (focus, "leave", G_CALLBACK (on_typed), self);
  g_signal_connect_swapped (popover, "show", G_CALLBACK (on_opened), self);
  g_signal_connect_swapped (self->calendar, "day-selected", G_CALLBACK (on_picked), self);
  g_signal_connect_swapped (self->calendar, "notify::month", G_CALLBACK (mark_days), self);
}
