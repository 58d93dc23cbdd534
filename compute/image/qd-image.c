#include "qd-image.h"

#include "qd-filter-kernels.h"
#include "qd-image-formats.h"

#define FIELD(name) offsetof (QdImageParams, name)

static const QdParamChoice palettes[] = {
  [QD_PALETTE_VALUES] = { "values", N_ ("Its values") },
  [QD_PALETTE_COLORS] = { "colours", N_ ("Its colours") },
  { NULL },
};

static const QdParamSpec specs[] = {
  { "op", N_ ("Filters"), N_ ("A filter to apply; repeat it to make a chain"), QD_PARAM_LIST,
    FIELD (filter.ops), NULL, "median:K|sharpen|edge|gaussian:SIGMA|sobel" },
  { "sample", N_ ("Sample type"),
    N_ ("The result’s type, in place of the file’s; a wider one keeps what would be clipped"),
    QD_PARAM_CHOICE, FIELD (filter.sample), .choices = qd_data_type_names,
    .flags = QD_PARAM_PER_FILE },
  { "palette", N_ ("Colour table"),
    N_ ("Whether to filter the stored values of an image with a colour table, or their colours"),
    QD_PARAM_CHOICE, FIELD (read.palette), .choices = palettes,
    .flags = QD_PARAM_RELOADS | QD_PARAM_PER_FILE },
  { "pages-only", N_ ("Pages as they are"),
    N_ ("Take the pages that a TIFF has, although it says that there are more"), QD_PARAM_FLAG,
    FIELD (read.pages_only), .flags = QD_PARAM_RELOADS | QD_PARAM_PER_FILE },
  { "noise", N_ ("Added noise, %"),
    N_ ("First set this percentage of the pixels to black or white, and report the PSNR"),
    QD_PARAM_DOUBLE, FIELD (noise.percent), "0", "PERCENT", 0, 100,
    .flags = QD_PARAM_SLIDER | QD_PARAM_PER_FILE },
  { "seed", N_ ("Seed"), N_ ("Which pixels the noise hits"), QD_PARAM_INT, FIELD (noise.seed), "1",
    "N", 0, G_MAXINT },
  { "no-overlap", N_ ("Copy, then compute"),
    N_ ("Keep a device’s copies and kernels apart, to time each alone"), QD_PARAM_FLAG,
    FIELD (filter.no_overlap) },
  { "reduce-depth", N_ ("Reduce depth"),
    N_ ("Stretch from black to white, to the greatest depth that the format holds, or to 8 bits if it holds the image’s own"),
    QD_PARAM_FLAG, FIELD (depth.reduce_depth), .flags = QD_PARAM_REDRAWS | QD_PARAM_PER_FILE },
  { "black", N_ ("Black"), N_ ("The value that is shown or reduced as black"), QD_PARAM_DOUBLE,
    FIELD (depth.black), NULL, "V", -INFINITY, INFINITY,
    .flags = QD_PARAM_SLIDER | QD_PARAM_REDRAWS | QD_PARAM_PER_FILE },
  { "white", N_ ("White"), N_ ("The value that is shown or reduced as white"), QD_PARAM_DOUBLE,
    FIELD (depth.white), NULL, "V", -INFINITY, INFINITY,
    .flags = QD_PARAM_SLIDER | QD_PARAM_REDRAWS | QD_PARAM_PER_FILE },
};

static const QdParamTable params_table = QD_PARAM_TABLE (QdImageParams, specs);

static QdMatch
sniff (const guint8 *head, gsize size)
{
  return qd_image_format_sniff (head, size) != NULL ? QD_MATCH_CERTAIN : QD_MATCH_NONE;
}

static gpointer
load (const char *const *paths, gconstpointer data, QdJob *job, GError **error)
{
  const QdImageParams *params = data;
  QdFilterChain chain;

  /* A mistyped filter should not wait for a large file. */
  if (!qd_filter_chain_parse (&chain, (const char *const *) params->filter.ops, error))
    return NULL;
  if (paths[1] != NULL)
    qd_job_warn (job, _ ("One image is open at a time, so only the first was read."));
  return qd_image_reader_open (paths[0], params->read, job, error);
}

static gpointer
fetch (gpointer reader, gconstpointer data, QdJob *job, GError **error)
{
  const QdImageParams *params = data;
  const QdStack *stack = &qd_image_reader_get_file (reader)->stack;
  const guint index = params->plane >= 1 ? MIN ((guint) params->plane, stack->n_planes) - 1
                                         : qd_stack_get_default_plane (stack);

  return qd_image_plane_new (reader, index, params->noise, job, error);
}

gboolean
qd_filter_options_get_chain (const QdFilterOptions *options, QdFilterChain *chain, GError **error)
{
  if (!qd_filter_chain_parse (chain, (const char *const *) options->ops, error))
    return FALSE;
  chain->result_type = options->sample;
  chain->no_overlap = options->no_overlap;
  return TRUE;
}

static gpointer
run (gpointer plane, gconstpointer params, QdJob *job, GError **error)
{
  QdFilterChain chain;

  return qd_filter_options_get_chain (&((const QdImageParams *) params)->filter, &chain, error)
             ? qd_image_result_new (plane, &chain, job, error)
             : NULL;
}

static gboolean
agree (gconstpointer result, gconstpointer other)
{
  const QdPixels *a = ((const QdImageResult *) result)->filtered,
                 *b = ((const QdImageResult *) other)->filtered;

  return memcmp (a->data, b->data, qd_pixels_get_bytes (a)) == 0;
}

static gboolean
write_result (gpointer result, gconstpointer params, const char *path, QdJob *job, GError **error)
{
  return qd_image_export (&(QdImageExport){ result, path, ((const QdImageParams *) params)->depth },
                          job, error);
}

const QdWorkload qd_image_workload = {
  .name = "image",
  .command = "filter",
  .title = N_ ("Image"),
  .params = &params_table,
  .program = &qd_image_program,
  .output_formats = QD_IMAGE_EXTENSIONS,
  .sniff = sniff,
  .load = load,
  .source_unref = (GDestroyNotify) qd_image_reader_unref,
  .fetch = fetch,
  .fetched_unref = (GDestroyNotify) qd_image_plane_unref,
  .run = run,
  .result_unref = (GDestroyNotify) qd_image_result_unref,
  .agree = agree,
  .write = write_result,
};
