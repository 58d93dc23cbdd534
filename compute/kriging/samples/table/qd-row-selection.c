#include "qd-row-selection.h"

#include "qd-chunks.h"
#include "qd-column-names.h"
#include "qd-date-cells.h"
#include "qd-question.h"
#include "qd-text.h"

#define MAX_SUMMARY_ROWS 8
#define MAX_OFFERED_VALUES 500
#define MAX_LISTED_VALUES 8
#define SUMMARIES                                                                                  \
  "total totals sum subtotal mean average avg median min minimum max maximum stdev sd std count summe gesamt mittelwert moyenne promedio итого 合计 总计 平均 平均值"

typedef struct
{
  int column;
  char *text; /* case-folded */
  char *end;  /* of a range that starts at the text, or NULL */
} Condition;

/* The column that conditions are being tried on. */
typedef struct
{
  const QdTable *table;
  const GArray *conditions; /* on any column */
  int column;
  gboolean holds_times, has_month_first;
} Filter;

static void
clear_condition (gpointer data)
{
  g_free (((Condition *) data)->text);
}

/* The first @most rows with different cells among a @chunk of @rows, or of all rows for NULL. */
static GArray *
list_first_rows (const QdTable *table, guint column, const guint *rows, QdChunk chunk, guint most)
{
  g_autoptr (GHashTable) spellings = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  GArray *firsts = g_array_new (FALSE, FALSE, sizeof (guint));

  for (gsize i = chunk.first; i < chunk.end && firsts->len < most; i++)
    {
      const guint row = rows != NULL ? rows[i] : i;
      const char *text = qd_table_get_text (table, row, column);
      double number;

      if (g_hash_table_add (spellings, (gpointer) text)
          && g_hash_table_add (seen,
                               qd_table_get_number (table, row, column, &number) == QD_CELL_NUMBER
                                   ? g_strdup_printf ("%a", number + 0.0)
                                   : g_utf8_casefold (text, -1)))
        g_array_append_val (firsts, row);
    }
  return firsts;
}

/* A value that is among the first of all is also among the first of its chunk. */
GPtrArray *
qd_column_list_values (const QdTable *table, guint column, const guint *rows, guint n, guint most)
{
  const QdChunks chunks = qd_chunks_cut (n, qd_table_get_threads (table));
  g_autoptr (GArray) candidates = g_array_new (FALSE, FALSE, sizeof (guint)), firsts = NULL;
  GArray *parts[QD_MAX_CHUNKS];
  GPtrArray *values = g_ptr_array_new ();

#pragma omp parallel for num_threads(chunks.threads)
  for (guint i = 0; i < chunks.n; i++)
    parts[i] = list_first_rows (table, column, rows, qd_chunks_get (chunks, i), most);
  for (guint i = 0; i < chunks.n; i++)
    {
      g_array_append_vals (candidates, parts[i]->data, parts[i]->len);
      g_array_unref (parts[i]);
    }

  firsts = list_first_rows (table, column, (const guint *) candidates->data,
                            (QdChunk){ 0, candidates->len }, most);
  for (guint i = 0; i < firsts->len; i++)
    g_ptr_array_add (
        values, (gpointer) qd_table_get_text (table, g_array_index (firsts, guint, i), column));
  return values;
}

static char *
spell_condition (const QdTable *table, guint column, const char *value)
{
  g_autofree char *key = qd_column_get_key (table, column);

  return strchr (key, '=') == NULL ? g_strconcat (key, "=", value, NULL)
                                   : g_strdup_printf ("%u=%s", column + 1, value);
}

void
qd_column_offer_values (const QdTable *table, guint column, const GPtrArray *values, GError **error)
{
  for (guint i = 0; i < values->len; i++)
    {
      const char *value = values->pdata[i];
      g_autofree char *condition = spell_condition (table, column, value);
      g_autofree char *start = qd_cell_shorten (value);
      g_autofree char *label = g_strdup_printf (_ ("Only %s"), start);

      qd_offer (error, *value != '\0' ? label : _ ("Only the blank ones"), "where", condition,
                NULL);
    }
}

/* The first filled cell of @row, if that is a word such as “Total” or “Grand total:”. */
static const char *
find_summary_word (const QdTable *table, guint row)
{
  g_autofree char *lower = NULL;
  const char *word;
  guint column = 0;

  while (*qd_table_get_text (table, row, column) == '\0')
    column++;
  lower = g_utf8_strdown (qd_table_get_text (table, row, column), -1);
  word = g_strstrip (g_strdelimit (lower, ":.", ' '));
  word += g_str_has_prefix (word, "grand ") ? strlen ("grand ") : 0;
  return qd_text_is_one_of (word, SUMMARIES) ? qd_table_get_text (table, row, column) : NULL;
}

typedef struct
{
  const QdTable *table;
  const char *word;
} Summary;

static gboolean
starts_with_summary (gconstpointer data, gsize row)
{
  const Summary *summary = data;

  return g_str_equal (qd_table_get_text (summary->table, row, 0), summary->word);
}

/* A spreadsheet's last rows may sum up every column, the coordinates too. A word that also starts
 * an earlier row is a category. */
void
qd_rows_drop_summaries (QdTable *table)
{
  const guint n_rows = qd_table_get_n_rows (table);
  guint n = n_rows;

  for (const char *word;
       n > 1 && n_rows - n < MAX_SUMMARY_ROWS && (word = find_summary_word (table, n - 1)) != NULL;
       n--)
    if (qd_find_first (0, n - 1, qd_table_get_threads (table), starts_with_summary,
                       &(Summary){ table, word })
        < n - 1)
      break;
  qd_table_truncate (table, n);
}

static gboolean
parse_condition (const QdTable *table, const char *text, Condition *condition, GError **error)
{
  const char *sign = strchr (text, '=');
  g_autofree char *name = sign != NULL ? g_strstrip (g_strndup (text, sign - text)) : NULL;

  if (name == NULL)
    return qd_fail (error, QD_ERROR_USAGE, _ ("“%s” is not COLUMN=VALUE."), text);
  if ((condition->column = qd_column_find (table, name, error)) < 0)
    return FALSE;

  condition->text = g_strstrip (g_utf8_casefold (sign + 1, -1));
  if ((condition->end = strstr (condition->text, "..")) != NULL
      && g_ascii_isdigit (condition->end[condition->end[2] == '-' ? 3 : 2]))
    {
      *condition->end = '\0';
      condition->end += strlen ("..");
    }
  else
    condition->end = NULL;
  return TRUE;
}

/* Such as 2024, 2024-06 or 2024-06-01. */
static gboolean
is_period (const char *text)
{
  return strspn (text, G_CSET_DIGITS) == 4 && (text[4] == '\0' || text[4] == '-');
}

/* Numbers compare as numbers, and a date equals any period that it lies in. NaN for other cells
 * that differ. */
static double
compare (const Filter *filter, const char *cell, const char *wanted)
{
  const gsize length = strlen (wanted);
  g_autofree char *date = NULL;
  double number, other;
  int order;

  if (g_str_equal (cell, wanted))
    return 0;
  if (!qd_table_parse_number (filter->table, filter->column, cell, &number))
    date = is_period (wanted) ? qd_date_to_iso (cell, filter->has_month_first) : NULL;
  else if (!is_period (wanted) || !filter->holds_times
           || (date = qd_serial_day_to_iso (number)) == NULL)
    return qd_text_to_double (wanted, &other)
                   || qd_table_parse_number (filter->table, filter->column, wanted, &other)
               ? number - other
               : NAN;
  if (date == NULL)
    return NAN;

  order = strncmp (date, wanted, length);
  return order != 0 ? order : g_ascii_isdigit (date[length]);
}

static gboolean
meets (const Filter *filter, const char *cell, const Condition *condition)
{
  const double order = compare (filter, cell, condition->text);

  return condition->end == NULL ? order == 0
                                : order >= 0 && compare (filter, cell, condition->end) <= 0;
}

/* Conditions on one column are alternatives. */
static gboolean
meets_any (gconstpointer data, const char *text)
{
  const Filter *filter = data;
  g_autofree char *cell = g_utf8_casefold (text, -1);

  for (guint i = 0; i < filter->conditions->len; i++)
    {
      const Condition *condition = &g_array_index (filter->conditions, Condition, i);

      if (condition->column == filter->column && meets (filter, cell, condition))
        return TRUE;
    }
  return FALSE;
}

/* Returns whether any row is kept. */
static gboolean
apply (const Filter *filter, guint8 *is_kept)
{
  qd_table_test_texts (filter->table, filter->column, meets_any, filter, is_kept);
  return memchr (is_kept, TRUE, qd_table_get_n_rows (filter->table)) != NULL;
}

static guint
count_dates (const GPtrArray *values, gboolean has_month_first)
{
  guint count = 0;

  for (guint i = 0; i < values->len; i++)
    {
      g_autofree char *date = qd_date_to_iso (values->pdata[i], has_month_first);

      count += date != NULL;
    }
  return count;
}

/* 01/06/2024 has the day or the month first. A day above 12 among the column's @values decides.
 * Without one, it is an error if the two readings pick different rows. */
static gboolean
filter_rows (Filter *filter, const GPtrArray *values, guint8 *is_kept, GError **error)
{
  const guint n_rows = qd_table_get_n_rows (filter->table),
              n_day_first = count_dates (values, FALSE), n_month_first = count_dates (values, TRUE);
  g_autofree guint8 *is_kept_otherwise = NULL;
  gboolean keeps_any;

  filter->has_month_first = n_month_first > n_day_first;
  keeps_any = apply (filter, is_kept);
  if (n_day_first == 0 || n_day_first != n_month_first)
    return TRUE;

  filter->has_month_first = TRUE;
  is_kept_otherwise = g_new (guint8, n_rows);
  if (apply (filter, is_kept_otherwise) && keeps_any
      && memcmp (is_kept, is_kept_otherwise, n_rows) != 0)
    return qd_fail (
        error, QD_ERROR_INPUT,
        _ ("Dates such as “%s” could have the day or the month first, and that changes which rows are chosen. Name the dates as the table writes them."),
        (const char *) values->pdata[0]);
  if (!keeps_any)
    memcpy (is_kept, is_kept_otherwise, n_rows);
  return TRUE;
}

static char *
describe_selection (const QdTable *table, GStrv where, const GArray *conditions)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < conditions->len; i++)
    {
      g_autofree char *key =
          qd_column_get_key (table, g_array_index (conditions, Condition, i).column);

      g_string_append_printf (text, "%s%s = %s", i > 0 ? ", " : "", key,
                              strchr (where[i], '=') + 1);
    }
  return g_string_free (text, FALSE);
}

gboolean
qd_rows_select (QdTable *table, GStrv where, char **selection, GError **error)
{
  g_autoptr (GArray) conditions = g_array_new (FALSE, FALSE, sizeof (Condition));

  /* Steps on the table alone take up to two bytes a row. */
  if (!qd_check_room (2 * (gsize) qd_table_get_n_rows (table), error))
    return FALSE;

  g_array_set_clear_func (conditions, clear_condition);
  for (guint i = 0; where != NULL && where[i] != NULL; i++)
    {
      Condition condition;

      if (!parse_condition (table, where[i], &condition, error))
        return FALSE;
      g_array_append_val (conditions, condition);
    }

  for (guint i = 0; i < conditions->len; i++)
    {
      const int column = g_array_index (conditions, Condition, i).column;
      g_autoptr (GPtrArray) values = qd_column_list_values (
          table, column, NULL, qd_table_get_n_rows (table), MAX_OFFERED_VALUES);
      g_autofree guint8 *is_kept = g_new (guint8, qd_table_get_n_rows (table));

      if (!filter_rows (&(Filter){ table, conditions, column,
                                   qd_column_is_named (table, column, QD_NAME_TIME) },
                        values, is_kept, error))
        return FALSE;
      if (memchr (is_kept, TRUE, qd_table_get_n_rows (table)) == NULL)
        {
          g_autofree char *list = qd_cells_quote (values, MAX_LISTED_VALUES);

          return qd_fail (error, QD_ERROR_INPUT,
                          _ ("No row is left with %s. That column has values such as %s."),
                          where[i], list);
        }
      qd_table_keep_rows (table, is_kept);
    }
  if (conditions->len > 0)
    *selection = describe_selection (table, where, conditions);
  return TRUE;
}
