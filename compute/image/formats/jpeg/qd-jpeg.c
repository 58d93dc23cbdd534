/* The JPEG format, through libjpeg. The views of a stereo file are its planes. */

#include "qd-exif.h"
#include "qd-jpeg-private.h"

#include <zlib.h>

#define MAX_PIXELS_PER_BYTE 2048
#define MAX_SCANS 500
#define GAIN_MAP_HEADER "urn:iso:std:iso:ts:21496"

/* Passing over rows takes half the time of decoding them. So with threads to spare, several
 * decoders go through the file side by side, and each makes only its share of the bands. */
#define MAX_DECODERS 8
#define THREADS_PER_DECODER 4

/* Where wide rows force bands beyond this size, fewer decoders can be kept busy. */
#define BAND_BYTES (1 << 20)

/* A skip goes from one row of blocks to another, and wastes up to two of them. */
#define MIN_BAND_BLOCKS 3

/* CIPA DC-007, the index of a file that holds several pictures. */
#define INDEX_HEADER "MPF"
#define TAG_INDEX 0xB002
#define INDEX_ENTRY_BYTES 16
#define CLASS_UNDEFINED 0
#define CLASS_PREVIEW 1
#define CLASS_FRAME 2

#define ZLIB_METHOD 0x78
#define END_OF_IMAGE "\xFF\xD9"

/* libjpeg reports errors by longjmp, so whatever must be freed lives here, outside its reach. */
typedef struct
{
  QdJpegErrors errors;
  struct jpeg_progress_mgr progress;
  struct jpeg_decompress_struct codec;
} Decoder;

typedef struct
{
  const guint8 *data;
  gsize size;
  QdPixels *pixels;
  gsize n_decoders, step_rows;
  Decoder decoders[MAX_DECODERS];
} Session;

static void
session_free (gpointer data)
{
  Session *session = data;

  for (gsize i = 0; i < MAX_DECODERS; i++)
    jpeg_destroy_decompress (&session->decoders[i].codec);
  g_clear_pointer (&session->pixels, qd_pixels_unref);
  g_free (session);
}

static gboolean
sniff (const guint8 *head, gsize size)
{
  return size >= 3 && memcmp (head, "\xFF\xD8\xFF", 3) == 0;
}

/* Each scan of a progressive file, however short, is a pass over the whole image. */
static void
on_progress (j_common_ptr codec)
{
  QdJpegErrors *errors = (QdJpegErrors *) codec->err;

  if (((j_decompress_ptr) codec)->input_scan_number <= MAX_SCANS)
    return;
  g_set_error (errors->error, QD_ERROR, QD_ERROR_INPUT,
               _ ("A progressive JPEG can have at most %d scans."), MAX_SCANS);
  longjmp (errors->escape, 1);
}

static gboolean
starts_with (jpeg_saved_marker_ptr marker, int code, const char *header, gsize size)
{
  return marker->marker == code && marker->data_length > size
         && memcmp (marker->data, header, size) == 0;
}

static void
read_iptc (jpeg_saved_marker_ptr marker, QdImageMetadata *metadata)
{
  const QdFileView source = { marker->data, .size = marker->data_length, .is_big_endian = TRUE };
  const guint8 *header = memmem (source.data, source.size, IPTC_HEADER, sizeof IPTC_HEADER);
  const gsize start = header != NULL ? header - source.data + sizeof IPTC_HEADER : source.size;
  const guint64 size = qd_file_view_get_uint (&source, start, 4);

  if (size > 0 && start + 4 + size <= source.size)
    qd_tags_add (metadata->tags, QD_TAG_IPTC, QD_TAG_UNDEFINED, source.data + start + 4, size);
}

static void
read_marker (jpeg_saved_marker_ptr marker, QdImageMetadata *metadata)
{
  const gboolean is_xmp = starts_with (marker, MARKER_EXIF, XMP_HEADER, sizeof XMP_HEADER);
  const gsize skipped = is_xmp ? sizeof XMP_HEADER : 0;

  if (starts_with (marker, MARKER_EXIF, EXIF_HEADER, sizeof EXIF_HEADER))
    {
      qd_exif_read (marker->data + sizeof EXIF_HEADER, marker->data_length - sizeof EXIF_HEADER,
                    metadata);
      return;
    }

  if (starts_with (marker, MARKER_RESOURCES, RESOURCES_HEADER, sizeof RESOURCES_HEADER))
    read_iptc (marker, metadata);

  /* Those three describe this file's own bytes, and are not copied. */
  if (marker->marker != MARKER_PROFILE && marker->marker != MARKER_SIGNATURE
      && marker->marker != MARKER_ADOBE)
    qd_tags_add (metadata->jpeg_markers, marker->marker, 0, marker->data, marker->data_length);
  if (is_xmp || marker->marker == JPEG_COM)
    {
      g_autofree char *stored =
          g_strndup ((const char *) marker->data + skipped, marker->data_length - skipped);
      g_autofree char *text = g_utf8_make_valid (stored, -1);

      qd_image_metadata_add_text (metadata, is_xmp ? qd_tag_get_keyword (QD_TAG_XMP) : "Comment",
                                  text);
    }
}

static void
read_metadata (j_decompress_ptr codec, QdImageMetadata *metadata)
{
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

  metadata->jpeg_markers = qd_tags_new ();
  for (jpeg_saved_marker_ptr marker = codec->marker_list; marker != NULL; marker = marker->next)
    read_marker (marker, metadata);

  for (int i = 0; i < codec->num_components; i++)
    {
      const jpeg_component_info *component = &codec->comp_info[i];
      const JQUANT_TBL *table =
          codec->quant_tbl_ptrs[(guint) component->quant_tbl_no % NUM_QUANT_TBLS];

      metadata->jpeg_components[i].across = component->h_samp_factor;
      metadata->jpeg_components[i].down = component->v_samp_factor;
      for (int k = 0; table != NULL && k < DCTSIZE2; k++)
        metadata->jpeg_components[i].steps[k] = table->quantval[k];
    }
}

/* Only the first decoder keeps the markers. */
static gboolean
open_decoder (Session *session, Decoder *decoder, GError **error)
{
  j_decompress_ptr codec = &decoder->codec;

  codec->err = qd_jpeg_errors_init (&decoder->errors, error);
  if (setjmp (decoder->errors.escape))
    return FALSE;

  jpeg_create_decompress (codec);
  decoder->progress.progress_monitor = on_progress;
  codec->progress = &decoder->progress;
  decoder->errors.start = session->data;
  jpeg_mem_src (codec, session->data, session->size);
  if (decoder == session->decoders)
    {
      for (int code = MARKER_EXIF; code <= MARKER_LAST; code++)
        jpeg_save_markers (codec, code, 0xFFFF);
      jpeg_save_markers (codec, JPEG_COM, 0xFFFF);
    }
  jpeg_read_header (codec, TRUE);
  return TRUE;
}

/* Of a file with several scans, each decoder would hold all the blocks. */
static void
share_among_decoders (Session *session, gsize threads)
{
  j_decompress_ptr codec = &session->decoders[0].codec;
  const gsize rows = (gsize) MIN_BAND_BLOCKS * DCTSIZE * codec->max_v_samp_factor;
  const gsize n = threads / THREADS_PER_DECODER * BAND_BYTES
                  / MAX (rows * qd_pixels_get_row_bytes (session->pixels), BAND_BYTES);

  session->n_decoders = jpeg_has_multiple_scans (codec) ? 1 : CLAMP (n, 1, MAX_DECODERS);
  session->step_rows = session->n_decoders > 1 ? rows : 1;
}

static gboolean
read_header (Session *session, QdJob *job, GError **error)
{
  j_decompress_ptr codec = &session->decoders[0].codec;

  if (!open_decoder (session, &session->decoders[0], error))
    return FALSE;
  if (setjmp (session->decoders[0].errors.escape))
    return FALSE;

  if (codec->num_components != 1 && codec->num_components != 3)
    return qd_fail (error, QD_ERROR_INPUT,
                    _ ("This JPEG is neither grey nor RGB. Convert it from CMYK first."));

  /* Even a flat image takes a bit for every few blocks. */
  if ((double) codec->image_width * codec->image_height
          > MAX_PIXELS_PER_BYTE * (double) session->size
      && !codec->arith_code)
    return qd_fail (error, QD_ERROR_INPUT,
                    _ ("The JPEG is too short for the %u × %u pixels that it claims."),
                    codec->image_width, codec->image_height);

  session->pixels = qd_pixels_new (codec->image_width, codec->image_height, codec->num_components,
                                   QD_DATA_U8, job, error);
  if (session->pixels == NULL)
    return FALSE;

  read_metadata (codec, session->pixels->metadata);
  share_among_decoders (session, qd_job_get_threads (job));
  return TRUE;
}

static gboolean
decode_rows (gpointer data, const QdRowBand *band, GError **error)
{
  Session *session = data;
  Decoder *decoder = &session->decoders[band->number % session->n_decoders];
  j_decompress_ptr codec = &decoder->codec;
  const gsize end = band->rows.first + band->rows.count;

  if (codec->err == NULL && !open_decoder (session, decoder, error))
    return FALSE;
  decoder->errors.error = error;
  if (setjmp (decoder->errors.escape))
    return FALSE;

  if (band->number < session->n_decoders)
    jpeg_start_decompress (codec);
  jpeg_skip_scanlines (codec, band->rows.first - codec->output_scanline);
  while (codec->output_scanline < end)
    jpeg_read_scanlines (
        codec, &(JSAMPROW){ qd_pixels_get_row (session->pixels, codec->output_scanline) }, 1);
  /* Damage may show only as data that is left over. */
  if (end == codec->output_height)
    jpeg_finish_decompress (codec);
  return TRUE;
}

/* The offset of the data after @header in the first such marker of the picture at @start, or 0. */
static guint64
find_marker (const QdFileView *file, guint64 start, int code, const char *header)
{
  for (guint64 at = start + 2; qd_file_view_get_uint (file, at, 2) >= 0xFF00 + JPEG_APP0;
       at += 2 + qd_file_view_get_uint (file, at + 2, 2))
    if (file->data[at + 1] == code && at + 4 + strlen (header) < file->size
        && memcmp (file->data + at + 4, header, strlen (header)) == 0)
      return at + 4 + strlen (header) + 1;
  return 0;
}

/* The views of a stereo or panoramic shot are planes. A depth or gain map says what it is in a
 * marker of its own. */
static gboolean
open_jpeg (QdImageFile *file, gpointer *state, QdJob *job, GError **error)
{
  const QdFileView view = { file->view.data, .size = file->view.size, .is_big_endian = TRUE };
  const guint64 base = find_marker (&view, 0, MARKER_PROFILE, INDEX_HEADER);
  QdFileView block = { view.data + base, .size = base > 0 ? view.size - base : 0 };
  g_autoptr (GArray) tags =
      qd_ifd_read (&block, qd_ifd_read_header (&block), MAX_MARKER_BYTES, NULL);
  const QdTag *index = qd_tags_find (tags, TAG_INDEX);
  GArray *starts = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (guint64)), 1);

  *state = starts;
  block.data = index != NULL ? g_bytes_get_data (index->value, NULL) : NULL;
  block.size = index != NULL ? g_bytes_get_size (index->value) : 0;
  for (gsize at = INDEX_ENTRY_BYTES; at + INDEX_ENTRY_BYTES <= block.size; at += INDEX_ENTRY_BYTES)
    {
      const guint class = qd_file_view_get_uint (&block, at, 4) >> 16 & 0xFF;
      const guint64 start = base + qd_file_view_get_uint (&block, at + 8, 4);

      /* An editor may have cut the pictures off and left their index. */
      if (start >= view.size || !sniff (view.data + start, view.size - start))
        continue;
      if (class == CLASS_FRAME
          || (class == CLASS_UNDEFINED && find_marker (&view, start, MARKER_EXIF, XMP_HEADER) == 0
              && find_marker (&view, start, MARKER_PROFILE, GAIN_MAP_HEADER) == 0))
        g_array_append_val (starts, start);
      else if (class == CLASS_PREVIEW)
        file->stack.n_overviews++;
      else
        qd_job_warn (job, _ ("The JPEG’s depth or gain map is not filtered, and a copy lacks it."));
    }
  file->stack.n_planes = starts->len;
  return TRUE;
}

/* Gives @pixels the mask of their file, if that has one. */
static gboolean
read_mask (const QdFileView *view, QdPixels *pixels, QdJob *job, GError **error)
{
  const guint8 *data = view->data;
  const gsize end = view->size - MIN (view->size, MASK_TRAILER_BYTES), n = qd_pixels_count (pixels);
  const guint64 start = qd_file_view_get_uint (view, end, MASK_TRAILER_BYTES);
  uLongf n_bytes = qd_jpeg_count_mask_bytes (pixels);
  g_autofree guint8 *bits = NULL;
  int status;

  if (start < 2 || start >= end || memcmp (data + start - 2, END_OF_IMAGE, 2) != 0)
    return TRUE;
  if ((bits = qd_try_alloc (n_bytes, 1, error)) == NULL)
    return FALSE;
  /* Cameras append other things, and may end them in the same way, but without zlib's header. */
  status = uncompress (bits, &n_bytes, data + start, end - start);
  if (status != Z_OK && data[start] == ZLIB_METHOD
      && (ZLIB_METHOD << 8 | data[start + 1]) % 31 == 0)
    return qd_fail (error, QD_ERROR_INPUT, _ ("The JPEG’s mask is damaged."));
  if (status != Z_OK || n_bytes < qd_div_up (n, 8))
    return TRUE;

  pixels->mask = qd_pixels_new (pixels->width, pixels->height, 1, QD_DATA_U8, job, error);
  for (gsize i = 0; pixels->mask != NULL && i < n; i++)
    pixels->mask->data[i] = bits[i / 8] >> i % 8 & 1;
  return pixels->mask != NULL;
}

/* Of the picture at @start. */
static QdRowDecoder *
start_picture (const QdFileView *view, guint64 start, QdJob *job, GError **error)
{
  Session *session = g_new0 (Session, 1);

  session->data = view->data + start;
  session->size = view->size - start;
  if (read_header (session, job, error) && read_mask (view, session->pixels, job, error))
    return qd_row_decoder_new (
        session->pixels,
        (QdRowSteps){ decode_rows, NULL, session_free, session->n_decoders, session->step_rows },
        session);
  session_free (session);
  return NULL;
}

static QdRowDecoder *
start_jpeg (const QdImageFile *file, QdJob *job, GError **error)
{
  return start_picture (&file->view, 0, job, error);
}

static QdPixels *
read_jpeg (const QdImageFile *file, gpointer starts, guint index, QdJob *job, GError **error)
{
  g_autoptr (QdRowDecoder) decoder =
      start_picture (&file->view, g_array_index ((GArray *) starts, guint64, index), job, error);

  return decoder != NULL ? qd_row_decoder_finish (decoder, job, error) : NULL;
}

const QdImageFormat qd_jpeg_format = { "JPEG",
                                       ".jpg .jpeg",
                                       QD_DATA_U8,
                                       sniff,
                                       open_jpeg,
                                       read_jpeg,
                                       (GDestroyNotify) g_array_unref,
                                       qd_jpeg_write_plane,
                                       start_jpeg };
