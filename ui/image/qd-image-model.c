#include "qd-image-model.h"

#include "qd-gaps.h"
#include "qd-hints.h"

#define FIELD(name) offsetof (QdImageSettings, name)

struct _QdImageModel
{
  QdModel parent_instance;
};

G_DEFINE_FINAL_TYPE (QdImageModel, qd_image_model, QD_TYPE_MODEL)

static const QdParamChoice views[] = {
  [QD_IMAGE_VIEW_DIVIDER] = { "divider", N_ ("Divider") },
  [QD_IMAGE_VIEW_SIDE_BY_SIDE] = { "side-by-side", N_ ("Side by side") },
  [QD_IMAGE_VIEW_DIFFERENCE] = { "difference", N_ ("Difference") },
  { NULL },
};

static const QdParamSpec view_rows[] = {
  { "plane", N_ ("Plane"), NULL, QD_PARAM_INT, FIELD (image.plane), NULL, NULL, 1, G_MAXINT,
    .flags = QD_PARAM_SLIDER | QD_PARAM_PER_FILE },
  { "band", N_ ("Band"), NULL, QD_PARAM_INT, FIELD (band), NULL, NULL, 1, G_MAXUINT16,
    .flags = QD_PARAM_SLIDER | QD_PARAM_PRESENTS | QD_PARAM_PER_FILE },
  { "view", N_ ("Compare by"), NULL, QD_PARAM_CHOICE, FIELD (view), "divider", .choices = views,
    .flags = QD_PARAM_REDRAWS },
  { "divider", N_ ("Divider, %"), NULL, QD_PARAM_DOUBLE, FIELD (divider), "50", NULL, 0, 100,
    .flags = QD_PARAM_SLIDER | QD_PARAM_REDRAWS },
  { "visible", .type = QD_PARAM_EXTENT, FIELD (visible), .flags = QD_PARAM_REDRAWS },
};

QdFilterChain
qd_image_model_get_chain (QdModel *model)
{
  const QdImageParams *params = qd_model_get_params (model);
  QdFilterChain chain;

  qd_filter_chain_parse (&chain, (const char *const *) params->filter.ops, NULL);
  return chain;
}

void
qd_image_model_set_chain (QdModel *model, const QdFilterChain *chain)
{
  g_auto (GStrv) ops = qd_filter_chain_format (chain);

  g_object_set (model, "op", ops, NULL);
}

const QdImageStatistics *
qd_image_model_get_statistics (QdModel *model)
{
  return qd_model_get_scene (model)->analysis;
}

QdStretch
qd_image_model_get_stretch (QdModel *model)
{
  const QdImageParams *params = qd_model_get_params (model);
  const QdImageStatistics *statistics = qd_image_model_get_statistics (model);

  return qd_stretch_override (statistics->stretch, params->depth.black, params->depth.white);
}

/* Of many bands, the ones that are shown. A gap is a dash. */
static char *
format_pixel (const QdPixels *pixels, int band, gsize pixel)
{
  const int first = MAX (band, 0), count = band != QD_PARAM_UNSET ? 1
                                           : pixels->channels > 4 ? pixels->colors
                                                                  : pixels->channels;
  GString *text = g_string_new (NULL);

  for (int channel = first; channel < first + count; channel++)
    {
      const QdExact sample =
          qd_sample_get_exact (qd_pixels_locate (pixels, pixel, channel), pixels->type, 0);

      g_string_append (text, channel > first ? " " : "");
      if (channel != pixels->alpha && isnan (qd_pixels_get_value (pixels, pixel, channel)))
        g_string_append (text, "–");
      else if (qd_data_types[pixels->type].is_float)
        g_string_append (text, qd_label_number (sample, pixels->type == QD_DATA_F32 ? 6 : 15).text);
      else
        g_string_append_printf (text, "%.0Lf", sample);
    }
  return g_string_free (text, FALSE);
}

char *
qd_image_model_describe_pixel (QdModel *model, int column, int row)
{
  const QdImagePicture *picture = qd_model_get_shown (model)->presentation;
  const int band = qd_image_model_get_statistics (model)->band;
  const QdPixels *plane = picture->before;
  const int x = CLAMP (column, 0, plane->width - 1), y = CLAMP (row, 0, plane->height - 1);
  const gsize pixel = (gsize) y * plane->width + x;
  g_autofree char *before = NULL, *after = NULL;

  if (qd_scene_is_draft (qd_model_get_shown (model)))
    return NULL;

  before = format_pixel (plane, band, pixel);
  after = format_pixel (picture->after, band, pixel);
  return g_strdup_printf (_ ("x %d, y %d   ·   %s → %s"), x, y, before, after);
}

static void
append_line (GString *text, char *line)
{
  if (line != NULL && *line != '\0')
    g_string_append (g_string_append (text, text->len > 0 ? "\n" : ""), line);
  g_free (line);
}

static char *
describe (const QdScene *scene)
{
  const QdImageResult *result = scene->result;
  const QdImageStatistics *statistics = scene->analysis;
  const QdPixels *plane = result->input->clean;
  const QdStack *stack = &qd_image_reader_get_file (scene->source)->stack;
  GString *text = g_string_new (NULL);

  append_line (text, qd_pixels_describe (plane));
  append_line (text, qd_stack_describe_plane (stack, result->input->index));
  if (qd_pixels_has_extra_bands (plane))
    append_line (text,
                 statistics->band == QD_PARAM_UNSET && qd_pixels_count_shown (plane) == 3
                     ? g_strdup (_ ("Bands 1 to 3 are shown"))
                     : g_strdup_printf (_ ("Band %d is shown"), MAX (statistics->band, 0) + 1));
  if (stack->n_planes > 1 || qd_pixels_has_extra_bands (plane))
    append_line (text, g_strdup (_ ("Export saves them all, filtered")));
  append_line (text, g_strdup_printf (_ ("The filters change about %.0f%% of the samples"),
                                      100 * statistics->changed));
  append_line (text, qd_clipping_describe (&statistics->clipping));
  if (plane->has_gaps)
    append_line (text, g_strdup (_ ("Missing pixels are left out")));
  return g_string_free (text, FALSE);
}

static void
on_scene (QdModel *model)
{
  const QdScene *scene = qd_model_get_scene (model);
  const QdImageStatistics *statistics = scene->analysis;
  const QdImageReadOptions *read = &((const QdImageParams *) scene->params)->read;
  const QdStack *stack = &qd_image_reader_get_file (scene->source)->stack;
  const QdPixels *plane = ((const QdImageResult *) scene->result)->input->clean;
  const gboolean has_values = plane->metadata->palette != NULL;

  qd_model_set_range (model, "plane", 1, stack->n_planes);
  qd_model_set_range (model, "band", 1, plane->channels);
  qd_model_set_range (model, "black", statistics->span.low, statistics->span.high);
  qd_model_set_range (model, "white", statistics->span.low, statistics->span.high);
  qd_model_set_automatic (model, "plane", qd_stack_get_default_plane (stack) + 1, "band", 1,
                          "sample", plane->type, "black", statistics->stretch.low, "white",
                          statistics->stretch.high, NULL);
  if (read->palette == QD_PARAM_UNSET)
    qd_model_set_automatic (model, "palette", has_values ? QD_PALETTE_VALUES : QD_PALETTE_COLORS,
                            NULL);

  /* A plain picture has none of these. */
  qd_model_set_applies (model, "plane", stack->n_planes > 1);
  qd_model_set_applies (model, "band", qd_pixels_has_extra_bands (plane));
  qd_model_set_applies (model, "pages-only", read->pages_only);
  qd_model_set_applies (model, "palette",
                        has_values || plane->metadata->png_palette != NULL
                            || read->palette != QD_PARAM_UNSET);
}

static void
on_view (QdModel *model)
{
  const QdImageSettings *settings = qd_model_get_params (model);

  qd_model_set_applies (model, "divider", settings->view == QD_IMAGE_VIEW_DIVIDER);
}

static void
qd_image_model_class_init (QdImageModelClass *klass)
{
  static const QdParamTable view = QD_PARAM_TABLE (QdImageSettings, view_rows);
  QdModelClass *model_class = QD_MODEL_CLASS (klass);

  qd_model_class_set_workload (model_class, &qd_image_workload, &view);
  qd_image_stages_install (model_class);
  model_class->camera_settings = "visible";
  model_class->describe = describe;
}

static void
qd_image_model_init (QdImageModel *self)
{
  static const char *const of_some_files[] = { "plane", "band", "palette", "pages-only" };

  for (guint i = 0; i < G_N_ELEMENTS (of_some_files); i++)
    qd_model_set_applies (QD_MODEL (self), of_some_files[i], FALSE);
  qd_model_set_range (QD_MODEL (self), "noise", 0, 80);
  qd_image_model_set_chain (QD_MODEL (self), &(QdFilterChain){ { { QD_FILTER_MEDIAN, 3 } }, 1 });
  g_signal_connect (self, "notify::scene", G_CALLBACK (on_scene), NULL);
  g_signal_connect (self, "notify::view", G_CALLBACK (on_view), NULL);
}
