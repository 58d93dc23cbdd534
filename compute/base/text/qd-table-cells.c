/* Threads take a piece of whole rows each. A line break may lie inside a quoted cell, so the pieces
 * are first skimmed for quotes. Then their lines and separators are counted, which gives each its
 * own part of the arrays. */

#include "qd-table-cells.h"

#include "qd-alloc.h"
#include "qd-chunks.h"
#include "qd-text.h"

#define MAX_LINES 50000000

/* Bytes are counted so many at a time, in a loop that compilers turn into vector code. */
#define BLOCK_BYTES 64

typedef struct
{
  char separator;
  const char *last_quote; /* which opens nothing */
  guint8 ends_cell[256];
} Syntax;

typedef struct
{
  char *start, *end;
  gsize n_lines, max_cells;
  guint first_line, first_cell;
  QdTableCells found; /* its rows are its own part of the table's */
} Piece;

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

static char *
find_cell_end (char *text, const Syntax *syntax)
{
  while (!syntax->ends_cell[(guint8) *text])
    text++;
  return text;
}

static gboolean
opens_quotes (const char *cell, const Syntax *syntax)
{
  return *cell == '"' && cell < syntax->last_quote;
}

/* A spreadsheet's errors also start with a hash. */
static gboolean
starts_comment (const char *line, char separator)
{
  g_autofree char *word =
      *line == '#' ? g_strndup (line, strcspn (line, (char[]){ separator, ' ', '\t', '\n', 0 }))
                   : NULL;

  return word != NULL && !qd_text_is_one_of (word, QD_SPREADSHEET_ERRORS);
}

/* Unquotes the cell at *@cursor in place and moves past it. Returns the character that ended it. */
static char
split_cell (char **cursor, const Syntax *syntax, char **cell, guint *line)
{
  char *in = skip_padding (*cursor, syntax->separator), *start = in, *out;
  char end;

  if (opens_quotes (in, syntax))
    {
      for (out = in++; *in != '\0' && (*in != '"' || in[1] == '"'); in++)
        {
          in += *in == '"';
          *line += *in == '\n';
          *out++ = *in;
        }
      for (in += *in == '"'; !syntax->ends_cell[(guint8) *in]; in++)
        *out++ = *in;
    }
  else
    out = in = find_cell_end (in, syntax);

  end = *in;
  *cursor = in + (end != '\0');
  while (
      out > start
      && (g_ascii_isspace (out[-1]) || (out > start + 1 && out[-2] == '\xC2' && out[-1] == '\xA0')))
    out -= out[-1] == '\xA0' ? 2 : 1;
  *out = '\0';
  *cell = skip_padding (start, syntax->separator);
  return end;
}

static void
split_piece (Piece *piece, const Syntax *syntax, guint max_rows)
{
  QdTableCells found = piece->found;
  char *cursor = piece->start;
  guint next_cell = piece->first_cell;

  for (guint line = piece->first_line;
       cursor < piece->end && found.n_rows < max_rows && found.too_wide_line == 0; line++)
    {
      QdTableRow row = { .first_cell = next_cell, .line = line };
      char *cell = skip_padding (cursor, syntax->separator), end;
      const gboolean is_comment = starts_comment (cell, syntax->separator);
      guint n_split = 0;

      if (is_comment)
        {
          cursor = cell + 1;
          for (char *c = cursor; *c != '\0' && *c != '\n'; c++)
            if (*c == '"')
              *c = ' ';
        }

      found.n_quoted_starts += *cursor == '"';
      do
        {
          end = split_cell (&cursor, syntax, &cell, &line);
          if (n_split <= QD_MAX_TABLE_COLUMNS)
            found.starts[row.first_cell + n_split++] = cell - found.text;
          if (*cell != '\0')
            row.n_cells = n_split;
        }
      while (end != '\n' && end != '\0');

      if (row.n_cells > QD_MAX_TABLE_COLUMNS && !is_comment)
        found.too_wide_line = row.line;
      next_cell += row.n_cells;

      if (is_comment && found.n_rows == 0)
        found.comment = row;
      else if (!is_comment && row.n_cells > 0)
        found.rows[found.n_rows++] = row;
    }
  piece->found = found;
}

/* Or the text's start, if it has none. */
static const char *
find_last_quote (const char *text, const gsize *cuts, guint n_chunks, int threads)
{
  gsize last = 0;

#pragma omp parallel for num_threads(threads) reduction(max : last)
  for (guint i = 0; i < n_chunks; i++)
    {
      const char *quote = memrchr (text + cuts[i], '"', cuts[i + 1] - cuts[i]);

      if (quote != NULL)
        last = MAX (last, (gsize) (quote - text));
    }
  return text + last;
}

/* Follows split_piece () through the whole lines from @in to @end, without changing them.
 * @is_quoted tells whether they start inside a quoted cell. */
static gboolean
ends_in_quotes (char *in, const char *end, gboolean is_quoted, const Syntax *syntax)
{
  if (memchr (in, '"', end - in) == NULL)
    return is_quoted;

  for (gboolean starts_row = TRUE; in < end; starts_row = *in++ == '\n')
    {
      if (!is_quoted)
        {
          in = skip_padding (in, syntax->separator);
          if (starts_row && starts_comment (in, syntax->separator))
            in = strchr (in, '\n');
          is_quoted = opens_quotes (in, syntax);
          in += is_quoted;
        }
      for (; is_quoted; in += 1 + is_quoted)
        {
          if ((in = memchr (in, '"', end - in)) == NULL)
            return TRUE;
          is_quoted = in[1] == '"';
        }
      in = find_cell_end (in, syntax);
    }
  return FALSE;
}

/* Chunks of lines become pieces, but one that starts inside quotes joins the one before. Which
 * do is only known in turn, so if any may, all are skimmed both ways. */
static guint
cut_pieces (char *text,
            const gsize *cuts,
            guint n_chunks,
            const Syntax *syntax,
            int threads,
            Piece *pieces)
{
  guint8 ends_quoted[2][QD_MAX_CHUNKS] = { { FALSE } };
  gboolean is_quoted = FALSE;
  guint n = 0;

  for (int starts_quoted = FALSE; starts_quoted <= TRUE; starts_quoted++)
    if (!starts_quoted || memchr (ends_quoted[FALSE], TRUE, n_chunks) != NULL)
      {
#pragma omp parallel for schedule(dynamic) num_threads(threads)
        for (guint i = 0; i < n_chunks - 1; i++)
          ends_quoted[starts_quoted][i] =
              ends_in_quotes (text + cuts[i], text + cuts[i + 1], starts_quoted, syntax);
      }

  for (guint i = 0; i < n_chunks; i++)
    {
      if (!is_quoted)
        pieces[n++] = (Piece){ .start = text + cuts[i] };
      pieces[n - 1].end = text + cuts[i + 1];
      is_quoted = ends_quoted[is_quoted][i];
    }
  return n;
}

static gsize
count_bytes (const char *text, const char *end, char wanted)
{
  gsize count = 0;

  for (; end - text >= BLOCK_BYTES; text += BLOCK_BYTES)
    {
      guint8 in_block = 0;

      for (int i = 0; i < BLOCK_BYTES; i++)
        in_block += text[i] == wanted;
      count += in_block;
    }
  for (; text < end; text++)
    count += *text == wanted;
  return count;
}

/* Whether a run of spaces and tabs starts after @text. In a comment a quote is a space too. */
static guint8
precedes_gap (const char *text)
{
  return (text[0] != ' ') & (text[0] != '\t')
         & ((text[1] == ' ') | (text[1] == '\t') | (text[1] == '"'));
}

static gsize
count_gaps (const char *text, const char *end)
{
  gsize count = 0;

  for (; end - text > BLOCK_BYTES; text += BLOCK_BYTES)
    {
      guint8 in_block = 0;

      for (int i = 0; i < BLOCK_BYTES; i++)
        in_block += precedes_gap (text + i);
      count += in_block;
    }
  for (; text + 1 < end; text++)
    count += precedes_gap (text);
  return count;
}

static void
measure_piece (Piece *piece, char separator)
{
  const gsize n_separators = separator == ' ' ? count_gaps (piece->start, piece->end)
                                              : count_bytes (piece->start, piece->end, separator);

  piece->n_lines = count_bytes (piece->start, piece->end, '\n');
  piece->max_cells =
      MIN (n_separators, (piece->n_lines + 1) * QD_MAX_TABLE_COLUMNS) + piece->n_lines + 1;
}

/* Gives each piece room for as many rows and cells as it can have. */
static gboolean
make_room (QdTableCells *cells, Piece *pieces, guint n, guint max_rows, GError **error)
{
  gsize n_lines = 0, n_cells = 0;

  for (Piece *piece = pieces; piece < pieces + n; piece++)
    {
      piece->first_line = n_lines + 1;
      piece->first_cell = n_cells;
      n_lines += piece->n_lines;
      n_cells += piece->max_cells;
    }
  if (n_lines > MAX_LINES)
    return qd_fail (error, QD_ERROR_INPUT, _ ("A table can have at most %s lines."),
                    qd_label_count (MAX_LINES).text);
  if ((cells->starts = qd_try_alloc_unfilled (n_cells, sizeof *cells->starts, error)) == NULL
      || (cells->rows =
              qd_try_alloc_unfilled (MIN (n_lines + 1, max_rows), sizeof *cells->rows, error))
             == NULL)
    return FALSE;

  for (Piece *piece = pieces; piece < pieces + n; piece++)
    piece->found =
        (QdTableCells){ cells->text, cells->starts, cells->rows + piece->first_line - 1 };
  return TRUE;
}

static void
append_rows (QdTableCells *cells, const QdTableCells *found)
{
  if (cells->n_rows == 0 && found->comment.line > 0)
    cells->comment = found->comment;
  if (found->rows != cells->rows + cells->n_rows)
    memmove (cells->rows + cells->n_rows, found->rows, found->n_rows * sizeof *found->rows);
  cells->n_rows += found->n_rows;
  cells->n_quoted_starts += found->n_quoted_starts;
  cells->too_wide_line = found->too_wide_line;
}

gboolean
qd_table_cells_split (QdTableCells *cells,
                      gsize length,
                      char separator,
                      guint max_rows,
                      int threads,
                      GError **error)
{
  gsize cuts[QD_MAX_CHUNKS + 1];
  const guint n_chunks = qd_chunks_cut_lines (cells->text, length, threads, cuts);
  Syntax syntax = { separator };
  Piece pieces[QD_MAX_CHUNKS];
  guint n;

  /* Cells are found by 32 bits. No table of an allowed size grows so much in UTF-8. */
  if (length > G_MAXUINT32 - MAX_LINES)
    return qd_fail_for_memory (length, error);

  threads = n_chunks > 1 ? threads : 1;
  syntax.last_quote = find_last_quote (cells->text, cuts, n_chunks, threads);
  syntax.ends_cell['\t'] = separator == ' ';
  syntax.ends_cell['\0'] = syntax.ends_cell['\n'] = syntax.ends_cell[(guint8) separator] = TRUE;
  n = cut_pieces (cells->text, cuts, n_chunks, &syntax, threads, pieces);

#pragma omp parallel for num_threads(threads)
  for (guint i = 0; i < n; i++)
    measure_piece (&pieces[i], separator);
  if (!make_room (cells, pieces, n, max_rows, error))
    return FALSE;

#pragma omp parallel for num_threads(threads)
  for (guint i = 0; i < n; i++)
    split_piece (&pieces[i], &syntax, max_rows);
  for (guint i = 0; i < n && cells->too_wide_line == 0; i++)
    append_rows (cells, &pieces[i].found);
  return TRUE;
}

void
qd_table_cells_clear (QdTableCells *cells)
{
  g_free (cells->text);
  g_free (cells->starts);
  g_free (cells->rows);
}
