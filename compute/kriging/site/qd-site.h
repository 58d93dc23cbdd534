/* All that is read for a result: the samples, and the files that go with them. A site is immutable
 * and reference counted. */

#pragma once

#include "qd-boundary.h"
#include "qd-drift-raster.h"
#include "qd-site-points.h"

typedef struct
{
  char *mask, *at;             /* paths, or NULL */
  char *mask_layer, *at_layer; /* NULL for the one that suits */
  gboolean empty_gaps;
} QdSiteParams;

typedef struct
{
  QdSamples *samples;
  QdBoundary *boundary; /* NULL unless asked for, like the points */
  QdSitePoints *points;
  QdDriftRaster *rasters[QD_MAX_DRIFT_VARIABLES]; /* NULL for a variable that has none */
  gboolean empties_gaps; /* a cell without drift is left empty, and is no error */
} QdSite;

/* A site of @samples alone, which it takes over. NULL gives NULL. */
QdSite *qd_site_new (QdSamples *samples);
void qd_site_unref (QdSite *site);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdSite, qd_site_unref)
