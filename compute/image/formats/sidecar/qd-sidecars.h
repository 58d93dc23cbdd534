/* The files that a GIS keeps beside a raster: its world file and .prj, a satellite's RPCs, and
 * GDAL's .aux.xml and .msk. */

#pragma once

#include "qd-image-formats.h"

/* Those that there are. */
QdCompanions *qd_companions_read (const char *path, QdJob *job, GError **error);
void qd_companions_free (QdCompanions *companions);

/* Whether they say where the raster lies. */
gboolean qd_companions_give_place (const QdCompanions *companions);

/* Gives a plane that has just been read their mask and no-data value. */
gboolean qd_companions_apply (const QdCompanions *companions, QdPixels *pixels, GError **error);

/* Commits the file together with copies of its stack's companions, and with new ones for a
 * GeoTIFF's tags that its format cannot hold. The world file of a raster that is replaced goes with
 * it. */
gboolean qd_companions_commit (const QdImageWriter *writer, GError **error);
