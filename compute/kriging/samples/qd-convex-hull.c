#include "qd-convex-hull.h"

#include "qd-chunks.h"

/* Positive where @point lies to the left of the line from @a to @b, and larger farther out. */
static double
cross_product (QdCoordinates a, QdCoordinates b, QdCoordinates point)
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
    if (cross_product (a, b, points[i]) > 0)
      {
        const QdCoordinates point = points[i];

        if (cross_product (a, b, point) > cross_product (a, b, farthest))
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

static GArray *
find_hull (const QdCoordinates *coordinates, guint n)
{
  g_autofree QdCoordinates *points = g_memdup2 (coordinates, n * sizeof *points);
  GArray *hull = g_array_new (FALSE, FALSE, sizeof (QdCoordinates));
  QdCoordinates west = points[0], east = points[0];

  for (const QdCoordinates *point = points; point < points + n; point++)
    {
      if (point->x < west.x || (point->x == west.x && point->y < west.y))
        west = *point;
      if (point->x > east.x || (point->x == east.x && point->y > east.y))
        east = *point;
    }
  add_corners (hull, west, east, points, n);
  add_corners (hull, east, west, points, n);
  return hull;
}

/* Each corner of the whole is a corner of its chunk. */
GArray *
qd_convex_hull_find (const QdCoordinates *coordinates, guint n, int threads)
{
  const QdChunks chunks = qd_chunks_cut (n, threads);
  g_autoptr (GArray) corners = NULL;
  GArray *parts[QD_MAX_CHUNKS];

#pragma omp parallel for num_threads(chunks.threads)
  for (guint i = 0; i < chunks.n; i++)
    {
      const QdChunk chunk = qd_chunks_get (chunks, i);

      parts[i] = find_hull (coordinates + chunk.first, chunk.end - chunk.first);
    }
  if (chunks.n == 1)
    return parts[0];

  corners = g_array_new (FALSE, FALSE, sizeof (QdCoordinates));
  for (guint i = 0; i < chunks.n; i++)
    {
      g_array_append_vals (corners, parts[i]->data, parts[i]->len);
      g_array_unref (parts[i]);
    }
  return find_hull ((const QdCoordinates *) corners->data, corners->len);
}

void
qd_convex_hull_span (const GArray *hull, double y, double *west, double *east)
{
  const QdCoordinates *corners = (const QdCoordinates *) hull->data;

  *west = INFINITY;
  *east = -INFINITY;
  for (guint i = 0; i < hull->len; i++)
    {
      const QdCoordinates a = corners[i], b = corners[(i + 1) % hull->len];
      const double x = a.y == y ? a.x : a.x + (y - a.y) / (b.y - a.y) * (b.x - a.x);

      if (y >= MIN (a.y, b.y) && y <= MAX (a.y, b.y))
        {
          *west = MIN (*west, x);
          *east = MAX (*east, x);
        }
    }
}
