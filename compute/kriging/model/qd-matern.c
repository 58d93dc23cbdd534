#include "qd-matern.h"

#include "qd-kriging-types.h"

#define STEP 0.2
#define NEGLIGIBLE 45 /* as a power of e */

/* It is the mean of exp (−r² / 4u) over a gamma distribution of u. In ln u the integrand dies away
 * doubly exponentially at both ends, so the trapezoid rule is exact to rounding. */
static double
integrate (double kappa, double r)
{
  const double quarter = r * r / 4, growth = exp (STEP);
  const int first = floor (MAX (log (quarter / NEGLIGIBLE), -NEGLIGIBLE / kappa) / STEP);
  const int last = ceil (log (NEGLIGIBLE + 4 * kappa) / STEP);
  double u = 0, sum = 0;

  if (quarter < G_MINDOUBLE)
    return 1;

  for (int i = first; i <= last; i++)
    {
      u = i == first || i % 16 == 0 ? exp (i * STEP) : u * growth;
      sum += exp (kappa * i * STEP - u - quarter / u);
    }
  return sum * STEP / tgamma (kappa);
}

/* The orders ½ and 1½ have simple forms, and each higher one follows from the two below it. */
double
qd_matern (double kappa, double r)
{
  double lower, upper;

  if (kappa - floor (kappa) != 0.5)
    return integrate (kappa, r);

  lower = exp (-r);
  upper = (1 + r) * lower;
  for (int n = 1; n < kappa; n++)
    {
      const double next = upper + lower * r * r / (4 * n * n - 1);

      lower = upper;
      upper = next;
    }
  return lower;
}

/* The polynomial through the function's values at Chebyshev's nodes, by way of Newton's form. */
static void
fit_piece (double kappa, double low, double high, double terms[QD_CURVE_TERMS])
{
  double nodes[QD_CURVE_TERMS];

  for (int i = 0; i < QD_CURVE_TERMS; i++)
    {
      nodes[i] = cos (G_PI * (i + 0.5) / QD_CURVE_TERMS);
      terms[i] = qd_matern (kappa, low + (nodes[i] + 1) / 2 * (high - low));
    }
  for (int order = 1; order < QD_CURVE_TERMS; order++)
    for (int i = 0; i + order < QD_CURVE_TERMS; i++)
      terms[i] = (terms[i] - terms[i + 1]) / (nodes[i] - nodes[i + order]);
  for (int last = 1; last < QD_CURVE_TERMS; last++)
    for (int i = last; i > 0; i--)
      terms[i] -= nodes[last] * terms[i - 1];
}

GBytes *
qd_matern_tabulate (double kappa)
{
  static GMutex lock;
  static GBytes *last;
  static double last_kappa;
  QD_LOCK_SCOPE (&lock);
  QdKrigingCurve *curve;

  if (last != NULL && kappa == last_kappa)
    return g_bytes_ref (last);

  curve = g_new (QdKrigingCurve, 1);
  for (int piece = 0; piece < QD_CURVE_PIECES; piece++)
    {
      const double eighth = ldexp (1, QD_CURVE_FIRST_OCTAVE + piece / 8 - 3);

      fit_piece (kappa, (8 + piece % 8) * eighth, (9 + piece % 8) * eighth, curve->wide[piece]);
      for (int i = 0; i < QD_CURVE_TERMS; i++)
        curve->narrow[piece][i] = curve->wide[piece][i];
    }

  g_clear_pointer (&last, g_bytes_unref);
  last = g_bytes_new_take (curve, sizeof *curve);
  last_kappa = kappa;
  return g_bytes_ref (last);
}
