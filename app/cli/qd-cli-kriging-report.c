#include "qd-cli-kriging-report.h"

#include "qd-kriging-notes.h"
#include "qd-kriging.h"
#include "qd-surface-means.h"
#include "qd-text.h"

static void
add_numbers (QdJson *json, const char *name, const double *numbers, guint n)
{
  qd_json_begin_array (json, name);
  for (guint i = 0; i < n; i++)
    qd_json_add_double (json, NULL, numbers[i]);
  qd_json_end_array (json);
}

/* With the notes. @predictor and @surface may be NULL. */
static void
report_samples (QdCall *call,
                const QdSamples *samples,
                const QdKrigingPredictor *predictor,
                const QdKrigingSurface *surface)
{
  const QdKrigingParams *params = call->params;
  g_auto (GStrv) notes = surface != NULL
                             ? qd_kriging_list_notes (samples, predictor, surface, &params->figure)
                             : qd_kriging_list_notes (samples, predictor, NULL, NULL);
  g_autofree char *values = qd_samples_describe_values (samples);

  qd_json_add_int (call->json, "samples", samples->n);
  qd_json_add_int (call->json, "duplicates_merged", samples->record.duplicates_merged);
  qd_json_add_int (call->json, "rows_skipped", samples->record.rows_skipped);
  qd_json_add_int (call->json, "non_detects", samples->record.non_detects);
  qd_json_add_string (call->json, "coordinates", samples->lonlat ? "lonlat" : "planar");
  qd_json_add_string (call->json, "crs", samples->crs != NULL ? samples->crs->name : NULL);
  qd_call_print (call,
                 samples->lonlat ? qd_ngettext ("%s sample of %s; distances in km",
                                                "%s samples of %s; distances in km", samples->n)
                                 : qd_ngettext ("%s sample of %s", "%s samples of %s", samples->n),
                 qd_label_count (samples->n).text, values);
  if (samples->crs != NULL)
    qd_call_print (call, _ ("Coordinate system: %s"), samples->crs->name);

  qd_json_add_strings (call->json, "notes", (const char *const *) notes);
  for (char **note = notes; *note != NULL; note++)
    qd_call_print (call, "%s", *note);
  if (predictor == NULL)
    return;

  qd_json_add_int (call->json, "nmax", predictor->neighbourhood.nmax);
  qd_json_add_int (call->json, "per_quadrant", predictor->neighbourhood.per_quadrant);
}

/* The anisotropy has the numbers that --structure takes. */
static void
add_structure (QdJson *json, const QdStructure *structure, gboolean is_3d)
{
  const QdAnisotropy *axes = &structure->anisotropy;

  qd_json_begin_object (json, NULL);
  qd_json_add_string (json, "type", qd_kriging_shapes[structure->shape].name);
  qd_json_add_double (json, "psill", structure->psill);
  qd_json_add_double (json, "range", structure->range);
  if (axes->ratio == 1 && axes->vertical_ratio == 1)
    qd_json_add_string (json, "anisotropy", NULL);
  else if (is_3d)
    add_numbers (
        json, "anisotropy",
        (double[]){ axes->angle, axes->dip, axes->tilt, axes->ratio, axes->vertical_ratio }, 5);
  else
    add_numbers (json, "anisotropy", (double[]){ axes->angle, axes->ratio }, 2);
  qd_json_end_object (json);
}

/* The type, the partial sill and the range stand for the first structure. */
static void
report_model (QdCall *call, const QdVariogramModel *model, const QdSamples *samples)
{
  const QdStructure *first = &model->structures[0];
  g_autofree char *description = qd_variogram_model_describe (model, 6, "\n");

  qd_json_begin_object (call->json, "model");
  qd_json_add_string (call->json, "type", qd_kriging_shapes[first->shape].name);
  qd_json_add_double (call->json, "nugget", model->nugget);
  qd_json_add_double (call->json, "psill", first->psill);
  qd_json_add_double (call->json, "range", first->range);
  qd_json_add_double (call->json, "kappa", model->kappa);
  qd_json_add_double (call->json, "sse", model->sse);
  qd_json_add_double (call->json, "error_variance", model->error_variance);
  qd_json_begin_array (call->json, "structures");
  for (guint i = 0; i < model->n_structures; i++)
    add_structure (call->json, &model->structures[i], samples->is_3d);
  qd_json_end_array (call->json);
  qd_json_end_object (call->json);
  qd_call_print (call, "%s", description);
}

static void
report_scores (QdCall *call, const QdCrossValidation *validation)
{
  const QdValidationScores *scores = &validation->scores;

  qd_json_begin_object (call->json, validation->listed != NULL ? "validation" : "cross_validation");
  qd_json_add_int (call->json, "n", scores->n);
  qd_json_add_double (call->json, "mean_error", scores->mean_error);
  qd_json_add_double (call->json, "mae", scores->mae);
  qd_json_add_double (call->json, "rmse", scores->rmse);
  qd_json_add_double (call->json, "mean_z", scores->mean_z);
  qd_json_add_double (call->json, "mean_z2", scores->mean_z2);
  qd_json_add_double (call->json, "correlation", scores->correlation);
  qd_json_end_object (call->json);
  if (scores->n == 0)
    return;

  qd_call_print (
      call,
      validation->listed != NULL
          ? _ ("At %s measured points: mean error %.4g, MAE %.4g, RMSE %.4g, correlation %.3f")
          : _ (
              "Leaving out each of %s samples: mean error %.4g, MAE %.4g, RMSE %.4g, correlation %.3f"),
      qd_label_count (scores->n).text, scores->mean_error, scores->mae, scores->rmse,
      scores->correlation);
  if (isfinite (scores->mean_z2))
    qd_call_print (
        call, _ ("Standardised errors: mean %.3f, mean square %.3f (1 if the variance is honest)"),
        scores->mean_z, scores->mean_z2);
}

void
qd_cli_report_validation (QdCall *call, gconstpointer data)
{
  const QdCrossValidation *validation = data;

  report_samples (call, validation->predictor->samples, validation->predictor, NULL);
  report_model (call, &validation->predictor->model, validation->predictor->samples);
  report_scores (call, validation);
}

static void
report_means (QdCall *call, const QdKrigingSurface *surface)
{
  const QdKrigingParams *params = call->params;
  const QdKrigingUnits units = qd_kriging_surface_get_units (surface, &params->figure.units, FALSE);
  const gboolean has_threshold = !isnan (params->figure.units.threshold);
  const QdSurfaceMeans means =
      qd_surface_means_compute (surface, &units, has_threshold, qd_job_get_threads (call->job));
  g_autofree char *name = qd_kriging_units_name (&units);

  qd_json_add_string (call->json, "units", name);
  qd_json_add_string (call->json, "back_transform",
                      !units.back_transforms                                            ? NULL
                      : units.estimate == QD_KRIGING_MEAN || surface->simulated != NULL ? "mean"
                                                                                        : "median");
  qd_json_add_double (call->json, "mean_prediction", means.prediction);
  qd_json_add_double (call->json, "mean_variance", means.variance);
  qd_json_add_double (call->json, "mean_exceedance", means.exceedance);

  if (units.back_transforms && surface->simulated == NULL
      && surface->samples->transform.kind == QD_TRANSFORM_LOG)
    qd_call_print (call,
                   units.estimate == QD_KRIGING_MEAN
                       ? _ ("Each cell has the mean and the variance of a lognormal %s.")
                       : _ ("Each cell has the median and the variance of a lognormal %s."),
                   name);
  if (!isnan (means.prediction))
    qd_call_print (call, _ ("Mean prediction %.8g, mean variance %.8g"), means.prediction,
                   means.variance);
  if (!isnan (means.exceedance))
    qd_call_print (call, _ ("Mean probability of exceeding %g: %.4f"), units.threshold,
                   means.exceedance);
}

static void
report_site_mean (QdCall *call, const QdKrigingSurface *surface, const QdSiteMean *mean)
{
  const QdKrigingParams *params = call->params;
  const QdKrigingUnits units = qd_kriging_surface_get_units (surface, &params->figure.units, FALSE);
  g_autofree char *name = qd_kriging_units_name (&units);

  qd_json_begin_object (call->json, "mask_mean");
  qd_json_add_int (call->json, "cells", mean->n_cells);
  qd_json_add_double (call->json, surface->samples->is_3d ? "volume" : "area", mean->size);
  qd_json_add_double (call->json, "prediction", mean->prediction);
  qd_json_add_double (call->json, "variance", mean->variance);
  qd_json_end_object (call->json);
  qd_call_print (
      call,
      qd_ngettext ("Mean of %s over %s cell inside %s: %.6g, with a standard error of %.3g",
                   "Mean of %s over %s cells inside %s: %.6g, with a standard error of %.3g",
                   mean->n_cells),
      name, qd_label_count (mean->n_cells).text, surface->targets->site->boundary->name,
      mean->prediction, sqrt (mean->variance));
}

static void
report_weights (QdCall *call, QdKrigingSurface *surface)
{
  const QdSamples *samples = surface->samples;
  const QdKrigingFigureParams *figure = &((const QdKrigingParams *) call->params)->figure;
  g_autoptr (QdKrigingSurface) cut = NULL;
  g_autofree QdWeights *weights = NULL;

  if (isnan (figure->weights_at.x)
      || (cut = qd_kriging_surface_cut (surface, &figure->cut, NULL)) == NULL)
    return;

  weights = qd_kriging_surface_weigh (cut, figure->weights_at);
  qd_call_print (call, "%16s %16s %14s %10s", "x", "y", "value", "weight");
  qd_json_begin_array (call->json, "weights");
  for (const QdWeight *weight = weights->weights; weight < weights->weights + weights->n; weight++)
    {
      const QdCoordinates place = samples->coordinates[weight->sample];

      qd_json_begin_object (call->json, NULL);
      qd_json_add_double (call->json, "x", place.x);
      qd_json_add_double (call->json, "y", place.y);
      if (samples->is_3d)
        qd_json_add_double (call->json, "z", samples->samples[weight->sample].z);
      qd_json_add_double (call->json, "value", samples->samples[weight->sample].value);
      qd_json_add_double (call->json, "weight", weight->weight);
      qd_json_end_object (call->json);
      qd_call_print (call, "%16.10g %16.10g %14.7g %10.5f", place.x, place.y,
                     samples->samples[weight->sample].value, weight->weight);
    }
  qd_json_end_array (call->json);
}

static void
report_grid (QdCall *call, const QdKrigingGrid *grid, gsize n_systems)
{
  const QdExtent *box = &grid->extent;
  const gboolean is_volume = grid->depth > 0;
  const double *edges = is_volume ? (double[]){ box->x_min, box->y_min, grid->z_min,
                                                box->x_max, box->y_max, grid->z_max }
                                  : (double[]){ box->x_min, box->y_min, box->x_max, box->y_max };

  add_numbers (call->json, "extent", edges, is_volume ? 6 : 4);
  qd_json_begin_array (call->json, "size");
  qd_json_add_int (call->json, NULL, grid->size.width);
  qd_json_add_int (call->json, NULL, grid->size.height);
  if (is_volume)
    qd_json_add_int (call->json, NULL, grid->depth);
  qd_json_end_array (call->json);

  if (is_volume)
    qd_call_print (call,
                   _ ("%d×%d×%d cells over %.9g,%.9g,%.9g,%.9g,%.9g,%.9g; systems solved: %s"),
                   grid->size.width, grid->size.height, grid->depth, edges[0], edges[1], edges[2],
                   edges[3], edges[4], edges[5], qd_label_count (n_systems).text);
  else
    qd_call_print (call, _ ("%d×%d cells over %.9g,%.9g,%.9g,%.9g; systems solved: %s"),
                   grid->size.width, grid->size.height, edges[0], edges[1], edges[2], edges[3],
                   qd_label_count (n_systems).text);
}

void
qd_cli_report_surface (QdCall *call, gconstpointer data)
{
  const QdKrigingResult *result = data;
  const QdKrigingSurface *surface = result->surface;
  const QdSitePoints *points = surface->targets->points;

  report_samples (call, surface->samples, surface->predictor, surface);
  report_model (call, &result->fit->model, surface->samples);

  if (points != NULL)
    qd_call_print (call, qd_ngettext ("%s point of %s", "%s points of %s", points->n),
                   qd_label_count (points->n).text, points->name);
  else
    report_grid (call, &surface->grid, surface->n_systems);
  qd_json_add_int (call->json, points != NULL ? "points" : "cells",
                   qd_kriging_grid_count_cells (&surface->grid));
  qd_json_add_int (call->json, "systems", surface->n_systems);
  qd_json_add_string (call->json, "precision", surface->is_single ? "single" : "double");

  report_means (call, surface);
  if (result->site_mean.n_cells > 0)
    report_site_mean (call, surface, &result->site_mean);
  report_weights (call, result->surface);
  if (result->validation != NULL)
    report_scores (call, result->validation);
  if (result->point_validation != NULL)
    report_scores (call, result->point_validation);
}

static void
report_sizes (QdCall *call, const QdKrigingSurface *surface)
{
  const QdSimulated *simulated = surface->simulated;
  const QdSizeSummary sizes = qd_simulated_summarise_sizes (simulated);
  const gboolean is_listed = surface->targets->points != NULL, is_volume = surface->grid.depth > 0,
                 lonlat = surface->samples->lonlat;
  const double threshold = ((const QdKrigingParams *) call->params)->figure.units.threshold;

  qd_json_begin_object (call->json, "size_above");
  qd_json_add_string (call->json, "measure", is_listed ? "points" : is_volume ? "volume" : "area");
  qd_json_add_double (call->json, "threshold", threshold);
  qd_json_add_double (call->json, "mean", sizes.mean);
  qd_json_add_double (call->json, "p5", sizes.p5);
  qd_json_add_double (call->json, "p50", sizes.p50);
  qd_json_add_double (call->json, "p95", sizes.p95);
  add_numbers (call->json, "realisations", simulated->sizes_above, simulated->n_realisations);
  qd_json_end_object (call->json);

  qd_call_print (call,
                 is_listed   ? _ ("Points above %g: mean %s; P5 %s, P50 %s, P95 %s")
                 : is_volume ? _ ("Volume above %g: mean %s; P5 %s, P50 %s, P95 %s")
                 : lonlat    ? _ ("Area above %g, in km²: mean %s; P5 %s, P50 %s, P95 %s")
                             : _ ("Area above %g: mean %s; P5 %s, P50 %s, P95 %s"),
                 threshold, qd_label_number (sizes.mean, 4).text,
                 qd_label_number (sizes.p5, 4).text, qd_label_number (sizes.p50, 4).text,
                 qd_label_number (sizes.p95, 4).text);
}

void
qd_cli_report_simulation (QdCall *call, gconstpointer data)
{
  const QdKrigingSurface *surface = ((const QdKrigingResult *) data)->surface;

  qd_cli_report_surface (call, data);
  qd_json_add_int (call->json, "realisations", surface->simulated->n_realisations);
  qd_json_add_int (call->json, "seed", surface->simulated->seed);
  if (surface->simulated->sizes_above != NULL)
    report_sizes (call, surface);
}

static void
report_bins (QdCall *call, const QdVariogram *variogram)
{
  qd_json_add_double (call->json, "cutoff", variogram->cutoff);
  qd_json_add_double (call->json, "width", variogram->width);

  qd_call_print (call, "%12s %14s %14s", "np", "dist", "gamma");
  qd_json_begin_array (call->json, "bins");
  for (const QdVariogramBin *bin = variogram->bins; bin < variogram->bins + variogram->n_bins;
       bin++)
    {
      qd_json_begin_object (call->json, NULL);
      qd_json_add_int (call->json, "np", bin->pairs);
      qd_json_add_double (call->json, "dist", bin->distance);
      qd_json_add_double (call->json, "gamma", bin->gamma);
      qd_json_end_object (call->json);
      qd_call_print (call, "%12.0f %14.7g %14.7g", bin->pairs, bin->distance, bin->gamma);
    }
  qd_json_end_array (call->json);
}

static void
report_axis (QdCall *call, const char *name, const char *heading, const QdVariogram *variogram)
{
  if (variogram->cutoff == 0)
    return;

  qd_call_print (call, "%s", heading);
  qd_json_begin_object (call->json, name);
  qd_json_add_double (call->json, "direction", variogram->params.direction);
  qd_json_add_double (call->json, "dip", variogram->dip);
  report_bins (call, variogram);
  qd_json_end_object (call->json);
}

static void
report_map (QdCall *call, const QdVariogramMap *map)
{
  qd_json_add_double (call->json, "cutoff", map->cells->dy);
  qd_json_add_double (call->json, "width", map->width);
  qd_json_begin_array (call->json, "map");
  for (const QdLagCell *cell = map->cells; cell < map->cells + (gsize) map->side * map->side;
       cell++)
    {
      qd_json_begin_object (call->json, NULL);
      qd_json_add_double (call->json, "dx", cell->dx);
      qd_json_add_double (call->json, "dy", cell->dy);
      qd_json_add_int (call->json, "np", cell->pairs);
      qd_json_add_double (call->json, "gamma", cell->gamma);
      qd_json_end_object (call->json);
    }
  qd_json_end_array (call->json);
  qd_call_print (call, _ ("A variogram map of %u×%u cells, each %g wide"), map->side, map->side,
                 map->width);
}

void
qd_cli_report_variogram (QdCall *call, gconstpointer data)
{
  const QdVariogramResult *result = data;
  const QdVariogramAxes *axes;

  report_samples (call, result->samples, NULL, NULL);
  if (result->map != NULL)
    {
      report_map (call, result->map);
      return;
    }

  axes = result->fit->axes;
  report_bins (call, &result->variogram);
  if (axes->main.params.band > 0)
    report_axis (call, "horizontal", _ ("Horizontal pairs:"), &axes->main);
  report_axis (call, "across", _ ("Pairs across the long axis:"), &axes->across);
  report_axis (call, "vertical", _ ("Vertical pairs, or those down inclined holes:"),
               &axes->vertical);
  report_model (call, &result->fit->model, result->samples);
}
