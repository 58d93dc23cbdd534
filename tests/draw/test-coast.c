#include "qd-coast.h"

static QdBackdrop *
get_coast (QdViewport viewport, int threads)
{
  g_autoptr (GError) error = NULL;
  QdBackdrop *coast =
      qd_backdrop_get (&(QdBackdropRequest){ viewport, TRUE, .key = threads }, threads, &error);

  g_assert_no_error (error);
  return coast;
}

static gboolean
skips (void)
{
  if (!qd_gshhg_is_installed ())
    g_test_skip ("no " QD_GSHHG_PACKAGE);
  return !qd_gshhg_is_installed ();
}

/* Each place lies at least 100 km from a shore, and most on the side of a bin. */
static void
test_known_places (void)
{
  static const struct
  {
    QdLonLat place;
    int land;
  } known[] = {
    { { 0, 20 }, 255 },    /* the Sahara */
    { { 180, 67 }, 255 },  /* Chukotka */
    { { -40, 74 }, 255 },  /* Greenland */
    { { 100, -80 }, 255 }, /* Antarctica */
    { { 180, -81 }, 255 }, /* the Ross Ice Shelf */
    { { 47, -20 }, 255 },  /* Madagascar */
    { { 180, -75 }, 0 },   /* the Ross Sea */
    { { 0, 0 }, 0 },       /* the Gulf of Guinea */
    { { 51, 38.5 }, 0 },   /* the Caspian Sea */
    { { -86, 60 }, 0 },    /* Hudson Bay */
    { { 10, 88 }, 0 },     /* the Arctic Ocean */
  };
  const QdRect frame = { 0, 0, 401, 301 };

  for (guint i = 0; i < G_N_ELEMENTS (known) && !skips (); i++)
    {
      const QdLonLat at = known[i].place, aside = { at.longitude + 25, at.latitude * 0.7 + 1 };
      const QdExtent wide = { at.longitude - 400, at.latitude - 20, at.longitude - 330,
                              at.latitude + 1.5 },
                     close = { at.longitude - 1, at.latitude - 1, at.longitude + 1,
                               at.latitude + 1 };
      const QdViewport viewports[] = {
        { { frame, wide } },
        { { frame, qd_projection_project_extent (QD_PROJECTION_MERCATOR, close) },
          { QD_PROJECTION_MERCATOR } },
        { { frame }, { QD_PROJECTION_GLOBE, aside, 1 } },
        { { frame }, { QD_PROJECTION_POLAR, at, 8, 70 } },
      };

      for (guint j = 0; j < G_N_ELEMENTS (viewports); j++)
        {
          g_autoptr (QdBackdrop) coast = get_coast (viewports[j], 1);
          const QdVector3 pixel = qd_viewport_project (&viewports[j], at);

          g_assert_true (qd_rect_contains (&frame, pixel.x, pixel.y));
          g_assert_cmpint (qd_mask_row (coast->land, pixel.y)[(int) pixel.x], ==, known[i].land);
        }
    }
}

/* By `gmt select -Dc` at 200,000 even places, land covers 28.6% of the Earth. A globe must show the
 * same land as the map, right up to its limb and on any number of threads. */
static void
test_whole_earth (void)
{
  const QdViewport map = { { { 0, 0, 720, 360 }, { -180, -90, 180, 90 } } },
                   globe = { { { 0, 0, 300, 300 } }, { QD_PROJECTION_GLOBE, { -160, -10 }, 1 } };
  g_autoptr (QdBackdrop) flat = NULL, round = NULL, threaded = NULL;
  double share = 0;
  int wrong = 0;
  QdLonLat place;

  if (skips ())
    return;

  flat = get_coast (map, 1);
  for (int y = 0; y < 360; y++)
    for (int x = 0; x < 720; x++)
      share += qd_mask_row (flat->land, y)[x] / 255.0 * sin (G_PI * (y + 0.5) / 360);
  g_assert_cmpfloat_with_epsilon (share / (720 * 360 * M_2_PI), 0.286, 0.003);

  round = get_coast (globe, 1);
  threaded = get_coast (globe, 3);
  g_assert_cmpmem (qd_mask_row (round->shore, 0), 300 * 300, qd_mask_row (threaded->shore, 0),
                   300 * 300);
  for (int y = 0; y < 300; y++)
    for (int x = 0; x < 300; x++)
      if (qd_viewport_find_place (&globe, x + 0.5, y + 0.5, &place))
        {
          const QdVector3 at = qd_viewport_project (&map, place);

          wrong +=
              abs (qd_mask_row (round->land, y)[x] - qd_mask_row (flat->land, at.y)[(int) at.x])
              == 255;
        }
  g_assert_cmpint (wrong, <, 20);
}

/* Bins of every size meet in the Sahara at 0°, 20°N, and at the South Pole. */
static void
test_no_seams (void)
{
  for (int zoom = 10; zoom < 4000 && !skips (); zoom *= 3)
    for (int i = 0; i < 2; i++)
      {
        const QdProjection projection =
            i == 0 ? (QdProjection){ QD_PROJECTION_GLOBE, { 0.01, 20 }, zoom }
                   : (QdProjection){ QD_PROJECTION_POLAR, { 7, -89.99 }, 2 * zoom, 7 };
        g_autoptr (QdBackdrop) coast =
            get_coast ((QdViewport){ { { 0, 0, 63, 65 } }, projection }, 1);

        for (int y = 0; y < 65; y++)
          for (int x = 0; x < 63; x++)
            {
              g_assert_cmpint (qd_mask_row (coast->land, y)[x], ==, 255);
              g_assert_cmpint (qd_mask_row (coast->shore, y)[x], ==, 0);
            }
      }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/coast/known-places", test_known_places);
  g_test_add_func ("/coast/whole-earth", test_whole_earth);
  g_test_add_func ("/coast/no-seams", test_no_seams);
  return g_test_run ();
}
