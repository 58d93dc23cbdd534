/* The kriging workload: a table of measurements in, a surface and its variance out. */

#pragma once

#include "qd-kriging-judge.h"
#include "qd-sample-index.h"
#include "qd-variogram.h"
#include "qd-workload.h"

/* The system of all the samples, in the form that the kernels read. */
typedef struct
{
  double *panels;
  gsize n_entries;
  QdKrigingTrend trend;
  guint64 stamp;
} QdKrigingFactor;

typedef struct
{
  QdSamples *samples;
  QdVariogram *variogram; /* NULL if nothing needed it */
  QdVariogramModel model;

  /* The variogram workload leaves the rest empty. */
  QdKrigingProblem problem; /* points into the next four */
  QdSampleIndex *index;
  GBytes *curve;
  QdKrigingFactor *factor; /* NULL unless kriging is global */
  QdKrigingLine *lines;
  QdValidation *validation; /* NULL unless asked for */

  /* The validation workload leaves the rest empty. Rows run from north to south, with NaN in empty
   * cells. Logarithms stay logarithms. */
  QdExtent extent;
  QdSize size;
  double *prediction, *variance;
  gsize n_systems; /* that were solved for all the cells */
  gboolean is_single;
  guint8 *block_lanes; /* for each block, by rows: 0 for the CPU, or a number among the devices */
  QdDevice *devices[QD_MAX_LANES];
} QdKrigingResult;

/* Their source is a QdSamples and their result a QdKrigingResult. */
extern const QdWorkload qd_kriging_workload, qd_variogram_workload, qd_validation_workload;

QdKrigingResult *qd_kriging_result_ref (QdKrigingResult *result);
void qd_kriging_result_unref (QdKrigingResult *result);

static inline gsize
qd_kriging_result_count_cells (const QdKrigingResult *result)
{
  return (gsize) result->size.width * result->size.height;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdKrigingResult, qd_kriging_result_unref)
