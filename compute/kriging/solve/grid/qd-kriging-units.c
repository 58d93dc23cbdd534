#include "qd-kriging-units.h"

#include "qd-text.h"

/* Moments of back-transformed scores are sums over evenly spaced errors, out to so many standard
 * deviations. */
#define MOMENT_REACH 4
#define MOMENT_STEP 0.125

static double
round_to_two_digits (double value)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  return g_ascii_strtod (g_ascii_formatd (text, sizeof text, "%.1e", value), NULL);
}

static double
choose_threshold (const QdSamples *samples)
{
  const QdTransform *transform = &samples->transform;
  const double middle = qd_transform_back (transform, samples->mean),
               rounded = round_to_two_digits (middle);

  if (transform->kind == QD_TRANSFORM_INDICATOR)
    return transform->limit;
  return fabs (qd_transform_forward (transform, rounded) - samples->mean)
                 < sqrt (samples->variance) / 2
             ? rounded
             : middle;
}

QdKrigingUnits
qd_kriging_units (const QdSamples *samples, const QdKrigingUnitsParams *params)
{
  static const QdNumbers usual = { { 0.05, 0.5, 0.95 }, 3 };
  const QdTransform *transform = &samples->transform;
  const QdNumbers *quantiles = params->quantiles.n > 0 ? &params->quantiles : &usual;
  QdKrigingUnits units = {
    samples,
    params->back_transform && transform->kind != QD_TRANSFORM_NONE,
    params->estimate,
    isnan (params->threshold) ? choose_threshold (samples) : params->threshold,
    .floor = params->floor,
    .n_quantiles = quantiles->n,
    .table_floor = params->floor,
  };

  units.level = qd_transform_forward (transform, units.threshold);
  if (!units.back_transforms && !isnan (units.floor) && transform->kind != QD_TRANSFORM_INDICATOR)
    units.floor = qd_transform_forward (transform, units.floor);
  for (guint i = 0; i < units.n_quantiles; i++)
    {
      units.probabilities[i] = quantiles->values[i];
      units.scores[i] = qd_normal_quantile (quantiles->values[i]);
    }
  return units;
}

QdKrigingUnits
qd_kriging_units_for_display (const QdSamples *samples, const QdKrigingUnitsParams *params)
{
  QdKrigingUnitsParams shown = *params;

  shown.back_transform |= samples->transform.kind != QD_TRANSFORM_LOG;
  return qd_kriging_units (samples, &shown);
}

gboolean
qd_kriging_units_check (const QdSamples *samples,
                        const QdKrigingUnitsParams *params,
                        GError **error)
{
  const QdTransform *transform = &samples->transform;

  if (transform->kind != QD_TRANSFORM_INDICATOR)
    return TRUE;
  if (params->quantiles.n > 0)
    return qd_fail (
        error, QD_ERROR_USAGE,
        _ ("An indicator gives the probability of one limit, and no quantiles. Normal scores give both."));
  return isnan (params->threshold) || params->threshold == transform->limit
         || qd_fail (
             error, QD_ERROR_USAGE,
             _ ("The indicator gives the probability of exceeding %g, so the threshold cannot be %g."),
             transform->limit, params->threshold);
}

typedef struct
{
  double mean, variance;
} Moments;

/* Of the measurement whose normal score has this @mean and @variance. The density at each step
 * follows from that at the last. */
static Moments
transform_moments (const QdTransform *transform, double mean, double variance)
{
  const double median = qd_transform_back (transform, mean), step = MOMENT_STEP * sqrt (variance);
  const double decay = exp (-MOMENT_STEP * MOMENT_STEP / 2);
  double density = 1, ratio = decay, total = 1, sum = 0, squares = 0;

  for (int i = 1; i <= MOMENT_REACH / MOMENT_STEP; i++)
    {
      const double above = qd_transform_back (transform, mean + i * step) - median,
                   below = qd_transform_back (transform, mean - i * step) - median;

      density *= ratio;
      ratio *= decay * decay;
      total += 2 * density;
      sum += density * (above + below);
      squares += density * (above * above + below * below);
    }
  return (Moments){ median + sum / total, (squares - sum * sum / total) / total };
}

static double
raise_to (double floor, double value)
{
  return value < floor ? floor : value;
}

static double
get_exceedance (const QdKrigingUnits *units, double prediction, double variance)
{
  if (units->samples->transform.kind == QD_TRANSFORM_INDICATOR)
    return CLAMP (prediction, 0, 1);
  return variance == 0 ? prediction > units->level
                       : erfc ((units->level - prediction) / sqrt (2 * variance)) / 2;
}

static double
get_prediction (const QdKrigingUnits *units, double prediction, double variance)
{
  const QdTransform *transform = &units->samples->transform;

  if (transform->kind == QD_TRANSFORM_INDICATOR)
    return CLAMP (prediction, 0, 1);
  if (transform->kind == QD_TRANSFORM_NORMAL_SCORES && units->estimate == QD_KRIGING_MEAN)
    return transform_moments (transform, prediction, variance).mean;
  return qd_transform_back (transform, prediction);
}

static double
get_variance (const QdKrigingUnits *units, double prediction, double variance)
{
  const QdTransform *transform = &units->samples->transform;

  if (!units->back_transforms || transform->kind == QD_TRANSFORM_INDICATOR)
    return variance;
  if (transform->kind == QD_TRANSFORM_NORMAL_SCORES)
    return transform_moments (transform, prediction, variance).variance;
  /* That of a lognormal distribution. */
  return expm1 (variance) * exp (2 * prediction + variance);
}

double
qd_kriging_units_derive (const QdKrigingUnits *units,
                         QdQuantity quantity,
                         double prediction,
                         double variance)
{
  if (isnan (prediction))
    return NAN;

  switch (quantity)
    {
    case QD_QUANTITY_PREDICTION:
      return raise_to (units->floor, get_prediction (units, prediction, variance));
    case QD_QUANTITY_VARIANCE:
      return get_variance (units, prediction, variance);
    case QD_QUANTITY_DEVIATION:
      return sqrt (get_variance (units, prediction, variance));
    case QD_QUANTITY_EXCEEDANCE:
      return get_exceedance (units, prediction, variance);
    default:
      return raise_to (
          units->table_floor,
          qd_transform_back (
              &units->samples->transform,
              prediction + units->scores[quantity - QD_QUANTITY_QUANTILE] * sqrt (variance)));
    }
}

gboolean
qd_kriging_units_are_measured (const QdKrigingUnits *units, QdQuantity quantity)
{
  const QdTransformKind kind = units->samples->transform.kind;

  return quantity != QD_QUANTITY_EXCEEDANCE && kind != QD_TRANSFORM_INDICATOR
         && (kind == QD_TRANSFORM_NONE || units->back_transforms
             || quantity >= QD_QUANTITY_QUANTILE);
}

char *
qd_kriging_units_name (const QdKrigingUnits *units)
{
  return qd_kriging_units_are_measured (units, QD_QUANTITY_PREDICTION)
             ? g_strdup (qd_samples_name_values (units->samples))
             : qd_samples_describe_values (units->samples);
}

static char *
describe_prediction (const QdKrigingUnits *units, const char *name)
{
  if (units->realisation > 0)
    return g_strdup_printf (_ ("%s: realisation %u"), name, units->realisation);
  if (units->n_realisations > 0)
    return g_strdup_printf (qd_ngettext ("%s: mean of %s realisation",
                                         "%s: mean of %s realisations", units->n_realisations),
                            name, qd_label_count (units->n_realisations).text);
  return g_strdup_printf (!units->back_transforms              ? _ ("%s: prediction")
                          : units->estimate == QD_KRIGING_MEAN ? _ ("%s: back-transformed mean")
                                                               : _ ("%s: back-transformed median"),
                          name);
}

char *
qd_kriging_units_describe (const QdKrigingUnits *units, QdQuantity quantity)
{
  const char *measured = qd_samples_name_values (units->samples);
  g_autofree char *name = qd_kriging_units_name (units), *words = NULL;

  if (quantity == QD_QUANTITY_EXCEEDANCE
      || (quantity == QD_QUANTITY_PREDICTION
          && units->samples->transform.kind == QD_TRANSFORM_INDICATOR))
    words = g_strdup_printf (_ ("%s: probability of exceeding %s"), measured,
                             qd_label_number (units->threshold, 6).text);
  else if (quantity >= QD_QUANTITY_QUANTILE)
    words = g_strdup_printf (
        _ ("%s: %s%% quantile"), measured,
        qd_label_number (100 * units->probabilities[quantity - QD_QUANTITY_QUANTILE], 6).text);
  else if (quantity == QD_QUANTITY_PREDICTION)
    words = describe_prediction (units, name);
  else
    words = g_strdup_printf (
        quantity == QD_QUANTITY_VARIANCE ? _ ("%s: variance") : _ ("%s: standard deviation"), name);
  return g_strjoin (" · ", words, units->samples->record.selection, NULL);
}
