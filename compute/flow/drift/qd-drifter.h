/* Carries particles through the currents of a series. It holds only the few fields that they are
 * passing through. One thread at a time may call it. */

#pragma once

#include "qd-drift-time.h"
#include "qd-flow-reader.h"
#include "qd-particles.h"

typedef struct
{
  double days;   /* negative to go backwards */
  double step_s; /* NaN for one that suits the grid and its currents */
  double diffusivity;
  int seed;
} QdDriftParams;

/* The particles at one moment. Immutable, and an atomic reference-counted box. */
typedef struct
{
  gsize n;
  QdLonLat *places;
  guint8 *states;   /* QdParticleState */
  float *stopped_s; /* how long each drifted, if it is no longer afloat */
  gsize counts[QD_N_PARTICLE_STATES];
  double elapsed_s; /* never negative */
} QdCloud;

typedef struct _QdDrifter QdDrifter;

/* Where the currents come from. */
typedef struct
{
  QdFlowReader *reader; /* may be NULL if there are fields and a step is given */
  int level;
  double start_s; /* on the clock of QdFlowTime */

  /* If there are any, these stand in for the reader's, and must outlast the drifter. The first is
   * at the start, and one alone is steady. */
  QdFlowField *const *fields;
  int n_fields;
  double interval_s;

  gboolean is_smooth; /* currents on a mesh's faces are taken as pictures take them, at its nodes */
  double progress;    /* the part of the job that the whole drift is; 0 to report none */
} QdDriftSource;

/* Releases a particle at each of @places. Fails if the series does not last for the days. A
 * particle that starts dry is never afloat. */
QdDrifter *qd_drifter_new (const QdDriftSource *source,
                           const QdLonLat *places,
                           gsize n,
                           const QdDriftParams *params,
                           QdJob *job,
                           GError **error);
void qd_drifter_free (QdDrifter *self);

double qd_drifter_get_step_s (const QdDrifter *self);

/* The particles at @elapsed_s after the release or, backwards, before it; at most at the end of the
 * days. A moment that has passed starts the drift again. The tracks do not depend on how often this
 * is called, and it can be called again after a failure. */
QdCloud *qd_drifter_advance (QdDrifter *self, double elapsed_s, QdJob *job, GError **error);

/* The same, but the cloud has only the first particle and every @stride-th after it. */
QdCloud *
qd_drifter_sample (QdDrifter *self, double elapsed_s, gsize stride, QdJob *job, GError **error);

/* The same as the kernels leave them, until the next call; and as they were released. */
const QdParticle *qd_drifter_carry (QdDrifter *self, double elapsed_s, QdJob *job, GError **error);
const QdParticle *qd_drifter_get_released (const QdDrifter *self);

void qd_cloud_unref (QdCloud *cloud);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdDrifter, qd_drifter_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdCloud, qd_cloud_unref)
