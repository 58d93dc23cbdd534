/* Sorting numbers, for medians and quantiles. */

#pragma once

#include "qd-base.h"

/* Sorts @values, none of them NaN, in place. */
void qd_sort_doubles (double *values, gsize n);

/* The same on up to @threads, with room for as many values in @spare. */
void qd_sort_many_doubles (double *values, double *spare, gsize n, int threads);

/* The value below which @fraction of the sorted @values lie. */
static inline double
qd_sorted_quantile (const double *values, gsize n, double fraction)
{
  return values[(gsize) (fraction * (n - 1) + 0.5)];
}

/* The same for @values in any order, which it shuffles, in much less time than a sort. */
double qd_quantile (double *values, gsize n, double fraction);
