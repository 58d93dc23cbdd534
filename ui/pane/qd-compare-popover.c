#include "qd-compare-popover.h"

#include "qd-model-view.h"
#include "qd-phase-bar.h"
#include "qd-text.h"

#define BAR_WIDTH 400

typedef struct
{
  const QdTargetStatus *status;
  char *problem; /* why it is unavailable or failed, or NULL */
  gboolean is_measured;
  QdMeasurement measurement;
} Row;

struct _QdComparePopover
{
  GtkPopover parent_instance;

  /* While it is open. */
  QdScene *scene;
  GCancellable *cancellable;
  Row *rows, *running;
  guint n_rows;
};

G_DEFINE_FINAL_TYPE (QdComparePopover, qd_compare_popover, GTK_TYPE_POPOVER)

static GtkWidget *
label_new (const char *text, const char *css_class, double xalign)
{
  return g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", xalign, "css-classes",
                       (const char *[]){ css_class, "numeric", NULL }, NULL);
}

static GtkWidget *
two_lines_new (GtkWidget *upper, GtkWidget *lower)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);

  gtk_box_append (GTK_BOX (box), upper);
  gtk_box_append (GTK_BOX (box), lower);
  gtk_widget_add_css_class (lower, "caption");
  return box;
}

static void
add_row (GtkGrid *grid, int line, const Row *row, double slowest_ms, const QdTiming *openmp)
{
  const QdTiming *timing = &row->measurement.timing;
  const gboolean agrees = row->measurement.agrees;
  GtkWidget *device = label_new (row->status->name, "dim-label", 0), *bar;
  g_autofree char *ratio = NULL;

  g_object_set (device, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, "max-width-chars", 28, NULL);
  gtk_grid_attach (
      grid,
      two_lines_new (label_new (qd_backend_get_label (row->status->target.backend), "heading", 0),
                     device),
      0, line, 1, 1);

  if (!row->is_measured)
    {
      GtkWidget *note =
          label_new (row->problem != NULL ? row->problem : _ ("Measuring…"), "dim-label", 0);

      g_object_set (note, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR, "max-width-chars", 50,
                    "width-request", BAR_WIDTH, NULL);
      gtk_grid_attach (grid, note, 1, line, 3, 1);
      return;
    }

  bar = g_object_new (GTK_TYPE_DRAWING_AREA, "accessible-role", GTK_ACCESSIBLE_ROLE_IMG,
                      "width-request", BAR_WIDTH, NULL);
  qd_phase_bar_show (GTK_DRAWING_AREA (bar), timing, timing->total_ms / slowest_ms);
  if (openmp != NULL)
    ratio = g_strdup_printf (_ ("%s× OpenMP"),
                             qd_label_number (openmp->total_ms / timing->total_ms, 2).text);

  gtk_grid_attach (grid, bar, 1, line, 1, 1);
  gtk_grid_attach (
      grid,
      two_lines_new (label_new (qd_label_duration (timing->total_ms).text, "heading", 1),
                     label_new (ratio, "dim-label", 1)),
      2, line, 1, 1);
  gtk_grid_attach (
      grid, label_new (agrees ? _ ("Agrees") : _ ("Differs"), agrees ? "success" : "error", 0), 3,
      line, 1, 1);
}

static void
show_rows (QdComparePopover *self)
{
  GtkWidget *grid = g_object_new (GTK_TYPE_GRID, "row-spacing", 12, "column-spacing", 18, NULL);
  const QdTiming *openmp = NULL;
  double slowest_ms = 0;

  for (const Row *row = self->rows; row < self->rows + self->n_rows; row++)
    {
      slowest_ms = MAX (slowest_ms, row->measurement.timing.total_ms);
      if (row->is_measured && row->status->target.backend == QD_BACKEND_OPENMP)
        openmp = &row->measurement.timing;
    }

  for (guint i = 0; i < self->n_rows; i++)
    add_row (GTK_GRID (grid), i, &self->rows[i], slowest_ms, openmp);
  gtk_widget_add_css_class (grid, "comparison");
  gtk_scrolled_window_set_child (GTK_SCROLLED_WINDOW (gtk_popover_get_child (GTK_POPOVER (self))),
                                 grid);
}

static void measure_next (QdComparePopover *self);

static void
on_measured (GObject *source, GAsyncResult *result, gpointer data)
{
  QdComparePopover *self = data;
  g_autoptr (GError) error = NULL;
  const QdMeasurement *measurement = qd_measure_target_finish (result, &error);

  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return; /* and the popover may be gone */

  self->running->is_measured = measurement != NULL;
  if (measurement != NULL)
    self->running->measurement = *measurement;
  else
    self->running->problem = g_strdup (error->message);
  measure_next (self);
}

/* The first row is the scalar one, which is slowest, so it waits for the others. */
static void
measure_next (QdComparePopover *self)
{
  show_rows (self);
  for (guint i = 1; i <= self->n_rows; i++)
    {
      self->running = &self->rows[i % self->n_rows];
      if (!self->running->is_measured && self->running->problem == NULL)
        {
          qd_measure_target_async (self->scene, &self->running->status->target, self->cancellable,
                                   on_measured, self);
          return;
        }
    }
}

static void
stop (QdComparePopover *self)
{
  g_cancellable_cancel (self->cancellable);
  g_clear_object (&self->cancellable);
  g_clear_pointer (&self->scene, qd_scene_unref);
  while (self->n_rows > 0)
    g_free (self->rows[--self->n_rows].problem);
  g_clear_pointer (&self->rows, g_free);
}

static void
qd_compare_popover_show (GtkWidget *widget)
{
  QdComparePopover *self = QD_COMPARE_POPOVER (widget);
  QdModel *model = qd_widget_get_model (self);
  const GArray *targets = qd_model_get_targets (model);

  stop (self);
  self->scene = qd_scene_ref (qd_model_get_scene (model));
  self->cancellable = g_cancellable_new ();
  self->rows = g_new (Row, targets->len);
  for (; self->n_rows < targets->len; self->n_rows++)
    {
      const QdTargetStatus *status = &g_array_index (targets, QdTargetStatus, self->n_rows);

      self->rows[self->n_rows] = (Row){ status, g_strdup (status->problem) };
    }
  measure_next (self);

  GTK_WIDGET_CLASS (qd_compare_popover_parent_class)->show (widget);
}

static void
qd_compare_popover_class_init (QdComparePopoverClass *klass)
{
  GTK_WIDGET_CLASS (klass)->show = qd_compare_popover_show;
}

static void
qd_compare_popover_init (QdComparePopover *self)
{
  gtk_popover_set_child (GTK_POPOVER (self),
                         g_object_new (GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy",
                                       GTK_POLICY_NEVER, "propagate-natural-width", TRUE,
                                       "propagate-natural-height", TRUE, NULL));
  g_signal_connect (self, "closed", G_CALLBACK (stop), NULL);
  g_signal_connect (self, "unrealize", G_CALLBACK (stop), NULL);
}
