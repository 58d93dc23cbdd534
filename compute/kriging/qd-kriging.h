/* The kriging workload: a table of measurements in, a surface and its variance out. */

#pragma once

#include "qd-sample-index.h"
#include "qd-variogram.h"
#include "qd-workload.h"

typedef struct
{
  QdSamples *samples;
  QdVariogram *variogram; /* NULL if nothing needed it */
  QdVariogramModel model;

  /* The variogram workload leaves the rest empty. */
  QdSampleIndex *index;
  QdExtent extent;
  QdSize size;
  double *prediction,
      *variance;   /* rows from north to south; NaN in a cell with too few neighbours */
  gsize n_systems; /* that were solved for all the cells */
} QdKrigingResult;

/* Their source is a QdSamples and their result a QdKrigingResult. */
extern const QdWorkload qd_kriging_workload, qd_variogram_workload;

QdKrigingResult *qd_kriging_result_ref (QdKrigingResult *result);
void qd_kriging_result_unref (QdKrigingResult *result);

static inline gsize
qd_kriging_result_count_cells (const QdKrigingResult *result)
{
  return (gsize) result->size.width * result->size.height;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdKrigingResult, qd_kriging_result_unref)
