/* All that is read for a result: the samples, and the files that go with them. A site is immutable
 * and reference counted. */

#pragma once

#include "qd-boundary.h"
#include "qd-site-points.h"

/* Paths, or NULL. */
typedef struct
{
  char *mask, *at;
} QdSiteParams;

typedef struct
{
  QdSamples *samples;
  QdBoundary *boundary; /* NULL unless asked for, like the points */
  QdSitePoints *points;
} QdSite;

/* A site of @samples alone, which it takes over. NULL gives NULL. */
QdSite *qd_site_new (QdSamples *samples);
void qd_site_unref (QdSite *site);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdSite, qd_site_unref)
