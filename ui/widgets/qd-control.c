#include "qd-control.h"

#include "qd-dialogs.h"
#include "qd-encoding.h"
#include "qd-model-view.h"
#include "qd-text.h"

struct _QdControl
{
  QdRow parent_instance;

  QdModel *model;
  const QdParamSpec *spec;
  const QdHint *hint;
  gpointer editor;
  gpointer entry; /* the editor itself, or a slider's value */
  GtkLabel *file_name;
  GtkWidget *reset; /* the way back to automatic, or to no file */
  gboolean is_hidden, is_updating;
  gboolean is_edited; /* an entry has typing that is not stored yet */
  char *refusal;      /* of the last text that was wrong; it goes when that is put right */
};

G_DEFINE_FINAL_TYPE (QdControl, qd_control, QD_TYPE_ROW)

#define FIELD(Type, params) G_STRUCT_MEMBER (Type, params, self->spec->offset)

static gboolean
can_be_automatic (QdControl *self)
{
  return self->spec->initial == NULL;
}

static gboolean
holds_int (QdControl *self)
{
  return self->spec->type == QD_PARAM_INT || self->spec->type == QD_PARAM_CHOICE;
}

/* NaN if it is not set, or if @params is NULL. */
static double
get_number (QdControl *self, gconstpointer params)
{
  if (params == NULL || (holds_int (self) && FIELD (int, params) == QD_PARAM_UNSET))
    return NAN;
  return holds_int (self) ? FIELD (int, params) : FIELD (double, params);
}

static int
get_option_number (QdControl *self, int index)
{
  return self->hint->numbers != NULL ? self->hint->numbers[index] : index;
}

/* The index of the option that @params have, or -1. */
static int
find_option (QdControl *self, gconstpointer params)
{
  g_autofree char *text = holds_int (self) ? NULL : qd_param_format (self->spec, params);

  for (int i = 0; self->hint->options[i] != NULL; i++)
    if (holds_int (self) ? get_option_number (self, i) == FIELD (int, params)
                         : g_strcmp0 (self->hint->options[i], text) == 0)
      return i;
  return -1;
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

/* The value in use while the setting is automatic, or NULL. */
static char *
describe_automatic (QdControl *self)
{
  const gconstpointer automatic = self->hint->automatic;
  const int option =
      automatic != NULL && self->hint->options != NULL ? find_option (self, automatic) : -1;
  g_autofree char *text = automatic != NULL ? qd_param_format (self->spec, automatic) : NULL;
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  if (text != NULL && self->spec->type == QD_PARAM_DOUBLE)
    return g_strdup (g_ascii_formatd (digits, sizeof digits, "%.6g", FIELD (double, automatic)));
  return text != NULL ? describe_option (self, option >= 0 ? self->hint->options[option] : text)
                      : NULL;
}

static void
fill_drop_down (QdControl *self)
{
  g_autoptr (GPtrArray) texts = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  g_autofree char *automatic = describe_automatic (self);

  if (can_be_automatic (self))
    g_ptr_array_add (texts,
                     automatic != NULL
                         ? g_strdup_printf (_ ("%s (auto)"), automatic)
                         : g_strdup (self->hint->is_optional ? _ ("None") : _ ("Automatic")));
  for (guint i = 0; self->hint->options[i] != NULL; i++)
    g_ptr_array_add (texts, describe_option (self, self->hint->options[i]));
  qd_drop_down_set_texts (self->editor, (const char *const *) texts->pdata);
}

/* Any encoding can be typed as the answer to a question, and then joins the list. */
static void
include_encoding (QdControl *self, gconstpointer params)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) options = NULL;

  if (FIELD (char *, params) == NULL || find_option (self, params) >= 0)
    return;
  g_strv_builder_addv (builder, (const char **) self->hint->options);
  g_strv_builder_add (builder, FIELD (char *, params));
  options = g_strv_builder_end (builder);
  qd_model_set_options (self->model, self->spec->name, (const char *const *) options, NULL);
}

/* Typing is left alone. */
static void
show_text (QdControl *self, const char *text)
{
  if (self->is_edited)
    return;
  if (!g_str_equal (text, gtk_editable_get_text (self->entry)))
    gtk_editable_set_text (self->entry, text);
  gtk_widget_remove_css_class (self->entry, "error");
}

/* A slider that lies far from zero, as one of northings does, needs more of them. */
static int
count_digits (QdControl *self)
{
  const double offset = fabs (self->hint->min) / (self->hint->max - self->hint->min);

  return QD_DRAGGED_DIGITS + (offset > 1 && offset < 1e12 ? (int) log10 (offset) : 0);
}

static void
show_slider (QdControl *self, double number)
{
  const double shown = isnan (number) ? get_number (self, self->hint->automatic) : number;

  /* Rounding the value must not nudge the slider from under the pointer. */
  if (!isnan (shown)
      && !(fabs (shown - gtk_range_get_value (self->editor))
           <= pow (10, 1 - count_digits (self)) * fabs (shown)))
    gtk_range_set_value (self->editor, shown);
  show_text (self, qd_label_number (shown, count_digits (self)).text);
  gtk_widget_set_visible (self->reset, !isnan (number) && can_be_automatic (self));
}

static void
show_file (QdControl *self, const char *path)
{
  g_autofree char *name = path != NULL ? g_filename_display_basename (path) : NULL;

  gtk_label_set_text (self->file_name, name != NULL ? name : _ ("Choose…"));
  gtk_widget_set_visible (self->reset, path != NULL);
}

static void
show_value (QdControl *self)
{
  const gconstpointer params = qd_model_get_params (self->model);

  if (self->spec->choices == qd_encoding_choices)
    include_encoding (self, params);

  self->is_updating = TRUE;
  if (GTK_IS_SWITCH (self->editor))
    gtk_switch_set_active (self->editor, FIELD (gboolean, params));
  else if (GTK_IS_SCALE (self->editor))
    show_slider (self, get_number (self, params));
  else if (GTK_IS_DROP_DOWN (self->editor))
    gtk_drop_down_set_selected (self->editor,
                                MAX (find_option (self, params) + can_be_automatic (self), 0));
  else if (GTK_IS_BUTTON (self->editor))
    show_file (self, FIELD (char *, params));
  else
    {
      g_autofree char *text = qd_param_format (self->spec, params);

      show_text (self, text != NULL ? text : "");
    }
  self->is_updating = FALSE;
}

static void
store_selection (QdControl *self)
{
  const int index = (int) gtk_drop_down_get_selected (self->editor) - can_be_automatic (self);

  if (index >= 0 && holds_int (self))
    g_object_set (self->model, self->spec->name, get_option_number (self, index), NULL);
  else
    qd_model_set_param (self->model, self->spec->name,
                        index >= 0 ? self->hint->options[index] : NULL, NULL);
}

/* The model may refuse the value or adjust it, so the editor then shows what it has. */
static void
on_changed (QdControl *self)
{
  if (self->is_updating)
    return;

  if (GTK_IS_SWITCH (self->editor))
    g_object_set (self->model, self->spec->name, gtk_switch_get_active (self->editor), NULL);
  else if (GTK_IS_DROP_DOWN (self->editor))
    store_selection (self);
  else if (holds_int (self))
    g_object_set (self->model, self->spec->name, (int) rint (gtk_range_get_value (self->editor)),
                  NULL);
  else
    g_object_set (self->model, self->spec->name,
                  qd_round_to_digits (gtk_range_get_value (self->editor), count_digits (self)),
                  NULL);
  show_value (self);
}

static void
on_typing (QdControl *self)
{
  self->is_edited = !self->is_updating;
}

static void
on_typed (QdControl *self)
{
  g_autofree char *text = g_strstrip (g_strdup (gtk_editable_get_text (self->entry)));
  g_autoptr (GError) error = NULL;

  if (!self->is_edited || self->is_updating)
    return;

  self->is_edited = FALSE;
  if (qd_model_set_param (self->model, self->spec->name, *text != '\0' ? text : NULL, &error))
    {
      if (self->refusal != NULL && g_strcmp0 (self->refusal, qd_model_get_error (self->model)) == 0)
        qd_model_set_error (self->model, NULL);
      show_value (self);
      return;
    }
  g_prefix_error (&error, "%s: ", _ (self->spec->label));
  g_free (self->refusal);
  self->refusal = g_strdup (error->message);
  qd_model_set_error (self->model, self->refusal);
  gtk_widget_add_css_class (self->entry, "error");
}

static void
reset (GtkWidget *widget, const char *action, GVariant *parameter)
{
  qd_model_reset_param (QD_CONTROL (widget)->model, QD_CONTROL (widget)->spec->name);
}

static void
store_file (gpointer widget, const char *const *paths, gconstpointer unused)
{
  g_object_set (QD_CONTROL (widget)->model, QD_CONTROL (widget)->spec->name, paths[0], NULL);
}

static void
choose_file (GtkWidget *widget, const char *action, GVariant *parameter)
{
  qd_choose_files (widget, _ (QD_CONTROL (widget)->spec->label), QD_CHOOSE_FILE, NULL, store_file,
                   NULL);
}

static void
build_chooser (QdControl *self)
{
  GtkWidget *buttons =
      g_object_new (GTK_TYPE_BOX, "css-classes", (const char *[]){ "file", NULL }, NULL);

  self->file_name = g_object_new (GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_MIDDLE,
                                  "max-width-chars", 20, NULL);
  self->editor = g_object_new (GTK_TYPE_BUTTON, "child", self->file_name, "action-name",
                               "control.choose", NULL);
  self->reset =
      g_object_new (GTK_TYPE_BUTTON, "icon-name", "window-close-symbolic", "tooltip-text",
                    _ ("Use no file"), "action-name", "control.reset", "has-frame", FALSE, NULL);
  gtk_accessible_update_property (self->editor, GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ (self->spec->label), -1);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->reset), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Use no file"), -1);
  gtk_box_append (GTK_BOX (buttons), self->editor);
  gtk_box_append (GTK_BOX (buttons), self->reset);
  qd_row_set_editor (QD_ROW (self), buttons);
}

static void
set_editor (QdControl *self, GtkWidget *editor, const char *signal, GCallback callback)
{
  self->editor = editor;
  qd_row_set_editor (QD_ROW (self), editor);
  g_signal_connect_swapped (editor, signal, callback, self);
}

/* Returns the controller of its focus. */
static GtkEventController *
make_entry (QdControl *self, int n_chars)
{
  GtkEventController *focus = gtk_event_controller_focus_new ();

  self->entry = g_object_new (GTK_TYPE_ENTRY, "width-chars", n_chars, "max-width-chars", n_chars,
                              "xalign", 1.0, NULL);
  g_signal_connect_swapped (self->entry, "activate", G_CALLBACK (on_typed), self);
  g_signal_connect_swapped (self->entry, "changed", G_CALLBACK (on_typing), self);
  g_signal_connect_swapped (focus, "leave", G_CALLBACK (on_typed), self);
  gtk_widget_add_controller (self->entry, focus);

  /* A text that was refused gives way to the value that the next result has. */
  g_signal_connect_object (self->model, "notify::scene", G_CALLBACK (show_value), self,
                           G_CONNECT_SWAPPED);
  return focus;
}

static void
build_entry (QdControl *self)
{
  make_entry (self, 10);
  qd_row_set_editor (QD_ROW (self), self->editor = self->entry);

  if (gtk_widget_has_css_class (GTK_WIDGET (self), "stacked"))
    g_object_set (gtk_widget_get_parent (self->entry), "orientation", GTK_ORIENTATION_VERTICAL,
                  "spacing", 4, NULL);
}

static gboolean
select_text (gpointer entry)
{
  gtk_editable_select_region (entry, 0, -1);
  return G_SOURCE_REMOVE;
}

/* What is typed replaces the number. The click that brings the focus first places the cursor. */
static void
on_number_focused (GtkWidget *entry)
{
  g_idle_add_full (G_PRIORITY_DEFAULT, select_text, g_object_ref (entry), g_object_unref);
}

static void
build_slider (QdControl *self)
{
  GtkWidget *read_out = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 8);
  GtkEventController *focus = make_entry (self, 7);

  self->reset = g_object_new (GTK_TYPE_BUTTON, "label", _ ("Auto"), "tooltip-text",
                              _ ("Choose this from the data again"), "action-name", "control.reset",
                              "valign", GTK_ALIGN_CENTER, NULL);
  g_signal_connect_swapped (focus, "enter", G_CALLBACK (on_number_focused), self->entry);
  gtk_entry_set_has_frame (self->entry, FALSE);
  gtk_accessible_update_property (self->entry, GTK_ACCESSIBLE_PROPERTY_LABEL, _ (self->spec->label),
                                  -1);
  gtk_widget_add_css_class (self->reset, "reset");
  gtk_box_append (GTK_BOX (read_out), self->reset);
  gtk_box_append (GTK_BOX (read_out), self->entry);
  gtk_widget_add_css_class (self->entry, "numeric");
  qd_row_set_editor (QD_ROW (self), read_out);

  self->editor = g_object_new (GTK_TYPE_SCALE, "round-digits", holds_int (self) ? 0 : -1, NULL);
  gtk_accessible_update_property (self->editor, GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ (self->spec->label), -1);
  g_signal_connect_swapped (self->editor, "value-changed", G_CALLBACK (on_changed), self);
  gtk_box_append (GTK_BOX (gtk_list_box_row_get_child (GTK_LIST_BOX_ROW (self))), self->editor);
  gtk_widget_add_css_class (GTK_WIDGET (self), "slider");
}

static void
show_hint (QdControl *self)
{
  const QdHint *hint = self->hint;
  const double step = holds_int (self) ? 1 : (hint->max - hint->min) / 100;

  self->is_updating = TRUE;
  if (hint->options != NULL && !GTK_IS_DROP_DOWN (self->editor))
    set_editor (self, gtk_drop_down_new (NULL, NULL), "notify::selected", G_CALLBACK (on_changed));

  if (GTK_IS_DROP_DOWN (self->editor))
    fill_drop_down (self);
  else if (GTK_IS_SCALE (self->editor))
    {
      gtk_range_set_range (self->editor, hint->min, hint->max);
      gtk_range_set_increments (self->editor, step, 10 * step);
    }
  else if (GTK_IS_ENTRY (self->editor))
    {
      g_autofree char *automatic = describe_automatic (self);
      const gboolean needs_pattern =
          self->spec->type == QD_PARAM_NUMBERS || self->spec->type == QD_PARAM_EXTENT;

      gtk_entry_set_placeholder_text (self->editor, automatic != NULL ? automatic
                                                    : needs_pattern   ? self->spec->metavar
                                                                      : _ ("Not set"));
    }

  /* A template may bind the visibility itself. */
  if (self->is_hidden != hint->is_hidden)
    gtk_widget_set_visible (GTK_WIDGET (self), !hint->is_hidden);
  self->is_hidden = hint->is_hidden;
  show_value (self);
}

static void
build (QdControl *self, const char *name)
{
  g_autofree char *value_changed = g_strconcat ("notify::", name, NULL);
  g_autofree char *hint_changed = g_strconcat ("hint-changed::", name, NULL);

  self->model = g_object_ref (qd_widget_get_model (self));
  self->spec = qd_model_find_param (self->model, name);
  if (self->spec == NULL)
    g_error ("There is no setting “%s”", name);
  self->hint = qd_model_get_hint (self->model, name);
  g_object_set (self, "title", _ (self->spec->label), NULL);
  if (self->spec->help != NULL)
    gtk_widget_set_tooltip_text (GTK_WIDGET (self), _ (self->spec->help));

  if (self->spec->type == QD_PARAM_FLAG)
    set_editor (self, gtk_switch_new (), "notify::active", G_CALLBACK (on_changed));
  else if (self->spec->flags & QD_PARAM_SLIDER)
    build_slider (self);
  else if (self->spec->type == QD_PARAM_PATH)
    build_chooser (self);
  else if (self->hint->options == NULL)
    build_entry (self);

  g_signal_connect_object (self->model, value_changed, G_CALLBACK (show_value), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->model, hint_changed, G_CALLBACK (show_hint), self,
                           G_CONNECT_SWAPPED);
  show_hint (self);
}

static void
qd_control_root (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (qd_control_parent_class)->root (widget);

  if (QD_CONTROL (widget)->model == NULL)
    build (QD_CONTROL (widget), gtk_widget_get_name (widget));
}

static void
qd_control_dispose (GObject *object)
{
  /* An entry that loses the focus as it goes must not store anything. */
  QD_CONTROL (object)->is_updating = TRUE;

  G_OBJECT_CLASS (qd_control_parent_class)->dispose (object);
  g_clear_object (&QD_CONTROL (object)->model);
  g_clear_pointer (&QD_CONTROL (object)->refusal, g_free);
}

static void
qd_control_class_init (QdControlClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = qd_control_dispose;
  GTK_WIDGET_CLASS (klass)->root = qd_control_root;
  gtk_widget_class_install_action (GTK_WIDGET_CLASS (klass), "control.reset", NULL, reset);
  gtk_widget_class_install_action (GTK_WIDGET_CLASS (klass), "control.choose", NULL, choose_file);
}

static void
qd_control_init (QdControl *self)
{
}
