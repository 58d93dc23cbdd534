#include "qd-density.h"

#include "qd-ticks.h"
#include "qd-trails.h"

#define MAX_CELLS 2e7

/* Without the noise of binary fractions. */
QdLonLat
qd_density_get_place (const QdDensity *density, gsize column, gsize row)
{
  return (QdLonLat){ rint ((density->corner.longitude + (column + 0.5) * density->cell) * 1e8)
                         / 1e8,
                     rint ((density->corner.latitude + (row + 0.5) * density->cell) * 1e8) / 1e8 };
}

double
qd_density_get_km2 (const QdDensity *density, const QdGround *ground, gsize row)
{
  const double cell = density->cell, south = density->corner.latitude + row * cell,
               sines = sin (MIN (south + cell, 90) * QD_RADIANS_PER_DEGREE)
                       - sin (MAX (south, -90) * QD_RADIANS_PER_DEGREE);

  return 1e-6 * cell
         * (ground->is_flat ? cell : pow (ground->radius_m, 2) * QD_RADIANS_PER_DEGREE * sines);
}

gboolean
qd_density_count (QdDensity *density,
                  const QdCloud *cloud,
                  const QdRelease *release,
                  double cell,
                  QdExtent extent,
                  GError **error)
{
  const QdGround *ground = release->ground;
  QdExtent box = extent;
  double columns, rows;

  if (!qd_extent_is_set (&extent))
    box = qd_flow_get_coordinates (
        ground, qd_extent_add_places (QD_EXTENT_EMPTY, cloud->places, cloud->n, release->middle));
  if (isnan (cell))
    cell = qd_ticks_choose (QD_AXIS_NUMBER, 0,
                            fmax (fmax (qd_extent_width (&box), qd_extent_height (&box)), 1e-3),
                            CLAMP (sqrt (cloud->n), 40, 800), 1)
               .step;
  if (!qd_extent_is_set (&extent))
    box =
        (QdExtent){ cell * floor (box.x_min / cell - 1e-6), cell * floor (box.y_min / cell - 1e-6),
                    box.x_max + 1e-5 * cell, box.y_max + 1e-5 * cell };

  columns = MAX (ceil (qd_extent_width (&box) / cell - 1e-6), 1);
  rows = MAX (ceil (qd_extent_height (&box) / cell - 1e-6), 1);
  if (columns * rows > MAX_CELLS)
    return qd_fail (error, QD_ERROR_USAGE,
                    _ ("The density would have %g × %g cells. Choose larger ones."), columns, rows);
  if (!ground->is_flat && cell > 90)
    return qd_fail (error, QD_ERROR_USAGE, _ ("The density’s cells are in degrees, up to 90."));

  *density = (QdDensity){ { box.x_min, box.y_min },
                          cell,
                          columns,
                          rows,
                          qd_try_alloc (columns * rows, sizeof (guint), error) };
  for (gsize i = 0; i < cloud->n && density->counts != NULL; i++)
    {
      const QdLonLat place = qd_ground_get_coordinates (ground, cloud->places[i]);
      const double east = place.longitude - box.x_min, row = (place.latitude - box.y_min) / cell,
                   column = (ground->is_flat ? east : qd_longitude_from (east, 0)) / cell;

      if (cloud->states[i] == QD_PARTICLE_AFLOAT && column >= 0 && column < columns && row >= 0
          && row < rows)
        density->counts[(gsize) row * density->columns + (gsize) column]++;
    }
  return density->counts != NULL;
}
