#include "qd-kriging-map.h"

#include "qd-coast.h"
#include "qd-kriging-overlay.h"
#include "qd-map-layer.h"
#include "qd-paint-bands.h"
#include "qd-weights-inset.h"

/* In pixels, below the frame and to either side of it. */
#define AXIS_NAME_GAP 27
#define NOTE_GAP 24
#define AXIS_NAME_OVERHANG 70

QdMap
qd_kriging_map (const QdSamples *samples, const QdExtent *extent)
{
  return (QdMap){ *extent,
                  *extent,
                  samples->lonlat ? QD_AXIS_LONGITUDE : QD_AXIS_NUMBER,
                  samples->lonlat ? QD_AXIS_LATITUDE : QD_AXIS_NUMBER,
                  .has_title = TRUE,
                  .has_colorbar = TRUE,
                  .has_scale_bar = TRUE };
}

QdMap
qd_kriging_map_of_surface (const QdKrigingSurface *surface)
{
  const QdExtent extent = qd_kriging_find_map_extent (surface);
  QdMap map = qd_kriging_map (surface->samples, &extent);

  if (qd_kriging_surface_is_section (surface))
    map.exaggeration = surface->slice->exaggeration;
  return map;
}

static void
draw_lanes (const QdKrigingFigure *figure, cairo_t *cr, const QdView *view)
{
  double y = view->frame.y + 10;

  for (guint lane = 0; lane < QD_MAX_LANES; lane++)
    if (figure->lanes[lane] != NULL)
      {
        const QdRect badge = qd_paint_badge (cr, figure->lanes[lane], view->frame.x + 38, y, 0, 0);

        qd_paint_rounded_path (
            cr, &(QdRect){ view->frame.x + 10, y + 1, badge.height - 2, badge.height - 2 }, 5);
        qd_paint_set_color (cr, qd_kriging_lane_color (lane));
        cairo_fill_preserve (cr);
        cairo_set_source_rgb (cr, 1, 1, 1);
        cairo_set_line_width (cr, 2);
        cairo_stroke (cr);
        y += badge.height + 6;
      }
}

static void
draw_land (const QdKrigingFigure *figure, cairo_t *cr, const QdView *view)
{
  if (figure->has_coast)
    qd_coast_draw (cr, &(QdViewport){ *view }, QD_GSHHG_LAND, figure->threads);
}

static void
draw_contents (const QdKrigingFigure *figure, cairo_t *cr, const QdView *view)
{
  const QdRect cells = qd_view_to_rect (view, &figure->surface->grid.extent);

  cairo_save (cr);
  if (figure->boundary != NULL)
    {
      qd_boundary_trace (figure->boundary, cr, view);
      cairo_clip (cr);
    }
  if (figure->image != NULL)
    qd_paint_large_image (cr, figure->image, &cells,
                          qd_kriging_shows_cells (cells.width, figure->surface->grid.size.width)
                              ? CAIRO_FILTER_NEAREST
                              : CAIRO_FILTER_BILINEAR);
  cairo_restore (cr);
  if (figure->has_coast)
    qd_coast_draw (cr, &(QdViewport){ *view }, QD_GSHHG_SHORES, figure->threads);
  qd_kriging_overlay_draw (figure, cr, view);
}

cairo_surface_t *
qd_kriging_map_render (const QdKrigingFigure *figure,
                       QdKrigingMapPart part,
                       const QdExtent *extent,
                       QdSize size,
                       double scale,
                       GError **error)
{
  g_autoptr (QdSurface) picture = qd_surface_new (scale * size.width, scale * size.height, error);
  cairo_t *cr;

  if (picture == NULL)
    return NULL;

  cr = cairo_create (picture);
  qd_paint_set_threads (cr, figure->threads);
  cairo_scale (cr, scale, scale);
  (part == QD_KRIGING_LAND ? draw_land : draw_contents) (
      figure, cr,
      &(QdView){ { 0, 0, size.width, size.height },
                 *extent,
                 qd_kriging_map (figure->surface->samples, extent).x_kind });
  return qd_paint_finish (cr, error) ? g_steal_pointer (&picture) : NULL;
}

gboolean
qd_kriging_fills_frame (const QdView *view, const QdExtent *extent)
{
  const QdRect rect = qd_view_to_rect (view, extent), *frame = &view->frame;

  return fabs (rect.x - frame->x) < 1 && fabs (rect.y - frame->y) < 1
         && fabs (rect.width - frame->width) < 1 && fabs (rect.height - frame->height) < 1;
}

void
qd_kriging_map_draw_ground (cairo_t *cr, const QdView *view, const QdTheme *theme)
{
  cairo_save (cr);
  qd_paint_clip (cr, &view->frame);
  qd_paint_fill (cr, &view->frame, theme->no_data);
  qd_draw_grid (cr, view, theme->grid);
  cairo_restore (cr);
}

void
qd_kriging_map_draw_insets (const QdKrigingFigure *figure,
                            cairo_t *cr,
                            const QdView *view,
                            const QdTheme *theme)
{
  draw_lanes (figure, cr, view);
  if (figure->weights != NULL)
    qd_weights_inset_draw (figure, cr, view, theme);
}

void
qd_kriging_map_draw_legend (const QdKrigingFigure *figure,
                            cairo_t *cr,
                            const QdView *view,
                            const QdTheme *theme)
{
  qd_draw_axes (cr, view, theme, QD_AXES_LABELS);
  qd_draw_title (cr, view, theme, figure->title, figure->note);
  if (figure->layer != QD_KRIGING_SHOW_DEVICES)
    qd_draw_colorbar (cr, view, theme, &figure->bar);
  if (figure->length_unit != NULL)
    qd_map_draw_scale_bar (cr, &(QdViewport){ *view }, theme,
                           view->x_kind == QD_AXIS_LONGITUDE ? NULL : figure->length_unit);
  if (qd_kriging_surface_is_section (figure->surface))
    {
      g_autofree char *axes = qd_slice_describe_axes (figure->surface->slice);

      qd_paint_set_color (cr, theme->dim_text);
      qd_paint_text_within (cr, axes, QD_TEXT_BODY, view->frame.x + view->frame.width / 2,
                            view->frame.y + view->frame.height + AXIS_NAME_GAP, 0.5, 0,
                            view->frame.width + 2 * AXIS_NAME_OVERHANG);
    }
}

void
qd_kriging_map_draw (const QdKrigingFigure *figure,
                     cairo_t *cr,
                     const QdView *view,
                     const QdTheme *theme)
{
  qd_kriging_map_draw_ground (cr, view, theme);
  cairo_save (cr);
  qd_paint_clip (cr, &view->frame);
  draw_land (figure, cr, view);
  draw_contents (figure, cr, view);
  qd_kriging_map_draw_insets (figure, cr, view, theme);
  cairo_restore (cr);
  qd_kriging_map_draw_legend (figure, cr, view, theme);
}

static QdMap
get_page_map (const QdKrigingFigure *figure)
{
  QdMap map = qd_kriging_map_of_surface (figure->surface);

  map.has_scale_bar =
      figure->length_unit != NULL || qd_kriging_surface_is_section (figure->surface);
  return map;
}

QdView
qd_kriging_map_lay_out_page (const QdKrigingFigure *figure, const QdRect *area)
{
  const QdMap map = get_page_map (figure);

  return qd_map_lay_out (&map, area);
}

/* A tall map keeps some of the width, for its title. */
QdSize
qd_kriging_map_measure_page (const QdKrigingFigure *figure, QdSize most)
{
  const QdMap map = get_page_map (figure);
  const QdSize margins = qd_map_get_figure_size (&map, 0),
               size = qd_map_get_figure_size (&map, most.width);
  const int height = size.height - margins.height;

  return height > most.height
             ? (QdSize){ margins.width + MAX (most.width * most.height / height, most.width / 2),
                         margins.height + most.height }
             : size;
}

gboolean
qd_kriging_map_fits_title (const QdKrigingFigure *figure, QdSize page, gboolean and_note)
{
  const QdView view =
      qd_kriging_map_lay_out_page (figure, &(QdRect){ 0, 0, page.width, page.height });
  g_autoptr (QdSurface) scratch = cairo_image_surface_create (CAIRO_FORMAT_ARGB32, 1, 1);
  cairo_t *cr = cairo_create (scratch);
  const double width =
      qd_paint_measure_text (cr, figure->title, QD_TEXT_TITLE)
      + (and_note ? NOTE_GAP + qd_paint_measure_text (cr, figure->note, QD_TEXT_BODY) : 0);

  cairo_destroy (cr);
  return width <= view.frame.width;
}

void
qd_kriging_map_draw_page (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer figure)
{
  const QdView view = qd_kriging_map_lay_out_page (figure, area);

  qd_kriging_map_draw (figure, cr, &view, theme);
}
