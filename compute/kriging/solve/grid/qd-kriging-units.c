#include "qd-kriging-units.h"

#include "qd-text.h"

static double
round_to_two_digits (double value)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  return g_ascii_strtod (g_ascii_formatd (text, sizeof text, "%.1e", value), NULL);
}

QdKrigingUnits
qd_kriging_units (const QdSamples *samples, const QdKrigingUnitsParams *params)
{
  const double middle = qd_samples_undo_log (samples, samples->mean);
  const double rounded = round_to_two_digits (middle),
               spread = sqrt (samples->variance)
                        * (samples->transform.kind == QD_TRANSFORM_LOG ? exp (samples->mean) : 1);
  QdKrigingUnits units = { samples,
                           params->back_transform && samples->transform.kind == QD_TRANSFORM_LOG,
                           params->estimate, params->threshold, .floor = params->floor };

  /* A floor is in the table's units, as a threshold is. */
  if (samples->transform.kind == QD_TRANSFORM_LOG && !units.back_transforms)
    units.floor = log (units.floor + samples->transform.log_offset);
  if (isnan (units.threshold))
    units.threshold = fabs (rounded - middle) < spread / 2 ? rounded : middle;
  units.level = samples->transform.kind == QD_TRANSFORM_LOG
                    ? log (MAX (units.threshold + samples->transform.log_offset, 0))
                    : units.threshold;
  return units;
}

char *
qd_kriging_units_name (const QdKrigingUnits *units)
{
  return units->back_transforms ? g_strdup (qd_samples_name_values (units->samples))
                                : qd_samples_describe_values (units->samples);
}

char *
qd_kriging_units_describe (const QdKrigingUnits *units, QdQuantity quantity)
{
  g_autofree char *name = qd_kriging_units_name (units), *words = NULL;

  if (quantity == QD_QUANTITY_EXCEEDANCE)
    words = g_strdup_printf (_ ("%s: probability of exceeding %s"),
                             qd_samples_name_values (units->samples),
                             qd_label_number (units->threshold, 6).text);
  else
    words =
        g_strdup_printf (quantity == QD_QUANTITY_VARIANCE     ? _ ("%s: variance")
                         : quantity == QD_QUANTITY_DEVIATION  ? _ ("%s: standard deviation")
                         : !units->back_transforms            ? _ ("%s: prediction")
                         : units->estimate == QD_KRIGING_MEAN ? _ ("%s: back-transformed mean")
                                                              : _ ("%s: back-transformed median"),
                         name);
  return g_strjoin (" · ", words, units->samples->record.selection, NULL);
}
