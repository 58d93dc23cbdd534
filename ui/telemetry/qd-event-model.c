#include "qd-event-model.h"

struct _QdEventModel
{
  GObject parent_instance;

  QdPass *pass;
  GArray *listed; /* rising indices among the pass's events */
};

static GType
get_item_type (GListModel *list)
{
  return G_TYPE_OBJECT;
}

static guint
get_n_items (GListModel *list)
{
  return ((QdEventModel *) list)->listed->len;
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

G_DEFINE_FINAL_TYPE_WITH_CODE (QdEventModel,
                               qd_event_model,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, list_model_init))

const QdEvent *
qd_event_model_get_event (QdEventModel *self, guint position)
{
  if (position >= self->listed->len)
    return NULL;
  return &g_array_index (self->pass->events, QdEvent,
                         g_array_index (self->listed, guint, position));
}

/* For workspaces, since an event's index changes with the dictionary and the settings. */
static char *
name_violation (const QdEvent *event)
{
  return g_strdup_printf ("%u/%s@%" G_GUINT64_FORMAT ":%" G_GUINT64_FORMAT, event->source,
                          event->parameter->name, event->file_offset, event->moment.index);
}

/* Lists the faults, and the violations whose names are not among @acknowledged. NULL stands for all
 * names. */
static void
list_events (QdEventModel *self, GHashTable *acknowledged)
{
  const guint n_removed = self->listed->len;

  g_array_set_size (self->listed, 0);
  for (guint i = 0; self->pass != NULL && i < self->pass->events->len; i++)
    {
      const QdEvent *event = &g_array_index (self->pass->events, QdEvent, i);
      g_autofree char *name = event->kind == QD_EVENT_VIOLATION ? name_violation (event) : NULL;

      if (name == NULL || (acknowledged != NULL && !g_hash_table_contains (acknowledged, name)))
        g_array_append_val (self->listed, i);
    }
  g_list_model_items_changed (G_LIST_MODEL (self), 0, n_removed, self->listed->len);
  g_object_notify (G_OBJECT (self), "violations");
}

void
qd_event_model_set_pass (QdEventModel *self, QdPass *pass)
{
  g_autoptr (QdPass) old = self->pass;

  self->pass = g_atomic_rc_box_acquire (pass);
  if (old == NULL || old->capture != pass->capture || old->events->len != pass->events->len
      || !qd_pass_equal (old, pass))
    qd_event_model_restore (self, NULL);
}

static void
acknowledge (GSimpleAction *action, GVariant *index, gpointer data)
{
  QdEventModel *self = data;

  if (index == NULL)
    list_events (self, NULL);
  for (guint i = 0; index != NULL && i < self->listed->len; i++)
    if (g_array_index (self->listed, guint, i) == g_variant_get_uint32 (index)
        && qd_event_model_get_event (self, i)->kind == QD_EVENT_VIOLATION)
      {
        g_array_remove_index (self->listed, i);
        g_list_model_items_changed (G_LIST_MODEL (self), i, 1, 0);
        g_object_notify (G_OBJECT (self), "violations");
      }
}

void
qd_event_model_add_actions (QdEventModel *self, GActionMap *map)
{
  static const GActionEntry entries[] = { { "acknowledge", acknowledge, "u" },
                                          { "acknowledge-all", acknowledge } };

  g_action_map_add_action_entries (map, entries, G_N_ELEMENTS (entries), self);
  g_object_bind_property (self, "violations", g_action_map_lookup_action (map, "acknowledge-all"),
                          "enabled", G_BINDING_SYNC_CREATE);
}

void
qd_event_model_save (QdEventModel *self, QdJson *json)
{
  qd_json_begin_array (json, "acknowledged");
  for (guint i = 0, position = 0; i < self->pass->events->len; i++)
    {
      const QdEvent *event = &g_array_index (self->pass->events, QdEvent, i);
      g_autofree char *name = NULL;

      if (event == qd_event_model_get_event (self, position))
        position++;
      else
        qd_json_add_string (json, NULL, name = name_violation (event));
    }
  qd_json_end_array (json);
}

void
qd_event_model_restore (QdEventModel *self, JsonNode *view)
{
  JsonNode *list = qd_json_get (view, "acknowledged");
  g_autoptr (GHashTable) names = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < qd_json_get_length (list); i++)
    g_hash_table_add (names, (gpointer) qd_json_get_string (qd_json_get_item (list, i), ""));
  list_events (self, names);
}

static void
qd_event_model_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  QdEventModel *self = QD_EVENT_MODEL (object);
  guint count = 0;

  for (guint i = 0; i < self->listed->len; i++)
    count += qd_event_model_get_event (self, i)->kind == QD_EVENT_VIOLATION;
  g_value_set_uint (value, count);
}

static void
qd_event_model_finalize (GObject *object)
{
  g_clear_pointer (&QD_EVENT_MODEL (object)->pass, qd_pass_unref);
  g_array_unref (QD_EVENT_MODEL (object)->listed);

  G_OBJECT_CLASS (qd_event_model_parent_class)->finalize (object);
}

static void
qd_event_model_class_init (QdEventModelClass *klass)
{
  G_OBJECT_CLASS (klass)->get_property = qd_event_model_get_property;
  G_OBJECT_CLASS (klass)->finalize = qd_event_model_finalize;
  g_object_class_install_property (
      G_OBJECT_CLASS (klass), 1,
      g_param_spec_uint ("violations", NULL, NULL, 0, G_MAXUINT, 0, G_PARAM_READABLE));
}

static void
qd_event_model_init (QdEventModel *self)
{
  self->listed = g_array_new (FALSE, FALSE, sizeof (guint));
}
