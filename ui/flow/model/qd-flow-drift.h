/* The particles of one release at any moment, after it or before. A drifter only goes on, so the
 * clouds of the time steps that it last passed are kept for going back.
 *
 * An atomic reference-counted box, which only the thread of the pictures may seek in. */

#pragma once

#include "qd-flow-settings.h"

typedef struct _QdFlowDrift QdFlowDrift;

QdFlowDrift *qd_flow_drift_new (QdFlowReader *reader,
                                const QdFlowSettings *settings,
                                QdJob *job,
                                GError **error);
void qd_flow_drift_unref (QdFlowDrift *self);

/* At the moment of @slice or, in steady currents, @steady_days from the release. */
QdTrails *qd_flow_drift_seek (QdFlowDrift *self,
                              const QdFlowSlice *slice,
                              double steady_days,
                              QdJob *job,
                              GError **error);

/* The step of the integration, once it has sought. */
double qd_flow_drift_get_step_s (const QdFlowDrift *self);

/* Negative before the release. */
static inline double
qd_trails_get_elapsed_s (const QdTrails *trails)
{
  return trails->is_backward ? -trails->cloud->elapsed_s : trails->cloud->elapsed_s;
}
