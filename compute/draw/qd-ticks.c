#include "qd-ticks.h"

#include "qd-sort.h"

#define MAX_TICKS 100
#define DAY 86400

static double
decimal_step (double least)
{
  const double power = pow (10, floor (log10 (least))), digit = least / power;

  return power * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
}

static double
choose_step (QdAxisKind kind, double least)
{
  static const double degrees[] = { 15, 20, 30, 45, 60, 90, 180 };
  static const double seconds[] = { 15,   30,   60,   120,   300,   600,  900,
                                    1800, 3600, 7200, 10800, 21600, 43200 };

  if (kind == QD_AXIS_WHOLE || kind == QD_AXIS_DECADES || kind == QD_AXIS_DECADES_OF_MS)
    least = MAX (least, 1);

  for (guint i = 0; (kind == QD_AXIS_LONGITUDE || kind == QD_AXIS_LATITUDE) && least > 10
                    && i < G_N_ELEMENTS (degrees);
       i++)
    if (degrees[i] >= least)
      return degrees[i];

  if (kind != QD_AXIS_CLOCK || least <= 10)
    return decimal_step (least);
  for (guint i = 0; i < G_N_ELEMENTS (seconds); i++)
    if (seconds[i] >= least)
      return seconds[i];
  return DAY * decimal_step (MAX (least / DAY, 1));
}

QdTicks
qd_ticks_choose (QdAxisKind kind, double low, double high, double length, double spacing)
{
  QdTicks ticks = { kind };

  if (kind == QD_AXIS_LATITUDE)
    {
      length *= (MIN (high, 90) - MAX (low, -90)) / (high - low);
      low = MAX (low, -90);
      high = MIN (high, 90);
    }
  if (kind == QD_AXIS_NONE || !(high - low > 1e-300) || !isfinite (high - low))
    return ticks;

  /* One tick gives no scale, so a short axis takes a finer step until it has two. */
  for (int attempt = 0; attempt < 3 && ticks.count < 2; attempt++)
    {
      ticks.step =
          choose_step (kind, (high - low) / (MAX (length / spacing, 2.5) + 1.25 * attempt));
      ticks.first = ceil (low / ticks.step - 1e-9) * ticks.step;
      ticks.count =
          (int) CLAMP (floor ((high - ticks.first) / ticks.step + 1e-9) + 1, 0, MAX_TICKS);
    }
  return ticks;
}

/* Tries ever fewer in a decade, and then ever more decades between two. */
QdTicks
qd_ticks_choose_log (double low, double high, int most)
{
  static const char *const digits[] = { "12357", "125", "13", "1" };
  const int last = G_N_ELEMENTS (digits) - 1;
  QdTicks ticks = { QD_AXIS_NUMBER, NAN, NAN, G_MAXINT };

  /* Within a decade, even steps are spaced well enough. */
  if (!(high > 5 * low) || !isfinite (high))
    return qd_ticks_choose (QD_AXIS_NUMBER, low, high, most, 1.5);

  most = CLAMP (most, 2, QD_MAX_LISTED_TICKS);
  for (int attempt = 0; ticks.count > most; attempt++)
    {
      const int decades = MAX (attempt - last + 1, 1);

      ticks.count = 0;
      for (int power = decades * floor (log10 (low) / decades); power <= log10 (high) + 1e-9;
           power += decades)
        for (const char *digit = digits[MIN (attempt, last)]; *digit != '\0'; digit++)
          {
            const double value = (*digit - '0') * pow (10, power);

            if (value >= low * (1 - 1e-9) && value <= high * (1 + 1e-9) && ticks.count++ < most)
              ticks.listed[ticks.count - 1] = value;
          }
    }
  return ticks;
}

QdTicks
qd_ticks_list (const double *numbers, guint n)
{
  QdTicks ticks = { QD_AXIS_NUMBER, NAN, NAN };

  g_return_val_if_fail (n <= QD_MAX_LISTED_TICKS, ticks);

  memcpy (ticks.listed, numbers, n * sizeof *numbers);
  qd_sort_doubles (ticks.listed, n);
  for (guint i = 0; i < n; i++)
    if (i == 0 || ticks.listed[i] > ticks.listed[ticks.count - 1])
      ticks.listed[ticks.count++] = ticks.listed[i];
  return ticks;
}

QdLabel
qd_label_clock (double seconds, int decimals)
{
  const double unit = pow (10, -decimals), rounded = round (seconds / unit) * unit;
  const double in_day = rounded - DAY * floor (rounded / DAY);
  QdLabel label;

  g_snprintf (label.text, sizeof label.text, "%02d:%02d:%0*.*f", (int) (in_day / 3600),
              (int) (in_day / 60) % 60, decimals > 0 ? decimals + 3 : 2, decimals,
              fmod (in_day, 60));
  return label;
}

static QdLabel
label_plain (const QdTicks *ticks, double value, int decimals)
{
  const double largest = MAX (fabs (ticks->first), fabs (qd_ticks_get (ticks, ticks->count - 1)));
  QdLabel label;

  if (fabs (value) < ticks->step * 1e-6)
    return qd_label_number (0, 1);

  /* An exponent shortens a large number only if it ends in many zeros. */
  if (largest < 1e-4 || (largest >= 1e8 && ticks->step >= 1e6))
    g_snprintf (label.text, sizeof label.text, "%s%.*g", value < 0 ? "−" : "",
                (int) CLAMP (log10 (largest / ticks->step) + 2, 1, 15), fabs (value));
  else
    g_snprintf (label.text, sizeof label.text, "%s%.*f", value < 0 ? "−" : "", decimals,
                fabs (value));
  return label;
}

QdLabel
qd_ticks_label (const QdTicks *ticks, int index)
{
  const double value = qd_ticks_get (ticks, index);
  QdLabel label;
  int decimals;

  if (isnan (ticks->step))
    return qd_label_number (value, 6);

  decimals = (int) CLAMP (ceil (-log10 (ticks->step) - 1e-9), 0, 15);
  switch (ticks->kind)
    {
    case QD_AXIS_LONGITUDE:
      return qd_label_longitude (value, decimals);
    case QD_AXIS_LATITUDE:
      return qd_label_latitude (value, decimals);
    case QD_AXIS_CLOCK:
      label = qd_label_clock (value, decimals);
      if (ticks->step >= 60)
        label.text[strlen ("00:00")] = '\0';
      if (ticks->step >= 3600 && value > 0 && fmod (value, DAY) == 0)
        g_snprintf (label.text, sizeof label.text, _ ("+%g d"), value / DAY);
      return label;
    case QD_AXIS_DECADES:
      return qd_label_magnitude (pow (10, value));
    case QD_AXIS_DECADES_OF_MS:
      if (value > 2.5)
        g_snprintf (label.text, sizeof label.text, _ ("%g s"), pow (10, round (value) - 3));
      else if (value > -0.5)
        g_snprintf (label.text, sizeof label.text, _ ("%g ms"), pow (10, round (value)));
      else
        g_snprintf (label.text, sizeof label.text, _ ("%g µs"), pow (10, round (value) + 3));
      return label;
    default:
      return label_plain (ticks, value, decimals);
    }
}
