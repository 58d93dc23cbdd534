/* The selected rows of a text table, a GIS layer or a sheet, with their cells still as text. */

#pragma once

#include "qd-gis.h"
#include "qd-row-selection.h"

/* Generated tables say this in their first line. */
#define QD_SYNTHETIC_MARK "# Synthetic"

typedef enum
{
  QD_DECIMAL_POINT,
  QD_DECIMAL_COMMA,
} QdDecimalMark;

typedef struct
{
  char *layer, *encoding;
  int decimal; /* a QdDecimalMark, or QD_PARAM_UNSET */
  GStrv where;
  const char *layer_param; /* the setting that names the layer, if that is not "layer" */
} QdSampleTableParams;

typedef struct
{
  char *path;
  QdSampleTableParams params; /* that it was read with, which must outlive it */
  gboolean is_synthetic;
  QdGisTable *gis;    /* the layer or sheet that the cells came from, or NULL */
  QdTable *cells;     /* NULL once qd_samples_read () is done with them */
  GStrv column_names; /* numbers, in a table with no header */
  char *selection;    /* "analyte = arsenic", or NULL */
  gboolean is_view;   /* of another table, which owns all but the cells and the selection */
} QdSampleTable;

QdSampleTable *qd_sample_table_read (const char *path,
                                     const QdSampleTableParams *params,
                                     int threads,
                                     GError **error);

/* The rows of @whole that @where picks. @whole must outlive them. */
QdSampleTable *qd_sample_table_select (const QdSampleTable *whole, GStrv where, GError **error);

/* Asks for the layer if @params name none, and several suit. */
gboolean qd_sample_table_check_layer (const QdGisTable *gis,
                                      const QdSampleTableParams *params,
                                      GError **error);

void qd_sample_table_free (QdSampleTable *table);

/* The different values of @column, in the table's order. */
GStrv qd_sample_table_list_values (const QdSampleTable *table, const char *column, GError **error);

/* Whether those @values of @column are dates, depths or the like. Their rows then measure one
 * quantity, as those of analytes do not. */
gboolean qd_sample_table_has_steps (const QdSampleTable *table, const char *column, GStrv values);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdSampleTable, qd_sample_table_free)
