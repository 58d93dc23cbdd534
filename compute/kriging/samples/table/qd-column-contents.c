#include "qd-column-contents.h"

#include "qd-column-names.h"
#include "qd-result-cells.h"
#include "qd-text.h"

#define NEEDED_COLUMNS 3 /* x, y and a value */

static gboolean
is_quantity (const char *text)
{
  const char *unit = text + strspn (text, "<>-0123456789., ");

  return unit > text
         && (*unit == '%' || g_str_has_prefix (unit, "pp")
             || (*unit != '/' && strchr (unit, '/') != NULL));
}

static gboolean
is_present (const QdTable *table, guint row, guint column)
{
  double number;

  return *qd_table_get_text (table, row, column) != '\0'
         && qd_table_get_number (table, row, column, &number) != QD_CELL_MISSING;
}

QdColumnContents
qd_column_survey (const QdTable *table, guint column)
{
  const guint n_rows = qd_table_get_n_rows (table), step = n_rows / QD_SAMPLED_ROWS + 1;
  const int first = qd_table_find_row (table, column, is_present);
  QdColumnContents contents = { 0 };

  for (guint row = first < 0 ? n_rows : first / step * step; row < n_rows; row += step)
    {
      QdCensoring censoring;
      double number;
      QdCellKind kind = qd_cell_read_value (table, row, column, &number, &censoring);

      /* A sparse column may have nothing in the rows that happen to be looked at. */
      for (guint next = row + 1; kind == QD_CELL_MISSING && contents.numbers + contents.words == 0
                                 && next < MIN (row + step, n_rows);
           next++)
        kind = qd_cell_read_value (table, next, column, &number, &censoring);

      contents.words += kind == QD_CELL_TEXT;
      contents.quantities +=
          kind == QD_CELL_TEXT && is_quantity (qd_table_get_text (table, row, column));
      contents.has_non_detects |= censoring == QD_BELOW_LIMIT;
      contents.numbers += kind == QD_CELL_NUMBER && !isnan (number);
      contents.undetected += kind == QD_CELL_NUMBER && isnan (number);
      contents.has_fractions |= kind == QD_CELL_NUMBER && number > floor (number);
    }
  return contents;
}

gboolean
qd_column_holds_numbers (const QdTable *table, guint column)
{
  const QdColumnContents contents = qd_column_survey (table, column);

  return contents.numbers > contents.words;
}

gboolean
qd_column_holds_results (const QdTable *table, guint column)
{
  const QdColumnContents contents = qd_column_survey (table, column);

  if (contents.numbers + contents.quantities == 0)
    return contents.undetected > contents.words && qd_table_get_name (table, column) != NULL
           && contents.undetected * 2 > MIN (qd_table_get_n_rows (table), QD_SAMPLED_ROWS)
           && !qd_column_is_named (table, column, QD_NAME_QUALIFIER);
  return 5 * (contents.numbers + contents.undetected + contents.quantities) > contents.words;
}

guint
qd_columns_count_numeric (const QdTable *table)
{
  guint count = 0;

  for (guint column = 0; column < qd_table_get_n_columns (table); column++)
    count += qd_column_holds_numbers (table, column);
  return count;
}

gboolean
qd_column_counts_rows (const QdTable *table, guint column)
{
  const guint n = MIN (qd_table_get_n_rows (table), QD_SAMPLED_ROWS);
  double number, last = -INFINITY;
  guint steps = 0;

  for (guint row = 0; row < n; row++, last = number)
    {
      if (qd_table_get_number (table, row, column, &number) != QD_CELL_NUMBER
          || number != floor (number) || number <= last)
        return FALSE;
      steps += number == last + 1;
    }
  return 2 * steps > n;
}

static gboolean
differs_from_first (const QdTable *table, guint row, guint column)
{
  return !g_str_equal (qd_table_get_text (table, row, column),
                       qd_table_get_text (table, 0, column));
}

gboolean
qd_column_is_constant (const QdTable *table, guint column)
{
  return qd_table_find_row (table, column, differs_from_first) < 0;
}

gboolean
qd_column_is_label (const QdTable *table, guint column)
{
  const char *name = qd_table_get_name (table, column);

  if (column == 0 && qd_column_counts_rows (table, column)
      && qd_columns_count_numeric (table) > NEEDED_COLUMNS)
    return TRUE;
  if (name == NULL)
    return FALSE;
  if (*name == '\0' || qd_text_is_one_of (name, "x y date year time")
      || g_str_has_prefix (name, "Unnamed"))
    return TRUE;
  for (QdNameKind kind = QD_NAME_LONGITUDE; kind <= QD_NAME_NORTHING; kind++)
    if (qd_column_is_named (table, column, kind))
      return TRUE;
  /* NO is nitric oxide, unless it numbers the rows. */
  if (qd_column_is_named (table, column, QD_NAME_AMOUNT)
      || (g_str_equal (name, "NO") && !qd_column_counts_rows (table, column)))
    return FALSE;
  /* A “vegetation index” or a “travel time” has fractions. */
  for (QdNameKind kind = QD_NAME_LABEL; kind <= QD_NAME_TIME; kind++)
    if (qd_column_is_named (table, column, kind))
      return !qd_column_survey (table, column).has_fractions;
  return FALSE;
}
