/* What a file says about a plane's samples, and a saved copy should say too. Immutable once the
 * image has been handed on. */

#pragma once

#include "qd-data-type.h"
#include "qd-tags.h"

#define QD_CENTIMETRES_PER_INCH 2.54
#define QD_JPEG_COEFFICIENTS 64

/* In the order of JFIF's and TIFF's codes. */
typedef enum
{
  QD_RESOLUTION_NONE, /* only the ratio means something, unless ImageJ's description names a unit */
  QD_RESOLUTION_INCH,
  QD_RESOLUTION_CENTIMETRE,
} QdResolutionUnit;

/* How much is still valid of the file's calibration, its rule from samples to measurements. The
 * writer takes the rest out of the tags. */
typedef enum
{
  QD_CALIBRATION_WHOLE,
  QD_CALIBRATION_SCALE, /* a difference of samples has no offset */
  QD_CALIBRATION_NONE,
} QdCalibration;

typedef struct
{
  guint16 rgba[4];
} QdPaletteEntry;

/* In 8 bits. A filter can give an index past the palette's end, which is opaque black. */
static inline guint8
qd_palette_look_up (const GArray *palette, guint index, int channel)
{
  if (index >= palette->len)
    return channel == 3 ? G_MAXUINT8 : 0;
  return g_array_index (palette, QdPaletteEntry, index).rgba[channel] >> 8;
}

typedef struct
{
  /* What the samples mean. */
  QdExact no_data;         /* what stands for a missing sample; NaN where nothing else does */
  GArray *palette;         /* QdPaletteEntry: the colours in which the values are shown; or NULL */
  gboolean may_be_classes; /* the palette's values may be class codes, and the user has not said */
  gboolean is_white_zero;
  QdCalibration calibration;
  int orientation;      /* EXIF's code for the rotation or flip that is still to be applied */
  GBytes *profile;      /* ICC, or NULL */
  double resolution[2]; /* pixels to the unit, across and down; 0 when unknown */
  QdResolutionUnit unit;

  /* What a copy in any format keeps. */
  GArray *tags, *exif_tags, *gps_tags; /* as a TIFF has them */
  GPtrArray *comments;                 /* names and texts in turn, in UTF-8; copies share it */
  GBytes *exif;                        /* the block as a JPEG or PNG stored it, or NULL */
  char *processing;                    /* a note on how missing pixels were filtered, or NULL */

  /* What a copy in the file's own format keeps. */
  GArray *png_chunks;   /* NULL unless it was a PNG */
  GArray *png_palette;  /* the table that its colours came from, or NULL */
  GArray *jpeg_markers; /* NULL unless it was a JPEG */
  struct
  {
    int across, down;                    /* its sampling factors; 0 when unknown */
    guint16 steps[QD_JPEG_COEFFICIENTS]; /* of quantisation */
  } jpeg_components[3];
  gboolean is_premultiplied, is_planar, is_big_endian;
  int packed_bits; /* 1, 2 or 4 if such samples were scaled to 0–255; otherwise 0 */
} QdImageMetadata;

QdImageMetadata *qd_image_metadata_new (void);
QdImageMetadata *qd_image_metadata_copy (const QdImageMetadata *metadata);
void qd_image_metadata_unref (QdImageMetadata *metadata);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdImageMetadata, qd_image_metadata_unref)

/* Whether they include GeoTIFF's, or a satellite's RPCs. */
gboolean qd_tags_are_georeferenced (const GArray *tags);

/* Sets the value and GDAL's tag for it. NaN removes both. */
void qd_image_metadata_set_no_data (QdImageMetadata *metadata, QdExact value);

/* Parses GDAL's no-data @text, and rounds it as a sample of @type would be. */
QdExact qd_no_data_parse (const char *text, QdDataType type);

/* @name is a PNG keyword. The text becomes the tag of the same meaning, or else a comment. */
void qd_image_metadata_add_text (QdImageMetadata *metadata, const char *name, const char *text);

/* PNG's keyword for a tag, or NULL. */
const char *qd_tag_get_keyword (guint32 id);
