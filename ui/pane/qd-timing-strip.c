#include "qd-timing-strip.h"

#include "qd-compare-popover.h"
#include "qd-dialogs.h"
#include "qd-phase-bar.h"
#include "qd-text.h"

struct _QdTimingStrip
{
  QdModelView parent_instance;

  GtkLabel *backend, *device, *total, *speedup;
  GtkListBox *backends;
  GtkPopover *backend_popover;
  GtkWidget *compare;
  GtkDrawingArea *phases;
};

G_DEFINE_FINAL_TYPE (QdTimingStrip, qd_timing_strip, QD_TYPE_MODEL_VIEW)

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
  gtk_label_set_text (self->total, qd_label_duration (timing->total_ms).text);
  gtk_label_set_text (self->speedup, speedup != NULL ? speedup : _ ("Baseline follows when idle"));
  gtk_widget_set_css_classes (
      GTK_WIDGET (self->speedup),
      (const char *[]){ "numeric", speedup != NULL ? "speedup" : "dim-label", NULL });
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
qd_timing_strip_class_init (QdTimingStripClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  g_type_ensure (QD_TYPE_COMPARE_POPOVER);
  gtk_widget_class_set_template_from_resource (widget_class, QD_TEMPLATES "qd-timing-strip.ui");
  gtk_widget_class_bind_template_child (widget_class, QdTimingStrip, backend);
  gtk_widget_class_bind_template_child (widget_class, QdTimingStrip, device);
  gtk_widget_class_bind_template_child (widget_class, QdTimingStrip, total);
  gtk_widget_class_bind_template_child (widget_class, QdTimingStrip, speedup);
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
  qd_model_view_watch (self, "speedup", G_CALLBACK (show_timing));
  qd_model_view_watch (self, "target", G_CALLBACK (show_timing));
  qd_model_view_watch (self, "targets", G_CALLBACK (list_backends));
}
