#include "qd-lab.h"

#include "qd-group.h"
#include "qd-row.h"

/* For a presentation, a chart is laid out for at least this much and enlarged to fit. */
#define SLIDE_WIDTH 880
#define SLIDE_HEIGHT 500

/* In less than this its headings would collide, so it is shrunk. */
#define LEAST_WIDTH 780
#define LEAST_HEIGHT 400

struct _QdLab
{
  AdwBin parent_instance;

  QdLabModel *model;
  GtkBox *tabs;
  GtkStack *pages;
  GtkWidget *charts, *sidebar, *error_bar, *traced_row, *input_row;
  GtkDropDown *subject, *input, *traced;
  GtkButton *measure;
  AdwBin *machine;
  QdCanvas *canvas;
  AdwStatusPage *status;

  GActionMap *actions;
  gboolean is_presenting;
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
add_device (QdGroup *group, const char *title, const char *text, gboolean is_available)
{
  AdwActionRow *row =
      g_object_new (ADW_TYPE_ACTION_ROW, "use-markup", FALSE, "focusable", FALSE, NULL);

  if (!is_available)
    gtk_widget_add_css_class (GTK_WIDGET (row), "unavailable");
  g_object_set (row, "title", title, "subtitle", text, NULL);
  qd_group_add (group, GTK_WIDGET (row));
}

static void
show_machine (QdLab *self, const QdReport *report)
{
  QdGroup *group =
      g_object_new (QD_TYPE_GROUP, "title",
                    report->is_saved ? _ ("The Saved Run’s Machine") : _ ("This Machine"), NULL);

  add_device (group, _ ("CPU"), report->cpu, TRUE);
  for (guint i = 0; i < report->devices->len; i++)
    {
      const QdReportDevice *device = &g_array_index (report->devices, QdReportDevice, i);

      add_device (group, qd_backend_get_label (device->backend),
                  device->problem != NULL ? device->problem : device->name,
                  device->problem == NULL);
    }
  adw_bin_set_child (self->machine, GTK_WIDGET (group));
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
show_model (QdLab *self)
{
  const QdChart *chart = qd_lab_model_get_chart (self->model);
  const gboolean is_busy = qd_lab_model_is_busy (self->model);
  g_autofree char *headline = qd_chart_dup_headline (chart);

  gtk_drop_down_set_selected (self->input, qd_lab_model_get_studies_pane (self->model));
  gtk_widget_set_visible (self->input_row,
                          chart->subject->ladder != NULL && !chart->report->is_saved);
  gtk_widget_set_visible (self->error_bar, qd_lab_model_get_error (self->model) != NULL);
  gtk_widget_set_visible (self->traced_row, chart->kind == QD_CHART_TIMELINE);
  gtk_button_set_label (self->measure, chart->report->is_saved ? _ ("_Measure This Machine")
                                       : is_busy               ? _ ("_Stop Measuring")
                                                               : _ ("_Measure Again"));
  show_machine (self, chart->report);

  g_object_set (self->status, "visible", headline == NULL, "title",
                is_busy ? _ ("Measuring…") : _ ("Nothing to Show"), "description",
                is_busy ? NULL : explain_absence (chart), NULL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->canvas),
                                  GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                  headline != NULL ? headline : "", -1);
  qd_canvas_redraw (self->canvas);
}

/* Not a binding, because the model may refuse. A drop-down also loses its selection as it goes. */
static void
on_input_chosen (QdLab *self)
{
  if (gtk_widget_get_root (GTK_WIDGET (self)) != NULL)
    qd_lab_model_set_studies_pane (self->model, gtk_drop_down_get_selected (self->input) == 1);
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
qd_lab_save (QdLab *self, QdWorkspace *workspace)
{
  g_autoptr (GVariant) page =
      g_action_group_get_action_state (G_ACTION_GROUP (self->actions), "lab-page");

  qd_lab_model_save (self->model, workspace);
  workspace->lab_page = g_variant_dup_string (page, NULL);
  workspace->is_presenting = self->is_presenting;
}

void
qd_lab_restore (QdLab *self, const QdWorkspace *workspace, QdReport *run)
{
  qd_lab_model_restore (self->model, workspace, run);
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

void
qd_lab_add_pane (QdLab *self, QdPane *pane)
{
  const QdWorkload *workload = qd_model_get_workload (qd_pane_get_model (pane));

  qd_lab_model_add_pane (self->model, qd_pane_get_model (pane));
  if (!QD_PANE_GET_CLASS (pane)->belongs_to_lab)
    return;
  gtk_stack_add_named (self->pages, GTK_WIDGET (pane), workload->name);
  gtk_box_append (self->tabs, gtk_separator_new (GTK_ORIENTATION_VERTICAL));
  add_tab (self, workload->name, _ (workload->title));
}

QdLab *
qd_lab_new (GActionMap *actions)
{
  static const GActionEntry entries[] = {
    { "lab-page", NULL, "s", "'ladder'", on_page },
    { "lab-subject", on_subject, "s" },
    { "measure", on_measure },
    { "present", NULL, NULL, "false", on_present },
  };
  QdLab *self = g_object_new (QD_TYPE_LAB, NULL);

  self->actions = actions;
  g_action_map_add_action_entries (actions, entries, G_N_ELEMENTS (entries), self);
  return self;
}

static void
qd_lab_dispose (GObject *object)
{
  QdLab *self = QD_LAB (object);

  /* This disconnects the model, which a benchmark may keep alive, from the widgets. */
  if (self->model != NULL)
    g_object_run_dispose (G_OBJECT (self->model));

  G_OBJECT_CLASS (qd_lab_parent_class)->dispose (object);
}

static void
qd_lab_class_init (QdLabClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = qd_lab_dispose;

  g_type_ensure (QD_TYPE_CANVAS);
  g_type_ensure (QD_TYPE_GROUP);
  g_type_ensure (QD_TYPE_LAB_MODEL);
  g_type_ensure (QD_TYPE_ROW);
  gtk_widget_class_set_template_from_resource (widget_class, QD_TEMPLATES "qd-lab.ui");
  gtk_widget_class_bind_template_child (widget_class, QdLab, model);
  gtk_widget_class_bind_template_child (widget_class, QdLab, tabs);
  gtk_widget_class_bind_template_child (widget_class, QdLab, pages);
  gtk_widget_class_bind_template_child (widget_class, QdLab, charts);
  gtk_widget_class_bind_template_child (widget_class, QdLab, sidebar);
  gtk_widget_class_bind_template_child (widget_class, QdLab, error_bar);
  gtk_widget_class_bind_template_child (widget_class, QdLab, traced_row);
  gtk_widget_class_bind_template_child (widget_class, QdLab, input_row);
  gtk_widget_class_bind_template_child (widget_class, QdLab, subject);
  gtk_widget_class_bind_template_child (widget_class, QdLab, input);
  gtk_widget_class_bind_template_child (widget_class, QdLab, traced);
  gtk_widget_class_bind_template_child (widget_class, QdLab, measure);
  gtk_widget_class_bind_template_child (widget_class, QdLab, machine);
  gtk_widget_class_bind_template_child (widget_class, QdLab, canvas);
  gtk_widget_class_bind_template_child (widget_class, QdLab, status);
  gtk_widget_class_bind_template_callback (widget_class, show_model);
  gtk_widget_class_bind_template_callback (widget_class, on_input_chosen);
  gtk_widget_class_bind_template_callback (widget_class, on_charts_shown);
}

static void
qd_lab_init (QdLab *self)
{
  static const QdCanvasDelegate delegate = { draw };
  g_autoptr (GtkStringList) subjects = gtk_string_list_new (NULL);
  g_autoptr (GtkStringList) backends =
      gtk_string_list_new ((const char *[]){ _ ("The fastest"), NULL });

  gtk_widget_init_template (GTK_WIDGET (self));
  qd_canvas_set_delegate (self->canvas, &delegate, self);

  for (QdChartKind kind = 0; kind < QD_N_CHART_KINDS; kind++)
    add_tab (self, qd_chart_kinds[kind].name, _ (qd_chart_kinds[kind].label));
  for (const QdSubject *subject = qd_subjects; subject->name != NULL; subject++)
    gtk_string_list_append (subjects, _ (subject->title));
  for (QdBackend backend = QD_BACKEND_OPENMP; backend < QD_N_BACKENDS; backend++)
    gtk_string_list_append (backends, qd_backend_get_label (backend));
  gtk_drop_down_set_model (self->subject, G_LIST_MODEL (subjects));
  gtk_drop_down_set_model (self->traced, G_LIST_MODEL (backends));
  show_model (self);
}
