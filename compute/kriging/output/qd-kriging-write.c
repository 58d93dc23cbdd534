#include "qd-figure.h"
#include "qd-file.h"
#include "qd-in-use.h"
#include "qd-kriging-figure.h"
#include "qd-kriging-private.h"
#include "qd-text.h"

#include <glib/gstdio.h>

/* In a text that grows by doubling. */
#define VALIDATION_ROW_BYTES 320

static void
append_row (GString *text, const double *numbers, guint n)
{
  for (guint i = 0; i < n; i++)
    {
      qd_text_append_double (text, numbers[i]);
      g_string_append_c (text, i + 1 < n ? ',' : '\n');
    }
}

static void
append_bins (GString *text, const QdVariogram *variogram)
{
  g_string_append (text, "np,dist,gamma\n");
  for (const QdVariogramBin *bin = variogram->bins; bin < variogram->bins + variogram->n_bins;
       bin++)
    append_row (text, (double[]){ bin->pairs, bin->distance, bin->gamma }, 3);
}

static void
append_validation (GString *text, const QdKrigingResult *result)
{
  const QdSamples *samples = result->samples;

  g_string_append (text, "x,y,observed,prediction,variance\n");
  for (const QdValidationPoint *point = result->validation->points;
       point < result->validation->points + result->validation->n; point++)
    {
      const QdCoordinates place = samples->coordinates[point->sample];

      append_row (text,
                  (double[]){ place.x, place.y, samples->samples[point->sample].value,
                              point->prediction, point->variance },
                  5);
    }
}

static void
append_csv_row (GString *text, const QdKrigingExport *grid, int row)
{
  const QdKrigingResult *result = grid->result;
  double numbers[2 + QD_KRIGING_MAX_BANDS] = { 0, result->problem.rows[row].position };

  if (row == 0)
    g_string_append (text, grid->n_bands > 2 ? "x,y,prediction,variance,exceedance\n"
                                             : "x,y,prediction,variance\n");
  for (int column = 0; column < result->size.width; column++)
    {
      numbers[0] = result->problem.columns[column].position;
      for (QdQuantity band = 0; band < grid->n_bands; band++)
        numbers[2 + band] = qd_kriging_result_get (result, &grid->units, band,
                                                   (gsize) row * result->size.width + column);
      append_row (text, numbers, 2 + grid->n_bands);
    }
}

/* The customary −9999, with more nines if the surface itself goes that low. */
static double
choose_nodata (const QdKrigingResult *result)
{
  double code = -9999;

  for (gsize cell = 0; cell < qd_kriging_result_count_cells (result); cell++)
    while (result->prediction[cell] <= code + 1 && isfinite (code))
      code = code * 10 - 9;
  return code;
}

static void
append_field (GString *text, const char *name, double value)
{
  g_string_append_printf (text, "%s ", name);
  append_row (text, &value, 1);
}

static void
append_esri_header (GString *text, const QdKrigingResult *result, double nodata)
{
  const double dx = qd_extent_width (&result->extent) / result->size.width,
               dy = qd_extent_height (&result->extent) / result->size.height;

  append_field (text, "ncols", result->size.width);
  append_field (text, "nrows", result->size.height);
  append_field (text, "xllcorner", result->extent.x_min);
  append_field (text, "yllcorner", result->extent.y_min);
  if (fabs (dx - dy) <= 1e-10 * dx)
    append_field (text, "cellsize", dx);
  else
    {
      append_field (text, "dx", dx);
      append_field (text, "dy", dy);
    }
  append_field (text, "NODATA_value", nodata);
}

static void
append_esri_row (GString *text, const QdKrigingExport *grid, int row, double nodata)
{
  const QdKrigingResult *result = grid->result;

  if (row == 0)
    append_esri_header (text, result, nodata);
  for (int column = 0; column < result->size.width; column++)
    {
      const double value = qd_kriging_result_get (result, &grid->units, QD_QUANTITY_PREDICTION,
                                                  (gsize) row * result->size.width + column);

      qd_text_append_double (text, isfinite (value) ? value : nodata);
      g_string_append_c (text, column + 1 < result->size.width ? ' ' : '\n');
    }
}

static char *
name_beside (const char *path, const char *extension)
{
  return g_strdup_printf ("%.*s%s", (int) (strrchr (path, '.') - path), path, extension);
}

/* The table, the other parts of a Shapefile, and the file that --crs may name. */
static gboolean
check_overwrite (const QdSamples *samples,
                 const QdKrigingParams *params,
                 const char *path,
                 GError **error)
{
  static const char *const parts[] = { ".dbf", ".shx", ".prj", ".cpg",
                                       ".DBF", ".SHX", ".PRJ", ".CPG" };

  for (guint i = 0; i < G_N_ELEMENTS (parts) && samples->path != NULL
                    && qd_file_has_extension (samples->path, ".shp");
       i++)
    {
      g_autofree char *part = name_beside (samples->path, parts[i]);

      if (!qd_file_check_not_input (path, (const char *[]){ part, NULL }, error))
        return FALSE;
    }
  return qd_file_check_not_input (path, (const char *[]){ samples->path, params->crs, NULL },
                                  error);
}

static gboolean
has_shapefile (const char *path)
{
  g_autofree char *lower = name_beside (path, ".shp"), *upper = name_beside (path, ".SHP");

  return g_file_test (lower, G_FILE_TEST_EXISTS) || g_file_test (upper, G_FILE_TEST_EXISTS);
}

static gboolean
check_projection (const QdSamples *samples,
                  const char *projection,
                  const char *path,
                  GError **error)
{
  g_autoptr (QdCrs) own = qd_crs_new (qd_samples_get_crs (samples), NULL),
                    other = qd_crs_new (projection, NULL);

  return own == NULL || other == NULL
         || qd_crs_agree (own, other, samples->coordinates[0].x, samples->coordinates[0].y)
         || qd_output_fail (
             path,
             _ ("the .prj file of that name belongs to other data, in another coordinate system. Choose another name"),
             error);
}

/* Whether the .prj of that name describes the grid at @path, and nothing else. */
static gboolean
owns_projection (const QdSamples *samples, const QdKrigingParams *params, const char *path)
{
  g_autofree char *projection = name_beside (path, ".prj");

  return g_file_test (path, G_FILE_TEST_IS_REGULAR) && !has_shapefile (path)
         && check_overwrite (samples, params, projection, NULL);
}

/* An ESRI grid has its system in a file beside it. An input, or a Shapefile of the same name, has
 * the first claim to that file: then @output stays NULL. */
static gboolean
begin_projection (const QdSamples *samples,
                  const QdKrigingParams *params,
                  const char *path,
                  QdOutput **output,
                  QdJob *job,
                  GError **error)
{
  g_autofree char *projection = name_beside (path, ".prj");
  g_autofree char *name = g_filename_display_name (projection);
  g_autofree char *text = NULL;

  if (qd_output_is_stream (path))
    return TRUE;
  if (qd_samples_get_crs (samples) == NULL)
    {
      if (g_file_test (projection, G_FILE_TEST_EXISTS) && !owns_projection (samples, params, path))
        qd_job_warn (
            job, _ ("“%s” was left as it is, and may not be this grid’s coordinate system."), name);
      return TRUE;
    }
  if (has_shapefile (path) || !check_overwrite (samples, params, projection, NULL))
    return !g_file_test (projection, G_FILE_TEST_IS_REGULAR)
           || check_projection (samples, projection, path, error);

  text = samples->crs != NULL ? qd_crs_to_esri (samples->crs->wkt, error) : g_strdup (QD_WGS84_WKT);
  if (text == NULL || (*output = qd_output_new (projection, error)) == NULL)
    return FALSE;
  qd_output_write (*output, text, strlen (text));
  return TRUE;
}

static gboolean
write_text (const QdKrigingExport *grid,
            const QdKrigingParams *params,
            const char *path,
            QdJob *job,
            GError **error)
{
  const gboolean is_esri = qd_file_has_extension (path, ".asc");
  const double nodata = is_esri ? choose_nodata (grid->result) : NAN;
  g_autofree char *outdated = is_esri && qd_samples_get_crs (grid->result->samples) == NULL
                                      && owns_projection (grid->result->samples, params, path)
                                  ? name_beside (path, ".prj")
                                  : NULL;
  g_autoptr (QdOutput) output = qd_output_new (path, error), projection = NULL;
  g_autoptr (GString) text = g_string_new (NULL);

  if (output == NULL
      || (is_esri
          && !begin_projection (grid->result->samples, params, path, &projection, job, error)))
    return FALSE;

  for (int row = 0; row < grid->result->size.height; row++)
    {
      if (qd_job_check_cancelled (job, error) || !qd_output_check (output, error))
        return FALSE;

      g_string_truncate (text, 0);
      if (is_esri)
        append_esri_row (text, grid, row, nodata);
      else
        append_csv_row (text, grid, row);
      qd_output_write (output, text->str, text->len);
    }
  if (!qd_output_commit_all ((QdOutput *[]){ output, projection }, 2, error))
    return FALSE;
  if (outdated != NULL && qd_in_use_check (outdated, NULL))
    g_unlink (outdated);
  return TRUE;
}

char *
qd_kriging_export_name_band (const QdKrigingExport *grid, QdQuantity band)
{
  QD_PLAIN_LOCALE_SCOPE;

  return qd_kriging_units_describe (&grid->units, grid->result->samples, band);
}

static double *
copy_band (const QdKrigingExport *grid, QdQuantity quantity, GError **error)
{
  const gsize n_cells = qd_kriging_result_count_cells (grid->result);
  double *cells = qd_try_alloc (n_cells, sizeof *cells, error);

  for (gsize cell = 0; cell < n_cells && cells != NULL; cell++)
    cells[cell] = qd_kriging_result_get (grid->result, &grid->units, quantity, cell);
  return cells;
}

static gboolean
write_geotiff (const QdKrigingExport *grid, const char *path, GError **error)
{
  const QdKrigingResult *result = grid->result;
  QdGisRaster raster = {
    result->size,  result->extent, qd_samples_get_crs (result->samples),
    QD_GIS_DOUBLE, grid->n_bands,  { { result->prediction }, { result->variance } },
    grid->notes
  };
  g_autoptr (GPtrArray) owned = g_ptr_array_new_with_free_func (g_free);

  for (QdQuantity band = 0; band < grid->n_bands; band++)
    {
      raster.bands[band].name = qd_kriging_export_name_band (grid, band);
      g_ptr_array_add (owned, (gpointer) raster.bands[band].name);
      if (!grid->units.back_transforms && isnan (grid->units.floor)
          && band != QD_QUANTITY_EXCEEDANCE)
        continue;
      if ((raster.bands[band].cells = copy_band (grid, band, error)) == NULL)
        return FALSE;
      g_ptr_array_add (owned, (gpointer) raster.bands[band].cells);
    }
  return qd_gis_write_geotiff (&raster, path, error);
}

static QdContours *
trace_all (const QdKrigingExport *grid, const QdKrigingParams *params, GError **error)
{
  g_autofree double *values = copy_band (grid, qd_kriging_layer_get_quantity (params->show), error);
  const QdField field = { values, grid->result->size, grid->result->extent };
  double low = INFINITY, high = -INFINITY;
  QdTicks levels;

  if (values == NULL)
    return NULL;

  for (gsize cell = 0; cell < qd_kriging_result_count_cells (grid->result); cell++)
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
write_contours (const QdKrigingExport *grid,
                const QdKrigingParams *params,
                const char *path,
                GError **error)
{
  g_autoptr (QdContours) contours = trace_all (grid, params, error);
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
                                            qd_samples_get_crs (grid->result->samples), lines,
                                            contours->lines->len, grid->notes },
                             path, error);
}

static char *
join_plain_notes (const QdKrigingResult *result, const QdKrigingParams *params)
{
  QD_PLAIN_LOCALE_SCOPE;

  return qd_kriging_result_join_notes (result, params);
}

static gboolean
write_grid (const QdKrigingResult *result,
            const QdKrigingParams *params,
            const char *path,
            QdJob *job,
            GError **error)
{
  const gboolean has_threshold =
      !isnan (params->threshold) || params->show == QD_KRIGING_SHOW_EXCEEDANCE;
  g_autofree char *notes = join_plain_notes (result, params);
  const QdKrigingExport grid = { result, qd_kriging_units (result->samples, params),
                                 2 + has_threshold, notes };

  if (qd_file_has_extension (path, ".tif .tiff"))
    return write_geotiff (&grid, path, error);
  if (qd_file_has_extension (path, ".nc"))
    return qd_kriging_write_netcdf (&grid, path, error);
  if (qd_file_has_extension (path, QD_GIS_LINE_FORMATS))
    return write_contours (&grid, params, path, error);
  return write_text (&grid, params, path, job, error);
}

gboolean
qd_kriging_write (gpointer data, gconstpointer params, const char *path, QdJob *job, GError **error)
{
  QdKrigingResult *result = data;
  g_autoptr (GString) text = g_string_new (NULL);

  if (result->samples->problem != NULL)
    return qd_fail (error, QD_ERROR_OUTPUT,
                    _ ("There is nothing to export until the columns are chosen."));
  if (!check_overwrite (result->samples, params, path, error))
    return FALSE;
  if (qd_file_has_extension (path, QD_FIGURE_FORMATS))
    return qd_kriging_save_figure (result, params, path, error);
  if (result->prediction != NULL)
    return write_grid (result, params, path, job, error);

  if (result->validation != NULL
      && !qd_check_room ((gsize) result->samples->n * VALIDATION_ROW_BYTES, error))
    return FALSE;
  if (result->validation != NULL)
    append_validation (text, result);
  else
    append_bins (text, result->variogram);
  return qd_file_write (path, text->str, text->len, error);
}
