/* Brings the places of a site's other files into the coordinates of its samples. */

#pragma once

#include "qd-sample-reader.h"

typedef enum
{
  QD_SITE_BOUNDARY,
  QD_SITE_POINTS,
  QD_SITE_RASTER,
} QdSiteFile;

/* Fails, with the likely cause, unless @box meets the samples' extent. */
gboolean qd_site_check_overlap (const QdSamples *samples,
                                QdSiteFile file,
                                const QdExtent *box,
                                GError **error);

/* @own is the system that the file names, or NULL. Adds a conversion to the record of @samples, and
 * fails if the places end up far from them. */
gboolean qd_site_convert_places (QdSamples *samples,
                                 QdSiteFile file,
                                 const QdCrs *own,
                                 QdCoordinates *places,
                                 guint n,
                                 GError **error);

/* The same for the place of each row of a table, in the columns that the samples use if it has
 * them. @reader also reads the extras that it has columns for. */
QdCoordinates *
qd_site_read_places (QdSamples *samples, QdSiteFile file, QdSampleReader *reader, GError **error);

/* The column of @table that is named as the samples' @column is, or -1. */
int qd_site_find_same_column (const QdTable *table, const QdSamples *samples, int column);
