#include "qd-esri-grid.h"

#include "qd-alloc.h"
#include "qd-number.h"
#include "qd-text.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define USUAL_NO_DATA (-9999)

typedef enum
{
  COLUMNS,
  ROWS,
  WEST,
  SOUTH,
  WEST_CENTRE,
  SOUTH_CENTRE,
  CELL_SIZE,
  CELL_WIDTH,
  CELL_HEIGHT,
  NO_DATA,
  N_KEYS,
} Key;

static const char *const keys[N_KEYS] = {
  "ncols",
  "nrows",
  "xllcorner",
  "yllcorner",
  "xllcenter xllcentre",
  "yllcenter yllcentre",
  "cellsize",
  "dx",
  "dy",
  "nodata_value nodata",
};

typedef struct
{
  const char *next, *end;
  guint line;
  char word[80]; /* the last that was read, cut to fit; empty at the end */
} Words;

static void
read_word (Words *words)
{
  gsize length = 0;

  for (; words->next < words->end && (guchar) *words->next <= ' '; words->next++)
    words->line += *words->next == '\n';
  for (; words->next < words->end && (guchar) *words->next > ' '; words->next++)
    if (length + 1 < sizeof words->word)
      words->word[length++] = *words->next;
  words->word[length] = '\0';
}

static Words
start_words (GBytes *bytes)
{
  const gsize size = g_bytes_get_size (bytes), mark = strlen (BYTE_ORDER_MARK);
  const char *text = size > 0 ? g_bytes_get_data (bytes, NULL) : "";
  Words words = { text, text + size, 1 };

  if (size >= mark && memcmp (text, BYTE_ORDER_MARK, mark) == 0)
    words.next += mark;
  read_word (&words);
  return words;
}

static Key
find_key (const char *word)
{
  Key key = 0;

  while (key < N_KEYS && (*word == '\0' || !qd_text_is_one_of (word, keys[key])))
    key++;
  return key;
}

gboolean
qd_esri_grid_sniff (GBytes *head)
{
  const Words words = start_words (head);

  return find_key (words.word) < N_KEYS;
}

/* No program groups the digits of a grid, so a comma is a decimal mark. */
static gboolean
take_number (Words *words, double *number, GError **error)
{
  if (*words->word == '\0')
    return qd_fail (error, QD_ERROR_INPUT,
                    _ ("The grid is cut short: it ends on line %u, before its cells do."),
                    words->line);
  if (!qd_number_parse (words->word, strchr (words->word, ',') != NULL ? ',' : '.', number))
    {
      if (!qd_text_is_one_of (words->word, "nan -nan na null * inf -inf"))
        return qd_fail (error, QD_ERROR_INPUT, _ ("Line %u of the grid has text for a number."),
                        words->line);
      *number = NAN;
    }
  read_word (words);
  return TRUE;
}

static gboolean
is_count (double number)
{
  return number >= 1 && number <= G_MAXINT && number == floor (number);
}

static gboolean
place_grid (QdGisGrid *grid, const double *header, GError **error)
{
  const double width = isnan (header[CELL_SIZE]) ? header[CELL_WIDTH] : header[CELL_SIZE],
               height = isnan (header[CELL_SIZE]) ? header[CELL_HEIGHT] : header[CELL_SIZE],
               west = isnan (header[WEST]) ? header[WEST_CENTRE] - width / 2 : header[WEST],
               south = isnan (header[SOUTH]) ? header[SOUTH_CENTRE] - height / 2 : header[SOUTH];

  grid->extent =
      (QdExtent){ west, south, west + header[COLUMNS] * width, south + header[ROWS] * height };
  if (!is_count (header[COLUMNS]) || !is_count (header[ROWS])
      || !(grid->extent.x_max > west && grid->extent.y_max > south)
      || !isfinite (qd_extent_width (&grid->extent) + qd_extent_height (&grid->extent)))
    return qd_fail (
        error, QD_ERROR_INPUT,
        _ ("The grid’s header needs sound numbers for ncols, nrows, xllcorner, yllcorner and cellsize."));
  grid->size = (QdSize){ header[COLUMNS], header[ROWS] };
  return TRUE;
}

gboolean
qd_esri_grid_parse (QdGisGrid *grid, GBytes *bytes, GError **error)
{
  Words words = start_words (bytes);
  double header[N_KEYS];
  gsize n;

  for (Key key = 0; key < N_KEYS; key++)
    header[key] = key == NO_DATA ? USUAL_NO_DATA : NAN;
  for (Key key; (key = find_key (words.word)) < N_KEYS;)
    {
      read_word (&words);
      if (!take_number (&words, &header[key], error))
        return FALSE;
    }
  if (!place_grid (grid, header, error))
    return FALSE;

  /* A file with fewer bytes than cells ends before this room does. */
  n = (gsize) grid->size.width * grid->size.height;
  if ((grid->cells =
           qd_try_alloc_unfilled (MIN (n, g_bytes_get_size (bytes)), sizeof (double), error))
      == NULL)
    return FALSE;

  for (gsize i = 0; i < n; i++)
    {
      if (!take_number (&words, &grid->cells[i], error))
        return FALSE;
      if (grid->cells[i] == header[NO_DATA])
        grid->cells[i] = NAN;
    }
  return *words.word == '\0'
         || qd_fail (error, QD_ERROR_INPUT,
                     _ ("The grid has more numbers than its header’s %d×%d, from line %u on."),
                     grid->size.width, grid->size.height, words.line);
}
