#include "qd-table.h"

#include "qd-angle.h"
#include "qd-encoding.h"
#include "qd-gslib.h"
#include "qd-number.h"
#include "qd-text.h"

#define SAMPLE_ROWS 300
#define MAX_COLUMNS 16384
#define MAX_LINES 50000000
#define SPREADSHEET_ERRORS "#n/a #div/0! #value! #ref! #name? #num! #null! #nv #wert! #zahl!"

typedef struct
{
  guint first_cell, n_cells, line;
} Row;

struct _QdTable
{
  char *text;       /* split into cells in place */
  GPtrArray *cells; /* into text */
  GArray *rows;
  GStrv gslib_names;
  Row header; /* no cells when there is none */
  guint n_columns;
  guint n_quoted_starts; /* rows whose first cell is quoted */
  guint too_wide_line;   /* where splitting stopped, or 0 */
  char separator;
  char *decimals; /* '.' or ',' for each column, and one more for any beyond them */
  gboolean decimal_is_certain;
};

/* The arrays are allocated at their full size, because growing them would double the peak memory.
 */
typedef struct
{
  gsize n_cells, n_rows;
} Capacity;

void
qd_table_free (QdTable *table)
{
  g_free (table->text);
  g_free (table->decimals);
  g_strfreev (table->gslib_names);
  g_ptr_array_unref (table->cells);
  g_array_unref (table->rows);
  g_free (table);
}

static char *
skip_padding (char *text, char separator)
{
  for (;;)
    {
      if (*text == ' ' || (*text == '\t' && separator != '\t'))
        text++;
      else if (text[0] == '\xC2' && text[1] == '\xA0')
        text += 2;
      else
        return text;
    }
}

/* Unquotes the cell at *@cursor in place and moves past it. Returns the character that ended it. */
static char
split_cell (char **cursor, char separator, char **cell, guint *line)
{
  char *in = skip_padding (*cursor, separator);
  char *out = *cell = in;
  char end;

  if (*in == '"' && strchr (in + 1, '"') != NULL)
    {
      for (in++; *in != '\0' && (*in != '"' || in[1] == '"'); in++)
        {
          in += *in == '"';
          *line += *in == '\n';
          *out++ = *in;
        }
      in += *in == '"';
    }
  while (*in != '\0' && *in != '\n' && *in != separator && !(separator == ' ' && *in == '\t'))
    *out++ = *in++;

  end = *in;
  *cursor = in + (end != '\0');
  while (
      out > *cell
      && (g_ascii_isspace (out[-1]) || (out > *cell + 1 && out[-2] == '\xC2' && out[-1] == '\xA0')))
    out -= out[-1] == '\xA0' ? 2 : 1;
  *out = '\0';
  *cell = skip_padding (*cell, separator);
  return end;
}

/* A spreadsheet's errors also start with a hash. */
static gboolean
starts_comment (const char *line, char separator)
{
  g_autofree char *word =
      *line == '#' ? g_strndup (line, strcspn (line, (char[]){ separator, ' ', '\t', '\n', 0 }))
                   : NULL;

  return word != NULL && !qd_text_is_one_of (word, SPREADSHEET_ERRORS);
}

/* Splits up to @max_rows rows, leaving out comments, blank rows and empty cells at a row's end.
 * A comment just above the data is kept as *@comment, because it may be the header. */
static QdTable *
split_rows (char *text, char separator, guint max_rows, Capacity capacity, Row *comment)
{
  QdTable *table = g_new0 (QdTable, 1);
  char *cursor = text;

  table->text = text;
  table->cells = g_ptr_array_sized_new (capacity.n_cells);
  table->rows = g_array_sized_new (FALSE, FALSE, sizeof (Row), capacity.n_rows);
  table->separator = separator;

  for (guint line = 1; *cursor != '\0' && table->rows->len < max_rows && table->too_wide_line == 0;
       line++)
    {
      Row row = { .first_cell = table->cells->len, .line = line };
      const gboolean is_comment = starts_comment (skip_padding (cursor, separator), separator);
      char *cell, end;

      if (is_comment)
        {
          cursor = skip_padding (cursor, separator) + 1;
          for (char *c = cursor; *c != '\0' && *c != '\n'; c++)
            if (*c == '"')
              *c = ' ';
        }

      table->n_quoted_starts += *cursor == '"';
      do
        {
          end = split_cell (&cursor, separator, &cell, &line);
          if (table->cells->len - row.first_cell <= MAX_COLUMNS)
            g_ptr_array_add (table->cells, cell);
          if (*cell != '\0')
            row.n_cells = table->cells->len - row.first_cell;
        }
      while (end != '\n' && end != '\0');

      if (row.n_cells > MAX_COLUMNS && !is_comment)
        table->too_wide_line = row.line;
      g_ptr_array_set_size (table->cells, row.first_cell + row.n_cells);

      if (is_comment && table->rows->len == 0)
        *comment = row;
      else if (!is_comment && row.n_cells > 0)
        g_array_append_val (table->rows, row);
    }
  return table;
}

static const char *
row_cell (const QdTable *table, const Row *row, guint column)
{
  return column < row->n_cells ? table->cells->pdata[row->first_cell + column] : "";
}

static const Row *
get_row (const QdTable *table, guint row)
{
  return &g_array_index (table->rows, Row, row);
}

/* A laboratory writes a result beyond its limits as <0.5 or >200. */
static const char *
skip_inequality (const char *text)
{
  return *text == '<' || *text == '>' ? text + 1 + strspn (text + 1, "= ") : text;
}

static gboolean
is_number (const char *text)
{
  double value;

  text = skip_inequality (text);
  return qd_number_parse (text, '.', &value) || qd_number_parse (text, ',', &value);
}

static gboolean
is_missing (const char *text)
{
  return *text == '\0'
         || qd_text_is_one_of (
             text, "na n/a nan -nan null none inf +inf -inf - -- . ? " SPREADSHEET_ERRORS);
}

static gboolean
is_angle (const char *text)
{
  double degrees;

  return qd_angle_parse (text, &degrees) != QD_ANGLE_NONE;
}

static gboolean
is_filled (const char *text)
{
  return *text != '\0';
}

static guint
count_cells (const QdTable *table, const Row *row, gboolean (*test) (const char *text))
{
  guint count = 0;

  for (guint column = 0; column < row->n_cells; column++)
    count += test (row_cell (table, row, column));
  return count;
}

/* The width that most rows have; of equally common widths the greatest. */
static guint
usual_width (const QdTable *table, guint *n_rows)
{
  const guint n = MIN (table->rows->len, SAMPLE_ROWS);
  guint width = 0;

  *n_rows = 0;
  for (guint i = 0; i < n; i++)
    {
      const guint candidate = get_row (table, i)->n_cells;
      guint count = 0;

      for (guint j = 0; j < n && candidate > 1; j++)
        count += get_row (table, j)->n_cells == candidate;
      if (count > *n_rows || (count == *n_rows && candidate > width))
        {
          *n_rows = count;
          width = candidate;
        }
    }
  return width;
}

/* The right separator leaves the most rows of one width, and the most text in clean numbers
 * or angles. */
static char
find_separator (const char *text)
{
  char best = ',';
  double best_score = 0;

  if (g_ascii_strncasecmp (text, "sep=", 4) == 0 && text[4] != '\0' && text[5] == '\n')
    return text[4];

  for (const char *separator = "\t;|, "; *separator != '\0'; separator++)
    {
      Row comment;
      g_autoptr (QdTable) trial = split_rows (g_strndup (text, strnlen (text, 1 << 18)), *separator,
                                              SAMPLE_ROWS, (Capacity){ 0 }, &comment);
      guint n_rows;
      const guint width = usual_width (trial, &n_rows);
      double score = 0;

      for (guint i = 0; i < trial->rows->len && width > 1; i++)
        if (get_row (trial, i)->n_cells > 1)
          score += (get_row (trial, i)->n_cells == width ? 0.5 : 0.4)
                   + (double) (count_cells (trial, get_row (trial, i), is_number)
                               + count_cells (trial, get_row (trial, i), is_angle))
                         / MAX (width, get_row (trial, i)->n_cells);
      /* Commas and spaces also stand inside cells, so they have to do clearly better. */
      if (score > best_score * 1.15)
        {
          best = *separator;
          best_score = score;
        }
    }
  return best;
}

/* As in “lon,lat,2023,2024”: it has words above at least two columns of numbers, and no fractions.
 */
static gboolean
is_header_with_numbers (const QdTable *table, const Row *row, const Row *data)
{
  guint n_words = 0;

  for (guint column = 0; column < row->n_cells; column++)
    {
      const char *cell = row_cell (table, row, column);

      if (is_number (cell) && cell[strspn (cell, G_CSET_DIGITS)] != '\0')
        return FALSE;
      n_words += g_unichar_isalpha (g_utf8_get_char (cell)) && !is_missing (cell)
                 && is_number (row_cell (table, data, column));
    }
  return n_words >= 2;
}

/* The data begins at the first full row with about as many numbers as most rows have. The header is
 * the first full row of the unbroken run just above it, so a row of units under the names is passed
 * over. */
static void
find_header (QdTable *table, const Row *comment)
{
  const guint n = MIN (table->rows->len, SAMPLE_ROWS);
  guint n_usual, first = 0, most_numbers = 0, most_filled = 0, header;
  const guint width = usual_width (table, &n_usual);

  for (guint i = n / 2; i < n; i++)
    {
      most_numbers = MAX (most_numbers, count_cells (table, get_row (table, i), is_number));
      most_filled = MAX (most_filled, count_cells (table, get_row (table, i), is_filled));
    }
  while (first < n
         && (2 * count_cells (table, get_row (table, first), is_number) <= most_numbers
             || 2 * count_cells (table, get_row (table, first), is_filled) <= most_filled))
    first++;
  if (first == n)
    first = MIN (n, 1);

  header = first;
  for (guint i = first; i-- > 0;)
    {
      const Row *row = get_row (table, i);
      const guint filled = count_cells (table, row, is_filled);

      if (2 * filled > most_filled && count_cells (table, row, is_number) == 0
          && (header == first
              || (filled >= count_cells (table, get_row (table, header), is_filled)
                  && row->n_cells == get_row (table, header)->n_cells && i + 1 == header)))
        header = i;
    }

  for (guint i = first - (first > 0); i <= first && header == first && first + 1 < n; i++)
    if (is_header_with_numbers (table, get_row (table, i), get_row (table, first + 1)))
      {
        header = i;
        first = i + 1;
      }

  if (header < first)
    table->header = *get_row (table, header);
  else if (first == 0 && comment->n_cells == width && count_cells (table, comment, is_number) == 0)
    table->header = *comment;
  table->n_columns = MAX (width, table->header.n_cells);

  /* Rows between the header and the first full one stay, to be reported as incomplete. */
  g_array_remove_range (table->rows, 0, header < first ? header + 1 : first);
}

/* R's write.table () starts each row with its number, and gives that column no place in the
 * header. Unless the numbers are quoted, they might be data under the header's first name. */
static gboolean
has_row_names (const QdTable *table)
{
  const gboolean are_quoted = table->n_quoted_starts > table->rows->len;
  guint64 number, last = 0;

  if (table->header.n_cells == 0 || table->header.n_cells + 1 != table->n_columns
      || (!are_quoted && qd_text_is_one_of (qd_table_get_name (table, 0), "id no nr index row")))
    return FALSE;

  for (guint i = 0; i < MIN (table->rows->len, SAMPLE_ROWS); i++, last = number)
    if (!g_ascii_string_to_unsigned (qd_table_get_text (table, i, 0), 10, 1, G_MAXUINT, &number,
                                     NULL)
        || (!are_quoted && number != last + 1))
      return FALSE;
  return TRUE;
}

static void
shift_header (QdTable *table)
{
  const Row names = table->header;

  table->header = (Row){ table->cells->len, names.n_cells + 1, names.line };
  g_ptr_array_add (table->cells, "");
  for (guint column = 0; column < names.n_cells; column++)
    g_ptr_array_add (table->cells, table->cells->pdata[names.first_cell + column]);
}

/* A column that was pasted in from elsewhere may have the other mark throughout. */
static void
find_decimal_marks (QdTable *table)
{
  enum
  {
    HAS_POINTS = 1,
    HAS_COMMAS = 2
  };
  g_autofree guint8 *marks_seen = g_new0 (guint8, table->n_columns);
  guint points = 0, commas = 0, doubtful_commas = 0;

  for (guint i = 0; i < table->rows->len && points + commas < 10 * SAMPLE_ROWS; i++)
    for (guint column = 0; column < MIN (table->n_columns, get_row (table, i)->n_cells); column++)
      {
        const char *cell = skip_inequality (qd_table_get_text (table, i, column));
        double value;

        if (strpbrk (cell, ".,") != NULL)
          {
            const gboolean with_point = qd_number_parse (cell, '.', &value);
            const gboolean with_comma = qd_number_parse (cell, ',', &value);

            points += with_point && !with_comma;
            commas += with_comma && !with_point;
            doubtful_commas += with_comma && with_point && strchr (cell, ',') != NULL;
            if (with_point != with_comma)
              marks_seen[column] |= with_point ? HAS_POINTS : HAS_COMMAS;
          }
      }

  /* Those who separate cells with commas do not also write decimal commas. */
  qd_table_set_decimal_mark (
      table,
      (points + commas > 0 ? commas > points : doubtful_commas > 0 && table->separator != ',')
          ? ','
          : '.');
  table->decimal_is_certain = points + commas > 0;
  for (guint column = 0; column < table->n_columns; column++)
    if (marks_seen[column] == HAS_POINTS || marks_seen[column] == HAS_COMMAS)
      table->decimals[column] = marks_seen[column] == HAS_POINTS ? '.' : ',';
}

static void
keep_all_rows (QdTable *table)
{
  if (table->rows->len > 0 && g_ascii_strncasecmp (table->text, "sep=", 4) == 0)
    g_array_remove_index (table->rows, 0);
  for (guint i = 0; i < table->rows->len; i++)
    table->n_columns = MAX (table->n_columns, get_row (table, i)->n_cells);
}

static void
set_gslib_header (QdTable *table, GStrv names)
{
  table->gslib_names = names;
  table->n_columns = g_strv_length (names);
  table->header = (Row){ table->cells->len, table->n_columns, 1 };
  for (char **name = names; *name != NULL; name++)
    g_ptr_array_add (table->cells, *name);
}

static gsize
count_words (const char *text)
{
  gsize count = 0;

  for (; *text != '\0'; text++)
    count += !g_ascii_isspace (text[0]) && g_ascii_isspace (text[1]);
  return count;
}

static gboolean
check_size (const char *text, char separator, Capacity *capacity, GError **error)
{
  const gsize lines = qd_text_count (text, '\n');
  gsize cells;

  if (lines > MAX_LINES)
    return qd_fail (error, QD_ERROR_INPUT, _ ("A table can have at most %s lines."),
                    qd_label_count (MAX_LINES).text);

  cells = separator == ' ' ? count_words (text) : qd_text_count (text, separator) + lines;
  cells = MIN (cells, (lines + 1) * MAX_COLUMNS);
  *capacity = (Capacity){ MIN (cells + MAX_COLUMNS, G_MAXINT), lines + 1 };
  /* GLib rounds each array up to a power of two. */
  return qd_check_room (2 * (capacity->n_cells * sizeof (char *) + capacity->n_rows * sizeof (Row)),
                        error);
}

static QdTable *
parse (GBytes *bytes, const char *encoding, gboolean may_have_header, GError **error)
{
  g_autofree char *text = qd_text_decode (bytes, encoding, QD_MAX_TABLE_MEGABYTES, error);
  g_autoptr (QdTable) table = NULL;
  g_auto (GStrv) gslib_names = NULL;
  Row comment = { 0 };
  Capacity capacity;
  char separator;

  if (text == NULL)
    return NULL;
  if (may_have_header)
    gslib_names = qd_gslib_take_header (text, MAX_COLUMNS);
  separator = find_separator (text);
  if (!check_size (text, separator, &capacity, error))
    return NULL;

  table = split_rows (g_steal_pointer (&text), separator, G_MAXUINT, capacity, &comment);
  if (table->too_wide_line > 0)
    return qd_fail_null (error, QD_ERROR_INPUT, _ ("Line %u has more than %d columns."),
                         table->too_wide_line, MAX_COLUMNS);
  if (gslib_names != NULL)
    set_gslib_header (table, g_steal_pointer (&gslib_names));
  else if (may_have_header)
    find_header (table, &comment);
  else
    keep_all_rows (table);
  if (table->rows->len == 0)
    return qd_fail_null (error, QD_ERROR_INPUT, _ ("The table has no rows of data."));

  if (has_row_names (table))
    shift_header (table);
  find_decimal_marks (table);
  return g_steal_pointer (&table);
}

QdTable *
qd_table_parse (GBytes *bytes, const char *encoding, GError **error)
{
  return parse (bytes, encoding, TRUE, error);
}

QdTable *
qd_table_parse_all_rows (GBytes *bytes, const char *encoding, GError **error)
{
  return parse (bytes, encoding, FALSE, error);
}

void
qd_table_set_decimal_mark (QdTable *table, char mark)
{
  g_free (table->decimals);
  table->decimals = g_strnfill (table->n_columns + 1, mark);
  table->decimal_is_certain = TRUE;
}

void
qd_table_keep_rows (QdTable *table, const guint8 *is_kept)
{
  guint n = 0;

  for (guint row = 0; row < table->rows->len; row++)
    if (is_kept[row])
      g_array_index (table->rows, Row, n++) = *get_row (table, row);
  g_array_set_size (table->rows, n);
}

gboolean
qd_table_parse_number (const QdTable *table, guint column, const char *text, double *value)
{
  return qd_number_parse (text, table->decimals[MIN (column, table->n_columns)], value);
}

guint
qd_table_get_n_rows (const QdTable *table)
{
  return table->rows->len;
}

guint
qd_table_get_n_columns (const QdTable *table)
{
  return table->n_columns;
}

const char *
qd_table_get_name (const QdTable *table, guint column)
{
  return table->header.n_cells > 0 ? row_cell (table, &table->header, column) : NULL;
}

int
qd_table_find_column (const QdTable *table, const char *name)
{
  g_autofree char *wanted = g_utf8_casefold (name, -1);
  guint64 number;
  int found = -1;

  for (guint column = 0; column < table->header.n_cells; column++)
    {
      g_autofree char *folded = g_utf8_casefold (qd_table_get_name (table, column), -1);

      if (g_str_equal (qd_table_get_name (table, column), name))
        return column;
      if (found < 0 && g_str_equal (folded, wanted))
        found = column;
    }
  if (found < 0 && table->n_columns > 0
      && g_ascii_string_to_unsigned (name, 10, 1, table->n_columns, &number, NULL))
    found = number - 1;
  return found;
}

const char *
qd_table_get_text (const QdTable *table, guint row, guint column)
{
  return row_cell (table, get_row (table, row), column);
}

guint
qd_table_get_width (const QdTable *table, guint row)
{
  return get_row (table, row)->n_cells;
}

gboolean
qd_table_row_overflows (const QdTable *table, guint row)
{
  return get_row (table, row)->n_cells > table->n_columns;
}

guint
qd_table_get_line (const QdTable *table, guint row)
{
  return get_row (table, row)->line;
}

QdCellKind
qd_table_get_number (const QdTable *table, guint row, guint column, double *value)
{
  const char *text = qd_table_get_text (table, row, column);

  if (qd_table_parse_number (table, column, text, value))
    return QD_CELL_NUMBER;

  *value = NAN;
  return is_missing (text) ? QD_CELL_MISSING : QD_CELL_TEXT;
}

int
qd_table_find_ambiguous (const QdTable *table, guint column)
{
  for (guint row = 0; row < table->rows->len && !table->decimal_is_certain; row++)
    {
      const char *text = qd_table_get_text (table, row, column);

      if (strpbrk (text, table->separator == ';' ? ".," : ",") != NULL && is_number (text))
        return row;
    }
  return -1;
}
