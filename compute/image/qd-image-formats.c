#include "qd-image-formats.h"

#define EXIF_ORIENTATION 0x0112
#define EXIF_ENTRY_BYTES 12

/* Little-endian samples and nothing else, with one NaN and one zero so that files can be compared
 * by hash. */
static gboolean
write_raw (const QdPixels *pixels, const char *note, QdOutput *output, GError **error)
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

gboolean
qd_pixels_write (const QdPixels *pixels, const char *note, const char *path, GError **error)
{
  const QdImageFormat *format = &qd_png_format;
  g_autofree char *description = qd_pixels_describe (pixels);
  g_autoptr (QdOutput) output = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++)
    if (qd_file_has_extension (path, formats[i]->extensions))
      format = formats[i];

  if (pixels->type > format->deepest)
    return qd_fail (error, QD_ERROR_OUTPUT,
                    _ ("%s would lose depth of this image (%s). Save it as .tif instead."),
                    format->name, description);
  if (qd_pixels_has_alpha (pixels) && !format->has_alpha)
    return qd_fail (error, QD_ERROR_OUTPUT,
                    _ ("%s would lose the alpha channel. Save as .png or .tif instead."),
                    format->name);

  output = qd_output_new (path, error);
  return output != NULL && format->write (pixels, note, output, error)
         && qd_output_commit (output, error);
}

static guint32
read_number (const guint8 *data, int bytes, gboolean big_endian)
{
  guint32 number = 0;

  for (int i = 0; i < bytes; i++)
    number = number << 8 | data[big_endian ? i : bytes - 1 - i];
  return number;
}

int
qd_exif_find_orientation (const guint8 *data, gsize size)
{
  const gboolean big_endian = size >= 8 && data[0] == 'M';
  const gsize directory = size >= 8 ? read_number (data + 4, 4, big_endian) : size;
  const guint n_entries = directory + 2 <= size ? read_number (data + directory, 2, big_endian) : 0;

  for (guint i = 0; i < n_entries && directory + 2 + (i + 1) * EXIF_ENTRY_BYTES <= size; i++)
    {
      const guint8 *entry = data + directory + 2 + i * EXIF_ENTRY_BYTES;

      if (read_number (entry, 2, big_endian) == EXIF_ORIENTATION)
        return read_number (entry + 8, 2, big_endian);
    }
  return 1;
}
