#include "qd-flow-figure.h"

#include "qd-axes.h"
#include "qd-flow-shade.h"

/* Each time a map is this much wider, its lettering is drawn one size up. */
#define LETTERING_WIDTH 1280

/* Zooming in stops at this many grid cells from top to bottom. */
#define MIN_CELLS_SHOWN 3

QdMap
qd_flow_get_map (const QdFlowSeries *series)
{
  const QdFlowGrid *grid = series->grid;
  QdMap map = {
    .home = grid->extent,
    .bounds = grid->extent,
    .x_kind = QD_AXIS_LONGITUDE,
    .y_kind = QD_AXIS_LATITUDE,
    .has_title = TRUE,
    .has_colorbar = TRUE,
    .min_span = qd_extent_height (&grid->extent) / grid->y.count * MIN_CELLS_SHOWN,
  };

  if (grid->x.is_periodic)
    {
      map.bounds.x_min = -INFINITY;
      map.bounds.x_max = INFINITY;
    }
  return map;
}

/* Tells what lies off the grid from land. */
static void
cover_outside (cairo_t *cr, const QdView *view, const QdFlowGrid *grid, const QdTheme *theme)
{
  const QdRect *frame = &view->frame;
  const double turn = grid->x.is_periodic ? INFINITY : 360;
  QdExtent copy = grid->extent;

  copy.x_max =
      grid->x.is_periodic ? view->extent.x_max : qd_longitude_from (copy.x_max, view->extent.x_min);
  copy.x_min =
      grid->x.is_periodic ? view->extent.x_min : copy.x_max - qd_extent_width (&grid->extent);

  cairo_rectangle (cr, frame->x, frame->y, frame->width, frame->height);
  while (copy.x_min < view->extent.x_max)
    {
      const QdExtent shown = { MAX (copy.x_min, view->extent.x_min),
                               MAX (copy.y_min, view->extent.y_min),
                               MIN (copy.x_max, view->extent.x_max),
                               MIN (copy.y_max, view->extent.y_max) };
      const QdRect hole = qd_view_to_rect (view, &shown);

      if (hole.height > 0)
        cairo_rectangle (cr, hole.x, hole.y, hole.width, hole.height);
      copy.x_min += turn;
      copy.x_max += turn;
    }
  cairo_set_fill_rule (cr, CAIRO_FILL_RULE_EVEN_ODD);
  qd_paint_set_color (cr, theme->background);
  cairo_fill (cr);
}

void
qd_flow_draw_map (cairo_t *cr,
                  const QdView *view,
                  const QdFlowResult *result,
                  cairo_surface_t *image,
                  const QdTheme *theme)
{
  const QdRect rect = qd_view_to_rect (view, &result->view.extent);
  const gboolean is_current = fabs (rect.x - view->frame.x) + fabs (rect.y - view->frame.y)
                                  + fabs (rect.width - view->frame.width)
                                  + fabs (rect.height - view->frame.height)
                              < 0.01;

  cairo_save (cr);
  qd_paint_clip (cr, &view->frame);

  /* Until the picture catches up with a moving view, what it lacks is slack water. */
  if (!is_current)
    {
      const QdColor slack = QD_RGB (qd_colormap_get (QD_FLOW_COLORMAP)[0] & 0xFFFFFF);

      qd_paint_fill (cr, &view->frame, slack);
    }
  qd_paint_image (cr, image, is_current ? &view->frame : &rect, CAIRO_FILTER_BILINEAR);
  cover_outside (cr, view, result->slice->series->grid, theme);
  qd_draw_grid (cr, view, (QdColor){ 0.62, 0.66, 0.72, 0.22 });
  cairo_restore (cr);
}

void
qd_flow_draw_legend (cairo_t *cr,
                     const QdView *view,
                     const QdFlowResult *result,
                     const QdTheme *theme)
{
  const QdFlowSlice *slice = result->slice;
  const QdFlowSeries *series = slice->series;
  const char *kind = series->is_synthetic ? _ ("Synthetic currents") : _ ("Ocean currents");
  g_autofree char *date = qd_flow_series_describe_step (series, slice->time);
  g_autofree char *level = qd_flow_series_describe_level (series, slice->level);
  g_autofree char *note =
      series->n_levels > 1 ? g_strdup_printf ("%s · %s", kind, level) : g_strdup (kind);

  qd_draw_axes (cr, view, theme, QD_AXES_LABELS);
  qd_draw_title (cr, view, theme, date, note);
  qd_draw_colorbar (cr, view, theme,
                    &(QdColorbar){ QD_FLOW_COLORMAP, 0, result->view.top_speed, .clips_high = TRUE,
                                   .label = _ ("Speed (m/s)") });
}

typedef struct
{
  const QdFlowResult *result;
  cairo_surface_t *image;
  QdView view;
} Figure;

static void
draw_figure (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer data)
{
  const Figure *figure = data;

  qd_flow_shade (figure->result->texels, QD_FLOW_STILL, theme, figure->image);
  qd_flow_draw_map (cr, &figure->view, figure->result, figure->image, theme);
  qd_flow_draw_legend (cr, &figure->view, figure->result, theme);
}

/* The map keeps its own pixels, and the paper is cut to fit round it. */
gboolean
qd_flow_save_figure (const QdFlowResult *result, const char *path, GError **error)
{
  const QdSize size = result->view.size;
  const double scale = MAX (size.width / LETTERING_WIDTH, 1);
  const QdRect trial = { 0, 0, LETTERING_WIDTH, LETTERING_WIDTH };
  g_autoptr (QdSurface) image = qd_surface_new (size.width, size.height, error);
  QdMap map = qd_flow_get_map (result->slice->series);
  Figure figure = { result, image };
  QdRect *frame = &figure.view.frame;
  QdSize paper;

  if (image == NULL)
    return FALSE;

  map.bounds = QD_EXTENT_ALL;
  figure.view = qd_map_lay_out (&map, &QD_CAMERA_HOME, &trial);
  paper = (QdSize){ ceil (trial.width - frame->width + size.width / scale),
                    ceil (trial.height - frame->height + size.height / scale) };
  frame->width = size.width / scale;
  frame->height = size.height / scale;
  figure.view.extent = result->view.extent;
  return qd_figure_save (path, paper, scale, draw_figure, &figure, error);
}

static void
draw_image (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer image)
{
  qd_paint_image (cr, image, area, CAIRO_FILTER_NEAREST);
}

gboolean
qd_flow_save_texture (const QdFlowResult *result, const char *path, GError **error)
{
  const QdSize size = result->view.size;
  g_autoptr (QdSurface) image = qd_surface_new (size.width, size.height, error);
  const guint32 *texel = result->texels;

  if (image == NULL)
    return FALSE;

  for (int y = 0; y < size.height; y++)
    {
      guint32 *row = qd_surface_row (image, y);

      for (int x = 0; x < size.width; x++, texel++)
        row[x] =
            0xFF000000u | (QD_FLOW_COVER (*texel) >= 128 ? QD_FLOW_TEXTURE (*texel) * 0x010101 : 0);
    }
  cairo_surface_mark_dirty (image);
  return qd_figure_save (path, size, 1, draw_image, image, error);
}
