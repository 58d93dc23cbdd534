/* The flow pane: its controls, and how its parts are put together. */

#include "qd-pane.h"

#include "qd-flow-film-row.h"
#include "qd-flow-history.h"
#include "qd-flow-map.h"
#include "qd-flow-time-bar.h"
#include "qd-flow.h"

/* The span of the slider. Much shorter streaks leave no room for a ripple. */
#define MIN_STEPS 10
#define MAX_STEPS 100

#define QD_TYPE_FLOW_PANE (qd_flow_pane_get_type ())
G_DECLARE_FINAL_TYPE (QdFlowPane, qd_flow_pane, QD, FLOW_PANE, QdPane)

struct _QdFlowPane
{
  QdPane parent_instance;

  QdFlowMap *map;
  QdFlowTimeBar *time_bar;
  QdFlowFilmRow *film;
  QdControl *view, *colouring, *max_speed, *range, *u_name, *v_name, *axes, *member;
  GtkDropDown *depth;
  GtkWidget *depth_row;
  gboolean is_updating;

  char *ranged_colouring; /* the one that the range was typed for */
};

G_DEFINE_FINAL_TYPE (QdFlowPane, qd_flow_pane, QD_TYPE_PANE)

static QdModel *
get_model (QdFlowPane *self)
{
  return qd_pane_get_model (QD_PANE (self));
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

  for (int level = 0; level < series->contents->n_levels; level++)
    gtk_string_list_take (list, qd_flow_series_describe_level (series, level));

  self->is_updating = TRUE;
  gtk_drop_down_set_model (self->depth, G_LIST_MODEL (list));
  self->is_updating = FALSE;
  select_depth (self);
  gtk_widget_set_visible (self->depth_row, series->contents->n_levels > 1);
}

static void
params_changed (QdPane *pane)
{
  QdFlowPane *self = QD_FLOW_PANE (pane);
  const QdFlowParams *params = qd_model_get_params (get_model (self));

  select_depth (self);
  if (g_strcmp0 (params->colouring, self->ranged_colouring) == 0)
    return;

  g_free (self->ranged_colouring);
  self->ranged_colouring = g_strdup (params->colouring);
  gtk_widget_set_visible (GTK_WIDGET (self->max_speed), qd_flow_is_speed (params->colouring));
  gtk_widget_set_visible (GTK_WIDGET (self->range), !qd_flow_is_speed (params->colouring));
  qd_model_set_param (get_model (self), "range", NULL, NULL);
}

static char *
describe (QdPane *pane, const QdScene *scene)
{
  const QdFlowSeries *series = scene->source;
  g_autofree char *first = qd_flow_series_describe_step (series, 0);
  g_autofree char *last = qd_flow_series_describe_step (series, series->n_steps - 1);
  g_autofree char *grid = qd_flow_series_describe_grid (series);
  g_auto (GStrv) conventions = qd_flow_series_list_conventions (series);
  GString *text = g_string_append_c (g_string_new (grid), '\n');

  g_string_append_printf (text, qd_ngettext ("%d time step", "%d time steps", series->n_steps),
                          series->n_steps);
  if (series->n_steps > 1 && qd_flow_date_is_known (&series->steps[0].time.date))
    g_string_append_printf (text, "\n%s – %s", first, last);
  for (guint i = 0; conventions[i] != NULL; i++)
    g_string_append_printf (text, "\n%s", conventions[i]);
  return g_string_free (text, FALSE);
}

static void
list_colourings (QdFlowPane *self, const QdFlowSeries *series)
{
  const GArray *tints = series->contents->tints;
  g_autoptr (GPtrArray) names = g_ptr_array_new_null_terminated (2 + tints->len, NULL, TRUE);

  g_ptr_array_add (names, QD_FLOW_SPEED);
  g_ptr_array_add (names, QD_FLOW_VORTICITY);
  for (guint i = 0; i < tints->len; i++)
    if (qd_flow_series_find_tint (series, g_array_index (tints, QdFlowTint, i).name) != NULL)
      g_ptr_array_add (names, g_array_index (tints, QdFlowTint, i).name);
  qd_control_set_options (self->colouring, (const char *const *) names->pdata);
}

static void
show_automatic (QdFlowPane *self, const QdFlowSlice *slice)
{
  const QdFlowSeries *series = slice->series;
  const QdFlowParams untold = { .projection = QD_PARAM_UNSET, .is_live = TRUE };
  char low[G_ASCII_DTOSTR_BUF_SIZE], high[G_ASCII_DTOSTR_BUF_SIZE];
  g_autofree char *range =
      g_strconcat (g_ascii_formatd (low, sizeof low, "%.6g", slice->scale.low), ",",
                   g_ascii_formatd (high, sizeof high, "%.6g", slice->scale.high), NULL);

  qd_control_set_automatic (
      self->view,
      qd_flow_choose_projection (series, &untold) == QD_FLOW_ON_GLOBE ? "globe" : "map");
  qd_control_set_automatic_number (self->max_speed, series->top_speed);
  qd_control_set_range (self->max_speed, series->top_speed / 10, series->top_speed * 2.5);
  qd_control_set_automatic (self->range, range);
  qd_control_set_automatic (self->u_name, series->contents->u_name);
  qd_control_set_automatic (self->v_name, series->contents->v_name);
}

static void
scene_changed (QdPane *pane, QdScene *scene, gboolean is_new_file)
{
  QdFlowPane *self = QD_FLOW_PANE (pane);
  const QdFlowSeries *series = scene->source;

  if (is_new_file
      || g_list_model_get_n_items (gtk_drop_down_get_model (self->depth))
             != (guint) series->contents->n_levels)
    list_depths (self, series);
  list_colourings (self, series);
  show_automatic (self, ((const QdFlowResult *) scene->result)->slice);
  gtk_widget_set_visible (GTK_WIDGET (self->axes), series->grid->mesh != NULL);
  gtk_widget_set_visible (GTK_WIDGET (self->member), series->contents->n_members > 1);
}

static void
save_view (QdPane *pane, QdJson *json)
{
  qd_json_add_boolean (json, "playing",
                       qd_flow_time_bar_is_playing (QD_FLOW_PANE (pane)->time_bar));
}

static void
restore_view (QdPane *pane, const QdPaneState *state)
{
  QdFlowPane *self = QD_FLOW_PANE (pane);

  qd_flow_map_keep_globe (self->map);
  if (qd_json_get_number (qd_json_get (state->view, "playing"), 0) != 0
      && gtk_widget_get_mapped (GTK_WIDGET (self)))
    qd_flow_time_bar_toggle_playing (self->time_bar);
}

static void
add_picture_controls (QdFlowPane *self)
{
  QdPane *pane = QD_PANE (self);
  GtkListBox *group = qd_pane_add_group (pane, _ ("Picture"), FALSE);

  self->view = qd_pane_add_control (pane, group, "view");

  self->depth = GTK_DROP_DOWN (qd_drop_down_new ((const char *[]){ NULL }));
  self->depth_row = qd_row_new (_ ("Depth"), GTK_WIDGET (self->depth));
  gtk_widget_set_name (GTK_WIDGET (self->depth), "level");
  gtk_widget_set_visible (self->depth_row, FALSE);
  g_signal_connect_swapped (self->depth, "notify::selected", G_CALLBACK (on_depth_chosen), self);
  gtk_list_box_append (group, self->depth_row);

  self->member = qd_pane_add_control (pane, group, "member");
  gtk_widget_set_visible (GTK_WIDGET (self->member), FALSE);

  self->colouring = qd_pane_add_control (pane, group, "colour");
  qd_control_set_options (self->colouring,
                          (const char *[]){ QD_FLOW_SPEED, QD_FLOW_VORTICITY, NULL });
  self->max_speed = qd_pane_add_control (pane, group, "max-speed");
  self->range = qd_pane_add_control (pane, group, "range");
  qd_pane_add_control (pane, group, "units");
}

static void
add_other_controls (QdFlowPane *self, QdFlowBatchPanel *batch)
{
  QdPane *pane = QD_PANE (self);
  GtkListBox *group = qd_pane_add_group (pane, _ ("Texture"), FALSE);

  qd_control_set_range (qd_pane_add_control (pane, group, "steps"), MIN_STEPS, MAX_STEPS);
  qd_pane_add_control (pane, group, "still");
  qd_pane_add_control (pane, group, "method");
  qd_control_set_options (qd_pane_add_control (pane, group, "passes"),
                          (const char *[]){ "1", "2", NULL });

  group = qd_pane_add_group (pane, _ ("Film"), FALSE);
  qd_control_set_options (qd_pane_add_control (pane, group, "substeps"),
                          (const char *[]){ "1", "2", "4", "8", "24", NULL });
  qd_pane_add_control (pane, group, "policy");
  self->film = g_object_ref_sink (qd_flow_film_row_new (get_model (self), batch));
  gtk_list_box_append (group, GTK_WIDGET (self->film));

  group = qd_pane_add_group (pane, _ ("Variables"), TRUE);
  self->u_name = qd_pane_add_control (pane, group, "u");
  self->v_name = qd_pane_add_control (pane, group, "v");
  qd_pane_add_control (pane, group, "lon");
  qd_pane_add_control (pane, group, "lat");
  self->axes = qd_pane_add_control (pane, group, "axes");
  qd_control_set_options (qd_pane_add_control (pane, group, "file-units"),
                          (const char *[]){ "m/s", "cm/s", "mm/s", "km/day", "knots", NULL });
  qd_control_set_options (qd_pane_add_control (pane, group, "calendar"),
                          (const char *[]){ "standard", "proleptic_gregorian", "julian", "noleap",
                                            "all_leap", "360_day", NULL });
  qd_pane_add_control (pane, group, "keep-flagged");
}

static void
qd_flow_pane_constructed (GObject *object)
{
  QdFlowPane *self = QD_FLOW_PANE (object);
  GtkWidget *content = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);
  GtkWidget *overlay = gtk_overlay_new ();
  QdFlowBatchPanel *batch = qd_flow_batch_panel_new ();

  G_OBJECT_CLASS (qd_flow_pane_parent_class)->constructed (object);

  add_picture_controls (self);
  qd_pane_add_card (QD_PANE (self), _ ("Probe"),
                    GTK_WIDGET (qd_flow_history_new (get_model (self))));
  add_other_controls (self, batch);

  self->map = qd_flow_map_new (get_model (self));
  self->time_bar = qd_flow_time_bar_new (get_model (self));
  g_signal_connect_object (self->time_bar, "playing", G_CALLBACK (qd_flow_map_set_playing),
                           self->map, G_CONNECT_SWAPPED);
  gtk_widget_add_css_class (content, "view");

  /* Beside the map, the chart would change its size, and so the settings that a batch resumes by.
   */
  gtk_overlay_set_child (GTK_OVERLAY (overlay), qd_magnifier_new (GTK_WIDGET (self->map)));
  gtk_overlay_add_overlay (GTK_OVERLAY (overlay), GTK_WIDGET (batch));
  gtk_box_append (GTK_BOX (content), overlay);
  gtk_box_append (GTK_BOX (content), GTK_WIDGET (self->time_bar));
  qd_pane_set_content (QD_PANE (self), content);

  if (!adw_get_enable_animations (GTK_WIDGET (self)))
    qd_model_set_param (get_model (self), "still", "true", NULL);
}

static void
play (GtkWidget *widget, const char *name, GVariant *parameter)
{
  qd_flow_time_bar_toggle_playing (QD_FLOW_PANE (widget)->time_bar);
}

static void
qd_flow_pane_dispose (GObject *object)
{
  QdFlowPane *self = QD_FLOW_PANE (object);

  if (self->film != NULL)
    qd_flow_film_row_stop (self->film);
  g_clear_object (&self->film);
  g_clear_pointer (&self->ranged_colouring, g_free);

  G_OBJECT_CLASS (qd_flow_pane_parent_class)->dispose (object);
}

static void
qd_flow_pane_class_init (QdFlowPaneClass *klass)
{
  QdPaneClass *pane_class = QD_PANE_CLASS (klass);

  G_OBJECT_CLASS (klass)->constructed = qd_flow_pane_constructed;
  G_OBJECT_CLASS (klass)->dispose = qd_flow_pane_dispose;
  pane_class->workload = &qd_flow_workload;
  pane_class->camera_settings = "extent size";
  pane_class->describe = describe;
  pane_class->scene_changed = scene_changed;
  pane_class->params_changed = params_changed;
  pane_class->save_view = save_view;
  pane_class->restore_view = restore_view;

  gtk_widget_class_install_action (GTK_WIDGET_CLASS (klass), "flow.play", NULL, play);
  gtk_widget_class_add_binding_action (GTK_WIDGET_CLASS (klass), GDK_KEY_space, 0, "flow.play",
                                       NULL);
}

static void
qd_flow_pane_init (QdFlowPane *self)
{
}
