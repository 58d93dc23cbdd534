#include "qd-player.h"

#define FRAME_MS 33
#define VALUES_MS 140

/* At first, the plots take about this long to scroll by. */
#define SCROLL_SECONDS 40
#define MAX_ZOOM 1e4

#define FLAT_OUT (QD_N_SPEEDS - 1)

static const double speeds[QD_N_SPEEDS] = {
  0.1, 1, 3, 10, 30, 100, 300, 1e3, 1e4, [FLAT_OUT] = 1e30
};

struct _QdPlayer
{
  GObject parent_instance;

  QdPass *pass;
  QdReplay *replay;
  GPtrArray *plotted;
  double span;
  guint speed;
  gboolean is_playing, is_looping, has_failed;

  guint tick_id; /* while the pane is shown */
  QdStripChart *chart;
  gboolean chart_is_stale;
  QdReplayStatus charted, announced;
  double announced_ms;
};

enum
{
  PROP_PLAYING = 1,
  PROP_LOOPING,
  PROP_SPEED,
  N_PROPS
};

enum
{
  PASS_CHANGED,
  PLOTS_CHANGED,
  CHART_CHANGED,
  VALUES_CHANGED,
  FAILED,
  N_SIGNALS
};

static GParamSpec *properties[N_PROPS];
static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE (QdPlayer, qd_player, G_TYPE_OBJECT)

static void
apply_speed (QdPlayer *self)
{
  if (self->replay != NULL)
    qd_replay_set_speed (self->replay,
                         self->is_playing && self->tick_id != 0 ? speeds[self->speed] : 0);
}

static void
set_playing (QdPlayer *self, gboolean is_playing)
{
  if (self->is_playing == is_playing)
    return;

  if (is_playing && self->pass != NULL && qd_player_get_position (self) >= self->pass->end)
    qd_player_seek (self, self->pass->start);
  self->is_playing = is_playing;
  apply_speed (self);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_PLAYING]);
}

static void
set_speed (QdPlayer *self, guint speed)
{
  if (self->speed == speed)
    return;

  self->speed = speed;
  apply_speed (self);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_SPEED]);
}

static gboolean
has_moved (const QdReplayStatus *status, const QdReplayStatus *since)
{
  return status->serial != since->serial || status->position != since->position;
}

static void
publish (QdPlayer *self, const QdReplayStatus *status)
{
  if (self->chart_is_stale || has_moved (status, &self->charted))
    {
      g_clear_pointer (&self->chart, qd_strip_chart_free);
      self->chart = qd_replay_make_chart (self->replay, self->plotted);
      self->chart_is_stale = FALSE;
      self->charted = *status;
      g_signal_emit (self, signals[CHART_CHANGED], 0);
    }
  if (has_moved (status, &self->announced) && qd_now_ms () - self->announced_ms >= VALUES_MS)
    {
      self->announced = *status;
      self->announced_ms = qd_now_ms ();
      g_signal_emit (self, signals[VALUES_CHANGED], 0);
    }
}

static gboolean
tick (gpointer data)
{
  QdPlayer *self = data;
  QdReplayStatus status;

  if (self->replay == NULL || self->has_failed)
    return G_SOURCE_CONTINUE;

  status = qd_replay_get_status (self->replay);
  if (status.error != NULL)
    {
      self->has_failed = TRUE;
      set_playing (self, FALSE);
      g_signal_emit (self, signals[FAILED], 0, status.error->message);
    }
  if (status.error != NULL || status.is_seeking)
    return G_SOURCE_CONTINUE;

  publish (self, &status);
  if (self->is_playing && status.position >= self->pass->end)
    {
      if (self->is_looping && self->speed != FLAT_OUT)
        qd_player_seek (self, self->pass->start);
      else
        set_playing (self, FALSE);
    }
  return G_SOURCE_CONTINUE;
}

static guint
choose_speed (double span)
{
  guint speed = 1;

  while (speed + 1 < FLAT_OUT && sqrt (speeds[speed] * speeds[speed + 1]) < span / SCROLL_SECONDS)
    speed++;
  return speed;
}

/* The series of @pass that have the names of those plotted now. */
static GPtrArray *
carry_plots_over (QdPlayer *self, const QdPass *pass)
{
  g_autofree char *list = qd_player_list_plots (self);
  g_auto (GStrv) names = g_strsplit (list, ",", -1);
  GPtrArray *plotted = g_ptr_array_new ();

  for (guint i = 0; names[i] != NULL; i++)
    {
      const QdSeries *series = qd_pass_find_series (pass, names[i], NULL);

      if (series != NULL)
        g_ptr_array_add (plotted, (gpointer) series);
    }
  return plotted;
}

void
qd_player_set_pass (QdPlayer *self, QdPass *pass, const QdTarget *target, gboolean is_new_file)
{
  g_autoptr (QdPass) old = self->pass;
  GPtrArray *old_plots = self->plotted;
  const gboolean carries_on =
      !is_new_file && old != NULL && old->start == pass->start && old->end == pass->end;
  const double span = carries_on ? self->span : qd_replay_suggest_span (pass);
  const double position = carries_on ? qd_player_get_position (self) : pass->start + span;

  self->plotted =
      carries_on ? carry_plots_over (self, pass) : qd_pass_suggest_series (pass, QD_USUAL_STRIPS);
  g_ptr_array_unref (old_plots);
  self->pass = g_atomic_rc_box_acquire (pass);
  self->span = span;
  self->has_failed = FALSE;
  self->charted.position = self->announced.position = NAN;
  g_clear_pointer (&self->chart, qd_strip_chart_free);
  g_clear_pointer (&self->replay, qd_replay_free);
  self->replay = qd_replay_new (pass, target, position, span);

  g_signal_emit (self, signals[PASS_CHANGED], 0);
  g_signal_emit (self, signals[PLOTS_CHANGED], 0);
  if (!carries_on)
    {
      set_speed (self, choose_speed (span));
      set_playing (self, TRUE);
    }
  apply_speed (self);
}

void
qd_player_set_shown (QdPlayer *self, gboolean is_shown)
{
  g_clear_handle_id (&self->tick_id, g_source_remove);
  /* Below drawing, so that slow frames never starve the rest of the window. */
  if (is_shown)
    self->tick_id = g_timeout_add_full (G_PRIORITY_DEFAULT_IDLE, FRAME_MS, tick, self, NULL);
  apply_speed (self);
}

const QdPass *
qd_player_get_pass (QdPlayer *self)
{
  return self->pass;
}

QdReplay *
qd_player_get_replay (QdPlayer *self)
{
  return self->replay;
}

const QdStripChart *
qd_player_get_chart (QdPlayer *self)
{
  return self->chart;
}

double
qd_player_get_position (QdPlayer *self)
{
  return self->replay != NULL ? qd_replay_get_status (self->replay).position : 0;
}

void
qd_player_seek (QdPlayer *self, double position)
{
  if (self->replay != NULL)
    qd_replay_seek (self->replay, position);
}

static void
set_span (QdPlayer *self, double span)
{
  const double longest = qd_replay_get_max_span (self->pass);

  self->span = CLAMP (span, longest / MAX_ZOOM, longest);
  qd_replay_set_span (self->replay, self->span);
}

void
qd_player_zoom (QdPlayer *self, double factor)
{
  if (self->pass != NULL)
    set_span (self, self->span / factor);
}

void
qd_player_fit (QdPlayer *self)
{
  if (self->pass != NULL)
    set_span (self, qd_replay_suggest_span (self->pass));
}

QdLabel
qd_player_label_speed (QdPlayer *self, guint index)
{
  const gboolean counts_packets = self->pass != NULL && self->pass->time_base == QD_TIME_PACKETS;
  QdLabel label;

  if (index == FLAT_OUT)
    g_strlcpy (label.text, _ ("Flat out"), sizeof label.text);
  else
    g_snprintf (label.text, sizeof label.text, counts_packets ? _ ("%s pkt/s") : _ ("%s×"),
                qd_label_number (speeds[index], 5).text);
  return label;
}

gboolean
qd_player_is_plotted (QdPlayer *self, const QdSeries *series)
{
  return g_ptr_array_find (self->plotted, series, NULL);
}

void
qd_player_set_plotted (QdPlayer *self, const QdSeries *series, gboolean is_plotted)
{
  if (is_plotted == qd_player_is_plotted (self, series)
      || !qd_parameter_type_is_numeric (series->parameter->type))
    return;

  if (is_plotted)
    g_ptr_array_add (self->plotted, (gpointer) series);
  else
    g_ptr_array_remove (self->plotted, (gpointer) series);
  if (self->plotted->len > QD_MAX_STRIPS)
    g_ptr_array_remove_index (self->plotted, 0);

  self->chart_is_stale = TRUE;
  g_signal_emit (self, signals[PLOTS_CHANGED], 0);
}

char *
qd_player_list_plots (QdPlayer *self)
{
  GString *list = g_string_new (NULL);

  for (guint i = 0; i < self->plotted->len; i++)
    {
      const QdSeries *series = self->plotted->pdata[i];

      g_string_append_printf (list, "%s%u/%s", i > 0 ? "," : "", series->apid,
                              series->parameter->name);
    }
  return g_string_free (list, FALSE);
}

QdPlayer *
qd_player_new (void)
{
  return g_object_new (QD_TYPE_PLAYER, NULL);
}

static void
qd_player_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  QdPlayer *self = QD_PLAYER (object);

  if (id == PROP_SPEED)
    g_value_set_uint (value, self->speed);
  else
    g_value_set_boolean (value, id == PROP_PLAYING ? self->is_playing : self->is_looping);
}

static void
qd_player_set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  QdPlayer *self = QD_PLAYER (object);

  if (id == PROP_SPEED)
    set_speed (self, g_value_get_uint (value));
  else if (id == PROP_PLAYING)
    set_playing (self, g_value_get_boolean (value));
  else
    self->is_looping = g_value_get_boolean (value);
}

static void
qd_player_finalize (GObject *object)
{
  QdPlayer *self = QD_PLAYER (object);

  g_clear_handle_id (&self->tick_id, g_source_remove);
  g_clear_pointer (&self->chart, qd_strip_chart_free);
  g_clear_pointer (&self->replay, qd_replay_free);
  g_clear_pointer (&self->pass, qd_pass_unref);
  g_ptr_array_unref (self->plotted);

  G_OBJECT_CLASS (qd_player_parent_class)->finalize (object);
}

static guint
add_signal (const char *name)
{
  return g_signal_new (name, QD_TYPE_PLAYER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                       0);
}

static void
qd_player_class_init (QdPlayerClass *klass)
{
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->get_property = qd_player_get_property;
  object_class->set_property = qd_player_set_property;
  object_class->finalize = qd_player_finalize;

  properties[PROP_PLAYING] =
      g_param_spec_boolean ("playing", NULL, NULL, FALSE, flags | G_PARAM_EXPLICIT_NOTIFY);
  properties[PROP_LOOPING] = g_param_spec_boolean ("looping", NULL, NULL, TRUE, flags);
  properties[PROP_SPEED] =
      g_param_spec_uint ("speed", NULL, NULL, 0, FLAT_OUT, 0, flags | G_PARAM_EXPLICIT_NOTIFY);
  g_object_class_install_properties (object_class, N_PROPS, properties);

  signals[PASS_CHANGED] = add_signal ("pass-changed");
  signals[PLOTS_CHANGED] = add_signal ("plots-changed");
  signals[CHART_CHANGED] = add_signal ("chart-changed");
  signals[VALUES_CHANGED] = add_signal ("values-changed");
  signals[FAILED] = g_signal_new ("failed", QD_TYPE_PLAYER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                  G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void
qd_player_init (QdPlayer *self)
{
  self->plotted = g_ptr_array_new ();
  self->is_looping = TRUE;
}
