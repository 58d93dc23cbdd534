/* The model of the Flow pane. Besides the rows of QdFlowSettings it has the property "readings",
 * which is notified whenever what a tool has to show may have changed. */

#pragma once

#include "qd-flow-gauge.h"
#include "qd-flow-stages.h"

#define QD_TYPE_FLOW_MODEL (qd_flow_model_get_type ())
G_DECLARE_FINAL_TYPE (QdFlowModel, qd_flow_model, QD, FLOW_MODEL, QdModel)

/* That of the tool in use, if it has one. The probe's result is a QdFlowNode for each step, and the
 * section's a GPtrArray of its QdFlowSection. */
const QdFlowGauge *qd_flow_model_get_gauge (QdFlowModel *self);
