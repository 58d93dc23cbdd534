/* Many time steps, to numbered frames or a video, on all the lanes of a batch. */

#pragma once

#include "qd-batch.h"
#include "qd-flow-export.h"

typedef struct
{
  guint n_frames;      /* that there now are, old and new */
  guint n_resumed;     /* found finished, from an earlier run or another machine */
  guint n_skipped;     /* damaged steps */
  GArray *pending;     /* of guint: the numbers of the frames that were still to do at the start */
  QdFlowResult *first; /* it has no picture */
} QdFlowFilm;

/* A damaged step is skipped with a warning. With no @path nothing is written. Clear @film, which
 * starts zeroed, even after a failure. */
gboolean qd_flow_save_film (QdFlowSeries *series,
                            const QdFlowParams *params,
                            const char *path,
                            QdFlowFilm *film,
                            QdBatch *batch,
                            GError **error);

void qd_flow_film_clear (QdFlowFilm *film);

/* The seconds that a picture of @field takes on @job's lane, from its rate on a smaller one if the
 * whole would take long; INFINITY if it does not fit. */
gboolean qd_flow_measure_lane (const QdFlowField *field,
                               const QdFlowView *view,
                               QdJob *job,
                               double *seconds,
                               GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (QdFlowFilm, qd_flow_film_clear)
