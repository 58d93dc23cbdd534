#include "qd-coast.h"

#include "qd-alloc.h"

/* A piece that starts so far behind the globe is all hidden, and may lie round the far point, from
 * where it could not be led round the limb. */
#define HIDDEN_DEPTH (-0.5)

typedef struct
{
  cairo_t *cr;
  const QdViewport *viewport;
  QdGshhgShape shape;
} Pen;

static void
trace_piece (const GArray *places, gconstpointer data)
{
  const Pen *pen = data;

  if (pen->shape == QD_GSHHG_SHORES)
    qd_viewport_trace_line (pen->viewport, pen->cr, places);
  else if (qd_viewport_project (pen->viewport, g_array_index (places, QdLonLat, 0)).z
           > HIDDEN_DEPTH)
    {
      cairo_new_sub_path (pen->cr);
      qd_viewport_trace_ring (pen->viewport, pen->cr, places);
    }
}

gboolean
qd_coast_trace (cairo_t *cr, const QdViewport *viewport, QdGshhgShape shape, GError **error)
{
  const QdExtent region = qd_viewport_get_region (viewport);

  cairo_set_fill_rule (cr, CAIRO_FILL_RULE_EVEN_ODD);
  return qd_gshhg_visit (shape, &region, 1 / qd_viewport_get_scale (viewport), trace_piece,
                         &(Pen){ cr, viewport, shape }, error);
}

cairo_surface_t *
qd_mask_new (QdSize size, GError **error)
{
  g_autoptr (QdSurface) mask =
      cairo_image_surface_create (CAIRO_FORMAT_A8, size.width, size.height);

  if (!qd_paint_check_status (cairo_surface_status (mask), error) || !qd_paint_check_room (error))
    return NULL;
  qd_ask_for_huge_pages (cairo_image_surface_get_data (mask), (gsize) size.width * size.height);
  return g_steal_pointer (&mask);
}

cairo_surface_t *
qd_coast_new_land (const QdViewport *viewport, GError **error)
{
  g_autoptr (QdSurface) land = qd_mask_new (
      (QdSize){ ceil (viewport->view.frame.width), ceil (viewport->view.frame.height) }, error);
  gboolean is_traced;
  cairo_t *cr;

  if (land == NULL)
    return NULL;

  cr = cairo_create (land);
  is_traced = qd_coast_trace (cr, viewport, QD_GSHHG_LAND, error);
  cairo_fill (cr);
  return qd_paint_finish (cr, is_traced ? error : NULL) && is_traced ? g_steal_pointer (&land)
                                                                     : NULL;
}

/* The line is strongest where the blurred land is one half. */
cairo_surface_t *
qd_coast_new_shore (cairo_surface_t *land, int threads, GError **error)
{
  const int width = cairo_image_surface_get_width (land),
            height = cairo_image_surface_get_height (land);
  cairo_surface_t *shore = qd_mask_new ((QdSize){ width, height }, error);

  if (shore == NULL)
    return NULL;

#pragma omp parallel for num_threads(threads)
  for (int y = 0; y < height; y++)
    {
      const guint8 *above = qd_mask_row (land, MAX (y - 1, 0)), *level = qd_mask_row (land, y),
                   *below = qd_mask_row (land, MIN (y + 1, height - 1));
      guint8 *line = qd_mask_row (shore, y);

#pragma omp simd
      for (int x = 1; x < width - 1; x++)
        {
          const guint16 sides = above[x] + below[x] + level[x - 1] + level[x + 1],
                        corners = above[x - 1] + above[x + 1] + below[x - 1] + below[x + 1],
                        blurred = (guint16) (4 * level[x] + 2 * sides + corners) >> 4,
                        edge = (guint16) (blurred * (255 - blurred)) >> 6;

          line[x] = (guint16) (edge * edge) >> 8;
        }
    }
  cairo_surface_mark_dirty (shore);
  return shore;
}
