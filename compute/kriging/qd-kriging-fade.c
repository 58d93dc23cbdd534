/* Fades out the cells of a figure that are far from any sample, so that a country shows its
 * outline. */

#include "qd-kriging-figure-private.h"

/* Cells fade out between these distances from the nearest sample, in wide gaps between samples. */
#define FADE_START 1.7
#define FADE_END 2.2

/* A gap that nowhere gets this far from a sample is chance rather than an edge, and stays filled.
 */
#define OPEN_COUNTRY 3.2

/* That distance is measured at about this many points across the grid, and interpolated. */
#define MESH_POINTS 200

/* Floods outwards from open country, and pulls every far point that the flood misses back in. */
static void
fill_chance_gaps (QdFade *fade)
{
  const int n = fade->columns * fade->rows;
  g_autofree gboolean *is_open = g_new (gboolean, n);
  g_autofree int *pending = g_new (int, n);
  int n_pending = 0;

  for (int i = 0; i < n; i++)
    if ((is_open[i] = fade->distances[i] > OPEN_COUNTRY))
      pending[n_pending++] = i;

  while (n_pending > 0)
    {
      const int i = pending[--n_pending], column = i % fade->columns;
      const int sides[] = { i - (column > 0), i + (column + 1 < fade->columns), i - fade->columns,
                            i + fade->columns };

      for (const int *side = sides; side < sides + G_N_ELEMENTS (sides); side++)
        if (*side >= 0 && *side < n && !is_open[*side] && fade->distances[*side] > FADE_START)
          {
            is_open[*side] = TRUE;
            pending[n_pending++] = *side;
          }
    }

  for (int i = 0; i < n; i++)
    if (!is_open[i])
      fade->distances[i] = MIN (fade->distances[i], FADE_START);
}

QdFade
qd_fade_measure (const QdKrigingResult *result)
{
  const QdSize size = result->size;
  const int step = MAX (MAX (size.width, size.height) / MESH_POINTS, 1),
            rows = size.height / step + 2;
  const double spacing = step * qd_extent_height (&result->extent) / size.height
                         * qd_samples_get_units_per_y (result->samples);
  /* However far the view is zoomed out, a lone sample keeps a patch that can be seen. */
  const double gap = MAX (result->samples->wide_gap, 0.6 * spacing);
  QdFade fade = { step, size.width / step + 2, rows };

  fade.distances = g_new (float, fade.columns *rows);
#pragma omp parallel for schedule(dynamic)
  for (int row = 0; row < rows; row++)
    for (int column = 0; column < fade.columns; column++)
      {
        const QdKrigingSample place =
            qd_kriging_place (result->samples->lonlat,
                              qd_extent_column_centre (&result->extent, column * step, size.width),
                              qd_extent_row_centre (&result->extent, row * step, size.height));
        const double distance = qd_sample_index_find (result->index, place, 1, NULL);

        fade.distances[row * fade.columns + column] = MIN (distance / gap, 2 * OPEN_COUNTRY);
      }
  fill_chance_gaps (&fade);
  return fade;
}

float
qd_fade_get_opacity (const QdFade *fade, int column, int row)
{
  const float *corner;
  float across, down, top, bottom, nearness;

  if (fade->distances == NULL)
    return 1;

  corner = fade->distances + row / fade->step * fade->columns + column / fade->step;

  across = (float) (column % fade->step) / fade->step;
  down = (float) (row % fade->step) / fade->step;
  top = corner[0] + across * (corner[1] - corner[0]);
  bottom = corner[fade->columns] + across * (corner[fade->columns + 1] - corner[fade->columns]);
  nearness = (FADE_END - (top + down * (bottom - top))) / (FADE_END - FADE_START);
  return CLAMP (nearness, 0, 1);
}
