#include "qd-flow-time-bar.h"

#include "qd-flow.h"

/* A short series plays more slowly, so as to last this long. */
#define SHORTEST_RUN_S 10.0
#define MIN_STEPS_PER_SECOND 1
#define MAX_STEPS_PER_SECOND 6
#define POLL_MS 16

struct _QdFlowTimeBar
{
  GtkBox parent_instance;

  QdModel *model;
  GtkWidget *button;
  GtkLabel *position;
  GtkAdjustment *step;
  gboolean is_updating;

  guint play_id;
  double stepped_at_ms;
};

G_DEFINE_FINAL_TYPE (QdFlowTimeBar, qd_flow_time_bar, GTK_TYPE_BOX)

static guint playing_signal;

static double
get_position (QdFlowTimeBar *self)
{
  const QdFlowParams *params = qd_model_get_params (self->model);

  return params->time + params->blend;
}

static int
count_steps (QdFlowTimeBar *self)
{
  const QdScene *scene = qd_model_get_scene (self->model);

  return scene != NULL ? ((const QdFlowSeries *) scene->source)->n_steps : 1;
}

static void
go_to (QdFlowTimeBar *self, double position)
{
  qd_model_set_number (self->model, "time", floor (position));
  qd_model_set_number (self->model, "blend", position - floor (position));
}

static gboolean
is_damaged (QdFlowTimeBar *self, int step)
{
  const QdFlowSeries *series = qd_model_get_scene (self->model)->source;

  return g_atomic_int_get (&series->steps[step].is_damaged);
}

/* The next moment is asked for only when the last has arrived or failed, and is at most a step on,
 * so no step is ever dropped. */
static gboolean
advance (gpointer data)
{
  QdFlowTimeBar *self = data;
  const int last = count_steps (self) - 1;
  const double rate = CLAMP (last / SHORTEST_RUN_S, MIN_STEPS_PER_SECOND, MAX_STEPS_PER_SECOND),
               now = get_position (self);
  double next = now >= last
                    ? 0
                    : MIN (now + MIN (rate * (qd_now_ms () - self->stepped_at_ms) / 1000, 1), last);

  if (qd_model_is_busy (self->model))
    return G_SOURCE_CONTINUE;

  for (int tries = 0; tries < last && is_damaged (self, next); tries++)
    next = ((int) next + 1) % (last + 1);
  self->stepped_at_ms = qd_now_ms ();
  go_to (self, next);
  return G_SOURCE_CONTINUE;
}

static void
set_playing (QdFlowTimeBar *self, gboolean is_playing)
{
  const char *label = is_playing ? _ ("Pause") : _ ("Play");

  g_clear_handle_id (&self->play_id, g_source_remove);
  if (is_playing)
    self->play_id = g_timeout_add (POLL_MS, advance, self);

  gtk_button_set_icon_name (GTK_BUTTON (self->button), is_playing
                                                           ? "media-playback-pause-symbolic"
                                                           : "media-playback-start-symbolic");
  gtk_widget_set_tooltip_text (self->button, label);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->button), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  label, -1);
}

/* A pause comes to rest on a true step. */
void
qd_flow_time_bar_toggle_playing (QdFlowTimeBar *self)
{
  set_playing (self, self->play_id == 0 && count_steps (self) > 1);
  self->stepped_at_ms = qd_now_ms ();
  go_to (self, floor (get_position (self)));
  g_signal_emit (self, playing_signal, 0, self->play_id != 0);
}

gboolean
qd_flow_time_bar_is_playing (QdFlowTimeBar *self)
{
  return self->play_id != 0;
}

static void
stop_playing (QdFlowTimeBar *self)
{
  if (self->play_id != 0)
    qd_flow_time_bar_toggle_playing (self);
}

static void
update (QdFlowTimeBar *self)
{
  const int n_steps = count_steps (self);
  g_autofree char *position =
      g_strdup_printf (_ ("%d of %d"), (int) get_position (self) + 1, n_steps);
  g_autofree char *longest = g_strdup_printf (_ ("%d of %d"), n_steps, n_steps);

  self->is_updating = TRUE;
  gtk_adjustment_configure (self->step, get_position (self), 0, n_steps - 1, 1, 10, 0);
  self->is_updating = FALSE;

  gtk_label_set_text (self->position, position);
  gtk_label_set_width_chars (self->position, g_utf8_strlen (longest, -1));
  gtk_widget_set_visible (GTK_WIDGET (self), n_steps > 1);
}

static void
on_scene_changed (QdFlowTimeBar *self, gboolean is_new_file)
{
  if (is_new_file)
    stop_playing (self);
  update (self);
}

static void
on_slide (QdFlowTimeBar *self)
{
  if (!self->is_updating)
    go_to (self, round (gtk_adjustment_get_value (self->step)));
}

QdFlowTimeBar *
qd_flow_time_bar_new (QdModel *model)
{
  QdFlowTimeBar *self = g_object_new (QD_TYPE_FLOW_TIME_BAR, "spacing", 6, "margin-start", 18,
                                      "margin-end", 24, "margin-bottom", 8, "visible", FALSE, NULL);

  self->model = g_object_ref (model);
  g_signal_connect_object (model, "params-changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (model, "scene-changed", G_CALLBACK (on_scene_changed), self,
                           G_CONNECT_SWAPPED);
  return self;
}

/* Playing out of sight would take the cores from the pane that is shown. */
static void
qd_flow_time_bar_unmap (GtkWidget *widget)
{
  stop_playing (QD_FLOW_TIME_BAR (widget));

  GTK_WIDGET_CLASS (qd_flow_time_bar_parent_class)->unmap (widget);
}

static void
qd_flow_time_bar_finalize (GObject *object)
{
  QdFlowTimeBar *self = QD_FLOW_TIME_BAR (object);

  g_clear_handle_id (&self->play_id, g_source_remove);
  g_object_unref (self->model);

  G_OBJECT_CLASS (qd_flow_time_bar_parent_class)->finalize (object);
}

static void
qd_flow_time_bar_class_init (QdFlowTimeBarClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = qd_flow_time_bar_finalize;
  GTK_WIDGET_CLASS (klass)->unmap = qd_flow_time_bar_unmap;

  playing_signal = g_signal_new ("playing", QD_TYPE_FLOW_TIME_BAR, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 1, G_TYPE_BOOLEAN);
}

static void
qd_flow_time_bar_init (QdFlowTimeBar *self)
{
  GtkWidget *slider =
      g_object_new (GTK_TYPE_SCALE, "name", "time", "hexpand", TRUE, "round-digits", 0, NULL);

  self->step = gtk_range_get_adjustment (GTK_RANGE (slider));
  g_signal_connect_swapped (slider, "value-changed", G_CALLBACK (on_slide), self);
  gtk_accessible_update_property (GTK_ACCESSIBLE (slider), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Time step"), -1);

  self->button = g_object_new (GTK_TYPE_BUTTON, "name", "play", "action-name", "flow.play",
                               "valign", GTK_ALIGN_CENTER, NULL);
  gtk_widget_add_css_class (self->button, "circular");
  set_playing (self, FALSE);

  self->position = g_object_new (GTK_TYPE_LABEL, "xalign", 1.0, "css-classes",
                                 (const char *[]){ "numeric", "dim-label", NULL }, NULL);

  gtk_box_append (GTK_BOX (self), self->button);
  gtk_box_append (GTK_BOX (self), slider);
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->position));
}
