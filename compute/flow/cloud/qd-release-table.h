/* Reads the places of a release from a table, a spreadsheet or a GIS file. */

#pragma once

#include "qd-job.h"
#include "qd-sphere.h"

typedef struct
{
  QdLonLat given; /* in degrees, or in metres on a flat grid */
  char *name;     /* may be NULL */
  guint line;     /* of its table, or 0 */
} QdReleasePoint;

/* Appends to an array of QdReleasePoint. @time gets the date of the rows, if they have one. Fails
 * if they have several. */
gboolean qd_release_table_read (const char *path,
                                const char *encoding,
                                gboolean is_flat,
                                GArray *points,
                                char **time,
                                QdJob *job,
                                GError **error);
