/* Reads a cost matrix: a row for each task and a column for each device, with an optional header
 * and optional columns of labels. docs/scheduling.md states the format. */

#include "qd-costs.h"

#include "qd-file.h"
#include "qd-table.h"
#include "qd-text.h"

#define MAX_TASKS 1000000
#define MAX_DEVICES 1000
#define MAX_COSTS 10000000
#define BYTES_PER_TASK 200 /* beside its costs, in the solver and the report */

/* Fewer costs than this may well count up by one, or rise, by chance. */
#define MIN_COUNTING_TASKS 3
#define MIN_RISING_TASKS 5

#define TOTAL_TOLERANCE 0.01

/* Where the costs lie in the table. */
typedef struct
{
  const QdTable *table;
  gboolean has_header; /* in the row before the first */
  guint first, end;    /* the rows of the tasks */
  GArray *columns;     /* those of the devices */
} Layout;

/* NaN for anything but a number or an infinity. */
static double
read_cost (const QdTable *table, guint row, guint column)
{
  double seconds;

  if (qd_table_get_number (table, row, column, &seconds) == QD_CELL_NUMBER)
    return seconds + 0.0;
  return qd_text_is_one_of (qd_table_get_text (table, row, column), "inf +inf infinity +infinity ∞")
             ? INFINITY
             : NAN;
}

/* A name starts with a letter, and is neither inf nor a mark for a missing value, such as NA. */
static gboolean
is_name (const QdTable *table, guint row, guint column)
{
  double unused;

  return g_unichar_isalpha (g_utf8_get_char (qd_table_get_text (table, row, column)))
         && qd_table_get_number (table, row, column, &unused) == QD_CELL_TEXT
         && isnan (read_cost (table, row, column));
}

static gboolean
starts_with (const char *heading, const char *word)
{
  return g_ascii_strncasecmp (heading, word, strlen (word)) == 0;
}

static gboolean
is_label_heading (const char *heading)
{
  const char *ending = strrchr (heading, '_');

  return qd_text_is_one_of (heading, "task job frame id")
         || (ending != NULL && qd_text_is_one_of (ending, "_id"));
}

/* Whether a row reads 0, 1, 2 and so on from @column to its end, as pandas names columns. */
static gboolean
counts_from_zero (const QdTable *table, guint row, guint column)
{
  const guint width = qd_table_get_width (table, row);

  for (guint i = column; i < width; i++)
    if (read_cost (table, row, i) != i - column)
      return FALSE;
  return TRUE;
}

static gboolean
is_header (const QdTable *table, guint row)
{
  const char *corner = qd_table_get_text (table, row, 0);

  if (is_label_heading (corner) || (*corner == '\0' && counts_from_zero (table, row, 1)))
    return TRUE;
  for (guint column = 0; column < qd_table_get_width (table, row); column++)
    if (*qd_table_get_text (table, row, column) != '\0' && !is_name (table, row, column))
      return FALSE;
  return TRUE;
}

/* A task may be called “sum” too, so the row must really add up the last column. */
static gboolean
ends_in_total (const Layout *layout)
{
  const QdTable *table = layout->table;
  const guint last = layout->end - 1, column = qd_table_get_width (table, last) - 1;
  double sum = 0;

  if (last < layout->first + 2
      || !qd_text_is_one_of (qd_table_get_text (table, last, 0), "total totals sum 合计 总计"))
    return FALSE;
  for (guint row = layout->first; row < last; row++)
    sum += isinf (read_cost (table, row, column)) ? 0 : read_cost (table, row, column);
  return fabs (read_cost (table, last, column) - sum) <= TOTAL_TOLERANCE * sum;
}

static void
find_rows (Layout *layout)
{
  const QdTable *table = layout->table;

  layout->end = qd_table_get_n_rows (table);
  /* A title is one cell above a wider table. */
  while (qd_table_get_width (table, layout->first) == 1 && qd_table_get_n_columns (table) > 1
         && is_name (table, layout->first, 0))
    layout->first++;
  layout->has_header = is_header (table, layout->first);
  layout->first += layout->has_header;
  layout->end -= ends_in_total (layout);
}

/* Empty where there is none. */
static const char *
get_heading (const Layout *layout, guint column)
{
  return layout->has_header ? qd_table_get_text (layout->table, layout->first - 1, column) : "";
}

static gboolean
is_empty (const QdTable *table, guint row, guint column)
{
  return *qd_table_get_text (table, row, column) == '\0';
}

static gboolean
all_tasks (const Layout *layout, guint column, gboolean (*test) (const QdTable *, guint, guint))
{
  for (guint row = layout->first; row < layout->end; row++)
    if (!test (layout->table, row, column))
      return FALSE;
  return TRUE;
}

static gboolean
find_columns (Layout *layout, GError **error)
{
  for (guint column = 0; column < qd_table_get_n_columns (layout->table); column++)
    {
      const char *heading = get_heading (layout, column);
      const gboolean lacks_heading = layout->has_header && *heading == '\0';

      if (is_label_heading (heading) || (*heading == '\0' && all_tasks (layout, column, is_empty))
          || (column == 0
              && (lacks_heading || starts_with (heading, "task") || starts_with (heading, "job")
                  || all_tasks (layout, column, is_name))))
        continue;
      if (lacks_heading)
        return qd_fail (
            error, QD_ERROR_INPUT,
            _ ("Column %u has no name in the header on line %u. Name every device, and head a column of labels “task”."),
            column + 1, qd_table_get_line (layout->table, layout->first - 1));
      g_array_append_val (layout->columns, column);
    }
  return TRUE;
}

static gboolean
check_size (const Layout *layout, GError **error)
{
  const guint64 n_tasks = layout->end - layout->first, n_devices = layout->columns->len;

  if (n_tasks == 0 || n_devices == 0)
    return qd_fail (
        error, QD_ERROR_INPUT,
        _ ("There are no costs. Give a row of seconds for each task, with a column for each device."));
  if (n_tasks > MAX_TASKS || n_devices > MAX_DEVICES || n_tasks * n_devices > MAX_COSTS)
    return qd_fail (error, QD_ERROR_INPUT,
                    _ ("A matrix can have at most %s tasks, %d devices and %s costs."),
                    qd_label_count (MAX_TASKS).text, MAX_DEVICES, qd_label_count (MAX_COSTS).text);
  return qd_check_room (n_tasks * (n_devices * sizeof (double) + BYTES_PER_TASK), error);
}

static gboolean
is_whole (const QdTable *table, guint row, guint column)
{
  return fmod (read_cost (table, row, column), 1) == 0;
}

static gboolean
rises (const Layout *layout, guint column, double largest_step)
{
  for (guint row = layout->first + 1; row < layout->end; row++)
    {
      const double step =
          read_cost (layout->table, row, column) - read_cost (layout->table, row - 1, column);

      if (!(step > 0 && step <= largest_step))
        return FALSE;
    }
  return TRUE;
}

static gboolean
names_device (const char *heading)
{
  return starts_with (heading, "cpu") || starts_with (heading, "gpu")
         || starts_with (heading, "dev") || strpbrk (heading, "0123456789") != NULL;
}

static gboolean
may_number_tasks (const Layout *layout)
{
  const guint n_tasks = layout->end - layout->first;
  const guint last = g_array_index (layout->columns, guint, layout->columns->len - 1);

  return !names_device (get_heading (layout, 0)) && all_tasks (layout, 0, is_whole)
         && (names_device (get_heading (layout, last))
             || (n_tasks >= MIN_COUNTING_TASKS && rises (layout, 0, 1))
             || (n_tasks >= MIN_RISING_TASKS && rises (layout, 0, INFINITY)
                 && !rises (layout, last, INFINITY)));
}

/* Refuses costs that are more likely the numbers of the devices or of the tasks. */
static gboolean
check_not_numbering (const Layout *layout, GError **error)
{
  if (layout->columns->len < 2 || g_array_index (layout->columns, guint, 0) != 0)
    return TRUE;
  if (!layout->has_header && layout->end - layout->first > 1
      && counts_from_zero (layout->table, layout->first, 0))
    return qd_fail (
        error, QD_ERROR_INPUT,
        _ ("Line %u could be a task or the devices’ names. Begin the table with names that start with a letter."),
        qd_table_get_line (layout->table, layout->first));
  if (layout->has_header && may_number_tasks (layout))
    return qd_fail (
        error, QD_ERROR_INPUT,
        _ ("The column “%s” could hold the tasks’ numbers or a device’s costs. Head it “task” or “device”."),
        get_heading (layout, 0));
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
read_task (const Layout *layout, guint task, QdCosts *costs, GError **error)
{
  const QdTable *table = layout->table;
  const guint row = layout->first + task, line = qd_table_get_line (table, row);

  for (guint device = 0; device < costs->n_devices; device++)
    {
      const guint column = g_array_index (layout->columns, guint, device);
      const double seconds = read_cost (table, row, column);

      if (is_empty (table, row, column))
        return qd_fail (error, QD_ERROR_INPUT,
                        _ ("Line %u has no cost in column %u. Write inf where a task cannot run."),
                        line, column + 1);
      if (!(seconds >= 0 && (seconds <= QD_MAX_COST || isinf (seconds))))
        return qd_fail (
            error, QD_ERROR_INPUT,
            task > 0
                ? _ (
                    "Line %u, column %u: “%s” is not a time. Give seconds, or inf where the task cannot run.")
                : _ (
                    "Line %u, column %u: “%s” is not a time. Give seconds or inf. A table may have one header row, and labels in a column headed “task”."),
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
  Layout layout = { table, .columns = columns };

  if (table == NULL)
    return NULL;
  find_rows (&layout);
  if (!find_columns (&layout, error) || !check_size (&layout, error)
      || !check_not_numbering (&layout, error))
    return NULL;

  for (guint device = 0; device < columns->len; device++)
    if (!check_decimal_marks (table, g_array_index (columns, guint, device), error))
      return NULL;
  costs = qd_costs_new (layout.end - layout.first, columns->len);
  for (guint task = 0; task < costs->n_tasks; task++)
    if (!read_task (&layout, task, costs, error))
      return NULL;

  *devices = g_new0 (char *, columns->len + 1);
  for (guint device = 0; device < columns->len; device++)
    (*devices)[device] = g_strdelimit (
        g_strdup (get_heading (&layout, g_array_index (columns, guint, device))), "\t\n", ' ');
  return g_steal_pointer (&costs);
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
