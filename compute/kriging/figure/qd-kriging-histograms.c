#include "qd-kriging-histograms.h"

#define HECTARE 1e4
#define MILLION 1e6

double *
qd_samples_dup_measurements (const QdSamples *samples, GError **error)
{
  double *values = qd_try_alloc (samples->n, sizeof *values, error);

  for (guint i = 0; values != NULL && i < samples->n; i++)
    values[i] = qd_samples_get_measurement (samples, i);
  return values;
}

double
qd_kriging_find_limit (const QdSamples *samples, const QdKrigingFigureParams *params)
{
  return samples->transform.kind == QD_TRANSFORM_INDICATOR || qd_kriging_wants_exceedance (params)
             ? qd_kriging_units (samples, &params->units).threshold
             : NAN;
}

void
qd_samples_draw_histogram (cairo_t *cr,
                           const QdRect *area,
                           const QdTheme *theme,
                           const QdSamples *samples,
                           const QdHistogram *histogram,
                           const QdKrigingFigureParams *params,
                           double highlighted)
{
  const double limit = qd_kriging_find_limit (samples, params);
  g_autofree char *label = qd_kriging_add_unit (qd_samples_name_values (samples),
                                                qd_kriging_find_unit (samples, params));
  g_autofree char *limit_text = g_strdup_printf (_ ("limit %s"), qd_label_number (limit, 6).text);
  const QdView view = qd_histogram_draw (cr, area, theme, histogram, label, limit);
  const gboolean has_limit = limit >= view.extent.x_min && limit <= view.extent.x_max;

  /* Two labels turn away from each other. */
  if (has_limit)
    qd_histogram_mark (cr, &view, theme->dim_text, limit, limit_text,
                       isnan (highlighted)   ? 0.5
                       : highlighted > limit ? 1.05
                                             : -0.05);
  if (!isnan (highlighted))
    qd_histogram_mark (cr, &view, theme->text, highlighted, qd_label_number (highlighted, 6).text,
                       !has_limit            ? 0.5
                       : highlighted > limit ? -0.1
                                             : 1.1);
}

QdSizeUnit
qd_kriging_choose_size_unit (const QdKrigingSurface *surface, const QdKrigingFigureParams *params)
{
  const char *length = qd_kriging_find_length_unit (surface->samples, params);
  const QdKrigingGrid *grid = &surface->grid;
  const double size = qd_kriging_targets_measure_cell (surface->targets, grid->size.height / 2)
                      * qd_kriging_grid_count_cells (grid);
  QdSizeUnit unit = { size > 1000 * MILLION ? 1 / MILLION : 1 };

  if (surface->targets->points != NULL)
    {
      unit.factor = 1;
      g_strlcpy (unit.name.text, _ ("points"), sizeof unit.name.text);
    }
  else if (grid->depth == 0 && g_strcmp0 (length, "m") == 0 && size > 5 * HECTARE)
    unit = size > 100 * MILLION ? (QdSizeUnit){ 1 / MILLION, { "km²" } }
                                : (QdSizeUnit){ 1 / HECTARE, { "ha" } };
  else
    g_snprintf (unit.name.text, sizeof unit.name.text,
                unit.factor < 1 ? _ ("million %s%s") : "%s%s",
                length != NULL ? length : _ ("units"), grid->depth > 0 ? "³" : "²");
  return unit;
}

void
qd_sizes_above_draw (cairo_t *cr,
                     const QdRect *area,
                     const QdTheme *theme,
                     const QdKrigingSurface *surface,
                     const QdKrigingFigureParams *params)
{
  const QdSimulated *simulated = surface->simulated;
  const QdSizeUnit unit = qd_kriging_choose_size_unit (surface, params);
  const QdSizeSummary summary = qd_simulated_summarise_sizes (simulated);
  const QdLabel limit = qd_label_number (qd_kriging_find_limit (surface->samples, params), 6);
  g_autofree double *sizes = g_new (double, simulated->n_realisations);
  g_autofree char *label =
      surface->targets->points != NULL
          ? g_strdup_printf (_ ("Points above %s"), limit.text)
          : g_strdup_printf (surface->grid.depth > 0 ? _ ("Volume above %s (%s)")
                                                     : _ ("Area above %s (%s)"),
                             limit.text, unit.name.text);
  QdHistogram histogram;
  QdView view;

  for (guint i = 0; i < simulated->n_realisations; i++)
    sizes[i] = unit.factor * simulated->sizes_above[i];
  histogram = qd_histogram_count (sizes, simulated->n_realisations);
  view = qd_histogram_draw (cr, area, theme, &histogram, label, NAN);
  qd_histogram_mark (cr, &view, theme->text, unit.factor * summary.p50, "P50", 0.5);
  if (summary.p5 < summary.p50)
    qd_histogram_mark (cr, &view, theme->dim_text, unit.factor * summary.p5, "P5", 1);
  if (summary.p95 > summary.p50)
    qd_histogram_mark (cr, &view, theme->dim_text, unit.factor * summary.p95, "P95", 0);
}
