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
  int threads;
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
 * No way leads over @land. */
static void
spread_distances (guint16 *distances, cairo_surface_t *land, QdSize size)
{
  for (gssize way = 1; way >= -1; way -= 2)
    for (int row = 1; row < size.height; row++)
      {
        const gssize y = way > 0 ? row : size.height - 1 - row;
        const guint8 *walls = qd_mask_row (land, y);
        guint16 *line = distances + y * size.width;
        const guint16 *before = line - way * size.width;
        gssize x = way > 0 ? 0 : size.width - 1;

#pragma omp simd
        for (int i = 1; i < size.width - 1; i++)
          {
            const guint16 straight = before[i] + STRAIGHT,
                          diagonal = MIN (before[i - 1], before[i + 1]) + DIAGONAL,
                          nearest = walls[i] == 255 ? FAR : MIN (straight, diagonal);

            line[i] = MIN (line[i], nearest);
          }
        for (int n = size.width - 2, last = line[x]; n > 0; n--)
          {
            x += way;
            line[x] = last = walls[x] == 255 ? line[x] : MIN (line[x], last + STRAIGHT);
          }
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
  const gsize width = size.width, n = width * size.height;

  /* In so close a view, the land beyond a strip may be out of sight, and counts as near. */
  const gboolean is_close = 2 * widest > STRAIGHT * MIN (size.width, size.height);
  g_autofree guint16 *to_land = qd_try_alloc_unfilled (n, 2 * sizeof (guint16), error);
  guint16 *to_water;

  if (to_land == NULL
      || !draw_open_boundary (backdrop->shore, viewport, water->slice->series, error))
    return FALSE;

  to_water = to_land + n;
#pragma omp parallel for num_threads(water->threads)
  for (int y = 0; y < size.height; y++)
    {
      const guint8 *land = qd_mask_row (backdrop->land, y),
                   *open = qd_mask_row (backdrop->shore, y);

      for (gsize x = 0, i = y * width; x < width; x++, i++)
        {
          to_land[i] = is_close || land[x] == 255 ? 0 : FAR;
          to_water[i] = QD_FLOW_COVER (water->texels[i]) >= 128 ? open[x] > 0 : FAR;
        }
    }

#pragma omp parallel for num_threads(water->threads)
  for (int i = 0; i < 2; i++)
    spread_distances (i == 0 ? to_land : to_water, backdrop->land, size);

#pragma omp parallel for num_threads(water->threads)
  for (int y = 0; y < size.height; y++)
    {
      guint8 *land = qd_mask_row (backdrop->land, y);
      const guint8 *outside = qd_mask_row (backdrop->outside, y);

      for (gsize x = 0, i = y * width; x < width; x++, i++)
        {
          const gsize inner = i + (x < width - 1) - (x > 0);
          const int strip = to_water[inner] % 2 == 0
                                ? (widest - to_land[inner] - to_water[inner]) * 255 / STRAIGHT
                                : 0,
                    wet = qd_flow_get_opacity (water->texels[i]) * (255 - outside[x]) / 255;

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
  QdBackdropRequest request = { qd_flow_view_get_viewport (view),
                                slice->series->has_coast,
                                amend,
                                &(Water){ slice, view, texels, gaps, threads },
                                slice->series->stamp,
                                qd_flow_has_better_shore (slice, view) };
  const gsize n = request.is_transient ? (gsize) view->size.width * view->size.height : 0;
  guint64 checksum = 0;

  /* The edge of the water can move with the tide. */
  for (gsize i = 0; i < n; i++)
    checksum += QD_FLOW_COVER (texels[i]) * (i + 1);
  request.key += checksum << 20;
  return qd_backdrop_get (&request, threads, error);
}
