#include "qd-jpeg-errors.h"

#include <jerror.h>
#include <setjmp.h>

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
is_left_over (QdJpegWatch *watch, j_decompress_ptr codec)
{
  const gsize extra = (guint) codec->err->msg_parm.i[0], earlier = watch->padding;
  const gsize padding = measure_padding (watch->start, codec->src->next_input_byte);

  watch->padding = 0;
  return codec->input_scan_number > 0 && extra > STRAY_BYTES
         && (extra > padding + earlier + STRAY_BYTES || padding > extra + 2 * (gsize) STRAY_BYTES);
}

gboolean
qd_jpeg_watch_sees_damage (QdJpegWatch *watch, j_decompress_ptr codec)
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
      return is_left_over (watch, codec);
    case JTRC_RST:
      /* What the library read ahead before this marker is added to its next warning. */
      if (codec->src->next_input_byte[-MARKER_BYTES - 1] == 0)
        watch->padding +=
            MIN (measure_padding (watch->start, codec->src->next_input_byte - MARKER_BYTES),
                 STRAY_BYTES);
      return FALSE;
    default:
      return FALSE;
    }
}

typedef struct
{
  struct jpeg_error_mgr manager;
  jmp_buf escape;
  QdJpegWatch watch;
} Trial;

static void
give_up (j_common_ptr codec)
{
  longjmp (((Trial *) codec->err)->escape, 1);
}

static void
judge_message (j_common_ptr codec, int level)
{
  if (qd_jpeg_watch_sees_damage (&((Trial *) codec->err)->watch, (j_decompress_ptr) codec))
    give_up (codec);
}

static gboolean
try_decoding (j_decompress_ptr codec,
              const guint8 *tables,
              gsize tables_size,
              const guint8 *data,
              gsize size)
{
  Trial *trial = (Trial *) codec->err;

  if (setjmp (trial->escape))
    return FALSE;

  jpeg_create_decompress (codec);
  if (tables != NULL)
    {
      trial->watch = (QdJpegWatch){ tables };
      jpeg_mem_src (codec, tables, tables_size);
      jpeg_read_header (codec, FALSE);
    }
  trial->watch = (QdJpegWatch){ data };
  jpeg_mem_src (codec, data, size);
  jpeg_read_header (codec, TRUE);
  jpeg_read_coefficients (codec);
  return TRUE;
}

gboolean
qd_jpeg_is_intact (const guint8 *tables, gsize tables_size, const guint8 *data, gsize size)
{
  Trial trial;
  struct jpeg_decompress_struct codec = { .err = jpeg_std_error (&trial.manager) };
  gboolean is_intact;

  trial.manager.error_exit = give_up;
  trial.manager.emit_message = judge_message;
  is_intact = try_decoding (&codec, tables, tables_size, data, size);
  jpeg_destroy_decompress (&codec);
  return is_intact;
}
