/* What a workspace keeps of the playback. */

#include "qd-player.h"

/* Not by its index, which changes with the dictionary and the settings. */
static char *
name_violation (const QdEvent *event)
{
  return g_strdup_printf ("%u/%s@%" G_GUINT64_FORMAT ":%" G_GUINT64_FORMAT, event->source,
                          event->parameter->name, event->file_offset, event->moment.index);
}

void
qd_player_save (QdPlayer *self, QdJson *json)
{
  const GArray *events = qd_player_get_pass (self)->events;
  gboolean is_playing, is_looping;
  guint speed;

  g_object_get (self, "playing", &is_playing, "looping", &is_looping, "speed", &speed, NULL);
  qd_json_add_double (json, "position", qd_player_get_position (self));
  qd_json_add_double (json, "span", qd_player_get_span (self));
  qd_json_add_boolean (json, "playing", is_playing);
  qd_json_add_boolean (json, "looping", is_looping);
  qd_json_add_double (json, "speed", qd_player_speeds[speed]);
  qd_json_add_boolean (json, "has_plots", qd_player_get_plots (self)->count > 0);

  qd_json_begin_array (json, "acknowledged");
  for (guint i = 0; i < events->len; i++)
    if (qd_player_is_acknowledged (self, i))
      {
        g_autofree char *name = name_violation (&g_array_index (events, QdEvent, i));

        qd_json_add_string (json, NULL, name);
      }
  qd_json_end_array (json);
}

static void
restore_acknowledged (QdPlayer *self, JsonNode *list)
{
  const GArray *events = qd_player_get_pass (self)->events;
  g_autoptr (GHashTable) names = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GArray) indices = g_array_new (FALSE, FALSE, sizeof (guint));

  for (guint i = 0; i < qd_json_get_length (list); i++)
    g_hash_table_add (names, (gpointer) qd_json_get_string (qd_json_get_item (list, i), ""));

  for (guint i = 0; i < events->len; i++)
    {
      const QdEvent *event = &g_array_index (events, QdEvent, i);
      g_autofree char *name = event->kind == QD_EVENT_VIOLATION ? name_violation (event) : NULL;

      if (name != NULL && g_hash_table_contains (names, name))
        g_array_append_val (indices, i);
    }
  qd_player_acknowledge_each (self, indices);
}

void
qd_player_restore (QdPlayer *self, JsonNode *view)
{
  const QdPass *pass = qd_player_get_pass (self);
  const double position =
      qd_json_get_number (qd_json_get (view, "position"), qd_player_get_position (self));
  const double speed = qd_json_get_number (qd_json_get (view, "speed"), 0);

  if (qd_json_get_number (qd_json_get (view, "has_plots"), 1) == 0)
    qd_player_set_plots (self, "");
  for (guint i = 0; i < QD_N_SPEEDS; i++)
    if (fabs (speed / qd_player_speeds[i] - 1) < 1e-6)
      g_object_set (self, "speed", i, NULL);
  g_object_set (self, "playing", qd_json_get_number (qd_json_get (view, "playing"), 1) != 0,
                "looping", qd_json_get_number (qd_json_get (view, "looping"), 1) != 0, NULL);

  qd_player_set_span (self,
                      qd_json_get_number (qd_json_get (view, "span"), qd_player_get_span (self)));
  qd_player_seek (self, CLAMP (position, pass->start, pass->end));
  restore_acknowledged (self, qd_json_get (view, "acknowledged"));
  qd_player_yield_to_measurements (self);
}
