/* How far in time a series can carry particles. A sense is 1 for forwards and -1 for backwards. */

#pragma once

#include "qd-flow-series.h"
#include "qd-text.h"

#define QD_DAY_S 86400.0

#define QD_DRIFT_STEADY_NOTE N_ ("There is only one field of currents, which is held steady.")

static inline gboolean
qd_drift_is_steady (const QdFlowSeries *series)
{
  return series->n_steps == 1;
}

/* The moment @blend of the way from @step to the next, on the clock of QdFlowTime. A mean holds at
 * the middle of its period. */
double qd_drift_get_time (const QdFlowSeries *series, int step, double blend);

/* The last step that a drift from @start_s has behind it, or else the first ahead. */
int qd_drift_find_step (const QdFlowSeries *series, double start_s, int sense);

/* The step before @seconds, plus the part of the way to the next. */
double qd_drift_find_position (const QdFlowSeries *series, double seconds);

/* Up to the series' end or a gap in time. Infinite if it is steady, and 0 if it has no dates. */
double qd_drift_count_days (const QdFlowSeries *series, double start_s, int sense);

/* Fails unless the series lasts for @days, which are negative backwards. */
gboolean
qd_drift_check_days (const QdFlowSeries *series, double start_s, double days, GError **error);

/* The seconds in which fast water crosses at most @cell_share of a fine cell; an hour at most. */
double qd_drift_choose_step (const QdFlowSeries *series, double cell_share, double diffusivity);

/* In minutes, hours or days. */
QdLabel qd_label_period (double seconds);
