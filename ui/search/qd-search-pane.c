/* Text Search: an entry, and the matches as you type. */

#include "qd-pane.h"

#include "qd-search-model.h"
#include "qd-search.h"
#include "qd-text.h"

#define QD_TYPE_SEARCH_PANE (qd_search_pane_get_type ())
G_DECLARE_FINAL_TYPE (QdSearchPane, qd_search_pane, QD, SEARCH_PANE, QdPane)

struct _QdSearchPane
{
  QdPane parent_instance;

  QdModel *model;
  GtkEditable *entry;
  GtkLabel *count;
  AdwStatusPage *nothing;
  GtkBox *table;
};

G_DEFINE_FINAL_TYPE (QdSearchPane, qd_search_pane, QD_TYPE_PANE)

static GtkWidget *
number_label_new (int digits)
{
  return g_object_new (GTK_TYPE_LABEL, "width-chars", digits, "xalign", 1.0, "css-classes",
                       (const char *[]){ "numeric", "dim-label", NULL }, NULL);
}

static GtkWidget *
row_new (void)
{
  GtkWidget *row = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 12);

  gtk_box_append (GTK_BOX (row), number_label_new (7));
  gtk_box_append (GTK_BOX (row), number_label_new (10));
  gtk_box_append (GTK_BOX (row), number_label_new (7));
  gtk_box_append (GTK_BOX (row),
                  g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "hexpand", TRUE, "margin-start", 12,
                                "ellipsize", PANGO_ELLIPSIZE_END, "single-line-mode", TRUE, NULL));
  return row;
}

/* Returns the last label. */
static GtkLabel *
fill_row (GtkWidget *row, const char *const texts[4])
{
  GtkWidget *label = gtk_widget_get_first_child (row);

  for (int i = 0; i < 4; i++, label = gtk_widget_get_next_sibling (label))
    gtk_label_set_text (GTK_LABEL (label), texts[i]);
  return GTK_LABEL (gtk_widget_get_last_child (row));
}

static void
set_up_row (QdSearchPane *self, GtkListItem *item)
{
  gtk_list_item_set_activatable (item, FALSE);
  gtk_list_item_set_child (item, row_new ());
}

static void
highlight (GtkLabel *label, guint start, guint length)
{
  PangoAttribute *const marks[] = { pango_attr_background_new (0xF6F6, 0xD3D3, 0x2D2D),
                                    pango_attr_foreground_new (0, 0, 0) };
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();

  pango_attr_list_insert (attributes, pango_attr_family_new ("monospace"));
  pango_attr_list_insert (attributes, pango_attr_scale_new (0.9));
  for (guint i = 0; i < G_N_ELEMENTS (marks); i++)
    {
      marks[i]->start_index = start;
      marks[i]->end_index = start + length;
      pango_attr_list_insert (attributes, marks[i]);
    }
  gtk_label_set_attributes (label, attributes);
}

static void
bind_row (QdSearchPane *self, GtkListItem *item)
{
  const QdScene *scene = qd_model_get_scene (self->model);
  const QdSearchResult *result = scene != NULL ? scene->result : NULL;
  const guint position = gtk_list_item_get_position (item);
  g_autofree char *before = NULL;
  g_autofree char *after = NULL;
  g_autofree char *text = NULL;
  const QdTextPosition *place;

  if (result == NULL || position >= result->matches->len)
    return;

  place = &g_array_index (result->matches, QdTextPosition, position);
  qd_quote_decode (&g_array_index (result->quotes, QdQuote, position), result->document, &before,
                   &after);
  text = g_strconcat (before, result->pattern, after, NULL);
  highlight (fill_row (gtk_list_item_get_child (item),
                       (const char *[]){ qd_label_count (position + 1).text,
                                         qd_label_count (place->line).text,
                                         qd_label_count (place->column).text, text }),
             strlen (before), strlen (result->pattern));
}

static void
on_typed (QdSearchPane *self)
{
  const char *text = gtk_editable_get_text (self->entry);

  g_object_set (self->model, "pattern", *text != '\0' ? text : NULL, NULL);
}

static void
show_pattern (QdSearchPane *self)
{
  const QdSearchParams *params = qd_model_get_params (self->model);
  const char *pattern = params->query.pattern != NULL ? params->query.pattern : "";

  g_signal_handlers_block_by_func (self->entry, on_typed, self);
  if (!g_str_equal (pattern, gtk_editable_get_text (self->entry)))
    gtk_editable_set_text (self->entry, pattern);
  g_signal_handlers_unblock_by_func (self->entry, on_typed, self);
}

static void
show_count (QdSearchPane *self)
{
  const QdSearchResult *result = qd_model_get_scene (self->model)->result;
  g_autofree char *count =
      result->count > result->matches->len
          ? g_strdup_printf (_ ("%s matches, the first %s listed"),
                             qd_label_count (result->count).text,
                             qd_label_count (result->matches->len).text)
          : g_strdup_printf (qd_ngettext ("%s match", "%s matches", result->count),
                             qd_label_count (result->count).text);

  gtk_label_set_text (self->count, *result->pattern != '\0' ? count : "");
  g_object_set (self->nothing, "visible", result->count == 0, "title",
                *result->pattern != '\0' ? _ ("No Matches") : _ ("Type to Search"), NULL);
}

static void
qd_search_pane_class_init (QdSearchPaneClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  QD_PANE_CLASS (klass)->belongs_to_lab = TRUE;

  g_type_ensure (QD_TYPE_SEARCH_MODEL);
  gtk_widget_class_set_template_from_resource (widget_class, QD_TEMPLATES "qd-search-pane.ui");
  gtk_widget_class_bind_template_child (widget_class, QdSearchPane, model);
  gtk_widget_class_bind_template_child (widget_class, QdSearchPane, entry);
  gtk_widget_class_bind_template_child (widget_class, QdSearchPane, count);
  gtk_widget_class_bind_template_child (widget_class, QdSearchPane, nothing);
  gtk_widget_class_bind_template_child (widget_class, QdSearchPane, table);
  gtk_widget_class_bind_template_callback (widget_class, on_typed);
  gtk_widget_class_bind_template_callback (widget_class, set_up_row);
  gtk_widget_class_bind_template_callback (widget_class, bind_row);
}

static void
qd_search_pane_init (QdSearchPane *self)
{
  GtkWidget *heading = row_new ();
  GtkLabel *last =
      fill_row (heading, (const char *[]){ _ ("Match"), _ ("Line"), _ ("Column"), _ ("Text") });

  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_widget_add_css_class (GTK_WIDGET (last), "dim-label");
  gtk_widget_set_margin_start (heading, 2);
  gtk_box_prepend (self->table, heading);
  qd_model_view_watch (self, "pattern", G_CALLBACK (show_pattern));
  qd_model_view_watch (self, "scene", G_CALLBACK (show_count));
}
