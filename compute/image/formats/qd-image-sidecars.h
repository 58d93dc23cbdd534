/* Reads the sidecar files of an image, and writes those of its copy. */

#pragma once

#include "qd-image-format.h"

/* All but the mask. @sidecars starts zeroed. */
gboolean qd_sidecars_read (QdSidecars *sidecars, const char *path, GError **error);
void qd_sidecars_clear (QdSidecars *sidecars);

/* Commits the writer's file together with copies of its source's sidecars, and with new ones for
 * GeoTIFF tags that its format cannot hold. Removes the sidecars of a raster that it replaces. */
gboolean qd_sidecars_commit (const QdImageWriter *writer, GError **error);
