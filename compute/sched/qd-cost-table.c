#include "qd-cost-table.h"

#include "qd-text.h"

#define MAX_HEADINGS 100
#define LEAST_MODEL_NUMBER 1000 /* as in 3090 */
#define LEAST_CERTAIN_COUNT 3   /* fewer costs may well count up by chance */
#define LEAST_CERTAIN_RISE 5    /* and fewer may well rise */

#define TASK_NOUNS "(task|job|frame|item|case|file|tile|step|row|任务|作业|帧)s?"
#define ID_NOUNS "(id|idx|index|name|label|no|nr|num|number|#|编号|序号|名称)\\.?"
#define TASK_HEADING                                                                               \
  "^(" TASK_NOUNS "([ _.-]?" ID_NOUNS "| ?[/\\\\].*)?|(.*[ _.-])?" ID_NOUNS "|unnamed: 0)$"
#define DEVICE_HEADING                                                                             \
  "[cgt]pu|cuda|opencl|openmp|dev|node|host|machine|worker|lane|处理器|显卡|\\d"
#define SECONDS "^[[(]?(s|secs?|seconds?|秒)[])]?$"
#define TIME_WITH_UNITS                                                                            \
  "^[<>~≈ ]*+(\\.?\\d[\\d.,: ]*+([mµμun]?s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|秒|毫秒|分钟)? *+){1,3}$"
#define TOTAL "^((grand )?totals?|sum|summe|gesamt|合计|总计):?$"
#define TOTAL_ROUNDING 0.01
#define FAILURES "timeout oom fail failed error crash crashed tbd"

double
qd_cost_read (const QdTable *table, guint row, guint column)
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

  return isnan (qd_cost_read (table, row, column))
         && qd_table_get_number (table, row, column, &unused) == QD_CELL_TEXT
         && !g_ascii_isdigit (text[strspn (text, "<>~ ")]);
}

static gboolean
is_blank (const QdCostTable *matrix, guint row, guint column)
{
  return *qd_table_get_text (matrix->table, row, column) == '\0';
}

static gboolean
matches (const char *text, const char *pattern)
{
  return g_regex_match_simple (pattern, text, G_REGEX_CASELESS, 0);
}

/* What people write in place of seconds: NA, 12 s, timeout. */
static gboolean
is_spoilt_cost (const QdCostTable *matrix, guint row, guint column)
{
  const char *text = qd_table_get_text (matrix->table, row, column);
  double unused;

  return *text != '\0'
         && (qd_table_get_number (matrix->table, row, column, &unused) == QD_CELL_MISSING
             || qd_text_is_one_of (text, FAILURES) || matches (text, TIME_WITH_UNITS));
}

static gboolean
heads_tasks (const QdCostTable *matrix, guint row)
{
  return matches (qd_table_get_text (matrix->table, row, matrix->corner), TASK_HEADING);
}

/* Whether a row reads 0, 1, 2 or the like, from @column to its end. */
static gboolean
counts_across (const QdCostTable *matrix, guint row, guint column, guint from)
{
  const guint width = qd_table_get_width (matrix->table, row);

  for (guint i = column; i < width; i++)
    if (qd_cost_read (matrix->table, row, i) != from + i - column)
      return FALSE;
  return column < width;
}

/* Whether a column holds rising whole numbers from @row on, none over @stride above the last. */
static gboolean
counts_down (const QdCostTable *matrix, guint row, guint column, double stride)
{
  double last = NAN;

  for (; row < matrix->n_rows; row++)
    {
      const double number = qd_cost_read (matrix->table, row, column);

      if (!isfinite (number) || number != floor (number) || number <= last
          || number > last + stride)
        return FALSE;
      last = number;
    }
  return TRUE;
}

/* Whether the numbers beside the corner are an index of devices or their models, or stand among
 * names. */
static gboolean
numbers_devices (const QdCostTable *matrix, guint row)
{
  const guint start = matrix->corner + 1;
  gboolean are_models = TRUE;

  for (guint column = start; column < qd_table_get_width (matrix->table, row); column++)
    {
      const double number = qd_cost_read (matrix->table, row, column);

      if (is_word (matrix->table, row, column) && !is_spoilt_cost (matrix, row, column))
        return TRUE;
      are_models &=
          isnan (number)
          || (isfinite (number) && number >= LEAST_MODEL_NUMBER && number == floor (number));
    }
  return are_models || counts_across (matrix, row, start, 0)
         || counts_across (matrix, row, start, 1);
}

/* A row with numbers is a task unless its corner cannot be a task's. */
static gboolean
is_numbered_heading (const QdCostTable *matrix, guint row)
{
  const guint corner = matrix->corner, last = matrix->n_rows - 1;
  const gboolean has_names = is_word (matrix->table, last, corner);

  if (matrix->names >= 0 || row == last || !numbers_devices (matrix, row))
    return FALSE;
  if (is_blank (matrix, row, corner))
    return has_names || counts_across (matrix, row, corner + 1, 0)
           || (row + 1 < last && counts_down (matrix, row + 1, corner, 1));
  return heads_tasks (matrix, row)
         || (!has_names && is_word (matrix->table, row, corner)
             && counts_across (matrix, row, corner + 1, 0));
}

/* A title, the devices' names or their units, but not a task whose costs are all spoilt. */
static gboolean
is_heading (const QdCostTable *matrix, guint row)
{
  const QdTable *table = matrix->table;
  const guint width = qd_table_get_width (table, row);
  gboolean has_word = FALSE, has_spoilt = FALSE, is_seconds = width > matrix->corner + 1;

  for (guint column = 0; column < width; column++)
    if (!isnan (qd_cost_read (table, row, column)))
      return is_numbered_heading (matrix, row);
  if (heads_tasks (matrix, row))
    return TRUE;

  for (guint column = 0; column < MIN (width, QD_MAX_COST_DEVICES); column++)
    {
      const gboolean is_spoilt = is_spoilt_cost (matrix, row, column);

      has_word |= is_word (table, row, column) && !is_spoilt;
      if (column > matrix->corner)
        {
          has_spoilt |= is_spoilt;
          is_seconds = is_seconds && matches (qd_table_get_text (table, row, column), SECONDS);
        }
    }
  if (matrix->names >= 0 && heads_tasks (matrix, matrix->names))
    return is_seconds;
  if (is_word (table, row, matrix->corner) && is_word (table, matrix->n_rows - 1, matrix->corner))
    return !has_spoilt;
  return has_word;
}

/* The last heading that reaches as far as the costs names them. R leaves out the corner. */
static void
find_headings (QdCostTable *matrix)
{
  const QdTable *table = matrix->table;
  const guint last = matrix->n_rows - 1, width = qd_table_get_width (table, last);

  while (matrix->corner + 1 < width && is_blank (matrix, last, matrix->corner))
    matrix->corner++;
  for (; matrix->first < MIN (matrix->n_rows, MAX_HEADINGS) && is_heading (matrix, matrix->first);
       matrix->first++)
    {
      const guint reach = qd_table_get_width (table, matrix->first);

      if (reach > 1 && reach + 1 >= width
          && (matrix->names < 0
              || !matches (qd_table_get_text (table, matrix->first, reach - 1), SECONDS)))
        matrix->names = matrix->first;
    }
}

static gboolean
lacks_corner (const QdCostTable *matrix)
{
  return matrix->names >= 0 && matrix->corner == 0 && !is_blank (matrix, matrix->names, 0)
         && !heads_tasks (matrix, matrix->names)
         && qd_table_get_width (matrix->table, matrix->names) + 1
                == qd_table_get_width (matrix->table, matrix->first);
}

/* Empty where there is none. */
static const char *
get_heading (const QdCostTable *matrix, guint column)
{
  const guint shift = lacks_corner (matrix);

  return matrix->names >= 0 && column >= shift
             ? qd_table_get_text (matrix->table, matrix->names, column - shift)
             : "";
}

/* Whether the first column holds the tasks' names, or their numbers as pandas and R write them. */
static gboolean
names_tasks (const QdCostTable *matrix)
{
  const guint column = matrix->corner;
  guint row = matrix->first;

  if (matrix->names >= 0 && *get_heading (matrix, column) == '\0'
      && (!lacks_corner (matrix)
          || (qd_cost_read (matrix->table, row, column) <= 1
              && counts_down (matrix, row, column, 1))))
    return TRUE;
  while (row < matrix->n_rows && is_word (matrix->table, row, column))
    row++;
  return row == matrix->n_rows;
}

/* The columns in which the first task has a cost. */
static gboolean
list_columns (QdCostTable *matrix, GError **error)
{
  for (guint column = matrix->corner; column < qd_table_get_n_columns (matrix->table)
                                      && matrix->columns->len <= QD_MAX_COST_DEVICES;
       column++)
    {
      const char *heading = get_heading (matrix, column);

      if (*heading != '\0' && matches (heading, TASK_HEADING))
        continue;
      if (is_blank (matrix, matrix->first, column))
        {
          if (*heading != '\0')
            return qd_fail (error, QD_ERROR_INPUT,
                            _ ("Line %u has no cost for “%s”. Write inf where a task cannot run."),
                            qd_table_get_line (matrix->table, matrix->first), heading);
        }
      else if (column != matrix->corner || !names_tasks (matrix))
        g_array_append_val (matrix->columns, column);
    }
  return TRUE;
}

/* The first device may be the tasks' numbers under a heading that is not known. It is in doubt if
 * its numbers rise, and it stands out from the last device by that or by its heading. */
static gboolean
check_first_column (const QdCostTable *matrix, GError **error)
{
  const guint column = g_array_index (matrix->columns, guint, 0),
              last = g_array_index (matrix->columns, guint, matrix->columns->len - 1),
              n_tasks = matrix->n_rows - matrix->first;
  const char *heading = get_heading (matrix, column);

  if (column != matrix->corner || column == last || n_tasks < 2 || *heading == '\0'
      || matches (heading, DEVICE_HEADING)
      || !counts_down (matrix, matrix->first, column, INFINITY))
    return TRUE;
  if (matches (get_heading (matrix, last), DEVICE_HEADING)
      || (n_tasks >= LEAST_CERTAIN_COUNT && counts_down (matrix, matrix->first, column, 1))
      || (n_tasks >= LEAST_CERTAIN_RISE && !counts_down (matrix, matrix->first, last, INFINITY)))
    return qd_fail (
        error, QD_ERROR_INPUT,
        _ ("The column “%s” counts up, so it could hold the tasks’ numbers or a device’s costs. Head it “task” or “device”."),
        heading);
  return TRUE;
}

/* The first task may be a heading of numbers. */
static gboolean
check_first_row (const QdCostTable *matrix, GError **error)
{
  const guint row = matrix->first;

  if (matrix->names < 0 && row + 1 < matrix->n_rows
      && (heads_tasks (matrix, row)
          || (matrix->columns->len > 1
              && counts_across (matrix, row, g_array_index (matrix->columns, guint, 0), 0))))
    return qd_fail (
        error, QD_ERROR_INPUT,
        _ ("Line %u could be a task or the devices’ names. Begin the table with names that start with a letter."),
        qd_table_get_line (matrix->table, row));
  return TRUE;
}

/* A heading that is one short of the devices does not tell which it leaves out. */
static GStrv
list_names (const QdCostTable *matrix)
{
  const gboolean is_short = lacks_corner (matrix) && g_array_index (matrix->columns, guint, 0) == 0;
  GStrv names = g_new0 (char *, matrix->columns->len + 1);

  for (guint device = 0; device < matrix->columns->len; device++)
    names[device] = g_strdelimit (
        g_strdup (is_short ? ""
                           : get_heading (matrix, g_array_index (matrix->columns, guint, device))),
        "\t\n", ' ');
  return names;
}

static gboolean
check_shape (const QdCostTable *matrix, guint row, GError **error)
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

/* A task may be called “sum” too, so the last row must really add up the last column. */
static gboolean
ends_in_total (const QdCostTable *matrix)
{
  const QdTable *table = matrix->table;
  const guint last = matrix->n_rows - 1, column = MAX (qd_table_get_width (table, last), 1) - 1;
  double sum = 0;

  if (last < 2 || !matches (qd_table_get_text (table, last, 0), TOTAL))
    return FALSE;
  for (guint row = last; row > 0 && !isnan (qd_cost_read (table, row - 1, column)); row--)
    sum +=
        isinf (qd_cost_read (table, row - 1, column)) ? 0 : qd_cost_read (table, row - 1, column);
  return fabs (qd_cost_read (table, last, column) - sum) <= TOTAL_ROUNDING * sum;
}

gboolean
qd_cost_table_lay_out (QdCostTable *matrix, GError **error)
{
  matrix->n_rows = qd_table_get_n_rows (matrix->table);
  matrix->names = -1;
  if (matrix->n_rows > 0 && ends_in_total (matrix))
    matrix->n_rows--;
  if (matrix->n_rows > 0)
    find_headings (matrix);
  for (guint row = matrix->first; row < matrix->n_rows; row++)
    if (!check_shape (matrix, row, error))
      return FALSE;
  if (matrix->first < matrix->n_rows && !list_columns (matrix, error))
    return FALSE;
  return matrix->columns->len > 0
         || qd_fail (
             error, QD_ERROR_INPUT,
             _ ("There are no costs. Give a row of seconds for each task, with a column for each device."));
}

GStrv
qd_cost_table_list_devices (const QdCostTable *matrix, GError **error)
{
  return check_first_column (matrix, error) && check_first_row (matrix, error) ? list_names (matrix)
                                                                               : NULL;
}
