#include "qd-control.h"

#include "qd-encoding.h"
#include "qd-text.h"

#define CHOICE_CHARS 40
#define OPTION_CHARS 60

struct _QdControl
{
  GtkListBoxRow parent_instance;

  QdModel *model;
  const QdParamSpec *spec;
  GtkWidget *editor;
  GtkLabel *value;  /* a slider's */
  GtkWidget *reset; /* a slider's way back to automatic */
  GStrv options;    /* a drop-down's values, after "Automatic" if it has that */
  char *automatic;
  gboolean is_updating;
  gboolean is_edited; /* an entry has typing that is not stored yet */
};

G_DEFINE_FINAL_TYPE (QdControl, qd_control, GTK_TYPE_LIST_BOX_ROW)

static GtkWidget *
line_new (const char *text, GtkWidget *widget)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 8);

  gtk_box_append (GTK_BOX (box),
                  g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "hexpand", TRUE,
                                "wrap", TRUE, "natural-wrap-mode", GTK_NATURAL_WRAP_NONE, NULL));
  gtk_box_append (GTK_BOX (box), widget);
  gtk_widget_set_valign (widget, GTK_ALIGN_CENTER);
  gtk_accessible_update_property (GTK_ACCESSIBLE (widget), GTK_ACCESSIBLE_PROPERTY_LABEL, text, -1);
  return box;
}

static void
style_row (GtkWidget *row)
{
  g_object_set (row, "activatable", FALSE, "selectable", FALSE, "focusable", FALSE, NULL);
  gtk_widget_add_css_class (row, "control");
}

GtkWidget *
qd_row_new (const char *label, GtkWidget *widget)
{
  GtkWidget *row = g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", line_new (label, widget), NULL);

  style_row (row);
  return row;
}

static GtkWidget *
item_label_new (GtkListItem *item, int max_chars)
{
  const char *text = gtk_string_object_get_string (gtk_list_item_get_item (item));

  return g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "ellipsize",
                       PANGO_ELLIPSIZE_END, "max-width-chars", max_chars, NULL);
}

static void
bind_choice (GtkListItemFactory *factory, GtkListItem *item)
{
  gtk_list_item_set_child (item, item_label_new (item, CHOICE_CHARS));
}

static void
update_tick (GtkDropDown *drop_down, GParamSpec *property, GtkWidget *tick)
{
  gtk_widget_set_opacity (tick, gtk_drop_down_get_selected_item (drop_down)
                                    == g_object_get_data (G_OBJECT (tick), "item"));
}

/* The list is only as wide as its rows insist on, so they give way only past a length. */
static void
bind_option (GtkListItemFactory *factory, GtkListItem *item, GtkDropDown *drop_down)
{
  GtkWidget *row = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6),
            *label = item_label_new (item, OPTION_CHARS);
  GtkWidget *tick = g_object_new (GTK_TYPE_IMAGE, "icon-name", "object-select-symbolic",
                                  "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);

  if (g_utf8_strlen (gtk_label_get_text (GTK_LABEL (label)), -1) <= OPTION_CHARS)
    gtk_label_set_ellipsize (GTK_LABEL (label), PANGO_ELLIPSIZE_NONE);
  else
    gtk_label_set_width_chars (GTK_LABEL (label), OPTION_CHARS);

  g_object_set_data (G_OBJECT (tick), "item", gtk_list_item_get_item (item));
  g_signal_connect_object (drop_down, "notify::selected-item", G_CALLBACK (update_tick), tick, 0);
  update_tick (drop_down, NULL, tick);
  gtk_box_append (GTK_BOX (row), label);
  gtk_box_append (GTK_BOX (row), tick);
  gtk_list_item_set_child (item, row);
}

GtkWidget *
qd_drop_down_new (const char *const *texts)
{
  GtkWidget *drop_down = gtk_drop_down_new_from_strings (texts);
  g_autoptr (GtkListItemFactory) closed = gtk_signal_list_item_factory_new ();
  g_autoptr (GtkListItemFactory) open = gtk_signal_list_item_factory_new ();

  g_signal_connect (closed, "bind", G_CALLBACK (bind_choice), NULL);
  g_signal_connect_object (open, "bind", G_CALLBACK (bind_option), drop_down, 0);
  gtk_drop_down_set_factory (GTK_DROP_DOWN (drop_down), closed);
  gtk_drop_down_set_list_factory (GTK_DROP_DOWN (drop_down), open);
  return drop_down;
}

static gboolean
can_be_automatic (QdControl *self)
{
  return self->spec->initial == NULL;
}

static char *
describe_option (QdControl *self, const char *option)
{
  for (const QdParamChoice *choice = self->spec->choices; choice != NULL && choice->name != NULL;
       choice++)
    if (g_str_equal (choice->name, option) && choice->label != NULL)
      return g_strdup (_ (choice->label));
  return g_utf8_make_valid (option, -1);
}

static void
fill_drop_down (QdControl *self)
{
  g_autoptr (GtkStringList) list = gtk_string_list_new (NULL);
  g_autofree char *automatic =
      self->automatic != NULL ? describe_option (self, self->automatic) : NULL;

  if (can_be_automatic (self))
    gtk_string_list_take (list, automatic != NULL ? g_strdup_printf (_ ("%s (auto)"), automatic)
                                                  : g_strdup (_ ("Automatic")));
  for (guint i = 0; self->options[i] != NULL; i++)
    gtk_string_list_take (list, describe_option (self, self->options[i]));

  self->is_updating = TRUE;
  gtk_drop_down_set_model (GTK_DROP_DOWN (self->editor), G_LIST_MODEL (list));
  self->is_updating = FALSE;
}

/* For a value that was typed elsewhere, and that the list lacks. */
static void
include_option (QdControl *self, const char *text)
{
  const guint length = g_strv_length (self->options);

  if (g_strv_contains ((const char *const *) self->options, text))
    return;
  self->options = g_renew (char *, self->options, length + 2);
  self->options[length] = g_strdup (text);
  self->options[length + 1] = NULL;
  fill_drop_down (self);
  self->is_updating = TRUE;
}

static void
update_slider (QdControl *self, const char *text)
{
  const char *shown = text != NULL ? text : self->automatic;
  const double value = shown != NULL ? g_ascii_strtod (shown, NULL) : NAN;

  /* Rounding the value must not nudge the slider from under the pointer. */
  if (!isnan (value)
      && !(fabs (value - gtk_range_get_value (GTK_RANGE (self->editor))) <= 1e-3 * fabs (value)))
    gtk_range_set_value (GTK_RANGE (self->editor), value);
  gtk_label_set_text (self->value, qd_label_number (value, 4).text);
  gtk_widget_set_visible (self->reset, text != NULL && can_be_automatic (self));
}

static void
update (QdControl *self)
{
  g_autofree char *text = qd_param_format (self->spec, qd_model_get_params (self->model));
  guint selected = 0;

  self->is_updating = TRUE;
  if (GTK_IS_SWITCH (self->editor))
    gtk_switch_set_active (GTK_SWITCH (self->editor), g_str_equal (text, "true"));
  else if (GTK_IS_SCALE (self->editor))
    update_slider (self, text);
  else if (GTK_IS_DROP_DOWN (self->editor))
    {
      if (self->spec->choices == qd_encoding_choices && text != NULL)
        include_option (self, text);
      for (guint i = 0; self->options[i] != NULL; i++)
        if (g_strcmp0 (self->options[i], text) == 0)
          selected = i + can_be_automatic (self);
      gtk_drop_down_set_selected (GTK_DROP_DOWN (self->editor), selected);
    }
  else
    {
      gtk_entry_set_placeholder_text (GTK_ENTRY (self->editor),
                                      self->automatic != NULL ? self->automatic : _ ("Not set"));
      if (!self->is_edited
          && g_strcmp0 (text != NULL ? text : "",
                        gtk_editable_get_text (GTK_EDITABLE (self->editor)))
                 != 0)
        gtk_editable_set_text (GTK_EDITABLE (self->editor), text != NULL ? text : "");
    }
  self->is_updating = FALSE;
}

static void
store (QdControl *self, const char *text)
{
  g_autoptr (GError) error = NULL;

  if (self->is_updating)
    return;

  if (qd_model_set_param (self->model, self->spec->name, text, &error))
    gtk_widget_remove_css_class (self->editor, "error");
  else
    {
      g_prefix_error (&error, "%s: ", _ (self->spec->label));
      qd_model_set_error (self->model, error->message);
      gtk_widget_add_css_class (self->editor, "error");
    }
}

static void
on_switch (QdControl *self)
{
  store (self, gtk_switch_get_active (GTK_SWITCH (self->editor)) ? "true" : "false");
}

static void
on_select (QdControl *self)
{
  const int index =
      (int) gtk_drop_down_get_selected (GTK_DROP_DOWN (self->editor)) - can_be_automatic (self);

  store (self, index >= 0 ? self->options[index] : NULL);
}

static void
on_slide (QdControl *self)
{
  const double value = gtk_range_get_value (GTK_RANGE (self->editor));
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  store (self,
         g_ascii_formatd (text, sizeof text, self->spec->type == QD_PARAM_INT ? "%.0f" : "%.4g",
                          CLAMP (value, self->spec->min, self->spec->max)));
}

static void
on_reset (QdControl *self)
{
  store (self, NULL);
}

static void
on_entry (QdControl *self)
{
  g_autofree char *text =
      g_strstrip (g_strdup (gtk_editable_get_text (GTK_EDITABLE (self->editor))));

  if (!self->is_edited)
    return;
  self->is_edited = FALSE;
  store (self, *text != '\0' ? text : NULL);
}

static void
on_typing (QdControl *self)
{
  self->is_edited = !self->is_updating;
}

static void
build_switch (QdControl *self)
{
  self->editor = gtk_switch_new ();
  g_signal_connect_swapped (self->editor, "notify::active", G_CALLBACK (on_switch), self);
  gtk_list_box_row_set_child (GTK_LIST_BOX_ROW (self),
                              line_new (_ (self->spec->label), self->editor));
}

static void
build_entry (QdControl *self)
{
  GtkEventController *focus = gtk_event_controller_focus_new ();

  self->editor =
      g_object_new (GTK_TYPE_ENTRY, "width-chars", 10, "max-width-chars", 10, "xalign", 1.0, NULL);
  g_signal_connect_swapped (self->editor, "activate", G_CALLBACK (on_entry), self);
  g_signal_connect_swapped (self->editor, "changed", G_CALLBACK (on_typing), self);
  g_signal_connect_swapped (focus, "leave", G_CALLBACK (on_entry), self);
  gtk_widget_add_controller (self->editor, focus);
  gtk_list_box_row_set_child (GTK_LIST_BOX_ROW (self),
                              line_new (_ (self->spec->label), self->editor));
}

static void
build_slider (QdControl *self)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0), *line;

  self->value =
      g_object_new (GTK_TYPE_LABEL, "css-classes", (const char *[]){ "numeric", NULL }, NULL);
  self->reset =
      g_object_new (GTK_TYPE_BUTTON, "label", _ ("Auto"), "tooltip-text",
                    _ ("Choose this from the data again"), "valign", GTK_ALIGN_CENTER, NULL);
  gtk_widget_add_css_class (self->reset, "reset");
  line = line_new (_ (self->spec->label), self->reset);
  gtk_box_append (GTK_BOX (line), GTK_WIDGET (self->value));

  self->editor = gtk_scale_new (GTK_ORIENTATION_HORIZONTAL, NULL);
  gtk_range_set_round_digits (GTK_RANGE (self->editor), self->spec->type == QD_PARAM_INT ? 0 : -1);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->editor), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ (self->spec->label), -1);
  g_signal_connect_swapped (self->editor, "value-changed", G_CALLBACK (on_slide), self);
  g_signal_connect_swapped (self->reset, "clicked", G_CALLBACK (on_reset), self);

  gtk_box_append (GTK_BOX (box), line);
  gtk_box_append (GTK_BOX (box), self->editor);
  gtk_widget_add_css_class (GTK_WIDGET (self), "slider");
  gtk_list_box_row_set_child (GTK_LIST_BOX_ROW (self), box);
  qd_control_set_range (self, isfinite (self->spec->min) ? self->spec->min : 0,
                        isfinite (self->spec->max) ? self->spec->max : 1);
}

void
qd_control_set_options (QdControl *self, const char *const *options)
{
  if (self->options != NULL && g_strv_equal ((const char *const *) self->options, options))
    return;

  if (self->options == NULL)
    {
      self->editor = qd_drop_down_new ((const char *[]){ NULL });
      g_signal_connect_swapped (self->editor, "notify::selected", G_CALLBACK (on_select), self);
      gtk_list_box_row_set_child (GTK_LIST_BOX_ROW (self),
                                  line_new (_ (self->spec->label), self->editor));
    }
  g_strfreev (self->options);
  self->options = g_strdupv ((GStrv) options);
  fill_drop_down (self);
  update (self);
}

static void
build_choice (QdControl *self)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_null_terminated (1, NULL, TRUE);

  for (const QdParamChoice *choice = self->spec->choices; choice->name != NULL; choice++)
    g_ptr_array_add (names, (gpointer) choice->name);
  qd_control_set_options (self, (const char *const *) names->pdata);
}

void
qd_control_set_range (QdControl *self, double min, double max)
{
  const double step = self->spec->type == QD_PARAM_INT ? 1 : (max - min) / 100;

  g_return_if_fail (GTK_IS_SCALE (self->editor));

  if (!(min < max))
    return;
  self->is_updating = TRUE;
  gtk_range_set_range (GTK_RANGE (self->editor), min, max);
  gtk_range_set_increments (GTK_RANGE (self->editor), step, 10 * step);
  update (self);
}

void
qd_control_set_automatic (QdControl *self, const char *text)
{
  if (g_strcmp0 (self->automatic, text) == 0)
    return;

  g_free (self->automatic);
  self->automatic = g_strdup (text);
  if (self->options != NULL)
    fill_drop_down (self);
  update (self);
}

void
qd_control_set_automatic_number (QdControl *self, double value)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  qd_control_set_automatic (
      self, isnan (value) ? NULL : g_ascii_formatd (text, sizeof text, "%.6g", value));
}

QdControl *
qd_control_new (QdModel *model, const char *name)
{
  const QdParamSpec *spec = qd_params_find (qd_model_get_workload (model)->params, name);
  QdControl *self;

  g_return_val_if_fail (spec != NULL, NULL);

  self = g_object_new (QD_TYPE_CONTROL, "name", name, "tooltip-text",
                       spec->help != NULL ? _ (spec->help) : NULL, NULL);
  self->model = g_object_ref (model);
  self->spec = spec;

  if (spec->type == QD_PARAM_FLAG)
    build_switch (self);
  else if (spec->type == QD_PARAM_CHOICE || spec->choices == qd_encoding_choices)
    build_choice (self);
  else if (spec->flags & QD_PARAM_SLIDER)
    build_slider (self);
  else
    build_entry (self);

  update (self);
  g_signal_connect_object (model, "params-changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  return self;
}

static void
qd_control_dispose (GObject *object)
{
  /* An entry that loses the focus as it goes must not store anything. */
  QD_CONTROL (object)->is_updating = TRUE;

  G_OBJECT_CLASS (qd_control_parent_class)->dispose (object);
}

static void
qd_control_finalize (GObject *object)
{
  QdControl *self = QD_CONTROL (object);

  g_object_unref (self->model);
  g_strfreev (self->options);
  g_free (self->automatic);

  G_OBJECT_CLASS (qd_control_parent_class)->finalize (object);
}

static void
qd_control_class_init (QdControlClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = qd_control_dispose;
  G_OBJECT_CLASS (klass)->finalize = qd_control_finalize;
}

static void
qd_control_init (QdControl *self)
{
  style_row (GTK_WIDGET (self));
}
