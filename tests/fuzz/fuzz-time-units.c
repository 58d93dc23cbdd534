/* The times of a NetCDF file, as three lines: the units, the calendar and a value. */

#include "qd-flow-calendar.h"
#include "qd-fuzz.h"

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  g_autofree char *text = g_utf8_make_valid ((const char *) data, size);
  g_auto (GStrv) lines = g_strsplit (text, "\n", 3);
  GError *error = NULL;
  QdFlowTimeUnits units;
  QdFlowDate date, later;
  double value;

  if (g_strv_length (lines) < 3
      || !qd_fuzz_check (
          qd_flow_time_units_parse (&units, lines[0], *lines[1] != '\0' ? lines[1] : NULL, &error),
          &error))
    return 0;

  value = g_ascii_strtod (lines[2], NULL);
  date = qd_flow_date_at (units.calendar, qd_flow_time_units_to_seconds (&units, value));
  later = qd_flow_date_at (units.calendar,
                           qd_flow_time_units_to_seconds (&units, value + 86400 / units.unit_s));
  g_free (qd_flow_date_to_iso (&date));
  if (qd_flow_date_is_known (&date) && qd_flow_date_is_known (&later))
    {
      g_assert_true (date.month <= 12 && date.day >= 1 && date.day <= 31);
      g_assert_true (date.second >= 0 && date.second < 86400);
      g_assert_cmpint (qd_flow_date_compare (&date, &later), <, 0);
    }
  return 0;
}
