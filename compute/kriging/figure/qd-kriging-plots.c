#include "qd-kriging-plots.h"

#define MAX_DOTS 4000
#define TABLE_HEIGHT 44
#define X_MARGIN 44

static double
get_y_margin (const QdExtent *extent)
{
  const double magnitude = MAX (-10 * extent->y_min, extent->y_max);

  return magnitude >= 6e4 || magnitude < 0.0125 ? 80 : 64;
}

QdView
qd_plot_lay_out (const QdRect *area, QdExtent extent)
{
  return (QdView){ qd_rect_inset (*area, get_y_margin (&extent), 6, 14, X_MARGIN), extent,
                   QD_AXIS_NUMBER, QD_AXIS_NUMBER };
}

void
qd_plot_draw_axes (cairo_t *cr,
                   const QdView *view,
                   const QdTheme *theme,
                   const char *x,
                   const char *y)
{
  const QdRect *frame = &view->frame;

  qd_draw_axes (cr, view, theme, QD_AXES_LABELS);
  qd_paint_set_color (cr, theme->text);
  qd_paint_text_within (cr, x, QD_TEXT_BODY, frame->x + frame->width / 2,
                        frame->y + frame->height + X_MARGIN, 0.5, 1, frame->width + 28);
  qd_paint_text_upright (cr, y, QD_TEXT_BODY, frame->x - get_y_margin (&view->extent) + 9,
                         frame->y + frame->height / 2, frame->height + 12);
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
  view = qd_plot_lay_out (&plot, (QdExtent){ low, low, high, high });

  qd_draw_grid (cr, &view, theme->grid);
  draw_points (cr, &view, theme, validation);
  qd_plot_draw_axes (cr, &view, theme, _ ("Observed"), _ ("Predicted"));
  draw_statistics (cr, area, theme, &validation->scores);

  if (validation->listed == NULL && validation->scores.n < samples->n)
    {
      g_autofree char *part =
          g_strdup_printf (_ ("%s of the samples"), qd_label_count (validation->scores.n).text);

      qd_paint_set_color (cr, theme->dim_text);
      qd_paint_text (cr, part, QD_TEXT_SMALL, view.frame.x + 6, view.frame.y + 4, 0, 0);
    }
}
