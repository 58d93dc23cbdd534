/* printf takes a microsecond to find the digits of a double. Here the double is multiplied by a
 * power of ten in fixed point, and printf gets only the rare ones that this cannot decide. */

#include "qd-digits.h"

#define MANTISSA_BITS 52
#define HIDDEN_BIT ((guint64) 1 << MANTISSA_BITS)
#define EXPONENT_BIAS 1023

/* The powers of ten that give any normal double 17 digits before the point. */
#define LEAST_POWER (-292)
#define GREATEST_POWER 324
#define PAST_17_DIGITS 100000000000000000

/* A product keeps this many binary places. Up to a certain power it is exact, and otherwise wrong
 * by less than a few of the last place. */
#define PLACES 56
#define GREATEST_EXACT_POWER 22
#define PRODUCT_ERROR 8

#define EIGHT_ZEROS 0x3030303030303030

/* clang-format off */
#define ONE_MORE(x) x "0" x "1" x "2" x "3" x "4" x "5" x "6" x "7" x "8" x "9"
#define TWO_MORE(x) \
  ONE_MORE (x "0") ONE_MORE (x "1") ONE_MORE (x "2") ONE_MORE (x "3") ONE_MORE (x "4") \
  ONE_MORE (x "5") ONE_MORE (x "6") ONE_MORE (x "7") ONE_MORE (x "8") ONE_MORE (x "9")
#define THREE_MORE(x) \
  TWO_MORE (x "0") TWO_MORE (x "1") TWO_MORE (x "2") TWO_MORE (x "3") TWO_MORE (x "4") \
  TWO_MORE (x "5") TWO_MORE (x "6") TWO_MORE (x "7") TWO_MORE (x "8") TWO_MORE (x "9")

const char qd_digits_by_four[] =
  THREE_MORE ("0") THREE_MORE ("1") THREE_MORE ("2") THREE_MORE ("3") THREE_MORE ("4")
  THREE_MORE ("5") THREE_MORE ("6") THREE_MORE ("7") THREE_MORE ("8") THREE_MORE ("9");
/* clang-format on */

typedef unsigned __int128 Wide;

/* @mantissa × 2^@exponent, with the top bit set. */
typedef struct
{
  Wide mantissa;
  int exponent;
} Power;

static const Power *
get_powers_of_ten (void)
{
  static Power table[GREATEST_POWER - LEAST_POWER + 1];
  static gsize is_filled;
  Power *const one = table - LEAST_POWER;

  if (g_once_init_enter (&is_filled))
    {
      *one = (Power){ (Wide) 1 << 127, -127 };
      for (Power *power = one; power < one + GREATEST_POWER; power++)
        {
          const Wide larger = power->mantissa / 8 * 5;
          const int shift = larger >> 127 == 0;

          power[1] = (Power){ larger << shift, power->exponent + 4 - shift };
        }
      for (Power *power = one; power > table; power--)
        {
          const Wide smaller = power->mantissa / 5 * 4;
          const int shift = smaller >> 127 == 0;

          power[-1] = (Power){ smaller << shift, power->exponent - 3 - shift };
        }
      g_once_init_leave (&is_filled, TRUE);
    }
  return one;
}

/* A double times a power of ten. A decimal reads back as that double if it lies within the reach
 * on its side, which is half the way to the next double. All but @whole are in binary places. */
typedef struct
{
  guint64 whole, fraction;
  guint64 reach_down, reach_up;
  gboolean is_exact;
} Scaled;

static inline Scaled
scale (guint64 mantissa, int exponent, int power)
{
  const Power *factor = &get_powers_of_ten ()[power];
  const guint64 high = factor->mantissa >> 64, low = factor->mantissa;
  const guint64 full = mantissa << (63 - MANTISSA_BITS);
  const guint shift = (guint) (-1 - exponent - factor->exponent - PLACES) % 64;
  const Wide product = ((Wide) full * high + ((Wide) full * low >> 64)) >> shift;
  const guint64 reach = high >> (shift - (62 - MANTISSA_BITS));

  return (Scaled){ product >> PLACES, product & (((guint64) 1 << PLACES) - 1),
                   mantissa == HIDDEN_BIT ? reach / 2 : reach, reach,
                   power >= 0 && power <= GREATEST_EXACT_POWER };
}

static inline gboolean
is_near (guint64 a, guint64 b)
{
  return a - b + PRODUCT_ERROR <= 2 * (guint64) PRODUCT_ERROR;
}

typedef struct
{
  guint64 digits;
  gboolean reads_back, is_in_doubt;
} Rounded;

/* To the nearest multiple of @unit, or the even one of two. The outcomes follow no pattern, so
 * there are no branches. */
static inline Rounded
round_to (const Scaled *scaled, guint64 unit)
{
  const guint64 below = scaled->whole / unit;
  const guint64 down = scaled->whole % unit << PLACES | scaled->fraction,
                up = (unit << PLACES) - down;
  const gboolean goes_up = up < down + below % 2;
  const guint64 distance = MIN (up, down), reach = goes_up ? scaled->reach_up : scaled->reach_down;

  return (Rounded){ (below + goes_up) * unit, distance < reach,
                    is_near (distance, reach) || (!scaled->is_exact && is_near (up, down)) };
}

/* 17 digits, of which @precision count. The first stands for 10^@exponent. */
typedef struct
{
  guint64 digits;
  int precision, exponent;
} Decimal;

/* For the @bits of a normal double. FALSE if the product is too coarse to tell. */
static gboolean
find_decimal (guint64 bits, Decimal *decimal)
{
  const guint64 mantissa = bits % HIDDEN_BIT | HIDDEN_BIT;
  const int exponent = (int) (bits >> MANTISSA_BITS & 0x7FF) - EXPONENT_BIAS;
  /* That fraction is the logarithm of 2. The result may be one too low. */
  int magnitude = exponent * 315653 >> 20;
  Scaled scaled = scale (mantissa, exponent, 16 - magnitude);
  Rounded to_15, to_16, to_17;
  guint64 digits;

  if (scaled.whole >= PAST_17_DIGITS)
    scaled = scale (mantissa, exponent, 16 - ++magnitude);
  to_15 = round_to (&scaled, 100);
  to_16 = round_to (&scaled, 10);
  to_17 = round_to (&scaled, 1);
  digits = to_17.digits + to_16.reads_back * (to_16.digits - to_17.digits);

  *decimal = to_15.reads_back ? (Decimal){ to_15.digits, 15, magnitude }
                              : (Decimal){ digits, 17 - to_16.reads_back, magnitude };
  if (decimal->digits == PAST_17_DIGITS)
    *decimal = (Decimal){ PAST_17_DIGITS / 10, decimal->precision, magnitude + 1 };
  return !(to_15.is_in_doubt || to_16.is_in_doubt || to_17.is_in_doubt);
}

/* Stores all 17, and returns how many there are without the zeros at their end. */
static int
store_digits (char *out, guint64 digits)
{
  const guint32 head = digits / QD_DIGITS_PAST_EIGHT;
  const guint64 middle = qd_digits_get_eight (head % QD_DIGITS_PAST_EIGHT) ^ EIGHT_ZEROS,
                tail = qd_digits_get_eight (digits % QD_DIGITS_PAST_EIGHT) ^ EIGHT_ZEROS;

  *out = '0' + head / QD_DIGITS_PAST_EIGHT;
  qd_digits_put_padded (out + 1, head % QD_DIGITS_PAST_EIGHT, 8);
  qd_digits_put_padded (out + 9, digits % QD_DIGITS_PAST_EIGHT, 8);
  return tail != 0     ? 17 - __builtin_clzll (tail) / 8
         : middle != 0 ? 9 - __builtin_clzll (middle) / 8
                       : 1;
}

/* With @n_whole of the digits before the point. */
static char *
put_with_point (char *out, guint64 digits, int n_whole)
{
  const int n_digits = store_digits (out, digits);

  if (n_digits <= n_whole)
    return out + n_whole;
  memmove (out + n_whole + 1, out + n_whole, 16);
  out[n_whole] = '.';
  return out + n_digits + 1;
}

static char *
put_decimal (char *out, Decimal decimal)
{
  const int exponent = decimal.exponent;

  if (exponent < -4 || exponent >= decimal.precision)
    {
      out = put_with_point (out, decimal.digits, 1);
      *out++ = 'e';
      *out++ = exponent < 0 ? '-' : '+';
      return qd_digits_put_padded (out, ABS (exponent), ABS (exponent) < 100 ? 2 : 3);
    }
  if (exponent >= 0)
    return put_with_point (out, decimal.digits, exponent + 1);

  memset (out, '0', 8);
  out[1] = '.';
  out += 1 - exponent;
  return out + store_digits (out, decimal.digits);
}

static char *
put_by_printf (char *out, double value)
{
  static const char *const formats[] = { "%.15g", "%.16g", "%.17g" };

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++)
    if (g_ascii_strtod (g_ascii_formatd (out, QD_DIGITS_ROOM, formats[i], value), NULL) == value)
      break;
  return out + strlen (out);
}

char *
qd_digits_put_double (char *out, double value)
{
  char *const after_sign = out + (signbit (value) != 0);
  Decimal decimal;
  guint64 bits;

  memcpy (&bits, &value, sizeof bits);
  *out = '-';
  if (isnormal (value) && find_decimal (bits, &decimal))
    return put_decimal (after_sign, decimal);
  if (value == 0)
    return qd_digits_put_short (after_sign, 0);
  return isnan (value) ? stpcpy (out, "NaN") : put_by_printf (out, value);
}

char *
qd_digits_put_long (char *out, guint64 value)
{
  const guint64 head = value / QD_DIGITS_PAST_EIGHT;

  out = head < QD_DIGITS_PAST_EIGHT ? qd_digits_put_short (out, head)
                                    : qd_digits_put_long (out, head);
  return qd_digits_put_padded (out, value % QD_DIGITS_PAST_EIGHT, 8);
}
