#include "qd-samples-measure.h"

#include "qd-convex-hull.h"
#include "qd-sample-spacing.h"
#include "qd-sort.h"

#define MIN_SAMPLES_FOR_OUTLIERS 10
#define FEW_SAMPLES 50

static const QdExtent everywhere = { -INFINITY, -INFINITY, INFINITY, INFINITY };

/* Shifts longitudes by whole turns, so that they run eastwards from the end of their widest gap. */
static void
unwrap_longitudes (QdSamples *samples, double *sorted)
{
  double west, widest, least = INFINITY;

  for (guint i = 0; i < samples->n; i++)
    least = MIN (least, samples->coordinates[i].x);
  for (guint i = 0; i < samples->n; i++)
    sorted[i] = qd_longitude_from (samples->coordinates[i].x, least);
  qd_sort_doubles (sorted, samples->n);

  west = sorted[0];
  widest = sorted[0] + 360 - sorted[samples->n - 1];
  for (guint i = 1; i < samples->n; i++)
    if (sorted[i] - sorted[i - 1] > widest + 1e-9)
      {
        widest = sorted[i] - sorted[i - 1];
        west = sorted[i];
      }

  for (guint i = 0; i < samples->n; i++)
    samples->coordinates[i].x = qd_longitude_from (samples->coordinates[i].x, west - widest / 2);
}

static gboolean
contains (const QdExtent *box, QdCoordinates place)
{
  return place.x >= box->x_min && place.x <= box->x_max && place.y >= box->y_min
         && place.y <= box->y_max;
}

/* The box round the samples that lie in @limit. It has an area even if they lie on one line. */
static QdExtent
enclose (const QdSamples *samples, const QdExtent *limit)
{
  QdExtent box = { INFINITY, INFINITY, -INFINITY, -INFINITY };
  double margin;

  for (const QdCoordinates *c = samples->coordinates; c < samples->coordinates + samples->n; c++)
    if (contains (limit, *c))
      box = (QdExtent){ MIN (box.x_min, c->x), MIN (box.y_min, c->y), MAX (box.x_max, c->x),
                        MAX (box.y_max, c->y) };

  margin = MAX (qd_extent_width (&box), qd_extent_height (&box)) / 10;
  if (margin == 0)
    margin = 1;
  if (box.x_min == box.x_max)
    {
      box.x_min -= margin;
      box.x_max += margin;
    }
  if (box.y_min == box.y_max)
    {
      box.y_min = MAX (box.y_min - margin, samples->lonlat ? -90 : -INFINITY);
      box.y_max = MIN (box.y_max + margin, samples->lonlat ? 90 : INFINITY);
    }
  return box;
}

/* Grows the middle four fifths of @values outwards, as far as the first wide gap on each side.
 * Few samples leave wider gaps by chance. */
static void
find_main_range (double *values, guint n, double *low, double *high)
{
  guint first = n / 10, last = n - 1 - n / 10;
  double gap;

  qd_sort_doubles (values, n);
  gap = (values[last] - values[first]) * (n < FEW_SAMPLES ? 3 : MAX (0.1, 4 / sqrt (n)));
  while (first > 0 && values[first] - values[first - 1] <= gap)
    first--;
  while (last + 1 < n && values[last + 1] - values[last] <= gap)
    last++;
  *low = values[first];
  *high = values[last];
}

static QdExtent
find_bulk (const QdSamples *samples, double *scratch)
{
  QdExtent bulk = everywhere;
  guint n = 0;

  if (samples->n < MIN_SAMPLES_FOR_OUTLIERS)
    return samples->extent;

  for (guint i = 0; i < samples->n; i++)
    scratch[i] = samples->coordinates[i].x;
  find_main_range (scratch, samples->n, &bulk.x_min, &bulk.x_max);
  for (guint i = 0; i < samples->n; i++)
    if (contains (&bulk, samples->coordinates[i]))
      scratch[n++] = samples->coordinates[i].y;
  find_main_range (scratch, n, &bulk.y_min, &bulk.y_max);

  bulk = enclose (samples, &bulk);
  if (2 * qd_extent_width (&bulk) * qd_extent_height (&bulk)
      > qd_extent_width (&samples->extent) * qd_extent_height (&samples->extent))
    return samples->extent;
  if (samples->lonlat && bulk.x_min >= 180)
    {
      bulk.x_min -= 360;
      bulk.x_max -= 360;
    }
  return bulk;
}

static void
measure_values (QdSamples *samples, double *values)
{
  double offset = 0;

  for (guint i = 0; i < samples->n; i++)
    values[i] = samples->samples[i].value;
  qd_sort_doubles (values, samples->n);
  samples->low = values[0];
  samples->high = values[samples->n - 1];

  /* Summed about the first, so that equal values have a variance of exactly 0. */
  for (guint i = 0; i < samples->n; i++)
    offset += values[i] - values[0];
  samples->mean = values[0] + offset / samples->n;
  for (guint i = 0; i < samples->n; i++)
    samples->variance += (values[i] - samples->mean) * (values[i] - samples->mean) / samples->n;
}

QdSamples *
qd_samples_new (const QdSampleRow *rows, guint n, gboolean lonlat, QdJob *job, GError **error)
{
  g_autoptr (QdSamples) samples = g_atomic_rc_box_new0 (QdSamples);
  g_autofree double *scratch = NULL;

  *samples = (QdSamples){ n, lonlat, .stamp = qd_stamp_new () };
  if ((samples->coordinates = qd_try_alloc (n, sizeof (QdCoordinates), error)) == NULL
      || (samples->samples = qd_job_alloc (job, n, sizeof (QdKrigingSample), error)) == NULL
      || (scratch = qd_try_alloc (n, sizeof (double), error)) == NULL)
    return NULL;

  for (guint i = 0; i < n; i++)
    {
      samples->coordinates[i] = (QdCoordinates){ rows[i][QD_ROLE_X], rows[i][QD_ROLE_Y] };
      samples->samples[i] = qd_kriging_place (lonlat, rows[i][QD_ROLE_X], rows[i][QD_ROLE_Y]);
      samples->samples[i].value = rows[i][QD_ROLE_VALUE];
    }
  if (lonlat)
    unwrap_longitudes (samples, scratch);
  samples->extent = enclose (samples, &everywhere);
  samples->bulk = find_bulk (samples, scratch);
  samples->hull = qd_convex_hull_find (samples->coordinates, n);
  measure_values (samples, scratch);
  return qd_samples_measure_spacing (samples, job, error) ? g_steal_pointer (&samples) : NULL;
}
