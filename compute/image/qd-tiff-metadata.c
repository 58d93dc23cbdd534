#include "qd-tiff-private.h"

#define TAG_GDAL_METADATA 42112
#define TAG_GDAL_NO_DATA 42113

#define FIELD(tag, type, name)                                                                     \
  {                                                                                                \
    tag, TIFF_VARIABLE2, TIFF_VARIABLE2, type, FIELD_CUSTOM, TRUE, TRUE, name                      \
  }

static const TIFFFieldInfo geo_fields[] = {
  FIELD (33550, TIFF_DOUBLE, "ModelPixelScale"),
  FIELD (33922, TIFF_DOUBLE, "ModelTiepoint"),
  FIELD (34264, TIFF_DOUBLE, "ModelTransformation"),
  FIELD (34735, TIFF_SHORT, "GeoKeyDirectory"),
  FIELD (34736, TIFF_DOUBLE, "GeoDoubleParams"),
  FIELD (34737, TIFF_ASCII, "GeoAsciiParams"),
  FIELD (TAG_GDAL_METADATA, TIFF_ASCII, "GDALMetadata"),
  FIELD (TAG_GDAL_NO_DATA, TIFF_ASCII, "GDALNoData"),
  FIELD (50844, TIFF_DOUBLE, "RPCCoefficients"),
};

/* How libtiff passes a field's length depends on who registered the field, and GDAL may have. */
static gconstpointer
get_field (TIFF *tiff, guint32 tag, TIFFDataType type, gsize *size)
{
  const TIFFField *field = TIFFFindField (tiff, tag, type);
  guint32 count = 0;
  guint16 short_count = 0;
  gconstpointer value = NULL;

  if (field == NULL)
    return NULL;

  if (!TIFFFieldPassCount (field))
    {
      if (TIFFFieldDataType (field) == TIFF_ASCII && TIFFGetField (tiff, tag, &value))
        count = strlen (value) + 1;
    }
  else if (TIFFFieldReadCount (field) == TIFF_VARIABLE2)
    TIFFGetField (tiff, tag, &count, &value);
  else
    TIFFGetField (tiff, tag, &short_count, &value);

  *size = (gsize) (count + short_count) * TIFFDataWidth (TIFFFieldDataType (field));
  return *size > 0 ? value : NULL;
}

gboolean
qd_tiff_is_geo (TIFF *tiff)
{
  gsize size;

  for (guint i = 0; i < G_N_ELEMENTS (geo_fields); i++)
    if (get_field (tiff, geo_fields[i].field_tag, geo_fields[i].field_type, &size) != NULL)
      return TRUE;
  return FALSE;
}

gboolean
qd_tiff_get_no_data (TIFF *tiff, double *value)
{
  gsize size;
  const char *field = get_field (tiff, TAG_GDAL_NO_DATA, TIFF_ASCII, &size);
  g_autofree char *text = field != NULL ? g_strndup (field, size) : NULL;
  char *end;

  if (text == NULL)
    return FALSE;
  *value = (float) g_ascii_strtod (text, &end);
  return end != text;
}

static char *
drop_matches (const char *text, const char *pattern)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_RAW, 0, NULL);

  return g_regex_replace_literal (regex, text, -1, 0, "", 0, NULL);
}

static void
read_geo_fields (TIFF *tiff, GArray *tags)
{
  guint16 photometric = PHOTOMETRIC_MINISBLACK;

  TIFFGetField (tiff, TIFFTAG_PHOTOMETRIC, &photometric);
  for (const TIFFFieldInfo *info = geo_fields; info < geo_fields + G_N_ELEMENTS (geo_fields);
       info++)
    {
      g_autofree char *text = NULL;
      gsize size;
      gconstpointer value = get_field (tiff, info->field_tag, info->field_type, &size);

      /* A palette's no-data value is an index, and means nothing among the colours. */
      if (info->field_tag == TAG_GDAL_NO_DATA && photometric == PHOTOMETRIC_PALETTE)
        continue;
      if (value != NULL && info->field_type == TIFF_ASCII)
        {
          g_autofree char *ended = g_strndup (value, size);

          /* GDAL's scale, offset and units still hold after filtering, but its statistics do not.
           */
          value = text = info->field_tag == TAG_GDAL_METADATA
                             ? drop_matches (ended, "<Item name=\"STATISTICS_[^<]*</Item>")
                             : g_steal_pointer (&ended);
          size = strlen (text) + 1;
        }
      if (value != NULL)
        qd_image_tags_add (tags, info->field_tag, value, size);
    }
}

void
qd_tiff_read_metadata (TIFF *tiff, QdImageMetadata *metadata)
{
  guint16 unit = RESUNIT_INCH;
  guint32 size;
  const char *text;
  float x, y;

  if (TIFFGetField (tiff, TIFFTAG_ICCPROFILE, &size, &text))
    metadata->profile = g_bytes_new (text, size);

  if (TIFFGetField (tiff, TIFFTAG_XRESOLUTION, &x) && TIFFGetField (tiff, TIFFTAG_YRESOLUTION, &y))
    {
      TIFFGetField (tiff, TIFFTAG_RESOLUTIONUNIT, &unit);
      metadata->unit = CLAMP (unit, RESUNIT_NONE, RESUNIT_CENTIMETER) - RESUNIT_NONE;
      metadata->resolution[0] = x;
      metadata->resolution[1] = y;
    }

  /* ImageJ keeps the resolution's unit here. Other descriptions tell how the file was laid out. */
  if (TIFFGetField (tiff, TIFFTAG_IMAGEDESCRIPTION, &text) && g_str_has_prefix (text, "ImageJ="))
    metadata->description =
        drop_matches (text, "\n(images|channels|slices|frames|hyperstack|mode)=[^\n]*");

  read_geo_fields (tiff, metadata->geo_fields);
}

void
qd_tiff_write_metadata (TIFF *tiff, const QdImageMetadata *metadata)
{
  if (metadata->profile != NULL)
    TIFFSetField (tiff, TIFFTAG_ICCPROFILE, (guint32) g_bytes_get_size (metadata->profile),
                  g_bytes_get_data (metadata->profile, NULL));
  if (metadata->description != NULL)
    TIFFSetField (tiff, TIFFTAG_IMAGEDESCRIPTION, metadata->description);
  if (metadata->resolution[0] > 0 && metadata->resolution[1] > 0)
    {
      TIFFSetField (tiff, TIFFTAG_XRESOLUTION, metadata->resolution[0]);
      TIFFSetField (tiff, TIFFTAG_YRESOLUTION, metadata->resolution[1]);
      TIFFSetField (tiff, TIFFTAG_RESOLUTIONUNIT, RESUNIT_NONE + metadata->unit);
    }

  TIFFMergeFieldInfo (tiff, geo_fields, G_N_ELEMENTS (geo_fields));
  for (guint i = 0; i < metadata->geo_fields->len; i++)
    {
      const QdImageTag *tag = &g_array_index (metadata->geo_fields, QdImageTag, i);
      const TIFFField *field = TIFFFieldWithTag (tiff, tag->id);
      gsize size;
      gconstpointer value = g_bytes_get_data (tag->value, &size);

      if (TIFFFieldPassCount (field))
        TIFFSetField (tiff, tag->id, (guint32) (size / TIFFDataWidth (TIFFFieldDataType (field))),
                      value);
      else
        TIFFSetField (tiff, tag->id, value);
    }
}
