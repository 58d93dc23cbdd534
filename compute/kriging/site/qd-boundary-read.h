/* Reads a boundary from a GIS layer, from WKT in any text, or from a table of corners. */

#pragma once

#include "qd-boundary.h"
#include "qd-samples-read.h"

/* Adds to the record of @samples. The layer in @params is that of this file. */
QdBoundary *qd_boundary_read (const char *path,
                              const QdSampleTableParams *params,
                              QdSamples *samples,
                              QdJob *job,
                              GError **error);

/* Whether a file holds polygons. A table of corners cannot be told from one of points. */
gboolean qd_boundary_sniff (const char *path);
