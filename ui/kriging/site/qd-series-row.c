#include "qd-series-row.h"

#include "qd-kriging-model.h"
#include "qd-model-view.h"

struct _QdSeriesRow
{
  QdRow parent_instance;

  guint index;
  GtkDropDown *values;
  GtkWidget *previous, *next;
};

G_DEFINE_FINAL_TYPE (QdSeriesRow, qd_series_row, QD_TYPE_ROW)

static void
on_selected (QdSeriesRow *self)
{
  qd_kriging_model_seek (qd_widget_get_model (self), self->index,
                         (int) gtk_drop_down_get_selected (self->values));
}

static void
step (GtkWidget *widget, const char *action, GVariant *distance)
{
  qd_kriging_model_step (qd_widget_get_model (widget), QD_SERIES_ROW (widget)->index,
                         g_variant_get_int32 (distance));
}

static void
name_button (GtkWidget *button,
             const char *format,
             const char *column,
             gboolean needs_shift,
             const char *key)
{
  g_autofree char *label = g_strdup_printf (format, column);
  g_autofree char *keys =
      gtk_accelerator_get_label (gdk_keyval_from_name (key), needs_shift ? GDK_SHIFT_MASK : 0);
  g_autofree char *tooltip = g_strdup_printf ("%s (%s)", label, keys);

  gtk_widget_set_tooltip_text (button, tooltip);
  gtk_accessible_update_property (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_PROPERTY_LABEL, label,
                                  -1);
}

static void
show_series (QdSeriesRow *self)
{
  QdModel *model = qd_widget_get_model (self);
  const QdSelectionSeries *series = qd_kriging_model_get_series (model, self->index);
  const int position =
      series != NULL ? qd_series_get_position (
          series, ((const QdKrigingParams *) qd_model_get_params (model))->table.where)
                     : -1;
  gboolean needs_shift;

  gtk_widget_set_visible (GTK_WIDGET (self), position >= 0);
  if (position < 0)
    return;

  needs_shift = qd_kriging_model_find_series (model, FALSE) != self->index;
  g_object_set (self, "title", series->column, NULL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->values), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  series->column, -1);
  name_button (self->previous, _ ("Previous %s"), series->column, needs_shift, "Page_Up");
  name_button (self->next, _ ("Next %s"), series->column, needs_shift, "Page_Down");
  gtk_widget_set_sensitive (self->previous, position > 0);
  gtk_widget_set_sensitive (self->next, series->values[position + 1] != NULL);

  g_signal_handlers_block_by_func (self->values, on_selected, self);
  qd_drop_down_set_texts (self->values, (const char *const *) series->values);
  gtk_drop_down_set_selected (self->values, position);
  g_signal_handlers_unblock_by_func (self->values, on_selected, self);
}

static void
qd_series_row_root (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (qd_series_row_parent_class)->root (widget);

  g_signal_connect_object (qd_widget_get_model (widget), "notify::scene", G_CALLBACK (show_series),
                           widget, G_CONNECT_SWAPPED);
  g_signal_connect_object (qd_widget_get_model (widget), "notify::where", G_CALLBACK (show_series),
                           widget, G_CONNECT_SWAPPED);
}

static void
qd_series_row_set_property (GObject *object, guint id, const GValue *value, GParamSpec *property)
{
  QD_SERIES_ROW (object)->index = g_value_get_uint (value);
}

static void
qd_series_row_class_init (QdSeriesRowClass *klass)
{
  G_OBJECT_CLASS (klass)->set_property = qd_series_row_set_property;
  GTK_WIDGET_CLASS (klass)->root = qd_series_row_root;
  g_object_class_install_property (
      G_OBJECT_CLASS (klass), 1,
      g_param_spec_uint ("index", NULL, NULL, 0, QD_MAX_SERIES - 1, 0, G_PARAM_WRITABLE));
  gtk_widget_class_install_action (GTK_WIDGET_CLASS (klass), "series.step", "i", step);
}

static GtkWidget *
add_button (GtkBox *box, const char *name, int distance)
{
  g_autofree char *icon = g_strdup_printf ("go-%s-symbolic", name);
  GtkWidget *button = g_object_new (
      GTK_TYPE_BUTTON, "name", name, "icon-name", icon, "has-frame", FALSE, "focus-on-click", FALSE,
      "action-target", g_variant_new_int32 (distance), "action-name", "series.step", NULL);

  gtk_box_append (box, button);
  return button;
}

static void
qd_series_row_init (QdSeriesRow *self)
{
  GtkBox *box = g_object_new (GTK_TYPE_BOX, "css-classes", (const char *[]){ "steps", NULL }, NULL);

  self->values = GTK_DROP_DOWN (gtk_drop_down_new (NULL, NULL));
  qd_drop_down_shorten (self->values);
  g_signal_connect_swapped (self->values, "notify::selected", G_CALLBACK (on_selected), self);
  gtk_box_append (box, GTK_WIDGET (self->values));
  self->previous = add_button (box, "previous", -1);
  self->next = add_button (box, "next", 1);
  g_object_set (self, "title", _ ("Rows"), "editor", box, "visible", FALSE, NULL);
}
