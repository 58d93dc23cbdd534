#include "qd-pixels.h"

#define MAX_SIDE 1000000
#define HALF_PAGE 2048
#define MIN_STAGGERED_BYTES (1 << 20)

/* The samples start @lead bytes into their memory. */
static QdPixels *
pixels_new (guint64 width,
            guint64 height,
            int channels,
            QdSampleType type,
            gsize lead,
            QdJob *job,
            GError **error)
{
  g_autoptr (QdPixels) pixels = NULL;

  if (width < 1 || height < 1 || width > MAX_SIDE || height > MAX_SIDE)
    return qd_fail_null (
        error, QD_ERROR_INPUT,
        _ ("The image claims to be %.0f × %.0f pixels, but a side must be from 1 to %d."),
        (double) width, (double) height, MAX_SIDE);

  pixels = g_atomic_rc_box_new (QdPixels);
  *pixels = (QdPixels){ width, height, channels, type, .metadata = qd_image_metadata_new () };
  pixels->memory = qd_job_alloc (job, 1, lead + height * qd_pixels_get_row_bytes (pixels), error);
  if (pixels->memory == NULL)
    return NULL;
  pixels->data = pixels->memory + lead;
  return g_steal_pointer (&pixels);
}

QdPixels *
qd_pixels_new (guint64 width,
               guint64 height,
               int channels,
               QdSampleType type,
               QdJob *job,
               GError **error)
{
  return pixels_new (width, height, channels, type, 0, job, error);
}

void
qd_pixels_share_metadata (QdPixels *pixels, const QdPixels *other)
{
  qd_image_metadata_unref (pixels->metadata);
  pixels->metadata = g_atomic_rc_box_acquire (other->metadata);
}

/* A CPU holds a load back behind a store to the same place in any page, so a large result lies half
 * a page from its source. */
QdPixels *
qd_pixels_new_like (const QdPixels *model, QdJob *job, GError **error)
{
  const gboolean is_staggered =
      model->data == model->memory
      && model->height * qd_pixels_get_row_bytes (model) >= MIN_STAGGERED_BYTES;
  QdPixels *pixels = pixels_new (model->width, model->height, model->channels, model->type,
                                 is_staggered ? HALF_PAGE : 0, job, error);

  if (pixels != NULL)
    qd_pixels_share_metadata (pixels, model);
  return pixels;
}

QdPixels *
qd_pixels_ref (QdPixels *pixels)
{
  return g_atomic_rc_box_acquire (pixels);
}

static void
pixels_clear (gpointer pixels)
{
  qd_memory_free (((QdPixels *) pixels)->memory);
  qd_image_metadata_unref (((QdPixels *) pixels)->metadata);
}

void
qd_pixels_unref (QdPixels *pixels)
{
  g_atomic_rc_box_release_full (pixels, pixels_clear);
}

const char *
qd_sample_type_get_name (QdSampleType type)
{
  static const char *const names[] = { "u8", "u16", "f32" };

  return names[type];
}

QdPixels *
qd_pixels_orient (QdPixels *pixels, int orientation, QdJob *job, GError **error)
{
  g_autoptr (QdPixels) stored = pixels;
  const gboolean transposed = orientation >= 5;
  const gboolean from_right =
      orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
  const gboolean from_bottom =
      orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  const gsize size = stored->channels * qd_sample_type_get_size (stored->type);
  QdPixels *upright;

  if (orientation < 2 || orientation > 8)
    return g_steal_pointer (&stored);

  upright = qd_pixels_new (transposed ? stored->height : stored->width,
                           transposed ? stored->width : stored->height, stored->channels,
                           stored->type, job, error);
  if (upright == NULL)
    return NULL;

  qd_pixels_share_metadata (upright, stored);
  memcpy (upright->metadata->resolution,
          (double[]){ stored->metadata->resolution[transposed],
                      stored->metadata->resolution[!transposed] },
          sizeof upright->metadata->resolution);
  if (upright->metadata->geo_fields->len > 0)
    qd_job_warn (
        job,
        _ ("The image was turned upright, so its georeferencing no longer holds and is dropped."));
  g_array_set_size (upright->metadata->geo_fields, 0);

#pragma omp parallel for
  for (int y = 0; y < upright->height; y++)
    for (int x = 0; x < upright->width; x++)
      {
        const int column = transposed ? y : x, row = transposed ? x : y;

        memcpy (qd_pixels_get_row (upright, y) + x * size,
                qd_pixels_get_row (stored, from_bottom ? stored->height - 1 - row : row)
                    + (from_right ? stored->width - 1 - column : column) * size,
                size);
      }
  return upright;
}

char *
qd_pixels_describe (const QdPixels *pixels)
{
  static const char *const layouts[] = { N_ ("grey"), N_ ("grey with alpha"), N_ ("RGB"),
                                         N_ ("RGBA") };
  static const char *const depths[] = { N_ ("8-bit"), N_ ("16-bit"), N_ ("32-bit float") };
  g_autofree char *bands = g_strdup_printf (_ ("%d bands"), pixels->channels);

  return g_strdup_printf (_ ("%d × %d, %s, %s"), pixels->width, pixels->height,
                          pixels->metadata->n_extra_bands > 0 ? bands
                                                              : _ (layouts[pixels->channels - 1]),
                          _ (depths[pixels->type]));
}
