/* Writes the numbers of large tables straight into a text, whatever the locale:
 *
 *   char *out = qd_digits_reserve (text, n * QD_DIGITS_ROOM);
 *   out = qd_digits_put_double (out, x);
 *   *out++ = '\n';
 *   qd_digits_commit (text, out); */

#pragma once

#include "qd-base.h"

/* For one number and a separator. Whole words are stored, so bytes after the number may change. */
#define QD_DIGITS_ROOM 40

#define QD_DIGITS_PAST_EIGHT 100000000

/* "0000", "0001" and so on up to "9999", back to back. */
extern const char qd_digits_by_four[];

/* Returns the end of @text, with room for @size bytes after it. */
static inline char *
qd_digits_reserve (GString *text, gsize size)
{
  const gsize length = text->len;

  if (length + size >= text->allocated_len)
    g_string_truncate (g_string_set_size (text, length + size), length);
  return text->str + length;
}

/* Makes @text end at @end. */
static inline void
qd_digits_commit (GString *text, char *end)
{
  *end = '\0';
  text->len = end - text->str;
}

/* The eight digits of @value as characters, with the first in the lowest byte. */
static inline guint64
qd_digits_get_eight (guint32 value)
{
  guint32 first, second;

  memcpy (&first, qd_digits_by_four + sizeof first * (value / 10000), sizeof first);
  memcpy (&second, qd_digits_by_four + sizeof second * (value % 10000), sizeof second);
  return GUINT32_FROM_LE (first) | (guint64) GUINT32_FROM_LE (second) << 32;
}

/* The last @width digits of a @value that has at most eight, with leading zeros. */
static inline char *
qd_digits_put_padded (char *out, guint32 value, guint width)
{
  const guint64 digits = GUINT64_TO_LE (qd_digits_get_eight (value) >> 8 * (8 - width));

  memcpy (out, &digits, sizeof digits);
  return out + width;
}

/* For a @value of at most eight digits. Its bits tell how many to within one, without a branch. */
static inline char *
qd_digits_put_short (char *out, guint32 value)
{
  static const guint32 least[] = { 0, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000 };
  const guint width = (32 - __builtin_clz (value | 1)) * 1233 >> 12; /* times log 2 */

  return qd_digits_put_padded (out, value, width + (value >= least[width]));
}

char *qd_digits_put_long (char *out, guint64 value);

static inline char *
qd_digits_put_unsigned (char *out, guint64 value)
{
  return value < QD_DIGITS_PAST_EIGHT ? qd_digits_put_short (out, value)
                                      : qd_digits_put_long (out, value);
}

static inline char *
qd_digits_put_signed (char *out, gint64 value)
{
  *out = '-';
  return qd_digits_put_unsigned (out + (value < 0), value < 0 ? -(guint64) value : (guint64) value);
}

/* As "%.15g", "%.16g" or "%.17g" would: the first that reads back as exactly @value. Or "NaN". */
char *qd_digits_put_double (char *out, double value);
