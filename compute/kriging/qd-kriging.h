/* The kriging workload: a table of measurements in, a surface and its variance out. */

#pragma once

#include "qd-cross-validation.h"
#include "qd-kriging-units.h"
#include "qd-sample-index.h"
#include "qd-variogram.h"
#include "qd-workload.h"

/* Which samples a cell is kriged from. */
typedef struct
{
  guint nmax;         /* 0 for all, or for all within the search radius */
  guint per_quadrant; /* 0 for the nearest, wherever they lie */
  gboolean is_global;
} QdNeighbourhood;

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
  QdNeighbourhood neighbourhood;
  gboolean falls_back;      /* from all the samples of a small set to the nearest */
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
  double *log_means; /* the logarithms of unbiased lognormal means, if those were asked for */
  gsize n_systems;   /* that were solved for all the cells */
  gboolean is_single;
  guint8 *block_lanes; /* for each block, by rows: 0 for the CPU, or a number among the devices */
  QdDevice *devices[QD_MAX_LANES];
} QdKrigingResult;

/* Their source is a QdSamples and their result a QdKrigingResult. */
extern const QdWorkload qd_kriging_workload, qd_variogram_workload, qd_validation_workload;

/* What @params ask for or, where they leave it open, what suits the samples. */
QdNeighbourhood qd_kriging_choose_neighbourhood (const QdSamples *samples,
                                                 const QdKrigingParams *params);

QdKrigingResult *qd_kriging_result_ref (QdKrigingResult *result);
void qd_kriging_result_unref (QdKrigingResult *result);

static inline gsize
qd_kriging_result_count_cells (const QdKrigingResult *result)
{
  return (gsize) result->size.width * result->size.height;
}

static inline double
qd_kriging_result_get (const QdKrigingResult *result,
                       const QdKrigingUnits *units,
                       QdQuantity quantity,
                       gsize cell)
{
  const gboolean is_mean = quantity == QD_QUANTITY_PREDICTION && result->log_means != NULL;

  return qd_kriging_units_convert (units, quantity,
                                   (is_mean ? result->log_means : result->prediction)[cell],
                                   result->variance[cell]);
}

static inline guint
qd_kriging_result_get_lane (const QdKrigingResult *result, int column, int row)
{
  return result->block_lanes[row / QD_KRIGING_BLOCK_SIDE
                                 * qd_div_up (result->size.width, QD_KRIGING_BLOCK_SIDE)
                             + column / QD_KRIGING_BLOCK_SIDE];
}

/* Sentences on the conventions that were followed, from the table to the result. @params may be
 * those of any of the three workloads. */
GStrv qd_kriging_result_list_notes (const QdKrigingResult *result, const QdKrigingParams *params);

/* The same in one paragraph. */
char *qd_kriging_result_join_notes (const QdKrigingResult *result, const QdKrigingParams *params);

/* Only those on reading the table. */
char *qd_kriging_note_reading (const QdSamples *samples);

/* FALSE off the grid. */
gboolean qd_kriging_result_find_cell (const QdKrigingResult *result,
                                      double x,
                                      double y,
                                      int *column,
                                      int *row);

/* Sets @weights to those at the place that @params name, or to NULL if they name none. */
gboolean qd_kriging_result_weigh (const QdKrigingResult *result,
                                  const QdKrigingParams *params,
                                  QdWeights **weights,
                                  GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdKrigingResult, qd_kriging_result_unref)
