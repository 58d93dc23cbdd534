/* Gives libtiff its bytes, and keeps its complaints. */

#include "qd-tiff-private.h"

#include <stdio.h>
#include <unistd.h>

/* Enough for the blocks of most files. */
#define MIN_PACKED_BYTES (256 << 10)

static tmsize_t
file_read (thandle_t handle, void *target, tmsize_t size)
{
  QdTiffFile *file = handle;

  size = qd_file_view_read (&file->view, file->position, target, size);
  file->position += size;
  return size;
}

static tmsize_t
file_write (thandle_t handle, void *data, tmsize_t size)
{
  QdTiffFile *file = handle;

  if (!qd_output_write_at (file->output, file->position, data, size))
    return 0;
  file->position += size;
  file->view.size = MAX (file->view.size, file->position);
  return size;
}

gboolean
qd_tiff_file_write (QdTiffFile *file, guint64 offset, gconstpointer data, gsize size)
{
  file->position = offset;
  return file_write (file, (gpointer) data, size) == (tmsize_t) size;
}

static toff_t
file_seek (thandle_t handle, toff_t offset, int whence)
{
  QdTiffFile *file = handle;

  file->position = offset
                   + (whence == SEEK_CUR   ? file->position
                      : whence == SEEK_END ? file->view.size
                                           : 0);
  return file->position;
}

static int
file_close (thandle_t handle)
{
  return 0;
}

static toff_t
file_size (thandle_t handle)
{
  return ((QdTiffFile *) handle)->view.size;
}

G_GNUC_PRINTF (3, 0)
static int
complain (QdTiffFile *file, QdTiffSeverity severity, const char *format, va_list arguments)
{
  if (file->message[0] == '\0' || severity > file->severity)
    g_vsnprintf (file->message, sizeof file->message, format, arguments);
  file->severity = MAX (file->severity, severity);
  return TRUE;
}

G_GNUC_PRINTF (4, 0)
static int
on_error (TIFF *tiff, void *file, const char *module, const char *format, va_list arguments)
{
  return complain (file, QD_TIFF_DAMAGED, format, arguments);
}

/* Warnings about tags, and about old styles of packing, come from other modules. */
G_GNUC_PRINTF (4, 0)
static int
on_warning (TIFF *tiff, void *file, const char *module, const char *format, va_list arguments)
{
  if (module == NULL)
    return TRUE;
  if (g_str_equal (module, "JPEGLib"))
    return complain (file, QD_TIFF_JPEG_WARNED, format, arguments);
  if (g_str_equal (module, "PackBitsDecode") || g_str_has_prefix (format, "Improper JPEG strip"))
    return complain (file, QD_TIFF_OTHER_SIZE, format, arguments);
  if (g_str_has_prefix (module, "Fax") || g_str_has_prefix (module, "LZWDecode"))
    return complain (file, QD_TIFF_DAMAGED, format, arguments);
  return TRUE;
}

gboolean
qd_tiff_file_open (QdTiffFile *file, const char *mode)
{
  TIFFOpenOptions *options = TIFFOpenOptionsAlloc ();

  TIFFOpenOptionsSetErrorHandlerExtR (options, on_error, file);
  TIFFOpenOptionsSetWarningHandlerExtR (options, on_warning, file);
  file->tiff = TIFFClientOpenExt ("TIFF", mode, file, file_read, file_write, file_seek, file_close,
                                  file_size, NULL, NULL, options);
  TIFFOpenOptionsFree (options);
  return file->tiff != NULL;
}

gboolean
qd_tiff_file_open_at (QdTiffFile *file, guint64 directory, GError **error)
{
  return (qd_tiff_file_open (file, "rmh") && TIFFSetSubDirectory (file->tiff, directory))
         || qd_tiff_fail_to_read (file, error);
}

void
qd_tiff_file_close (QdTiffFile *file)
{
  g_clear_pointer (&file->tiff, TIFFClose);
  g_clear_pointer (&file->packed, qd_memory_free);
}

gboolean
qd_tiff_fail_to_read (const QdTiffFile *file, GError **error)
{
  return qd_fail (error, QD_ERROR_INPUT, _ ("The TIFF data cannot be read: %s."),
                  file->message[0] != '\0' ? file->message : _ ("the file ends too soon"));
}

gboolean
qd_tiff_fail_in_block (guint32 number, GError **error)
{
  return qd_fail (error, QD_ERROR_INPUT,
                  _ ("The TIFF data cannot be read: block %u is damaged or cut short."),
                  number + 1);
}

const guint8 *
qd_tiff_file_read_packed (QdTiffFile *file, guint32 number, GError **error)
{
  const gsize size = TIFFGetStrileByteCount (file->tiff, number);
  guint16 order, compression = COMPRESSION_NONE;

  if (file->packed == NULL || size > file->packed_room)
    {
      qd_memory_free (file->packed);
      file->packed_room = MAX (size, MIN_PACKED_BYTES);
      if ((file->packed = qd_memory_new (file->packed_room, NULL, error)) == NULL)
        return NULL;
    }
  if (qd_file_view_read (&file->view, TIFFGetStrileOffset (file->tiff, number), file->packed, size)
      < size)
    {
      qd_tiff_fail_to_read (file, error);
      return NULL;
    }

  TIFFGetFieldDefaulted (file->tiff, TIFFTAG_FILLORDER, &order);
  TIFFGetField (file->tiff, TIFFTAG_COMPRESSION, &compression);
  if (order == FILLORDER_LSB2MSB && compression != COMPRESSION_JPEG)
    TIFFReverseBits (file->packed, size);
  return file->packed;
}

void
qd_tiff_swap_samples (gpointer samples, gsize size, guint bits)
{
  if (bits == 16)
    TIFFSwabArrayOfShort (samples, size / 2);
  else if (bits == 32)
    TIFFSwabArrayOfLong (samples, size / 4);
  else if (bits == 64)
    TIFFSwabArrayOfLong8 (samples, size / 8);
}
