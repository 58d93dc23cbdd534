#include "qd-kriging-figure.h"
#include "qd-plot.h"

#define CURVE_POINTS 120

QdView
qd_variogram_lay_out (const QdRect *area, const QdKrigingResult *result)
{
  const QdVariogram *variogram = result->variogram;
  const double sill = result->model.nugget + result->model.psill;
  /* The bins set the scale, so that it holds still while the curve is moved. */
  double top = qd_variogram_get_highest (variogram);

  if (top == 0)
    top = sill > 0 ? sill : 1;

  return (QdView){ qd_rect_inset (*area, top >= 5e4 || top < 0.01 ? 80 : 64, 6, 14, 44),
                   { 0, 0, variogram->plan.cutoff, 1.25 * top },
                   QD_AXIS_NUMBER,
                   QD_AXIS_NUMBER };
}

static void
draw_model (cairo_t *cr, const QdView *view, const QdTheme *theme, const QdVariogramModel *model)
{
  QdPoint curve[CURVE_POINTS];

  for (int i = 0; i < CURVE_POINTS; i++)
    {
      const double distance = view->extent.x_max * i / (CURVE_POINTS - 1);

      curve[i] = (QdPoint){ distance, qd_variogram_model_evaluate (model, distance) };
    }
  qd_plot_level (cr, view, model->nugget + model->psill, theme->frame);
  qd_plot_series (cr, view, curve, CURVE_POINTS, QD_PLOT_LINE, theme->series[1]);
}

static void
draw_bins (cairo_t *cr, const QdView *view, const QdTheme *theme, const QdVariogram *variogram)
{
  QdPoint dots[QD_KRIGING_MAX_BINS];

  for (guint i = 0; i < variogram->n_bins; i++)
    dots[i] = (QdPoint){ variogram->bins[i].distance, variogram->bins[i].gamma };
  qd_plot_series (cr, view, dots, variogram->n_bins, QD_PLOT_DOTS, theme->series[0]);
}

/* In the lower right corner, which a rising curve leaves free. A small plot has room for the name
 * only. */
static void
draw_legend (cairo_t *cr, const QdRect *frame, const QdTheme *theme, const QdVariogramModel *model)
{
  const double right = frame->x + frame->width - 8;
  g_autofree char *name = qd_variogram_model_name (model);
  g_autofree char *numbers = g_strdup_printf (
      _ ("nugget %s · partial sill %s · range %s"), qd_label_number (model->nugget, 3).text,
      qd_label_number (model->psill, 3).text, qd_label_number (model->range, 3).text);
  double bottom = frame->y + frame->height - 5;

  qd_paint_set_color (cr, theme->dim_text);
  if (frame->width > 400)
    bottom -= qd_paint_text (cr, numbers, QD_TEXT_BODY, right, bottom, 1, 1).height;
  qd_paint_set_color (cr, theme->series[1]);
  qd_paint_text (cr, name, QD_TEXT_STRONG, right, bottom, 1, 1);
}

static const char *
name_distances (const QdSamples *samples)
{
  if (samples->lonlat)
    return _ ("Distance (km)");
  return samples->crs != NULL && g_strcmp0 (samples->crs->unit, "metre") == 0 ? _ ("Distance (m)")
                                                                              : _ ("Distance");
}

void
qd_variogram_draw (cairo_t *cr,
                   const QdRect *area,
                   const QdTheme *theme,
                   const QdKrigingResult *result,
                   const QdVariogramModel *model)
{
  const QdView view = qd_variogram_lay_out (area, result);
  const QdRect *frame = &view.frame;

  qd_draw_grid (cr, &view, theme->grid);
  draw_model (cr, &view, theme, model);
  draw_bins (cr, &view, theme, result->variogram);
  draw_legend (cr, frame, theme, model);
  qd_draw_axes (cr, &view, theme, QD_AXES_LABELS);

  qd_paint_set_color (cr, theme->text);
  qd_paint_text (cr, name_distances (result->samples), QD_TEXT_BODY, frame->x + frame->width / 2,
                 area->y + area->height, 0.5, 1);
  qd_paint_text_upright (cr, _ ("Semivariance"), QD_TEXT_BODY, area->x + 9,
                         frame->y + frame->height / 2, frame->height);
}
