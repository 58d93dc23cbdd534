/* The raster of a drift variable. A place has the value of the cell that contains it. This is a
 * reader: it owns the open file and what it last gave for a grid, and is safe on any thread. */

#pragma once

#include "qd-samples.h"

/* A variable at each cell of a grid, NaN where there is none. Immutable and reference counted. */
typedef struct
{
  QdExtent extent;
  QdSize size;
  int n_levels;
  double *values; /* in the memory of qd_job_alloc () */
  gboolean has_gaps;
  gboolean suits_devices; /* that job had one, and so could pin the memory */
  guint64 stamp;
} QdDriftCells;

typedef struct
{
  char *path; /* NULL if it was generated */
  QdGisGrid grid;
  gboolean lonlat;
  GMutex lock;
  QdDriftCells *last;
} QdDriftRaster;

/* Takes over @cells, whose rows run from north to south. */
QdDriftRaster *qd_drift_raster_new (QdExtent extent, QdSize size, double *cells);

/* Fails unless it is in the coordinates of @samples, and meets them. */
QdDriftRaster *
qd_drift_raster_open (const char *path, const char *name, const QdSamples *samples, GError **error);
void qd_drift_raster_free (QdDriftRaster *raster);

gboolean qd_drift_raster_reaches (const QdDriftRaster *raster, QdCoordinates place);

/* Its value at each of @places; NaN in a hole and beyond it. */
double *qd_drift_raster_sample (QdDriftRaster *raster,
                                const QdCoordinates *places,
                                guint n,
                                QdJob *job,
                                GError **error);

/* The same at one place, and also NaN if it cannot be read. */
double qd_drift_raster_get (QdDriftRaster *raster, QdCoordinates place);

/* The same at the centres of a grid's cells, repeated for each level. Whole cells may overhang
 * the raster: one that is partly on it has the nearest value. */
QdDriftCells *qd_drift_raster_cover (QdDriftRaster *raster,
                                     const QdExtent *extent,
                                     QdSize size,
                                     int n_levels,
                                     QdJob *job,
                                     GError **error);

/* With room for the values. */
QdDriftCells *
qd_drift_cells_new (const QdExtent *extent, QdSize size, int n_levels, QdJob *job, GError **error);
void qd_drift_cells_unref (QdDriftCells *cells);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdDriftRaster, qd_drift_raster_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdDriftCells, qd_drift_cells_unref)
