#include "qd-image-file.h"

#include "qd-exif.h"
#include "qd-file.h"
#include "qd-gaps.h"
#include "qd-image-formats.h"
#include "qd-ome.h"
#include "qd-pixels-convert.h"

#define HEAD_BYTES 16
#define FITS_HEAD "SIMPLE  ="

struct _QdImageFile
{
  char *path;
  const QdImageFormat *format;
  QdSidecars sidecars;
  QdPixels *mask; /* from GDAL's .msk file, or NULL */
  QdInput *input;
  GBytes *bytes; /* all of them, unless the reader uses the input's descriptor */

  /* The libraries keep a position in the file, so one thread reads at a time. */
  GMutex lock;
  QdImageReader reader;
  QdPixels *plane; /* at that position */
  guint index;
};

QdImageFile *
qd_image_file_new (QdPixels *pixels)
{
  QdImageFile *file = g_atomic_rc_box_new0 (QdImageFile);

  g_mutex_init (&file->lock);
  file->reader = (QdImageReader){ { .descriptor = -1 }, .stack = { .n_planes = 1 } };
  file->plane = pixels;
  return file;
}

static void
close_input (QdImageFile *file)
{
  if (file->reader.state != NULL)
    file->reader.state_free (g_steal_pointer (&file->reader.state));
  g_clear_pointer (&file->bytes, g_bytes_unref);
  g_clear_pointer (&file->input, qd_input_free);
}

static void
file_clear (gpointer data)
{
  QdImageFile *file = data;

  close_input (file);
  qd_sidecars_clear (&file->sidecars);
  g_clear_pointer (&file->reader.stack.delays, g_array_unref);
  g_clear_pointer (&file->mask, qd_pixels_unref);
  g_clear_pointer (&file->plane, qd_pixels_unref);
  g_free (file->path);
  g_mutex_clear (&file->lock);
}

void
qd_image_file_unref (QdImageFile *file)
{
  g_atomic_rc_box_release_full (file, file_clear);
}

const QdStack *
qd_image_file_get_stack (const QdImageFile *file)
{
  return &file->reader.stack;
}

const QdSidecars *
qd_image_file_get_sidecars (const QdImageFile *file)
{
  return &file->sidecars;
}

static gboolean
open_input (QdImageFile *file, GError **error)
{
  QdFileView *view = &file->reader.file;
  g_autoptr (GBytes) head = NULL;

  if ((file->input = qd_input_open (file->path, error)) == NULL)
    return FALSE;
  view->size = qd_input_get_size (file->input);
  if (!qd_file_check_not_empty (file->path, view->size, error)
      || (head = qd_input_read_head (file->input, HEAD_BYTES, error)) == NULL)
    return FALSE;

  file->format = qd_image_format_sniff (g_bytes_get_data (head, NULL), g_bytes_get_size (head));
  if (file->format == NULL)
    return qd_fail (error, QD_ERROR_INPUT, "%s",
                    g_strcmp0 (qd_file_name_unread_format (head), "FITS") == 0
                        ? _ ("FITS is not read. Convert the file to TIFF first.")
                        : _ ("This is not a PNG, JPEG or TIFF image."));

  if (file->format->is_read_by_range
      && (view->descriptor = qd_input_get_descriptor (file->input)) >= 0)
    return TRUE;
  if ((file->bytes = qd_input_read_whole (file->input, error)) == NULL)
    return FALSE;
  view->data = g_bytes_get_data (file->bytes, NULL);
  return TRUE;
}

/* If the file changed while it was read, that error replaces whatever the format made of it. */
static gboolean
check_unchanged (const QdImageFile *file, GError **error)
{
  GError *change = NULL;

  if (file->bytes != NULL || qd_input_check (file->input, &change))
    return TRUE;
  g_clear_error (error);
  g_propagate_error (error, change);
  return FALSE;
}

static gboolean
open_reader (QdImageFile *file, QdJob *job, GError **error)
{
  const gboolean is_open = file->format->open (&file->reader, job, error);

  if (file->reader.stack.n_axes == 0)
    qd_stack_add_axis (&file->reader.stack, 'I', file->reader.stack.n_planes);
  return check_unchanged (file, error) && is_open;
}

static gboolean
read_sidecars (QdImageFile *file, QdJob *job, GError **error)
{
  g_autofree char *mask_path = g_strconcat (file->path, ".msk", NULL);
  g_autoptr (QdImageFile) mask = NULL;

  if (g_str_equal (file->path, "-"))
    return TRUE;
  if (!qd_sidecars_read (&file->sidecars, file->path, error))
    return FALSE;
  file->reader.has_georeference_beside = file->sidecars.has_georeference;
  if (!g_file_test (mask_path, G_FILE_TEST_IS_REGULAR))
    return TRUE;
  mask = qd_image_file_open (mask_path, (QdImageReadOptions){ QD_PALETTE_VALUES }, job, error);
  return mask != NULL && (file->mask = qd_image_file_read (mask, 0, job, error)) != NULL;
}

QdImageFile *
qd_image_file_open (const char *path, QdImageReadOptions options, QdJob *job, GError **error)
{
  g_autoptr (QdImageFile) file = qd_image_file_new (NULL);
  const QdStack *stack = &file->reader.stack;
  g_autoptr (QdPixels) plane = NULL;

  file->path = g_strdup (path);
  file->reader.options = options;
  if (!open_input (file, error) || !open_reader (file, job, error))
    {
      qd_file_prefix_error (error, path);
      return NULL;
    }

  /* Sidecars are found by name, and would be those of whatever has that name now. */
  if (!read_sidecars (file, job, error) || !qd_input_check_path (file->input, error)
      || (plane = qd_image_file_read (file, qd_stack_get_default_plane (stack), job, error))
             == NULL)
    return NULL;
  if (stack->n_planes == 1)
    close_input (file);
  return g_steal_pointer (&file);
}

static gboolean
apply_sidecars (const QdImageFile *file, QdPixels *pixels, GError **error)
{
  const QdPixels *mask = file->mask;

  if (file->sidecars.no_data != NULL)
    qd_image_metadata_set_no_data (qd_pixels_edit_metadata (pixels),
                                   qd_no_data_parse (file->sidecars.no_data, pixels->type));
  if (mask == NULL || pixels->mask != NULL)
    return TRUE;

  if (mask->width != pixels->width || mask->height != pixels->height || mask->channels != 1
      || mask->type != QD_DATA_U8)
    return qd_fail (
        error, QD_ERROR_INPUT,
        _ ("The .msk file beside it is not one 8-bit mask of the image’s %d × %d pixels."),
        pixels->width, pixels->height);
  pixels->mask = qd_pixels_ref (file->mask);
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

/* A georeference and OME's sizes refer to the rows as they are stored. */
static gboolean
should_orient (const QdImageReader *reader, const QdImageMetadata *metadata)
{
  g_autofree char *description = qd_tags_dup_text (metadata->tags, QD_TAG_DESCRIPTION);

  return metadata->orientation != 1 && !qd_tags_are_georeferenced (metadata->tags)
         && !reader->has_georeference_beside && !qd_ome_sniff (description);
}

static QdPixels *
read_plane (QdImageFile *file, guint index, QdJob *job, GError **error)
{
  QdImageReader *reader = &file->reader;
  g_autoptr (QdPixels) pixels = file->format->read (reader, index, job, error);
  QdPixels *upright;

  if (pixels == NULL || !apply_sidecars (file, pixels, error))
    return NULL;
  qd_pixels_find_gaps (pixels);

  if (pixels->metadata->palette != NULL && reader->options.palette == QD_PALETTE_COLORS)
    {
      g_autoptr (QdPixels) values = g_steal_pointer (&pixels);

      if ((pixels = qd_pixels_apply_palette (values, job, error)) == NULL)
        return NULL;
    }
  else if (pixels->metadata->palette != NULL && reader->options.palette == QD_PARAM_UNSET)
    pixels->metadata->may_be_classes =
        !reader->stack.is_microscopy && !is_ramp (pixels->metadata->palette);

  if (!should_orient (reader, pixels->metadata))
    return g_steal_pointer (&pixels);
  if ((upright = qd_pixels_orient (pixels, pixels->metadata->orientation, job, error)) != NULL)
    qd_exif_set_upright (qd_pixels_edit_metadata (upright));
  return upright;
}

QdPixels *
qd_image_file_read (QdImageFile *file, guint index, QdJob *job, GError **error)
{
  const guint n_planes = file->reader.stack.n_planes;
  QD_LOCK_SCOPE (&file->lock);

  g_return_val_if_fail (index < n_planes, NULL);

  if (file->plane == NULL || file->index != index)
    {
      g_clear_pointer (&file->plane, qd_pixels_unref);
      file->plane = read_plane (file, index, job, error);
      file->index = index;
      if (!check_unchanged (file, error))
        {
          g_clear_pointer (&file->plane, qd_pixels_unref);
          return NULL;
        }
    }
  if (file->plane != NULL)
    return qd_pixels_ref (file->plane);

  if (n_planes > 1 && !g_cancellable_is_cancelled (qd_job_get_cancellable (job)))
    g_prefix_error (error, _ ("Plane %u of %u: "), index + 1, n_planes);
  qd_file_prefix_error (error, file->path);
  return NULL;
}
