#include "qd-costs.h"

#include "qd-file.h"
#include "qd-table.h"
#include "qd-text.h"

#define MAX_DEVICES 1000
#define MAX_TASKS 1000000
#define MAX_COSTS 10000000
#define BYTES_PER_TASK 200 /* beside its costs, in the solver and the report */
#define TASK_COLUMNS "task tasks job name id index no nr 任务 编号"

typedef struct
{
  const QdTable *table;
  guint first, n_rows; /* the rows before the first are headings */
  GArray *columns;     /* those of the devices */
} Matrix;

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

/* Text that is not an attempt at a cost, as 12 s or >60 are. */
static gboolean
is_word (const QdTable *table, guint row, guint column)
{
  const char *text = qd_table_get_text (table, row, column);
  double unused;

  return isnan (read_cell (table, row, column))
         && qd_table_get_number (table, row, column, &unused) == QD_CELL_TEXT
         && !g_ascii_isdigit (text[strspn (text, "<>~ ")]);
}

/* A title, or the devices' names. */
static gboolean
is_heading (const QdTable *table, guint row)
{
  gboolean has_word = FALSE;

  for (guint column = 0; column < qd_table_get_width (table, row); column++)
    {
      if (!isnan (read_cell (table, row, column)))
        return FALSE;
      has_word |= is_word (table, row, column);
    }
  return has_word;
}

static gboolean
is_blank (const Matrix *matrix, guint row, guint column)
{
  return *qd_table_get_text (matrix->table, row, column) == '\0';
}

/* The last heading names the columns if it reaches as far as the costs. */
static const char *
get_heading (const Matrix *matrix, guint column)
{
  const guint width = qd_table_get_width (matrix->table, matrix->first);

  return matrix->first > 0 && width > 1
                 && qd_table_get_width (matrix->table, matrix->first - 1) >= width
             ? qd_table_get_text (matrix->table, matrix->first - 1, column)
             : NULL;
}

/* Whether a column holds the tasks' names, or their numbers as pandas and R write them. */
static gboolean
names_tasks (const Matrix *matrix, guint column)
{
  const char *heading = get_heading (matrix, column);
  const gboolean lacks_one_heading = matrix->first > 0 && column == 0
                                     && qd_table_get_width (matrix->table, matrix->first) > 2
                                     && qd_table_get_width (matrix->table, matrix->first - 1) + 1
                                            == qd_table_get_width (matrix->table, matrix->first);
  guint n_names = 0, n_in_order = 0;

  if (heading != NULL
      && (*heading != '\0' ? qd_text_is_one_of (heading, TASK_COLUMNS)
                           : *get_heading (matrix, column + 1) != '\0'))
    return TRUE;
  for (guint row = matrix->first; row < matrix->n_rows; row++)
    {
      double number;

      n_names += is_word (matrix->table, row, column);
      qd_table_get_number (matrix->table, row, column, &number);
      n_in_order += number == row - matrix->first + 1;
    }
  return MAX (n_names, lacks_one_heading ? n_in_order : 0) == matrix->n_rows - matrix->first;
}

/* The columns in which the first task has a cost. */
static gboolean
list_columns (Matrix *matrix, GError **error)
{
  guint start = 0;

  while (is_blank (matrix, matrix->first, start))
    start++;
  for (guint column = start + names_tasks (matrix, start);
       column < qd_table_get_n_columns (matrix->table); column++)
    {
      const char *heading = get_heading (matrix, column);

      if (!is_blank (matrix, matrix->first, column))
        g_array_append_val (matrix->columns, column);
      else if (heading != NULL && *heading != '\0')
        return qd_fail (error, QD_ERROR_INPUT,
                        _ ("Line %u has no cost for “%s”. Write inf where a task cannot run."),
                        qd_table_get_line (matrix->table, matrix->first), heading);
    }
  return TRUE;
}

static gboolean
check_size (const Matrix *matrix, GError **error)
{
  const guint64 n_tasks = matrix->n_rows - matrix->first, n_devices = matrix->columns->len;

  if (n_tasks > MAX_TASKS || n_devices > MAX_DEVICES || n_tasks * n_devices > MAX_COSTS)
    return qd_fail (error, QD_ERROR_INPUT,
                    _ ("A matrix can have at most %s tasks, %d devices and %s costs."),
                    qd_label_count (MAX_TASKS).text, MAX_DEVICES, qd_label_count (MAX_COSTS).text);
  return qd_check_room (n_tasks * (n_devices * sizeof (double) + BYTES_PER_TASK), error);
}

static gboolean
check_shape (const Matrix *matrix, guint row, GError **error)
{
  const QdTable *table = matrix->table;
  const guint first = matrix->first;

  for (guint column = 0;
       column < MAX (qd_table_get_width (table, row), qd_table_get_width (table, first)); column++)
    if (is_blank (matrix, row, column) != is_blank (matrix, first, column))
      return qd_fail (
          error, QD_ERROR_INPUT,
          _ ("Line %u has no cost in column %u, but line %u has one. Write inf where a task cannot run."),
          qd_table_get_line (table, is_blank (matrix, row, column) ? row : first), column + 1,
          qd_table_get_line (table, is_blank (matrix, row, column) ? first : row));
  return TRUE;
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
read_task (const Matrix *matrix, guint task, QdCosts *costs, GError **error)
{
  const QdTable *table = matrix->table;
  const guint row = matrix->first + task, line = qd_table_get_line (table, row);

  for (guint device = 0; device < costs->n_devices; device++)
    {
      const guint column = g_array_index (matrix->columns, guint, device);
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
  g_autoptr (GArray) columns = g_array_new (FALSE, FALSE, sizeof (guint));
  g_autoptr (QdCosts) costs = NULL;
  Matrix matrix = { table, .columns = columns };

  if (table == NULL)
    return NULL;

  matrix.n_rows = qd_table_get_n_rows (table);
  while (matrix.first < matrix.n_rows && is_heading (table, matrix.first))
    matrix.first++;
  for (guint row = matrix.first; row < matrix.n_rows; row++)
    if (!check_shape (&matrix, row, error))
      return NULL;
  if (matrix.first < matrix.n_rows
      && (!list_columns (&matrix, error) || !check_size (&matrix, error)))
    return NULL;
  if (columns->len == 0)
    return qd_fail_null (
        error, QD_ERROR_INPUT,
        _ ("There are no costs. Give a row of seconds for each task, with a column for each device."));

  for (guint device = 0; device < columns->len; device++)
    if (!check_decimal_marks (table, g_array_index (columns, guint, device), error))
      return NULL;
  costs = qd_costs_new (matrix.n_rows - matrix.first, columns->len);
  for (guint task = 0; task < costs->n_tasks; task++)
    if (!read_task (&matrix, task, costs, error))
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
