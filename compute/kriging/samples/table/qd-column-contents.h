/* What a table's column holds, by a sample of its cells: numbers, results, labels or a count. */

#pragma once

#include "qd-table.h"

typedef struct
{
  guint numbers;    /* limits such as <0.5 too */
  guint undetected; /* with no limit */
  guint words;
  guint quantities; /* words such as “12 mg/l” */
  gboolean has_fractions, has_non_detects;
} QdColumnContents;

QdColumnContents qd_column_survey (const QdTable *table, guint column);
gboolean qd_column_holds_numbers (const QdTable *table, guint column);
guint qd_columns_count_numeric (const QdTable *table);

/* TRUE even with much text among the results, or another column would be mapped in their place. */
gboolean qd_column_holds_results (const QdTable *table, guint column);

/* Whole numbers that rise, mostly by one. */
gboolean qd_column_counts_rows (const QdTable *table, guint column);

gboolean qd_column_is_constant (const QdTable *table, guint column);

/* Whether a column names the rows or gives their places a second time, and so measures nothing. */
gboolean qd_column_is_label (const QdTable *table, guint column);
