#include "qd-bench.h"
#include "qd-image.h"
#include "qd-random.h"

static QdPixels *
new_noise (int side, QdJob *job, GError **error)
{
  QdPixels *pixels = qd_pixels_new (side, side, 1, QD_SAMPLE_U8, job, error);
  g_autoptr (GRand) rand = g_rand_new_with_seed (side);

  for (gsize i = 0; pixels != NULL && i < qd_pixels_get_bytes (pixels); i++)
    pixels->data[i] = g_rand_int (rand);
  return pixels;
}

gboolean
qd_image_bench (QdBench *bench, GError **error)
{
  g_autoptr (QdPixels) pixels = new_noise (1024, qd_bench_get_job (bench), error);
  const QdImageParams params = { (char *[]){ "median:3", NULL } };

  return pixels != NULL
         && qd_bench_measure (bench, "median:3 1024",
                              &(QdBenchCase){ &qd_image_workload, pixels, &params, QD_RUNGS_USUAL,
                                              qd_pixels_get_bytes (pixels) },
                              error);
}
