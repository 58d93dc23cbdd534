#include "qd-tags.h"

/* The image formats rely on this throughout. */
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

gsize
qd_tag_type_get_size (guint type)
{
  return type < G_N_ELEMENTS (types) ? types[type].size : 0;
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

void
qd_tags_replace_text (GArray *tags, guint32 id, const char *pattern, const char *replacement)
{
  g_autofree char *text = qd_tags_dup_text (tags, id);
  g_autoptr (GRegex) regex =
      text != NULL ? g_regex_new (pattern, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL) : NULL;
  g_autofree char *replaced =
      text != NULL ? g_regex_replace (regex, text, -1, 0, replacement, 0, NULL) : NULL;

  if (replaced != NULL)
    qd_tags_set_text (tags, id, replaced);
}

gsize
qd_tag_count (const QdTag *tag)
{
  return tag != NULL ? g_bytes_get_size (tag->value) / MAX (qd_tag_type_get_size (tag->type), 1)
                     : 0;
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

  if (index >= qd_tag_count (tag) || (size = qd_tag_type_get_size (tag->type)) == 0)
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
