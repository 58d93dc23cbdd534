/* The bar under the map of a flow model: playing, the slider and the date; or a mean's period. */

#pragma once

#include "qd-model-view.h"

#define QD_TYPE_FLOW_TIME_BAR (qd_flow_time_bar_get_type ())
G_DECLARE_FINAL_TYPE (QdFlowTimeBar, qd_flow_time_bar, QD, FLOW_TIME_BAR, QdModelView)
