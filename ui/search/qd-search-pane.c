/* Searching as you type, with a list that makes its rows only as they come into view. */

#include "qd-pane.h"

#include "qd-search.h"
#include "qd-text.h"

#define QD_TYPE_MATCH_LIST (qd_match_list_get_type ())
G_DECLARE_FINAL_TYPE (QdMatchList, qd_match_list, QD, MATCH_LIST, GObject)

/* Its items are blanks: a row finds its match by its position. */
struct _QdMatchList
{
  GObject parent_instance;

  guint length;
};

static GType
get_item_type (GListModel *list)
{
  return G_TYPE_OBJECT;
}

static guint
get_n_items (GListModel *list)
{
  return QD_MATCH_LIST (list)->length;
}

static gpointer
get_item (GListModel *list, guint position)
{
  return position < get_n_items (list) ? g_object_new (G_TYPE_OBJECT, NULL) : NULL;
}

static void
list_model_init (GListModelInterface *list)
{
  list->get_item_type = get_item_type;
  list->get_n_items = get_n_items;
  list->get_item = get_item;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (QdMatchList,
                               qd_match_list,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, list_model_init))

static void
qd_match_list_class_init (QdMatchListClass *klass)
{
}

static void
qd_match_list_init (QdMatchList *self)
{
}

#define QD_TYPE_SEARCH_PANE (qd_search_pane_get_type ())
G_DECLARE_FINAL_TYPE (QdSearchPane, qd_search_pane, QD, SEARCH_PANE, QdPane)

struct _QdSearchPane
{
  QdPane parent_instance;

  GtkEditable *entry;
  GtkLabel *count;
  GtkStack *pages;
  AdwStatusPage *nothing;
  QdMatchList *list; /* owned by its view */
  QdControl *encoding;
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
  const QdScene *scene = qd_model_get_scene (qd_pane_get_model (QD_PANE (self)));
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

  qd_model_set_param (qd_pane_get_model (QD_PANE (self)), "pattern", *text != '\0' ? text : NULL,
                      NULL);
}

static void
params_changed (QdPane *pane)
{
  QdSearchPane *self = QD_SEARCH_PANE (pane);
  const QdSearchParams *params = qd_model_get_params (qd_pane_get_model (pane));
  const char *pattern = params->query.pattern != NULL ? params->query.pattern : "";

  if (g_str_equal (pattern, gtk_editable_get_text (self->entry)))
    return;
  g_signal_handlers_block_by_func (self->entry, on_typed, self);
  gtk_editable_set_text (self->entry, pattern);
  g_signal_handlers_unblock_by_func (self->entry, on_typed, self);
}

static char *
describe (QdPane *pane, const QdScene *scene)
{
  const QdDocument *document = scene->source;
  g_autofree char *size = g_format_size (document->size);

  return g_strdup_printf ("%s, %s", size, document->charset.label);
}

static void
scene_changed (QdPane *pane, QdScene *scene, gboolean is_new_file)
{
  QdSearchPane *self = QD_SEARCH_PANE (pane);
  const QdSearchResult *result = scene->result;
  const guint old_length = self->list->length;
  g_autofree char *count =
      result->count > result->matches->len
          ? g_strdup_printf (_ ("%s matches, the first %s listed"),
                             qd_label_count (result->count).text,
                             qd_label_count (result->matches->len).text)
          : g_strdup_printf (qd_ngettext ("%s match", "%s matches", result->count),
                             qd_label_count (result->count).text);

  self->list->length = result->matches->len;
  g_list_model_items_changed (G_LIST_MODEL (self->list), 0, old_length, self->list->length);
  gtk_label_set_text (self->count, *result->pattern != '\0' ? count : "");
  adw_status_page_set_title (self->nothing,
                             *result->pattern != '\0' ? _ ("No Matches") : _ ("Type to Search"));
  gtk_stack_set_visible_child_name (self->pages, result->count > 0 ? "list" : "nothing");
  qd_control_set_automatic (self->encoding, result->document->charset.label);
}

static GtkWidget *
build_list (QdSearchPane *self)
{
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 6), *heading = row_new (), *view;

  gtk_widget_add_css_class (
      GTK_WIDGET (fill_row (heading,
                            (const char *[]){ _ ("Match"), _ ("Line"), _ ("Column"), _ ("Text") })),
      "dim-label");
  gtk_widget_set_margin_start (heading, 2);

  g_signal_connect_swapped (factory, "setup", G_CALLBACK (set_up_row), self);
  g_signal_connect_swapped (factory, "bind", G_CALLBACK (bind_row), self);
  self->list = g_object_new (QD_TYPE_MATCH_LIST, NULL);
  view = gtk_list_view_new (GTK_SELECTION_MODEL (gtk_no_selection_new (G_LIST_MODEL (self->list))),
                            factory);
  gtk_widget_set_name (view, "matches");
  gtk_accessible_update_property (GTK_ACCESSIBLE (view), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Matches"), -1);

  gtk_box_append (GTK_BOX (box), heading);
  gtk_box_append (GTK_BOX (box), gtk_separator_new (GTK_ORIENTATION_HORIZONTAL));
  gtk_box_append (GTK_BOX (box), g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", view, "vexpand",
                                               TRUE, "hscrollbar-policy", GTK_POLICY_NEVER, NULL));
  return box;
}

static GtkWidget *
build_content (QdSearchPane *self)
{
  GtkWidget *content = g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL,
                                     "css-classes", (const char *[]){ "view", NULL }, NULL);
  GtkWidget *bar = g_object_new (GTK_TYPE_BOX, "spacing", 18, "margin-top", 16, "margin-bottom", 16,
                                 "margin-start", 16, "margin-end", 16, NULL);

  self->entry = g_object_new (GTK_TYPE_SEARCH_ENTRY, "name", "pattern", "width-chars", 36,
                              "placeholder-text", _ ("Text to find"), NULL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->entry), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Text to find"), -1);
  g_signal_connect_swapped (self->entry, "changed", G_CALLBACK (on_typed), self);
  self->count = g_object_new (GTK_TYPE_LABEL, "name", "count", "ellipsize", PANGO_ELLIPSIZE_END,
                              "css-classes", (const char *[]){ "numeric", "heading", NULL }, NULL);
  gtk_box_append (GTK_BOX (bar), GTK_WIDGET (self->entry));
  gtk_box_append (GTK_BOX (bar), GTK_WIDGET (self->count));

  self->nothing =
      g_object_new (ADW_TYPE_STATUS_PAGE, "icon-name", "qd-search-symbolic", "description",
                    _ ("The text is matched exactly, capitals included."), NULL);
  self->pages = GTK_STACK (gtk_stack_new ());
  gtk_stack_add_named (self->pages, build_list (self), "list");
  gtk_stack_add_named (self->pages, GTK_WIDGET (self->nothing), "nothing");

  gtk_box_append (GTK_BOX (content), bar);
  gtk_box_append (GTK_BOX (content), GTK_WIDGET (self->pages));
  return content;
}

static void
qd_search_pane_constructed (GObject *object)
{
  QdSearchPane *self = QD_SEARCH_PANE (object);
  QdPane *pane = QD_PANE (object);
  GtkListBox *group;

  G_OBJECT_CLASS (qd_search_pane_parent_class)->constructed (object);

  qd_pane_set_content (pane, build_content (self));
  group = qd_pane_add_group (pane, _ ("Text"), FALSE);
  self->encoding = qd_pane_add_control (pane, group, "encoding");
  qd_pane_add_control (pane, group, "resident");

  qd_model_set_param (qd_pane_get_model (pane), "resident", "true", NULL);
  qd_model_set_param (qd_pane_get_model (pane), "pattern", QD_SEARCH_RARE_WORD, NULL);
}

static void
qd_search_pane_class_init (QdSearchPaneClass *klass)
{
  QdPaneClass *pane_class = QD_PANE_CLASS (klass);

  G_OBJECT_CLASS (klass)->constructed = qd_search_pane_constructed;
  pane_class->workload = &qd_search_workload;
  pane_class->belongs_to_lab = TRUE;
  pane_class->describe = describe;
  pane_class->scene_changed = scene_changed;
  pane_class->params_changed = params_changed;
}

static void
qd_search_pane_init (QdSearchPane *self)
{
}
