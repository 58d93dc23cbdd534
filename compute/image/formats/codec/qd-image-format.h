/* What each image format implements. Each uses its own library, so that the sample type is kept. */

#pragma once

#include "qd-ifd.h"
#include "qd-output.h"
#include "qd-pixels.h"
#include "qd-stack.h"

typedef struct _QdImageFormat QdImageFormat;

typedef enum
{
  QD_PALETTE_VALUES,
  QD_PALETTE_COLORS,
} QdPaletteUse;

typedef struct
{
  int palette; /* a QdPaletteUse. QD_PARAM_UNSET is values, but colours in a PNG that is no map */
  gboolean pages_only; /* take a TIFF's pages, whatever its description says */
} QdImageReadOptions;

/* A file that is being read. */
typedef struct
{
  QdFileView file;
  QdImageReadOptions options;
  gboolean has_georeference_beside; /* known once it is open */
  QdStack stack;
  gpointer state; /* the format's own */
  GDestroyNotify state_free;
} QdImageReader;

/* A file that is being written, a plane at a time. */
typedef struct
{
  const QdImageFormat *format;
  const QdStack *stack; /* that the planes come from */
  char *path;
  gboolean may_lose_gaps;
  QdOutput *output;
  QdJob *job;
  guint index;               /* of the next plane */
  QdImageMetadata *metadata; /* of the first */
  gpointer state;            /* the format's own */
  GDestroyNotify state_free;
} QdImageWriter;

struct _QdImageFormat
{
  const char *name;
  const char *extensions;
  int max_type; /* QD_DATA_U8 or QD_DATA_U16 for a format of pictures; QD_PARAM_UNSET for any type
                 */
  gboolean (*sniff) (const guint8 *head, gsize size);

  /* Fills in the reader's stack. */
  gboolean (*open) (QdImageReader *reader, QdJob *job, GError **error);
  QdPixels *(*read) (QdImageReader *reader, guint index, QdJob *job, GError **error);

  /* The last plane ends the file. */
  gboolean (*write) (QdImageWriter *writer, const QdPixels *pixels, GError **error);

  gboolean is_read_by_range; /* a file may be far larger than memory */
  gboolean has_geotiff_tags;
};
