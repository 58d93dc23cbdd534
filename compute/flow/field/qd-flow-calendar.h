/* Times as the CF conventions write them (section 4.4): a number, "UNIT since DATE" and a calendar.
 */

#pragma once

#include "qd-base.h"

typedef enum
{
  QD_CALENDAR_STANDARD, /* Julian until 4 October 1582, then Gregorian */
  QD_CALENDAR_GREGORIAN,
  QD_CALENDAR_JULIAN,
  QD_CALENDAR_365_DAYS,
  QD_CALENDAR_366_DAYS,
  QD_CALENDAR_360_DAYS,
} QdCalendar;

typedef struct
{
  QdCalendar calendar;
  double unit_s;
  gint64 origin_day;
  double origin_s; /* after that day's midnight in UTC */
} QdFlowClock;

/* A UTC time, to the second, in the calendar it came from. All zero when it is not known. */
typedef struct
{
  int year, month, day;
  int second; /* of the day */
} QdFlowDate;

/* @calendar may be NULL. */
gboolean
qd_flow_clock_parse (QdFlowClock *clock, const char *units, const char *calendar, GError **error);

/* Other units in the same calendar. */
gboolean qd_flow_clock_parse_units (QdFlowClock *clock, const char *units);

QdFlowDate qd_flow_clock_read (const QdFlowClock *clock, double value);

/* The same time as seconds from the start of year 0, and the way back. */
double qd_flow_clock_count_seconds (const QdFlowClock *clock, double value);
QdFlowDate qd_flow_date_at (QdCalendar calendar, double seconds);

static inline gboolean
qd_flow_date_is_known (const QdFlowDate *date)
{
  return date->month > 0;
}

int qd_flow_date_compare (const QdFlowDate *date, const QdFlowDate *other);

/* ISO 8601 with no zone; NULL when the date is not known. */
char *qd_flow_date_to_iso (const QdFlowDate *date);
