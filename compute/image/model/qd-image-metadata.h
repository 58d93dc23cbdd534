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

/* How much still holds of the file's rule from samples to measurements. */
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

typedef struct
{
  /* What the samples mean. */
  QdExact no_data; /* what stands for a missing sample; NaN where nothing else does */
  GArray *palette; /* QdPaletteEntry: the colours in which the values are shown; or NULL */
  gboolean is_white_zero;
  QdCalibration calibration;
  int orientation;      /* EXIF's code, of a turn that has not been made */
  GBytes *profile;      /* ICC, or NULL */
  double resolution[2]; /* pixels to the unit, across and down; 0 when unknown */
  QdResolutionUnit unit;

  /* What any format can take over. */
  GArray *tags, *exif_tags, *gps_tags; /* as a TIFF has them */
  GArray *comments;                    /* a name and a text, each in UTF-8 and ended by a NUL */
  GBytes *exif;                        /* the block as a JPEG or PNG stored it, or NULL */
  char *processing;                    /* a convention that the filters followed, or NULL */

  /* What a copy in the file's own format takes over. */
  GArray *png_chunks;   /* NULL unless it was a PNG */
  GArray *png_palette;  /* the table that its colours came from, or NULL */
  GArray *jpeg_markers; /* NULL unless it was a JPEG */
  struct
  {
    int across, down;                    /* its sampling factors; 0 when unknown */
    guint16 steps[QD_JPEG_COEFFICIENTS]; /* of quantisation */
  } jpeg_components[3];
  gboolean is_premultiplied, is_planar, is_big_endian;
  int packed_bits; /* of samples that were spread over 0 to 255; otherwise 0 */
} QdImageMetadata;

QdImageMetadata *qd_image_metadata_new (void);
QdImageMetadata *qd_image_metadata_copy (const QdImageMetadata *metadata);
void qd_image_metadata_unref (QdImageMetadata *metadata);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdImageMetadata, qd_image_metadata_unref)

/* Whether it has GeoTIFF's tags. */
gboolean qd_image_metadata_is_placed (const QdImageMetadata *metadata);

/* With GDAL's tag. NaN removes both. */
void qd_image_metadata_set_no_data (QdImageMetadata *metadata, QdExact value);

/* GDAL's @text as samples of @type hold it. */
QdExact qd_no_data_parse (const char *text, QdDataType type);

/* Takes out what ImageJ's and GDAL's tags say beyond @calibration, and the range to display. */
void qd_image_metadata_limit_calibration (QdImageMetadata *metadata, QdCalibration calibration);

/* Under one of PNG's keywords. It becomes the tag of the same meaning, or else a comment. */
void qd_image_metadata_add_text (QdImageMetadata *metadata, const char *name, const char *text);

/* PNG's keyword for a tag, or NULL. */
const char *qd_tag_get_keyword (guint32 id);

/* @text, which need not be UTF-8, with @replacement for each match of a regular expression. */
char *qd_replace_matches (const char *text, const char *pattern, const char *replacement);
