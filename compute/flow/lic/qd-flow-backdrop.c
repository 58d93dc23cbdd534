#include "qd-flow-backdrop.h"

#include "qd-alloc.h"

/* A draft and a whole picture. */
#define N_KEPT 2

/* How far GSHHG's shore lies from the true one, in degrees of arc: some 700 m. */
#define SHORE_ERROR 0.0063

/* The lengths of a step along a row and along a diagonal, in a distance map. */
#define STRAIGHT 5
#define DIAGONAL 7
#define FAR (G_MAXUINT16 - DIAGONAL)

typedef struct
{
  guint64 series;
  int level;
  QdViewport viewport;
  QdFlowBackdrop *backdrop;
} Kept;

/* A ring on a sphere has two insides. A few points of the picture tell which one the path has. */
static gboolean
is_inside_out (const QdViewport *viewport, cairo_t *cr, const QdFlowGrid *grid)
{
  static const double offsets[][2] = { { 0.013, 0.029 }, { -0.21, 0.13 }, { 0.17, -0.23 } };
  const QdRect *frame = &viewport->view.frame;
  const double side = MIN (frame->width, frame->height) * MIN (viewport->projection.zoom, 1);
  int wrong = 0;

  for (guint i = 0; i < G_N_ELEMENTS (offsets); i++)
    {
      const double x = frame->x + frame->width / 2 + offsets[i][0] * side,
                   y = frame->y + frame->height / 2 + offsets[i][1] * side;
      QdLonLat place;

      if (qd_viewport_find_place (viewport, x, y, &place))
        wrong += (cairo_in_fill (cr, x, y) != 0) != qd_flow_grid_contains (grid, place);
    }
  return wrong >= 2;
}

void
qd_flow_trace_grid (const QdViewport *viewport, cairo_t *cr, const QdFlowGrid *grid)
{
  const QdRect disc = qd_viewport_get_disc (viewport);

  cairo_new_path (cr);
  cairo_set_fill_rule (cr, CAIRO_FILL_RULE_EVEN_ODD);
  qd_viewport_trace_ring (viewport, cr, grid->outline);
  if (qd_viewport_is_globe (viewport) && is_inside_out (viewport, cr, grid))
    cairo_rectangle (cr, disc.x - 8, disc.y - 8, disc.width + 16, disc.height + 16);
}

static gboolean
mask_outside (cairo_surface_t *mask,
              const QdViewport *viewport,
              const QdFlowGrid *grid,
              GError **error)
{
  const QdRect *frame = &viewport->view.frame;
  cairo_t *cr = cairo_create (mask);

  qd_flow_trace_grid (viewport, cr, grid);
  cairo_rectangle (cr, -2, -2, frame->width + 4, frame->height + 4);
  cairo_fill (cr);
  return qd_paint_finish (cr, error);
}

/* Turns zeros and FAR into the distance from the nearest zero, in two sweeps (Borgefors, 1986). No
 * way leads over a zero of @walls, which may be NULL. */
static void
spread_distances (guint16 *distances, const guint16 *walls, QdSize size)
{
  for (gssize way = 1; way >= -1; way -= 2)
    for (int row = 1; row < size.height; row++)
      for (int column = 1; column < size.width - 1; column++)
        {
          const gssize n = (gssize) row * size.width + column,
                       i = way > 0 ? n : (gssize) size.width * size.height - 1 - n;
          const guint16 *before = distances + i - way * size.width;

          if (walls == NULL || walls[i] > 0)
            distances[i] = MIN (MIN (distances[i], MIN (distances[i - way], before[0]) + STRAIGHT),
                                MIN (before[-1], before[1]) + DIAGONAL);
        }
}

/* Moves the shore to the edge of a model that is finer than GSHHG: its water is not land, and nor
 * is a strip between the two sea, if that is less than @reach pixels wide. */
static gboolean
fit_land (QdFlowBackdrop *backdrop,
          const guint32 *texels,
          const guint8 *gaps,
          QdSize size,
          double reach,
          GError **error)
{
  const gsize n = (gsize) size.width * size.height;
  g_autofree guint16 *to_land = qd_try_alloc_unfilled (n, 2 * sizeof (guint16), error);
  guint16 *to_water;

  if (to_land == NULL)
    return FALSE;

  to_water = to_land + n;
  for (gsize y = 0, i = 0; i < n; y++)
    for (int x = 0; x < size.width; x++, i++)
      {
        to_land[i] = qd_mask_row (backdrop->land, y)[x] >= 128 ? 0 : FAR;
        to_water[i] = QD_FLOW_COVER (texels[i]) >= 128 ? 0 : FAR;
      }
  spread_distances (to_land, NULL, size);
  spread_distances (to_water, to_land, size);

  for (gsize y = 0, i = 0; i < n; y++)
    {
      guint8 *land = qd_mask_row (backdrop->land, y);
      const guint8 *outside = qd_mask_row (backdrop->outside, y);

      for (int x = 0; x < size.width; x++, i++)
        {
          const int strip =
                        (MIN (STRAIGHT * reach, FAR) - to_land[i] - to_water[i]) * 255 / STRAIGHT,
                    water = qd_flow_get_opacity (texels[i]) * (255 - outside[x]) / 255;

          if (gaps == NULL || (gaps[i] & QD_FLOW_GAP) == 0)
            land[x] = MIN (MAX (land[x], strip), 255 - water);
        }
    }
  cairo_surface_mark_dirty (backdrop->land);
  return TRUE;
}

/* Below the surface the edge of the water is the sea floor. */
static gboolean
has_better_shore (const QdFlowSlice *slice)
{
  const QdFlowMetadata *metadata = slice->series->metadata;

  return metadata->grid->spacing < SHORE_ERROR && metadata->is_water
         && (metadata->is_sigma || slice->which.level == metadata->surface_level);
}

static QdFlowBackdrop *
make_backdrop (const QdFlowSlice *slice,
               const QdViewport *viewport,
               const guint32 *texels,
               const guint8 *gaps,
               int threads,
               GError **error)
{
  const QdSize size = { viewport->view.frame.width, viewport->view.frame.height };
  g_autoptr (QdFlowBackdrop) self = g_atomic_rc_box_new (QdFlowBackdrop);

  *self = (QdFlowBackdrop){ .outside = qd_mask_new (size, error),
                            .has_coast = slice->series->has_coast,
                            .stamp = qd_stamp_new () };
  if (self->outside == NULL || !mask_outside (self->outside, viewport, slice->series->grid, error))
    return NULL;

  self->land = self->has_coast ? qd_coast_new_land (viewport, error) : qd_mask_new (size, error);
  if (self->land == NULL
      || (self->has_coast && has_better_shore (slice)
          && !fit_land (self, texels, gaps, size, SHORE_ERROR * qd_viewport_get_scale (viewport),
                        error)))
    return NULL;

  self->shore = self->has_coast ? qd_coast_new_shore (self->land, threads, error)
                                : cairo_surface_reference (self->land);
  return self->shore != NULL ? g_steal_pointer (&self) : NULL;
}

QdFlowBackdrop *
qd_flow_backdrop_get (const QdFlowSlice *slice,
                      const QdFlowView *view,
                      const guint32 *texels,
                      const guint8 *gaps,
                      int threads,
                      GError **error)
{
  static Kept kept[N_KEPT];
  static guint oldest;
  static GMutex lock;
  Kept wanted = { slice->series->stamp, slice->which.level, qd_flow_view_get_viewport (view) };
  QD_LOCK_SCOPE (&lock);

  for (guint i = 0; i < N_KEPT; i++)
    if (kept[i].series == wanted.series && kept[i].level == wanted.level
        && qd_viewport_equal (&kept[i].viewport, &wanted.viewport))
      return g_atomic_rc_box_acquire (kept[i].backdrop);

  wanted.backdrop = make_backdrop (slice, &wanted.viewport, texels, gaps, threads, error);
  if (wanted.backdrop == NULL)
    return NULL;

  g_clear_pointer (&kept[oldest].backdrop, qd_flow_backdrop_unref);
  kept[oldest] = wanted;
  oldest = (oldest + 1) % N_KEPT;
  return g_atomic_rc_box_acquire (wanted.backdrop);
}

static void
clear_backdrop (gpointer data)
{
  QdFlowBackdrop *backdrop = data;

  cairo_surface_destroy (backdrop->land);
  cairo_surface_destroy (backdrop->shore);
  cairo_surface_destroy (backdrop->outside);
}

void
qd_flow_backdrop_unref (QdFlowBackdrop *backdrop)
{
  g_atomic_rc_box_release_full (backdrop, clear_backdrop);
}
