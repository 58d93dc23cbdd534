/* Listed places to predict at, in the order of their file and the coordinates of the samples. They
 * are immutable and reference counted. */

#pragma once

#include "qd-samples-read.h"

typedef struct
{
  char *name; /* of the file, for display */
  guint n;
  guint64 stamp;
  QdCoordinates *coordinates;
  double *z;                             /* NULL in two dimensions */
  double *drift[QD_MAX_DRIFT_VARIABLES]; /* as the samples have it */
  guint64 drift_stamps[QD_MAX_DRIFT_VARIABLES];

  /* What was measured there, in the units of the table: NaN where nothing was, and NULL if the
   * file has no such column. */
  double *observed;

  GStrv labels; /* as the samples have them */
  char *label_name;
} QdSitePoints;

/* Reads @table as the table of @samples was read with @params and @where, and adds to their record.
 * Drift that only a raster has is left NULL or NaN. */
QdSitePoints *qd_site_points_read (const QdSampleTable *table,
                                   QdSamples *samples,
                                   const QdSampleParams *params,
                                   GStrv where,
                                   QdJob *job,
                                   GError **error);
void qd_site_points_unref (QdSitePoints *points);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdSitePoints, qd_site_points_unref)
