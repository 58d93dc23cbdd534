#include "qd-tiff-private.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

static gboolean
sniff (const guint8 *head, gsize size)
{
  return size >= 8
         && ((memcmp (head, "II", 2) == 0 && (head[2] == 42 || head[2] == 43) && head[3] == 0)
             || (memcmp (head, "MM", 3) == 0 && (head[3] == 42 || head[3] == 43)));
}

static tmsize_t
stream_read (thandle_t handle, void *target, tmsize_t size)
{
  QdTiffStream *stream = handle;

  size = qd_tag_source_read (&stream->source, stream->position, target, size);
  stream->position += size;
  return size;
}

static tmsize_t
stream_write (thandle_t handle, void *data, tmsize_t size)
{
  QdTiffStream *stream = handle;
  tmsize_t done = 0;

  while (done < size && stream->first_errno == 0)
    {
      const gssize count = pwrite (stream->source.descriptor, (guint8 *) data + done, size - done,
                                   stream->position + done);

      if (count < 0 && errno != EINTR)
        stream->first_errno = errno;
      done += MAX (count, 0);
    }
  stream->position += done;
  stream->source.size = MAX (stream->source.size, stream->position);
  return done;
}

gboolean
qd_tiff_stream_write (QdTiffStream *stream, guint64 offset, gconstpointer data, gsize size)
{
  stream->position = offset;
  return stream_write (stream, (gpointer) data, size) == (tmsize_t) size;
}

static toff_t
stream_seek (thandle_t handle, toff_t offset, int whence)
{
  QdTiffStream *stream = handle;

  stream->position = offset
                     + (whence == SEEK_CUR   ? stream->position
                        : whence == SEEK_END ? stream->source.size
                                             : 0);
  return stream->position;
}

static int
stream_close (thandle_t handle)
{
  return 0;
}

static toff_t
stream_size (thandle_t handle)
{
  return ((QdTiffStream *) handle)->source.size;
}

G_GNUC_PRINTF (3, 0)
static int
complain (QdTiffStream *stream, QdTiffDoubt doubt, const char *format, va_list arguments)
{
  if (stream->message[0] == '\0' || doubt > stream->doubt)
    g_vsnprintf (stream->message, sizeof stream->message, format, arguments);
  stream->doubt = MAX (stream->doubt, doubt);
  return TRUE;
}

G_GNUC_PRINTF (4, 0)
static int
on_error (TIFF *tiff, void *stream, const char *module, const char *format, va_list arguments)
{
  return complain (stream, QD_TIFF_DAMAGED, format, arguments);
}

/* Warnings about tags, and about old styles of packing, come from other modules. */
G_GNUC_PRINTF (4, 0)
static int
on_warning (TIFF *tiff, void *stream, const char *module, const char *format, va_list arguments)
{
  if (module == NULL)
    return TRUE;
  if (g_str_equal (module, "JPEGLib"))
    return complain (stream, QD_TIFF_JPEG_WARNED, format, arguments);
  if (g_str_equal (module, "PackBitsDecode") || g_str_has_prefix (format, "Improper JPEG strip"))
    return complain (stream, QD_TIFF_OTHER_SIZE, format, arguments);
  if (g_str_has_prefix (module, "Fax") || g_str_has_prefix (module, "LZWDecode"))
    return complain (stream, QD_TIFF_DAMAGED, format, arguments);
  return TRUE;
}

TIFF *
qd_tiff_open (QdTiffStream *stream, const char *mode)
{
  TIFFOpenOptions *options = TIFFOpenOptionsAlloc ();
  TIFF *tiff;

  TIFFOpenOptionsSetErrorHandlerExtR (options, on_error, stream);
  TIFFOpenOptionsSetWarningHandlerExtR (options, on_warning, stream);
  tiff = TIFFClientOpenExt ("TIFF", mode, stream, stream_read, stream_write, stream_seek,
                            stream_close, stream_size, NULL, NULL, options);
  TIFFOpenOptionsFree (options);
  return tiff;
}

const QdImageFormat qd_tiff_format = { "TIFF",
                                       ".tif .tiff",
                                       QD_PARAM_UNSET,
                                       sniff,
                                       qd_tiff_open_stack,
                                       qd_tiff_read_plane,
                                       qd_tiff_write_plane };
