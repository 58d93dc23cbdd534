/* The rows of the event log. */

#include "qd-telemetry-views.h"

#include "qd-row-text.h"

#define CHARACTERS_PER_LINE 32

/* The widgets of one list item, and what they show. */
typedef struct
{
  GtkListItem *item;
  QdEventModel *events;
  QdPlayer *player;
  GtkWidget *icon, *text, *acknowledge;
} Row;

/* NULL while the row is not in use. */
static const QdEvent *
get_event (const Row *row)
{
  return qd_event_model_get_event (row->events, gtk_list_item_get_position (row->item));
}

static void
fill_row (gpointer data, QdRowContent *content)
{
  const QdPass *pass = qd_player_get_pass (((Row *) data)->player);
  const QdEvent *event = get_event (data);

  if (event == NULL)
    return;
  content->title = qd_event_describe (event);
  content->note = g_strdup_printf (
      _ ("%s · byte %s"),
      qd_pass_label_time (pass, qd_pass_get_position (pass, event->moment), FALSE).text,
      qd_label_count (event->file_offset).text);
  content->tooltip = g_strjoin ("\n", content->title, content->note, NULL);
}

/* What the replay has not reached yet is dimmed. */
static void
show_whether_reached (QdPlayer *player, GtkListItem *item)
{
  const QdEvent *event = get_event (g_object_get_data (G_OBJECT (item), "row"));
  const gboolean is_ahead = event != NULL
                            && qd_pass_get_position (qd_player_get_pass (player), event->moment)
                                   > qd_player_get_position (player);

  gtk_widget_set_opacity (gtk_list_item_get_child (item), is_ahead ? 0.62 : 1);
}

static void
set_up_row (GtkListItemFactory *factory, GtkListItem *item, const Row *models)
{
  GtkBox *box =
      g_object_new (GTK_TYPE_BOX, "spacing", 8, "margin-top", 4, "margin-bottom", 4, NULL);
  Row *row = g_memdup2 (models, sizeof *row);

  row->item = item;
  row->icon =
      g_object_new (GTK_TYPE_IMAGE, "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);
  row->text = qd_row_text_new (fill_row, row);
  gtk_box_append (box, row->icon);
  gtk_box_append (box, row->text);
  g_object_set_data_full (G_OBJECT (item), "row", row, g_free);
  gtk_list_item_set_child (item, GTK_WIDGET (box));
  g_signal_connect_object (row->player, "counts-changed", G_CALLBACK (show_whether_reached), item,
                           0);
}

static void
bind_row (GtkListItemFactory *factory, GtkListItem *item)
{
  Row *row = g_object_get_data (G_OBJECT (item), "row");
  const QdEvent *event = get_event (row);
  const guint index = event - (const QdEvent *) qd_player_get_pass (row->player)->events->data;
  const gboolean is_violation = event->kind == QD_EVENT_VIOLATION;
  const char *severity = event->level >= QD_ALARM_DISTRESS ? "error" : "warning";
  g_autofree char *icon = g_strdup_printf ("dialog-%s-symbolic", severity);
  g_autofree char *text = qd_event_describe (event);

  qd_row_text_reset (row->text, text,
                     is_violation || g_utf8_strlen (text, -1) > CHARACTERS_PER_LINE ? 2 : 1);
  g_object_set (row->icon, "icon-name", is_violation ? icon : "network-offline-symbolic",
                "css-classes", (const char *[]){ is_violation ? severity : NULL, NULL }, NULL);
  /* Most rows never need the button. */
  if (row->acknowledge == NULL && is_violation)
    {
      row->acknowledge = g_object_new (GTK_TYPE_BUTTON, "name", "acknowledge", "icon-name",
                                       "object-select-symbolic", "tooltip-text", _ ("Acknowledge"),
                                       "has-frame", FALSE, "valign", GTK_ALIGN_CENTER, NULL);
      gtk_accessible_update_property (GTK_ACCESSIBLE (row->acknowledge),
                                      GTK_ACCESSIBLE_PROPERTY_LABEL, _ ("Acknowledge"), -1);
      gtk_box_append (GTK_BOX (gtk_list_item_get_child (item)), row->acknowledge);
    }
  if (row->acknowledge != NULL)
    g_object_set (row->acknowledge, "visible", is_violation, "action-target",
                  g_variant_new_uint32 (index), "action-name", "replay.acknowledge", NULL);
  show_whether_reached (row->player, item);
}

static void
on_activate (GtkWidget *view, guint position, const Row *models)
{
  const QdEvent *first = (const QdEvent *) qd_player_get_pass (models->player)->events->data;

  gtk_widget_activate_action (
      view, "replay.go-to-event", "u",
      (guint) (qd_event_model_get_event (models->events, position) - first));
}

void
qd_event_list_fill (GtkListView *view, QdEventModel *events, QdPlayer *player)
{
  GtkListItemFactory *factory = gtk_list_view_get_factory (view);
  Row *models = g_memdup2 (&(Row){ NULL, events, player }, sizeof *models);

  g_object_set_data_full (G_OBJECT (view), "models", models, g_free);
  g_signal_connect (factory, "setup", G_CALLBACK (set_up_row), models);
  g_signal_connect (factory, "bind", G_CALLBACK (bind_row), NULL);
  g_signal_connect (view, "activate", G_CALLBACK (on_activate), models);
}
