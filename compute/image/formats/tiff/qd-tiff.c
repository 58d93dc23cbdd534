/* The TIFF format. This file finds which directories are planes, masks or overviews, and the axes
 * of the planes. ImageJ, OME and tifffile each describe a stack in their own way. */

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
  GArray *pages;
  gboolean is_miscounted; /* the first description gives the wrong number of planes */
} State;

/* The size and sample type of a page. */
typedef struct
{
  double width, height, samples, bits, format;
} Shape;

static void
state_free (gpointer data)
{
  State *state = data;

  g_array_unref (state->pages);
  g_free (state);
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

/* An overview is smaller than its image; some programs wrongly mark a full-size page as one. */
static gboolean
list_pages (QdImageFile *file,
            State *state,
            const QdTiffFile *handle,
            guint64 offset,
            QdJob *job,
            GError **error)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  Shape first = { 0 }, latest = { 0 };

  while (offset != 0 && g_hash_table_add (seen, GSIZE_TO_POINTER (offset)))
    {
      const guint64 here = offset;
      g_autoptr (GArray) tags = qd_ifd_read (&file->view, here, SMALL_TAG_BYTES, &offset);
      const Shape shape = read_shape (tags);
      const guint kind = QD_CLAMP (qd_tags_get_number (tags, TIFFTAG_SUBFILETYPE, 0), 0, 255);

      if (qd_job_check_cancelled (job, error))
        return FALSE;
      if (count_samples (shape) <= 0 && state->pages->len == 0)
        return qd_tiff_fail_to_read (handle, error);
      if (count_samples (shape) <= 0)
        return file->options.pages_only
               || qd_ask (error, _ ("The TIFF is cut short or damaged after page %u."),
                          state->pages->len)
               || offer_pages (error);

      if (state->pages->len > 0 && kind & FILETYPE_MASK)
        {
          if (!(kind & FILETYPE_REDUCEDIMAGE))
            g_array_index (state->pages, Page, state->pages->len - 1).mask = here;
        }
      else if (kind & FILETYPE_REDUCEDIMAGE
               && shape.width * shape.height < latest.width * latest.height)
        file->stack.n_overviews++;
      else if (kind & FILETYPE_REDUCEDIMAGE && qd_tags_find (tags, TIFFTAG_SUBIFD) != NULL)
        return qd_fail (
            error, QD_ERROR_INPUT,
            _ ("This TIFF’s page is only a preview, as in a camera’s raw file. Export the full image as a plain TIFF first."));
      else
        {
          first = state->pages->len == 0 ? shape : first;
          latest = shape;
          file->stack.is_mixed |= !are_alike (first, shape);
          file->stack.n_samples += count_samples (shape);
          file->stack.n_overviews += qd_tag_count (qd_tags_find (tags, TIFFTAG_SUBIFD));
          g_array_append_val (state->pages, ((Page){ here }));
          file->stack.n_planes = state->pages->len;
        }
    }
  return state->pages->len > 0 || qd_tiff_fail_to_read (handle, error);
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
read_description (QdImageFile *file, State *state, const GArray *tags, QdJob *job)
{
  g_autofree char *description = qd_tags_dup_text (tags, QD_TAG_DESCRIPTION);
  g_autoptr (JsonNode) shaped = parse_shaped (description);
  const Shape shape = read_shape (tags);

  file->stack.n_axes = 0;
  if (qd_ome_sniff (description))
    {
      gboolean is_part;
      const double n_planes =
          qd_ome_read (description, CLAMP (shape.samples, 1, G_MAXUINT16), &file->stack, &is_part);

      if (is_part)
        qd_job_warn (
            job,
            _ ("This is one file of an OME set. Only its own planes are filtered, and a copy has the set’s OME-XML as a comment."));
      state->is_miscounted |= is_part;
      return n_planes;
    }
  if (qd_imagej_sniff (description))
    return qd_imagej_read_axes (description, &file->stack);
  if (shaped != NULL)
    return read_shaped (shaped, shape, &file->stack);
  return qd_tag_count (qd_tags_find (tags, TAG_METAMORPH_PLANES));
}

/* Whether the samples of @n_planes follow one another, from those of the only page on. */
static gboolean
has_run_of_planes (const QdImageFile *file, const GArray *tags, double n_planes)
{
  const Shape shape = read_shape (tags);
  const double start = qd_tags_get_number (tags, TIFFTAG_STRIPOFFSETS, INFINITY);

  return file->stack.n_planes == 1 && n_planes <= G_MAXINT && fmod (shape.bits, 8) == 0
         && qd_tags_get_number (tags, TIFFTAG_COMPRESSION, COMPRESSION_NONE) == COMPRESSION_NONE
         && start + n_planes * count_samples (shape) * shape.bits / 8 <= file->view.size;
}

static gboolean
find_planes (QdImageFile *file, State *state, const GArray *tags, QdJob *job, GError **error)
{
  g_autofree char *description = qd_tags_dup_text (tags, QD_TAG_DESCRIPTION);
  const double claimed = read_description (file, state, tags, job);
  const gboolean is_imagej = qd_imagej_sniff (description);

  file->stack.has_lone_strips =
      qd_tag_count (qd_tags_find (tags, TIFFTAG_STRIPOFFSETS)) == 1
      && qd_tags_get_number (tags, TIFFTAG_COMPRESSION, COMPRESSION_NONE) != COMPRESSION_NONE;
  file->stack.is_microscopy = is_imagej || qd_ome_sniff (description);
  if (claimed <= file->stack.n_planes)
    {
      /* OME and tifffile can describe further series. */
      state->is_miscounted |= is_imagej && claimed > 0 && claimed < file->stack.n_planes;
      return TRUE;
    }
  if (!file->options.pages_only && !qd_ome_sniff (description)
      && has_run_of_planes (file, tags, claimed))
    {
      file->stack.n_planes = claimed;
      file->stack.n_samples *= claimed;
      read_description (file, state, tags, job);
      return TRUE;
    }

  /* Bio-Formats counts the colours of an RGB page as planes. */
  state->is_miscounted = TRUE;
  return file->options.pages_only
         || (is_imagej && claimed == file->stack.n_planes * read_shape (tags).samples)
         || qd_ask (error,
                    _ ("The TIFF’s description tells of %.0f planes, but the file holds %u."),
                    claimed, file->stack.n_planes)
         || offer_pages (error);
}

static gboolean
open_tiff (QdImageFile *file, gpointer *data, QdJob *job, GError **error)
{
  const guint64 first = qd_ifd_read_header (&file->view);
  State *state = *data = g_new (State, 1);
  g_auto (QdTiffFile) handle = { file->view };
  g_autoptr (GArray) tags = NULL;

  *state = (State){ g_array_new (FALSE, FALSE, sizeof (Page)) };
  if (!qd_tiff_file_open (&handle, "rm"))
    return qd_tiff_fail_to_read (&handle, error);

  tags = qd_ifd_read (&file->view, first, G_MAXSIZE, NULL);
  return list_pages (file, state, &handle, first, job, error)
         && find_planes (file, state, tags, job, error);
}

/* Removes from the description what would be wrong in a copy. */
static gboolean
revise_description (const State *state, QdPixels *pixels, GError **error)
{
  GArray *tags = pixels->metadata->tags;
  g_autofree char *description = qd_tags_dup_text (tags, QD_TAG_DESCRIPTION);
  g_autoptr (JsonNode) shaped = parse_shaped (description);
  const Shape shape = { pixels->width, pixels->height, pixels->channels };

  /* tifffile can store each of several series as one page and a run of planes. */
  if (shaped != NULL && state->pages->len > 1
      && strstr (description, "\"truncated\": true") != NULL)
    return qd_fail (
        error, QD_ERROR_INPUT,
        _ ("This TIFF holds a volume in one page, which is not read. Save it with a page for each slice."));

  if (qd_imagej_sniff (description) && state->is_miscounted)
    qd_imagej_forget_planes (pixels->metadata);
  else if (qd_ome_sniff (description) && state->is_miscounted)
    /* Inside a comment, no program takes it for the layout of the file. */
    qd_tags_replace_text (tags, QD_TAG_DESCRIPTION, "\\A.+",
                          "The OME-XML of the source follows.\n\\0\nEnd of the source's.");
  else if (qd_json_get (shaped, "shape") == NULL)
    return TRUE;
  else if (!state->is_miscounted && pixels->metadata->orientation < 5
           && count_shaped_axes (shaped, shape) >= 0)
    qd_tags_replace_text (tags, QD_TAG_DESCRIPTION, ",\\s*\"truncated\":\\s*true", "");
  else
    qd_tags_remove (tags, QD_TAG_DESCRIPTION);
  return TRUE;
}

static QdPixels *
read_tiff (const QdImageFile *file, gpointer data, guint index, QdJob *job, GError **error)
{
  const State *state = data;
  const guint skipped = index < state->pages->len ? 0 : index;
  const Page *page = &g_array_index (state->pages, Page, index - skipped);
  g_autoptr (QdPixels) pixels = qd_tiff_read_image (&file->view, page->image, skipped, job, error);

  if (pixels == NULL || !revise_description (state, pixels, error))
    return NULL;

  if (skipped > 0)
    {
      qd_tags_remove (pixels->metadata->tags, QD_TAG_DESCRIPTION);
      qd_tags_remove (pixels->metadata->tags, QD_TAG_IMAGEJ_SIZES);
      qd_tags_remove (pixels->metadata->tags, QD_TAG_IMAGEJ_DATA);
    }
  if (page->mask == 0)
    return g_steal_pointer (&pixels);

  pixels->mask = qd_tiff_read_image (&file->view, page->mask, 0, job, error);
  if (pixels->mask == NULL)
    return NULL;
  if (pixels->mask->width != pixels->width || pixels->mask->height != pixels->height
      || pixels->mask->channels != 1 || pixels->mask->type != QD_DATA_U8)
    return qd_fail_null (error, QD_ERROR_INPUT,
                         _ ("The TIFF’s mask is not one band of the image’s %d × %d pixels."),
                         pixels->width, pixels->height);
  return g_steal_pointer (&pixels);
}

static gboolean
sniff (const guint8 *head, gsize size)
{
  return size >= 8
         && ((memcmp (head, "II", 2) == 0 && (head[2] == 42 || head[2] == 43) && head[3] == 0)
             || (memcmp (head, "MM", 3) == 0 && (head[3] == 42 || head[3] == 43)));
}

const QdImageFormat qd_tiff_format = { "TIFF",
                                       ".tif .tiff",
                                       QD_PARAM_UNSET,
                                       sniff,
                                       open_tiff,
                                       read_tiff,
                                       state_free,
                                       qd_tiff_write_plane,
                                       .is_read_by_range = TRUE,
                                       .has_geotiff_tags = TRUE };
