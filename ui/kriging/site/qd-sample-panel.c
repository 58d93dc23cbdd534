/* The list's items hold nothing, and each cell reads the listing at its position. So a million rows
 * cost no objects, and new errors or another order leave the widgets and the scrolling alone. */

#include "qd-sample-panel.h"

#include "qd-kriging-histograms.h"
#include "qd-kriging-model.h"
#include "qd-sample-listing.h"
#include "qd-tasks.h"

#define QD_TYPE_BLANK_LIST (qd_blank_list_get_type ())
G_DECLARE_FINAL_TYPE (QdBlankList, qd_blank_list, QD, BLANK_LIST, GObject)

struct _QdBlankList
{
  GObject parent_instance;

  guint n_items;
};

static GType
get_item_type (GListModel *list)
{
  return G_TYPE_OBJECT;
}

static guint
get_n_items (GListModel *list)
{
  return QD_BLANK_LIST (list)->n_items;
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

G_DEFINE_FINAL_TYPE_WITH_CODE (QdBlankList,
                               qd_blank_list,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, list_model_init))

static void
qd_blank_list_class_init (QdBlankListClass *klass)
{
}

static void
qd_blank_list_init (QdBlankList *self)
{
}

static void
resize_list (QdBlankList *self, guint n_items)
{
  const guint n_kept = MIN (self->n_items, n_items), n_removed = self->n_items - n_kept;

  self->n_items = n_items;
  g_list_model_items_changed (G_LIST_MODEL (self), n_kept, n_removed, n_items - n_kept);
}

struct _QdSamplePanel
{
  QdModelView parent_instance;

  GtkColumnView *table;
  GtkSingleSelection *selection;
  QdBlankList *list;
  QdCanvas *histogram;
  GtkColumnViewColumn *columns[QD_N_LISTED];

  QdSampleListing *listing; /* NULL until one is filled */
  gboolean is_filling, is_updating;
  QdListedColumn sorted_by;
  gboolean is_descending;
  guint selected_line; /* 0 for none */
};

G_DEFINE_FINAL_TYPE (QdSamplePanel, qd_sample_panel, QD_TYPE_MODEL_VIEW)

static gboolean
has_row (QdSamplePanel *self, guint row)
{
  return self->listing != NULL && row < self->listing->n;
}

gboolean
qd_sample_panel_get_selected (QdSamplePanel *self, QdLeftOutRow *sample)
{
  const guint row = gtk_single_selection_get_selected (self->selection);

  if (!gtk_widget_get_visible (GTK_WIDGET (self)) || !has_row (self, row))
    return FALSE;
  *sample = qd_sample_listing_get (self->listing, row);
  return TRUE;
}

static void
on_selected (QdSamplePanel *self)
{
  QdLeftOutRow sample = { 0 };

  qd_sample_panel_get_selected (self, &sample);
  if (!self->is_updating)
    self->selected_line = sample.line;
  qd_canvas_redraw (self->histogram);
  g_signal_emit_by_name (self, "selected", !self->is_updating);
}

static void
scroll_to (QdSamplePanel *self, guint row)
{
  g_autoptr (GSList) lists = qd_widget_list_all (self->table, GTK_TYPE_LIST_VIEW);

  gtk_widget_activate_action (lists->data, "list.scroll-to-item", "u", row);
}

gboolean
qd_sample_panel_pick (QdSamplePanel *self,
                      const QdKrigingSurface *surface,
                      const QdView *view,
                      QdPoint pixel)
{
  const guint nearest = gtk_widget_get_visible (GTK_WIDGET (self)) && self->listing != NULL
                            ? qd_sample_listing_pick (self->listing, surface, view, pixel)
                            : G_MAXUINT;

  if (nearest == G_MAXUINT)
    return FALSE;

  gtk_single_selection_set_selected (self->selection, nearest);
  scroll_to (self, nearest);
  return TRUE;
}

static void
toggle_row (QdSamplePanel *self, guint row)
{
  if (has_row (self, row))
    qd_kriging_model_toggle_line (qd_widget_get_model (self),
                                  qd_sample_listing_get (self->listing, row).line);
}

static void
on_toggled (GtkCheckButton *button, GtkListItem *item)
{
  QdSamplePanel *self = g_object_get_data (G_OBJECT (item), "panel");

  if (!self->is_updating)
    toggle_row (self, gtk_list_item_get_position (item));
}

static void
show_cell (GtkListItem *item)
{
  QdSamplePanel *self = g_object_get_data (G_OBJECT (item), "panel");
  const QdListedColumn column = GPOINTER_TO_INT (g_object_get_data (G_OBJECT (item), "column"));
  const guint row = gtk_list_item_get_position (item);
  gpointer cell = gtk_list_item_get_child (item);
  const gboolean was_updating = self->is_updating;
  g_autofree char *text = NULL;
  gboolean is_used;

  if (!has_row (self, row) || !qd_sample_listing_has_column (self->listing, column))
    return;

  is_used = self->listing->order[row] < self->listing->samples->n;
  self->is_updating = TRUE;
  if (column == QD_LISTED_USE)
    gtk_check_button_set_active (cell, is_used);
  else
    {
      gtk_inscription_set_text (cell,
                                text = qd_sample_listing_describe (self->listing, row, column));
      gtk_widget_set_opacity (cell, is_used ? 1 : 0.5);
    }
  self->is_updating = was_updating;
}

static void
set_up_cell (GObject *factory, GtkListItem *item, QdSamplePanel *self)
{
  static const guint n_chars[QD_N_LISTED] = { 0, 5, 7, 6, 6, 9, 9, 6 };
  const QdListedColumn column = GPOINTER_TO_INT (g_object_get_data (factory, "column"));
  gpointer cell;

  if (column == QD_LISTED_USE)
    {
      cell =
          g_object_new (GTK_TYPE_CHECK_BUTTON, "focusable", FALSE, "halign", GTK_ALIGN_START, NULL);
      gtk_accessible_update_property (cell, GTK_ACCESSIBLE_PROPERTY_LABEL, _ ("Use this sample"),
                                      -1);
      g_signal_connect (cell, "toggled", G_CALLBACK (on_toggled), item);
    }
  else
    cell = g_object_new (GTK_TYPE_INSCRIPTION, "min-chars", n_chars[column], "nat-chars",
                         n_chars[column], "text-overflow", GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_END,
                         "valign", GTK_ALIGN_CENTER, NULL);
  gtk_list_item_set_child (item, cell);
  g_object_set_data (G_OBJECT (item), "panel", self);
  g_object_set_data (G_OBJECT (item), "column", GINT_TO_POINTER (column));
  g_signal_connect_object (self, "listed", G_CALLBACK (show_cell), item, G_CONNECT_SWAPPED);
  g_signal_connect (item, "notify::position", G_CALLBACK (show_cell), NULL);
}

static void
bind_cell (GObject *factory, GtkListItem *item)
{
  show_cell (item);
}

/* Takes @listing, which may be NULL. The selection stays with its sample. */
static void
show_listing (QdSamplePanel *self, QdSampleListing *listing)
{
  g_autoptr (QdSampleListing) old = self->listing;

  self->listing = listing;
  self->is_updating = TRUE;
  for (QdListedColumn i = 0; i < QD_N_LISTED && listing != NULL; i++)
    {
      gtk_column_view_column_set_visible (self->columns[i],
                                          qd_sample_listing_has_column (listing, i));
      gtk_column_view_column_set_title (self->columns[i],
                                        qd_sample_listing_name_column (listing, i));
    }
  g_signal_emit_by_name (self, "listed");
  resize_list (self->list, listing != NULL ? listing->n : 0);
  gtk_single_selection_set_selected (
      self->selection,
      listing != NULL ? qd_sample_listing_find (listing, self->selected_line) : G_MAXUINT);
  on_selected (self);
  self->is_updating = FALSE;
}

static void
fill (GTask *task, gpointer source, gpointer listing, GCancellable *cancellable)
{
  GError *error = NULL;

  qd_sample_listing_fill (listing, &error);
  qd_task_return (task, NULL, error);
}

static void refresh (QdSamplePanel *self);

static void
on_filled (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (QdSamplePanel) self = data;
  g_autoptr (QdSampleListing) listing = g_task_get_task_data (G_TASK (result));
  g_autoptr (GError) error = NULL;

  self->is_filling = FALSE;
  g_task_propagate_pointer (G_TASK (result), &error);
  if (!gtk_widget_get_mapped (data))
    return;

  if (error != NULL)
    qd_model_set_error (qd_widget_get_model (self), error->message);
  else
    {
      show_listing (self, g_steal_pointer (&listing));
      refresh (self);
    }
}

/* One listing is filled at a time, and then another if that is out of date. */
static void
refresh (QdSamplePanel *self)
{
  const QdScene *scene = qd_model_get_scene (qd_widget_get_model (self));
  const QdSampleListing *old = self->listing;
  g_autoptr (GTask) task = NULL;
  QdCrossValidation *validation;
  QdSamples *samples;

  if (scene == NULL || self->is_filling || !gtk_widget_get_mapped (GTK_WIDGET (self)))
    return;

  samples = ((const QdKrigingSource *) scene->source)->samples;
  validation = ((const QdKrigingAnalysis *) scene->analysis)->validation;
  if (samples == NULL)
    show_listing (self, NULL);
  else if (old == NULL || old->samples != samples || old->validation != validation
           || old->sorted_by != self->sorted_by || old->is_descending != self->is_descending)
    {
      self->is_filling = TRUE;
      task = g_task_new (NULL, NULL, on_filled, g_object_ref (self));
      g_task_set_task_data (
          task, qd_sample_listing_new (samples, validation, self->sorted_by, self->is_descending),
          NULL);
      qd_task_run (task, fill);
    }
}

static void
show_scene (QdSamplePanel *self)
{
  if (qd_model_get_scene (qd_widget_get_model (self))->is_new_file)
    {
      self->selected_line = 0;
      show_listing (self, NULL);
    }
  refresh (self);
  qd_canvas_redraw (self->histogram);
}

/* GTK 4.8 does not say which column was clicked, but it asks that one's sorter first. */
static int
name_sorted_column (gconstpointer self, gconstpointer other, gpointer column)
{
  ((QdSamplePanel *) self)->sorted_by = GPOINTER_TO_INT (column);
  return GTK_ORDERING_SMALLER;
}

static void
on_sorted (QdSamplePanel *self)
{
  /* GTK 4.18 clears the sorter while it disposes of the table. */
  if (self->table == NULL)
    return;

  self->is_descending =
      gtk_sorter_compare (gtk_column_view_get_sorter (self->table), self, self->table)
      == GTK_ORDERING_LARGER;
  refresh (self);
  if (has_row (self, 0))
    scroll_to (self, 0);
}

/* The list would take Tab through every one of its rows. */
static gboolean
on_key (QdSamplePanel *self, guint key)
{
  if (key == GDK_KEY_Delete)
    toggle_row (self, gtk_single_selection_get_selected (self->selection));
  else if (key == GDK_KEY_Tab || key == GDK_KEY_ISO_Left_Tab)
    {
      gtk_widget_set_can_focus (GTK_WIDGET (self), FALSE);
      g_signal_emit_by_name (self, "move-focus",
                             key == GDK_KEY_Tab ? GTK_DIR_TAB_FORWARD : GTK_DIR_TAB_BACKWARD);
      gtk_widget_set_can_focus (GTK_WIDGET (self), TRUE);
    }
  else
    return GDK_EVENT_PROPAGATE;
  return GDK_EVENT_STOP;
}

static void
draw_histogram (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer data)
{
  QdSamplePanel *self = data;
  const QdKrigingParams *params = qd_model_get_params (qd_widget_get_model (self));
  const QdRect plot = qd_rect_inset (*area, 6, 10, 6, 6);
  QdLeftOutRow selected = { .measurement = NAN };

  qd_sample_panel_get_selected (self, &selected);
  if (self->listing != NULL)
    qd_samples_draw_histogram (cr, &plot, theme, self->listing->samples, &self->listing->histogram,
                               &params->figure, selected.measurement);
}

static void
qd_sample_panel_finalize (GObject *object)
{
  g_clear_pointer (&QD_SAMPLE_PANEL (object)->listing, qd_sample_listing_free);

  G_OBJECT_CLASS (qd_sample_panel_parent_class)->finalize (object);
}

static void
qd_sample_panel_class_init (QdSamplePanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = qd_sample_panel_finalize;
  g_signal_new ("selected", QD_TYPE_SAMPLE_PANEL, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 1, G_TYPE_BOOLEAN);
  g_signal_new ("listed", QD_TYPE_SAMPLE_PANEL, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                0);

  g_type_ensure (QD_TYPE_BLANK_LIST);
  gtk_widget_class_set_template_from_resource (widget_class, QD_TEMPLATES "qd-sample-panel.ui");
  gtk_widget_class_bind_template_child (widget_class, QdSamplePanel, table);
  gtk_widget_class_bind_template_child (widget_class, QdSamplePanel, selection);
  gtk_widget_class_bind_template_child (widget_class, QdSamplePanel, list);
  gtk_widget_class_bind_template_child (widget_class, QdSamplePanel, histogram);
  gtk_widget_class_bind_template_callback (widget_class, on_key);
  gtk_widget_class_bind_template_callback (widget_class, on_selected);
  gtk_widget_class_bind_template_callback (widget_class, refresh);
  gtk_widget_class_bind_template_callback (widget_class, toggle_row);
}

static GtkColumnViewColumn *
add_column (QdSamplePanel *self, QdListedColumn index)
{
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();
  g_autoptr (GtkColumnViewColumn) column = gtk_column_view_column_new (NULL, factory);
  g_autoptr (GtkCustomSorter) sorter =
      gtk_custom_sorter_new (name_sorted_column, GINT_TO_POINTER (index), NULL);

  g_object_set_data (G_OBJECT (factory), "column", GINT_TO_POINTER (index));
  g_signal_connect (factory, "setup", G_CALLBACK (set_up_cell), self);
  g_signal_connect (factory, "bind", G_CALLBACK (bind_cell), NULL);
  g_object_set (column, "sorter", sorter, "expand", index != QD_LISTED_USE, NULL);
  gtk_column_view_append_column (self->table, column);
  return column;
}

static void
qd_sample_panel_init (QdSamplePanel *self)
{
  static const QdCanvasDelegate histogram = { draw_histogram };

  gtk_widget_init_template (GTK_WIDGET (self));
  qd_canvas_set_delegate (self->histogram, &histogram, self);
  for (QdListedColumn i = 0; i < QD_N_LISTED; i++)
    self->columns[i] = add_column (self, i);
  self->sorted_by = QD_LISTED_LINE;
  g_signal_connect_object (gtk_column_view_get_sorter (self->table), "changed",
                           G_CALLBACK (on_sorted), self, G_CONNECT_SWAPPED);
  qd_model_view_watch (self, "scene", G_CALLBACK (show_scene));
}
