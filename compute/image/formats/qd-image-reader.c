#include "qd-image-reader.h"

#include "qd-exif.h"
#include "qd-file.h"
#include "qd-gaps.h"
#include "qd-image-formats.h"
#include "qd-image-sidecars.h"
#include "qd-ome.h"
#include "qd-pixels-convert.h"

#include <stdatomic.h>

#define HEAD_BYTES 16

/* A smaller plane would not give each thread a band. */
#define LAZY_BYTES_PER_THREAD (1 << 20)

/* A plane that was read ahead. */
typedef struct
{
  QdPixels *pixels; /* NULL if it failed, or has been taken */
  QdJob *job;       /* with its warnings */
} Ahead;

struct _QdImageReader
{
  QdImageFile file;
  char *path;
  const QdImageFormat *format;
  QdInput *input;
  GBytes *bytes; /* all of them, unless the format reads through the input's descriptor */

  GMutex lock;     /* guards the rest */
  gpointer state;  /* the format's, with its position in the file */
  QdPixels *plane; /* the last one read, which each change of a filter asks for again */
  guint index;
  QdRowDecoder *decoder; /* of the only plane, if that has been started */
  GArray *ahead;
  guint first_ahead;
};

static void
ahead_clear (gpointer data)
{
  Ahead *ahead = data;

  g_clear_pointer (&ahead->pixels, qd_pixels_unref);
  g_clear_pointer (&ahead->job, qd_job_unref);
}

QdImageReader *
qd_image_reader_new (QdPixels *pixels)
{
  QdImageReader *reader = g_atomic_rc_box_new0 (QdImageReader);

  g_mutex_init (&reader->lock);
  reader->file = (QdImageFile){ { .descriptor = -1 }, .stack = { .n_planes = 1 } };
  reader->plane = pixels;
  reader->ahead = g_array_new (FALSE, TRUE, sizeof (Ahead));
  g_array_set_clear_func (reader->ahead, ahead_clear);
  return reader;
}

static void
close_input (QdImageReader *reader)
{
  g_clear_pointer (&reader->decoder, qd_row_decoder_free);
  if (reader->state != NULL)
    reader->format->close (g_steal_pointer (&reader->state));
  g_clear_pointer (&reader->bytes, g_bytes_unref);
  g_clear_pointer (&reader->input, qd_input_free);
}

static void
reader_clear (gpointer data)
{
  QdImageReader *reader = data;

  close_input (reader);
  qd_sidecars_clear (&reader->file.sidecars);
  g_clear_pointer (&reader->file.stack.delays, g_array_unref);
  g_clear_pointer (&reader->plane, qd_pixels_unref);
  g_array_unref (reader->ahead);
  g_free (reader->path);
  g_mutex_clear (&reader->lock);
}

void
qd_image_reader_unref (QdImageReader *reader)
{
  g_atomic_rc_box_release_full (reader, reader_clear);
}

const QdImageFile *
qd_image_reader_get_file (const QdImageReader *reader)
{
  return &reader->file;
}

static gboolean
open_input (QdImageReader *reader, QdJob *job, GError **error)
{
  QdFileView *view = &reader->file.view;
  g_autoptr (GBytes) head = NULL;

  if ((reader->input = qd_input_open (reader->path, error)) == NULL)
    return FALSE;
  view->size = qd_input_get_size (reader->input);
  if (!qd_file_check_not_empty (reader->path, view->size, error)
      || (head = qd_input_read_head (reader->input, HEAD_BYTES, error)) == NULL)
    return FALSE;

  reader->format = qd_image_format_sniff (g_bytes_get_data (head, NULL), g_bytes_get_size (head));
  if (reader->format == NULL)
    return qd_fail (error, QD_ERROR_INPUT, "%s",
                    g_strcmp0 (qd_file_name_unread_format (head), "FITS") == 0
                        ? _ ("FITS is not read. Convert the file to TIFF first.")
                        : _ ("This is not a PNG, JPEG or TIFF image."));

  if (reader->format->is_read_by_range
      && (view->descriptor = qd_input_get_descriptor (reader->input)) >= 0)
    return TRUE;
  reader->bytes = qd_input_read_whole_on_threads (reader->input, qd_job_get_threads (job), error);
  if (reader->bytes == NULL)
    return FALSE;
  view->data = g_bytes_get_data (reader->bytes, NULL);
  return TRUE;
}

/* If the file changed while it was read, that error replaces whatever the format made of it. */
static gboolean
check_unchanged (const QdImageReader *reader, GError **error)
{
  GError *change = NULL;

  if (reader->bytes != NULL || qd_input_check (reader->input, &change))
    return TRUE;
  g_clear_error (error);
  g_propagate_error (error, change);
  return FALSE;
}

static gboolean
open_format (QdImageReader *reader, QdJob *job, GError **error)
{
  const gboolean is_open = reader->format->open (&reader->file, &reader->state, job, error);

  if (reader->file.stack.n_axes == 0)
    qd_stack_add_axis (&reader->file.stack, 'I', reader->file.stack.n_planes);
  return check_unchanged (reader, error) && is_open;
}

static gboolean
read_sidecars (QdImageReader *reader, QdJob *job, GError **error)
{
  QdSidecars *sidecars = &reader->file.sidecars;
  g_auto (GStrv) mask_names = qd_sidecar_list_names (reader->path, QD_SIDECAR_MASK);
  g_autoptr (QdImageReader) mask = NULL;

  if (g_str_equal (reader->path, "-"))
    return TRUE;
  if (!qd_sidecars_read (sidecars, reader->path, error))
    return FALSE;
  if (!g_file_test (mask_names[0], G_FILE_TEST_IS_REGULAR))
    return TRUE;
  mask =
      qd_image_reader_open (mask_names[0], (QdImageReadOptions){ QD_PALETTE_VALUES }, job, error);
  return mask != NULL && (sidecars->mask = qd_image_reader_read (mask, 0, job, error)) != NULL;
}

/* A georeference and OME's sizes refer to the rows as they are stored. */
static gboolean
should_orient (const QdImageFile *file, const QdImageMetadata *metadata)
{
  g_autofree char *description = qd_tags_dup_text (metadata->tags, QD_TAG_DESCRIPTION);

  return metadata->orientation != 1 && !qd_tags_are_georeferenced (metadata->tags)
         && !file->sidecars.has_georeference && !qd_ome_sniff (description);
}

static gboolean
may_stay_undecoded (const QdImageFile *file, const QdPixels *pixels, QdJob *job)
{
  const QdImageMetadata *metadata = pixels->metadata;

  return qd_pixels_get_bytes (pixels) / qd_job_get_threads (job) >= LAZY_BYTES_PER_THREAD
         && qd_pixels_get_row_bytes (pixels) <= file->options.max_lazy_row_bytes
         && !qd_pixels_has_alpha (pixels) && pixels->mask == NULL && isnan (metadata->no_data)
         && file->sidecars.mask == NULL && file->sidecars.no_data == NULL
         && metadata->palette == NULL && metadata->png_palette == NULL && metadata->packed_bits == 0
         && !should_orient (file, metadata);
}

static gboolean
read_default_plane (QdImageReader *reader, QdJob *job, GError **error)
{
  const QdImageFile *file = &reader->file;
  g_autoptr (QdPixels) plane = NULL;

  if (file->options.max_lazy_row_bytes > 0 && reader->format->start != NULL
      && file->stack.n_planes == 1 && file->stack.delays == NULL)
    {
      if ((reader->decoder = reader->format->start (file, job, error)) == NULL)
        {
          qd_file_prefix_error (error, reader->path);
          return FALSE;
        }
      if (may_stay_undecoded (file, qd_row_decoder_get_pixels (reader->decoder), job))
        return TRUE;
    }
  plane = qd_image_reader_read (reader, qd_stack_get_default_plane (&file->stack), job, error);
  return plane != NULL;
}

QdImageReader *
qd_image_reader_open (const char *path, QdImageReadOptions options, QdJob *job, GError **error)
{
  g_autoptr (QdImageReader) reader = qd_image_reader_new (NULL);

  reader->path = g_strdup (path);
  reader->file.options = options;
  if (!open_input (reader, job, error) || !open_format (reader, job, error))
    {
      qd_file_prefix_error (error, path);
      return NULL;
    }

  /* Sidecars are found by name, and would be those of whatever has that name now. */
  if (!read_sidecars (reader, job, error) || !qd_input_check_path (reader->input, error)
      || !read_default_plane (reader, job, error))
    return NULL;
  return g_steal_pointer (&reader);
}

QdRowDecoder *
qd_image_reader_get_decoder (QdImageReader *reader)
{
  return reader->decoder;
}

static gboolean
apply_sidecars (const QdSidecars *sidecars, QdPixels *pixels, GError **error)
{
  const QdPixels *mask = sidecars->mask;

  if (sidecars->no_data != NULL)
    qd_image_metadata_set_no_data (qd_pixels_edit_metadata (pixels),
                                   qd_no_data_parse (sidecars->no_data, pixels->type));
  if (mask == NULL || pixels->mask != NULL)
    return TRUE;

  if (mask->width != pixels->width || mask->height != pixels->height || mask->channels != 1
      || mask->type != QD_DATA_U8)
    return qd_fail (
        error, QD_ERROR_INPUT,
        _ ("The .msk file beside it is not one 8-bit mask of the image’s %d × %d pixels."),
        pixels->width, pixels->height);
  pixels->mask = qd_pixels_ref (sidecars->mask);
  return TRUE;
}

/* Whether the colours only ever brighten, or only ever darken, as those of a measurement do. */
static gboolean
is_ramp (const GArray *palette)
{
  gboolean rises = FALSE, falls = FALSE;

  for (guint i = 1; i < palette->len; i++)
    for (int channel = 0; channel < 3; channel++)
      {
        const int step = g_array_index (palette, QdPaletteEntry, i).rgba[channel]
                         - g_array_index (palette, QdPaletteEntry, i - 1).rgba[channel];

        rises |= step > 0;
        falls |= step < 0;
      }
  return !(rises && falls);
}

static QdPixels *
read_plane (const QdImageReader *reader, guint index, QdJob *job, GError **error)
{
  const QdImageFile *file = &reader->file;
  g_autoptr (QdPixels) pixels = reader->decoder != NULL
                                    ? qd_row_decoder_finish (reader->decoder, job, error)
                                    : reader->format->read (file, reader->state, index, job, error);
  QdPixels *upright;

  if (pixels == NULL || !apply_sidecars (&file->sidecars, pixels, error))
    return NULL;
  qd_pixels_find_gaps (pixels, job);

  if (pixels->metadata->palette != NULL && file->options.palette == QD_PALETTE_COLORS)
    {
      g_autoptr (QdPixels) values = g_steal_pointer (&pixels);

      if ((pixels = qd_pixels_apply_palette (values, job, error)) == NULL)
        return NULL;
    }
  else if (pixels->metadata->palette != NULL && file->options.palette == QD_PARAM_UNSET)
    pixels->metadata->may_be_classes =
        !file->stack.is_microscopy && !is_ramp (pixels->metadata->palette);

  if (!should_orient (file, pixels->metadata))
    return g_steal_pointer (&pixels);
  if ((upright = qd_pixels_orient (pixels, pixels->metadata->orientation, job, error)) != NULL)
    qd_exif_set_upright (qd_pixels_edit_metadata (upright));
  return upright;
}

void
qd_image_reader_read_ahead (QdImageReader *reader, guint first, guint count, QdJob *job)
{
  QD_LOCK_SCOPE (&reader->lock);
  atomic_uint next = 0;

  if (reader->format == NULL || !reader->format->is_read_by_range || count < 2)
    return;

  g_array_set_size (g_array_set_size (reader->ahead, 0), count);
  reader->first_ahead = first;
#pragma omp parallel num_threads(qd_job_get_threads(job))
  for (guint i; (i = next++) < count;)
    {
      Ahead *ahead = &g_array_index (reader->ahead, Ahead, i);

      ahead->job = qd_job_new (&QD_TARGET (QD_BACKEND_SCALAR), NULL, qd_job_get_cancellable (job));
      ahead->pixels = read_plane (reader, first + i, ahead->job, NULL);
    }
}

/* A plane that failed ahead is read again, for its error. */
static QdPixels *
take_plane (QdImageReader *reader, guint index, QdJob *job, GError **error)
{
  Ahead *ahead = index >= reader->first_ahead && index - reader->first_ahead < reader->ahead->len
                     ? &g_array_index (reader->ahead, Ahead, index - reader->first_ahead)
                     : NULL;
  g_autoptr (QdPixels) pixels = ahead != NULL ? g_steal_pointer (&ahead->pixels) : NULL;
  g_auto (GStrv) warnings = NULL;

  if (pixels == NULL)
    return read_plane (reader, index, job, error);

  warnings = qd_job_dup_warnings (ahead->job);
  for (guint i = 0; warnings[i] != NULL; i++)
    qd_job_warn (job, "%s", warnings[i]);
  /* The copy is in the memory that a device takes fastest. */
  return qd_job_get_device (job, 0) != NULL ? qd_pixels_copy (pixels, job, error)
                                            : g_steal_pointer (&pixels);
}

QdPixels *
qd_image_reader_read (QdImageReader *reader, guint index, QdJob *job, GError **error)
{
  const guint n_planes = reader->file.stack.n_planes;
  QD_LOCK_SCOPE (&reader->lock);

  g_return_val_if_fail (index < n_planes, NULL);

  if (reader->plane == NULL || reader->index != index)
    {
      g_clear_pointer (&reader->plane, qd_pixels_unref);
      reader->plane = take_plane (reader, index, job, error);
      reader->index = index;
      if (!check_unchanged (reader, error))
        {
          g_clear_pointer (&reader->plane, qd_pixels_unref);
          return NULL;
        }
      if (reader->plane != NULL && n_planes == 1)
        close_input (reader);
    }
  if (reader->plane != NULL)
    return qd_pixels_ref (reader->plane);

  if (n_planes > 1 && !g_cancellable_is_cancelled (qd_job_get_cancellable (job)))
    g_prefix_error (error, _ ("Plane %u of %u: "), index + 1, n_planes);
  qd_file_prefix_error (error, reader->path);
  return NULL;
}
