#include "qd-variogram-plots.h"

#include "qd-kriging-plots.h"
#include "qd-sort.h"
#include "qd-text.h"

#define CURVE_POINTS 120
#define ELLIPSE_POINTS 72
#define LINE_HEIGHT 16
#define TALL 200          /* a frame with room for numbers over its bars */
#define WIDE 400          /* an area with room for a whole plot, or for a map and its colour bar */
#define BAR_SHARE 0.14    /* of the frame's height, for the bin with most pairs */
#define COLORBAR_WIDTH 84 /* with its labels */

/* The colours of a map end at this quantile of its cells, so that a few pairs do not set them. */
#define TOP_QUANTILE 0.98

/* The bins set the scale, so that it holds still while the curve is moved. */
guint
qd_variogram_lay_out (const QdRect *area,
                      const QdVariogramFit *fit,
                      QdVariogramSeries series[QD_VARIOGRAM_MAX_SERIES])
{
  const QdVariogramAxes *axes = fit->axes;
  const double sill = qd_variogram_model_get_sill (&fit->model),
               highest =
                   MAX (axes->main.highest, MAX (axes->across.highest, axes->vertical.highest));
  const double top = highest > 0 ? highest : sill > 0 ? sill : 1;
  QdRect first = *area, second = *area;
  guint n = 1;

  if (axes->vertical.cutoff > 0 && area->width > 2 * WIDE)
    second.x += first.width = second.width /= 2;
  else if (axes->vertical.cutoff > 0)
    second.y += first.height = second.height /= 2;

  series[0] = (QdVariogramSeries){
    &axes->main, qd_plot_lay_out (&first, (QdExtent){ 0, 0, axes->main.cutoff, 1.25 * top }), 1
  };
  if (axes->across.cutoff > 0)
    series[n++] = (QdVariogramSeries){ &axes->across, series[0].view, 0 };
  if (axes->vertical.cutoff > 0)
    series[n++] = (QdVariogramSeries){
      &axes->vertical,
      qd_plot_lay_out (&second, (QdExtent){ 0, 0, axes->vertical.cutoff, 1.25 * top }), 1
    };
  return n;
}

/* A bar as wide as each bin and as high as its pairs are many, with their number if that fits. */
static void
draw_pairs (cairo_t *cr, const QdView *view, const QdTheme *theme, const QdVariogram *variogram)
{
  const QdRect *frame = &view->frame;
  const QdVariogramBin *end = variogram->bins + variogram->n_bins;
  const double width = frame->width * variogram->width / variogram->cutoff;
  g_autofree char *key = NULL;
  double most = 0;
  gboolean has_room;

  for (const QdVariogramBin *bin = variogram->bins; bin < end; bin++)
    most = MAX (most, bin->pairs);
  has_room =
      frame->height > TALL
      && qd_paint_measure_text (cr, qd_label_magnitude (most).text, QD_TEXT_SMALL) + 3 < width;

  for (const QdVariogramBin *bin = variogram->bins; bin < end; bin++)
    {
      const double left = width * (ceil (bin->distance / variogram->width - 1e-9) - 1),
                   height = BAR_SHARE * frame->height * bin->pairs / most;
      const QdRect bar = { frame->x + left + 0.5, frame->y + frame->height - height,
                           MIN (width, frame->width - left) - 1, height };

      qd_paint_fill (cr, &bar, qd_color_fade (theme->dim_text, 0.2));
      qd_paint_set_color (cr, theme->dim_text);
      if (has_room && bar.width > width - 2)
        qd_paint_text (cr, qd_label_magnitude (bin->pairs).text, QD_TEXT_SMALL, bar.x + width / 2,
                       bar.y, 0.5, 1);
    }

  key = has_room ? g_strdup (_ ("Bars: pairs in each bin"))
                 : g_strdup_printf (_ ("Bars: up to %s pairs"), qd_label_magnitude (most).text);
  if (most > 0)
    qd_paint_text (cr, key, QD_TEXT_SMALL, frame->x + frame->width - 6, frame->y + 3, 1, 0);
}

static void
draw_series (cairo_t *cr,
             const QdVariogramSeries *series,
             const QdVariogramFit *fit,
             const QdVariogramModel *model,
             QdColor curve_color,
             QdColor dot_color)
{
  const QdVariogram *variogram = series->variogram;
  const QdVariogramModel along =
      qd_variogram_model_along (model, variogram->azimuth, variogram->dip);
  QdPoint curve[CURVE_POINTS], dots[QD_KRIGING_MAX_BINS];

  for (int i = 0; i < CURVE_POINTS; i++)
    {
      curve[i].x = variogram->cutoff * i / (CURVE_POINTS - 1);
      curve[i].y = fit->error_variance + qd_variogram_model_evaluate (&along, curve[i].x);
    }
  for (guint i = 0; i < variogram->n_bins; i++)
    dots[i] = (QdPoint){ variogram->bins[i].distance, variogram->bins[i].gamma };

  qd_plot_series (cr, &series->view, curve, CURVE_POINTS, QD_PLOT_LINE, curve_color);
  qd_plot_series (cr, &series->view, dots, variogram->n_bins, QD_PLOT_DOTS, dot_color);
}

/* NULL for all the pairs on a map. */
static char *
name_direction (const QdVariogram *variogram)
{
  const QdBinParams *params = &variogram->params;

  if (fabs (params->dip) == 90)
    return variogram->dip > 80 || params->dip < 0
               ? g_strdup (_ ("Vertical"))
               : g_strdup_printf (_ ("Down-hole, dip %.0f°"), variogram->dip);
  if (fabs (params->dip) > 0)
    return isnan (params->direction)
               ? g_strdup_printf (_ ("Dip %g°"), params->dip)
               : g_strdup_printf (_ ("Along %g°, dip %g°"), params->direction, params->dip);
  if (!isnan (params->direction))
    return g_strdup_printf (_ ("Along %g°"), params->direction);
  return params->dip == 0 ? g_strdup (_ ("Horizontal")) : NULL;
}

/* The legend is in the lower right corner, which a rising curve leaves free. Writes a line of it
 * above @bottom, and gives its top. */
static double
add_to_legend (cairo_t *cr,
               const QdRect *frame,
               double bottom,
               const char *text,
               const QdTheme *theme,
               QdColor color)
{
  const double right = frame->x + frame->width - 6,
               width = MIN (qd_paint_measure_text (cr, text, QD_TEXT_STRONG), frame->width - 12);

  qd_paint_fill (cr, &(QdRect){ right - width - 2, bottom - LINE_HEIGHT, width + 4, LINE_HEIGHT },
                 qd_color_fade (theme->background, 0.7));
  qd_paint_set_color (cr, color);
  qd_paint_text_within (cr, text, QD_TEXT_STRONG, right, bottom, 1, 1, frame->width - 12);
  return bottom - LINE_HEIGHT;
}

static gboolean
has_metres (const QdSamples *samples)
{
  return samples->crs != NULL && g_strcmp0 (samples->crs->unit, "metre") == 0;
}

static char *
name_lags (const char *name, const QdSamples *samples)
{
  return g_strconcat (name, samples->lonlat ? " (km)" : has_metres (samples) ? " (m)" : "", NULL);
}

static const char *
name_semivariance (const QdSamples *samples)
{
  return samples->n_drift_variables > 0 ? _ ("Residual semivariance") : _ ("Semivariance");
}

/* The @n series share a view. */
static void
draw_plot (cairo_t *cr,
           const QdTheme *theme,
           const QdVariogramSeries *series,
           guint n,
           const QdVariogramFit *fit,
           const QdVariogramModel *model)
{
  const QdView *view = &series->view;
  g_autofree char *distance = name_lags (_ ("Distance"), fit->samples);
  g_autofree char *title = g_strdup_printf (_ ("%s, in bins of %s"), distance,
                                            qd_label_number (series->variogram->width, 3).text);
  g_autofree char *model_name = qd_variogram_model_name (model);
  double bottom = view->frame.y + (1 - BAR_SHARE) * view->frame.height
                  - (view->frame.height > TALL ? LINE_HEIGHT : 0);

  qd_draw_grid (cr, view, theme->grid);
  draw_pairs (cr, view, theme, series->variogram);
  qd_plot_level (cr, view, fit->error_variance + qd_variogram_model_get_sill (model), theme->frame);
  for (guint i = n; i-- > 0;)
    draw_series (cr, &series[i], fit, model, theme->series[series[i].color],
                 theme->series[n > 1 ? series[i].color : 0]);
  for (guint i = n; i-- > 0;)
    {
      g_autofree char *name = name_direction (series[i].variogram);

      bottom = add_to_legend (cr, &view->frame, bottom, name != NULL ? name : model_name, theme,
                              theme->series[series[i].color]);
    }
  qd_plot_draw_axes (cr, view, theme, title, name_semivariance (fit->samples));
}

void
qd_variogram_draw (cairo_t *cr,
                   const QdRect *area,
                   const QdTheme *theme,
                   const QdVariogramFit *fit,
                   const QdVariogramModel *model)
{
  QdVariogramSeries series[QD_VARIOGRAM_MAX_SERIES];
  const guint n = qd_variogram_lay_out (area, fit, series),
              n_horizontal = 1 + (fit->axes->across.cutoff > 0);

  draw_plot (cr, theme, series, n_horizontal, fit, model);
  if (n > n_horizontal)
    draw_plot (cr, theme, &series[n_horizontal], 1, fit, model);
}

static gboolean
has_colorbar (const QdRect *area)
{
  return area->width > WIDE;
}

static QdView
lay_out_map (const QdRect *area, const QdVariogramMap *map)
{
  const double edge = map->side * map->width / 2;
  const QdRect plot = qd_rect_inset (*area, 0, 0, has_colorbar (area) ? COLORBAR_WIDTH : 0, 0);
  QdView view = qd_plot_lay_out (&plot, (QdExtent){ -edge, -edge, edge, edge });
  const double side = floor (MIN (view.frame.width, view.frame.height));

  view.frame = (QdRect){ round (view.frame.x + (view.frame.width - side) / 2),
                         round (view.frame.y + (view.frame.height - side) / 2), side, side };
  return view;
}

static QdColorbar
choose_colors (const QdVariogramMap *map)
{
  g_autofree double *gammas = g_new0 (double, (gsize) map->side * map->side);
  QdColorbar bar = { QD_COLORMAP_EMBER, .high = 1, .has_extremes = TRUE };
  guint n = 0;

  for (guint i = 0; i < map->side * map->side; i++)
    if (map->cells[i].pairs > 0)
      gammas[n++] = map->cells[i].gamma;
  if (n == 0)
    return bar;

  qd_sort_doubles (gammas, n);
  bar.low = bar.lowest = gammas[0];
  bar.high = qd_sorted_quantile (gammas, n, TOP_QUANTILE);
  bar.highest = gammas[n - 1];
  bar.clips_high = bar.highest > bar.high;
  return bar;
}

static void
draw_cells (cairo_t *cr, const QdRect *frame, const QdVariogramMap *map, const QdColorbar *bar)
{
  const guint32 *colors = qd_colormap_get (bar->map);
  g_autoptr (GError) error = NULL;
  g_autoptr (QdSurface) image = qd_surface_new (map->side, map->side, &error);

  if (image == NULL)
    {
      qd_paint_keep_failure (cr, g_steal_pointer (&error));
      return;
    }
  for (guint i = 0; i < map->side * map->side; i++)
    qd_surface_row (image, i / map->side)[i % map->side] =
        map->cells[i].pairs > 0
            ? colors[qd_colormap_index (map->cells[i].gamma, bar->low, bar->high)]
            : 0;
  cairo_surface_mark_dirty (image);
  qd_paint_image (cr, image, frame, CAIRO_FILTER_NEAREST);
}

/* White on a dark line, which shows on any colour. */
static void
draw_ellipse (cairo_t *cr, const QdView *view, const QdStructure *structure, double kappa)
{
  const double range = structure->range * qd_shape_get_practical_range (structure->shape, kappa);

  for (int i = 0; i < ELLIPSE_POINTS; i++)
    {
      const double azimuth = structure->anisotropy.angle + 360.0 * i / ELLIPSE_POINTS,
                   radians = azimuth * QD_RADIANS_PER_DEGREE;
      const double lag =
          MIN (range * qd_anisotropy_get_ratio_along (&structure->anisotropy, azimuth, 0),
               100 * view->extent.x_max);

      cairo_line_to (cr, qd_view_to_x (view, lag * sin (radians)),
                     qd_view_to_y (view, lag * cos (radians)));
    }
  cairo_close_path (cr);
  cairo_set_source_rgba (cr, 0, 0, 0, 0.45);
  cairo_set_line_width (cr, 3.5);
  cairo_stroke_preserve (cr);
  cairo_set_source_rgb (cr, 1, 1, 1);
  cairo_set_line_width (cr, 1.5);
  cairo_stroke (cr);
}

void
qd_variogram_map_draw (cairo_t *cr,
                       const QdRect *area,
                       const QdTheme *theme,
                       const QdSamples *samples,
                       const QdVariogramMap *map,
                       const QdVariogramModel *model)
{
  const QdView view = lay_out_map (area, map);
  g_autofree char *east = name_lags (_ ("Lag eastwards"), samples);
  g_autofree char *north = name_lags (_ ("Lag northwards"), samples);
  QdColorbar bar = choose_colors (map);

  qd_paint_fill (cr, &view.frame, theme->no_data);
  draw_cells (cr, &view.frame, map, &bar);

  cairo_save (cr);
  qd_paint_clip (cr, &view.frame);
  for (guint i = 0; model != NULL && i < model->n_structures; i++)
    draw_ellipse (cr, &view, &model->structures[i], model->kappa);
  cairo_restore (cr);

  qd_plot_draw_axes (cr, &view, theme, east, north);
  bar.label = name_semivariance (samples);
  if (has_colorbar (area))
    qd_draw_colorbar (cr, &view, theme, &bar);
}

char *
qd_variogram_describe_pairs (double pairs, double gamma)
{
  return g_strdup_printf (qd_ngettext ("%s from %s pair", "%s from %s pairs", (gulong) pairs),
                          qd_label_number (gamma, 3).text, qd_label_count (pairs).text);
}

char *
qd_variogram_map_describe (const QdRect *area, const QdVariogramMap *map, double x, double y)
{
  const QdRect frame = lay_out_map (area, map).frame;
  const QdLagCell *cell;

  if (!qd_rect_contains (&frame, x, y))
    return NULL;

  cell = &map->cells[(guint) ((y - frame.y) / frame.height * map->side) * map->side
                     + (guint) ((x - frame.x) / frame.width * map->side)];
  return cell->pairs > 0 ? qd_variogram_describe_pairs (cell->pairs, cell->gamma) : NULL;
}
