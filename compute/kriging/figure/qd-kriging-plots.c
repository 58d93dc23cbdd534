#include "qd-kriging-plots.h"

#define CURVE_POINTS 120
#define MAX_DOTS 4000
#define TABLE_HEIGHT 44

/* The labels of numbers of a very large or small @magnitude need more room. */
static QdView
lay_out (const QdRect *area, QdExtent extent, double magnitude)
{
  return (QdView){ qd_rect_inset (*area, magnitude >= 5e4 || magnitude < 0.01 ? 80 : 64, 6, 14, 44),
                   extent, QD_AXIS_NUMBER, QD_AXIS_NUMBER };
}

static void
draw_axis_titles (cairo_t *cr,
                  const QdRect *area,
                  const QdRect *frame,
                  const QdTheme *theme,
                  const char *x,
                  const char *y)
{
  qd_paint_set_color (cr, theme->text);
  qd_paint_text (cr, x, QD_TEXT_BODY, frame->x + frame->width / 2, area->y + area->height, 0.5, 1);
  qd_paint_text_upright (cr, y, QD_TEXT_BODY, area->x + 9, frame->y + frame->height / 2,
                         frame->height);
}

/* The bins set the scale, so that it holds still while the curve is moved. */
QdView
qd_variogram_lay_out (const QdRect *area, const QdVariogramFit *fit)
{
  const double sill = qd_variogram_model_get_sill (&fit->model);
  const double top = fit->empirical->highest > 0 ? fit->empirical->highest : sill > 0 ? sill : 1;

  return lay_out (area, (QdExtent){ 0, 0, fit->empirical->cutoff, 1.25 * top }, top);
}

/* In the lower right corner, which a rising curve leaves free. A small plot has room for the name
 * only. */
static void
draw_legend (cairo_t *cr, const QdRect *frame, const QdTheme *theme, const QdVariogramModel *model)
{
  const double right = frame->x + frame->width - 8;
  g_autofree char *name = qd_variogram_model_name (model);
  g_autofree char *numbers = g_strdup_printf (_ ("nugget %s · partial sill %s · range %s"),
                                              qd_label_number (model->nugget, 3).text,
                                              qd_label_number (model->structures[0].psill, 3).text,
                                              qd_label_number (model->structures[0].range, 3).text);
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
                   const QdVariogramFit *fit,
                   const QdVariogramModel *model)
{
  const QdView view = qd_variogram_lay_out (area, fit);
  QdPoint curve[CURVE_POINTS], dots[QD_KRIGING_MAX_BINS];

  for (int i = 0; i < CURVE_POINTS; i++)
    {
      curve[i].x = view.extent.x_max * i / (CURVE_POINTS - 1);
      curve[i].y = qd_variogram_model_evaluate (model, curve[i].x);
    }
  for (guint i = 0; i < fit->empirical->n_bins; i++)
    dots[i] = (QdPoint){ fit->empirical->bins[i].distance, fit->empirical->bins[i].gamma };

  qd_draw_grid (cr, &view, theme->grid);
  qd_plot_level (cr, &view, qd_variogram_model_get_sill (model), theme->frame);
  qd_plot_series (cr, &view, curve, CURVE_POINTS, QD_PLOT_LINE, theme->series[1]);
  qd_plot_series (cr, &view, dots, fit->empirical->n_bins, QD_PLOT_DOTS, theme->series[0]);
  draw_legend (cr, &view.frame, theme, model);
  qd_draw_axes (cr, &view, theme, QD_AXES_LABELS);
  draw_axis_titles (cr, area, &view.frame, theme, name_distances (fit->samples),
                    _ ("Semivariance"));
}

static void
draw_points (cairo_t *cr,
             const QdView *view,
             const QdTheme *theme,
             const QdCrossValidation *validation)
{
  const guint n = validation->scores.n;
  const QdRect *frame = &view->frame;
  const double radius = CLAMP (frame->width / sqrt (n) / 5, 1.2, 3);

  cairo_save (cr);
  qd_paint_clip (cr, frame);
  qd_paint_set_color (cr, qd_color_fade (theme->series[0], n > 500 ? 0.35 : 0.7));
  for (guint i = 0; i < n; i += n / MAX_DOTS + 1)
    {
      const QdValidationPoint *point = &validation->points[i];

      cairo_arc (cr, qd_view_to_x (view, validation->observed[point->sample].value),
                 qd_view_to_y (view, point->prediction), radius, 0, 2 * G_PI);
      cairo_fill (cr);
    }

  qd_paint_set_color (cr, theme->series[1]);
  cairo_set_line_width (cr, 1.2);
  cairo_move_to (cr, frame->x, frame->y + frame->height);
  cairo_line_to (cr, frame->x + frame->width, frame->y);
  cairo_stroke (cr);
  cairo_restore (cr);
}

static void
draw_statistics (cairo_t *cr,
                 const QdRect *area,
                 const QdTheme *theme,
                 const QdValidationScores *scores)
{
  const char *const names[] = { _ ("RMSE"), _ ("Mean error"), _ ("Correlation"), _ ("Mean z²") };
  const double values[] = { scores->rmse, scores->mean_error, scores->correlation,
                            scores->mean_z2 };
  const double width = area->width / G_N_ELEMENTS (names), bottom = area->y + area->height;

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    {
      const double x = area->x + (i + 0.5) * width - 3;

      qd_paint_set_color (cr, theme->text);
      qd_paint_text (cr, qd_label_number (values[i], 3).text, QD_TEXT_STRONG, x, bottom - 17, 0.5,
                     1);
      qd_paint_set_color (cr, theme->dim_text);
      qd_paint_text_within (cr, names[i], QD_TEXT_SMALL, x, bottom - 1, 0.5, 1, width);
    }
}

void
qd_cross_validation_draw (cairo_t *cr,
                          const QdRect *area,
                          const QdTheme *theme,
                          const QdCrossValidation *validation)
{
  const QdSamples *samples = validation->predictor->samples;
  const QdRect plot = qd_rect_inset (*area, 0, 0, 0, TABLE_HEIGHT);
  double low = samples->low, high = samples->high;
  QdView view;

  for (guint i = 0; validation->listed != NULL && i < validation->scores.n; i++)
    {
      low = MIN (low, validation->listed[validation->points[i].sample].value);
      high = MAX (high, validation->listed[validation->points[i].sample].value);
    }
  qd_plot_pad_range (&low, &high);
  view = lay_out (&plot, (QdExtent){ low, low, high, high }, MAX (-low, high));

  qd_draw_grid (cr, &view, theme->grid);
  draw_points (cr, &view, theme, validation);
  qd_draw_axes (cr, &view, theme, QD_AXES_LABELS);
  draw_statistics (cr, area, theme, &validation->scores);

  if (validation->listed == NULL && validation->scores.n < samples->n)
    {
      g_autofree char *part =
          g_strdup_printf (_ ("%s of the samples"), qd_label_count (validation->scores.n).text);

      qd_paint_set_color (cr, theme->dim_text);
      qd_paint_text (cr, part, QD_TEXT_SMALL, view.frame.x + 6, view.frame.y + 4, 0, 0);
    }
  draw_axis_titles (cr, &plot, &view.frame, theme, _ ("Observed"), _ ("Predicted"));
}
