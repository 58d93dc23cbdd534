#include "qd-kriging-fade.h"

/* Cells fade out between these distances from the nearest sample, in wide spacings. */
#define FADE_START 1.7
#define FADE_END 2.2

/* A gap that nowhere gets this far from a sample is a chance hole, and is not faded. */
#define OUTSIDE 3.2

/* That distance is measured at about this many points across the grid, and interpolated. */
#define MESH_POINTS 200

/* Flood-fills from the points beyond that distance. Far points that it misses lie in chance holes.
 */
static void
fill_holes (QdFade *fade)
{
  const int n = fade->columns * fade->rows;
  g_autofree gboolean *is_outside = g_new (gboolean, n);
  g_autofree int *pending = g_new (int, n);
  int n_pending = 0;

  for (int i = 0; i < n; i++)
    if ((is_outside[i] = fade->distances[i] > OUTSIDE))
      pending[n_pending++] = i;

  while (n_pending > 0)
    {
      const int i = pending[--n_pending], column = i % fade->columns;
      const int sides[] = { i - (column > 0), i + (column + 1 < fade->columns), i - fade->columns,
                            i + fade->columns };

      for (const int *side = sides; side < sides + G_N_ELEMENTS (sides); side++)
        if (*side >= 0 && *side < n && !is_outside[*side] && fade->distances[*side] > FADE_START)
          {
            is_outside[*side] = TRUE;
            pending[n_pending++] = *side;
          }
    }

  for (int i = 0; i < n; i++)
    if (!is_outside[i])
      fade->distances[i] = MIN (fade->distances[i], FADE_START);
}

/* The distance changes by at most one stride from point to point, so a bound on it will do well
 * inside the samples or far from them. */
static void
measure_row (const QdKrigingSurface *surface, const QdFade *fade, int row, double gap)
{
  const double y = qd_kriging_grid_get_centre (&surface->grid, 0, row * fade->step).y;
  const double stride = fade->step * qd_extent_width (&surface->grid.extent)
                        / surface->grid.size.width * qd_samples_get_units_per_y (surface->samples)
                        / gap;
  double distance = FADE_END;

  for (int column = 0; column < fade->columns; column++)
    {
      const double x = qd_kriging_grid_get_centre (&surface->grid, column * fade->step, 0).x;

      if (distance + 2 * stride < FADE_START)
        distance += stride;
      else if (distance - stride > 2 * OUTSIDE)
        distance -= stride;
      else
        distance = qd_sample_index_find (surface->predictor->index,
                                         qd_kriging_surface_get_place (surface, x, y), 1, NULL)
                   / gap;
      fade->distances[row * fade->columns + column] = MIN (distance, 2 * OUTSIDE);
    }
}

QdFade
qd_fade_measure (const QdKrigingSurface *surface, int threads)
{
  const QdSize size = surface->grid.size;
  const int step = MAX (MAX (size.width, size.height) / MESH_POINTS, 1),
            rows = size.height / step + 2;
  const double spacing = step * qd_extent_height (&surface->grid.extent) / size.height
                         * qd_samples_get_units_per_y (surface->samples);
  /* However far the view is zoomed out, a lone sample keeps a patch that can be seen. */
  const double gap = MAX (surface->samples->wide_spacing, 0.6 * spacing);
  QdFade fade = { step, size.width / step + 2, rows };

  fade.distances = g_new (float, fade.columns *rows);
#pragma omp parallel for num_threads(threads) schedule(dynamic)
  for (int row = 0; row < rows; row++)
    measure_row (surface, &fade, row, gap);
  fill_holes (&fade);
  return fade;
}

float
qd_fade_get_opacity (const QdFade *fade, int column, int row)
{
  const float *corner;
  float across, down, top, bottom, opacity;

  if (fade->distances == NULL)
    return 1;

  corner = fade->distances + row / fade->step * fade->columns + column / fade->step;

  across = (float) (column % fade->step) / fade->step;
  down = (float) (row % fade->step) / fade->step;
  top = corner[0] + across * (corner[1] - corner[0]);
  bottom = corner[fade->columns] + across * (corner[fade->columns + 1] - corner[fade->columns]);
  opacity = (FADE_END - (top + down * (bottom - top))) / (FADE_END - FADE_START);
  return CLAMP (opacity, 0, 1);
}

double
qd_fade_measure_margin (const QdKrigingSurface *volume, gsize cell)
{
  const QdKrigingGrid *grid = &volume->grid;
  const QdCoordinates centre = qd_kriging_grid_get_centre (
      grid, cell % grid->size.width, cell / grid->size.width % grid->size.height);
  const QdKrigingSample place = { .x = centre.x,
                                  .y = centre.y,
                                  .z = qd_kriging_grid_get_z (
                                      grid, cell / qd_kriging_grid_count_level (grid)) };

  return (FADE_START + FADE_END) / 2 * volume->samples->wide_spacing
         - qd_sample_index_find (volume->predictor->index, place, 1, NULL);
}

gboolean
qd_fade_shows (const QdFade *fade, const QdKrigingSurface *whole, gsize cell)
{
  if (whole->grid.depth > 0)
    return fade->distances == NULL || qd_fade_measure_margin (whole, cell) > 0;
  return qd_fade_get_opacity (fade, cell % whole->grid.size.width, cell / whole->grid.size.width)
         > 0.5;
}

static guint32
premultiply (guint32 color, float opacity)
{
  const guint32 factor = opacity * 256;

  return ((color & 0x00FF00FF) * factor >> 8 & 0x00FF00FF)
         | ((color >> 8 & 0x00FF00FF) * factor & 0xFF00FF00);
}

void
qd_fade_apply (const QdFade *fade, int row, guint32 *pixels, int width)
{
  for (int first = 0; first < width && fade->distances != NULL; first += fade->step)
    {
      const float *north = fade->distances + row / fade->step * fade->columns + first / fade->step,
                  *south = north + fade->columns;
      const int end = MIN (first + fade->step, width);

      if (MIN (MIN (north[0], north[1]), MIN (south[0], south[1])) >= FADE_END)
        memset (pixels + first, 0, (end - first) * sizeof *pixels);
      else if (MAX (MAX (north[0], north[1]), MAX (south[0], south[1])) > FADE_START)
        for (int column = first; column < end; column++)
          pixels[column] = premultiply (pixels[column], qd_fade_get_opacity (fade, column, row));
    }
}
