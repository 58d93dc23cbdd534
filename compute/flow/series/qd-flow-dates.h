/* Finds the steps and the moments of a series that a user names. A name is a step's number, or a
 * date in the series' calendar: a month, a day, or a day with a time and perhaps a zone. */

#pragma once

#include "qd-flow-series.h"

/* The first step within that month or day; or else the one whose period holds the date, or the
 * nearest. A NULL @text leaves @step as it is. */
gboolean
qd_flow_series_find_step (const QdFlowSeries *series, const char *text, int *step, GError **error);

/* The same exactly, on the clock of QdFlowTime. A month or a day stands for its start, or for the
 * first step if the series starts within it. */
gboolean qd_flow_series_find_moment (const QdFlowSeries *series,
                                     const char *text,
                                     double *seconds,
                                     GError **error);

/* "A:B", one name, or "all", which NULL means too. B is included if it is a date, and left out if
 * it is a number. */
gboolean qd_flow_series_find_steps (const QdFlowSeries *series,
                                    const char *text,
                                    QdRange *steps,
                                    GError **error);
