#include "qd-sort.h"

#include <stdlib.h>

static int
compare_doubles (const void *a, const void *b)
{
  const double x = *(const double *) a, y = *(const double *) b;

  return (x > y) - (x < y);
}

void
qd_sort_doubles (double *values, gsize n)
{
  if (n > 1)
    qsort (values, n, sizeof *values, compare_doubles);
}

/* Hoare's selection. The pivots are scattered, so that no common order of the values is slow. */
double
qd_quantile (double *values, gsize n, double fraction)
{
  const gssize wanted = (gsize) (fraction * (n - 1) + 0.5);
  guint64 scatter = 0;

  for (gssize first = 0, last = n - 1; first < last;)
    {
      const double pivot =
          values[first + ((scatter += 0x9E3779B97F4A7C15) >> 16) % (last - first + 1)];
      gssize low = first, high = last;

      while (low <= high)
        if (values[low] < pivot)
          low++;
        else if (values[high] > pivot)
          high--;
        else
          {
            const double swapped = values[low];

            values[low++] = values[high];
            values[high--] = swapped;
          }
      first = high < wanted ? low : first;
      last = wanted < low ? high : last;
    }
  return values[wanted];
}
