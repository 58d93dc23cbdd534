/* Carries particles through the currents of a series. It holds only the few fields that they are
 * passing through. One thread at a time may call it. */

#pragma once

#include "qd-flow-reader.h"

typedef enum
{
  QD_PARTICLE_AFLOAT,
  QD_PARTICLE_BEACHED,
  QD_PARTICLE_OUTSIDE, /* it left the grid */
  QD_PARTICLE_IN_GAP,  /* it met water without a current */
  QD_N_PARTICLE_STATES,
} QdParticleState;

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

/* Releases a particle at each of @places, at @start_s on the clock of QdFlowTime. Fails if the
 * series does not last for the days. A particle that starts dry is never afloat. */
QdDrifter *qd_drifter_new (QdFlowReader *reader,
                           int level,
                           double start_s,
                           const QdLonLat *places,
                           gsize n,
                           const QdDriftParams *params,
                           QdJob *job,
                           GError **error);
void qd_drifter_free (QdDrifter *self);

/* Goes on to @elapsed_s after the release, or before it. The tracks do not depend on how often this
 * is called. */
QdCloud *qd_drifter_advance (QdDrifter *self, double elapsed_s, QdJob *job, GError **error);

void qd_cloud_unref (QdCloud *cloud);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdDrifter, qd_drifter_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdCloud, qd_cloud_unref)
