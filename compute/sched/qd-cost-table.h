/* Where the costs lie in a table, among titles, names and numbers of tasks and devices. */

#pragma once

#include "qd-costs.h"
#include "qd-table.h"

#define QD_MAX_COST_DEVICES 1000

typedef struct
{
  const QdTable *table;
  guint first, n_rows; /* the rows before the first are headings */
  guint corner;        /* the first column that the last task fills */
  int names;           /* the heading that names the columns, or -1 */
  GArray *columns;     /* those of the devices; it stops at one over the limit */
} QdCostTable;

/* Fills in the rest from the table, into the empty array of columns. */
gboolean qd_cost_table_lay_out (QdCostTable *matrix, GError **error);

/* Their names, empty where the table gives none. Fails if a row or a column of costs could as well
 * be a heading. */
GStrv qd_cost_table_list_devices (const QdCostTable *matrix, GError **error);

/* NaN for anything but a number or an infinity. */
double qd_cost_read (const QdTable *table, guint row, guint column);
