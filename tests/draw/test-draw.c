#include "qd-histogram.h"
#include "qd-map-layer.h"
#include "qd-paint-bands.h"
#include "qd-plot.h"
#include "qd-sort.h"
#include "qd-specks.h"

static char *
join_ticks (QdTicks ticks)
{
  GString *text = g_string_new (NULL);

  for (int i = 0; i < ticks.count; i++)
    g_string_append_printf (text, "%s%s", i > 0 ? " " : "", qd_ticks_label (&ticks, i).text);
  return g_string_free (text, FALSE);
}

static void
test_ticks_are_round (void)
{
  static const struct
  {
    QdAxisKind kind;
    double low, high;
    const char *labels;
  } cases[] = {
    { QD_AXIS_NUMBER, -0.31, 0.42, "−0.2 0 0.2 0.4" },
    { QD_AXIS_NUMBER, 178500, 181780, "179000 180000 181000" },
    { QD_AXIS_NUMBER, 1e9, 4.1e9, "1e+09 2e+09 3e+09 4e+09" },
    { QD_AXIS_WHOLE, 134205000, 134236000, "134210000 134220000 134230000" },
    { QD_AXIS_NUMBER, 5, 5, "" },
    { QD_AXIS_WHOLE, -0.1, 1.1, "0 1" },
    { QD_AXIS_LONGITUDE, 150, 215, "150°E 165°E 180° 165°W 150°W" },
    { QD_AXIS_LATITUDE, -1, 1, "1.0°S 0.5°S 0.0° 0.5°N 1.0°N" },
    { QD_AXIS_CLOCK, 86000, 87200, "23:55 00:00 00:05 00:10" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *labels =
          join_ticks (qd_ticks_choose (cases[i].kind, cases[i].low, cases[i].high, 400, 80));

      g_assert_cmpstr (labels, ==, cases[i].labels);
    }
  for (int i = 1; i < 200; i++)
    g_assert_cmpint (qd_ticks_choose (QD_AXIS_NUMBER, 0.3 * i, 0.41 * i, 30, 40).count, >=, 2);
}

static void
test_logarithmic_ticks_thin_out (void)
{
  static const struct
  {
    double low, high;
    const char *labels;
  } cases[] = {
    { 0.2, 4, "0.2 0.3 0.5 0.7 1 2 3" },
    { 0.9, 100, "1 2 5 10 20 50 100" },
    { 0.001, 1, "0.001 0.003 0.01 0.03 0.1 0.3 1" },
    { 3e-300, 1e300, "1e-225 1e-150 1e-75 1 1e+75 1e+150 1e+225 1e+300" },
    { 100, 200, "100 120 140 160 180 200" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *labels = join_ticks (qd_ticks_choose_log (cases[i].low, cases[i].high, 8));

      g_assert_cmpstr (labels, ==, cases[i].labels);
    }
}

/* One far value takes no room from the others, and one on an edge is not above it. */
static void
test_a_histogram_counts_every_value (void)
{
  double values[101];
  QdHistogram histogram;

  for (int i = 0; i < 100; i++)
    values[i] = 0.1 * (i + 1);
  values[100] = 1e6;
  histogram = qd_histogram_count (values, G_N_ELEMENTS (values));

  g_assert_cmpfloat (histogram.first, ==, 0);
  g_assert_cmpfloat (histogram.width, ==, 1);
  g_assert_cmpfloat (histogram.highest, ==, 1e6);
  g_assert_cmpint (histogram.n_bins, ==, 20);
  for (int bin = 0; bin < histogram.n_bins; bin++)
    g_assert_cmpuint (histogram.counts[bin], ==, bin < 10 ? 10 : bin == 19);
}

/* The corners of the triangle lie far beyond what cairo can hold, and a turn of the globe away. */
static void
test_a_ring_keeps_its_edges_in_a_close_view (void)
{
  const QdView view = { { 0, 0, 100, 100 }, { 0, 0, 1e-6, 1e-6 }, QD_AXIS_LONGITUDE };
  const double triangle[] = { 340, -10, 380, 10, 380, -10 };
  const double hole[] = { 7e-7, 1e-7, 9e-7, 1e-7, 9e-7, 3e-7, 7e-7, 3e-7 };
  g_autoptr (QdSurface) surface = qd_surface_new (100, 100, NULL);
  cairo_t *cr = cairo_create (surface);

  qd_map_trace_ring (cr, &view, triangle, 3, FALSE);
  qd_map_trace_ring (cr, &view, hole, 4, TRUE);
  for (int x = 1; x < 100; x += 4)
    for (int y = 2; y < 100; y += 5)
      g_assert_cmpint (cairo_in_fill (cr, x, 100 - y), ==,
                       2 * y < x && !(x > 70 && x < 90 && y > 10 && y < 30));
  cairo_destroy (cr);
}

/* CIE L*, which is not the space that the maps are built in. */
static double
lightness (guint32 pixel)
{
  static const double weights[3] = { 0.0722, 0.7152, 0.2126 };
  double luminance = 0;

  for (int i = 0; i < 3; i++, pixel >>= 8)
    {
      const double value = (pixel & 255) / 255.0;

      luminance +=
          weights[i] * (value <= 0.04045 ? value / 12.92 : pow ((value + 0.055) / 1.055, 2.4));
    }
  return 116 * cbrt (luminance) - 16;
}

static void
assert_lightens_evenly (const guint32 *colors, int stride, int n_steps)
{
  const double mean_step = (lightness (colors[n_steps * stride]) - lightness (colors[0])) / n_steps;

  g_assert_cmpfloat (mean_step, >, 4);
  for (int i = 0; i < n_steps; i++)
    g_assert_cmpfloat_with_epsilon (lightness (colors[(i + 1) * stride])
                                        - lightness (colors[i * stride]),
                                    mean_step, 0.3 * mean_step);
}

/* The maps for paper do so from their high end, and those with two arms along each. */
static void
test_colour_maps_lighten_evenly (void)
{
  const guint32 *signed_map = qd_colormap_get (QD_COLORMAP_SWIRL);

  for (QdColormap map = 0; map < QD_N_COLORMAPS; map++)
    if (map == QD_COLORMAP_RUST || map == QD_COLORMAP_GREY)
      assert_lightens_evenly (qd_colormap_get (map) + 255, -17, 15);
    else if (map != QD_COLORMAP_SWIRL && map != QD_COLORMAP_DIVERGING)
      assert_lightens_evenly (qd_colormap_get (map), 17, 15);
  assert_lightens_evenly (qd_colormap_get (QD_COLORMAP_DIVERGING), 18, 7);
  assert_lightens_evenly (qd_colormap_get (QD_COLORMAP_DIVERGING) + 255, -18, 7);
  assert_lightens_evenly (signed_map + 127, -18, 7);
  assert_lightens_evenly (signed_map + 128, 18, 7);
}

static void
test_a_map_keeps_its_scale_and_bounds (void)
{
  const QdExtent region = { 10, 50, 50, 70 };
  const QdMap map = { region, region, QD_AXIS_LONGITUDE, QD_AXIS_LATITUDE };
  const QdRect area = { 0, 0, 1000, 600 };
  QdView view = qd_map_lay_out (&map, &area);

  /* At 60° a degree of longitude is half as long, so the region is square. */
  g_assert_cmpfloat_with_epsilon (view.frame.width, view.frame.height, 1.01);
  g_assert_cmpfloat_with_epsilon (view.extent.x_min, 10, 0.1);

  view = qd_map_lay_out_at (&map, &area, (double[]){ 1030, 60 },
                            4 * qd_map_get_scale (&map, &area, &region));
  g_assert_cmpfloat_with_epsilon (view.extent.x_max, 50, 1e-9);
  g_assert_cmpfloat_with_epsilon (qd_extent_height (&view.extent), 5, 1e-9);
}

static void
test_thinning_keeps_spikes_and_gaps (void)
{
  const gsize n = 1000000;
  const QdView view = { { 0, 0, 100, 100 }, { 0, 0, n, 10 } };
  g_autofree QdPoint *points = g_new (QdPoint, n);
  g_autoptr (QdSurface) surface = qd_surface_new (100, 100, NULL);
  cairo_t *cr = cairo_create (surface);

  for (gsize i = 0; i < n; i++)
    points[i] = (QdPoint){ i, i == 255000 ? 9 : i > 600000 && i < 700000 ? NAN : 1 };
  qd_plot_series (cr, &view, points, n, QD_PLOT_LINE, (QdColor){ 0, 0, 0, 1 });
  cairo_destroy (cr);
  cairo_surface_flush (surface);

  g_assert_cmpuint (qd_surface_row (surface, 12)[25], !=, 0);
  g_assert_cmpuint (qd_surface_row (surface, 12)[40], ==, 0);
  g_assert_cmpuint (qd_surface_row (surface, 90)[40], !=, 0);
  g_assert_cmpuint (qd_surface_row (surface, 90)[65], ==, 0);
}

static void
test_a_long_label_is_not_cut_off (void)
{
  const QdView view = { { 40, 40, 100, 200 },
                        { 0, 42.0231, 1, 42.0239 },
                        .y_kind = QD_AXIS_LATITUDE };
  g_autoptr (QdSurface) surface = qd_surface_new (150, 280, NULL);
  cairo_t *cr = cairo_create (surface);
  guint32 at_edge = 0, in_margin = 0;

  qd_draw_axes (cr, &view, &(QdTheme){ .dim_text = { 0, 0, 0, 1 } }, QD_AXES_Y_LABELS);
  cairo_destroy (cr);
  cairo_surface_flush (surface);

  for (int y = 0; y < 280; y++)
    for (int x = 0; x < 32; x++)
      *(x < 10 ? &at_edge : &in_margin) |= qd_surface_row (surface, y)[x];
  g_assert_cmpuint (at_edge, ==, 0);
  g_assert_cmpuint (in_margin, !=, 0);
}

static void
shade_band (cairo_t *band, double top, double bottom, gconstpointer data)
{
  qd_paint_fill (band, &(QdRect){ -1000, top, 2000, bottom - top }, (QdColor){ 1, 0, 0, 0.5 });
}

static cairo_surface_t *
shade (int height, int scale, double inset, int threads)
{
  cairo_surface_t *surface = qd_surface_new (60, height, NULL);
  cairo_t *cr;

  cairo_surface_set_device_scale (surface, scale, scale);
  cr = cairo_create (surface);
  qd_paint_set_threads (cr, threads);
  cairo_translate (cr, 3, -2);
  qd_paint_clip (cr, &(QdRect){ inset, inset, 9, 150 });
  qd_paint_in_bands (cr, shade_band, NULL);
  g_assert_true (qd_paint_finish (cr, NULL));
  return surface;
}

/* The ink is translucent, so it would show a pixel that was drawn twice. */
static void
test_bands_cover_the_clip_once (void)
{
  static const int heights[] = { 1, 16, 17, 700 };

  for (guint i = 0; i < G_N_ELEMENTS (heights); i++)
    for (int scale = 1; scale <= 3; scale++)
      for (int eighths = 8; eighths <= 9; eighths++)
        {
          g_autoptr (QdSurface) whole = shade (heights[i], scale, eighths / 8.0, 0);
          g_autoptr (QdSurface) banded = shade (heights[i], scale, eighths / 8.0, 3);
          const gsize bytes = (gsize) heights[i] * cairo_image_surface_get_stride (whole);

          g_assert_cmphex (qd_surface_row (whole, 0)[20 * scale / 3], ==, 0x80800000);
          g_assert_cmpmem (qd_surface_row (banded, 0), bytes, qd_surface_row (whole, 0), bytes);
        }
}

/* They overlap, on clear and on coloured ground, and reach beyond the clip. */
static cairo_surface_t *
scatter (double scale, gboolean by_cairo)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  cairo_surface_t *surface = qd_surface_new (40, 40, NULL);
  cairo_t *cr = cairo_create (surface);
  QdSpecks specks;

  qd_paint_fill (cr, &(QdRect){ 0, 0, 40, 15 }, (QdColor){ 0.2, 0.9, 0.5, 1 });
  qd_paint_clip (cr, &(QdRect){ 3, 5, 30, 32 });
  cairo_translate (cr, 2, 1);
  cairo_scale (cr, scale, scale);
  specks = qd_specks_begin (cr);
  for (int i = 0; i < 3000; i++)
    {
      const int x = g_rand_int_range (random, -5, 45), y = g_rand_int_range (random, -5, 45);
      const QdColor color = { 1, 0.07, i % 7 / 6.0, g_rand_double_range (random, 0.02, 0.98) };

      if (by_cairo)
        qd_paint_fill (cr, &(QdRect){ x, y, 1, 1 }, color);
      else
        qd_specks_add (&specks, x, y, color);
    }
  qd_specks_end (&specks);
  g_assert_true (qd_paint_finish (cr, NULL));
  return surface;
}

static void
test_specks_are_what_cairo_draws (void)
{
  for (int halves = 2; halves <= 6; halves++)
    {
      g_autoptr (QdSurface) ours = scatter (halves / 2.0, FALSE);
      g_autoptr (QdSurface) theirs = scatter (halves / 2.0, TRUE);

      g_assert_cmpmem (qd_surface_row (ours, 0), sizeof (guint32[40][40]),
                       qd_surface_row (theirs, 0), sizeof (guint32[40][40]));
    }
}

static void
test_quantiles_are_those_of_the_sorted_values (void)
{
  for (int n = 1; n <= 200; n++)
    {
      double values[200], sorted[200];

      for (int i = 0; i < n; i++)
        values[i] = sorted[i] = g_test_rand_int_range (0, n % 2 == 0 ? 4 : 1000);
      qd_sort_doubles (sorted, n);
      for (int tenths = 0; tenths <= 10; tenths++)
        g_assert_cmpfloat (qd_quantile (values, n, tenths * 7 % 11 / 10.0), ==,
                           qd_sorted_quantile (sorted, n, tenths * 7 % 11 / 10.0));
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/draw/ticks", test_ticks_are_round);
  g_test_add_func ("/draw/log-ticks", test_logarithmic_ticks_thin_out);
  g_test_add_func ("/draw/histogram", test_a_histogram_counts_every_value);
  g_test_add_func ("/draw/ring", test_a_ring_keeps_its_edges_in_a_close_view);
  g_test_add_func ("/draw/colour-maps", test_colour_maps_lighten_evenly);
  g_test_add_func ("/draw/map", test_a_map_keeps_its_scale_and_bounds);
  g_test_add_func ("/draw/thinning", test_thinning_keeps_spikes_and_gaps);
  g_test_add_func ("/draw/long-labels", test_a_long_label_is_not_cut_off);
  g_test_add_func ("/draw/bands", test_bands_cover_the_clip_once);
  g_test_add_func ("/draw/specks", test_specks_are_what_cairo_draws);
  g_test_add_func ("/draw/quantiles", test_quantiles_are_those_of_the_sorted_values);
  return g_test_run ();
}
