#include "qd-excerpt.h"

#define RUN 128 /* few enough to count in a byte, in vectors */
#define QUOTED_BEFORE 48
#define QUOTED_AFTER 120
#define MULTI_BYTE_SYNC_BYTES 4096

G_STATIC_ASSERT (MULTI_BYTE_SYNC_BYTES + 2 * QUOTED_AFTER + 8 <= QD_EXCERPT_MARGIN);

/* How many of the units in [from, to) are @value under @mask. */
#define DEFINE_COUNT(name, T)                                                                      \
  static gsize name (const guint8 *from, const guint8 *to, T mask, T value)                        \
  {                                                                                                \
    const T *units = (const T *) from;                                                             \
    const gsize n = (to - from) / sizeof (T);                                                      \
    gsize count = 0, i = 0;                                                                        \
    for (; i + RUN <= n; i += RUN)                                                                 \
      {                                                                                            \
        T in_run = 0;                                                                              \
        for (gsize j = 0; j < RUN; j++)                                                            \
          in_run += (T) (units[i + j] & mask) == value;                                            \
        count += in_run;                                                                           \
      }                                                                                            \
    for (; i < n; i++)                                                                             \
      count += (units[i] & mask) == value;                                                         \
    return count;                                                                                  \
  }

DEFINE_COUNT (count_bytes, guint8)
DEFINE_COUNT (count_pairs, guint16)

/* A UTF-16 unit as it reads in memory; and back. */
static guint16
as_stored (const QdDocument *document, guint16 unit)
{
  return document->charset.kind == QD_CHARSET_UTF16BE ? GUINT16_TO_BE (unit) : GUINT16_TO_LE (unit);
}

static guint
read_unit (const QdExcerpt *excerpt, gsize offset)
{
  const guint8 *at = qd_excerpt_at (excerpt, offset);

  return qd_document_get_unit (excerpt->document) == 1
             ? *at
             : as_stored (excerpt->document, *(const guint16 *) at);
}

/* A lead byte without a valid trail stands for itself. Only GB 18030 has digits in a character. */
static gsize
measure_multi_byte (const QdExcerpt *excerpt, gsize offset)
{
  const guint8 *at = qd_excerpt_at (excerpt, offset);
  const gsize left = excerpt->end - offset, length = excerpt->document->charset.lengths[at[0]];

  if (length == 1 || left < length)
    return 1;
  if (g_ascii_isdigit (at[1]))
    return left >= 4 && at[2] >= 0x81 && at[2] != 0xFF && g_ascii_isdigit (at[3]) ? 4 : 1;
  return at[1] >= 0x40 && at[1] != 0x7F && at[1] != 0xFF ? length : 1;
}

/* The start of the line that @offset is on, looking back no further than @limit. */
static gsize
find_line_start (const QdExcerpt *excerpt, gsize limit, gsize offset)
{
  const guint unit = qd_document_get_unit (excerpt->document);

  if (unit == 1)
    {
      const guint8 *first = qd_excerpt_at (excerpt, limit),
                   *last = memrchr (first, '\n', offset - limit);

      return last != NULL ? limit + (last + 1 - first) : limit;
    }
  while (offset > limit && read_unit (excerpt, offset - unit) != '\n')
    offset -= unit;
  return offset;
}

/* The end of that line, looking no further than @limit. */
static gsize
find_line_end (const QdExcerpt *excerpt, gsize offset, gsize limit)
{
  const guint unit = qd_document_get_unit (excerpt->document);

  if (unit == 1)
    {
      const guint8 *first = qd_excerpt_at (excerpt, offset);

      for (const char *mark = "\n\r"; *mark != '\0'; mark++)
        {
          const guint8 *found = memchr (first, *mark, limit - offset);

          limit = found != NULL ? offset + (found - first) : limit;
        }
      return limit;
    }
  while (offset + unit <= limit && read_unit (excerpt, offset) != '\n'
         && read_unit (excerpt, offset) != '\r')
    offset += unit;
  return offset;
}

void
qd_excerpt_skip (const QdExcerpt *excerpt, QdTextPosition *position, gsize offset, gsize line_feeds)
{
  const QdDocument *document = excerpt->document;
  const guint8 *from, *to;

  if (offset <= position->offset)
    return;

  if (line_feeds > 0)
    *position = (QdTextPosition){ find_line_start (excerpt, position->offset, offset),
                                  position->line + line_feeds, 1 };
  from = qd_excerpt_at (excerpt, position->offset);
  to = qd_excerpt_at (excerpt, offset);

  if (document->charset.kind == QD_CHARSET_MULTI_BYTE)
    for (; position->offset < offset; position->column++)
      position->offset += measure_multi_byte (excerpt, position->offset);
  else if (qd_document_get_unit (document) == 2)
    position->column +=
        (to - from) / 2
        - count_pairs (from, to, as_stored (document, 0xFC00), as_stored (document, 0xDC00));
  else
    position->column +=
        to - from
        - (document->charset.kind == QD_CHARSET_UTF8 ? count_bytes (from, to, 0xC0, 0x80) : 0);
  position->offset = MAX (position->offset, offset);
}

void
qd_excerpt_advance (const QdExcerpt *excerpt, QdTextPosition *position, gsize offset)
{
  const guint8 *from = qd_excerpt_at (excerpt, position->offset),
               *to = qd_excerpt_at (excerpt, MAX (offset, position->offset));

  qd_excerpt_skip (excerpt, position, offset,
                   qd_document_get_unit (excerpt->document) == 2
                       ? count_pairs (from, to, 0xFFFF, as_stored (excerpt->document, '\n'))
                       : count_bytes (from, to, 0xFF, '\n'));
}

/* The first character boundary from @offset on. */
static gsize
find_boundary (const QdExcerpt *excerpt, gsize offset)
{
  const QdDocument *document = excerpt->document;
  const guint unit = qd_document_get_unit (document);
  gsize at = offset;

  if (document->charset.kind == QD_CHARSET_MULTI_BYTE)
    {
      /* No byte below the digits is part of a longer character. */
      while (at > document->start && offset - at < MULTI_BYTE_SYNC_BYTES
             && read_unit (excerpt, at - 1) >= '0')
        at--;
      while (at < offset)
        at += measure_multi_byte (excerpt, at);
    }
  else if (document->charset.kind != QD_CHARSET_SINGLE_BYTE)
    while (at + unit <= excerpt->end && at < offset + 3
           && (unit == 2 ? (read_unit (excerpt, at) & 0xFC00) == 0xDC00
                         : (read_unit (excerpt, at) & 0xC0) == 0x80))
      at += unit;
  return at;
}

QdQuote
qd_excerpt_quote (const QdExcerpt *excerpt, gsize offset, gsize length)
{
  const QdDocument *document = excerpt->document;
  const gsize unit = qd_document_get_unit (document), rest = offset + length;
  const gsize earliest = offset - MIN (offset - document->start, QUOTED_BEFORE * unit);
  const gsize first = find_line_start (excerpt, earliest, offset);
  const gsize boundary = find_boundary (excerpt, first), start = MIN (boundary, offset);
  const gsize end = find_line_end (excerpt, rest, MIN (excerpt->end, rest + QUOTED_AFTER * unit));

  return (QdQuote){ (const char *) qd_excerpt_at (excerpt, start),
                    (const char *) qd_excerpt_at (excerpt, rest),
                    offset - start,
                    find_boundary (excerpt, end) - rest,
                    first > document->start && read_unit (excerpt, first - unit) != '\n',
                    end == rest + QUOTED_AFTER * unit };
}

static char *
decode (const QdCharset *charset,
        const char *bytes,
        gsize size,
        const char *prefix,
        const char *suffix)
{
  gsize converted_size = 0;
  g_autofree char *converted =
      charset->kind != QD_CHARSET_UTF8
          ? g_convert (bytes, size, "UTF-8", charset->iconv_name, NULL, &converted_size, NULL)
          : NULL;
  g_autofree char *valid = g_utf8_make_valid (converted != NULL ? converted : bytes,
                                              converted != NULL ? converted_size : size);
  GString *text = g_string_new (prefix);

  for (const char *c = valid; *c != '\0'; c = g_utf8_next_char (c))
    g_string_append_unichar (text,
                             g_unichar_iscntrl (g_utf8_get_char (c)) ? ' ' : g_utf8_get_char (c));
  return g_string_free (g_string_append (text, suffix), FALSE);
}

void
qd_quote_decode (const QdQuote *quote, const QdDocument *document, char **before, char **after)
{
  *before = decode (&document->charset, quote->before, quote->n_before,
                    quote->is_cut_before ? "…" : "", "");
  *after =
      decode (&document->charset, quote->after, quote->n_after, "", quote->is_cut_after ? "…" : "");
}
