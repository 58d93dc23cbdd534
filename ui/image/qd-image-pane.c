/* The Image pane: the filter chain and the settings beside the picture. */

#include "qd-pane.h"

#include "qd-filter-row.h"
#include "qd-image-model.h"
#include "qd-image-viewer.h"

#define MAX_ROWS 6

#define QD_TYPE_IMAGE_PANE (qd_image_pane_get_type ())
G_DECLARE_FINAL_TYPE (QdImagePane, qd_image_pane, QD, IMAGE_PANE, QdPane)

struct _QdImagePane
{
  QdPane parent_instance;

  QdModel *model;
  GtkWidget *filter_rows[MAX_ROWS], *add_row, *psnr_row;
  GtkLabel *psnr;
  QdCanvas *histogram;
  QdImageViewer *viewer, *second_viewer;
};

G_DEFINE_FINAL_TYPE (QdImagePane, qd_image_pane, QD_TYPE_PANE)

static void
add_filter (GtkWidget *pane, const char *action, GVariant *parameter)
{
  QdFilterChain chain = qd_image_model_get_chain (QD_IMAGE_PANE (pane)->model);
  const QdFilterKind kind = chain.length == 0 ? QD_FILTER_MEDIAN : QD_FILTER_SHARPEN;

  chain.filters[chain.length++] = (QdFilter){ kind, qd_filter_kinds[kind].default_size };
  qd_image_model_set_chain (QD_IMAGE_PANE (pane)->model, &chain);
}

static void
show_chain (QdImagePane *self)
{
  const gboolean has_room = qd_image_model_get_chain (self->model).length < MAX_ROWS;

  for (int i = 0; i < MAX_ROWS; i++)
    qd_filter_row_update (QD_FILTER_ROW (self->filter_rows[i]));
  gtk_widget_set_visible (self->add_row, has_room);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "image.add-filter", has_room);
}

static void
draw_histogram (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer model)
{
  if (qd_model_get_scene (model) != NULL)
    qd_image_statistics_draw_histogram (cr, area, theme, qd_image_model_get_statistics (model),
                                        qd_image_model_get_stretch (model));
}

static void
redraw_histogram (QdImagePane *self)
{
  qd_canvas_redraw (self->histogram);
}

static void
show_statistics (QdImagePane *self)
{
  const QdImageStatistics *statistics = qd_image_model_get_statistics (self->model);
  g_autofree char *psnr =
      g_strdup_printf (_ ("%.1f → %.1f dB"), qd_psnr_get (&statistics->psnr_before),
                       qd_psnr_get (&statistics->psnr_after));

  gtk_label_set_text (self->psnr, psnr);
  gtk_widget_set_visible (self->psnr_row, statistics->psnr_before.count > 0);
  redraw_histogram (self);
}

static void
qd_image_pane_class_init (QdImagePaneClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  g_type_ensure (QD_TYPE_IMAGE_MODEL);
  g_type_ensure (QD_TYPE_IMAGE_VIEWER);
  gtk_widget_class_install_action (widget_class, "image.add-filter", NULL, add_filter);
  gtk_widget_class_set_template_from_resource (widget_class, QD_TEMPLATES "qd-image-pane.ui");
  gtk_widget_class_bind_template_child (widget_class, QdImagePane, model);
  gtk_widget_class_bind_template_child (widget_class, QdImagePane, add_row);
  gtk_widget_class_bind_template_child (widget_class, QdImagePane, psnr_row);
  gtk_widget_class_bind_template_child (widget_class, QdImagePane, psnr);
  gtk_widget_class_bind_template_child (widget_class, QdImagePane, histogram);
  gtk_widget_class_bind_template_child (widget_class, QdImagePane, viewer);
  gtk_widget_class_bind_template_child (widget_class, QdImagePane, second_viewer);
}

static void
qd_image_pane_init (QdImagePane *self)
{
  static const QdCanvasDelegate histogram = { draw_histogram };

  gtk_widget_init_template (GTK_WIDGET (self));
  for (int i = 0; i < MAX_ROWS; i++)
    {
      self->filter_rows[i] = g_object_new (QD_TYPE_FILTER_ROW, NULL);
      gtk_list_box_insert (GTK_LIST_BOX (gtk_widget_get_parent (self->add_row)),
                           self->filter_rows[i], i);
    }
  qd_image_viewer_pair (self->viewer, self->second_viewer);
  qd_canvas_set_delegate (self->histogram, &histogram, self->model);
  qd_model_view_watch (self, "op", G_CALLBACK (show_chain));
  qd_model_view_watch (self, "scene", G_CALLBACK (show_statistics));
  qd_model_view_watch (self, "black", G_CALLBACK (redraw_histogram));
  qd_model_view_watch (self, "white", G_CALLBACK (redraw_histogram));
}
