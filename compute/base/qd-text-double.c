/* Tables of millions of numbers are written, and printf takes a microsecond for each. Those that
 * need no exponent are therefore converted here, in exact integer arithmetic. */

#include "qd-text.h"

#define LEAST_PLAIN 1e-4
#define PAST_PLAIN 1e15

/* @digits × 10^−@decimals */
typedef struct
{
  guint64 digits;
  int decimals;
} Decimal;

static guint64
power_of_five (int exponent)
{
  guint64 power = 1;

  for (guint64 square = 5; exponent > 0; exponent /= 2, square *= square)
    power *= exponent % 2 != 0 ? square : 1;
  return power;
}

/* The nearest decimal of 15, 16 or 17 digits: the first that is nearer to @size than to any other
 * double. The gap below a power of two is narrower, but 15 digits hold those exactly. */
static Decimal
find_decimal (double size)
{
  int exponent;
  const guint64 mantissa = frexp (size, &exponent) * 0x1p53;
  const int decimals = 16 - (int) floor ((exponent - 1) * (G_LN2 / G_LN10));

  /* @size × 10^decimals has 17 or 18 digits, and is held with @shift binary places. */
  const int shift = 53 - exponent - decimals;
  const guint64 gap = power_of_five (decimals);
  const unsigned __int128 scaled = (unsigned __int128) mantissa * gap;
  const guint64 whole = scaled >> shift;

  for (guint unit = whole < 100000000000000000 ? 100 : 1000;; unit /= 10)
    {
      const guint64 below = whole / unit;
      const guint64 down = (guint64) scaled - (below * unit << shift),
                    up = ((guint64) unit << shift) - down;

      if (2 * MIN (down, up) < gap || unit == 1)
        return (Decimal){ (below + (up < down || (up == down && below % 2 != 0))) * unit,
                          decimals };
    }
}

static void
append_decimal (GString *string, Decimal number, gboolean is_negative)
{
  char text[32], *const end = text + sizeof text, *start = end;

  for (; number.decimals >= 4 && number.digits % 10000 == 0; number.decimals -= 4)
    number.digits /= 10000;
  for (; number.decimals > 0 && number.digits % 10 == 0; number.decimals--)
    number.digits /= 10;

  for (int place = -number.decimals; place <= 0 || number.digits > 0; place++, number.digits /= 10)
    {
      if (place == 0 && start < end)
        *--start = '.';
      *--start = '0' + number.digits % 10;
    }
  if (is_negative)
    *--start = '-';
  g_string_append_len (string, start, end - start);
}

static void
append_by_printf (GString *string, double value)
{
  static const char *const formats[] = { "%.15g", "%.16g", "%.17g" };
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++)
    if (g_ascii_strtod (g_ascii_formatd (text, sizeof text, formats[i], value), NULL) == value)
      break;
  g_string_append (string, text);
}

void
qd_text_append_double (GString *string, double value)
{
  const double size = fabs (value);

  if (isnan (value))
    g_string_append (string, "NaN");
  else if (size == 0)
    append_decimal (string, (Decimal){ 0 }, signbit (value));
  else if (size >= LEAST_PLAIN && size < PAST_PLAIN)
    append_decimal (string, find_decimal (size), value < 0);
  else
    append_by_printf (string, value);
}
