/* The filters beside their peers' sizes, and the lesson of Dong, Ge and Chen (2010): sharpen and
 * the 3x3 median on small images, with the transfers timed apart. */

#include "qd-bench.h"
#include "qd-filter-kernels.h"
#include "qd-image-proof.h"
#include "qd-image.h"

#define LARGE_SIDE 4096

/* Smooth shading under grain, as in a photograph. */
static QdPixels *
new_picture (int side, QdDataType type, QdJob *job, GError **error)
{
  QdPixels *pixels = qd_pixels_new (side, side, 1, type, job, error);
  g_autofree double *wave = g_new (double, side);
  g_autofree double *row = g_new (double, side);
  guint32 grain = 1;

  for (int i = 0; i < side; i++)
    wave[i] = sin (i / 97.0) + 0.5 * sin (i / 23.0);
  for (int y = 0; pixels != NULL && y < side; y++)
    {
      for (int x = 0; x < side; x++)
        {
          grain = grain * 1664525 + 1013904223;
          row[x] = qd_data_type_get_full (type)
                   * (0.4 + 0.15 * wave[x] * wave[y] + 0.2 * grain / 0x1p32);
        }
      qd_samples_store (row, side, qd_pixels_get_row (pixels, y), type, 1);
    }
  return pixels;
}

typedef struct
{
  QdBench *bench;
  QdPixels *picture; /* the last one made */
} Suite;

static gboolean
measure (Suite *suite,
         const char *op,
         int side,
         QdDataType type,
         gboolean overlap,
         QdRungs rungs,
         GError **error)
{
  g_autofree char *name = g_strdup_printf ("%s %s %d%s", op, qd_data_type_names[type].name, side,
                                           overlap ? "" : " no overlap");
  const QdImageParams params = { .filter = { (char *[]){ (char *) op, NULL }, QD_PARAM_UNSET,
                                             !overlap } };
  g_autoptr (QdImageReader) reader = NULL;

  if (!qd_bench_wants (suite->bench, name))
    return TRUE;

  if (suite->picture == NULL || suite->picture->width != side || suite->picture->type != type)
    {
      g_clear_pointer (&suite->picture, qd_pixels_unref);
      suite->picture = new_picture (side, type, qd_bench_get_job (suite->bench), error);
    }
  if (suite->picture == NULL)
    return FALSE;

  reader = qd_image_reader_new (qd_pixels_ref (suite->picture));
  return qd_bench_measure (suite->bench, name,
                           &(QdBenchCase){ &qd_image_workload, reader, &params, rungs,
                                           qd_pixels_get_bytes (suite->picture) },
                           error);
}

static gboolean
measure_lesson (Suite *suite, GError **error)
{
  for (int side = 256; side <= 1536; side += 256)
    if ((!qd_bench_is_quick (suite->bench)
         && !measure (suite, "median:7", side, QD_DATA_U8, FALSE, QD_RUNGS_TUNED, error))
        || !measure (suite, "sharpen", side, QD_DATA_U8, FALSE, QD_RUNG_SCALAR | QD_RUNGS_TUNED,
                     error)
        || !measure (suite, "median:3", side, QD_DATA_U8, FALSE, QD_RUNG_SCALAR | QD_RUNGS_TUNED,
                     error))
      return FALSE;
  return TRUE;
}

static gboolean
measure_large (Suite *suite, GError **error)
{
  static const char *const listed[] = { "sharpen", "median:3", "median:5", "median:7",
                                        "median:15" };
  static const char *const others[] = { "gaussian:2", "sobel", "median:31", "median:101" };
  static const char *const deep[] = { "median:7", "median:15", "median:51" };
  const gboolean is_quick = qd_bench_is_quick (suite->bench);
  gboolean ok = TRUE;

  for (guint i = 0; i < G_N_ELEMENTS (listed); i++)
    ok = ok
         && measure (suite, listed[i], LARGE_SIDE, QD_DATA_U8, TRUE,
                     is_quick ? QD_RUNGS_TUNED : QD_RUNGS_USUAL, error)
         && measure (suite, listed[i], LARGE_SIDE, QD_DATA_U8, FALSE,
                     is_quick ? QD_RUNG_DEVICES : QD_RUNGS_TUNED, error);
  for (guint i = 0; i < G_N_ELEMENTS (others) && !is_quick; i++)
    ok = ok && measure (suite, others[i], LARGE_SIDE, QD_DATA_U8, TRUE, QD_RUNGS_TUNED, error);
  for (QdDataType type = QD_DATA_U16; type <= QD_DATA_F32 && !is_quick; type++)
    for (guint i = 0; i < G_N_ELEMENTS (deep); i++)
      ok = ok && measure (suite, deep[i], LARGE_SIDE / 2, type, TRUE, QD_RUNGS_TUNED, error);
  return ok;
}

static gboolean
bench_all (QdBench *bench, GError **error)
{
  Suite suite = { bench };
  const gboolean done = measure_lesson (&suite, error) && measure_large (&suite, error);

  g_clear_pointer (&suite.picture, qd_pixels_unref);
  return done;
}

const QdProof qd_image_proof = { "image", &qd_image_program, qd_image_write_example, qd_image_check,
                                 bench_all };
