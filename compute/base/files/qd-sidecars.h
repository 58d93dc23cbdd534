/* The sidecar files that a GIS keeps beside a raster: its georeference, mask, overviews and
 * statistics. A GIS trusts them over the raster itself, so they must go when that is replaced. */

#pragma once

#include "qd-base.h"

/* The kinds that are read with an image. */
typedef enum
{
  QD_SIDECAR_WORLD,
  QD_SIDECAR_PROJECTION, /* the .prj of a world file */
  QD_SIDECAR_RPB,        /* a satellite scene's rational polynomial coefficients, in two forms */
  QD_SIDECAR_RPC,
  QD_SIDECAR_AUXILIARY, /* GDAL's .aux.xml */
  QD_SIDECAR_MASK,
} QdSidecar;

/* @path with each of the space-separated @endings for its extension, in lower and upper case. */
GStrv qd_path_replace_extension (const char *path, const char *endings);

/* The names that it can have, in the order in which GDAL looks: .tfw, .tifw, .wld. */
GStrv qd_sidecar_list_names (const char *path, QdSidecar kind);

/* The overviews, statistics and masks that @path has now, each name with its inode. */
GHashTable *qd_sidecars_list (const char *path);

/* Leaves a file that is absent or in use. */
gboolean qd_sidecar_remove (const char *path, GError **error);

/* Removes the listed files, except any that has been written since. */
gboolean qd_sidecars_remove (GHashTable *sidecars, GError **error);
