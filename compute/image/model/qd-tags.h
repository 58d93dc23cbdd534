/* Lists of tags, and the TIFF directories that hold them in a TIFF file or an EXIF block. libtiff
 * gives only the tags that it knows, each in its own way, so those that are carried are read here.
 */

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

/* A TIFF field, a PNG chunk or a JPEG marker. */
typedef struct
{
  guint32 id;
  guint16 type;     /* of a field */
  GBytes *value;    /* numbers are in the machine's byte order */
  guint64 position; /* of a field's entry, where it was read */
} QdTag;

GArray *qd_tags_new (void);
GArray *qd_tags_copy (const GArray *tags);

void qd_tags_add (GArray *tags, guint32 id, guint16 type, gconstpointer value, gsize size);
void qd_tags_add_copy (GArray *tags, const QdTag *tag);
void qd_tags_remove (GArray *tags, guint32 id);

/* Replaces the tag. NULL removes it. */
void qd_tags_set_text (GArray *tags, guint32 id, const char *text);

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

/* A TIFF structure in memory or, without @data, in a file. */
typedef struct
{
  const guint8 *data;
  int descriptor;
  guint64 size;
  gboolean is_big_endian, is_bigtiff;
} QdTagSource;

/* Returns how many bytes there were. */
gsize qd_tag_source_read (const QdTagSource *source, guint64 offset, gpointer target, gsize size);

/* 0 beyond the end. */
guint64 qd_tag_source_get_number (const QdTagSource *source, guint64 offset, int bytes);

/* Fills in the two flags, and returns the offset of the first directory. */
guint64 qd_tag_source_read_header (QdTagSource *source);

/* The directory at @offset, without values that are longer than @max_bytes or lie beyond the end.
 * NULL if it is not there. @next may be NULL. */
GArray *qd_tags_read (const QdTagSource *source, guint64 offset, gsize max_bytes, guint64 *next);

/* Adds a directory and its values to @bytes, which will start at the even offset @base of a
 * structure with the flags of @layout. Returns the directory's offset there. */
guint64
qd_tags_write (const GArray *tags, const QdTagSource *layout, guint64 base, GByteArray *bytes);

/* Turns each of the numbers of @width bytes from one byte order to the other. */
void qd_swap_bytes (gpointer data, gsize size, gsize width);
