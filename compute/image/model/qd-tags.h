/* Lists of tags: the fields of a TIFF or of EXIF, the chunks of a PNG, the markers of a JPEG. */

#pragma once

#include "qd-base.h"

/* TIFF 6.0, section 2. */
typedef enum
{
  QD_TAG_BYTE = 1,
  QD_TAG_ASCII,
  QD_TAG_SHORT,
  QD_TAG_LONG,
  QD_TAG_RATIONAL,
  QD_TAG_UNDEFINED = 7,
  QD_TAG_SIGNED_RATIONAL = 10,
  QD_TAG_DOUBLE = 12,
} QdTagType;

enum
{
  QD_TAG_PROCESSING = 11,
  QD_TAG_DESCRIPTION = 270,
  QD_TAG_ORIENTATION = 274,
  QD_TAG_X_RESOLUTION = 282,
  QD_TAG_Y_RESOLUTION = 283,
  QD_TAG_RESOLUTION_UNIT = 296,
  QD_TAG_COLOR_MAP = 320,
  QD_TAG_XMP = 700,
  QD_TAG_PIXEL_SCALE = 33550,
  QD_TAG_IPTC = 33723,
  QD_TAG_TIE_POINTS = 33922,
  QD_TAG_TRANSFORMATION = 34264,
  QD_TAG_EXIF = 34665,
  QD_TAG_GEO_KEYS = 34735,
  QD_TAG_GPS = 34853,
  QD_TAG_GDAL_METADATA = 42112,
  QD_TAG_GDAL_NO_DATA = 42113,
  QD_TAG_IMAGEJ_SIZES = 50838,
  QD_TAG_IMAGEJ_DATA = 50839,
  QD_TAG_RPC = 50844,
};

typedef struct
{
  guint32 id;
  guint16 type;     /* a QdTagType, of a field only */
  GBytes *value;    /* numbers are in the machine's byte order */
  guint64 position; /* of a field's entry, where it was read */
} QdTag;

/* In bytes; 0 for an unknown type. */
gsize qd_tag_type_get_size (guint type);

GArray *qd_tags_new (void);
GArray *qd_tags_copy (const GArray *tags);

void qd_tags_add (GArray *tags, guint32 id, guint16 type, gconstpointer value, gsize size);
void qd_tags_add_copy (GArray *tags, const QdTag *tag);
void qd_tags_remove (GArray *tags, guint32 id);

/* Replaces the tag. NULL removes it. */
void qd_tags_set_text (GArray *tags, guint32 id, const char *text);

/* Replaces each match of a regular expression in the tag's text, which need not be UTF-8. */
void qd_tags_replace_text (GArray *tags, guint32 id, const char *pattern, const char *replacement);

/* These return NULL, 0 or @otherwise for what is not there. */
const QdTag *qd_tags_find (const GArray *tags, guint32 id);
char *qd_tags_dup_text (const GArray *tags, guint32 id);
gsize qd_tag_count (const QdTag *tag);
double qd_tag_get_number (const QdTag *tag, gsize index, double otherwise);

static inline double
qd_tags_get_number (const GArray *tags, guint32 id, double otherwise)
{
  return qd_tag_get_number (qd_tags_find (tags, id), 0, otherwise);
}
