/* Which directories of a TIFF are planes, and what their axes are. The others are masks and
 * overviews. ImageJ, OME and tifffile each describe a stack in their own way. */

#include "qd-imagej.h"
#include "qd-json.h"
#include "qd-ome.h"
#include "qd-question.h"
#include "qd-tiff-private.h"

#define SMALL_TAG_BYTES 64
#define TAG_METAMORPH_PLANES 33629

typedef struct
{
  guint64 image, mask; /* their directories; 0 without a mask */
} Page;

typedef struct
{
  QdTiffStream stream;
  TIFF *tiff;
  GArray *pages;
  gboolean is_miscounted; /* the first description tells of other planes than there are */
} Reader;

/* Of a page's samples. */
typedef struct
{
  double width, height, samples, bits, format;
} Shape;

static void
reader_free (gpointer data)
{
  Reader *reader = data;

  g_clear_pointer (&reader->tiff, TIFFClose);
  g_array_unref (reader->pages);
  g_free (reader);
}

static Shape
read_shape (const GArray *tags)
{
  return (Shape){ qd_tags_get_number (tags, TIFFTAG_IMAGEWIDTH, 0),
                  qd_tags_get_number (tags, TIFFTAG_IMAGELENGTH, 0),
                  qd_tags_get_number (tags, TIFFTAG_SAMPLESPERPIXEL, 1),
                  qd_tags_get_number (tags, TIFFTAG_BITSPERSAMPLE, 1),
                  qd_tags_get_number (tags, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT) };
}

static double
count_samples (Shape shape)
{
  return shape.width * shape.height * shape.samples;
}

static gboolean
are_alike (Shape a, Shape b)
{
  return a.width == b.width && a.height == b.height && a.samples == b.samples && a.bits == b.bits
         && a.format == b.format;
}

static gboolean
offer_pages (GError **error)
{
  qd_offer (error, _ ("Take the pages that are there"), "pages-only", "true", NULL);
  return FALSE;
}

/* An overview is smaller than its image; some programs mark a page so that is not. */
static gboolean
list_pages (QdStack *stack, guint64 offset, QdJob *job, GError **error)
{
  Reader *reader = stack->reader;
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  Shape first = { 0 }, latest = { 0 };

  while (offset != 0 && g_hash_table_add (seen, GSIZE_TO_POINTER (offset)))
    {
      const guint64 here = offset;
      g_autoptr (GArray) tags = qd_tags_read (&stack->source, here, SMALL_TAG_BYTES, &offset);
      const Shape shape = read_shape (tags);
      const guint kind = QD_CLAMP (qd_tags_get_number (tags, TIFFTAG_SUBFILETYPE, 0), 0, 255);

      if (qd_job_check_cancelled (job, error))
        return FALSE;
      if (count_samples (shape) <= 0 && reader->pages->len == 0)
        return qd_tiff_fail_to_read (&reader->stream, error) != NULL;
      if (count_samples (shape) <= 0)
        return stack->options.pages_only
               || qd_ask (error, _ ("The TIFF is cut short or damaged after page %u."),
                          reader->pages->len)
               || offer_pages (error);

      if (reader->pages->len > 0 && kind & FILETYPE_MASK)
        {
          if (!(kind & FILETYPE_REDUCEDIMAGE))
            g_array_index (reader->pages, Page, reader->pages->len - 1).mask = here;
        }
      else if (kind & FILETYPE_REDUCEDIMAGE
               && shape.width * shape.height < latest.width * latest.height)
        stack->n_overviews++;
      else if (kind & FILETYPE_REDUCEDIMAGE && qd_tags_find (tags, TIFFTAG_SUBIFD) != NULL)
        return qd_fail (
            error, QD_ERROR_INPUT,
            _ ("This TIFF’s page is only a preview, as in a camera’s raw file. Export the full image as a plain TIFF first."));
      else
        {
          first = reader->pages->len == 0 ? shape : first;
          latest = shape;
          stack->is_mixed |= !are_alike (first, shape);
          stack->n_samples += count_samples (shape);
          stack->n_overviews += qd_tag_count (qd_tags_find (tags, TIFFTAG_SUBIFD));
          g_array_append_val (reader->pages, ((Page){ here }));
          stack->n_planes = reader->pages->len;
        }
    }
  return reader->pages->len > 0 || qd_tiff_fail_to_read (&reader->stream, error) != NULL;
}

/* tifffile's description: {"shape": [5, 8, 8], "axes": "ZYX"}. NULL if it is another. */
static JsonNode *
parse_shaped (const char *description)
{
  return description != NULL && g_str_has_prefix (description, "{")
                 && strstr (description, "\"shape\":") != NULL
             ? json_from_string (description, NULL)
             : NULL;
}

/* How many of the shape's first numbers count pages like @page; -1 if none do. */
static int
count_shaped_axes (JsonNode *shaped, Shape page)
{
  JsonNode *shape = qd_json_get (shaped, "shape");
  int n = qd_json_get_length (shape);
  double samples = 1;

  while (n > 0 && samples < count_samples (page))
    samples *= qd_json_get_number (qd_json_get_item (shape, --n), 0);
  return samples == count_samples (page) ? n : -1;
}

static double
read_shaped (JsonNode *shaped, Shape page, QdStack *stack)
{
  JsonNode *shape = qd_json_get (shaped, "shape");
  const char *names = qd_json_get_string (qd_json_get (shaped, "axes"), "");
  const int n = count_shaped_axes (shaped, page);
  double n_planes = n >= 0;

  for (int i = 0; i < n; i++)
    n_planes *= floor (MAX (qd_json_get_number (qd_json_get_item (shape, i), 0), 0));
  for (int i = 0; i < n && n <= QD_MAX_AXES && n_planes == stack->n_planes; i++)
    qd_stack_add_axis (
        stack,
        strlen (names) == qd_json_get_length (shape) && g_ascii_isalpha (names[i]) ? names[i] : 'I',
        qd_json_get_number (qd_json_get_item (shape, i), 0));
  return n_planes;
}

/* How many planes the first directory says that the file has, or 0. The axes follow if it has. */
static double
read_description (QdStack *stack, const GArray *tags, QdJob *job)
{
  g_autofree char *description = qd_tags_dup_text (tags, QD_TAG_DESCRIPTION);
  g_autoptr (JsonNode) shaped = parse_shaped (description);
  const Shape shape = read_shape (tags);

  stack->n_axes = 0;
  if (qd_ome_sniff (description))
    {
      const QdOmeLayout layout =
          qd_ome_read (description, CLAMP (shape.samples, 1, G_MAXUINT16), stack);

      if (layout.is_part)
        qd_job_warn (
            job,
            _ ("This is one file of an OME set. Only its own planes are filtered, and a copy has the set’s OME-XML as a comment."));
      ((Reader *) stack->reader)->is_miscounted |= layout.is_part;
      return layout.n_planes;
    }
  if (qd_imagej_sniff (description))
    {
      qd_imagej_read_axes (description, stack);
      return qd_imagej_count_planes (description);
    }
  if (shaped != NULL)
    return read_shaped (shaped, shape, stack);
  return qd_tag_count (qd_tags_find (tags, TAG_METAMORPH_PLANES));
}

/* Whether the samples of @n_planes follow one another, from those of the only page on. */
static gboolean
has_run_of_planes (const QdStack *stack, const GArray *tags, double n_planes)
{
  const Shape shape = read_shape (tags);
  const double start = qd_tags_get_number (tags, TIFFTAG_STRIPOFFSETS, INFINITY);

  return stack->n_planes == 1 && n_planes <= G_MAXINT && fmod (shape.bits, 8) == 0
         && qd_tags_get_number (tags, TIFFTAG_COMPRESSION, COMPRESSION_NONE) == COMPRESSION_NONE
         && start + n_planes * count_samples (shape) * shape.bits / 8 <= stack->source.size;
}

static gboolean
find_planes (QdStack *stack, const GArray *tags, QdJob *job, GError **error)
{
  Reader *reader = stack->reader;
  g_autofree char *description = qd_tags_dup_text (tags, QD_TAG_DESCRIPTION);
  const double claimed = read_description (stack, tags, job);
  const gboolean is_imagej = qd_imagej_sniff (description);

  stack->holds_intensities = is_imagej || qd_ome_sniff (description);
  if (claimed <= stack->n_planes)
    {
      /* OME and tifffile can describe further series. */
      reader->is_miscounted |= is_imagej && claimed > 0 && claimed < stack->n_planes;
      return TRUE;
    }
  if (!stack->options.pages_only && !qd_ome_sniff (description)
      && has_run_of_planes (stack, tags, claimed))
    {
      stack->n_planes = claimed;
      stack->n_samples *= claimed;
      read_description (stack, tags, job);
      return TRUE;
    }

  /* Bio-Formats counts the colours of an RGB page as planes. */
  reader->is_miscounted = TRUE;
  return stack->options.pages_only
         || (is_imagej && claimed == stack->n_planes * read_shape (tags).samples)
         || qd_ask (error,
                    _ ("The TIFF’s description tells of %.0f planes, but the file holds %u."),
                    claimed, stack->n_planes)
         || offer_pages (error);
}

gboolean
qd_tiff_open_stack (QdStack *stack, QdJob *job, GError **error)
{
  const guint64 first = qd_tag_source_read_header (&stack->source);
  Reader *reader = g_new (Reader, 1);
  g_autoptr (GArray) tags = NULL;

  *reader = (Reader){ { stack->source }, .pages = g_array_new (FALSE, FALSE, sizeof (Page)) };
  stack->reader = reader;
  stack->reader_free = reader_free;
  if ((reader->tiff = qd_tiff_open (&reader->stream, "rm")) == NULL)
    return qd_tiff_fail_to_read (&reader->stream, error) != NULL;

  tags = qd_tags_read (&stack->source, first, G_MAXSIZE, NULL);
  return list_pages (stack, first, job, error) && find_planes (stack, tags, job, error);
}

/* So that a copy's description is true of the copy. */
static void
revise_description (const Reader *reader, QdPixels *pixels)
{
  QdImageMetadata *metadata = pixels->metadata;
  g_autofree char *description = qd_tags_dup_text (metadata->tags, QD_TAG_DESCRIPTION);
  g_autoptr (JsonNode) shaped = parse_shaped (description);
  g_autofree char *revised = NULL;

  if (qd_imagej_sniff (description) && reader->is_miscounted)
    qd_imagej_forget_planes (metadata);
  else if (qd_ome_sniff (description) && reader->is_miscounted)
    qd_tags_set_text (metadata->tags, QD_TAG_DESCRIPTION, revised = qd_ome_quote (description));
  else if (qd_json_get (shaped, "shape") != NULL)
    {
      const gboolean holds =
          !reader->is_miscounted && metadata->orientation < 5
          && count_shaped_axes (shaped, (Shape){ pixels->width, pixels->height, pixels->channels })
                 >= 0;

      revised = holds ? qd_replace_matches (description, ",\\s*\"truncated\":\\s*true", "") : NULL;
      qd_tags_set_text (metadata->tags, QD_TAG_DESCRIPTION, revised);
    }
}

/* tifffile can store each of several series as one page and a run of planes. */
static gboolean
check_series (const QdStack *stack, const QdPixels *pixels, GError **error)
{
  g_autofree char *description = qd_tags_dup_text (pixels->metadata->tags, QD_TAG_DESCRIPTION);
  g_autoptr (JsonNode) shaped = parse_shaped (description);

  return shaped == NULL || ((Reader *) stack->reader)->pages->len == 1
         || strstr (description, "\"truncated\": true") == NULL
         || qd_fail (
             error, QD_ERROR_INPUT,
             _ ("This TIFF holds a volume in one page, which is not read. Save it with a page for each slice."));
}

QdPixels *
qd_tiff_read_plane (QdStack *stack, guint index, QdJob *job, GError **error)
{
  Reader *reader = stack->reader;
  const guint skipped = index < reader->pages->len ? 0 : index;
  const Page *page = &g_array_index (reader->pages, Page, index - skipped);
  g_autoptr (QdPixels) pixels =
      qd_tiff_read_image (reader->tiff, &reader->stream, page->image, skipped, job, error);

  if (pixels == NULL || !check_series (stack, pixels, error))
    return NULL;

  if (skipped > 0)
    {
      qd_tags_remove (pixels->metadata->tags, QD_TAG_DESCRIPTION);
      qd_tags_remove (pixels->metadata->tags, QD_TAG_IMAGEJ_SIZES);
      qd_tags_remove (pixels->metadata->tags, QD_TAG_IMAGEJ_DATA);
    }
  revise_description (reader, pixels);
  if (page->mask == 0)
    return g_steal_pointer (&pixels);

  pixels->mask = qd_tiff_read_image (reader->tiff, &reader->stream, page->mask, 0, job, error);
  if (pixels->mask == NULL)
    return NULL;
  if (pixels->mask->width != pixels->width || pixels->mask->height != pixels->height
      || pixels->mask->channels != 1 || pixels->mask->type != QD_DATA_U8)
    return qd_fail_null (error, QD_ERROR_INPUT,
                         _ ("The TIFF’s mask is not one band of the image’s %d × %d pixels."),
                         pixels->width, pixels->height);
  return g_steal_pointer (&pixels);
}
