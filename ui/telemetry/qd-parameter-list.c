#include "qd-telemetry-widgets.h"

#include "qd-row-text.h"

#define MIN_LIST_HEIGHT 136

static const char *const radix_names[] = { "dec", "hex", "bin" };

#define QD_TYPE_SERIES_ITEM (qd_series_item_get_type ())
G_DECLARE_FINAL_TYPE (QdSeriesItem, qd_series_item, QD, SERIES_ITEM, GObject)

struct _QdSeriesItem
{
  GObject parent_instance;

  const QdSeries *series;
  QdSeries absent; /* stands in for a parameter that the pass does not have */
  char *keywords;  /* case-folded; made by the first search */
};

G_DEFINE_FINAL_TYPE (QdSeriesItem, qd_series_item, G_TYPE_OBJECT)

static void
qd_series_item_finalize (GObject *object)
{
  g_free (QD_SERIES_ITEM (object)->keywords);

  G_OBJECT_CLASS (qd_series_item_parent_class)->finalize (object);
}

static void
qd_series_item_class_init (QdSeriesItemClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = qd_series_item_finalize;
}

static void
qd_series_item_init (QdSeriesItem *self)
{
}

struct _QdParameterList
{
  GtkBox parent_instance;

  QdPlayer *player;
  GtkEditable *search;
  GtkDropDown *radix; /* its items are in the order of QdRadix */
  GListStore *items;
  GtkFilter *filter;
  GtkListView *view;
  GStrv words;     /* of the search */
  GPtrArray *rows; /* those that show a series */
};

/* The widgets of one list item. */
typedef struct
{
  QdParameterList *list;
  const QdSeries *series;
  GtkCheckButton *check;
  GtkWidget *text;
} Row;

G_DEFINE_FINAL_TYPE (QdParameterList, qd_parameter_list, GTK_TYPE_BOX)

static gboolean
matches (gpointer object, gpointer data)
{
  const QdParameterList *self = data;
  QdSeriesItem *item = object;
  const QdParameter *parameter = item->series->parameter;

  for (guint i = 0; self->words != NULL && self->words[i] != NULL; i++)
    {
      if (item->keywords == NULL)
        {
          g_autofree char *text =
              g_strdup_printf ("%u/%s %s", item->series->apid, parameter->name,
                               parameter->description != NULL ? parameter->description : "");

          item->keywords = g_utf8_casefold (text, -1);
        }
      if (strstr (item->keywords, self->words[i]) == NULL)
        return FALSE;
    }
  return TRUE;
}

static void
on_search_changed (QdParameterList *self)
{
  g_autofree char *text = g_utf8_casefold (gtk_editable_get_text (self->search), -1);

  g_strfreev (self->words);
  self->words = g_strsplit (text, " ", -1);
  gtk_filter_changed (self->filter, GTK_FILTER_CHANGE_DIFFERENT);
}

static QdLabel
label_age (const QdPass *pass, double age)
{
  const QdLabel number = qd_label_count (
      MAX (age >= 7200 && pass->time_base != QD_TIME_PACKETS ? age / 3600 : age, 0));
  QdLabel label;

  g_snprintf (label.text, sizeof label.text,
              pass->time_base == QD_TIME_PACKETS ? _ ("%s pkt ago")
              : age >= 7200                      ? _ ("%s h ago")
                                                 : _ ("%s s ago"),
              number.text);
  return label;
}

static void
fill_row (gpointer data, QdRowContent *content)
{
  const Row *row = data;
  const QdSeries *series = row->series;
  QdPlayer *player = row->list->player;
  g_auto (QdReading) reading = { 0 };

  if (series == NULL)
    return;
  if (qd_player_get_snapshot (player) != NULL)
    reading = qd_snapshot_read (qd_player_get_snapshot (player), series,
                                gtk_drop_down_get_selected (row->list->radix));
  content->title = g_strdup (series->parameter->name);
  content->note = series->count > 0 ? g_strdup_printf ("APID %u", series->apid) : NULL;
  content->detail =
      reading.value != NULL
          ? g_strdup_printf (_ ("raw %s · %s"), reading.raw,
                             label_age (qd_player_get_pass (player), reading.age).text)
          : g_strdup (series->count > 0 ? _ ("not received yet") : _ ("not in this pass"));
  content->tooltip =
      g_strjoin ("\n", content->title, content->detail, series->parameter->description, NULL);
  content->value = g_steal_pointer (&reading.value);
  content->alarm = reading.alarm;
}

static void
show_value (gpointer data, gpointer unused)
{
  gtk_widget_queue_draw (((const Row *) data)->text);
}

static void
show_check (gpointer data, gpointer unused)
{
  const Row *row = data;

  gtk_check_button_set_active (row->check, qd_player_is_plotted (row->list->player, row->series));
}

static void
on_values_changed (QdParameterList *self)
{
  g_ptr_array_foreach (self->rows, show_value, NULL);
}

static void
on_plots_changed (QdParameterList *self)
{
  g_ptr_array_foreach (self->rows, show_check, NULL);
}

static void
on_toggled (Row *row)
{
  if (row->series != NULL)
    qd_player_set_plotted (row->list->player, row->series,
                           gtk_check_button_get_active (row->check));
}

static void
on_activate (QdParameterList *self, guint position)
{
  g_autoptr (QdSeriesItem) item =
      g_list_model_get_item (G_LIST_MODEL (gtk_list_view_get_model (self->view)), position);

  if (item != NULL)
    qd_player_set_plotted (self->player, item->series,
                           !qd_player_is_plotted (self->player, item->series));
}

static void
on_search_activate (QdParameterList *self)
{
  on_search_changed (self);
  on_activate (self, 0);
}

static GdkContentProvider *
on_drag (Row *row)
{
  g_autofree char *name = row->series != NULL ? g_strdup_printf ("%u/%s", row->series->apid,
                                                                 row->series->parameter->name)
                                              : NULL;
  g_autoptr (GtkStringObject) object = name != NULL ? gtk_string_object_new (name) : NULL;

  return object != NULL && qd_series_can_be_plotted (row->series)
             ? gdk_content_provider_new_typed (GTK_TYPE_STRING_OBJECT, object)
             : NULL;
}

static void
on_drag_begin (Row *row, GdkDrag *drag)
{
  gtk_drag_icon_set_child (GTK_DRAG_ICON (gtk_drag_icon_get_for_drag (drag)),
                           g_object_new (GTK_TYPE_LABEL, "label", row->series->parameter->name,
                                         "css-classes", (const char *[]){ "readout", NULL }, NULL));
}

static void
set_up_row (QdParameterList *self, GtkListItem *item)
{
  GtkBox *box =
      g_object_new (GTK_TYPE_BOX, "spacing", 6, "margin-start", 4, "margin-end", 10, NULL);
  GtkDragSource *drag = gtk_drag_source_new ();
  Row *row = g_new0 (Row, 1);

  *row = (Row){ self, NULL, GTK_CHECK_BUTTON (gtk_check_button_new ()),
                qd_row_text_new (fill_row, row) };
  gtk_box_append (box, GTK_WIDGET (row->check));
  gtk_box_append (box, row->text);
  g_signal_connect_swapped (row->check, "toggled", G_CALLBACK (on_toggled), row);
  g_signal_connect_swapped (drag, "prepare", G_CALLBACK (on_drag), row);
  g_signal_connect_swapped (drag, "drag-begin", G_CALLBACK (on_drag_begin), row);
  gtk_widget_add_controller (row->text, GTK_EVENT_CONTROLLER (drag));
  g_object_set_data_full (G_OBJECT (item), "row", row, g_free);
  gtk_list_item_set_child (item, GTK_WIDGET (box));
}

static void
bind_row (QdParameterList *self, GtkListItem *item)
{
  const QdSeries *series = QD_SERIES_ITEM (gtk_list_item_get_item (item))->series;
  g_autofree char *action = g_strdup_printf (_ ("Plot %s"), series->parameter->name);
  Row *row = g_object_get_data (G_OBJECT (item), "row");

  row->series = series;
  qd_row_text_reset (row->text, series->parameter->name, 1);
  gtk_widget_set_sensitive (GTK_WIDGET (row->check), qd_series_can_be_plotted (series));
  qd_widget_set_accessible_label (row->check, action);
  show_check (row, NULL);
  g_ptr_array_add (self->rows, row);
}

static void
unbind_row (QdParameterList *self, GtkListItem *item)
{
  Row *row = g_object_get_data (G_OBJECT (item), "row");

  row->series = NULL;
  g_ptr_array_remove_fast (self->rows, row);
}

static void
add_absent (const QdPass *pass, GPtrArray *items)
{
  const GPtrArray *defined = pass->capture->dictionary->parameters;
  g_autoptr (GHashTable) present = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < pass->series->len; i++)
    g_hash_table_add (present, (gpointer) qd_pass_get_series (pass, i)->parameter);
  for (guint i = 0; i < defined->len; i++)
    if (!g_hash_table_contains (present, defined->pdata[i])
        && ((const QdParameter *) defined->pdata[i])->type->kind < QD_KIND_ARRAY)
      {
        QdSeriesItem *item = g_object_new (QD_TYPE_SERIES_ITEM, NULL);

        item->absent = (QdSeries){ QD_IDLE_APID, defined->pdata[i] };
        item->series = &item->absent;
        g_ptr_array_add (items, item);
      }
}

/* Headers and time codes go after the measurements, and what never came goes last. */
static void
on_pass_changed (QdParameterList *self)
{
  const GPtrArray *all = qd_player_get_pass (self->player)->series;
  g_autoptr (GPtrArray) items = g_ptr_array_new_with_free_func (g_object_unref);

  for (int is_header = FALSE; is_header <= TRUE; is_header++)
    for (guint i = 0; i < all->len; i++)
      if (((const QdSeries *) all->pdata[i])->is_header == is_header)
        {
          QdSeriesItem *item = g_object_new (QD_TYPE_SERIES_ITEM, NULL);

          item->series = all->pdata[i];
          g_ptr_array_add (items, item);
        }
  add_absent (qd_player_get_pass (self->player), items);
  g_list_store_splice (self->items, 0, g_list_model_get_n_items (G_LIST_MODEL (self->items)),
                       items->pdata, items->len);

  /* A search left over from another file would hide everything. */
  if (g_list_model_get_n_items (G_LIST_MODEL (gtk_list_view_get_model (self->view))) == 0)
    gtk_editable_set_text (self->search, "");
}

GtkWidget *
qd_parameter_list_new (QdPlayer *player)
{
  QdParameterList *self = g_object_new (QD_TYPE_PARAMETER_LIST, "orientation",
                                        GTK_ORIENTATION_VERTICAL, "vexpand", TRUE, NULL);

  self->player = player;
  g_signal_connect_object (player, "pass-changed", G_CALLBACK (on_pass_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (player, "plots-changed", G_CALLBACK (on_plots_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (player, "chart-changed", G_CALLBACK (on_values_changed), self,
                           G_CONNECT_SWAPPED);
  return GTK_WIDGET (self);
}

void
qd_parameter_list_save (QdParameterList *self, QdJson *json)
{
  qd_json_add_string (json, "search", gtk_editable_get_text (self->search));
  qd_json_add_string (json, "radix", radix_names[gtk_drop_down_get_selected (self->radix)]);
}

void
qd_parameter_list_restore (QdParameterList *self, JsonNode *view)
{
  gtk_editable_set_text (self->search, qd_json_get_string (qd_json_get (view, "search"), ""));
  for (guint i = 0; i < G_N_ELEMENTS (radix_names); i++)
    if (g_str_equal (radix_names[i], qd_json_get_string (qd_json_get (view, "radix"), "dec")))
      gtk_drop_down_set_selected (self->radix, i);
}

/* The rows must go while this list can still hear of it. */
static void
qd_parameter_list_dispose (GObject *object)
{
  QdParameterList *self = QD_PARAMETER_LIST (object);

  if (self->view != NULL)
    gtk_list_view_set_model (g_steal_pointer (&self->view), NULL);

  G_OBJECT_CLASS (qd_parameter_list_parent_class)->dispose (object);
}

static void
qd_parameter_list_finalize (GObject *object)
{
  QdParameterList *self = QD_PARAMETER_LIST (object);

  g_strfreev (self->words);
  g_ptr_array_unref (self->rows);

  G_OBJECT_CLASS (qd_parameter_list_parent_class)->finalize (object);
}

static void
qd_parameter_list_class_init (QdParameterListClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = qd_parameter_list_dispose;
  G_OBJECT_CLASS (klass)->finalize = qd_parameter_list_finalize;
}

static GtkWidget *
make_view (QdParameterList *self)
{
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();
  GtkFilterListModel *found;

  self->items = g_list_store_new (QD_TYPE_SERIES_ITEM);
  self->filter = GTK_FILTER (gtk_custom_filter_new (matches, self, NULL));
  found = gtk_filter_list_model_new (G_LIST_MODEL (self->items), self->filter);

  g_signal_connect_swapped (factory, "setup", G_CALLBACK (set_up_row), self);
  g_signal_connect_swapped (factory, "bind", G_CALLBACK (bind_row), self);
  g_signal_connect_swapped (factory, "unbind", G_CALLBACK (unbind_row), self);
  return gtk_list_view_new (GTK_SELECTION_MODEL (gtk_no_selection_new (G_LIST_MODEL (found))),
                            factory);
}

static void
show_if_empty (GListModel *found, guint position, guint removed, guint added, GtkWidget *note)
{
  gtk_widget_set_visible (note, g_list_model_get_n_items (found) == 0);
}

static GtkWidget *
frame_view (GtkListView *view)
{
  GtkWidget *note =
      g_object_new (GTK_TYPE_LABEL, "label", _ ("No parameters found"), "can-target", FALSE,
                    "css-classes", (const char *[]){ "dim-label", NULL }, NULL);
  GtkWidget *overlay = gtk_overlay_new ();

  gtk_overlay_set_child (GTK_OVERLAY (overlay),
                         g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", view, "vexpand", TRUE,
                                       "hscrollbar-policy", GTK_POLICY_NEVER, "min-content-height",
                                       MIN_LIST_HEIGHT, NULL));
  gtk_overlay_add_overlay (GTK_OVERLAY (overlay), note);
  g_signal_connect_object (gtk_list_view_get_model (view), "items-changed",
                           G_CALLBACK (show_if_empty), note, 0);
  return overlay;
}

static void
qd_parameter_list_init (QdParameterList *self)
{
  GtkBox *top = g_object_new (GTK_TYPE_BOX, "spacing", 6, "margin-start", 6, "margin-end", 6,
                              "margin-top", 6, "margin-bottom", 4, NULL);

  self->rows = g_ptr_array_new ();
  self->view = GTK_LIST_VIEW (make_view (self));
  self->search = g_object_new (GTK_TYPE_SEARCH_ENTRY, "name", "search", "placeholder-text",
                               _ ("Name, text or APID"), "hexpand", TRUE, NULL);
  self->radix = GTK_DROP_DOWN (
      gtk_drop_down_new_from_strings ((const char *[]){ _ ("Dec"), _ ("Hex"), _ ("Bin"), NULL }));
  g_object_set (self->radix, "name", "radix", "tooltip-text", _ ("How raw values are shown"), NULL);
  qd_widget_set_accessible_label (self->radix, _ ("How raw values are shown"));
  g_signal_connect_swapped (self->radix, "notify::selected", G_CALLBACK (on_values_changed), self);

  gtk_widget_set_name (GTK_WIDGET (self->view), "parameters");
  qd_widget_set_accessible_label (self->view, _ ("Parameters"));
  qd_widget_set_accessible_label (self->search, _ ("Search the parameters"));
  g_signal_connect_swapped (self->view, "activate", G_CALLBACK (on_activate), self);
  g_signal_connect_swapped (self->search, "search-changed", G_CALLBACK (on_search_changed), self);
  g_signal_connect_swapped (self->search, "activate", G_CALLBACK (on_search_activate), self);

  gtk_box_append (top, GTK_WIDGET (self->search));
  gtk_box_append (top, GTK_WIDGET (self->radix));
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (top));
  gtk_box_append (GTK_BOX (self), frame_view (self->view));
}
