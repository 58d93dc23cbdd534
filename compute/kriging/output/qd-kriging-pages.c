#include "qd-kriging-pages.h"

#include "qd-diagram-view.h"
#include "qd-gshhg.h"
#include "qd-kriging-map.h"
#include "qd-kriging-notes.h"
#include "qd-variogram-plots.h"

#define MAP_FRAME ((QdSize){ 960, 840 })
#define DIAGRAM_SIZE ((QdSize){ 1100, 740 })
#define VARIOGRAM_SIZE ((QdSize){ 640, 420 })
#define SOLID_VARIOGRAM_SIZE ((QdSize){ 1120, 420 })
#define VARIOGRAM_MAP_SIZE ((QdSize){ 620, 540 })
#define VALIDATION_SIZE ((QdSize){ 560, 560 })
#define PNG_SCALE 2
#define PLOT_INDENT 20
#define CAPTION_MARGIN 16

/* A picture with a caption beneath it. */
typedef struct
{
  QdDrawFunc draw;
  gpointer data;
  QdSize size; /* of the picture */
  double indent;
  const char *caption;
} Page;

/* @format takes the name of the values. Returns the area that is left for the plot. */
static QdRect
draw_plot_title (cairo_t *cr,
                 const QdRect *area,
                 const QdTheme *theme,
                 const char *format,
                 const QdSamples *samples)
{
  const QdRect plot = qd_rect_inset (*area, 12, 42, 12, 8);
  g_autofree char *values = qd_samples_describe_values (samples);
  g_autofree char *title = g_strdup_printf (format, values);
  g_autofree char *note = qd_kriging_note_samples (samples);

  qd_draw_title (cr, &(QdView){ .frame = qd_rect_inset (plot, 8, 0, 8, 0) }, theme, title, note);
  return plot;
}

static void
draw_variogram_page (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer data)
{
  const QdVariogramResult *result = data;
  const QdRect plot = draw_plot_title (
      cr, area, theme, result->map != NULL ? _ ("Variogram map of %s") : _ ("Variogram of %s"),
      result->samples);

  if (result->map != NULL)
    qd_variogram_map_draw (cr, &plot, theme, result->samples, result->map, NULL);
  else
    qd_variogram_draw (cr, &plot, theme, result->fit, &result->fit->model);
}

static void
draw_validation_page (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer data)
{
  const QdCrossValidation *validation = data;
  const QdRect plot = draw_plot_title (cr, area, theme, _ ("Cross-validation of %s"),
                                       validation->predictor->samples);

  qd_cross_validation_draw (cr, &plot, theme, validation);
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
save_page (Page *page, const char *path, QdJob *job, GError **error)
{
  g_autoptr (QdSurface) scratch = cairo_image_surface_create (CAIRO_FORMAT_ARGB32, 1, 1);
  cairo_t *cr = cairo_create (scratch);
  QdSize size = page->size;

  if (*page->caption != '\0')
    size.height += ceil (draw_caption (cr, page).height) + CAPTION_MARGIN;
  return qd_paint_finish (cr, error)
         && qd_figure_save (path, size, PNG_SCALE, draw_page, page, job, error);
}

/* What has no room above the map moves to the start of its caption. */
static char *
make_caption (QdKrigingFigure *figure, QdSize size, const char *notes)
{
  g_autofree char *moved = NULL;

  if (qd_kriging_map_fits_title (figure, size, TRUE))
    return g_strdup (notes);
  moved = g_steal_pointer (&figure->note);
  return qd_kriging_map_fits_title (figure, size, FALSE)
             ? g_strdup_printf ("%s. %s", moved, notes)
             : g_strdup_printf ("%s · %s. %s", figure->title, moved, notes);
}

gboolean
qd_kriging_save_map (QdKrigingSurface *surface,
                     const QdKrigingFigureParams *params,
                     const char *path,
                     QdJob *job,
                     GError **error)
{
  g_autoptr (QdKrigingFigure) figure =
      qd_kriging_figure_new (surface, params, qd_job_get_threads (job), error);
  g_autofree char *notes =
      qd_kriging_join_notes (surface->samples, surface->predictor, surface, params);
  g_autofree char *caption = NULL;
  QdSize size;
  QdView view;

  if (figure == NULL)
    return FALSE;

  if (qd_kriging_wants_diagram (params))
    {
      g_autoptr (QdDiagram) diagram = qd_diagram_new (figure, params, error);

      return diagram != NULL
             && save_page (
                 &(Page){ qd_diagram_draw_page, diagram, DIAGRAM_SIZE, QD_DIAGRAM_MARGIN, notes },
                 path, job, error);
    }

  size = qd_kriging_map_measure_page (figure, MAP_FRAME);
  if (qd_kriging_wants_coast (surface->samples, params) && !qd_gshhg_is_installed ())
    {
      g_autofree char *others = g_steal_pointer (&notes);

      notes = g_strdup_printf (_ ("%s The coast needs the package %s."), others, QD_GSHHG_PACKAGE);
    }
  caption = make_caption (figure, size, notes);
  view = qd_kriging_map_lay_out_page (figure, &(QdRect){ 0, 0, size.width, size.height });
  return save_page (&(Page){ qd_kriging_map_draw_page, figure, size, view.frame.x, caption }, path,
                    job, error);
}

gboolean
qd_variogram_save_plot (QdVariogramResult *result, const char *path, QdJob *job, GError **error)
{
  const QdSize size = result->map != NULL                      ? VARIOGRAM_MAP_SIZE
                      : result->fit->axes->vertical.cutoff > 0 ? SOLID_VARIOGRAM_SIZE
                                                               : VARIOGRAM_SIZE;
  g_autofree char *notes = qd_kriging_join_notes (result->samples, NULL, NULL, NULL);
  g_autofree char *model =
      result->fit != NULL ? qd_variogram_model_describe (&result->fit->model, 3, "; ") : NULL;
  g_autofree char *caption =
      model != NULL ? g_strconcat (model, ". ", notes, NULL) : g_strdup (notes);

  return save_page (&(Page){ draw_variogram_page, result, size, PLOT_INDENT, caption }, path, job,
                    error);
}

gboolean
qd_cross_validation_save_plot (QdCrossValidation *validation,
                               const char *path,
                               QdJob *job,
                               GError **error)
{
  g_autofree char *caption =
      qd_kriging_join_notes (validation->predictor->samples, validation->predictor, NULL, NULL);

  return save_page (
      &(Page){ draw_validation_page, validation, VALIDATION_SIZE, PLOT_INDENT, caption }, path, job,
      error);
}
