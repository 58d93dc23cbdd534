/* Raw files: little-endian samples and nothing else. There is one NaN and one zero, so that files
 * can be compared by hash. */

#include "qd-image-format.h"

static gboolean
write_raw (QdImageWriter *writer, QdPixels *pixels, GError **error)
{
  const gsize n = (gsize) pixels->width * pixels->channels;
  const gboolean is_float = qd_data_types[pixels->type].is_float;
  g_autofree gpointer canonical = qd_try_alloc (is_float ? n : 1, sizeof (double), error);

  if (pixels->mask != NULL && pixels->has_gaps)
    qd_job_warn (writer->job, _ ("A raw file has no mask, so it shows the hidden pixels too."));
  for (int y = 0; canonical != NULL && y < pixels->height; y++)
    {
      gconstpointer row = qd_pixels_get_row (pixels, y);
      const double *doubles = row;

#pragma omp simd
      for (gsize i = 0; i < (pixels->type == QD_DATA_F32 ? n : 0); i++)
        ((float *) canonical)[i] = qd_filter_tidy (((const float *) row)[i]);
      for (gsize i = 0; pixels->type == QD_DATA_F64 && i < n; i++)
        ((double *) canonical)[i] = isnan (doubles[i]) ? NAN : doubles[i] + 0.0;
      qd_output_write (writer->output, is_float ? canonical : row,
                       qd_pixels_get_row_bytes (pixels));
    }
  return canonical != NULL;
}

const QdImageFormat qd_raw_format = { "raw", ".raw", QD_PARAM_UNSET, .write = write_raw };
