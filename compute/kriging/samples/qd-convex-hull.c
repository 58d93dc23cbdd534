/* The convex hull of the samples, in their own coordinates. */

#include "qd-sample-reader.h"

/* Twice the area of the triangle, positive where @point lies to the left of the way from @a to @b.
 */
static double
leftness (QdCoordinates a, QdCoordinates b, QdCoordinates point)
{
  return (b.x - a.x) * (point.y - a.y) - (b.y - a.y) * (point.x - a.x);
}

/* Quickhull: adds the corners after @a, up to and with @b. Reorders @points. */
static void
add_corners (GArray *hull, QdCoordinates a, QdCoordinates b, QdCoordinates *points, guint n)
{
  QdCoordinates farthest = a;
  guint n_left = 0;

  for (guint i = 0; i < n; i++)
    if (leftness (a, b, points[i]) > 0)
      {
        const QdCoordinates point = points[i];

        if (leftness (a, b, point) > leftness (a, b, farthest))
          farthest = point;
        points[i] = points[n_left];
        points[n_left++] = point;
      }

  if (n_left == 0)
    {
      g_array_append_val (hull, b);
      return;
    }
  add_corners (hull, a, farthest, points, n_left);
  add_corners (hull, farthest, b, points, n_left);
}

GArray *
qd_samples_find_hull (const QdSamples *samples)
{
  g_autofree QdCoordinates *points = g_memdup2 (samples->coordinates, samples->n * sizeof *points);
  GArray *hull = g_array_new (FALSE, FALSE, sizeof (QdCoordinates));
  QdCoordinates west = points[0], east = points[0];

  for (const QdCoordinates *point = points; point < points + samples->n; point++)
    {
      if (point->x < west.x || (point->x == west.x && point->y < west.y))
        west = *point;
      if (point->x > east.x || (point->x == east.x && point->y > east.y))
        east = *point;
    }
  add_corners (hull, west, east, points, samples->n);
  add_corners (hull, east, west, points, samples->n);
  return hull;
}

void
qd_samples_span_hull (const QdSamples *samples, double y, double *west, double *east)
{
  const QdCoordinates *corners = (const QdCoordinates *) samples->hull->data;

  *west = INFINITY;
  *east = -INFINITY;
  for (guint i = 0; i < samples->hull->len; i++)
    {
      const QdCoordinates a = corners[i], b = corners[(i + 1) % samples->hull->len];
      const double x = a.y == y ? a.x : a.x + (y - a.y) / (b.y - a.y) * (b.x - a.x);

      if (y >= MIN (a.y, b.y) && y <= MAX (a.y, b.y))
        {
          *west = MIN (*west, x);
          *east = MAX (*east, x);
        }
    }
}
