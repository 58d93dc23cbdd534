#include "qd-flow-grid.h"

#include "qd-memory.h"
#include "qd-text.h"

/* A gap this many times wider than any other is where the longitudes end. */
#define OPEN_GAP 1.5

#define POINTS_PER_SIDE 240

typedef struct
{
  double degrees;
  int index;
} Entry;

static int
compare_entries (const void *a, const void *b)
{
  const Entry *p = a, *q = b;

  return p->degrees != q->degrees ? (p->degrees > q->degrees) - (p->degrees < q->degrees)
                                  : p->index - q->index;
}

/* Sorts @values into @axis, each place once. Longitudes are brought into one turn. */
static void
sort_axis (QdFlowAxis *axis, const double *values, int count, gboolean is_longitude)
{
  g_autofree Entry *entries = g_new (Entry, count);
  const double tolerance = count > 1 ? fabs (remainder (values[1] - values[0], 360)) / 100 : 0;
  double least = values[0];

  for (int i = 0; i < count; i++)
    least = MIN (least, values[i]);
  for (int i = 0; i < count; i++)
    entries[i] =
        (Entry){ is_longitude ? qd_longitude_from (values[i], least - tolerance) : values[i], i };
  qsort (entries, count, sizeof *entries, compare_entries);

  axis->degrees = g_new (double, count);
  axis->stored_at = g_new (int, count);
  for (int i = 0; i < count; i++)
    if (i == 0 || entries[i].degrees - entries[i - 1].degrees > tolerance)
      {
        axis->degrees[axis->count] = entries[i].degrees;
        axis->stored_at[axis->count++] = entries[i].index;
      }
}

static double
gap_before (const QdFlowAxis *axis, int i)
{
  return axis->degrees[i] - (i > 0 ? axis->degrees[i - 1] : axis->degrees[axis->count - 1] - 360);
}

/* Makes longitudes begin after their one wide gap; without such a gap they circle the globe. */
static void
open_at_gap (QdFlowAxis *axis)
{
  const int n = axis->count;
  g_autofree double *degrees = g_memdup2 (axis->degrees, n * sizeof (double));
  g_autofree int *stored_at = g_memdup2 (axis->stored_at, n * sizeof (int));
  double runner_up = 0, shift;
  int first = 0;

  for (int i = 1; i < n; i++)
    if (gap_before (axis, i) > gap_before (axis, first))
      first = i;
  for (int i = 0; i < n; i++)
    if (i != first)
      runner_up = MAX (runner_up, gap_before (axis, i));

  axis->is_periodic = gap_before (axis, first) < OPEN_GAP * runner_up;
  if (axis->is_periodic || first == 0)
    return;

  shift = degrees[first] > 180 ? -360 : 0;
  for (int i = 0; i < n; i++)
    {
      axis->degrees[i] = degrees[(first + i) % n] + (first + i >= n ? 360 : 0) + shift;
      axis->stored_at[i] = stored_at[(first + i) % n];
    }
}

static void
find_edges (const QdFlowAxis *axis, double *low, double *high)
{
  const double *degrees = axis->degrees;
  const int last = axis->count - 1;

  *low = degrees[0] - gap_before (axis, axis->is_periodic ? 0 : 1) / 2;
  *high = axis->is_periodic ? *low + 360 : degrees[last] + gap_before (axis, last) / 2;
}

static gboolean
all_within (const double *values, int count, double limit)
{
  for (int i = 0; i < count; i++)
    if (!(fabs (values[i]) <= limit))
      return FALSE;
  return TRUE;
}

void
qd_flow_line_add_steps (GArray *line, QdLonLat from, QdLonLat to, int count)
{
  for (int i = 0; i < count; i++)
    {
      const double along = (double) i / count;
      const QdLonLat place = { from.longitude + along * (to.longitude - from.longitude),
                               from.latitude + along * (to.latitude - from.latitude) };

      g_array_append_val (line, place);
    }
}

GArray *
qd_flow_outline_extent (const QdExtent *extent)
{
  const QdLonLat corners[] = { { extent->x_min, extent->y_min },
                               { extent->x_max, extent->y_min },
                               { extent->x_max, extent->y_max },
                               { extent->x_min, extent->y_max } };
  GArray *outline = g_array_new (FALSE, FALSE, sizeof (QdLonLat));

  for (int i = 0; i < 4; i++)
    qd_flow_line_add_steps (outline, corners[i], corners[(i + 1) % 4], POINTS_PER_SIDE);
  return outline;
}

static gboolean
set_axes (QdFlowGrid *grid, const QdFlowCoordinates *axes, GError **error)
{
  if (!all_within (axes->longitudes, axes->columns, 1080))
    return qd_fail (error, QD_ERROR_INPUT,
                    _ ("Some longitudes are missing or are not in degrees."));
  if (!all_within (axes->latitudes, axes->rows, 90.001))
    return qd_fail (error, QD_ERROR_INPUT,
                    _ ("Some latitudes are missing or lie beyond the poles."));

  if (axes->columns > 0 && axes->rows > 0)
    {
      sort_axis (&grid->x, axes->longitudes, axes->columns, TRUE);
      sort_axis (&grid->y, axes->latitudes, axes->rows, FALSE);
    }
  if (grid->x.count < 2 || grid->y.count < 2)
    return qd_fail (
        error, QD_ERROR_INPUT,
        _ ("The grid has only %d × %d points. A map needs at least two longitudes and two latitudes."),
        grid->x.count, grid->y.count);

  open_at_gap (&grid->x);
  find_edges (&grid->x, &grid->extent.x_min, &grid->extent.x_max);
  find_edges (&grid->y, &grid->extent.y_min, &grid->extent.y_max);
  grid->extent.y_min = MAX (grid->extent.y_min, -90);
  grid->extent.y_max = MIN (grid->extent.y_max, 90);
  return TRUE;
}

static void
clear_grid (gpointer data)
{
  QdFlowGrid *grid = data;

  if (grid->kind->clear != NULL)
    grid->kind->clear (grid);
  if (grid->cells != NULL)
    {
      g_free (grid->cells->tables);
      qd_memory_free (grid->cells->pinned);
    }
  g_free (grid->cells);
  g_clear_pointer (&grid->outline, g_array_unref);
  g_free (grid->x.degrees);
  g_free (grid->x.stored_at);
  g_free (grid->y.degrees);
  g_free (grid->y.stored_at);
}

void
qd_flow_grid_unref (QdFlowGrid *grid)
{
  g_atomic_rc_box_release_full (grid, clear_grid);
}

static gboolean
axes_equal (const QdFlowAxis *axis, const QdFlowAxis *other)
{
  if (axis->count != other->count)
    return FALSE;
  for (int i = 0; i < axis->count; i++)
    if (fabs (axis->degrees[i] - other->degrees[i]) > gap_before (axis, 1) / 100)
      return FALSE;
  return TRUE;
}

gboolean
qd_flow_grid_lies_on (const QdFlowGrid *grid, const QdGround *ground)
{
  return ground != NULL && ground->is_flat
             ? grid->ground.radius_m == ground->radius_m && grid->ground.x_m == ground->x_m
                   && grid->ground.y_m == ground->y_m
             : !grid->ground.is_flat;
}

gboolean
qd_flow_grid_equal (const QdFlowGrid *grid, const QdFlowGrid *other)
{
  return grid->cells == other->cells && qd_flow_grid_lies_on (grid, &other->ground)
         && axes_equal (&grid->x, &other->x) && axes_equal (&grid->y, &other->y);
}

/* Beyond the outer nodes the index runs on only where the axis is periodic. */
static double
find_index (const QdFlowAxis *axis, double degrees)
{
  int low = 0, high = axis->count - 1, guess;

  if (degrees <= axis->degrees[low] || degrees >= axis->degrees[high])
    {
      const int end = degrees <= axis->degrees[low] ? low : high;

      return end + (axis->is_periodic ? (degrees - axis->degrees[end]) / gap_before (axis, 0) : 0);
    }

  /* On an even axis the first guess is right. */
  guess =
      MIN ((int) ((degrees - axis->degrees[0]) / (axis->degrees[high] - axis->degrees[0]) * high),
           high - 1);
  if (axis->degrees[guess] <= degrees && degrees < axis->degrees[guess + 1])
    {
      low = guess;
      high = guess + 1;
    }

  while (high - low > 1)
    {
      const int middle = (low + high) / 2;

      if (axis->degrees[middle] <= degrees)
        low = middle;
      else
        high = middle;
    }
  return low + (degrees - axis->degrees[low]) / gap_before (axis, high);
}

double
qd_flow_grid_find_column (const QdFlowGrid *grid, double longitude)
{
  longitude = qd_longitude_from (longitude, grid->extent.x_min);
  return longitude >= grid->extent.x_min - 1e-9 && longitude <= grid->extent.x_max
             ? find_index (&grid->x, longitude)
             : NAN;
}

double
qd_flow_grid_find_row (const QdFlowGrid *grid, double latitude)
{
  return latitude >= grid->extent.y_min && latitude <= grid->extent.y_max
             ? find_index (&grid->y, latitude)
             : NAN;
}

static gboolean
locate (const QdFlowGrid *grid, QdLonLat place, QdFlowStencil *stencil)
{
  const double x = qd_flow_grid_find_column (grid, place.longitude),
               y = qd_flow_grid_find_row (grid, place.latitude);

  for (int k = 0; k < 4 && !isnan (x + y); k++)
    {
      const int column = (int) floor (x) + k % 2, row = (int) floor (y) + k / 2;

      stencil->index[k] = MIN (row, grid->rows - 1) * grid->columns
                          + qd_flow_wrap (column, grid->columns, grid->is_periodic);
      stencil->weight[k] = (1 - fabs (x - column)) * (1 - fabs (y - row));
      stencil->turn[k] = (QdFlowVector){ 1, 0 };
    }
  return !isnan (x + y);
}

static QdLonLat
get_place (const QdFlowGrid *grid, int index)
{
  return (QdLonLat){ grid->x.degrees[index % grid->columns],
                     grid->y.degrees[index / grid->columns] };
}

gboolean
qd_flow_grid_contains (const QdFlowGrid *grid, QdLonLat place)
{
  const QdExtent *all = &grid->extent;
  QdFlowStencil stencil;

  return grid->has_edge ? qd_flow_grid_locate (grid, place, &stencil)
                        : qd_longitude_from (place.longitude, all->x_min) <= all->x_max
                              && place.latitude >= all->y_min && place.latitude <= all->y_max;
}

gboolean
qd_flow_grid_overlaps (const QdFlowGrid *grid, const QdExtent *region)
{
  const QdExtent *all = &grid->extent;

  return region->y_min < all->y_max && region->y_max > all->y_min
         && qd_longitude_from (all->x_max, region->x_min) - qd_extent_width (all) < region->x_max;
}

static char *
describe_regular (const QdFlowGrid *grid)
{
  const double unit = grid->ground.is_flat ? grid->ground.radius_m * QD_RADIANS_PER_DEGREE : 1;

  return g_strdup_printf (
      grid->ground.is_flat ? _ ("%d × %d cells of about %s × %s m")
                           : _ ("%d × %d cells of about %s° × %s°"),
      grid->columns, grid->rows,
      qd_label_number (unit * qd_extent_width (&grid->extent) / grid->columns, 3).text,
      qd_label_number (unit * qd_extent_height (&grid->extent) / grid->rows, 3).text);
}

QdFlowGrid *
qd_flow_grid_new (const QdFlowCoordinates *axes, GError **error)
{
  static const QdFlowGridKind regular = { locate, get_place, describe_regular };
  g_autoptr (QdFlowGrid) grid = g_atomic_rc_box_new0 (QdFlowGrid);

  grid->kind = &regular;
  grid->ground = axes->ground.is_flat ? axes->ground : QD_EARTH;
  if (!set_axes (grid, axes, error))
    return NULL;

  grid->columns = grid->x.count;
  grid->rows = grid->y.count;
  grid->is_periodic = grid->x.is_periodic;
  grid->spacing = grid->finest = sqrt (qd_extent_width (&grid->extent) / grid->columns
                                       * qd_extent_height (&grid->extent) / grid->rows);
  grid->outline = qd_flow_outline_extent (&grid->extent);
  return g_steal_pointer (&grid);
}
