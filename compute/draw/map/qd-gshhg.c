/* A file cuts the world into square bins, in rows from the north and columns from 0°. A bin has
 * segments of shoreline, which are closed or run from side to side, and a level at each corner:
 * 0 for sea, 1 for land, 2 for a lake, 3 for an island in that, and so on. */

#include "qd-gshhg.h"

#include "qd-file.h"

#if QD_HAVE_NETCDF
#include "qd-netcdf-file.h"

#include <errno.h>
#endif

/* Points are stored in these parts of a bin's side, from its south-west corner. */
#define BIN_UNITS 65535

/* Sides count anticlockwise from the south, and corners from the south-west. */
#define N_SIDES 4

#define GROUNDING_LINE_LEVEL 6

/* In pixels: how far a shore may stray, the least step along it, and the side of a square as large
 * as the least that is drawn. */
#define TOLERANCE 0.75
#define LEAST_STEP 0.7
#define LEAST_ISLAND 0.7
#define LEAST_LAKE 10.0

/* The points of one row of bins. */
typedef struct
{
  gint32 *first_segments;
  guint16 *segment_counts, *corner_levels;
  guint32 *headers; /* point count (23 bits) | level (3) | side of the start (3) | of the end (3) */
  gint32 *first_points;
  guint16 *x, *y;
  gsize n_segments, n_points;
} Row;

typedef struct
{
  char letter;
  int bin_degrees;
  double tolerance_km;
} Detail;

static const Detail details[] = {
  { 'c', 20, 25 }, { 'l', 10, 5 }, { 'i', 5, 1 }, { 'h', 2, 0.2 }, { 'f', 1, 0.04 },
};

static char *
look_in (const char *folder, const char *subfolder, const Detail *detail)
{
  g_autofree char *path =
      g_strdup_printf ("%s%s/binned_GSHHS_%c.nc", folder, subfolder, detail->letter);

  return QD_HAVE_NETCDF && g_file_test (path, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer (&path)
                                                                      : NULL;
}

static char *
find_file (const Detail *detail)
{
  const char *chosen = g_getenv ("QUADRANT_GSHHG_DIR");
  const char *const *systems = g_get_system_data_dirs ();
  char *path = chosen != NULL ? look_in (chosen, "", detail)
                              : look_in (g_get_user_data_dir (), "/gmt-gshhg", detail);

  while (path == NULL && chosen == NULL && *systems != NULL)
    path = look_in (*systems++, "/gmt-gshhg", detail);
  return path;
}

/* The coarsest file that is fine enough, or else the finest; NULL if there is none. */
static const Detail *
choose_detail (double pixel, char **path)
{
  const double tolerance_km = TOLERANCE * pixel * QD_RADIANS_PER_DEGREE * QD_EARTH_RADIUS_KM;
  const Detail *chosen = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (details); i++)
    {
      char *found =
          chosen == NULL || chosen->tolerance_km > tolerance_km ? find_file (&details[i]) : NULL;

      if (found != NULL)
        {
          g_free (*path);
          *path = found;
          chosen = &details[i];
        }
    }
  return chosen;
}

gboolean
qd_gshhg_is_installed (void)
{
  g_autofree char *path = NULL;

  return choose_detail (INFINITY, &path) != NULL;
}

#if QD_HAVE_NETCDF

static void
row_free (Row *row)
{
  g_free (row->first_segments);
  g_free (row->segment_counts);
  g_free (row->corner_levels);
  g_free (row->headers);
  g_free (row->first_points);
  g_free (row->x);
  g_free (row->y);
  g_free (row);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Row, row_free)

/* Does nothing once @status holds a failure. */
static gpointer
read_values (int file, const char *name, nc_type type, size_t first, size_t count, int *status)
{
  g_autofree guint8 *values = NULL;
  nc_type stored;
  int id, n_dims;

  if (*status != NC_NOERR || (*status = netcdf.nc_inq_varid (file, name, &id)) != NC_NOERR
      || (*status = netcdf.nc_inq_var (file, id, NULL, &stored, &n_dims, NULL, NULL)) != NC_NOERR)
    return NULL;

  values = qd_try_alloc (count + 1, type == NC_INT ? 4 : 2, NULL);
  *status = stored != type || n_dims != 1 ? NC_EBADTYPE
            : values == NULL              ? NC_ENOMEM
                                          : netcdf.nc_get_vara (file, id, &first, &count, values);
  return g_steal_pointer (&values);
}

/* The segments of a row follow each other in the file, and so do their points. */
static Row *
read_row (int file, int columns, int number, GError **error)
{
  g_autoptr (Row) row = g_new0 (Row, 1);
  const size_t bin = (size_t) number * columns;
  int status = NC_NOERR, segment = 0, point = 0;

  errno = 0;
  row->segment_counts = read_values (file, "N_segments_in_a_bin", NC_SHORT, bin, columns, &status);
  row->corner_levels =
      read_values (file, "Embedded_node_levels_in_a_bin", NC_SHORT, bin, columns, &status);
  row->first_segments =
      read_values (file, "Id_of_first_segment_in_a_bin", NC_INT, bin, columns, &status);
  for (int i = 0; status == NC_NOERR && i < columns; i++)
    {
      segment = i == 0 ? row->first_segments[0] : segment;
      row->first_segments[i] = row->n_segments;
      row->n_segments += row->segment_counts[i];
    }

  row->headers = read_values (file, "Embedded_npts_levels_exit_entry_for_a_segment", NC_INT,
                              segment, row->n_segments, &status);
  row->first_points = read_values (file, "Id_of_first_point_in_a_segment", NC_INT, segment,
                                   row->n_segments, &status);
  for (gsize i = 0; status == NC_NOERR && i < row->n_segments; i++)
    {
      point = i == 0 ? row->first_points[0] : point;
      row->first_points[i] = row->n_points;
      row->n_points += row->headers[i] >> 9;
    }

  row->x = read_values (file, "Relative_longitude_from_SW_corner_of_bin", NC_SHORT, point,
                        row->n_points, &status);
  row->y = read_values (file, "Relative_latitude_from_SW_corner_of_bin", NC_SHORT, point,
                        row->n_points, &status);
  return qd_netcdf_check (status, error) ? g_steal_pointer (&row) : NULL;
}

/* The rows of a file, of which at least @first to @last are read. A row never changes after. */
static Row *const *
get_rows (const Detail *detail, const char *path, int first, int last, GError **error)
{
  static Row *all_rows[G_N_ELEMENTS (details)][180];
  g_autoptr (GRecMutexLocker) lock = qd_netcdf_lock ();
  Row **rows = all_rows[detail - details];
  QdNetcdfFile *file = NULL;
  int i = first;

  for (; i <= last; i++)
    if (rows[i] == NULL
        && ((file == NULL && (file = qd_netcdf_open (path, error)) == NULL)
            || (rows[i] = read_row (file->id, 360 / detail->bin_degrees, i, error)) == NULL))
      break;
  g_clear_pointer (&file, qd_netcdf_close);
  if (i > last)
    return rows;

  qd_file_prefix_error (error, path);
  return NULL;
}

#else

static Row *const *
get_rows (const Detail *detail, const char *path, int first, int last, GError **error)
{
  g_return_val_if_reached (NULL);
}

#endif

/* Where a segment meets a side of its bin. */
typedef struct
{
  int side, along; /* anticlockwise */
  int segment;
  gboolean is_start, is_used;
} End;

typedef struct
{
  QdGshhgShape shape;
  double pixel;
  QdGshhgFunc func;
  gconstpointer data;
  GArray *places, *ends;

  const Row *row;
  QdExtent bin;
} Visit;

static void
add_place (Visit *visit, int x, int y)
{
  const double side = qd_extent_width (&visit->bin);
  const QdLonLat place = { visit->bin.x_min + side * x / BIN_UNITS,
                           visit->bin.y_min + side * y / BIN_UNITS };

  g_array_append_val (visit->places, place);
}

static void
add_corner (Visit *visit, int corner)
{
  add_place (visit, (corner + 1) % N_SIDES / 2 * BIN_UNITS, corner % N_SIDES / 2 * BIN_UNITS);
}

static void
hand_over (Visit *visit)
{
  if (visit->places->len > 1)
    visit->func (visit->places, visit->data);
  g_array_set_size (visit->places, 0);
}

static double
to_units (const Visit *visit, double pixels)
{
  return pixels * visit->pixel / qd_extent_width (&visit->bin) * BIN_UNITS;
}

/* The ends are always kept, so that bins fit together. */
static void
add_segment (Visit *visit, int segment, gboolean forwards)
{
  const Row *row = visit->row;
  const guint16 *x = row->x + row->first_points[segment], *y = row->y + row->first_points[segment];
  const int last = (row->headers[segment] >> 9) - 1;
  const double step = to_units (visit, LEAST_STEP);

  for (int n = 0, pen = 0; n <= last; n++)
    {
      const int i = forwards ? n : last - n;

      if (n == 0 || n == last || abs (x[i] - x[pen]) + abs (y[i] - y[pen]) >= step)
        {
          add_place (visit, x[i], y[i]);
          pen = i;
        }
    }
}

static gboolean
is_large_enough (const Visit *visit, int segment, double pixels)
{
  const Row *row = visit->row;
  const guint16 *x = row->x + row->first_points[segment], *y = row->y + row->first_points[segment];
  double area = 0;

  for (guint i = 1; i < row->headers[segment] >> 9; i++)
    area += (x[i] - x[i - 1]) / 2.0 * (y[i] + y[i - 1]);
  return fabs (area) >= pow (to_units (visit, pixels), 2);
}

static void
add_end (Visit *visit, int segment, gboolean is_start)
{
  const guint32 header = visit->row->headers[segment];
  const int side = header >> (is_start ? 3 : 0) & 3,
            point = visit->row->first_points[segment] + (is_start ? 0 : (header >> 9) - 1),
            along = (side % 2 == 0 ? visit->row->x : visit->row->y)[point];
  const End end = { side, side < 2 ? along : -along, segment, is_start };

  g_array_append_val (visit->ends, end);
}

static int
compare_ends (gconstpointer a, gconstpointer b)
{
  const End *one = a, *other = b;

  return one->side != other->side ? one->side - other->side : one->along - other->along;
}

/* Round the bin, land and water take turns from end to end. A ring follows a segment, then the
 * land along the sides to the next end, and so on until it is back. */
static void
join_segments (Visit *visit, gboolean starts_on_land)
{
  End *ends = (End *) visit->ends->data;
  const int n = visit->ends->len;

  g_array_sort (visit->ends, compare_ends);
  for (int corner = 0; n == 0 && starts_on_land && corner < N_SIDES; corner++)
    add_corner (visit, corner);
  hand_over (visit);

  for (int first = 0; first < n; first++)
    {
      for (int at = first; !ends[at].is_used;)
        {
          int far = 0, next, side;

          while (far == at || ends[far].segment != ends[at].segment)
            far++;
          ends[at].is_used = ends[far].is_used = TRUE;
          add_segment (visit, ends[at].segment, ends[at].is_start);

          next = far + (far % 2 == starts_on_land ? 1 : -1);
          at = (next + n) % n;
          side = ends[at].side + (next < 0 ? -N_SIDES : next == n ? N_SIDES : 0);
          for (int corner = ends[far].side + 1; corner <= side; corner++)
            add_corner (visit, corner);
          for (int corner = ends[far].side; corner > side; corner--)
            add_corner (visit, corner + N_SIDES);
        }
      hand_over (visit);
    }
}

static void
visit_bin (Visit *visit, int column)
{
  const Row *row = visit->row;

  g_array_set_size (visit->ends, 0);
  for (int i = 0; i < row->segment_counts[column]; i++)
    {
      const int segment = row->first_segments[column] + i, level = row->headers[segment] >> 6 & 7;
      const gboolean is_closed = (row->headers[segment] & 7) == N_SIDES;

      if (level == GROUNDING_LINE_LEVEL || row->headers[segment] >> 9 == 0
          || (is_closed
              && !is_large_enough (visit, segment, level > 1 ? LEAST_LAKE : LEAST_ISLAND)))
        continue;
      if (is_closed || visit->shape == QD_GSHHG_SHORES)
        {
          add_segment (visit, segment, TRUE);
          hand_over (visit);
          continue;
        }
      add_end (visit, segment, TRUE);
      add_end (visit, segment, FALSE);
    }
  if (visit->shape == QD_GSHHG_LAND)
    join_segments (visit, row->corner_levels[column] >> 9 & 1);
}

gboolean
qd_gshhg_visit (QdGshhgShape shape,
                const QdExtent *region,
                double pixel,
                QdGshhgFunc func,
                gconstpointer data,
                GError **error)
{
  g_autofree char *path = NULL;
  const Detail *detail = choose_detail (pixel, &path);
  const int side = detail != NULL ? detail->bin_degrees : 1, columns = 360 / side,
            last = columns / 2 - 1;

  /* A bin's sides stay straight where a projection should bend them, so the outer ones must be well
   * out of view. The others cancel. */
  const double margin = 0.03 * side + pixel, west = qd_longitude_from (region->x_min - margin, 0);
  const int first_row = CLAMP ((90 - region->y_max - margin) / side, 0, last),
            last_row = CLAMP ((90 - region->y_min + margin) / side, 0, last),
            first_column = west / side,
            last_column = MIN ((west + qd_extent_width (region) + 2 * margin) / side,
                               first_column + columns - 1);
  Row *const *rows = detail != NULL ? get_rows (detail, path, first_row, last_row, error) : NULL;
  g_autoptr (GArray) places = g_array_new (FALSE, FALSE, sizeof (QdLonLat)),
                     ends = g_array_new (FALSE, FALSE, sizeof (End));
  Visit visit = { shape, pixel, func, data, places, ends };

  for (int row = first_row; rows != NULL && func != NULL && row <= last_row; row++)
    for (int i = first_column; i <= last_column; i++)
      {
        visit.row = rows[row];
        visit.bin = (QdExtent){ i % columns * side, 90 - (row + 1) * side, (i % columns + 1) * side,
                                90 - row * side };
        visit_bin (&visit, i % columns);
      }
  return detail == NULL || rows != NULL;
}
