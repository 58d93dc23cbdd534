#include "qd-flow-plot.h"

#include "qd-canvas.h"
#include "qd-flow-model.h"
#include "qd-flow-playback.h"
#include "qd-flow-section-plot.h"
#include "qd-plot.h"

enum
{
  EAST,
  NORTH,
  SPEED,
  N_CURVES
};

struct _QdFlowPlot
{
  QdModelView parent_instance;

  QdCanvas *canvas;
  QdView view; /* as last drawn */

  /* The model's, until it next announces its readings. */
  const QdFlowSection *section; /* may be NULL */
  const QdFlowSeries *series;
  const QdFlowNode *currents; /* may be NULL */
  gboolean is_dated;          /* the steps all have dates, in order, and are placed by them */
};

G_DEFINE_FINAL_TYPE (QdFlowPlot, qd_flow_plot, QD_TYPE_MODEL_VIEW)

static double
get_value (const QdFlowNode *current, int curve)
{
  return curve == EAST    ? current->east
         : curve == NORTH ? current->north
                          : hypotf (current->east, current->north);
}

static QdColor
get_color (const QdTheme *theme, int curve)
{
  return curve == SPEED ? theme->text : theme->series[curve];
}

static void
draw_key (QdFlowPlot *self, cairo_t *cr, const QdTheme *theme, QdFlowUnits units)
{
  const char *names[N_CURVES] = { _ ("east"), _ ("north"), _ ("speed") };
  const QdRect *frame = &self->view.frame;
  const QdFlowSeries *series = self->series;
  double x = frame->x + frame->width;

  for (int curve = N_CURVES - 1; curve >= 0; curve--)
    {
      qd_paint_set_color (cr, get_color (theme, curve));
      x = qd_paint_text (cr, names[curve], QD_TEXT_SMALL, x, frame->y - 3, 1, 1).x - 10;
    }

  qd_paint_set_color (cr, theme->dim_text);
  qd_paint_text (cr, _ (qd_flow_units[units].symbol), QD_TEXT_SMALL, frame->x, frame->y - 3, 0, 1);
  for (int end = 0; end < 2; end++)
    {
      g_autofree char *date = qd_flow_series_describe_step (series, end * (series->n_steps - 1));

      if (g_str_has_suffix (date, " UTC"))
        date[strlen (date) - strlen (" UTC")] = '\0';
      qd_paint_text_within (cr, date, QD_TEXT_SMALL, frame->x + end * frame->width,
                            frame->y + frame->height + 4, end, 0, frame->width / 2 - 3);
    }
}

static double
place_step (QdFlowPlot *self, int step)
{
  const QdFlowStep *steps = self->series->steps;

  step = CLAMP (step, 0, self->series->n_steps - 1);
  return self->is_dated ? steps[step].time.seconds - steps[0].time.seconds : step;
}

/* A gap in time breaks the line. */
static void
draw_curve (QdFlowPlot *self, cairo_t *cr, const QdTheme *theme, int curve, double factor)
{
  g_autofree QdPoint *points = g_new (QdPoint, (gsize) 2 * self->series->n_steps);
  gsize n = 0;

  for (int step = 0; step < self->series->n_steps; step++)
    {
      const double x = place_step (self, step);

      points[n++] = (QdPoint){ x, factor * get_value (&self->currents[step], curve) };
      if (self->series->steps[step].precedes_gap)
        points[n++] = (QdPoint){ x, NAN };
    }
  qd_plot_series (cr, &self->view, points, n, QD_PLOT_LINE, get_color (theme, curve));
}

static void
draw (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer data)
{
  QdFlowPlot *self = data;
  const QdFlowSettings *settings = qd_model_get_params (qd_widget_get_model (self));
  const int n = self->currents != NULL ? self->series->n_steps : 0,
            step = settings->params.slice.time;
  const double factor = qd_flow_units[settings->params.figure.units].factor;
  const QdRect inside = qd_rect_inset (*area, 8, 0, 0, 0),
               frame = qd_rect_inset (*area, 62, 22, 24, 26);
  double low = 0, high = 0, now;

  if (self->section != NULL)
    qd_flow_section_draw_plot (self->section, settings->params.figure.units, TRUE, cr, &inside,
                               theme);
  else if (settings->tool == QD_FLOW_TOOL_SECTION)
    {
      qd_paint_outline (cr, &frame, theme->grid);
      qd_paint_set_color (cr, theme->dim_text);
      qd_paint_text (cr, _ ("The current across the section appears here"), QD_TEXT_BODY,
                     frame.x + frame.width / 2, frame.y + frame.height / 2, 0.5, 0.5);
    }
  if (n < 2)
    return;

  for (int i = 0; i < N_CURVES * n; i++)
    {
      const double value = factor * get_value (&self->currents[i % n], i / n);

      low = fmin (low, value);
      high = fmax (high, value);
    }
  qd_plot_pad_range (&low, &high);
  self->view =
      (QdView){ frame, { 0, low, place_step (self, n - 1), high }, QD_AXIS_NONE, QD_AXIS_NUMBER };

  qd_draw_grid (cr, &self->view, theme->grid);
  for (int curve = 0; curve < N_CURVES; curve++)
    draw_curve (self, cr, theme, curve, factor);
  now = place_step (self, step);
  now = qd_view_to_x (&self->view, now + settings->blend * (place_step (self, step + 1) - now));
  qd_paint_hairline (cr, now, self->view.frame.y, now, self->view.frame.y + self->view.frame.height,
                     theme->danger);
  qd_draw_axes (cr, &self->view, theme, QD_AXES_Y_LABELS);
  draw_key (self, cr, theme, settings->params.figure.units);
}

/* -1 off the plot. */
static int
find_step (QdFlowPlot *self, double x, double y)
{
  int step = 0;

  if (self->currents == NULL || !qd_rect_contains (&self->view.frame, x, y))
    return -1;

  x = qd_view_from_x (&self->view, x);
  while (step + 1 < self->series->n_steps
         && place_step (self, step) + place_step (self, step + 1) < 2 * x)
    step++;
  return step;
}

static char *
describe_point (double x, double y, gpointer data)
{
  QdFlowPlot *self = data;
  const QdFlowParams *params = qd_model_get_params (qd_widget_get_model (self));
  const int step = find_step (self, x, y), units = params->figure.units;
  g_autofree char *date = step >= 0 ? qd_flow_series_describe_step (self->series, step) : NULL;
  const double speed = step >= 0 ? get_value (&self->currents[step], SPEED) : NAN;

  if (isnan (speed))
    return g_steal_pointer (&date);
  return g_strdup_printf ("%s · %s %s", date,
                          qd_label_number (speed * qd_flow_units[units].factor, 3).text,
                          _ (qd_flow_units[units].symbol));
}

static void
click (double x, double y, gpointer self)
{
  if (find_step (self, x, y) >= 0)
    qd_flow_seek (qd_widget_get_model (self), find_step (self, x, y));
}

/* A section's plot has its room before it is drawn, or the map would move under the pointer. */
static void
on_readings (QdFlowPlot *self)
{
  QdFlowModel *model = qd_widget_get_model (self);
  const QdFlowGauge *gauge = qd_flow_model_get_gauge (model);
  const QdFlowSettings *settings = qd_flow_get_settings (model);
  const QdFlowSeries *series = qd_flow_get_series (model);
  const gboolean is_section = settings->tool == QD_FLOW_TOOL_SECTION;
  const gpointer result = gauge != NULL && gauge->done != NULL ? gauge->done->result : NULL;

  self->series = result != NULL ? gauge->done->slice->series : NULL;
  self->section = is_section && result != NULL ? ((GPtrArray *) result)->pdata[0] : NULL;
  self->currents = is_section ? NULL : result;
  gtk_widget_set_visible (GTK_WIDGET (self),
                          is_section
                              || (gauge != NULL && settings->params.figure.probes != NULL
                                  && series != NULL && series->n_steps > 1));
  self->is_dated = TRUE;
  for (int step = 1; self->currents != NULL && step < self->series->n_steps; step++)
    self->is_dated &=
        self->series->steps[step].time.seconds > self->series->steps[step - 1].time.seconds;
  qd_canvas_redraw (self->canvas);
}

static void
qd_flow_plot_class_init (QdFlowPlotClass *klass)
{
}

static void
qd_flow_plot_init (QdFlowPlot *self)
{
  static const QdCanvasDelegate delegate = { draw, describe_point, .click = click };

  self->canvas = qd_canvas_new (_ ("The current at the probe over time, or across the section"),
                                &delegate, self);
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (self->canvas));
  qd_model_view_watch (self, "readings", G_CALLBACK (on_readings));
}
