/* A cloud of particles at one moment, with the way that some of them have come. */

#pragma once

#include "qd-release.h"

/* Up to this many particles each have a trail, and a mark of their own. */
#define QD_FEW_PARTICLES 200

/* Immutable, and an atomic reference-counted box. */
typedef struct _QdTrails
{
  QdRelease *release;
  QdCloud *cloud;
  gsize stride, n_trails; /* every so many particles, from the first, have a trail */
  double interval_s;      /* between their past places */
  gsize n_moments;
  QdLonLat *past; /* moment by moment, from the release */
  gboolean is_backward;
  const struct _QdTrails *whole; /* of which these are the start, in a film; otherwise NULL */
} QdTrails;

/* Takes @drifter on to @elapsed_s, which is negative if it goes backwards. @before is what the last
 * call with it returned, which is of no later moment, or NULL. */
QdTrails *qd_trails_advance (const QdTrails *before,
                             QdRelease *release,
                             QdDrifter *drifter,
                             double elapsed_s,
                             QdJob *job,
                             GError **error);
void qd_trails_unref (QdTrails *self);

/* The degrees that the trails and the cloud cover, with a margin. */
QdExtent qd_trails_find_extent (const QdTrails *self);

#define QD_EXTENT_EMPTY ((QdExtent){ INFINITY, INFINITY, -INFINITY, -INFINITY })

/* @extent, grown to hold @places, each taken within 180° of the longitude @middle. */
QdExtent qd_extent_add_places (QdExtent extent, const QdLonLat *places, gsize n, double middle);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdTrails, qd_trails_unref)
