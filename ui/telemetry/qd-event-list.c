#include "qd-telemetry-widgets.h"

#include "qd-row-text.h"

#define WIDTH 264
#define CHARACTERS_PER_LINE 32

/* The rows of the log as a list model: indices into the pass's events, which get an object only
 * while they are shown. */
#define QD_TYPE_EVENT_ROWS (qd_event_rows_get_type ())
G_DECLARE_FINAL_TYPE (QdEventRows, qd_event_rows, QD, EVENT_ROWS, GObject)

struct _QdEventRows
{
  GObject parent_instance;
  GArray *indices;
};

static GType
get_item_type (GListModel *model)
{
  return G_TYPE_OBJECT;
}

static guint
get_n_items (GListModel *model)
{
  return QD_EVENT_ROWS (model)->indices->len;
}

static gpointer
get_item (GListModel *model, guint position)
{
  GObject *item;

  if (position >= get_n_items (model))
    return NULL;
  item = g_object_new (G_TYPE_OBJECT, NULL);
  g_object_set_data (
      item, "index",
      GUINT_TO_POINTER (g_array_index (QD_EVENT_ROWS (model)->indices, guint, position)));
  return item;
}

static void
implement_model (GListModelInterface *interface)
{
  interface->get_item_type = get_item_type;
  interface->get_n_items = get_n_items;
  interface->get_item = get_item;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (QdEventRows,
                               qd_event_rows,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, implement_model))

static void
qd_event_rows_finalize (GObject *object)
{
  g_array_unref (QD_EVENT_ROWS (object)->indices);
  G_OBJECT_CLASS (qd_event_rows_parent_class)->finalize (object);
}

static void
qd_event_rows_class_init (QdEventRowsClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = qd_event_rows_finalize;
}

static void
qd_event_rows_init (QdEventRows *self)
{
  self->indices = g_array_new (FALSE, FALSE, sizeof (guint));
}

struct _QdEventList
{
  GtkBox parent_instance;
  QdPlayer *player;
  QdEventRows *model;
  GtkListView *view;
  GtkLabel *note;
  GtkWidget *acknowledge_all;
  GPtrArray *rows; /* those that show an event */
};

/* The widgets of one list item. */
typedef struct
{
  QdEventList *list;
  GtkListItem *item;
  guint index;
  GtkImage *icon;
  GtkWidget *text, *acknowledge;
} Row;

G_DEFINE_FINAL_TYPE (QdEventList, qd_event_list, GTK_TYPE_BOX)

static const QdEvent *
get_event (QdEventList *self, guint index)
{
  return &g_array_index (qd_player_get_pass (self->player)->events, QdEvent, index);
}

static double
get_time (QdEventList *self, guint index)
{
  return qd_pass_get_position (qd_player_get_pass (self->player), get_event (self, index)->moment);
}

static void
show_summary (QdEventList *self)
{
  const guint64 n_unlogged = qd_player_get_pass (self->player)->n_unlogged_events;
  g_autofree char *more = g_strdup_printf (_ ("The log is full. Events left out: %s"),
                                           qd_label_count (n_unlogged).text);

  gtk_label_set_text (self->note,
                      n_unlogged > 0 ? more : _ ("No faults, and no violations to acknowledge."));
  gtk_widget_set_visible (GTK_WIDGET (self->note),
                          n_unlogged > 0 || self->model->indices->len == 0);
  gtk_widget_set_sensitive (self->acknowledge_all, qd_player_count_violations (self->player) > 0);
}

/* Announces only the stretch that changed, so that the view keeps its place. */
static void
list_events (QdEventList *self, gboolean is_same_pass)
{
  g_autoptr (GArray) old = self->model->indices;
  GArray *new = self->model->indices = g_array_new (FALSE, FALSE, sizeof (guint));
  guint before = 0, after = 0;

  for (guint i = 0; i < qd_player_get_pass (self->player)->events->len; i++)
    if (!qd_player_is_acknowledged (self->player, i))
      g_array_append_val (new, i);
  while (is_same_pass
         && before < new->len &&g_array_index (old, guint, before)
                == g_array_index (new, guint, before))
    before++;
  while (is_same_pass
         && before + after < new->len &&g_array_index (old, guint, old->len - 1 - after)
                == g_array_index (new, guint, new->len - 1 - after))
    after++;
  g_list_model_items_changed (G_LIST_MODEL (self->model), before, old->len - before - after,
                              new->len - before - after);
  show_summary (self);
}

static void
on_pass_changed (QdEventList *self)
{
  list_events (self, FALSE);
}

static void
on_acknowledged (QdEventList *self)
{
  list_events (self, TRUE);
}

/* What the replay has not reached yet is dimmed. */
static void
show_reach (gpointer data, gpointer unused)
{
  const Row *row = data;

  gtk_widget_set_opacity (
      gtk_list_item_get_child (row->item),
      get_time (row->list, row->index) <= qd_player_get_position (row->list->player) ? 1 : 0.62);
}

static void
on_values_changed (QdEventList *self)
{
  g_ptr_array_foreach (self->rows, show_reach, NULL);
}

static void
on_activate (QdEventList *self, guint position)
{
  qd_player_go_to_event (self->player, g_array_index (self->model->indices, guint, position));
}

static void
on_acknowledge (Row *row)
{
  qd_player_acknowledge (row->list->player, row->index, 1);
}

static void
on_acknowledge_all (QdEventList *self)
{
  qd_player_acknowledge (self->player, 0, qd_player_get_pass (self->player)->events->len);
}

static void
fill_row (gpointer data, QdRowContent *content)
{
  const Row *row = data;
  const QdPass *pass = qd_player_get_pass (row->list->player);
  const QdEvent *event = get_event (row->list, row->index);

  content->title = qd_event_describe (event);
  content->note = g_strdup_printf (
      _ ("%s · byte %s"), qd_pass_label_time (pass, get_time (row->list, row->index), FALSE).text,
      qd_label_count (event->file_offset).text);
  content->tooltip = g_strjoin ("\n", content->title, content->note, NULL);
}

static void
set_up_row (QdEventList *self, GtkListItem *item)
{
  GtkBox *box =
      g_object_new (GTK_TYPE_BOX, "spacing", 8, "margin-top", 4, "margin-bottom", 4, NULL);
  Row *row = g_new0 (Row, 1);

  *row = (Row){ self, item,
                .icon = g_object_new (GTK_TYPE_IMAGE, "accessible-role",
                                      GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL),
                .text = qd_row_text_new (fill_row, row) };
  gtk_box_append (box, GTK_WIDGET (row->icon));
  gtk_box_append (box, row->text);
  g_object_set_data_full (G_OBJECT (item), "row", row, g_free);
  gtk_list_item_set_child (item, GTK_WIDGET (box));
}

/* Most rows never need the button. */
static void
offer_acknowledgement (Row *row, gboolean is_offered)
{
  if (row->acknowledge == NULL && is_offered)
    {
      row->acknowledge = qd_icon_button_new (GTK_TYPE_BUTTON, "acknowledge",
                                             "object-select-symbolic", _ ("Acknowledge"));
      g_signal_connect_swapped (row->acknowledge, "clicked", G_CALLBACK (on_acknowledge), row);
      gtk_box_append (GTK_BOX (gtk_list_item_get_child (row->item)), row->acknowledge);
    }
  if (row->acknowledge != NULL)
    gtk_widget_set_visible (row->acknowledge, is_offered);
}

static void
bind_row (QdEventList *self, GtkListItem *item)
{
  const guint index = GPOINTER_TO_UINT (g_object_get_data (gtk_list_item_get_item (item), "index"));
  const QdEvent *event = get_event (self, index);
  const gboolean is_violation = event->kind == QD_EVENT_VIOLATION,
                 is_grave = event->level >= QD_ALARM_DISTRESS;
  g_autofree char *text = qd_event_describe (event);
  Row *row = g_object_get_data (G_OBJECT (item), "row");

  row->index = index;
  qd_row_text_reset (row->text, text,
                     is_violation || g_utf8_strlen (text, -1) > CHARACTERS_PER_LINE ? 2 : 1);
  gtk_image_set_from_icon_name (row->icon, !is_violation ? "network-offline-symbolic"
                                           : is_grave    ? "dialog-error-symbolic"
                                                         : "dialog-warning-symbolic");
  gtk_widget_set_css_classes (GTK_WIDGET (row->icon), (const char *[]){ !is_violation ? NULL
                                                                        : is_grave    ? "error"
                                                                                      : "warning",
                                                                        NULL });
  offer_acknowledgement (row, is_violation);
  show_reach (row, NULL);
  g_ptr_array_add (self->rows, row);
}

static void
unbind_row (QdEventList *self, GtkListItem *item)
{
  g_ptr_array_remove_fast (self->rows, g_object_get_data (G_OBJECT (item), "row"));
}

GtkWidget *
qd_event_list_new (QdPlayer *player)
{
  QdEventList *self = g_object_new (QD_TYPE_EVENT_LIST, "orientation", GTK_ORIENTATION_VERTICAL,
                                    "width-request", WIDTH, "hexpand", FALSE, NULL);

  self->player = player;
  g_signal_connect_object (player, "pass-changed", G_CALLBACK (on_pass_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (player, "acknowledged", G_CALLBACK (on_acknowledged), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (player, "values-changed", G_CALLBACK (on_values_changed), self,
                           G_CONNECT_SWAPPED);
  return GTK_WIDGET (self);
}

/* The rows must go while this list can still hear of it. */
static void
qd_event_list_dispose (GObject *object)
{
  QdEventList *self = QD_EVENT_LIST (object);

  if (self->view != NULL)
    gtk_list_view_set_model (g_steal_pointer (&self->view), NULL);
  G_OBJECT_CLASS (qd_event_list_parent_class)->dispose (object);
}

static void
qd_event_list_finalize (GObject *object)
{
  g_ptr_array_unref (QD_EVENT_LIST (object)->rows);
  G_OBJECT_CLASS (qd_event_list_parent_class)->finalize (object);
}

static void
qd_event_list_class_init (QdEventListClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = qd_event_list_dispose;
  G_OBJECT_CLASS (klass)->finalize = qd_event_list_finalize;
}

static GtkWidget *
make_heading (QdEventList *self)
{
  GtkBox *box =
      g_object_new (GTK_TYPE_BOX, "margin-start", 14, "margin-end", 6, "margin-top", 6, NULL);

  self->acknowledge_all = g_object_new (GTK_TYPE_BUTTON, "name", "acknowledge-all", "label",
                                        _ ("Acknowledge All"), NULL);
  gtk_widget_add_css_class (self->acknowledge_all, "flat");
  gtk_widget_add_css_class (self->acknowledge_all, "caption");
  g_signal_connect_swapped (self->acknowledge_all, "clicked", G_CALLBACK (on_acknowledge_all),
                            self);
  gtk_box_append (box,
                  g_object_new (GTK_TYPE_LABEL, "label", _ ("Events"), "xalign", 0.0, "hexpand",
                                TRUE, "css-classes", (const char *[]){ "heading", NULL }, NULL));
  gtk_box_append (box, self->acknowledge_all);
  return GTK_WIDGET (box);
}

static void
qd_event_list_init (QdEventList *self)
{
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();

  self->rows = g_ptr_array_new ();
  self->model = g_object_new (QD_TYPE_EVENT_ROWS, NULL);
  g_signal_connect_swapped (factory, "setup", G_CALLBACK (set_up_row), self);
  g_signal_connect_swapped (factory, "bind", G_CALLBACK (bind_row), self);
  g_signal_connect_swapped (factory, "unbind", G_CALLBACK (unbind_row), self);
  self->view = GTK_LIST_VIEW (gtk_list_view_new (
      GTK_SELECTION_MODEL (gtk_no_selection_new (G_LIST_MODEL (self->model))), factory));
  g_object_set (self->view, "name", "events", "single-click-activate", TRUE, NULL);
  gtk_widget_add_css_class (GTK_WIDGET (self->view), "navigation-sidebar");
  qd_widget_set_accessible_label (self->view, _ ("Faults and limit violations"));
  g_signal_connect_swapped (self->view, "activate", G_CALLBACK (on_activate), self);

  self->note = g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "wrap", TRUE, "max-width-chars", 1,
                             "margin-start", 14, "margin-end", 14, "css-classes",
                             (const char *[]){ "caption", "dim-label", NULL }, NULL);
  gtk_box_append (GTK_BOX (self), make_heading (self));
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->note));
  gtk_box_append (GTK_BOX (self),
                  g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", self->view, "vexpand", TRUE,
                                "hscrollbar-policy", GTK_POLICY_NEVER, NULL));
}
