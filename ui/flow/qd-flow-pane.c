/* The map of currents in motion. The model computes the texture for exactly the pixels on show;
 * each frame only shades it again at another phase. */

#include "qd-pane.h"

#include "qd-flow-figure.h"
#include "qd-flow-shade.h"
#include "qd-flow-time-bar.h"

#define TURNS_PER_SECOND 1.1

/* The span of the slider. Much shorter streaks leave no room for a ripple. */
#define MIN_STEPS 10
#define MAX_STEPS 100

#define QD_TYPE_FLOW_PANE (qd_flow_pane_get_type ())
G_DECLARE_FINAL_TYPE (QdFlowPane, qd_flow_pane, QD, FLOW_PANE, QdPane)

struct _QdFlowPane
{
  QdPane parent_instance;

  QdCanvas *canvas;
  QdFlowTimeBar *time_bar;
  QdControl *max_speed, *u_name, *v_name;
  GtkDropDown *depth;
  GtkWidget *depth_row;
  gboolean is_updating;

  QdSurface *image; /* reused from frame to frame */
  double phase;
  guint tick_id;
};

G_DEFINE_FINAL_TYPE (QdFlowPane, qd_flow_pane, QD_TYPE_PANE)

static QdModel *
get_model (QdFlowPane *self)
{
  return qd_pane_get_model (QD_PANE (self));
}

/* NULL until there is something to show, and room to show it. */
static const QdFlowResult *
get_shown (QdFlowPane *self)
{
  const QdScene *scene = qd_model_get_scene (get_model (self));

  return scene != NULL && qd_canvas_get_view (self->canvas) != NULL ? scene->result : NULL;
}

static void
draw (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer data)
{
  QdFlowPane *self = data;
  const QdView *view = qd_canvas_get_view (self->canvas);
  const QdFlowResult *result = get_shown (self);

  if (result == NULL)
    return;

  if (self->image == NULL)
    self->image = qd_surface_new (result->view.size.width, result->view.size.height, NULL);
  if (self->image != NULL)
    {
      qd_flow_shade (result->texels, self->tick_id != 0 ? self->phase : QD_FLOW_STILL, theme,
                     self->image);
      qd_flow_draw_map (cr, view, result, self->image, theme);
    }
  qd_flow_draw_legend (cr, view, result, theme);
}

static char *
describe_point (double x, double y, gpointer data)
{
  QdFlowPane *self = data;
  const QdView *view = qd_canvas_get_view (self->canvas);
  const QdFlowResult *result = get_shown (self);
  QdFlowProbe probe;

  if (result == NULL)
    return NULL;

  probe =
      qd_flow_probe_take (result->slice->field, qd_view_from_x (view, x), qd_view_from_y (view, y));
  return qd_flow_probe_describe (&probe);
}

static void
request_view (gpointer data)
{
  QdFlowPane *self = data;
  const QdView *view = qd_canvas_get_view (self->canvas);
  const int scale = gtk_widget_get_scale_factor (GTK_WIDGET (self));

  if (view != NULL)
    qd_model_set_region (get_model (self), &view->extent,
                         &(QdSize){ view->frame.width * scale, view->frame.height * scale });
}

static gboolean
tick (GtkWidget *widget, GdkFrameClock *clock, gpointer data)
{
  QdFlowPane *self = data;

  self->phase =
      fmod (gdk_frame_clock_get_frame_time (clock) * TURNS_PER_SECOND / G_USEC_PER_SEC, 1);
  qd_canvas_redraw (self->canvas);
  return G_SOURCE_CONTINUE;
}

static void
update_animation (QdFlowPane *self)
{
  const QdFlowParams *params = qd_model_get_params (get_model (self));
  GtkWidget *canvas = GTK_WIDGET (self->canvas);
  const gboolean should_move = !params->is_still && gtk_widget_get_mapped (canvas);

  if (should_move == (self->tick_id != 0))
    return;

  if (should_move)
    self->tick_id = gtk_widget_add_tick_callback (canvas, tick, self, NULL);
  else
    {
      gtk_widget_remove_tick_callback (canvas, self->tick_id);
      self->tick_id = 0;
    }
  qd_canvas_redraw (self->canvas);
}

static void
on_depth_chosen (QdFlowPane *self)
{
  if (!self->is_updating)
    qd_model_set_number (get_model (self), "level", gtk_drop_down_get_selected (self->depth));
}

static void
select_depth (QdFlowPane *self)
{
  const QdFlowParams *params = qd_model_get_params (get_model (self));
  const QdScene *scene = qd_model_get_scene (get_model (self));

  if (scene == NULL)
    return;

  self->is_updating = TRUE;
  gtk_drop_down_set_selected (self->depth, qd_flow_choose_level (scene->source, params));
  self->is_updating = FALSE;
}

static void
list_depths (QdFlowPane *self, const QdFlowSeries *series)
{
  g_autoptr (GtkStringList) list = gtk_string_list_new (NULL);

  for (int level = 0; level < series->n_levels; level++)
    gtk_string_list_take (list, qd_flow_series_describe_level (series, level));

  self->is_updating = TRUE;
  gtk_drop_down_set_model (self->depth, G_LIST_MODEL (list));
  self->is_updating = FALSE;
  select_depth (self);
  gtk_widget_set_visible (self->depth_row, series->n_levels > 1);
}

static void
params_changed (QdPane *pane)
{
  select_depth (QD_FLOW_PANE (pane));
  update_animation (QD_FLOW_PANE (pane));
}

static char *
describe (QdPane *pane, const QdScene *scene)
{
  const QdFlowSeries *series = scene->source;
  const QdFlowGrid *grid = series->grid;
  g_autofree char *first = qd_flow_series_describe_step (series, 0);
  g_autofree char *last = qd_flow_series_describe_step (series, series->n_steps - 1);
  GString *text = g_string_new (NULL);

  g_string_printf (text, _ ("%d × %d cells of about %s° × %s°"), grid->x.count, grid->y.count,
                   qd_label_number (qd_extent_width (&grid->extent) / grid->x.count, 3).text,
                   qd_label_number (qd_extent_height (&grid->extent) / grid->y.count, 3).text);
  g_string_append_c (text, '\n');
  g_string_append_printf (text, qd_ngettext ("%d time step", "%d time steps", series->n_steps),
                          series->n_steps);
  if (series->n_steps > 1 && qd_flow_date_is_known (&series->steps[0].date))
    g_string_append_printf (text, "\n%s – %s", first, last);
  return g_string_free (text, FALSE);
}

static void
scene_changed (QdPane *pane, QdScene *scene, gboolean is_new_file)
{
  QdFlowPane *self = QD_FLOW_PANE (pane);
  const QdFlowSeries *series = scene->source;
  const QdMap map = qd_flow_get_map (series);

  if (is_new_file
      || g_list_model_get_n_items (gtk_drop_down_get_model (self->depth))
             != (guint) series->n_levels)
    list_depths (self, series);
  qd_control_set_automatic_number (self->max_speed, series->top_speed);
  qd_control_set_range (self->max_speed, series->top_speed / 10, series->top_speed * 2.5);
  qd_control_set_automatic (self->u_name, series->u_name);
  qd_control_set_automatic (self->v_name, series->v_name);

  g_clear_pointer (&self->image, cairo_surface_destroy);
  qd_canvas_set_map (self->canvas, &map);
  if (is_new_file)
    qd_canvas_fit (self->canvas);
  qd_canvas_redraw (self->canvas);
}

static void
add_controls (QdFlowPane *self)
{
  QdPane *pane = QD_PANE (self);
  GtkListBox *group = qd_pane_add_group (pane, _ ("Picture"), FALSE);

  self->depth = GTK_DROP_DOWN (qd_drop_down_new ((const char *[]){ NULL }));
  self->depth_row = qd_row_new (_ ("Depth"), GTK_WIDGET (self->depth));
  gtk_widget_set_name (GTK_WIDGET (self->depth), "level");
  gtk_widget_set_visible (self->depth_row, FALSE);
  g_signal_connect_swapped (self->depth, "notify::selected", G_CALLBACK (on_depth_chosen), self);
  gtk_list_box_append (group, self->depth_row);

  qd_control_set_range (qd_pane_add_control (pane, group, "steps"), MIN_STEPS, MAX_STEPS);
  self->max_speed = qd_pane_add_control (pane, group, "max-speed");
  qd_control_set_options (qd_pane_add_control (pane, group, "passes"),
                          (const char *[]){ "1", "2", NULL });
  qd_pane_add_control (pane, group, "still");

  group = qd_pane_add_group (pane, _ ("Variables"), TRUE);
  self->u_name = qd_pane_add_control (pane, group, "u");
  self->v_name = qd_pane_add_control (pane, group, "v");
}

static void
qd_flow_pane_constructed (GObject *object)
{
  static const QdCanvasDelegate delegate = { draw, describe_point, request_view };
  QdFlowPane *self = QD_FLOW_PANE (object);
  GtkWidget *content = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);

  G_OBJECT_CLASS (qd_flow_pane_parent_class)->constructed (object);

  self->canvas = qd_canvas_new (_ ("Map of the currents"), &delegate, self);
  self->time_bar = qd_flow_time_bar_new (get_model (self));
  g_object_set (self->canvas, "name", "picture", "vexpand", TRUE, NULL);
  gtk_widget_add_css_class (content, "view");
  gtk_box_append (GTK_BOX (content), GTK_WIDGET (self->canvas));
  gtk_box_append (GTK_BOX (content), GTK_WIDGET (self->time_bar));
  qd_pane_set_content (QD_PANE (self), content);
  add_controls (self);

  g_signal_connect_swapped (self->canvas, "map", G_CALLBACK (update_animation), self);
  g_signal_connect_swapped (self->canvas, "unmap", G_CALLBACK (update_animation), self);
  g_signal_connect (self, "notify::scale-factor", G_CALLBACK (request_view), NULL);
  if (!adw_get_enable_animations (GTK_WIDGET (self)))
    qd_model_set_param (get_model (self), "still", "true", NULL);
}

static void
play (GtkWidget *widget, const char *name, GVariant *parameter)
{
  qd_flow_time_bar_toggle_playing (QD_FLOW_PANE (widget)->time_bar);
}

static void
qd_flow_pane_finalize (GObject *object)
{
  g_clear_pointer (&QD_FLOW_PANE (object)->image, cairo_surface_destroy);

  G_OBJECT_CLASS (qd_flow_pane_parent_class)->finalize (object);
}

static void
qd_flow_pane_class_init (QdFlowPaneClass *klass)
{
  QdPaneClass *pane_class = QD_PANE_CLASS (klass);

  G_OBJECT_CLASS (klass)->constructed = qd_flow_pane_constructed;
  G_OBJECT_CLASS (klass)->finalize = qd_flow_pane_finalize;
  pane_class->workload = &qd_flow_workload;
  pane_class->describe = describe;
  pane_class->scene_changed = scene_changed;
  pane_class->params_changed = params_changed;

  gtk_widget_class_install_action (GTK_WIDGET_CLASS (klass), "flow.play", NULL, play);
  gtk_widget_class_add_binding_action (GTK_WIDGET_CLASS (klass), GDK_KEY_space, 0, "flow.play",
                                       NULL);
}

static void
qd_flow_pane_init (QdFlowPane *self)
{
}
