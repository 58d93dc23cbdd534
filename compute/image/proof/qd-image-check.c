#include "qd-checker.h"
#include "qd-filter-apply.h"
#include "qd-gaps.h"
#include "qd-image-proof.h"

typedef struct
{
  int width, height, channels;
  QdDataType type;
  gboolean has_nan;
  gboolean has_gaps; /* the filters are told of them, and of a no-data value */
  const QdFilterChain *chain;
} Case;

/* Half the samples are extremes, which bring ties, saturation and, as floats, NaN and infinity. */
static void
fill (QdPixels *pixels, gboolean has_nan)
{
  static const double float_extremes[] = { NAN, INFINITY, -INFINITY, 0.0, -0.0, G_MAXFLOAT,
                                           1,   1,        2,         2,   -3,   -3 };
  g_autoptr (GRand) rand = g_rand_new_with_seed (pixels->width);
  const double full = qd_data_type_get_full (pixels->type);

  for (gsize i = 0; i < (gsize) pixels->width * pixels->height * pixels->channels; i++)
    if (pixels->type == QD_DATA_F32)
      qd_pixels_set_sample (
          pixels, i,
          g_rand_int_range (rand, 0, 8) == 0
              ? float_extremes[g_rand_int_range (rand, !has_nan, G_N_ELEMENTS (float_extremes))]
              : g_rand_double_range (rand, -1e3, 1e3));
    else
      qd_pixels_set_sample (pixels, i, g_rand_double_range (rand, -0.5 * full, 1.5 * full));
}

static GBytes *
run (gconstpointer data, QdJob *job, GError **error)
{
  const Case *test = data;
  g_autoptr (QdPixels) source =
      qd_pixels_new (test->width, test->height, test->channels, test->type, job, error);
  g_autoptr (QdPixels) target = NULL;

  if (source == NULL)
    return NULL;

  fill (source, test->has_nan);
  if (test->has_gaps)
    {
      qd_image_metadata_set_no_data (source->metadata, 0);
      /* The right side has none, so that the kernels' own results stay there. */
      for (gsize i = 0; i < qd_pixels_count (source) * source->channels; i++)
        if (i / source->channels % source->width > (gsize) source->width / 3
            && !(fabs (qd_pixels_get_sample (source, i)) > 0))
          qd_pixels_set_sample (source, i, 1);
      qd_pixels_find_gaps (source, job);
    }
  target = qd_filter_chain_apply (test->chain, source, job, error);
  return target != NULL ? g_bytes_new (target->data, qd_pixels_get_bytes (target)) : NULL;
}

static void
compare (QdChecker *checker, const char *ops, Case test)
{
  g_auto (GStrv) names = g_strsplit (ops, " ", -1);
  QdFilterChain chain;
  int radius;

  qd_filter_chain_parse (&chain, (const char *const *) names, NULL);
  test.chain = &chain;
  radius = qd_filter_get_radius (&chain.filters[0]);
  qd_checker_compare (
      checker,
      &(QdCheck){ run,
                  .is_large = test.width * test.height > (radius > 3 ? 100 : 500) || radius > 5 },
      &test, "%s, %dx%dx%d %s%s", ops, test.width, test.height, test.channels,
      qd_data_type_names[test.type].name,
      test.has_gaps                              ? " with gaps"
      : test.has_nan && test.type == QD_DATA_F32 ? " with NaN"
                                                 : "");
}

void
qd_image_check (QdChecker *checker)
{
  static const char *const small[] = {
    "median:3", "median:5",     "median:7",
    "median:9", "sharpen",      "edge",
    "sobel",    "gaussian:0.7", "median:5 sharpen gaussian:1 median:3"
  };
  static const char *const large[] = { "median:11", "median:13", "median:15",
                                       "median:17", "median:43", "gaussian:9" };
  static const Case shapes[] = { { 1, 1, 1 },    { 1, 35, 4, .has_nan = TRUE },
                                 { 65, 1, 2 },   { 23, 19, 3, .has_nan = TRUE },
                                 { 611, 35, 1 }, { 129, 65, 4 } };

  for (QdDataType type = 0; type <= QD_DATA_F32; type++)
    {
      for (guint op = 0; op < G_N_ELEMENTS (small); op++)
        for (const Case *shape = shapes; shape < shapes + G_N_ELEMENTS (shapes); shape++)
          compare (checker, small[op],
                   (Case){ shape->width, shape->height, shape->channels, type, shape->has_nan });
      for (guint op = 0; op < G_N_ELEMENTS (large); op++)
        {
          compare (checker, large[op], (Case){ 131, 37, 1, type });
          compare (checker, large[op], (Case){ 5, 133, 2, type, TRUE });
        }
      compare (checker, "median:101", (Case){ 9, 7, 3, type, TRUE });
    }
  compare (checker, "median:17", (Case){ 531, 3, 1 });

  for (QdDataType type = 0; type < QD_N_DATA_TYPES; type++)
    compare (checker, "median:5 gaussian:0.7 sharpen",
             (Case){ 261, 9, 1 + type % 4, type, FALSE, TRUE });

  /* Tall enough for more device bands than there are streams. */
  compare (checker, "median:3 sharpen gaussian:0.3", (Case){ 1021, 601, 3, QD_DATA_F32 });
}
