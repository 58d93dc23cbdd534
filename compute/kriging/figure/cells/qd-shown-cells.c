#include "qd-shown-cells.h"

/* Contours and the relief come from means over a few cells, about this many across. */
#define FIELD_POINTS 320

/* Far off any colour scale, and still finite when a shader multiplies it. */
#define MAX_KEPT 1e20

typedef struct
{
  double lowest, highest;
} Extremes;

static double
get_outside (const QdShownCells *shown, gsize outside)
{
  static const int steps[][2] = { { -1, 0 },  { 1, 0 },  { 0, -1 }, { 0, 1 },
                                  { -1, -1 }, { 1, -1 }, { -1, 1 }, { 1, 1 } };
  const QdSize size = shown->surface->grid.size;
  const int column = outside % size.width, row = outside / size.width;

  /* A cell that lacks its drift may be inside the boundary, and must look empty. */
  for (guint i = 0; i < shown->surface->samples->n_drift_variables; i++)
    if (isnan (shown->surface->targets->drift[i][outside]))
      return NAN;

  for (guint i = 0; i < G_N_ELEMENTS (steps); i++)
    {
      const gsize cell = (gsize) CLAMP (row + steps[i][1], 0, size.height - 1) * size.width
                         + CLAMP (column + steps[i][0], 0, size.width - 1);

      if (shown->is_inside[cell])
        return qd_kriging_surface_get (shown->surface, shown->units, shown->quantity, cell);
    }
  return NAN;
}

static inline double
get_value (const QdShownCells *shown, gsize cell)
{
  if (shown->is_inside != NULL && !shown->is_inside[cell])
    return get_outside (shown, cell);
  return qd_kriging_surface_get (shown->surface, shown->units, shown->quantity, cell);
}

/* Of the cells that can be seen. */
static inline void
note_value (Extremes *extremes, double value, const QdFade *fade, int column, int row)
{
  if ((value < extremes->lowest || value > extremes->highest)
      && qd_fade_get_opacity (fade, column, row) > 0.5)
    *extremes = (Extremes){ MIN (extremes->lowest, value), MAX (extremes->highest, value) };
}

static void
colour_row (const QdShownCells *shown,
            const QdColorbar *shared_bar,
            const QdCellPixels *out,
            int row,
            Extremes *extremes)
{
  /* A copy need not be read again after each pixel is stored. */
  const QdColorbar bar = *shared_bar;
  const guint32 *colors = qd_colormap_get (bar.map);
  const int width = shown->surface->grid.size.width;
  const double low = qd_colorbar_stretch (&bar, bar.low),
               high = qd_colorbar_stretch (&bar, bar.high);
  guint32 *pixels = qd_surface_row (out->image, row);

  for (int column = 0; column < width; column++)
    {
      const double value = get_value (shown, (gsize) row * width + column);

      pixels[column] =
          isnan (value) ? 0
                        : colors[qd_colormap_index (qd_colorbar_stretch (&bar, value), low, high)];
      note_value (extremes, value, &shown->fade, column, row);
    }
  qd_fade_apply (&shown->fade, row, pixels, width);
}

/* A cell's opacity is that of a faded pixel. */
static void
keep_row (const QdShownCells *shown,
          const QdColorbar *bar,
          const QdCellPixels *out,
          int row,
          Extremes *extremes)
{
  const int width = shown->surface->grid.size.width;
  const gsize first = (gsize) row * width;
  const double low = qd_colorbar_stretch (bar, bar->low),
               gain = 1 / (qd_colorbar_stretch (bar, bar->high) - low);
  g_autofree guint32 *pixels = g_new (guint32, width);

  for (int column = 0; column < width; column++)
    {
      const double value = get_value (shown, first + column),
                   position = (qd_colorbar_stretch (bar, value) - low) * gain;

      out->values[first + column] = position > -MAX_KEPT ? MIN (position, MAX_KEPT) : -MAX_KEPT;
      pixels[column] = isnan (value) ? 0 : 0xFF000000;
      note_value (extremes, value, &shown->fade, column, row);
    }
  qd_fade_apply (&shown->fade, row, pixels, width);
  for (int column = 0; column < width; column++)
    out->opacities[first + column] = pixels[column] >> 24;
}

void
qd_shown_cells_colour (const QdShownCells *shown, QdColorbar *bar, const QdCellPixels *pixels)
{
  Extremes all = { INFINITY, -INFINITY };

#pragma omp parallel num_threads(shown->threads)
  {
    Extremes own = { INFINITY, -INFINITY };

#pragma omp for schedule(dynamic, 8) nowait
    for (int row = 0; row < shown->surface->grid.size.height; row++)
      (pixels->image != NULL ? colour_row : keep_row) (shown, bar, pixels, row, &own);
#pragma omp critical
    all = (Extremes){ MIN (all.lowest, own.lowest), MAX (all.highest, own.highest) };
  }
  if (pixels->image != NULL)
    cairo_surface_mark_dirty (pixels->image);
  bar->lowest = all.lowest;
  bar->highest = all.highest;
}

/* Along a boundary, the cells that are there stand for the whole part. */
QdContourField
qd_shown_cells_coarsen (const QdShownCells *shown)
{
  const QdSize fine = shown->surface->grid.size;
  const int step = qd_div_up (MAX (fine.width, fine.height), FIELD_POINTS),
            sampling = MAX (step / 2, 1);
  const QdSize size = { qd_div_up (fine.width, step), qd_div_up (fine.height, step) };
  const QdContourField field = { g_new (double, size.width *size.height), size,
                                 shown->surface->grid.extent };

#pragma omp parallel for num_threads(shown->threads)
  for (int point = 0; point < size.width * size.height; point++)
    {
      const int left = point % size.width * fine.width / size.width,
                right = (point % size.width + 1) * fine.width / size.width;
      const int top = point / size.width * fine.height / size.height,
                bottom = (point / size.width + 1) * fine.height / size.height;
      double sum = 0, count = 0;

      for (int row = top + (bottom - top - 1) % sampling / 2; row < bottom; row += sampling)
        for (int column = left + (right - left - 1) % sampling / 2; column < right;
             column += sampling)
          {
            const double value = get_value (shown, (gsize) row * fine.width + column);

            if (shown->is_inside != NULL && isnan (value))
              continue;
            sum += value;
            count++;
          }
      field.values[point] =
          qd_fade_get_opacity (&shown->fade, (left + right) / 2, (top + bottom) / 2) > 0.5
                  && isfinite (sum) && count > 0
              ? sum / count
              : NAN;
    }
  return field;
}
