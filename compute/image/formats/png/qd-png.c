/* Animated PNG, which libpng does not know. A frame is a patch that is laid on those before it, and
 * its chunks make a still PNG. A plane is the whole picture at a frame, and is written whole. */

#include "qd-png-private.h"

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
  QdPngChunk control; /* its data follows that */
} Frame;

typedef struct
{
  GArray *frames;
  QdPixels *canvas; /* what the next frame is laid on */
  guint next;
} Reader;

static void
reader_free (gpointer data)
{
  Reader *reader = data;

  g_array_unref (reader->frames);
  g_clear_pointer (&reader->canvas, qd_pixels_unref);
  g_free (reader);
}

static guint32
get_number (const QdPngChunk *chunk, gsize offset)
{
  return qd_tag_source_get_number (
      &(QdTagSource){ chunk->data, .size = chunk->size, .is_big_endian = TRUE }, offset, 4);
}

static gpointer
fail_damaged (GError **error)
{
  return qd_fail_null (error, QD_ERROR_INPUT, _ ("A frame of the animated PNG is damaged."));
}

gboolean
qd_apng_open (QdStack *stack, QdJob *job, GError **error)
{
  g_autoptr (GArray) frames = g_array_new (FALSE, FALSE, sizeof (Frame));
  g_autoptr (GArray) delays = g_array_new (FALSE, FALSE, sizeof (guint32));
  guint32 claimed = 0;
  Reader *reader;

  for (QdPngChunk chunk = { 0 };
       qd_png_next_chunk (stack->source.data, stack->source.size, &chunk);)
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
  stack->reader = reader = g_new0 (Reader, 1);
  stack->reader_free = reader_free;
  reader->frames = g_steal_pointer (&frames);
  qd_stack_add_axis (stack, 'T', stack->n_planes);
  return TRUE;
}

static QdPixels *
decode_patch (const QdStack *stack, const Frame *frame, QdJob *job, GError **error)
{
  const guint8 *data = stack->source.data;
  const gsize size = stack->source.size;
  g_autoptr (GByteArray) still =
      g_byte_array_append (g_byte_array_new (), data, QD_PNG_SIGNATURE_BYTES);

  for (QdPngChunk chunk = { 0 };
       qd_png_next_chunk (data, size, &chunk) && chunk.id != QD_PNG_ID ("IDAT");)
    if (chunk.id == QD_PNG_ID ("IHDR") && chunk.size == HEADER_BYTES)
      {
        guint8 header[HEADER_BYTES];

        memcpy (memcpy (header, chunk.data, HEADER_BYTES), frame->control.data + 4, 8);
        qd_png_append_chunk (still, chunk.id, header, HEADER_BYTES);
      }
    else if (chunk.id == QD_PNG_ID ("PLTE") || chunk.id == QD_PNG_ID ("tRNS"))
      qd_png_append_chunk (still, chunk.id, chunk.data, chunk.size);

  for (QdPngChunk chunk = frame->control;
       qd_png_next_chunk (data, size, &chunk) && chunk.id != QD_PNG_ID ("fcTL");)
    if (chunk.id == QD_PNG_ID ("IDAT") || chunk.id == QD_PNG_ID ("fdAT"))
      {
        const gsize skipped = chunk.id == QD_PNG_ID ("fdAT") ? SEQUENCE_BYTES : 0;

        if (chunk.size < skipped || !qd_png_chunk_is_intact (&chunk))
          return fail_damaged (error);
        qd_png_append_chunk (still, QD_PNG_ID ("IDAT"), chunk.data + skipped, chunk.size - skipped);
      }
  qd_png_append_chunk (still, QD_PNG_ID ("IEND"), "", 0);
  return qd_png_decode (still->data, still->len, FALSE, job, error);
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
lay_patch (const Frame *frame, const QdPixels *patch, QdPixels *canvas)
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
read_next (const QdStack *stack, Reader *reader, QdJob *job, GError **error)
{
  const Frame *frame = &g_array_index (reader->frames, Frame, reader->next);
  QdPixels *canvas = reader->canvas, *shown;
  g_autoptr (QdPixels) patch = NULL;

  if ((guint64) frame->x + frame->width > (guint64) canvas->width
      || (guint64) frame->y + frame->height > (guint64) canvas->height)
    return qd_fail_null (error, QD_ERROR_INPUT, _ ("A frame of the animated PNG lies outside it."));
  if ((patch = decode_patch (stack, frame, job, error)) == NULL)
    return NULL;
  if (patch->channels != canvas->channels || patch->type != canvas->type)
    return fail_damaged (error);
  if ((shown = qd_pixels_copy (canvas, job, error)) == NULL)
    return NULL;

  lay_patch (frame, patch, shown);
  if (frame->dispose != DISPOSE_PREVIOUS)
    memcpy (canvas->data, shown->data, qd_pixels_get_bytes (shown));
  if (frame->dispose == DISPOSE_BACKGROUND)
    lay_patch (frame, NULL, canvas);
  reader->next++;
  return shown;
}

QdPixels *
qd_apng_read (QdStack *stack, guint index, QdJob *job, GError **error)
{
  Reader *reader = stack->reader;

  if (stack->has_still && index == 0)
    return qd_png_decode (stack->source.data, stack->source.size, FALSE, job, error);

  /* The still picture has the size and the metadata. */
  index -= stack->has_still;
  if (reader->canvas == NULL
      && (reader->canvas =
              qd_png_decode (stack->source.data, stack->source.size, FALSE, job, error))
             == NULL)
    return NULL;
  if (reader->next == 0 || reader->next > index)
    {
      memset (reader->canvas->data, 0, qd_pixels_get_bytes (reader->canvas));
      reader->next = 0;
    }

  while (reader->next < index)
    {
      g_autoptr (QdPixels) earlier = read_next (stack, reader, job, error);

      if (earlier == NULL)
        return NULL;
    }
  return read_next (stack, reader, job, error);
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

gboolean
qd_apng_write (QdImageWriter *writer, const QdPixels *pixels, GError **error)
{
  const QdStack *stack = writer->stack;
  const gboolean is_first = writer->index == 0;
  gboolean needs_control = !(is_first && stack->has_still);
  g_autoptr (GByteArray) still = NULL;
  g_autoptr (GByteArray) bytes = g_byte_array_new ();
  guint32 *sequence;

  if (!qd_png_write_plane (pixels, NULL, &still, error))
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
