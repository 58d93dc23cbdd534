#include "qd-variogram-group.h"

#include "qd-kriging-analysis.h"
#include "qd-kriging-curve.h"
#include "qd-structure-row.h"
#include "qd-variogram-editor.h"
#include "qd-variogram-plots.h"

#define PLOT_HEIGHT 190

struct _QdVariogramGroup
{
  QdModelView parent_instance;

  QdCanvas *plot, *map;
  GtkWidget *map_card, *adder;
  QdStructureRow *rows[QD_KRIGING_MAX_STRUCTURES];
};

G_DEFINE_FINAL_TYPE (QdVariogramGroup, qd_variogram_group, QD_TYPE_MODEL_VIEW)

/* NULL unless the scene has one. */
static const QdVariogramMap *
get_map (QdVariogramGroup *self)
{
  const QdScene *scene = qd_model_get_scene (qd_widget_get_model (self));

  return scene != NULL ? ((const QdKrigingAnalysis *) scene->analysis)->variogram_map : NULL;
}

static QdRect
get_map_area (QdVariogramGroup *self)
{
  return qd_rect_inset (qd_canvas_get_area (self->map), 6, 8, 0, 6);
}

static void
draw_map (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer self)
{
  QdModel *model = qd_widget_get_model (self);
  const QdVariogramFit *fit = qd_kriging_model_get_fit (model);
  const QdRect plot = get_map_area (self);
  QdVariogramModel curve;

  if (get_map (self) == NULL || fit == NULL)
    return;

  curve = qd_kriging_model_get_curve (model);
  qd_variogram_map_draw (cr, &plot, theme, fit->samples, get_map (self), &curve);
}

static char *
describe_map (double x, double y, gpointer self)
{
  const QdRect plot = get_map_area (self);

  return get_map (self) != NULL ? qd_variogram_map_describe (&plot, get_map (self), x, y) : NULL;
}

static void
update (QdVariogramGroup *self)
{
  QdModel *model = qd_widget_get_model (self);
  const QdKrigingParams *params = qd_model_get_params (model);
  const QdVariogramFit *fit = qd_kriging_model_get_fit (model);
  const gboolean has_vertical = fit != NULL && fit->axes->vertical.cutoff > 0;

  for (guint i = 0; i < G_N_ELEMENTS (self->rows); i++)
    qd_structure_row_update (self->rows[i], model);
  gtk_widget_action_set_enabled (
      GTK_WIDGET (self), "structure.add",
      fit != NULL
          && (params->model.structures == NULL
              || g_strv_length (params->model.structures) < QD_KRIGING_MAX_STRUCTURES));
  gtk_widget_set_size_request (GTK_WIDGET (self->plot), -1,
                               (has_vertical ? 1.85 : 1) * PLOT_HEIGHT);
  gtk_widget_set_visible (self->map_card, params->is_map);
  qd_canvas_redraw (self->plot);
  qd_canvas_redraw (self->map);
}

static void
add_structure (GtkWidget *widget, const char *action, GVariant *parameter)
{
  qd_kriging_model_add_structure (qd_widget_get_model (widget));
}

static void
qd_variogram_group_class_init (QdVariogramGroupClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_install_action (widget_class, "structure.add", NULL, add_structure);
  gtk_widget_class_set_template_from_resource (widget_class, QD_TEMPLATES "qd-variogram-group.ui");
  gtk_widget_class_bind_template_child (widget_class, QdVariogramGroup, plot);
  gtk_widget_class_bind_template_child (widget_class, QdVariogramGroup, map);
  gtk_widget_class_bind_template_child (widget_class, QdVariogramGroup, map_card);
  gtk_widget_class_bind_template_child (widget_class, QdVariogramGroup, adder);
}

static void
qd_variogram_group_init (QdVariogramGroup *self)
{
  static const QdCanvasDelegate map = { draw_map, describe_map };

  gtk_widget_init_template (GTK_WIDGET (self));
  for (guint i = 0; i < G_N_ELEMENTS (self->rows); i++)
    {
      self->rows[i] = qd_structure_row_new (i);
      gtk_list_box_insert (GTK_LIST_BOX (gtk_widget_get_parent (self->adder)),
                           GTK_WIDGET (self->rows[i]), i);
    }
  qd_variogram_editor_attach (self->plot);
  qd_canvas_set_delegate (self->map, &map, self);
  qd_model_view_watch (self, "settings", G_CALLBACK (update));
  qd_model_view_watch (self, "painted", G_CALLBACK (update));
  qd_model_view_watch (self, "scene", G_CALLBACK (update));
}
