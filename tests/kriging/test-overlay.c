/* Contours and what is drawn over a map, on any number of threads. */

#include "qd-kriging-overlay.h"
#include "qd-paint-bands.h"

#define SIDE 120
#define MAX_SAMPLES 4000

static const QdView view = { { 0, 0, 500, 400 }, { 0, 0, 1, 1 } };

/* Hills with a hole, at which lines end. */
static QdContours *
trace_hills (int threads)
{
  static double values[SIDE * SIDE];

  for (int y = 0; y < SIDE; y++)
    for (int x = 0; x < SIDE; x++)
      values[y * SIDE + x] =
          hypot (x - 50, y - 70) < 9 ? NAN : 50 + 50 * sin (x / 14.0) * cos (y / 11.0);
  return qd_contours_trace (&(QdContourField){ values, { SIDE, SIDE }, view.extent },
                            (QdTicks){ QD_AXIS_NUMBER, 10, 16, 6 }, threads);
}

static void
test_contours_keep_their_order (void)
{
  g_autoptr (QdContours) alone = trace_hills (1);

  g_assert_cmpuint (alone->lines->len, >, 20);
  for (int threads = 2; threads <= 16; threads += 7)
    {
      g_autoptr (QdContours) shared = trace_hills (threads);

      g_assert_cmpmem (shared->lines->data, shared->lines->len * sizeof (QdContour),
                       alone->lines->data, alone->lines->len * sizeof (QdContour));
      g_assert_cmpmem (shared->points->data, shared->points->len * sizeof (QdPoint),
                       alone->points->data, alone->points->len * sizeof (QdPoint));
    }
}

/* The @height of the surface decides where its bands meet. */
static cairo_surface_t *
draw (const QdKrigingFigure *figure, int height, int threads)
{
  cairo_surface_t *surface = qd_surface_new (view.frame.width, height, NULL);
  cairo_t *cr = cairo_create (surface);

  qd_paint_set_threads (cr, threads);
  qd_kriging_overlay_draw (figure, cr, &view);
  g_assert_true (qd_paint_finish (cr, NULL));
  return surface;
}

/* Few samples are round dots, and many are single pixels. */
static void
test_bands_leave_no_seams (gconstpointer n_samples)
{
  static QdCoordinates places[MAX_SAMPLES];
  static QdKrigingSample values[MAX_SAMPLES];
  const QdSamples samples = { .n = GPOINTER_TO_INT (n_samples),
                              .coordinates = places,
                              .samples = values,
                              .median_spacing = 0.05 };
  g_autoptr (QdContours) contours = trace_hills (1);
  const QdKrigingFigure figure = { .surface = &(QdKrigingSurface){ .samples = &samples },
                                   .shows_samples = TRUE,
                                   .contours = contours,
                                   .bar = { QD_COLORMAP_MEADOW, 0, 100 } };
  g_autoptr (QdSurface) thin = NULL;
  g_autoptr (QdSurface) thick = NULL;
  int n_inked = 0, largest_difference = 0;

  for (guint i = 0; i < samples.n; i++)
    {
      places[i] = (QdCoordinates){ fmod (i * 0.7548777, 1), fmod (i * 0.5698403, 1) };
      values[i].value = i % 100;
    }
  thin = draw (&figure, view.frame.height, 3);
  thick = draw (&figure, 32 * view.frame.height, 1);

  for (int y = 0; y < view.frame.height; y++)
    for (int x = 0; x < view.frame.width; x++)
      {
        const int alpha = qd_surface_row (thin, y)[x] >> 24,
                  other = qd_surface_row (thick, y)[x] >> 24;

        n_inked += alpha > 0;
        largest_difference = MAX (largest_difference, ABS (alpha - other));
      }
  g_assert_cmpint (n_inked, >, 10000);
  /* cairo may round a line otherwise where it clips it. A missing piece differs by up to 107. */
  g_assert_cmpint (largest_difference, <=, 4);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/overlay/contour-order", test_contours_keep_their_order);
  g_test_add_data_func ("/overlay/seams/dots", GINT_TO_POINTER (300), test_bands_leave_no_seams);
  g_test_add_data_func ("/overlay/seams/pixels", GINT_TO_POINTER (MAX_SAMPLES),
                        test_bands_leave_no_seams);
  return g_test_run ();
}
