/* Takes a site through all the stages of a command, from the variogram to the summaries. */

#pragma once

#include "qd-cross-validation.h"
#include "qd-kriging-params.h"
#include "qd-site-mean.h"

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

QdKrigingResult *
qd_site_krige (QdSite *site, const QdKrigingParams *params, QdJob *job, GError **error);
QdKrigingResult *
qd_site_simulate (QdSite *site, const QdKrigingParams *params, QdJob *job, GError **error);
QdCrossValidation *
qd_site_cross_validate (QdSite *site, const QdKrigingParams *params, QdJob *job, GError **error);

/* Whether two backends found the same model and cells, within rounding. */
gboolean qd_kriging_results_agree (const QdKrigingResult *result, const QdKrigingResult *other);

void qd_kriging_result_unref (QdKrigingResult *result);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdKrigingResult, qd_kriging_result_unref)
