#include "qd-flow-film-row.h"

#include "qd-dialogs.h"
#include "qd-exports.h"

#define PROGRESS_INTERVAL_MS 100

struct _QdFlowFilmRow
{
  GtkListBoxRow parent_instance;

  QdModel *model;
  QdFlowBatchPanel *panel;
  GtkStack *pages;
  GtkProgressBar *progress;

  /* While a film is being written. Its batch owns the job. */
  QdJob *job;
  guint progress_id;
};

G_DEFINE_FINAL_TYPE (QdFlowFilmRow, qd_flow_film_row, GTK_TYPE_LIST_BOX_ROW)

typedef struct
{
  QdScene *scene;
  QdBatch *batch;
  char *path;
  QdFlowFilm film;
} Shoot;

static void
shoot_free (gpointer data)
{
  Shoot *shoot = data;

  qd_scene_unref (shoot->scene);
  qd_batch_unref (shoot->batch);
  g_free (shoot->path);
  qd_flow_film_clear (&shoot->film);

  g_free (shoot);
}

static gboolean
write_film (gpointer data, const char *path, QdJob *job, GError **error)
{
  Shoot *shoot = data;

  return qd_input_files_protect (shoot->path, error)
         && qd_flow_save_film (shoot->scene->source, shoot->scene->params, shoot->path,
                               &shoot->film, shoot->batch, error);
}

static void
announce (QdFlowFilmRow *self, const Shoot *shoot)
{
  g_autofree char *name = g_filename_display_basename (shoot->path);
  const int n_skipped = shoot->film.n_skipped;

  if (n_skipped == 0)
    qd_show_toast (self, _ ("Exported “%s”"), name);
  else
    qd_show_toast (self,
                   qd_ngettext ("Exported “%s”, without %d damaged time step",
                                "Exported “%s”, without %d damaged time steps", n_skipped),
                   name, n_skipped);
}

static void
film_written (gpointer owner, gpointer data, const char *path, gboolean is_written)
{
  QdFlowFilmRow *self = owner;
  const Shoot *shoot = data;

  g_clear_handle_id (&self->progress_id, g_source_remove);
  self->job = NULL;
  gtk_stack_set_visible_child_name (self->pages, "idle");
  qd_flow_batch_panel_end (self->panel, is_written ? &shoot->film : NULL);
  if (is_written)
    announce (self, shoot);
}

static gboolean
show_progress (gpointer data)
{
  QdFlowFilmRow *self = data;

  gtk_progress_bar_set_fraction (self->progress, qd_job_get_progress (self->job));
  qd_flow_batch_panel_update (self->panel);
  return G_SOURCE_CONTINUE;
}

static void
start (gpointer row, const char *const *paths, gconstpointer unused)
{
  QdFlowFilmRow *self = row;
  Shoot *shoot;

  if (self->job != NULL || qd_model_get_scene (self->model) == NULL)
    return;

  self->job = qd_export_job_new (qd_model_get_target (self->model));
  shoot = g_new (Shoot, 1);
  *shoot =
      (Shoot){ qd_model_copy_scene (self->model), qd_batch_new (self->job), g_strdup (paths[0]) };
  qd_flow_batch_panel_begin (self->panel, shoot->batch);
  self->progress_id = g_timeout_add (PROGRESS_INTERVAL_MS, show_progress, self);
  show_progress (self);
  gtk_stack_set_visible_child_name (self->pages, "busy");
  qd_export_start (self, shoot->path,
                   &(QdExport){ write_film, shoot, shoot_free, self->job, film_written });
}

void
qd_flow_film_row_stop (QdFlowFilmRow *self)
{
  if (self->job != NULL)
    g_cancellable_cancel (qd_job_get_cancellable (self->job));
}

static void
activate (GtkWidget *widget, const char *name, GVariant *parameter)
{
  QdFlowFilmRow *self = QD_FLOW_FILM_ROW (widget);

  if (g_str_equal (name, "flow.video"))
    qd_choose_files (self, _ ("Export a Video (.mp4 .webm)"), QD_CHOOSE_NEW_FILE, "flow.mp4", start,
                     NULL);
  else if (g_str_equal (name, "flow.frames"))
    qd_choose_files (self, _ ("Export Numbered Frames"), QD_CHOOSE_FOLDER, NULL, start, NULL);
  else if (parameter != NULL)
    start (self, (const char *[]){ g_variant_get_string (parameter, NULL), NULL }, NULL);
  else
    qd_flow_film_row_stop (self);
}

QdFlowFilmRow *
qd_flow_film_row_new (QdModel *model, QdFlowBatchPanel *panel)
{
  QdFlowFilmRow *self = g_object_new (QD_TYPE_FLOW_FILM_ROW, "name", "film", "activatable", FALSE,
                                      "focusable", FALSE, NULL);

  self->model = g_object_ref (model);
  self->panel = g_object_ref_sink (panel);
  return self;
}

static void
qd_flow_film_row_finalize (GObject *object)
{
  g_object_unref (QD_FLOW_FILM_ROW (object)->model);
  g_object_unref (QD_FLOW_FILM_ROW (object)->panel);

  G_OBJECT_CLASS (qd_flow_film_row_parent_class)->finalize (object);
}

static void
qd_flow_film_row_class_init (QdFlowFilmRowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = qd_flow_film_row_finalize;
  gtk_widget_class_install_action (widget_class, "flow.video", NULL, activate);
  gtk_widget_class_install_action (widget_class, "flow.frames", NULL, activate);
  gtk_widget_class_install_action (widget_class, "flow.film-to", "s", activate);
  gtk_widget_class_install_action (widget_class, "flow.stop-film", NULL, activate);
}

static void
add_button (GtkWidget *box, const char *label, const char *action)
{
  gtk_box_append (GTK_BOX (box),
                  g_object_new (GTK_TYPE_BUTTON, "label", label, "action-name", action, NULL));
}

static void
qd_flow_film_row_init (QdFlowFilmRow *self)
{
  GtkWidget *idle = g_object_new (GTK_TYPE_BOX, "spacing", 8, "homogeneous", TRUE, NULL),
            *busy = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 12);

  add_button (idle, _ ("Video…"), "flow.video");
  add_button (idle, _ ("Frames…"), "flow.frames");

  self->progress =
      g_object_new (GTK_TYPE_PROGRESS_BAR, "hexpand", TRUE, "valign", GTK_ALIGN_CENTER, NULL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->progress), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Progress of the export"), -1);
  gtk_box_append (GTK_BOX (busy), GTK_WIDGET (self->progress));
  add_button (busy, _ ("Stop"), "flow.stop-film");

  self->pages =
      g_object_new (GTK_TYPE_STACK, "margin-end", 6, "margin-top", 5, "margin-bottom", 5, NULL);
  gtk_stack_add_named (self->pages, idle, "idle");
  gtk_stack_add_named (self->pages, busy, "busy");
  gtk_list_box_row_set_child (GTK_LIST_BOX_ROW (self), GTK_WIDGET (self->pages));
  gtk_widget_add_css_class (GTK_WIDGET (self), "control");
}
