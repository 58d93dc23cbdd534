/* The plot of the current at a QdFlowModel's probe over time. A click goes to that time step. */

#pragma once

#include "qd-model-view.h"

#define QD_TYPE_FLOW_PLOT (qd_flow_plot_get_type ())
G_DECLARE_FINAL_TYPE (QdFlowPlot, qd_flow_plot, QD, FLOW_PLOT, QdModelView)
