#include "qd-result-cells.h"

#include "qd-column-names.h"
#include "qd-text.h"

#define DIGITS "0123456789"
#define MAX_RESULT_LENGTH 48

/* All are compared without their case, spaces and punctuation. */
#define BELOW_BEFORE "< ≤ ＜ lt lessthan nd nd< <nd bdl bdl< <dl <mdl <rl <lod <loq lod< loq<"
#define BELOW_AFTER "u uj ub ujb ul u* nd"
#define ABOVE "> ≥ ＞ gt"
#define TRACE "t tr trace spur spuren"
#define ESTIMATED "j jb * ~"
#define FLAGGED "b bj d dj jd j+ j-" /* only after a space, for 12B is a label */
#define UNDETECTED                                                                                 \
  "nd <nd bdl bld bql blq blod bloq <dl <mdl <rl <lod <loq <lor <ld <lq <bg <ng nn nondetect non-detect notdetected undetected belowdetection belowdetectionlimit belowreportinglimit 未检出"

typedef struct
{
  char text[MAX_RESULT_LENGTH];
} Mark;

static Mark
tidy_mark (const char *start, const char *end)
{
  Mark mark = { "" };

  for (char *out = mark.text; start < end && out < mark.text + MAX_RESULT_LENGTH - 1; start++)
    if (strchr (" .()[]=/:", *start) == NULL)
      *out++ = *start;
  return mark;
}

static gboolean
is_mark (Mark mark, const char *marks)
{
  return qd_text_is_one_of (mark.text, marks);
}

static QdCellKind
parse_result (const QdTable *table,
              guint column,
              const char *text,
              double *value,
              QdCensoring *censoring)
{
  const char *start = strpbrk (text, DIGITS), *last = text + strlen (text), *end = last;
  char number[MAX_RESULT_LENGTH];
  Mark before, after;

  if (last - text >= MAX_RESULT_LENGTH)
    return QD_CELL_TEXT;
  if (start == NULL)
    {
      *censoring = is_mark (tidy_mark (text, last), UNDETECTED) ? QD_BELOW_LIMIT : QD_MEASURED;
      return *censoring == QD_BELOW_LIMIT ? QD_CELL_NUMBER : QD_CELL_TEXT;
    }

  start -= start > text && strchr (".,", start[-1]) != NULL
           && (start == text + 1 || !g_ascii_isalpha (start[-2]));
  while (!g_ascii_isdigit (end[-1]))
    end--;
  before = tidy_mark (text, start);
  after = tidy_mark (end, last);
  if (is_mark (before, BELOW_BEFORE)
      && (*after.text == '\0' || is_mark (after, BELOW_AFTER " " ESTIMATED)))
    *censoring = QD_BELOW_LIMIT;
  else if (is_mark (before, ABOVE) && *after.text == '\0')
    *censoring = QD_ABOVE_LIMIT;
  else if (*before.text == '\0' && is_mark (after, BELOW_AFTER " " ESTIMATED))
    *censoring = is_mark (after, BELOW_AFTER) ? QD_BELOW_LIMIT : QD_MEASURED;
  else if (*before.text != '\0' || *end != ' ' || !is_mark (after, FLAGGED))
    return QD_CELL_TEXT;

  g_strlcpy (number, start, end - start + 1);
  return qd_table_parse_number (table, column, number, value) ? QD_CELL_NUMBER : QD_CELL_TEXT;
}

QdCellKind
qd_cell_read_value (const QdTable *table,
                    guint row,
                    guint column,
                    double *value,
                    QdCensoring *censoring)
{
  const QdCellKind kind = qd_table_get_number (table, row, column, value);

  *censoring = QD_MEASURED;
  return kind == QD_CELL_TEXT ? parse_result (table, column, qd_table_get_text (table, row, column),
                                              value, censoring)
                              : kind;
}

static QdCensoring
parse_qualifier (const char *text, gboolean says_detected)
{
  const Mark mark = tidy_mark (text, text + strlen (text));

  if (*mark.text == '\0')
    return QD_MEASURED;
  if (is_mark (mark, "< ≤ ＜ " BELOW_AFTER " " UNDETECTED)
      || (says_detected && is_mark (mark, "n no false f 0")))
    return QD_BELOW_LIMIT;
  return is_mark (mark, ABOVE) ? QD_ABOVE_LIMIT : QD_MEASURED;
}

static gboolean
has_digits (const QdTable *table, guint row, guint column)
{
  return strpbrk (qd_table_get_text (table, row, column), DIGITS) != NULL;
}

static gboolean
has_digits_beyond_yes_or_no (const QdTable *table, guint row, guint column)
{
  return has_digits (table, row, column)
         && !qd_text_is_one_of (qd_table_get_text (table, row, column), "0 1");
}

/* What the name of a column says. */
typedef struct
{
  gboolean says_detected, says_flag;
} Heading;

/* A lone U could be anything, unless the column's name says that it is a flag. */
static gboolean
is_qualifier (gconstpointer data, const char *text)
{
  const Heading *heading = data;

  return parse_qualifier (text, heading->says_detected) != QD_MEASURED
         && (heading->says_detected || heading->says_flag
             || !qd_text_is_one_of (text, BELOW_AFTER " nn gt"));
}

static gboolean
holds_qualifiers (const QdTable *table, guint column)
{
  const Heading heading = { qd_column_is_named (table, column, QD_NAME_DETECTED),
                            qd_column_is_named (table, column, QD_NAME_QUALIFIER) };
  g_autofree guint8 *are_qualifiers = NULL;

  if (qd_table_find_row (table, column,
                         heading.says_detected ? has_digits_beyond_yes_or_no : has_digits)
      >= 0)
    return FALSE;

  are_qualifiers = g_new (guint8, qd_table_get_n_rows (table));
  qd_table_test_texts (table, column, is_qualifier, &heading, are_qualifiers);
  return memchr (are_qualifiers, TRUE, qd_table_get_n_rows (table)) != NULL;
}

static gboolean
is_number (const QdTable *table, guint row, guint column)
{
  double number;

  return qd_table_get_number (table, row, column, &number) == QD_CELL_NUMBER;
}

static gboolean
holds_limits (const QdTable *table, guint column)
{
  return qd_column_is_named (table, column, QD_NAME_LIMIT)
         && !qd_column_is_named (table, column, QD_NAME_LEVEL)
         && qd_table_find_row (table, column, is_number) >= 0;
}

static gboolean
starts_with_word (const QdTable *table, guint row, guint column)
{
  return g_ascii_isalnum (*qd_table_get_text (table, row, column));
}

/* As “As_flag” is after “As”. */
static gboolean
is_named_after (const QdTable *table, guint column, guint other)
{
  const char *name = qd_table_get_name (table, column), *stem = qd_table_get_name (table, other);
  const gsize length = stem != NULL ? strcspn (stem, " _(") : 0;

  return length > 0 && column != other && g_ascii_strncasecmp (name, stem, length) == 0
         && name[length] != '\0' && !g_ascii_islower (name[length]);
}

/* Finds the column of qualifiers or limits that belongs to @value. In a table with a column for
 * each analyte, it is named after the analyte, or stands before it (signs) or after it (letters).
 * In a table with one column of results it may be anywhere. */
static int
find_companion (const QdTable *table, guint value, gboolean (*suits) (const QdTable *, guint))
{
  const gboolean is_only_result = qd_column_is_named (table, value, QD_NAME_VALUE);
  int found = -1;

  for (guint column = 0; column < qd_table_get_n_columns (table); column++)
    {
      const gboolean is_beside = column + 1 == value || column == value + 1;
      const gboolean shares_name = is_named_after (table, column, value);
      guint owner;
      double number;

      if (column == value || !(is_only_result || is_beside || shares_name)
          || !suits (table, column))
        continue;
      if (shares_name)
        return column;

      owner = qd_table_find_row (table, column, starts_with_word) >= 0 ? column - 1 : column + 1;
      if (column > 0 && is_named_after (table, column, column - 1))
        owner = column - 1;
      else if (owner >= qd_table_get_n_columns (table)
               || is_named_after (table, column, column + 1))
        owner = column + 1 < qd_table_get_n_columns (table) ? column + 1 : column - 1;
      if (found < 0
          && (is_only_result || owner == value
              || qd_table_get_number (table, 0, owner, &number) == QD_CELL_TEXT))
        found = column;
    }
  return found;
}

QdResultColumns
qd_result_columns_find (const QdTable *table, guint value)
{
  const int qualifier = find_companion (table, value, holds_qualifiers);

  return (QdResultColumns){ value, qualifier, find_companion (table, value, holds_limits),
                            qualifier >= 0
                                && qd_column_is_named (table, qualifier, QD_NAME_DETECTED) };
}

QdCellKind
qd_cell_read_result (const QdTable *table,
                     guint row,
                     const QdResultColumns *columns,
                     double *value,
                     QdCensoring *censoring)
{
  const QdCellKind kind = qd_cell_read_value (table, row, columns->value, value, censoring);

  /* Only here, because in other columns a T means true or total. */
  if (kind == QD_CELL_TEXT
      && qd_text_is_one_of (qd_table_get_text (table, row, columns->value), TRACE))
    *censoring = QD_BELOW_LIMIT;
  else if (kind == QD_CELL_TEXT)
    return kind;
  if (columns->has_negative_limits && *value < 0 && *value > QD_HIGHEST_SURE_CODE)
    {
      *censoring = QD_BELOW_LIMIT;
      *value = -*value;
    }
  if (*censoring == QD_MEASURED && columns->qualifier >= 0)
    *censoring = parse_qualifier (qd_table_get_text (table, row, columns->qualifier),
                                  columns->says_detected);
  if (*censoring != QD_BELOW_LIMIT)
    return kind;

  if (!(*value > 0) && columns->limit >= 0)
    qd_table_get_number (table, row, columns->limit, value);
  return QD_CELL_NUMBER;
}
