/* What each image format implements. Each uses its own library, so that the sample type is kept. */

#pragma once

#include "qd-ifd.h"
#include "qd-output.h"
#include "qd-pixels.h"
#include "qd-sidecars.h"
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

/* All kinds before the mask are copied as they are. */
#define QD_N_COPIED_SIDECARS QD_SIDECAR_MASK

typedef struct
{
  GBytes *files[QD_N_COPIED_SIDECARS]; /* NULL for those that are not there */
  gboolean has_georeference;
  char *no_data;  /* as the .aux.xml gives it, or NULL */
  QdPixels *mask; /* or NULL */
} QdSidecars;

/* An image file. It is immutable once its QdImageReader is open. */
typedef struct
{
  QdFileView view;
  QdImageReadOptions options;
  QdStack stack;
  QdSidecars sidecars;
} QdImageFile;

/* A file that is being written, a plane at a time. */
typedef struct
{
  const QdImageFormat *format;
  const QdImageFile *source; /* that the planes come from */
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
  int max_type; /* QD_DATA_U8 or QD_DATA_U16 for a format of pictures; else QD_PARAM_UNSET */
  gboolean (*sniff) (const guint8 *head, gsize size);

  /* Fills in the file's stack. It may set @state, for reading and closing, even if it fails. */
  gboolean (*open) (QdImageFile *file, gpointer *state, QdJob *job, GError **error);
  QdPixels *(*read) (const QdImageFile *file, void *state, guint index, QdJob *job, GError **error);
  GDestroyNotify close;

  /* The last plane ends the file. */
  gboolean (*write) (QdImageWriter *writer, const QdPixels *pixels, GError **error);

  gboolean is_read_by_range; /* a file may be far larger than memory */
  gboolean has_geotiff_tags;
};
