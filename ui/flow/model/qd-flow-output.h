/* The files and the command line that give what a scene of the Flow pane shows. With particles
 * those are the drift's, from the release up to the moment on show. */

#pragma once

#include "qd-batch.h"
#include "qd-flow-stages.h"

void qd_flow_output_install (QdModelClass *klass);

/* @scene is a copy. Only a film without particles runs as a batch, and fills in @report. */
gboolean qd_flow_output_write_film (QdScene *scene,
                                    const char *path,
                                    QdBatch *batch,
                                    QdFlowFilmReport *report,
                                    GError **error);
