#include "qd-kriging-view-grid.h"

/* What one core may spend on a cell of a full-sized grid, so that the picture keeps up with a
 * slider. */
#define MAX_CELL_NS 170

/* A simulation's grid is as fine as all the cores manage in about half a second. */
#define SIMULATION_NS 5e8
#define MIN_SIMULATED_CELLS 10000
#define MAX_SIMULATED_CELLS 256000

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

double
qd_kriging_estimate_simulation_ns (const QdKrigingSettings *settings, const QdSamples *samples)
{
  const QdNeighbourhoodParams near =
      qd_simulation_choose_neighbours (samples, &settings->params.neighbourhood);
  const double field_ns = samples->lonlat ? 600 : 60;

  if (!settings->simulates)
    return 0;
  return settings->params.simulation.realisations
         * (field_ns + (qd_neighbourhood_choose (samples, &near).is_global ? samples->n / 4.0 : 0));
}

/* The same for every backend, so that their results and times compare. */
static void
limit_simulation (QdKrigingGrid *grid, const QdKrigingSettings *settings, const QdSamples *samples)
{
  const double n_cells = g_get_num_processors () * SIMULATION_NS
                         / qd_kriging_estimate_simulation_ns (settings, samples);
  const double scale = pow (CLAMP (n_cells, MIN_SIMULATED_CELLS, MAX_SIMULATED_CELLS)
                                / qd_kriging_grid_count_cells (grid),
                            grid->depth > 0 ? 1 / 3.0 : 0.5);

  if (scale >= 1)
    return;
  grid->size = (QdSize){ ceil (scale * grid->size.width), ceil (scale * grid->size.height) };
  grid->depth = ceil (scale * grid->depth);
}

static gboolean
cover_view (QdKrigingGrid *grid,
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

gboolean
qd_kriging_choose_view_grid (QdKrigingGrid *grid,
                             const QdKrigingSource *source,
                             const QdKrigingSettings *settings,
                             GError **error)
{
  const QdKrigingGridParams *given = &settings->params.grid;

  if (!cover_view (grid, source, settings, error))
    return FALSE;
  if (settings->simulates && given->size.width == 0 && isnan (given->cell_size)
      && isnan (given->cell_height))
    limit_simulation (grid, settings, source->samples);
  return TRUE;
}
