#include "qd-ifd.h"

#define BIGTIFF_VERSION 43

/* A rational is two numbers. */
static gsize
get_number_size (guint type)
{
  return type == QD_TAG_RATIONAL || type == QD_TAG_SIGNED_RATIONAL ? 4
                                                                   : qd_tag_type_get_size (type);
}

guint64
qd_ifd_read_header (QdFileView *file)
{
  file->is_big_endian = qd_file_view_get_uint (file, 0, 1) == 'M';
  file->is_bigtiff = qd_file_view_get_uint (file, 2, 2) == BIGTIFF_VERSION;
  return file->is_bigtiff ? qd_file_view_get_uint (file, 8, 8) : qd_file_view_get_uint (file, 4, 4);
}

GArray *
qd_ifd_read (const QdFileView *file, guint64 offset, gsize max_bytes, guint64 *next)
{
  const int word = file->is_bigtiff ? 8 : 4, head = file->is_bigtiff ? 8 : 2;
  const gsize entry_size = 4 + 2 * word;
  const guint64 n = qd_file_view_get_uint (file, offset, head);
  g_autofree guint8 *entries = n <= G_MAXUINT16 ? g_malloc (n * entry_size) : NULL;
  const QdFileView table = { entries, .size = n * entry_size,
                             .is_big_endian = file->is_big_endian };
  guint64 room = file->size; /* values that overlap cannot take more memory than the file */
  GArray *tags;

  if (offset == 0 || entries == NULL
      || qd_file_view_read (file, offset + head, entries, table.size) < table.size)
    return NULL;

  tags = qd_tags_new ();
  for (gsize entry = 0; entry < table.size; entry += entry_size)
    {
      QdTag tag = { qd_file_view_get_uint (&table, entry, 2),
                    qd_file_view_get_uint (&table, entry + 2, 2),
                    .position = offset + head + entry };
      const guint64 count = qd_file_view_get_uint (&table, entry + 4, word);
      const guint64 size = MIN (count, G_MAXUINT32) * qd_tag_type_get_size (tag.type);
      g_autofree guint8 *value = size <= MIN (max_bytes, room) ? g_try_malloc (size) : NULL;

      if (value == NULL)
        continue;
      if (size <= (gsize) word)
        memcpy (value, entries + entry + 4 + word, size);
      else if (qd_file_view_read (file, qd_file_view_get_uint (&table, entry + 4 + word, word),
                                  value, size)
               < size)
        continue;

      /* Photoshop declares IPTC's bytes as longs, whatever the byte order. */
      if (tag.id == QD_TAG_IPTC)
        tag.type = QD_TAG_UNDEFINED;
      room -= size;
      if (file->is_big_endian)
        qd_swap_bytes (value, size, get_number_size (tag.type));
      tag.value = g_bytes_new_take (g_steal_pointer (&value), size);
      g_array_append_val (tags, tag);
    }
  if (next != NULL)
    *next = qd_file_view_get_uint (file, offset + head + table.size, word);
  return tags;
}

static void
append_numbers (GByteArray *bytes,
                const QdFileView *layout,
                gconstpointer numbers,
                gsize size,
                gsize width)
{
  g_byte_array_append (bytes, numbers, size);
  if (layout->is_big_endian)
    qd_swap_bytes (bytes->data + bytes->len - size, size, width);
}

static void
append_number (GByteArray *bytes, const QdFileView *layout, guint64 number, gsize size)
{
  append_numbers (bytes, layout, &number, size, size);
}

static int
compare_ids (gconstpointer a, gconstpointer b)
{
  return (int) ((const QdTag *) a)->id - (int) ((const QdTag *) b)->id;
}

guint64
qd_ifd_write (const GArray *tags, const QdFileView *layout, guint64 base, GByteArray *bytes)
{
  const gsize word = layout->is_bigtiff ? 8 : 4;
  g_autoptr (GArray) sorted = qd_tags_copy (tags);
  g_autoptr (GByteArray) directory = g_byte_array_new ();

  g_array_sort (sorted, compare_ids);
  append_number (directory, layout, sorted->len, layout->is_bigtiff ? 8 : 2);
  for (guint i = 0; i < sorted->len; i++)
    {
      const QdTag *tag = &g_array_index (sorted, QdTag, i);
      gsize size;
      gconstpointer value = g_bytes_get_data (tag->value, &size);

      append_number (directory, layout, tag->id, 2);
      append_number (directory, layout, tag->type, 2);
      append_number (directory, layout, qd_tag_count (tag), word);
      if (size > word)
        append_number (directory, layout, base + bytes->len, word);
      append_numbers (size > word ? bytes : directory, layout, value, size,
                      get_number_size (tag->type));
      append_number (size > word ? bytes : directory, layout, 0,
                     size > word ? size % 2 : word - size);
    }
  append_number (directory, layout, 0, word);

  g_byte_array_append (bytes, directory->data, directory->len);
  return base + bytes->len - directory->len;
}
