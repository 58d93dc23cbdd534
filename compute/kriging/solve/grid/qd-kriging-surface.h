/* A kriged surface: the prediction and the variance of every cell of a grid. */

#pragma once

#include "qd-kriging-grid.h"
#include "qd-kriging-predictor.h"
#include "qd-kriging-units.h"

typedef enum
{
  QD_KRIGING_DOUBLE,
  QD_KRIGING_SINGLE,
} QdKrigingPrecision;

typedef enum
{
  QD_KRIGING_SPLIT_DENSITY,
  QD_KRIGING_SPLIT_ROWS,
} QdKrigingSplit;

typedef struct
{
  gboolean hull; /* leaves the cells outside the samples' convex hull empty */
  int precision; /* a QdKrigingPrecision */
  int split;     /* a QdKrigingSplit */
  gboolean no_sharing;
} QdKrigingSurfaceParams;

/* Immutable and reference counted. Empty cells hold NaN, and logarithms stay logarithms. */
typedef struct
{
  QdKrigingPredictor *predictor;
  const QdSamples *samples; /* those of the predictor */
  QdKrigingGrid grid;
  double *prediction, *variance;
  double *log_means; /* the logarithms of unbiased lognormal means, if those were asked for */
  gboolean is_masked;

  /* How it was computed. */
  gsize n_systems;
  gboolean is_single;
  guint8 *block_lanes; /* for each block, by rows: 0 for the CPU, or a number among the devices */
  QdDevice *devices[QD_MAX_LANES];
} QdKrigingSurface;

void qd_kriging_surface_unref (QdKrigingSurface *surface);

static inline double
qd_kriging_surface_get (const QdKrigingSurface *surface,
                        const QdKrigingUnits *units,
                        QdQuantity quantity,
                        gsize cell)
{
  const gboolean is_mean = quantity == QD_QUANTITY_PREDICTION && surface->log_means != NULL;

  return qd_kriging_units_convert (units, quantity,
                                   (is_mean ? surface->log_means : surface->prediction)[cell],
                                   surface->variance[cell]);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdKrigingSurface, qd_kriging_surface_unref)
