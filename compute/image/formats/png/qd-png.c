/* The PNG format, still or animated. libpng does not know animations. There, a frame is a patch
 * that is drawn over those before it, and its chunks make a still PNG. A plane is the whole picture
 * at a frame, and is written whole. */

#include "qd-png-private.h"

#include <png.h>

#define CONTROL_BYTES 26
#define HEADER_BYTES 13
#define SEQUENCE_BYTES 4

enum
{
  DISPOSE_NONE,
  DISPOSE_BACKGROUND,
  DISPOSE_PREVIOUS,
};

typedef struct
{
  guint32 width, height, x, y;
  guint8 dispose, blends;
  QdPngChunk control; /* the fcTL chunk, which the frame's data follows */
} Frame;

typedef struct
{
  GArray *frames;
  QdPixels *canvas; /* what the next frame is drawn over */
  guint next;
} Animation;

static void
animation_free (gpointer data)
{
  Animation *animation = data;

  g_array_unref (animation->frames);
  g_clear_pointer (&animation->canvas, qd_pixels_unref);
  g_free (animation);
}

static guint32
get_number (const QdPngChunk *chunk, gsize offset)
{
  return qd_file_view_get_uint (
      &(QdFileView){ chunk->data, .size = chunk->size, .is_big_endian = TRUE }, offset, 4);
}

static gpointer
fail_damaged (GError **error)
{
  return qd_fail_null (error, QD_ERROR_INPUT, _ ("A frame of the animated PNG is damaged."));
}

static gboolean
open_png (QdImageFile *file, gpointer *state, QdJob *job, GError **error)
{
  QdStack *stack = &file->stack;
  g_autoptr (GArray) frames = g_array_new (FALSE, FALSE, sizeof (Frame));
  g_autoptr (GArray) delays = g_array_new (FALSE, FALSE, sizeof (guint32));
  guint32 claimed = 0;

  for (QdPngChunk chunk = { 0 }; qd_png_next_chunk (file->view.data, file->view.size, &chunk);)
    if (chunk.id == QD_PNG_ID ("acTL"))
      {
        claimed = get_number (&chunk, 0);
        stack->n_plays = get_number (&chunk, 4);
      }
    else if (chunk.id == QD_PNG_ID ("IDAT"))
      {
        if (claimed == 0)
          return TRUE;
        stack->has_still = frames->len == 0;
      }
    else if (chunk.id == QD_PNG_ID ("fcTL") && claimed > 0)
      {
        if (chunk.size != CONTROL_BYTES || !qd_png_chunk_is_intact (&chunk))
          return fail_damaged (error) != NULL;
        g_array_append_val (frames, ((Frame){ get_number (&chunk, 4), get_number (&chunk, 8),
                                              get_number (&chunk, 12), get_number (&chunk, 16),
                                              chunk.data[24], chunk.data[25], chunk }));
        g_array_append_val (delays, (guint32){ get_number (&chunk, 20) });
      }

  if (frames->len != claimed)
    return qd_fail (error, QD_ERROR_INPUT, _ ("The PNG tells of %u frames, but holds %u."), claimed,
                    frames->len);
  if (claimed == 0)
    return TRUE;

  stack->n_planes = claimed + stack->has_still;
  stack->delays = g_steal_pointer (&delays);
  *state = g_memdup2 (&(Animation){ g_steal_pointer (&frames) }, sizeof (Animation));
  qd_stack_add_axis (stack, 'T', stack->n_planes);
  return TRUE;
}

static QdPixels *
decode (const guint8 *data, gsize size, gboolean keeps_values, QdJob *job, GError **error)
{
  g_autoptr (QdRowDecoder) decoder = qd_png_start (data, size, keeps_values, job, error);

  return decoder != NULL ? qd_row_decoder_finish (decoder, job, error) : NULL;
}

static QdPixels *
decode_patch (const QdFileView *view, const Frame *frame, QdJob *job, GError **error)
{
  g_autoptr (GByteArray) still =
      g_byte_array_append (g_byte_array_new (), view->data, QD_PNG_SIGNATURE_BYTES);

  for (QdPngChunk chunk = { 0 };
       qd_png_next_chunk (view->data, view->size, &chunk) && chunk.id != QD_PNG_ID ("IDAT");)
    if (chunk.id == QD_PNG_ID ("IHDR") && chunk.size == HEADER_BYTES)
      {
        guint8 header[HEADER_BYTES];

        memcpy (memcpy (header, chunk.data, HEADER_BYTES), frame->control.data + 4, 8);
        qd_png_append_chunk (still, chunk.id, header, HEADER_BYTES);
      }
    else if (chunk.id == QD_PNG_ID ("PLTE") || chunk.id == QD_PNG_ID ("tRNS"))
      qd_png_append_chunk (still, chunk.id, chunk.data, chunk.size);

  for (QdPngChunk chunk = frame->control;
       qd_png_next_chunk (view->data, view->size, &chunk) && chunk.id != QD_PNG_ID ("fcTL");)
    if (chunk.id == QD_PNG_ID ("IDAT") || chunk.id == QD_PNG_ID ("fdAT"))
      {
        const gsize skipped = chunk.id == QD_PNG_ID ("fdAT") ? SEQUENCE_BYTES : 0;

        if (chunk.size < skipped || !qd_png_chunk_is_intact (&chunk))
          return fail_damaged (error);
        qd_png_append_chunk (still, QD_PNG_ID ("IDAT"), chunk.data + skipped, chunk.size - skipped);
      }
  qd_png_append_chunk (still, QD_PNG_ID ("IEND"), "", 0);
  return decode (still->data, still->len, FALSE, job, error);
}

static void
blend (const QdPixels *patch, gsize from, QdPixels *canvas, gsize to)
{
  const double full = qd_data_type_get_full (patch->type);
  const double above = qd_pixels_get_sample (patch, from + patch->alpha),
               below = qd_pixels_get_sample (canvas, to + patch->alpha) * (1 - above / full);

  for (int channel = 0; above > 0 && channel < patch->colors; channel++)
    qd_pixels_set_sample (canvas, to + channel,
                          (above * qd_pixels_get_sample (patch, from + channel)
                           + below * qd_pixels_get_sample (canvas, to + channel))
                              / (above + below));
  qd_pixels_set_sample (canvas, to + patch->alpha, above + below);
}

/* Without a @patch, clears the frame's place. */
static void
composite (const Frame *frame, const QdPixels *patch, QdPixels *canvas)
{
  const gsize bytes = (gsize) frame->width * canvas->channels * qd_data_types[canvas->type].size;

  for (gsize y = 0; y < frame->height; y++)
    {
      const gsize start = (frame->y + y) * canvas->width + frame->x;

      if (patch == NULL)
        memset (qd_pixels_locate (canvas, start, 0), 0, bytes);
      else if (!frame->blends || !qd_pixels_has_alpha (patch))
        memcpy (qd_pixels_locate (canvas, start, 0), qd_pixels_get_row (patch, y), bytes);
      else
        for (gsize x = 0; x < frame->width; x++)
          blend (patch, (y * frame->width + x) * patch->channels, canvas,
                 (start + x) * patch->channels);
    }
}

static QdPixels *
read_next (const QdFileView *view, Animation *animation, QdJob *job, GError **error)
{
  const Frame *frame = &g_array_index (animation->frames, Frame, animation->next);
  QdPixels *canvas = animation->canvas, *shown;
  g_autoptr (QdPixels) patch = NULL;

  if ((guint64) frame->x + frame->width > (guint64) canvas->width
      || (guint64) frame->y + frame->height > (guint64) canvas->height)
    return qd_fail_null (error, QD_ERROR_INPUT, _ ("A frame of the animated PNG lies outside it."));
  if ((patch = decode_patch (view, frame, job, error)) == NULL)
    return NULL;
  if (patch->channels != canvas->channels || patch->type != canvas->type)
    return fail_damaged (error);
  if ((shown = qd_pixels_copy (canvas, job, error)) == NULL)
    return NULL;

  composite (frame, patch, shown);
  if (frame->dispose != DISPOSE_PREVIOUS)
    memcpy (canvas->data, shown->data, qd_pixels_get_bytes (shown));
  if (frame->dispose == DISPOSE_BACKGROUND)
    composite (frame, NULL, canvas);
  animation->next++;
  return shown;
}

/* A picture's palette and transparent colour only save space, but a map's describe its values. */
static gboolean
should_keep_values (const QdImageFile *file)
{
  return file->options.palette == QD_PARAM_UNSET ? file->sidecars.has_georeference
                                                 : file->options.palette == QD_PALETTE_VALUES;
}

static QdRowDecoder *
start_png (const QdImageFile *file, QdJob *job, GError **error)
{
  return qd_png_start (file->view.data, file->view.size, should_keep_values (file), job, error);
}

static QdPixels *
read_png (const QdImageFile *file, gpointer state, guint index, QdJob *job, GError **error)
{
  const QdFileView *view = &file->view;
  Animation *animation = state; /* NULL for a still picture */

  if (animation == NULL || (file->stack.has_still && index == 0))
    return decode (view->data, view->size, animation == NULL && should_keep_values (file), job,
                   error);

  /* The still picture has the size and the metadata. */
  index -= file->stack.has_still;
  if (animation->canvas == NULL
      && (animation->canvas = decode (view->data, view->size, FALSE, job, error)) == NULL)
    return NULL;
  if (animation->next == 0 || animation->next > index)
    {
      memset (animation->canvas->data, 0, qd_pixels_get_bytes (animation->canvas));
      animation->next = 0;
    }

  while (animation->next < index)
    {
      g_autoptr (QdPixels) earlier = read_next (view, animation, job, error);

      if (earlier == NULL)
        return NULL;
    }
  return read_next (view, animation, job, error);
}

/* A chunk of @n numbers, and then @size bytes. */
static void
append_numbered (GByteArray *bytes,
                 const char *name,
                 const guint32 *numbers,
                 gsize n,
                 gconstpointer data,
                 gsize size)
{
  g_autoptr (GByteArray) body =
      g_byte_array_append (g_byte_array_new (), (const guint8 *) numbers, n * sizeof *numbers);

  qd_swap_bytes (body->data, body->len, sizeof *numbers);
  g_byte_array_append (body, data, size);
  qd_png_append_chunk (bytes, QD_PNG_ID (name), body->data, body->len);
}

static gboolean
write_png (QdImageWriter *writer, QdPixels *pixels, GError **error)
{
  const QdStack *stack = &writer->source->stack;
  const gboolean is_first = writer->index == 0;
  gboolean needs_control = !(is_first && stack->has_still);
  g_autoptr (GByteArray) still = g_byte_array_new ();
  g_autoptr (GByteArray) bytes = g_byte_array_new ();
  guint32 *sequence;

  if (stack->delays == NULL)
    return qd_png_write_plane (writer, pixels, NULL, error);
  if (!qd_png_write_plane (writer, pixels, still, error))
    return FALSE;
  if (is_first)
    {
      writer->state = g_new0 (guint32, 1);
      writer->state_free = g_free;
      g_byte_array_append (bytes, still->data, QD_PNG_SIGNATURE_BYTES);
    }

  sequence = writer->state;
  for (QdPngChunk chunk = { 0 }; qd_png_next_chunk (still->data, still->len, &chunk);)
    {
      const gboolean is_data = chunk.id == QD_PNG_ID ("IDAT");

      if (is_data && needs_control)
        append_numbered (
            bytes, "fcTL",
            (guint32[]){ (*sequence)++, pixels->width, pixels->height, 0, 0,
                         g_array_index (stack->delays, guint32, writer->index - stack->has_still) },
            6, (guint8[]){ DISPOSE_NONE, FALSE }, 2);
      needs_control &= !is_data;

      if (is_data && !is_first)
        append_numbered (bytes, "fdAT", (guint32[]){ (*sequence)++ }, 1, chunk.data, chunk.size);
      else if (chunk.id == QD_PNG_ID ("IEND") ? writer->index + 1 == stack->n_planes : is_first)
        qd_png_append_chunk (bytes, chunk.id, chunk.data, chunk.size);
      if (is_first && chunk.id == QD_PNG_ID ("IHDR"))
        append_numbered (bytes, "acTL", (guint32[]){ stack->delays->len, stack->n_plays }, 2, "",
                         0);
    }
  qd_output_write (writer->output, bytes->data, bytes->len);
  return TRUE;
}

static gboolean
sniff (const guint8 *head, gsize size)
{
  return size >= QD_PNG_SIGNATURE_BYTES && png_sig_cmp (head, 0, QD_PNG_SIGNATURE_BYTES) == 0;
}

const QdImageFormat qd_png_format = { "PNG",    ".png",         QD_DATA_U16, sniff,    open_png,
                                      read_png, animation_free, write_png,   start_png };
