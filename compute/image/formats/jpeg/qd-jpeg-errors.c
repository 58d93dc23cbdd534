#include "qd-jpeg-errors.h"

#include <jerror.h>

#define MARKER_BYTES 2

/* Cameras leave up to a word of their buffer before a marker. libjpeg reads as far ahead. */
#define STRAY_BYTES 8

/* How many bytes before @end are alike. A zero after 0xFF is data. */
static gsize
measure_padding (const guint8 *start, const guint8 *end)
{
  const guint8 *first = end;

  while (first > start + 1 && first[-1] == end[-1] && first[-2] != 0xFF)
    first--;
  return end - first;
}

/* After a scan, padding and a few stray bytes are harmless. More is data that was not reached, or
 * a blank block of which a part was decoded. */
static gboolean
is_left_over (QdJpegErrors *errors, j_decompress_ptr codec)
{
  const gsize extra = (guint) codec->err->msg_parm.i[0], earlier = errors->padding;
  const gsize padding = measure_padding (errors->start, codec->src->next_input_byte);

  errors->padding = 0;
  return codec->input_scan_number > 0 && extra > STRAY_BYTES
         && (extra > padding + earlier + STRAY_BYTES || padding > extra + 2 * (gsize) STRAY_BYTES);
}

static gboolean
is_damage (QdJpegErrors *errors, j_decompress_ptr codec)
{
  switch (codec->err->msg_code)
    {
    case JWRN_JPEG_EOF:
    case JWRN_HIT_MARKER:
    case JWRN_HUFF_BAD_CODE:
    case JWRN_ARITH_BAD_CODE:
    case JWRN_MUST_RESYNC:
      return TRUE;
    case JWRN_EXTRANEOUS_DATA:
      return is_left_over (errors, codec);
    case JTRC_RST:
      /* What the library read ahead before this marker is added to its next warning. */
      if (codec->src->next_input_byte[-MARKER_BYTES - 1] == 0)
        errors->padding +=
            MIN (measure_padding (errors->start, codec->src->next_input_byte - MARKER_BYTES),
                 STRAY_BYTES);
      return FALSE;
    default:
      return FALSE;
    }
}

static void
on_error (j_common_ptr codec)
{
  QdJpegErrors *errors = (QdJpegErrors *) codec->err;
  char message[JMSG_LENGTH_MAX];

  codec->err->format_message (codec, message);
  g_set_error (errors->error, QD_ERROR, QD_ERROR_INPUT,
               codec->is_decompressor ? _ ("The JPEG data cannot be read: %s.")
                                      : _ ("The JPEG cannot be written: %s."),
               message);
  longjmp (errors->escape, 1);
}

static void
on_message (j_common_ptr codec, int level)
{
  if (codec->is_decompressor && is_damage ((QdJpegErrors *) codec->err, (j_decompress_ptr) codec))
    on_error (codec);
}

struct jpeg_error_mgr *
qd_jpeg_errors_init (QdJpegErrors *errors, GError **error)
{
  *errors = (QdJpegErrors){ .error = error };
  jpeg_std_error (&errors->manager);
  errors->manager.error_exit = on_error;
  errors->manager.emit_message = on_message;
  return &errors->manager;
}

static gboolean
try_decoding (j_decompress_ptr codec,
              const guint8 *tables,
              gsize tables_size,
              const guint8 *data,
              gsize size)
{
  QdJpegErrors *errors = (QdJpegErrors *) codec->err;

  if (setjmp (errors->escape))
    return FALSE;

  jpeg_create_decompress (codec);
  if (tables != NULL)
    {
      errors->start = tables;
      jpeg_mem_src (codec, tables, tables_size);
      jpeg_read_header (codec, FALSE);
    }
  errors->start = data;
  errors->padding = 0;
  jpeg_mem_src (codec, data, size);
  jpeg_read_header (codec, TRUE);
  jpeg_read_coefficients (codec);
  return TRUE;
}

gboolean
qd_jpeg_is_intact (const guint8 *tables, gsize tables_size, const guint8 *data, gsize size)
{
  QdJpegErrors errors;
  struct jpeg_decompress_struct codec = { .err = qd_jpeg_errors_init (&errors, NULL) };
  const gboolean is_intact = try_decoding (&codec, tables, tables_size, data, size);

  jpeg_destroy_decompress (&codec);
  return is_intact;
}
