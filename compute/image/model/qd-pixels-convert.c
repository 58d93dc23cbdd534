#include "qd-pixels-convert.h"

#include "qd-gaps.h"

#define CHUNK 1024

/* A value becomes (value - low) * full / span. */
typedef struct
{
  double low, full, span;
} Scale;

/* One channel of up to CHUNK pixels. */
static gsize
convert_chunk (const QdPixels *source, QdPixels *target, int channel, QdRange range, Scale scale)
{
  const gsize step = source->channels;
  gconstpointer from = qd_pixels_locate (source, range.first, channel);
  gpointer to = qd_pixels_locate (target, range.first, channel);
  const gboolean has_no_data = channel != source->alpha && qd_pixels_has_no_data (target);
  const double no_data = target->metadata->no_data;
  double values[CHUNK];
  float weights[CHUNK];
  gsize clipped = 0;

  for (gsize i = 0; i < range.count; i++)
    weights[i] = 1;
  if (source->has_gaps)
    qd_pixels_mark_no_data (source, channel, range, weights);

  if (qd_data_type_exceeds_double (source->type) && scale.full == 1 && scale.span == 1)
    for (gsize i = 0; i < range.count; i++)
      clipped += qd_sample_set (to, target->type, i * step,
                                weights[i] * qd_sample_get_exact (from, source->type, i * step));
  else
    {
      qd_samples_load (from, source->type, step, range.count, values);
#pragma omp simd
      for (gsize i = 0; i < range.count; i++)
        values[i] = weights[i] > 0 ? (values[i] - scale.low) * scale.full / scale.span : 0;
      clipped = qd_samples_store (values, range.count, to, target->type, step);
    }

  for (gsize i = 0; (has_no_data || source->has_gaps) && i < range.count; i++)
    if (weights[i] == 0)
      qd_sample_set (to, target->type, i * step, target->metadata->no_data);
    else if (has_no_data && qd_sample_get (to, target->type, i * step) == no_data
             && qd_sample_get_exact (to, target->type, i * step) == target->metadata->no_data)
      qd_sample_set (to, target->type, i * step, qd_pixels_get_no_data_neighbor (target));
  return channel != source->alpha ? clipped : 0;
}

/* To GDAL, an alpha of floats ends at 255. */
static double
get_opaque (const QdPixels *pixels)
{
  return qd_data_types[pixels->type].is_float && qd_tags_are_georeferenced (pixels->metadata->tags)
             ? G_MAXUINT8
             : qd_data_type_get_full (pixels->type);
}

static gsize
convert_samples (const QdPixels *source, QdPixels *target, Scale scale, QdJob *job)
{
  const Scale opacity = { 0, get_opaque (target), get_opaque (source) };
  const gsize n = qd_pixels_count (source);
  gsize clipped = 0;

#pragma omp parallel for reduction(+ : clipped) num_threads(qd_job_get_threads(job))
  for (gsize first = 0; first < n; first += CHUNK)
    for (int channel = 0; channel < source->channels; channel++)
      clipped += convert_chunk (source, target, channel, (QdRange){ first, MIN (CHUNK, n - first) },
                                channel == source->alpha ? opacity : scale);
  return clipped;
}

static gboolean
needs_no_data (const QdPixels *pixels)
{
  if (qd_pixels_has_no_data (pixels))
    return TRUE;
  for (gsize i = 0; pixels->has_gaps && qd_data_types[pixels->type].is_float
                    && i < qd_pixels_count (pixels) * pixels->channels;
       i++)
    if (isnan (qd_pixels_get_sample (pixels, i)))
      return TRUE;
  return FALSE;
}

static void
choose_no_data (const QdPixels *source, QdDataType type, QdImageMetadata *metadata)
{
  const QdDataTypeInfo *info = &qd_data_types[type];

  if (qd_pixels_has_no_data (source) && qd_data_type_holds (type, metadata->no_data))
    qd_image_metadata_set_no_data (metadata, metadata->no_data);
  else if (!info->is_float)
    qd_image_metadata_set_no_data (metadata, !needs_no_data (source) ? NAN
                                             : info->min < 0         ? info->min
                                                                     : info->max);
  else if (!isnan (metadata->no_data))
    {
      metadata->no_data = NAN;
      qd_tags_set_text (metadata->tags, QD_TAG_GDAL_NO_DATA, "nan");
    }
}

static QdImageMetadata *
drop_packing_and_palette (QdPixels *pixels)
{
  QdImageMetadata *metadata = qd_pixels_edit_metadata (pixels);

  metadata->packed_bits = 0;
  g_clear_pointer (&metadata->palette, g_array_unref);
  return metadata;
}

QdPixels *
qd_pixels_convert (QdPixels *pixels, QdDataType type, gsize *clipped, QdJob *job, GError **error)
{
  QdPixels *converted;
  gsize count;

  if (type == pixels->type && pixels->metadata->packed_bits == 0)
    return qd_pixels_ref (pixels);
  if ((converted = qd_pixels_new_like (pixels, type, job, error)) == NULL)
    return NULL;

  choose_no_data (pixels, type, drop_packing_and_palette (converted));
  if (pixels->metadata->palette != NULL && type <= QD_DATA_U16)
    converted->metadata->palette = g_array_ref (pixels->metadata->palette);
  count = convert_samples (pixels, converted, (Scale){ 0, 1, 1 }, job);
  if (clipped != NULL)
    *clipped += count;
  return converted;
}

QdPixels *
qd_pixels_reduce (const QdPixels *pixels,
                  QdDataType type,
                  QdStretch stretch,
                  QdJob *job,
                  GError **error)
{
  QdPixels *reduced = qd_pixels_new_like (pixels, type, job, error);

  if (reduced == NULL)
    return NULL;

  qd_image_metadata_set_no_data (drop_packing_and_palette (reduced),
                                 needs_no_data (pixels) ? 0 : NAN);
  reduced->metadata->calibration = QD_CALIBRATION_NONE;
  convert_samples (pixels, reduced,
                   (Scale){ stretch.low, qd_data_type_get_full (type), stretch.high - stretch.low },
                   job);
  return reduced;
}

/* A plane of the same size and metadata, without a mask or a no-data value. */
static QdPixels *
new_unmasked (const QdPixels *model, int channels, QdDataType type, QdJob *job, GError **error)
{
  QdPixels *pixels = qd_pixels_new (model->width, model->height, channels, type, job, error);

  if (pixels == NULL)
    return NULL;
  qd_image_metadata_unref (pixels->metadata);
  pixels->metadata = g_atomic_rc_box_acquire (model->metadata);
  pixels->has_gaps = model->has_gaps;
  pixels->is_translucent = model->is_translucent;
  qd_image_metadata_set_no_data (drop_packing_and_palette (pixels), NAN);
  return pixels;
}

QdPixels *
qd_pixels_apply_palette (const QdPixels *pixels, QdJob *job, GError **error)
{
  const GArray *palette = pixels->metadata->palette;
  const gboolean has_alpha = qd_pixels_has_alpha (pixels);
  g_autoptr (QdPixels) colored = new_unmasked (pixels, 3 + has_alpha, QD_DATA_U8, job, error);

  if (colored == NULL
      || (pixels->has_gaps
          && (colored->mask =
                  qd_pixels_new (pixels->width, pixels->height, 1, QD_DATA_U8, job, error))
                 == NULL))
    return NULL;

  /* These describe the values, and not their colours. */
  qd_tags_remove (colored->metadata->tags, QD_TAG_GDAL_METADATA);
  colored->metadata->calibration = QD_CALIBRATION_NONE;
#pragma omp parallel for num_threads(qd_job_get_threads(job))
  for (gsize i = 0; i < qd_pixels_count (pixels); i++)
    {
      const guint value = qd_pixels_get_sample (pixels, i * pixels->channels);
      guint8 *color = qd_pixels_locate (colored, i, 0);

      for (int channel = 0; channel < 3; channel++)
        color[channel] = qd_palette_look_up (palette, value, channel);
      if (has_alpha)
        color[3] = round (qd_pixels_get_sample (pixels, i * pixels->channels + pixels->alpha) * 255
                          / qd_data_type_get_full (pixels->type));
      if (pixels->has_gaps)
        colored->mask->data[i] = !isnan (qd_pixels_get_value (pixels, i, 0));
    }
  return g_steal_pointer (&colored);
}

QdPixels *
qd_pixels_invert (const QdPixels *pixels, QdJob *job, GError **error)
{
  const double full = qd_data_type_get_full (pixels->type);
  QdPixels *inverted = qd_pixels_new_like (pixels, pixels->type, job, error);

  if (inverted == NULL)
    return NULL;

  qd_image_metadata_set_no_data (qd_pixels_edit_metadata (inverted),
                                 full - pixels->metadata->no_data);
  inverted->metadata->calibration = QD_CALIBRATION_NONE;
  inverted->metadata->is_white_zero = FALSE;
  convert_samples (pixels, inverted, (Scale){ full, -1, 1 }, job);
  return inverted;
}

QdPixels *
qd_pixels_gaps_to_alpha (const QdPixels *pixels, QdJob *job, GError **error)
{
  QdPixels *target = new_unmasked (pixels, pixels->channels + !qd_pixels_has_alpha (pixels),
                                   pixels->type, job, error);
  const double full = qd_data_type_get_full (pixels->type);
  const gsize n = qd_pixels_count (pixels);

  if (target == NULL)
    return NULL;

#pragma omp parallel for num_threads(qd_job_get_threads(job))
  for (gsize first = 0; first < n; first += CHUNK)
    {
      const gsize count = MIN (CHUNK, n - first);
      float weights[CHUNK];
      double opacities[CHUNK];

      qd_pixels_weigh (pixels, 0, first, count, weights);
      for (int channel = 0; channel < target->colors; channel++)
        {
          qd_pixels_mark_no_data (pixels, channel, (QdRange){ first, count }, weights);
          qd_samples_copy (qd_pixels_locate (pixels, first, channel), pixels->channels,
                           qd_pixels_locate (target, first, channel), target->channels,
                           pixels->type, count);
        }
      for (gsize i = 0; i < count; i++)
        opacities[i] = weights[i] * full;
      qd_samples_store (opacities, count, qd_pixels_locate (target, first, target->alpha),
                        target->type, target->channels);
    }
  return target;
}

void
qd_pixels_scale_by_alpha (QdPixels *pixels, gboolean divides, QdJob *job)
{
  const double opaque = qd_data_type_get_full (pixels->type);

#pragma omp parallel for num_threads(qd_job_get_threads(job))
  for (gsize i = 0; i < qd_pixels_count (pixels) * pixels->channels; i += pixels->channels)
    {
      const double alpha = qd_pixels_get_sample (pixels, i + pixels->alpha);

      for (int channel = 0; alpha > 0 && alpha != opaque && channel < pixels->colors; channel++)
        {
          const double value = qd_pixels_get_sample (pixels, i + channel);

          qd_pixels_set_sample (pixels, i + channel,
                                divides ? value * opaque / alpha : value * alpha / opaque);
        }
    }
}
