#include "qd-axes.h"

#include "qd-label-digits.h"

#define TICK_LENGTH 4
#define X_SPACING 76
#define Y_SPACING 42
#define LABEL_HEIGHT 13
#define BAR_GAP 16
#define BAR_WIDTH 14
#define BAR_MAX_HEIGHT 520
#define BAR_POINT 10

static QdTicks
x_ticks (const QdView *view)
{
  return qd_ticks_choose (view->x_kind, view->extent.x_min, view->extent.x_max, view->frame.width,
                          view->frame.width < 400 ? 0.7 * X_SPACING : X_SPACING);
}

static QdTicks
y_ticks (const QdView *view)
{
  return qd_ticks_choose (view->y_kind, view->extent.y_min, view->extent.y_max, view->frame.height,
                          view->frame.height < 300 ? 0.6 * Y_SPACING : 1.5 * Y_SPACING);
}

void
qd_draw_grid (cairo_t *cr, const QdView *view, QdColor color)
{
  const QdRect *frame = &view->frame;
  const QdTicks across = x_ticks (view), up = y_ticks (view);

  for (int i = 0; i < across.count; i++)
    {
      const double x = qd_view_to_x (view, qd_ticks_get (&across, i));

      qd_paint_hairline (cr, x, frame->y, x, frame->y + frame->height, color);
    }
  for (int i = 0; i < up.count; i++)
    {
      const double y = qd_view_to_y (view, qd_ticks_get (&up, i));

      qd_paint_hairline (cr, frame->x, y, frame->x + frame->width, y, color);
    }
}

/* Labels that are too long for the margin read upwards, and one that would touch the last is left
 * out. */
static void
draw_y_labels (cairo_t *cr, const QdView *view, const QdTheme *theme)
{
  const QdTicks up = y_ticks (view);
  const double left = view->frame.x - 1, right = left - TICK_LENGTH - 4;
  double widest = 0, last_y = INFINITY;

  for (int i = 0; i < up.count; i += MAX (up.count - 1, 1))
    widest = MAX (widest, qd_paint_measure_text (cr, qd_ticks_label (&up, i).text, QD_TEXT_SMALL));

  for (int i = 0; i < up.count; i++)
    {
      const double y = qd_view_to_y (view, qd_ticks_get (&up, i));
      const QdLabel label = qd_ticks_label (&up, i);

      qd_paint_hairline (cr, left - TICK_LENGTH, y, left, y, theme->frame);
      if (fabs (last_y - y) < (widest > right ? widest + 8 : LABEL_HEIGHT))
        continue;

      last_y = y;
      qd_paint_set_color (cr, theme->dim_text);
      if (widest > right)
        qd_paint_text_upright (cr, label.text, QD_TEXT_SMALL, right - LABEL_HEIGHT / 2.0, y, 0);
      else
        qd_paint_text (cr, label.text, QD_TEXT_SMALL, right, y, 1, 0.5);
    }
}

void
qd_draw_axes (cairo_t *cr, const QdView *view, const QdTheme *theme, QdAxesFlags flags)
{
  const QdRect *frame = &view->frame;
  const double bottom = frame->y + frame->height + 1;
  const QdTicks across = x_ticks (view);
  QdRect last = { -INFINITY }; /* a label that would touch it is left out */

  qd_paint_outline (cr, frame, theme->frame);

  for (int i = 0; i < across.count && (flags & QD_AXES_X_LABELS); i++)
    {
      const double x = qd_view_to_x (view, qd_ticks_get (&across, i));

      qd_paint_hairline (cr, x, bottom, x, bottom + TICK_LENGTH, theme->frame);
      qd_paint_set_color (cr, theme->dim_text);
      if (fabs (x - (last.x + last.width / 2)) > last.width + 4)
        last = qd_paint_text (cr, qd_ticks_label (&across, i).text, QD_TEXT_SMALL, x,
                              bottom + TICK_LENGTH + 2, 0.5, 0);
    }
  if (flags & QD_AXES_Y_LABELS)
    draw_y_labels (cr, view, theme);
}

void
qd_draw_title (cairo_t *cr,
               const QdView *view,
               const QdTheme *theme,
               const char *title,
               const char *note)
{
  const QdRect *frame = &view->frame;
  double room = frame->width;

  qd_paint_set_color (cr, theme->text);
  room -= 24
          + qd_paint_text_within (cr, title, QD_TEXT_TITLE, frame->x, frame->y - 8, 0, 1,
                                  MAX (room, 200))
                .width;
  if (note != NULL && room > 60)
    {
      qd_paint_set_color (cr, theme->dim_text);
      qd_paint_text_within (cr, note, QD_TEXT_BODY, frame->x + frame->width, frame->y - 9, 1, 1,
                            room);
    }
}

QdColor
qd_colorbar_get_color (const QdColorbar *bar, double value)
{
  const int index =
      qd_colormap_index (qd_colorbar_stretch (bar, value), qd_colorbar_stretch (bar, bar->low),
                         qd_colorbar_stretch (bar, bar->high));

  return (QdColor) QD_RGB (qd_colormap_get (bar->map)[index] & 0xFFFFFF);
}

void
qd_colorbar_point_ends (QdColorbar *bar)
{
  const double slack = 1e-6 * (bar->is_log ? bar->low : bar->high - bar->low);

  bar->has_extremes = TRUE;
  bar->clips_low = bar->high > bar->low && bar->lowest < bar->low - slack;
  bar->clips_high = bar->high > bar->low && bar->highest > bar->high + slack;
}

static void
fill_bar (cairo_t *cr, const QdRect *rect, const QdColorbar *bar)
{
  const guint32 *colors = qd_colormap_get (bar->map);
  const double bottom = rect->y + rect->height, right = rect->x + rect->width,
               middle = rect->x + rect->width / 2;
  cairo_pattern_t *gradient = cairo_pattern_create_linear (0, bottom, 0, rect->y);

  for (int i = 0; i < QD_COLORMAP_SIZE; i += 5)
    {
      const QdColor color = QD_RGB (colors[i] & 0xFFFFFF);

      cairo_pattern_add_color_stop_rgb (gradient, i / (QD_COLORMAP_SIZE - 1.0), color.red,
                                        color.green, color.blue);
    }

  cairo_move_to (cr, rect->x, rect->y);
  cairo_line_to (cr, middle, rect->y - (bar->clips_high ? BAR_POINT : 0));
  cairo_line_to (cr, right, rect->y);
  cairo_line_to (cr, right, bottom);
  cairo_line_to (cr, middle, bottom + (bar->clips_low ? BAR_POINT : 0));
  cairo_line_to (cr, rect->x, bottom);
  cairo_close_path (cr);
  cairo_set_source (cr, gradient);
  cairo_fill_preserve (cr);
  cairo_pattern_destroy (gradient);
}

static void
draw_extremes (cairo_t *cr, const QdRect *rect, const QdColorbar *bar)
{
  const int digits = qd_count_digits (bar->high, bar->high - bar->low, 4);
  g_autofree char *highest =
      g_strdup_printf (_ ("max %s"), qd_label_number (bar->highest, digits).text);
  g_autofree char *lowest =
      g_strdup_printf (_ ("min %s"), qd_label_number (bar->lowest, digits).text);

  if (bar->clips_high)
    qd_paint_text (cr, highest, QD_TEXT_SMALL, rect->x - 1, rect->y - BAR_POINT - 3, 0, 1);
  if (bar->clips_low)
    qd_paint_text (cr, lowest, QD_TEXT_SMALL, rect->x - 1, rect->y + rect->height + BAR_POINT + 3,
                   0, 0);
}

void
qd_draw_colorbar (cairo_t *cr, const QdView *view, const QdTheme *theme, const QdColorbar *bar)
{
  const double height =
      CLAMP (view->frame.height - 2 * BAR_POINT - (bar->has_extremes ? 2 * LABEL_HEIGHT : 0), 40,
             BAR_MAX_HEIGHT);
  const QdView scale = {
    .frame = { view->frame.x + view->frame.width + BAR_GAP + 0.5,
               round (view->frame.y + (view->frame.height - height) / 2) + 0.5, BAR_WIDTH, height },
    .extent = { 0, qd_colorbar_stretch (bar, bar->low), 1, qd_colorbar_stretch (bar, bar->high) },
  };
  const QdTicks ticks =
      bar->is_log ? qd_ticks_choose_log (bar->low, bar->high, 1.3 * height / Y_SPACING)
                  : qd_ticks_choose (QD_AXIS_NUMBER, bar->low, bar->high, height, Y_SPACING);
  const double right = scale.frame.x + BAR_WIDTH + 0.5, middle = scale.frame.y + height / 2;
  double widest = 0;

  fill_bar (cr, &scale.frame, bar);
  qd_paint_set_color (cr, theme->frame);
  cairo_set_line_width (cr, 1);
  cairo_stroke (cr);

  for (int i = 0; i < MAX (ticks.count, 1); i++)
    {
      const double y =
          ticks.count > 0
              ? qd_view_to_y (&scale, qd_colorbar_stretch (bar, qd_ticks_get (&ticks, i)))
              : middle;
      const QdLabel label =
          ticks.count > 0 ? qd_ticks_label (&ticks, i) : qd_label_number (bar->low, 4);
      QdRect box;

      qd_paint_hairline (cr, right, y, right + TICK_LENGTH, y, theme->frame);
      qd_paint_set_color (cr, theme->dim_text);
      box = qd_paint_text (cr, label.text, QD_TEXT_SMALL, right + TICK_LENGTH + 4, y, 0, 0.5);
      widest = MAX (widest, box.width);
    }

  qd_paint_set_color (cr, theme->text);
  if (bar->has_extremes)
    draw_extremes (cr, &scale.frame, bar);
  qd_paint_text_upright (cr, bar->label, QD_TEXT_BODY, right + TICK_LENGTH + widest + 19, middle,
                         MAX (height, 200));
}
