#include "qd-kriging-stages.h"

#include "qd-column-contents.h"
#include "qd-kriging-advice.h"
#include "qd-kriging-map.h"
#include "qd-kriging-predict.h"
#include "qd-predictor-choice.h"

/* These keep the picture up with a slider: the samples that are cross-validated, and the time that
 * one core may spend on a cell of a full-sized grid. */
#define MAX_VALIDATED 2000
#define MAX_CELL_NS 170

/* A larger grid would hold up the window while it is uploaded, so it is coloured here. */
#define MAX_SHADED_SIDE 2048

/* Fewer cells share fewer systems, so a draft's grid must shrink faster than its time. */
#define DRAFT_CELLS_POWER 1.3
#define MIN_DRAFT_CELLS 5000

static void
clear_source (gpointer data)
{
  QdKrigingSource *source = data;

  g_strfreev (source->column_names);
  g_strfreev (source->layers);
  g_strfreev (source->selections);
  g_clear_error (&source->failure);
  g_clear_pointer (&source->site, qd_site_unref);
  g_clear_pointer (&source->index, qd_sample_index_unref);
  g_mutex_clear (&source->lock);
}

static void
unref_source (gpointer source)
{
  g_atomic_rc_box_release_full (source, clear_source);
}

static QdSampleParams
get_sample_params (const QdKrigingSettings *settings)
{
  QdSampleParams params = settings->params.samples;

  if (settings->coordinates != QD_PARAM_UNSET)
    {
      params.lonlat = settings->coordinates == QD_KRIGING_LONLAT;
      params.planar = !params.lonlat;
    }
  return params;
}

/* Whether the user might do better than the guess, by naming other columns or another sheet. */
static gboolean
may_choose_again (const QdSampleTable *table,
                  const QdKrigingSettings *settings,
                  const GError *error)
{
  const QdSampleParams *params = &settings->params.samples;

  return g_error_matches (error, QD_ERROR, QD_ERROR_INPUT) && params->x == NULL && params->y == NULL
         && params->value == NULL && !params->log && settings->coordinates == QD_PARAM_UNSET
         && params->crs == NULL && params->to_crs == NULL
         && ((qd_table_get_n_columns (table->cells) >= QD_N_ROLES
              && qd_columns_count_numeric (table->cells) >= 2)
             || (table->gis != NULL && g_strv_length (table->gis->layers) > 1));
}

static QdExtent
add_margin (const QdSamples *samples)
{
  const QdExtent *bulk = &samples->bulk;
  const double share = samples->lonlat ? 0.03 : 0.01, pole = samples->lonlat ? 90 : INFINITY;
  const double dx = share * qd_extent_width (bulk), dy = share * qd_extent_height (bulk);

  return (QdExtent){ bulk->x_min - dx, MAX (bulk->y_min - dy, -pole), bulk->x_max + dx,
                     MIN (bulk->y_max + dy, pole) };
}

static gpointer
load (const char *const *paths, gconstpointer settings, QdJob *job, GError **error)
{
  const QdSampleParams params = get_sample_params (settings);
  g_autoptr (QdSampleTable) table = qd_kriging_read_table (paths, settings, job, error);
  QdKrigingSource *source;

  if (table == NULL)
    return NULL;

  source = g_atomic_rc_box_new (QdKrigingSource);
  *source = (QdKrigingSource){ g_strdupv (table->column_names),
                               table->gis != NULL ? g_strdupv (table->gis->layers) : NULL,
                               g_strdupv (table->selection.alternatives),
                               table->gis != NULL ? table->gis->layer : 0 };
  g_mutex_init (&source->lock);
  source->site = qd_site_read (table, &params, &((const QdKrigingParams *) settings)->site, job,
                               &source->failure);
  if (source->site != NULL)
    {
      source->samples = source->site->samples;
      source->overview = add_margin (source->samples);
      source->index = qd_sample_index_new (source->samples, job, &source->failure);
    }
  if (source->failure == NULL || may_choose_again (table, settings, source->failure))
    return source;

  g_propagate_error (error, g_steal_pointer (&source->failure));
  unref_source (source);
  return NULL;
}

/* An atomic reference-counted box. A run makes the fit and the predictor if it has none. */
typedef struct
{
  const QdKrigingSource *source;
  QdVariogram variogram;
  QdVariogramFit *fit;
  QdKrigingPredictor *predictor;
  GStrv warnings; /* of making those */
} Input;

static void
clear_input (gpointer data)
{
  Input *input = data;

  g_clear_pointer (&input->fit, qd_variogram_fit_unref);
  g_clear_pointer (&input->predictor, qd_kriging_predictor_unref);
  g_strfreev (input->warnings);
}

static void
unref_input (gpointer input)
{
  g_atomic_rc_box_release_full (input, clear_input);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Input, unref_input)

/* The variogram is made before the clock starts, so that every timed run does the same work. */
static gpointer
fetch (gpointer data, gconstpointer settings, QdJob *job, GError **error)
{
  QdKrigingSource *source = data;
  const QdKrigingParams *params = settings;
  const QdSamples *samples = source->samples;
  const QdBinParams bins = qd_kriging_params_get_bins (
      params,
      samples != NULL && qd_neighbourhood_choose (samples, &params->neighbourhood).nmax > 0);
  QD_LOCK_SCOPE (&source->lock);

  /* The bins are compared by their bits, so that NaN equals NaN. */
  if (samples != NULL
      && (!source->has_variogram
          || memcmp ((gconstpointer) &bins, (gconstpointer) &source->variogram.params, sizeof bins)
                 != 0))
    {
      source->has_variogram = qd_variogram_compute (&source->variogram, samples, &bins, job, error);
      if (!source->has_variogram)
        return NULL;
    }
  return g_atomic_rc_box_dup (sizeof (Input), (&(Input){ source, source->variogram }));
}

/* Of a cell that is kriged from all the samples. */
static double
estimate_global_ns (const QdSamples *samples)
{
  return samples->n * (2 + samples->n / 40.0);
}

/* A costly neighbourhood that the user did not ask for gets a coarser grid. */
static QdSize
limit_grid (const QdSamples *samples, const QdNeighbourhoodParams *params)
{
  const QdNeighbourhood near = qd_neighbourhood_choose (samples, params);
  const double cell_ns = near.is_global ? estimate_global_ns (samples)
                                        : 100.0 * near.per_quadrant * (samples->lonlat ? 2 : 1);
  const double scale = params->nmax == QD_PARAM_UNSET && cell_ns > MAX_CELL_NS
                           ? MAX (sqrt (MAX_CELL_NS / cell_ns), 0.5)
                           : 1;

  return (QdSize){ scale * QD_KRIGING_USUAL_SIZE.width, scale * QD_KRIGING_USUAL_SIZE.height };
}

/* The pane needs some model before it can offer sliders for a better one. */
static QdVariogramFit *
fit_or_guess (const Input *input, QdVariogramModelParams model, QdJob *job, GError **error)
{
  QdSamples *samples = input->source->samples;

  if (input->variogram.n_bins < QD_VARIOGRAM_MIN_BINS && samples->variance > 0
      && !qd_variogram_model_is_given (&model))
    {
      model.nugget = isnan (model.nugget) ? 0 : model.nugget;
      model.psill = isnan (model.psill) ? samples->variance : model.psill;
      model.range = isnan (model.range) ? 3 * input->variogram.cutoff : model.range;
      model.kappa = isnan (model.kappa) && model.shape == QD_SHAPE_MATERN ? 0.5 : model.kappa;
      qd_job_warn (
          job,
          _ ("There are too few pairs of samples to fit a variogram, so the model is a guess. Set it by hand."));
    }
  return qd_variogram_fit_new (samples, &input->variogram, &model, job, error);
}

static gboolean
fit_model (Input *input, const QdKrigingParams *params, QdJob *job, GError **error)
{
  if (!qd_kriging_params_check (params, input->source->samples, error)
      || (input->fit = fit_or_guess (input, params->model, job, error)) == NULL)
    return FALSE;

  input->predictor = qd_kriging_predictor_choose (
      input->source->index, &input->fit->model, &params->trend, &params->neighbourhood, job, error);
  input->warnings = qd_job_dup_warnings (job);
  return input->predictor != NULL;
}

static void
repeat_warnings (GStrv warnings, QdJob *job)
{
  for (guint i = 0; warnings != NULL && warnings[i] != NULL; i++)
    qd_job_warn (job, "%s", warnings[i]);
}

/* Whether the rows from the bins to the neighbourhood are the same. */
static gboolean
have_same_model (const QdScene *scene, const QdScene *last)
{
  QD_FOR_EACH_PARAM (spec, scene->workload->params)
    if (spec->offset >= offsetof (QdKrigingParams, bins)
        && spec->offset < offsetof (QdKrigingParams, grid)
        && !qd_param_equal (spec, scene->params, last->params))
      return FALSE;
  return TRUE;
}

static gpointer
fetch_model (const QdScene *scene, GError **error)
{
  g_autoptr (Input) input = NULL;

  if (scene->last != NULL && have_same_model (scene, scene->last))
    {
      input = g_atomic_rc_box_acquire (scene->last->input);
      repeat_warnings (input->warnings, scene->job);
    }
  else if ((input = fetch (scene->source, scene->params, scene->job, error)) == NULL
           || (input->source->samples != NULL
               && !fit_model (input, scene->params, scene->job, error)))
    return NULL;
  return g_steal_pointer (&input);
}

/* The grid follows the view wherever that goes, and square cells stay put as it moves. */
static gboolean
choose_grid (QdKrigingGrid *grid,
             const QdKrigingSource *source,
             const QdKrigingParams *params,
             GError **error)
{
  QdKrigingGridParams view = params->grid;

  if (!qd_extent_is_set (&view.extent))
    view.extent = source->overview;
  return qd_kriging_grid_cover (grid, source->samples, &view,
                                limit_grid (source->samples, &params->neighbourhood), TRUE, error);
}

static QdKrigingResult *
predict (const Input *input,
         const QdKrigingGrid *grid,
         const QdKrigingParams *params,
         QdJob *job,
         GError **error)
{
  const QdKrigingUnits units = qd_kriging_units (input->fit->samples, &params->figure.units);
  const gboolean needs_means = units.back_transforms && units.estimate == QD_KRIGING_MEAN;
  g_autoptr (QdKrigingResult) result = g_atomic_rc_box_new0 (QdKrigingResult);
  g_autoptr (QdKrigingTargets) targets =
      qd_kriging_targets_new (input->source->site, grid, job, error);

  if (targets == NULL)
    return NULL;
  result->fit = g_atomic_rc_box_acquire (input->fit);
  result->surface =
      qd_kriging_predict (input->predictor, targets, &params->surface, needs_means, job, error);
  return result->surface != NULL ? g_steal_pointer (&result) : NULL;
}

static gpointer
run (gpointer data, gconstpointer params, QdJob *job, GError **error)
{
  const Input *input = data;
  g_autoptr (Input) fitted = NULL;
  QdKrigingGrid grid;

  if (input->source->samples == NULL)
    return g_atomic_rc_box_new0 (QdKrigingResult);

  if (input->predictor == NULL)
    {
      fitted = g_atomic_rc_box_new (Input);
      *fitted = *input;
      input = fitted;
      if (!fit_model (fitted, params, job, error))
        return NULL;
    }
  return choose_grid (&grid, input->source, params, error)
             ? predict (input, &grid, params, job, error)
             : NULL;
}

static gboolean
agree (gconstpointer result, gconstpointer other)
{
  return ((const QdKrigingResult *) result)->surface == NULL
         || qd_kriging_workload.agree (result, other);
}

static gboolean
write_surface (gpointer result,
               gconstpointer settings,
               const char *path,
               QdJob *job,
               GError **error)
{
  if (((const QdKrigingResult *) result)->surface == NULL)
    return qd_fail (error, QD_ERROR_OUTPUT,
                    _ ("There is nothing to export until the columns are chosen."));
  return qd_kriging_workload.write (result, settings, path, job, error);
}

/* The grid is chosen again, because a draft's own is coarser. */
static void
pin_params (const QdScene *scene, gpointer settings)
{
  const QdKrigingSource *source = scene->source;
  QdKrigingParams *params = settings;
  QdKrigingGrid grid;

  params->samples = get_sample_params (settings);
  if (source->failure != NULL || !choose_grid (&grid, source, params, NULL))
    return;

  params->grid.extent = grid.extent;
  if (isnan (params->grid.cell_size))
    params->grid.size = grid.size;
}

static void
free_picture (gpointer data)
{
  g_autofree QdKrigingPicture *picture = data;

  g_clear_pointer (&picture->figure, qd_kriging_figure_free);
  cairo_surface_destroy (picture->picture);
}

/* The 3-D surface needs the cells' image. */
static QdKrigingFigure *
make_figure (QdKrigingSurface *surface,
             const QdKrigingSettings *settings,
             QdJob *job,
             GError **error)
{
  QdKrigingFigureParams params = settings->params.figure;

  params.keeps_values =
      settings->has_shader && settings->frame.width > 0 && settings->view == QD_KRIGING_VIEW_MAP
      && MAX (surface->grid.size.width, surface->grid.size.height) <= MAX_SHADED_SIDE;
  return qd_kriging_figure_new (surface, &params, qd_job_get_threads (job), error);
}

/* Until the map has a size, its picture is the cells alone. */
static QdKrigingPicture *
draw_picture (const QdScene *scene, const QdKrigingSettings *settings, GError **error)
{
  QdKrigingSurface *surface = ((const QdKrigingResult *) scene->result)->surface;
  QdKrigingPicture *self = g_new0 (QdKrigingPicture, 1);

  if (surface != NULL && qd_kriging_params_check (&settings->params, surface->samples, error)
      && (self->figure = make_figure (surface, settings, scene->job, error)) != NULL)
    self->picture =
        settings->frame.width > 0
            ? qd_kriging_map_render (self->figure, settings->frame, settings->scale, error)
            : cairo_surface_reference (self->figure->image);
  if (surface != NULL && self->picture == NULL)
    g_clear_pointer (&self, free_picture);
  return self;
}

static gpointer
present (const QdScene *scene, GError **error)
{
  return draw_picture (scene, scene->params, error);
}

/* A coarser grid would misplace the blocks of the device split. */
static double
estimate (const QdScene *scene)
{
  const Input *input = scene->input;
  const QdKrigingParams *params = scene->params;
  QdKrigingGrid grid;

  if (input->predictor == NULL || params->figure.show == QD_KRIGING_SHOW_DEVICES
      || !choose_grid (&grid, input->source, params, NULL)
      || qd_kriging_grid_count_cells (&grid) < 2 * (gsize) MIN_DRAFT_CELLS)
    return 0;
  return qd_kriging_grid_count_cells (&grid)
         * (input->predictor->neighbourhood.is_global
                ? estimate_global_ns (input->source->samples)
                : pow (input->predictor->problem.plan.nmax + 4, 2));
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
         && qd_extent_equal (&grid->extent, &last->surface->grid.extent);
}

/* A coarser grid, on the last picture's colour scale. */
static gboolean
draft (QdScene *scene, GError **error)
{
  const QdColorbar *bar = &((const QdKrigingPicture *) scene->last->presentation)->figure->bar;
  QdKrigingSettings settings = *(const QdKrigingSettings *) scene->params;
  QdKrigingGrid grid;
  double shrink;

  if (!choose_grid (&grid, scene->source, &settings.params, error))
    return FALSE;

  if (shows_the_same (scene, &grid))
    {
      settings.params.figure.limits[0] = bar->low;
      settings.params.figure.limits[1] = bar->high;
    }
  shrink = sqrt (MAX (pow (scene->share, DRAFT_CELLS_POWER),
                      (double) MIN_DRAFT_CELLS / qd_kriging_grid_count_cells (&grid)));
  scene->share = pow (shrink, 2 / DRAFT_CELLS_POWER);
  grid.size = (QdSize){ ceil (shrink * grid.size.width), ceil (shrink * grid.size.height) };
  return (scene->result = predict (scene->input, &grid, &settings.params, scene->job, error))
             != NULL
         && (scene->presentation = draw_picture (scene, &settings, error)) != NULL;
}

static void
free_analysis (gpointer data)
{
  g_autofree QdKrigingAnalysis *analysis = data;

  g_clear_pointer (&analysis->validation, qd_cross_validation_unref);
  g_strfreev (analysis->suggestions);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdKrigingAnalysis, free_analysis)

static gpointer
analyse (const QdScene *scene, const QdScene *last, QdJob *job, GError **error)
{
  const Input *input = scene->input;
  const QdKrigingParams *params = scene->params;
  const QdKrigingAnalysis *known = last != NULL && last->input == input ? last->analysis : NULL;
  g_autoptr (QdKrigingAnalysis) self = g_new0 (QdKrigingAnalysis, 1);

  if (input->predictor == NULL)
    return g_steal_pointer (&self);

  if (known != NULL)
    repeat_warnings (known->suggestions, job);
  else if (!qd_kriging_suggest_anisotropy (input->predictor, input->fit, job, error))
    return NULL;
  self->suggestions = qd_job_dup_warnings (job);

  if (params->cross_validate)
    {
      self->validation =
          known != NULL && known->validation != NULL
              ? g_atomic_rc_box_acquire (known->validation)
              : qd_cross_validate (input->predictor, MAX_VALIDATED, TRUE, job, error);
      if (self->validation == NULL)
        return NULL;
    }
  qd_kriging_advise (((const QdKrigingResult *) scene->result)->surface, &params->figure.units,
                     job);
  return g_steal_pointer (&self);
}

void
qd_kriging_stages_install (QdModelClass *klass)
{
  klass->workload.load = load;
  klass->workload.source_unref = unref_source;
  klass->workload.fetch = fetch;
  klass->workload.fetched_unref = unref_input;
  klass->workload.run = run;
  klass->workload.agree = agree;
  klass->workload.write = write_surface;
  klass->presenter = (QdPresenter){ .fetch = fetch_model,
                                    .present = present,
                                    .free = free_picture,
                                    .estimate = estimate,
                                    .draft = draft,
                                    .analyse = analyse,
                                    .free_analysis = free_analysis,
                                    .pin_params = pin_params };
}
