/* Particles on a grid, in the kernels' terms, and running the kernels over them on a job's lanes.
 */

#pragma once

#include "qd-drift-dsp.h"
#include "qd-flow-field.h"

extern const QdProgram qd_drift_program;

typedef struct
{
  QdFlowGrid *grid;
  double longitude;   /* that is 0 to the kernels */
  QdDriftSea sea;     /* without nodes */
  GArray *axis_cells; /* the tables of a regular grid */
  gsize tables_bytes;
  guint64 tables_stamp;

  gsize n;
  QdParticle *released, *now;
  QdParticle *arrays[2]; /* each made when it is first needed */
  QdQueue *holder;       /* that may still have what is now, under the stamp */
  guint64 stamp;
} QdParticles;

/* Steps, and the pairs of fields that they pass through. */
typedef struct
{
  const QdDriftStep *steps;
  int n_steps;
  const QdDriftNode *nodes;
  gsize n_nodes;
  guint64 stamp;   /* of the nodes */
  double progress; /* its part of the job */
} QdDriftLeg;

/* A place of NaN gives a particle that is outside. Clear @self even if this fails. */
gboolean qd_particles_init (QdParticles *self,
                            QdFlowGrid *grid,
                            const QdLonLat *places,
                            gsize n,
                            QdJob *job,
                            GError **error);
void qd_particles_clear (QdParticles *self);

void qd_particles_rewind (QdParticles *self);

/* The particles after @leg, until the next call. They become what is now only if it @commits. */
const QdParticle *qd_particles_carry (QdParticles *self,
                                      const QdDriftLeg *leg,
                                      gboolean commits,
                                      QdJob *job,
                                      GError **error);

QdLonLat qd_particles_get_place (const QdParticles *self, const QdParticle *particle);
