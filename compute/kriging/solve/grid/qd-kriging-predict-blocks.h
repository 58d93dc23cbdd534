/* Kriges a grid or a volume block by block, on the lanes of a job. */

#pragma once

#include "qd-kriging-layout.h"

/* Blocks that lie wholly outside the layout's mask are left undefined. */
gboolean qd_kriging_predict_blocks (QdKrigingSurface *surface,
                                    const QdKrigingLayout *layout,
                                    QdJob *job,
                                    GError **error);
