/* Numbers in tables, against the C library's digits. */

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
  for (int exponent = -30; exponent <= 30; exponent++)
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

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/numbers/edges", test_edges);
  g_test_add_func ("/numbers/seeded", test_seeded_numbers);
  return g_test_run ();
}
