/* The row that writes all time steps of a flow model as a video or as numbered frames, and shows
 * how far it is. Its action "flow.film-to" takes the path. */

#pragma once

#include <adwaita.h>

#include "qd-flow-batch-panel.h"
#include "qd-model.h"

#define QD_TYPE_FLOW_FILM_ROW (qd_flow_film_row_get_type ())
G_DECLARE_FINAL_TYPE (QdFlowFilmRow, qd_flow_film_row, QD, FLOW_FILM_ROW, GtkListBoxRow)

QdFlowFilmRow *qd_flow_film_row_new (QdModel *model, QdFlowBatchPanel *panel);

void qd_flow_film_row_stop (QdFlowFilmRow *self);
