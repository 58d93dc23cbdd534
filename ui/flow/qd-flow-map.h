/* The currents of a flow model in motion, on a map or a globe. A click sets the model's probe. */

#pragma once

#include <adwaita.h>

#include "qd-model.h"

#define QD_TYPE_FLOW_MAP (qd_flow_map_get_type ())
G_DECLARE_FINAL_TYPE (QdFlowMap, qd_flow_map, QD, FLOW_MAP, AdwBin)

QdFlowMap *qd_flow_map_new (QdModel *model);

/* While time plays, pictures may be drafts, and each fades into the next. */
void qd_flow_map_set_playing (QdFlowMap *self, gboolean is_playing);

/* A new file's globe is fitted. This turns it back to where its first picture was asked for. */
void qd_flow_map_keep_globe (QdFlowMap *self);
