/* A grid as a GeoTIFF. A volume has a band for each level of each quantity. */

#include "qd-kriging-formats.h"
#include "qd-text.h"

/* The surface's own cells where they need no conversion, or else a copy that is added to @owned. */
static const double *
get_cells (const QdKrigingRaster *raster,
           QdQuantity quantity,
           GPtrArray *owned,
           QdJob *job,
           GError **error)
{
  const QdKrigingSurface *surface = raster->surface;
  const gsize n_cells = qd_kriging_grid_count_cells (&surface->grid);
  double *cells;

  if (!raster->units.back_transforms && isnan (raster->units.floor)
      && quantity <= QD_QUANTITY_VARIANCE)
    return quantity == QD_QUANTITY_VARIANCE ? surface->variance : surface->prediction;
  if ((cells = qd_try_alloc (n_cells, sizeof *cells, error)) == NULL)
    return NULL;

  g_ptr_array_add (owned, cells);
#pragma omp parallel for num_threads(qd_job_get_threads(job))
  for (gsize cell = 0; cell < n_cells; cell++)
    cells[cell] = qd_kriging_surface_get (surface, &raster->units, quantity, cell);
  return cells;
}

static char *
name_level (const QdKrigingBand *band, const QdKrigingGrid *grid, int level)
{
  GString *name = g_string_new (band->description);

  if (grid->depth > 0)
    qd_text_append_double (g_string_append (name, " · z = "), qd_kriging_grid_get_z (grid, level));
  return g_string_free (name, FALSE);
}

gboolean
qd_kriging_write_geotiff (const QdKrigingRaster *raster,
                          const char *path,
                          QdJob *job,
                          GError **error)
{
  const QdKrigingGrid *grid = &raster->surface->grid;
  const int n_levels = MAX (grid->depth, 1);
  g_autofree QdGisBand *bands = g_new (QdGisBand, (gsize) raster->n_bands * n_levels);
  g_autoptr (GPtrArray) owned = g_ptr_array_new_with_free_func (g_free);
  QdGisRaster tiff = {
    grid->size, grid->extent, qd_samples_get_crs (raster->surface->samples), QD_GIS_DOUBLE, 0,
    bands,      raster->notes
  };

  for (const QdKrigingBand *band = raster->bands; band < raster->bands + raster->n_bands; band++)
    {
      const double *cells = get_cells (raster, band->quantity, owned, job, error);

      if (cells == NULL)
        return FALSE;
      for (int level = 0; level < n_levels; level++)
        {
          char *name = name_level (band, grid, level);

          g_ptr_array_add (owned, name);
          bands[tiff.n_bands++] =
              (QdGisBand){ cells + level * qd_kriging_grid_count_level (grid), name, band->unit };
        }
    }
  return qd_gis_write_geotiff (&tiff, path, error);
}
