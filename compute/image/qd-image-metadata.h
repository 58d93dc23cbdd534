/* What a file says about its samples, and a saved copy should say too. Colour and scale are
 * carried, never applied. Immutable once the image has been handed on. */

#pragma once

#include "qd-base.h"

#define QD_CENTIMETRES_PER_INCH 2.54

/* In the order of JFIF's and TIFF's codes. */
typedef enum
{
  QD_RESOLUTION_NONE, /* only the ratio means something, unless ImageJ's description names a unit */
  QD_RESOLUTION_INCH,
  QD_RESOLUTION_CENTIMETRE,
} QdResolutionUnit;

/* A PNG chunk or a TIFF field, as it was stored. */
typedef struct
{
  guint32 id; /* a chunk's four letters, or a field's tag */
  GBytes *value;
} QdImageTag;

typedef struct
{
  GBytes *profile;      /* ICC, or NULL */
  double resolution[2]; /* pixels to the unit, across and down; 0 when unknown */
  QdResolutionUnit unit;
  char *description;
  double no_data;     /* what stands for a missing sample; NaN where nothing does */
  int n_extra_bands;  /* channels of data after the grey or the colours */
  GArray *png_colors; /* QdImageTag: gamma, chromaticities and the like */
  GArray *geo_fields; /* QdImageTag: GeoTIFF's and GDAL's */
} QdImageMetadata;

QdImageMetadata *qd_image_metadata_new (void);
void qd_image_metadata_unref (QdImageMetadata *metadata);

void qd_image_tags_add (GArray *tags, guint32 id, gconstpointer value, gsize size);
