#include "qd-table.h"

#include "qd-alloc.h"
#include "qd-angle.h"
#include "qd-chunks.h"
#include "qd-encoding.h"
#include "qd-file.h"
#include "qd-gslib.h"
#include "qd-number.h"
#include "qd-table-cells.h"
#include "qd-text.h"

#define SAMPLE_ROWS 300
#define SAMPLE_BYTES (256 << 10)
#define MAX_KNOWN_TEXTS 4096

struct _QdTable
{
  QdTableCells cells;
  gboolean is_view; /* of another table, which owns all of the cells but their rows */
  QdTableRow *rows; /* those of the cells that hold data */
  guint n_rows, n_columns;
  GPtrArray *names; /* empty when there is no header */
  int threads;
  char separator;
  char *decimals; /* '.' or ',' for each column, and one more for any beyond them */
  gboolean decimal_is_certain;
};

void
qd_table_free (QdTable *table)
{
  if (table->is_view)
    g_free (table->cells.rows);
  else
    qd_table_cells_clear (&table->cells);
  g_ptr_array_unref (table->names);
  g_free (table->decimals);
  g_free (table);
}

/* Takes over @text. All its rows are data so far. */
static QdTable *
split (char *text, gsize length, char separator, guint max_rows, int threads, GError **error)
{
  g_autoptr (QdTable) table = g_new0 (QdTable, 1);

  table->cells.text = text;
  table->names = g_ptr_array_new_with_free_func (g_free);
  table->threads = threads;
  table->separator = separator;
  if (!qd_table_cells_split (&table->cells, length, separator, max_rows, threads, error))
    return NULL;
  table->rows = table->cells.rows;
  table->n_rows = table->cells.n_rows;
  return g_steal_pointer (&table);
}

static const char *
row_cell (const QdTable *table, const QdTableRow *row, guint column)
{
  return column < row->n_cells ? table->cells.text + table->cells.starts[row->first_cell + column]
                               : "";
}

static const QdTableRow *
get_row (const QdTable *table, guint row)
{
  return &table->rows[row];
}

static void
drop_first_rows (QdTable *table, guint n)
{
  table->rows += n;
  table->n_rows -= n;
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
             text, "na n/a nan -nan null none inf +inf -inf - -- . ? " QD_SPREADSHEET_ERRORS);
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
count_cells (const QdTable *table, const QdTableRow *row, gboolean (*test) (const char *text))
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
  const guint n = MIN (table->n_rows, SAMPLE_ROWS);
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
 * or angles. Returns 0 on failure. */
static char
find_separator (const char *text, GError **error)
{
  const gsize length = strnlen (text, SAMPLE_BYTES);
  char best = ',';
  double best_score = 0;

  if (g_ascii_strncasecmp (text, "sep=", 4) == 0 && text[4] != '\0' && text[5] == '\n')
    return text[4];

  for (const char *separator = "\t;|, "; *separator != '\0'; separator++)
    {
      g_autoptr (QdTable) trial =
          split (g_strndup (text, length), length, *separator, SAMPLE_ROWS, 1, error);
      guint width, n_rows;
      double score = 0;

      if (trial == NULL)
        return '\0';
      width = usual_width (trial, &n_rows);
      for (guint i = 0; i < trial->n_rows && width > 1; i++)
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
is_header_with_numbers (const QdTable *table, const QdTableRow *row, const QdTableRow *data)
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

static void
take_names (QdTable *table, const QdTableRow *header)
{
  for (guint column = 0; column < header->n_cells; column++)
    g_ptr_array_add (table->names, g_strdup (row_cell (table, header, column)));
}

/* The data begins at the first full row with about as many numbers as most rows have. The header is
 * the first full row of the unbroken run just above it, so a row of units under the names is passed
 * over. */
static void
find_header (QdTable *table)
{
  const QdTableRow *comment = &table->cells.comment;
  const guint n = MIN (table->n_rows, SAMPLE_ROWS);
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
      const QdTableRow *row = get_row (table, i);
      const guint filled = count_cells (table, row, is_filled);

      if (2 * filled > most_filled && count_cells (table, row, is_number) == 0
          && (header == first
              || (filled >= count_cells (table, get_row (table, header), is_filled)
                  && (row->n_cells == get_row (table, header)->n_cells || row->n_cells == width)
                  && i + 1 == header)))
        header = i;
    }

  for (guint i = first - (first > 0); i <= first && header == first && first + 1 < n; i++)
    if (is_header_with_numbers (table, get_row (table, i), get_row (table, first + 1)))
      {
        header = i;
        first = i + 1;
      }

  if (header < first)
    take_names (table, get_row (table, header));
  else if (first == 0 && comment->n_cells == width && count_cells (table, comment, is_number) == 0)
    take_names (table, comment);
  table->n_columns = MAX (width, table->names->len);

  /* Rows between the header and the first full one stay, to be reported as incomplete. */
  drop_first_rows (table, header < first ? header + 1 : first);
}

/* R's write.table () starts each row with its number, and gives that column no place in the
 * header. Unless the numbers are quoted, they might be data under the header's first name. */
static gboolean
has_row_names (const QdTable *table)
{
  const gboolean are_quoted = table->cells.n_quoted_starts > table->n_rows;
  guint64 number, last = 0;

  if (table->names->len == 0 || table->names->len + 1 != table->n_columns
      || (!are_quoted && qd_text_is_one_of (qd_table_get_name (table, 0), "id no nr index row")))
    return FALSE;

  for (guint i = 0; i < MIN (table->n_rows, SAMPLE_ROWS); i++, last = number)
    if (!g_ascii_string_to_unsigned (qd_table_get_text (table, i, 0), 10, 1, G_MAXUINT, &number,
                                     NULL)
        || (!are_quoted && number != last + 1))
      return FALSE;
  return TRUE;
}

typedef struct
{
  gboolean with_point, with_comma;
} Readings;

/* With which decimal marks a cell that has a point or a comma is a number. */
static Readings
try_marks (const char *cell)
{
  double value;

  cell = skip_inequality (cell);
  if (strpbrk (cell, ".,") == NULL)
    return (Readings){ FALSE, FALSE };
  return (Readings){ qd_number_parse (cell, '.', &value), qd_number_parse (cell, ',', &value) };
}

static gboolean
tells_mark (const char *cell)
{
  const Readings readings = try_marks (cell);

  return readings.with_point != readings.with_comma;
}

static gboolean
has_doubtful_comma (const char *cell)
{
  return strchr (cell, ',') != NULL && try_marks (cell).with_comma && !tells_mark (cell);
}

static guint
count_columns (const QdTable *table, guint row)
{
  return MIN (table->n_columns, get_row (table, row)->n_cells);
}

typedef struct
{
  const QdTable *table;
  gboolean (*test) (const char *text);
} AnyColumn;

static gboolean
passes_in_any_column (gconstpointer data, gsize row)
{
  const AnyColumn *search = data;

  for (guint column = 0; column < count_columns (search->table, row); column++)
    if (search->test (qd_table_get_text (search->table, row, column)))
      return TRUE;
  return FALSE;
}

/* The first row from @first on with a cell that passes @test, or the number of rows. */
static guint
find_in_any_column (const QdTable *table, guint first, gboolean (*test) (const char *text))
{
  return qd_find_first (first, table->n_rows, table->threads, passes_in_any_column,
                        &(AnyColumn){ table, test });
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
  guint points = 0, commas = 0;
  gboolean has_commas;

  for (guint i = 0; points + commas < 10 * SAMPLE_ROWS
                    && (i = find_in_any_column (table, i, tells_mark)) < table->n_rows;
       i++)
    for (guint column = 0; column < count_columns (table, i); column++)
      {
        const Readings readings = try_marks (qd_table_get_text (table, i, column));

        if (readings.with_point != readings.with_comma)
          {
            points += readings.with_point;
            commas += readings.with_comma;
            marks_seen[column] |= readings.with_point ? HAS_POINTS : HAS_COMMAS;
          }
      }

  /* Those who separate cells with commas do not also write decimal commas. */
  has_commas = points + commas > 0
                   ? commas > points
                   : table->separator != ','
                         && find_in_any_column (table, 0, has_doubtful_comma) < table->n_rows;
  qd_table_set_decimal_mark (table, has_commas ? ',' : '.');
  table->decimal_is_certain = points + commas > 0;
  for (guint column = 0; column < table->n_columns; column++)
    if (marks_seen[column] == HAS_POINTS || marks_seen[column] == HAS_COMMAS)
      table->decimals[column] = marks_seen[column] == HAS_POINTS ? '.' : ',';
}

static void
keep_all_rows (QdTable *table)
{
  if (table->n_rows > 0 && g_ascii_strncasecmp (table->cells.text, "sep=", 4) == 0)
    drop_first_rows (table, 1);
  for (guint i = 0; i < table->n_rows; i++)
    table->n_columns = MAX (table->n_columns, get_row (table, i)->n_cells);
}

static void
set_gslib_header (QdTable *table, GStrv names)
{
  for (char **name = names; *name != NULL; name++)
    g_ptr_array_add (table->names, g_strdup (*name));
  table->n_columns = table->names->len;
}

static QdTable *
parse (GBytes *bytes, const char *encoding, gboolean may_have_header, int threads, GError **error)
{
  g_autofree char *text = NULL;
  g_autoptr (QdTable) table = NULL;
  g_auto (GStrv) gslib_names = NULL;
  gsize length;
  char separator;

  if (!qd_file_check_size (g_bytes_get_size (bytes), QD_MAX_TABLE_MEGABYTES, error)
      || (text = qd_text_decode (bytes, encoding, threads, &length, error)) == NULL)
    return NULL;
  if (may_have_header)
    gslib_names = qd_gslib_take_header (text, QD_MAX_TABLE_COLUMNS);
  if ((separator = find_separator (text, error)) == '\0'
      || (table = split (g_steal_pointer (&text), length, separator, G_MAXUINT, threads, error))
             == NULL)
    return NULL;

  if (table->cells.too_wide_line > 0)
    return qd_fail_null (error, QD_ERROR_INPUT, _ ("Line %u has more than %d columns."),
                         table->cells.too_wide_line, QD_MAX_TABLE_COLUMNS);
  if (gslib_names != NULL)
    set_gslib_header (table, gslib_names);
  else if (may_have_header)
    find_header (table);
  else
    keep_all_rows (table);
  if (table->n_rows == 0)
    return qd_fail_null (error, QD_ERROR_INPUT, _ ("The table has no rows of data."));

  if (has_row_names (table))
    g_ptr_array_insert (table->names, 0, g_strdup (""));
  find_decimal_marks (table);
  return g_steal_pointer (&table);
}

QdTable *
qd_table_parse (GBytes *bytes, const char *encoding, int threads, GError **error)
{
  return parse (bytes, encoding, TRUE, threads, error);
}

QdTable *
qd_table_parse_all_rows (GBytes *bytes, const char *encoding, GError **error)
{
  return parse (bytes, encoding, FALSE, 1, error);
}

QdTable *
qd_table_new_view (const QdTable *table, GError **error)
{
  QdTableRow *rows = qd_try_alloc_unfilled (table->n_rows, sizeof *rows, error);
  QdTable *view;

  if (rows == NULL)
    return NULL;

  view = g_memdup2 (table, sizeof *table);
  view->is_view = TRUE;
  view->rows = view->cells.rows = memcpy (rows, table->rows, table->n_rows * sizeof *rows);
  view->names = g_ptr_array_ref (table->names);
  view->decimals = g_strdup (table->decimals);
  return view;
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

  for (guint row = 0; row < table->n_rows; row++)
    {
      table->rows[n] = table->rows[row];
      n += is_kept[row] != FALSE;
    }
  table->n_rows = n;
}

void
qd_table_truncate (QdTable *table, guint n_rows)
{
  table->n_rows = MIN (table->n_rows, n_rows);
}

gboolean
qd_table_parse_number (const QdTable *table, guint column, const char *text, double *value)
{
  return qd_number_parse (text, table->decimals[MIN (column, table->n_columns)], value);
}

guint
qd_table_get_n_rows (const QdTable *table)
{
  return table->n_rows;
}

guint
qd_table_get_n_columns (const QdTable *table)
{
  return table->n_columns;
}

int
qd_table_get_threads (const QdTable *table)
{
  return table->threads;
}

const char *
qd_table_get_name (const QdTable *table, guint column)
{
  if (table->names->len == 0)
    return NULL;
  return column < table->names->len ? table->names->pdata[column] : "";
}

int
qd_table_find_column (const QdTable *table, const char *name)
{
  g_autofree char *wanted = g_utf8_casefold (name, -1);
  guint64 number;
  int found = -1;

  for (guint column = 0; column < table->names->len; column++)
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

typedef struct
{
  const QdTable *table;
  guint column;
  QdCellTest test;
} OneColumn;

static gboolean
passes_in_column (gconstpointer data, gsize row)
{
  const OneColumn *search = data;

  return search->test (search->table, row, search->column);
}

int
qd_table_find_row (const QdTable *table, guint column, QdCellTest test)
{
  const guint row = qd_find_first (0, table->n_rows, table->threads, passes_in_column,
                                   &(OneColumn){ table, column, test });

  return row < table->n_rows ? (int) row : -1;
}

void
qd_table_test_texts (const QdTable *table,
                     guint column,
                     gboolean (*test) (gconstpointer data, const char *text),
                     gconstpointer data,
                     guint8 *passes)
{
  const QdChunks chunks = qd_chunks_cut (table->n_rows, table->threads);

#pragma omp parallel for schedule(dynamic) num_threads(chunks.threads)
  for (guint i = 0; i < chunks.n; i++)
    {
      const QdChunk chunk = qd_chunks_get (chunks, i);
      g_autoptr (GHashTable) known = g_hash_table_new (g_str_hash, g_str_equal);

      for (gsize row = chunk.first; row < chunk.end; row++)
        {
          const char *text = qd_table_get_text (table, row, column);
          const guint8 *earlier = g_hash_table_lookup (known, text);

          passes[row] = earlier != NULL ? *earlier : test (data, text) != FALSE;
          if (earlier == NULL && g_hash_table_size (known) < MAX_KNOWN_TEXTS)
            g_hash_table_insert (known, (gpointer) text, &passes[row]);
        }
    }
}

static gboolean
is_ambiguous (const QdTable *table, guint row, guint column)
{
  const char *text = qd_table_get_text (table, row, column);

  return strpbrk (text, table->separator == ';' ? ".," : ",") != NULL && is_number (text);
}

int
qd_table_find_ambiguous (const QdTable *table, guint column)
{
  return table->decimal_is_certain ? -1 : qd_table_find_row (table, column, is_ambiguous);
}
