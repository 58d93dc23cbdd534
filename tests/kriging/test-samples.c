/* What only the window and the figures take from the samples, and the way back from their scores.
 */

#include "qd-kriging.h"

#include <glib/gstdio.h>

#define HOLES_A_SIDE 7
#define HOLE_SPACING 50
#define PER_HOLE 20

/* Drill holes that lean, with a sample every 2 m. */
static char *
write_holes (void)
{
  g_autoptr (GString) text = g_string_new ("# Holes\nflag,hole,east,north,z,grade\n");
  char *path = NULL;

  for (int step = 0; step < PER_HOLE; step++)
    for (int hole = 0; hole < HOLES_A_SIDE * HOLES_A_SIDE; hole++)
      g_string_append_printf (text, "ok,DH%d,%d.%02d,%d,%d,%d\n", hole,
                              hole % HOLES_A_SIDE * HOLE_SPACING, step,
                              hole / HOLES_A_SIDE * HOLE_SPACING, -2 * step, 1 + hole + step);
  g_assert_true (g_close (g_file_open_tmp (NULL, &path, NULL), NULL));
  g_assert_true (g_file_set_contents (path, text->str, -1, NULL));
  return path;
}

static void
test_holes (void)
{
  static const char *const settings[][2] = { { "z", "z" },
                                             { "log", "true" },
                                             { "leave-out", "4" } };
  const QdParamTable *table = qd_kriging_workload.params;
  gpointer params = qd_params_new (table);
  g_autofree char *path = write_holes ();
  g_autoptr (QdJob) job = qd_job_new (&QD_TARGET (QD_BACKEND_OPENMP), NULL, NULL);
  g_autoptr (GError) error = NULL;
  g_autoptr (QdSite) site = NULL;
  const QdSamples *samples;
  const QdLeftOutRow *left_out;

  for (guint i = 0; i < G_N_ELEMENTS (settings); i++)
    g_assert_true (
        qd_param_parse (qd_params_find (table, settings[i][0]), params, settings[i][1], NULL));
  g_assert_true (qd_job_set_up (job, qd_kriging_workload.program, NULL));
  site = qd_kriging_workload.load ((const char *[]){ path, NULL }, params, job, &error);
  g_assert_no_error (error);
  samples = site->samples;

  g_assert_cmpuint (samples->n_holes, ==, (guint) (HOLES_A_SIDE * HOLES_A_SIDE));
  g_assert_cmpuint (samples->holes[samples->n_holes - 1], ==, samples->holes[0]);
  g_assert_cmpuint (samples->holes[1], !=, samples->holes[0]);
  g_assert_cmpfloat_with_epsilon (samples->median_spacing, 2, 0.01);
  g_assert_cmpfloat_with_epsilon (samples->wide_spacing, HOLE_SPACING, 0.2 * HOLE_SPACING);

  g_assert_cmpstr (samples->label_name, ==, "hole");
  g_assert_cmpstr (samples->labels[1], ==, "DH2");
  g_assert_cmpuint (samples->lines[1], ==, 5);
  g_assert_cmpfloat (qd_samples_get_measurement (samples, 1), ==, 3);
  g_assert_cmpuint (samples->record.left_out->len, ==, 1);
  left_out = &g_array_index (samples->record.left_out, QdLeftOutRow, 0);
  g_assert_true (left_out->line == 4 && left_out->place.x == HOLE_SPACING
                 && left_out->measurement == 2);

  qd_params_free (table, params);
  g_unlink (path);
}

/* From scipy.special.ndtri. */
static void
test_normal_quantile (void)
{
  static const double known[][2] = { { 1e-300, -37.0470962993612 },
                                     { 1e-09, -5.9978070150076865 },
                                     { 0.05, -1.6448536269514729 },
                                     { 0.25, -0.6744897501960817 },
                                     { 0.3, -0.5244005127080409 },
                                     { 0.4999999, -2.506628274703107e-07 },
                                     { 0.5, 0.0 },
                                     { 0.975, 1.959963984540054 } };

  for (guint i = 0; i < G_N_ELEMENTS (known); i++)
    g_assert_cmpfloat (fabs (qd_normal_quantile (known[i][0]) - known[i][1]), <=,
                       1e-15 * fabs (known[i][1]));
}

static void
check_way_back (const double *measurements, guint n)
{
  QdTransform transform = { QD_TRANSFORM_NORMAL_SCORES };
  const double *values;

  g_assert_true (qd_transform_rank (&transform, measurements, NULL, n, 1, NULL));
  values = transform.measurements;
  for (guint i = 0; i < n; i++)
    g_assert_cmpfloat (
        qd_transform_back (&transform, qd_transform_forward (&transform, measurements[i])), ==,
        measurements[i]);
  for (guint i = 1; i < transform.n_scores; i++)
    {
      const double score = 0.9 * transform.scores[i] + 0.1 * transform.scores[i - 1],
                   value = 0.9 * values[i] + 0.1 * values[i - 1];

      g_assert_cmpfloat_with_epsilon (qd_transform_back (&transform, score), value, 1e-9);
      g_assert_cmpfloat_with_epsilon (qd_transform_forward (&transform, value), score, 1e-9);
    }
  g_assert_cmpfloat (qd_transform_back (&transform, -9), ==, values[0]);
  g_assert_cmpfloat (qd_transform_back (&transform, INFINITY), ==, values[transform.n_scores - 1]);
  g_assert_true (isnan (qd_transform_back (&transform, NAN)));
  g_assert_cmpfloat (qd_transform_forward (&transform, values[0] - 1), ==, -INFINITY);
  g_assert_cmpfloat (qd_transform_forward (&transform, 1e9), ==, INFINITY);
  qd_transform_clear (&transform);
}

/* Many of the measurements are ties, as non-detects are. */
static void
test_way_back (void)
{
  static const guint sizes[] = { 1, 2, 3, 65, 5001 };
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  for (guint size = 0; size < G_N_ELEMENTS (sizes); size++)
    {
      g_autofree double *measurements = g_new (double, sizes[size]);

      for (guint i = 0; i < sizes[size]; i++)
        measurements[i] = fmax (round (exp (g_rand_double_range (rand, 0, 9))), 20);
      check_way_back (measurements, sizes[size]);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/samples/holes", test_holes);
  g_test_add_func ("/samples/normal-quantile", test_normal_quantile);
  g_test_add_func ("/samples/way-back", test_way_back);
  return g_test_run ();
}
