/* Reads and writes the sidecar files that a GIS keeps beside a raster. */

#pragma once

#include "qd-image-format.h"

typedef enum
{
  QD_SIDECAR_WORLD,
  QD_SIDECAR_PROJECTION, /* the .prj of a world file */
  QD_SIDECAR_RPB,        /* a satellite scene's rational polynomial coefficients, in two forms */
  QD_SIDECAR_RPC,
  QD_SIDECAR_AUXILIARY, /* GDAL's .aux.xml */
  QD_N_SIDECARS,
} QdSidecar;

typedef struct
{
  GBytes *files[QD_N_SIDECARS]; /* NULL for those that are not there */
  gboolean has_georeference;
  char *no_data; /* as the .aux.xml gives it, or NULL */
} QdSidecars;

/* @sidecars starts zeroed. */
gboolean qd_sidecars_read (QdSidecars *sidecars, const char *path, GError **error);
void qd_sidecars_clear (QdSidecars *sidecars);

/* Commits the writer's file together with copies of the @source's sidecars, and with new ones for
 * GeoTIFF tags that its format cannot hold. Removes the sidecars of a raster that it replaces. */
gboolean qd_sidecars_commit (const QdSidecars *source, const QdImageWriter *writer, GError **error);
