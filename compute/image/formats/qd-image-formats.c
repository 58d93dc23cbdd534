#include "qd-image-formats.h"

#include "qd-file.h"

static const QdImageFormat *const formats[] = { &qd_png_format, &qd_jpeg_format, &qd_tiff_format,
                                                &qd_raw_format };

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
  return format->max_type == QD_PARAM_UNSET || qd_data_type_includes (format->max_type, type);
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
         || qd_tags_are_georeferenced (metadata->tags) || stack->is_microscopy;
}
