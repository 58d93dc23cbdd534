/* The assumptions that a result rests on, in sentences: for reports, captions and metadata. */

#pragma once

#include "qd-kriging-figure.h"

/* Those on reading the table; then, unless they are NULL, those of the other three. */
GStrv qd_kriging_list_notes (const QdSamples *samples,
                             const QdKrigingPredictor *predictor,
                             const QdKrigingSurface *surface,
                             const QdKrigingFigureParams *params);

/* The same in one paragraph, which ends with the model of @predictor. */
char *qd_kriging_join_notes (const QdSamples *samples,
                             const QdKrigingPredictor *predictor,
                             const QdKrigingSurface *surface,
                             const QdKrigingFigureParams *params);
