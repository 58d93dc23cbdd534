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
#define QD_DIGITS_ZEROS 0x3030303030303030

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

/* The eight digits of @value, a byte each, with the first in the lowest byte. It is cut in halves
 * three times, and each multiplication divides all the parts at once. */
static inline guint64
qd_digits_spread (guint32 value)
{
  const guint64 fours = value / 10000 | (guint64) (value % 10000) << 32;
  const guint64 hundreds = fours * 10486 >> 20 & 0x0000007F0000007F;
  const guint64 twos = hundreds | (fours - 100 * hundreds) << 16;
  const guint64 tens = twos * 103 >> 10 & 0x000F000F000F000F;

  return tens | (twos - 10 * tens) << 8;
}

static inline void
qd_digits_store (char *out, guint64 digits)
{
  memcpy (out, &(guint64){ GUINT64_TO_LE (digits | QD_DIGITS_ZEROS) }, sizeof digits);
}

/* The last @width digits of @value, at most eight, with leading zeros. */
static inline char *
qd_digits_put_padded (char *out, guint32 value, guint width)
{
  qd_digits_store (out, qd_digits_spread (value) >> 8 * (8 - width));
  return out + width;
}

/* For a @value of at most eight digits. */
static inline char *
qd_digits_put_short (char *out, guint32 value)
{
  const guint64 digits = qd_digits_spread (value);
  const guint n_zeros = __builtin_ctzll (digits | (guint64) 1 << 56) / 8;

  qd_digits_store (out, digits >> 8 * n_zeros);
  return out + 8 - n_zeros;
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
