/* Reading a document character by character: lines, columns and quotations. */

#include "qd-document.h"

#define RUN 128 /* few enough to count in a byte, in vectors */
#define QUOTED_BEFORE 48
#define QUOTED_AFTER 120
#define MULTI_BYTE_SYNC_BYTES 4096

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
read_unit (const QdDocument *document, gsize offset)
{
  return qd_document_get_unit (document) == 1
             ? document->data[offset]
             : as_stored (document, *(const guint16 *) (document->data + offset));
}

/* A lead byte without a valid trail stands for itself. Only GB 18030 has digits in a character. */
static gsize
measure_multi_byte (const QdDocument *document, gsize offset)
{
  const guint8 *at = document->data + offset;
  const gsize left = document->size - offset, length = document->charset.lengths[at[0]];

  if (length == 1 || left < length)
    return 1;
  if (g_ascii_isdigit (at[1]))
    return left >= 4 && at[2] >= 0x81 && at[2] != 0xFF && g_ascii_isdigit (at[3]) ? 4 : 1;
  return at[1] >= 0x40 && at[1] != 0x7F && at[1] != 0xFF ? length : 1;
}

/* The start of the line that @offset is on, looking back no further than @limit. */
static gsize
find_line_start (const QdDocument *document, gsize limit, gsize offset)
{
  const guint unit = qd_document_get_unit (document);

  if (unit == 1)
    {
      const guint8 *last = memrchr (document->data + limit, '\n', offset - limit);

      return last != NULL ? (gsize) (last + 1 - document->data) : limit;
    }
  while (offset > limit && read_unit (document, offset - unit) != '\n')
    offset -= unit;
  return offset;
}

void
qd_document_skip (const QdDocument *document, QdPlace *place, gsize offset, gsize line_feeds)
{
  const guint8 *from = document->data + place->offset, *to = document->data + offset;

  if (offset <= place->offset)
    return;

  if (line_feeds > 0)
    {
      *place = (QdPlace){ find_line_start (document, place->offset, offset),
                          place->line + line_feeds, 1 };
      from = document->data + place->offset;
    }

  if (document->charset.kind == QD_CHARSET_MULTI_BYTE)
    for (; place->offset < offset; place->column++)
      place->offset += measure_multi_byte (document, place->offset);
  else if (qd_document_get_unit (document) == 2)
    place->column +=
        (to - from) / 2
        - count_pairs (from, to, as_stored (document, 0xFC00), as_stored (document, 0xDC00));
  else
    place->column +=
        to - from
        - (document->charset.kind == QD_CHARSET_UTF8 ? count_bytes (from, to, 0xC0, 0x80) : 0);
  place->offset = MAX (place->offset, offset);
}

void
qd_document_advance (const QdDocument *document, QdPlace *place, gsize offset)
{
  const guint8 *from = document->data + place->offset,
               *to = document->data + MAX (offset, place->offset);

  qd_document_skip (document, place, offset,
                    qd_document_get_unit (document) == 2
                        ? count_pairs (from, to, 0xFFFF, as_stored (document, '\n'))
                        : count_bytes (from, to, 0xFF, '\n'));
}

/* The first character boundary from @offset on. */
static gsize
find_boundary (const QdDocument *document, gsize offset)
{
  const guint unit = qd_document_get_unit (document);
  gsize at = offset;

  if (document->charset.kind == QD_CHARSET_MULTI_BYTE)
    {
      /* No byte below the digits is part of a longer character. */
      while (at > document->start && offset - at < MULTI_BYTE_SYNC_BYTES
             && document->data[at - 1] >= '0')
        at--;
      while (at < offset)
        at += measure_multi_byte (document, at);
    }
  else if (document->charset.kind != QD_CHARSET_SINGLE_BYTE)
    while (at + unit <= document->size && at < offset + 3
           && (unit == 2 ? (read_unit (document, at) & 0xFC00) == 0xDC00
                         : (document->data[at] & 0xC0) == 0x80))
      at += unit;
  return at;
}

static char *
decode (const QdDocument *document, gsize from, gsize to, const char *prefix, const char *suffix)
{
  const char *bytes = (const char *) document->data + from;
  gsize size = to - from;
  g_autofree char *converted =
      document->charset.kind != QD_CHARSET_UTF8
          ? g_convert (bytes, size, "UTF-8", document->charset.iconv_name, NULL, &size, NULL)
          : NULL;
  g_autofree char *valid = g_utf8_make_valid (converted != NULL ? converted : bytes,
                                              converted != NULL ? size : to - from);
  GString *text = g_string_new (prefix);

  for (const char *c = valid; *c != '\0'; c = g_utf8_next_char (c))
    g_string_append_unichar (text,
                             g_unichar_iscntrl (g_utf8_get_char (c)) ? ' ' : g_utf8_get_char (c));
  return g_string_free (g_string_append (text, suffix), FALSE);
}

void
qd_document_quote (const QdDocument *document,
                   gsize offset,
                   gsize length,
                   char **before,
                   char **after)
{
  const guint unit = qd_document_get_unit (document);
  const gsize earliest = offset - MIN (offset - document->start, QUOTED_BEFORE * unit);
  const gsize first = find_line_start (document, earliest, offset), rest = offset + length;
  const gboolean is_cut = first > document->start && read_unit (document, first - unit) != '\n';
  gsize end = rest;

  while (end + unit <= document->size && end < rest + QUOTED_AFTER * unit
         && read_unit (document, end) != '\n' && read_unit (document, end) != '\r')
    end += unit;

  *before = decode (document, MIN (find_boundary (document, first), offset), offset,
                    is_cut ? "…" : "", "");
  *after = decode (document, rest, find_boundary (document, end), "",
                   end == rest + QUOTED_AFTER * unit ? "…" : "");
}
