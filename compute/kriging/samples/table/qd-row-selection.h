/* Drops a table's totals, and the rows that the user's conditions do not pick. */

#pragma once

#include "qd-table.h"

void qd_rows_drop_summaries (QdTable *table);

/* Each of @where, which may be NULL, is COLUMN=VALUE or COLUMN=LOW..HIGH. With any, @selection
 * becomes a text such as "analyte = arsenic". */
gboolean qd_rows_select (QdTable *table, GStrv where, char **selection, GError **error);

/* The different cells of @column, in the table's order and whatever their case; at most @most.
 * They belong to the table. @rows, unless it is NULL, names the @n rows to look at. */
GPtrArray *
qd_column_list_values (const QdTable *table, guint column, const guint *rows, guint n, guint most);

/* Adds an answer for each of @values, which selects the rows that have it in @column. */
void qd_column_offer_values (const QdTable *table,
                             guint column,
                             const GPtrArray *values,
                             GError **error);
