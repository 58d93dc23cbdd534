/* Computes the empirical variogram from all pairs of samples, on any backend. */

#include "qd-kriging-dsp.h"
#include "qd-kriging-pairs.h"
#include "qd-kriging-programs.h"
#include "qd-variogram-fit.h"

#define PROGRESS 0.3 /* its share of the job */
#define SAMPLE_SEED 2015
#define DEFAULT_BINS 15
#define PAIR_NS 2.0

/* Fewer pairs say little, however close together they are. */
#define MIN_TRUSTED_PAIRS 10

/* Outliers that stretch the samples' box this many times are left out of the default cutoff. */
#define MAX_STRETCH 3

/* A close-up has a cutoff of this many median spacings. It is made if that is much shorter than the
 * default, and the default bins give a nugget well above the semivariance of nearest neighbours. */
#define CLOSE_UP_SPACINGS 14
#define MIN_MAGNIFICATION 3
#define MAX_NUGGET_EXCESS 1.5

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

  return 0.33333
         * sqrt (qd_kriging_key (
             samples->lonlat,
             qd_place_of (qd_kriging_place (samples->lonlat, box->x_min, box->y_min)),
             qd_place_of (qd_kriging_place (samples->lonlat, east, box->y_max))));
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
  QdKrigingPairPlan plan = { variogram->cutoff, variogram->width,
                             .n_samples = MIN (samples->n, QD_VARIOGRAM_MAX_SAMPLES),
                             .n_bins = count_bins (variogram), .lonlat = samples->lonlat };

  if (!isnan (params->direction) && params->tolerance < 90)
    {
      plan.east = sin (params->direction * QD_RADIANS_PER_DEGREE);
      plan.north = cos (params->direction * QD_RADIANS_PER_DEGREE);
      plan.min_cosine = cos (params->tolerance * QD_RADIANS_PER_DEGREE) - 1e-14;
    }
  return plan;
}

/* Knuth's selection sampling: the numbers of as many samples as a variogram takes, each as likely
 * as any other. */
static guint *
draw_samples (guint n_samples)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (SAMPLE_SEED);
  const guint wanted = MIN (n_samples, QD_VARIOGRAM_MAX_SAMPLES);
  guint *drawn = g_new (guint, wanted);

  for (guint i = 0, n = 0; n < wanted; i++)
    if (wanted == n_samples || (n_samples - i) * g_rand_double (rand) < wanted - n)
      drawn[n++] = i;
  return drawn;
}

/* A close-up drops the samples outside the bulk. */
static QdKrigingSample *
select_samples (const QdSamples *samples,
                const guint *drawn,
                QdKrigingPairPlan *plan,
                gboolean is_close_up,
                QdCoordinates *coordinates)
{
  QdKrigingSample *selected = g_new0 (QdKrigingSample, plan->n_samples);
  guint n = 0;

  for (const guint *i = drawn; i < drawn + plan->n_samples; i++)
    {
      coordinates[n] = samples->coordinates[*i];
      selected[n] = samples->samples[*i];
      n += !is_close_up || qd_samples_is_in_bulk (samples, *i);
    }
  plan->n_samples = n;
  return selected;
}

/* Subtracts the slope of the least-squares plane. */
static void
detrend (QdKrigingSample *samples, const QdCoordinates *coordinates, guint n)
{
  QdKrigingSample centre = { 0 };
  double xx = 0, xy = 0, yy = 0, xv = 0, yv = 0, determinant;

  for (guint i = 0; i < n; i++)
    {
      centre.x += coordinates[i].x / n;
      centre.y += coordinates[i].y / n;
      centre.value += samples[i].value / n;
    }
  for (guint i = 0; i < n; i++)
    {
      const double x = coordinates[i].x - centre.x, y = coordinates[i].y - centre.y,
                   v = samples[i].value - centre.value;

      xx += x * x;
      xy += x * y;
      yy += y * y;
      xv += x * v;
      yv += y * v;
    }

  determinant = xx * yy - xy * xy;
  for (guint i = 0; i < n && qd_kriging_spans_plane (xx, xy, yy); i++)
    samples[i].value -= ((xv * yy - yv * xy) * (coordinates[i].x - centre.x)
                         + (yv * xx - xv * xy) * (coordinates[i].y - centre.y))
                        / determinant;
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
           const QdSamples *samples,
           const guint *drawn,
           QdJob *job,
           GError **error)
{
  QdKrigingPairPlan plan = plan_pairs (variogram, samples);
  g_autofree QdCoordinates *coordinates = g_new0 (QdCoordinates, plan.n_samples);
  g_autofree QdKrigingSample *selected =
      select_samples (samples, drawn, &plan, variogram->is_close_up, coordinates);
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
    .progress = variogram->is_close_up ? 0 : PROGRESS,
    .run_cpu = sum_on_cpu,
    .run_device = sum_on_device,
    .device_bytes = (double) n_parts * plan.n_bins * sizeof *parts,
    .needs_double = TRUE,
    .program = &qd_kriging_program,
  };

  if (variogram->params.detrends)
    detrend (selected, coordinates, plan.n_samples);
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

static gboolean
try_close_up (QdVariogram *variogram,
              const QdSamples *samples,
              const guint *drawn,
              QdJob *job,
              GError **error)
{
  const double cutoff = CLOSE_UP_SPACINGS * samples->median_spacing
                        * sqrt ((double) samples->n / MIN (samples->n, QD_VARIOGRAM_MAX_SAMPLES));
  QdVariogram close_up = { variogram->params, cutoff, cutoff / DEFAULT_BINS, .is_close_up = TRUE };

  if (MIN_MAGNIFICATION * cutoff > variogram->cutoff
      || !(qd_variogram_fit_freely (variogram).nugget
           > MAX_NUGGET_EXCESS * samples->nearest_semivariance))
    return TRUE;
  if (!fill_bins (&close_up, samples, drawn, job, error))
    return FALSE;

  /* Dense clumps far apart can leave a close-up with too little to fit. */
  if (close_up.n_bins >= DEFAULT_BINS / 2)
    *variogram = close_up;
  return TRUE;
}

gboolean
qd_variogram_compute (QdVariogram *variogram,
                      const QdSamples *samples,
                      const QdBinParams *params,
                      QdJob *job,
                      GError **error)
{
  const double cutoff =
      isnan (params->cutoff) ? MAX (default_cutoff (samples), 1e-20) : params->cutoff;
  g_autofree guint *drawn = draw_samples (samples->n);

  *variogram = (QdVariogram){ *params, cutoff,
                              isnan (params->width) ? cutoff / DEFAULT_BINS : params->width };
  if (count_bins (variogram) > QD_KRIGING_MAX_BINS)
    return qd_fail (
        error, QD_ERROR_USAGE,
        _ ("A variogram has at most %d bins. For a cutoff of %g they must be %g wide or more."),
        QD_KRIGING_MAX_BINS, cutoff, cutoff / QD_KRIGING_MAX_BINS);
  return fill_bins (variogram, samples, drawn, job, error)
         && (!params->allows_close_up || !isnan (params->cutoff) || !isnan (params->width)
             || try_close_up (variogram, samples, drawn, job, error));
}
