#include "qd-flow-history.h"

#include "qd-background.h"
#include "qd-canvas.h"
#include "qd-flow.h"
#include "qd-plot.h"

#define PLOT_HEIGHT 150
#define PROGRESS_INTERVAL_MS 200

enum
{
  EAST,
  NORTH,
  SPEED,
  N_CURVES
};

/* An atomic reference-counted box, shared with the worker. */
typedef struct
{
  QdFlowSeries *series;
  int level;
  QdFlowLonLat place;
  GCancellable *cancellable;
  QdJob *job;
  QdFlowNode *currents; /* the worker's until it is done, like the error */
  GError *error;
  gboolean is_done, is_dated;
} History;

struct _QdFlowHistory
{
  GtkBox parent_instance;

  QdModel *model;
  GtkLabel *caption;
  GtkWidget *remove;
  QdCanvas *canvas;
  QdView view; /* as last drawn */

  History *history; /* NULL without a probe */
  guint progress_id;
};

G_DEFINE_FINAL_TYPE (QdFlowHistory, qd_flow_history, GTK_TYPE_BOX)

static void
history_clear (gpointer data)
{
  History *history = data;

  qd_flow_series_unref (history->series);
  qd_job_unref (history->job);
  g_object_unref (history->cancellable);
  g_free (history->currents);
  g_clear_error (&history->error);
}

static void
history_unref (gpointer history)
{
  g_atomic_rc_box_release_full (history, history_clear);
}

static const QdFlowParams *
get_params (QdFlowHistory *self)
{
  return qd_model_get_params (self->model);
}

static const QdFlowNode *
get_currents (QdFlowHistory *self)
{
  return self->history != NULL && self->history->is_done ? self->history->currents : NULL;
}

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
draw_key (QdFlowHistory *self, cairo_t *cr, const QdTheme *theme)
{
  const char *names[N_CURVES] = { _ ("east"), _ ("north"), _ ("speed") };
  const QdRect *frame = &self->view.frame;
  const QdFlowSeries *series = self->history->series;
  double x = frame->x + frame->width;

  for (int curve = N_CURVES - 1; curve >= 0; curve--)
    {
      qd_paint_set_color (cr, get_color (theme, curve));
      x = qd_paint_text (cr, names[curve], QD_TEXT_SMALL, x, frame->y - 3, 1, 1).x - 10;
    }

  qd_paint_set_color (cr, theme->dim_text);
  qd_paint_text (cr, qd_flow_units_get_symbol (get_params (self)->units), QD_TEXT_SMALL, frame->x,
                 frame->y - 3, 0, 1);
  for (int end = 0; end < 2; end++)
    {
      g_autofree char *date = qd_flow_series_describe_step (series, end * (series->n_steps - 1));

      if (g_str_has_suffix (date, " UTC"))
        date[strlen (date) - strlen (" UTC")] = '\0';
      qd_paint_text_within (cr, date, QD_TEXT_SMALL, frame->x + end * frame->width,
                            frame->y + frame->height + 4, end, 0, frame->width / 2 - 3);
    }
}

/* Steps are placed by their dates, if they all have one and are in order. */
static gboolean
is_dated (const QdFlowSeries *series)
{
  for (int step = 1; step < series->n_steps; step++)
    if (!(series->steps[step].time.seconds > series->steps[step - 1].time.seconds))
      return FALSE;
  return TRUE;
}

static double
place_step (const History *history, int step)
{
  const QdFlowStep *steps = history->series->steps;

  step = CLAMP (step, 0, history->series->n_steps - 1);
  return history->is_dated ? steps[step].time.seconds - steps[0].time.seconds : step;
}

/* Fills @points, which have room for two to a step, and returns their number. A gap in time breaks
 * the line. */
static gsize
list_points (const History *history, int curve, double factor, QdPoint *points)
{
  gsize n = 0;

  for (int step = 0; step < history->series->n_steps; step++)
    {
      const double x = place_step (history, step);

      points[n++] = (QdPoint){ x, factor * get_value (&history->currents[step], curve) };
      if (history->series->steps[step].precedes_gap)
        points[n++] = (QdPoint){ x, NAN };
    }
  return n;
}

static void
draw (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer data)
{
  QdFlowHistory *self = data;
  const QdFlowNode *currents = get_currents (self);
  const int n = currents != NULL ? self->history->series->n_steps : 0;
  const double factor = qd_flow_units_get_factor (get_params (self)->units);
  g_autofree QdPoint *points = g_new (QdPoint, (gsize) 2 * n);
  double low = 0, high = 0, now;

  if (n < 2)
    return;

  for (int i = 0; i < N_CURVES * n; i++)
    {
      const double value = factor * get_value (&currents[i % n], i / n);

      low = fmin (low, value);
      high = fmax (high, value);
    }
  qd_plot_pad_range (&low, &high);
  self->view = (QdView){ qd_rect_inset (*area, 42, 22, 12, 26),
                         { 0, low, place_step (self->history, n - 1), high },
                         QD_AXIS_NONE,
                         QD_AXIS_NUMBER };

  qd_draw_grid (cr, &self->view, theme->grid);
  for (int curve = 0; curve < N_CURVES; curve++)
    qd_plot_series (cr, &self->view, points, list_points (self->history, curve, factor, points),
                    QD_PLOT_LINE, get_color (theme, curve));
  now = place_step (self->history, get_params (self)->time);
  now += get_params (self)->blend * (place_step (self->history, get_params (self)->time + 1) - now);
  now = qd_view_to_x (&self->view, now);
  qd_paint_hairline (cr, now, self->view.frame.y, now, self->view.frame.y + self->view.frame.height,
                     theme->danger);
  qd_draw_axes (cr, &self->view, theme, QD_AXES_Y_LABELS);
  draw_key (self, cr, theme);
}

/* -1 off the plot. */
static int
find_step (QdFlowHistory *self, double x, double y)
{
  int step = 0;

  if (get_currents (self) == NULL || !qd_rect_contains (&self->view.frame, x, y))
    return -1;

  x = qd_view_from_x (&self->view, x);
  while (step + 1 < self->history->series->n_steps
         && place_step (self->history, step) + place_step (self->history, step + 1) < 2 * x)
    step++;
  return step;
}

static char *
describe_point (double x, double y, gpointer data)
{
  QdFlowHistory *self = data;
  const int step = find_step (self, x, y);
  const QdFlowUnits units = get_params (self)->units;
  g_autofree char *date =
      step >= 0 ? qd_flow_series_describe_step (self->history->series, step) : NULL;
  const double speed = step >= 0 ? get_value (&get_currents (self)[step], SPEED) : NAN;

  if (isnan (speed))
    return g_steal_pointer (&date);
  return g_strdup_printf ("%s · %s %s", date,
                          qd_label_number (speed * qd_flow_units_get_factor (units), 3).text,
                          qd_flow_units_get_symbol (units));
}

static void
click (double x, double y, gpointer data)
{
  QdFlowHistory *self = data;

  if (find_step (self, x, y) >= 0)
    qd_model_set_number (self->model, "time", find_step (self, x, y));
}

static char *
describe (QdFlowHistory *self)
{
  const History *history = self->history;
  const QdFlowResult *result;

  if (history == NULL)
    return g_strdup (_ ("Click the water for its streamline and its history."));
  if (!history->is_done)
    return g_strdup_printf (_ ("Reading the time steps… %.0f%%"),
                            100 * qd_job_get_progress (history->job));
  if (history->error != NULL)
    return g_utf8_make_valid (history->error->message, -1);

  result = qd_model_get_scene (self->model)->result;
  return qd_flow_probe_describe (
      &(QdFlowProbe){ history->place, qd_flow_field_probe (result->slice->field, history->place) },
      get_params (self)->units);
}

static gboolean
show (gpointer data)
{
  QdFlowHistory *self = data;
  g_autofree char *caption = describe (self);

  gtk_label_set_text (self->caption, caption);
  gtk_widget_set_visible (self->remove, self->history != NULL);
  gtk_widget_set_visible (GTK_WIDGET (self->canvas),
                          self->history != NULL && self->history->series->n_steps > 1);
  qd_canvas_redraw (self->canvas);
  return G_SOURCE_CONTINUE;
}

static void
read_history (gpointer data)
{
  History *history = data;

  history->currents = qd_flow_read_history (history->series, history->level, history->place,
                                            history->job, &history->error);
}

static void
history_read (gpointer owner, gpointer data)
{
  QdFlowHistory *self = owner;

  qd_tasks_unmark_busy ();
  if (data != self->history)
    return;

  self->history->is_done = TRUE;
  g_clear_handle_id (&self->progress_id, g_source_remove);
  show (self);
}

static void
forget (QdFlowHistory *self)
{
  if (self->history != NULL)
    g_cancellable_cancel (self->history->cancellable);
  g_clear_pointer (&self->history, history_unref);
  g_clear_handle_id (&self->progress_id, g_source_remove);
}

static void
start (QdFlowHistory *self, const QdFlowSlice *slice, QdFlowLonLat place)
{
  History *history = self->history = g_atomic_rc_box_new (History);

  *history = (History){ g_atomic_rc_box_acquire (slice->series), slice->level, place,
                        g_cancellable_new () };
  history->is_dated = is_dated (slice->series);
  history->job = qd_job_new (&QD_TARGET (QD_BACKEND_OPENMP), NULL, history->cancellable);
  self->progress_id = g_timeout_add (PROGRESS_INTERVAL_MS, show, self);
  qd_tasks_mark_busy ();
  qd_background_run (self, read_history, history_read, g_atomic_rc_box_acquire (history),
                     history_unref);
}

static void
update (QdFlowHistory *self)
{
  const QdScene *scene = qd_model_get_scene (self->model);
  const QdFlowSlice *slice = scene != NULL ? ((const QdFlowResult *) scene->result)->slice : NULL;
  const History *history = self->history;
  GStrv probes = get_params (self)->probes;
  QdFlowLonLat place;

  if (slice == NULL || probes == NULL || probes[0] == NULL
      || !qd_flow_parse_place (probes[0], &place, NULL))
    forget (self);
  else if (history == NULL || history->series != slice->series || history->level != slice->level
           || history->place.longitude != place.longitude
           || history->place.latitude != place.latitude)
    {
      forget (self);
      start (self, slice, place);
    }
  show (self);
}

static void
remove_probe (QdFlowHistory *self)
{
  qd_model_set_param (self->model, "probe", NULL, NULL);
}

QdFlowHistory *
qd_flow_history_new (QdModel *model)
{
  QdFlowHistory *self =
      g_object_new (QD_TYPE_FLOW_HISTORY, "orientation", GTK_ORIENTATION_VERTICAL, NULL);

  self->model = g_object_ref (model);
  g_signal_connect_object (model, "params-changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (model, "scene-changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  show (self);
  return self;
}

/* The worker holds a reference, so dispose would come too late to stop it. */
static void
qd_flow_history_unroot (GtkWidget *widget)
{
  forget (QD_FLOW_HISTORY (widget));

  GTK_WIDGET_CLASS (qd_flow_history_parent_class)->unroot (widget);
}

static void
qd_flow_history_finalize (GObject *object)
{
  forget (QD_FLOW_HISTORY (object));
  g_object_unref (QD_FLOW_HISTORY (object)->model);

  G_OBJECT_CLASS (qd_flow_history_parent_class)->finalize (object);
}

static void
qd_flow_history_class_init (QdFlowHistoryClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = qd_flow_history_finalize;
  GTK_WIDGET_CLASS (klass)->unroot = qd_flow_history_unroot;
}

static void
qd_flow_history_init (QdFlowHistory *self)
{
  static const QdCanvasDelegate delegate = { draw, describe_point, .click = click };
  GtkWidget *line = g_object_new (GTK_TYPE_BOX, "margin-start", 12, "margin-end", 6, "margin-top",
                                  8, "margin-bottom", 8, NULL);

  self->caption =
      g_object_new (GTK_TYPE_LABEL, "name", "probe", "xalign", 0.0, "hexpand", TRUE, "wrap", TRUE,
                    "wrap-mode", PANGO_WRAP_WORD_CHAR, "max-width-chars", 1, "css-classes",
                    (const char *[]){ "caption", "numeric", NULL }, NULL);
  self->remove = g_object_new (GTK_TYPE_BUTTON, "name", "remove-probe", "icon-name",
                               "window-close-symbolic", "has-frame", FALSE, "valign",
                               GTK_ALIGN_CENTER, "tooltip-text", _ ("Remove the probe"), NULL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->remove), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Remove the probe"), -1);
  g_signal_connect_swapped (self->remove, "clicked", G_CALLBACK (remove_probe), self);
  gtk_box_append (GTK_BOX (line), GTK_WIDGET (self->caption));
  gtk_box_append (GTK_BOX (line), self->remove);

  self->canvas = qd_canvas_new (_ ("The current at the probe over time"), &delegate, self);
  g_object_set (self->canvas, "name", "history", "height-request", PLOT_HEIGHT, NULL);
  gtk_box_append (GTK_BOX (self), line);
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->canvas));
}
