/* Dates as the CF conventions (4.4) give them: a number, "UNIT since DATE" and a calendar. */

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
} QdFlowTimeUnits;

/* A UTC time, to the second, in the calendar it came from. All zero when it is not known. */
typedef struct
{
  int year, month, day;
  int second; /* of the day */
} QdFlowDate;

/* As CF spells it. */
const char *qd_calendar_get_name (QdCalendar calendar);

/* @calendar may be NULL. */
gboolean qd_flow_time_units_parse (QdFlowTimeUnits *units,
                                   const char *text,
                                   const char *calendar,
                                   GError **error);

/* The same for other @text in the calendar that @units have. */
gboolean qd_flow_time_units_reparse (QdFlowTimeUnits *units, const char *text);

/* Whole seconds from the start of year 0, and the date that those give. */
double qd_flow_time_units_to_seconds (const QdFlowTimeUnits *units, double value);
QdFlowDate qd_flow_date_at (QdCalendar calendar, double seconds);

static inline gboolean
qd_flow_date_is_known (const QdFlowDate *date)
{
  return date->month > 0;
}

int qd_flow_date_compare (const QdFlowDate *date, const QdFlowDate *other);

/* ISO 8601 with no zone; NULL when the date is not known. */
char *qd_flow_date_to_iso (const QdFlowDate *date);
