#include "qd-boundary.h"

#include "qd-sort.h"

/* A grid is filled in bands of rows that cannot have more crossings than this. */
#define MAX_CROSSINGS (1 << 23)

static void
clear_boundary (gpointer data)
{
  QdBoundary *boundary = data;

  g_free (boundary->name);
  g_free (boundary->corners);
  g_free (boundary->rings);
}

void
qd_boundary_unref (QdBoundary *boundary)
{
  g_atomic_rc_box_release_full (boundary, clear_boundary);
}

/* Where the edge from @a to @b crosses the line at @y, or NaN. It has its lower end but not its
 * upper one, so that a line crosses every ring an even number of times. */
static double
find_crossing (QdCoordinates a, QdCoordinates b, double y)
{
  const QdCoordinates low = a.y < b.y ? a : b, high = a.y < b.y ? b : a;

  return y >= low.y && y < high.y ? low.x + (y - low.y) / (high.y - low.y) * (high.x - low.x) : NAN;
}

gboolean
qd_boundary_ring_contains (const QdCoordinates *corners, guint n, QdCoordinates place)
{
  gboolean is_inside = FALSE;

  for (guint i = 0, last = n - 1; i < n; last = i++)
    is_inside ^= find_crossing (corners[last], corners[i], place.y) <= place.x;
  return is_inside;
}

static gboolean
ends_polygon (const QdBoundary *boundary, guint ring)
{
  return ring + 1 == boundary->n_rings || !boundary->rings[ring + 1].is_hole;
}

gboolean
qd_boundary_contains (const QdBoundary *boundary, QdCoordinates place)
{
  gboolean is_inside = FALSE;

  if (boundary->lonlat)
    place.x = qd_longitude_from (place.x, boundary->extent.x_min);
  for (guint i = 0; i < boundary->n_rings; i++)
    {
      is_inside ^= qd_boundary_ring_contains (boundary->corners + boundary->rings[i].first,
                                              boundary->rings[i].n, place);
      if (is_inside && ends_polygon (boundary, i))
        return TRUE;
    }
  return FALSE;
}

/* Some rows of a grid. */
typedef struct
{
  QdExtent extent;
  QdSize size;
  int first, end;
} Band;

/* Adds, for each row that the edge crosses, the number of the first cell east of it. */
static void
add_crossings (GArray *cells, QdCoordinates a, QdCoordinates b, const Band *band)
{
  const QdExtent *extent = &band->extent;
  const QdSize size = band->size;
  const double columns_per_x = size.width / qd_extent_width (extent),
               rows_per_y = size.height / qd_extent_height (extent);
  const double first = (extent->y_max - MAX (a.y, b.y)) * rows_per_y - 1,
               end = (extent->y_max - MIN (a.y, b.y)) * rows_per_y + 1;

  for (int row = CLAMP (first, band->first, band->end); row < MIN (end, band->end); row++)
    {
      const double x = find_crossing (a, b, qd_extent_row_centre (extent, row, size.height));
      const double column = ceil ((x - extent->x_min) * columns_per_x - 0.5),
                   cell = (double) row * size.width + CLAMP (column, 0, size.width);

      if (!isnan (x))
        g_array_append_val (cells, cell);
    }
}

/* In the order of the cells, the crossings of a polygon lead in and out in turn. */
static void
fill_band (const QdBoundary *boundary, const Band *band, guint8 *is_inside)
{
  g_autoptr (GArray) cells = g_array_new (FALSE, FALSE, sizeof (double));

  for (guint ring = 0; ring < boundary->n_rings; ring++)
    {
      const QdCoordinates *corners = boundary->corners + boundary->rings[ring].first;
      double *ends;

      for (guint i = 0, last = boundary->rings[ring].n - 1; i < boundary->rings[ring].n; last = i++)
        add_crossings (cells, corners[last], corners[i], band);
      if (!ends_polygon (boundary, ring) || cells->len == 0)
        continue;

      ends = (double *) cells->data;
      qd_sort_doubles (ends, cells->len);
      for (guint i = 0; i + 1 < cells->len; i += 2)
        memset (is_inside + (gsize) ends[i], TRUE, ends[i + 1] - ends[i]);
      g_array_set_size (cells, 0);
    }
}

/* On the globe a grid can meet the boundary in two turns. */
void
qd_boundary_fill (const QdBoundary *boundary,
                  const QdExtent *extent,
                  QdSize size,
                  guint8 *is_inside)
{
  const QdBoundaryRing *last = &boundary->rings[boundary->n_rings - 1];
  const int rows = MAX (MAX_CROSSINGS / (last->first + last->n), 1);
  double shift = boundary->lonlat
                     ? qd_longitude_from (extent->x_min, boundary->extent.x_min) - extent->x_min
                     : 0;

  for (int turn = 0; turn < (boundary->lonlat ? 2 : 1); turn++, shift -= 360)
    for (int row = 0; row < size.height; row += rows)
      fill_band (
          boundary,
          &(Band){ { extent->x_min + shift, extent->y_min, extent->x_max + shift, extent->y_max },
                   size,
                   row,
                   MIN (row + rows, size.height) },
          is_inside);
}
