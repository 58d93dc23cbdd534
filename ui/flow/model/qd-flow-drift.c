#include "qd-flow-drift.h"

#define MAX_DAYS 1e5

/* What the kept clouds may take, and what each does for a particle and for its trails. */
#define KEPT_BYTES (96 << 20)
#define PARTICLE_BYTES (sizeof (QdLonLat) + sizeof (float) + 1)
#define TRAILS_BYTES (1 << 20)

struct _QdFlowDrift
{
  QdRelease *release;
  QdDriftParams params;
  QdDrifter *drifter; /* NULL until it is needed */
  QdTrails *last;     /* what it last gave, or NULL */
  GQueue kept;        /* of QdTrails, the latest first */
};

static void
clear_drift (gpointer data)
{
  QdFlowDrift *self = data;

  g_queue_clear_full (&self->kept, (GDestroyNotify) qd_trails_unref);
  g_clear_pointer (&self->last, qd_trails_unref);
  g_clear_pointer (&self->drifter, qd_drifter_free);
  qd_release_unref (self->release);
}

void
qd_flow_drift_unref (QdFlowDrift *self)
{
  g_atomic_rc_box_release_full (self, clear_drift);
}

QdFlowDrift *
qd_flow_drift_new (QdFlowReader *reader, const QdFlowSettings *settings, QdJob *job, GError **error)
{
  const QdFlowParams *params = &settings->params;
  const QdReleaseParams places = qd_flow_choose_release (settings);
  QdFlowDrift drift = { .params = params->drift };

  drift.release =
      qd_release_new (reader, &(QdFlowSliceParams){ settings->released, params->slice.level }, NULL,
                      &places, params->drift.seed, job, error);
  return drift.release != NULL ? g_atomic_rc_box_dup (sizeof drift, &drift) : NULL;
}

double
qd_flow_drift_get_step_s (const QdFlowDrift *self)
{
  return self->drifter != NULL ? qd_drifter_get_step_s (self->drifter) : NAN;
}

static double
get_elapsed_s (const QdFlowDrift *self, int step, double blend)
{
  return qd_drift_get_time (self->release->slice->series, step, blend) - self->release->start_s;
}

static guint
count_kept (const QdFlowDrift *self)
{
  return KEPT_BYTES / (self->release->n_particles * PARTICLE_BYTES + TRAILS_BYTES);
}

static QdTrails *
find_kept (const QdFlowDrift *self, double elapsed_s)
{
  for (const GList *link = self->kept.head; link != NULL; link = link->next)
    if (qd_trails_get_elapsed_s (link->data) == elapsed_s)
      return link->data;
  return self->last != NULL && qd_trails_get_elapsed_s (self->last) == elapsed_s ? self->last
                                                                                 : NULL;
}

/* Readies a drifter that has not passed @elapsed_s, and lasts as long as the currents do. */
static gboolean
aim (QdFlowDrift *self, double elapsed_s, QdJob *job, GError **error)
{
  const int sense = elapsed_s < 0 ? -1 : 1;
  const QdFlowSeries *series = self->release->slice->series;
  const double start_s = self->release->start_s;

  if (!qd_drift_check_days (series, start_s, elapsed_s / QD_DAY_S, error))
    return FALSE;
  if (self->last != NULL && self->last->is_backward == (sense < 0)
      && self->last->cloud->elapsed_s <= fabs (elapsed_s))
    return TRUE;

  g_clear_pointer (&self->last, qd_trails_unref);
  g_clear_pointer (&self->drifter, qd_drifter_free);
  self->params.days = sense * MIN (qd_drift_count_days (series, start_s, sense), MAX_DAYS);
  self->drifter = qd_release_start (self->release, &self->params, job, error);
  return self->drifter != NULL;
}

static gboolean
advance (QdFlowDrift *self, double elapsed_s, gboolean keeps, QdJob *job, GError **error)
{
  QdTrails *trails =
      qd_trails_advance (self->last, self->release, self->drifter, elapsed_s, job, error);

  if (trails == NULL)
    return FALSE;

  if (keeps && find_kept (self, elapsed_s) == NULL)
    g_queue_push_head (&self->kept, g_atomic_rc_box_acquire (trails));
  if (self->kept.length > count_kept (self))
    qd_trails_unref (g_queue_pop_tail (&self->kept));
  g_clear_pointer (&self->last, qd_trails_unref);
  self->last = trails;
  return TRUE;
}

/* Stops at as many of the last steps before @elapsed_s as can be kept. */
static gboolean
pass_steps (QdFlowDrift *self,
            const QdFlowSlice *slice,
            double elapsed_s,
            QdJob *job,
            GError **error)
{
  const int sense = elapsed_s < 0 ? -1 : 1;

  for (int i = count_kept (self); i >= 0; i--)
    {
      const int step = CLAMP (slice->which.time - sense * i, 0, slice->series->n_steps - 1);
      const double stop_s = sense * get_elapsed_s (self, step, 0);

      if (stop_s > (self->last != NULL ? self->last->cloud->elapsed_s : 0)
          && stop_s < fabs (elapsed_s) && !advance (self, sense * stop_s, TRUE, job, error))
        return FALSE;
    }
  return TRUE;
}

QdTrails *
qd_flow_drift_seek (QdFlowDrift *self,
                    const QdFlowSlice *slice,
                    double steady_days,
                    QdJob *job,
                    GError **error)
{
  const gboolean is_steady = qd_drift_is_steady (slice->series);
  const double elapsed_s =
      is_steady ? steady_days * QD_DAY_S : get_elapsed_s (self, slice->which.time, slice->blend);
  QdTrails *kept = find_kept (self, elapsed_s);

  if (kept != NULL)
    return g_atomic_rc_box_acquire (kept);
  return aim (self, elapsed_s, job, error) && pass_steps (self, slice, elapsed_s, job, error)
                 && advance (self, elapsed_s, !is_steady && slice->blend == 0, job, error)
             ? g_atomic_rc_box_acquire (self->last)
             : NULL;
}
