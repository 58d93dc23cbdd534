#include "qd-image-formats.h"

#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

#include <jerror.h>

#define QUALITY 95
#define MAX_PIXELS_PER_BYTE 2048
#define MAX_SCANS 500
#define EXIF_HEADER "Exif\0"

/* libjpeg reports errors by longjmp, so whatever must be freed lives here, outside its reach. */
typedef struct
{
  struct jpeg_error_mgr manager;
  struct jpeg_progress_mgr progress;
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

/* Each scan of a progressive file, however short, is a pass over the whole image. */
static void
on_progress (j_common_ptr codec)
{
  Session *session = (Session *) codec->err;

  if (((j_decompress_ptr) codec)->input_scan_number <= MAX_SCANS)
    return;
  g_set_error (session->error, QD_ERROR, QD_ERROR_INPUT,
               _ ("A progressive JPEG can have at most %d scans."), MAX_SCANS);
  longjmp (session->escape, 1);
}

static struct jpeg_error_mgr *
start_session (Session *session, GError **error)
{
  *session = (Session){ .progress = { on_progress }, .error = error };
  jpeg_std_error (&session->manager);
  session->manager.error_exit = on_error;
  session->manager.emit_message = on_message;
  return &session->manager;
}

static void
read_metadata (j_decompress_ptr codec, Session *session)
{
  QdImageMetadata *metadata = session->pixels->metadata;
  unsigned size;
  JOCTET *profile;

  if (jpeg_read_icc_profile (codec, &profile, &size))
    metadata->profile = g_bytes_new_with_free_func (profile, size, free, profile);
  if (codec->saw_JFIF_marker && codec->density_unit <= QD_RESOLUTION_CENTIMETRE
      && (codec->density_unit != QD_RESOLUTION_NONE || codec->X_density != codec->Y_density))
    {
      metadata->unit = codec->density_unit;
      metadata->resolution[0] = codec->X_density;
      metadata->resolution[1] = codec->Y_density;
    }

  for (jpeg_saved_marker_ptr marker = codec->marker_list; marker != NULL; marker = marker->next)
    if (marker->marker == JPEG_APP0 + 1 && marker->data_length > sizeof EXIF_HEADER
        && memcmp (marker->data, EXIF_HEADER, sizeof EXIF_HEADER) == 0)
      session->orientation = qd_exif_read (marker->data + sizeof EXIF_HEADER,
                                           marker->data_length - sizeof EXIF_HEADER, metadata);
}

static gboolean
decode (j_decompress_ptr codec, Session *session, const guint8 *data, gsize size, QdJob *job)
{
  if (setjmp (session->escape))
    return FALSE;

  jpeg_create_decompress (codec);
  codec->progress = &session->progress;
  jpeg_mem_src (codec, data, size);
  jpeg_save_markers (codec, JPEG_APP0 + 1, 0xFFFF);
  jpeg_save_markers (codec, JPEG_APP0 + 2, 0xFFFF);
  jpeg_read_header (codec, TRUE);
  if (codec->num_components != 1 && codec->num_components != 3)
    return qd_fail (session->error, QD_ERROR_INPUT,
                    _ ("This JPEG is neither grey nor RGB. Convert it from CMYK first."));

  /* Even a flat image takes a bit for every few blocks. */
  if ((double) codec->image_width * codec->image_height > MAX_PIXELS_PER_BYTE * (double) size
      && !codec->arith_code)
    return qd_fail (session->error, QD_ERROR_INPUT,
                    _ ("The JPEG is too short for the %u × %u pixels that it claims."),
                    codec->image_width, codec->image_height);

  session->pixels = qd_pixels_new (codec->image_width, codec->image_height, codec->num_components,
                                   QD_SAMPLE_U8, job, session->error);
  if (session->pixels == NULL)
    return FALSE;

  read_metadata (codec, session);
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

/* JFIF has whole numbers only, and those are finer in inches. */
static void
set_density (j_compress_ptr codec, const QdImageMetadata *metadata)
{
  const double scale = metadata->unit == QD_RESOLUTION_CENTIMETRE ? QD_CENTIMETRES_PER_INCH : 1;
  const double x = round (metadata->resolution[0] * scale),
               y = round (metadata->resolution[1] * scale);

  if (MIN (x, y) >= 1 && MAX (x, y) <= G_MAXUINT16)
    {
      codec->density_unit = MIN (metadata->unit, QD_RESOLUTION_INCH);
      codec->X_density = x;
      codec->Y_density = y;
    }
}

static gboolean
encode (j_compress_ptr codec, Session *session, const QdPixels *pixels)
{
  const QdImageMetadata *metadata = pixels->metadata;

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
  set_density (codec, metadata);

  jpeg_start_compress (codec, TRUE);
  if (metadata->profile != NULL && g_bytes_get_size (metadata->profile) > 0)
    jpeg_write_icc_profile (codec, g_bytes_get_data (metadata->profile, NULL),
                            g_bytes_get_size (metadata->profile));
  for (int y = 0; y < pixels->height; y++)
    jpeg_write_scanlines (codec, &(JSAMPROW){ qd_pixels_get_row (pixels, y) }, 1);
  jpeg_finish_compress (codec);
  return TRUE;
}

static gboolean
write_jpeg (const QdPixels *pixels, QdOutput *output, GError **error)
{
  Session session;
  struct jpeg_compress_struct codec = { .err = start_session (&session, error) };
  const gboolean done = encode (&codec, &session, pixels);

  if (done)
    qd_output_write (output, session.encoded, session.encoded_size);
  jpeg_destroy_compress (&codec);
  free (session.encoded);
  return done;
}

const QdImageFormat qd_jpeg_format = { "JPEG", ".jpg .jpeg", QD_SAMPLE_U8, FALSE,
                                       sniff,  read_jpeg,    write_jpeg };
