/* Copies a TIFF directory's tags, except those that say how its samples were stored. */

#include "qd-exif.h"
#include "qd-ome.h"
#include "qd-tiff-private.h"

/* Of TIFF's own tags, which come before XMP's, these and all texts are copied. */
static const guint32 copied[] = { TIFFTAG_XPOSITION, TIFFTAG_YPOSITION, TIFFTAG_PAGENUMBER,
                                  TIFFTAG_WHITEPOINT, TIFFTAG_PRIMARYCHROMATICITIES };

/* These are written from the metadata's own fields, or describe the old samples. */
static const guint32 replaced[] = { QD_TAG_EXIF,        QD_TAG_GPS,
                                    TIFFTAG_ICCPROFILE, TIFFTAG_MATTEING,
                                    TIFFTAG_DATATYPE,   TIFFTAG_IMAGEDEPTH,
                                    TIFFTAG_TILEDEPTH,  TIFFTAG_LERC_PARAMETERS };

/* These hold offsets into the file, or Photoshop's unfiltered layers. */
static const struct
{
  guint32 first, last;
  const char *owner;
} file_specific[] = {
  { 33560, 33560, "Olympus" },
  { 33628, 33631, "MetaMorph" },
  { 34412, 34412, "Zeiss LSM" },
  { 37724, 37724, "Photoshop" },
};

static gboolean
is_among (guint32 id, const guint32 *ids, gsize n)
{
  while (n > 0 && ids[n - 1] != id)
    n--;
  return n > 0;
}

static gboolean
is_copied (const QdTag *tag, QdJob *job)
{
  for (guint i = 0; i < G_N_ELEMENTS (file_specific); i++)
    if (tag->id >= file_specific[i].first && tag->id <= file_specific[i].last)
      {
        qd_job_warn (job, _ ("The file’s %s block is valid only in that file, so a copy lacks it."),
                     file_specific[i].owner);
        return FALSE;
      }
  if (tag->id < QD_TAG_XMP)
    return tag->type == QD_TAG_ASCII || is_among (tag->id, copied, G_N_ELEMENTS (copied));
  return tag->type <= QD_TAG_DOUBLE && !is_among (tag->id, replaced, G_N_ELEMENTS (replaced));
}

void
qd_tiff_read_metadata (const QdFileView *source, const GArray *tags, QdPixels *pixels, QdJob *job)
{
  QdImageMetadata *metadata = pixels->metadata;
  const QdTag *profile = qd_tags_find (tags, TIFFTAG_ICCPROFILE),
              *table = qd_tags_find (tags, QD_TAG_COLOR_MAP);

  metadata->is_big_endian = source->is_big_endian;
  metadata->profile = profile != NULL ? g_bytes_ref (profile->value) : NULL;
  qd_exif_read_directory (source, tags, metadata);

  /* A second description cannot be written. */
  for (guint i = 0; i < tags->len; i++)
    if (is_copied (&g_array_index (tags, QdTag, i), job)
        && qd_tags_find (metadata->tags, g_array_index (tags, QdTag, i).id) == NULL)
      qd_tags_add_copy (metadata->tags, &g_array_index (tags, QdTag, i));

  if (table != NULL && table->type == QD_TAG_SHORT && metadata->palette == NULL
      && pixels->colors == 1)
    qd_tags_add_copy (metadata->tags, table);

  /* GDAL's scale, offset and units still hold after filtering, but its statistics do not. */
  qd_tags_replace_text (metadata->tags, QD_TAG_GDAL_METADATA,
                        "<Item name=\"STATISTICS_[^<]*</Item>", "");
}

static const TIFFField *
find_field (TIFF *tiff, const QdTag *tag)
{
  const gboolean is_ratio = tag->type == QD_TAG_RATIONAL || tag->type == QD_TAG_SIGNED_RATIONAL;
  const TIFFFieldInfo info = { tag->id,        TIFF_VARIABLE2,
                               TIFF_VARIABLE2, is_ratio ? TIFF_DOUBLE : (TIFFDataType) tag->type,
                               FIELD_CUSTOM,   TRUE,
                               TRUE,           "Carried" };

  if (TIFFFindField (tiff, tag->id, TIFF_ANY) == NULL)
    TIFFMergeFieldInfo (tiff, &info, 1);
  return TIFFFindField (tiff, tag->id, TIFF_ANY);
}

/* How libtiff takes a value depends on who registered its field, and GDAL may have. */
static void
set_tag (TIFF *tiff, const QdTag *tag)
{
  const TIFFField *field = find_field (tiff, tag);
  const TIFFDataType type = field != NULL ? TIFFFieldDataType (field) : TIFF_NOTYPE;
  const gsize count = qd_tag_count (tag);
  gsize size;
  const char *value = g_bytes_get_data (tag->value, &size);
  g_autofree char *text = type == TIFF_ASCII ? memcpy (g_malloc0 (size + 1), value, size) : NULL;
  g_autofree double *doubles = type == TIFF_DOUBLE ? g_new (double, count) : NULL;
  float floats[6];

  for (gsize i = 0; doubles != NULL && i < count; i++)
    doubles[i] = qd_tag_get_number (tag, i, 0);
  for (gsize i = 0; i < G_N_ELEMENTS (floats); i++)
    floats[i] = qd_tag_get_number (tag, i, 0);

  if (field == NULL)
    return;
  if (text != NULL && TIFFFieldPassCount (field))
    TIFFSetField (tiff, tag->id, (guint32) size + (value[size - 1] != 0), text);
  else if (text != NULL)
    TIFFSetField (tiff, tag->id, text);
  else if (TIFFFieldPassCount (field) && doubles != NULL)
    TIFFSetField (tiff, tag->id, (guint32) count, doubles);
  else if (TIFFFieldPassCount (field)
           && (TIFFDataWidth (type) == 1 || type == (TIFFDataType) tag->type)
           && TIFFFieldSetGetSize (field) == TIFFDataWidth (type))
    TIFFSetField (tiff, tag->id, (guint32) (size / TIFFDataWidth (type)), value);
  else if (tag->id == TIFFTAG_PAGENUMBER && tag->type == QD_TAG_SHORT)
    TIFFSetField (tiff, tag->id, (int) floats[0], (int) floats[1]);
  else if (tag->id == TIFFTAG_XPOSITION || tag->id == TIFFTAG_YPOSITION)
    TIFFSetField (tiff, tag->id, floats[0]);
  else if (tag->id == TIFFTAG_WHITEPOINT || tag->id == TIFFTAG_PRIMARYCHROMATICITIES)
    TIFFSetField (tiff, tag->id, floats);
}

static gboolean
write_directory (QdTiffFile *file, guint32 id, const GArray *tags)
{
  g_autoptr (GByteArray) bytes = g_byte_array_new ();
  const QdFileView layout = { .is_big_endian = TIFFIsBigEndian (file->tiff),
                              .is_bigtiff = TIFFIsBigTIFF (file->tiff) };

  if (tags->len == 0)
    return TRUE;
  if (!qd_tiff_file_write (file, file->view.size, "", file->view.size % 2))
    return FALSE;
  TIFFSetField (file->tiff, id, qd_ifd_write (tags, &layout, file->view.size, bytes));
  return qd_tiff_file_write (file, file->view.size, bytes->data, bytes->len);
}

/* Texts that TIFF has no tag for go where GDAL puts them. */
static void
add_comments (GArray *tags, const GPtrArray *comments)
{
  g_autoptr (GString) items = g_string_new ("<GDALMetadata>\n");

  for (guint i = 0; i < comments->len; i += 2)
    {
      const char *name = comments->pdata[i], *text = comments->pdata[i + 1];
      g_autofree char *item =
          g_markup_printf_escaped ("  <Item name=\"%s\">%s</Item>\n", name, text);

      g_string_append (items, item);
    }
  if (comments->len > 0)
    qd_tags_set_text (tags, QD_TAG_GDAL_METADATA,
                      g_string_append (items, "</GDALMetadata>\n")->str);
}

gboolean
qd_tiff_write_metadata (QdTiffFile *file, const QdPixels *pixels)
{
  TIFF *tiff = file->tiff;
  const QdImageMetadata *metadata = pixels->metadata;
  g_autoptr (GArray) tags = qd_tags_copy (metadata->tags);
  g_autofree char *description = qd_tags_dup_text (tags, QD_TAG_DESCRIPTION);
  g_autofree char *revised =
      qd_ome_sniff (description) ? qd_ome_revise (description, pixels) : NULL;

  if (metadata->profile != NULL)
    TIFFSetField (tiff, TIFFTAG_ICCPROFILE, (guint32) g_bytes_get_size (metadata->profile),
                  g_bytes_get_data (metadata->profile, NULL));
  if (metadata->resolution[0] > 0 && metadata->resolution[1] > 0)
    {
      TIFFSetField (tiff, TIFFTAG_XRESOLUTION, metadata->resolution[0]);
      TIFFSetField (tiff, TIFFTAG_YRESOLUTION, metadata->resolution[1]);
      TIFFSetField (tiff, TIFFTAG_RESOLUTIONUNIT, RESUNIT_NONE + metadata->unit);
    }
  if (metadata->orientation != 1)
    TIFFSetField (tiff, TIFFTAG_ORIENTATION, metadata->orientation);

  if (revised != NULL)
    qd_tags_set_text (tags, QD_TAG_DESCRIPTION, revised);
  if (metadata->processing != NULL)
    qd_tags_set_text (tags, QD_TAG_PROCESSING, metadata->processing);
  add_comments (tags, metadata->comments);
  for (guint i = 0; i < tags->len; i++)
    {
      QdTag tag = g_array_index (tags, QdTag, i);

      tag.id = tag.id == QD_TAG_COLOR_MAP ? QD_TAG_COLOR_MAP_STAND_IN : tag.id;
      set_tag (tiff, &tag);
    }

  return write_directory (file, QD_TAG_EXIF, metadata->exif_tags)
         && write_directory (file, QD_TAG_GPS, metadata->gps_tags);
}
