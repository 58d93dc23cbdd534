#include "qd-kriging-view-grid.h"

/* What one core may spend on a cell of a full-sized grid, so that the picture keeps up with a
 * slider. */
#define MAX_CELL_NS 170

double
qd_kriging_estimate_global_ns (const QdSamples *samples)
{
  return samples->n * (2 + samples->n / 40.0);
}

/* A costly neighbourhood that the user did not ask for gets a coarser grid. */
static QdSize
limit_grid (const QdSamples *samples, const QdNeighbourhoodParams *params)
{
  const QdNeighbourhood near = qd_neighbourhood_choose (samples, params);
  const double cell_ns = near.is_global ? qd_kriging_estimate_global_ns (samples)
                                        : 100.0 * near.per_quadrant * (samples->lonlat ? 2 : 1);
  const double scale = params->nmax == QD_PARAM_UNSET && cell_ns > MAX_CELL_NS
                           ? MAX (sqrt (MAX_CELL_NS / cell_ns), 0.5)
                           : 1;

  return (QdSize){ scale * QD_KRIGING_USUAL_SIZE.width, scale * QD_KRIGING_USUAL_SIZE.height };
}

gboolean
qd_kriging_choose_view_grid (QdKrigingGrid *grid,
                             const QdKrigingSource *source,
                             const QdKrigingSettings *settings,
                             GError **error)
{
  const gboolean is_typed = qd_extent_is_set (&settings->grid_extent);
  QdKrigingGridParams view = settings->params.grid;

  if (is_typed)
    {
      view.extent = settings->grid_extent;
      view.z_min = settings->grid_z_min;
      view.z_max = settings->grid_z_max;
    }
  if (source->samples->is_3d)
    return qd_kriging_grid_choose (grid, &(QdSite){ source->samples, source->site->boundary },
                                   &view, &settings->params.surface.block, error);
  if (!qd_extent_is_set (&view.extent))
    view.extent = source->overview;
  return qd_kriging_grid_cover (grid, source->samples, &view,
                                limit_grid (source->samples, &settings->params.neighbourhood),
                                !is_typed, error);
}
