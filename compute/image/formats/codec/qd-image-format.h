/* What each image format implements. Each uses its own library, so that the sample type is kept. */

#pragma once

#include "qd-ifd.h"
#include "qd-output.h"
#include "qd-row-decoder.h"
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
  gboolean pages_only;      /* take a TIFF's pages, whatever its description says */
  gsize max_lazy_row_bytes; /* not the user's: see qd_image_reader_get_decoder () */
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

  /* Optional, for a plane that is made while it is written, and has no samples of its own. It is
   * called on many threads, from the top down, and may make the rows in @scratch. */
  const guint8 *(*fetch) (gpointer data, int first, int n_rows, guint8 *scratch, GError **error);
  gpointer fetch_data;
} QdImageWriter;

/* For an encoder, on any thread: some @rows of the plane that it was given. Where they had to be
 * made, *@memory is set, for qd_memory_free (). */
static inline const guint8 *
qd_image_writer_get_rows (const QdImageWriter *writer,
                          const QdPixels *pixels,
                          QdRange rows,
                          guint8 **memory,
                          GError **error)
{
  if (writer->fetch == NULL)
    return qd_pixels_get_row (pixels, rows.first);
  *memory = qd_memory_new (rows.count * qd_pixels_get_row_bytes (pixels), NULL, error);
  return *memory != NULL
             ? writer->fetch (writer->fetch_data, rows.first, rows.count, *memory, error)
             : NULL;
}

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
  gboolean (*write) (QdImageWriter *writer, QdPixels *pixels, GError **error);

  /* Optional, for a file of one still plane: reads all but its samples. */
  QdRowDecoder *(*start) (const QdImageFile *file, QdJob *job, GError **error);

  gboolean is_read_by_range; /* from many threads, and it may be far larger than memory */
  gboolean has_geotiff_tags;
};
