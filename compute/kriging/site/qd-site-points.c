#include "qd-site-points.h"

static void
clear_points (gpointer data)
{
  QdSitePoints *points = data;

  g_free (points->name);
  g_free (points->coordinates);
  g_free (points->z);
  for (guint i = 0; i < QD_MAX_DRIFT_VARIABLES; i++)
    g_free (points->drift[i]);
  g_free (points->observed);
}

void
qd_site_points_unref (QdSitePoints *points)
{
  g_atomic_rc_box_release_full (points, clear_points);
}
