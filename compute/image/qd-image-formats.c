#include "qd-image-formats.h"

/* Little-endian samples and nothing else, with one NaN and one zero so that files can be compared
 * by hash. */
static gboolean
write_raw (const QdPixels *pixels, QdOutput *output, GError **error)
{
  const gsize n = (gsize) pixels->width * pixels->channels;
  g_autofree guint32 *tidy = g_new (guint32, n);

  G_STATIC_ASSERT (G_BYTE_ORDER == G_LITTLE_ENDIAN);

  for (int y = 0; y < pixels->height; y++)
    {
      gconstpointer row = qd_pixels_get_row (pixels, y);

      for (gsize i = 0; pixels->type == QD_SAMPLE_F32 && i < n; i++)
        tidy[i] = QD_PUN (float, guint32, qd_filter_tidy (((const float *) row)[i]));
      qd_output_write (output, pixels->type == QD_SAMPLE_F32 ? tidy : row,
                       qd_pixels_get_row_bytes (pixels));
    }
  return TRUE;
}

static const QdImageFormat raw_format = { "raw", ".raw", QD_SAMPLE_F32, TRUE, .write = write_raw };

static const QdImageFormat *const formats[] = { &qd_png_format, &qd_jpeg_format, &qd_tiff_format,
                                                &raw_format };

const QdImageFormat *
qd_image_format_sniff (const guint8 *head, gsize size)
{
  for (guint i = 0; i < G_N_ELEMENTS (formats); i++)
    if (formats[i]->sniff != NULL && formats[i]->sniff (head, size))
      return formats[i];
  return NULL;
}

QdPixels *
qd_pixels_read (const char *path, QdJob *job, GError **error)
{
  g_autoptr (GBytes) bytes = qd_file_read (path, error);
  const QdImageFormat *format;
  QdPixels *pixels = NULL;
  const guint8 *data;
  gsize size;

  if (bytes == NULL)
    return NULL;

  data = g_bytes_get_data (bytes, &size);
  format = qd_image_format_sniff (data, size);
  if (format == NULL)
    g_set_error (error, QD_ERROR, QD_ERROR_INPUT, _ ("This is not a PNG, JPEG or TIFF image."));
  else
    pixels = format->read (data, size, job, error);

  if (pixels == NULL)
    qd_file_prefix_error (error, path);
  return pixels;
}

const QdImageFormat *
qd_image_format_for_path (const char *path)
{
  for (guint i = 0; i < G_N_ELEMENTS (formats); i++)
    if (qd_file_has_extension (path, formats[i]->extensions))
      return formats[i];
  return &qd_png_format;
}

gboolean
qd_pixels_write (const QdPixels *pixels, const char *path, QdJob *job, GError **error)
{
  const QdImageFormat *format = qd_image_format_for_path (path);
  g_autofree char *description = qd_pixels_describe (pixels);
  g_autoptr (QdOutput) output = NULL;

  if (pixels->type > format->deepest)
    return qd_fail (
        error, QD_ERROR_OUTPUT,
        _ ("As %s, this image (%s) would lose depth. Save it as .tif, or allow the loss under Stretch and Export, or with --reduce-depth."),
        format->name, description);
  if (qd_pixels_has_extra_band (pixels) && format != &qd_tiff_format && format != &raw_format)
    return qd_fail (error, QD_ERROR_OUTPUT,
                    _ ("%s cannot hold %d bands of data. Save as .tif instead."), format->name,
                    pixels->channels);
  if (qd_pixels_has_alpha (pixels) && !format->has_alpha)
    return qd_fail (error, QD_ERROR_OUTPUT,
                    _ ("%s would lose the alpha channel. Save as .png or .tif instead."),
                    format->name);

  if (pixels->metadata->geo_fields->len > 0 && format != &qd_tiff_format)
    qd_job_warn (job, _ ("Only a TIFF keeps the georeferencing, so this copy has none."));

  output = qd_output_new (path, error);
  return output != NULL && format->write (pixels, output, error)
         && qd_output_commit (output, error);
}
