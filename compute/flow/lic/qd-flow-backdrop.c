#include "qd-flow-backdrop.h"

#include "qd-alloc.h"

/* In a distance map, a step along a row and along a diagonal. Both are even, so a distance is odd
 * if it started from 1, at an open boundary. */
#define STRAIGHT 6
#define DIAGONAL 8
#define FAR (G_MAXUINT16 - DIAGONAL)

/* The widest strip of sea, in degrees of arc, that is taken for a disagreement about one shore. */
#define WIDEST_STRIP (2 * QD_COAST_ERROR)

typedef struct
{
  const QdFlowSlice *slice;
  const QdFlowView *view;
  const guint32 *texels;
  const guint8 *gaps;
} Water;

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
  const QdRect around = qd_rect_inset (viewport->view.frame, -8, -8, -8, -8);

  cairo_new_path (cr);
  cairo_set_fill_rule (cr, CAIRO_FILL_RULE_EVEN_ODD);
  qd_viewport_trace_ring (viewport, cr, grid->outline);
  if (qd_viewport_is_globe (viewport) && is_inside_out (viewport, cr, grid))
    cairo_rectangle (cr, around.x, around.y, around.width, around.height);
}

/* Turns each FAR into the distance from the nearest of the rest, in two sweeps (Borgefors, 1986).
 * No way leads over a zero of @walls, which may be NULL. */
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

/* Where the water goes on beyond the model, and two cells round that. */
static gboolean
draw_open_boundary (cairo_surface_t *mask,
                    const QdViewport *viewport,
                    const QdFlowSeries *series,
                    GError **error)
{
  cairo_t *cr = cairo_create (mask);

  if (series->open_sides == NULL)
    qd_viewport_trace_line (viewport, cr, series->grid->outline);
  for (guint i = 0; series->open_sides != NULL && i < series->open_sides->len; i++)
    {
      const QdVector3 end =
          qd_viewport_project (viewport, g_array_index (series->open_sides, QdLonLat, i));

      (i % 2 == 0 ? cairo_move_to : cairo_line_to) (cr, end.x, end.y);
    }
  cairo_set_line_width (
      cr, CLAMP (4 * series->grid->spacing * qd_viewport_get_scale (viewport), 6, 1000));
  cairo_set_line_cap (cr, CAIRO_LINE_CAP_ROUND);
  cairo_stroke (cr);
  return qd_paint_finish (cr, error);
}

/* Moves the shore to the edge of a model that is finer than GSHHG. Its water is not land, and a
 * strip between that and the land is, but for one off an open boundary. The mask of the shore
 * holds those until it is drawn. */
static gboolean
fit_land (QdBackdrop *backdrop, const Water *water, const QdViewport *viewport, GError **error)
{
  const int widest = MIN (STRAIGHT * WIDEST_STRIP * qd_viewport_get_scale (viewport), FAR);
  const QdSize size = water->view->size;
  const guint32 *texels = water->texels;
  const gsize n = (gsize) size.width * size.height;
  g_autofree guint16 *to_land = qd_try_alloc_unfilled (n, 2 * sizeof (guint16), error);
  guint16 *to_water;

  if (to_land == NULL
      || !draw_open_boundary (backdrop->shore, viewport, water->slice->series, error))
    return FALSE;

  to_water = to_land + n;
  for (gsize y = 0, i = 0; i < n; y++)
    for (int x = 0; x < size.width; x++, i++)
      {
        to_land[i] = qd_mask_row (backdrop->land, y)[x] == 255 ? 0 : FAR;
        to_water[i] =
            QD_FLOW_COVER (texels[i]) >= 128 ? qd_mask_row (backdrop->shore, y)[x] > 0 : FAR;
      }
  spread_distances (to_land, NULL, size);
  spread_distances (to_water, to_land, size);

  /* In so close a view, the land beyond a strip may be out of sight. */
  if (2 * widest > STRAIGHT * MIN (size.width, size.height))
    memset (to_land, 0, n * sizeof (guint16));

  for (gsize y = 0, i = 0; i < n; y++)
    {
      guint8 *land = qd_mask_row (backdrop->land, y);
      const guint8 *outside = qd_mask_row (backdrop->outside, y);

      for (int x = 0; x < size.width; x++, i++)
        {
          const gsize inner = i + (x < size.width - 1) - (x > 0);
          const int strip = to_water[inner] % 2 == 0
                                ? (widest - to_land[inner] - to_water[inner]) * 255 / STRAIGHT
                                : 0,
                    wet = qd_flow_get_opacity (texels[i]) * (255 - outside[x]) / 255;

          if (water->gaps == NULL || (water->gaps[i] & QD_FLOW_GAP) == 0)
            land[x] = MIN (MAX (land[x], strip), 255 - wet);
        }
    }
  cairo_surface_mark_dirty (backdrop->land);
  return TRUE;
}

/* A mesh is finest along its shores. Below the surface the edge of the water is the sea floor. */
gboolean
qd_flow_has_better_shore (const QdFlowSlice *slice, const QdFlowView *view)
{
  const QdFlowMetadata *metadata = slice->series->metadata;

  return slice->series->has_coast
         && (view->is_mesh ? metadata->grid->finest : metadata->grid->spacing) < QD_COAST_ERROR
         && metadata->is_water
         && (metadata->is_sigma || slice->which.level == metadata->surface_level);
}

/* A mesh has no outline: what its water does not cover is outside. */
static gboolean
amend (QdBackdrop *backdrop, gconstpointer data, GError **error)
{
  const Water *water = data;
  const QdViewport viewport = qd_flow_view_get_viewport (water->view);
  cairo_t *cr = cairo_create (backdrop->outside);

  if (!water->view->is_mesh)
    {
      qd_flow_trace_grid (&viewport, cr, water->slice->series->grid);
      cairo_rectangle (cr, -2, -2, water->view->size.width + 4, water->view->size.height + 4);
      cairo_fill (cr);
    }
  return qd_paint_finish (cr, error)
         && (!qd_flow_has_better_shore (water->slice, water->view)
             || fit_land (backdrop, water, &viewport, error));
}

QdBackdrop *
qd_flow_get_backdrop (const QdFlowSlice *slice,
                      const QdFlowView *view,
                      const guint32 *texels,
                      const guint8 *gaps,
                      int threads,
                      GError **error)
{
  QdBackdropRequest request = { qd_flow_view_get_viewport (view), slice->series->has_coast, amend,
                                &(Water){ slice, view, texels, gaps }, slice->series->stamp };
  guint64 checksum = 0;

  /* The edge of the water can move with the tide. */
  if (qd_flow_has_better_shore (slice, view))
    for (gsize i = 0; i < (gsize) view->size.width * view->size.height; i++)
      checksum += QD_FLOW_COVER (texels[i]) * (i + 1);
  request.key += checksum << 20;
  return qd_backdrop_get (&request, threads, error);
}
