#include "qd-pixels.h"

#include "qd-exif.h"

#define MAX_SIDE 1000000
#define HALF_PAGE 2048
#define MIN_STAGGERED_BYTES (1 << 20)

/* The samples start @lead bytes into their memory. */
static QdPixels *
pixels_new (guint64 width,
            guint64 height,
            int channels,
            QdDataType type,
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
  *pixels = (QdPixels){ width,
                        height,
                        channels,
                        type,
                        channels >= 3 ? 3 : 1,
                        channels % 2 == 0 ? channels - 1 : QD_NO_ALPHA,
                        .metadata = qd_image_metadata_new () };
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
               QdDataType type,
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
  g_clear_pointer (&pixels->mask, qd_pixels_unref);
  pixels->mask = other->mask != NULL ? qd_pixels_ref (other->mask) : NULL;
  pixels->has_gaps = other->has_gaps;
  pixels->is_translucent = other->is_translucent;
}

QdImageMetadata *
qd_pixels_edit_metadata (QdPixels *pixels)
{
  g_autoptr (QdImageMetadata) shared = pixels->metadata;

  pixels->metadata = qd_image_metadata_copy (shared);
  return pixels->metadata;
}

/* A CPU holds a load back behind a store to the same place in any page, so a large result lies half
 * a page from its source. */
static QdPixels *
new_from (const QdPixels *model, int width, int height, QdDataType type, QdJob *job, GError **error)
{
  const gboolean is_staggered =
      model->data == model->memory && qd_pixels_get_bytes (model) >= MIN_STAGGERED_BYTES;
  QdPixels *pixels =
      pixels_new (width, height, model->channels, type, is_staggered ? HALF_PAGE : 0, job, error);

  if (pixels == NULL)
    return NULL;
  pixels->colors = model->colors;
  pixels->alpha = model->alpha;
  qd_pixels_share_metadata (pixels, model);
  return pixels;
}

QdPixels *
qd_pixels_new_as (const QdPixels *model, QdDataType type, QdJob *job, GError **error)
{
  return new_from (model, model->width, model->height, type, job, error);
}

QdPixels *
qd_pixels_new_like (const QdPixels *model, QdJob *job, GError **error)
{
  return qd_pixels_new_as (model, model->type, job, error);
}

QdPixels *
qd_pixels_copy (const QdPixels *pixels, QdJob *job, GError **error)
{
  QdPixels *copy = qd_pixels_new_like (pixels, job, error);

  if (copy != NULL)
    memcpy (copy->data, pixels->data, qd_pixels_get_bytes (pixels));
  return copy;
}

static QdPixels *
cut_rows (const QdPixels *pixels, QdRange rows, QdJob *job, GError **error)
{
  QdPixels *copy = new_from (pixels, pixels->width, rows.count, pixels->type, job, error);

  if (copy != NULL)
    memcpy (copy->data, qd_pixels_get_row (pixels, rows.first), qd_pixels_get_bytes (copy));
  return copy;
}

QdPixels *
qd_pixels_copy_rows (const QdPixels *pixels, QdRange rows, QdJob *job, GError **error)
{
  g_autoptr (QdPixels) copy = cut_rows (pixels, rows, job, error);

  if (copy != NULL && pixels->mask != NULL)
    {
      qd_pixels_unref (copy->mask);
      if ((copy->mask = cut_rows (pixels->mask, rows, job, error)) == NULL)
        return NULL;
    }
  return g_steal_pointer (&copy);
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
  g_clear_pointer (&((QdPixels *) pixels)->mask, qd_pixels_unref);
}

void
qd_pixels_unref (QdPixels *pixels)
{
  g_atomic_rc_box_release_full (pixels, pixels_clear);
}

static QdPixels *
turn (const QdPixels *stored, int orientation, QdJob *job, GError **error)
{
  const gboolean transposed = orientation >= 5;
  const gboolean from_right =
      orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
  const gboolean from_bottom =
      orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  const gsize size = stored->channels * qd_data_types[stored->type].size;
  QdPixels *upright =
      new_from (stored, transposed ? stored->height : stored->width,
                transposed ? stored->width : stored->height, stored->type, job, error);

  if (upright == NULL)
    return NULL;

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

QdPixels *
qd_pixels_orient (QdPixels *pixels, QdJob *job, GError **error)
{
  g_autoptr (QdPixels) stored = pixels;
  g_autoptr (QdPixels) upright = NULL;
  const int orientation = stored->metadata->orientation;

  if (orientation == 1)
    return g_steal_pointer (&stored);
  if ((upright = turn (stored, orientation, job, error)) == NULL)
    return NULL;
  if (stored->mask != NULL)
    {
      qd_pixels_unref (upright->mask);
      if ((upright->mask = turn (stored->mask, orientation, job, error)) == NULL)
        return NULL;
    }
  qd_exif_set_upright (qd_pixels_edit_metadata (upright));
  return g_steal_pointer (&upright);
}

char *
qd_pixels_describe (const QdPixels *pixels)
{
  static const char *const layouts[] = { N_ ("grey"), N_ ("grey with alpha"), N_ ("RGB"),
                                         N_ ("RGBA") };
  g_autofree char *bands = g_strdup_printf (_ ("%d bands"), pixels->channels);

  return g_strdup_printf (_ ("%d × %d, %s, %s"), pixels->width, pixels->height,
                          qd_pixels_has_extra_bands (pixels)  ? bands
                          : pixels->metadata->palette != NULL ? _ ("with a colour table")
                                                              : _ (layouts[pixels->channels - 1]),
                          _ (qd_data_types[pixels->type].label));
}
