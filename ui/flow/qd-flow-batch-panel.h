/* The card over the map that follows a batch: how far it is, the chart of its lanes, and the
 * policies side by side. */

#pragma once

#include <adwaita.h>

#include "qd-flow-film.h"

#define QD_TYPE_FLOW_BATCH_PANEL (qd_flow_batch_panel_get_type ())
G_DECLARE_FINAL_TYPE (QdFlowBatchPanel, qd_flow_batch_panel, QD, FLOW_BATCH_PANEL, AdwBin)

/* Hidden until it is shown a batch. */
QdFlowBatchPanel *qd_flow_batch_panel_new (void);

/* Opens the card on a batch that is starting. */
void qd_flow_batch_panel_begin (QdFlowBatchPanel *self, QdBatch *batch);

/* Takes a new look at the batch. */
void qd_flow_batch_panel_update (QdFlowBatchPanel *self);

/* The chart stays until it is closed. @film is NULL if the batch was stopped or failed. */
void qd_flow_batch_panel_end (QdFlowBatchPanel *self, const QdFlowFilm *film);
