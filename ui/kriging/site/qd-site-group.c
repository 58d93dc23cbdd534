#include "qd-site-group.h"

#include "qd-canvas.h"
#include "qd-kriging-histograms.h"
#include "qd-kriging-plots.h"
#include "qd-kriging-stages.h"
#include "qd-row.h"

struct _QdSiteGroup
{
  QdModelView parent_instance;

  GtkWidget *validation, *length_unit;
  GtkLabel *mean, *error, *size;
  QdCanvas *scatter;
  gboolean had_files;
};

G_DEFINE_FINAL_TYPE (QdSiteGroup, qd_site_group, QD_TYPE_MODEL_VIEW)

/* NULL without a boundary or points. */
static const QdKrigingResult *
get_site (QdSiteGroup *self)
{
  const QdScene *scene = qd_model_get_scene (qd_widget_get_model (self));

  return scene != NULL ? ((const QdKrigingAnalysis *) scene->analysis)->site : NULL;
}

/* The row is hidden without a @title. */
static void
show_number (GtkLabel *label, const char *title, double number, int digits, const char *unit)
{
  g_autofree char *text = g_strjoin (" ", qd_label_number (number, digits).text, unit, NULL);

  g_object_set (gtk_widget_get_ancestor (GTK_WIDGET (label), QD_TYPE_ROW), "title",
                title != NULL ? title : "", "visible", title != NULL, NULL);
  gtk_label_set_text (label, text);
}

static void
show_mean (QdSiteGroup *self, const QdKrigingResult *site, const QdKrigingFigureParams *params)
{
  const QdSamples *samples = site->surface->samples;
  const QdSiteMean *mean = &site->site_mean;
  const QdSizeUnit size = qd_kriging_choose_size_unit (site->surface, params);
  const gboolean is_share = samples->transform.kind == QD_TRANSFORM_INDICATOR,
                 is_log =
                     samples->transform.kind == QD_TRANSFORM_LOG && !params->units.back_transform;
  const char *unit = is_share ? "%" : is_log ? NULL : qd_kriging_find_unit (samples, params);
  const double factor = is_share ? 100 : 1;

  show_number (self->mean,
               is_share               ? _ ("Share above the limit")
               : is_log               ? _ ("Mean logarithm")
               : mean->is_approximate ? _ ("Mean, approximately")
                                      : _ ("Mean"),
               factor * mean->prediction, 4, unit);
  show_number (self->error, _ ("Standard error"), factor * sqrt (mean->variance), 2, unit);
  show_number (self->size, samples->is_3d ? _ ("Volume") : _ ("Area"), size.factor * mean->size, 4,
               size.name.text);
}

static void
show_scene (QdSiteGroup *self)
{
  const QdScene *scene = qd_model_get_scene (qd_widget_get_model (self));
  const QdKrigingResult *site = get_site (self);
  const gboolean has_files =
      site != NULL || ((const QdKrigingParams *) scene->params)->samples.drift != NULL;
  g_autoptr (GSList) folds = qd_widget_list_all (self, GTK_TYPE_EXPANDER);
  GtkLabel *const labels[] = { self->mean, self->error, self->size };

  if (has_files && !self->had_files)
    gtk_expander_set_expanded (folds->data, TRUE);
  self->had_files = has_files;

  if (site != NULL && site->site_mean.n_cells > 0)
    show_mean (self, site, &((const QdKrigingParams *) scene->params)->figure);
  else
    for (guint i = 0; i < G_N_ELEMENTS (labels); i++)
      show_number (labels[i], NULL, NAN, 1, NULL);
  /* The area needs it. */
  gtk_widget_set_visible (self->length_unit,
                          site != NULL && site->site_mean.n_cells > 0
                              && qd_samples_get_crs (site->surface->samples) == NULL);
  gtk_widget_set_visible (self->validation, site != NULL && site->point_validation != NULL);
  qd_canvas_redraw (self->scatter);
}

static void
draw_scatter (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer self)
{
  const QdKrigingResult *site = get_site (self);
  const QdRect plot = qd_rect_inset (*area, 6, 8, 0, 8);

  if (site != NULL && site->point_validation != NULL)
    qd_cross_validation_draw (cr, &plot, theme, site->point_validation);
}

static void
qd_site_group_class_init (QdSiteGroupClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget_class, QD_TEMPLATES "qd-site-group.ui");
  gtk_widget_class_bind_template_child (widget_class, QdSiteGroup, validation);
  gtk_widget_class_bind_template_child (widget_class, QdSiteGroup, length_unit);
  gtk_widget_class_bind_template_child (widget_class, QdSiteGroup, mean);
  gtk_widget_class_bind_template_child (widget_class, QdSiteGroup, error);
  gtk_widget_class_bind_template_child (widget_class, QdSiteGroup, size);
  gtk_widget_class_bind_template_child (widget_class, QdSiteGroup, scatter);
}

static void
qd_site_group_init (QdSiteGroup *self)
{
  static const QdCanvasDelegate scatter = { draw_scatter };

  gtk_widget_init_template (GTK_WIDGET (self));
  qd_canvas_set_delegate (self->scatter, &scatter, self);
  qd_model_view_watch (self, "scene", G_CALLBACK (show_scene));
}
