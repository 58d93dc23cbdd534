#include "qd-density.h"

#define MAX_CELLS 2e7

void
qd_density_clear (QdDensity *density)
{
  g_free (density->counts);
  g_free (density->km2);
}

/* Without the noise of binary fractions. */
QdLonLat
qd_density_get_place (const QdDensity *density, gsize column, gsize row)
{
  return (QdLonLat){ rint ((density->corner.longitude + (column + 0.5) * density->cell) * 1e8)
                         / 1e8,
                     rint ((density->corner.latitude + (row + 0.5) * density->cell) * 1e8) / 1e8 };
}

static double
measure_km2 (const QdGround *ground, double south, double cell)
{
  const double sines = sin (MIN (south + cell, 90) * QD_RADIANS_PER_DEGREE)
                       - sin (MAX (south, -90) * QD_RADIANS_PER_DEGREE);

  return 1e-6 * cell
         * (ground->is_flat ? cell : pow (ground->radius_m, 2) * QD_RADIANS_PER_DEGREE * sines);
}

/* Cells of a round size, on its multiples. */
static QdExtent
fit_cloud (const QdTracks *tracks, double *cell)
{
  QdExtent box = QD_EXTENT_EMPTY;
  double rough, power;

  qd_extent_add_places (&box, tracks->cloud->places, tracks->cloud->n, tracks->release->middle);
  box = qd_flow_get_coordinates (tracks->release->ground, box);
  rough = MAX (MAX (qd_extent_width (&box), qd_extent_height (&box)), 1e-3)
          / CLAMP (sqrt (tracks->cloud->n) / 2, 20, 400);
  power = pow (10, floor (log10 (rough)));
  if (isnan (*cell))
    *cell = power * (rough >= 5 * power ? 5 : rough >= 2 * power ? 2 : 1);
  return (
      QdExtent){ *cell * floor (box.x_min / *cell - 1e-6), *cell * floor (box.y_min / *cell - 1e-6),
                 *cell * ceil (box.x_max / *cell + 1e-6), *cell * ceil (box.y_max / *cell + 1e-6) };
}

gboolean
qd_density_count (QdDensity *density,
                  const QdTracks *tracks,
                  double cell,
                  const QdExtent *extent,
                  GError **error)
{
  const QdGround *ground = tracks->release->ground;
  const QdExtent fitted = fit_cloud (tracks, &cell),
                 *box = qd_extent_is_set (extent) ? extent : &fitted;
  const double columns = MAX (ceil (qd_extent_width (box) / cell - 1e-6), 1),
               rows = MAX (ceil (qd_extent_height (box) / cell - 1e-6), 1);

  if (columns * rows > MAX_CELLS)
    return qd_fail (error, QD_ERROR_USAGE,
                    _ ("The density would have %g × %g cells. Choose larger ones."), columns, rows);

  *density = (QdDensity){ { box->x_min, box->y_min },
                          cell,
                          columns,
                          rows,
                          qd_try_alloc (columns * rows, sizeof (guint), error),
                          g_new (double, rows) };
  for (gsize row = 0; row < density->rows; row++)
    density->km2[row] = measure_km2 (ground, box->y_min + row * cell, cell);
  for (gsize i = 0; i < tracks->cloud->n && density->counts != NULL; i++)
    {
      const QdLonLat place = qd_ground_get_coordinates (ground, tracks->cloud->places[i]);
      const double east = place.longitude - box->x_min, row = (place.latitude - box->y_min) / cell,
                   column = (ground->is_flat ? east : qd_longitude_from (east, 0)) / cell;

      if (tracks->cloud->states[i] == QD_PARTICLE_AFLOAT && column >= 0 && column < columns
          && row >= 0 && row < rows)
        density->counts[(gsize) row * density->columns + (gsize) column]++;
    }
  return density->counts != NULL;
}
