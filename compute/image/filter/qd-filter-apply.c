/* The kernels take G, GA, RGB and RGBA of three types, and know nothing of gaps. They do all that
 * they can: extra bands and small signed types are shown to them a channel at a time. The tiles
 * then do again what lies near a gap, and do the wide types whole. */

#include "qd-filter-apply.h"

#include "qd-filter-tiles.h"
#include "qd-gaps.h"
#include "qd-pixels-convert.h"
#include "qd-text.h"

#define CHUNK 1024

/* Clipping is counted exactly up to the first, and estimated from the second: in all planes
 * together, but from the third in each. */
#define MAX_COUNTED_SAMPLES (1 << 20)
#define ESTIMATE_SAMPLES (1 << 17)
#define MIN_PLANE_SAMPLES (1 << 13)
#define MAX_STRIPS 16

static void
copy_channel (const QdPixels *source, int from, QdPixels *target, int to)
{
  const gsize n = qd_pixels_count (source);

#pragma omp parallel for
  for (gsize first = 0; first < n; first += CHUNK)
    {
      const gsize count = MIN (CHUNK, n - first);
      gconstpointer samples = qd_pixels_locate (source, first, from);
      gpointer copies = qd_pixels_locate (target, first, to);
      double values[CHUNK];

      if (source->type == target->type)
        qd_samples_copy (samples, source->channels, copies, target->channels, source->type, count);
      else
        {
          qd_samples_load (samples, source->type, source->channels, count, values);
          qd_samples_store (values, count, copies, target->type, target->channels);
        }
    }
}

static gboolean
suits_kernels (const QdPixels *pixels)
{
  return qd_data_type_has_kernels (pixels->type) && qd_pixels_has_picture_layout (pixels);
}

static QdPixels *
run_by_channel (const QdFilterChain *chain,
                const QdPixels *source,
                QdFilterOptions options,
                QdJob *job,
                GError **error)
{
  const QdDataType type = qd_data_type_has_kernels (source->type) ? source->type : QD_DATA_F32;
  g_autoptr (QdPixels) target = qd_pixels_new_like (source, job, error);
  g_autoptr (QdPixels) plane =
      target != NULL ? qd_pixels_new (source->width, source->height, 1, type, job, error) : NULL;

  if (plane == NULL)
    return NULL;

  options.progress /= source->channels;
  for (int channel = 0; channel < source->channels; channel++)
    {
      g_autoptr (QdPixels) filtered = NULL;

      copy_channel (source, channel, plane, 0);
      filtered = channel == source->alpha ? qd_pixels_ref (plane)
                                          : qd_filter_chain_run (chain, plane, options, job, error);
      if (filtered == NULL)
        return NULL;
      copy_channel (filtered, 0, target, channel);
    }
  return g_steal_pointer (&target);
}

/* Whether the kernels' result is wrong near some pixels. Their medians know NaN. */
static gboolean
needs_repair (const QdFilter *filter, const QdPixels *source)
{
  const gboolean has_only_nan = source->type == QD_DATA_F32 && source->mask == NULL
                                && !qd_pixels_has_alpha (source) && !qd_pixels_has_no_data (source);

  return source->has_gaps ? filter->kind != QD_FILTER_MEDIAN || !has_only_nan
                          : source->is_translucent && filter->kind == QD_FILTER_GAUSSIAN;
}

/* A median is one of its window's valid values. */
static gboolean
can_make_no_data (const QdFilter *filter, const QdPixels *source)
{
  return qd_pixels_has_no_data (source)
         && (filter->kind != QD_FILTER_MEDIAN || qd_pixels_is_void_by_color (source));
}

static QdPixels *
apply_filter (const QdFilter *filter,
              QdPixels *source,
              QdFilterOptions options,
              QdJob *job,
              GError **error)
{
  const QdFilterChain chain = { { *filter }, 1 };
  const gboolean is_wide = !qd_data_type_includes (QD_DATA_F32, source->type);
  g_autoptr (QdPixels) target = NULL;

  if (qd_filter_get_radius (filter) == 0)
    return qd_pixels_ref (source);

  target = is_wide                  ? qd_pixels_copy (source, job, error)
           : suits_kernels (source) ? qd_filter_chain_run (&chain, source, options, job, error)
                                    : run_by_channel (&chain, source, options, job, error);
  if (target == NULL
      || ((is_wide || needs_repair (filter, source))
          && !qd_filter_tiles (filter, source, target, !is_wide, is_wide ? options.progress : 0,
                               job, error)))
    return NULL;
  if (can_make_no_data (filter, source))
    qd_pixels_avoid_no_data (target, source);
  return g_steal_pointer (&target);
}

/* Takes over @pixels. */
static QdPixels *
apply_filters (const QdFilterChain *chain,
               QdPixels *pixels,
               gboolean overlap,
               QdJob *job,
               GError **error)
{
  g_autoptr (QdPixels) current = pixels;
  gboolean is_plain = qd_data_type_has_kernels (pixels->type);

  for (guint i = 0; i < chain->length; i++)
    is_plain &= !needs_repair (&chain->filters[i], pixels)
                && !can_make_no_data (&chain->filters[i], pixels);
  if (is_plain && chain->length > 0)
    return suits_kernels (pixels)
               ? qd_filter_chain_run (chain, pixels, (QdFilterOptions){ overlap, 1 }, job, error)
               : run_by_channel (chain, pixels, (QdFilterOptions){ overlap, 1 }, job, error);

  for (guint i = 0; i < chain->length && current != NULL; i++)
    {
      g_autoptr (QdPixels) before = g_steal_pointer (&current);

      current = apply_filter (&chain->filters[i], before,
                              (QdFilterOptions){ overlap, 1.0 / chain->length }, job, error);
    }
  return g_steal_pointer (&current);
}

/* Where the result's type cannot hold the source, the filters work in one that holds both. */
static QdDataType
choose_working_type (QdDataType source, int result)
{
  if (result == QD_PARAM_UNSET)
    return source;
  if (qd_data_type_includes (result, source)
      || (qd_data_type_exceeds_double (source) && qd_data_type_exceeds_double (result)))
    return result;
  return source == QD_DATA_F32 ? QD_DATA_F32 : QD_DATA_F64;
}

/* Between those of an image with fewer than 8 bits. */
static gboolean
makes_new_shades (const QdFilter *filter)
{
  return filter->kind == QD_FILTER_GAUSSIAN || filter->kind == QD_FILTER_SOBEL;
}

static void
revise_metadata (const QdFilterChain *chain, QdPixels *result)
{
  if (qd_filter_chain_has_derivative (chain))
    qd_image_metadata_limit_calibration (qd_pixels_edit_metadata (result), QD_CALIBRATION_SCALE);
  for (const QdFilter *filter = chain->filters; filter < chain->filters + chain->length; filter++)
    if (result->metadata->packed_bits > 0 && makes_new_shades (filter))
      qd_pixels_edit_metadata (result)->packed_bits = 0;
  if (result->has_gaps)
    {
      QdImageMetadata *metadata = qd_pixels_edit_metadata (result);
      GString *text = g_string_new ("Quadrant:");

      for (guint i = 0; i < chain->length; i++)
        {
          g_autofree char *name = qd_filter_format (&chain->filters[i]);

          g_string_append_printf (text, " %s", name);
        }
      g_free (metadata->processing);
      metadata->processing = g_string_free (
          g_string_append (text, ", with missing pixels left out and unchanged"), FALSE);
    }
}

QdPixels *
qd_filter_chain_apply (const QdFilterChain *chain,
                       QdPixels *source,
                       int type,
                       gboolean overlap,
                       QdJob *job,
                       GError **error)
{
  QdPixels *start =
      type == QD_PARAM_UNSET
          ? qd_pixels_ref (source)
          : qd_pixels_convert (source, choose_working_type (source->type, type), NULL, job, error);
  g_autoptr (QdPixels) result =
      start != NULL ? apply_filters (chain, start, overlap, job, error) : NULL;

  if (result == NULL)
    return NULL;
  if (result != source && chain->length > 0)
    revise_metadata (chain, result);
  return type == QD_PARAM_UNSET ? g_steal_pointer (&result)
                                : qd_pixels_convert (result, type, NULL, job, error);
}

static gsize
count_valid (const QdPixels *pixels, QdRange rows)
{
  const gsize start = rows.first * pixels->width, end = start + rows.count * pixels->width;
  gsize valid = 0;

  if (!pixels->has_gaps)
    return (end - start) * (pixels->channels - qd_pixels_has_alpha (pixels));

  for (gsize first = start; first < end; first += CHUNK)
    for (int channel = 0; channel < pixels->channels; channel++)
      if (channel != pixels->alpha)
        {
          const gsize count = MIN (CHUNK, end - first);
          float weights[CHUNK];

          qd_pixels_weigh (pixels, channel, first, count, weights);
          for (gsize i = 0; i < count; i++)
            valid += weights[i] > 0;
        }
  return valid;
}

/* The part of @chain that has to run, and what saturates in it. */
typedef struct
{
  const QdFilterChain *chain;
  guint n_filters;
  QdDataType working, result;
  gsize clipped[QD_MAX_FILTERS + 1]; /* in each filter, and in the conversions */
  QdJob *job;
} Count;

static gboolean
count_in_strip (Count *count, QdPixels *strip, QdRange rows, GError **error)
{
  gsize *converted = &count->clipped[QD_MAX_FILTERS];
  g_autoptr (QdPixels) current =
      qd_pixels_convert (strip, count->working, converted, count->job, error);
  g_autoptr (QdPixels) middle = NULL;
  g_autoptr (QdPixels) result = NULL;

  for (guint i = 0; i < count->n_filters && current != NULL; i++)
    {
      const QdFilter *filter = &count->chain->filters[i];
      g_autoptr (QdPixels) before = g_steal_pointer (&current);

      if (qd_filter_can_overshoot (filter) && !qd_data_types[count->working].is_float
          && !qd_filter_tiles_count_clipped (filter, before, rows, &count->clipped[i], count->job,
                                             error))
        return FALSE;
      if (i + 1 == count->n_filters && count->working == count->result)
        return TRUE;
      current = apply_filter (filter, before, (QdFilterOptions){ TRUE }, count->job, error);
    }

  return current != NULL
         && (middle = qd_pixels_copy_rows (current, rows, count->job, error)) != NULL
         && (result = qd_pixels_convert (middle, count->result, converted, count->job, error))
                != NULL;
}

gboolean
qd_filter_chain_count_clipped (const QdFilterChain *chain,
                               QdPixels *source,
                               int type,
                               guint n_planes,
                               QdClipping *clipping,
                               GError **error)
{
  Count count = { chain, 0, choose_working_type (source->type, type),
                  type == QD_PARAM_UNSET ? source->type : (QdDataType) type };
  const gsize height = source->height, row_samples = (gsize) source->width * source->channels;
  const gsize n_rows =
      height * row_samples <= MAX_COUNTED_SAMPLES / n_planes
          ? height
          : qd_div_up (MAX (ESTIMATE_SAMPLES / n_planes, MIN_PLANE_SAMPLES), row_samples);
  g_autoptr (QdJob) job = NULL;
  gsize reach = 0, most = 0, n_strips;

  for (guint i = 0; i < chain->length; i++)
    if (qd_filter_can_overshoot (&chain->filters[i]) || count.working != count.result)
      count.n_filters = i + 1;
  if (qd_data_types[count.result].is_float
      || (count.n_filters == 0 && qd_data_type_includes (count.result, source->type)))
    return TRUE;

  count.job = job =
      qd_job_new (&QD_TARGET (QD_BACKEND_OPENMP), &(QdJobOptions){ .is_unusual = TRUE }, NULL);
  if (!qd_job_set_up (job, &qd_image_program, error))
    return FALSE;

  for (guint i = 0; i < count.n_filters; i++)
    reach += qd_filter_get_radius (&chain->filters[i]);
  n_strips = n_rows >= height ? 1 : CLAMP (n_rows / (4 * reach + 1), 1, MAX_STRIPS);
  clipping->is_estimate |= n_rows < height;
  for (gsize i = 0; i < n_strips; i++)
    {
      const gsize rows = MIN (n_rows / n_strips, height);
      const gsize first = (height - rows) * (2 * i + 1) / (2 * n_strips);
      const gsize top = first - MIN (first, reach), end = MIN (first + rows + reach, height);
      g_autoptr (QdPixels) strip =
          rows == height ? qd_pixels_ref (source)
                         : qd_pixels_copy_rows (source, (QdRange){ top, end - top }, job, error);

      if (strip == NULL || !count_in_strip (&count, strip, (QdRange){ first - top, rows }, error))
        return FALSE;
      clipping->samples += count_valid (source, (QdRange){ first, rows });
    }

  for (guint i = 0; i < G_N_ELEMENTS (count.clipped); i++)
    most = MAX (most, count.clipped[i]);
  clipping->clipped += most;
  return TRUE;
}

char *
qd_clipping_describe (const QdClipping *clipping)
{
  return clipping->clipped > 0
             ? g_strdup_printf (clipping->is_estimate ? _ ("About %s%% of the samples were clipped")
                                                      : _ ("%s%% of the samples were clipped"),
                                qd_label_number (100 * qd_clipping_get_share (clipping), 3).text)
             : NULL;
}
