/* A chain at some pixels only, against those pixels of its whole result. */

#include "qd-filter-apply.h"
#include "qd-filter-kernels.h"
#include "qd-filter-sample.h"
#include "qd-gaps.h"

#define WIDTH 67
#define HEIGHT 131

typedef struct
{
  const char *name;
  QdDataType type;
  int channels;
  gboolean has_mask;
} Kind;

static QdPixels *
new_noise (int channels, QdDataType type, int levels, QdJob *job)
{
  QdPixels *pixels = qd_pixels_new (WIDTH, HEIGHT, channels, type, job, NULL);

  for (gsize i = 0; i < qd_pixels_count (pixels) * channels; i++)
    qd_pixels_set_sample (pixels, i, g_test_rand_int_range (0, levels));
  return pixels;
}

static void
compare (const QdFilterChain *chain, QdPixels *source, QdJob *job)
{
  static const QdPixelGrid grids[] = {
    { 0, 0, 1, { WIDTH, HEIGHT } },
    { 20, 50, 1, { 9, 1 } },
    { WIDTH - 1, HEIGHT - 1, 50, { 1, 1 } },
    { 1, 1, 3, { 22, 44 } },
    { 0, 0, 13, { 6, 11 } },
    { 30, 10, 30, { 2, 5 } },
  };
  g_autoptr (QdPixels) whole = qd_filter_chain_apply (chain, source, job, NULL);

  for (const QdPixelGrid *grid = grids; grid < grids + G_N_ELEMENTS (grids); grid++)
    {
      g_autoptr (QdPixels) sample = qd_filter_chain_sample (chain, source, grid, job, NULL);

      g_assert_cmpint (sample->width, ==, grid->size.width);
      g_assert_cmpint (sample->height, ==, grid->size.height);
      for (gsize i = 0; i < qd_pixels_count (sample); i++)
        {
          const gsize at = (grid->y + i / sample->width * grid->step) * WIDTH + grid->x
                           + i % sample->width * grid->step;
          const gsize size = qd_pixels_get_row_bytes (whole) / WIDTH;

          g_assert_cmpmem (qd_pixels_locate (sample, i, 0), size, qd_pixels_locate (whole, at, 0),
                           size);
          if (source->mask != NULL)
            g_assert_cmpuint (sample->mask->data[i], ==, source->mask->data[at]);
        }
    }
}

static void
test_a_sample_is_of_the_whole (gconstpointer data)
{
  static const char *const chains[][4] = {
    { NULL },        { "median:1" },   { "median:3" }, { "median:9" },
    { "median:19" }, { "gaussian:2" }, { "sobel" },    { "median:5", "gaussian:1", "sharpen" },
  };
  static const int threads[] = { 1, 2, 3, 16 };
  const Kind *kind = data;

  for (guint i = 0; i < G_N_ELEMENTS (chains); i++)
    {
      const QdTarget target = { QD_BACKEND_OPENMP, QD_PARAM_UNSET,
                                threads[i % G_N_ELEMENTS (threads)] };
      g_autoptr (QdJob) job = qd_job_new (&target, NULL, NULL);
      g_autoptr (QdPixels) source = new_noise (kind->channels, kind->type, 250, job);
      QdFilterChain chain;

      if (kind->has_mask)
        source->mask = new_noise (1, QD_DATA_U8, 5, job);
      qd_pixels_find_gaps (source, job);
      g_assert_true (qd_job_set_up (job, &qd_image_program, NULL));
      g_assert_true (qd_filter_chain_parse (&chain, chains[i], NULL));
      chain.result_type = QD_PARAM_UNSET;
      compare (&chain, source, job);
    }
}

int
main (int argc, char **argv)
{
  static const Kind kinds[] = {
    { "rgb", QD_DATA_U8, 3 },         { "16-bit", QD_DATA_U16, 1 },
    { "float", QD_DATA_F32, 1 },      { "double", QD_DATA_F64, 1 },
    { "translucent", QD_DATA_U8, 2 }, { "masked", QD_DATA_U16, 1, TRUE },
  };

  g_test_init (&argc, &argv, NULL);
  for (const Kind *kind = kinds; kind < kinds + G_N_ELEMENTS (kinds); kind++)
    {
      g_autofree char *path = g_strconcat ("/image/sample/", kind->name, NULL);

      g_test_add_data_func (path, kind, test_a_sample_is_of_the_whole);
    }
  return g_test_run ();
}
