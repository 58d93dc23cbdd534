/* Reads results as laboratories write them: <0.5, ND, 0.5 U, >2400, or a number and a flag. */

#pragma once

#include "qd-table.h"

/* A value this low or lower is a no-data code, never a detection limit with a minus sign. */
#define QD_HIGHEST_SURE_CODE (-99)

typedef enum
{
  QD_MEASURED,
  QD_BELOW_LIMIT,
  QD_ABOVE_LIMIT,
} QdCensoring;

/* Reads a number or a laboratory's result, such as <0.5. That gives its limit, or NaN for none. */
QdCellKind qd_cell_read_value (const QdTable *table,
                               guint row,
                               guint column,
                               double *value,
                               QdCensoring *censoring);

/* The columns that go with a column of results; -1 for one that there is not. */
typedef struct
{
  int value, qualifier, limit;
  gboolean says_detected;       /* the qualifier is yes or no */
  gboolean has_negative_limits; /* −0.5 stands for <0.5 */
} QdResultColumns;

QdResultColumns qd_result_columns_find (const QdTable *table, guint value);

/* As qd_cell_read_value (), with what the other columns add. */
QdCellKind qd_cell_read_result (const QdTable *table,
                                guint row,
                                const QdResultColumns *columns,
                                double *value,
                                QdCensoring *censoring);
