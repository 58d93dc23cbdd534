#include "qd-colour-scale.h"

#include "qd-map-places.h"
#include "qd-sort.h"

#define SCALE_CELLS 4000
#define MIN_SCALE_SAMPLES 20
#define MAX_CLIPPED_SHARE 0.1
#define LEAST_LOG_PROBABILITY 0.001

gboolean
qd_kriging_shows_probability (const QdKrigingUnits *units, QdQuantity quantity)
{
  return quantity == QD_QUANTITY_EXCEEDANCE
         || (units->samples->transform.kind == QD_TRANSFORM_INDICATOR
             && quantity != QD_QUANTITY_DEVIATION);
}

double
qd_kriging_show_measurement (const QdKrigingUnits *units, QdQuantity quantity, double measurement)
{
  return qd_kriging_units_are_measured (units, quantity)
             ? measurement
             : qd_transform_forward (&units->samples->transform, measurement);
}

static gboolean
is_in_view (const QdKrigingSurface *surface, const QdExtent *extent, guint i)
{
  QdPoint pixel;

  return qd_kriging_place_sample (surface, i, &(QdView){ { 0, 0, 1000, 1000 }, *extent }, &pixel);
}

/* Leaves only those of the @n @values that are above zero, and returns their number. */
static gsize
keep_above_zero (double *values, gsize n)
{
  gsize n_kept = 0;

  for (gsize i = 0; i < n; i++)
    if (values[i] > 0)
      values[n_kept++] = values[i];
  return n_kept;
}

/* Of the samples on the map of @surface, unless that is NULL or has too few to tell. */
static QdScaleSpan
measure_span (const QdSamples *samples, const QdKrigingSurface *surface)
{
  const QdExtent extent = surface != NULL ? qd_kriging_find_map_extent (surface) : QD_EXTENT_UNSET;
  g_autofree double *values = g_new (double, QD_MAX_DRAWN_SAMPLES);
  QdScaleSpan span = { 1, .kriged_deviation = sqrt (samples->variance) };
  double sum = 0;
  gsize n = 0;

  for (guint i = 0; i < samples->n; i += samples->n / QD_MAX_DRAWN_SAMPLES + 1)
    if (surface == NULL || is_in_view (surface, &extent, i))
      sum += values[n++] = qd_samples_get_measurement (samples, i);
  if (surface != NULL && n < MIN_SCALE_SAMPLES)
    return measure_span (samples, NULL);

  for (gsize i = 0; i < n; i++)
    span.deviation += pow (values[i] - sum / n, 2) / n;
  span.deviation = sqrt (span.deviation);
  span.low = qd_quantile (values, n, 0.01);
  span.high = qd_quantile (values, n, 0.99);
  if (span.low >= span.high && samples->transform.kind != QD_TRANSFORM_INDICATOR)
    {
      span.low = qd_transform_back (&samples->transform, samples->low);
      span.high = qd_transform_back (&samples->transform, samples->high);
    }
  n = keep_above_zero (values, n);
  span.low_above_zero = n > 0 ? qd_quantile (values, n, 0.01) : INFINITY;
  return span;
}

void
qd_scale_span_add (QdScaleSpan *span, const QdSamples *samples)
{
  const QdScaleSpan own = measure_span (samples, NULL), old = span->n_sets > 0 ? *span : own;

  *span = (QdScaleSpan){ span->n_sets + 1,
                         MIN (old.low, own.low),
                         MIN (old.low_above_zero, own.low_above_zero),
                         MAX (old.high, own.high),
                         MAX (old.deviation, own.deviation),
                         MAX (old.kriged_deviation, own.kriged_deviation) };
}

static void
fit_span (QdColorbar *bar, const QdScaleSpan *span, const QdShownCells *shown)
{
  if (shown->quantity == QD_QUANTITY_DEVIATION)
    {
      bar->high = qd_kriging_units_are_measured (shown->units, shown->quantity)
                      ? span->deviation
                      : span->kriged_deviation;
      bar->low = bar->is_log ? bar->high / 100 : 0;
      return;
    }
  bar->low = bar->is_log ? span->low_above_zero
                         : qd_kriging_show_measurement (shown->units, shown->quantity, span->low);
  bar->high = qd_kriging_show_measurement (shown->units, shown->quantity, span->high);
}

/* Spreads its picks evenly over those that can be seen, and returns their number. */
static gsize
pick_cells (const QdShownCells *shown, double values[SCALE_CELLS])
{
  const QdKrigingSurface *whole = qd_kriging_surface_get_whole (shown->surface);
  const gsize n_cells = qd_kriging_grid_count_cells (&whole->grid);
  gsize n = 0;

  for (gsize i = 0; i < SCALE_CELLS; i++)
    {
      const double turns = i * (sqrt (5) - 1) / 2;
      const gsize cell = (turns - floor (turns)) * n_cells;

      values[n] = qd_kriging_surface_get (whole, shown->units, shown->quantity, cell);
      n += isfinite (values[n]) && qd_fade_shows (&shown->fade, whole, cell);
    }
  return n;
}

/* Predictions take the scale of the samples in view, which holds still while the model changes. */
static void
fit_surface (QdColorbar *bar, const QdShownCells *shown)
{
  double values[SCALE_CELLS];
  const gsize n_picked = pick_cells (shown, values),
              n = bar->is_log ? keep_above_zero (values, n_picked) : n_picked;
  QdScaleSpan span;

  if (shown->quantity != QD_QUANTITY_PREDICTION && n > 0)
    {
      bar->low = qd_quantile (values, n, 0.005);
      bar->high = qd_quantile (values, n, 0.995);
      return;
    }

  span = measure_span (shown->surface->samples, qd_kriging_surface_get_whole (shown->surface));
  fit_span (bar, &span, shown);
  /* One extreme sample can lift much of the surface beyond all the others. On their scale that
   * would look as high as the hot spot itself. */
  if (n > 0 && qd_quantile (values, n, 1 - MAX_CLIPPED_SHARE) > bar->high)
    bar->high = qd_quantile (values, n, 1);
}

/* The two arms part at the threshold, or else at zero, if the scale has that. */
static void
centre_arms (QdColorbar *bar, double threshold)
{
  const double middle = isnan (threshold) ? 0 : threshold;
  double reach;

  if (!(bar->low < middle && middle < bar->high))
    return;

  /* The longer arm of values that are all positive would give the other negative ticks. */
  reach = bar->is_log ? MAX (bar->high / middle, middle / bar->low)
                      : MAX (bar->high - middle, middle - bar->low);
  if (!bar->is_log && bar->low >= 0)
    reach = MIN (reach, middle);
  bar->low = bar->is_log ? middle / reach : middle - reach;
  bar->high = bar->is_log ? middle * reach : middle + reach;
}

gboolean
qd_colour_scale_choose (QdColorbar *bar,
                        const QdShownCells *shown,
                        const QdKrigingFigureParams *params,
                        GError **error)
{
  const gboolean is_probability = qd_kriging_shows_probability (shown->units, shown->quantity),
                 is_value = !is_probability && shown->quantity != QD_QUANTITY_DEVIATION;

  *bar =
      (QdColorbar){ params->colours != QD_PARAM_UNSET ? params->colours
                    : is_value                        ? QD_COLORMAP_MEADOW
                    : is_probability                  ? QD_COLORMAP_TIDE
                                                      : QD_COLORMAP_EMBER,
                    params->log_scale ? LEAST_LOG_PROBABILITY : 0, 1, .is_log = params->log_scale };
  if (bar->is_log && is_value && !qd_kriging_units_are_measured (shown->units, shown->quantity))
    return qd_fail (
        error, QD_ERROR_USAGE,
        _ ("The map shows logarithms already. Transform them back to give it a logarithmic colour scale."));

  if (!isnan (params->limits[0]))
    {
      bar->low = params->limits[0];
      bar->high = params->limits[1];
      return !bar->is_log || bar->low > 0
             || qd_fail (error, QD_ERROR_USAGE,
                         _ ("The limits of a logarithmic colour scale must be above 0."));
    }
  if (is_probability)
    return TRUE;

  if (params->shared.n_sets > 0)
    fit_span (bar, &params->shared, shown);
  else
    fit_surface (bar, shown);
  if (bar->is_log && !(bar->high > 0))
    return qd_fail (
        error, QD_ERROR_INPUT,
        _ ("A logarithmic colour scale needs values above 0, and the map has hardly any."));

  /* Differences that are only rounding errors get no colours. */
  if (bar->high - bar->low < 1e-9 * fabs (bar->high))
    bar->low = bar->high;
  if (bar->map == QD_COLORMAP_DIVERGING && is_value)
    centre_arms (
        bar, qd_kriging_show_measurement (shown->units, shown->quantity, params->units.threshold));
  return TRUE;
}

/* A hot spot can be narrower than a cell, so the samples count too. */
void
qd_colour_scale_point_ends (QdColorbar *bar, const QdShownCells *shown)
{
  const QdSamples *samples = shown->surface->samples;
  const QdExtent extent = qd_kriging_find_map_extent (shown->surface);
  const gboolean counts_samples =
      shown->quantity == QD_QUANTITY_PREDICTION && shown->surface->targets->points == NULL;
  double least = INFINITY, most = -INFINITY;

  for (guint i = 0; i < samples->n && counts_samples; i++)
    if ((samples->samples[i].value < least || samples->samples[i].value > most)
        && is_in_view (shown->surface, &extent, i))
      {
        least = MIN (least, samples->samples[i].value);
        most = MAX (most, samples->samples[i].value);
      }
  if (least <= most)
    {
      bar->lowest = MIN (bar->lowest,
                         qd_kriging_units_convert (shown->units, QD_QUANTITY_PREDICTION, least, 0));
      bar->highest = MAX (bar->highest,
                          qd_kriging_units_convert (shown->units, QD_QUANTITY_PREDICTION, most, 0));
    }
  qd_colorbar_point_ends (bar);
}
