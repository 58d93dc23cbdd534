#include "qd-checker.h"
#include "qd-image.h"

typedef struct
{
  int width, height, channels;
  QdSampleType type;
  const QdFilterChain *chain;
} Case;

/* Half the samples are extremes, which bring ties, saturation and, as floats, NaN and infinity. */
static void
fill (QdPixels *pixels)
{
  static const double float_extremes[] = { NAN, INFINITY, -INFINITY, 0.0, -0.0, G_MAXFLOAT,
                                           1,   1,        2,         2,   -3,   -3 };
  g_autoptr (GRand) rand = g_rand_new_with_seed (pixels->width);
  const double full = qd_sample_type_get_full (pixels->type);

  for (gsize i = 0; i < (gsize) pixels->width * pixels->height * pixels->channels; i++)
    if (pixels->type == QD_SAMPLE_F32)
      qd_pixels_set_sample (
          pixels, i,
          g_rand_int_range (rand, 0, 8) == 0
              ? float_extremes[g_rand_int_range (rand, 0, G_N_ELEMENTS (float_extremes))]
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

  fill (source);
  target = qd_filter_chain_apply (test->chain, source, job, error);
  return target != NULL ? g_bytes_new (target->data, qd_pixels_get_bytes (target)) : NULL;
}

void
qd_image_check (QdChecker *checker)
{
  static const QdFilterChain chains[] = {
    { { QD_FILTER_MEDIAN }, 1 },
    { { QD_FILTER_SHARPEN }, 1 },
    { { QD_FILTER_EDGE }, 1 },
    { { QD_FILTER_MEDIAN, QD_FILTER_SHARPEN, QD_FILTER_MEDIAN }, 3 },
  };
  static const Case shapes[] = { { 1, 1, 1 },   { 1, 35, 4 }, { 65, 1, 2 },  { 63, 19, 1 },
                                 { 23, 34, 3 }, { 67, 5, 1 }, { 129, 65, 4 } };

  for (QdSampleType type = 0; type < QD_N_SAMPLE_TYPES; type++)
    for (guint chain = 0; chain < G_N_ELEMENTS (chains); chain++)
      for (guint shape = 0; shape < G_N_ELEMENTS (shapes); shape++)
        {
          const Case test = { shapes[shape].width, shapes[shape].height, shapes[shape].channels,
                              type, &chains[chain] };
          g_autofree char *name = qd_filter_chain_describe (test.chain);

          qd_checker_compare (checker, &(QdCheck){ run, .is_large = test.width > 100 }, &test,
                              "%s, %dx%dx%d %s", name, test.width, test.height, test.channels,
                              qd_sample_type_get_name (type));
        }

  /* Tall enough for more device bands than there are streams. */
  for (int i = 0; i < 2; i++)
    qd_checker_compare (checker, &(QdCheck){ run, .is_large = TRUE },
                        &(Case){ 1021 + i, 601, 3, QD_SAMPLE_F32, &chains[3] },
                        "a chain over many bands, %d wide", 1021 + i);
}
