/* How many digits a number needs beside others. */

#pragma once

#include <math.h>

/* At least @least, and enough to tell apart values that lie within @spread of @value, as heights of
 * 1234.2 and 1234.8 do. */
static inline int
qd_count_digits (double value, double spread, int least)
{
  const double needed = floor (log10 (fabs (value))) - floor (log10 (spread)) + 2;

  return needed > least && needed < 12 ? needed : least;
}
