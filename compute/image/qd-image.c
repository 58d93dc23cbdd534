#include "qd-image.h"

#include "qd-image-formats.h"

static const QdParamSpec specs[] = {
  { "op", N_ ("Filters"), N_ ("A filter to apply; repeat it to make a chain"), QD_PARAM_LIST,
    offsetof (QdImageParams, ops), NULL, "median:3|sharpen|edge" },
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
  if (paths[1] != NULL)
    qd_job_warn (job, _ ("One image is open at a time, so only the first was read."));
  return qd_pixels_read (paths[0], job, error);
}

static void
result_clear (gpointer data)
{
  QdImageResult *result = data;

  qd_pixels_unref (result->before);
  qd_pixels_unref (result->after);
}

static void
result_unref (gpointer result)
{
  g_atomic_rc_box_release_full (result, result_clear);
}

static gpointer
run (gpointer source, gconstpointer params, QdJob *job, GError **error)
{
  QdImageResult result;

  if (!qd_filter_chain_parse (&result.chain,
                              (const char *const *) ((const QdImageParams *) params)->ops, error))
    return NULL;

  result.after = qd_filter_chain_apply (&result.chain, source, job, error);
  if (result.after == NULL)
    return NULL;
  result.before = qd_pixels_ref (source);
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
write_result (gpointer result, gconstpointer params, const char *path, QdJob *job, GError **error)
{
  return qd_pixels_write (((QdImageResult *) result)->after, NULL, path, error);
}

const QdWorkload qd_image_workload = {
  .name = "image",
  .title = N_ ("Image"),
  .params = &params_table,
  .program = &qd_image_program,
  .output_formats = QD_IMAGE_EXTENSIONS,
  .sniff = sniff,
  .load = load,
  .source_unref = (GDestroyNotify) qd_pixels_unref,
  .run = run,
  .result_unref = result_unref,
  .agree = agree,
  .write = write_result,
  .write_example = qd_image_write_example,
  .check = qd_image_check,
  .bench = qd_image_bench,
};
