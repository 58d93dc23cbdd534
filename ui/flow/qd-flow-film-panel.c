#include "qd-flow-film-panel.h"

#include "qd-batch-chart.h"
#include "qd-canvas.h"
#include "qd-dialogs.h"
#include "qd-exports.h"
#include "qd-flow-output.h"
#include "qd-input-files.h"
#include "qd-model-view.h"
#include "qd-text.h"

#define PROGRESS_INTERVAL_MS 100

enum
{
  PROP_RUNNING = 1,
  PROP_PROGRESS,
};

typedef struct
{
  QdScene *scene;
  QdBatch *batch;
  QdFlowFilmReport report;
} Export;

struct _QdFlowFilmPanel
{
  AdwBin parent_instance;

  GtkLabel *headline, *detail, *warning;
  GtkDrawingArea *chart;

  QdBatch *batch; /* the export's, while it runs */
  QdBatchStatus status;
  gboolean is_of_drift; /* which has no lanes to show */
  guint progress_id;
};

G_DEFINE_FINAL_TYPE (QdFlowFilmPanel, qd_flow_film_panel, ADW_TYPE_BIN)

static void
draw (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer status)
{
  qd_batch_chart_draw (cr, &(QdRect){ 0, 0, width, height }, qd_canvas_get_theme (), status);
}

static char *
describe_time_left (double seconds)
{
  if (seconds < 100)
    return g_strdup_printf (_ ("About %.0f s left"), ceil (seconds));
  if (seconds < 100 * 60)
    return g_strdup_printf (_ ("About %.0f min left"), seconds / 60);
  return g_strdup_printf (_ ("About %.1f h left"), seconds / 3600);
}

static gboolean
show_progress (gpointer data)
{
  QdFlowFilmPanel *self = data;
  const QdBatchStatus *status = &self->status;
  g_auto (GStrv) warnings = qd_job_dup_warnings (qd_batch_get_job (self->batch));
  g_autofree char *warning = g_strjoinv (" ", warnings), *headline = NULL, *detail = NULL;

  qd_batch_get_status (self->batch, &self->status);
  headline =
      g_strdup_printf (qd_ngettext ("%s of %s frame", "%s of %s frames", status->n_tasks),
                       qd_label_count (status->n_done).text, qd_label_count (status->n_tasks).text);
  detail = describe_time_left (status->left);
  gtk_label_set_text (self->headline, status->n_tasks > 0 ? headline
                                      : self->is_of_drift ? _ ("Filming the drift…")
                                                          : _ ("Measuring the lanes…"));
  gtk_label_set_text (self->detail, status->is_running ? detail : "");
  g_object_set (self->warning, "label", warning, "visible", *warning != '\0', NULL);
  g_object_set (self->chart, "content-height", (int) qd_batch_chart_get_height (status), "visible",
                status->n_tasks > 0, NULL);
  gtk_widget_queue_draw (GTK_WIDGET (self->chart));
  g_object_notify (data, "progress");
  return G_SOURCE_CONTINUE;
}

static void
show_outcome (QdFlowFilmPanel *self, const QdFlowFilmReport *film, const char *path)
{
  const QdLabel duration = qd_label_duration (1000 * self->status.elapsed);
  g_autofree char *name = g_filename_display_basename (path);
  g_autofree char *headline = g_strdup_printf (
      qd_ngettext ("%s frame", "%s frames", film->n_frames), qd_label_count (film->n_frames).text);
  g_autofree char *detail =
      film->n_resumed == 0
          ? g_strdup_printf (_ ("Finished in %s"), duration.text)
          : g_strdup_printf (qd_ngettext ("Finished in %s; %s was there already",
                                          "Finished in %s; %s were there already", film->n_resumed),
                             duration.text, qd_label_count (film->n_resumed).text);

  gtk_label_set_text (self->headline, headline);
  gtk_label_set_text (self->detail, detail);
  if (self->is_of_drift)
    gtk_widget_hide (GTK_WIDGET (self));
  if (film->n_skipped == 0)
    qd_show_toast (self, _ ("Exported “%s”"), name);
  else
    qd_show_toast (self,
                   qd_ngettext ("Exported “%s”, without %d damaged time step",
                                "Exported “%s”, without %d damaged time steps", film->n_skipped),
                   name, (int) film->n_skipped);
}

static void
export_free (gpointer data)
{
  g_autofree Export *export = data;

  qd_scene_unref (export->scene);
  qd_batch_free (export->batch);
  qd_flow_film_report_clear (&export->report);
}

static gboolean
write_film (gpointer data, const char *path, QdJob *job, GError **error)
{
  Export *export = data;

  return qd_input_files_protect (path, error)
         && qd_flow_output_write_film (export->scene, path, export->batch, &export->report, error);
}

/* The chart stays until it is closed. */
static void
on_written (gpointer widget, gpointer export, const char *path, gboolean is_written)
{
  QdFlowFilmPanel *self = widget;
  g_autofree char *description = NULL;

  show_progress (self);
  g_clear_handle_id (&self->progress_id, g_source_remove);
  self->batch = NULL;
  g_object_notify (widget, "running");

  description = qd_batch_describe (&self->status);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->chart), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                  description, -1);
  if (is_written)
    show_outcome (self, &((Export *) export)->report, path);
  else if (self->status.n_tasks > 0)
    gtk_label_set_text (self->detail, _ ("Stopped"));
  else
    gtk_widget_hide (widget);
}

void
qd_flow_film_panel_start (QdFlowFilmPanel *self, const char *path)
{
  QdModel *model = qd_widget_get_model (self);
  Export export;
  QdJob *job;

  if (self->batch != NULL || qd_model_get_scene (model) == NULL)
    return;

  job = qd_task_job_new (qd_model_get_target (model));
  export = (Export){ qd_model_copy_scene (model), qd_batch_new (job) };
  self->batch = export.batch;
  self->is_of_drift = ((QdFlowMoment *) export.scene->input)->trails != NULL;
  self->progress_id = g_timeout_add (PROGRESS_INTERVAL_MS, show_progress, self);
  show_progress (self);
  gtk_widget_show (GTK_WIDGET (self));
  g_object_notify (G_OBJECT (self), "running");
  qd_export_start (
      self, path,
      &(QdExport){ write_film, g_memdup2 (&export, sizeof export), export_free, job, on_written });
}

void
qd_flow_film_panel_stop (QdFlowFilmPanel *self)
{
  if (self->batch != NULL)
    g_cancellable_cancel (qd_job_get_cancellable (qd_batch_get_job (self->batch)));
}

static void
hide (GtkWidget *self, const char *action, GVariant *parameter)
{
  gtk_widget_hide (self);
}

/* The export holds a reference, so dispose would come too late to stop it. */
static void
qd_flow_film_panel_unroot (GtkWidget *widget)
{
  qd_flow_film_panel_stop (QD_FLOW_FILM_PANEL (widget));

  GTK_WIDGET_CLASS (qd_flow_film_panel_parent_class)->unroot (widget);
}

static void
qd_flow_film_panel_get_property (GObject *object, guint id, GValue *value, GParamSpec *property)
{
  QdBatch *batch = QD_FLOW_FILM_PANEL (object)->batch;

  if (id == PROP_RUNNING)
    g_value_set_boolean (value, batch != NULL);
  else
    g_value_set_double (value, batch != NULL ? qd_job_get_progress (qd_batch_get_job (batch)) : 0);
}

static void
qd_flow_film_panel_class_init (QdFlowFilmPanelClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->get_property = qd_flow_film_panel_get_property;
  widget_class->unroot = qd_flow_film_panel_unroot;
  g_object_class_install_property (
      object_class, PROP_RUNNING,
      g_param_spec_boolean ("running", NULL, NULL, FALSE, G_PARAM_READABLE));
  g_object_class_install_property (
      object_class, PROP_PROGRESS,
      g_param_spec_double ("progress", NULL, NULL, 0, 1, 0, G_PARAM_READABLE));
  gtk_widget_class_install_action (widget_class, "flow.hide-chart", NULL, hide);

  gtk_widget_class_set_template_from_resource (widget_class, QD_TEMPLATES "qd-flow-film-panel.ui");
  gtk_widget_class_bind_template_child (widget_class, QdFlowFilmPanel, headline);
  gtk_widget_class_bind_template_child (widget_class, QdFlowFilmPanel, detail);
  gtk_widget_class_bind_template_child (widget_class, QdFlowFilmPanel, warning);
  gtk_widget_class_bind_template_child (widget_class, QdFlowFilmPanel, chart);
}

static void
qd_flow_film_panel_init (QdFlowFilmPanel *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_drawing_area_set_draw_func (self->chart, draw, &self->status, NULL);
}
