/* The kernels' projections, in floats, against the viewport's, in doubles. */

#include "qd-flow-view.h"

static const QdFlowView views[] = {
  { { -200, -120, 560, 100 }, { 61, 23 } },
  { { 316.80, -22.95, 316.81, -22.94 }, { 41, 37 } },
  { { 100, -200, 460, 170 }, { 33, 41 }, .projection = { QD_PROJECTION_MERCATOR } },
  { { 179.99, 100, 180.01, 100.01 }, { 40, 30 }, .projection = { QD_PROJECTION_MERCATOR } },
  { .size = { 40, 30 }, .projection = { QD_PROJECTION_POLAR, { 0, 90 }, 0.3, -45 } },
  { .size = { 31, 47 }, .projection = { QD_PROJECTION_POLAR, { 170, -70 }, 500, 100 } },
  { .size = { 40, 30 }, .projection = { QD_PROJECTION_GLOBE, { -42, 12 }, 0.9 } },
  { .size = { 31, 47 }, .projection = { QD_PROJECTION_GLOBE, { 120, -80 }, 500 } },
};

/* Of a current towards the north-north-east. */
static double
find_heading (const QdViewport *viewport, QdLonLat place)
{
  const QdVector3 from = qd_viewport_project (viewport, place),
                  to = qd_viewport_project (
                      viewport,
                      (QdLonLat){ place.longitude
                                      + 1e-7 / cos (place.latitude * QD_RADIANS_PER_DEGREE),
                                  place.latitude + 2e-7 });

  return atan2 (from.y - to.y, to.x - from.x);
}

static void
check_pixel (const QdFlowView *view, int x, int y)
{
  const QdViewport viewport = qd_flow_view_get_viewport (view);
  const QdFlowSpot spot = qd_flow_find_spot (qd_flow_view_get_lens (view), x, y);
  const double span = view->size.width / qd_viewport_get_scale (&viewport) * QD_RADIANS_PER_DEGREE;
  QdLonLat place;
  const gboolean is_shown =
      qd_viewport_find_place (&viewport, x + 0.5, y + 0.5, &place) && fabs (place.latitude) < 90;

  g_assert_cmpint (spot.is_shown, ==, is_shown);
  if (!is_shown)
    return;

  g_assert_cmpfloat (
      qd_vector_distance (qd_vector_at (place.longitude, place.latitude),
                          (QdVector3){ spot.x / 0x1p30, spot.y / 0x1p30, spot.z / 0x1p30 }),
      <, 1e-6 * span + 3e-9);
  g_assert_cmpfloat_with_epsilon (
      remainder (atan2f (qd_flow_go_up (spot, 1, 2), qd_flow_go_right (spot, 1, 2))
                     - find_heading (&viewport, place),
                 2 * G_PI),
      0, 1e-3);
}

static void
test_pixels_lie_where_the_viewport_says (void)
{
  for (const QdFlowView *view = views; view < views + G_N_ELEMENTS (views); view++)
    for (int y = 0; y < view->size.height; y++)
      for (int x = 0; x < view->size.width; x++)
        check_pixel (view, x, y);
}

static void
test_the_region_holds_every_pixel (void)
{
  for (const QdFlowView *view = views; view < views + G_N_ELEMENTS (views); view++)
    {
      const QdViewport viewport = qd_flow_view_get_viewport (view);
      const QdExtent region = qd_viewport_get_region (&viewport);
      QdLonLat place;

      for (int y = 0; y < view->size.height; y++)
        for (int x = 0; x < view->size.width; x++)
          if (qd_viewport_find_place (&viewport, x + 0.5, y + 0.5, &place))
            {
              g_assert_cmpfloat (qd_longitude_from (place.longitude, region.x_min), <=,
                                 region.x_max);
              g_assert_cmpfloat (CLAMP (place.latitude, region.y_min, region.y_max), ==,
                                 place.latitude);
            }
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/flow/lens/pixels", test_pixels_lie_where_the_viewport_says);
  g_test_add_func ("/flow/lens/region", test_the_region_holds_every_pixel);
  return g_test_run ();
}
