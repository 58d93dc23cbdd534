#include "qd-flow-batch-panel.h"

#include "qd-batch-chart.h"
#include "qd-text.h"

struct _QdFlowBatchPanel
{
  AdwBin parent_instance;

  GtkLabel *headline, *detail, *warning;
  GtkWidget *chart;

  QdBatch *batch; /* while it runs */
  QdBatchStatus status;
};

G_DEFINE_FINAL_TYPE (QdFlowBatchPanel, qd_flow_batch_panel, ADW_TYPE_BIN)

static void
draw (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
  const QdFlowBatchPanel *self = data;

  qd_batch_chart_draw (cr, &(QdRect){ 0, 0, width, height },
                       qd_theme_get (adw_style_manager_get_dark (adw_style_manager_get_default ())),
                       &self->status);
}

static void
show_warnings (QdFlowBatchPanel *self)
{
  g_auto (GStrv) warnings = qd_job_dup_warnings (qd_batch_get_job (self->batch));
  g_autofree char *text = g_strjoinv (" ", warnings);

  gtk_label_set_text (self->warning, text);
  gtk_widget_set_visible (GTK_WIDGET (self->warning), *text != '\0');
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

void
qd_flow_batch_panel_update (QdFlowBatchPanel *self)
{
  const QdBatchStatus *status = &self->status;
  g_autofree char *headline = NULL, *detail = NULL;

  qd_batch_get_status (self->batch, &self->status);
  headline =
      g_strdup_printf (qd_ngettext ("%s of %s frame", "%s of %s frames", status->n_tasks),
                       qd_label_count (status->n_done).text, qd_label_count (status->n_tasks).text);
  detail = describe_time_left (status->left);
  gtk_label_set_text (self->headline, status->n_tasks > 0 ? headline : _ ("Measuring the lanes…"));
  gtk_label_set_text (self->detail, status->is_running ? detail : "");
  show_warnings (self);

  gtk_widget_set_visible (self->chart, status->n_tasks > 0);
  gtk_drawing_area_set_content_height (GTK_DRAWING_AREA (self->chart),
                                       qd_batch_chart_get_height (status));
  gtk_widget_queue_draw (self->chart);
}

void
qd_flow_batch_panel_begin (QdFlowBatchPanel *self, QdBatch *batch)
{
  g_clear_pointer (&self->batch, qd_batch_unref);
  self->batch = qd_batch_ref (batch);
  qd_flow_batch_panel_update (self);
  gtk_widget_show (GTK_WIDGET (self));
}

static void
show_outcome (QdFlowBatchPanel *self, const QdFlowFilm *film)
{
  const QdLabel duration = qd_label_duration (1000 * self->status.elapsed);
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
}

void
qd_flow_batch_panel_end (QdFlowBatchPanel *self, const QdFlowFilm *film)
{
  g_autofree char *description = NULL;

  qd_flow_batch_panel_update (self);
  g_clear_pointer (&self->batch, qd_batch_unref);

  description = qd_batch_describe (&self->status);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->chart), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                  description, -1);
  if (film != NULL)
    show_outcome (self, film);
  else if (self->status.n_tasks > 0)
    gtk_label_set_text (self->detail, _ ("Stopped"));
  else
    gtk_widget_hide (GTK_WIDGET (self));
}

QdFlowBatchPanel *
qd_flow_batch_panel_new (void)
{
  return g_object_new (QD_TYPE_FLOW_BATCH_PANEL, "name", "batch", "visible", FALSE, "valign",
                       GTK_ALIGN_END, NULL);
}

static void
qd_flow_batch_panel_finalize (GObject *object)
{
  g_clear_pointer (&QD_FLOW_BATCH_PANEL (object)->batch, qd_batch_unref);

  G_OBJECT_CLASS (qd_flow_batch_panel_parent_class)->finalize (object);
}

static void
qd_flow_batch_panel_class_init (QdFlowBatchPanelClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = qd_flow_batch_panel_finalize;
}

static GtkLabel *
add_label (GtkWidget *box, const char *name, const char *style)
{
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "name", name, "xalign", 0.0, "ellipsize",
                                   PANGO_ELLIPSIZE_END, NULL);

  gtk_widget_add_css_class (label, style);
  gtk_widget_add_css_class (label, "numeric");
  gtk_box_append (GTK_BOX (box), label);
  return GTK_LABEL (label);
}

static void
qd_flow_batch_panel_init (QdFlowBatchPanel *self)
{
  GtkWidget *rows = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0),
            *top = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 12);
  GtkWidget *close =
      g_object_new (GTK_TYPE_BUTTON, "name", "close-batch", "icon-name", "window-close-symbolic",
                    "tooltip-text", _ ("Hide the Chart"), "has-frame", FALSE, NULL);

  self->headline = add_label (top, "batch-headline", "heading");
  self->detail = add_label (top, "batch-detail", "dim-label");
  gtk_widget_set_hexpand (GTK_WIDGET (self->detail), TRUE);
  gtk_widget_add_css_class (close, "circular");
  gtk_accessible_update_property (GTK_ACCESSIBLE (close), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Hide the Chart"), -1);
  g_signal_connect_swapped (close, "clicked", G_CALLBACK (gtk_widget_hide), self);
  gtk_box_append (GTK_BOX (top), close);
  gtk_box_append (GTK_BOX (rows), top);

  self->warning = add_label (rows, "batch-warning", "note");
  self->chart = g_object_new (GTK_TYPE_DRAWING_AREA, "accessible-role", GTK_ACCESSIBLE_ROLE_IMG,
                              "margin-end", 8, NULL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->chart), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("How busy each lane is"), -1);
  gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (self->chart), draw, self, NULL);
  gtk_box_append (GTK_BOX (rows), self->chart);

  adw_bin_set_child (ADW_BIN (self), rows);
  gtk_widget_add_css_class (GTK_WIDGET (self), "batch-panel");
}
