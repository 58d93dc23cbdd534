#include "qd-costs.h"

#include "qd-file.h"
#include "qd-table.h"
#include "qd-text.h"

/* NaN for anything but a number or an infinity. */
static double
read_cell (const QdTable *table, guint row, guint column)
{
  double seconds;

  if (qd_table_get_number (table, row, column, &seconds) == QD_CELL_NUMBER)
    return seconds + 0.0;
  return qd_text_is_one_of (qd_table_get_text (table, row, column), "inf +inf infinity +infinity ∞")
             ? INFINITY
             : NAN;
}

/* A title, or the devices' names. */
static gboolean
is_heading (const QdTable *table, guint row)
{
  gboolean has_text = FALSE;

  for (guint column = 0; column < qd_table_get_n_columns (table); column++)
    {
      double unused;

      if (!isnan (read_cell (table, row, column)))
        return FALSE;
      has_text |= qd_table_get_number (table, row, column, &unused) == QD_CELL_TEXT
                  && !g_ascii_isdigit (*qd_table_get_text (table, row, column));
    }
  return has_text;
}

/* The columns in which the first task has a cost. */
static GArray *
list_columns (const QdTable *table, guint row)
{
  GArray *columns = g_array_new (FALSE, FALSE, sizeof (guint));

  for (guint column = 0; column < qd_table_get_n_columns (table); column++)
    if (*qd_table_get_text (table, row, column) != '\0')
      g_array_append_val (columns, column);
  return columns;
}

static gboolean
check_shape (const QdTable *table, guint row, guint first, GError **error)
{
  for (guint column = 0; column < qd_table_get_n_columns (table); column++)
    {
      const gboolean is_blank = *qd_table_get_text (table, row, column) == '\0';

      if (is_blank != (*qd_table_get_text (table, first, column) == '\0'))
        return qd_fail (
            error, QD_ERROR_INPUT,
            _ ("Line %u has no cost in column %u, but line %u has one. Write inf where a task cannot run."),
            qd_table_get_line (table, is_blank ? row : first), column + 1,
            qd_table_get_line (table, is_blank ? first : row));
    }
  return TRUE;
}

static gboolean
read_task (QdCosts *costs,
           guint task,
           const QdTable *table,
           guint row,
           const GArray *columns,
           GError **error)
{
  const guint line = qd_table_get_line (table, row);

  for (guint device = 0; device < costs->n_devices; device++)
    {
      const guint column = g_array_index (columns, guint, device);
      const double seconds = read_cell (table, row, column);

      if (!(seconds >= 0 && (seconds <= QD_MAX_COST || isinf (seconds))))
        return qd_fail (
            error, QD_ERROR_INPUT,
            _ ("Line %u, column %u: “%s” is not a time. Give seconds, or inf where the task cannot run."),
            line, column + 1, qd_table_get_text (table, row, column));
      qd_costs_set (costs, task, device, seconds);
    }
  return isfinite (qd_costs_get_least (costs, task))
         || qd_fail (error, QD_ERROR_INPUT,
                     _ ("Task %u, on line %u, can run on no device: all its costs are inf."), task,
                     line);
}

static QdCosts *
parse (GBytes *bytes, GError **error)
{
  g_autoptr (QdTable) table = qd_table_parse_all_rows (bytes, error);
  g_autoptr (QdCosts) costs = NULL;
  g_autoptr (GArray) columns = NULL;
  guint first = 0, n_rows;

  if (table == NULL)
    return NULL;

  n_rows = qd_table_get_n_rows (table);
  while (first < n_rows && is_heading (table, first))
    first++;
  if (first == n_rows)
    return qd_fail_null (
        error, QD_ERROR_INPUT,
        _ ("There are no costs. Give a row of seconds for each task, with a column for each device."));

  for (guint row = first; row < n_rows; row++)
    if (!check_shape (table, row, first, error))
      return NULL;

  columns = list_columns (table, first);
  costs = qd_costs_new (n_rows - first, columns->len);
  for (guint task = 0; task < costs->n_tasks; task++)
    if (!read_task (costs, task, table, first + task, columns, error))
      return NULL;
  return g_steal_pointer (&costs);
}

QdCosts *
qd_costs_read (const char *path, GError **error)
{
  g_autoptr (GBytes) bytes = qd_file_read (path, error);
  QdCosts *costs = bytes != NULL ? parse (bytes, error) : NULL;

  if (bytes != NULL && costs == NULL)
    qd_file_prefix_error (error, path);
  return costs;
}
