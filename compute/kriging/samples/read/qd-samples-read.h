/* Turns the rows of a table into samples. */

#pragma once

#include "qd-sample-params.h"
#include "qd-sample-table.h"
#include "qd-samples.h"

/* Frees the table's cells as soon as it has the samples' rows, to make room for their index. After
 * QD_ERROR_INPUT they are still there. Drift that only a raster has is left NULL or NaN. */
QdSamples *
qd_samples_read (QdSampleTable *table, const QdSampleParams *params, QdJob *job, GError **error);

/* Lists @path among the files of @samples, with the other parts of a Shapefile. */
void qd_samples_add_file (QdSamples *samples, const char *path);
