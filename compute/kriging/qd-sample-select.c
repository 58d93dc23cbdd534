/* Which rows of a table count: not its totals, and only those that the user's conditions pick. */

#include "qd-samples-private.h"
#include "qd-text.h"

#define MAX_SUMMARY_ROWS 8
#define MAX_OFFERED_VALUES 500
#define SUMMARIES                                                                                  \
  "total totals sum subtotal mean average avg median min minimum max maximum stdev sd std count summe gesamt mittelwert moyenne promedio итого 合计 总计 平均 平均值"

typedef struct
{
  int column;
  char *text; /* without its case */
  char *end;  /* of a range that starts at the text, or NULL */
} Condition;

static void
clear_condition (gpointer data)
{
  g_free (((Condition *) data)->text);
}

GPtrArray *
qd_column_list_values (const QdTable *table, guint column, const guint *rows, guint n, guint most)
{
  g_autoptr (GHashTable) spellings = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  GPtrArray *values = g_ptr_array_new ();

  for (guint i = 0; i < n && values->len < most; i++)
    {
      const guint row = rows != NULL ? rows[i] : i;
      const char *text = qd_table_get_text (table, row, column);
      double number;

      if (g_hash_table_add (spellings, (gpointer) text)
          && g_hash_table_add (seen,
                               qd_table_get_number (table, row, column, &number) == QD_CELL_NUMBER
                                   ? g_strdup_printf ("%a", number + 0.0)
                                   : g_utf8_casefold (text, -1)))
        g_ptr_array_add (values, (gpointer) text);
    }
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

/* A spreadsheet's last rows may sum up every column, the coordinates too. A word that also starts
 * an earlier row is a category. */
static guint
count_data_rows (const QdTable *table)
{
  const guint n_rows = qd_table_get_n_rows (table);
  guint n = n_rows;

  for (const char *word;
       n > 1 && n_rows - n < MAX_SUMMARY_ROWS && (word = find_summary_word (table, n - 1)) != NULL;
       n--)
    for (guint row = 0; row + 1 < n; row++)
      if (g_str_equal (qd_table_get_text (table, row, 0), word))
        return n;
  return n;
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

static gboolean
is_iso_date (const char *text)
{
  return strspn (text, "0123456789") == 4 && (text[4] == '-' || text[4] == '/');
}

/* Numbers compare as numbers. A date such as 2024-06-01 equals 2024-06 and 2024 too. NaN for other
 * cells that differ. */
static double
compare (const QdTable *table, const char *cell, const char *wanted)
{
  const gsize length = strlen (wanted);
  double number, other;

  if (g_str_equal (cell, wanted))
    return 0;
  if (qd_table_parse_number (table, cell, &number)
      && (qd_text_to_double (wanted, &other) || qd_table_parse_number (table, wanted, &other)))
    return number - other;
  if (!is_iso_date (cell) || length < 4)
    return NAN;
  return strncmp (cell, wanted, length) != 0 ? strncmp (cell, wanted, length)
                                             : g_ascii_isdigit (cell[length]);
}

static gboolean
meets (const QdTable *table, guint row, const Condition *condition)
{
  g_autofree char *cell = g_utf8_casefold (qd_table_get_text (table, row, condition->column), -1);
  const double order = compare (table, cell, condition->text);

  return condition->end == NULL ? order == 0
                                : order >= 0 && compare (table, cell, condition->end) <= 0;
}

/* Conditions on one column are alternatives. Returns the number of rows that are left. */
static guint
apply (const QdTable *table, const GArray *conditions, int column, guint8 *is_kept)
{
  guint n_kept = 0;

  for (guint row = 0; row < qd_table_get_n_rows (table); row++)
    {
      gboolean is_met = FALSE;

      for (guint i = 0; i < conditions->len && is_kept[row] && !is_met; i++)
        is_met = g_array_index (conditions, Condition, i).column == column
                 && meets (table, row, &g_array_index (conditions, Condition, i));
      is_kept[row] = is_met;
      n_kept += is_met;
    }
  return n_kept;
}

static gboolean
fail_for_none (const char *condition, const GPtrArray *values, GError **error)
{
  g_autoptr (GString) list = g_string_new (NULL);

  for (guint i = 0; i < MIN (values->len, QD_LISTED_LINES); i++)
    {
      g_autofree char *start = qd_cell_shorten (values->pdata[i]);

      g_string_append (list, i > 0 ? ", " : "");
      g_string_append_printf (list, _ ("“%s”"), start);
    }
  return qd_fail (error, QD_ERROR_INPUT,
                  _ ("No row is left with %s. That column has values such as %s."), condition,
                  list->str);
}

static void
record_selection (QdSampleReader *reader, guint column, const GPtrArray *values)
{
  g_autoptr (GStrvBuilder) others = g_strv_builder_new ();
  g_autofree char *joined = g_strjoinv (", ", reader->params->where);
  GString *text = g_string_new (joined);

  g_string_replace (text, "=", " = ", 0);
  reader->record.selection = g_string_free (text, FALSE);
  for (guint i = 0; i < values->len; i++)
    {
      g_autofree char *condition = spell_condition (reader->table, column, values->pdata[i]);

      g_strv_builder_add (others, condition);
    }
  reader->record.other_selections = g_strv_builder_end (others);
}

gboolean
qd_sample_reader_select (QdSampleReader *reader, GError **error)
{
  QdTable *table = reader->table;
  char **where = reader->params->where;
  g_autoptr (GArray) conditions = g_array_new (FALSE, FALSE, sizeof (Condition));
  g_autofree guint8 *is_kept = g_new0 (guint8, qd_table_get_n_rows (table));

  memset (is_kept, TRUE, count_data_rows (table));
  qd_table_keep_rows (table, is_kept);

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

      memset (is_kept, TRUE, qd_table_get_n_rows (table));
      if (apply (table, conditions, column, is_kept) == 0)
        return fail_for_none (where[i], values, error);
      qd_table_keep_rows (table, is_kept);
      if (i + 1 == conditions->len)
        record_selection (reader, column, values);
    }
  return TRUE;
}
