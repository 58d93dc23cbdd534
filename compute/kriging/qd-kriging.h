/* The kriging workloads. Each reads a table into a QdSite, and takes that through the stages that
 * its command needs. */

#pragma once

#include "qd-cross-validation.h"
#include "qd-kriging-params.h"
#include "qd-site-mean.h"
#include "qd-variogram-result.h"
#include "qd-workload.h"

/* Immutable and reference counted. */
typedef struct
{
  QdVariogramFit *fit;
  QdCrossValidation *validation; /* NULL unless asked for */
  QdKrigingSurface *surface;
  QdSimulator *simulator; /* NULL unless the surface is simulated; it has the kriged one */
  QdCrossValidation *point_validation; /* NULL unless listed points were measured */
  QdSiteMean site_mean;                /* has no cells without a boundary */
} QdKrigingResult;

/* Their results are a QdKrigingResult for the first two, a QdVariogramResult and a
 * QdCrossValidation.
 */
extern const QdWorkload qd_kriging_workload, qd_simulation_workload, qd_variogram_workload,
    qd_validation_workload;

/* The rest are the parts of the first, for a caller that keeps earlier stages between runs. */
QdSampleTable *qd_kriging_read_table (const char *const *paths,
                                      const QdKrigingParams *params,
                                      QdJob *job,
                                      GError **error);

void qd_kriging_result_unref (QdKrigingResult *result);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdKrigingResult, qd_kriging_result_unref)
