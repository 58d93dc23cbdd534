#include "qd-samples-measure.h"

#include "qd-alloc.h"
#include "qd-bounding-box.h"
#include "qd-chunks.h"
#include "qd-convex-hull.h"
#include "qd-kriging-rules.h"
#include "qd-sample-index.h"
#include "qd-sort.h"

#define MIN_SAMPLES_FOR_OUTLIERS 10
#define FEW_SAMPLES 50
#define MEASURED_SAMPLES 2000
#define PROBES 256
#define MIN_PROBES 16

/* Samples lie on lines if this share of the probes has all its nearest samples on one side. */
#define MIN_ONE_SIDED_SHARE 0.3

/* For randomly scattered samples, this times the lower quartile of the distances from a probe to a
 * sample is about their wide spacing. Between survey lines it is much more. */
#define LINE_SPACING_FACTOR 3.2
#define MIN_LINE_EXCESS 1.5

static const QdExtent everywhere = { -INFINITY, -INFINITY, INFINITY, INFINITY };

/* Room to sort a number from each sample. */
typedef struct
{
  double *values, *spare;
  int threads;
} Sorter;

static void
sort (const Sorter *sorter, guint n)
{
  qd_sort_many_doubles (sorter->values, sorter->spare, n, sorter->threads);
}

typedef struct
{
  const QdCoordinates *coordinates;
  const QdExtent *limit;
} Region;

static gboolean
get_place_within (gconstpointer data, guint i, QdCoordinates *place)
{
  const Region *region = data;
  const QdExtent *box = region->limit;

  *place = region->coordinates[i];
  return place->x >= box->x_min && place->x <= box->x_max && place->y >= box->y_min
         && place->y <= box->y_max;
}

/* The box round the samples that lie in @limit. */
static QdExtent
find_box (const QdSamples *samples, const QdExtent *limit, int threads)
{
  return qd_bounding_box_widen (QD_EMPTY_BOX, samples->n, threads, get_place_within,
                                &(Region){ samples->coordinates, limit });
}

/* Shifts longitudes by whole turns, so that they run eastwards from the end of their widest gap. */
static void
unwrap_longitudes (QdSamples *samples, const Sorter *sorter)
{
  const double least = find_box (samples, &everywhere, sorter->threads).x_min;
  double *sorted = sorter->values, west, widest;

#pragma omp parallel for num_threads(sorter->threads)
  for (guint i = 0; i < samples->n; i++)
    sorted[i] = qd_longitude_from (samples->coordinates[i].x, least);
  sort (sorter, samples->n);

  west = sorted[0];
  widest = sorted[0] + 360 - sorted[samples->n - 1];
  for (guint i = 1; i < samples->n; i++)
    if (sorted[i] - sorted[i - 1] > widest + 1e-9)
      {
        widest = sorted[i] - sorted[i - 1];
        west = sorted[i];
      }

#pragma omp parallel for num_threads(sorter->threads)
  for (guint i = 0; i < samples->n; i++)
    samples->coordinates[i].x = qd_longitude_from (samples->coordinates[i].x, west - widest / 2);
}

/* The same as find_box (), but it has an area even if the samples lie on one line. */
static QdExtent
enclose (const QdSamples *samples, const QdExtent *limit, int threads)
{
  QdExtent box = find_box (samples, limit, threads);
  double margin;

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

/* Grows the middle four fifths of the sorted @values outwards, as far as the first wide gap on each
 * side. Few samples leave wider gaps by chance. */
static void
find_main_range (const double *values, guint n, double *low, double *high)
{
  guint first = n / 10, last = n - 1 - n / 10;
  const double gap =
      (values[last] - values[first]) * (n < FEW_SAMPLES ? 3 : MAX (0.1, 4 / sqrt (n)));

  while (first > 0 && values[first] - values[first - 1] <= gap)
    first--;
  while (last + 1 < n && values[last + 1] - values[last] <= gap)
    last++;
  *low = values[first];
  *high = values[last];
}

static QdExtent
find_bulk (const QdSamples *samples, const Sorter *sorter)
{
  const QdCoordinates *places = samples->coordinates;
  QdExtent bulk = everywhere;
  guint n = 0;

  if (samples->n < MIN_SAMPLES_FOR_OUTLIERS)
    return samples->extent;

#pragma omp parallel for num_threads(sorter->threads)
  for (guint i = 0; i < samples->n; i++)
    sorter->values[i] = places[i].x;
  sort (sorter, samples->n);
  find_main_range (sorter->values, samples->n, &bulk.x_min, &bulk.x_max);

  /* Samples outside that range sort to the end. */
#pragma omp parallel for num_threads(sorter->threads) reduction(+ : n)
  for (guint i = 0; i < samples->n; i++)
    {
      const gboolean is_inside = places[i].x >= bulk.x_min && places[i].x <= bulk.x_max;

      sorter->values[i] = is_inside ? places[i].y : INFINITY;
      n += is_inside;
    }
  sort (sorter, samples->n);
  find_main_range (sorter->values, n, &bulk.y_min, &bulk.y_max);

  bulk = enclose (samples, &bulk, sorter->threads);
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
measure_values (QdSamples *samples, const Sorter *sorter)
{
  double *values = sorter->values, offset = 0, mean, variance = 0;

#pragma omp parallel for num_threads(sorter->threads)
  for (guint i = 0; i < samples->n; i++)
    values[i] = samples->samples[i].value;
  sort (sorter, samples->n);
  samples->low = values[0];
  samples->high = values[samples->n - 1];

  /* Summed about the first, so that equal values have a variance of exactly 0. */
  for (guint i = 0; i < samples->n; i++)
    offset += values[i] - values[0];
  samples->mean = mean = values[0] + offset / samples->n;
  for (guint i = 0; i < samples->n; i++)
    variance += (values[i] - mean) * (values[i] - mean) / samples->n;
  samples->variance = variance;
}

/* The extent, the bulk, the hull and the values. */
static gboolean
measure_ranges (QdSamples *samples, int threads, GError **error)
{
  g_autofree double *room = qd_try_alloc_unfilled (samples->n, 2 * sizeof (double), error);
  Sorter sorter;

  if (room == NULL)
    return FALSE;

  sorter = (Sorter){ room, room + samples->n, threads };
  if (samples->lonlat)
    unwrap_longitudes (samples, &sorter);
  samples->extent = enclose (samples, &everywhere, threads);
  samples->bulk = find_bulk (samples, &sorter);
  samples->hull = qd_convex_hull_find (samples->coordinates, samples->n, threads);
  measure_values (samples, &sorter);
  return TRUE;
}

/* Clockwise from north, in radians. */
static double
find_bearing (const QdSamples *samples, QdCoordinates from, guint sample)
{
  const QdCoordinates to = samples->coordinates[sample];

  return atan2 (qd_kriging_drift (samples->lonlat, to.x, from.x)
                    * (samples->lonlat ? cos (from.y * QD_RADIANS_PER_DEGREE) : 1),
                to.y - from.y);
}

/* Whether a straight line through @at has all of @set on one side. */
static gboolean
is_one_sided (const QdSamples *samples, QdCoordinates at, const QdKrigingSet *set)
{
  const double first = find_bearing (samples, at, set->samples[0]);
  double left = 0, right = 0;

  for (guint i = 1; i < set->count; i++)
    {
      const double turn = remainder (find_bearing (samples, at, set->samples[i]) - first, 2 * G_PI);

      left = MIN (left, turn);
      right = MAX (right, turn);
    }
  return right - left < G_PI;
}

/* Probes places between the samples, in a golden-ratio sequence that never falls into step with
 * survey lines or drill holes. Only those with a sample in each quadrant count. */
static void
detect_lines (QdSamples *samples, const QdSampleIndex *index, int threads)
{
  const QdKrigingProblem around = qd_sample_index_get_search (index, 4, 1),
                         nearest = qd_sample_index_get_search (index, QD_KRIGING_FEW, 0);
  const QdExtent *box = &samples->bulk;
  double distances[PROBES], spacing;
  gboolean are_one_sided[PROBES];
  guint n = 0, n_one_sided = 0;

#pragma omp parallel for num_threads(threads)
  for (guint i = 0; i < PROBES; i++)
    {
      const QdCoordinates at = {
        box->x_min + (i + 0.5) / PROBES * qd_extent_width (box),
        box->y_min + fmod (0.5 + i * (sqrt (5) - 1) / 2, 1) * qd_extent_height (box)
      };
      QdKrigingSample place = qd_kriging_place (samples->lonlat, at.x, at.y);
      QdKrigingSet set;

      /* Holes may fill only part of the volume, so a probe is as high as some sample. */
      if (samples->is_3d)
        place.z = samples->samples[(guint) (fmod (i * G_SQRT2, 1) * samples->n)].z;
      qd_kriging_find_neighbours (&around, place, QD_KRIGING_NO_SAMPLE, &set);
      distances[i] = NAN;
      if (set.count < 4)
        continue;
      qd_kriging_find_nearest (&nearest, place, &set);
      are_one_sided[i] = is_one_sided (samples, at, &set);
      distances[i] = qd_sample_index_find (index, place, 1, NULL);
    }
  for (guint i = 0; i < PROBES; i++)
    if (!isnan (distances[i]))
      {
        distances[n++] = distances[i];
        n_one_sided += are_one_sided[i];
      }
  if (n < MIN_PROBES)
    return;

  qd_sort_doubles (distances, n);
  spacing = LINE_SPACING_FACTOR * qd_sorted_quantile (distances, n, 0.25);
  if (spacing < MIN_LINE_EXCESS * samples->wide_spacing)
    return;
  samples->wide_spacing = spacing;
  samples->lies_on_lines = n_one_sided > MIN_ONE_SIDED_SHARE * n;
}

static gboolean
measure_spacing (QdSamples *samples, int threads, QdJob *job, GError **error)
{
  g_autoptr (QdSampleIndex) index = qd_sample_index_new (samples, job, error);
  const guint stride = samples->n / MEASURED_SAMPLES + 1, n = qd_div_up (samples->n, stride);
  double distances[MEASURED_SAMPLES], semivariances[MEASURED_SAMPLES];
  guint n_in_bulk = 0;

  if (index == NULL)
    return FALSE;

    /* The nearest sample to a sample is itself. */
#pragma omp parallel for num_threads(threads)
  for (guint i = 0; i < n; i++)
    {
      const QdKrigingSample sample = samples->samples[(gsize) i * stride];
      guint other;

      distances[i] = qd_sample_index_find (index, sample, 2, &other);
      semivariances[i] = pow (sample.value - samples->samples[other].value, 2) / 2;
    }
  for (guint i = 0; i < n; i++)
    if (samples->n > 1 && qd_samples_is_in_bulk (samples, i * stride))
      samples->nearest_semivariance +=
          (semivariances[i] - samples->nearest_semivariance) / ++n_in_bulk;

  qd_sort_doubles (distances, n);
  samples->median_spacing = qd_sorted_quantile (distances, n, 0.5);
  samples->wide_spacing = qd_sorted_quantile (distances, n, 0.95);
  detect_lines (samples, index, threads);
  return TRUE;
}

/* Like the extent, the range has some height even if all the samples are on one level. */
static void
set_heights (QdSamples *samples, const double *z)
{
  samples->is_3d = TRUE;
  samples->z_min = samples->z_max = z[0];
  for (guint i = 0; i < samples->n; i++)
    {
      samples->samples[i].z = z[i];
      samples->z_min = MIN (samples->z_min, z[i]);
      samples->z_max = MAX (samples->z_max, z[i]);
    }
  if (samples->z_min == samples->z_max)
    {
      samples->z_min -= 1;
      samples->z_max += 1;
    }
}

static gboolean
copy_extras (QdSamples *samples, double *const *extras, GError **error)
{
  if (extras[QD_EXTRA_Z] != NULL)
    set_heights (samples, extras[QD_EXTRA_Z]);
  for (QdExtraColumn extra = QD_EXTRA_ERROR; extra < QD_N_EXTRAS; extra++)
    if (extras[extra] != NULL)
      {
        double **copy = extra == QD_EXTRA_ERROR ? &samples->error_variances
                                                : &samples->drift[extra - QD_EXTRA_DRIFT];

        if ((*copy = qd_try_alloc_unfilled (samples->n, sizeof **copy, error)) == NULL)
          return FALSE;
        memcpy (*copy, extras[extra], samples->n * sizeof **copy);
        samples->n_drift_variables += extra >= QD_EXTRA_DRIFT;
      }
  return TRUE;
}

QdSamples *
qd_samples_new (const QdSampleRow *rows,
                double *const *extras,
                guint n,
                gboolean lonlat,
                QdJob *job,
                GError **error)
{
  g_autoptr (QdSamples) samples = g_atomic_rc_box_new0 (QdSamples);
  const int threads = qd_chunks_cut (n, qd_job_get_threads (job)).threads;

  *samples = (QdSamples){ n, lonlat, .stamp = qd_stamp_new () };
  for (QdExtraColumn extra = 0; extra < QD_N_EXTRAS; extra++)
    samples->extra_columns[extra] = -1;
  if ((samples->coordinates = qd_try_alloc_unfilled (n, sizeof (QdCoordinates), error)) == NULL
      || (samples->samples = qd_job_alloc (job, n, sizeof (QdKrigingSample), error)) == NULL)
    return NULL;

#pragma omp parallel for num_threads(threads)
  for (guint i = 0; i < n; i++)
    {
      samples->coordinates[i] = (QdCoordinates){ rows[i][QD_ROLE_X], rows[i][QD_ROLE_Y] };
      samples->samples[i] = qd_kriging_place (lonlat, rows[i][QD_ROLE_X], rows[i][QD_ROLE_Y]);
      samples->samples[i].value = rows[i][QD_ROLE_VALUE];
    }
  if ((extras != NULL && !copy_extras (samples, extras, error))
      || !measure_ranges (samples, threads, error)
      || !measure_spacing (samples, threads, job, error))
    return NULL;
  return g_steal_pointer (&samples);
}
