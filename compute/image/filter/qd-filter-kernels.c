/* A band of rows goes through the whole chain at once, in the CPU's cache or on the device. Each
 * filter needs its radius more above and below, so the earlier ones work on a taller band: it has a
 * halo. */

#include "qd-filter-kernels.h"

#include "qd-text.h"

#define CPU_BAND_BYTES (256 << 10)
#define DEVICE_BAND_BYTES (2 << 20)
#define MAX_DEVICE_BAND_BYTES (64 << 20)
#define DEVICE_STREAMS 3

/* A band is this many times as tall as the rows that it shares with its neighbours. */
#define ROWS_PER_SHARED_ROW 8

enum
{
  SLOT_A,
  SLOT_B,
  SLOT_SCRATCH,
  SLOTS_PER_STREAM,
  SLOT_WEIGHTS = DEVICE_STREAMS * SLOTS_PER_STREAM,
};

const QdProgram qd_image_program = { "image" };

typedef struct
{
  QdFilterKernel kernel;
  int radius, centre;
  int halo; /* the sum of the radii of the steps after this one */
} Step;

typedef struct
{
  const QdPixels *source;
  QdPixels *target;
  QdSampleType type;
  gsize row_bytes;
  gboolean overlap, is_scalar;
  Step steps[QD_MAX_FILTERS];
  guint n_steps;
  int halo, max_radius;
  float weights[QD_MAX_FILTERS][QD_MAX_GAUSSIAN_RADIUS + 1];
} Run;

static void
plan_steps (Run *run, const QdFilterChain *chain)
{
  /* The median of one pixel is that pixel. */
  for (const QdFilter *filter = chain->filters; filter < chain->filters + chain->length; filter++)
    if (qd_filter_get_radius (filter) > 0)
      {
        const QdFilterInfo *info = &qd_filter_kinds[filter->kind];
        Step *step = &run->steps[run->n_steps];

        *step = (Step){ info->kernel, qd_filter_get_radius (filter), info->centre };
        if (step->kernel == QD_KERNEL_GAUSSIAN)
          {
            double weights[QD_MAX_GAUSSIAN_RADIUS + 1];

            qd_filter_get_weights (filter, weights);
            for (int d = 0; d <= step->radius; d++)
              run->weights[run->n_steps][d] = weights[d];
          }
        run->n_steps++;
      }

  for (guint i = run->n_steps; i-- > 0;)
    {
      run->steps[i].halo = run->halo;
      run->halo += run->steps[i].radius;
      run->max_radius = MAX (run->max_radius, run->steps[i].radius);
    }
}

/* A rough cost of one sample on one core. */
static double
estimate_ns (const Run *run)
{
  const double bytes = qd_data_types[run->type].size;
  double sum = 0;

  for (const Step *step = run->steps; step < run->steps + run->n_steps; step++)
    if (step->kernel == QD_KERNEL_MEDIAN)
      sum += 2 * step->radius < QD_MAX_CPU_NETWORK
                 ? bytes * (0.06 + 0.06 * step->radius * step->radius)
             : bytes == 1 ? 8
                          : 20 + 0.4 * step->radius;
    else
      sum += step->kernel == QD_KERNEL_GAUSSIAN ? 0.3 + 0.1 * step->radius
             : step->kernel == QD_KERNEL_SOBEL  ? 0.6
                                                : 0.12 * bytes * bytes;
  return sum;
}

static QdRange
add_halo (const Run *run, QdRange band, gsize halo)
{
  const gsize first = band.first - MIN (band.first, halo);

  return (QdRange){ first,
                    MIN (band.first + band.count + halo, (gsize) run->source->height) - first };
}

static QdFilterBand
describe_band (const Run *run, const Step *step, QdRange band)
{
  const QdPixels *image = run->source;
  const QdRange rows = add_halo (run, band, step->halo);

  return (QdFilterBand){ image->width,  image->channels,
                         image->height, add_halo (run, band, run->halo).first,
                         rows.first,    rows.count,
                         step->radius,  step->centre };
}

static void
copy_alpha (const QdFilterTask *task)
{
  const gsize step = task->band.channels, alpha = (step - 1) * qd_data_types[task->type].size;

  qd_samples_copy ((const guint8 *) qd_task_source_row (task, task->band.first) + alpha, step,
                   (guint8 *) qd_task_target_row (task, task->band.first) + alpha, step,
                   (QdDataType) task->type, (gsize) task->band.count * task->band.width);
}

static gsize
get_tallest_rows (const Run *run, gsize band_rows)
{
  return MIN (band_rows + 2 * run->halo, (gsize) run->source->height);
}

static gsize
get_kernel_scratch_bytes (const Run *run)
{
  const gsize row =
      (run->source->width + 2 * (gsize) run->max_radius) * run->source->channels * sizeof (float);

  return qd_div_up (MAX (row, QD_MEDIAN_SCRATCH_BYTES), 64) * 64;
}

/* With room for the results between the steps, for bands of up to @band_rows. */
static gsize
get_cpu_scratch_bytes (const Run *run, gsize band_rows)
{
  return get_kernel_scratch_bytes (run)
         + MIN (run->n_steps - 1, 2) * get_tallest_rows (run, band_rows) * run->row_bytes;
}

/* @target is the band's first row. The kernels count rows from the top of the halo. */
static void
filter_into (const Run *run, QdCpuLevel level, QdRange band, guint8 *target, gpointer scratch)
{
  const QdRange tallest = add_halo (run, band, run->halo);
  guint8 *between = (guint8 *) scratch + get_kernel_scratch_bytes (run);
  QdFilterTask task = { .type = run->type,
                        .source = qd_pixels_get_row (run->source, tallest.first),
                        .scratch = scratch };

  for (guint i = 0; i < run->n_steps; i++)
    {
      task.band = describe_band (run, &run->steps[i], band);
      task.target = i + 1 == run->n_steps ? target - (band.first - tallest.first) * run->row_bytes
                                          : between + i % 2 * tallest.count * run->row_bytes;
      task.weights = run->weights[i];
      qd_image_dsp (level)->filters[run->steps[i].kernel][task.type](&task);
      if (qd_pixels_has_alpha (run->source))
        copy_alpha (&task);
      task.source = task.target;
    }
}

static void
filter_band (gpointer data, QdCpuLevel level, QdRange band, gpointer scratch)
{
  const Run *run = data;

  filter_into (run, level, band, qd_pixels_get_row (run->target, band.first), scratch);
}

int
qd_filter_kernels_count_repeated_rows (const QdFilterChain *chain)
{
  Run run = { 0 };

  plan_steps (&run, chain);
  return run.steps[0].kernel == QD_KERNEL_MEDIAN ? run.halo : run.steps[0].halo;
}

const guint8 *
qd_filter_kernels_run_band (const QdFilterChain *chain,
                            const QdPixels *source,
                            QdRange band,
                            QdCpuLevel level,
                            guint8 *target,
                            GError **error)
{
  Run run = { source, NULL, (QdSampleType) source->type, qd_pixels_get_row_bytes (source) };
  qd_automemory guint8 *scratch = NULL;

  plan_steps (&run, chain);
  if (run.n_steps == 0)
    return qd_pixels_get_row (source, band.first);

  if ((scratch = qd_memory_new (get_cpu_scratch_bytes (&run, band.count), NULL, error)) == NULL)
    return NULL;
  filter_into (&run, level, band, target, scratch);
  return target;
}

/* The tuned medians share work between rows, and lose some at the top of each band. */
static gsize
get_cpu_band_rows (const Run *run, QdRange range)
{
  gsize rows = CLAMP (MIN (CPU_BAND_BYTES / run->row_bytes, range.count / 32), 8, 64);

  if (run->is_scalar)
    return MAX (ROWS_PER_SHARED_ROW * run->steps[0].halo, 1);

  for (const Step *step = run->steps; step < run->steps + run->n_steps; step++)
    if (step->kernel == QD_KERNEL_MEDIAN && step->radius > 1)
      rows = MAX (rows, qd_rank_tile_side (step->radius)
                            * (range.count >= 2048 && step->radius <= 20 ? 2 : 1));
  return qd_div_up (MAX (rows, ROWS_PER_SHARED_ROW * (gsize) run->steps[0].halo), 8) * 8;
}

static gboolean
run_cpu (gpointer data, QdCpuLane *lane, QdRange range, GError **error)
{
  const Run *run = data;
  const gsize rows = get_cpu_band_rows (run, range);

  return qd_cpu_lane_loop (lane,
                           &(QdLoop){ filter_band, rows, get_cpu_scratch_bytes (run, rows), 1 },
                           data, range, error);
}

double
qd_filter_kernels_estimate_ns (const QdFilterChain *chain, const QdPixels *source)
{
  Run run = { source, .type = qd_data_type_has_kernels (source->type) ? (QdSampleType) source->type
                                                                      : QD_SAMPLE_F32 };

  plan_steps (&run, chain);
  return estimate_ns (&run);
}

/* One step on one band of a device. */
typedef struct
{
  QdQueue *queue;
  QdFilterBand band;
  QdSampleType type;
  QdBuffer *source, *target, *scratch;
} Pass;

static QdLabel
name_kernel (const Pass *pass, const char *stem)
{
  QdLabel name;

  g_snprintf (name.text, sizeof name.text, "qd_filter_%s_%s", stem,
              qd_data_type_names[pass->type].name);
  return name;
}

static void
launch_plain (const Pass *pass, const char *stem, const QdLaunch *launch)
{
  qd_queue_launch (pass->queue, name_kernel (pass, stem).text, launch,
                   QD_ARGS (QD_BUF (pass->source), QD_BUF (pass->target), QD_STRUCT (pass->band)));
}

static void
launch_3x3 (const Pass *pass, const char *stem)
{
  launch_plain (pass, stem,
                QD_LAUNCH_2D (pass->band.width * pass->band.channels,
                              qd_div_up (pass->band.count, QD_FILTER_STRIP_ROWS), 128, 2));
}

static void
launch_staged (const Pass *pass, const char *stem)
{
  const gsize groups = qd_div_up (pass->band.width * pass->band.channels, QD_STAGED_COLUMNS);
  const gsize rows = QD_FILTER_STRIP_ROWS * (pass->type == QD_SAMPLE_F32 ? 1 : 2);

  launch_plain (pass, stem,
                QD_LAUNCH_2D (groups * QD_STAGED_GROUP, qd_div_up (pass->band.count, rows),
                              QD_STAGED_GROUP, 1));
}

static void
launch_gaussian (const Pass *pass, QdBuffer *weights)
{
  const QdLaunch *launch =
      QD_LAUNCH_2D (pass->band.width * pass->band.channels, pass->band.count, 64, 4);

  qd_queue_launch (pass->queue, name_kernel (pass, "blur_down").text, launch,
                   QD_ARGS (QD_BUF (pass->source), QD_BUF (pass->scratch), QD_BUF (weights),
                            QD_STRUCT (pass->band)));
  qd_queue_launch (pass->queue, name_kernel (pass, "blur_across").text, launch,
                   QD_ARGS (QD_BUF (pass->source), QD_BUF (pass->scratch), QD_BUF (weights),
                            QD_BUF (pass->target), QD_STRUCT (pass->band)));
}

/* Longer runs waste less on filling the first window; shorter ones keep a large card busy. */
static void
launch_histogram (const Pass *pass)
{
  const gsize columns = pass->band.width * pass->band.channels;
  const guint32 rows = CLAMP (columns * pass->band.count >> 17, 2 * pass->band.radius, 256);

  qd_queue_launch (
      pass->queue, "qd_filter_histogram_u8",
      QD_LAUNCH_2D (columns, qd_div_up (pass->band.count, rows), QD_HISTOGRAM_GROUP, 1),
      QD_ARGS (QD_BUF (pass->source), QD_BUF (pass->target), QD_STRUCT (pass->band),
               QD_U32 (rows)));
}

static void
launch_ranks (const Pass *pass)
{
  const gsize side = qd_rank_tile_side (pass->band.radius);
  const QdLaunch *launch =
      QD_LAUNCH_2D (qd_div_up (pass->band.width, side) * pass->band.channels * side,
                    qd_div_up (pass->band.count, side), side, 1);

  for (guint32 digit = 0; digit < 2 * qd_data_types[pass->type].size; digit++)
    qd_queue_launch (pass->queue, name_kernel (pass, "rank_sort").text, launch,
                     QD_ARGS (QD_BUF (pass->source), QD_BUF (pass->scratch), QD_STRUCT (pass->band),
                              QD_U32 (digit)));
  qd_queue_launch (pass->queue, name_kernel (pass, "rank_walk").text, launch,
                   QD_ARGS (QD_BUF (pass->source), QD_BUF (pass->scratch), QD_BUF (pass->target),
                            QD_STRUCT (pass->band)));
}

static gboolean
is_large_median (const Step *step)
{
  return step->kernel == QD_KERNEL_MEDIAN && 2 * step->radius > QD_MAX_COLUMN_NETWORK;
}

static void
launch_step (const Pass *pass, const Step *step, QdBuffer *weights)
{
  static const char *const networks[] = { NULL, "median3", "median5", "median7" };

  if (is_large_median (step))
    (pass->type == QD_SAMPLE_U8 ? launch_histogram : launch_ranks) (pass);
  else if (step->kernel == QD_KERNEL_MEDIAN)
    launch_staged (pass, networks[step->radius]);
  else if (step->kernel == QD_KERNEL_LAPLACIAN)
    (pass->type == QD_SAMPLE_U8 ? launch_staged : launch_3x3) (pass, "laplacian");
  else if (step->kernel == QD_KERNEL_GAUSSIAN)
    launch_gaussian (pass, weights);
  else
    launch_3x3 (pass, "sobel");
}

static gsize
get_device_scratch_bytes (const Run *run, gsize rows)
{
  const QdPixels *image = run->source;
  gsize most = 0;

  for (const Step *step = run->steps; step < run->steps + run->n_steps; step++)
    {
      const gsize side = qd_rank_tile_side (step->radius), padded = side + 2 * step->radius;

      if (step->kernel == QD_KERNEL_GAUSSIAN)
        most = MAX (most, rows * image->width * sizeof (float));
      else if (is_large_median (step) && run->type != QD_SAMPLE_U8)
        most = MAX (most, qd_div_up (image->width, side) * qd_div_up (rows, side) * 3 * padded
                              * padded * sizeof (guint16));
    }
  return most * image->channels;
}

/* Small bands overlap their copies best, but a large median needs many rows to fill the card. */
static gsize
get_device_band_rows (const Run *run, QdQueue *queue)
{
  gsize bytes = run->overlap ? DEVICE_BAND_BYTES : MAX_DEVICE_BAND_BYTES, rows;

  for (const Step *step = run->steps; step < run->steps + run->n_steps; step++)
    if (is_large_median (step) && run->overlap)
      bytes = MAX_DEVICE_BAND_BYTES / (run->type == QD_SAMPLE_U8 ? 8 : 2);

  /* A launch has at most 65,535 groups down. */
  rows = CLAMP (bytes / run->row_bytes, ROWS_PER_SHARED_ROW * (gsize) run->halo, 1 << 17);
  for (; rows > 1; rows /= 2)
    {
      const gsize tallest = get_tallest_rows (run, rows);
      const gsize per_stream =
          2 * tallest * run->row_bytes + get_device_scratch_bytes (run, tallest);

      if ((run->overlap ? DEVICE_STREAMS : 1) * per_stream <= qd_queue_get_room (queue))
        break;
    }
  return rows;
}

static void
queue_band (const Run *run,
            QdQueue *queue,
            QdRange band,
            QdBuffer *const buffers[SLOTS_PER_STREAM],
            guint stream)
{
  const QdRange tallest = add_halo (run, band, run->halo);

  qd_queue_upload (queue, buffers[SLOT_A], 0, qd_pixels_get_row (run->source, tallest.first),
                   tallest.count * run->row_bytes);
  for (guint i = 0; i < run->n_steps; i++)
    {
      const Step *step = &run->steps[i];
      const Pass pass = { queue,
                          describe_band (run, step, band),
                          run->type,
                          buffers[i % 2],
                          buffers[1 - i % 2],
                          buffers[SLOT_SCRATCH] };

      launch_step (&pass, step,
                   step->kernel == QD_KERNEL_GAUSSIAN ? qd_queue_send (
                       queue, SLOT_WEIGHTS + stream, 0, run->weights[i], sizeof run->weights[i])
                                                      : NULL);
    }
  qd_queue_download (queue, buffers[run->n_steps % 2],
                     (band.first - tallest.first) * run->row_bytes,
                     qd_pixels_get_row (run->target, band.first), band.count * run->row_bytes);
}

/* Bands take turns on the streams, so that one goes up while another comes down. */
static gboolean
run_device (gpointer data, QdQueue *queue, QdRange range, GError **error)
{
  const Run *run = data;
  const gsize rows = MIN (get_device_band_rows (run, queue), range.count);
  const gsize tallest = get_tallest_rows (run, rows);

  for (gsize band = 0; band * rows < range.count; band++)
    {
      const guint stream = run->overlap ? band % DEVICE_STREAMS : 0,
                  slot = stream * SLOTS_PER_STREAM;

      qd_queue_use_stream (queue, stream);
      queue_band (run, queue,
                  (QdRange){ range.first + band * rows, MIN (rows, range.count - band * rows) },
                  (QdBuffer *[]){ qd_queue_buffer (queue, slot + SLOT_A, tallest * run->row_bytes),
                                  qd_queue_buffer (queue, slot + SLOT_B, tallest * run->row_bytes),
                                  qd_queue_buffer (queue, slot + SLOT_SCRATCH,
                                                   get_device_scratch_bytes (run, tallest)) },
                  stream);
    }
  return qd_queue_wait (queue, error);
}

/* Filters that are alike in their speeds share a name. */
static char *
name_work (const Run *run)
{
  return g_strdup_printf ("filter %d, radius %d, type %d%s",
                          run->n_steps == 1 ? (int) run->steps[0].kernel : -1,
                          MIN (run->max_radius, QD_MAX_COLUMN_NETWORK / 2 + 1), run->type,
                          run->overlap ? "" : ", no overlap");
}

QdPixels *
qd_filter_kernels_run (const QdFilterChain *chain,
                       QdPixels *source,
                       double progress,
                       QdJob *job,
                       GError **error)
{
  g_autoptr (QdPixels) target = NULL;
  g_autofree char *name = NULL;
  Run run = { source,
              NULL,
              (QdSampleType) source->type,
              qd_pixels_get_row_bytes (source),
              !chain->no_overlap,
              qd_job_get_cpu_level (job) == QD_CPU_SCALAR };
  QdWork work = {
    .n_units = source->height,
    .grain = 16,
    .bus_bytes = qd_pixels_get_bytes (source), /* the two directions overlap */
    .progress = progress,
    .may_estimate = TRUE,
    .run_cpu = run_cpu,
    .run_device = run_device,
  };

  plan_steps (&run, chain);
  if (run.n_steps == 0)
    return qd_pixels_ref (source);

  work.name = name = name_work (&run);
  work.cpu_ns = estimate_ns (&run) * source->width * source->height * source->channels;
  run.target = target = qd_pixels_new_like (source, source->type, job, error);
  return target != NULL && qd_job_run (job, &work, &run, error) ? g_steal_pointer (&target) : NULL;
}
