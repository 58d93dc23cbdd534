/* Writes a JPEG on all threads. Each band of rows is encoded as a picture of its own, with the
 * standard Huffman tables. A restart marker resets all that a decoder carries from block to block,
 * so the scans, with such markers between them, make the scan of the whole. */

#include "qd-bands.h"
#include "qd-exif.h"
#include "qd-jpeg-private.h"

#include <zlib.h>

#define QUALITY 95

/* A restart interval can have 65,535 blocks, and this is 16,384 at most. */
#define BAND_BYTES (1 << 20)

#define MARKER_BYTES 2
#define N_RESTART_MARKERS 8
#define FRAME_HEIGHT_OFFSET 5

enum
{
  MARKER_FRAME = 0xC0,
  MARKER_SCAN = 0xDA,
};

typedef struct
{
  QdImageWriter *writer;
  const QdPixels *pixels;
  const GArray *markers;
  gsize block_rows, band_rows, n_bands;
  gsize size; /* written so far */
} Encoder;

/* libjpeg reports errors by longjmp, so whatever must be freed lives here, outside its reach. */
typedef struct
{
  QdJpegErrors errors;
  struct jpeg_compress_struct codec;
  unsigned char *encoded;
  unsigned long size;
} Session;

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

static void
write_markers (j_compress_ptr codec, const GArray *markers, GBytes *profile)
{
  for (guint i = 0; i < markers->len; i++)
    {
      const QdTag *marker = &g_array_index (markers, QdTag, i);

      jpeg_write_marker (codec, marker->id, g_bytes_get_data (marker->value, NULL),
                         g_bytes_get_size (marker->value));
    }
  if (profile != NULL && g_bytes_get_size (profile) > 0)
    jpeg_write_icc_profile (codec, g_bytes_get_data (profile, NULL), g_bytes_get_size (profile));
}

static gboolean
encode_picture (const Encoder *self, Session *session, QdRange rows, const guint8 *samples)
{
  j_compress_ptr codec = &session->codec;
  const QdPixels *pixels = self->pixels;

  if (setjmp (session->errors.escape))
    return FALSE;

  jpeg_create_compress (codec);
  jpeg_mem_dest (codec, &session->encoded, &session->size);
  codec->image_width = pixels->width;
  codec->image_height = rows.count;
  codec->input_components = pixels->channels;
  codec->in_color_space = pixels->channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
  jpeg_set_defaults (codec);
  set_quality (codec, pixels->metadata);
  set_density (codec, pixels->metadata);
  codec->restart_in_rows = self->n_bands > 1 ? self->band_rows / self->block_rows : 0;

  jpeg_start_compress (codec, TRUE);
  if (rows.first == 0)
    write_markers (codec, self->markers, pixels->metadata->profile);
  for (gsize y = 0; y < rows.count; y++)
    jpeg_write_scanlines (
        codec, &(JSAMPROW){ (JSAMPROW) samples + y * qd_pixels_get_row_bytes (pixels) }, 1);
  jpeg_finish_compress (codec);
  return TRUE;
}

static guint8 *
skip_segment (guint8 *segment)
{
  return segment + MARKER_BYTES + (segment[MARKER_BYTES] << 8 | segment[MARKER_BYTES + 1]);
}

/* In a picture that libjpeg has just written. */
static guint8 *
find_segment (guint8 *picture, int marker)
{
  guint8 *segment = picture + MARKER_BYTES;

  while (segment[1] != marker)
    segment = skip_segment (segment);
  return segment;
}

/* The first band keeps its header, with the height of the whole. All but the last end with a
 * restart marker in place of the end of the image. */
static void
append_band (const Encoder *self, gsize band, guint8 *picture, gsize size, GString *bytes)
{
  const guint8 *start = band == 0 ? picture : skip_segment (find_segment (picture, MARKER_SCAN));

  memcpy (find_segment (picture, MARKER_FRAME) + FRAME_HEIGHT_OFFSET,
          &(guint16){ GUINT16_TO_BE (self->pixels->height) }, sizeof (guint16));
  if (band + 1 < self->n_bands)
    picture[size - 1] = JPEG_RST0 + band % N_RESTART_MARKERS;
  g_string_append_len (bytes, (const char *) start, picture + size - start);
}

static gboolean
encode_band (gpointer data, gsize band, GString *bytes, GError **error)
{
  const Encoder *self = data;
  const gsize first = band * self->band_rows;
  const QdRange rows = { first, MIN (self->band_rows, self->pixels->height - first) };
  qd_automemory guint8 *fetched = NULL;
  const guint8 *samples =
      qd_image_writer_get_rows (self->writer, self->pixels, rows, &fetched, error);
  Session session = { 0 };
  gboolean done;

  session.codec.err = qd_jpeg_errors_init (&session.errors, error);
  done = samples != NULL && encode_picture (self, &session, rows, samples);
  if (done)
    append_band (self, band, session.encoded, session.size, bytes);
  /* libjpeg may have moved the buffer, and only this says where to. */
  if (!done && session.encoded != NULL)
    session.codec.dest->term_destination (&session.codec);
  jpeg_destroy_compress (&session.codec);
  free (session.encoded);
  return done;
}

static gboolean
write_band (gpointer data, gsize band, const GString *bytes, GError **error)
{
  Encoder *self = data;

  qd_output_write (self->writer->output, bytes->str, bytes->len);
  self->size += bytes->len;
  return qd_output_check (self->writer->output, error);
}

static gboolean
write_mask (const QdPixels *mask, gsize jpeg_size, QdImageWriter *writer, GError **error)
{
  const gsize n = qd_pixels_count (mask), n_bytes = qd_jpeg_count_mask_bytes (mask);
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

/* The height of the blocks of all components together, a minimum coded unit. */
static gsize
count_block_rows (const QdPixels *pixels)
{
  int down = 1;

  for (int i = 0; pixels->channels > 1 && i < pixels->channels; i++)
    down = MAX (down, pixels->metadata->jpeg_components[i].down);
  return (gsize) down * DCTSIZE;
}

gboolean
qd_jpeg_write_plane (QdImageWriter *writer, QdPixels *pixels, GError **error)
{
  g_autoptr (GArray) markers = list_markers (pixels->metadata, writer->job);
  Encoder self = { writer, pixels, markers, count_block_rows (pixels) };
  const gsize padded_row = qd_div_up (pixels->width, DCTSIZE) * DCTSIZE * pixels->channels;

  /* A picture that is too tall goes whole, for libjpeg to refuse. */
  self.band_rows = pixels->height > JPEG_MAX_DIMENSION
                       ? (gsize) pixels->height
                       : MAX (BAND_BYTES / padded_row / self.block_rows, 1) * self.block_rows;
  self.n_bands = qd_div_up (pixels->height, self.band_rows);
  return qd_bands_run (&(QdBands){ self.n_bands, qd_job_get_threads (writer->job),
                                   qd_job_get_cancellable (writer->job), encode_band, write_band },
                       &self, error)
         && (pixels->mask == NULL || write_mask (pixels->mask, self.size, writer, error));
}
