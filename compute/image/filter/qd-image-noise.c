#include "qd-image-noise.h"

#include "qd-gaps.h"
#include "qd-stretch.h"

static QdStretch
find_extremes (const QdPixels *pixels)
{
  double black = pixels->type == QD_DATA_U8 ? 0 : INFINITY,
         white = pixels->type == QD_DATA_U8 ? 255 : -INFINITY;
  const gsize n = pixels->type == QD_DATA_U8 ? 0 : qd_pixels_count (pixels);

#pragma omp parallel for reduction(min : black) reduction(max : white)
  for (gsize i = 0; i < n; i++)
    for (int channel = 0; channel < pixels->channels; channel++)
      {
        const double value = qd_pixels_get_value (pixels, i, channel);

        if (isfinite (value) && channel != pixels->alpha)
          {
            black = MIN (black, value);
            white = MAX (white, value);
          }
      }
  return (QdStretch){ black, white };
}

/* SplitMix64's output function: a pixel's random number depends only on its index. */
static guint64
mix (guint64 z)
{
  z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9u;
  z = (z ^ z >> 27) * 0x94D049BB133111EBu;
  return z ^ z >> 31;
}

QdPixels *
qd_pixels_add_noise (const QdPixels *pixels, QdNoise noise, QdJob *job, GError **error)
{
  QdPixels *noisy = qd_pixels_copy (pixels, job, error);
  const QdStretch extremes = find_extremes (pixels);

  if (noisy == NULL)
    return NULL;

#pragma omp parallel for num_threads(qd_job_get_threads(job))
  for (gsize i = 0; i < qd_pixels_count (pixels); i++)
    {
      const guint64 draw =
          mix (mix ((guint32) noise.seed) + i * pixels->channels * 0x9E3779B97F4A7C15u);

      if ((draw >> 32) < noise.percent / 100 * 0x1p32)
        for (int channel = 0; channel < pixels->channels; channel++)
          if (channel != pixels->alpha && isfinite (qd_pixels_get_value (pixels, i, channel)))
            qd_pixels_set_sample (noisy, i * pixels->channels + channel,
                                  draw & 1 ? extremes.high : extremes.low);
    }
  qd_pixels_avoid_no_data (noisy, pixels, job);
  return noisy;
}

void
qd_psnr_add (QdPsnr *psnr, const QdPixels *clean, const QdPixels *other)
{
  const QdStretch extremes = find_extremes (clean);
  double squares = 0, count = 0;

#pragma omp parallel for reduction(+ : squares, count)
  for (gsize i = 0; i < qd_pixels_count (clean); i++)
    for (int channel = 0; channel < clean->channels; channel++)
      {
        const double difference =
            qd_pixels_get_value (clean, i, channel) - qd_pixels_get_value (other, i, channel);

        if (isfinite (difference) && channel != clean->alpha)
          {
            squares += difference * difference;
            count++;
          }
      }

  psnr->black = psnr->count > 0 ? MIN (psnr->black, extremes.low) : extremes.low;
  psnr->white = psnr->count > 0 ? MAX (psnr->white, extremes.high) : extremes.high;
  psnr->squares += squares;
  psnr->count += count;
}

double
qd_psnr_get (const QdPsnr *psnr)
{
  return 20 * log10 ((psnr->white - psnr->black) / sqrt (psnr->squares / psnr->count));
}
