#include "qd-image-metadata.h"

static const struct
{
  guint32 id;
  const char *keyword;
} keywords[] = {
  { QD_TAG_PROCESSING, "Processing" },
  { 269, "Title" },
  { QD_TAG_DESCRIPTION, "Description" },
  { 272, "Source" },
  { 305, "Software" },
  { 306, "Creation Time" },
  { 315, "Author" },
  { QD_TAG_XMP, "XML:com.adobe.xmp" },
  { 33432, "Copyright" },
};

QdImageMetadata *
qd_image_metadata_new (void)
{
  QdImageMetadata *metadata = g_atomic_rc_box_new0 (QdImageMetadata);

  metadata->no_data = NAN;
  metadata->orientation = 1;
  metadata->tags = qd_tags_new ();
  metadata->exif_tags = qd_tags_new ();
  metadata->gps_tags = qd_tags_new ();
  metadata->comments = g_ptr_array_new_with_free_func (g_free);
  return metadata;
}

QdImageMetadata *
qd_image_metadata_copy (const QdImageMetadata *metadata)
{
  QdImageMetadata *copy = g_atomic_rc_box_dup (sizeof *metadata, (QdImageMetadata *) metadata);
  GArray **lists[] = { &copy->tags, &copy->exif_tags, &copy->gps_tags, &copy->png_chunks,
                       &copy->jpeg_markers };

  for (guint i = 0; i < G_N_ELEMENTS (lists); i++)
    if (*lists[i] != NULL)
      *lists[i] = qd_tags_copy (*lists[i]);
  if (copy->palette != NULL)
    g_array_ref (copy->palette);
  if (copy->png_palette != NULL)
    g_array_ref (copy->png_palette);
  if (copy->profile != NULL)
    g_bytes_ref (copy->profile);
  if (copy->exif != NULL)
    g_bytes_ref (copy->exif);
  g_ptr_array_ref (copy->comments);
  copy->processing = g_strdup (metadata->processing);
  return copy;
}

static void
metadata_clear (gpointer data)
{
  QdImageMetadata *metadata = data;
  GArray *arrays[] = { metadata->tags,       metadata->exif_tags,    metadata->gps_tags,
                       metadata->png_chunks, metadata->jpeg_markers, metadata->palette,
                       metadata->png_palette };

  for (guint i = 0; i < G_N_ELEMENTS (arrays); i++)
    g_clear_pointer (&arrays[i], g_array_unref);
  g_clear_pointer (&metadata->profile, g_bytes_unref);
  g_clear_pointer (&metadata->exif, g_bytes_unref);
  g_ptr_array_unref (metadata->comments);
  g_free (metadata->processing);
}

void
qd_image_metadata_unref (QdImageMetadata *metadata)
{
  g_atomic_rc_box_release_full (metadata, metadata_clear);
}

gboolean
qd_tags_are_georeferenced (const GArray *tags)
{
  return qd_tags_find (tags, QD_TAG_PIXEL_SCALE) || qd_tags_find (tags, QD_TAG_TIE_POINTS)
         || qd_tags_find (tags, QD_TAG_TRANSFORMATION) || qd_tags_find (tags, QD_TAG_GEO_KEYS)
         || qd_tags_find (tags, QD_TAG_RPC);
}

void
qd_image_metadata_set_no_data (QdImageMetadata *metadata, QdExact value)
{
  QD_PLAIN_LOCALE_SCOPE;
  g_autofree char *text = isnan (value) ? NULL : g_strdup_printf ("%.20Lg", value);

  metadata->no_data = value;
  qd_tags_set_text (metadata->tags, QD_TAG_GDAL_NO_DATA, text);
}

QdExact
qd_no_data_parse (const char *text, QdDataType type)
{
  QD_PLAIN_LOCALE_SCOPE;
  char *end;
  const QdExact value = strtold (text, &end);

  if (end == text)
    return NAN;
  /* The greatest float is often written with a few digits only. */
  if (type == QD_DATA_F32 && fabsl (fabsl (value) / G_MAXFLOAT - 1) < 1e-5)
    return copysignl (G_MAXFLOAT, value);
  return type == QD_DATA_F32 ? (float) value : type == QD_DATA_F64 ? strtod (text, NULL) : value;
}

void
qd_image_metadata_add_text (QdImageMetadata *metadata, const char *name, const char *text)
{
  for (guint i = 0; i < G_N_ELEMENTS (keywords); i++)
    if (g_str_equal (name, keywords[i].keyword) && *text != '\0'
        && qd_tags_find (metadata->tags, keywords[i].id) == NULL)
      {
        const gboolean is_xmp = keywords[i].id == QD_TAG_XMP;

        qd_tags_add (metadata->tags, keywords[i].id, is_xmp ? QD_TAG_BYTE : QD_TAG_ASCII, text,
                     strlen (text) + !is_xmp);
        return;
      }
  g_ptr_array_add (metadata->comments, g_strdup (name));
  g_ptr_array_add (metadata->comments, g_strdup (text));
}

const char *
qd_tag_get_keyword (guint32 id)
{
  for (guint i = 0; i < G_N_ELEMENTS (keywords); i++)
    if (keywords[i].id == id)
      return keywords[i].keyword;
  return NULL;
}
