/* Splits delimited text into rows and cells, in place and on many threads. */

#pragma once

#include "qd-base.h"

#define QD_MAX_TABLE_COLUMNS 16384
#define QD_SPREADSHEET_ERRORS "#n/a #div/0! #value! #ref! #name? #num! #null! #nv #wert! #zahl!"

typedef struct
{
  guint first_cell, n_cells, line;
} QdTableRow;

/* Comments, blank rows and empty cells at a row's end are left out. */
typedef struct
{
  char *text;
  guint32 *starts; /* of the cells in the text, where each is trimmed, unquoted and ends in NUL */
  QdTableRow *rows;
  guint n_rows;
  QdTableRow comment;    /* the last above the rows, which may be their header; or all zeros */
  guint n_quoted_starts; /* rows whose first cell is quoted */
  guint too_wide_line;   /* where splitting stopped, or 0 */
} QdTableCells;

/* Fills in @cells from their text, which has @length bytes and LF line ends. A limit of @max_rows
 * holds only on one thread. */
gboolean qd_table_cells_split (QdTableCells *cells,
                               gsize length,
                               char separator,
                               guint max_rows,
                               int threads,
                               GError **error);

void qd_table_cells_clear (QdTableCells *cells);
