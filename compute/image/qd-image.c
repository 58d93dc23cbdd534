#include "qd-image.h"

#include "qd-image-display.h"
#include "qd-image-formats.h"
#include "qd-image-noise.h"

#define FIELD(name) offsetof (QdImageParams, name)

static const QdParamChoice views[] = {
  [QD_IMAGE_VIEW_DIVIDER] = { "divider", N_ ("Divider") },
  [QD_IMAGE_VIEW_SIDE_BY_SIDE] = { "side-by-side", N_ ("Side by side") },
  [QD_IMAGE_VIEW_DIFFERENCE] = { "difference", N_ ("Difference") },
  { NULL },
};

static const QdParamSpec specs[] = {
  { "op", N_ ("Filters"), N_ ("A filter to apply; repeat it to make a chain"), QD_PARAM_LIST,
    FIELD (ops), NULL, "median:K|sharpen|edge|gaussian:SIGMA|sobel" },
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
    N_ ("Allow a format that cannot hold the image’s depth: black to white then fill its range"),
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
  return qd_pixels_read (paths[0], job, error);
}

static void
result_clear (gpointer data)
{
  QdImageResult *result = data;

  qd_pixels_unref (result->clean);
  qd_pixels_unref (result->before);
  g_clear_pointer (&result->after, qd_pixels_unref);
}

static void
result_unref (gpointer result)
{
  g_atomic_rc_box_release_full (result, result_clear);
}

/* A result that lacks only the filtering. Adding the noise is not timed. */
static gpointer
fetch (gpointer source, gconstpointer data, QdJob *job, GError **error)
{
  const QdImageParams *params = data;
  QdImageResult input = { 0 };

  if (!qd_filter_chain_parse (&input.chain, (const char *const *) params->ops, error))
    return NULL;

  input.before = params->noise_percent > 0
                     ? qd_pixels_add_noise (source, params->noise_percent, params->seed, job, error)
                     : qd_pixels_ref (source);
  if (input.before == NULL)
    return NULL;
  input.clean = qd_pixels_ref (source);
  return g_atomic_rc_box_dup (sizeof input, &input);
}

static gpointer
run (gpointer input, gconstpointer params, QdJob *job, GError **error)
{
  QdImageResult result = *(QdImageResult *) input;

  result.after = qd_filter_chain_apply (&result.chain, result.before,
                                        !((const QdImageParams *) params)->no_overlap, job, error);
  if (result.after == NULL)
    return NULL;
  qd_pixels_ref (result.clean);
  qd_pixels_ref (result.before);
  return g_atomic_rc_box_dup (sizeof result, &result);
}

static gboolean
agree (gconstpointer result, gconstpointer other)
{
  const QdPixels *a = ((const QdImageResult *) result)->after,
                 *b = ((const QdImageResult *) other)->after;

  return memcmp (a->data, b->data, qd_pixels_get_bytes (a)) == 0;
}

static gboolean
write_result (gpointer data, gconstpointer settings, const char *path, QdJob *job, GError **error)
{
  const QdImageResult *result = data;
  const QdImageParams *params = settings;
  const QdSampleType deepest = qd_image_format_for_path (path)->deepest;
  g_autoptr (QdPixels) reduced = NULL;
  QdStretch stretch;

  if (result->after->type <= deepest || !params->reduce_depth)
    return qd_pixels_write (result->after, path, job, error);

  if (params->white <= params->black)
    return qd_fail (error, QD_ERROR_USAGE, _ ("White must be above black."));

  stretch = qd_stretch_override (qd_stretch_choose (result->clean), params->black, params->white);
  qd_job_warn (job, _ ("The depth was reduced, with %g as black and %g as white."), stretch.low,
               stretch.high);
  reduced = qd_pixels_reduce (result->after, deepest, stretch, job, error);
  return reduced != NULL && qd_pixels_write (reduced, path, job, error);
}

static const char *
choose_format (gconstpointer result)
{
  const QdPixels *pixels = ((const QdImageResult *) result)->after;

  return pixels->type == QD_SAMPLE_F32 || pixels->metadata->geo_fields->len > 0
                 || qd_pixels_has_extra_band (pixels)
             ? ".tif"
             : ".png";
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
  .source_unref = (GDestroyNotify) qd_pixels_unref,
  .fetch = fetch,
  .fetched_unref = result_unref,
  .run = run,
  .result_unref = result_unref,
  .agree = agree,
  .write = write_result,
  .write_example = qd_image_write_example,
  .check = qd_image_check,
  .bench = qd_image_bench,
};
