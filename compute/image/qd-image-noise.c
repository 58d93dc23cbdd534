#include "qd-image-noise.h"

static gsize
count_samples (const QdPixels *pixels)
{
  return (gsize) pixels->width * pixels->height * pixels->channels;
}

static void
find_extremes (const QdPixels *pixels, double extremes[2])
{
  double black = pixels->type == QD_SAMPLE_U8 ? 0 : INFINITY,
         white = pixels->type == QD_SAMPLE_U8 ? 255 : -INFINITY;
  const gsize n = pixels->type == QD_SAMPLE_U8 ? 0 : count_samples (pixels);

#pragma omp parallel for reduction(min : black) reduction(max : white)
  for (gsize i = 0; i < n; i++)
    {
      const double value = qd_pixels_get_value (pixels, i);

      if (isfinite (value) && !qd_filter_is_alpha (i, pixels->channels))
        {
          black = MIN (black, value);
          white = MAX (white, value);
        }
    }
  extremes[0] = black;
  extremes[1] = white;
}

/* SplitMix64's output function: each pixel's luck is its own, whatever the thread. */
static guint64
mix (guint64 z)
{
  z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9u;
  z = (z ^ z >> 27) * 0x94D049BB133111EBu;
  return z ^ z >> 31;
}

QdPixels *
qd_pixels_add_noise (const QdPixels *pixels,
                     double percent,
                     guint32 seed,
                     QdJob *job,
                     GError **error)
{
  QdPixels *noisy = qd_pixels_new_like (pixels, job, error);
  const gsize n = count_samples (pixels);
  double extremes[2];

  if (noisy == NULL)
    return NULL;

  memcpy (noisy->data, pixels->data, qd_pixels_get_bytes (pixels));
  find_extremes (pixels, extremes);
#pragma omp parallel for
  for (gsize i = 0; i < n; i += pixels->channels)
    {
      const guint64 luck = mix (mix (seed) + i * 0x9E3779B97F4A7C15u);

      if ((luck >> 32) < percent / 100 * 0x1p32)
        for (gsize sample = i; sample < i + qd_pixels_count_colors (pixels); sample++)
          if (isfinite (qd_pixels_get_value (pixels, sample)))
            qd_pixels_set_sample (noisy, sample, extremes[luck & 1]);
    }
  return noisy;
}

double
qd_pixels_psnr (const QdPixels *clean, const QdPixels *other)
{
  const gsize n = count_samples (clean);
  double extremes[2], squares = 0, count = 0;

  find_extremes (clean, extremes);
#pragma omp parallel for reduction(+ : squares, count)
  for (gsize i = 0; i < n; i++)
    {
      const double difference = qd_pixels_get_value (clean, i) - qd_pixels_get_value (other, i);

      if (isfinite (difference) && !qd_filter_is_alpha (i, clean->channels))
        {
          squares += difference * difference;
          count++;
        }
    }
  return 20 * log10 ((extremes[1] - extremes[0]) / sqrt (squares / count));
}
