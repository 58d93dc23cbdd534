#include "qd-kriging-figure.h"

#include "qd-kriging-fade.h"
#include "qd-sort.h"

#define SCALE_CELLS 4000
#define MIN_SCALE_SAMPLES 20
#define MAX_CLIPPED_SHARE 0.1

/* Contours and the relief come from means over a few cells, about this many across. */
#define FIELD_POINTS 320

/* The fade, the coarse field and its contours, whatever the grid. */
#define OVERLAY_BYTES (16 << 20)

/* Far off any colour scale, and still finite when a shader multiplies it. */
#define MAX_KEPT 1e20

#define USUAL_LEVELS 9
#define PEAK_LEVELS 5
#define MAX_LEVELS 1000
#define MIN_CONTOUR_POINTS 12    /* shorter lines are specks round single samples */
#define MAX_CONTOUR_POINTS 24000 /* more would hide the map, and be slow to draw */

QdQuantity
qd_kriging_layer_get_quantity (QdKrigingLayer layer)
{
  if (layer == QD_KRIGING_SHOW_DEVIATION)
    return QD_QUANTITY_DEVIATION;
  return layer == QD_KRIGING_SHOW_EXCEEDANCE ? QD_QUANTITY_EXCEEDANCE : QD_QUANTITY_PREDICTION;
}

static inline double
shown_value (const QdKrigingFigure *figure, gsize cell)
{
  return qd_kriging_surface_get (figure->surface, &figure->units,
                                 qd_kriging_layer_get_quantity (figure->layer), cell);
}

gboolean
qd_kriging_place_sample (const QdKrigingSurface *surface,
                         guint i,
                         const QdView *view,
                         QdPoint *pixel)
{
  const QdSamples *samples = surface->samples;
  const QdRect reach = qd_rect_inset (view->frame, -1, -1, -1, -1);
  QdCoordinates place = samples->coordinates[i];

  if (surface->slice != NULL && !qd_slice_project (surface->slice, samples->samples[i], &place))
    return FALSE;
  pixel->x = qd_view_to_x (
      view, samples->lonlat ? qd_longitude_from (place.x, view->extent.x_min - 1e-9) : place.x);
  pixel->y = qd_view_to_y (view, place.y);
  return qd_rect_contains (&reach, pixel->x, pixel->y);
}

/* Predictions take the scale of the samples in view, which holds still while the model changes. */
static QdColorbar
scale_of_samples (const QdKrigingSurface *surface, const QdKrigingUnits *units)
{
  const QdSamples *samples = surface->samples;
  const QdView view = { { 0, 0, surface->grid.size.width, surface->grid.size.height },
                        surface->grid.extent };
  g_autofree double *values = g_new (double, QD_MAX_DRAWN_SAMPLES);
  double low = 0, high = 0;
  QdPoint pixel;
  gsize n = 0;

  for (guint i = 0; i < samples->n; i += samples->n / QD_MAX_DRAWN_SAMPLES + 1)
    if (qd_kriging_place_sample (surface, i, &view, &pixel))
      values[n++] = samples->samples[i].value;

  if (n >= MIN_SCALE_SAMPLES)
    {
      low = qd_quantile (values, n, 0.01);
      high = qd_quantile (values, n, 0.99);
    }
  if (low >= high)
    {
      low = samples->low;
      high = samples->high;
    }
  return (QdColorbar){ QD_COLORMAP_MEADOW, qd_kriging_units_convert_sample (units, low),
                       qd_kriging_units_convert_sample (units, high) };
}

/* All the slices of a volume have one scale. */
static void
choose_scale (QdKrigingFigure *figure, const QdFade *fade, double low, double high)
{
  const QdKrigingSurface *surface = qd_kriging_surface_get_whole (figure->surface);
  const gsize n_cells = qd_kriging_grid_count_cells (&surface->grid);
  QdColorbar *bar = &figure->bar;
  double values[SCALE_CELLS];
  gsize n = 0;

  for (gsize i = 0; i < SCALE_CELLS; i++)
    {
      const double turns = i * (sqrt (5) - 1) / 2;
      const gsize cell = (turns - floor (turns)) * n_cells;

      values[n] = qd_kriging_surface_get (surface, &figure->units,
                                          qd_kriging_layer_get_quantity (figure->layer), cell);
      n += isfinite (values[n]) && qd_fade_shows (fade, surface, cell);
    }

  if (figure->layer == QD_KRIGING_SHOW_EXCEEDANCE)
    *bar = (QdColorbar){ QD_COLORMAP_TIDE, 0, 1 };
  else if (figure->layer != QD_KRIGING_SHOW_DEVIATION)
    {
      *bar = scale_of_samples (surface, &figure->units);
      /* One extreme sample can lift much of the surface beyond all the others. On their scale
       * that would look as high as the hot spot itself. */
      if (n > 0 && qd_quantile (values, n, 1 - MAX_CLIPPED_SHARE) > bar->high)
        bar->high = qd_quantile (values, n, 1);
    }
  else if (n > 0)
    {
      *bar = (QdColorbar){ QD_COLORMAP_EMBER, qd_quantile (values, n, 0.005) };
      bar->high = qd_quantile (values, n, 0.995);
    }
  else
    *bar = (QdColorbar){ QD_COLORMAP_EMBER, 0,
                         sqrt (qd_variogram_model_get_sill (&surface->predictor->model)) };

  /* Differences that are only rounding errors get no colours. */
  if (bar->high - bar->low < 1e-9 * fabs (bar->high))
    bar->low = bar->high;
  if (!isnan (low))
    *bar = (QdColorbar){ bar->map, low, high };
  bar->label = figure->label;
}

/* A hot spot can be narrower than a cell, so the samples in view count too. */
static void
set_extremes (QdKrigingFigure *figure, double lowest, double highest)
{
  const QdKrigingSurface *surface = figure->surface;
  const QdSamples *samples = surface->samples;
  const QdView view = { { 0, 0, surface->grid.size.width, surface->grid.size.height },
                        surface->grid.extent };
  QdColorbar *bar = &figure->bar;
  const double slack = 1e-6 * (bar->high - bar->low);
  double least = INFINITY, most = -INFINITY;
  QdPoint pixel;

  for (guint i = 0; i < samples->n && figure->layer == QD_KRIGING_SHOW_PREDICTION; i++)
    if ((samples->samples[i].value < least || samples->samples[i].value > most)
        && qd_kriging_place_sample (surface, i, &view, &pixel))
      {
        least = MIN (least, samples->samples[i].value);
        most = MAX (most, samples->samples[i].value);
      }
  if (least <= most)
    {
      lowest =
          MIN (lowest, qd_kriging_units_convert (&figure->units, QD_QUANTITY_PREDICTION, least, 0));
      highest =
          MAX (highest, qd_kriging_units_convert (&figure->units, QD_QUANTITY_PREDICTION, most, 0));
    }

  bar->has_extremes = TRUE;
  bar->lowest = lowest;
  bar->highest = highest;
  bar->clips_low = slack > 0 && lowest < bar->low - slack;
  bar->clips_high = slack > 0 && highest > bar->high + slack;
}

QdColor
qd_kriging_figure_color (const QdKrigingFigure *figure, double value)
{
  const guint32 color =
      qd_colormap_get (
          figure->bar.map)[qd_colormap_index (value, figure->bar.low, figure->bar.high)]
      & 0xFFFFFF;

  return (QdColor) QD_RGB (color);
}

QdColor
qd_kriging_lane_color (guint lane)
{
  static const int series[] = { 1, 0, 2, 3, 4, 5 };

  return qd_theme_get (FALSE)->series[series[lane % G_N_ELEMENTS (series)]];
}

static const char *
name_lane (const QdKrigingSurface *surface, guint lane)
{
  return lane > 0 ? qd_device_get_label (surface->devices[lane]) : _ ("CPU");
}

typedef struct
{
  double lowest, highest;
} Extremes;

/* Of the cells that can be seen. */
static inline void
note_value (Extremes *extremes, double value, const QdFade *fade, int column, int row)
{
  if ((value < extremes->lowest || value > extremes->highest)
      && qd_fade_get_opacity (fade, column, row) > 0.5)
    *extremes = (Extremes){ MIN (extremes->lowest, value), MAX (extremes->highest, value) };
}

static void
color_row (const QdKrigingFigure *figure, const QdFade *fade, int row, Extremes *extremes)
{
  const guint32 *colors = qd_colormap_get (figure->bar.map);
  const int width = figure->surface->grid.size.width;
  guint32 *pixels = qd_surface_row (figure->image, row);

  for (int column = 0; column < width; column++)
    {
      const double value = shown_value (figure, (gsize) row * width + column);

      pixels[column] =
          isnan (value) ? 0 : colors[qd_colormap_index (value, figure->bar.low, figure->bar.high)];
      note_value (extremes, value, fade, column, row);
    }
  qd_fade_apply (fade, row, pixels, width);
}

/* A cell's opacity is that of a faded pixel. */
static void
keep_row (const QdKrigingFigure *figure, const QdFade *fade, int row, Extremes *extremes)
{
  const int width = figure->surface->grid.size.width;
  const gsize first = (gsize) row * width;
  const double low = figure->bar.low, gain = 1 / (figure->bar.high - low);
  g_autofree guint32 *pixels = g_new (guint32, width);

  for (int column = 0; column < width; column++)
    {
      const double value = shown_value (figure, first + column), position = (value - low) * gain;

      figure->values[first + column] = position > -MAX_KEPT ? MIN (position, MAX_KEPT) : -MAX_KEPT;
      pixels[column] = isnan (value) ? 0 : 0xFF000000;
      note_value (extremes, value, fade, column, row);
    }
  qd_fade_apply (fade, row, pixels, width);
  for (int column = 0; column < width; column++)
    figure->opacities[first + column] = pixels[column] >> 24;
}

static void
fill_cells (QdKrigingFigure *figure, const QdFade *fade)
{
  Extremes all = { INFINITY, -INFINITY };

#pragma omp parallel num_threads(figure->threads)
  {
    Extremes own = { INFINITY, -INFINITY };

#pragma omp for schedule(dynamic, 8) nowait
    for (int row = 0; row < figure->surface->grid.size.height; row++)
      (figure->image != NULL ? color_row : keep_row) (figure, fade, row, &own);
#pragma omp critical
    all = (Extremes){ MIN (all.lowest, own.lowest), MAX (all.highest, own.highest) };
  }
  if (figure->image != NULL)
    cairo_surface_mark_dirty (figure->image);
  set_extremes (figure, all.lowest, all.highest);
}

/* Each block is a tile in its lane's colour. */
static void
color_blocks (QdKrigingFigure *figure)
{
  const QdKrigingSurface *surface = figure->surface;
  cairo_t *cr = cairo_create (figure->image);
  guint counts[QD_MAX_LANES] = { 0 }, total = 0;

  cairo_set_operator (cr, CAIRO_OPERATOR_SOURCE);
  for (int row = 0; row < surface->grid.size.height; row += QD_KRIGING_BLOCK_SIDE)
    for (int column = 0; column < surface->grid.size.width;
         column += QD_KRIGING_BLOCK_SIDE, total++)
      {
        const guint lane = surface->block_lanes[total];
        const QdRect block = { column, row, QD_KRIGING_BLOCK_SIDE, QD_KRIGING_BLOCK_SIDE };
        const QdRect tile = qd_rect_inset (block, 1, 1, 1, 1);

        qd_paint_fill (cr, &block, qd_color_fade (qd_kriging_lane_color (lane), 0.72));
        qd_paint_fill (cr, &tile, qd_kriging_lane_color (lane));
        counts[lane]++;
      }
  cairo_destroy (cr);

  for (guint lane = 0; lane < QD_MAX_LANES; lane++)
    if (counts[lane] > 0)
      figure->lanes[lane] = g_strdup_printf (
          _ ("%s: %.0f%% of the blocks"), name_lane (surface, lane), 100.0 * counts[lane] / total);
}

/* The mean of the cells in each part of the grid, or NaN where they are empty or faded. */
static QdContourField
coarsen (const QdKrigingFigure *figure, const QdFade *fade)
{
  const QdSize fine = figure->surface->grid.size;
  const int step = qd_div_up (MAX (fine.width, fine.height), FIELD_POINTS),
            sampling = MAX (step / 2, 1);
  const QdSize size = { qd_div_up (fine.width, step), qd_div_up (fine.height, step) };
  const QdContourField field = { g_new (double, size.width *size.height), size,
                                 figure->surface->grid.extent };

#pragma omp parallel for num_threads(figure->threads)
  for (int point = 0; point < size.width * size.height; point++)
    {
      const int left = point % size.width * fine.width / size.width,
                right = (point % size.width + 1) * fine.width / size.width;
      const int top = point / size.width * fine.height / size.height,
                bottom = (point / size.width + 1) * fine.height / size.height;
      double sum = 0, count = 0;

      for (int row = top + (bottom - top - 1) % sampling / 2; row < bottom; row += sampling)
        for (int column = left + (right - left - 1) % sampling / 2; column < right;
             column += sampling, count++)
          sum += shown_value (figure, (gsize) row * fine.width + column);
      field.values[point] =
          qd_fade_get_opacity (fade, (left + right) / 2, (top + bottom) / 2) > 0.5 && isfinite (sum)
              ? sum / count
              : NAN;
    }
  return field;
}

gboolean
qd_kriging_choose_levels (QdTicks *levels, double low, double high, double interval, GError **error)
{
  *levels = qd_ticks_choose (QD_AXIS_NUMBER, low, high, USUAL_LEVELS + 3, 1);
  if (!(high - low > 1e-9 * fabs (high)))
    levels->count = 0;
  else if ((high - low) / interval > MAX_LEVELS)
    return qd_fail (error, QD_ERROR_USAGE,
                    _ ("A contour interval of %g would give over %d levels. Choose %.2g or more."),
                    interval, MAX_LEVELS, 1.1 * (high - low) / MAX_LEVELS);
  else if (!isnan (interval))
    *levels = (QdTicks){ QD_AXIS_NUMBER, ceil (low / interval) * interval, interval,
                         floor (high / interval) - ceil (low / interval) + 1 };
  return TRUE;
}

/* Drops the shortest lines, and more of them until the rest can be drawn. */
static void
thin_contours (QdContours *contours)
{
  QdContour *lines = (QdContour *) contours->lines->data;

  for (guint least = MIN_CONTOUR_POINTS, n_points = G_MAXUINT; n_points > MAX_CONTOUR_POINTS;
       least *= 1.5)
    {
      guint n_kept = n_points = 0;

      for (guint i = 0; i < contours->lines->len; i++)
        if (lines[i].n_points >= least)
          {
            n_points += lines[i].n_points;
            lines[n_kept++] = lines[i];
          }
      g_array_set_size (contours->lines, n_kept);
    }
}

/* A hot spot far above the colour scale would be one flat patch, so it gets levels of its own. */
static void
trace_peaks (QdKrigingFigure *figure)
{
  const QdSize size = figure->field.size;
  const double span = figure->bar.high - figure->bar.low;
  double peak = -INFINITY;

  for (int point = 0; point < size.width * size.height; point++)
    peak = MAX (figure->field.values[point], peak);
  if (span <= 0 || peak < figure->bar.high + span)
    return;

  figure->peaks = qd_contours_trace (
      &figure->field, qd_ticks_choose (QD_AXIS_NUMBER, figure->bar.high, peak, PEAK_LEVELS, 1),
      figure->threads);
  thin_contours (figure->peaks);
}

static gboolean
trace_contours (QdKrigingFigure *figure, double interval, GError **error)
{
  const double margin = 1e-3 * (figure->bar.high - figure->bar.low);
  QdTicks levels;

  if (!qd_kriging_choose_levels (&levels, figure->bar.low + margin, figure->bar.high - margin,
                                 interval, error))
    return FALSE;
  /* Probabilities change steeply, and would crowd more lines together. */
  if (figure->layer == QD_KRIGING_SHOW_EXCEEDANCE && isnan (interval))
    levels = (QdTicks){ QD_AXIS_NUMBER, 0.1, 0.4, 3 };

  figure->contours = qd_contours_trace (&figure->field, levels, figure->threads);
  thin_contours (figure->contours);
  trace_peaks (figure);
  return TRUE;
}

char *
qd_kriging_note_samples (const QdSamples *samples)
{
  return g_strdup_printf (samples->is_synthetic
                              ? qd_ngettext ("Synthetic example · %s sample",
                                             "Synthetic example · %s samples", samples->n)
                              : qd_ngettext ("%s sample", "%s samples", samples->n),
                          qd_label_count (samples->n).text);
}

static void
name_slice (QdKrigingFigure *figure, const QdSlice *slice)
{
  g_autofree char *title = figure->title, *note = figure->note, *cut = qd_slice_describe (slice);

  figure->title = g_strjoin (" · ", title, cut, NULL);
  figure->note = slice->is_upright && slice->exaggeration != 1
                     ? g_strdup_printf (_ ("Heights × %g · %s"), slice->exaggeration, note)
                     : g_strdup (note);
}

static void
name_figure (QdKrigingFigure *figure)
{
  const QdSamples *samples = figure->surface->samples;
  g_autofree char *count = qd_kriging_note_samples (samples);
  g_autofree char *name = qd_kriging_units_name (&figure->units);

  figure->label =
      figure->layer == QD_KRIGING_SHOW_EXCEEDANCE ? g_strdup (_ ("Probability"))
      : samples->record.unit != NULL
              && (samples->transform.kind != QD_TRANSFORM_LOG || figure->units.back_transforms)
          ? g_strdup_printf ("%s (%s)", name, samples->record.unit)
          : g_strdup (name);
  figure->title = figure->layer == QD_KRIGING_SHOW_DEVICES
                      ? g_strdup (_ ("Which device kriged each block"))
                      : qd_kriging_units_describe (&figure->units,
                                                   qd_kriging_layer_get_quantity (figure->layer));
  figure->note = g_strjoin (" · ", count,
                            samples->crs != NULL && !g_str_equal (samples->crs->name, "unknown")
                                ? samples->crs->name
                                : NULL,
                            NULL);
  if (figure->surface->slice != NULL)
    name_slice (figure, figure->surface->slice);
}

static gboolean
allocate_cells (QdKrigingFigure *figure, gboolean keeps_values, GError **error)
{
  const QdKrigingGrid *grid = &figure->surface->grid;
  const gsize n_cells = qd_kriging_grid_count_cells (grid);

  if (!keeps_values || figure->layer == QD_KRIGING_SHOW_DEVICES)
    return (figure->image = qd_surface_new (grid->size.width, grid->size.height, error)) != NULL;
  return (figure->values = qd_try_alloc (n_cells, sizeof (float), error)) != NULL
         && (figure->opacities = qd_try_alloc (n_cells, 1, error)) != NULL;
}

QdKrigingFigure *
qd_kriging_figure_new (QdKrigingSurface *surface,
                       const QdKrigingFigureParams *params,
                       int threads,
                       GError **error)
{
  g_autoptr (QdKrigingFigure) figure = NULL;
  QdFade fade = { 0 };

  if ((surface = qd_kriging_surface_cut (surface, &params->cut, error)) == NULL)
    return NULL;

  figure = g_new0 (QdKrigingFigure, 1);
  figure->surface = surface;
  figure->threads = threads;
  figure->layer = params->show;
  figure->units = qd_kriging_surface_get_units (surface, &params->units, TRUE);
  figure->shows_samples = !params->no_samples;
  if (!allocate_cells (figure, params->keeps_values, error)
      || !qd_check_room (OVERLAY_BYTES, error))
    return NULL;
  if (!isnan (params->weights_at.x))
    figure->weights = qd_kriging_surface_weigh (surface, params->weights_at);
  name_figure (figure);

  if (!params->no_fade && !surface->is_masked && figure->layer != QD_KRIGING_SHOW_DEVICES)
    fade = qd_fade_measure (surface, threads);
  choose_scale (figure, &fade, params->limits[0], params->limits[1]);
  if (figure->layer == QD_KRIGING_SHOW_DEVICES)
    color_blocks (figure);
  else
    fill_cells (figure, &fade);
  figure->field = coarsen (figure, &fade);
  g_free (fade.distances);

  if (!params->no_contours && figure->layer != QD_KRIGING_SHOW_DEVICES
      && !trace_contours (figure, params->interval, error))
    return NULL;
  return g_steal_pointer (&figure);
}

void
qd_kriging_figure_free (QdKrigingFigure *figure)
{
  qd_kriging_surface_unref (figure->surface);
  cairo_surface_destroy (figure->image);
  g_free (figure->values);
  g_free (figure->opacities);
  g_clear_pointer (&figure->contours, qd_contours_free);
  g_clear_pointer (&figure->peaks, qd_contours_free);
  g_free (figure->field.values);
  g_free (figure->weights);
  for (guint lane = 0; lane < QD_MAX_LANES; lane++)
    g_free (figure->lanes[lane]);
  g_free (figure->title);
  g_free (figure->label);
  g_free (figure->note);
  g_free (figure);
}

char *
qd_kriging_figure_describe (const QdKrigingFigure *figure, double x, double y)
{
  const QdKrigingSurface *surface = figure->surface;
  const QdKrigingUnits *units = &figure->units;
  g_autofree char *name = qd_kriging_units_name (units);
  int column, row;
  gsize cell;

  if (!qd_kriging_grid_find_cell (&surface->grid, x, y, &column, &row))
    return NULL;

  cell = (gsize) row * surface->grid.size.width + column;
  if (figure->layer == QD_KRIGING_SHOW_DEVICES)
    return g_strdup (name_lane (
        surface, surface->block_lanes[qd_kriging_grid_find_block (&surface->grid, column, row)]));
  if (isnan (surface->prediction[cell]))
    return g_strdup (_ ("no prediction"));
  if (figure->layer == QD_KRIGING_SHOW_EXCEEDANCE)
    return g_strdup_printf (_ ("%.1f%% above %s"), 100 * shown_value (figure, cell),
                            qd_label_number (units->threshold, 6).text);
  return g_strdup_printf (
      "%s: %s ± %s", name,
      qd_label_number (qd_kriging_surface_get (surface, units, QD_QUANTITY_PREDICTION, cell), 4)
          .text,
      qd_label_number (qd_kriging_surface_get (surface, units, QD_QUANTITY_DEVIATION, cell), 3)
          .text);
}
