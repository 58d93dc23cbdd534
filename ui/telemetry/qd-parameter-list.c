/* The items and the rows of the parameter list. */

#include "qd-telemetry-views.h"

#include "qd-row-text.h"
#include "qd-telemetry-model.h"

struct _QdSeriesItem
{
  GObject parent_instance;

  QdPlayer *player;
  QdPass *pass;
  const QdSeries *series;
  guint index;
  QdSeries absent; /* stands in for a parameter that the pass does not have */
  char *keywords;  /* case-folded; made by the first search */
};

G_DEFINE_FINAL_TYPE (QdSeriesItem, qd_series_item, G_TYPE_OBJECT)

static void
qd_series_item_finalize (GObject *object)
{
  qd_pass_unref (QD_SERIES_ITEM (object)->pass);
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

guint
qd_series_item_get_index (QdSeriesItem *self, const QdPass *pass)
{
  return self->pass == pass ? self->index : G_MAXUINT;
}

static QdSeriesItem *
add_item (GPtrArray *items, QdPlayer *player, guint index)
{
  QdSeriesItem *item = g_object_new (QD_TYPE_SERIES_ITEM, NULL);

  item->player = player;
  item->pass = g_atomic_rc_box_acquire ((gpointer) qd_player_get_pass (player));
  item->index = index;
  item->series = index != G_MAXUINT ? qd_pass_get_series (item->pass, index) : &item->absent;
  g_ptr_array_add (items, item);
  return item;
}

/* Headers and time codes go after the measurements, and what never came goes last. */
static void
list_items (QdPlayer *player, GtkFilterListModel *found)
{
  const QdPass *pass = qd_player_get_pass (player);
  const GPtrArray *defined = pass->capture->dictionary->parameters;
  GListModel *store = gtk_filter_list_model_get_model (found);
  g_autoptr (GPtrArray) items = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (GHashTable) present = g_hash_table_new (NULL, NULL);

  for (int is_header = FALSE; is_header <= TRUE; is_header++)
    for (guint i = 0; i < pass->series->len; i++)
      if (qd_pass_get_series (pass, i)->is_header == is_header)
        {
          add_item (items, player, i);
          g_hash_table_add (present, (gpointer) qd_pass_get_series (pass, i)->parameter);
        }
  for (guint i = 0; i < defined->len; i++)
    if (!g_hash_table_contains (present, defined->pdata[i])
        && ((const QdParameter *) defined->pdata[i])->type->kind < QD_KIND_ARRAY)
      add_item (items, player, G_MAXUINT)->absent = (QdSeries){ QD_IDLE_APID, defined->pdata[i] };
  g_list_store_splice (G_LIST_STORE (store), 0, g_list_model_get_n_items (store), items->pdata,
                       items->len);

  /* A search left over from another file would hide everything. */
  if (g_list_model_get_n_items (G_LIST_MODEL (found)) == 0)
    g_object_set (qd_player_get_model (player), "search", "", NULL);
}

static gboolean
has_words (gpointer object, gpointer words)
{
  QdSeriesItem *item = object;
  const QdParameter *parameter = item->series->parameter;

  for (char **word = words; *word != NULL; word++)
    {
      if (item->keywords == NULL)
        {
          g_autofree char *text =
              g_strdup_printf ("%u/%s %s", item->series->apid, parameter->name,
                               parameter->description != NULL ? parameter->description : "");

          item->keywords = g_utf8_casefold (text, -1);
        }
      if (strstr (item->keywords, *word) == NULL)
        return FALSE;
    }
  return TRUE;
}

static void
search (QdModel *model, GParamSpec *property, GtkCustomFilter *filter)
{
  const QdTelemetryView *view = qd_model_get_params (model);
  g_autofree char *text = g_utf8_casefold (view->search, -1);

  gtk_custom_filter_set_filter_func (filter, has_words, g_strsplit (text, " ", -1),
                                     (GDestroyNotify) g_strfreev);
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
fill_row (gpointer list_item, QdRowContent *content)
{
  const QdSeriesItem *item = gtk_list_item_get_item (list_item);
  const QdSeries *series = item != NULL ? item->series : NULL;
  const QdTelemetryView *view;
  g_auto (QdReading) reading = { 0 };

  if (series == NULL)
    return;
  view = qd_model_get_params (qd_player_get_model (item->player));
  if (qd_player_get_snapshot (item->player) != NULL)
    reading = qd_snapshot_read (qd_player_get_snapshot (item->player), series, view->radix);
  content->title = g_strdup (series->parameter->name);
  content->note = series->count > 0 ? g_strdup_printf ("APID %u", series->apid) : NULL;
  content->detail =
      reading.value != NULL
          ? g_strdup_printf (_ ("raw %s · %s"), reading.raw,
                             label_age (item->pass, reading.age).text)
          : g_strdup (series->count > 0 ? _ ("not received yet") : _ ("not in this pass"));
  content->tooltip =
      g_strjoin ("\n", content->title, content->detail, series->parameter->description, NULL);
  content->value = g_steal_pointer (&reading.value);
  content->alarm = reading.alarm;
}

static void
show_check (GtkListItem *list_item)
{
  const QdSeriesItem *item = gtk_list_item_get_item (list_item);
  GtkWidget *check = gtk_widget_get_first_child (gtk_list_item_get_child (list_item));

  if (item != NULL)
    g_object_set (check, "active", qd_player_is_plotted (item->player, item->series), NULL);
}

static void
on_toggled (GtkCheckButton *check, GtkListItem *list_item)
{
  QdSeriesItem *item = gtk_list_item_get_item (list_item);

  gtk_widget_activate_action (GTK_WIDGET (check), "replay.plot", "(ub)",
                              qd_series_item_get_index (item, qd_player_get_pass (item->player)),
                              gtk_check_button_get_active (check));
}

static void
on_activate (GtkListView *view, guint position, GListModel *found)
{
  g_autoptr (QdSeriesItem) item = g_list_model_get_item (found, position);

  if (item != NULL)
    gtk_widget_activate_action (GTK_WIDGET (view), "replay.plot", "(ub)", item->index,
                                !qd_player_is_plotted (item->player, item->series));
}

static GdkContentProvider *
on_drag (GtkListItem *list_item)
{
  QdSeriesItem *item = gtk_list_item_get_item (list_item);

  return qd_series_can_be_plotted (item->series)
             ? gdk_content_provider_new_typed (QD_TYPE_SERIES_ITEM, item)
             : NULL;
}

static void
on_drag_begin (GtkListItem *list_item, GdkDrag *drag)
{
  const QdSeriesItem *item = gtk_list_item_get_item (list_item);

  gtk_drag_icon_set_child (GTK_DRAG_ICON (gtk_drag_icon_get_for_drag (drag)),
                           g_object_new (GTK_TYPE_LABEL, "label", item->series->parameter->name,
                                         "css-classes", (const char *[]){ "readout", NULL }, NULL));
}

static void
set_up_row (QdPlayer *player, GtkListItem *item)
{
  GtkBox *box =
      g_object_new (GTK_TYPE_BOX, "spacing", 6, "margin-start", 4, "margin-end", 10, NULL);
  GtkWidget *check = gtk_check_button_new (), *text = qd_row_text_new (fill_row, item);
  GtkDragSource *drag = gtk_drag_source_new ();
  const GCallback redraw = G_CALLBACK (gtk_widget_queue_draw);

  gtk_box_append (box, check);
  gtk_box_append (box, text);
  gtk_widget_add_controller (text, GTK_EVENT_CONTROLLER (drag));
  gtk_list_item_set_child (item, GTK_WIDGET (box));
  g_signal_connect (check, "toggled", G_CALLBACK (on_toggled), item);
  g_signal_connect_swapped (drag, "prepare", G_CALLBACK (on_drag), item);
  g_signal_connect_swapped (drag, "drag-begin", G_CALLBACK (on_drag_begin), item);
  g_signal_connect_object (player, "plots-changed", G_CALLBACK (show_check), item,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (player, "chart-changed", redraw, text, G_CONNECT_SWAPPED);
  g_signal_connect_object (qd_player_get_model (player), "notify::radix", redraw, text,
                           G_CONNECT_SWAPPED);
}

static void
bind_row (GtkListItemFactory *factory, GtkListItem *item)
{
  const QdSeries *series = QD_SERIES_ITEM (gtk_list_item_get_item (item))->series;
  GtkWidget *check = gtk_widget_get_first_child (gtk_list_item_get_child (item));
  g_autofree char *label = g_strdup_printf (_ ("Plot %s"), series->parameter->name);

  qd_row_text_reset (gtk_widget_get_next_sibling (check), series->parameter->name, 1);
  gtk_widget_set_sensitive (check, qd_series_can_be_plotted (series));
  gtk_accessible_update_property (GTK_ACCESSIBLE (check), GTK_ACCESSIBLE_PROPERTY_LABEL, label, -1);
  show_check (item);
}

void
qd_parameter_list_fill (GtkListView *view, GtkFilterListModel *found, QdPlayer *player)
{
  GtkListItemFactory *factory = gtk_list_view_get_factory (view);

  g_signal_connect_swapped (factory, "setup", G_CALLBACK (set_up_row), player);
  g_signal_connect (factory, "bind", G_CALLBACK (bind_row), NULL);
  g_signal_connect (view, "activate", G_CALLBACK (on_activate), found);
  g_signal_connect_object (player, "pass-changed", G_CALLBACK (list_items), found, 0);
  g_signal_connect_object (qd_player_get_model (player), "notify::search", G_CALLBACK (search),
                           gtk_filter_list_model_get_filter (found), 0);
}
