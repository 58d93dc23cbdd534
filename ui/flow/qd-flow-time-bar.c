#include "qd-flow-time-bar.h"

#include "qd-flow-date-entry.h"
#include "qd-flow-dates.h"
#include "qd-flow-playback.h"

struct _QdFlowTimeBar
{
  QdModelView parent_instance;

  GtkWidget *moment, *period, *mean, *play, *play_backwards;
  GtkScale *slider;
  QdFlowDateEntry *date, *from, *to;
  double marked; /* the position of the release, or -1 */
};

G_DEFINE_FINAL_TYPE (QdFlowTimeBar, qd_flow_time_bar, QD_TYPE_MODEL_VIEW)

static QdRange
get_period (QdModel *model)
{
  QdRange steps = { 0, qd_flow_get_series (model)->n_steps };

  qd_flow_series_find_steps (qd_flow_get_series (model),
                             qd_flow_get_settings (model)->params.film.times, &steps, NULL);
  return steps;
}

/* An end that passes the other takes it along. */
static void
on_chosen (QdFlowTimeBar *self, int step, QdFlowDateEntry *entry)
{
  QdModel *model = qd_widget_get_model (self);
  const int first = get_period (model).first, last = first + (int) get_period (model).count - 1;
  g_autofree char *times = g_strdup_printf ("%d:%d", entry == self->from ? step : MIN (first, step),
                                            1 + (entry == self->to ? step : MAX (last, step)));

  if (entry == self->date)
    qd_flow_seek (model, step);
  else
    g_object_set (model, "times", times, NULL);
}

static void
on_slide (QdFlowTimeBar *self)
{
  QdModel *model = qd_widget_get_model (self);
  const double position = gtk_range_get_value (GTK_RANGE (self->slider));

  qd_flow_seek (model, qd_flow_get_series (model)->n_steps > 1 ? round (position) : position);
}

static void
show_button (GtkWidget *button, gboolean is_playing, const char *label)
{
  gtk_button_set_icon_name (GTK_BUTTON (button), is_playing ? "media-playback-pause-symbolic"
                                                            : "media-playback-start-symbolic");
  gtk_widget_set_tooltip_text (button, is_playing ? _ ("Pause") : label);
  gtk_accessible_update_property (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  is_playing ? _ ("Pause") : label, -1);
}

static void
show_playing (QdFlowTimeBar *self)
{
  const QdFlowSettings *settings = qd_flow_get_settings (qd_widget_get_model (self));

  show_button (self->play, settings->is_playing && !settings->is_backward, _ ("Play"));
  show_button (self->play_backwards, settings->is_playing && settings->is_backward,
               _ ("Play backwards"));
}

static void
show_slider (QdFlowTimeBar *self, QdModel *model, gboolean has_steps, const double span[2])
{
  const double step = has_steps ? 1 : span[1] / 20,
               release = qd_flow_shows_particles (qd_flow_get_settings (model))
                             ? qd_flow_get_release_position (model)
                             : -1;

  g_signal_handlers_block_by_func (self->slider, on_slide, self);
  gtk_range_set_round_digits (GTK_RANGE (self->slider), has_steps ? 0 : -1);
  gtk_adjustment_configure (gtk_range_get_adjustment (GTK_RANGE (self->slider)),
                            qd_flow_get_position (model), span[0], span[1], step, 10 * step, 0);
  g_signal_handlers_unblock_by_func (self->slider, on_slide, self);
  if (release == self->marked)
    return;

  self->marked = release;
  gtk_scale_clear_marks (self->slider);
  if (release >= 0)
    gtk_scale_add_mark (self->slider, release, GTK_POS_BOTTOM, NULL);
}

static void
show_time (QdFlowTimeBar *self)
{
  QdModel *model = qd_widget_get_model (self);
  const QdFlowParams *params = qd_model_get_params (model);
  const gboolean has_steps =
      qd_flow_get_series (model) != NULL && qd_flow_get_series (model)->n_steps > 1;
  double span[2];

  qd_flow_get_span (model, span);
  gtk_widget_set_visible (GTK_WIDGET (self), has_steps || span[1] > 0);
  gtk_widget_set_visible (self->moment, !params->film.is_mean);
  gtk_widget_set_visible (self->period, params->film.is_mean);
  gtk_widget_set_visible (self->mean, has_steps);
  gtk_widget_set_visible (GTK_WIDGET (self->date), has_steps);
  show_slider (self, model, has_steps, span);
  if (has_steps && params->film.is_mean)
    {
      const QdRange steps = get_period (model);

      qd_flow_date_entry_show (self->from, steps.first);
      qd_flow_date_entry_show (self->to, steps.first + steps.count - 1);
    }
  else if (has_steps)
    qd_flow_date_entry_show (self->date, params->slice.time);
}

static void
qd_flow_time_bar_class_init (QdFlowTimeBarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  g_type_ensure (QD_TYPE_FLOW_DATE_ENTRY);
  gtk_widget_class_set_template_from_resource (widget_class, QD_TEMPLATES "qd-flow-time-bar.ui");
  gtk_widget_class_bind_template_child (widget_class, QdFlowTimeBar, moment);
  gtk_widget_class_bind_template_child (widget_class, QdFlowTimeBar, period);
  gtk_widget_class_bind_template_child (widget_class, QdFlowTimeBar, mean);
  gtk_widget_class_bind_template_child (widget_class, QdFlowTimeBar, play);
  gtk_widget_class_bind_template_child (widget_class, QdFlowTimeBar, play_backwards);
  gtk_widget_class_bind_template_child (widget_class, QdFlowTimeBar, slider);
  gtk_widget_class_bind_template_child (widget_class, QdFlowTimeBar, date);
  gtk_widget_class_bind_template_child (widget_class, QdFlowTimeBar, from);
  gtk_widget_class_bind_template_child (widget_class, QdFlowTimeBar, to);
  gtk_widget_class_bind_template_callback (widget_class, on_chosen);
  gtk_widget_class_bind_template_callback (widget_class, on_slide);
}

static void
qd_flow_time_bar_init (QdFlowTimeBar *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->marked = -1;
  qd_model_view_watch (self, "settings", G_CALLBACK (show_time));
  qd_model_view_watch (self, "scene", G_CALLBACK (show_time));
  qd_model_view_watch (self, "playing", G_CALLBACK (show_playing));
  qd_model_view_watch (self, "backwards", G_CALLBACK (show_playing));
}
