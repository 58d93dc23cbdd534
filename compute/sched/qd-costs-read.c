#include "qd-cost-table.h"

#include "qd-file.h"
#include "qd-text.h"

#define MAX_TASKS 1000000
#define MAX_COSTS 10000000
#define BYTES_PER_TASK 200 /* beside its costs, in the solver and the report */

static gboolean
check_size (const QdCostTable *matrix, GError **error)
{
  const guint64 n_tasks = matrix->n_rows - matrix->first, n_devices = matrix->columns->len;

  if (n_tasks > MAX_TASKS || n_devices > QD_MAX_COST_DEVICES || n_tasks * n_devices > MAX_COSTS)
    return qd_fail (
        error, QD_ERROR_INPUT, _ ("A matrix can have at most %s tasks, %d devices and %s costs."),
        qd_label_count (MAX_TASKS).text, QD_MAX_COST_DEVICES, qd_label_count (MAX_COSTS).text);
  return qd_check_room (n_tasks * (n_devices * sizeof (double) + BYTES_PER_TASK), error);
}

static gboolean
check_decimal_marks (const QdTable *table, guint column, GError **error)
{
  const int row = qd_table_find_ambiguous (table, column);

  return row < 0
         || qd_fail (
             error, QD_ERROR_INPUT,
             _ ("“%s” on line %u could have decimals or thousands. Save the table with commas between the cells, decimal points and no digit grouping."),
             qd_table_get_text (table, row, column), qd_table_get_line (table, row));
}

static gboolean
read_task (const QdCostTable *matrix, guint task, QdCosts *costs, GError **error)
{
  const QdTable *table = matrix->table;
  const guint row = matrix->first + task, line = qd_table_get_line (table, row);

  for (guint device = 0; device < costs->n_devices; device++)
    {
      const guint column = g_array_index (matrix->columns, guint, device);
      const double seconds = qd_cost_read (table, row, column);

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
parse (GBytes *bytes, const char *encoding, GStrv *devices, GError **error)
{
  g_autoptr (QdTable) table = qd_table_parse_all_rows (bytes, encoding, error);
  g_autoptr (GArray) columns = g_array_new (FALSE, FALSE, sizeof (guint));
  g_autoptr (QdCosts) costs = NULL;
  QdCostTable matrix = { table, .columns = columns };

  if (table == NULL || !qd_cost_table_lay_out (&matrix, error) || !check_size (&matrix, error))
    return NULL;

  for (guint device = 0; device < columns->len; device++)
    if (!check_decimal_marks (table, g_array_index (columns, guint, device), error))
      return NULL;
  costs = qd_costs_new (matrix.n_rows - matrix.first, columns->len);
  for (guint task = 0; task < costs->n_tasks; task++)
    if (!read_task (&matrix, task, costs, error))
      return NULL;
  *devices = qd_cost_table_list_devices (&matrix, error);
  return *devices != NULL ? g_steal_pointer (&costs) : NULL;
}

QdCosts *
qd_costs_read (const char *path, const char *encoding, GStrv *devices, GError **error)
{
  g_autoptr (GBytes) bytes = qd_file_read_at_most (path, QD_MAX_TABLE_MEGABYTES, error);
  QdCosts *costs = bytes != NULL ? parse (bytes, encoding, devices, error) : NULL;

  if (bytes != NULL && costs == NULL)
    qd_file_prefix_error (error, path);
  return costs;
}
