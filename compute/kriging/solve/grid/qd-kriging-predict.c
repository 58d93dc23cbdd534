#include "qd-kriging-predict.h"

#include "qd-convex-hull.h"
#include "qd-kriging-lanes.h"
#include "qd-kriging-validity.h"

#define VALIDITY_PROBES_PER_SIDE 16

static gboolean
check_cell (const QdKrigingSurface *surface, gsize cell, QdJob *job, GError **error)
{
  const int width = surface->grid.size.width;
  const QdCoordinates at = qd_kriging_grid_get_centre (&surface->grid, cell % width, cell / width);

  return qd_kriging_check_validity (surface->predictor, qd_kriging_place (TRUE, at.x, at.y),
                                    QD_KRIGING_NO_SAMPLE, job, error);
}

/* Tries the neighbourhoods of some cells, and of the one that is farthest from the mean. */
static gboolean
check_validity (const QdKrigingSurface *surface, QdJob *job, GError **error)
{
  const gsize width = surface->grid.size.width, height = surface->grid.size.height;
  gsize farthest = 0;
  double most = 0;

  for (gsize row = 0; row < height; row += qd_div_up (height, VALIDITY_PROBES_PER_SIDE))
    for (gsize column = 0; column < width; column += qd_div_up (width, VALIDITY_PROBES_PER_SIDE))
      if (!check_cell (surface, row * width + column, job, error))
        return FALSE;

  for (gsize cell = 0; cell < width * height; cell++)
    if (fabs (surface->prediction[cell] - surface->samples->mean) > most)
      {
        most = fabs (surface->prediction[cell] - surface->samples->mean);
        farthest = cell;
      }
  return check_cell (surface, farthest, job, error);
}

static void
mask_to_hull (QdKrigingSurface *surface)
{
  const QdSamples *samples = surface->samples;

  for (int row = 0; row < surface->grid.size.height; row++)
    {
      double west, east;

      qd_convex_hull_span (samples->hull, qd_kriging_grid_get_centre (&surface->grid, 0, row).y,
                           &west, &east);
      for (int column = 0; column < surface->grid.size.width; column++)
        {
          const gsize cell = (gsize) row * surface->grid.size.width + column;
          const double x = qd_kriging_grid_get_centre (&surface->grid, column, row).x;

          if (!(samples->lonlat ? qd_longitude_from (x, west) <= east : x >= west && x <= east))
            {
              surface->prediction[cell] = surface->variance[cell] = NAN;
              if (surface->log_means != NULL)
                surface->log_means[cell] = NAN;
            }
        }
    }
}

QdKrigingSurface *
qd_kriging_predict (QdKrigingPredictor *predictor,
                    const QdKrigingGrid *grid,
                    const QdKrigingSurfaceParams *params,
                    gboolean adds_log_means,
                    QdJob *job,
                    GError **error)
{
  g_autoptr (QdKrigingSurface) surface = NULL;
  qd_automemory double *log_means = NULL;
  gboolean was_single = FALSE;

  /* The means take a pass of their own, so that the kernels have two outputs and no more. */
  if (adds_log_means)
    {
      g_autoptr (QdKrigingSurface) means =
          qd_kriging_run_lanes (predictor, grid, params, TRUE, job, error);

      if (means == NULL)
        return NULL;
      log_means = g_steal_pointer (&means->prediction);
      was_single = means->is_single;
    }

  surface = qd_kriging_run_lanes (predictor, grid, params, FALSE, job, error);
  if (surface == NULL
      || (qd_kriging_may_be_invalid (predictor) && !check_validity (surface, job, error)))
    return NULL;
  surface->log_means = g_steal_pointer (&log_means);
  surface->is_single |= was_single;
  surface->is_masked = params->hull;
  if (params->hull)
    mask_to_hull (surface);
  return g_steal_pointer (&surface);
}
