#include "qd-row.h"

#define CHOICE_CHARS 40
#define OPTION_CHARS 60

typedef struct
{
  GtkBox *line;
  GtkWidget *editor;
} QdRowPrivate;

G_DEFINE_TYPE_WITH_PRIVATE (QdRow, qd_row, ADW_TYPE_PREFERENCES_ROW)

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

void
qd_drop_down_shorten (GtkDropDown *drop_down)
{
  g_autoptr (GtkListItemFactory) closed = gtk_signal_list_item_factory_new ();
  g_autoptr (GtkListItemFactory) open = gtk_signal_list_item_factory_new ();

  g_signal_connect (closed, "bind", G_CALLBACK (bind_choice), NULL);
  g_signal_connect_object (open, "bind", G_CALLBACK (bind_option), drop_down, 0);
  g_object_set (drop_down, "factory", closed, "list-factory", open, NULL);
}

void
qd_drop_down_set_texts (GtkDropDown *drop_down, const char *const *texts)
{
  const char *const *shown = g_object_get_data (G_OBJECT (drop_down), "texts");
  g_autoptr (GtkStringList) list = NULL;

  if (shown != NULL && g_strv_equal (shown, texts))
    return;
  list = gtk_string_list_new (texts);
  g_object_set_data_full (G_OBJECT (drop_down), "texts", g_strdupv ((GStrv) texts),
                          (GDestroyNotify) g_strfreev);
  gtk_drop_down_set_model (drop_down, G_LIST_MODEL (list));
}

void
qd_row_set_editor (QdRow *self, GtkWidget *editor)
{
  QdRowPrivate *priv = qd_row_get_instance_private (self);

  if (priv->editor != NULL)
    gtk_box_remove (priv->line, priv->editor);
  priv->editor = editor;
  gtk_box_append (priv->line, editor);
  gtk_widget_set_valign (editor, GTK_ALIGN_CENTER);
  gtk_accessible_update_property (GTK_ACCESSIBLE (editor), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  adw_preferences_row_get_title (ADW_PREFERENCES_ROW (self)), -1);
  if (GTK_IS_DROP_DOWN (editor))
    qd_drop_down_shorten (GTK_DROP_DOWN (editor));
}

static void
qd_row_set_property (GObject *object, guint id, const GValue *value, GParamSpec *property)
{
  qd_row_set_editor (QD_ROW (object), g_value_get_object (value));
}

static void
qd_row_class_init (QdRowClass *klass)
{
  G_OBJECT_CLASS (klass)->set_property = qd_row_set_property;
  g_object_class_install_property (
      G_OBJECT_CLASS (klass), 1,
      g_param_spec_object ("editor", NULL, NULL, GTK_TYPE_WIDGET, G_PARAM_WRITABLE));
}

/* The row's child is a column, so that a slider can stand under the line. */
static void
qd_row_init (QdRow *self)
{
  QdRowPrivate *priv = qd_row_get_instance_private (self);
  GtkWidget *column = g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "valign",
                                    GTK_ALIGN_CENTER, NULL);
  GtkWidget *title = g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "hexpand", TRUE, "wrap", TRUE,
                                   "natural-wrap-mode", GTK_NATURAL_WRAP_NONE, NULL);

  priv->line = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 8));
  gtk_box_append (priv->line, title);
  gtk_box_append (GTK_BOX (column), GTK_WIDGET (priv->line));
  g_object_bind_property (self, "title", title, "label", G_BINDING_DEFAULT);
  g_object_set (self, "child", column, "activatable", FALSE, "selectable", FALSE, "focusable",
                FALSE, NULL);
  gtk_widget_add_css_class (GTK_WIDGET (self), "control");
}
