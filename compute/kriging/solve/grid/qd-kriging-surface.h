/* A kriged surface: the prediction and the variance of every cell of a grid or a volume, or of
 * every listed point. */

#pragma once

#include "qd-kriging-predictor.h"
#include "qd-kriging-targets.h"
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
  QdNumbers block, block_points; /* the sides of a block, and its points along each */
} QdKrigingSurfaceParams;

/* What a surface has if it comes from a simulation. Its predictions and variances are then the
 * mean and the variance of the realisations, or one realisation with variances of 0. All of them
 * are in the units of the table, as the numbers here are. */
typedef struct
{
  guint n_realisations, seed;
  guint shown; /* the number of that one realisation, from 1; 0 for the summary of all */
  double *exceedance, *quantiles[QD_KRIGING_MAX_QUANTILES]; /* NULL unless asked for */

  /* With a threshold: the area or the volume above it in each realisation, or the number of points.
   */
  double *sizes_above;
  double *means; /* of each realisation, over the area or the volume of the cells that it has */
} QdSimulated;

typedef struct
{
  double mean, p5, p50, p95;
} QdSizeSummary;

/* Of its sizes above the threshold, which it must have. */
QdSizeSummary qd_simulated_summarise_sizes (const QdSimulated *simulated);

typedef struct _QdKrigingSurface QdKrigingSurface;

/* What a surface has if it was cut from a volume. */
typedef struct
{
  QdKrigingSurface *volume;
  double reach; /* samples this near the cut are drawn on it */
  gboolean is_upright;

  /* Of a level. */
  int level;
  double z;

  /* Of an upright section. */
  QdCoordinates from, to, direction;
  double exaggeration;
} QdSlice;

/* Immutable and reference counted. Empty cells hold NaN, and logarithms stay logarithms. */
struct _QdKrigingSurface
{
  QdKrigingPredictor *predictor;
  const QdSamples *samples; /* those of the predictor */
  QdKrigingGrid grid;
  QdKrigingTargets *targets; /* has the same grid, or that of the volume */
  QdKrigingSurfaceParams params;
  double *prediction, *variance;
  QdSimulated *simulated; /* NULL if it was kriged */
  double *log_means;      /* the logarithms of unbiased lognormal means, if those were asked for */
  QdSlice *slice;         /* NULL unless it was cut from a volume */

  /* How it was computed. */
  gsize n_systems;
  gboolean is_single;
  guint8 *block_lanes; /* for each block, by rows: 0 for the CPU, or a number among the devices;
                        * NULL for listed points */
  QdDevice *devices[QD_MAX_LANES];
};

void qd_kriging_surface_unref (QdKrigingSurface *surface);

/* The units of @surface, in a file or in a picture. */
QdKrigingUnits qd_kriging_surface_get_units (const QdKrigingSurface *surface,
                                             const QdKrigingUnitsParams *params,
                                             gboolean is_for_display);

double
qd_kriging_surface_get_simulated (const QdKrigingSurface *surface, QdQuantity quantity, gsize cell);

static inline double
qd_kriging_surface_get (const QdKrigingSurface *surface,
                        const QdKrigingUnits *units,
                        QdQuantity quantity,
                        gsize cell)
{
  const gboolean is_mean = quantity == QD_QUANTITY_PREDICTION && surface->log_means != NULL;

  if (surface->simulated != NULL)
    return qd_kriging_surface_get_simulated (surface, quantity, cell);
  return qd_kriging_units_convert (units, quantity,
                                   (is_mean ? surface->log_means : surface->prediction)[cell],
                                   surface->variance[cell]);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdKrigingSurface, qd_kriging_surface_unref)
