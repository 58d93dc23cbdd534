#include "qd-lab.h"

/* A chart is laid out for this much at least, and enlarged to fill the canvas for a presentation.
 */
#define SLIDE_WIDTH 880
#define SLIDE_HEIGHT 500

/* In less than this its headings would collide, so it is shrunk. */
#define LEAST_WIDTH 780
#define LEAST_HEIGHT 400

struct _QdLab
{
  AdwBin parent_instance;

  GtkBox *tabs;
  GtkStack *pages;
  GtkWidget *charts, *sidebar, *error_bar, *traced_row, *input_row;
  GtkListBox *controls, *devices;
  GtkButton *measure;
  GtkLabel *machine_title, *error_label;
  GtkSpinner *spinner;
  GtkOverlay *overlay;
  AdwStatusPage *status;

  QdLabModel *model;
  GPtrArray *panes;
  GActionMap *actions;
  QdCanvas *canvas;
  GtkDropDown *subject, *input, *traced;
  gboolean awaits_scene; /* a workspace studies a pane that is still opening its files */
  gboolean is_presenting, is_updating;
};

G_DEFINE_FINAL_TYPE (QdLab, qd_lab, ADW_TYPE_BIN)

QdLabModel *
qd_lab_get_model (QdLab *self)
{
  return self->model;
}

QdPane *
qd_lab_get_pane (QdLab *self)
{
  GtkWidget *page = gtk_stack_get_visible_child (self->pages);

  return page != self->charts ? QD_PANE (page) : NULL;
}

static void
draw (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer data)
{
  QdLab *self = data;
  const double fit = MIN (area->width / SLIDE_WIDTH, area->height / SLIDE_HEIGHT),
               scale =
                   self->is_presenting
                       ? fit
                       : fmin (fmin (area->width / LEAST_WIDTH, area->height / LEAST_HEIGHT), 1);

  cairo_scale (cr, scale, scale);
  qd_chart_draw (cr, &(QdRect){ 0, 0, area->width / scale, area->height / scale }, theme,
                 qd_lab_model_get_chart (self->model));
}

static void
add_device (QdLab *self, const char *title, const char *text, gboolean is_available)
{
  GtkWidget *box =
      g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "margin-top", 8,
                    "margin-bottom", 8, "margin-start", 12, "margin-end", 12, NULL);

  gtk_box_append (GTK_BOX (box), g_object_new (GTK_TYPE_LABEL, "label", title, "xalign", 0.0,
                                               "opacity", is_available ? 1.0 : 0.55, NULL));
  gtk_box_append (GTK_BOX (box),
                  g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "wrap", TRUE,
                                "wrap-mode", PANGO_WRAP_WORD_CHAR, "css-classes",
                                (const char *[]){ "caption", "dim-label", NULL }, NULL));
  gtk_list_box_append (self->devices,
                       g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", box, "activatable", FALSE,
                                     "focusable", FALSE, NULL));
}

static void
show_machine (QdLab *self, const QdReport *report)
{
  GtkListBoxRow *row;

  while ((row = gtk_list_box_get_row_at_index (self->devices, 0)) != NULL)
    gtk_list_box_remove (self->devices, GTK_WIDGET (row));

  gtk_label_set_text (self->machine_title,
                      report->is_saved ? _ ("The Saved Run’s Machine") : _ ("This Machine"));
  add_device (self, _ ("CPU"), report->cpu, TRUE);
  for (guint i = 0; i < report->devices->len; i++)
    {
      const QdReportDevice *device = &g_array_index (report->devices, QdReportDevice, i);

      add_device (self, qd_backend_get_label (device->backend),
                  device->problem != NULL ? device->problem : device->name,
                  device->problem == NULL);
    }
}

static const char *
explain_absence (const QdChart *chart)
{
  if (qd_chart_get_cases (chart) == NULL)
    return chart->subject->ladder == NULL
               ? _ ("This workload compares its policies under Switches.")
               : _ ("This chart needs the generated input.");
  if (chart->report->is_saved)
    return _ ("The saved run does not have this chart.");
  if (chart->kind == QD_CHART_SWITCHES
      || (chart->kind == QD_CHART_TIMELINE && chart->traced > QD_BACKEND_OPENMP))
    return _ (
        "This needs a device that did not run here. Open a run that was saved on a machine with a GPU.");
  return _ ("It has not been measured, or this machine has only one core.");
}

static void
update (QdLab *self)
{
  const QdChart *chart = qd_lab_model_get_chart (self->model);
  const char *error = qd_lab_model_get_error (self->model);
  const gboolean is_busy = qd_lab_model_is_busy (self->model);
  const QdSubject *subject = qd_subjects_find (chart->subject->name);
  g_autofree char *headline = qd_chart_dup_headline (chart);

  self->is_updating = TRUE;
  gtk_drop_down_set_selected (self->subject, subject - qd_subjects);
  gtk_drop_down_set_selected (self->input, subject != chart->subject);
  gtk_drop_down_set_selected (
      self->traced, chart->traced > QD_BACKEND_SCALAR ? chart->traced - QD_BACKEND_SCALAR : 0);
  self->is_updating = FALSE;
  gtk_widget_set_visible (self->input_row, subject->ladder != NULL && !chart->report->is_saved);
  gtk_widget_set_visible (self->traced_row, chart->kind == QD_CHART_TIMELINE);
  gtk_button_set_label (self->measure, chart->report->is_saved ? _ ("_Measure This Machine")
                                       : is_busy               ? _ ("_Stop Measuring")
                                                               : _ ("_Measure Again"));
  g_object_set (self->spinner, "spinning", is_busy, "visible", is_busy, NULL);
  show_machine (self, chart->report);

  g_object_set (self->status, "visible", headline == NULL, "title",
                is_busy ? _ ("Measuring…") : _ ("Nothing to Show"), "description",
                is_busy ? NULL : explain_absence (chart), NULL);
  gtk_widget_set_visible (self->error_bar, error != NULL);
  gtk_label_set_text (self->error_label, error != NULL ? error : "");
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->canvas),
                                  GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                  headline != NULL ? headline : "", -1);
  qd_canvas_redraw (self->canvas);
}

static void
on_dismiss_error (QdLab *self)
{
  qd_lab_model_set_error (self->model, NULL);
}

static void
on_subject_chosen (QdLab *self)
{
  if (!self->is_updating)
    qd_lab_model_set_subject (self->model,
                              &qd_subjects[gtk_drop_down_get_selected (self->subject)]);
}

/* Of the pane that has the chart's workload, or NULL. */
static QdModel *
find_studied_model (QdLab *self)
{
  for (guint i = 0; i < self->panes->len; i++)
    if (g_str_equal (qd_pane_get_name (self->panes->pdata[i]),
                     qd_lab_model_get_chart (self->model)->subject->workload))
      return qd_pane_get_model (self->panes->pdata[i]);
  return NULL;
}

static void
on_input_chosen (QdLab *self)
{
  QdScene *scene = NULL;

  if (self->is_updating)
    return;

  self->awaits_scene = FALSE;
  if (gtk_drop_down_get_selected (self->input) == 1 && find_studied_model (self) != NULL)
    scene = qd_model_get_scene (find_studied_model (self));
  if (scene == NULL && gtk_drop_down_get_selected (self->input) == 1)
    qd_lab_model_set_error (self->model,
                            _ ("That pane has no result yet. Open a file there first."));
  qd_lab_model_set_scene (self->model, scene);
}

static void
on_pane_state_changed (QdLab *self, GParamSpec *property, QdModel *model)
{
  if (!self->awaits_scene || self->panes == NULL || model != find_studied_model (self)
      || qd_model_is_busy (model))
    return;
  self->awaits_scene = FALSE;
  qd_lab_model_set_scene (self->model, qd_model_get_scene (model));
}

static void
on_traced_chosen (QdLab *self, GParamSpec *property, GtkDropDown *drop_down)
{
  const guint index = gtk_drop_down_get_selected (drop_down);

  if (!self->is_updating)
    qd_lab_model_set_traced (self->model, index == 0 ? QD_BACKEND_AUTO : QD_BACKEND_SCALAR + index);
}

gboolean
qd_lab_show_page (QdLab *self, const char *name)
{
  GtkWidget *page = gtk_stack_get_child_by_name (self->pages, name);

  for (QdChartKind kind = 0; kind < QD_N_CHART_KINDS; kind++)
    if (g_str_equal (qd_chart_kinds[kind].name, name))
      {
        page = self->charts;
        qd_lab_model_set_kind (self->model, kind);
      }
  if (page == NULL)
    return FALSE;

  gtk_stack_set_visible_child (self->pages, page);
  g_simple_action_set_state (
      G_SIMPLE_ACTION (g_action_map_lookup_action (self->actions, "lab-page")),
      g_variant_new_string (name));
  return TRUE;
}

void
qd_lab_open_run (QdLab *self, const char *path, QdReport *report)
{
  qd_lab_model_show_saved (self->model, path, report);
  qd_lab_model_find_content (self->model);
  qd_lab_show_page (self, qd_chart_kinds[qd_lab_model_get_chart (self->model)->kind].name);
}

void
qd_lab_save (QdLab *self, QdWorkspace *workspace)
{
  const QdChart *chart = qd_lab_model_get_chart (self->model);
  const QdPane *pane = qd_lab_get_pane (self);

  workspace->is_presenting = self->is_presenting;
  workspace->lab_subject = g_strdup (chart->subject->name);
  workspace->lab_chart = g_strdup (qd_chart_kinds[chart->kind].name);
  workspace->lab_page = g_strdup (pane != NULL ? gtk_stack_get_visible_child_name (self->pages)
                                               : workspace->lab_chart);
  workspace->lab_run = g_strdup (qd_lab_model_get_saved_path (self->model));
  workspace->lab_traced = chart->traced;
  workspace->lab_studies_pane = self->awaits_scene || gtk_drop_down_get_selected (self->input) == 1;
}

void
qd_lab_restore (QdLab *self, const QdWorkspace *workspace, QdReport *run)
{
  const QdSubject *subject = qd_subjects_find (workspace->lab_subject);

  qd_lab_model_show_saved (self->model, workspace->lab_run, run);
  if (subject != NULL)
    qd_lab_model_set_subject (self->model, subject);
  qd_lab_model_set_traced (self->model, workspace->lab_traced);
  self->awaits_scene = workspace->lab_studies_pane;

  qd_lab_show_page (self, workspace->lab_chart);
  qd_lab_show_page (self, workspace->lab_page);

  /* A lecturer who opens the next workspace goes on presenting. */
  if (workspace->is_presenting)
    g_action_change_state (g_action_map_lookup_action (self->actions, "present"),
                           g_variant_new_boolean (TRUE));
}

static void
on_page (GSimpleAction *action, GVariant *name, gpointer self)
{
  qd_lab_show_page (self, g_variant_get_string (name, NULL));
}

static void
on_subject (GSimpleAction *action, GVariant *name, gpointer self)
{
  const QdSubject *subject = qd_subjects_find (g_variant_get_string (name, NULL));

  if (subject != NULL)
    qd_lab_model_set_subject (QD_LAB (self)->model, subject);
}

static void
on_measure (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  QdLabModel *model = QD_LAB (self)->model;

  (qd_lab_model_is_busy (model) ? qd_lab_model_cancel : qd_lab_model_measure) (model);
}

static void
on_present (GSimpleAction *action, GVariant *state, gpointer data)
{
  QdLab *self = data;

  self->is_presenting = g_variant_get_boolean (state);
  g_simple_action_set_state (action, state);
  gtk_widget_set_visible (self->sidebar, !self->is_presenting);
  (self->is_presenting ? gtk_widget_add_css_class : gtk_widget_remove_css_class) (
      GTK_WIDGET (gtk_widget_get_root (GTK_WIDGET (self))), "presenting");
  qd_canvas_redraw (self->canvas);
}

static void
on_charts_shown (QdLab *self)
{
  qd_lab_model_set_active (self->model, gtk_widget_get_mapped (self->charts));
}

static void
add_tab (QdLab *self, const char *name, const char *label)
{
  GtkWidget *tab = g_object_new (GTK_TYPE_TOGGLE_BUTTON, "label", label, "action-target",
                                 g_variant_new_string (name), "action-name", "win.lab-page", NULL);

  gtk_widget_add_css_class (tab, "flat");
  gtk_box_append (self->tabs, tab);
}

static GtkWidget *
add_choice (QdLab *self,
            const char *label,
            const char *const *choices,
            GCallback chosen,
            GtkDropDown **out)
{
  GtkWidget *drop_down = qd_drop_down_new (choices), *row = qd_row_new (label, drop_down);

  g_signal_connect_swapped (drop_down, "notify::selected", chosen, self);
  gtk_list_box_append (self->controls, row);
  *out = GTK_DROP_DOWN (drop_down);
  return row;
}

static void
add_controls (QdLab *self)
{
  g_autoptr (GPtrArray) subjects = g_ptr_array_new_null_terminated (1, NULL, TRUE);
  const char *backends[QD_N_BACKENDS] = { _ ("The fastest") };

  for (const QdSubject *subject = qd_subjects; subject->name != NULL; subject++)
    g_ptr_array_add (subjects, (gpointer) _ (subject->title));
  for (QdBackend backend = QD_BACKEND_OPENMP; backend < QD_N_BACKENDS; backend++)
    backends[backend - QD_BACKEND_SCALAR] = qd_backend_get_label (backend);

  add_choice (self, _ ("Workload"), (const char *const *) subjects->pdata,
              G_CALLBACK (on_subject_chosen), &self->subject);
  self->input_row = add_choice (self, _ ("Input"),
                                (const char *[]){ _ ("Generated"), _ ("Open in its pane"), NULL },
                                G_CALLBACK (on_input_chosen), &self->input);
  gtk_widget_set_name (GTK_WIDGET (self->input), "lab-input");
  self->traced_row =
      add_choice (self, _ ("Backend"), backends, G_CALLBACK (on_traced_chosen), &self->traced);
}

QdLab *
qd_lab_new (GPtrArray *panes, GActionMap *actions)
{
  static const GActionEntry entries[] = {
    { "lab-page", NULL, "s", "'ladder'", on_page },
    { "lab-subject", on_subject, "s" },
    { "measure", on_measure },
    { "present", NULL, NULL, "false", on_present },
  };
  QdLab *self = g_object_new (QD_TYPE_LAB, NULL);

  self->panes = g_ptr_array_ref (panes);
  self->actions = actions;
  g_action_map_add_action_entries (actions, entries, G_N_ELEMENTS (entries), self);

  for (guint i = 0; i < panes->len; i++)
    {
      const QdPaneClass *pane = QD_PANE_GET_CLASS (panes->pdata[i]);

      g_signal_connect_object (qd_pane_get_model (panes->pdata[i]), "notify::busy",
                               G_CALLBACK (on_pane_state_changed), self, G_CONNECT_SWAPPED);
      if (!pane->belongs_to_lab)
        continue;
      gtk_stack_add_named (self->pages, panes->pdata[i], qd_pane_get_name (panes->pdata[i]));
      gtk_box_append (self->tabs, gtk_separator_new (GTK_ORIENTATION_VERTICAL));
      add_tab (self, qd_pane_get_name (panes->pdata[i]),
               _ (qd_model_get_workload (qd_pane_get_model (panes->pdata[i]))->title));
    }
  return self;
}

static void
qd_lab_dispose (GObject *object)
{
  QdLab *self = QD_LAB (object);

  self->is_updating = TRUE;
  g_signal_handlers_disconnect_by_data (self->model, self);
  qd_lab_model_set_active (self->model, FALSE);
  g_clear_pointer (&self->panes, g_ptr_array_unref);

  G_OBJECT_CLASS (qd_lab_parent_class)->dispose (object);
}

static void
qd_lab_finalize (GObject *object)
{
  g_object_unref (QD_LAB (object)->model);

  G_OBJECT_CLASS (qd_lab_parent_class)->finalize (object);
}

static void
qd_lab_class_init (QdLabClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = qd_lab_dispose;
  G_OBJECT_CLASS (klass)->finalize = qd_lab_finalize;

  gtk_widget_class_set_template_from_resource (widget_class, "/app/quadrant/Quadrant/qd-lab.ui");
  gtk_widget_class_bind_template_child (widget_class, QdLab, tabs);
  gtk_widget_class_bind_template_child (widget_class, QdLab, pages);
  gtk_widget_class_bind_template_child (widget_class, QdLab, charts);
  gtk_widget_class_bind_template_child (widget_class, QdLab, sidebar);
  gtk_widget_class_bind_template_child (widget_class, QdLab, error_bar);
  gtk_widget_class_bind_template_child (widget_class, QdLab, controls);
  gtk_widget_class_bind_template_child (widget_class, QdLab, devices);
  gtk_widget_class_bind_template_child (widget_class, QdLab, measure);
  gtk_widget_class_bind_template_child (widget_class, QdLab, machine_title);
  gtk_widget_class_bind_template_child (widget_class, QdLab, error_label);
  gtk_widget_class_bind_template_child (widget_class, QdLab, spinner);
  gtk_widget_class_bind_template_child (widget_class, QdLab, overlay);
  gtk_widget_class_bind_template_child (widget_class, QdLab, status);
  gtk_widget_class_bind_template_callback (widget_class, on_dismiss_error);
}

static void
qd_lab_init (QdLab *self)
{
  static const QdCanvasDelegate delegate = { draw };

  gtk_widget_init_template (GTK_WIDGET (self));
  self->model = qd_lab_model_new ();
  self->canvas = qd_canvas_new (_ ("Chart of the measurements"), &delegate, self);
  gtk_widget_set_name (GTK_WIDGET (self->canvas), "chart");
  gtk_overlay_set_child (self->overlay, GTK_WIDGET (self->canvas));

  for (QdChartKind kind = 0; kind < QD_N_CHART_KINDS; kind++)
    add_tab (self, qd_chart_kinds[kind].name, _ (qd_chart_kinds[kind].label));
  add_controls (self);

  g_signal_connect_swapped (self->model, "changed", G_CALLBACK (update), self);
  g_signal_connect_data (self->charts, "map", G_CALLBACK (on_charts_shown), self, NULL,
                         G_CONNECT_SWAPPED | G_CONNECT_AFTER);
  g_signal_connect_data (self->charts, "unmap", G_CALLBACK (on_charts_shown), self, NULL,
                         G_CONNECT_SWAPPED | G_CONNECT_AFTER);
  update (self);
}
