/* The map, kriged again for whatever is in view, with the variogram and its model beside it. */

#include "qd-pane.h"

#include "qd-kriging-figure.h"

#define VARIOGRAM_HEIGHT 176
#define MAX_SLIDER_NEIGHBOURS 64

#define QD_TYPE_KRIGING_PANE (qd_kriging_pane_get_type ())
G_DECLARE_FINAL_TYPE (QdKrigingPane, qd_kriging_pane, QD, KRIGING_PANE, QdPane)

struct _QdKrigingPane
{
  QdPane parent_instance;

  QdCanvas *map, *variogram;
  QdControl *columns[QD_N_ROLES], *coordinates;
  QdControl *shape, *nugget, *psill, *range, *kappa, *cutoff;
  guint64 samples_stamp;
  gboolean had_shape;
};

G_DEFINE_FINAL_TYPE (QdKrigingPane, qd_kriging_pane, QD_TYPE_PANE)

static const QdKrigingFigure *
get_figure (QdKrigingPane *self)
{
  const QdScene *scene = qd_model_get_scene (qd_pane_get_model (QD_PANE (self)));

  return scene != NULL ? scene->presentation : NULL;
}

static gpointer
present (gpointer result, gconstpointer params, GError **error)
{
  return qd_kriging_figure_new (result, params, error);
}

static void
draw_map (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer data)
{
  QdKrigingPane *self = data;

  if (get_figure (self) != NULL && qd_canvas_get_view (self->map) != NULL)
    qd_kriging_figure_draw (get_figure (self), cr, qd_canvas_get_view (self->map), theme);
}

static char *
describe_point (double x, double y, gpointer data)
{
  QdKrigingPane *self = data;
  const QdView *view = qd_canvas_get_view (self->map);

  if (get_figure (self) == NULL || view == NULL)
    return NULL;
  return qd_kriging_figure_describe (get_figure (self), qd_view_from_x (view, x),
                                     qd_view_from_y (view, y));
}

static gboolean
fills_frame (const QdView *view, const QdExtent *extent)
{
  const QdRect rect = qd_view_to_rect (view, extent), *frame = &view->frame;

  return fabs (rect.x - frame->x) < 1 && fabs (rect.y - frame->y) < 1
         && fabs (rect.width - frame->width) < 1 && fabs (rect.height - frame->height) < 1;
}

static void
follow_view (gpointer data)
{
  QdKrigingPane *self = data;
  const QdView *view = qd_canvas_get_view (self->map);

  if (get_figure (self) != NULL)
    qd_model_set_region (qd_pane_get_model (QD_PANE (self)),
                         fills_frame (view, &get_figure (self)->result->samples->home)
                             ? &QD_EXTENT_UNSET
                             : &view->extent,
                         NULL);
}

static void
draw_variogram (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer data)
{
  const QdRect plot = qd_rect_inset (*area, 6, 8, 0, 6);

  if (get_figure (data) != NULL)
    qd_variogram_draw (cr, &plot, theme, get_figure (data)->result);
}

static gboolean
reads_differently (QdModel *model)
{
  const QdScene *scene = qd_model_get_scene (model);

  for (guint i = 0; i < qd_kriging_params.n_specs && scene != NULL; i++)
    if (qd_kriging_params.specs[i].flags & QD_PARAM_RELOADS)
      {
        g_autofree char *shown = qd_param_format (&qd_kriging_params.specs[i], scene->params);
        g_autofree char *wanted =
            qd_param_format (&qd_kriging_params.specs[i], qd_model_get_params (model));

        if (g_strcmp0 (shown, wanted) != 0)
          return TRUE;
      }
  return FALSE;
}

static void
release (QdModel *model, const char *const *names)
{
  for (; *names != NULL; names++)
    qd_model_set_param (model, *names, NULL, NULL);
}

static gboolean
holds_numbers (const QdKrigingParams *params)
{
  return !isnan (params->nugget) || !isnan (params->psill) || !isnan (params->range);
}

static void
pin_shape (QdModel *model, const QdVariogramModel *fitted)
{
  qd_model_set_param (model, "model", qd_kriging_shapes[fitted->shape].name, NULL);
  if (fitted->shape == QD_SHAPE_MATERN)
    qd_model_set_number (model, "kappa", fitted->kappa);
}

/* Keeps the settings consistent. A number set by hand belongs to one shape of curve and to one
 * column of values, so it pins the shape, and is let go with either. Each change here calls this
 * again. */
static void
params_changed (QdPane *pane)
{
  QdKrigingPane *self = QD_KRIGING_PANE (pane);
  QdModel *model = qd_pane_get_model (pane);
  const QdKrigingParams *params = qd_model_get_params (model);

  if (reads_differently (model))
    release (model,
             (const char *[]){ "nugget", "psill", "range", "cutoff", "maxdist", "extent", NULL });
  if (self->had_shape && params->model == QD_PARAM_UNSET)
    release (model, (const char *[]){ "nugget", "psill", "range", NULL });
  self->had_shape = params->model != QD_PARAM_UNSET;

  if (params->model == QD_PARAM_UNSET && get_figure (self) != NULL && holds_numbers (params))
    pin_shape (model, &get_figure (self)->result->model);
  if (params->model != QD_SHAPE_MATERN)
    qd_model_set_param (model, "kappa", NULL, NULL);
  gtk_widget_set_visible (GTK_WIDGET (self->kappa), params->model == QD_SHAPE_MATERN);
}

static char *
describe (QdPane *pane, const QdScene *scene)
{
  const QdKrigingResult *result = scene->result;
  const guint n = result->samples->n;
  g_autofree char *samples = g_strdup_printf (
      qd_ngettext ("%s sample onto %d × %d cells", "%s samples onto %d × %d cells", n),
      qd_label_count (n).text, result->size.width, result->size.height);
  g_autofree char *systems =
      g_strdup_printf (qd_ngettext ("%s system solved", "%s systems solved", result->n_systems),
                       qd_label_count (result->n_systems).text);

  return g_strjoin ("\n", samples, systems, NULL);
}

static void
show_samples (QdKrigingPane *self, const QdSamples *samples)
{
  const QdMap map = qd_kriging_map (samples);

  for (QdRole role = 0; role < QD_N_ROLES; role++)
    {
      qd_control_set_options (self->columns[role], (const char *const *) samples->column_names);
      qd_control_set_automatic (self->columns[role], samples->column_names[samples->columns[role]]);
    }
  qd_control_set_automatic (self->coordinates, samples->lonlat ? "lonlat" : "planar");
  qd_canvas_set_map (self->map, &map);
  qd_canvas_fit (self->map);
}

/* Each slider has room round its fitted value. */
static void
span_sliders (QdKrigingPane *self, const QdKrigingResult *result)
{
  const double highest =
      MAX (qd_variogram_get_highest (result->variogram), result->samples->variance);
  const double cutoff = result->variogram->plan.cutoff;

  qd_control_set_range (self->nugget, 0, highest);
  qd_control_set_range (self->psill, highest / 100, 2 * MAX (highest, result->model.psill));
  qd_control_set_range (self->range, cutoff / 200, MAX (cutoff, 2 * result->model.range));
}

static void
scene_changed (QdPane *pane, QdScene *scene, gboolean is_new_file)
{
  QdKrigingPane *self = QD_KRIGING_PANE (pane);
  const QdKrigingResult *result = scene->result;
  const QdKrigingParams *params = scene->params;

  if (self->samples_stamp != result->samples->stamp)
    show_samples (self, result->samples);
  self->samples_stamp = result->samples->stamp;

  if (!holds_numbers (params))
    span_sliders (self, result);
  qd_control_set_automatic (self->shape, params->model == QD_PARAM_UNSET
                                             ? qd_kriging_shapes[result->model.shape].name
                                             : NULL);
  qd_control_set_automatic_number (self->nugget, result->model.nugget);
  qd_control_set_automatic_number (self->psill, result->model.psill);
  qd_control_set_automatic_number (self->range, result->model.range);
  qd_control_set_automatic_number (self->kappa, isnan (params->kappa) ? result->model.kappa : NAN);
  qd_control_set_automatic_number (self->cutoff, result->variogram->plan.cutoff);

  qd_canvas_redraw (self->map);
  qd_canvas_redraw (self->variogram);
}

static void
add_model_controls (QdKrigingPane *self)
{
  QdPane *pane = QD_PANE (self);
  GtkListBox *group = qd_pane_add_group (pane, _ ("Model"), FALSE);

  self->shape = qd_pane_add_control (pane, group, "model");
  self->nugget = qd_pane_add_control (pane, group, "nugget");
  self->psill = qd_pane_add_control (pane, group, "psill");
  self->range = qd_pane_add_control (pane, group, "range");
  qd_control_set_range (qd_pane_add_control (pane, group, "nmax"), 1, MAX_SLIDER_NEIGHBOURS);

  /* Last, so that its coming and going moves no slider. */
  self->kappa = qd_pane_add_control (pane, group, "kappa");
  qd_control_set_options (self->kappa, (const char *[]){ "0.5", "1.5", "2.5", "3.5", NULL });
}

static void
add_data_controls (QdKrigingPane *self)
{
  static const char *const roles[QD_N_ROLES] = { "x", "y", "value" };
  QdPane *pane = QD_PANE (self);
  GtkListBox *group = qd_pane_add_group (pane, _ ("Columns"), TRUE);

  for (QdRole role = 0; role < QD_N_ROLES; role++)
    self->columns[role] = qd_pane_add_control (pane, group, roles[role]);
  self->coordinates = qd_pane_add_control (pane, group, "coordinates");
  qd_pane_add_control (pane, group, "nodata");
  qd_pane_add_control (pane, group, "log");
}

static void
add_advanced_controls (QdKrigingPane *self)
{
  static const char *const names[] = { "kind", "anisotropy", "maxdist",   "nmin",
                                       "size", "no-fade",    "no-samples" };
  QdPane *pane = QD_PANE (self);
  GtkListBox *group = qd_pane_add_group (pane, _ ("Advanced"), TRUE);

  self->cutoff = qd_pane_add_control (pane, group, "cutoff");
  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    qd_pane_add_control (pane, group, names[i]);
}

static void
qd_kriging_pane_constructed (GObject *object)
{
  static const QdCanvasDelegate map = { draw_map, describe_point, follow_view };
  static const QdCanvasDelegate variogram = { draw_variogram };
  QdKrigingPane *self = QD_KRIGING_PANE (object);
  QdPane *pane = QD_PANE (object);

  G_OBJECT_CLASS (qd_kriging_pane_parent_class)->constructed (object);

  self->map = qd_canvas_new (_ ("Map of the kriged surface and the samples"), &map, self);
  gtk_widget_set_name (GTK_WIDGET (self->map), "picture");
  qd_pane_set_content (pane, GTK_WIDGET (self->map));
  qd_pane_add_control (pane, qd_pane_add_group (pane, _ ("Map"), FALSE), "show");

  self->variogram = qd_canvas_new (_ ("The variogram and its fitted model"), &variogram, self);
  g_object_set (self->variogram, "height-request", VARIOGRAM_HEIGHT, "focusable", FALSE, NULL);
  qd_pane_add_card (pane, _ ("Variogram"), GTK_WIDGET (self->variogram));

  add_model_controls (self);
  add_data_controls (self);
  add_advanced_controls (self);
  qd_model_set_param (qd_pane_get_model (pane), "interactive", "true", NULL);
}

static void
qd_kriging_pane_class_init (QdKrigingPaneClass *klass)
{
  static const QdPresenter presenter = { present, (GDestroyNotify) qd_kriging_figure_free };
  QdPaneClass *pane_class = QD_PANE_CLASS (klass);

  G_OBJECT_CLASS (klass)->constructed = qd_kriging_pane_constructed;
  pane_class->workload = &qd_kriging_workload;
  pane_class->presenter = &presenter;
  pane_class->describe = describe;
  pane_class->scene_changed = scene_changed;
  pane_class->params_changed = params_changed;
}

static void
qd_kriging_pane_init (QdKrigingPane *self)
{
}
