#include "qd-drift-raster.h"

#include "qd-alloc.h"
#include "qd-esri-grid.h"
#include "qd-file.h"
#include "qd-sidecars.h"
#include "qd-site-places.h"

#define SNIFFED_BYTES 256
#define MAX_VISITS 256

/* A place this near the edge of a cell, in cells, lies on it. */
#define SLACK 1e-9

/* A cell of a grid is partly on the raster if its centre is at most this far beyond, in its sides.
 */
#define MAX_OVERHANG (0.5 - 1e-7)

/* Programs fill gaps with numbers such as −3.4e38, and do not always declare them exactly. */
#define MAX_VALUE 1e15

QdDriftRaster *
qd_drift_raster_new (QdExtent extent, QdSize size, double *cells)
{
  QdDriftRaster *raster = g_new0 (QdDriftRaster, 1);

  raster->grid = (QdGisGrid){ extent, size, .cells = cells };
  g_mutex_init (&raster->lock);
  return raster;
}

void
qd_drift_raster_free (QdDriftRaster *raster)
{
  g_free (raster->path);
  qd_gis_grid_clear (&raster->grid);
  g_mutex_clear (&raster->lock);
  g_clear_pointer (&raster->last, qd_drift_cells_unref);
  g_free (raster);
}

/* Without GDAL, or with a .prj that it does not know, only the extent can tell the system. */
static gboolean
read_esri_grid (QdGisGrid *grid, const char *path, GError **error)
{
  g_autoptr (GBytes) bytes = qd_file_read (path, error);
  g_auto (GStrv) names = qd_sidecar_list_names (path, QD_SIDECAR_PROJECTION);

  for (char **name = names; *name != NULL && grid->crs == NULL; name++)
    if (g_file_test (*name, G_FILE_TEST_IS_REGULAR))
      grid->crs = qd_crs_new (*name, NULL);
  return bytes != NULL && qd_esri_grid_parse (grid, bytes, error);
}

static gboolean
check_system (const QdGisGrid *grid, const QdSamples *samples, GError **error)
{
  const QdCrs *own = grid->crs;
  const char *other = qd_samples_get_crs (samples);
  g_autoptr (QdCrs) crs = NULL;

  if (own == NULL || other == NULL)
    return TRUE;
  if ((crs = qd_crs_new (other, error)) == NULL)
    return FALSE;
  /* Samples in plain degrees name no datum that could differ. */
  if ((samples->crs == NULL && own->is_lonlat && !own->has_other_angles)
      || qd_crs_agree (crs, own, samples->coordinates->x, samples->coordinates->y))
    return TRUE;

  (void) qd_ask (
      error,
      _ ("The raster is in another coordinate system, “%s”, than the samples, which are in “%s”. Warp it to theirs, or convert them."),
      own->name, crs->name);
  qd_offer (error, _ ("Convert the samples to the raster’s system"), "to-crs",
            own->code != NULL ? own->code : own->wkt, NULL);
  return FALSE;
}

QdDriftRaster *
qd_drift_raster_open (const char *path, const char *name, const QdSamples *samples, GError **error)
{
  g_autoptr (QdDriftRaster) raster = qd_drift_raster_new (QD_EXTENT_UNSET, (QdSize){ 0 }, NULL);
  g_autoptr (GBytes) head = qd_file_read_head (path, SNIFFED_BYTES, error);
  QdGisGrid *grid = &raster->grid;

  raster->path = g_strdup (path);
  raster->lonlat = samples->lonlat;
  if (head != NULL
      && (qd_esri_grid_sniff (head) ? read_esri_grid (grid, path, error)
                                    : qd_gis_grid_open (grid, path, name, error))
      && check_system (grid, samples, error)
      && qd_site_check_overlap (samples, QD_SITE_RASTER, &grid->extent, error))
    return g_steal_pointer (&raster);
  return NULL;
}

/* Which of @n cells of that @side contains the place at @distance from their start, or -1. An edge
 * belongs to the cell after it, and a place less than @margin outside to the nearest cell. */
static int
find_cell (double distance, double side, int n, double margin)
{
  const double cells = distance / side, reach = margin / side + SLACK;

  return cells >= -reach && cells <= n + reach ? (int) CLAMP (cells + SLACK, 0, n - 1) : -1;
}

static int
find_column (const QdDriftRaster *raster, double x, double margin)
{
  const QdExtent *box = &raster->grid.extent;
  const double side = qd_extent_width (box) / raster->grid.size.width;

  if (raster->lonlat)
    x = qd_longitude_from (x, (box->x_min + box->x_max) / 2 - 180 - SLACK * side);
  return find_cell (x - box->x_min, side, raster->grid.size.width, margin);
}

static int
find_row (const QdDriftRaster *raster, double y, double margin)
{
  const QdGisGrid *grid = &raster->grid;

  return find_cell (grid->extent.y_max - y, qd_extent_height (&grid->extent) / grid->size.height,
                    grid->size.height, margin);
}

gboolean
qd_drift_raster_reaches (const QdDriftRaster *raster, QdCoordinates place)
{
  return find_column (raster, place.x, 0) >= 0 && find_row (raster, place.y, 0) >= 0;
}

/* Sets @n @values from those @columns of a @row. Either can be -1. */
static gboolean
read_cells (const QdDriftRaster *raster,
            int row,
            const int *columns,
            guint n,
            double *values,
            GError **error)
{
  const QdGisGrid *grid = &raster->grid;
  g_autofree double *part = NULL;
  const double *cells = grid->cells;
  int first = 0, last = -1;

  if (row >= 0 && cells != NULL)
    cells += (gsize) row * grid->size.width;
  else if (row >= 0)
    {
      first = grid->size.width;
      for (guint i = 0; i < n; i++)
        {
          first = columns[i] >= 0 ? MIN (first, columns[i]) : first;
          last = MAX (last, columns[i]);
        }
    }
  if (last >= 0
      && ((cells = part = qd_try_alloc_unfilled (last - first + 1, sizeof *part, error)) == NULL
          || !grid->read (grid, row, first, last - first + 1, part, error)))
    {
      qd_file_prefix_error (error, raster->path);
      return FALSE;
    }

  for (guint i = 0; i < n; i++)
    {
      const double value = row >= 0 && columns[i] >= 0 ? cells[columns[i] - first] : NAN;

      values[i] = fabs (value) <= MAX_VALUE ? value : NAN;
    }
  return TRUE;
}

typedef struct
{
  int row;
  guint place;
} Visit;

static int
compare_rows (gconstpointer a, gconstpointer b)
{
  return ((const Visit *) a)->row - ((const Visit *) b)->row;
}

/* Reads the cells of @n @visits to one row. */
static gboolean
visit_row (const QdDriftRaster *raster,
           const Visit *visits,
           guint n,
           const QdCoordinates *places,
           double *values,
           GError **error)
{
  int columns[MAX_VISITS] = { 0 };
  double found[MAX_VISITS];

  for (guint i = 0; i < n; i++)
    columns[i] = find_column (raster, places[visits[i].place].x, 0);
  if (!read_cells (raster, visits->row, columns, n, found, error))
    return FALSE;
  for (guint i = 0; i < n; i++)
    values[visits[i].place] = found[i];
  return TRUE;
}

/* A compressed file is slow to read in any order but that of its rows. */
double *
qd_drift_raster_sample (QdDriftRaster *raster,
                        const QdCoordinates *places,
                        guint n,
                        QdJob *job,
                        GError **error)
{
  g_autofree double *values = qd_try_alloc_unfilled (n, sizeof *values, error);
  g_autofree Visit *visits =
      values != NULL ? qd_try_alloc_unfilled (n, sizeof *visits, error) : NULL;
  QD_LOCK_SCOPE (&raster->lock);

  if (visits == NULL)
    return NULL;

  for (guint i = 0; i < n; i++)
    visits[i] = (Visit){ find_row (raster, places[i].y, 0), i };
  if (raster->grid.cells == NULL)
    qsort (visits, n, sizeof *visits, compare_rows);
  for (guint first = 0, end = 1; end <= n; end++)
    if (end == n || visits[end].row != visits[first].row || end - first == MAX_VISITS)
      {
        if (qd_job_check_cancelled (job, error)
            || !visit_row (raster, visits + first, end - first, places, values, error))
          return NULL;
        first = end;
      }
  return g_steal_pointer (&values);
}

double
qd_drift_raster_get (QdDriftRaster *raster, QdCoordinates place)
{
  const int column = find_column (raster, place.x, 0);
  double value;
  QD_LOCK_SCOPE (&raster->lock);

  return read_cells (raster, find_row (raster, place.y, 0), &column, 1, &value, NULL) ? value : NAN;
}

static void
clear_cells (gpointer data)
{
  qd_memory_free (((QdDriftCells *) data)->values);
}

void
qd_drift_cells_unref (QdDriftCells *cells)
{
  g_atomic_rc_box_release_full (cells, clear_cells);
}

QdDriftCells *
qd_drift_cells_new (const QdExtent *extent, QdSize size, int n_levels, QdJob *job, GError **error)
{
  double *values =
      qd_job_alloc (job, (gsize) size.width * size.height * n_levels, sizeof *values, error);
  QdDriftCells cells = { *extent,
                         size,
                         n_levels,
                         values,
                         .suits_devices = qd_job_get_device (job, 0) != NULL,
                         .stamp = qd_stamp_new () };

  return values != NULL ? g_atomic_rc_box_dup (sizeof cells, &cells) : NULL;
}

static gboolean
fill_cells (const QdDriftRaster *raster, QdDriftCells *cells, QdJob *job, GError **error)
{
  const QdSize size = cells->size;
  const gsize n = (gsize) size.width * size.height;
  const QdCoordinates margin = { MAX_OVERHANG * qd_extent_width (&cells->extent) / size.width,
                                 MAX_OVERHANG * qd_extent_height (&cells->extent) / size.height };
  g_autofree int *columns = g_new0 (int, size.width);

  for (int i = 0; i < size.width; i++)
    columns[i] =
        find_column (raster, qd_extent_column_centre (&cells->extent, i, size.width), margin.x);
  for (int i = 0, last = G_MININT; i < size.height; i++)
    {
      const int row =
          find_row (raster, qd_extent_row_centre (&cells->extent, i, size.height), margin.y);
      double *values = cells->values + (gsize) i * size.width;

      if (row == last)
        memcpy (values, values - size.width, size.width * sizeof *values);
      else if (qd_job_check_cancelled (job, error)
               || !read_cells (raster, row, columns, size.width, values, error))
        return FALSE;
      for (int column = 0; column < size.width && row != last; column++)
        cells->has_gaps |= isnan (values[column]) != 0;
      last = row;
    }
  for (int level = 1; level < cells->n_levels; level++)
    memcpy (cells->values + level * n, cells->values, n * sizeof *cells->values);
  return TRUE;
}

QdDriftCells *
qd_drift_raster_cover (QdDriftRaster *raster,
                       const QdExtent *extent,
                       QdSize size,
                       int n_levels,
                       QdJob *job,
                       GError **error)
{
  g_autoptr (QdDriftCells) cells = NULL;
  QD_LOCK_SCOPE (&raster->lock);
  const QdDriftCells *last = raster->last;

  if (last == NULL || !qd_extent_equal (&last->extent, extent) || last->size.width != size.width
      || last->size.height != size.height || last->n_levels != n_levels
      || (!last->suits_devices && qd_job_get_device (job, 0) != NULL))
    {
      g_clear_pointer (&raster->last, qd_drift_cells_unref);
      if ((cells = qd_drift_cells_new (extent, size, n_levels, job, error)) == NULL
          || !fill_cells (raster, cells, job, error))
        return NULL;
      raster->last = g_steal_pointer (&cells);
    }
  return g_atomic_rc_box_acquire (raster->last);
}
