#include "qd-kriging-write.h"

#include "qd-figure.h"
#include "qd-file.h"
#include "qd-kriging-notes.h"
#include "qd-kriging-pages.h"
#include "qd-kriging-raster.h"

/* In a text that grows by doubling. */
#define VALIDATION_ROW_BYTES 320

static double *
copy_band (const QdKrigingRaster *raster, QdQuantity quantity, GError **error)
{
  const gsize n_cells = qd_kriging_grid_count_cells (&raster->surface->grid);
  double *cells = qd_try_alloc (n_cells, sizeof *cells, error);

  for (gsize cell = 0; cell < n_cells && cells != NULL; cell++)
    cells[cell] = qd_kriging_surface_get (raster->surface, &raster->units, quantity, cell);
  return cells;
}

static gboolean
write_geotiff (const QdKrigingRaster *raster, const char *path, GError **error)
{
  const QdKrigingSurface *surface = raster->surface;
  QdGisRaster tiff = {
    surface->grid.size, surface->grid.extent, qd_samples_get_crs (surface->samples),
    QD_GIS_DOUBLE,      raster->n_bands,      { { surface->prediction }, { surface->variance } },
    raster->notes
  };
  g_autoptr (GPtrArray) owned = g_ptr_array_new_with_free_func (g_free);

  for (QdQuantity band = 0; band < raster->n_bands; band++)
    {
      tiff.bands[band].name = raster->band_names[band];
      if (!raster->units.back_transforms && isnan (raster->units.floor)
          && band != QD_QUANTITY_EXCEEDANCE)
        continue;
      if ((tiff.bands[band].cells = copy_band (raster, band, error)) == NULL)
        return FALSE;
      g_ptr_array_add (owned, (gpointer) tiff.bands[band].cells);
    }
  return qd_gis_write_geotiff (&tiff, path, error);
}

static QdContours *
trace_all (const QdKrigingRaster *raster, const QdKrigingFigureParams *params, GError **error)
{
  g_autofree double *values =
      copy_band (raster, qd_kriging_layer_get_quantity (params->show), error);
  const QdContourField field = { values, raster->surface->grid.size, raster->surface->grid.extent };
  double low = INFINITY, high = -INFINITY;
  QdTicks levels;

  if (values == NULL)
    return NULL;

  for (gsize cell = 0; cell < qd_kriging_grid_count_cells (&raster->surface->grid); cell++)
    if (isfinite (values[cell]))
      {
        low = MIN (low, values[cell]);
        high = MAX (high, values[cell]);
      }
  if (!qd_kriging_choose_levels (&levels, low, high, params->interval, error))
    return NULL;
  return qd_check_room (qd_contours_bound_bytes (&field, levels), error)
             ? qd_contours_trace (&field, levels)
             : NULL;
}

/* Three steps of 0.1 are written as 0.3. */
static double
name_level (const QdTicks *levels, int level)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  return g_ascii_strtod (
      g_ascii_formatd (text, sizeof text, "%.14g",
                       round (qd_ticks_get (levels, level) / levels->step) * levels->step + 0.0),
      NULL);
}

static gboolean
write_contours (const QdKrigingRaster *raster,
                const QdKrigingFigureParams *params,
                const char *path,
                GError **error)
{
  g_autoptr (QdContours) contours = trace_all (raster, params, error);
  g_autofree QdGisLine *lines = contours != NULL ? g_new (QdGisLine, contours->lines->len) : NULL;

  if (contours == NULL)
    return FALSE;

  for (guint i = 0; i < contours->lines->len; i++)
    {
      const QdContour *line = &g_array_index (contours->lines, QdContour, i);

      lines[i] = (QdGisLine){ &g_array_index (contours->points, QdPoint, line->first).x,
                              line->n_points, name_level (&contours->levels, line->level) };
    }
  return qd_gis_write_lines (&(QdGisLines){ "contours", "level",
                                            qd_samples_get_crs (raster->surface->samples), lines,
                                            contours->lines->len, raster->notes },
                             path, error);
}

static gboolean
write_raster (const QdKrigingRaster *raster,
              const QdKrigingFigureParams *params,
              const char *path,
              QdJob *job,
              GError **error)
{
  if (qd_file_has_extension (path, ".tif .tiff"))
    return write_geotiff (raster, path, error);
  if (qd_file_has_extension (path, ".nc"))
    return qd_kriging_write_netcdf (raster, path, error);
  if (qd_file_has_extension (path, QD_GIS_LINE_FORMATS))
    return write_contours (raster, params, path, error);
  return qd_kriging_write_text (raster, path, job, error);
}

static QdKrigingRaster
describe_raster (const QdKrigingSurface *surface, const QdKrigingFigureParams *params)
{
  QD_PLAIN_LOCALE_SCOPE;
  QdKrigingRaster raster = { surface, qd_kriging_units (surface->samples, &params->units),
                             2 + qd_kriging_wants_exceedance (params),
                             .notes = qd_kriging_join_notes (surface->samples, surface->predictor,
                                                             params) };

  for (QdQuantity band = 0; band < QD_KRIGING_MAX_BANDS; band++)
    raster.band_names[band] = qd_kriging_units_describe (&raster.units, surface->samples, band);
  return raster;
}

static gboolean
check_not_input (const QdSamples *samples, const char *path, GError **error)
{
  return qd_file_check_not_input (path, (const char *const *) samples->files, error);
}

gboolean
qd_kriging_write (QdKrigingSurface *surface,
                  const QdKrigingFigureParams *params,
                  const char *path,
                  QdJob *job,
                  GError **error)
{
  QdKrigingRaster raster;
  gboolean is_written;

  if (!check_not_input (surface->samples, path, error))
    return FALSE;
  if (qd_file_has_extension (path, QD_FIGURE_FORMATS))
    return qd_kriging_save_page (surface, params, path, error);

  raster = describe_raster (surface, params);
  is_written = write_raster (&raster, params, path, job, error);
  for (QdQuantity band = 0; band < QD_KRIGING_MAX_BANDS; band++)
    g_free (raster.band_names[band]);
  g_free (raster.notes);
  return is_written;
}

gboolean
qd_variogram_write (QdVariogramFit *fit, const char *path, GError **error)
{
  const QdVariogramBin *bins = fit->empirical->bins;
  g_autoptr (GString) text = g_string_new ("np,dist,gamma\n");

  if (!check_not_input (fit->samples, path, error))
    return FALSE;
  if (qd_file_has_extension (path, QD_FIGURE_FORMATS))
    return qd_variogram_save_page (fit, path, error);

  for (const QdVariogramBin *bin = bins; bin < bins + fit->empirical->n_bins; bin++)
    qd_kriging_append_row (text, (double[]){ bin->pairs, bin->distance, bin->gamma }, 3);
  return qd_file_write (path, text->str, text->len, error);
}

gboolean
qd_cross_validation_write (QdCrossValidation *validation, const char *path, GError **error)
{
  const QdSamples *samples = validation->predictor->samples;
  g_autoptr (GString) text = g_string_new ("x,y,observed,prediction,variance\n");

  if (!check_not_input (samples, path, error))
    return FALSE;
  if (qd_file_has_extension (path, QD_FIGURE_FORMATS))
    return qd_cross_validation_save_page (validation, path, error);
  if (!qd_check_room ((gsize) samples->n * VALIDATION_ROW_BYTES, error))
    return FALSE;

  for (guint i = 0; i < validation->scores.n; i++)
    {
      const QdValidationPoint point = validation->points[i];
      const QdCoordinates place = samples->coordinates[point.sample];
      const double observed = samples->samples[point.sample].value;

      qd_kriging_append_row (
          text, (double[]){ place.x, place.y, observed, point.prediction, point.variance }, 5);
    }
  return qd_file_write (path, text->str, text->len, error);
}
