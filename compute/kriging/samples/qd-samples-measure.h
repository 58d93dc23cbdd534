/* Makes samples from rows of numbers, and measures their extent, values and spacing. */

#pragma once

#include "qd-samples.h"

/* No two of the @n rows may be at the same place. */
QdSamples *
qd_samples_new (const QdSampleRow *rows, guint n, gboolean lonlat, QdJob *job, GError **error);
