/* Computes the empirical variogram from all pairs of samples, on any backend. */

#include "qd-kriging-dsp.h"
#include "qd-kriging-pairs.h"
#include "qd-kriging-programs.h"
#include "qd-variogram-samples.h"
#include "qd-variogram.h"

#define PROGRESS 0.3 /* its share of the job */
#define PAIR_NS 2.0

/* Fewer pairs say little, however close together they are. */
#define MIN_TRUSTED_PAIRS 10

/* Outliers that stretch the samples' box this many times are left out of the default cutoff. */
#define MAX_STRETCH 3

/* Within this many degrees of a dip, pairs have much that dip. */
#define NARROW_TOLERANCE 25

typedef struct
{
  const QdKrigingPairPlan *plan;
  const QdKrigingSample *samples;
  guint64 stamp;
  QdKrigingBinSums *parts;
} Pairs;

/* As in gstat, 0.33333 of the diagonal. Far outliers are left out of it on the globe, and on a
 * plane where they stretch it much. */
static double
default_cutoff (const QdSamples *samples)
{
  const gboolean is_stretched =
      hypot (qd_extent_width (&samples->extent), qd_extent_height (&samples->extent))
      > MAX_STRETCH * hypot (qd_extent_width (&samples->bulk), qd_extent_height (&samples->bulk));
  const QdExtent *box = samples->lonlat || is_stretched ? &samples->bulk : &samples->extent;
  const double east = samples->lonlat ? MIN (box->x_max, box->x_min + 180) : box->x_max;
  const double height = samples->is_3d ? samples->z_max - samples->z_min : 0;
  const double key = qd_kriging_key (
      samples->lonlat, qd_place_of (qd_kriging_place (samples->lonlat, box->x_min, box->y_min)),
      qd_place_of (qd_kriging_place (samples->lonlat, east, box->y_max)));

  return MAX (0.33333 * sqrt (key + height * height), 1e-20);
}

static double
count_bins (const QdVariogram *variogram)
{
  return MAX (ceil (variogram->cutoff / variogram->width - 1e-9), 1);
}

static QdKrigingPairPlan
plan_pairs (const QdVariogram *variogram, const QdSamples *samples)
{
  const QdBinParams *params = &variogram->params;
  const double min_cosine = cos (params->tolerance * QD_RADIANS_PER_DEGREE) - 1e-14;
  QdKrigingPairPlan plan = { variogram->cutoff, variogram->width,
                             .band = params->band > 0 ? params->band : INFINITY,
                             .n_bins = count_bins (variogram),
                             .space = samples->is_3d ? QD_SPACE_SOLID : samples->lonlat };

  if (!isnan (params->direction) && params->tolerance < 90 && fabs (params->dip) != 90)
    {
      plan.east = sin (params->direction * QD_RADIANS_PER_DEGREE);
      plan.north = cos (params->direction * QD_RADIANS_PER_DEGREE);
      plan.min_cosine = min_cosine;
    }
  if (!isnan (params->dip) && params->tolerance < 90)
    {
      const double dip = plan.min_cosine > 0 ? params->dip : fabs (params->dip);

      plan.level = cos (dip * QD_RADIANS_PER_DEGREE);
      plan.up = sin (dip * QD_RADIANS_PER_DEGREE);
      plan.min_dip_cosine = min_cosine;
    }
  plan.is_directed = plan.min_cosine > 0 || plan.min_dip_cosine > 0 || params->band > 0;
  return plan;
}

static void
sum_tile (gpointer data, QdCpuLevel level, QdRange tile, gpointer scratch)
{
  const Pairs *pairs = data;

  for (gsize part = tile.first; part < tile.first + tile.count; part++)
    qd_kriging_sum_pairs (level, pairs->plan, pairs->samples, part,
                          pairs->parts + part * pairs->plan->n_bins);
}

static gboolean
sum_on_cpu (gpointer data, QdCpuLane *lane, QdRange range, GError **error)
{
  return qd_cpu_lane_loop (lane, &(QdLoop){ sum_tile, .tile_units = 4, .weight = 1 }, data, range,
                           error);
}

static gboolean
sum_on_device (gpointer data, QdQueue *queue, QdRange range, GError **error)
{
  const Pairs *pairs = data;
  const gsize size = range.count * pairs->plan->n_bins * sizeof (QdKrigingBinSums);
  QdBuffer *samples = qd_queue_send (queue, QD_SLOT_PAIR_SAMPLES, pairs->stamp, pairs->samples,
                                     pairs->plan->n_samples * sizeof (QdKrigingSample));
  QdBuffer *parts = qd_queue_buffer (queue, QD_SLOT_PAIR_SUMS, size);

  qd_queue_launch (
      queue, "qd_kriging_sum_pairs",
      &(QdLaunch){ { range.count * QD_KRIGING_PAIR_GROUP, 1 },
                   { QD_KRIGING_PAIR_GROUP, 1 },
                   &qd_kriging_program },
      QD_ARGS (QD_STRUCT (*pairs->plan), QD_BUF (samples), QD_U32 (range.first), QD_BUF (parts)));
  qd_queue_download (queue, parts, 0, pairs->parts + range.first * pairs->plan->n_bins, size);
  return qd_queue_wait (queue, error);
}

/* A fit weighs a bin by its pairs over its distance squared, so one pair of field duplicates would
 * outweigh all the rest. Thin bins count as no nearer than the first that is well filled. */
static double
find_least_distance (const QdVariogram *variogram)
{
  const QdVariogramBin *fullest = variogram->bins;

  for (guint i = 0; i < variogram->n_bins && fullest->pairs < MIN_TRUSTED_PAIRS; i++)
    if (variogram->bins[i].pairs > fullest->pairs)
      fullest = &variogram->bins[i];
  return fullest->distance;
}

/* The partial sums are added in order, so the result does not depend on how threads shared them. */
static gboolean
fill_bins (QdVariogram *variogram,
           QdKrigingPairPlan plan,
           const QdKrigingSample *selected,
           QdJob *job,
           GError **error)
{
  const gsize n_parts = qd_div_up (plan.n_samples, QD_KRIGING_PAIR_ROWS);
  qd_automemory QdKrigingBinSums *parts =
      qd_job_alloc (job, n_parts * plan.n_bins, sizeof *parts, error);
  const QdWork work = {
    .name = "variogram pairs",
    .n_units = n_parts,
    .grain = 16,
    .cpu_ns = PAIR_NS * plan.n_samples * plan.n_samples / 2,
    .bus_bytes =
        (double) plan.n_samples * sizeof *selected + (double) n_parts * plan.n_bins * sizeof *parts,
    .progress = variogram->is_close_up || plan.is_directed ? 0 : PROGRESS,
    .run_cpu = sum_on_cpu,
    .run_device = sum_on_device,
    .device_bytes = (double) n_parts * plan.n_bins * sizeof *parts,
    .needs_double = TRUE,
    .program = &qd_kriging_program,
  };

  if (parts == NULL
      || !qd_job_run (job, &work, &(Pairs){ &plan, selected, qd_stamp_new (), parts }, error))
    return FALSE;

  for (guint bin = 0; bin < plan.n_bins; bin++)
    {
      QdKrigingBinSums sums = { 0 };

      for (gsize part = 0; part < n_parts; part++)
        sums = qd_kriging_add_sums (sums, parts[part * plan.n_bins + bin]);
      if (sums.distance > 0)
        variogram->bins[variogram->n_bins++] =
            (QdVariogramBin){ sums.pairs, sums.distance / sums.pairs,
                              sums.squares / (2 * sums.pairs) };
    }
  for (guint i = 0; i < variogram->n_bins; i++)
    variogram->highest = MAX (variogram->highest, variogram->bins[i].gamma);
  variogram->least_distance = find_least_distance (variogram);
  return TRUE;
}

/* With heights for values, a bin's semivariance is half the mean square of its pairs' rise. The
 * bins are weighed as in a fit. */
static gboolean
measure_dip (QdVariogram *variogram,
             QdKrigingPairPlan plan,
             QdKrigingSample *selected,
             QdJob *job,
             GError **error)
{
  QdVariogram rises = { 0 };
  double sum = 0, total = 0;

  for (guint i = 0; i < plan.n_samples; i++)
    selected[i].value = selected[i].z;
  if (!fill_bins (&rises, plan, selected, job, error))
    return FALSE;

  for (const QdVariogramBin *bin = rises.bins; bin < rises.bins + rises.n_bins; bin++)
    {
      const double squared = bin->distance * bin->distance, weight = bin->pairs / squared;

      sum += weight * 2 * bin->gamma / squared;
      total += weight;
    }
  variogram->dip = asin (fmin (sqrt (sum / total), 1)) / QD_RADIANS_PER_DEGREE;
  return TRUE;
}

static gboolean
compute (QdVariogram *variogram, const QdSamples *samples, QdJob *job, GError **error)
{
  const QdBinParams *params = &variogram->params;
  QdKrigingPairPlan plan = plan_pairs (variogram, samples);
  g_autofree QdKrigingSample *selected = qd_variogram_select_samples (
      samples, params->detrends, variogram->is_close_up, &plan.n_samples);

  variogram->azimuth = isnan (params->direction) ? 0 : params->direction;
  variogram->dip = isnan (params->dip) ? 0 : params->dip;
  return fill_bins (variogram, plan, selected, job, error)
         && (params->dip != 90 || params->tolerance <= NARROW_TOLERANCE
             || measure_dip (variogram, plan, selected, job, error));
}

gboolean
qd_variogram_choose_bins (QdVariogram *variogram,
                          const QdSamples *samples,
                          const QdBinParams *params,
                          GError **error)
{
  const double cutoff = isnan (params->cutoff) ? default_cutoff (samples) : params->cutoff;

  *variogram =
      (QdVariogram){ *params, cutoff,
                     isnan (params->width) ? cutoff / QD_VARIOGRAM_DEFAULT_BINS : params->width };
  if (count_bins (variogram) > QD_KRIGING_MAX_BINS)
    return qd_fail (
        error, QD_ERROR_USAGE,
        _ ("A variogram has at most %d bins. For a cutoff of %g they must be %g wide or more."),
        QD_KRIGING_MAX_BINS, cutoff, cutoff / QD_KRIGING_MAX_BINS);
  return TRUE;
}

gboolean
qd_variogram_compute (QdVariogram *variogram,
                      const QdSamples *samples,
                      const QdBinParams *params,
                      QdJob *job,
                      GError **error)
{
  return qd_variogram_choose_bins (variogram, samples, params, error)
         && compute (variogram, samples, job, error);
}

gboolean
qd_variogram_compute_close_up (QdVariogram *variogram,
                               const QdSamples *samples,
                               const QdBinParams *params,
                               double cutoff,
                               QdJob *job,
                               GError **error)
{
  *variogram =
      (QdVariogram){ *params, cutoff, cutoff / QD_VARIOGRAM_DEFAULT_BINS, .is_close_up = TRUE };
  return compute (variogram, samples, job, error);
}
