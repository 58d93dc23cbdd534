/* The plot of the tool in use: the current across a QdFlowModel's section, or at its probe over
 * time, where a click goes to that time step. */

#pragma once

#include "qd-model-view.h"

#define QD_TYPE_FLOW_PLOT (qd_flow_plot_get_type ())
G_DECLARE_FINAL_TYPE (QdFlowPlot, qd_flow_plot, QD, FLOW_PLOT, QdModelView)
