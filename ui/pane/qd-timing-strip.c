#include "qd-timing-strip.h"

#include "qd-compare-popover.h"
#include "qd-dialogs.h"
#include "qd-phase-bar.h"
#include "qd-text.h"

/* A compositor says when it presented a frame only a few frames later. */
#define PRESENTED_AFTER_MS 80

struct _QdTimingStrip
{
  QdModelView parent_instance;

  GtkLabel *backend, *device, *total, *speedup, *wait, *wait_caption;
  GtkListBox *backends;
  GtkPopover *backend_popover;
  GtkWidget *compare;
  GtkDrawingArea *phases;

  gboolean is_unpainted;       /* what is shown has changed since the last frame */
  double asked_ms, painted_ms; /* of the last picture that was painted */
  gboolean was_draft;
  GdkFrameTimings *frame; /* that it was painted in */
  guint wait_id;
};

G_DEFINE_FINAL_TYPE (QdTimingStrip, qd_timing_strip, QD_TYPE_MODEL_VIEW)

static void
show_total (QdTimingStrip *self)
{
  QdModel *model = qd_widget_get_model (self);
  const QdLabel total = qd_label_duration (qd_model_get_speedup (model)->timing.total_ms);
  const char *text = qd_scene_is_draft (qd_model_get_shown (model)) ? _ ("Draft") : total.text;

  if (!g_str_equal (text, gtk_label_get_text (self->total)))
    gtk_label_set_text (self->total, text);
}

static void
show_timing (QdTimingStrip *self)
{
  QdModel *model = qd_widget_get_model (self);
  const QdBackend chosen = qd_model_get_target (model)->backend;
  const QdScene *scene = qd_model_get_scene (model);
  const QdSpeedup *measured = qd_model_get_speedup (model);
  const QdTiming *timing = &measured->timing;
  const gboolean is_current = scene != NULL && scene->target.backend == (int) chosen;
  g_autofree char *automatic =
      is_current && chosen == QD_BACKEND_AUTO
          ? g_strdup_printf (_ ("Auto: %s"), qd_backend_get_label (timing->backend))
          : NULL;
  g_autofree char *speedup =
      measured->is_measured ? qd_timing_describe_speedup (timing, &measured->baseline) : NULL;

  gtk_label_set_text (self->backend, automatic != NULL ? automatic : qd_backend_get_label (chosen));
  gtk_label_set_text (self->device, is_current ? timing->device : "");
  gtk_widget_set_sensitive (self->compare, scene != NULL && qd_model_get_targets (model) != NULL);
  if (scene == NULL)
    return;

  qd_phase_bar_show (self->phases, timing, 1);
  show_total (self);
  gtk_label_set_text (self->speedup, speedup != NULL ? speedup : _ ("Baseline follows when idle"));
  gtk_widget_set_css_classes (GTK_WIDGET (self->speedup),
                              speedup != NULL
                                  ? (const char *[]){ "numeric", "heading", "accent", NULL }
                                  : (const char *[]){ "dim-label", NULL });
}

/* Without a compositor, a frame is on the screen once it has been painted. */
static void
show_wait (gpointer data)
{
  QdTimingStrip *self = data;
  const double presented_ms =
      self->frame != NULL ? gdk_frame_timings_get_presentation_time (self->frame) / 1e3 : 0;

  self->wait_id = 0;
  gtk_label_set_text (
      self->wait, qd_label_duration (MAX (presented_ms, self->painted_ms) - self->asked_ms).text);
  gtk_label_set_text (self->wait_caption,
                      self->was_draft ? _ ("to a draft") : _ ("to the picture"));
}

/* Going back to an earlier picture ends no wait. */
static void
clear_wait (QdTimingStrip *self)
{
  g_clear_handle_id (&self->wait_id, g_source_remove);
  gtk_label_set_text (self->wait, "–");
  gtk_label_set_text (self->wait_caption, _ ("to the picture"));
}

static void
on_painted (QdTimingStrip *self, GdkFrameClock *clock)
{
  const QdScene *shown = qd_model_get_shown (qd_widget_get_model (self));
  GdkFrameTimings *frame = gdk_frame_clock_get_current_timings (clock);

  if (!self->is_unpainted || shown == NULL)
    return;

  self->is_unpainted = FALSE;
  if (shown->asked_ms < self->asked_ms)
    clear_wait (self);
  if (shown->asked_ms < self->asked_ms || (shown->asked_ms == self->asked_ms && !self->was_draft))
    return;

  self->asked_ms = shown->asked_ms;
  self->painted_ms = qd_now_ms ();
  self->was_draft = qd_scene_is_draft (shown);
  g_clear_pointer (&self->frame, gdk_frame_timings_unref);
  self->frame = frame != NULL ? gdk_frame_timings_ref (frame) : NULL;
  if (self->wait_id == 0)
    self->wait_id = g_timeout_add_once (PRESENTED_AFTER_MS, show_wait, self);
}

/* A picture that comes while its pane is hidden is not waited for. */
static void
on_shown (QdTimingStrip *self)
{
  self->is_unpainted = gtk_widget_get_mapped (GTK_WIDGET (self));
  show_total (self);
}

static void
add_backend (QdTimingStrip *self, const QdTarget *target, const char *detail, gboolean is_available)
{
  AdwActionRow *row = g_object_new (ADW_TYPE_ACTION_ROW, "use-markup", FALSE, "activatable",
                                    is_available, "sensitive", is_available, NULL);

  adw_preferences_row_set_title (ADW_PREFERENCES_ROW (row), qd_backend_get_label (target->backend));
  adw_action_row_set_subtitle (row, detail);
  if (is_available)
    g_object_set (row, "action-target", g_variant_new ("(ii)", target->backend, target->device),
                  "action-name", "strip.use-backend", NULL);
  gtk_list_box_append (self->backends, GTK_WIDGET (row));
}

static void
use_backend (GtkWidget *widget, const char *action, GVariant *parameter)
{
  QdTarget target = QD_TARGET (QD_BACKEND_AUTO);

  g_variant_get (parameter, "(ii)", &target.backend, &target.device);
  gtk_popover_popdown (QD_TIMING_STRIP (widget)->backend_popover);
  qd_model_set_target (qd_widget_get_model (widget), &target);
}

/* Until the targets are known, only auto is on offer. */
static void
list_backends (QdTimingStrip *self)
{
  const GArray *targets = qd_model_get_targets (qd_widget_get_model (self));
  gboolean has_device = FALSE;

  if (targets == NULL)
    return;
  for (guint i = 0; i < targets->len; i++)
    {
      const QdTargetStatus *status = &g_array_index (targets, QdTargetStatus, i);

      add_backend (self, &status->target, status->problem != NULL ? status->problem : status->name,
                   status->problem == NULL);
      has_device |= status->problem == NULL && status->target.backend > QD_BACKEND_OPENMP;
    }
  add_backend (self, &QD_TARGET (QD_BACKEND_HYBRID),
               has_device ? _ ("The CPU and the devices at once")
                          : _ ("There is no device to share the work with."),
               has_device);
  show_timing (self);
}

static void
qd_timing_strip_realize (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (qd_timing_strip_parent_class)->realize (widget);

  g_signal_connect_object (gtk_widget_get_frame_clock (widget), "after-paint",
                           G_CALLBACK (on_painted), widget, G_CONNECT_SWAPPED);
}

static void
qd_timing_strip_unrealize (GtkWidget *widget)
{
  QdTimingStrip *self = QD_TIMING_STRIP (widget);

  g_signal_handlers_disconnect_by_func (gtk_widget_get_frame_clock (widget), on_painted, widget);
  g_clear_handle_id (&self->wait_id, g_source_remove);
  g_clear_pointer (&self->frame, gdk_frame_timings_unref);

  GTK_WIDGET_CLASS (qd_timing_strip_parent_class)->unrealize (widget);
}

static void
qd_timing_strip_class_init (QdTimingStripClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  widget_class->realize = qd_timing_strip_realize;
  widget_class->unrealize = qd_timing_strip_unrealize;

  g_type_ensure (QD_TYPE_COMPARE_POPOVER);
  gtk_widget_class_set_template_from_resource (widget_class, QD_TEMPLATES "qd-timing-strip.ui");
  gtk_widget_class_bind_template_child (widget_class, QdTimingStrip, backend);
  gtk_widget_class_bind_template_child (widget_class, QdTimingStrip, device);
  gtk_widget_class_bind_template_child (widget_class, QdTimingStrip, total);
  gtk_widget_class_bind_template_child (widget_class, QdTimingStrip, speedup);
  gtk_widget_class_bind_template_child (widget_class, QdTimingStrip, wait);
  gtk_widget_class_bind_template_child (widget_class, QdTimingStrip, wait_caption);
  gtk_widget_class_bind_template_child (widget_class, QdTimingStrip, backends);
  gtk_widget_class_bind_template_child (widget_class, QdTimingStrip, backend_popover);
  gtk_widget_class_bind_template_child (widget_class, QdTimingStrip, compare);
  gtk_widget_class_bind_template_child (widget_class, QdTimingStrip, phases);
  gtk_widget_class_bind_template_callback (widget_class, qd_popover_fit_height);
  gtk_widget_class_install_action (widget_class, "strip.use-backend", "(ii)", use_backend);
}

static void
qd_timing_strip_init (QdTimingStrip *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  add_backend (self, &QD_TARGET (QD_BACKEND_AUTO),
               _ ("The fastest for this job, transfers counted"), TRUE);
  qd_model_view_watch (self, "shown", G_CALLBACK (on_shown));
  qd_model_view_watch (self, "speedup", G_CALLBACK (show_timing));
  qd_model_view_watch (self, "target", G_CALLBACK (show_timing));
  qd_model_view_watch (self, "targets", G_CALLBACK (list_backends));
}
