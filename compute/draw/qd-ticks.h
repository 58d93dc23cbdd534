/* Round ticks for an axis, and their labels. */

#pragma once

#include "qd-text.h"

typedef enum
{
  QD_AXIS_NUMBER,
  QD_AXIS_WHOLE, /* counts and states: no ticks between whole numbers */
  QD_AXIS_LONGITUDE,
  QD_AXIS_LATITUDE,
  QD_AXIS_CLOCK,   /* seconds, labelled as the time of day: 0 is any midnight */
  QD_AXIS_DECADES, /* logarithms, labelled as their powers of ten */
  QD_AXIS_DECADES_OF_MS,
  QD_AXIS_NONE,
} QdAxisKind;

#define QD_MAX_LISTED_TICKS 32

typedef struct
{
  QdAxisKind kind;
  double first, step; /* the step is NaN where they are listed instead */
  int count;
  double listed[QD_MAX_LISTED_TICKS]; /* in rising order */
} QdTicks;

/* Ticks from @low to @high, about @length / @spacing of them. */
QdTicks qd_ticks_choose (QdAxisKind kind, double low, double high, double length, double spacing);

/* At most @most ticks for a logarithmic scale from @low, which is above 0, to @high. */
QdTicks qd_ticks_choose_log (double low, double high, int most);

/* The distinct ones of @n numbers in any order. */
QdTicks qd_ticks_list (const double *numbers, guint n);

static inline double
qd_ticks_get (const QdTicks *ticks, int index)
{
  return isnan (ticks->step) ? ticks->listed[index] : ticks->first + index * ticks->step;
}

QdLabel qd_ticks_label (const QdTicks *ticks, int index);

/* "13:05:09.25" */
QdLabel qd_label_clock (double seconds, int decimals);
