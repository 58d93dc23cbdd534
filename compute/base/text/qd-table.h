/* Delimited text as spreadsheets and people write it. The reader finds the separator and the
 * header, and drops comments, blank rows and title rows. It also knows the header of GSLIB. */

#pragma once

#include "qd-base.h"

#define QD_MAX_TABLE_MEGABYTES 1024

typedef struct _QdTable QdTable;

typedef enum
{
  QD_CELL_NUMBER,
  QD_CELL_MISSING, /* blank, NA, NaN, inf and the like */
  QD_CELL_TEXT,
} QdCellKind;

/* @encoding is as for qd_text_decode (). A large table is split and searched on @threads. */
QdTable *qd_table_parse (GBytes *bytes, const char *encoding, int threads, GError **error);

/* For a matrix, whose first rows need not look like the rest: no row is taken for a header or a
 * title, and the widest sets the columns. */
QdTable *qd_table_parse_all_rows (GBytes *bytes, const char *encoding, GError **error);

/* The same cells, from which rows can be dropped without changing @table. That must outlive it. */
QdTable *qd_table_new_view (const QdTable *table, GError **error);

void qd_table_free (QdTable *table);

/* Overrules what the cells suggest, with '.' or ','. */
void qd_table_set_decimal_mark (QdTable *table, char mark);

/* Drops the other rows. @is_kept has an item for each. */
void qd_table_keep_rows (QdTable *table, const guint8 *is_kept);

/* Drops the rows after the first @n_rows. */
void qd_table_truncate (QdTable *table, guint n_rows);

guint qd_table_get_n_rows (const QdTable *table);
guint qd_table_get_n_columns (const QdTable *table);
int qd_table_get_threads (const QdTable *table);

/* The header's text for a column; NULL in a table with no header. */
const char *qd_table_get_name (const QdTable *table, guint column);

/* The column with this name in any case, or else this number counted from 1; -1 if there is none.
 */
int qd_table_find_column (const QdTable *table, const char *name);

/* Trimmed and unquoted; empty where the row is too short. */
const char *qd_table_get_text (const QdTable *table, guint row, guint column);

/* The cells of a row up to its last filled one. */
guint qd_table_get_width (const QdTable *table, guint row);

/* Whether a row has more filled cells than the table has columns, so that none can be trusted. */
gboolean qd_table_row_overflows (const QdTable *table, guint row);

guint qd_table_get_line (const QdTable *table, guint row);

/* Reads a cell with the decimal mark and digit grouping that its column uses. */
QdCellKind qd_table_get_number (const QdTable *table, guint row, guint column, double *value);

/* The same for a part of a cell. */
gboolean
qd_table_parse_number (const QdTable *table, guint column, const char *text, double *value);

typedef gboolean (*QdCellTest) (const QdTable *table, guint row, guint column);

/* The first row whose cell in @column passes @test, which is called on many threads; or -1. */
int qd_table_find_row (const QdTable *table, guint column, QdCellTest test);

/* Sets an item of @passes for each row. This suits a slow @test and a column with few different
 * texts, because answers are remembered. It too is called on many threads. */
void qd_table_test_texts (const QdTable *table,
                          guint column,
                          gboolean (*test) (gconstpointer data, const char *text),
                          gconstpointer data,
                          guint8 *passes);

/* The first row whose cell, such as 1,234, has a mark that may group digits or begin the decimals,
 * when nothing in the table tells which. Points count only between semicolons. -1 if there is no
 * doubt. */
int qd_table_find_ambiguous (const QdTable *table, guint column);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdTable, qd_table_free)
