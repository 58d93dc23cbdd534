/* Writes a raster as CSV or as an ESRI ASCII grid. */

#include "qd-file.h"
#include "qd-in-use.h"
#include "qd-kriging-raster.h"
#include "qd-text.h"

#include <glib/gstdio.h>

void
qd_kriging_append_row (GString *text, const double *numbers, guint n)
{
  for (guint i = 0; i < n; i++)
    {
      qd_text_append_double (text, numbers[i]);
      g_string_append_c (text, i + 1 < n ? ',' : '\n');
    }
}

static void
append_csv_row (GString *text, const QdKrigingRaster *raster, int row)
{
  const QdKrigingSurface *surface = raster->surface;
  double numbers[2 + QD_KRIGING_MAX_BANDS] = {
    0, qd_kriging_grid_get_centre (&surface->grid, 0, row).y
  };

  if (row == 0)
    g_string_append (text, raster->n_bands > 2 ? "x,y,prediction,variance,exceedance\n"
                                               : "x,y,prediction,variance\n");
  for (int column = 0; column < surface->grid.size.width; column++)
    {
      numbers[0] = qd_kriging_grid_get_centre (&surface->grid, column, row).x;
      for (QdQuantity band = 0; band < raster->n_bands; band++)
        numbers[2 + band] = qd_kriging_surface_get (
            surface, &raster->units, band, (gsize) row * surface->grid.size.width + column);
      qd_kriging_append_row (text, numbers, 2 + raster->n_bands);
    }
}

/* The customary −9999, with more nines if the surface itself goes that low. */
static double
choose_nodata (const QdKrigingSurface *surface)
{
  double code = -9999;

  for (gsize cell = 0; cell < qd_kriging_grid_count_cells (&surface->grid); cell++)
    while (surface->prediction[cell] <= code + 1 && isfinite (code))
      code = code * 10 - 9;
  return code;
}

static void
append_field (GString *text, const char *name, double value)
{
  g_string_append_printf (text, "%s ", name);
  qd_kriging_append_row (text, &value, 1);
}

static void
append_esri_header (GString *text, const QdKrigingSurface *surface, double nodata)
{
  const double dx = qd_extent_width (&surface->grid.extent) / surface->grid.size.width,
               dy = qd_extent_height (&surface->grid.extent) / surface->grid.size.height;

  append_field (text, "ncols", surface->grid.size.width);
  append_field (text, "nrows", surface->grid.size.height);
  append_field (text, "xllcorner", surface->grid.extent.x_min);
  append_field (text, "yllcorner", surface->grid.extent.y_min);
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
append_esri_row (GString *text, const QdKrigingRaster *raster, int row, double nodata)
{
  const QdKrigingSurface *surface = raster->surface;

  if (row == 0)
    append_esri_header (text, surface, nodata);
  for (int column = 0; column < surface->grid.size.width; column++)
    {
      const double value = qd_kriging_surface_get (surface, &raster->units, QD_QUANTITY_PREDICTION,
                                                   (gsize) row * surface->grid.size.width + column);

      qd_text_append_double (text, isfinite (value) ? value : nodata);
      g_string_append_c (text, column + 1 < surface->grid.size.width ? ' ' : '\n');
    }
}

static char *
name_beside (const char *path, const char *extension)
{
  return g_strdup_printf ("%.*s%s", (int) (strrchr (path, '.') - path), path, extension);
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
owns_projection (const QdSamples *samples, const char *path)
{
  g_autofree char *projection = name_beside (path, ".prj");

  return g_file_test (path, G_FILE_TEST_IS_REGULAR) && !has_shapefile (path)
         && qd_file_check_not_input (projection, (const char *const *) samples->files, NULL);
}

/* An ESRI grid has its system in a file beside it. An input, or a Shapefile of the same name, has
 * the first claim to that file: then @output stays NULL. */
static gboolean
begin_projection (const QdSamples *samples,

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
      if (g_file_test (projection, G_FILE_TEST_EXISTS) && !owns_projection (samples, path))
        qd_job_warn (
            job, _ ("“%s” was left as it is, and may not be this grid’s coordinate system."), name);
      return TRUE;
    }
  if (has_shapefile (path)
      || !qd_file_check_not_input (projection, (const char *const *) samples->files, NULL))
    return !g_file_test (projection, G_FILE_TEST_IS_REGULAR)
           || check_projection (samples, projection, path, error);

  text = samples->crs != NULL ? qd_crs_to_esri (samples->crs->wkt, error) : g_strdup (QD_WGS84_WKT);
  if (text == NULL || (*output = qd_output_new (projection, error)) == NULL)
    return FALSE;
  qd_output_write (*output, text, strlen (text));
  return TRUE;
}

gboolean
qd_kriging_write_text (const QdKrigingRaster *raster,

                       const char *path,
                       QdJob *job,
                       GError **error)
{
  const QdSamples *samples = raster->surface->samples;
  const gboolean is_esri = qd_file_has_extension (path, ".asc");
  const double nodata = is_esri ? choose_nodata (raster->surface) : NAN;
  g_autofree char *outdated =
      is_esri && qd_samples_get_crs (samples) == NULL && owns_projection (samples, path)
          ? name_beside (path, ".prj")
          : NULL;
  g_autoptr (QdOutput) output = qd_output_new (path, error), projection = NULL;
  g_autoptr (GString) text = g_string_new (NULL);

  if (output == NULL || (is_esri && !begin_projection (samples, path, &projection, job, error)))
    return FALSE;

  for (int row = 0; row < raster->surface->grid.size.height; row++)
    {
      if (qd_job_check_cancelled (job, error) || !qd_output_check (output, error))
        return FALSE;

      g_string_truncate (text, 0);
      if (is_esri)
        append_esri_row (text, raster, row, nodata);
      else
        append_csv_row (text, raster, row);
      qd_output_write (output, text->str, text->len);
    }
  if (!qd_output_commit_all ((QdOutput *[]){ output, projection }, 2, error))
    return FALSE;
  if (outdated != NULL && qd_in_use_check (outdated, NULL))
    g_unlink (outdated);
  return TRUE;
}
