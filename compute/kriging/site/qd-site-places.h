/* Brings the places of a site's other files into the coordinates of its samples. */

#pragma once

#include "qd-sample-reader.h"

/* A place more than this many of the samples' diagonals from them is in other coordinates. */
#define QD_SITE_FAR 2

/* Whether @box meets the samples' extent, grown by so many of its @diagonals. */
gboolean qd_site_is_near (const QdSamples *samples, const QdExtent *box, double diagonals);

/* Says why @box is not, and returns FALSE. */
gboolean qd_site_fail_to_meet (const QdSamples *samples, const QdExtent *box, GError **error);

/* @own is the system that their file names, or NULL. Fails unless they come within @diagonals of
 * the samples. If they were converted, sets @from to the name of their former system. */
gboolean qd_site_convert_places (const QdSamples *samples,
                                 const QdCrs *own,
                                 double diagonals,
                                 QdCoordinates *places,
                                 guint n,
                                 char **from,
                                 GError **error);

/* The same for the place of each row of a table, in the columns that the samples use if it has
 * them. @reader also reads the extras that it has columns for. */
QdCoordinates *qd_site_read_places (QdSampleReader *reader,
                                    const QdSamples *samples,
                                    double diagonals,
                                    char **from,
                                    GError **error);

/* The column of @table that is named as the samples' @column is, or -1. */
int qd_site_find_same_column (const QdTable *table, const QdSamples *samples, int column);
