#include "qd-site.h"

QdSite *
qd_site_new (QdSamples *samples)
{
  return samples != NULL ? g_atomic_rc_box_dup (sizeof (QdSite), &(QdSite){ samples }) : NULL;
}

static void
clear_site (gpointer data)
{
  QdSite *site = data;

  qd_samples_unref (site->samples);
  g_clear_pointer (&site->boundary, qd_boundary_unref);
  g_clear_pointer (&site->points, qd_site_points_unref);
  for (guint i = 0; i < QD_MAX_DRIFT_VARIABLES; i++)
    g_clear_pointer (&site->rasters[i], qd_drift_raster_free);
}

void
qd_site_unref (QdSite *site)
{
  g_atomic_rc_box_release_full (site, clear_site);
}
