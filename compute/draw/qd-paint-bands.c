#include "qd-paint-bands.h"

#include "qd-memory-cap.h"
#include "qd-raster.h"

/* Enough to even out the load on many cores. Each band goes through all that is drawn. */
#define MAX_BANDS 32
#define MIN_BAND_ROWS 16

static const cairo_user_data_key_t threads_key;

/* What every band takes over from the whole. */
typedef struct
{
  cairo_surface_t *surface;
  double scale;
  cairo_matrix_t matrix;
  QdRect clip;
} Whole;

void
qd_paint_set_threads (cairo_t *cr, int threads)
{
  cairo_set_user_data (cr, &threads_key, GINT_TO_POINTER (threads), NULL);
}

int
qd_paint_get_threads (cairo_t *cr)
{
  return GPOINTER_TO_INT (cairo_get_user_data (cr, &threads_key));
}

gboolean
qd_paint_has_bands (cairo_t *cr)
{
  return qd_paint_get_threads (cr) > 0
         && cairo_surface_get_type (cairo_get_target (cr)) == CAIRO_SURFACE_TYPE_IMAGE;
}

/* Fails unless the clip is one rectangle of whole pixels. */
static gboolean
describe_whole (cairo_t *cr, Whole *whole)
{
  cairo_rectangle_list_t *clip = cairo_copy_clip_rectangle_list (cr);
  const cairo_rectangle_t *rect = clip->num_rectangles == 1 ? clip->rectangles : NULL;

  whole->surface = cairo_get_target (cr);
  cairo_surface_get_device_scale (whole->surface, &whole->scale, NULL);
  cairo_get_matrix (cr, &whole->matrix);
  whole->clip =
      rect != NULL ? (QdRect){ rect->x, rect->y, rect->width, rect->height } : (QdRect){ 0 };
  cairo_rectangle_list_destroy (clip);
  return whole->clip.height > 0;
}

static void
draw_clipped (cairo_t *cr, QdBandFunc draw, gconstpointer data)
{
  double left, top, right, bottom;

  cairo_clip_extents (cr, &left, &top, &right, &bottom);
  cairo_save (cr);
  draw (cr, top, bottom, data);
  cairo_restore (cr);
}

/* Threads may not share a surface, so the band gets one of its own over the same pixels. */
static cairo_t *
open_band (const Whole *whole, int first_row, int n_rows)
{
  const int width = cairo_image_surface_get_width (whole->surface);
  g_autoptr (QdSurface) surface =
      cairo_image_surface_create_for_data (cairo_image_surface_get_data (whole->surface),
                                           cairo_image_surface_get_format (whole->surface), width,
                                           cairo_image_surface_get_height (whole->surface),
                                           cairo_image_surface_get_stride (whole->surface));
  cairo_t *band;

  cairo_surface_set_device_scale (surface, whole->scale, whole->scale);
  band = cairo_create (surface);
  qd_paint_clip (
      band, &(QdRect){ 0, first_row / whole->scale, width / whole->scale, n_rows / whole->scale });
  cairo_set_matrix (band, &whole->matrix);
  qd_paint_clip (band, &whole->clip);
  return band;
}

void
qd_paint_in_bands (cairo_t *cr, QdBandFunc draw, gconstpointer data)
{
  Whole whole;
  int height, rows;

  if (!qd_paint_has_bands (cr) || !describe_whole (cr, &whole))
    {
      draw_clipped (cr, draw, data);
      return;
    }

  height = cairo_image_surface_get_height (whole.surface);
  rows = MAX (qd_div_up (height, MAX_BANDS), MIN_BAND_ROWS);
  cairo_surface_flush (whole.surface);

#pragma omp parallel for num_threads(qd_paint_get_threads(cr)) schedule(dynamic)
  for (int first = 0; first < height; first += rows)
    {
      cairo_t *band = open_band (&whole, first, rows);
      GError *failure = NULL;

      draw_clipped (band, draw, data);
      if (!qd_paint_finish (band, &failure))
        {
#pragma omp critical
          qd_paint_keep_failure (cr, failure);
        }
    }
  cairo_surface_mark_dirty (whole.surface);
}

typedef struct
{
  cairo_path_t *path;
  cairo_fill_rule_t rule;
  cairo_antialias_t antialias;
  cairo_pattern_t *source;
} Shape;

/* A ring that lies wholly above or below the band adds nothing to it. */
static void
draw_shape (cairo_t *band, double top, double bottom, gconstpointer data)
{
  const Shape *shape = data;
  cairo_path_data_t *words = shape->path->data;
  const int n = shape->path->num_data;

  for (int first = 0, end = 0; first < n; first = end)
    {
      double high = INFINITY, low = -INFINITY;

      do
        for (int left = words[end++].header.length - 1; left > 0; left--, end++)
          {
            high = MIN (high, words[end].point.y);
            low = MAX (low, words[end].point.y);
          }
      while (end < n && words[end].header.type != CAIRO_PATH_MOVE_TO);
      if (low > top && high < bottom)
        cairo_append_path (band,
                           &(cairo_path_t){ CAIRO_STATUS_SUCCESS, words + first, end - first });
    }
  cairo_set_antialias (band, shape->antialias);
  cairo_set_fill_rule (band, shape->rule);
  cairo_set_source (band, shape->source);
  cairo_fill (band);
}

void
qd_paint_fill_large_path (cairo_t *cr)
{
  const Shape shape = { cairo_copy_path (cr), cairo_get_fill_rule (cr), cairo_get_antialias (cr),
                        cairo_get_source (cr) };

  cairo_new_path (cr);
  qd_paint_in_bands (cr, draw_shape, &shape);
  cairo_path_destroy (shape.path);
}

typedef struct
{
  cairo_surface_t *surface;
  const QdRect *rect;
  cairo_filter_t filter;
} Image;

static void
draw_image (cairo_t *band, double top, double bottom, gconstpointer data)
{
  const Image *image = data;

  qd_paint_image (band, image->surface, image->rect, image->filter);
}

/* An SVG holds its images as PNG, which cairo would encode slowly. It needs less memory for
 * that, so under a cap the work is left to it. */
static void
attach_png (cairo_surface_t *image, int threads)
{
  const gsize bytes =
      (gsize) cairo_image_surface_get_stride (image) * cairo_image_surface_get_height (image);
  GByteArray *png = g_byte_array_new ();

  if (qd_memory_is_capped () || !qd_check_room (2 * bytes, NULL)
      || !qd_raster_write_png (image, (QdPngSink){ .bytes = png }, threads, NULL, NULL)
      || cairo_surface_set_mime_data (image, CAIRO_MIME_TYPE_PNG, png->data, png->len,
                                      (cairo_destroy_func_t) g_byte_array_unref, png)
             != CAIRO_STATUS_SUCCESS)
    g_byte_array_unref (png);
}

void
qd_paint_large_image (cairo_t *cr,
                      cairo_surface_t *image,
                      const QdRect *rect,
                      cairo_filter_t filter)
{
  if (cairo_surface_get_type (cairo_get_target (cr)) == CAIRO_SURFACE_TYPE_SVG)
    attach_png (image, MAX (qd_paint_get_threads (cr), 1));
  qd_paint_in_bands (cr, draw_image, &(Image){ image, rect, filter });
}
