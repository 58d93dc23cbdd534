/* Reads and writes the sidecar files that a GIS keeps beside a raster. */

#pragma once

#include "qd-image-format.h"

/* Each is NULL if there is none. */
typedef struct
{
  GBytes *world, *projection; /* the world file and its .prj */
  GBytes *rpc;                /* a satellite scene's rational polynomial coefficients */
  const char *rpc_ending;
  char *auxiliary; /* GDAL's .aux.xml */
  char *no_data;   /* as that gives it */
} QdSidecars;

/* @sidecars starts zeroed. */
gboolean qd_sidecars_read (QdSidecars *sidecars, const char *path, GError **error);
void qd_sidecars_clear (QdSidecars *sidecars);

gboolean qd_sidecars_have_georeference (const QdSidecars *sidecars);

/* Commits the writer's file together with copies of the @source's sidecars, and with new ones for
 * GeoTIFF tags that its format cannot hold. Removes the sidecars of a raster that it replaces. */
gboolean qd_sidecars_commit (const QdSidecars *source, const QdImageWriter *writer, GError **error);
