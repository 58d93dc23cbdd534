/* The current at a flow model's probe, plotted over all time steps. It is read in the background.
 */

#pragma once

#include <adwaita.h>

#include "qd-model.h"

#define QD_TYPE_FLOW_HISTORY (qd_flow_history_get_type ())
G_DECLARE_FINAL_TYPE (QdFlowHistory, qd_flow_history, QD, FLOW_HISTORY, GtkBox)

QdFlowHistory *qd_flow_history_new (QdModel *model);
