/* The animation, which the command line does not show, and baselines that are cut short. */

#include "qd-flow-lic.h"
#include "qd-flow-shade.h"

#define SIDE 256
#define MAX_SHIFT 12

static QdFlowView view = { { -1, -1, 1, 1 }, { SIDE, SIDE }, .steps = 30,
                           .passes = 2,      .top_speed = 1, .scale = { QD_COLORMAP_TIDE } };

static guint32 *
convolve_uniform (double east, double north, const QdJobOptions *options)
{
  double degrees[] = { -1, 1 };
  g_autoptr (QdFlowGrid) grid =
      qd_flow_grid_new (&(QdFlowCoordinates){ 2, 2, TRUE, degrees, degrees }, NULL);
  g_autoptr (QdJob) job = qd_job_new (&QD_TARGET (QD_BACKEND_OPENMP), options, NULL);
  g_autoptr (QdFlowField) field = qd_flow_field_new (grid, job, NULL);
  g_autoptr (GError) error = NULL;
  guint32 *texels;

  for (int i = 0; i < 4; i++)
    field->native.nodes[i] = (QdFlowNode){ east, north, .wetness = 1 };
  qd_flow_field_finish (field, FALSE);

  g_assert_true (qd_job_set_up (job, &qd_flow_program, NULL));
  qd_job_begin (job);
  texels = qd_flow_convolve (field, &view, job, &error);
  g_assert_no_error (error);
  return texels;
}

static cairo_surface_t *
shade (const guint32 *texels, double phase)
{
  cairo_surface_t *image = qd_surface_new (SIDE, SIDE, NULL);

  qd_flow_shade (&(QdFlowPicture){ .view = view, .texels = (guint32 *) texels }, phase,
                 qd_theme_get (FALSE), qd_surface_row (image, 0));
  return image;
}

static int
green (cairo_surface_t *image, int x, int y)
{
  return qd_surface_row (image, y)[x] >> 8 & 0xFF;
}

/* How many pixels along (@dx, @dy) the picture has moved after a quarter of a turn. */
static int
measure_shift (double east, double north, int dx, int dy)
{
  qd_automemory guint32 *texels = convolve_uniform (east, north, &(QdJobOptions){ 0 });
  g_autoptr (QdSurface) before = shade (texels, 0.1);
  g_autoptr (QdSurface) after = shade (texels, 0.35);
  gint64 least = G_MAXINT64;
  int best = 0;

  for (int shift = -MAX_SHIFT; shift <= MAX_SHIFT; shift++)
    {
      gint64 difference = 0;

      for (int y = MAX_SHIFT; y < SIDE - MAX_SHIFT; y++)
        for (int x = MAX_SHIFT; x < SIDE - MAX_SHIFT; x++)
          difference += ABS (green (after, x + shift * dx, y + shift * dy) - green (before, x, y));
      if (difference < least)
        {
          least = difference;
          best = shift;
        }
    }
  return best;
}

static void
test_moves_downstream (void)
{
  g_assert_cmpint (measure_shift (0.5, 0, 1, 0), >, 0);
  g_assert_cmpint (measure_shift (-0.5, 0, -1, 0), >, 0);
  g_assert_cmpint (measure_shift (0, 0.5, 0, -1), >, 0);
  g_assert_cmpint (measure_shift (-0.4, -0.4, -1, 1), >, 0);
}

static void
test_faster_water_moves_faster (void)
{
  g_assert_cmpint (measure_shift (0.9, 0, 1, 0), >, measure_shift (0.1, 0, 1, 0));
}

static double
measure_brightness (const guint32 *texels, double phase)
{
  g_autoptr (QdSurface) image = shade (texels, phase);
  double sum = 0;

  for (int i = 0; i < SIDE * SIDE; i++)
    sum += green (image, i % SIDE, i / SIDE);
  return sum / (SIDE * SIDE);
}

static void
test_does_not_flicker (void)
{
  qd_automemory guint32 *texels = convolve_uniform (0.5, 0.2, &(QdJobOptions){ 0 });

  for (int eighth = 1; eighth < 8; eighth++)
    g_assert_cmpfloat_with_epsilon (measure_brightness (texels, eighth / 8.0),
                                    measure_brightness (texels, 0), 1);
}

/* Walkers have no bounds checks, so the stage that lays the border must never be cut short. */
static void
test_survives_an_estimate (void)
{
  qd_automemory guint32 *texels = convolve_uniform (
      1, 1, &(QdJobOptions){ .queue_flags = QD_QUEUE_GUARDED, .estimate_after_ms = 1e-6 });

  g_assert_cmpuint (QD_FLOW_COVER (texels[0]), ==, 255);
}

static void
test_method (gconstpointer method)
{
  view.method = GPOINTER_TO_INT (method);
  test_moves_downstream ();
  test_faster_water_moves_faster ();
  test_does_not_flicker ();
  test_survives_an_estimate ();
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/flow/animation/exact", GINT_TO_POINTER (QD_FLOW_EXACT), test_method);
  g_test_add_data_func ("/flow/animation/fast", GINT_TO_POINTER (QD_FLOW_FAST), test_method);
  return g_test_run ();
}
