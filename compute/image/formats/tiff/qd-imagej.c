#include "qd-imagej.h"

#define STRAIGHT_LINE 0

gboolean
qd_imagej_sniff (const char *description)
{
  return description != NULL
         && (g_str_has_prefix (description, "ImageJ=")
             || g_str_has_prefix (description, "SCIFIO="));
}

static double
get_number (const char *description, const char *name, double otherwise)
{
  g_autofree char *start = g_strconcat ("\n", name, "=", NULL);
  const char *line = strstr (description, start);

  return line != NULL ? g_ascii_strtod (line + strlen (start), NULL) : otherwise;
}

double
qd_imagej_read_axes (const char *description, QdStack *stack)
{
  const double frames = get_number (description, "frames", 1),
               slices = get_number (description, "slices", 1),
               channels = get_number (description, "channels", 1);

  if (MIN (frames, MIN (slices, channels)) >= 1
      && floor (frames) * floor (slices) * floor (channels) == stack->n_planes)
    {
      qd_stack_add_axis (stack, 'T', frames);
      qd_stack_add_axis (stack, 'Z', slices);
      qd_stack_add_axis (stack, 'C', channels);
    }
  return get_number (description, "images", 0);
}

void
qd_imagej_forget_planes (QdImageMetadata *metadata)
{
  qd_tags_replace_text (metadata->tags, QD_TAG_DESCRIPTION,
                        "\n(images|channels|slices|frames|hyperstack|mode)=[^\n]*", "");
  qd_tags_remove (metadata->tags, QD_TAG_IMAGEJ_SIZES);
  qd_tags_remove (metadata->tags, QD_TAG_IMAGEJ_DATA);
}

/* The data starts with a header: four letters, and then for each kind of block four more and how
 * many there are. The other tag has the size of the header and of each block. The channels' display
 * ranges are of the kind "rang". */
static void
drop_display_ranges (QdImageMetadata *metadata)
{
  const QdTag *sizes = qd_tags_find (metadata->tags, QD_TAG_IMAGEJ_SIZES),
              *data = qd_tags_find (metadata->tags, QD_TAG_IMAGEJ_DATA);
  QdFileView source = { .is_big_endian = metadata->is_big_endian };
  g_autoptr (GArray) kept_sizes = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autoptr (GByteArray) header = g_byte_array_new ();
  g_autoptr (GByteArray) blocks = g_byte_array_new ();
  gsize header_size, at, block = 1;

  if (sizes == NULL || data == NULL || sizes->type != QD_TAG_LONG)
    return;
  source.data = g_bytes_get_data (data->value, NULL);
  source.size = g_bytes_get_size (data->value);
  at = header_size = qd_tag_get_number (sizes, 0, 0);
  if (header_size < 4 || header_size > source.size)
    return;

  g_byte_array_append (header, source.data, 4);
  for (gsize kind = 4; kind + 8 <= header_size; kind += 8)
    {
      const gboolean keeps =
          qd_file_view_get_uint (&source, kind, 4) != ('r' << 24 | 'a' << 16 | 'n' << 8 | 'g');

      g_byte_array_append (header, source.data + kind, keeps ? 8 : 0);
      for (guint64 left = qd_file_view_get_uint (&source, kind + 4, 4); left > 0; left--)
        {
          const guint32 size = qd_tag_get_number (sizes, block++, G_MAXUINT32);

          if (size > source.size - at)
            return;
          g_array_append_vals (kept_sizes, &size, keeps);
          g_byte_array_append (blocks, source.data + at, keeps ? size : 0);
          at += size;
        }
    }

  g_array_prepend_val (kept_sizes, header->len);
  g_byte_array_append (header, blocks->data, blocks->len);
  qd_tags_remove (metadata->tags, QD_TAG_IMAGEJ_SIZES);
  qd_tags_remove (metadata->tags, QD_TAG_IMAGEJ_DATA);
  if (kept_sizes->len == 1)
    return;
  qd_tags_add (metadata->tags, QD_TAG_IMAGEJ_SIZES, QD_TAG_LONG, kept_sizes->data,
               kept_sizes->len * sizeof (guint32));
  qd_tags_add (metadata->tags, QD_TAG_IMAGEJ_DATA, QD_TAG_BYTE, header->data, header->len);
}

void
qd_imagej_limit_calibration (QdImageMetadata *metadata)
{
  g_autofree char *description = qd_tags_dup_text (metadata->tags, QD_TAG_DESCRIPTION);

  if (!qd_imagej_sniff (description))
    return;

  qd_tags_replace_text (metadata->tags, QD_TAG_DESCRIPTION, "\n(min|max)=[^\n]*", "");
  drop_display_ranges (metadata);
  /* A difference keeps the slope of a straight line, and nothing of a curve. */
  if (metadata->calibration == QD_CALIBRATION_SCALE
      && get_number (description, "cf", STRAIGHT_LINE) == STRAIGHT_LINE)
    qd_tags_replace_text (metadata->tags, QD_TAG_DESCRIPTION, "\nc0=[^\n]*", "\nc0=0.0");
  else
    qd_tags_replace_text (metadata->tags, QD_TAG_DESCRIPTION, "\n(cf|c[0-9]|vunit|zeroclip)=[^\n]*",
                          "");
}
