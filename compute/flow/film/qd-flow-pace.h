/* Paces a film by date: which frames each time step gets. */

#pragma once

#include "qd-flow-series.h"

/* The number of each step's own frame. The shortest steps get @substeps frames, or a few times that
 * if the longer ones could not otherwise be given their true share. Unless it @is_by_date, all
 * steps count alike. */
gsize *qd_flow_number_frames (const QdFlowSeries *series, int substeps, gboolean is_by_date);
