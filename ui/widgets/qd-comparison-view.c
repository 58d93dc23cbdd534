#include "qd-comparison-view.h"

#include "qd-phase-bar.h"
#include "qd-text.h"

#define BAR_WIDTH 400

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
add_row (GtkGrid *grid,
         int line,
         const QdComparisonRow *row,
         double slowest_ms,
         const QdTiming *openmp)
{
  GtkWidget *device = label_new (row->device, "dim-label", 0), *bar;
  g_autofree char *ratio = NULL;

  g_object_set (device, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, "max-width-chars", 28, NULL);
  gtk_grid_attach (
      grid,
      two_lines_new (label_new (qd_backend_get_label (row->target.backend), "heading", 0), device),
      0, line, 1, 1);

  if (!row->is_done || row->problem != NULL)
    {
      GtkWidget *note = label_new (row->is_done ? row->problem : _ ("Measuring…"), "dim-label", 0);

      g_object_set (note, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR, "max-width-chars", 50,
                    "width-request", BAR_WIDTH, NULL);
      gtk_grid_attach (grid, note, 1, line, 3, 1);
      return;
    }

  bar = g_object_new (QD_TYPE_PHASE_BAR, "width-request", BAR_WIDTH, NULL);
  qd_phase_bar_set_timing (QD_PHASE_BAR (bar), &row->timing, row->timing.total_ms / slowest_ms);
  if (openmp != NULL)
    ratio = g_strdup_printf (_ ("%s× OpenMP"),
                             qd_label_number (openmp->total_ms / row->timing.total_ms, 2).text);

  gtk_grid_attach (grid, bar, 1, line, 1, 1);
  gtk_grid_attach (
      grid,
      two_lines_new (label_new (qd_label_duration (row->timing.total_ms).text, "heading", 1),
                     label_new (ratio, "dim-label", 1)),
      2, line, 1, 1);
  gtk_grid_attach (
      grid,
      label_new (row->agrees ? _ ("Agrees") : _ ("Differs"), row->agrees ? "success" : "error", 0),
      3, line, 1, 1);
}

static void
update (GtkScrolledWindow *view, QdComparison *comparison)
{
  GtkWidget *grid = g_object_new (GTK_TYPE_GRID, "row-spacing", 12, "column-spacing", 18, NULL);
  const guint n_rows = qd_comparison_get_n_rows (comparison);
  const QdTiming *openmp = NULL;
  double slowest_ms = 0;

  for (guint i = 0; i < n_rows; i++)
    {
      const QdComparisonRow *row = qd_comparison_get_row (comparison, i);

      if (row->is_done && row->problem == NULL)
        {
          slowest_ms = MAX (slowest_ms, row->timing.total_ms);
          openmp = row->target.backend == QD_BACKEND_OPENMP ? &row->timing : openmp;
        }
    }

  for (guint i = 0; i < n_rows; i++)
    add_row (GTK_GRID (grid), i, qd_comparison_get_row (comparison, i), slowest_ms, openmp);
  gtk_widget_add_css_class (grid, "comparison");
  gtk_scrolled_window_set_child (view, grid);
}

GtkWidget *
qd_comparison_view_new (QdComparison *comparison)
{
  GtkWidget *view =
      g_object_new (GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy", GTK_POLICY_NEVER,
                    "propagate-natural-width", TRUE, "propagate-natural-height", TRUE, NULL);

  update (GTK_SCROLLED_WINDOW (view), comparison);
  g_signal_connect_object (comparison, "changed", G_CALLBACK (update), view, G_CONNECT_SWAPPED);
  return view;
}
