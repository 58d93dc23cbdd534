#include "qd-sample-spacing.h"

#include "qd-kriging-rules.h"
#include "qd-sample-index.h"
#include "qd-sort.h"

#define MEASURED_SAMPLES 2000
#define PROBES 256
#define MIN_PROBES 16

/* Samples lie on lines if this share of the probes has all its nearest samples on one side. */
#define MIN_ONE_SIDED_SHARE 0.3

/* For randomly scattered samples, this times the lower quartile of the distances from a probe to a
 * sample is about their wide spacing. Between survey lines it is much more. */
#define LINE_SPACING_FACTOR 3.2
#define MIN_LINE_EXCESS 1.5

#define MIN_DIRECTION_SAMPLES 50
#define DIRECTION_SAMPLES 300
#define DIRECTION_NEIGHBOURS 8

/* Differences between neighbours must vary with direction by this share of their mean. */
#define MIN_DIRECTION_EFFECT 0.12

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
 * survey lines. Only those with a sample in each quadrant count. */
static void
detect_lines (QdSamples *samples, const QdSampleIndex *index)
{
  const QdKrigingProblem around = qd_sample_index_get_search (index, 4, 1),
                         nearest = qd_sample_index_get_search (index, QD_KRIGING_FEW, 0);
  const QdExtent *box = &samples->bulk;
  double distances[PROBES], spacing;
  guint n = 0, n_one_sided = 0;

  for (guint i = 0; i < PROBES; i++)
    {
      const QdCoordinates at = {
        box->x_min + (i + 0.5) / PROBES * qd_extent_width (box),
        box->y_min + fmod (0.5 + i * (sqrt (5) - 1) / 2, 1) * qd_extent_height (box)
      };
      const QdKrigingSample place = qd_kriging_place (samples->lonlat, at.x, at.y);
      QdKrigingSet set;

      qd_kriging_find_neighbours (&around, place, QD_KRIGING_NO_SAMPLE, &set);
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
  spacing = LINE_SPACING_FACTOR * qd_sorted_quantile (distances, n, 0.25);
  if (spacing < MIN_LINE_EXCESS * samples->wide_spacing)
    return;
  samples->wide_spacing = spacing;
  samples->lies_on_lines = n_one_sided > MIN_ONE_SIDED_SHARE * n;
}

/* Fits cos 2θ and sin 2θ to the differences between neighbours at bearing θ. Their square roots are
 * used, so that one hot spot does not decide. */
static void
find_continuity (QdSamples *samples, const QdSampleIndex *index)
{
  const QdKrigingProblem nearest = qd_sample_index_get_search (index, DIRECTION_NEIGHBOURS + 1, 0);
  double n = 0, sum = 0, sums[2] = { 0 }, products[2] = { 0 };

  for (guint i = 0; i < samples->n; i += samples->n / DIRECTION_SAMPLES + 1)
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
  if (2 * hypot (products[0], products[1]) > MIN_DIRECTION_EFFECT * sum)
    samples->continuity_azimuth = atan2 (products[1], products[0]) / 2 / QD_RADIANS_PER_DEGREE + 90;
}

gboolean
qd_samples_measure_spacing (QdSamples *samples, QdJob *job, GError **error)
{
  g_autoptr (QdSampleIndex) index = qd_sample_index_new (samples, job, error);
  double distances[MEASURED_SAMPLES];
  guint n = 0, n_in_bulk = 0;

  if (index == NULL)
    return FALSE;

  /* The nearest sample to a sample is itself. */
  for (guint i = 0; i < samples->n; i += samples->n / MEASURED_SAMPLES + 1)
    {
      guint other;

      distances[n++] = qd_sample_index_find (index, samples->samples[i], 2, &other);
      if (samples->n > 1 && qd_samples_is_in_bulk (samples, i))
        samples->nearest_semivariance +=
            (pow (samples->samples[i].value - samples->samples[other].value, 2) / 2
             - samples->nearest_semivariance)
            / ++n_in_bulk;
    }
  qd_sort_doubles (distances, n);
  samples->median_spacing = qd_sorted_quantile (distances, n, 0.5);
  samples->wide_spacing = qd_sorted_quantile (distances, n, 0.95);
  samples->continuity_azimuth = NAN;
  detect_lines (samples, index);
  if (samples->n >= MIN_DIRECTION_SAMPLES && !samples->lies_on_lines)
    find_continuity (samples, index);
  return TRUE;
}
