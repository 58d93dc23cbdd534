#include "qd-image-widgets.h"

#define QD_TYPE_IMAGE_PANE (qd_image_pane_get_type ())
G_DECLARE_FINAL_TYPE (QdImagePane, qd_image_pane, QD, IMAGE_PANE, QdPane)

struct _QdImagePane
{
  QdPane parent_instance;

  QdCanvas *histogram;
  QdControl *divider, *black, *white;
  QdControl *plane, *band, *sample, *palette, *pages_only;
  GtkLabel *psnr;
  GtkWidget *psnr_row;
};

G_DEFINE_FINAL_TYPE (QdImagePane, qd_image_pane, QD_TYPE_PANE)

static gpointer
present (gpointer result, gconstpointer params, GError **error)
{
  const int band = ((const QdImageParams *) params)->band;

  return qd_image_statistics_new (
      result,
      band >= 1 ? MIN (band, ((QdImageResult *) result)->input->clean->channels) - 1
                : QD_PARAM_UNSET,
      error);
}

static void
draw_histogram (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer pane)
{
  QdModel *model = qd_pane_get_model (pane);

  if (qd_model_get_scene (model) != NULL)
    qd_image_statistics_draw_histogram (cr, area, theme, qd_model_get_scene (model)->presentation,
                                        qd_image_model_get_stretch (model));
}

static void
params_changed (QdPane *pane)
{
  QdImagePane *self = QD_IMAGE_PANE (pane);
  const QdImageParams *params = qd_model_get_params (qd_pane_get_model (pane));

  gtk_widget_set_visible (GTK_WIDGET (self->divider), params->view == QD_IMAGE_VIEW_DIVIDER);
  qd_canvas_redraw (self->histogram);
}

static void
append_line (GString *text, char *line)
{
  if (line != NULL && *line != '\0')
    g_string_append (g_string_append (text, text->len > 0 ? "\n" : ""), line);
  g_free (line);
}

static char *
describe (QdPane *pane, const QdScene *scene)
{
  const QdImageResult *result = scene->result;
  const QdImageStatistics *statistics = scene->presentation;
  const QdPixels *plane = result->input->clean;
  GString *text = g_string_new (NULL);

  append_line (text, qd_pixels_describe (plane));
  append_line (text, qd_stack_describe_plane (qd_image_file_get_stack (result->input->file),
                                              result->input->index));
  if (qd_pixels_has_extra_bands (plane))
    append_line (text,
                 statistics->band == QD_PARAM_UNSET && qd_pixels_count_shown (plane) == 3
                     ? g_strdup (_ ("Bands 1 to 3 are shown"))
                     : g_strdup_printf (_ ("Band %d is shown"), MAX (statistics->band, 0) + 1));
  if (qd_image_file_get_stack (result->input->file)->n_planes > 1
      || qd_pixels_has_extra_bands (plane))
    append_line (text, g_strdup (_ ("Export saves them all, filtered")));
  append_line (text, g_strdup_printf (_ ("The filters change about %.0f%% of the samples"),
                                      100 * statistics->changed));
  append_line (text, qd_clipping_describe (&statistics->clipping));
  if (plane->has_gaps)
    append_line (text, g_strdup (_ ("Missing pixels are left out")));
  return g_string_free (text, FALSE);
}

/* A plain picture has none of these controls. */
static void
show_file_controls (QdImagePane *self, const QdImageResult *result)
{
  const QdPixels *plane = result->input->clean;
  const QdImageReadOptions options =
      ((const QdImageParams *) qd_model_get_params (qd_pane_get_model (QD_PANE (self))))->read;
  const gboolean has_planes = qd_image_file_get_stack (result->input->file)->n_planes > 1,
                 has_bands = qd_pixels_has_extra_bands (plane);
  const gboolean has_values = plane->metadata->palette != NULL;
  const gboolean has_palette =
      has_values || plane->metadata->png_palette != NULL || options.palette != QD_PARAM_UNSET;

  qd_control_set_range (self->plane, 1, qd_image_file_get_stack (result->input->file)->n_planes);
  qd_control_set_automatic_number (
      self->plane, qd_stack_get_default_plane (qd_image_file_get_stack (result->input->file)) + 1);
  qd_control_set_range (self->band, 1, plane->channels);
  qd_control_set_automatic_number (self->band, 1);
  qd_control_set_automatic (self->sample, qd_data_types[plane->type].name);
  if (options.palette == QD_PARAM_UNSET)
    qd_control_set_automatic (self->palette, has_values ? "values" : "colours");

  gtk_widget_set_visible (GTK_WIDGET (self->plane), has_planes);
  gtk_widget_set_visible (GTK_WIDGET (self->band), has_bands);
  gtk_widget_set_visible (GTK_WIDGET (self->palette), has_palette);
  gtk_widget_set_visible (GTK_WIDGET (self->pages_only), options.pages_only);
}

static void
scene_changed (QdPane *pane, QdScene *scene, gboolean is_new_file)
{
  QdImagePane *self = QD_IMAGE_PANE (pane);
  const QdImageStatistics *statistics = scene->presentation;
  g_autofree char *psnr =
      g_strdup_printf (_ ("%.1f → %.1f dB"), statistics->psnr_before, statistics->psnr_after);

  show_file_controls (self, scene->result);
  qd_control_set_range (self->black, statistics->span.low, statistics->span.high);
  qd_control_set_range (self->white, statistics->span.low, statistics->span.high);
  qd_control_set_automatic_number (self->black, statistics->stretch.low);
  qd_control_set_automatic_number (self->white, statistics->stretch.high);
  gtk_label_set_text (self->psnr, psnr);
  gtk_widget_set_visible (self->psnr_row, !isnan (statistics->psnr_before));
  qd_canvas_redraw (self->histogram);
}

static void
add_noise_group (QdImagePane *self)
{
  GtkListBox *group = qd_pane_add_group (QD_PANE (self), _ ("Impulse Noise"), FALSE);

  qd_control_set_range (qd_pane_add_control (QD_PANE (self), group, "noise"), 0, 80);
  self->psnr = g_object_new (GTK_TYPE_LABEL, "name", "psnr", "margin-end", 6, "css-classes",
                             (const char *[]){ "numeric", NULL }, NULL);
  self->psnr_row = qd_row_new (_ ("PSNR"), GTK_WIDGET (self->psnr));
  g_object_set (
      self->psnr_row, "visible", FALSE, "tooltip-text",
      _ ("Peak signal-to-noise ratio against the file’s image, before and after filtering"), NULL);
  gtk_list_box_append (group, self->psnr_row);
}

static void
qd_image_pane_constructed (GObject *object)
{
  static const QdCanvasDelegate histogram = { draw_histogram };
  QdImagePane *self = QD_IMAGE_PANE (object);
  QdPane *pane = QD_PANE (object);
  GtkListBox *group;

  G_OBJECT_CLASS (qd_image_pane_parent_class)->constructed (object);

  qd_pane_set_content (pane, qd_magnifier_new (qd_image_viewer_new (qd_pane_get_model (pane))));
  qd_filter_rows_attach (qd_pane_add_group (pane, _ ("Filters"), FALSE), qd_pane_get_model (pane));

  group = qd_pane_add_group (pane, _ ("View"), FALSE);
  self->plane = qd_pane_add_control (pane, group, "plane");
  self->band = qd_pane_add_control (pane, group, "band");
  qd_pane_add_control (pane, group, "view");
  self->divider = qd_pane_add_control (pane, group, "divider");
  add_noise_group (self);

  self->histogram = qd_canvas_new (_ ("Histogram before and after filtering"), &histogram, self);
  g_object_set (self->histogram, "height-request", 140, "focusable", FALSE, NULL);
  qd_pane_add_card (pane, _ ("Histogram"), GTK_WIDGET (self->histogram));

  group = qd_pane_add_group (pane, _ ("Stretch and Export"), TRUE);
  self->black = qd_pane_add_control (pane, group, "black");
  self->white = qd_pane_add_control (pane, group, "white");
  qd_pane_add_control (pane, group, "reduce-depth");
  self->sample = qd_pane_add_control (pane, group, "sample");
  self->palette = qd_pane_add_control (pane, group, "palette");
  self->pages_only = qd_pane_add_control (pane, group, "pages-only");
  for (QdControl **control =
           (QdControl *[]){ self->plane, self->band, self->palette, self->pages_only, NULL };
       *control != NULL; control++)
    gtk_widget_set_visible (GTK_WIDGET (*control), FALSE);

  qd_model_set_param (qd_pane_get_model (pane), "op", "median:3", NULL);
}

static void
qd_image_pane_class_init (QdImagePaneClass *klass)
{
  static const QdPresenter presenter = { present, (GDestroyNotify) qd_image_statistics_free };
  QdPaneClass *pane_class = QD_PANE_CLASS (klass);

  G_OBJECT_CLASS (klass)->constructed = qd_image_pane_constructed;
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
