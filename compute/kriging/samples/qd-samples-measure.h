/* Makes samples from rows of numbers, and measures their extent, values and spacing. */

#pragma once

#include "qd-samples.h"

/* No two of the @n rows may be at the same place. @extras is NULL, or has for each QdExtraColumn
 * NULL or a number for each row. */
QdSamples *qd_samples_new (const QdSampleRow *rows,
                           double *const *extras,
                           guint n,
                           gboolean lonlat,
                           QdJob *job,
                           GError **error);
