/* Writes a raster as CSV or as an ESRI ASCII grid. */

#include "qd-file.h"
#include "qd-kriging-raster.h"
#include "qd-sidecars.h"
#include "qd-text.h"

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

/* An ESRI grid has its system in a .prj file beside it. An input, or a Shapefile of the same name,
 * has the first claim to that file. */
static gboolean
is_claimed (const char *prj, const QdSamples *samples)
{
  g_autofree char *lower = name_beside (prj, ".shp"), *upper = name_beside (prj, ".SHP");

  return g_file_test (lower, G_FILE_TEST_EXISTS) || g_file_test (upper, G_FILE_TEST_EXISTS)
         || !qd_file_check_not_input (prj, (const char *const *) samples->files, NULL);
}

static gboolean
agrees_with (const char *prj, const QdSamples *samples)
{
  g_autoptr (QdCrs) own = qd_crs_new (qd_samples_get_crs (samples), NULL),
                    other = qd_crs_new (prj, NULL);

  return own == NULL || other == NULL
         || qd_crs_agree (own, other, samples->coordinates[0].x, samples->coordinates[0].y);
}

/* Sets @output unless other data has claimed the file. */
static gboolean
begin_prj (const QdSamples *samples, const char *path, QdOutput **output, GError **error)
{
  g_autofree char *prj = name_beside (path, ".prj"), *text = NULL;

  if (is_claimed (prj, samples))
    return !g_file_test (prj, G_FILE_TEST_IS_REGULAR) || agrees_with (prj, samples)
           || qd_output_fail (
               path,
               _ ("the .prj file of that name belongs to other data, in another coordinate system. Choose another name"),
               error);

  text = samples->crs != NULL ? qd_crs_to_esri (samples->crs->wkt, error) : g_strdup (QD_WGS84_WKT);
  if (text == NULL || (*output = qd_output_new (prj, error)) == NULL)
    return FALSE;
  qd_output_write (*output, text, strlen (text));
  return TRUE;
}

/* For a grid in no known system: the .prj file that describes only the grid that it replaces. */
static char *
find_outdated_prj (const QdSamples *samples, const char *path, QdJob *job)
{
  g_autofree char *prj = name_beside (path, ".prj"), *name = g_filename_display_name (prj);

  if (g_file_test (path, G_FILE_TEST_IS_REGULAR) && !is_claimed (prj, samples))
    return g_steal_pointer (&prj);
  if (g_file_test (prj, G_FILE_TEST_EXISTS))
    qd_job_warn (job, _ ("“%s” was left as it is, and may not be this grid’s coordinate system."),
                 name);
  return NULL;
}

gboolean
qd_kriging_write_text (const QdKrigingRaster *raster, const char *path, QdJob *job, GError **error)
{
  const QdSamples *samples = raster->surface->samples;
  const gboolean is_esri = qd_file_has_extension (path, ".asc"),
                 has_prj = is_esri && !qd_output_is_stream (path);
  const double nodata = is_esri ? choose_nodata (raster->surface) : NAN;
  g_autoptr (QdOutput) output = qd_output_new (path, error), prj = NULL;
  g_autoptr (GString) text = g_string_new (NULL);
  g_autofree char *outdated = NULL;

  if (output == NULL)
    return FALSE;
  if (has_prj && qd_samples_get_crs (samples) == NULL)
    outdated = find_outdated_prj (samples, path, job);
  else if (has_prj && !begin_prj (samples, path, &prj, error))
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
  if (!qd_output_commit_all ((QdOutput *[]){ output, prj }, 2, error))
    return FALSE;
  if (outdated != NULL)
    qd_sidecar_remove (outdated, NULL);
  return TRUE;
}
