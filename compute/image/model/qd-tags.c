#include "qd-tags.h"

#include <unistd.h>

#define BIGTIFF_VERSION 43

G_STATIC_ASSERT (G_BYTE_ORDER == G_LITTLE_ENDIAN);

/* By TIFF's type: bytes, and whether it is unsigned, signed, a float or a ratio of two numbers. */
static const struct
{
  guint8 size;
  char kind;
} types[] = {
  [1] = { 1, 'u' },  [2] = { 1, 'u' },  [3] = { 2, 'u' },  [4] = { 4, 'u' },
  [5] = { 8, 'r' },  [6] = { 1, 's' },  [7] = { 1, 'u' },  [8] = { 2, 's' },
  [9] = { 4, 's' },  [10] = { 8, 'r' }, [11] = { 4, 'f' }, [12] = { 8, 'f' },
  [13] = { 4, 'u' }, [16] = { 8, 'u' }, [17] = { 8, 's' }, [18] = { 8, 'u' },
};

static gsize
get_size (guint type)
{
  return type < G_N_ELEMENTS (types) ? types[type].size : 0;
}

static gsize
get_number_size (guint type)
{
  return types[type].kind == 'r' ? 4 : types[type].size;
}

static void
tag_clear (gpointer tag)
{
  g_bytes_unref (((QdTag *) tag)->value);
}

GArray *
qd_tags_new (void)
{
  GArray *tags = g_array_new (FALSE, FALSE, sizeof (QdTag));

  g_array_set_clear_func (tags, tag_clear);
  return tags;
}

GArray *
qd_tags_copy (const GArray *tags)
{
  GArray *copy = qd_tags_new ();

  for (guint i = 0; i < tags->len; i++)
    qd_tags_add_copy (copy, &g_array_index (tags, QdTag, i));
  return copy;
}

void
qd_tags_add (GArray *tags, guint32 id, guint16 type, gconstpointer value, gsize size)
{
  const QdTag tag = { id, type, g_bytes_new (value, size) };

  g_array_append_val (tags, tag);
}

void
qd_tags_add_copy (GArray *tags, const QdTag *tag)
{
  g_bytes_ref (tag->value);
  g_array_append_vals (tags, tag, 1);
}

void
qd_tags_remove (GArray *tags, guint32 id)
{
  for (guint i = tags->len; i-- > 0;)
    if (g_array_index (tags, QdTag, i).id == id)
      g_array_remove_index (tags, i);
}

void
qd_tags_set_text (GArray *tags, guint32 id, const char *text)
{
  qd_tags_remove (tags, id);
  if (text != NULL)
    qd_tags_add (tags, id, QD_TAG_ASCII, text, strlen (text) + 1);
}

const QdTag *
qd_tags_find (const GArray *tags, guint32 id)
{
  for (guint i = 0; tags != NULL && i < tags->len; i++)
    if (g_array_index (tags, QdTag, i).id == id)
      return &g_array_index (tags, QdTag, i);
  return NULL;
}

char *
qd_tags_dup_text (const GArray *tags, guint32 id)
{
  const QdTag *tag = qd_tags_find (tags, id);

  return tag != NULL
             ? g_strndup (g_bytes_get_data (tag->value, NULL), g_bytes_get_size (tag->value))
             : NULL;
}

gsize
qd_tag_count (const QdTag *tag)
{
  return tag != NULL ? g_bytes_get_size (tag->value) / MAX (get_size (tag->type), 1) : 0;
}

double
qd_tag_get_number (const QdTag *tag, gsize index, double otherwise)
{
  union
  {
    guint64 whole;
    guint32 ratio[2];
    gint32 signed_ratio[2];
    float single;
    double real;
  } number = { 0 };
  gsize size;

  if (index >= qd_tag_count (tag) || (size = get_size (tag->type)) == 0)
    return otherwise;

  memcpy (&number, (const guint8 *) g_bytes_get_data (tag->value, NULL) + index * size, size);
  switch (types[tag->type].kind)
    {
    case 'f':
      return size == 4 ? number.single : number.real;
    case 's':
      return (gint64) (number.whole << (64 - 8 * size)) >> (64 - 8 * size);
    case 'r':
      return number.ratio[1] == 0 ? otherwise
             : tag->type == QD_TAG_RATIONAL
                 ? (double) number.ratio[0] / number.ratio[1]
                 : (double) number.signed_ratio[0] / number.signed_ratio[1];
    default:
      return number.whole;
    }
}

void
qd_swap_bytes (gpointer data, gsize size, gsize width)
{
  guint8 *bytes = data;

  for (gsize start = 0; width > 1 && start + width <= size; start += width)
    for (gsize low = start, high = start + width - 1; low < high; low++, high--)
      {
        const guint8 byte = bytes[low];

        bytes[low] = bytes[high];
        bytes[high] = byte;
      }
}

gsize
qd_tag_source_read (const QdTagSource *source, guint64 offset, gpointer target, gsize size)
{
  gsize done = 0;

  if (offset >= source->size)
    return 0;
  size = MIN (size, source->size - offset);
  if (source->data != NULL)
    {
      memcpy (target, source->data + offset, size);
      return size;
    }

  while (done < size)
    {
      const gssize count =
          pread (source->descriptor, (guint8 *) target + done, size - done, offset + done);

      if (count <= 0)
        break;
      done += count;
    }
  return done;
}

static guint64
decode_number (const QdTagSource *source, const guint8 *bytes, int size)
{
  guint64 number = 0;

  for (int i = 0; i < size; i++)
    number = number << 8 | bytes[source->is_big_endian ? i : size - 1 - i];
  return number;
}

guint64
qd_tag_source_get_number (const QdTagSource *source, guint64 offset, int bytes)
{
  guint8 stored[8];

  return qd_tag_source_read (source, offset, stored, bytes) == (gsize) bytes
             ? decode_number (source, stored, bytes)
             : 0;
}

guint64
qd_tag_source_read_header (QdTagSource *source)
{
  source->is_big_endian = qd_tag_source_get_number (source, 0, 1) == 'M';
  source->is_bigtiff = qd_tag_source_get_number (source, 2, 2) == BIGTIFF_VERSION;
  return source->is_bigtiff ? qd_tag_source_get_number (source, 8, 8)
                            : qd_tag_source_get_number (source, 4, 4);
}

GArray *
qd_tags_read (const QdTagSource *source, guint64 offset, gsize max_bytes, guint64 *next)
{
  const int word = source->is_bigtiff ? 8 : 4, head = source->is_bigtiff ? 8 : 2;
  const gsize entry_size = 4 + 2 * word;
  const guint64 n = qd_tag_source_get_number (source, offset, head);
  g_autofree guint8 *entries = n <= G_MAXUINT16 ? g_malloc (n * entry_size) : NULL;
  guint64 room = source->size; /* values that overlap cannot take more memory than the file */
  GArray *tags;

  if (offset == 0 || entries == NULL
      || qd_tag_source_read (source, offset + head, entries, n * entry_size) < n * entry_size)
    return NULL;

  tags = qd_tags_new ();
  for (const guint8 *entry = entries; entry < entries + n * entry_size; entry += entry_size)
    {
      QdTag tag = { decode_number (source, entry, 2), decode_number (source, entry + 2, 2),
                    .position = offset + head + (entry - entries) };
      const guint64 count = decode_number (source, entry + 4, word);
      const guint64 size = MIN (count, G_MAXUINT32) * get_size (tag.type);
      g_autofree guint8 *value = size <= MIN (max_bytes, room) ? g_try_malloc (size) : NULL;

      if (value == NULL)
        continue;
      if (size <= (gsize) word)
        memcpy (value, entry + 4 + word, size);
      else if (qd_tag_source_read (source, decode_number (source, entry + 4 + word, word), value,
                                   size)
               < size)
        continue;

      /* Photoshop declares IPTC's bytes as longs, whatever the byte order. */
      if (tag.id == QD_TAG_IPTC)
        tag.type = QD_TAG_UNDEFINED;
      room -= size;
      if (source->is_big_endian)
        qd_swap_bytes (value, size, get_number_size (tag.type));
      tag.value = g_bytes_new_take (g_steal_pointer (&value), size);
      g_array_append_val (tags, tag);
    }
  if (next != NULL)
    *next = qd_tag_source_get_number (source, offset + head + n * entry_size, word);
  return tags;
}

static void
append_numbers (GByteArray *bytes,
                const QdTagSource *layout,
                gconstpointer numbers,
                gsize size,
                gsize width)
{
  g_byte_array_append (bytes, numbers, size);
  if (layout->is_big_endian)
    qd_swap_bytes (bytes->data + bytes->len - size, size, width);
}

static void
append_number (GByteArray *bytes, const QdTagSource *layout, guint64 number, gsize size)
{
  append_numbers (bytes, layout, &number, size, size);
}

static int
compare_ids (gconstpointer a, gconstpointer b)
{
  return (int) ((const QdTag *) a)->id - (int) ((const QdTag *) b)->id;
}

guint64
qd_tags_write (const GArray *tags, const QdTagSource *layout, guint64 base, GByteArray *bytes)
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
