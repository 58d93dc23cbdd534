#include "qd-kriging-figure.h"

#define MAX_DOTS 4000
#define TABLE_HEIGHT 44

static QdView
lay_out (const QdRect *area, const QdKrigingResult *result)
{
  double low = result->samples->low, high = result->samples->high;

  qd_plot_pad_range (&low, &high);
  return (QdView){ qd_rect_inset (*area,
                                  MAX (-low, high) >= 5e4 || MAX (-low, high) < 0.01 ? 80 : 64, 6,
                                  14, 44 + TABLE_HEIGHT),
                   { low, low, high, high },
                   QD_AXIS_NUMBER,
                   QD_AXIS_NUMBER };
}

static void
draw_points (cairo_t *cr, const QdView *view, const QdTheme *theme, const QdKrigingResult *result)
{
  const QdValidation *validation = result->validation;
  const QdRect *frame = &view->frame;
  const double radius = CLAMP (frame->width / sqrt (validation->n) / 5, 1.2, 3);

  cairo_save (cr);
  qd_paint_clip (cr, frame);
  qd_paint_set_color (cr, qd_color_fade (theme->series[0], validation->n > 500 ? 0.35 : 0.7));
  for (guint i = 0; i < validation->n; i += validation->n / MAX_DOTS + 1)
    {
      const QdValidationPoint *point = &validation->points[i];

      cairo_arc (cr, qd_view_to_x (view, result->samples->samples[point->sample].value),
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
                 const QdValidation *validation)
{
  const char *const names[] = { _ ("RMSE"), _ ("Mean error"), _ ("Correlation"), _ ("Mean z²") };
  const double values[] = { validation->rmse, validation->mean_error, validation->correlation,
                            validation->mean_z2 };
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
qd_validation_draw (cairo_t *cr,
                    const QdRect *area,
                    const QdTheme *theme,
                    const QdKrigingResult *result)
{
  const QdView view = lay_out (area, result);
  const QdRect *frame = &view.frame;

  qd_draw_grid (cr, &view, theme->grid);
  draw_points (cr, &view, theme, result);
  qd_draw_axes (cr, &view, theme, QD_AXES_LABELS);
  draw_statistics (cr, area, theme, result->validation);

  if (result->validation->n < result->samples->n)
    {
      g_autofree char *part =
          g_strdup_printf (_ ("%s of the samples"), qd_label_count (result->validation->n).text);

      qd_paint_set_color (cr, theme->dim_text);
      qd_paint_text (cr, part, QD_TEXT_SMALL, frame->x + 6, frame->y + 4, 0, 0);
    }
  qd_paint_set_color (cr, theme->text);
  qd_paint_text (cr, _ ("Observed"), QD_TEXT_BODY, frame->x + frame->width / 2,
                 area->y + area->height - TABLE_HEIGHT, 0.5, 1);
  qd_paint_text_upright (cr, _ ("Predicted"), QD_TEXT_BODY, area->x + 9,
                         frame->y + frame->height / 2, frame->height);
}
