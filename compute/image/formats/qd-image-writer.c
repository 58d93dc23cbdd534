#include "qd-image-writer.h"

#include "qd-gaps.h"
#include "qd-image-formats.h"
#include "qd-image-sidecars.h"
#include "qd-imagej.h"
#include "qd-pixels-convert.h"
#include "qd-question.h"

QdImageWriter *
qd_image_writer_new (const char *path, const QdImageFile *source, QdJob *job, GError **error)
{
  g_autoptr (QdImageWriter) writer = g_new (QdImageWriter, 1);
  const QdImageFormat *format = qd_image_format_for_path (path);
  const QdStack *stack = &source->stack;

  *writer = (QdImageWriter){ format, source, g_strdup (path), .job = job };
  if (stack->n_planes > 1 && format->max_type != QD_PARAM_UNSET
      && !(format == &qd_png_format && stack->delays != NULL))
    return qd_fail_null (error, QD_ERROR_OUTPUT,
                         _ ("%s cannot hold this stack of %u planes. Save as .tif instead."),
                         format->name, stack->n_planes);
  if (stack->is_mixed && format == &qd_raw_format)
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

/* Few programs but GDAL see a JPEG's mask, so it is written only where a JPEG had one. */
static gboolean
jpeg_keeps_mask (const QdPixels *pixels)
{
  return pixels->mask != NULL && pixels->metadata->jpeg_markers != NULL;
}

static gboolean
jpeg_loses_gaps (const QdPixels *pixels)
{
  return pixels->has_gaps && (!jpeg_keeps_mask (pixels) || qd_pixels_has_no_data (pixels));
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

typedef QdPixels *(*Conversion) (const QdPixels *pixels, QdJob *job, GError **error);

static gboolean
replace (QdPixels **pixels, Conversion convert, QdJob *job, GError **error)
{
  g_autoptr (QdPixels) before = *pixels;

  *pixels = convert (before, job, error);
  return *pixels != NULL;
}

/* Converts @pixels to a form that PNG or JPEG can hold. */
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
  /* As in GDAL, no data becomes the transparent colour of a PNG. A mask needs alpha instead. */
  return is_jpeg
         || !((*pixels)->mask != NULL
              || (qd_pixels_has_alpha (*pixels) && qd_pixels_has_no_data (*pixels)))
         || replace (pixels, qd_pixels_gaps_to_alpha, writer->job, error);
}

/* Takes out of GDAL's and ImageJ's tags what is no longer valid of the calibration. */
static void
limit_calibration (QdImageMetadata *metadata)
{
  if (metadata->calibration == QD_CALIBRATION_WHOLE)
    return;
  qd_tags_replace_text (
      metadata->tags, QD_TAG_GDAL_METADATA,
      metadata->calibration == QD_CALIBRATION_SCALE
          ? "<Item name=\"(OFFSET|add_offset)\"[^<]*</Item>"
          : "<Item name=\"(OFFSET|SCALE|UNITTYPE|add_offset|scale_factor)\"[^<]*</Item>",
      "");
  qd_imagej_limit_calibration (metadata);
}

gboolean
qd_image_writer_add (QdImageWriter *writer, QdPixels *pixels, GError **error)
{
  g_autoptr (QdPixels) fitted = qd_pixels_ref (pixels);
  g_autoptr (QdPixels) plane = NULL;

  if (writer->format->max_type != QD_PARAM_UNSET && !fit_picture (writer, &fitted, error))
    return FALSE;
  plane = qd_pixels_share (fitted);
  limit_calibration (plane->metadata);
  if (writer->format == &qd_jpeg_format && !jpeg_keeps_mask (plane))
    g_clear_pointer (&plane->mask, qd_pixels_unref);

  if (writer->metadata == NULL)
    writer->metadata = g_atomic_rc_box_acquire (plane->metadata);
  if (!writer->format->write (writer, plane, error))
    return FALSE;
  writer->index++;
  return qd_output_check (writer->output, error);
}

gboolean
qd_image_writer_commit (QdImageWriter *writer, GError **error)
{
  g_return_val_if_fail (writer->index == writer->source->stack.n_planes, FALSE);

  if (writer->state != NULL)
    writer->state_free (g_steal_pointer (&writer->state));
  return qd_sidecars_commit (writer, error);
}

gboolean
qd_pixels_write (QdPixels *pixels, const char *path, QdJob *job, GError **error)
{
  const QdImageFile source = { .stack.n_planes = 1 };
  g_autoptr (QdImageWriter) writer = qd_image_writer_new (path, &source, job, error);

  return writer != NULL && qd_image_writer_add (writer, pixels, error)
         && qd_image_writer_commit (writer, error);
}
