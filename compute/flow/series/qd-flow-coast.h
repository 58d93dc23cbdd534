/* Decides whether the maps of a series show the true coast, or only the grid's own land. */

#pragma once

#include "qd-flow-field.h"
#include "qd-flow-series.h"

/* Sets has_coast, and notes the reason where that is not obvious. @surface may be NULL. */
gboolean
qd_flow_series_choose_coast (QdFlowSeries *series, const QdFlowField *surface, GError **error);
