#include "qd-telemetry-widgets.h"

#include "qd-folding-bar.h"

#define MIN_SLIDER_WIDTH 72

struct _QdTransportBar
{
  GtkBox parent_instance;

  QdPlayer *player;
  GtkBox *transport, *options;
  GtkToggleButton *play, *overlay;
  GtkRange *slider; /* from 0 to 1 */
  GtkLabel *time;
  GtkDropDown *speed;
  GBinding *speed_binding;
};

G_DEFINE_FINAL_TYPE (QdTransportBar, qd_transport_bar, GTK_TYPE_BOX)

static void
show_playing (QdTransportBar *self)
{
  const gboolean is_playing = gtk_toggle_button_get_active (self->play);

  gtk_button_set_icon_name (GTK_BUTTON (self->play), is_playing ? "media-playback-pause-symbolic"
                                                                : "media-playback-start-symbolic");
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->play), is_playing ? _ ("Pause") : _ ("Play"));
}

static void
on_slider_moved (QdTransportBar *self)
{
  const QdPass *pass = qd_player_get_pass (self->player);

  if (pass != NULL)
    qd_player_seek (self->player,
                    pass->start + gtk_range_get_value (self->slider) * (pass->end - pass->start));
}

static void
show_position (QdTransportBar *self)
{
  const QdPass *pass = qd_player_get_pass (self->player);
  const QdSnapshot *snapshot = qd_player_get_snapshot (self->player);
  const double position =
      snapshot != NULL ? snapshot->status.position : qd_player_get_position (self->player);

  g_signal_handlers_block_by_func (self->slider, on_slider_moved, self);
  gtk_range_set_value (self->slider, (position - pass->start) / (pass->end - pass->start));
  g_signal_handlers_unblock_by_func (self->slider, on_slider_moved, self);
  qd_label_update (self->time, qd_pass_label_time (pass, position, TRUE).text);
}

/* Speeds are in packets a second where the packets have no time. */
static void
list_speeds (QdTransportBar *self)
{
  g_autoptr (GtkStringList) labels = gtk_string_list_new (NULL);

  for (guint i = 0; i < QD_N_SPEEDS; i++)
    gtk_string_list_append (labels, qd_player_label_speed (self->player, i).text);

  g_clear_pointer (&self->speed_binding, g_binding_unbind);
  gtk_drop_down_set_model (self->speed, G_LIST_MODEL (labels));
  self->speed_binding = g_object_bind_property (self->player, "speed", self->speed, "selected",
                                                G_BINDING_BIDIRECTIONAL | G_BINDING_SYNC_CREATE);
}

static void
on_pass_changed (QdTransportBar *self)
{
  const QdPass *pass = qd_player_get_pass (self->player);

  /* Wide enough for the end, so that the slider keeps its length. Punctuation is narrow. */
  gtk_label_set_width_chars (
      self->time, g_utf8_strlen (qd_pass_label_time (pass, pass->end, TRUE).text, -1) * 9 / 10);
  list_speeds (self);
  show_position (self);
}

static void
on_step_back (QdTransportBar *self)
{
  qd_player_step (self->player, FALSE);
}

static void
on_step_on (QdTransportBar *self)
{
  qd_player_step (self->player, TRUE);
}

static void
on_overlay_toggled (QdTransportBar *self)
{
  qd_player_set_overlaid (self->player, gtk_toggle_button_get_active (self->overlay));
}

static void
on_plots_changed (QdTransportBar *self)
{
  gtk_toggle_button_set_active (self->overlay, qd_player_is_overlaid (self->player));
  gtk_widget_set_sensitive (GTK_WIDGET (self->overlay),
                            qd_player_get_plots (self->player)->count > 1);
}

void
qd_transport_bar_append (QdTransportBar *self, GtkWidget *widget)
{
  gtk_box_append (self->options, widget);
}

GtkWidget *
qd_transport_bar_new (QdPlayer *player)
{
  QdTransportBar *self =
      g_object_new (QD_TYPE_TRANSPORT_BAR, "name", "transport", "margin-start", 8, "margin-end", 8,
                    "margin-top", 5, "margin-bottom", 5, NULL);
  GtkWidget *loop = qd_icon_button_new (GTK_TYPE_TOGGLE_BUTTON, "loop",
                                        "media-playlist-repeat-symbolic", _ ("Loop"));

  self->player = player;
  self->overlay = g_object_new (GTK_TYPE_TOGGLE_BUTTON, "name", "overlay", "label", _ ("Overlay"),
                                "has-frame", FALSE, "valign", GTK_ALIGN_CENTER, "tooltip-text",
                                _ ("Draw all the lines in one plot"), NULL);
  qd_transport_bar_append (self, loop);
  qd_transport_bar_append (self, GTK_WIDGET (self->overlay));
  g_signal_connect_swapped (self->overlay, "toggled", G_CALLBACK (on_overlay_toggled), self);
  g_signal_connect_object (player, "plots-changed", G_CALLBACK (on_plots_changed), self,
                           G_CONNECT_SWAPPED);
  g_object_bind_property (player, "playing", self->play, "active",
                          G_BINDING_BIDIRECTIONAL | G_BINDING_SYNC_CREATE);
  g_object_bind_property (player, "looping", loop, "active",
                          G_BINDING_BIDIRECTIONAL | G_BINDING_SYNC_CREATE);
  g_signal_connect_object (player, "pass-changed", G_CALLBACK (on_pass_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (player, "chart-changed", G_CALLBACK (show_position), self,
                           G_CONNECT_SWAPPED);
  return GTK_WIDGET (self);
}

static void
qd_transport_bar_class_init (QdTransportBarClass *klass)
{
}

static gpointer
append (GtkBox *box, gpointer widget, const char *name, const char *label)
{
  g_object_set (widget, "name", name, "valign", GTK_ALIGN_CENTER, NULL);
  if (label != NULL)
    qd_widget_set_accessible_label (widget, label);
  gtk_box_append (box, widget);
  return widget;
}

static void
add_step_button (QdTransportBar *self,
                 const char *name,
                 const char *icon,
                 const char *label,
                 GCallback step)
{
  GtkWidget *button = qd_icon_button_new (GTK_TYPE_BUTTON, name, icon, label);

  gtk_widget_add_css_class (button, "circular");
  g_signal_connect_swapped (button, "clicked", step, self);
  gtk_box_append (self->transport, button);
}

static void
qd_transport_bar_init (QdTransportBar *self)
{
  self->transport = g_object_new (GTK_TYPE_BOX, "spacing", 2, NULL);
  self->options = g_object_new (GTK_TYPE_BOX, "spacing", 2, NULL);
  gtk_box_append (GTK_BOX (self),
                  qd_folding_bar_new (GTK_WIDGET (self->transport), GTK_WIDGET (self->options)));

  add_step_button (self, "step-back", "media-skip-backward-symbolic", _ ("Previous packet"),
                   G_CALLBACK (on_step_back));
  self->play = append (self->transport, gtk_toggle_button_new (), "play", _ ("Play"));
  add_step_button (self, "step-on", "media-skip-forward-symbolic", _ ("Next packet"),
                   G_CALLBACK (on_step_on));
  self->slider = append (
      self->transport,
      gtk_scale_new (GTK_ORIENTATION_HORIZONTAL, gtk_adjustment_new (0, 0, 1, 0.01, 0.1, 0)),
      "position", _ ("Position in the pass"));
  self->time = append (self->transport, gtk_label_new (NULL), "time", NULL);
  self->speed = append (self->options, gtk_drop_down_new (NULL, NULL), "speed", _ ("Replay speed"));

  gtk_widget_add_css_class (GTK_WIDGET (self->play), "circular");
  gtk_widget_add_css_class (GTK_WIDGET (self->time), "numeric");
  g_object_set (self->slider, "hexpand", TRUE, "width-request", MIN_SLIDER_WIDTH, NULL);
  gtk_widget_set_margin_end (GTK_WIDGET (self->time), 8);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->speed), _ ("Replay speed"));
  g_signal_connect_swapped (self->play, "notify::active", G_CALLBACK (show_playing), self);
  g_signal_connect_swapped (self->slider, "value-changed", G_CALLBACK (on_slider_moved), self);
  show_playing (self);
}
