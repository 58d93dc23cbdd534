#include "qd-image.h"

#include "qd-image-export.h"
#include "qd-image-formats.h"
#include "qd-question.h"

/* So that no plane has the noise of another under a nearby seed. */
#define PLANE_SEED_STEP 0x9E3779B9u

#define FIELD(name) offsetof (QdImageParams, name)

static const QdParamChoice views[] = {
  [QD_IMAGE_VIEW_DIVIDER] = { "divider", N_ ("Divider") },
  [QD_IMAGE_VIEW_SIDE_BY_SIDE] = { "side-by-side", N_ ("Side by side") },
  [QD_IMAGE_VIEW_DIFFERENCE] = { "difference", N_ ("Difference") },
  { NULL },
};

static const QdParamChoice samples[] = {
  [QD_DATA_U8] = { "u8", N_ ("8-bit") },
  [QD_DATA_U16] = { "u16", N_ ("16-bit") },
  [QD_DATA_F32] = { "f32", N_ ("32-bit float") },
  [QD_DATA_I8] = { "i8", N_ ("8-bit signed") },
  [QD_DATA_I16] = { "i16", N_ ("16-bit signed") },
  [QD_DATA_U32] = { "u32", N_ ("32-bit") },
  [QD_DATA_I32] = { "i32", N_ ("32-bit signed") },
  [QD_DATA_U64] = { "u64", N_ ("64-bit") },
  [QD_DATA_I64] = { "i64", N_ ("64-bit signed") },
  [QD_DATA_F64] = { "f64", N_ ("64-bit float") },
  { NULL },
};

static const QdParamChoice palettes[] = {
  [QD_PALETTE_VALUES] = { "values", N_ ("Its values") },
  [QD_PALETTE_COLORS] = { "colours", N_ ("Its colours") },
  { NULL },
};

static const QdParamSpec specs[] = {
  { "op", N_ ("Filters"), N_ ("A filter to apply; repeat it to make a chain"), QD_PARAM_LIST,
    FIELD (ops), NULL, "median:K|sharpen|edge|gaussian:SIGMA|sobel" },
  { "sample", N_ ("Sample type"),
    N_ ("The result’s type, in place of the file’s; a wider one keeps what would be clipped"),
    QD_PARAM_CHOICE, FIELD (sample), .choices = samples, .flags = QD_PARAM_PER_FILE },
  { "palette", N_ ("Colour table"),
    N_ ("Whether to filter the stored values of an image with a colour table, or their colours"),
    QD_PARAM_CHOICE, FIELD (reading.palette), .choices = palettes,
    .flags = QD_PARAM_RELOADS | QD_PARAM_PER_FILE },
  { "pages-only", N_ ("Pages as they are"),
    N_ ("Take the pages that a TIFF has, although it says that there are more"), QD_PARAM_FLAG,
    FIELD (reading.pages_only), .flags = QD_PARAM_RELOADS | QD_PARAM_PER_FILE },
  { "plane", N_ ("Plane"), NULL, QD_PARAM_INT, FIELD (plane), NULL, NULL, 1, G_MAXINT,
    .flags = QD_PARAM_SLIDER | QD_PARAM_PER_FILE },
  { "band", N_ ("Band"), NULL, QD_PARAM_INT, FIELD (band), NULL, NULL, 1, G_MAXUINT16,
    .flags = QD_PARAM_SLIDER | QD_PARAM_PRESENTS | QD_PARAM_PER_FILE },
  { "noise", N_ ("Added noise, %"),
    N_ ("First set this percentage of the pixels to black or white, and report the PSNR"),
    QD_PARAM_DOUBLE, FIELD (noise_percent), "0", "PERCENT", 0, 100,
    .flags = QD_PARAM_SLIDER | QD_PARAM_PER_FILE },
  { "seed", N_ ("Seed"), N_ ("Which pixels the noise hits"), QD_PARAM_INT, FIELD (seed), "1", "N",
    0, G_MAXINT },
  { "no-overlap", N_ ("Copy, then compute"),
    N_ ("Keep a device’s copies and kernels apart, to time each alone"), QD_PARAM_FLAG,
    FIELD (no_overlap) },
  { "reduce-depth", N_ ("Reduce depth"),
    N_ ("Stretch from black to white, to the greatest depth that the format holds, or to 8 bits if it holds the image’s own"),
    QD_PARAM_FLAG, FIELD (reduce_depth), .flags = QD_PARAM_REDRAWS | QD_PARAM_PER_FILE },
  { "black", N_ ("Black"), N_ ("The value that is shown or reduced as black"), QD_PARAM_DOUBLE,
    FIELD (black), NULL, "V", -INFINITY, INFINITY,
    .flags = QD_PARAM_SLIDER | QD_PARAM_REDRAWS | QD_PARAM_PER_FILE },
  { "white", N_ ("White"), N_ ("The value that is shown or reduced as white"), QD_PARAM_DOUBLE,
    FIELD (white), NULL, "V", -INFINITY, INFINITY,
    .flags = QD_PARAM_SLIDER | QD_PARAM_REDRAWS | QD_PARAM_PER_FILE },
  { "view", N_ ("Compare by"), NULL, QD_PARAM_CHOICE, FIELD (view), "divider", .choices = views,
    .flags = QD_PARAM_REDRAWS },
  { "divider", N_ ("Divider, %"), NULL, QD_PARAM_DOUBLE, FIELD (divider), "50", NULL, 0, 100,
    .flags = QD_PARAM_SLIDER | QD_PARAM_REDRAWS },
};

static const QdParamTable params_table = QD_PARAM_TABLE (QdImageParams, specs);

static QdMatch
sniff (const guint8 *head, gsize size)
{
  return qd_image_format_sniff (head, size) != NULL ? QD_MATCH_CERTAIN : QD_MATCH_NONE;
}

static gpointer
load (const char *const *paths, gconstpointer params, QdJob *job, GError **error)
{
  QdFilterChain chain;

  /* A mistyped filter should not wait for a large file. */
  if (!qd_filter_chain_parse (&chain, (const char *const *) ((const QdImageParams *) params)->ops,
                              error))
    return NULL;
  if (paths[1] != NULL)
    qd_job_warn (job, _ ("One image is open at a time, so only the first was read."));
  return qd_stack_open (paths[0], ((const QdImageParams *) params)->reading, job, error);
}

static void
result_clear (gpointer data)
{
  QdImageResult *result = data;

  qd_stack_unref (result->stack);
  g_clear_pointer (&result->clean, qd_pixels_unref);
  g_clear_pointer (&result->before, qd_pixels_unref);
  g_clear_pointer (&result->after, qd_pixels_unref);
}

void
qd_image_result_unref (QdImageResult *result)
{
  g_atomic_rc_box_release_full (result, result_clear);
}

QdImageResult *
qd_image_result_copy (const QdImageResult *result)
{
  qd_stack_ref (result->stack);
  qd_pixels_ref (result->clean);
  qd_pixels_ref (result->before);
  if (result->after != NULL)
    qd_pixels_ref (result->after);
  return g_atomic_rc_box_dup (sizeof *result, (QdImageResult *) result);
}

/* Whether the values under a colour table are measurements: a microscope's are, and so are those
 * whose colours only ever brighten, or only ever darken. */
static gboolean
is_scale (const QdStack *stack, const GArray *palette)
{
  gboolean rises = FALSE, falls = FALSE;

  for (guint i = 1; i < palette->len; i++)
    for (int channel = 0; channel < 3; channel++)
      {
        const int step = g_array_index (palette, QdPaletteEntry, i).rgba[channel]
                         - g_array_index (palette, QdPaletteEntry, i - 1).rgba[channel];

        rises |= step > 0;
        falls |= step < 0;
      }
  return stack->holds_intensities || !(rises && falls);
}

/* A median gives one of its window's values, but a sum of class codes is another class. */
static gboolean
check_palette (const QdImageResult *input, GError **error)
{
  const GArray *palette = input->clean->metadata->palette;

  if (palette == NULL || input->stack->options.palette != QD_PARAM_UNSET
      || is_scale (input->stack, palette))
    return TRUE;

  for (const QdFilter *filter = input->chain.filters;
       filter < input->chain.filters + input->chain.length; filter++)
    if (filter->kind != QD_FILTER_MEDIAN)
      {
        g_set_error (
            error, QD_QUESTION, 0,
            _ ("This image has a colour table, so its values may be class codes, and “%s” would add them up. Which is to be filtered?"),
            qd_filter_kind_get_label (filter->kind));
        qd_offer (error, _ ("The colours, as a picture"), "palette", "colours", NULL);
        qd_offer (error, _ ("The values, which are measurements"), "palette", "values", NULL);
        return FALSE;
      }
  return TRUE;
}

/* A result that lacks only the filtering. Reading and adding the noise are not timed. */
static gpointer
fetch (gpointer source, gconstpointer data, QdJob *job, GError **error)
{
  const QdImageParams *params = data;
  QdImageResult *input = g_atomic_rc_box_new0 (QdImageResult);

  input->stack = qd_stack_ref (source);
  input->plane = params->plane >= 1 ? MIN ((guint) params->plane, input->stack->n_planes) - 1
                                    : qd_stack_get_usual_plane (input->stack);
  if (qd_filter_chain_parse (&input->chain, (const char *const *) params->ops, error)
      && (input->clean = qd_stack_read (input->stack, input->plane, job, error)) != NULL
      && check_palette (input, error))
    input->before =
        params->noise_percent > 0
            ? qd_pixels_add_noise (input->clean, params->noise_percent,
                                   params->seed + input->plane * PLANE_SEED_STEP, job, error)
            : qd_pixels_ref (input->clean);

  if (input->before == NULL)
    g_clear_pointer (&input, qd_image_result_unref);
  return input;
}

static gpointer
run (gpointer input, gconstpointer data, QdJob *job, GError **error)
{
  const QdImageParams *params = data;
  QdImageResult *result = qd_image_result_copy (input);

  result->after = qd_filter_chain_apply (&result->chain, result->before, params->sample,
                                         !params->no_overlap, job, error);
  if (result->after == NULL)
    g_clear_pointer (&result, qd_image_result_unref);
  return result;
}

static gboolean
agree (gconstpointer result, gconstpointer other)
{
  const QdPixels *a = ((const QdImageResult *) result)->after,
                 *b = ((const QdImageResult *) other)->after;

  return memcmp (a->data, b->data, qd_pixels_get_bytes (a)) == 0;
}

static gboolean
write_result (gpointer result, gconstpointer params, const char *path, QdJob *job, GError **error)
{
  return qd_image_export (result, params, path, job, error);
}

static const char *
choose_format (gconstpointer data)
{
  const QdImageResult *result = data;

  return qd_stack_needs_tiff (result->stack, result->after) ? ".tif" : ".png";
}

const QdWorkload qd_image_workload = {
  .name = "image",
  .command = "filter",
  .title = N_ ("Image"),
  .params = &params_table,
  .program = &qd_image_program,
  .output_formats = QD_IMAGE_EXTENSIONS,
  .choose_format = choose_format,
  .sniff = sniff,
  .load = load,
  .source_unref = (GDestroyNotify) qd_stack_unref,
  .fetch = fetch,
  .fetched_unref = (GDestroyNotify) qd_image_result_unref,
  .run = run,
  .result_unref = (GDestroyNotify) qd_image_result_unref,
  .agree = agree,
  .write = write_result,
};
