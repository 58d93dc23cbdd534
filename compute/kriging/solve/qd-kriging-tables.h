/* A model, and a block that is predicted in place of a point, as the kernels take them. */

#pragma once

#include "qd-samples.h"
#include "qd-variogram-model.h"

#define QD_GAUSS_POINTS 4

/* Each sets its part of @problem, and returns the tables that it then points to. The caller frees
 * them with g_free (). */

/* On the globe, the axes of an anisotropy are those at the middle of @region. */
QdKrigingTables *qd_kriging_set_model (QdKrigingProblem *problem,
                                       const QdVariogramModel *model,
                                       const QdExtent *region);

/* Without @counts along the @sides, each has QD_GAUSS_POINTS. Without sides, nothing is changed
 * and this returns NULL. */
QdKrigingTables *
qd_kriging_set_block (QdKrigingProblem *problem, const QdNumbers *sides, const QdNumbers *counts);

/* Fails unless such a block of these samples has a meaning. */
gboolean qd_kriging_check_block (const QdSamples *samples,
                                 const QdNumbers *sides,
                                 const QdNumbers *counts,
                                 gboolean back_transforms,
                                 GError **error);

/* The bytes at the start of the tables that the kernels read. */
gsize qd_kriging_measure_tables (const QdKrigingProblem *problem);
