/* The kriging workloads. Each reads a table into a QdSite, and takes that through the stages that
 * its command needs. */

#pragma once

#include "qd-kriging-result.h"
#include "qd-variogram-result.h"
#include "qd-workload.h"

/* Their results are a QdKrigingResult for the first two, a QdVariogramResult and a
 * QdCrossValidation.
 */
extern const QdWorkload qd_kriging_workload, qd_simulation_workload, qd_variogram_workload,
    qd_validation_workload;

/* Their first stage, for a caller that keeps earlier stages between runs. */
QdSampleTable *qd_kriging_read_table (const char *const *paths,
                                      const QdKrigingParams *params,
                                      QdJob *job,
                                      GError **error);
