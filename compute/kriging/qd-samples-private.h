#pragma once

#include "qd-angle.h"
#include "qd-samples.h"
#include "qd-table.h"

/* A column is judged by about this many of its rows. */
#define QD_SAMPLED_ROWS 200

typedef enum
{
  QD_PLACE_OTHER,
  QD_PLACE_LONGITUDES, /* angles east or west */
  QD_PLACE_LATITUDES,
  QD_PLACE_POINTS, /* WKT */
  QD_N_PLACE_FORMS
} QdPlaceForm;

QdSamples *qd_samples_new_empty (void);

/* Reads x or y from a number, a WKT point or an angle. @angle tells which kind, if the last. */
QdCellKind qd_samples_get_coordinate (const QdTable *table,
                                      guint row,
                                      guint column,
                                      QdRole role,
                                      double *value,
                                      QdAngleKind *angle);

/* What most cells of @column hold. */
QdPlaceForm qd_samples_get_place_form (const QdTable *table, guint column);

/* Whether the column after @x holds E or W, and the one after @y holds N or S. */
gboolean qd_samples_have_hemisphere_columns (const QdTable *table, int x, int y);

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
