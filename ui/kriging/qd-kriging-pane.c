/* The map, kriged again for whatever is in view, with the variogram and its model beside it. */

#include "qd-pane.h"

#include "qd-kriging-layers.h"
#include "qd-kriging-map.h"
#include "qd-kriging-model.h"
#include "qd-kriging-plots.h"
#include "qd-relief.h"
#include "qd-section-tool.h"
#include "qd-text.h"
#include "qd-variogram-editor.h"
#include "qd-weights-inset.h"

#define PICK_RADIUS 8

#define QD_TYPE_KRIGING_PANE (qd_kriging_pane_get_type ())
G_DECLARE_FINAL_TYPE (QdKrigingPane, qd_kriging_pane, QD, KRIGING_PANE, QdPane)

struct _QdKrigingPane
{
  QdPane parent_instance;

  QdModel *model;
  GtkStack *pages;
  QdCanvas *map, *variogram, *scatter;
  GtkWidget *relief, *chooser, *encoding, *volume;
  GtkGesture *section_tool;
  QdMap home; /* what the map shows when it is fitted */
  QdKrigingLayers layers;
  guint fallback_id;
};

G_DEFINE_FINAL_TYPE (QdKrigingPane, qd_kriging_pane, QD_TYPE_PANE)

/* NULL unless there are samples, and the map has a size. */
static const QdKrigingFigure *
get_figure (QdKrigingPane *self, const QdView **view)
{
  *view = qd_canvas_get_view (self->map);
  return *view != NULL ? qd_kriging_model_get_figure (self->model) : NULL;
}

static void
draw_map (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer data)
{
  const QdView *view;
  const QdKrigingFigure *figure = get_figure (data, &view);

  if (figure == NULL)
    return;

  qd_kriging_map_draw_ground (cr, view, theme);
  qd_kriging_map_draw_legend (figure, cr, view, theme);
}

static char *
describe_point (double pixel_x, double pixel_y, gpointer data)
{
  const QdView *view;
  const QdKrigingFigure *figure = get_figure (data, &view);
  const QdKrigingGrid *grid;
  g_autofree char *cell = NULL;
  double x, y;
  int decimals;

  if (figure == NULL || qd_scene_is_draft (qd_model_get_shown (QD_KRIGING_PANE (data)->model)))
    return NULL;

  grid = &figure->surface->grid;
  x = qd_view_from_x (view, pixel_x);
  y = qd_view_from_y (view, pixel_y);
  decimals = CLAMP (ceil (-log10 (qd_extent_height (&grid->extent) / grid->size.height)), 0, 9);
  if ((cell = qd_kriging_figure_describe (figure, x, y)) == NULL)
    return NULL;
  if (figure->surface->samples->lonlat)
    return g_strdup_printf ("%s  %s · %s", qd_label_latitude (y, decimals).text,
                            qd_label_longitude (x, decimals).text, cell);
  if (figure->surface->slice != NULL)
    {
      g_autofree char *place = qd_slice_describe_place (figure->surface, x, y);

      return g_strjoin (" · ", place, cell, NULL);
    }
  return g_strdup_printf ("x %.*f  y %.*f · %s", decimals, x, decimals, y, cell);
}

static void
follow_view (gpointer data)
{
  QdKrigingPane *self = data;
  const QdExtent *window;
  const QdView *view;

  if (get_figure (self, &view) == NULL)
    return;

  window = qd_kriging_fills_frame (view, &self->home.extent) ? NULL : &view->extent;
  g_object_set (self->model, "frame",
                &(QdSize){ rint (view->frame.width), rint (view->frame.height) }, "scale",
                qd_get_pixel_density (GTK_WIDGET (self->map)), "shader",
                qd_gl_layer_is_usable (&self->layers.gl, GTK_WIDGET (self)), "window", window,
                "extent", window, NULL);
}

static void
fall_back (gpointer data)
{
  QD_KRIGING_PANE (data)->fallback_id = 0;
  follow_view (data);
}

/* If the shader fails, the model is asked for colours, but not in the middle of a frame. */
static void
overlay_map (GtkSnapshot *snapshot, gpointer data)
{
  QdKrigingPane *self = data;

  if (!qd_kriging_layers_append (&self->layers, snapshot, self->map) && self->fallback_id == 0)
    self->fallback_id = g_idle_add_once (fall_back, self);
  qd_section_tool_append (self->section_tool, snapshot);
}

/* A click on the picked cell, or on its magnified neighbours, hides them. */
static void
pick_cell (double x, double y, gpointer data)
{
  QdKrigingPane *self = data;
  const QdView *view;
  const QdKrigingFigure *figure = get_figure (self, &view);
  QdRect inset = { 0 };
  int column, row;

  if (figure == NULL)
    return;

  if (figure->weights != NULL)
    inset = qd_weights_inset_locate (figure, view);
  if (!qd_rect_contains (&view->frame, x, y) || qd_rect_contains (&inset, x, y)
      || (figure->weights != NULL
          && hypot (qd_view_to_x (view, figure->weights->at.x) - x,
                    qd_view_to_y (view, figure->weights->at.y) - y)
                 < PICK_RADIUS))
    qd_model_reset_param (self->model, "weights-at");
  else if (qd_kriging_grid_find_cell (&figure->surface->grid, qd_view_from_x (view, x),
                                      qd_view_from_y (view, y), &column, &row))
    {
      const QdCoordinates centre = qd_kriging_grid_get_centre (&figure->surface->grid, column, row);

      g_object_set (self->model, "weights-at", &centre, NULL);
    }
}

static void
draw_scatter (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer data)
{
  const QdScene *scene = qd_model_get_scene (QD_KRIGING_PANE (data)->model);
  const QdKrigingAnalysis *analysis = scene != NULL ? scene->analysis : NULL;
  const QdRect plot = qd_rect_inset (*area, 6, 8, 0, 8);

  if (analysis != NULL && analysis->validation != NULL)
    qd_cross_validation_draw (cr, &plot, theme, analysis->validation);
}

static void
redraw_variogram (QdKrigingPane *self)
{
  qd_canvas_redraw (self->variogram);
}

static void
show_settings (QdKrigingPane *self)
{
  const QdKrigingSettings *settings = qd_model_get_params (self->model);
  GtkWidget *page = qd_kriging_model_get_figure (self->model) == NULL ? self->chooser
                    : settings->view == QD_KRIGING_VIEW_RELIEF        ? self->relief
                                                                      : GTK_WIDGET (self->map);

  /* A wrong encoding shows only in the names, so one that was chosen stays in view. */
  gtk_widget_set_visible (self->encoding, settings->params.table.encoding != NULL);
  gtk_widget_set_visible (self->volume, settings->params.samples.z != NULL);
  if (page == gtk_stack_get_visible_child (self->pages))
    return;
  gtk_stack_set_visible_child (self->pages, page);
  qd_pane_focus_picture (QD_PANE (self));
}

static void
set_home (QdKrigingPane *self, const QdMap *map)
{
  self->home = *map;
  qd_canvas_set_map (self->map, map);
  qd_canvas_fit (self->map);
}

/* The map opens on the bulk of the samples, and can be moved to all of them or round the globe. */
static void
show_samples (QdKrigingPane *self, const QdKrigingSource *source)
{
  const QdExtent *overview = &source->overview;
  const double middle = (overview->x_min + overview->x_max) / 2;
  const QdExtent all = source->samples->lonlat ? (QdExtent){ middle - 180, -90, middle + 180, 90 }
                                               : source->samples->extent;
  QdMap map = qd_kriging_map (source->samples, overview);

  map.bounds = (QdExtent){ MIN (all.x_min, overview->x_min), MIN (all.y_min, overview->y_min),
                           MAX (all.x_max, overview->x_max), MAX (all.y_max, overview->y_max) };
  set_home (self, &map);
}

/* The camera stays as it is from one slice to the next, unless their axes differ. */
static void
show_slice (QdKrigingPane *self, const QdKrigingSurface *slice)
{
  const QdMap map = qd_kriging_map_of_surface (slice);

  if (!qd_extent_equal (&map.extent, &self->home.extent)
      || map.exaggeration != self->home.exaggeration)
    set_home (self, &map);
}

static void
show_scene (QdKrigingPane *self)
{
  QdScene *scene = qd_model_get_scene (self->model);
  const QdKrigingSource *source = scene->source;
  g_autofree char *failure =
      source->failure != NULL ? g_markup_escape_text (source->failure->message, -1) : NULL;

  adw_status_page_set_description (ADW_STATUS_PAGE (self->chooser), failure);
  if (failure == NULL && !source->samples->is_3d && (scene->is_new_file || scene->is_reloaded))
    show_samples (self, source);
  qd_canvas_redraw (self->scatter);
}

static void
show_picture (QdKrigingPane *self)
{
  const QdKrigingFigure *figure = qd_kriging_model_get_figure (self->model);

  show_settings (self);
  if (figure != NULL && figure->surface->slice != NULL)
    show_slice (self, figure->surface);
  if (qd_kriging_layers_set_scene (&self->layers, qd_model_get_shown (self->model)))
    qd_canvas_redraw (self->map);
  else
    qd_canvas_refresh (self->map);
}

/* Behind the 3-D surface the map has no size, and so cannot work out the extent from its camera. */
static void
restore_view (QdPane *pane, const QdPaneState *state)
{
  const QdKrigingSettings *settings = qd_model_get_params (qd_pane_get_model (pane));

  qd_pane_state_apply (state, qd_pane_get_model (pane), settings->view == QD_KRIGING_VIEW_RELIEF);
}

static void
qd_kriging_pane_dispose (GObject *object)
{
  QdKrigingPane *self = QD_KRIGING_PANE (object);

  g_clear_handle_id (&self->fallback_id, g_source_remove);
  qd_kriging_layers_clear (&self->layers);

  G_OBJECT_CLASS (qd_kriging_pane_parent_class)->dispose (object);
}

static void
qd_kriging_pane_class_init (QdKrigingPaneClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = qd_kriging_pane_dispose;
  QD_PANE_CLASS (klass)->restore_view = restore_view;

  g_type_ensure (QD_TYPE_KRIGING_MODEL);
  g_type_ensure (QD_TYPE_RELIEF);
  gtk_widget_class_set_template_from_resource (widget_class, QD_TEMPLATES "qd-kriging-pane.ui");
  gtk_widget_class_bind_template_child (widget_class, QdKrigingPane, model);
  gtk_widget_class_bind_template_child (widget_class, QdKrigingPane, pages);
  gtk_widget_class_bind_template_child (widget_class, QdKrigingPane, map);
  gtk_widget_class_bind_template_child (widget_class, QdKrigingPane, variogram);
  gtk_widget_class_bind_template_child (widget_class, QdKrigingPane, scatter);
  gtk_widget_class_bind_template_child (widget_class, QdKrigingPane, relief);
  gtk_widget_class_bind_template_child (widget_class, QdKrigingPane, chooser);
  gtk_widget_class_bind_template_child (widget_class, QdKrigingPane, encoding);
  gtk_widget_class_bind_template_child (widget_class, QdKrigingPane, volume);
}

static void
qd_kriging_pane_init (QdKrigingPane *self)
{
  static const QdCanvasDelegate map = { draw_map,
                                        describe_point,
                                        follow_view,
                                        .find_handle = qd_section_tool_find_handle,
                                        .click = pick_cell,
                                        .overlay = overlay_map },
                                scatter = { draw_scatter };

  self->layers.gl.fragment = "kriging.frag";
  gtk_widget_init_template (GTK_WIDGET (self));
  qd_canvas_set_delegate (self->map, &map, self);
  self->section_tool = qd_section_tool_attach (self->map);
  qd_variogram_editor_attach (self->variogram);
  qd_canvas_set_delegate (self->scatter, &scatter, self);
  g_signal_connect (self, "notify::scale-factor", G_CALLBACK (follow_view), NULL);
  qd_model_view_watch (self, "settings", G_CALLBACK (show_settings));
  qd_model_view_watch (self, "settings", G_CALLBACK (redraw_variogram));
  qd_model_view_watch (self, "painted", G_CALLBACK (redraw_variogram));
  qd_model_view_watch (self, "shown", G_CALLBACK (show_picture));
  qd_model_view_watch (self, "scene", G_CALLBACK (show_scene));
}
