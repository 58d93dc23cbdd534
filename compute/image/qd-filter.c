/* A band of rows goes through the whole chain at once, in the CPU's cache or on the device. Each
 * filter needs one row more above and below, so the earlier ones work on a slightly taller band. */

#include "qd-filter.h"

#define CPU_BAND_BYTES (256 << 10)
#define DEVICE_BAND_BYTES (2 << 20)
#define MIN_BAND_ROWS 8

const QdProgram qd_image_program = { "image" };

static const struct
{
  const char *name, *label;
  int centre;
} filters[QD_N_FILTERS] = {
  [QD_FILTER_MEDIAN] = { "median:3", N_ ("Median 3 × 3") },
  [QD_FILTER_SHARPEN] = { "sharpen", N_ ("Sharpen"), QD_SHARPEN_CENTRE },
  [QD_FILTER_EDGE] = { "edge", N_ ("Edges"), QD_EDGE_CENTRE },
};

typedef struct
{
  const QdFilterChain *chain;
  const QdPixels *source;
  QdPixels *target;
  gsize row_bytes;
} Task;

const char *
qd_filter_get_name (QdFilter filter)
{
  return filters[filter].name;
}

const char *
qd_filter_get_label (QdFilter filter)
{
  return _ (filters[filter].label);
}

static gboolean
parse_filter (const char *name, QdFilter *filter, GError **error)
{
  guint64 size;

  for (*filter = 0; *filter < QD_N_FILTERS; ++*filter)
    if (g_ascii_strcasecmp (name, filters[*filter].name) == 0)
      return TRUE;

  if (g_str_has_prefix (name, "median:")
      && g_ascii_string_to_unsigned (name + strlen ("median:"), 10, 0, G_MAXINT, &size, NULL)
      && size % 2 == 0)
    return qd_fail (error, QD_ERROR_USAGE,
                    _ ("“%s” has an even window, which has no middle. Use median:3."), name);
  return qd_fail (error, QD_ERROR_USAGE,
                  _ ("There is no filter “%s”. Use median:3, sharpen or edge."), name);
}

gboolean
qd_filter_chain_parse (QdFilterChain *chain, const char *const *names, GError **error)
{
  for (chain->length = 0; names != NULL && names[chain->length] != NULL; chain->length++)
    {
      if (chain->length == QD_MAX_FILTERS)
        return qd_fail (error, QD_ERROR_USAGE, _ ("A chain can have at most %d filters."),
                        QD_MAX_FILTERS);
      if (!parse_filter (names[chain->length], &chain->filters[chain->length], error))
        return FALSE;
    }
  return TRUE;
}

char *
qd_filter_chain_describe (const QdFilterChain *chain)
{
  GString *text = g_string_new (chain->length == 0 ? _ ("No filter") : NULL);

  for (guint i = 0; i < chain->length; i++)
    g_string_append_printf (text, "%s%s", i > 0 ? " → " : "",
                            qd_filter_get_label (chain->filters[i]));
  return g_string_free (text, FALSE);
}

/* The rows that must be ready when @filters_left are still to come. */
static QdRange
widen (const Task *task, QdRange band, gsize filters_left)
{
  const gsize first = band.first - MIN (band.first, filters_left);

  return (QdRange){
    first, MIN (band.first + band.count + filters_left, (gsize) task->source->height) - first
  };
}

static gsize
get_band_rows (const Task *task, gsize bytes)
{
  return MAX (bytes / task->row_bytes, MIN_BAND_ROWS * task->chain->length);
}

static void
filter_band (gpointer data, QdCpuLevel level, QdRange band, gpointer scratch)
{
  const Task *task = data;
  const QdPixels *image = task->source;
  const QdImageDsp *dsp = qd_image_dsp (level);
  const guint length = task->chain->length;
  const QdRange tallest = widen (task, band, length);
  const guint8 *source = qd_pixels_get_row (image, tallest.first);

  for (guint step = 0; step < length; step++)
    {
      const QdFilter filter = task->chain->filters[step];
      const QdRange rows = widen (task, band, length - 1 - step);
      guint8 *target = step + 1 == length
                           ? qd_pixels_get_row (task->target, tallest.first)
                           : (guint8 *) scratch + step % 2 * tallest.count * task->row_bytes;

      for (gsize y = rows.first; y < rows.first + rows.count; y++)
        {
          const gsize offset = (y - tallest.first) * task->row_bytes;
          const guint8 *at = source + offset;
          const QdFilterRow row = {
            target + offset,
            { y > 0 ? at - task->row_bytes : at, at,
              y + 1 < (gsize) image->height ? at + task->row_bytes : at },
            image->width * image->channels,
            image->channels,
            filters[filter].centre,
          };

          (filter == QD_FILTER_MEDIAN ? dsp->median : dsp->laplacian)[image->type](&row);
        }
      source = target;
    }
}

static gboolean
run_cpu (gpointer data, QdCpuLane *lane, QdRange range, GError **error)
{
  const Task *task = data;
  const gsize rows = MIN (get_band_rows (task, CPU_BAND_BYTES),
                          MAX (range.count / 32, MIN_BAND_ROWS * task->chain->length));
  const QdLoop loop = {
    filter_band, rows,
    task->chain->length > 1 ? 2 * (rows + 2 * task->chain->length) * task->row_bytes : 0, 1
  };

  return qd_cpu_lane_loop (lane, &loop, data, range, error);
}

static void
queue_band (const Task *task, QdQueue *queue, QdRange band, QdBuffer *buffers[2])
{
  const QdPixels *image = task->source;
  const guint length = task->chain->length;
  const QdRange tallest = widen (task, band, length);

  qd_queue_upload (queue, buffers[0], 0, qd_pixels_get_row (image, tallest.first),
                   tallest.count * task->row_bytes);
  for (guint step = 0; step < length; step++)
    {
      const QdFilter filter = task->chain->filters[step];
      const QdRange rows = widen (task, band, length - 1 - step);
      const QdFilterBand shape = { image->width * image->channels,
                                   image->channels,
                                   image->height,
                                   tallest.first,
                                   rows.first,
                                   rows.count,
                                   filters[filter].centre };
      char kernel[32];

      g_snprintf (kernel, sizeof kernel, "qd_filter_%s_%s",
                  filter == QD_FILTER_MEDIAN ? "median" : "laplacian",
                  qd_sample_type_get_name (image->type));
      qd_queue_launch (
          queue, kernel,
          QD_LAUNCH_2D (shape.row_samples, qd_div_up (rows.count, QD_FILTER_STRIP_ROWS), 128, 2),
          QD_ARGS (QD_BUF (buffers[step % 2]), QD_BUF (buffers[1 - step % 2]), QD_STRUCT (shape)));
    }
  qd_queue_download (queue, buffers[length % 2], (band.first - tallest.first) * task->row_bytes,
                     qd_pixels_get_row (task->target, band.first), band.count * task->row_bytes);
}

/* Bands take turns on the streams, so that one goes up while another comes down. */
static gboolean
run_device (gpointer data, QdQueue *queue, QdRange range, GError **error)
{
  const Task *task = data;
  const gsize rows = MIN (get_band_rows (task, DEVICE_BAND_BYTES), range.count);
  const gsize bytes = (rows + 2 * task->chain->length) * task->row_bytes;

  for (gsize band = 0; band * rows < range.count; band++)
    {
      const guint stream = band % QD_QUEUE_STREAMS;

      qd_queue_use_stream (queue, stream);
      queue_band (task, queue,
                  (QdRange){ range.first + band * rows, MIN (rows, range.count - band * rows) },
                  (QdBuffer *[]){ qd_queue_buffer (queue, 2 * stream, bytes),
                                  qd_queue_buffer (queue, 2 * stream + 1, bytes) });
    }
  return qd_queue_wait (queue, error);
}

QdPixels *
qd_filter_chain_apply (const QdFilterChain *chain, QdPixels *source, QdJob *job, GError **error)
{
  const double bytes = qd_pixels_get_bytes (source);
  const QdWork work = {
    .name = "filter",
    .n_units = source->height,
    .grain = 16,
    .cpu_ns = 0.15 * bytes * chain->length,
    .bus_bytes = bytes, /* the two directions overlap */
    .progress = 1,
    .may_estimate = TRUE,
    .run_cpu = run_cpu,
    .run_device = run_device,
  };
  g_autoptr (QdPixels) target = NULL;

  if (chain->length == 0)
    return qd_pixels_ref (source);

  target =
      qd_pixels_new (source->width, source->height, source->channels, source->type, job, error);
  if (target == NULL
      || !qd_job_run (job, &work,
                      &(Task){ chain, source, target, qd_pixels_get_row_bytes (source) }, error))
    return NULL;
  return g_steal_pointer (&target);
}
