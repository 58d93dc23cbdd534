#include "qd-exif.h"

#define ENTRY_BYTES 12
#define XMP_ORIENTATION "tiff:Orientation"

enum
{
  TAG_THUMBNAIL = 0x0201,
  TAG_THUMBNAIL_BYTES,
  TAG_MAKER_NOTE = 0x927C,
  TAG_WIDTH = 0xA002,
  TAG_HEIGHT,
  TAG_INTEROPERABILITY = 0xA005,
  TAG_FIRST_OF_WINDOWS = 0x9C9B,
  TAG_LAST_OF_WINDOWS = 0x9C9F,
};

static GArray *
read_subdirectory (const QdFileView *source, const GArray *tags, guint32 id)
{
  const double offset = qd_tags_get_number (tags, id, 0);
  GArray *found =
      offset > 0 && offset < source->size ? qd_ifd_read (source, offset, G_MAXSIZE, NULL) : NULL;

  return found != NULL ? found : qd_tags_new ();
}

gboolean
qd_exif_holds (const QdTag *tag)
{
  return (tag->type == QD_TAG_ASCII && tag->id < QD_TAG_PIXEL_SCALE)
         || (tag->id >= TAG_FIRST_OF_WINDOWS && tag->id <= TAG_LAST_OF_WINDOWS);
}

static void
read_resolution (const GArray *tags, QdImageMetadata *metadata)
{
  const double unit = qd_tags_get_number (tags, QD_TAG_RESOLUTION_UNIT, 2) - 1;

  metadata->unit = QD_CLAMP (unit, QD_RESOLUTION_NONE, QD_RESOLUTION_CENTIMETRE);
  for (int axis = 0; axis < 2; axis++)
    {
      const double value = qd_tags_get_number (tags, QD_TAG_X_RESOLUTION + axis, 0);

      metadata->resolution[axis] = isfinite (value) && value > 0 ? value : 0;
    }
}

void
qd_exif_read_directory (const QdFileView *source, const GArray *first, QdImageMetadata *metadata)
{
  const double orientation = qd_tags_get_number (first, QD_TAG_ORIENTATION, 1);

  metadata->orientation = orientation >= 1 && orientation <= 8 ? orientation : 1;
  if (metadata->resolution[0] == 0)
    read_resolution (first, metadata);

  g_array_unref (metadata->exif_tags);
  g_array_unref (metadata->gps_tags);
  metadata->exif_tags = read_subdirectory (source, first, QD_TAG_EXIF);
  metadata->gps_tags = read_subdirectory (source, first, QD_TAG_GPS);

  /* These hold offsets, which are right only in the block where they were. */
  qd_tags_remove (metadata->exif_tags, TAG_MAKER_NOTE);
  qd_tags_remove (metadata->exif_tags, TAG_INTEROPERABILITY);
}

static GBytes *
drop_thumbnail (const QdFileView *source, guint64 first, guint64 second)
{
  guint8 *copy = g_memdup2 (source->data, source->size);
  g_autoptr (GArray) tags = qd_ifd_read (source, second, 8, NULL);
  const double start = qd_tags_get_number (tags, TAG_THUMBNAIL, 0),
               length = qd_tags_get_number (tags, TAG_THUMBNAIL_BYTES, 0);

  if (second != 0)
    memset (copy + first + 2 + ENTRY_BYTES * qd_file_view_get_uint (source, first, 2), 0, 4);
  if (start > first && length > 0 && start + length <= source->size)
    memset (copy + (gsize) start, 0, length);
  return g_bytes_new_take (copy, source->size);
}

void
qd_exif_read (const guint8 *data, gsize size, QdImageMetadata *metadata)
{
  QdFileView source = { data, .size = size };
  const guint64 first = qd_ifd_read_header (&source);
  guint64 second = 0;
  g_autoptr (GArray) tags = qd_ifd_read (&source, first, G_MAXSIZE, &second);

  if (tags == NULL || source.is_bigtiff || metadata->exif != NULL)
    return;

  metadata->exif = drop_thumbnail (&source, first, second);
  qd_exif_read_directory (&source, tags, metadata);
  for (guint i = 0; i < tags->len; i++)
    {
      const QdTag *tag = &g_array_index (tags, QdTag, i);

      if (qd_exif_holds (tag) && qd_tags_find (metadata->tags, tag->id) == NULL)
        qd_tags_add_copy (metadata->tags, tag);
    }
}

static void
add_directory (GArray *first, guint32 id, const GArray *tags, GByteArray *block)
{
  if (tags->len > 0)
    qd_tags_add (first, id, QD_TAG_LONG,
                 &(guint32){ qd_ifd_write (tags, &(QdFileView){ 0 }, 0, block) }, 4);
}

GBytes *
qd_exif_write (const QdImageMetadata *metadata)
{
  g_autoptr (GArray) first = qd_tags_new ();
  g_autoptr (GByteArray) block = g_byte_array_new ();
  guint32 offset;

  if (metadata->exif != NULL)
    return g_bytes_ref (metadata->exif);

  g_byte_array_append (block, (const guint8 *) "II*\0\0\0\0", 8);
  for (guint i = 0; i < metadata->tags->len; i++)
    if (qd_exif_holds (&g_array_index (metadata->tags, QdTag, i)))
      qd_tags_add_copy (first, &g_array_index (metadata->tags, QdTag, i));
  if (metadata->orientation != 1)
    qd_tags_add (first, QD_TAG_ORIENTATION, QD_TAG_SHORT, &(guint16){ metadata->orientation }, 2);
  add_directory (first, QD_TAG_EXIF, metadata->exif_tags, block);
  add_directory (first, QD_TAG_GPS, metadata->gps_tags, block);
  if (first->len == 0)
    return NULL;

  offset = qd_ifd_write (first, &(QdFileView){ 0 }, 0, block);
  memcpy (block->data + 4, &offset, sizeof offset);
  return g_byte_array_free_to_bytes (g_steal_pointer (&block));
}

/* Exchanges all of two entries but their tags. */
static void
swap_entries (guint8 *block, const GArray *tags, guint32 id)
{
  const QdTag *a = qd_tags_find (tags, id), *b = qd_tags_find (tags, id + 1);

  for (int i = 2; a != NULL && b != NULL && i < ENTRY_BYTES; i++)
    {
      const guint8 byte = block[a->position + i];

      block[a->position + i] = block[b->position + i];
      block[b->position + i] = byte;
    }
}

static GBytes *
set_block_upright (GBytes *stored, gboolean is_transposed)
{
  gsize size;
  guint8 *block = g_bytes_unref_to_data (stored, &size);
  QdFileView source = { block, .size = size };
  g_autoptr (GArray) first = qd_ifd_read (&source, qd_ifd_read_header (&source), 8, NULL);
  g_autoptr (GArray) camera = read_subdirectory (&source, first, QD_TAG_EXIF);
  const QdTag *orientation = qd_tags_find (first, QD_TAG_ORIENTATION);

  /* One short, of 1. */
  if (orientation != NULL && !source.is_bigtiff)
    memcpy (block + orientation->position + 2,
            source.is_big_endian ? "\0\3\0\0\0\1\0\1\0" : "\3\0\1\0\0\0\1\0\0", ENTRY_BYTES - 2);
  if (is_transposed)
    {
      swap_entries (block, first, QD_TAG_X_RESOLUTION);
      swap_entries (block, camera, TAG_WIDTH);
    }
  return g_bytes_new_take (block, size);
}

/* The digit stands after `="` in an attribute, and after `>` in an element. */
static void
set_xmp_upright (GArray *tags)
{
  for (guint i = 0; tags != NULL && i < tags->len; i++)
    {
      QdTag *tag = &g_array_index (tags, QdTag, i);
      gsize size;
      const char *text = g_bytes_get_data (tag->value, &size);
      const char *name =
          size > 0 ? memmem (text, size, XMP_ORIENTATION, strlen (XMP_ORIENTATION)) : NULL;
      gsize at = name != NULL ? name - text + strlen (XMP_ORIENTATION) : size;

      at += at < size && text[at] == '=' ? 2 : 1;
      if (at < size && g_ascii_isdigit (text[at]))
        {
          char *copy = g_bytes_unref_to_data (tag->value, &size);

          copy[at] = '1';
          tag->value = g_bytes_new_take (copy, size);
        }
    }
}

void
qd_exif_set_upright (QdImageMetadata *metadata)
{
  const gboolean is_transposed = metadata->orientation >= 5;

  metadata->orientation = 1;
  if (metadata->exif != NULL)
    metadata->exif = set_block_upright (metadata->exif, is_transposed);
  set_xmp_upright (metadata->tags);
  set_xmp_upright (metadata->png_chunks);
  set_xmp_upright (metadata->jpeg_markers);
  if (!is_transposed)
    return;

  memcpy (metadata->resolution, (double[]){ metadata->resolution[1], metadata->resolution[0] },
          sizeof metadata->resolution);
  for (guint i = 0; i < metadata->exif_tags->len; i++)
    {
      guint32 *id = &g_array_index (metadata->exif_tags, QdTag, i).id;

      *id = *id == TAG_WIDTH ? TAG_HEIGHT : *id == TAG_HEIGHT ? TAG_WIDTH : *id;
    }
}
