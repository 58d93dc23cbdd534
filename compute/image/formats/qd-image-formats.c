#include "qd-image-formats.h"

#include "qd-sidecars.h"
#include "qd-gaps.h"
#include "qd-jpeg-mask.h"
#include "qd-pixels-convert.h"
#include "qd-question.h"

/* Little-endian samples and nothing else, with one NaN and one zero so that files can be compared
 * by hash. */
static gboolean
write_raw (QdImageWriter *writer, const QdPixels *pixels, GError **error)
{
  const gsize n = (gsize) pixels->width * pixels->channels;
  const gboolean is_float = qd_data_types[pixels->type].is_float;
  g_autofree gpointer tidy = qd_try_alloc (is_float ? n : 1, sizeof (double), error);

  G_STATIC_ASSERT (G_BYTE_ORDER == G_LITTLE_ENDIAN);

  for (int y = 0; tidy != NULL && y < pixels->height; y++)
    {
      gconstpointer row = qd_pixels_get_row (pixels, y);
      const double *doubles = row;

#pragma omp simd
      for (gsize i = 0; i < (pixels->type == QD_DATA_F32 ? n : 0); i++)
        ((float *) tidy)[i] = qd_filter_tidy (((const float *) row)[i]);
      for (gsize i = 0; pixels->type == QD_DATA_F64 && i < n; i++)
        ((double *) tidy)[i] = isnan (doubles[i]) ? NAN : doubles[i] + 0.0;
      qd_output_write (writer->output, is_float ? tidy : row, qd_pixels_get_row_bytes (pixels));
    }
  return tidy != NULL;
}

static const QdImageFormat raw_format = { "raw", ".raw", QD_PARAM_UNSET, .write = write_raw };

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

const QdImageFormat *
qd_image_format_for_path (const char *path)
{
  for (guint i = 0; i < G_N_ELEMENTS (formats); i++)
    if (qd_file_has_extension (path, formats[i]->extensions))
      return formats[i];
  return &qd_png_format;
}

gboolean
qd_image_format_holds (const QdImageFormat *format, QdDataType type)
{
  return format->deepest == QD_PARAM_UNSET || qd_data_type_includes (format->deepest, type);
}

gboolean
qd_stack_needs_tiff (const QdStack *stack, const QdPixels *plane)
{
  const QdImageMetadata *metadata = plane->metadata;

  return (stack->n_planes > 1 && stack->delays == NULL)
         || !qd_image_format_holds (&qd_png_format, plane->type)
         || qd_pixels_has_extra_bands (plane)
         || (metadata->palette != NULL && plane->type != QD_DATA_U8) || metadata->is_white_zero
         || plane->mask != NULL || !isnan (metadata->no_data)
         || qd_image_metadata_is_placed (metadata) || stack->holds_intensities;
}

QdImageWriter *
qd_image_writer_new (const char *path, const QdStack *stack, QdJob *job, GError **error)
{
  g_autoptr (QdImageWriter) writer = g_new (QdImageWriter, 1);
  const QdImageFormat *format = qd_image_format_for_path (path);

  *writer = (QdImageWriter){ format, stack, g_strdup (path), .job = job };
  if (stack->n_planes > 1 && format->deepest != QD_PARAM_UNSET
      && !(format == &qd_png_format && stack->delays != NULL))
    return qd_fail_null (error, QD_ERROR_OUTPUT,
                         _ ("%s cannot hold this stack of %u planes. Save as .tif instead."),
                         format->name, stack->n_planes);
  if (stack->is_mixed && format == &raw_format)
    return qd_fail_null (
        error, QD_ERROR_OUTPUT,
        _ ("The pages differ in size or type, which a raw file cannot say. Save as .tif instead."));

  writer->output = qd_output_new (path, error);
  return writer->output != NULL ? g_steal_pointer (&writer) : NULL;
}

void
qd_image_writer_free (QdImageWriter *writer)
{
  if (writer->state != NULL)
    writer->state_free (writer->state);
  g_clear_pointer (&writer->output, qd_output_free);
  g_clear_pointer (&writer->metadata, qd_image_metadata_unref);
  g_free (writer->path);
  g_free (writer);
}

static gboolean
jpeg_loses_gaps (const QdPixels *pixels)
{
  return pixels->has_gaps && (!qd_jpeg_keeps_mask (pixels) || qd_pixels_has_no_data (pixels));
}

static gboolean
check_picture (const QdImageWriter *writer, const QdPixels *pixels, GError **error)
{
  const QdImageFormat *format = writer->format;
  const gboolean is_jpeg = format == &qd_jpeg_format;
  g_autofree char *description = qd_pixels_describe (pixels);

  if (!qd_pixels_has_picture_layout (pixels))
    return qd_fail (error, QD_ERROR_OUTPUT,
                    _ ("%s cannot hold %d bands of data. Save as .tif instead."), format->name,
                    pixels->channels);
  if (is_jpeg && qd_pixels_has_alpha (pixels))
    return qd_fail (error, QD_ERROR_OUTPUT,
                    _ ("%s would lose the alpha channel. Save as .png or .tif instead."),
                    format->name);
  if (!is_jpeg && pixels->metadata->palette != NULL && pixels->type != QD_DATA_U8)
    return qd_fail (error, QD_ERROR_OUTPUT,
                    _ ("PNG cannot hold a colour table of 16-bit values. Save as .tif instead."));

  if (!qd_image_format_holds (format, pixels->type))
    g_set_error (
        error, QD_QUESTION, 0,
        _ ("As %s, this image (%s) would lose depth. Save it as .tif, or allow the loss with “Reduce depth”."),
        format->name, description);
  else if (is_jpeg && jpeg_loses_gaps (pixels) && !writer->may_lose_gaps)
    g_set_error (
        error, QD_QUESTION, 0,
        _ ("JPEG cannot mark this image’s missing pixels. Save it as .png or .tif, or allow the loss with “Reduce depth”."));
  else
    return TRUE;
  qd_offer (error, _ ("Reduce depth"), "reduce-depth", "true", NULL);
  return FALSE;
}

static gboolean
replace (QdPixels **pixels,
         QdPixels *(*convert) (const QdPixels *, QdJob *, GError **),
         QdJob *job,
         GError **error)
{
  g_autoptr (QdPixels) before = *pixels;

  *pixels = convert (before, job, error);
  return *pixels != NULL;
}

/* Into the forms that PNG and JPEG have. */
static gboolean
fit_picture (const QdImageWriter *writer, QdPixels **pixels, GError **error)
{
  const gboolean is_jpeg = writer->format == &qd_jpeg_format;
  const gboolean has_alpha_or_mask = qd_pixels_has_alpha (*pixels) || (*pixels)->mask != NULL;

  if ((*pixels)->metadata->palette != NULL && (is_jpeg || has_alpha_or_mask))
    {
      qd_job_warn (writer->job,
                   _ ("As %s, this copy holds the table’s colours in place of the values."),
                   writer->format->name);
      if (!replace (pixels, qd_pixels_apply_palette, writer->job, error))
        return FALSE;
    }
  if (!check_picture (writer, *pixels, error))
    return FALSE;

  if ((*pixels)->metadata->is_white_zero)
    {
      if ((*pixels)->metadata->packed_bits == 0)
        qd_job_warn (writer->job,
                     _ ("%s has black as zero, so the values were inverted to keep the picture."),
                     writer->format->name);
      if (!replace (pixels, qd_pixels_invert, writer->job, error))
        return FALSE;
    }

  if (is_jpeg && jpeg_loses_gaps (*pixels))
    qd_job_warn (writer->job, _ ("In a JPEG, the missing pixels look like any others."));
  /* PNG's one transparent colour stands for no data, as GDAL has it, unless there is more to say.
   */
  return is_jpeg
         || !((*pixels)->mask != NULL
              || (qd_pixels_has_alpha (*pixels) && qd_pixels_has_no_data (*pixels)))
         || replace (pixels, qd_pixels_gaps_to_alpha, writer->job, error);
}

gboolean
qd_image_writer_add (QdImageWriter *writer, QdPixels *pixels, GError **error)
{
  const QdImageFormat *format = writer->format;
  g_autoptr (QdPixels) fitted = qd_pixels_ref (pixels);

  if (format->deepest != QD_PARAM_UNSET && !fit_picture (writer, &fitted, error))
    return FALSE;
  if (format == &raw_format && pixels->mask != NULL && pixels->has_gaps)
    qd_job_warn (writer->job, _ ("A raw file has no mask, so it shows the hidden pixels too."));

  if (writer->metadata == NULL)
    writer->metadata = g_atomic_rc_box_acquire (fitted->metadata);
  if (!format->write (writer, fitted, error) || !qd_output_check (writer->output, error))
    return FALSE;
  if (++writer->index < writer->stack->n_planes)
    return TRUE;

  if (writer->state != NULL)
    writer->state_free (g_steal_pointer (&writer->state));
  return qd_companions_commit (writer, error);
}

gboolean
qd_pixels_write (QdPixels *pixels, const char *path, QdJob *job, GError **error)
{
  g_autoptr (QdStack) stack = qd_stack_new (qd_pixels_ref (pixels));
  g_autoptr (QdImageWriter) writer = qd_image_writer_new (path, stack, job, error);

  return writer != NULL && qd_image_writer_add (writer, pixels, error);
}
