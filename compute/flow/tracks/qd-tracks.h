/* A whole drift: where its particles end, and as much of their way as an output needs. */

#pragma once

#include "qd-density.h"
#include "qd-file.h"
#include "qd-trails-draw.h"

#define QD_TRACKS_DATA_FORMATS ".csv .nc .geojson"

typedef enum
{
  QD_SAVE_TRACKS,
  QD_SAVE_BEACHING,
  QD_SAVE_DENSITY,
} QdTracksContent;

typedef struct
{
  int content;       /* QdTracksContent */
  double interval_s; /* between saved places, or a film's frames; NaN to suit the drift */
  double cell;       /* of the density, in degrees or a flat grid's metres; NaN likewise */
  const char *path;  /* that will be written, or NULL. It is no option, and is not owned */
} QdTracksParams;

static inline gboolean
qd_tracks_are_drawn (const QdTracksParams *params)
{
  return params->path != NULL && !qd_file_has_extension (params->path, QD_TRACKS_DATA_FORMATS);
}

/* Immutable, and an atomic reference-counted box. */
typedef struct
{
  QdRelease *release;
  QdDriftParams params; /* with the days and the step that were used */
  QdTracksContent content;
  QdCloud *cloud;    /* at the end */
  QdTrails *trails;  /* only for a figure or a film */
  QdDensity density; /* only if it is saved */
  double total_s;
  double interval_s; /* NaN if only the end is kept */
  gsize n_times;     /* the last is the end, which may come before a whole interval has passed */
  gsize n_bands;     /* of particles, each of which one thread writes at once */

  /* The places at each time, for tracks or a film. Those need them in another order than they come
   * in, so they wait in a file without a name. */
  QdOutput *spool;
  int descriptor;
} QdTracks;

/* @region is that of a density, and may be unset. */
QdTracks *qd_tracks_run (QdRelease *release,
                         const QdDriftParams *drift,
                         const QdTracksParams *params,
                         QdExtent region,
                         QdJob *job,
                         GError **error);
void qd_tracks_unref (QdTracks *self);

static inline double
qd_tracks_get_elapsed (const QdTracks *self, gsize time)
{
  return time + 1 < self->n_times ? time * self->interval_s : self->total_s;
}

/* How long a particle drifted. */
static inline double
qd_tracks_get_age (const QdTracks *self, gsize particle)
{
  return self->cloud->states[particle] == QD_PARTICLE_AFLOAT
             ? self->total_s
             : MIN (roundf (self->cloud->stopped_s[particle]), self->total_s);
}

static inline QdParticleState
qd_tracks_get_state (const QdTracks *self, gsize particle, gsize time)
{
  return qd_tracks_get_elapsed (self, time) < qd_tracks_get_age (self, particle)
             ? QD_PARTICLE_AFLOAT
             : self->cloud->states[particle];
}

/* In ISO 8601; NULL if the currents have no dates. */
char *qd_tracks_format_time (const QdTracks *self, double elapsed_s);

/* How the drift was made and what was assumed, in sentences. */
GStrv qd_tracks_dup_notes (const QdTracks *self);

/* The same as one English text, for a data file. */
char *qd_tracks_describe_plainly (const QdTracks *self);

static inline gboolean
qd_tracks_is_saved (const QdTracks *self, gsize particle)
{
  return self->content == QD_SAVE_TRACKS || self->cloud->states[particle] == QD_PARTICLE_BEACHED;
}

/* The @particles of @band, and the coordinates of each in turn at all times. */
QdLonLat *
qd_tracks_read_band (const QdTracks *self, gsize band, QdRange *particles, GError **error);

/* A QdFlowOverlay whose frames are the times. */
void qd_tracks_draw (cairo_t *cr, const QdViewport *viewport, guint time, gconstpointer tracks);

/* By QdParticleState, for files. */
extern const char *const qd_particle_state_names[QD_N_PARTICLE_STATES + 1];

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdTracks, qd_tracks_unref)
