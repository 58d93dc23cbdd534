#include "qd-coast.h"

#include "qd-alloc.h"
#include "qd-memory-cap.h"
#include "qd-paint-bands.h"

/* A piece that starts so far behind the globe is all hidden, and may lie round the far point, from
 * where it could not be led round the limb. */
#define HIDDEN_DEPTH (-0.5)

/* A draft and a whole picture, and one more for a pane or a file beside them. */
#define N_KEPT 3

/* Of 254. Rivers far thinner than a pixel get no line. */
#define FAINTEST_EDGE 109

/* These suit a light and a dark ground, and the shore shows on every colour of a map. */
#define LAND ((QdColor){ 0.68, 0.59, 0.4, 0.2 })
#define SHORE ((QdColor){ 0.14, 0.13, 0.12, 0.85 })
#define HALO ((QdColor){ 1, 1, 1, 0.42 })
#define SHORE_WIDTH 0.6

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

static gboolean
trace (cairo_t *cr, const QdViewport *viewport, QdGshhgShape shape, GError **error)
{
  const QdExtent region = qd_viewport_get_region (viewport);

  cairo_set_fill_rule (cr, CAIRO_FILL_RULE_EVEN_ODD);
  return qd_gshhg_visit (shape, &region, 1 / qd_viewport_get_scale (viewport), trace_piece,
                         &(Pen){ cr, viewport, shape }, error);
}

static cairo_surface_t *
new_mask (const QdRect *frame, GError **error)
{
  g_autoptr (QdSurface) mask =
      cairo_image_surface_create (CAIRO_FORMAT_A8, frame->width, frame->height);

  if (!qd_paint_check_status (cairo_surface_status (mask), error) || !qd_paint_check_room (error))
    return NULL;
  qd_ask_for_huge_pages (qd_mask_row (mask, 0), frame->width * frame->height);
  return g_steal_pointer (&mask);
}

static gboolean
fill_land (cairo_surface_t *land, const QdViewport *viewport, int threads, GError **error)
{
  cairo_t *cr = cairo_create (land);
  GError *failure = NULL;

  if (!trace (cr, viewport, QD_GSHHG_LAND, &failure))
    qd_paint_keep_failure (cr, failure);
  qd_paint_set_threads (cr, threads);
  cairo_set_antialias (cr, CAIRO_ANTIALIAS_FAST);
  qd_paint_fill_large_path (cr);
  return qd_paint_finish (cr, error);
}

/* The line is strongest where the blurred land is one half. It follows land that was amended, and
 * takes far less time than a stroke. */
static void
outline_land (cairo_surface_t *land, cairo_surface_t *shore, int threads)
{
  const int width = cairo_image_surface_get_width (land),
            height = cairo_image_surface_get_height (land);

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

          line[x] = (guint16) ((MAX (edge, FAINTEST_EDGE) - FAINTEST_EDGE) * 7) >> 2;
        }
      line[0] = line[MIN (1, width - 1)];
      line[width - 1] = line[MAX (width - 2, 0)];
    }
  cairo_surface_mark_dirty (shore);
}

static QdBackdrop *
make_backdrop (const QdBackdropRequest *request, int threads, GError **error)
{
  const QdRect *frame = &request->viewport.view.frame;
  g_autoptr (QdBackdrop) self = g_atomic_rc_box_new (QdBackdrop);

  *self = (QdBackdrop){ .has_coast = request->has_coast, .stamp = qd_stamp_new () };
  if ((self->land = new_mask (frame, error)) == NULL
      || (self->shore = new_mask (frame, error)) == NULL
      || (self->outside = new_mask (frame, error)) == NULL
      || (self->has_coast && !fill_land (self->land, &request->viewport, threads, error))
      || (request->amend != NULL && !request->amend (self, request->data, error)))
    return NULL;

  if (self->has_coast)
    outline_land (self->land, self->shore, threads);
  return g_steal_pointer (&self);
}

QdBackdrop *
qd_backdrop_get (const QdBackdropRequest *request, int threads, GError **error)
{
  static QdBackdropRequest requests[N_KEPT];
  static QdBackdrop *kept[N_KEPT];
  static guint newest;
  static GMutex lock;
  const gboolean unlocks = request->is_transient && !qd_memory_is_capped ();
  QdBackdrop *made;
  QD_LOCK_SCOPE (&lock);

  for (guint i = 0; i < N_KEPT; i++)
    if (kept[i] != NULL && requests[i].key == request->key
        && qd_viewport_equal (&requests[i].viewport, &request->viewport))
      return g_atomic_rc_box_acquire (kept[i]);

  if (unlocks)
    g_mutex_unlock (&lock);
  made = make_backdrop (request, threads, error);
  if (unlocks)
    g_mutex_lock (&lock);
  if (made == NULL)
    return NULL;

  newest = (newest + 1) % N_KEPT;
  g_clear_pointer (&kept[newest], qd_backdrop_unref);
  requests[newest] = *request;
  kept[newest] = made;
  return g_atomic_rc_box_acquire (made);
}

static void
clear_backdrop (gpointer data)
{
  QdBackdrop *backdrop = data;

  cairo_surface_destroy (backdrop->land);
  cairo_surface_destroy (backdrop->shore);
  cairo_surface_destroy (backdrop->outside);
}

void
qd_backdrop_unref (QdBackdrop *backdrop)
{
  g_atomic_rc_box_release_full (backdrop, clear_backdrop);
}

typedef struct
{
  const QdBackdrop *backdrop;
  QdGshhgShape shape;
  const QdRect *frame;
  double scale;
} Masks;

/* The halo is the shore, moved a pixel right and a pixel down. */
static void
paint_band (cairo_t *cr, double top, double bottom, gconstpointer data)
{
  const Masks *masks = data;
  const gboolean is_land = masks->shape == QD_GSHHG_LAND;

  cairo_translate (cr, masks->frame->x, masks->frame->y);
  cairo_scale (cr, 1 / masks->scale, 1 / masks->scale);
  qd_paint_set_color (cr, HALO);
  for (int i = 0; !is_land && i < 2; i++)
    cairo_mask_surface (cr, masks->backdrop->shore, i, 1 - i);
  qd_paint_set_color (cr, is_land ? LAND : SHORE);
  cairo_mask_surface (cr, is_land ? masks->backdrop->land : masks->backdrop->shore, 0, 0);
}

/* They have the image's own pixels. */
static gboolean
paint_masks (cairo_t *cr,
             const QdViewport *viewport,
             QdGshhgShape shape,
             int threads,
             GError **error)
{
  const QdRect *frame = &viewport->view.frame;
  QdBackdropRequest request = { *viewport, .has_coast = TRUE };
  g_autoptr (QdBackdrop) backdrop = NULL;
  double scale, scale_y;

  cairo_surface_get_device_scale (cairo_get_target (cr), &scale, &scale_y);
  cairo_user_to_device_distance (cr, &scale, &scale_y);
  request.viewport.view.frame =
      (QdRect){ 0, 0, ceil (scale * frame->width), ceil (scale * frame->height) };
  if ((backdrop = qd_backdrop_get (&request, threads, error)) == NULL)
    return FALSE;

  qd_paint_in_bands (cr, paint_band, &(Masks){ backdrop, shape, frame, scale });
  return TRUE;
}

static gboolean
paint_paths (cairo_t *cr, const QdViewport *viewport, QdGshhgShape shape, GError **error)
{
  const gboolean is_traced = trace (cr, viewport, shape, error);

  qd_paint_set_color (cr, LAND);
  cairo_set_line_join (cr, CAIRO_LINE_JOIN_ROUND);
  if (shape == QD_GSHHG_LAND)
    cairo_fill (cr);
  else
    qd_paint_stroke_with_halo (cr, SHORE_WIDTH, SHORE, HALO);
  return is_traced;
}

void
qd_coast_draw (cairo_t *cr, const QdViewport *viewport, QdGshhgShape shape, int threads)
{
  GError *failure = NULL;

  cairo_save (cr);
  if (cairo_surface_get_type (cairo_get_target (cr)) == CAIRO_SURFACE_TYPE_IMAGE
          ? !paint_masks (cr, viewport, shape, threads, &failure)
          : !paint_paths (cr, viewport, shape, &failure))
    qd_paint_keep_failure (cr, failure);
  cairo_restore (cr);
}

/* A failure will come again, when the coast is drawn. */
static gpointer
read_ahead (gpointer data)
{
  g_autofree QdView *view = data;

  qd_gshhg_visit (QD_GSHHG_LAND, &view->extent, qd_extent_width (&view->extent) / view->frame.width,
                  NULL, NULL, NULL);
  return NULL;
}

GThread *
qd_coast_start_reading (const QdExtent *region, int width)
{
  QdView *view = g_memdup2 (&(QdView){ { .width = width }, *region }, sizeof *view);
  GThread *thread =
      qd_memory_is_capped () ? NULL : g_thread_try_new ("coast", read_ahead, view, NULL);

  if (thread == NULL)
    g_free (view);
  return thread;
}
