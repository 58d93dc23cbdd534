#pragma once

#include "qd-samples.h"
#include "qd-table.h"

QdSamples *qd_samples_new_empty (void);

guint qd_samples_count_numeric_columns (const QdTable *table);

/* Takes the columns that @params name and guesses the others. */
gboolean qd_samples_choose_columns (const QdTable *table,
                                    const QdKrigingParams *params,
                                    const QdCrs *crs,
                                    int columns[QD_N_ROLES],
                                    QdJob *job,
                                    GError **error);

/* Whether @rows are in degrees, to judge by the columns' names and then by the numbers. */
gboolean qd_samples_look_geographic (const QdTable *table,
                                     const int columns[QD_N_ROLES],
                                     const double (*rows)[QD_N_ROLES],
                                     guint n);

/* Sets the extent, the bulk, the hull, the statistics of the values and the gaps. */
gboolean qd_samples_measure (QdSamples *samples, QdJob *job, GError **error);

GArray *qd_samples_find_hull (const QdSamples *samples);
