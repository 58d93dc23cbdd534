/* What the variogram command finds: the bins that were asked for and a model, or else a map. */

#pragma once

#include "qd-variogram-fit.h"
#include "qd-variogram-map.h"

typedef struct
{
  QdSamples *samples;
  QdVariogram variogram; /* in three dimensions, of pairs at any dip unless one is given */
  QdVariogramFit *fit;
  QdVariogramMap *map; /* in place of those two, or NULL */
} QdVariogramResult;

QdVariogramResult *qd_variogram_result_new (QdSamples *samples,
                                            const QdBinParams *bins,
                                            const QdVariogramModelParams *model,
                                            gboolean is_map,
                                            QdJob *job,
                                            GError **error);
void qd_variogram_result_free (QdVariogramResult *result);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdVariogramResult, qd_variogram_result_free)
