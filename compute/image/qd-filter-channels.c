/* The kernels know NaN as missing, and take a second or fourth channel for alpha. An image with a
 * no-data value, or with data in that channel, is shown to them one channel at a time. */

#include "qd-filter-run.h"

static gsize
count_pixels (const QdPixels *pixels)
{
  return (gsize) pixels->width * pixels->height;
}

/* Between images of one type and size. */
static void
copy_channel (const QdPixels *source, int from, QdPixels *target, int to)
{
  const gsize n = count_pixels (source), in = source->channels, out = target->channels;
  const QdSampleType type = source->type;
  gconstpointer samples = source->data;
  gpointer copies = target->data;

#pragma omp parallel for firstprivate(in, out, from, to, type, samples, copies)
  for (gsize i = 0; i < n; i++)
    if (type == QD_SAMPLE_U8)
      ((guint8 *) copies)[i * out + to] = ((const guint8 *) samples)[i * in + from];
    else if (type == QD_SAMPLE_U16)
      ((guint16 *) copies)[i * out + to] = ((const guint16 *) samples)[i * in + from];
    else
      ((float *) copies)[i * out + to] = ((const float *) samples)[i * in + from];
}

static QdPixels *
take_channel (const QdPixels *source, int channel, QdJob *job, GError **error)
{
  QdPixels *plane =
      qd_pixels_new (source->width, source->height, 1,
                     isnan (source->metadata->no_data) ? source->type : QD_SAMPLE_F32, job, error);

  if (plane == NULL)
    return NULL;
  if (isnan (source->metadata->no_data))
    {
      copy_channel (source, channel, plane, 0);
      return plane;
    }

#pragma omp parallel for
  for (gsize i = 0; i < count_pixels (source); i++)
    qd_pixels_set_sample (plane, i, qd_pixels_get_value (source, i * source->channels + channel));
  return plane;
}

static void
put_channel (const QdPixels *plane, QdPixels *target, int channel)
{
  const double no_data = target->metadata->no_data;
  /* A pixel of colours is judged once all three are in. */
  const gboolean must_avoid =
      target->type != QD_SAMPLE_F32 && (target->channels < 3 || channel == 2);

#pragma omp parallel for
  for (gsize i = 0; i < count_pixels (target); i++)
    {
      const gsize index = i * target->channels + channel;
      const double value = qd_pixels_get_sample (plane, i);

      qd_pixels_set_sample (target, index, isnan (value) ? no_data : value);
      /* A result that happens to be the no-data value would be lost. */
      if (must_avoid && !isnan (value) && isnan (qd_pixels_get_value (target, index)))
        qd_pixels_set_sample (target, index, no_data > 0 ? no_data - 1 : 1);
    }
}

static gboolean
filter_channels (const QdFilter *filter,
                 const QdPixels *source,
                 QdPixels *target,
                 QdFilterOptions options,
                 QdJob *job,
                 GError **error)
{
  const int n_channels = source->channels - qd_pixels_has_alpha (source);

  options.progress /= n_channels;
  for (int channel = 0; channel < n_channels; channel++)
    {
      g_autoptr (QdPixels) plane = take_channel (source, channel, job, error);
      g_autoptr (QdPixels) filtered =
          plane != NULL
              ? qd_filter_chain_run (&(QdFilterChain){ { *filter }, 1 }, plane, options, job, error)
              : NULL;

      if (filtered == NULL)
        return FALSE;
      if (isnan (source->metadata->no_data))
        copy_channel (filtered, 0, target, channel);
      else
        put_channel (filtered, target, channel);
    }
  return TRUE;
}

QdPixels *
qd_filter_chain_apply (const QdFilterChain *chain,
                       QdPixels *source,
                       gboolean overlap,
                       QdJob *job,
                       GError **error)
{
  g_autoptr (QdPixels) result = NULL;

  if (isnan (source->metadata->no_data) && !qd_pixels_has_extra_band (source))
    return qd_filter_chain_run (chain, source, (QdFilterOptions){ overlap, 1 }, job, error);

  /* A filter at a time, so that integers round and saturate between them as they always do. */
  result = qd_pixels_ref (source);
  for (guint i = 0; i < chain->length; i++)
    {
      g_autoptr (QdPixels) before = g_steal_pointer (&result);

      if ((result = qd_pixels_new_like (before, job, error)) == NULL)
        return NULL;
      memcpy (result->data, before->data, qd_pixels_get_bytes (before));
      if (!filter_channels (&chain->filters[i], before, result,
                            (QdFilterOptions){ overlap, 1.0 / chain->length }, job, error))
        return NULL;
    }
  return g_steal_pointer (&result);
}
