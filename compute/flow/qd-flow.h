/* The flow workload: ocean currents as a texture that follows the flow.
 * It loads a QdFlowReader, fetches a QdFlowSlice and runs to a QdFlowPicture. */

#pragma once

#include "qd-flow-params.h"
#include "qd-workload.h"

extern const QdWorkload qd_flow_workload;

/* It loads a QdFlowReader, fetches a QdRelease and runs to QdTracks. It writes only to the path
 * that the run's parameters named. */
extern const QdWorkload qd_drift_workload;

/* qd_flow_film_write () with the workload's options. */
gboolean qd_flow_save_film (QdFlowReader *reader,
                            const QdFlowParams *given,
                            const char *path,
                            QdBatch *batch,
                            QdFlowFilmReport *report,
                            GError **error);
