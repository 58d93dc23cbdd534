/* The JPEG format, through libjpeg. The views of a stereo file are its planes. */

#include "qd-exif.h"
#include "qd-image-format.h"
#include "qd-jpeg-errors.h"

#include <zlib.h>

#define QUALITY 95
#define MAX_PIXELS_PER_BYTE 2048
#define MAX_SCANS 500
#define MAX_MARKER_BYTES 65533
#define EXIF_HEADER "Exif\0"
#define XMP_HEADER "http://ns.adobe.com/xap/1.0/"
#define GAIN_MAP_HEADER "urn:iso:std:iso:ts:21496"

/* Photoshop's resources, and the start of the nameless one that holds IPTC after its size. */
#define RESOURCES_HEADER "Photoshop 3.0"
#define IPTC_HEADER "8BIM\4\4\0"

/* CIPA DC-007, the index of a file that holds several pictures. */
#define INDEX_HEADER "MPF"
#define TAG_INDEX 0xB002
#define INDEX_ENTRY_BYTES 16
#define CLASS_UNDEFINED 0
#define CLASS_PREVIEW 1
#define CLASS_FRAME 2

/* GDAL appends a mask to the picture: a deflated bit for each pixel, the lowest bit first, and then
 * the size of the JPEG itself in four little-endian bytes. */
#define MASK_TRAILER_BYTES 4
#define ZLIB_METHOD 0x78
#define END_OF_IMAGE "\xFF\xD9"

enum
{
  MARKER_EXIF = JPEG_APP0 + 1, /* and XMP */
  MARKER_PROFILE,              /* and the index of pictures */
  MARKER_SIGNATURE = JPEG_APP0 + 11,
  MARKER_RESOURCES = JPEG_APP0 + 13,
  MARKER_ADOBE,
  MARKER_LAST,
};

/* libjpeg reports errors by longjmp, so whatever must be freed lives here, outside its reach. */
typedef struct
{
  QdJpegErrors errors;
  struct jpeg_progress_mgr progress;
  QdPixels *pixels;
  unsigned char *encoded;
  unsigned long encoded_size;
} Session;

static gboolean
sniff (const guint8 *head, gsize size)
{
  return size >= 3 && memcmp (head, "\xFF\xD8\xFF", 3) == 0;
}

/* Each scan of a progressive file, however short, is a pass over the whole image. */
static void
on_progress (j_common_ptr codec)
{
  Session *session = (Session *) codec->err;

  if (((j_decompress_ptr) codec)->input_scan_number <= MAX_SCANS)
    return;
  g_set_error (session->errors.error, QD_ERROR, QD_ERROR_INPUT,
               _ ("A progressive JPEG can have at most %d scans."), MAX_SCANS);
  longjmp (session->errors.escape, 1);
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

static gboolean
decode (j_decompress_ptr codec, Session *session, const guint8 *data, gsize size, QdJob *job)
{
  if (setjmp (session->errors.escape))
    return FALSE;

  jpeg_create_decompress (codec);
  codec->progress = &session->progress;
  session->errors.start = data;
  jpeg_mem_src (codec, data, size);
  for (int code = MARKER_EXIF; code <= MARKER_LAST; code++)
    jpeg_save_markers (codec, code, 0xFFFF);
  jpeg_save_markers (codec, JPEG_COM, 0xFFFF);
  jpeg_read_header (codec, TRUE);
  if (codec->num_components != 1 && codec->num_components != 3)
    return qd_fail (session->errors.error, QD_ERROR_INPUT,
                    _ ("This JPEG is neither grey nor RGB. Convert it from CMYK first."));

  /* Even a flat image takes a bit for every few blocks. */
  if ((double) codec->image_width * codec->image_height > MAX_PIXELS_PER_BYTE * (double) size
      && !codec->arith_code)
    return qd_fail (session->errors.error, QD_ERROR_INPUT,
                    _ ("The JPEG is too short for the %u × %u pixels that it claims."),
                    codec->image_width, codec->image_height);

  session->pixels = qd_pixels_new (codec->image_width, codec->image_height, codec->num_components,
                                   QD_DATA_U8, job, session->errors.error);
  if (session->pixels == NULL)
    return FALSE;

  read_metadata (codec, session);
  jpeg_start_decompress (codec);
  while (codec->output_scanline < codec->output_height)
    {
      if (qd_job_check_cancelled (job, session->errors.error))
        return FALSE;
      jpeg_read_scanlines (
          codec, &(JSAMPROW){ qd_pixels_get_row (session->pixels, codec->output_scanline) }, 1);
    }
  /* Damage may show only as data that is left over. */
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

/* A mask's rows follow each other without padding, but there is room for it at the end. */
static gsize
count_mask_bytes (const QdPixels *pixels)
{
  return qd_div_up (pixels->width, 8) * pixels->height;
}

/* Gives @pixels the mask of their file, if that has one. */
static gboolean
read_mask (const QdFileView *view, QdPixels *pixels, QdJob *job, GError **error)
{
  const guint8 *data = view->data;
  const gsize end = view->size - MIN (view->size, MASK_TRAILER_BYTES), n = qd_pixels_count (pixels);
  const guint64 start = qd_file_view_get_uint (view, end, MASK_TRAILER_BYTES);
  uLongf n_bytes = count_mask_bytes (pixels);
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

static QdPixels *
read_jpeg (const QdImageFile *file, gpointer starts, guint index, QdJob *job, GError **error)
{
  const guint64 start = g_array_index ((GArray *) starts, guint64, index);
  Session session = { .progress = { on_progress } };
  struct jpeg_decompress_struct codec = { .err = qd_jpeg_errors_init (&session.errors, error) };

  if (!decode (&codec, &session, file->view.data + start, file->view.size - start, job)
      || !read_mask (&file->view, session.pixels, job, error))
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

/* Keeps the source's chroma subsampling, or uses none, and no quantisation step is coarser than the
 * source's. */
static void
set_quality (j_compress_ptr codec, const QdImageMetadata *metadata)
{
  jpeg_set_quality (codec, QUALITY, TRUE);
  for (int i = 0; i < codec->num_components; i++)
    {
      jpeg_component_info *component = &codec->comp_info[i];
      UINT16 *steps = codec->quant_tbl_ptrs[component->quant_tbl_no]->quantval;

      component->h_samp_factor = MAX (metadata->jpeg_components[i].across, 1);
      component->v_samp_factor = MAX (metadata->jpeg_components[i].down, 1);
      for (int k = 0; k < DCTSIZE2; k++)
        if (metadata->jpeg_components[i].steps[k] > 0)
          steps[k] = MIN (steps[k], metadata->jpeg_components[i].steps[k]);
    }
}

static void
add_marker (GArray *markers, int code, const char *header, gsize header_size, GBytes *value)
{
  g_autoptr (GByteArray) bytes = g_byte_array_new ();

  g_byte_array_append (bytes, (const guint8 *) header, header_size);
  g_byte_array_append (bytes, g_bytes_get_data (value, NULL), g_bytes_get_size (value));
  qd_tags_add (markers, code, 0, bytes->data, bytes->len);
}

/* A resource has its size before it, and is padded to an even length. */
static void
add_iptc (GArray *markers, GBytes *value)
{
  static const char start[] = RESOURCES_HEADER "\0" IPTC_HEADER;
  const guint32 size = g_bytes_get_size (value);
  g_autoptr (GString) bytes = g_string_new_len (start, sizeof start);

  g_string_append_len (bytes, (const char *) &(guint32){ GUINT32_TO_BE (size) }, 4);
  g_string_append_len (bytes, g_bytes_get_data (value, NULL), size);
  qd_tags_add (markers, MARKER_RESOURCES, 0, bytes->str, bytes->len + size % 2);
}

static GArray *
list_markers (const QdImageMetadata *metadata, QdJob *job)
{
  GArray *markers = qd_tags_new ();
  const GArray *own = metadata->jpeg_markers;
  const QdTag *xmp = qd_tags_find (metadata->tags, QD_TAG_XMP),
              *iptc = qd_tags_find (metadata->tags, QD_TAG_IPTC);
  g_autoptr (GBytes) exif = qd_exif_write (metadata);

  if (exif != NULL)
    add_marker (markers, MARKER_EXIF, EXIF_HEADER, sizeof EXIF_HEADER, exif);
  if (own == NULL && xmp != NULL)
    add_marker (markers, MARKER_EXIF, XMP_HEADER, sizeof XMP_HEADER, xmp->value);
  if (own == NULL && iptc != NULL)
    add_iptc (markers, iptc->value);
  for (guint i = 0; own != NULL && i < own->len; i++)
    qd_tags_add_copy (markers, &g_array_index (own, QdTag, i));
  for (guint i = 0; own == NULL && i < metadata->comments->len; i += 2)
    {
      g_autofree char *text =
          g_strconcat (metadata->comments->pdata[i], ": ", metadata->comments->pdata[i + 1], NULL);

      qd_tags_add (markers, JPEG_COM, 0, text, strlen (text));
    }

  for (guint i = markers->len; i-- > 0;)
    if (g_bytes_get_size (g_array_index (markers, QdTag, i).value) > MAX_MARKER_BYTES)
      {
        qd_job_warn (job, _ ("Some of the image’s text is too long for a JPEG, and was left out."));
        g_array_remove_index (markers, i);
      }
  return markers;
}

static gboolean
encode (j_compress_ptr codec, Session *session, const QdPixels *pixels, const GArray *markers)
{
  const QdImageMetadata *metadata = pixels->metadata;

  if (setjmp (session->errors.escape))
    return FALSE;

  jpeg_create_compress (codec);
  jpeg_mem_dest (codec, &session->encoded, &session->encoded_size);
  codec->image_width = pixels->width;
  codec->image_height = pixels->height;
  codec->input_components = pixels->channels;
  codec->in_color_space = pixels->channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
  jpeg_set_defaults (codec);
  set_quality (codec, metadata);
  set_density (codec, metadata);

  jpeg_start_compress (codec, TRUE);
  for (guint i = 0; i < markers->len; i++)
    {
      const QdTag *marker = &g_array_index (markers, QdTag, i);

      jpeg_write_marker (codec, marker->id, g_bytes_get_data (marker->value, NULL),
                         g_bytes_get_size (marker->value));
    }
  if (metadata->profile != NULL && g_bytes_get_size (metadata->profile) > 0)
    jpeg_write_icc_profile (codec, g_bytes_get_data (metadata->profile, NULL),
                            g_bytes_get_size (metadata->profile));
  for (int y = 0; y < pixels->height; y++)
    jpeg_write_scanlines (codec, &(JSAMPROW){ qd_pixels_get_row (pixels, y) }, 1);
  jpeg_finish_compress (codec);
  return TRUE;
}

static gboolean
write_mask (const QdPixels *mask, gsize jpeg_size, QdImageWriter *writer, GError **error)
{
  const gsize n = qd_pixels_count (mask), n_bytes = count_mask_bytes (mask);
  uLongf size = compressBound (n_bytes);
  g_autofree guint8 *bits = qd_try_alloc (n_bytes + size, 1, error);

  if (bits == NULL)
    return FALSE;

  memset (bits, 0, n_bytes);
  for (gsize i = 0; i < n; i++)
    bits[i / 8] |= (mask->data[i] != 0) << i % 8;
  if (compress (bits + n_bytes, &size, bits, n_bytes) != Z_OK)
    return qd_output_fail (writer->path, zError (Z_MEM_ERROR), error);
  qd_output_write (writer->output, bits + n_bytes, size);
  qd_output_write (writer->output, &(guint32){ GUINT32_TO_LE (jpeg_size) }, MASK_TRAILER_BYTES);
  return TRUE;
}

static gboolean
write_jpeg (QdImageWriter *writer, const QdPixels *pixels, GError **error)
{
  Session session = { 0 };
  struct jpeg_compress_struct codec = { .err = qd_jpeg_errors_init (&session.errors, error) };
  g_autoptr (GArray) markers = list_markers (pixels->metadata, writer->job);
  const gboolean done = encode (&codec, &session, pixels, markers);

  if (done)
    qd_output_write (writer->output, session.encoded, session.encoded_size);
  jpeg_destroy_compress (&codec);
  free (session.encoded);
  return done
         && (pixels->mask == NULL
             || write_mask (pixels->mask, session.encoded_size, writer, error));
}

const QdImageFormat qd_jpeg_format = {
  "JPEG",    ".jpg .jpeg", QD_DATA_U8, sniff, open_jpeg, read_jpeg, (GDestroyNotify) g_array_unref,
  write_jpeg
};
