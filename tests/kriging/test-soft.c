/* Double precision in integers, against the CPU's own. */

#include "qd-kriging-quadrants.h"
#include "qd-kriging-soft.h"

#include <glib.h>

#define N_TRIALS 50000

#define assert_same(soft, real) g_assert_cmphex (soft, ==, qd_double_to_bits (real))

/* Few digits make ties in rounding, and exact cancellation. */
static double
draw_number (void)
{
  const int digits = g_test_rand_bit () ? 53 : g_test_rand_int_range (1, 30);
  const double fraction = ldexp (round (ldexp (g_test_rand_double_range (-1, 1), digits)), -digits);

  return ldexp (fraction, g_test_rand_bit () ? 0 : g_test_rand_int_range (-70, 70));
}

static void
test_arithmetic (void)
{
  for (int i = 0; i < N_TRIALS; i++)
    {
      const double a = draw_number (), b = draw_number ();
      const QdSoft x = qd_double_to_bits (a), y = qd_double_to_bits (b);

      assert_same (qd_soft_add (x, y), a + b);
      assert_same (qd_soft_subtract (x, y), a - b);
      assert_same (qd_soft_multiply (x, y), a * b);
      assert_same (qd_soft_sqrt (x & ~QD_SOFT_SIGN), sqrt (fabs (a)));
      assert_same (qd_soft_from_float (a, 3), 8.0 * (float) a);
      if (b != 0)
        assert_same (qd_soft_divide (x, y), a / b);
      g_assert_cmpint (qd_soft_is_less (x, y), ==, a < b);
      g_assert_cmpfloat (fabs (qd_soft_to_float (x, -2) - a / 4), <=, 0x1p-24 * fabs (a / 4));
    }
}

/* Half of them are on a graticule, with its poles, antipodes and shared meridians. */
static QdKrigingPlace
draw_place (gboolean lonlat, double spread)
{
  const double x = spread == 0 ? 15 * g_test_rand_int_range (-12, 12)
                               : spread * g_test_rand_double_range (-180, 180);
  const double y = spread == 0 ? 15 * g_test_rand_int_range (-6, 7)
                               : 30 + spread * g_test_rand_double_range (-120, 60);
  const QdKrigingLine column = { x, cos (x * G_PI / 180), sin (x * G_PI / 180) },
                      row = { y, cos (y * G_PI / 180), sin (y * G_PI / 180) };

  return qd_place_of (qd_kriging_locate (lonlat, column, row));
}

static QdSoftPlace
soften (QdKrigingPlace place)
{
  return (QdSoftPlace){ qd_double_to_bits (place.x), qd_double_to_bits (place.y),
                        qd_double_to_bits (place.z) };
}

static void
test_keys (void)
{
  static const double spreads[] = { 0, 1, 0, 1e-3, 0, 1e-9 };

  for (int i = 0; i < N_TRIALS; i++)
    {
      const gboolean lonlat = g_test_rand_bit ();
      const double spread = spreads[i % G_N_ELEMENTS (spreads)];
      const QdKrigingPlace a = draw_place (lonlat, spread), b = draw_place (lonlat, spread);

      assert_same (qd_soft_key (lonlat, soften (a), soften (b)), qd_kriging_key (lonlat, a, b));
      g_assert_cmpuint (qd_soft_quadrant_of (lonlat, soften (a), soften (b)), ==,
                        qd_quadrant_of (lonlat, a, b));
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/soft/arithmetic", test_arithmetic);
  g_test_add_func ("/soft/keys", test_keys);
  return g_test_run ();
}
