#include "qd-kriging-stages.h"

#include "qd-kriging-cut.h"
#include "qd-kriging-map.h"
#include "qd-kriging-simulation.h"
#include "qd-kriging-view-grid.h"

/* A larger grid would hold up the window while it is uploaded, so it is coloured here. */
#define MAX_SHADED_SIDE 2048

/* Fewer cells share fewer systems, so a draft's grid must shrink faster than its time. */
#define DRAFT_CELLS_POWER 1.3
#define MIN_DRAFT_CELLS 5000

/* Of the estimate's units, in the time of one core. */
#define WORK_PER_NS 3

static gboolean
set_up (gconstpointer settings, QdJob *job, GError **error)
{
  return qd_kriging_get_workload (settings)->set_up (settings, job, error);
}

static gpointer
run (gpointer data, gconstpointer params, QdJob *job, GError **error)
{
  g_autoptr (QdKrigingInput) input = NULL;
  QdKrigingGrid grid;

  if (((QdKrigingInput *) data)->source->samples == NULL)
    return g_atomic_rc_box_new0 (QdKrigingResult);
  if ((input = qd_kriging_input_fit (data, params, job, error)) == NULL
      || !qd_kriging_choose_view_grid (&grid, input->source, params, error))
    return NULL;
  return qd_kriging_input_solve (input, &grid, params, job, error);
}

static gboolean
agree (gconstpointer result, gconstpointer other)
{
  return ((const QdKrigingResult *) result)->surface == NULL
         || qd_kriging_workload.agree (result, other);
}

static void
free_picture (gpointer data)
{
  g_autofree QdKrigingPicture *picture = data;

  g_clear_pointer (&picture->diagram, qd_diagram_free);
  g_clear_pointer (&picture->figure, qd_kriging_figure_free);
  cairo_surface_destroy (picture->picture);
  cairo_surface_destroy (picture->land);
}

static gboolean
magnifies_grid (const QdKrigingSettings *settings)
{
  return qd_kriging_has_fixed_grid (settings) && qd_extent_is_set (&settings->window);
}

/* The 3-D surface needs the cells' image. */
static QdKrigingFigureParams
choose_figure (const QdScene *scene,
               const QdKrigingSurface *surface,
               const QdKrigingSettings *settings)
{
  const QdKrigingSource *source = scene->source;
  QdKrigingFigureParams params = qd_kriging_get_figure_params (settings, &surface->grid);

  if (source->span.n_sets > 0)
    params.shared = source->span;
  if (settings->simulates)
    params.units = qd_kriging_get_simulated_units (settings, source->samples);
  params.keeps_values =
      settings->has_shader && settings->frame.width > 0 && settings->view == QD_KRIGING_VIEW_MAP
      && !magnifies_grid (settings)
      && MAX (surface->grid.size.width, surface->grid.size.height) <= MAX_SHADED_SIDE;
  return params;
}

/* The map is hidden meanwhile, so its picture is the cells alone. */
static void
add_diagram (QdKrigingPicture *self, const QdKrigingFigureParams *params, GError **error)
{
  self->extent = self->figure->surface->grid.extent;
  if ((self->diagram = qd_diagram_new (self->figure, params, error)) != NULL)
    self->picture = cairo_surface_reference (self->figure->image);
}

/* Until the map has a size, its picture is the cells alone. */
static void
add_map (QdKrigingPicture *self, const QdKrigingSettings *settings, GError **error)
{
  self->extent = magnifies_grid (settings) && settings->frame.width > 0
                     ? settings->window
                     : self->figure->surface->grid.extent;
  if (self->figure->has_coast && settings->frame.width > 0
      && (self->land = qd_kriging_map_render (self->figure, QD_KRIGING_LAND, &self->extent,
                                              settings->frame, settings->scale, error))
             == NULL)
    return;
  self->picture = settings->frame.width > 0
                      ? qd_kriging_map_render (self->figure, QD_KRIGING_CONTENTS, &self->extent,
                                               settings->frame, settings->scale, error)
                      : cairo_surface_reference (self->figure->image);
}

static QdKrigingPicture *
draw_picture (const QdScene *scene, const QdKrigingSettings *settings, GError **error)
{
  const QdKrigingResult *result = scene->result;
  QdKrigingSurface *surface = result->simulator != NULL && settings->summary == QD_SIMULATED_KRIGING
                                  ? result->simulator->kriged
                                  : result->surface;
  QdKrigingPicture *self = g_new0 (QdKrigingPicture, 1);
  QdKrigingFigureParams params;

  if (surface == NULL)
    return self;

  params = choose_figure (scene, surface, settings);
  if (qd_kriging_params_check (&settings->params, surface->samples, error))
    self->figure = qd_kriging_figure_new (surface, &params, qd_job_get_threads (scene->job), error);
  if (self->figure != NULL && params.in_3d)
    add_diagram (self, &params, error);
  else if (self->figure != NULL)
    add_map (self, settings, error);
  if (self->picture == NULL)
    g_clear_pointer (&self, free_picture);
  return self;
}

static gpointer
present (const QdScene *scene, GError **error)
{
  return draw_picture (scene, scene->params, error);
}

static double
estimate_cell (const QdKrigingPredictor *predictor)
{
  return predictor->neighbourhood.is_global ? qd_kriging_estimate_global_ns (predictor->samples)
                                            : pow (predictor->problem.plan.nmax + 4, 2);
}

/* The part of a run that is kriging, which is all that a draft does. */
static double
estimate_kriged_share (const QdScene *scene)
{
  const QdKrigingPredictor *predictor = ((const QdKrigingInput *) scene->input)->predictor;

  return 1
         / (1
            + WORK_PER_NS * qd_kriging_estimate_simulation_ns (scene->params, predictor->samples)
                  / estimate_cell (predictor));
}

/* A coarser grid would misplace the blocks of the device split. */
static double
estimate (const QdScene *scene)
{
  const QdKrigingInput *input = scene->input;
  const QdKrigingParams *params = scene->params;
  QdKrigingGrid grid;

  if (input->predictor == NULL || params->figure.show == QD_KRIGING_SHOW_DEVICES
      || !qd_kriging_choose_view_grid (&grid, input->source, scene->params, NULL)
      || qd_kriging_grid_count_cells (&grid) < 2 * (gsize) MIN_DRAFT_CELLS)
    return 0;
  return qd_kriging_grid_count_cells (&grid) * estimate_cell (input->predictor)
         / estimate_kriged_share (scene);
}

/* Whether the last picture shows the same quantity over the same extent. */
static gboolean
shows_the_same (const QdScene *scene, const QdKrigingGrid *grid)
{
  const QdKrigingFigure *last = ((const QdKrigingPicture *) scene->last->presentation)->figure;
  const QdKrigingUnits units = qd_kriging_units (
      last->surface->samples, &((const QdKrigingParams *) scene->params)->figure.units);

  return !qd_params_differ (scene->workload->params, scene->params, scene->last->params,
                            QD_PARAM_PRESENTS)
         && units.back_transforms == last->units.back_transforms
         && (grid->depth > 0 || qd_extent_equal (&grid->extent, &last->surface->grid.extent));
}

/* A coarser grid, on the last picture's colour scale. Of a volume, the cut alone may do. */
static gboolean
draft (QdScene *scene, GError **error)
{
  const QdColorbar *bar = &((const QdKrigingPicture *) scene->last->presentation)->figure->bar;
  QdKrigingSettings settings = *(const QdKrigingSettings *) scene->params;
  QdKrigingGrid grid;
  double shrink, kept;

  if (!qd_kriging_choose_view_grid (&grid, scene->source, &settings, error))
    return FALSE;

  if (shows_the_same (scene, &grid))
    {
      settings.params.figure.limits[0] = bar->low;
      settings.params.figure.limits[1] = bar->high;
    }
  kept = estimate_kriged_share (scene) / qd_kriging_grid_count_cells (&grid);
  qd_kriging_narrow_to_cut (&grid, &settings, ((const QdKrigingSource *) scene->source)->samples);
  kept *= qd_kriging_grid_count_cells (&grid);
  shrink = sqrt (fmin (MAX (pow (scene->share / kept, DRAFT_CELLS_POWER),
                            (double) MIN_DRAFT_CELLS / qd_kriging_grid_count_cells (&grid)),
                       1));
  scene->share = kept * pow (shrink, 2 / DRAFT_CELLS_POWER);
  grid.size = (QdSize){ ceil (shrink * grid.size.width), ceil (shrink * grid.size.height) };
  return (scene->result =
              qd_kriging_input_predict (scene->input, &grid, &settings.params, scene->job, error))
             != NULL
         && (scene->presentation = draw_picture (scene, &settings, error)) != NULL;
}

void
qd_kriging_stages_install (QdModelClass *klass)
{
  klass->workload.set_up = set_up;
  klass->workload.load = qd_kriging_source_load;
  klass->workload.source_unref = qd_kriging_source_unref;
  klass->workload.fetch = qd_kriging_input_new;
  klass->workload.fetched_unref = qd_kriging_input_unref;
  klass->workload.run = run;
  klass->workload.agree = agree;
  klass->presenter = (QdPresenter){ .fetch = qd_kriging_input_fit_for_scene,
                                    .present = present,
                                    .free = free_picture,
                                    .estimate = estimate,
                                    .draft = draft,
                                    .analyse = qd_kriging_analyse,
                                    .free_analysis = qd_kriging_analysis_free,
                                    .needs_run = qd_kriging_needs_simulating };
}
