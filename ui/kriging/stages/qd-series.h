/* The dates or the analytes of a table, which the pane steps through. */

#pragma once

#include "qd-kriging-params.h"

#define QD_MAX_SERIES 3

/* The values that one of the conditions on the rows could have instead, given the others. */
typedef struct
{
  char *column; /* as the condition names it; NULL after the last series */
  GStrv values;

  /* Dates or depths, which are in order. Their rows measure one quantity, as analytes do not. */
  gboolean is_ordered;
} QdSelectionSeries;

/* @whole has all the rows. A range, and several values of one column, make no series. */
void
qd_series_find (QdSelectionSeries series[QD_MAX_SERIES], const QdSampleTable *whole, GStrv where);
void qd_series_clear (QdSelectionSeries *series);

/* Of the value that @where picks, or -1. */
int qd_series_get_position (const QdSelectionSeries *series, GStrv where);
void qd_series_set_position (const QdSelectionSeries *series, GStrv where, guint position);

/* Widens @span and @bulk to suit the samples of every step of the ordered series. */
void qd_series_survey (const QdSelectionSeries series[QD_MAX_SERIES],
                       const QdSampleTable *whole,
                       GStrv where,
                       const QdSampleParams *params,
                       QdScaleSpan *span,
                       QdExtent *bulk,
                       QdJob *job);

/* The conditions that are not steps of an ordered series, as one text. */
char *qd_series_name_quantity (const QdSelectionSeries series[QD_MAX_SERIES], GStrv where);
