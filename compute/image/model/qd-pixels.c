#include "qd-pixels.h"

#define MAX_SIDE 1000000
#define TILE_SIDE 64
#define HALF_PAGE 2048
#define MIN_STAGGERED_BYTES (1 << 20)

/* Takes over the references of @shape. The samples start @lead bytes into their memory. */
static QdPixels *
allocate (QdPixels shape, gsize lead, QdJob *job, GError **error)
{
  g_autoptr (QdPixels) pixels = g_atomic_rc_box_dup (sizeof shape, &shape);

  pixels->memory = qd_job_alloc (job, 1, lead + qd_pixels_get_bytes (pixels), error);
  if (pixels->memory == NULL)
    return NULL;
  pixels->data = pixels->memory + lead;
  return g_steal_pointer (&pixels);
}

QdPixels *
qd_pixels_new (gsize width, gsize height, int channels, QdDataType type, QdJob *job, GError **error)
{
  if (width < 1 || height < 1 || width > MAX_SIDE || height > MAX_SIDE)
    return qd_fail_null (
        error, QD_ERROR_INPUT,
        _ ("The image claims to be %.0f × %.0f pixels, but a side must be from 1 to %d."),
        (double) width, (double) height, MAX_SIDE);
  return allocate ((QdPixels){ width, height, channels, type, channels >= 3 ? 3 : 1,
                               channels % 2 == 0 ? channels - 1 : QD_NO_ALPHA,
                               .metadata = qd_image_metadata_new () },
                   0, job, error);
}

QdImageMetadata *
qd_pixels_edit_metadata (QdPixels *pixels)
{
  g_autoptr (QdImageMetadata) shared = pixels->metadata;

  pixels->metadata = qd_image_metadata_copy (shared);
  return pixels->metadata;
}

/* A CPU delays a load after a store at the same offset in another page (4K aliasing), so a large
 * result starts half a page from where its source does. */
static QdPixels *
new_from (const QdPixels *model, int width, int height, QdDataType type, QdJob *job, GError **error)
{
  const gboolean is_staggered =
      model->data == model->memory && qd_pixels_get_bytes (model) >= MIN_STAGGERED_BYTES;
  QdPixels shape = *model;

  shape.width = width;
  shape.height = height;
  shape.type = type;
  shape.owner = NULL;
  g_atomic_rc_box_acquire (shape.metadata);
  if (shape.mask != NULL)
    qd_pixels_ref (shape.mask);
  return allocate (shape, is_staggered ? HALF_PAGE : 0, job, error);
}

QdPixels *
qd_pixels_new_like (const QdPixels *model, QdDataType type, QdJob *job, GError **error)
{
  return new_from (model, model->width, model->height, type, job, error);
}

QdPixels *
qd_pixels_copy (const QdPixels *pixels, QdJob *job, GError **error)
{
  QdPixels *copy = qd_pixels_new_like (pixels, pixels->type, job, error);

  if (copy == NULL)
    return NULL;

#pragma omp parallel for num_threads(qd_job_get_threads(job))
  for (int y = 0; y < pixels->height; y++)
    memcpy (qd_pixels_get_row (copy, y), qd_pixels_get_row (pixels, y),
            qd_pixels_get_row_bytes (pixels));
  return copy;
}

QdPixels *
qd_pixels_copy_rows (const QdPixels *pixels, QdRange rows, QdJob *job, GError **error)
{
  g_autoptr (QdPixels) copy =
      new_from (pixels, pixels->width, rows.count, pixels->type, job, error);

  if (copy == NULL)
    return NULL;
  memcpy (copy->data, qd_pixels_get_row (pixels, rows.first), qd_pixels_get_bytes (copy));
  g_clear_pointer (&copy->mask, qd_pixels_unref);
  if (pixels->mask != NULL
      && (copy->mask = qd_pixels_copy_rows (pixels->mask, rows, job, error)) == NULL)
    return NULL;
  return g_steal_pointer (&copy);
}

QdPixels *
qd_pixels_share (QdPixels *pixels)
{
  QdPixels *shared = g_atomic_rc_box_dup (sizeof *pixels, pixels);

  shared->memory = NULL;
  shared->owner = qd_pixels_ref (pixels);
  shared->metadata = qd_image_metadata_copy (pixels->metadata);
  if (shared->mask != NULL)
    qd_pixels_ref (shared->mask);
  return shared;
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
  g_clear_pointer (&((QdPixels *) pixels)->owner, qd_pixels_unref);
}

void
qd_pixels_unref (QdPixels *pixels)
{
  g_atomic_rc_box_release_full (pixels, pixels_clear);
}

#define GATHER(size)                                                                               \
  for (int i = 0; i < count; i++)                                                                  \
    memcpy (to + i * (size), from + i * step, size);

/* With a size that is known, a copy is no call. */
static void
gather_pixels (const guint8 *from, gssize step, guint8 *to, gsize size, int count)
{
  if (size == 1)
    GATHER (1)
  else if (size == 3)
    GATHER (3)
  else
    GATHER (size)
}

/* It goes by tiles, which stay in the cache while their columns are read. */
QdPixels *
qd_pixels_orient (const QdPixels *stored, int orientation, QdJob *job, GError **error)
{
  const gboolean transposed = orientation >= 5;
  const gboolean from_right =
      orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
  const gboolean from_bottom =
      orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  const gssize size = stored->channels * qd_data_types[stored->type].size;
  const gssize across = from_right ? -size : size,
               down = (from_bottom ? -size : size) * stored->width;
  const guint8 *corner = qd_pixels_get_row (stored, from_bottom ? stored->height - 1 : 0)
                         + (from_right ? stored->width - 1 : 0) * size;
  g_autoptr (QdPixels) upright =
      new_from (stored, transposed ? stored->height : stored->width,
                transposed ? stored->width : stored->height, stored->type, job, error);

  if (upright == NULL)
    return NULL;

#pragma omp parallel for num_threads(qd_job_get_threads(job))
  for (int top = 0; top < upright->height; top += TILE_SIDE)
    for (int x = 0; x < upright->width; x += TILE_SIDE)
      for (int y = top; y < MIN (top + TILE_SIDE, upright->height); y++)
        gather_pixels (corner + (transposed ? x * down + y * across : y * down + x * across),
                       transposed ? down : across, qd_pixels_get_row (upright, y) + x * size, size,
                       MIN (TILE_SIDE, upright->width - x));
  g_clear_pointer (&upright->mask, qd_pixels_unref);
  if (stored->mask != NULL
      && (upright->mask = qd_pixels_orient (stored->mask, orientation, job, error)) == NULL)
    return NULL;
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
                          _ (qd_data_type_names[pixels->type].label));
}
