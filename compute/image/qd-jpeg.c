#include "qd-image-formats.h"

#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

#include <jerror.h>

#define QUALITY 95
#define EXIF_HEADER "Exif\0"

/* libjpeg reports errors by longjmp, so whatever must be freed lives here, outside its reach. */
typedef struct
{
  struct jpeg_error_mgr manager;
  jmp_buf escape;
  GError **error;
  QdPixels *pixels;
  int orientation;
  unsigned char *encoded;
  unsigned long encoded_size;
} Session;

static gboolean
sniff (const guint8 *head, gsize size)
{
  return size >= 3 && memcmp (head, "\xFF\xD8\xFF", 3) == 0;
}

static void
on_error (j_common_ptr codec)
{
  Session *session = (Session *) codec->err;
  char message[JMSG_LENGTH_MAX];

  codec->err->format_message (codec, message);
  g_set_error (session->error, QD_ERROR, QD_ERROR_INPUT,
               codec->is_decompressor ? _ ("The JPEG data cannot be read: %s.")
                                      : _ ("The JPEG cannot be written: %s."),
               message);
  longjmp (session->escape, 1);
}

/* After these warnings libjpeg would make up the missing pixels. */
static void
on_message (j_common_ptr codec, int level)
{
  const int code = codec->err->msg_code;

  if (level < 0
      && (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE
          || code == JWRN_MUST_RESYNC))
    on_error (codec);
}

static struct jpeg_error_mgr *
start_session (Session *session, GError **error)
{
  *session = (Session){ .error = error };
  jpeg_std_error (&session->manager);
  session->manager.error_exit = on_error;
  session->manager.emit_message = on_message;
  return &session->manager;
}

static gboolean
decode (j_decompress_ptr codec, Session *session, const guint8 *data, gsize size, QdJob *job)
{
  if (setjmp (session->escape))
    return FALSE;

  jpeg_create_decompress (codec);
  jpeg_mem_src (codec, data, size);
  jpeg_save_markers (codec, JPEG_APP0 + 1, 0xFFFF);
  jpeg_read_header (codec, TRUE);
  if (codec->num_components != 1 && codec->num_components != 3)
    return qd_fail (session->error, QD_ERROR_INPUT,
                    _ ("This JPEG is neither grey nor RGB. Convert it from CMYK first."));

  for (jpeg_saved_marker_ptr marker = codec->marker_list; marker != NULL; marker = marker->next)
    if (marker->data_length > sizeof EXIF_HEADER
        && memcmp (marker->data, EXIF_HEADER, sizeof EXIF_HEADER) == 0)
      session->orientation = qd_exif_find_orientation (marker->data + sizeof EXIF_HEADER,
                                                       marker->data_length - sizeof EXIF_HEADER);

  session->pixels = qd_pixels_new (codec->image_width, codec->image_height, codec->num_components,
                                   QD_SAMPLE_U8, job, session->error);
  if (session->pixels == NULL)
    return FALSE;

  jpeg_start_decompress (codec);
  while (codec->output_scanline < codec->output_height)
    {
      if (qd_job_check_cancelled (job, session->error))
        return FALSE;
      jpeg_read_scanlines (
          codec, &(JSAMPROW){ qd_pixels_get_row (session->pixels, codec->output_scanline) }, 1);
    }
  return TRUE;
}

static QdPixels *
read_jpeg (const guint8 *data, gsize size, QdJob *job, GError **error)
{
  Session session;
  struct jpeg_decompress_struct codec = { .err = start_session (&session, error) };

  if (decode (&codec, &session, data, size, job))
    session.pixels = qd_pixels_orient (session.pixels, session.orientation, job, error);
  else
    g_clear_pointer (&session.pixels, qd_pixels_unref);
  jpeg_destroy_decompress (&codec);
  return session.pixels;
}

static gboolean
encode (j_compress_ptr codec, Session *session, const QdPixels *pixels, const char *note)
{
  if (setjmp (session->escape))
    return FALSE;

  jpeg_create_compress (codec);
  jpeg_mem_dest (codec, &session->encoded, &session->encoded_size);
  codec->image_width = pixels->width;
  codec->image_height = pixels->height;
  codec->input_components = pixels->channels;
  codec->in_color_space = pixels->channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
  jpeg_set_defaults (codec);
  jpeg_set_quality (codec, QUALITY, TRUE);

  jpeg_start_compress (codec, TRUE);
  if (note != NULL)
    jpeg_write_marker (codec, JPEG_COM, (const JOCTET *) note, strlen (note));
  for (int y = 0; y < pixels->height; y++)
    jpeg_write_scanlines (codec, &(JSAMPROW){ qd_pixels_get_row (pixels, y) }, 1);
  jpeg_finish_compress (codec);
  return TRUE;
}

static gboolean
write_jpeg (const QdPixels *pixels, const char *note, QdOutput *output, GError **error)
{
  Session session;
  struct jpeg_compress_struct codec = { .err = start_session (&session, error) };
  const gboolean done = encode (&codec, &session, pixels, note);

  if (done)
    qd_output_write (output, session.encoded, session.encoded_size);
  jpeg_destroy_compress (&codec);
  free (session.encoded);
  return done;
}

const QdImageFormat qd_jpeg_format = { "JPEG", ".jpg .jpeg", QD_SAMPLE_U8, FALSE,
                                       sniff,  read_jpeg,    write_jpeg };
