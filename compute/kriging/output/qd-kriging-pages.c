/* The figures as they are saved. */

#include "qd-figure.h"
#include "qd-kriging-figure-private.h"

#define MAP_WIDTH 960
#define VARIOGRAM_SIZE ((QdSize){ 640, 420 })
#define VALIDATION_SIZE ((QdSize){ 560, 560 })
#define PNG_SCALE 2
#define CAPTION_MARGIN 16

/* A picture with the conventions that it rests on beneath it. */
typedef struct
{
  QdDrawFunc draw;
  gpointer data;
  QdSize size; /* of the picture */
  double indent;
  const char *caption;
} Page;

static QdMap
map_of_grid (const QdKrigingResult *result)
{
  QdMap map = qd_kriging_map (result->samples);

  map.bounds = map.extent = result->extent;
  return map;
}

static void
draw_map_page (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer data)
{
  const QdKrigingFigure *figure = data;
  const QdMap map = map_of_grid (figure->result);
  const QdView view = qd_map_lay_out (&map, area);

  qd_kriging_figure_draw (figure, cr, &view, theme);
}

static void
draw_plot_page (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer data)
{
  const QdKrigingResult *result = data;
  const QdRect plot = qd_rect_inset (*area, 12, 42, 12, 8);
  g_autofree char *values = qd_samples_describe_values (result->samples);
  g_autofree char *title = g_strdup_printf (
      result->validation != NULL ? _ ("Cross-validation of %s") : _ ("Variogram of %s"), values);
  g_autofree char *note = qd_kriging_note_samples (result->samples);

  qd_draw_title (cr, &(QdView){ .frame = qd_rect_inset (plot, 8, 0, 8, 0) }, theme, title, note);
  if (result->validation != NULL)
    qd_validation_draw (cr, &plot, theme, result);
  else
    qd_variogram_draw (cr, &plot, theme, result, &result->model);
}

static QdRect
draw_caption (cairo_t *cr, const Page *page)
{
  return qd_paint_paragraph (cr, page->caption, QD_TEXT_SMALL, page->indent, page->size.height,
                             page->size.width - page->indent - CAPTION_MARGIN);
}

static void
draw_page (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer data)
{
  const Page *page = data;

  page->draw (cr, &(QdRect){ 0, 0, page->size.width, page->size.height }, theme, page->data);
  qd_paint_set_color (cr, theme->dim_text);
  draw_caption (cr, page);
}

static gboolean
save_page (Page *page, const char *path, GError **error)
{
  g_autoptr (QdSurface) scratch = cairo_image_surface_create (CAIRO_FORMAT_ARGB32, 1, 1);
  cairo_t *cr = cairo_create (scratch);
  QdSize size = page->size;

  if (*page->caption != '\0')
    size.height += ceil (draw_caption (cr, page).height) + CAPTION_MARGIN;
  cairo_destroy (cr);
  return qd_figure_save (path, size, PNG_SCALE, draw_page, page, error);
}

gboolean
qd_kriging_save_figure (QdKrigingResult *result,
                        const QdKrigingParams *params,
                        const char *path,
                        GError **error)
{
  g_autoptr (QdKrigingFigure) figure = NULL;
  g_autofree char *caption = qd_kriging_result_join_notes (result, params);
  QdMap map;
  QdSize size;

  if (result->prediction == NULL)
    return save_page (&(Page){ draw_plot_page, result,
                               result->validation != NULL ? VALIDATION_SIZE : VARIOGRAM_SIZE, 20,
                               caption },
                      path, error);

  map = map_of_grid (result);
  size = qd_map_get_figure_size (&map, MAP_WIDTH);
  if (size.height > MAP_WIDTH)
    size = qd_map_get_figure_size (&map, MAP_WIDTH * 2 / 3);
  figure = qd_kriging_figure_new (result, params, error);
  return figure != NULL
         && save_page (
             &(Page){ draw_map_page, figure, size,
                      qd_map_lay_out (&map, &(QdRect){ 0, 0, size.width, size.height }).frame.x,
                      caption },
             path, error);
}
