/* The batch's chart shows how busy each lane was, and how long each policy takes. */

#include "qd-batch-chart.h"

#define WIDTH 900
#define HEIGHT 200

/* The pixels of one colour. */
typedef struct
{
  int count, left, right;
} Ink;

static Ink
find_ink (const QdBatchStatus *status, int series, int left, int right)
{
  const QdTheme *theme = qd_theme_get (FALSE);
  const QdColor color = theme->series[series];
  const guint32 wanted =
      lround (255 * color.red) << 16 | lround (255 * color.green) << 8 | lround (255 * color.blue);
  g_autoptr (QdSurface) surface = qd_surface_new (WIDTH, HEIGHT, NULL);
  cairo_t *cr = cairo_create (surface);
  Ink ink = { 0, right, left };

  qd_paint_fill (cr, &(QdRect){ 0, 0, WIDTH, HEIGHT }, theme->background);
  qd_batch_chart_draw (cr, &(QdRect){ 0, 0, WIDTH, HEIGHT }, theme, status);
  cairo_destroy (cr);
  cairo_surface_flush (surface);

  for (int y = 0; y < HEIGHT; y++)
    for (int x = left; x < right; x++)
      if ((qd_surface_row (surface, y)[x] & 0xFFFFFF) == wanted)
        ink = (Ink){ ink.count + 1, MIN (ink.left, x), MAX (ink.right, x + 1) };
  return ink;
}

/* Of 10 s, one lane works throughout, one for the first 4 s, and one half the time. */
static QdBatchStatus *
new_status (void)
{
  QdBatchStatus *status = g_new (QdBatchStatus, 1);

  *status = (QdBatchStatus){
    .n_tasks = 1, .elapsed = 10, .bin_width = 0.1, .forecasts = { 8, 6, 3, 2 }, .n_lanes = 3
  };
  for (int bin = 0; bin < 100; bin++)
    {
      status->lanes[0].meter.bins[bin] = 0.1;
      status->lanes[1].meter.bins[bin] = bin < 40 ? 0.1 : 0;
      status->lanes[2].meter.bins[bin] = 0.05;
    }
  return status;
}

static void
test_a_lane_is_filled_while_it_is_busy (void)
{
  g_autofree QdBatchStatus *status = new_status ();
  const Ink always = find_ink (status, 0, 0, 2 * WIDTH / 3), early = find_ink (status, 1, 0, WIDTH),
            half = find_ink (status, 2, 0, WIDTH);

  g_assert_cmpint (always.count, >, 5000);
  g_assert_cmpint (early.left, ==, always.left);
  g_assert_cmpfloat_with_epsilon (early.right - early.left, 0.4 * (always.right - always.left), 2);
  g_assert_cmpint (half.right, ==, always.right);
  g_assert_cmpfloat_with_epsilon ((double) half.count / always.count, 0.5, 0.05);
}

/* Only the chosen policy's bar is in the first colour. */
static void
test_each_policy_has_a_bar_of_its_time (void)
{
  g_autofree QdBatchStatus *status = new_status ();
  double pixels_per_second = 0;

  for (QdPolicy policy = 0; policy < QD_N_POLICIES; policy++)
    {
      Ink bar;

      status->policy = policy;
      bar = find_ink (status, 0, 2 * WIDTH / 3, WIDTH);
      if (policy == 0)
        pixels_per_second = (bar.right - bar.left) / status->forecasts[0];
      g_assert_cmpfloat (pixels_per_second, >, 10);
      g_assert_cmpfloat_with_epsilon (bar.right - bar.left,
                                      pixels_per_second * status->forecasts[policy], 2);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/batch-chart/lanes", test_a_lane_is_filled_while_it_is_busy);
  g_test_add_func ("/batch-chart/policies", test_each_policy_has_a_bar_of_its_time);
  return g_test_run ();
}
