#include "qd-kriging-stages.h"

#include "qd-column-contents.h"
#include "qd-kriging-map.h"

#include <omp.h>

/* These keep the picture up with a slider: the samples that are cross-validated, and the time that
 * one core may spend on a cell of a full-sized grid. */
#define MAX_VALIDATED 2000
#define MAX_CELL_NS 170

/* A larger grid would hold up the window while it is uploaded, so it is coloured here. */
#define MAX_SHADED_SIDE 2048

static void
clear_source (gpointer data)
{
  QdKrigingSource *source = data;

  g_strfreev (source->column_names);
  g_strfreev (source->layers);
  g_strfreev (source->selections);
  g_clear_error (&source->failure);
  g_clear_pointer (&source->samples, qd_samples_unref);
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
  source->samples = qd_samples_read (table, &params, job, &source->failure);
  if (source->samples != NULL)
    {
      source->overview = add_margin (source->samples);
      source->index = qd_sample_index_new (source->samples, job, &source->failure);
    }
  if (source->failure == NULL || may_choose_again (table, settings, source->failure))
    return source;

  g_propagate_error (error, g_steal_pointer (&source->failure));
  unref_source (source);
  return NULL;
}

typedef struct
{
  const QdKrigingSource *source;
  QdVariogram variogram;
} Input;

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
  return g_memdup2 (&(Input){ source, source->variogram }, sizeof (Input));
}

/* A costly neighbourhood that the user did not ask for gets a coarser grid. */
static QdSize
limit_grid (const QdSamples *samples, const QdNeighbourhoodParams *params)
{
  const QdNeighbourhood near = qd_neighbourhood_choose (samples, params);
  const double cell_ns = near.is_global ? samples->n * (2 + samples->n / 40.0)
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

/* The grid follows the view wherever that goes, and square cells stay put as it moves. */
static gpointer
run (gpointer data, gconstpointer settings, QdJob *job, GError **error)
{
  const Input *input = data;
  const QdSamples *samples = input->source->samples;
  const QdKrigingParams *params = settings;
  QdKrigingGridParams view = params->grid;
  g_autoptr (QdVariogramFit) fit = NULL;
  QdKrigingGrid grid;

  if (samples == NULL)
    return g_atomic_rc_box_new0 (QdKrigingResult);

  if (!qd_extent_is_set (&view.extent))
    view.extent = input->source->overview;
  if (!qd_kriging_params_check (params, samples, error)
      || !qd_kriging_grid_cover (&grid, samples, &view,
                                 limit_grid (samples, &params->neighbourhood), TRUE, error)
      || (fit = fit_or_guess (input, params->model, job, error)) == NULL)
    return NULL;
  return qd_kriging_solve (fit, input->source->index, &grid, params, MAX_VALIDATED, job, error);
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

static void
pin_params (gconstpointer result, gpointer settings)
{
  const QdKrigingSurface *surface = ((const QdKrigingResult *) result)->surface;
  QdKrigingParams *params = settings;

  params->samples = get_sample_params (settings);
  if (surface != NULL)
    params->grid.extent = surface->grid.extent;
  if (surface != NULL && isnan (params->grid.cell_size))
    params->grid.size = surface->grid.size;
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
make_figure (QdKrigingSurface *surface, const QdKrigingSettings *settings, GError **error)
{
  QdKrigingFigureParams params = settings->params.figure;

  params.keeps_values =
      settings->has_shader && settings->frame.width > 0 && settings->view == QD_KRIGING_VIEW_MAP
      && MAX (surface->grid.size.width, surface->grid.size.height) <= MAX_SHADED_SIDE;
  return qd_kriging_figure_new (surface, &params, omp_get_max_threads (), error);
}

/* Until the map has a size, its picture is the cells alone. */
static gpointer
present (gpointer result, gconstpointer data, GError **error)
{
  QdKrigingSurface *surface = ((QdKrigingResult *) result)->surface;
  const QdKrigingSettings *settings = data;
  QdKrigingPicture *self = g_new0 (QdKrigingPicture, 1);

  if (surface != NULL && qd_kriging_params_check (&settings->params, surface->samples, error)
      && (self->figure = make_figure (surface, settings, error)) != NULL)
    self->picture =
        settings->frame.width > 0
            ? qd_kriging_map_render (self->figure, settings->frame, settings->scale, error)
            : cairo_surface_reference (self->figure->image);
  if (surface != NULL && self->picture == NULL)
    g_clear_pointer (&self, free_picture);
  return self;
}

void
qd_kriging_stages_install (QdModelClass *klass)
{
  klass->workload.load = load;
  klass->workload.source_unref = unref_source;
  klass->workload.fetch = fetch;
  klass->workload.fetched_unref = g_free;
  klass->workload.run = run;
  klass->workload.agree = agree;
  klass->workload.write = write_surface;
  klass->presenter = (QdPresenter){ present, free_picture, .pin_params = pin_params };
}
