/* Numbers in tables, against the C library's digits. */

#include "qd-digits.h"
#include "qd-text.h"

#include <stdio.h>

static void
check (double value)
{
  g_autoptr (GString) written = g_string_new (NULL);
  char expected[32];

  for (int digits = 15; digits <= 17; digits++)
    if (snprintf (expected, sizeof expected, "%.*g", digits, value) > 0
        && strtod (expected, NULL) == value)
      break;
  qd_text_append_double (written, value);
  g_assert_cmpstr (written->str, ==, isnan (value) ? "NaN" : expected);
}

static void
check_round (double value)
{
  check (nextafter (value, 0));
  check (value);
  check (-nextafter (value, INFINITY));
}

static void
test_edges (void)
{
  const double specials[] = { 0, -0.0, NAN, INFINITY, -INFINITY, G_MAXDOUBLE, 0.1 + 0.2 };

  for (guint i = 0; i < G_N_ELEMENTS (specials); i++)
    check (specials[i]);
  for (int exponent = -1074; exponent <= 1023; exponent++)
    check_round (ldexp (1, exponent));
  for (int exponent = -323; exponent <= 308; exponent++)
    check_round (pow (10, exponent));
}

/* Floats end in the middle between two decimals, and typed numbers are short. */
static void
test_seeded_numbers (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (int i = 0; i < 100000; i++)
    {
      const double value = ldexp (g_rand_double (random), g_rand_int_range (random, -20, 60));

      check (value);
      check ((float) value);
      check (g_rand_int (random) / pow (10, g_rand_int_range (random, 0, 14)));
    }
}

/* Outside the plain range the powers of ten are not exact, and large integers fall on ties. */
static void
test_every_magnitude (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (2);

  for (int i = 0; i < 30000; i++)
    {
      check (ldexp (g_rand_double (random), g_rand_int_range (random, -1074, 1024)));
      check (ldexp (g_rand_double (random), g_rand_int_range (random, 50, 80)));
      check (ldexp (g_rand_int_range (random, 0, 1 << 12), g_rand_int_range (random, -80, 80)));
      check (g_rand_int_range (random, 0, 1000) * pow (10, g_rand_int_range (random, -40, 40)));
    }
}

/* The room is allocated, so that a sanitizer sees a store beyond it. */
static void
check_integer (guint64 value)
{
  g_autofree char *written = g_malloc (QD_DIGITS_ROOM);
  char expected[32];

  snprintf (expected, sizeof expected, "%" G_GUINT64_FORMAT, value);
  *qd_digits_put_unsigned (written, value) = '\0';
  g_assert_cmpstr (written, ==, expected);
  snprintf (expected, sizeof expected, "%" G_GINT64_FORMAT, (gint64) value);
  *qd_digits_put_signed (written, (gint64) value) = '\0';
  g_assert_cmpstr (written, ==, expected);
}

static void
test_integers (void)
{
  guint64 power = 1;

  for (guint64 value = 0; value < 10000; value++)
    {
      check_integer (value);
      check_integer (-value);
      check_integer (value * 10001);
    }
  for (int digits = 0; digits < 20; digits++, power *= 10)
    {
      check_integer (power);
      check_integer (power - 1);
      check_integer (-power);
    }
  check_integer (G_MAXINT64);
  check_integer (G_MININT64);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/numbers/edges", test_edges);
  g_test_add_func ("/numbers/seeded", test_seeded_numbers);
  g_test_add_func ("/numbers/magnitudes", test_every_magnitude);
  g_test_add_func ("/numbers/integers", test_integers);
  return g_test_run ();
}
