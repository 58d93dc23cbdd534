/* What the name of a table's column says about it, and how messages name columns and cells. */

#pragma once

#include "qd-table.h"

/* A column is classified by about this many of its rows. */
#define QD_SAMPLED_ROWS 200

/* A name can be of several kinds. */
typedef enum
{
  QD_NAME_X,
  QD_NAME_Y,
  QD_NAME_LONGITUDE,
  QD_NAME_LATITUDE,
  QD_NAME_EASTING,
  QD_NAME_NORTHING,
  QD_NAME_Z,
  QD_NAME_LENGTH_UNIT,
  QD_NAME_VALUE,
  QD_NAME_LABEL,
  QD_NAME_STATION,
  QD_NAME_HOLE,
  QD_NAME_TIME,
  QD_NAME_LEVEL,  /* a depth or a height */
  QD_NAME_GROUND, /* the height of the ground */
  QD_NAME_DEPTH,
  QD_NAME_DOWNWARDS, /* other words for a depth, which only mean that in a column of z */
  QD_NAME_DEVIATION,
  QD_NAME_SQUARE,
  QD_NAME_IDENTIFIER, /* a label that names one row */
  QD_NAME_AMOUNT,     /* a unit that makes a period a rate, as in “mm per day” */
  QD_NAME_ANALYTE,
  QD_NAME_UNIT,
  QD_NAME_QUALIFIER,
  QD_NAME_DETECTED,
  QD_NAME_LIMIT,
  QD_NAME_SIDE_MEASURE, /* often goes with another measurement, as the pH does */
  QD_NAME_QUALITY,      /* of a measurement, such as its error */
} QdNameKind;

/* Whether any word of the column's name is of @kind; whether the first is; and whether each is of
 * one of @kinds, which has a bit for each. */
gboolean qd_column_is_named (const QdTable *table, guint column, QdNameKind kind);
gboolean qd_column_is_first_named (const QdTable *table, guint column, QdNameKind kind);
gboolean qd_column_is_wholly_named (const QdTable *table, guint column, guint kinds);

static inline gboolean
qd_column_counts_downwards (const QdTable *table, guint column)
{
  return qd_column_is_named (table, column, QD_NAME_DEPTH)
         || qd_column_is_named (table, column, QD_NAME_DOWNWARDS);
}

/* Its name, or else its number: what an option takes. */
char *qd_column_get_key (const QdTable *table, guint column);

/* The start of @text, short enough for a message. */
char *qd_cell_shorten (const char *text);

/* As qd_table_find_column (), with an error that lists the columns. */
int qd_column_find (const QdTable *table, const char *name, GError **error);

/* The first @most of @texts, shortened and in quotation marks, for a message. */
char *qd_cells_quote (const GPtrArray *texts, guint most);
