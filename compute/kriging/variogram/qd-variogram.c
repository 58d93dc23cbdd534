#include "qd-variogram.h"

#include "qd-kriging-pairs.h"
#include "qd-kriging-private.h"
#include "qd-text.h"

#define MAX_SAMPLES 20000
#define SAMPLE_SEED 2015
#define DEFAULT_BINS 15
#define PAIR_NS 2.0

/* Fewer pairs say little, however close together they are. */
#define MIN_TRUSTED_PAIRS 10

/* Outliers that stretch the samples' box this many times are left out of the default cutoff. */
#define MAX_STRETCH 3

/* A close-up reaches this many usual gaps between samples. It is made where it is much shorter than
 * the default, and the default's nugget is well above what the nearest samples differ by. */
#define CLOSE_UP_GAPS 14
#define MIN_MAGNIFICATION 3
#define MAX_NUGGET_EXCESS 1.5

/* The window's last variogram, and what it was asked for as. */
typedef struct
{
  QdVariogram asked, made;
  gboolean is_for_neighbours;
} Memory;

typedef struct
{
  const QdKrigingPairPlan *plan;
  const QdKrigingSample *samples;
  guint64 stamp;
  QdKrigingBinSums *parts;
} Pairs;

/* gstat's: 0.33333 of the diagonal. On the globe a few far islands would stretch that out of all
 * use, and on a plane one far sample can. */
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

static gboolean
plan_pairs (QdKrigingPairPlan *plan,
            const QdSamples *samples,
            const QdKrigingParams *params,
            GError **error)
{
  const double cutoff =
      isnan (params->cutoff) ? MAX (default_cutoff (samples), 1e-20) : params->cutoff;
  const double width = isnan (params->width) ? cutoff / DEFAULT_BINS : params->width;
  const double n_bins = MAX (ceil (cutoff / width - 1e-9), 1);
  double direction = params->direction, angle, ratio;

  if (!qd_kriging_params_get_anisotropy (params, &angle, &ratio, error))
    return FALSE;
  if (n_bins > QD_KRIGING_MAX_BINS)
    return qd_fail (
        error, QD_ERROR_USAGE,
        _ ("A variogram has at most %d bins. For a cutoff of %g they must be %g wide or more."),
        QD_KRIGING_MAX_BINS, cutoff, cutoff / QD_KRIGING_MAX_BINS);

  *plan = (QdKrigingPairPlan){ cutoff, width, .n_samples = MIN (samples->n, MAX_SAMPLES),
                               .n_bins = n_bins, .lonlat = samples->lonlat };

  /* The range of an anisotropic model is the one along its long axis. */
  if (isnan (direction) && ratio < 1)
    direction = angle;
  if (!isnan (direction) && params->tolerance < 90)
    {
      plan->east = sin (direction * QD_RADIANS_PER_DEGREE);
      plan->north = cos (direction * QD_RADIANS_PER_DEGREE);
      plan->min_cosine = cos (params->tolerance * QD_RADIANS_PER_DEGREE) - 1e-14;
    }
  return TRUE;
}

/* Knuth's selection sampling: as many of the samples as the plan has room for, each as likely as
 * any other. A close-up drops those outside the bulk. */
static QdKrigingSample *
draw_samples (const QdSamples *samples, QdVariogram *variogram, QdCoordinates *coordinates)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (SAMPLE_SEED);
  QdKrigingSample *drawn = g_new0 (QdKrigingSample, variogram->plan.n_samples);
  guint n = 0;

  for (guint i = 0, wanted = variogram->plan.n_samples; wanted > 0; i++)
    if ((samples->n - i) * g_rand_double (rand) < wanted)
      {
        wanted--;
        coordinates[n] = samples->coordinates[i];
        drawn[n] = samples->samples[i];
        n += !variogram->is_close_up || qd_samples_is_in_bulk (samples, i);
      }
  variogram->plan.n_samples = n;
  return drawn;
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
fill_bins (QdVariogram *variogram, const QdSamples *samples, QdJob *job, GError **error)
{
  const QdKrigingPairPlan *plan = &variogram->plan;

  g_autofree QdCoordinates *coordinates = g_new0 (QdCoordinates, plan->n_samples);
  g_autofree QdKrigingSample *drawn = draw_samples (samples, variogram, coordinates);
  const gsize n_parts = qd_div_up (plan->n_samples, QD_KRIGING_PAIR_ROWS);
  qd_automemory QdKrigingBinSums *parts =
      qd_job_alloc (job, n_parts * plan->n_bins, sizeof *parts, error);
  const QdWork work = {
    .name = "variogram pairs",
    .n_units = n_parts,
    .grain = 16,
    .cpu_ns = PAIR_NS * plan->n_samples * plan->n_samples / 2,
    .bus_bytes =
        (double) plan->n_samples * sizeof *drawn + (double) n_parts * plan->n_bins * sizeof *parts,
    .progress = variogram->is_close_up ? 0 : QD_VARIOGRAM_PROGRESS,
    .run_cpu = sum_on_cpu,
    .run_device = sum_on_device,
    .device_bytes = (double) n_parts * plan->n_bins * sizeof *parts,
    .needs_double = TRUE,
    .program = &qd_kriging_program,
  };

  if (variogram->is_detrended)
    detrend (drawn, coordinates, plan->n_samples);
  if (parts == NULL
      || !qd_job_run (job, &work, &(Pairs){ plan, drawn, qd_stamp_new (), parts }, error))
    return FALSE;

  for (guint bin = 0; bin < plan->n_bins; bin++)
    {
      QdKrigingBinSums sums = { 0 };

      for (gsize part = 0; part < n_parts; part++)
        sums = qd_kriging_add_sums (sums, parts[part * plan->n_bins + bin]);
      if (sums.distance > 0)
        variogram->bins[variogram->n_bins++] =
            (QdVariogramBin){ sums.pairs, sums.distance / sums.pairs,
                              sums.squares / (2 * sums.pairs) };
    }
  variogram->least_distance = find_least_distance (variogram);
  return TRUE;
}

static gboolean
close_in (QdVariogram *variogram, const QdSamples *samples, QdJob *job, GError **error)
{
  const double cutoff =
      CLOSE_UP_GAPS * samples->usual_gap * sqrt ((double) samples->n / variogram->plan.n_samples);

  if (MIN_MAGNIFICATION * cutoff > variogram->plan.cutoff
      || !(qd_variogram_fit_freely (variogram).nugget > MAX_NUGGET_EXCESS * samples->nearest_gamma))
    return TRUE;

  variogram->is_close_up = TRUE;
  variogram->n_bins = 0;
  variogram->plan.cutoff = cutoff;
  variogram->plan.width = cutoff / DEFAULT_BINS;
  return fill_bins (variogram, samples, job, error);
}

static gboolean
recall (Memory *memory, QdSamples *samples)
{
  QD_LOCK_SCOPE (&samples->lock);
  const Memory *last = samples->last_variogram;
  const QdKrigingPairPlan *plan = &memory->asked.plan;

  if (last == NULL || last->is_for_neighbours != memory->is_for_neighbours
      || last->asked.is_detrended != memory->asked.is_detrended
      || last->asked.plan.cutoff != plan->cutoff || last->asked.plan.width != plan->width
      || last->asked.plan.east != plan->east || last->asked.plan.north != plan->north
      || last->asked.plan.min_cosine != plan->min_cosine)
    return FALSE;

  memory->made = last->made;
  return TRUE;
}

static gboolean
make (Memory *memory, QdSamples *samples, QdJob *job, GError **error)
{
  memory->made = memory->asked;
  if (!fill_bins (&memory->made, samples, job, error)
      || (memory->is_for_neighbours && !close_in (&memory->made, samples, job, error)))
    return FALSE;
  /* Dense clumps far apart can leave a close-up with too little to fit. */
  if (memory->made.is_close_up && memory->made.n_bins < DEFAULT_BINS / 2)
    {
      memory->made = memory->asked;
      if (!fill_bins (&memory->made, samples, job, error))
        return FALSE;
    }
  return TRUE;
}

static void
remember (const Memory *memory, QdSamples *samples)
{
  QD_LOCK_SCOPE (&samples->lock);

  g_free (samples->last_variogram);
  samples->last_variogram = g_memdup2 (memory, sizeof *memory);
}

gboolean
qd_variogram_compute (QdVariogram *variogram,
                      QdSamples *samples,
                      const QdKrigingParams *params,
                      gboolean is_for_neighbours,
                      QdJob *job,
                      GError **error)
{
  Memory memory = { .asked.is_detrended = params->kind == QD_KRIGING_UNIVERSAL,
                    .is_for_neighbours =
                        is_for_neighbours && isnan (params->cutoff) && isnan (params->width) };

  if (!plan_pairs (&memory.asked.plan, samples, params, error)
      || (!(params->is_interactive && recall (&memory, samples))
          && !make (&memory, samples, job, error)))
    return FALSE;

  if (params->is_interactive)
    remember (&memory, samples);
  *variogram = memory.made;
  if (samples->n > MAX_SAMPLES)
    qd_job_warn (job,
                 _ ("The variogram uses the pairs of a seeded random sample: %s of the %s points."),
                 qd_label_count (MAX_SAMPLES).text, qd_label_count (samples->n).text);
  if (variogram->is_close_up)
    qd_job_warn (
        job,
        _ ("The usual bins are too wide to show how neighbours differ, so the model is fitted up to a distance of %s, without far outliers."),
        qd_label_number (variogram->plan.cutoff, 3).text);
  return TRUE;
}

double
qd_variogram_get_highest (const QdVariogram *variogram)
{
  double highest = 0;

  for (guint i = 0; i < variogram->n_bins; i++)
    highest = MAX (highest, variogram->bins[i].gamma);
  return highest;
}
