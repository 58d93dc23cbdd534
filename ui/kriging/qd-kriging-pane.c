/* The map, kriged again for whatever is in view, with the variogram and its model beside it. */

#include "qd-pane.h"

#include "qd-kriging-settings.h"
#include "qd-relief.h"
#include "qd-variogram-editor.h"

#define SCATTER_HEIGHT 262
#define PICK_RADIUS 8

#define QD_TYPE_KRIGING_PANE (qd_kriging_pane_get_type ())
G_DECLARE_FINAL_TYPE (QdKrigingPane, qd_kriging_pane, QD, KRIGING_PANE, QdPane)

/* The controls that say what to read. */
typedef struct
{
  QdControl *layer, *roles[QD_N_ROLES], *coordinates;
} Columns;

struct _QdKrigingPane
{
  QdPane parent_instance;

  GtkStack *pages;
  QdCanvas *map, *scatter;
  QdRelief *relief;
  AdwStatusPage *chooser;
  Columns columns, chooser_columns;
  GtkWidget *global;
  QdControl *threshold, *split, *shape, *nugget, *psill, *range, *kappa, *nmax, *mean;
  QdControl *crs, *back_transform, *estimate, *cutoff, *interval;
  QdControl *encoding, *value, *selection, *log_offset, *non_detects, *detection_limit, *repeats,
      *size, *per_quadrant;
  guint64 samples_stamp;
  QdKrigingHistory history;
};

G_DEFINE_FINAL_TYPE (QdKrigingPane, qd_kriging_pane, QD_TYPE_PANE)

static QdModel *
get_model (QdKrigingPane *self)
{
  return qd_pane_get_model (QD_PANE (self));
}

static const QdKrigingFigure *
get_figure (QdKrigingPane *self)
{
  return qd_kriging_get_figure (get_model (self));
}

static gpointer
present (gpointer result, gconstpointer data, GError **error)
{
  const QdKrigingParams *params = data;
  g_autoptr (QdKrigingFigure) figure = qd_kriging_figure_new (result, params, error);

  return figure != NULL && qd_kriging_figure_render (figure, params->frame, params->scale, error)
             ? g_steal_pointer (&figure)
             : NULL;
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

static void
follow_view (gpointer data)
{
  QdKrigingPane *self = data;
  const QdView *view = qd_canvas_get_view (self->map);
  g_autofree char *frame = NULL;

  if (get_figure (self) == NULL || view == NULL)
    return;

  frame = g_strdup_printf ("%.0fx%.0f", view->frame.width, view->frame.height);
  qd_model_set_param (get_model (self), "frame", frame, NULL);
  qd_model_set_number (get_model (self), "scale", qd_get_pixel_density (GTK_WIDGET (self->map)));
  qd_model_set_region (get_model (self),
                       qd_kriging_fills_frame (view, &get_figure (self)->result->samples->home)
                           ? &QD_EXTENT_UNSET
                           : &view->extent,
                       NULL);
}

/* A click on the picked cell, or on its magnified neighbours, puts them away. */
static void
pick_cell (double x, double y, gpointer data)
{
  QdKrigingPane *self = data;
  const QdKrigingFigure *figure = get_figure (self);
  const QdView *view = qd_canvas_get_view (self->map);
  QdRect inset = { 0 };

  if (figure == NULL || view == NULL)
    return;

  if (figure->weights != NULL)
    inset = qd_kriging_figure_get_inset (figure, view);
  if (!qd_rect_contains (&view->frame, x, y) || qd_rect_contains (&inset, x, y)
      || (figure->weights != NULL
          && hypot (qd_view_to_x (view, figure->weights->at.x) - x,
                    qd_view_to_y (view, figure->weights->at.y) - y)
                 < PICK_RADIUS))
    qd_model_set_param (get_model (self), "weights-at", NULL, NULL);
  else
    qd_kriging_pick_cell (get_model (self), qd_view_from_x (view, x), qd_view_from_y (view, y));
}

static void
draw_scatter (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer data)
{
  const QdKrigingFigure *figure = get_figure (data);
  const QdRect plot = qd_rect_inset (*area, 6, 8, 0, 8);

  if (figure != NULL && figure->result->validation != NULL)
    qd_validation_draw (cr, &plot, theme, figure->result);
}

static void
show_page (QdKrigingPane *self)
{
  const QdKrigingParams *params = qd_model_get_params (get_model (self));
  GtkWidget *page = get_figure (self) == NULL                ? GTK_WIDGET (self->chooser)
                    : params->view == QD_KRIGING_VIEW_RELIEF ? GTK_WIDGET (self->relief)
                                                             : GTK_WIDGET (self->map);

  if (page == gtk_stack_get_visible_child (self->pages))
    return;
  gtk_stack_set_visible_child (self->pages, page);
  qd_pane_focus_picture (QD_PANE (self));
}

static void
on_relief_unavailable (QdKrigingPane *self, const char *reason)
{
  g_autofree char *message = g_strdup_printf (_ ("The 3-D surface is not available. %s"), reason);

  qd_model_set_param (get_model (self), "view", NULL, NULL);
  qd_model_set_error (get_model (self), message);
}

static void
on_global_switched (QdKrigingPane *self)
{
  qd_kriging_set_global (get_model (self), gtk_switch_get_active (GTK_SWITCH (self->global)));
}

static void
show_if (gpointer widget, gboolean condition)
{
  gtk_widget_set_visible (widget, condition);
}

static void
show_neighbourhood (QdKrigingPane *self)
{
  const gboolean uses_all = qd_kriging_uses_all (get_model (self));

  g_signal_handlers_block_by_func (self->global, on_global_switched, self);
  gtk_switch_set_active (GTK_SWITCH (self->global), uses_all);
  g_signal_handlers_unblock_by_func (self->global, on_global_switched, self);
  show_if (self->nmax, !uses_all);
}

static void
params_changed (QdPane *pane)
{
  QdKrigingPane *self = QD_KRIGING_PANE (pane);
  const QdKrigingParams *params = qd_model_get_params (get_model (self));

  qd_kriging_reconcile (get_model (self), &self->history);
  show_neighbourhood (self);
  show_if (self->threshold, params->show == QD_KRIGING_SHOW_EXCEEDANCE);
  show_if (self->split, params->show == QD_KRIGING_SHOW_DEVICES);
  show_if (self->kappa, params->model == QD_SHAPE_MATERN);
  show_if (self->mean, params->kind == QD_KRIGING_SIMPLE);
  show_if (gtk_widget_get_ancestor (GTK_WIDGET (self->scatter), GTK_TYPE_BOX),
           params->cross_validate);
  show_if (self->encoding, params->encoding != NULL);
  show_if (self->log_offset, params->log);
  show_if (self->back_transform, params->log);
  show_if (self->estimate, params->log && params->back_transform);
  show_page (self);
}

/* The next table may be far too large to krige globally. */
static void
open_files (QdPane *pane, const char *const *paths)
{
  const QdKrigingParams *params = qd_model_get_params (qd_pane_get_model (pane));

  if (params->nmax == 0)
    qd_kriging_set_global (qd_pane_get_model (pane), FALSE);
  qd_model_open (qd_pane_get_model (pane), paths);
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
      g_strdup_printf (qd_ngettext ("%s system solved for %s cells",
                                    "%s systems solved for %s cells", result->n_systems),
                       qd_label_count (result->n_systems).text,
                       qd_label_count (qd_kriging_result_count_cells (result)).text);
  g_autofree char *notes = qd_kriging_note_reading (result->samples);

  return result->samples->problem != NULL
             ? g_strdup (_ ("No samples yet"))
             : g_strjoin ("\n", samples, systems, *notes != '\0' ? notes : NULL, NULL);
}

static void
show_columns (const Columns *columns, const QdSamples *samples)
{
  const gboolean was_read = samples->problem == NULL;

  show_if (columns->layer, samples->layers != NULL && g_strv_length (samples->layers) > 1);
  if (samples->layers != NULL)
    {
      qd_control_set_options (columns->layer, (const char *const *) samples->layers);
      qd_control_set_automatic (columns->layer, samples->layers[samples->layer]);
    }
  for (QdRole role = 0; role < QD_N_ROLES; role++)
    {
      qd_control_set_options (columns->roles[role], (const char *const *) samples->column_names);
      qd_control_set_automatic (columns->roles[role],
                                was_read ? samples->column_names[samples->columns[role]] : NULL);
    }
  qd_control_set_automatic (columns->coordinates, !was_read         ? NULL
                                                  : samples->lonlat ? "lonlat"
                                                                    : "planar");
}

/* One condition on the rows can be stepped through from the top of the sidebar. */
static void
show_selection (QdKrigingPane *self, const QdSamples *samples, const QdKrigingParams *params)
{
  const gboolean has_one = params->where != NULL && g_strv_length (params->where) == 1
                           && samples->record.other_selections != NULL;
  const QdParamSpec *spec = qd_params_find (&qd_kriging_params, "where");
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autofree char *current = qd_param_format (spec, params);
  g_auto (GStrv) options = NULL;

  for (guint i = 0; has_one && samples->record.other_selections[i] != NULL; i++)
    {
      g_autofree char *option = qd_param_format (
          spec,
          &(QdKrigingParams){ .where = (char *[]){ samples->record.other_selections[i], NULL } });

      g_strv_builder_add (builder, option);
    }
  options = g_strv_builder_end (builder);
  qd_control_set_options (self->selection, (const char *const *) options);
  show_if (self->selection, has_one && g_strv_contains ((const char *const *) options, current));
}

static void
show_samples (QdKrigingPane *self, const QdSamples *samples)
{
  const QdMap map = qd_kriging_map (samples);
  g_autofree char *problem =
      samples->problem != NULL ? g_markup_escape_text (samples->problem, -1) : NULL;

  show_columns (&self->columns, samples);
  show_columns (&self->chooser_columns, samples);
  adw_status_page_set_description (self->chooser, problem);
  qd_control_set_options (self->value, (const char *const *) samples->column_names);
  qd_control_set_automatic (
      self->value, problem == NULL ? samples->column_names[samples->columns[QD_ROLE_VALUE]] : NULL);
  show_if (self->value, problem == NULL && g_strv_length (samples->column_names) > QD_N_ROLES);
  show_if (self->non_detects, samples->record.non_detects > 0);
  show_if (self->detection_limit, samples->record.non_detects > 0);
  show_if (self->repeats, samples->record.duplicates_merged > 0);
  qd_control_set_automatic (self->repeats, qd_repeat_rules[QD_REPEATS_MEAN].name);
  qd_control_set_automatic (self->crs, samples->record.converted_from != NULL
                                           ? samples->record.converted_from
                                       : samples->crs != NULL ? samples->crs->name
                                                              : NULL);
  qd_control_set_range (self->threshold, qd_samples_undo_log (samples, samples->low),
                        qd_samples_undo_log (samples, samples->high));
  qd_canvas_set_map (self->map, problem == NULL ? &map : NULL);
  qd_canvas_fit (self->map);
}

/* Each slider has room round its fitted value. */
static void
span_sliders (QdKrigingPane *self, const QdKrigingResult *result)
{
  const double in_bins = qd_variogram_get_highest (result->variogram),
               highest = in_bins > 0 ? in_bins : result->samples->variance;
  const double cutoff = result->variogram->plan.cutoff;

  qd_control_set_range (self->nugget, 0, highest);
  qd_control_set_range (self->psill, highest / 100, 2 * MAX (highest, result->model.psill));
  qd_control_set_range (self->range, cutoff / 200, MAX (cutoff, 2 * result->model.range));
}

static void
show_choices (QdKrigingPane *self, const QdKrigingFigure *figure, const QdKrigingParams *params)
{
  const QdKrigingResult *result = figure->result;
  g_autofree char *size = g_strdup_printf ("%dx%d", result->size.width, result->size.height);

  qd_control_set_automatic (self->size, size);
  qd_control_set_automatic_number (self->nmax, result->problem.plan.nmax);
  qd_control_set_automatic_number (self->per_quadrant, result->neighbourhood.per_quadrant > 0
                                                           ? result->neighbourhood.per_quadrant
                                                           : NAN);
  if (!qd_kriging_holds_numbers (params))
    span_sliders (self, result);
  qd_control_set_automatic (self->shape, params->model == QD_PARAM_UNSET
                                             ? qd_kriging_shapes[result->model.shape].name
                                             : NULL);
  qd_control_set_automatic_number (self->nugget, result->model.nugget);
  qd_control_set_automatic_number (self->psill, result->model.psill);
  qd_control_set_automatic_number (self->range, result->model.range);
  qd_control_set_automatic_number (self->kappa, result->model.kappa);
  qd_control_set_automatic_number (self->mean, result->samples->mean);
  qd_control_set_automatic_number (self->cutoff, result->variogram->plan.cutoff);
  qd_control_set_automatic_number (self->threshold, figure->units.threshold);
  qd_control_set_automatic_number (self->interval,
                                   figure->contours != NULL ? figure->contours->levels.step : NAN);
}

static void
scene_changed (QdPane *pane, QdScene *scene, gboolean is_new_file)
{
  QdKrigingPane *self = QD_KRIGING_PANE (pane);
  const QdSamples *samples = ((const QdKrigingResult *) scene->result)->samples;

  qd_relief_set_figure (self->relief, get_figure (self));
  if (self->samples_stamp != samples->stamp)
    {
      show_samples (self, samples);
      show_selection (self, samples, scene->params);
    }
  self->samples_stamp = samples->stamp;
  if (get_figure (self) != NULL)
    show_choices (self, get_figure (self), scene->params);

  show_neighbourhood (self);
  show_page (self);
  qd_canvas_redraw (self->map);
  qd_canvas_redraw (self->scatter);
}

/* Behind the 3-D surface the map has no size, and so cannot work out the extent from its camera. */
static void
restore_view (QdPane *pane, const QdPaneState *state)
{
  const QdKrigingParams *params = qd_model_get_params (qd_pane_get_model (pane));

  qd_pane_state_apply (state, qd_pane_get_model (pane), params->view == QD_KRIGING_VIEW_RELIEF);
}

static void
add_controls (QdPane *pane, GtkListBox *group, const char *const *names)
{
  for (; *names != NULL; names++)
    qd_pane_add_control (pane, group, *names);
}

static Columns
add_column_controls (QdPane *pane, GtkListBox *group)
{
  static const char *const roles[QD_N_ROLES] = { "x", "y", "value" };
  Columns columns = { qd_pane_add_control (pane, group, "layer") };

  for (QdRole role = 0; role < QD_N_ROLES; role++)
    columns.roles[role] = qd_pane_add_control (pane, group, roles[role]);
  columns.coordinates = qd_pane_add_control (pane, group, "coordinates");
  return columns;
}

static void
add_pages (QdKrigingPane *self)
{
  static const QdCanvasDelegate map = { draw_map, describe_point, follow_view, .click = pick_cell };
  GtkListBox *list = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE,
                                   "css-classes", (const char *[]){ "boxed-list", NULL }, NULL);

  self->map = qd_canvas_new (_ ("Map of the kriged surface and the samples"), &map, self);
  gtk_widget_set_name (GTK_WIDGET (self->map), "picture");
  g_signal_connect (self, "notify::scale-factor", G_CALLBACK (follow_view), NULL);
  self->relief = qd_relief_new (get_model (self));
  g_signal_connect_swapped (self->relief, "unavailable", G_CALLBACK (on_relief_unavailable), self);
  self->chooser_columns = add_column_controls (QD_PANE (self), list);
  qd_pane_add_control (QD_PANE (self), list, "nodata");
  self->chooser = g_object_new (
      ADW_TYPE_STATUS_PAGE, "name", "chooser", "title", _ ("Choose the Columns"), "child",
      g_object_new (ADW_TYPE_CLAMP, "maximum-size", 380, "child", list, NULL), NULL);

  self->pages = GTK_STACK (gtk_stack_new ());
  gtk_stack_add_child (self->pages, GTK_WIDGET (self->map));
  gtk_stack_add_child (self->pages, GTK_WIDGET (self->relief));
  gtk_stack_add_child (self->pages, GTK_WIDGET (self->chooser));
  qd_pane_set_content (QD_PANE (self), qd_magnifier_new (GTK_WIDGET (self->pages)));
}

static void
add_map_controls (QdKrigingPane *self)
{
  QdPane *pane = QD_PANE (self);
  GtkListBox *group = qd_pane_add_group (pane, _ ("Surface"), FALSE);

  /* A wrong encoding shows only in the names, so one that was chosen stays in view. */
  self->encoding = qd_pane_add_control (pane, group, "encoding");
  self->value = qd_pane_add_control (pane, group, "value");
  self->selection = qd_pane_add_control (pane, group, "where");
  show_if (self->value, FALSE);
  show_if (self->selection, FALSE);
  add_controls (pane, group, (const char *[]){ "view", "show", NULL });
  self->threshold = qd_pane_add_control (pane, group, "threshold");
  self->split = qd_pane_add_control (pane, group, "split");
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
  /* Last, so that its coming and going moves no other slider. */
  self->kappa = qd_pane_add_control (pane, group, "kappa");
  qd_control_set_range (self->kappa, 0.1, 5);
}

static void
add_prediction_controls (QdKrigingPane *self)
{
  static const QdCanvasDelegate scatter = { draw_scatter };
  QdPane *pane = QD_PANE (self);
  GtkListBox *group = qd_pane_add_group (pane, _ ("Prediction"), FALSE);

  self->nmax = qd_pane_add_control (pane, group, "nmax");
  qd_control_set_range (self->nmax, 1, QD_KRIGING_MAX_NEIGHBOURS);
  self->global = g_object_new (GTK_TYPE_SWITCH, "name", "global", NULL);
  g_signal_connect_swapped (self->global, "notify::active", G_CALLBACK (on_global_switched), self);
  gtk_list_box_append (group, qd_row_new (_ ("Use all samples"), self->global));
  qd_pane_add_control (pane, group, "kind");
  self->mean = qd_pane_add_control (pane, group, "mean");

  qd_pane_add_control (pane, group, "cross-validate");
  self->scatter =
      qd_canvas_new (_ ("Each sample against its prediction from the others"), &scatter, self);
  g_object_set (self->scatter, "name", "scatter", "height-request", SCATTER_HEIGHT, "focusable",
                FALSE, NULL);
  qd_pane_add_card (pane, _ ("Leave-one-out"), GTK_WIDGET (self->scatter));
}

static void
add_folded_controls (QdKrigingPane *self)
{
  QdPane *pane = QD_PANE (self);
  GtkListBox *group = qd_pane_add_group (pane, _ ("Columns"), TRUE);

  self->columns = add_column_controls (pane, group);
  self->crs = qd_pane_add_control (pane, group, "crs");
  add_controls (pane, group, (const char *[]){ "to-crs", "log", NULL });
  self->log_offset = qd_pane_add_control (pane, group, "log-offset");
  self->back_transform = qd_pane_add_control (pane, group, "back-transform");
  self->estimate = qd_pane_add_control (pane, group, "estimate");

  group = qd_pane_add_group (pane, _ ("Rows"), TRUE);
  qd_pane_add_control (pane, group, "where");
  self->repeats = qd_pane_add_control (pane, group, "repeats");
  self->non_detects = qd_pane_add_control (pane, group, "non-detects");
  self->detection_limit = qd_pane_add_control (pane, group, "detection-limit");
  add_controls (pane, group,
                (const char *[]){ "nodata", "keep-codes", "negative-limits", "skip-text", "strays",
                                  "decimal", "encoding", NULL });

  group = qd_pane_add_group (pane, _ ("Appearance"), TRUE);
  add_controls (pane, group,
                (const char *[]){ "hull", "no-fade", "no-samples", "no-contours", NULL });
  self->interval = qd_pane_add_control (pane, group, "interval");
  add_controls (pane, group, (const char *[]){ "limits", "floor", "weights-at", NULL });

  group = qd_pane_add_group (pane, _ ("Advanced"), TRUE);
  self->cutoff = qd_pane_add_control (pane, group, "cutoff");
  add_controls (
      pane, group,
      (const char *[]){ "direction", "tolerance", "anisotropy", "maxdist", "nmin", NULL });
  self->per_quadrant = qd_pane_add_control (pane, group, "per-quadrant");
  self->size = qd_pane_add_control (pane, group, "size");
  add_controls (pane, group, (const char *[]){ "cell-size", "precision", NULL });
}

static void
qd_kriging_pane_constructed (GObject *object)
{
  QdKrigingPane *self = QD_KRIGING_PANE (object);

  G_OBJECT_CLASS (qd_kriging_pane_parent_class)->constructed (object);

  add_pages (self);
  add_map_controls (self);
  qd_pane_add_card (QD_PANE (self), _ ("Variogram"),
                    GTK_WIDGET (qd_variogram_editor_new (get_model (self))));
  add_model_controls (self);
  add_prediction_controls (self);
  add_folded_controls (self);
  qd_model_set_param (get_model (self), "interactive", "true", NULL);
}

static void
qd_kriging_pane_class_init (QdKrigingPaneClass *klass)
{
  static const QdPresenter presenter = { present, (GDestroyNotify) qd_kriging_figure_free };
  QdPaneClass *pane_class = QD_PANE_CLASS (klass);

  G_OBJECT_CLASS (klass)->constructed = qd_kriging_pane_constructed;
  pane_class->workload = &qd_kriging_workload;
  pane_class->presenter = &presenter;
  pane_class->camera_settings = "extent frame scale";
  pane_class->describe = describe;
  pane_class->scene_changed = scene_changed;
  pane_class->params_changed = params_changed;
  pane_class->open = open_files;
  pane_class->restore_view = restore_view;
}

static void
qd_kriging_pane_init (QdKrigingPane *self)
{
}
