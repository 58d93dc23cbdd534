#include "qd-kriging-write.h"

#include "qd-contour-file.h"
#include "qd-file.h"
#include "qd-kriging-notes.h"
#include "qd-kriging-pages.h"
#include "qd-kriging-raster.h"
#include "qd-text-table.h"

static double *
copy_band (const QdKrigingRaster *raster, QdQuantity quantity, QdJob *job, GError **error)
{
  const gsize n_cells = qd_kriging_grid_count_cells (&raster->surface->grid);
  double *cells = qd_try_alloc (n_cells, sizeof *cells, error);

  if (cells == NULL)
    return NULL;
#pragma omp parallel for num_threads(qd_job_get_threads(job))
  for (gsize cell = 0; cell < n_cells; cell++)
    cells[cell] = qd_kriging_surface_get (raster->surface, &raster->units, quantity, cell);
  return cells;
}

static gboolean
write_geotiff (const QdKrigingRaster *raster, const char *path, QdJob *job, GError **error)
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
      if ((tiff.bands[band].cells = copy_band (raster, band, job, error)) == NULL)
        return FALSE;
      g_ptr_array_add (owned, (gpointer) tiff.bands[band].cells);
    }
  return qd_gis_write_geotiff (&tiff, path, error);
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
    raster.band_names[band] = qd_kriging_units_describe (&raster.units, band);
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
  g_autoptr (QdKrigingSurface) cut = NULL;
  QdKrigingRaster raster;
  gboolean is_written;

  if (!check_not_input (surface->samples, path, error))
    return FALSE;
  if (qd_file_has_extension (path, QD_FIGURE_FORMATS))
    return qd_kriging_save_map (surface, params, path, job, error);
  if (qd_file_has_extension (path, ".asc " QD_GIS_LINE_FORMATS)
      && (surface = cut = qd_kriging_surface_cut (surface, &params->cut, error)) == NULL)
    return FALSE;

  raster = describe_raster (surface, params);
  if (qd_file_has_extension (path, ".tif .tiff"))
    is_written = write_geotiff (&raster, path, job, error);
  else if (qd_file_has_extension (path, ".nc"))
    is_written = qd_kriging_write_netcdf (&raster, path, job, error);
  else if (qd_file_has_extension (path, QD_GIS_LINE_FORMATS))
    is_written = qd_kriging_write_contours (surface, params, raster.notes, path, job, error);
  else
    is_written = qd_kriging_write_text (&raster, path, job, error);
  for (QdQuantity band = 0; band < QD_KRIGING_MAX_BANDS; band++)
    g_free (raster.band_names[band]);
  g_free (raster.notes);
  return is_written;
}

static gboolean
save_table (const QdTextTable *table, const char *path, QdJob *job, GError **error)
{
  g_autoptr (QdOutput) output = qd_output_new (path, error);

  return output != NULL && qd_text_table_write (table, output, job, error)
         && qd_output_commit (output, error);
}

static char *
put_bins (gconstpointer data, QdRange range, char *out)
{
  const QdVariogramBin *bins = (const QdVariogramBin *) data + range.first;

  for (const QdVariogramBin *bin = bins; bin < bins + range.count; bin++)
    out = qd_text_table_put_line (out, (double[]){ bin->pairs, bin->distance, bin->gamma }, 3);
  return out;
}

gboolean
qd_variogram_write (QdVariogramFit *fit, const char *path, QdJob *job, GError **error)
{
  if (!check_not_input (fit->samples, path, error))
    return FALSE;
  if (qd_file_has_extension (path, QD_FIGURE_FORMATS))
    return qd_variogram_save_plot (fit, path, job, error);
  return save_table (&(QdTextTable){ "np,dist,gamma\n", fit->empirical->n_bins, 3, put_bins,
                                     fit->empirical->bins },
                     path, job, error);
}

static char *
put_validation_points (gconstpointer data, QdRange range, char *out)
{
  const QdCrossValidation *validation = data;
  const QdSamples *samples = validation->predictor->samples;

  for (gsize i = range.first; i < range.first + range.count; i++)
    {
      const QdValidationPoint point = validation->points[i];
      const QdCoordinates place = samples->coordinates[point.sample];
      const double observed = samples->samples[point.sample].value;

      out = qd_text_table_put_line (
          out, (double[]){ place.x, place.y, observed, point.prediction, point.variance }, 5);
    }
  return out;
}

gboolean
qd_cross_validation_write (QdCrossValidation *validation,
                           const char *path,
                           QdJob *job,
                           GError **error)
{
  const QdSamples *samples = validation->predictor->samples;

  if (!check_not_input (samples, path, error))
    return FALSE;
  if (qd_file_has_extension (path, QD_FIGURE_FORMATS))
    return qd_cross_validation_save_plot (validation, path, job, error);
  return save_table (&(QdTextTable){ "x,y,observed,prediction,variance\n", validation->scores.n, 5,
                                     put_validation_points, validation },
                     path, job, error);
}
