/* A grid as an ESRI ASCII grid. */

#include "qd-digits.h"
#include "qd-file.h"
#include "qd-kriging-formats.h"
#include "qd-sidecars.h"
#include "qd-text-table.h"
#include "qd-text.h"

typedef struct
{
  const QdKrigingRaster *raster;
  double nodata;
} Cells;

/* The customary −9999, with more nines if the surface itself goes that low. */
static double
choose_nodata (const QdKrigingSurface *surface, int threads)
{
  const gsize n_cells = qd_kriging_grid_count_cells (&surface->grid);
  double code = -9999, lowest = 0;

#pragma omp parallel for num_threads(threads) reduction(min : lowest)
  for (gsize cell = 0; cell < n_cells; cell++)
    if (surface->prediction[cell] < lowest)
      lowest = surface->prediction[cell];

  while (lowest <= code + 1 && isfinite (code))
    code = code * 10 - 9;
  return code;
}

static void
append_field (GString *text, const char *name, double value)
{
  g_string_append_printf (text, "%s ", name);
  qd_text_append_double (text, value);
  g_string_append_c (text, '\n');
}

static void
append_header (GString *text, const QdKrigingSurface *surface, double nodata)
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

static char *
put_cells (gconstpointer data, QdRange range, char *out)
{
  const Cells *cells = data;
  const QdKrigingRaster *raster = cells->raster;
  const gsize width = raster->surface->grid.size.width;
  gsize column = range.first % width;

  for (gsize cell = range.first; cell < range.first + range.count; cell++)
    {
      const double value =
          qd_kriging_surface_get (raster->surface, &raster->units, QD_QUANTITY_PREDICTION, cell);

      out = qd_digits_put_double (out, isfinite (value) ? value : cells->nodata);
      column = column + 1 < width ? column + 1 : 0;
      *out++ = column > 0 ? ' ' : '\n';
    }
  return out;
}

static gboolean
write_cells (const QdKrigingRaster *raster, QdOutput *output, QdJob *job, GError **error)
{
  const Cells cells = { raster, choose_nodata (raster->surface, qd_job_get_threads (job)) };
  g_autoptr (GString) header = g_string_new (NULL);

  append_header (header, raster->surface, cells.nodata);
  return qd_text_table_write (&(QdTextTable){ header->str,
                                              qd_kriging_grid_count_cells (&raster->surface->grid),
                                              1, put_cells, &cells },
                              output, job, error);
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
qd_kriging_write_esri (const QdKrigingRaster *raster, const char *path, QdJob *job, GError **error)
{
  const QdSamples *samples = raster->surface->samples;
  const gboolean has_prj = !qd_output_is_stream (path);
  g_autoptr (QdOutput) output = qd_output_new (path, error), prj = NULL;
  g_autofree char *outdated = NULL;

  if (output == NULL)
    return FALSE;
  if (has_prj && qd_kriging_surface_get_crs (raster->surface) == NULL)
    outdated = find_outdated_prj (samples, path, job);
  else if (has_prj && !begin_prj (samples, path, &prj, error))
    return FALSE;

  if (!write_cells (raster, output, job, error)
      || !qd_output_commit_all ((QdOutput *[]){ output, prj }, 2, error))
    return FALSE;
  if (outdated != NULL)
    qd_sidecar_remove (outdated, NULL);
  return TRUE;
}
