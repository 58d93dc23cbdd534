/* The currents of a QdFlowModel in motion, on a map or a globe. The tools work on it. */

#pragma once

#include "qd-model-view.h"

#define QD_TYPE_FLOW_MAP (qd_flow_map_get_type ())
G_DECLARE_FINAL_TYPE (QdFlowMap, qd_flow_map, QD, FLOW_MAP, QdModelView)
