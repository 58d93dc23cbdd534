#include "qd-stack.h"

#include "qd-sidecars.h"
#include "qd-gaps.h"
#include "qd-image-formats.h"
#include "qd-ome.h"
#include "qd-pixels-convert.h"

#define HEAD_BYTES 16
#define FITS_HEAD "SIMPLE  ="

static QdStack *
stack_new (void)
{
  QdStack *stack = g_atomic_rc_box_new0 (QdStack);

  stack->n_planes = 1;
  stack->source.descriptor = -1;
  g_mutex_init (&stack->lock);
  return stack;
}

static void
close_file (QdStack *stack)
{
  if (stack->reader != NULL)
    stack->reader_free (g_steal_pointer (&stack->reader));
  g_clear_pointer (&stack->bytes, g_bytes_unref);
  g_clear_pointer (&stack->input, qd_input_free);
  stack->source = (QdTagSource){ .descriptor = -1 };
}

static void
stack_clear (gpointer data)
{
  QdStack *stack = data;

  close_file (stack);
  g_clear_pointer (&stack->companions, qd_companions_free);
  g_clear_pointer (&stack->delays, g_array_unref);
  g_clear_pointer (&stack->latest, qd_pixels_unref);
  g_free (stack->path);
  g_mutex_clear (&stack->lock);
}

QdStack *
qd_stack_ref (QdStack *stack)
{
  return g_atomic_rc_box_acquire (stack);
}

void
qd_stack_unref (QdStack *stack)
{
  g_atomic_rc_box_release_full (stack, stack_clear);
}

QdStack *
qd_stack_new (QdPixels *pixels)
{
  QdStack *stack = stack_new ();

  stack->latest = pixels;
  return stack;
}

static const QdImageFormat *
find_format (GBytes *head, const char *path, GError **error)
{
  gsize size;
  const guint8 *data = g_bytes_get_data (head, &size);
  const QdImageFormat *format = qd_image_format_sniff (data, size);

  if (format != NULL)
    return format;
  g_set_error_literal (error, QD_ERROR, QD_ERROR_INPUT,
                       size >= strlen (FITS_HEAD)
                               && memcmp (data, FITS_HEAD, strlen (FITS_HEAD)) == 0
                           ? _ ("FITS is not read. Convert the file to TIFF first.")
                           : _ ("This is not a PNG, JPEG or TIFF image."));
  qd_file_prefix_error (error, path);
  return NULL;
}

/* A TIFF may be far larger than memory, so it is read by range. */
static gboolean
open_source (QdStack *stack, GError **error)
{
  g_autoptr (GBytes) head = NULL;

  if ((stack->input = qd_input_open (stack->path, error)) == NULL)
    return FALSE;
  stack->source.size = qd_input_get_size (stack->input);
  if (!qd_file_check_not_empty (stack->path, stack->source.size, error)
      || (head = qd_input_read_head (stack->input, HEAD_BYTES, error)) == NULL
      || (stack->format = find_format (head, stack->path, error)) == NULL)
    return FALSE;

  if (stack->format == &qd_tiff_format && qd_input_get_descriptor (stack->input) >= 0)
    stack->source.descriptor = qd_input_get_descriptor (stack->input);
  else if ((stack->bytes = qd_input_read_whole (stack->input, error)) != NULL)
    stack->source.data = g_bytes_get_data (stack->bytes, NULL);
  else
    return FALSE;
  return TRUE;
}

/* After reading through the descriptor. If the file has changed, that replaces whatever the format
 * made of its bytes. */
static gboolean
check_unchanged (const QdStack *stack, GError **error)
{
  GError *change = NULL;

  if (stack->source.descriptor < 0 || qd_input_check (stack->input, &change))
    return TRUE;
  g_clear_error (error);
  g_propagate_error (error, change);
  return FALSE;
}

QdStack *
qd_stack_open (const char *path, QdReadOptions options, QdJob *job, GError **error)
{
  g_autoptr (QdStack) stack = stack_new ();
  g_autoptr (QdPixels) plane = NULL;
  gboolean is_open;

  stack->path = g_strdup (path);
  stack->options = options;
  if (!open_source (stack, error))
    return NULL;
  is_open = stack->format->open (stack, job, error);
  if (!check_unchanged (stack, error) || !is_open)
    {
      qd_file_prefix_error (error, path);
      return NULL;
    }
  if (stack->n_axes == 0)
    qd_stack_add_axis (stack, 'I', stack->n_planes);

  /* The companions are found by name, and would be those of whatever has that name now. */
  if ((stack->companions = qd_companions_read (path, job, error)) == NULL
      || !qd_input_check_path (stack->input, error)
      || (plane = qd_stack_read (stack, qd_stack_get_usual_plane (stack), job, error)) == NULL)
    return NULL;
  if (stack->n_planes == 1)
    close_file (stack);
  return g_steal_pointer (&stack);
}

/* A map's place and OME's sizes are those of the rows as they are stored. */
static gboolean
must_stay_as_stored (const QdStack *stack, const QdImageMetadata *metadata)
{
  g_autofree char *description = qd_tags_dup_text (metadata->tags, QD_TAG_DESCRIPTION);

  return qd_image_metadata_is_placed (metadata) || qd_companions_give_place (stack->companions)
         || qd_ome_sniff (description);
}

static QdPixels *
read_plane (QdStack *stack, guint index, QdJob *job, GError **error)
{
  g_autoptr (QdPixels) pixels = stack->format->read (stack, index, job, error);

  if (pixels == NULL || !qd_companions_apply (stack->companions, pixels, error))
    return NULL;
  qd_pixels_find_gaps (pixels);
  if (stack->options.palette == QD_PALETTE_COLORS && pixels->metadata->palette != NULL)
    {
      g_autoptr (QdPixels) values = g_steal_pointer (&pixels);

      if ((pixels = qd_pixels_apply_palette (values, job, error)) == NULL)
        return NULL;
    }
  return pixels->metadata->orientation == 1 || must_stay_as_stored (stack, pixels->metadata)
             ? g_steal_pointer (&pixels)
             : qd_pixels_orient (g_steal_pointer (&pixels), job, error);
}

QdPixels *
qd_stack_read (QdStack *stack, guint index, QdJob *job, GError **error)
{
  QD_LOCK_SCOPE (&stack->lock);

  g_return_val_if_fail (index < stack->n_planes, NULL);

  if (stack->latest == NULL || stack->latest_index != index)
    {
      g_clear_pointer (&stack->latest, qd_pixels_unref);
      stack->latest = read_plane (stack, index, job, error);
      stack->latest_index = index;
      if (!check_unchanged (stack, error))
        {
          g_clear_pointer (&stack->latest, qd_pixels_unref);
          return NULL;
        }
    }
  if (stack->latest != NULL)
    return qd_pixels_ref (stack->latest);

  if (stack->n_planes > 1 && !g_cancellable_is_cancelled (qd_job_get_cancellable (job)))
    g_prefix_error (error, _ ("Plane %u of %u: "), index + 1, stack->n_planes);
  qd_file_prefix_error (error, stack->path);
  return NULL;
}

guint
qd_stack_get_usual_plane (const QdStack *stack)
{
  guint index = 0;

  for (const QdAxis *axis = stack->axes; axis < stack->axes + stack->n_axes; axis++)
    index = index * axis->length + (axis->name == 'Z' ? axis->length / 2 : 0);
  return index;
}

void
qd_stack_add_axis (QdStack *stack, char name, guint length)
{
  if (length > 1 && stack->n_axes < QD_MAX_AXES)
    stack->axes[stack->n_axes++] = (QdAxis){ name, length };
}

char *
qd_stack_format_axes (const QdStack *stack, const QdPixels *plane)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < stack->n_axes; i++)
    g_string_append_c (text, stack->axes[i].name);
  return g_string_free (g_string_append (text, plane->channels > 1 ? "YXS" : "YX"), FALSE);
}

char *
qd_stack_describe (const QdStack *stack)
{
  GString *text = g_string_new (NULL);

  for (const QdAxis *axis = stack->axes; axis < stack->axes + stack->n_axes; axis++)
    g_string_append_printf (g_string_append (text, text->len > 0 ? " × " : ""),
                            stack->delays != NULL ? _ ("%u frames")
                            : axis->name == 'T'   ? _ ("%u time points")
                            : axis->name == 'Z'   ? _ ("%u slices")
                            : axis->name == 'C'   ? _ ("%u channels")
                                                  : _ ("%u planes"),
                            axis->length);
  return g_string_free (text, FALSE);
}

char *
qd_stack_describe_plane (const QdStack *stack, guint index)
{
  GString *text = g_string_new (NULL);
  guint step = stack->n_planes;

  for (const QdAxis *axis = stack->axes; axis < stack->axes + stack->n_axes; axis++)
    {
      step /= axis->length;
      g_string_append_printf (g_string_append (text, text->len > 0 ? " · " : ""),
                              stack->delays != NULL ? _ ("Frame %u of %u")
                              : axis->name == 'T'   ? _ ("Time point %u of %u")
                              : axis->name == 'Z'   ? _ ("Slice %u of %u")
                              : axis->name == 'C'   ? _ ("Channel %u of %u")
                                                    : _ ("Plane %u of %u"),
                              index / step % axis->length + 1, axis->length);
    }
  return g_string_free (text, FALSE);
}
