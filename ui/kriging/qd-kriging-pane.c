/* The map, kriged again for whatever is in view, with the variogram and its model beside it. */

#include "qd-pane.h"

#include "qd-dialogs.h"
#include "qd-exports.h"
#include "qd-kriging-histograms.h"
#include "qd-kriging-layers.h"
#include "qd-kriging-map.h"
#include "qd-kriging-model.h"
#include "qd-kriging-plots.h"
#include "qd-kriging-simulation.h"
#include "qd-realisation-film.h"
#include "qd-relief.h"
#include "qd-sample-panel.h"
#include "qd-section-tool.h"
#include "qd-series-row.h"
#include "qd-site-group.h"
#include "qd-variogram-group.h"
#include "qd-weights-inset.h"

#define PICK_RADIUS 8
#define RING_RADIUS 9

/* A map that is so many times wider than high is larger above the film than beside it. */
#define STACKED_ASPECT 1.4

#define QD_TYPE_KRIGING_PANE (qd_kriging_pane_get_type ())
G_DECLARE_FINAL_TYPE (QdKrigingPane, qd_kriging_pane, QD, KRIGING_PANE, QdPane)

struct _QdKrigingPane
{
  QdPane parent_instance;

  QdModel *model;
  GtkStack *pages;
  QdCanvas *map, *scatter;
  GtkWidget *relief, *chooser, *encoding, *volume;
  GtkOrientable *pictures;
  GtkGesture *section_tool;
  QdMap home; /* what the map shows when it is fitted */
  QdCanvas *sizes;
  GtkLabel *size_median, *size_range;
  QdSamplePanel *samples;
  QdRealisationFilm *film;
  GtkWidget *play;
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
  QdKrigingPane *self = data;

  qd_kriging_layers_draw (&self->layers, cr, self->map, theme);
}

static char *
describe_point (double x, double y, gpointer data)
{
  QdKrigingPane *self = data;

  return qd_kriging_layers_describe (&self->layers, self->map, x, y);
}

static void
follow_view (gpointer data)
{
  QdKrigingPane *self = data;
  const QdExtent *window;
  const QdView *view;

  qd_realisation_film_follow (self->film, self->map);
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

/* Dark and light, to be seen on any colour. */
static void
append_ring (GtkSnapshot *snapshot, QdPoint at)
{
  const double reach = RING_RADIUS + 3;
  cairo_t *cr = gtk_snapshot_append_cairo (
      snapshot, &GRAPHENE_RECT_INIT (at.x - reach, at.y - reach, 2 * reach, 2 * reach));

  cairo_arc (cr, at.x, at.y, RING_RADIUS, 0, 2 * G_PI);
  cairo_set_line_width (cr, 5);
  cairo_stroke_preserve (cr);
  cairo_set_source_rgb (cr, 1, 1, 1);
  cairo_set_line_width (cr, 2.5);
  cairo_stroke (cr);
  cairo_destroy (cr);
}

/* The map goes to a sample that the user selects and, in a volume, to its level. */
static void
show_selected (QdKrigingPane *self, gboolean is_by_user)
{
  const QdView *view;
  const QdKrigingFigure *figure = get_figure (self, &view);
  QdLeftOutRow sample;
  QdPoint at;

  qd_canvas_refresh (self->map);
  if (!is_by_user || figure == NULL || !qd_sample_panel_get_selected (self->samples, &sample)
      || qd_kriging_place_on_map (figure->surface, sample.place, sample.z, view, &at))
    return;

  if (figure->surface->slice != NULL)
    g_object_set (self->model, "cut", QD_KRIGING_CUT_LEVEL, "level", sample.z, NULL);
  if (figure->surface->samples->lonlat)
    sample.place.x = qd_longitude_from (sample.place.x, self->home.bounds.x_min);
  if (!qd_kriging_surface_is_section (figure->surface))
    qd_canvas_reveal (self->map, sample.place.x, sample.place.y);
}

/* If the shader fails, the model is asked for colours, but not in the middle of a frame. */
static void
overlay_map (GtkSnapshot *snapshot, gpointer data)
{
  QdKrigingPane *self = data;
  const QdView *view;
  const QdKrigingFigure *figure = get_figure (self, &view);
  QdLeftOutRow sample;
  QdPoint at;

  if (!qd_kriging_layers_append (&self->layers, snapshot, self->map) && self->fallback_id == 0)
    self->fallback_id = g_idle_add_once (fall_back, self);
  if (figure != NULL && qd_sample_panel_get_selected (self->samples, &sample)
      && qd_kriging_place_on_map (figure->surface, sample.place, sample.z, view, &at))
    append_ring (snapshot, at);
  qd_section_tool_append (self->section_tool, snapshot);
}

/* While the samples are listed, a click finds the row of the nearest. A click on the picked cell,
 * or on its magnified neighbours, hides them. */
static void
pick_cell (double x, double y, gpointer data)
{
  QdKrigingPane *self = data;
  const QdView *view;
  const QdKrigingFigure *figure = get_figure (self, &view);
  QdRect inset = { 0 };
  int column, row;

  if (figure == NULL
      || qd_sample_panel_pick (self->samples, figure->surface, view, (QdPoint){ x, y }))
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
draw_sizes (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer data)
{
  const QdScene *scene = qd_model_get_scene (QD_KRIGING_PANE (data)->model);
  const QdKrigingResult *result = scene != NULL ? scene->result : NULL;
  const QdRect plot = qd_rect_inset (*area, 6, 8, 12, 6);
  QdKrigingFigureParams params;

  if (result == NULL || result->simulator == NULL)
    return;

  params = ((const QdKrigingParams *) scene->params)->figure;
  params.units = qd_kriging_get_simulated_units (scene->params, result->surface->samples);
  qd_sizes_above_draw (cr, &plot, theme, result->surface, &params);
}

static QdLabel
label_size (double size, const QdSizeUnit *unit)
{
  return qd_label_number (qd_round_to_digits (unit->factor * size, 3), 3);
}

static void
show_sizes (QdKrigingPane *self, const QdScene *scene)
{
  const QdKrigingResult *result = scene->result;
  g_autofree char *median = NULL, *range = NULL;

  if (result->simulator != NULL)
    {
      const QdSizeSummary sizes = qd_simulated_summarise_sizes (result->surface->simulated);
      const QdSizeUnit unit = qd_kriging_choose_size_unit (
          result->surface, &((const QdKrigingParams *) scene->params)->figure);

      median = g_strjoin (" ", label_size (sizes.p50, &unit).text, unit.name.text, NULL);
      range = g_strjoin (" – ", label_size (sizes.p5, &unit).text,
                         label_size (sizes.p95, &unit).text, NULL);
    }
  gtk_label_set_text (self->size_median, median != NULL ? median : "");
  gtk_label_set_text (self->size_range, range != NULL ? range : "");
  qd_canvas_redraw (self->sizes);
}

static void
show_playing (QdKrigingPane *self)
{
  const gboolean is_playing =
      ((const QdKrigingSettings *) qd_model_get_params (self->model))->is_playing;
  const char *label = is_playing ? _ ("Pause") : _ ("Play");

  g_object_set (self->play, "tooltip-text", label, "icon-name",
                is_playing ? "media-playback-pause-symbolic" : "media-playback-start-symbolic",
                NULL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->play), GTK_ACCESSIBLE_PROPERTY_LABEL, label,
                                  -1);
}

static void
export_to (gpointer self, const char *const *paths, gconstpointer is_of_realisation)
{
  QdExport export = qd_export_for_scene (QD_KRIGING_PANE (self)->model, qd_scene_export);
  QdKrigingParams *params = ((QdScene *) export.data)->params;

  if (is_of_realisation != NULL)
    params->simulation.shown = qd_realisation_film_get_number (QD_KRIGING_PANE (self)->film);
  qd_export_start (self, paths[0], &export);
}

static void
activate (GtkWidget *widget, const char *action, GVariant *parameter)
{
  QdKrigingPane *self = QD_KRIGING_PANE (widget);

  if (g_str_equal (action, "kriging.report"))
    qd_choose_files (self, _ ("Export the Report"), QD_CHOOSE_NEW_FILE, "report.html", export_to,
                     NULL);
  else if (g_str_equal (action, "kriging.export-blocks"))
    qd_choose_files (self, _ ("Export the Block Model (.csv .nc .vtk)"), QD_CHOOSE_NEW_FILE,
                     "blocks.csv", export_to, NULL);
  else if (g_str_equal (action, "kriging.draw-section"))
    g_object_set (self->model, "section", NULL, "cut", QD_KRIGING_CUT_DRAWN, NULL);
  else
    qd_kriging_model_step (
        self->model,
        qd_kriging_model_find_series (self->model, g_str_has_suffix (action, "second-series")),
        g_variant_get_int32 (parameter));
}

static void
control_film (GtkWidget *widget, const char *action, GVariant *parameter)
{
  QdKrigingPane *self = QD_KRIGING_PANE (widget);
  const QdKrigingSettings *settings = qd_model_get_params (self->model);

  if (!settings->simulates)
    return;

  if (g_str_equal (action, "kriging.play"))
    g_object_set (self->model, "playing", !settings->is_playing, NULL);
  else if (g_str_equal (action, "kriging.step-film"))
    qd_realisation_film_step (self->film, g_variant_get_int32 (parameter));
  else
    {
      g_object_set (self->model, "playing", FALSE, NULL);
      qd_choose_files (self, _ ("Export This Realisation"), QD_CHOOSE_NEW_FILE, "realisation.png",
                       export_to, self);
    }
}

static void
place_film (QdKrigingPane *self)
{
  const QdKrigingSettings *settings = qd_model_get_params (self->model);
  const gboolean is_stacked =
      settings->view == QD_KRIGING_VIEW_MAP && !settings->lists_samples
      && qd_extent_width (&self->home.extent) > STACKED_ASPECT * fmax (self->home.exaggeration, 1)
                                                    * qd_extent_height (&self->home.extent);

  gtk_orientable_set_orientation (self->pictures, is_stacked ? GTK_ORIENTATION_VERTICAL
                                                             : GTK_ORIENTATION_HORIZONTAL);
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
  place_film (self);
  if (page == gtk_stack_get_visible_child (self->pages))
    return;
  gtk_stack_set_visible_child (self->pages, page);
  qd_pane_focus_picture (QD_PANE (self));
}

static void
set_home (QdKrigingPane *self, const QdMap *map)
{
  self->home = *map;
  place_film (self);
  qd_canvas_replace_map (self->map, map);
  if (!qd_extent_is_set (
          &((const QdKrigingSettings *) qd_model_get_shown (self->model)->params)->window))
    qd_canvas_fit (self->map);
}

/* The map opens on the typed extent, or else on the overview. From there it can be moved to all of
 * the samples, or round the globe; but beyond a boundary only to find a listed sample. */
static void
show_samples (QdKrigingPane *self, const QdScene *scene)
{
  const QdKrigingSource *source = scene->source;
  const QdKrigingSettings *settings = scene->params;
  const gboolean is_typed = qd_extent_is_set (&settings->grid_extent),
                 is_bounded = is_typed || source->site->boundary != NULL;
  const QdExtent *home = is_typed ? &settings->grid_extent : &source->overview;
  const double x = (home->x_min + home->x_max) / 2, y = (home->y_min + home->y_max) / 2;
  QdExtent all =
      source->samples->lonlat ? (QdExtent){ x - 180, -90, x + 180, 90 } : source->samples->extent;
  QdMap map = qd_kriging_map (source->samples, home);

  /* Equal room on either side keeps the site in the middle of a frame of any shape. */
  if (is_bounded && !source->samples->lonlat)
    all = (QdExtent){ MIN (all.x_min, 2 * x - all.x_max), MIN (all.y_min, 2 * y - all.y_max),
                      MAX (all.x_max, 2 * x - all.x_min), MAX (all.y_max, 2 * y - all.y_min) };
  if (!is_bounded || settings->lists_samples)
    map.bounds = (QdExtent){ MIN (all.x_min, home->x_min), MIN (all.y_min, home->y_min),
                             MAX (all.x_max, home->x_max), MAX (all.y_max, home->y_max) };
  if (scene->is_new_file || scene->is_reloaded || !qd_extent_equal (&map.extent, &self->home.extent)
      || !qd_extent_equal (&map.bounds, &self->home.bounds))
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
  if (failure == NULL && !source->samples->is_3d)
    show_samples (self, scene);
  qd_canvas_redraw (self->scatter);
  show_sizes (self, scene);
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

  gtk_widget_class_install_action (widget_class, "kriging.report", NULL, activate);
  gtk_widget_class_install_action (widget_class, "kriging.export-blocks", NULL, activate);
  gtk_widget_class_install_action (widget_class, "kriging.draw-section", NULL, activate);
  gtk_widget_class_install_action (widget_class, "kriging.play", NULL, control_film);
  gtk_widget_class_install_action (widget_class, "kriging.export-realisation", NULL, control_film);
  gtk_widget_class_install_action (widget_class, "kriging.step-film", "i", control_film);
  gtk_widget_class_install_action (widget_class, "kriging.step-series", "i", activate);
  gtk_widget_class_install_action (widget_class, "kriging.step-second-series", "i", activate);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_space, 0, "kriging.play", NULL);
  for (int step = -1; step <= 1; step += 2)
    {
      const guint key = step < 0 ? GDK_KEY_Page_Up : GDK_KEY_Page_Down;

      gtk_widget_class_add_binding_action (widget_class, key, 0, "kriging.step-series", "i", step);
      gtk_widget_class_add_binding_action (widget_class, key, GDK_SHIFT_MASK,
                                           "kriging.step-second-series", "i", step);
      gtk_widget_class_add_binding_action (widget_class, step < 0 ? GDK_KEY_comma : GDK_KEY_period,
                                           0, "kriging.step-film", "i", step);
    }

  g_type_ensure (QD_TYPE_KRIGING_MODEL);
  g_type_ensure (QD_TYPE_REALISATION_FILM);
  g_type_ensure (QD_TYPE_RELIEF);
  g_type_ensure (QD_TYPE_SAMPLE_PANEL);
  g_type_ensure (QD_TYPE_SERIES_ROW);
  g_type_ensure (QD_TYPE_SITE_GROUP);
  g_type_ensure (QD_TYPE_VARIOGRAM_GROUP);
  gtk_widget_class_set_template_from_resource (widget_class, QD_TEMPLATES "qd-kriging-pane.ui");
  gtk_widget_class_bind_template_child (widget_class, QdKrigingPane, model);
  gtk_widget_class_bind_template_child (widget_class, QdKrigingPane, pages);
  gtk_widget_class_bind_template_child (widget_class, QdKrigingPane, map);
  gtk_widget_class_bind_template_child (widget_class, QdKrigingPane, scatter);
  gtk_widget_class_bind_template_child (widget_class, QdKrigingPane, relief);
  gtk_widget_class_bind_template_child (widget_class, QdKrigingPane, chooser);
  gtk_widget_class_bind_template_child (widget_class, QdKrigingPane, encoding);
  gtk_widget_class_bind_template_child (widget_class, QdKrigingPane, sizes);
  gtk_widget_class_bind_template_child (widget_class, QdKrigingPane, samples);
  gtk_widget_class_bind_template_child (widget_class, QdKrigingPane, film);
  gtk_widget_class_bind_template_child (widget_class, QdKrigingPane, play);
  gtk_widget_class_bind_template_child (widget_class, QdKrigingPane, volume);
  gtk_widget_class_bind_template_child (widget_class, QdKrigingPane, pictures);
  gtk_widget_class_bind_template_child (widget_class, QdKrigingPane, size_median);
  gtk_widget_class_bind_template_child (widget_class, QdKrigingPane, size_range);
  gtk_widget_class_bind_template_callback (widget_class, show_selected);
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
                                scatter = { draw_scatter }, sizes = { draw_sizes };

  self->layers.gl.fragment = "kriging.frag";
  gtk_widget_init_template (GTK_WIDGET (self));
  qd_canvas_set_delegate (self->map, &map, self);
  self->section_tool = qd_section_tool_attach (self->map);
  qd_canvas_set_delegate (self->scatter, &scatter, self);
  qd_canvas_set_delegate (self->sizes, &sizes, self);
  qd_realisation_film_follow (self->film, self->map);
  g_object_set (self->model, "playing", adw_get_enable_animations (GTK_WIDGET (self)), NULL);
  qd_model_view_watch (self, "playing", G_CALLBACK (show_playing));
  /* Else the film's keys would go to the control that was used last. */
  qd_model_view_watch (self, "simulate", G_CALLBACK (qd_pane_focus_picture));
  g_signal_connect (self, "notify::scale-factor", G_CALLBACK (follow_view), NULL);
  qd_model_view_watch (self, "settings", G_CALLBACK (show_settings));
  qd_model_view_watch (self, "shown", G_CALLBACK (show_picture));
  qd_model_view_watch (self, "scene", G_CALLBACK (show_scene));
}
