/* Tables of numbers as text, made on all cores and written in order. */

#pragma once

#include "qd-job.h"
#include "qd-output.h"

/* An item is a line of a table, or a cell of a grid. */
typedef struct
{
  const char *heading;
  gsize n_items;
  guint n_numbers; /* of an item, at most */

  /* Called on any thread. Puts the items at @out (see qd-digits.h), and returns their end. */
  char *(*put) (gconstpointer data, QdRange items, char *out);
  gconstpointer data;
} QdTextTable;

/* Leaves the commit to the caller. */
gboolean
qd_text_table_write (const QdTextTable *table, QdOutput *output, QdJob *job, GError **error);

/* A file of @table alone. */
gboolean
qd_text_table_save (const QdTextTable *table, const char *path, QdJob *job, GError **error);

/* Puts @numbers, each with a comma after it. */
char *qd_text_table_put_fields (char *out, const double *numbers, guint n);

/* The same for the last of a line. */
char *qd_text_table_put_line (char *out, const double *numbers, guint n);
