#include "qd-kriging-write.h"

#include "qd-contour-file.h"
#include "qd-file.h"
#include "qd-kriging-formats.h"
#include "qd-kriging-pages.h"
#include "qd-text-table.h"

static gboolean
check_not_input (const QdSamples *samples, const char *path, GError **error)
{
  return qd_file_check_not_input (path, (const char *const *) samples->files, error);
}

static QdRasterWriter *
choose_writer (const char *path)
{
  if (qd_file_has_extension (path, ".tif .tiff"))
    return qd_kriging_write_geotiff;
  if (qd_file_has_extension (path, ".nc"))
    return qd_kriging_write_netcdf;
  if (qd_file_has_extension (path, ".vtk .vti"))
    return qd_kriging_write_vtk;
  return qd_file_has_extension (path, ".asc") ? qd_kriging_write_esri : qd_kriging_write_csv;
}

gboolean
qd_kriging_write (QdKrigingSurface *surface,
                  const QdKrigingFigureParams *params,
                  const char *path,
                  QdJob *job,
                  GError **error)
{
  /* These hold one quantity on one plane, so they have it as a figure would. */
  const gboolean is_flat = qd_file_has_extension (path, ".asc " QD_GIS_LINE_FORMATS);
  g_autoptr (QdKrigingSurface) cut = NULL;
  g_auto (QdKrigingRaster) raster = { 0 };

  if (!check_not_input (surface->samples, path, error))
    return FALSE;
  if (qd_file_has_extension (path, QD_FIGURE_FORMATS))
    return qd_kriging_save_map (surface, params, path, job, error);
  if (surface->targets->points != NULL && (is_flat || choose_writer (path) != qd_kriging_write_csv))
    return qd_output_fail (
        path,
        _ ("that format needs a grid. Predictions at points can be saved as CSV, a figure or a report"),
        error);
  if (is_flat && (surface = cut = qd_kriging_surface_cut (surface, &params->cut, error)) == NULL)
    return FALSE;

  raster = qd_kriging_raster_describe (surface, params, is_flat);
  if (qd_file_has_extension (path, QD_GIS_LINE_FORMATS))
    return qd_kriging_write_contours (surface, params, raster.notes, path, job, error);
  return choose_writer (path) (&raster, path, job, error);
}

static char *
put_bins (gconstpointer data, QdRange range, char *out)
{
  const QdVariogramBin *bins = (const QdVariogramBin *) data + range.first;

  for (const QdVariogramBin *bin = bins; bin < bins + range.count; bin++)
    out = qd_text_table_put_line (out, (double[]){ bin->pairs, bin->distance, bin->gamma }, 3);
  return out;
}

static char *
put_lag_cells (gconstpointer data, QdRange range, char *out)
{
  const QdLagCell *cells = (const QdLagCell *) data + range.first;

  for (const QdLagCell *cell = cells; cell < cells + range.count; cell++)
    out =
        qd_text_table_put_line (out, (double[]){ cell->dx, cell->dy, cell->pairs, cell->gamma }, 4);
  return out;
}

gboolean
qd_variogram_write (QdVariogramResult *result, const char *path, QdJob *job, GError **error)
{
  const QdVariogram *variogram = &result->variogram;
  const QdVariogramMap *map = result->map;

  if (!check_not_input (result->samples, path, error))
    return FALSE;
  if (qd_file_has_extension (path, QD_FIGURE_FORMATS))
    return qd_variogram_save_plot (result, path, job, error);
  return qd_text_table_save (
      map != NULL
          ? &(QdTextTable){ "dx,dy,np,gamma\n", (gsize) map->side * map->side, 4, put_lag_cells,
                            map->cells }
          : &(QdTextTable){ "np,dist,gamma\n", variogram->n_bins, 3, put_bins, variogram->bins },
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
      const QdKrigingSample sample = samples->samples[point.sample];

      out = qd_text_table_put_fields (out, (double[]){ place.x, place.y, sample.z },
                                      2 + samples->is_3d);
      out = qd_text_table_put_line (
          out, (double[]){ sample.value, point.prediction, point.variance }, 3);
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
  return qd_text_table_save (&(QdTextTable){ samples->is_3d ? "x,y,z,observed,prediction,variance\n"
                                                            : "x,y,observed,prediction,variance\n",
                                             validation->scores.n, 6, put_validation_points,
                                             validation },
                             path, job, error);
}
