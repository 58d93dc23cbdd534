/* What the samples look like from the ground between them, and from each other. */

#include "qd-kriging-quadrants.h"
#include "qd-sample-reader.h"
#include "qd-sort.h"

#define PROBES 256
#define MIN_PROBES 16

/* Where this share of the ground has all its nearest samples on one side, they lie on lines. */
#define MIN_ONE_SIDED_SHARE 0.3

/* Among samples that are scattered at random, this times the lower quartile of the distances from
 * the ground to a sample is about their wide gap. Between lines it is much more. */
#define OPEN_GAP_FACTOR 3.2
#define MIN_OPEN_EXCESS 1.5

#define MIN_GRAIN_SAMPLES 50
#define GRAIN_SAMPLES 300
#define GRAIN_NEIGHBOURS 8

/* How much the differences between neighbours must swing with their direction, as a share of their
 * mean. */
#define MIN_GRAIN 0.12

static QdKrigingProblem
pose_search (const QdSampleIndex *index, guint nmax, guint per_quadrant)
{
  return (QdKrigingProblem){ { .lonlat = index->lonlat,
                               .nmax = nmax,
                               .per_quadrant = per_quadrant,
                               .max_key = INFINITY,
                               .first_leaf = index->first_leaf },
                             .nodes = index->nodes,
                             .points = index->points };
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

/* Only ground with a sample in each quadrant counts. The probes follow a sequence that never falls
 * into step with a pattern of lines. */
static void
probe_ground (QdSamples *samples, const QdSampleIndex *index)
{
  const QdKrigingProblem around = pose_search (index, 4, 1),
                         nearest = pose_search (index, QD_KRIGING_FEW, 0);
  const QdExtent *box = &samples->bulk;
  double distances[PROBES], gap;
  guint n = 0, n_one_sided = 0;

  for (guint i = 0; i < PROBES; i++)
    {
      const QdCoordinates at = {
        box->x_min + (i + 0.5) / PROBES * qd_extent_width (box),
        box->y_min + fmod (0.5 + i * (sqrt (5) - 1) / 2, 1) * qd_extent_height (box)
      };
      const QdKrigingSample place = qd_kriging_place (samples->lonlat, at.x, at.y);
      QdKrigingSet set;

      qd_kriging_find_neighbours (&around, place, &set);
      if (set.count < 4)
        continue;
      qd_kriging_find_nearest (&nearest, place, &set);
      n_one_sided += is_one_sided (samples, at, &set);
      distances[n++] = sqrt (qd_kriging_key (samples->lonlat, qd_place_of (place),
                                             qd_place_of (samples->samples[set.samples[0]])));
    }
  if (n < MIN_PROBES)
    return;

  qd_sort_doubles (distances, n);
  gap = OPEN_GAP_FACTOR * qd_sorted_quantile (distances, n, 0.25);
  if (gap < MIN_OPEN_EXCESS * samples->wide_gap)
    return;
  samples->open_gap = gap;
  samples->lies_on_lines = n_one_sided > MIN_ONE_SIDED_SHARE * n;
}

/* Fits a wave of two crests a turn to the differences between neighbours. Their roots keep one
 * hot spot from deciding. */
static void
find_grain (QdSamples *samples, const QdSampleIndex *index)
{
  const QdKrigingProblem nearest = pose_search (index, GRAIN_NEIGHBOURS + 1, 0);
  double n = 0, sum = 0, sums[2] = { 0 }, products[2] = { 0 };

  for (guint i = 0; i < samples->n; i += samples->n / GRAIN_SAMPLES + 1)
    {
      QdKrigingSet set;

      qd_kriging_find_nearest (&nearest, samples->samples[i], &set);
      for (guint j = 1; j < set.count; j++, n++)
        {
          const double angle = 2 * find_bearing (samples, samples->coordinates[i], set.samples[j]);
          const double wave[] = { cos (angle), sin (angle) };
          const double root =
              sqrt (fabs (samples->samples[set.samples[j]].value - samples->samples[i].value));

          sum += root;
          for (guint k = 0; k < 2; k++)
            {
              sums[k] += wave[k];
              products[k] += root * wave[k];
            }
        }
    }
  for (guint k = 0; k < 2; k++)
    products[k] -= sum * sums[k] / n;
  if (2 * hypot (products[0], products[1]) > MIN_GRAIN * sum)
    samples->grain_azimuth = atan2 (products[1], products[0]) / 2 / QD_RADIANS_PER_DEGREE + 90;
}

void
qd_samples_survey (QdSamples *samples, const QdSampleIndex *index)
{
  samples->open_gap = samples->wide_gap;
  samples->grain_azimuth = NAN;
  probe_ground (samples, index);
  if (samples->n >= MIN_GRAIN_SAMPLES && !samples->lies_on_lines)
    find_grain (samples, index);
}
