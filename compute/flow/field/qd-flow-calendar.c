#include "qd-flow-calendar.h"

#include "qd-text.h"

#define DAY_S 86400
#define MAX_YEARS 1e6

/* 15 October 1582, counted like count_days (). */
#define FIRST_GREGORIAN_DAY 578101

/* Without underscores, hyphens and spaces. */
static const char *const calendar_names[] = {
  [QD_CALENDAR_STANDARD] = "standard gregorian mixed",
  [QD_CALENDAR_GREGORIAN] = "prolepticgregorian gregorianproleptic proleptic iso8601 utc tai",
  [QD_CALENDAR_JULIAN] = "julian",
  [QD_CALENDAR_365_DAYS] = "noleap noleaps 365day 365days 365d 365",
  [QD_CALENDAR_366_DAYS] = "allleap 366day 366days 366d 366",
  [QD_CALENDAR_360_DAYS] = "360day 360days 360d 360 thirtydaymonths",
};

static const struct
{
  const char *names;
  double seconds;
} time_units[] = {
  { "nanoseconds nanosecond ns", 1e-9 },
  { "microseconds microsecond us", 1e-6 },
  { "milliseconds millisecond msec ms", 1e-3 },
  { "seconds second secs sec s", 1 },
  { "minutes minute mins min", 60 },
  { "hours hour hrs hr h", 3600 },
  { "days day d", DAY_S },
  { "weeks week", 7 * DAY_S },
};

const char *
qd_calendar_get_name (QdCalendar calendar)
{
  static const char *const names[] = { "standard", "proleptic_gregorian",
                                       "julian",   "noleap",
                                       "all_leap", "360_day" };

  return names[calendar];
}

static gint64
divide_up (gint64 n, int divisor)
{
  return ceil ((double) n / divisor);
}

static gint64
count_days_before_year (QdCalendar calendar, gint64 year)
{
  switch (calendar)
    {
    case QD_CALENDAR_360_DAYS:
      return 360 * year;
    case QD_CALENDAR_365_DAYS:
      return 365 * year;
    case QD_CALENDAR_366_DAYS:
      return 366 * year;
    case QD_CALENDAR_JULIAN:
      return 365 * year + divide_up (year, 4) - 2;
    default:
      return 365 * year + divide_up (year, 4) - divide_up (year, 100) + divide_up (year, 400);
    }
}

/* Days since the start of year 0, on one scale for the Julian and Gregorian calendars. @month may
 * be 13. */
static gint64
count_days (QdCalendar calendar, int year, int month, int day)
{
  static const int before_month[] = { 0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365 };
  gint64 start;

  if (calendar == QD_CALENDAR_STANDARD)
    calendar = (gint64) year * 10000 + month * 100 + day >= 15821015 ? QD_CALENDAR_GREGORIAN
                                                                     : QD_CALENDAR_JULIAN;

  start = count_days_before_year (calendar, year);
  if (calendar == QD_CALENDAR_360_DAYS)
    return start + 30 * (month - 1) + day - 1;
  return start + before_month[month - 1]
         + (month > 2 && count_days_before_year (calendar, year + 1) - start == 366) + day - 1;
}

static QdFlowDate
find_date (QdCalendar calendar, gint64 days)
{
  QdFlowDate date = { days / 365, 12 };

  if (calendar == QD_CALENDAR_STANDARD)
    calendar = days >= FIRST_GREGORIAN_DAY ? QD_CALENDAR_GREGORIAN : QD_CALENDAR_JULIAN;

  while (count_days_before_year (calendar, date.year) > days)
    date.year--;
  while (count_days_before_year (calendar, date.year + 1) <= days)
    date.year++;
  while (count_days (calendar, date.year, date.month, 1) > days)
    date.month--;
  date.day = 1 + days - count_days (calendar, date.year, date.month, 1);
  return date;
}

/* 0 for a part that is left out. */
static double
fetch_number (const GMatchInfo *match, const char *name)
{
  g_autofree char *text = g_match_info_fetch_named (match, name);

  return text != NULL ? g_ascii_strtod (text, NULL) : 0;
}

gboolean
qd_flow_time_units_reparse (QdFlowTimeUnits *units, const char *text)
{
  g_autoptr (GRegex) regex = g_regex_new (
      "^\\s*(?<unit>[a-z_]+)\\s+(since|after|from)\\s+"
      "(?<year>-?\\d{1,5})[-/](?<month>\\d\\d?)([-/](?<day>\\d\\d?))?"
      "([T\\s]+(?<hour>\\d\\d?)(:(?<minute>\\d\\d?)(:(?<second>\\d\\d?(\\.\\d*)?))?)?)?"
      "\\s*(Z|UTC|GMT)?\\s*((?<sign>[-+]?)(?<zone_hour>\\d\\d?):?(?<zone_minute>\\d\\d)?)?\\s*$",
      G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  g_autofree char *unit = NULL, *sign = NULL;
  int month, day;
  double zone_s;

  if (!g_regex_match (regex, text, 0, &match))
    return FALSE;

  unit = g_match_info_fetch_named (match, "unit");
  units->unit_s = 0;
  for (guint i = 0; i < G_N_ELEMENTS (time_units); i++)
    if (qd_text_is_one_of (unit, time_units[i].names))
      units->unit_s = time_units[i].seconds;
  if (units->calendar == QD_CALENDAR_360_DAYS && qd_text_is_one_of (unit, "months month"))
    units->unit_s = 30 * DAY_S;
  if (units->calendar == QD_CALENDAR_365_DAYS
      && qd_text_is_one_of (unit, "common_years common_year"))
    units->unit_s = 365 * DAY_S;

  month = fetch_number (match, "month");
  day = fetch_number (match, "day");
  if (units->unit_s == 0 || month < 1 || month > 12 || day > 31)
    return FALSE;

  sign = g_match_info_fetch_named (match, "sign");
  zone_s = 3600 * fetch_number (match, "zone_hour") + 60 * fetch_number (match, "zone_minute");
  units->origin_day =
      count_days (units->calendar, fetch_number (match, "year"), month, MAX (day, 1));
  units->origin_s = 3600 * fetch_number (match, "hour") + 60 * fetch_number (match, "minute")
                    + fetch_number (match, "second")
                    + (g_strcmp0 (sign, "-") == 0 ? zone_s : -zone_s);
  return TRUE;
}

gboolean
qd_flow_time_units_parse (QdFlowTimeUnits *units,
                          const char *text,
                          const char *calendar,
                          GError **error)
{
  g_auto (GStrv) words = g_strsplit_set (calendar != NULL ? calendar : "standard", "_- ", -1);
  g_autofree char *name = g_strjoinv ("", words);

  *units = (QdFlowTimeUnits){ QD_CALENDAR_STANDARD };
  while (!qd_text_is_one_of (name, calendar_names[units->calendar]))
    if (++units->calendar == G_N_ELEMENTS (calendar_names))
      return qd_fail (error, QD_ERROR_INPUT, _ ("The calendar “%s” is not known."), calendar);

  return qd_flow_time_units_reparse (units, text)
         || qd_fail (error, QD_ERROR_INPUT, _ ("The time units “%s” do not give a date."), text);
}

double
qd_flow_time_units_to_seconds (const QdFlowTimeUnits *units, double value)
{
  return round (value * units->unit_s + units->origin_s) + (double) units->origin_day * DAY_S;
}

QdFlowDate
qd_flow_date_at (QdCalendar calendar, double seconds)
{
  const double whole = round (seconds), days = floor (whole / DAY_S);
  QdFlowDate date;

  if (!(fabs (days) < 365 * MAX_YEARS))
    return (QdFlowDate){ 0 };

  date = find_date (calendar, days);
  date.second = whole - days * DAY_S;
  return date;
}

static gint64
rank (const QdFlowDate *date)
{
  return (((gint64) date->year * 13 + date->month) * 32 + date->day) * DAY_S + date->second;
}

int
qd_flow_date_compare (const QdFlowDate *date, const QdFlowDate *other)
{
  return (rank (date) > rank (other)) - (rank (date) < rank (other));
}

char *
qd_flow_date_to_iso (const QdFlowDate *date)
{
  if (!qd_flow_date_is_known (date))
    return NULL;
  return g_strdup_printf ("%04d-%02d-%02dT%02d:%02d:%02d", date->year, date->month, date->day,
                          date->second / 3600, date->second / 60 % 60, date->second % 60);
}
