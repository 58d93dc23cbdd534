#include "qd-kriging-targets.h"

QdKrigingTargets *
qd_kriging_targets_new (QdSite *site, const QdKrigingGrid *grid, QdJob *job, GError **error)
{
  QdKrigingTargets *self = g_atomic_rc_box_new (QdKrigingTargets);

  *self = (QdKrigingTargets){ *grid, g_atomic_rc_box_acquire (site), site->points };
  if (site->points != NULL)
    self->grid = (QdKrigingGrid){ QD_EXTENT_UNSET, { site->points->n, 1 } };
  return self;
}

static void
clear_targets (gpointer data)
{
  QdKrigingTargets *self = data;

  qd_site_unref (self->site);
  g_free (self->is_inside);
  for (guint i = 0; i < QD_MAX_DRIFT_VARIABLES; i++)
    qd_memory_free (self->drift[i]);
}

void
qd_kriging_targets_unref (QdKrigingTargets *targets)
{
  g_atomic_rc_box_release_full (targets, clear_targets);
}
