#include "qd-image-metadata.h"

static void
tag_clear (gpointer tag)
{
  g_bytes_unref (((QdImageTag *) tag)->value);
}

static GArray *
tags_new (void)
{
  GArray *tags = g_array_new (FALSE, FALSE, sizeof (QdImageTag));

  g_array_set_clear_func (tags, tag_clear);
  return tags;
}

QdImageMetadata *
qd_image_metadata_new (void)
{
  QdImageMetadata *metadata = g_atomic_rc_box_new0 (QdImageMetadata);

  metadata->no_data = NAN;
  metadata->png_colors = tags_new ();
  metadata->geo_fields = tags_new ();
  return metadata;
}

static void
metadata_clear (gpointer data)
{
  QdImageMetadata *metadata = data;

  g_clear_pointer (&metadata->profile, g_bytes_unref);
  g_free (metadata->description);
  g_array_unref (metadata->png_colors);
  g_array_unref (metadata->geo_fields);
}

void
qd_image_metadata_unref (QdImageMetadata *metadata)
{
  g_atomic_rc_box_release_full (metadata, metadata_clear);
}

void
qd_image_tags_add (GArray *tags, guint32 id, gconstpointer value, gsize size)
{
  const QdImageTag tag = { id, g_bytes_new (value, size) };

  g_array_append_val (tags, tag);
}
