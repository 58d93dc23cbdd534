/* Where and when the particles of a drift start. */

#pragma once

#include "qd-drifter.h"
#include "qd-flow-picture.h"
#include "qd-release-table.h"

typedef struct
{
  GStrv places;          /* "LON,LAT" each */
  char *path, *encoding; /* of a table of more */
  int count;             /* of particles at each place */
  double radius_km;
} QdReleaseParams;

/* Immutable, and an atomic reference-counted box. */
typedef struct
{
  QdFlowSlice *slice; /* at the start */
  const QdGround *ground;
  double start_s; /* on the clock of QdFlowTime */
  GArray *points; /* of QdReleasePoint */
  gsize longest_name;
  int count;
  double radius_km;
  gsize n_particles;
  QdLonLat *particles; /* point by point */
  double west;         /* of the turn of longitude that the points were given in */
  double middle;       /* their mean longitude, in that turn */
} QdRelease;

/* Releases at the level of @at. The moment is that of @time, a step or a date; or else the
 * table's; or else the step of @at. Fails if a point has no current. */
QdRelease *qd_release_new (QdFlowReader *reader,
                           const QdFlowSliceParams *at,
                           const char *time,
                           const QdReleaseParams *params,
                           int seed,
                           QdJob *job,
                           GError **error);
void qd_release_unref (QdRelease *self);

QdDrifter *
qd_release_start (const QdRelease *self, const QdDriftParams *params, QdJob *job, GError **error);

static inline QdLonLat
qd_release_get_centre (const QdRelease *self, guint point)
{
  const QdLonLat given = g_array_index (self->points, QdReleasePoint, point).given;

  return qd_ground_find_place (self->ground, given.longitude, given.latitude);
}

/* That of the point at which @particle was released. It may be empty. */
static inline const char *
qd_release_get_name (const QdRelease *self, gsize particle)
{
  const char *name = g_array_index (self->points, QdReleasePoint, particle / self->count).name;

  return name != NULL ? name : "";
}

/* A particle's @place as the user would give it, to about a millimetre. */
static inline QdLonLat
qd_release_get_coordinates (const QdRelease *self, QdLonLat place)
{
  const double parts = self->ground->is_flat ? 1e3 : 1e8;

  place.longitude = qd_longitude_from (place.longitude, self->west);
  place = qd_ground_get_coordinates (self->ground, place);
  return (QdLonLat){ rint (place.longitude * parts) / parts,
                     rint (place.latitude * parts) / parts };
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdRelease, qd_release_unref)
