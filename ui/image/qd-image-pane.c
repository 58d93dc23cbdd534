/* Before and after, under a divider. */

#include "qd-pane.h"

#include "qd-image-display.h"
#include "qd-image.h"
#include "qd-plot.h"

#define N_STEPS 3
#define GRAB_DISTANCE 16
#define KNOB_RADIUS 15
#define CHECKER_SIZE 8

enum
{
  BEFORE,
  AFTER,
  N_SIDES
};

typedef struct
{
  QdStretch stretch; /* one for both sides */
  double histograms[N_SIDES][QD_HISTOGRAM_BINS];
} Survey;

#define QD_TYPE_IMAGE_PANE (qd_image_pane_get_type ())
G_DECLARE_FINAL_TYPE (QdImagePane, qd_image_pane, QD, IMAGE_PANE, QdPane)

struct _QdImagePane
{
  QdPane parent_instance;

  QdCanvas *canvas, *histogram;
  GtkDropDown *steps[N_STEPS];
  GtkAdjustment *divider; /* across the frame, from 0 to 1 */
  QdSurface *rendered[N_SIDES];
  gboolean is_updating;
};

G_DEFINE_FINAL_TYPE (QdImagePane, qd_image_pane, QD_TYPE_PANE)

static const QdScene *
get_scene (QdImagePane *self)
{
  return qd_model_get_scene (qd_pane_get_model (QD_PANE (self)));
}

static const QdPixels *
get_side (const QdImageResult *result, int side)
{
  return side == BEFORE ? result->before : result->after;
}

static gpointer
present (gpointer result, gconstpointer params, GError **error)
{
  Survey *survey = g_new (Survey, 1);

  survey->stretch = qd_stretch_choose (get_side (result, BEFORE));
  for (int side = 0; side < N_SIDES; side++)
    qd_pixels_histogram (get_side (result, side), survey->stretch, survey->histograms[side]);
  return survey;
}

static double
get_divider_x (QdImagePane *self, const QdView *view)
{
  return round (view->frame.x + gtk_adjustment_get_value (self->divider) * view->frame.width);
}

static void
draw_checkerboard (cairo_t *cr, const QdRect *frame, const QdTheme *theme)
{
  g_autoptr (QdSurface) tile =
      cairo_image_surface_create (CAIRO_FORMAT_ARGB32, 2 * CHECKER_SIZE, 2 * CHECKER_SIZE);
  cairo_t *tile_cr = cairo_create (tile);

  for (int i = 0; i < 2; i++)
    qd_paint_fill (tile_cr,
                   &(QdRect){ i * CHECKER_SIZE, i * CHECKER_SIZE, CHECKER_SIZE, CHECKER_SIZE },
                   theme->grid);
  cairo_destroy (tile_cr);

  cairo_set_source_surface (cr, tile, frame->x, frame->y);
  cairo_pattern_set_extend (cairo_get_source (cr), CAIRO_EXTEND_REPEAT);
  cairo_rectangle (cr, frame->x, frame->y, frame->width, frame->height);
  cairo_fill (cr);
}

static void
draw_divider (cairo_t *cr, const QdRect *frame, double x)
{
  const QdColor shadow = { 0, 0, 0, 0.35 }, white = { 1, 1, 1, 1 };
  const double y = round (frame->y + frame->height / 2);

  qd_paint_fill (cr, &(QdRect){ x - 2, frame->y, 4, frame->height }, shadow);
  cairo_arc (cr, x, y, KNOB_RADIUS + 1, 0, 2 * G_PI);
  cairo_fill (cr);
  qd_paint_fill (cr, &(QdRect){ x - 1, frame->y, 2, frame->height }, white);
  cairo_arc (cr, x, y, KNOB_RADIUS, 0, 2 * G_PI);
  cairo_fill (cr);

  for (int direction = -1; direction <= 1; direction += 2)
    {
      cairo_move_to (cr, x + 4 * direction, y - 4.5);
      cairo_line_to (cr, x + 8.5 * direction, y);
      cairo_line_to (cr, x + 4 * direction, y + 4.5);
    }
  qd_paint_set_color (cr, qd_theme_get (FALSE)->text);
  cairo_set_line_width (cr, 2);
  cairo_set_line_cap (cr, CAIRO_LINE_CAP_ROUND);
  cairo_stroke (cr);
}

static void
draw_side (QdImagePane *self, cairo_t *cr, const QdView *view, int side, const char *label)
{
  const QdScene *scene = get_scene (self);
  const QdRect *frame = &view->frame;
  const double split = get_divider_x (self, view) - frame->x;
  const QdRect half = { frame->x + side * split, frame->y,
                        side == BEFORE ? split : frame->width - split, frame->height };

  if (self->rendered[side] == NULL)
    self->rendered[side] = qd_pixels_render (get_side (scene->result, side),
                                             ((const Survey *) scene->presentation)->stretch, view,
                                             gtk_widget_get_scale_factor (GTK_WIDGET (self)));

  cairo_save (cr);
  qd_paint_clip (cr, &half);
  if (self->rendered[side] != NULL)
    qd_paint_image (cr, self->rendered[side], frame, CAIRO_FILTER_NEAREST);
  qd_paint_badge (cr, label, frame->x + 10 + side * (frame->width - 20), frame->y + 10, side, 0);
  cairo_restore (cr);
}

static void
draw (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer data)
{
  QdImagePane *self = data;
  const QdView *view = qd_canvas_get_view (self->canvas);
  g_autofree char *chain = NULL;

  if (view == NULL)
    return;

  chain = qd_filter_chain_describe (&((const QdImageResult *) get_scene (self)->result)->chain);
  draw_checkerboard (cr, &view->frame, theme);
  draw_side (self, cr, view, BEFORE, _ ("Original"));
  draw_side (self, cr, view, AFTER, chain);
  qd_paint_outline (cr, &view->frame, theme->frame);
  draw_divider (cr, &view->frame, get_divider_x (self, view));
}

static char *
format_pixel (const QdPixels *pixels, int column, int row)
{
  GString *text = g_string_new (NULL);

  for (int channel = 0; channel < pixels->channels; channel++)
    g_string_append_printf (
        text, "%s%s", channel > 0 ? " " : "",
        qd_label_number (
            qd_pixels_get_sample (pixels, ((gsize) row * pixels->width + column) * pixels->channels
                                              + channel),
            6)
            .text);
  return g_string_free (text, FALSE);
}

static char *
describe_point (double x, double y, gpointer data)
{
  QdImagePane *self = data;
  const QdView *view = qd_canvas_get_view (self->canvas);
  const QdImageResult *result = view != NULL ? get_scene (self)->result : NULL;
  g_autofree char *before = NULL;
  g_autofree char *after = NULL;
  int column, row;

  if (result == NULL)
    return NULL;

  column = CLAMP ((int) qd_view_from_x (view, x), 0, result->before->width - 1);
  row = CLAMP ((int) -qd_view_from_y (view, y), 0, result->before->height - 1);
  before = format_pixel (result->before, column, row);
  after = format_pixel (result->after, column, row);
  return g_strdup_printf (_ ("x %d, y %d   ·   %s → %s"), column, row, before, after);
}

static void
forget_rendering (gpointer data)
{
  QdImagePane *self = data;

  for (int side = 0; side < N_SIDES; side++)
    g_clear_pointer (&self->rendered[side], cairo_surface_destroy);
}

static const char *
find_divider (double x, double y, gpointer data)
{
  QdImagePane *self = data;
  const QdView *view = qd_canvas_get_view (self->canvas);

  return view != NULL && fabs (x - get_divider_x (self, view)) <= GRAB_DISTANCE ? "col-resize"
                                                                                : NULL;
}

static void
drag_divider (double x, double y, gpointer data)
{
  QdImagePane *self = data;
  const QdRect *frame = &qd_canvas_get_view (self->canvas)->frame;

  gtk_adjustment_set_value (self->divider, (x - frame->x) / frame->width);
}

static void
draw_histogram (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer data)
{
  const QdScene *scene = get_scene (data);
  const Survey *survey = scene != NULL ? scene->presentation : NULL;
  const QdColor colors[N_SIDES] = { theme->series[1], theme->series[0] };
  const char *const labels[N_SIDES] = { _ ("Original"), _ ("Filtered") };
  QdView view = { qd_rect_inset (*area, 16, 30, 16, 28), .y_kind = QD_AXIS_NONE };

  if (survey == NULL)
    return;

  view.extent = (QdExtent){ survey->stretch.low, 0, survey->stretch.high, 1e-9 };
  for (int i = 0; i < N_SIDES * QD_HISTOGRAM_BINS; i++)
    view.extent.y_max = MAX (
        view.extent.y_max, 1.08 * survey->histograms[i / QD_HISTOGRAM_BINS][i % QD_HISTOGRAM_BINS]);

  qd_draw_grid (cr, &view, theme->grid);
  qd_draw_axes (cr, &view, theme, QD_AXES_X_LABELS);
  for (int side = 0; side < N_SIDES; side++)
    {
      QdPoint points[QD_HISTOGRAM_BINS + 1];

      for (int i = 0; i <= QD_HISTOGRAM_BINS; i++)
        points[i] =
            (QdPoint){ view.extent.x_min + qd_extent_width (&view.extent) * i / QD_HISTOGRAM_BINS,
                       survey->histograms[side][MIN (i, QD_HISTOGRAM_BINS - 1)] };
      qd_plot_series (cr, &view, points, G_N_ELEMENTS (points), QD_PLOT_STEPS, colors[side]);
      qd_paint_set_color (cr, colors[side]);
      qd_paint_text (cr, labels[side], QD_TEXT_STRONG, view.frame.x + side * view.frame.width,
                     view.frame.y - 4, side, 1);
    }
}

static void
on_step_chosen (QdImagePane *self)
{
  g_autoptr (GString) ops = g_string_new (NULL);

  for (int i = 0; i < N_STEPS; i++)
    {
      const guint filter = gtk_drop_down_get_selected (self->steps[i]);

      if (filter < QD_N_FILTERS)
        g_string_append_printf (ops, "%s%s", ops->len > 0 ? " " : "", qd_filter_get_name (filter));
    }
  if (!self->is_updating)
    qd_model_set_param (qd_pane_get_model (QD_PANE (self)), "op", ops->str, NULL);
}

static void
params_changed (QdPane *pane)
{
  QdImagePane *self = QD_IMAGE_PANE (pane);
  const QdImageParams *params = qd_model_get_params (qd_pane_get_model (pane));
  QdFilterChain chain;

  qd_filter_chain_parse (&chain, (const char *const *) params->ops, NULL);
  self->is_updating = TRUE;
  for (guint i = 0; i < N_STEPS; i++)
    gtk_drop_down_set_selected (self->steps[i], i < chain.length ? chain.filters[i] : QD_N_FILTERS);
  self->is_updating = FALSE;
}

static char *
describe (QdPane *pane, const QdScene *scene)
{
  const QdPixels *pixels = scene->source;
  const QdStretch stretch = ((const Survey *) scene->presentation)->stretch;
  g_autofree char *image = qd_pixels_describe (pixels);

  if (pixels->type == QD_SAMPLE_U8)
    return g_steal_pointer (&image);
  return g_strdup_printf (_ ("%s\nShown from %s (black) to %s (white)"), image,
                          qd_label_number (stretch.low, 4).text,
                          qd_label_number (stretch.high, 4).text);
}

static void
scene_changed (QdPane *pane, QdScene *scene, gboolean is_new_file)
{
  QdImagePane *self = QD_IMAGE_PANE (pane);
  const QdPixels *pixels = scene->source;
  const QdExtent whole = { 0, -pixels->height, pixels->width, 0 };

  forget_rendering (self);
  qd_canvas_set_map (self->canvas,
                     &(QdMap){ whole, whole, QD_AXIS_NONE, QD_AXIS_NONE, .min_span = 8 });
  if (is_new_file)
    qd_canvas_fit (self->canvas);
  qd_canvas_redraw (self->canvas);
  qd_canvas_redraw (self->histogram);
}

static void
add_filter_rows (QdImagePane *self)
{
  GtkListBox *group = qd_pane_add_group (QD_PANE (self), _ ("Filters"), FALSE);
  const char *const labels[N_STEPS] = { _ ("First"), _ ("Second"), _ ("Third") };
  const char *choices[QD_N_FILTERS + 2] = { [QD_N_FILTERS] = _ ("None") };

  for (QdFilter filter = 0; filter < QD_N_FILTERS; filter++)
    choices[filter] = qd_filter_get_label (filter);

  for (int i = 0; i < N_STEPS; i++)
    {
      self->steps[i] = GTK_DROP_DOWN (qd_drop_down_new (choices));
      gtk_widget_set_name (GTK_WIDGET (self->steps[i]), "op");
      g_signal_connect_swapped (self->steps[i], "notify::selected", G_CALLBACK (on_step_chosen),
                                self);
      gtk_list_box_append (group, qd_row_new (labels[i], GTK_WIDGET (self->steps[i])));
    }
}

static void
qd_image_pane_constructed (GObject *object)
{
  static const QdCanvasDelegate picture = { draw, describe_point, forget_rendering,
                                            .find_handle = find_divider,
                                            .drag_handle = drag_divider };
  static const QdCanvasDelegate histogram = { draw_histogram };
  QdImagePane *self = QD_IMAGE_PANE (object);
  QdPane *pane = QD_PANE (object);

  G_OBJECT_CLASS (qd_image_pane_parent_class)->constructed (object);

  self->canvas = qd_canvas_new (_ ("The image before and after filtering"), &picture, self);
  gtk_widget_set_name (GTK_WIDGET (self->canvas), "picture");
  qd_pane_set_content (pane, GTK_WIDGET (self->canvas));

  add_filter_rows (self);

  self->divider = gtk_adjustment_new (0.5, 0, 1, 0.02, 0.1, 0);
  g_signal_connect_object (self->divider, "value-changed", G_CALLBACK (qd_canvas_redraw),
                           self->canvas, G_CONNECT_SWAPPED);
  gtk_list_box_append (
      qd_pane_add_group (pane, _ ("View"), FALSE),
      qd_row_new (_ ("Divider"), g_object_new (GTK_TYPE_SCALE, "adjustment", self->divider,
                                               "width-request", 180, NULL)));

  self->histogram = qd_canvas_new (_ ("Histogram before and after filtering"), &histogram, self);
  g_object_set (self->histogram, "height-request", 170, "focusable", FALSE, NULL);
  qd_pane_add_card (pane, _ ("Histogram"), GTK_WIDGET (self->histogram));

  qd_model_set_param (qd_pane_get_model (pane), "op", qd_filter_get_name (QD_FILTER_MEDIAN), NULL);
}

static void
qd_image_pane_finalize (GObject *object)
{
  forget_rendering (object);

  G_OBJECT_CLASS (qd_image_pane_parent_class)->finalize (object);
}

static void
qd_image_pane_class_init (QdImagePaneClass *klass)
{
  static const QdPresenter presenter = { present, g_free };
  QdPaneClass *pane_class = QD_PANE_CLASS (klass);

  G_OBJECT_CLASS (klass)->constructed = qd_image_pane_constructed;
  G_OBJECT_CLASS (klass)->finalize = qd_image_pane_finalize;
  pane_class->workload = &qd_image_workload;
  pane_class->presenter = &presenter;
  pane_class->describe = describe;
  pane_class->scene_changed = scene_changed;
  pane_class->params_changed = params_changed;
}

static void
qd_image_pane_init (QdImagePane *self)
{
}
