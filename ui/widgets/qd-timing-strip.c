#include "qd-timing-strip.h"

#include "qd-comparison-view.h"
#include "qd-phase-bar.h"
#include "qd-text.h"

#define MAX_LIST_HEIGHT 420

struct _QdTimingStrip
{
  AdwBin parent_instance;

  GtkLabel *backend, *device, *total, *speedup;
  GtkListBox *backends;
  GtkPopover *backend_popover, *compare_popover;
  GtkWidget *compare;
  QdPhaseBar *phases;

  QdModel *model;
  GArray *targets;
  QdComparison *comparison;
};

G_DEFINE_FINAL_TYPE (QdTimingStrip, qd_timing_strip, ADW_TYPE_BIN)

static void
update (QdTimingStrip *self)
{
  const QdBackend chosen = qd_model_get_target (self->model)->backend;
  const QdScene *scene = qd_model_get_scene (self->model);
  const QdTiming *timing = qd_model_get_timing (self->model),
                 *baseline = qd_model_get_baseline (self->model);
  const gboolean is_current = scene != NULL && scene->target.backend == (int) chosen;
  g_autofree char *automatic =
      is_current && chosen == QD_BACKEND_AUTO
          ? g_strdup_printf (_ ("Auto: %s"), qd_backend_get_label (timing->backend))
          : NULL;
  g_autofree char *speedup =
      baseline != NULL ? qd_timing_describe_speedup (timing, baseline) : NULL;

  gtk_label_set_text (self->backend, automatic != NULL ? automatic : qd_backend_get_label (chosen));
  gtk_label_set_text (self->device, is_current ? timing->device : "");
  gtk_widget_set_sensitive (self->compare, scene != NULL && self->targets != NULL);
  if (scene == NULL)
    return;

  qd_phase_bar_set_timing (self->phases, timing, 1);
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
  g_object_set_data_full (G_OBJECT (row), "target", g_memdup2 (target, sizeof *target), g_free);
  gtk_list_box_append (self->backends, GTK_WIDGET (row));
}

/* A scrolled window asks for the height of its rows as if none of them wrapped. */
static void
fit_backends (QdTimingStrip *self)
{
  GtkWidget *list = GTK_WIDGET (self->backends);
  int width, height;

  gtk_widget_measure (list, GTK_ORIENTATION_HORIZONTAL, -1, &width, NULL, NULL, NULL);
  gtk_widget_measure (list, GTK_ORIENTATION_VERTICAL, width, &height, NULL, NULL, NULL);
  gtk_scrolled_window_set_min_content_height (
      GTK_SCROLLED_WINDOW (gtk_popover_get_child (self->backend_popover)),
      MIN (height, MAX_LIST_HEIGHT));
}

static void
on_backend_chosen (QdTimingStrip *self, GObject *row)
{
  gtk_popover_popdown (self->backend_popover);
  qd_model_set_target (self->model, g_object_get_data (row, "target"));
}

static void
stop_comparing (QdTimingStrip *self)
{
  if (self->comparison != NULL)
    qd_comparison_cancel (self->comparison);
  g_clear_object (&self->comparison);
}

/* The view would keep the scene that it compared. */
static void
on_compare_closed (QdTimingStrip *self)
{
  stop_comparing (self);
  gtk_popover_set_child (self->compare_popover, NULL);
}

static void
start_comparing (QdTimingStrip *self)
{
  stop_comparing (self);
  self->comparison = qd_comparison_new (qd_model_get_scene (self->model), self->targets);
  gtk_popover_set_child (self->compare_popover, qd_comparison_view_new (self->comparison));
}

void
qd_timing_strip_set_model (QdTimingStrip *self, QdModel *model)
{
  g_set_object (&self->model, model);
  g_signal_connect_object (model, "state-changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  update (self);
}

void
qd_timing_strip_set_targets (QdTimingStrip *self, GArray *targets)
{
  gboolean has_device = FALSE;

  g_return_if_fail (self->targets == NULL);

  self->targets = g_array_ref (targets);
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
  update (self);
}

static void
qd_timing_strip_dispose (GObject *object)
{
  QdTimingStrip *self = QD_TIMING_STRIP (object);

  stop_comparing (self);
  g_clear_object (&self->model);
  g_clear_pointer (&self->targets, g_array_unref);

  G_OBJECT_CLASS (qd_timing_strip_parent_class)->dispose (object);
}

static void
qd_timing_strip_class_init (QdTimingStripClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = qd_timing_strip_dispose;

  g_type_ensure (QD_TYPE_PHASE_BAR);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/app/quadrant/Quadrant/qd-timing-strip.ui");
  gtk_widget_class_bind_template_child (widget_class, QdTimingStrip, backend);
  gtk_widget_class_bind_template_child (widget_class, QdTimingStrip, device);
  gtk_widget_class_bind_template_child (widget_class, QdTimingStrip, total);
  gtk_widget_class_bind_template_child (widget_class, QdTimingStrip, speedup);
  gtk_widget_class_bind_template_child (widget_class, QdTimingStrip, backends);
  gtk_widget_class_bind_template_child (widget_class, QdTimingStrip, backend_popover);
  gtk_widget_class_bind_template_child (widget_class, QdTimingStrip, compare_popover);
  gtk_widget_class_bind_template_child (widget_class, QdTimingStrip, compare);
  gtk_widget_class_bind_template_child (widget_class, QdTimingStrip, phases);
  gtk_widget_class_bind_template_callback (widget_class, fit_backends);
  gtk_widget_class_bind_template_callback (widget_class, on_backend_chosen);
  gtk_widget_class_bind_template_callback (widget_class, start_comparing);
  gtk_widget_class_bind_template_callback (widget_class, on_compare_closed);
}

static void
qd_timing_strip_init (QdTimingStrip *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  add_backend (self, &QD_TARGET (QD_BACKEND_AUTO),
               _ ("The fastest for this job, transfers counted"), TRUE);
}
