/* The play button and the slider that set a flow model's time step. It hides itself when there is
 * only one.
 *
 * Signal: playing (gboolean is_playing) */

#pragma once

#include <adwaita.h>

#include "qd-model.h"

#define QD_TYPE_FLOW_TIME_BAR (qd_flow_time_bar_get_type ())
G_DECLARE_FINAL_TYPE (QdFlowTimeBar, qd_flow_time_bar, QD, FLOW_TIME_BAR, GtkBox)

QdFlowTimeBar *qd_flow_time_bar_new (QdModel *model);

void qd_flow_time_bar_toggle_playing (QdFlowTimeBar *self);
gboolean qd_flow_time_bar_is_playing (QdFlowTimeBar *self);
