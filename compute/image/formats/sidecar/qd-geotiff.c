#include "qd-geotiff.h"

#include "qd-text.h"

/* GeoTIFF 1.1, annex E. */
#define KEY_MODEL 1024
#define KEY_RASTER 1025
#define KEY_GEOGRAPHIC 2048
#define KEY_PROJECTED 3072
#define MODEL_GEOGRAPHIC 2
#define RASTER_POINTS 2
#define USER_DEFINED 32767

/* After a header, a key is four numbers: its name, where its value is, a count and the value. */
static double
get_key (const QdImageMetadata *metadata, int name)
{
  const QdTag *keys = qd_tags_find (metadata->tags, QD_TAG_GEO_KEYS);

  for (gsize i = 4; i + 3 < qd_tag_count (keys); i += 4)
    if (qd_tag_get_number (keys, i, 0) == name && qd_tag_get_number (keys, i + 1, 1) == 0)
      return qd_tag_get_number (keys, i + 3, 0);
  return 0;
}

/* For x and for y: the step across, the step down, and the value at the raster's origin. */
static void
read_transformation (const GArray *tags, double rows[2][3])
{
  const QdTag *matrix = qd_tags_find (tags, QD_TAG_TRANSFORMATION),
              *scale = qd_tags_find (tags, QD_TAG_PIXEL_SCALE),
              *tie = qd_tags_find (tags, QD_TAG_TIE_POINTS);

  for (int axis = 0; axis < 2; axis++)
    {
      const double step = (axis == 0 ? 1 : -1) * qd_tag_get_number (scale, axis, NAN);

      for (int i = 0; i < 3; i++)
        rows[axis][i] = qd_tag_get_number (matrix, 4 * axis + (i < 2 ? i : 3), 0);
      if (matrix != NULL)
        continue;
      rows[axis][axis] = step;
      rows[axis][2] =
          qd_tag_get_number (tie, 3 + axis, NAN) - step * qd_tag_get_number (tie, axis, NAN);
    }
}

/* A world file gives the centre of the first pixel. */
char *
qd_geotiff_format_world_file (const QdImageMetadata *metadata)
{
  const double to_centre = get_key (metadata, KEY_RASTER) == RASTER_POINTS ? 0 : 0.5;
  g_autoptr (GString) text = g_string_new (NULL);
  double rows[2][3];

  read_transformation (metadata->tags, rows);
  for (int i = 0; i < 6; i++)
    {
      const double *row = rows[i % 2];
      const double number = row[i / 2] + (i >= 4 ? to_centre * (row[0] + row[1]) : 0);

      if (!isfinite (number))
        return NULL;
      qd_text_append_double (text, number);
      g_string_append_c (text, '\n');
    }
  return g_string_free (g_steal_pointer (&text), FALSE);
}

int
qd_geotiff_get_epsg_code (const QdImageMetadata *metadata)
{
  const double code = get_key (
      metadata, get_key (metadata, KEY_MODEL) == MODEL_GEOGRAPHIC ? KEY_GEOGRAPHIC : KEY_PROJECTED);

  return code > 0 && code < USER_DEFINED ? code : 0;
}

char *
qd_geotiff_format_auxiliary (const QdImageMetadata *metadata)
{
  g_autofree char *items = qd_tags_dup_text (metadata->tags, QD_TAG_GDAL_METADATA);
  g_autoptr (GRegex) regex =
      g_regex_new ("sample=\"([0-3])\" role=\"(scale|offset)\">([^<]*)<", G_REGEX_RAW, 0, NULL);
  g_autoptr (GString) text = g_string_new (NULL);
  const int code = qd_geotiff_get_epsg_code (metadata);

  if (code > 0)
    g_string_append_printf (text, "  <SRS>EPSG:%d</SRS>\n", code);
  for (int band = 0; items != NULL && band < 4; band++)
    {
      g_autoptr (GString) elements = g_string_new (NULL);
      g_autoptr (GMatchInfo) match = NULL;

      for (g_regex_match (regex, items, 0, &match); g_match_info_matches (match);
           g_match_info_next (match, NULL))
        {
          g_autofree char *sample = g_match_info_fetch (match, 1);
          g_autofree char *element =
              g_match_info_expand_references (match, "<\\u\\2>\\3</\\u\\2>", NULL);

          g_string_append (elements, *sample == '0' + band ? element : "");
        }
      if (elements->len > 0)
        g_string_append_printf (text, "  <PAMRasterBand band=\"%d\">%s</PAMRasterBand>\n", band + 1,
                                elements->str);
    }
  return text->len > 0 ? g_strconcat ("<PAMDataset>\n", text->str, "</PAMDataset>\n", NULL) : NULL;
}
