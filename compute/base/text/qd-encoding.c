#include "qd-encoding.h"

#include "qd-alloc.h"
#include "qd-chunks.h"
#include "qd-question.h"
#include "qd-text.h"

#define SNIFF_BYTES 4096
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define DOS_END_OF_FILE '\x1A'

const QdParamChoice qd_encoding_choices[] = {
  { "UTF-8", N_ ("Unicode (UTF-8)") },
  { "Windows-1252", N_ ("Western European (Windows-1252)") },
  { "Windows-1250", N_ ("Central European (Windows-1250)") },
  { "Windows-1251", N_ ("Cyrillic (Windows-1251)") },
  { "GB18030", N_ ("Simplified Chinese (GB18030)") },
  { "Big5", N_ ("Traditional Chinese (Big5)") },
  { "CP932", N_ ("Japanese (Shift JIS)") },
  { "CP949", N_ ("Korean (Windows-949)") },
  { "UTF-16", N_ ("Unicode (UTF-16)") },
  { 0 },
};

gboolean
qd_text_sniff (const guint8 *head, gsize size)
{
  if (size >= 2 && (memcmp (head, "\xFF\xFE", 2) == 0 || memcmp (head, "\xFE\xFF", 2) == 0))
    return TRUE;

  for (gsize i = 0; i < MIN (size, SNIFF_BYTES); i++)
    if (head[i] < '\t' || (head[i] > '\r' && head[i] < DOS_END_OF_FILE))
      return FALSE;
  return TRUE;
}

gboolean
qd_text_check_not_compressed (GBytes *bytes, GError **error)
{
  gsize size;
  const char *head = g_bytes_get_data (bytes, &size);

  /* gzip, zip, xz and Zstandard */
  if (size >= 4
      && (memcmp (head, "\x1F\x8B\x08", 3) == 0 || memcmp (head, "PK\x03\x04", 4) == 0
          || memcmp (head, "\xFD\x37zX", 4) == 0 || memcmp (head, "\x28\xB5\x2F\xFD", 4) == 0))
    return qd_fail (error, QD_ERROR_INPUT, _ ("This file is compressed. Unpack it first."));
  return TRUE;
}

gboolean
qd_encoding_fail_unknown (const char *encoding, GError **error)
{
  return qd_fail (error, QD_ERROR_USAGE,
                  _ ("“%s” is not a known encoding. Examples are UTF-8, Windows-1252 and GB18030."),
                  encoding);
}

/* The line on which the first @size bytes end. They are known to fit @encoding. */
static guint
count_lines (const char *data, gsize size, const char *encoding)
{
  g_autofree char *text = g_convert (data, size, "UTF-8", encoding, NULL, NULL, NULL);
  guint lines = 1;

  for (const char *at = text; at != NULL && *at != '\0'; at++)
    lines += *at == '\n' || (at[0] == '\r' && at[1] != '\n');
  return lines;
}

static void
ask_for_encoding (const char *encoding, guint line, GError **error)
{
  (void) qd_ask (error, _ ("Line %u is not text in %s. Which encoding was the file saved in?"),
                 line, encoding);
  for (const QdParamChoice *choice = qd_encoding_choices; choice->name != NULL; choice++)
    if (g_ascii_strcasecmp (choice->name, encoding) != 0)
      qd_offer (error, _ (choice->label), "encoding", choice->name, NULL);
  qd_offer_typed (error, _ ("Another encoding"), "encoding", "NAME");
}

/* Makes all line ends LF. Drops every byte order mark, since joined files have one in each part.
 * Returns the length of the result, which goes to @out unless that is NULL. */
static gsize
normalize_lines (const char *in, gsize size, char *out)
{
  static const char specials[] = { '\r', DOS_END_OF_FILE, '\xEF' };
  const char *end = in + size, *next[G_N_ELEMENTS (specials)] = { NULL };
  gsize length = 0;

  while (in < end)
    {
      const char *stop = end;

      for (guint i = 0; i < G_N_ELEMENTS (specials); i++)
        {
          if ((next[i] == NULL || next[i] < in)
              && (next[i] = memchr (in, specials[i], end - in)) == NULL)
            next[i] = end;
          stop = MIN (stop, next[i]);
        }
      if (out != NULL)
        memcpy (out + length, in, stop - in);
      length += stop - in;
      if (stop == end)
        break;

      in = stop + 1;
      if (*stop == '\xEF' && memcmp (stop, BYTE_ORDER_MARK, strlen (BYTE_ORDER_MARK)) == 0)
        in = stop + strlen (BYTE_ORDER_MARK);
      else if (*stop != DOS_END_OF_FILE && !(*stop == '\r' && in < end && *in == '\n'))
        {
          if (out != NULL)
            out[length] = *stop == '\r' ? '\n' : *stop;
          length++;
        }
    }
  return length;
}

/* Whether the byte 0A always ends a line, and no state outlasts it. */
static gboolean
can_cut_at_lines (const char *encoding)
{
  return qd_text_is_one_of (encoding, "UTF-8 GB18030 GBK Big5 CP932 CP949 Shift_JIS Latin1")
         || g_ascii_strncasecmp (encoding, "Windows-125", strlen ("Windows-125")) == 0
         || g_ascii_strncasecmp (encoding, "CP125", strlen ("CP125")) == 0
         || g_ascii_strncasecmp (encoding, "ISO-8859-", strlen ("ISO-8859-")) == 0;
}

/* Some lines on their way to the text. */
typedef struct
{
  const char *utf8;
  char *converted; /* what that points to, unless the file is in UTF-8 itself */
  gsize size, n_read;
  gboolean is_unknown, is_valid;
  gsize offset, length; /* in the text */
} Piece;

static Piece
decode_piece (const char *data, gsize size, const char *encoding)
{
  Piece piece = { data, NULL, size, size };
  g_autoptr (GError) problem = NULL;

  piece.is_valid =
      g_ascii_strcasecmp (encoding, "UTF-8") == 0 && g_utf8_validate_len (data, size, NULL);
  if (!piece.is_valid)
    {
      piece.utf8 = piece.converted =
          g_convert (data, size, "UTF-8", encoding, &piece.n_read, &piece.size, &problem);
      piece.is_unknown = g_error_matches (problem, G_CONVERT_ERROR, G_CONVERT_ERROR_NO_CONVERSION);
      piece.is_valid = piece.utf8 != NULL && piece.n_read == size
                       && g_utf8_validate_len (piece.utf8, piece.size, NULL);
    }
  if (piece.is_valid)
    piece.length = normalize_lines (piece.utf8, piece.size, NULL);
  return piece;
}

static char *
join_pieces (Piece *pieces, guint n, int threads, gsize *length, GError **error)
{
  char *text;

  *length = 0;
  for (guint i = 0; i < n; i++)
    {
      pieces[i].offset = *length;
      *length += pieces[i].length;
    }
  if ((text = qd_try_alloc_unfilled (*length + 1, 1, error)) == NULL)
    return NULL;

#pragma omp parallel for num_threads(n > 1 ? threads : 1)
  for (guint i = 0; i < n; i++)
    normalize_lines (pieces[i].utf8, pieces[i].size, text + pieces[i].offset);
  text[*length] = '\0';
  return text;
}

char *
qd_text_decode (GBytes *bytes, const char *encoding, int threads, gsize *length, GError **error)
{
  const gsize size = g_bytes_get_size (bytes);
  const char *data = size > 0 ? g_bytes_get_data (bytes, NULL) : "";
  const char *from = encoding != NULL ? encoding : "UTF-8";
  gsize cuts[QD_MAX_CHUNKS + 1];
  const guint n = qd_chunks_cut_lines (data, size, can_cut_at_lines (from) ? threads : 1, cuts);
  Piece pieces[QD_MAX_CHUNKS];
  gsize n_read = 0;
  gboolean is_valid = TRUE;
  char *text = NULL;

  /* A conversion that outgrows its buffer doubles it. */
  if (!qd_text_check_not_compressed (bytes, error)
      || !qd_check_room (encoding != NULL ? 4 * size : size, error))
    return NULL;

#pragma omp parallel for schedule(dynamic) num_threads(n > 1 ? threads : 1)
  for (guint i = 0; i < n; i++)
    pieces[i] = decode_piece (data + cuts[i], cuts[i + 1] - cuts[i], from);

  for (guint i = 0; i < n && n_read == cuts[i]; i++)
    {
      n_read += pieces[i].n_read;
      is_valid &= pieces[i].is_valid;
    }
  if (is_valid)
    text = join_pieces (pieces, n, threads, length, error);
  for (guint i = 0; i < n; i++)
    g_free (pieces[i].converted);

  if (pieces[0].is_unknown)
    qd_encoding_fail_unknown (from, error);
  else if (!is_valid)
    ask_for_encoding (from, count_lines (data, n_read, from), error);
  return text;
}
