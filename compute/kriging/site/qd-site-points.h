/* Listed places to predict at, in the order of their file and the coordinates of the samples. They
 * are immutable and reference counted. */

#pragma once

#include "qd-samples.h"

typedef struct
{
  char *name; /* of the file, for display */
  guint n;
  QdCoordinates *coordinates;
  double *z;                             /* NULL in two dimensions */
  double *drift[QD_MAX_DRIFT_VARIABLES]; /* as the samples have it */

  /* What was measured there, in the units of the table: NaN where nothing was, and NULL if the
   * file has no such column. */
  double *observed;
} QdSitePoints;

void qd_site_points_unref (QdSitePoints *points);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdSitePoints, qd_site_points_unref)
