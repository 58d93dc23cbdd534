/* Image files. Each format is read and written through its own library, so that depth survives. */

#pragma once

#include "qd-file.h"
#include "qd-stack.h"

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
  int deepest; /* QD_DATA_U8 or QD_DATA_U16 for a format of pictures; otherwise QD_PARAM_UNSET */
  gboolean (*sniff) (const guint8 *head, gsize size);

  /* Finds the planes and their axes in the stack's source. */
  gboolean (*open) (QdStack *stack, QdJob *job, GError **error);
  QdPixels *(*read) (QdStack *stack, guint index, QdJob *job, GError **error);

  /* The last plane ends the file. */
  gboolean (*write) (QdImageWriter *writer, const QdPixels *pixels, GError **error);
};

extern const QdImageFormat qd_png_format, qd_jpeg_format, qd_tiff_format;

#define QD_IMAGE_EXTENSIONS ".png .tif .tiff .jpg .jpeg .raw"

const QdImageFormat *qd_image_format_sniff (const guint8 *head, gsize size);

/* The format that @path's extension names; PNG if it names none. */
const QdImageFormat *qd_image_format_for_path (const char *path);

gboolean qd_image_format_holds (const QdImageFormat *format, QdDataType type);

/* Whether a PNG would lose something of @stack, which has planes like @plane. */
gboolean qd_stack_needs_tiff (const QdStack *stack, const QdPixels *plane);

/* These refuse a format that would lose planes, bands, depth, alpha or gaps. Add every plane of
 * @stack in turn; after the last, the file and its companions take their places. */
QdImageWriter *
qd_image_writer_new (const char *path, const QdStack *stack, QdJob *job, GError **error);
gboolean qd_image_writer_add (QdImageWriter *writer, QdPixels *pixels, GError **error);
void qd_image_writer_free (QdImageWriter *writer);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdImageWriter, qd_image_writer_free)

gboolean qd_pixels_write (QdPixels *pixels, const char *path, QdJob *job, GError **error);
