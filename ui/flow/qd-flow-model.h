/* The model of the Flow pane. It plays through time, and reads the probe's time series. A
 * scene's presentation is its QdFlowPicture on the latest colour scale.
 *
 * Besides the rows of QdFlowSettings it has the properties has-steps (more than one), has-probe,
 * has-plot (both) and probe-text, which is also notified when the time series changes. */

#pragma once

#include "qd-flow.h"
#include "qd-model.h"

/* The options, and the rows that only the pane has. */
typedef struct
{
  QdFlowParams params;
  double blend; /* how far the moment is from the time step towards the next */
  gboolean is_playing, is_still;
} QdFlowSettings;

#define QD_TYPE_FLOW_MODEL (qd_flow_model_get_type ())
G_DECLARE_FINAL_TYPE (QdFlowModel, qd_flow_model, QD, FLOW_MODEL, QdModel)

/* NULL until the first scene. */
const QdFlowSeries *qd_flow_model_get_series (QdFlowModel *self);

/* @position counts time steps, and may lie between two. */
void qd_flow_model_seek (QdFlowModel *self, double position);

/* NULL removes the probe. */
void qd_flow_model_set_probe (QdFlowModel *self, const QdLonLat *place);

/* The probe's current at each step; NULL until it has been read. */
const QdFlowNode *qd_flow_model_get_time_series (QdFlowModel *self);
