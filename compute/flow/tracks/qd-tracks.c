#include "qd-tracks.h"

#include "qd-alloc.h"
#include "qd-flow-film.h"
#include "qd-ticks.h"

#include <errno.h>
#include <unistd.h>

#define DEFAULT_DAYS 10

/* Without a given interval, a film has up to so many frames, and a file about so many places. */
#define FILM_FRAMES 360
#define SAVED_PLACES 5e6

#define MAX_TIMES 1e6
#define BAND_PLACES 65536

const char *const qd_particle_state_names[] = { "afloat", "beached", "outside", "in_gap", NULL };

static void
clear_tracks (gpointer data)
{
  QdTracks *self = data;

  qd_release_unref (self->release);
  g_clear_pointer (&self->cloud, qd_cloud_unref);
  g_clear_pointer (&self->trails, qd_trails_unref);
  g_clear_pointer (&self->spool, qd_output_free);
  g_free (self->density.counts);
}

void
qd_tracks_unref (QdTracks *self)
{
  g_atomic_rc_box_release_full (self, clear_tracks);
}

static gboolean
choose_times (QdTracks *self, double interval_s, gboolean is_film, GError **error)
{
  const double most = is_film ? FILM_FRAMES
                              : MIN (CLAMP (SAVED_PLACES / self->release->n_particles, 20, 1000),
                                     self->total_s / self->params.step_s + 1e-6);

  self->interval_s = isnan (interval_s)
                         ? MAX (qd_ticks_choose (QD_AXIS_CLOCK, 0, self->total_s, most, 1).step, 1)
                         : interval_s;
  self->n_times = MAX (ceil (self->total_s / self->interval_s - 1e-6), self->total_s > 0) + 1;
  return self->n_times <= MAX_TIMES
         || qd_fail (error, QD_ERROR_USAGE,
                     _ ("An interval of %g s gives over a million times. Choose a longer one."),
                     self->interval_s);
}

/* It lies beside the output if it can, since the temporary folder may be memory. */
static gboolean
open_spool (QdTracks *self, const char *path, gboolean is_folder, GError **error)
{
  g_autofree char *name = g_uuid_string_random (),
                  *temporary = g_build_filename (g_get_tmp_dir (), name, NULL);

  self->spool = qd_output_new (is_folder || qd_output_is_stream (path) ? temporary : path, error);
  return self->spool != NULL
         && (self->descriptor = qd_output_get_descriptor (self->spool, error)) >= 0;
}

/* Without a spool, the end is the only time. */
static gboolean
follow (QdTracks *self, QdDrifter *drifter, gboolean has_trails, QdJob *job, GError **error)
{
  const gsize size = self->release->n_particles * sizeof (QdLonLat);

  for (gsize time = 0; time < self->n_times; time++)
    {
      const double elapsed_s = copysign (qd_tracks_get_elapsed (self, time), self->params.days);
      g_autoptr (QdTrails) before = g_steal_pointer (&self->trails);
      double start_ms;

      g_clear_pointer (&self->cloud, qd_cloud_unref);
      if (has_trails)
        self->trails = qd_trails_advance (before, self->release, drifter, elapsed_s, job, error);
      else
        self->cloud = qd_drifter_advance (drifter, fabs (elapsed_s), job, error);
      if (self->trails != NULL)
        self->cloud = g_atomic_rc_box_acquire (self->trails->cloud);
      if (self->cloud == NULL || self->spool == NULL)
        return self->cloud != NULL;

      start_ms = qd_now_ms ();
      if (!qd_output_write_at (self->spool, time * size,
                               time > 0 ? self->cloud->places : self->release->particles, size))
        return qd_output_check (self->spool, error);
      qd_job_count_writing (job, start_ms);
    }
  return TRUE;
}

QdTracks *
qd_tracks_run (QdRelease *release,
               const QdDriftParams *drift,
               const QdTracksParams *params,
               QdExtent region,
               QdJob *job,
               GError **error)
{
  const char *path = params->path;
  const gboolean is_drawn = qd_tracks_are_drawn (params), is_saved = path != NULL && !is_drawn,
                 is_film = is_drawn && qd_flow_is_film (path, &(QdFlowFilmParams){ 0 });
  const double days_left = qd_drift_count_days (release->slice->series, release->start_s, 1);
  g_autoptr (QdTracks) self = g_atomic_rc_box_new (QdTracks);
  g_autoptr (QdDrifter) drifter = NULL;

  *self = (QdTracks){ g_atomic_rc_box_acquire (release), *drift, params->content, .interval_s = NAN,
                      .n_times = 1 };
  if (is_drawn && self->content != QD_SAVE_TRACKS)
    return qd_fail_null (error, QD_ERROR_USAGE, _ ("Beaching and density are saved as one of: %s."),
                         QD_TRACKS_DATA_FORMATS);
  if (is_saved && release->ground->is_flat && qd_file_has_extension (path, ".geojson"))
    return qd_fail_null (error, QD_ERROR_USAGE,
                         _ ("GeoJSON holds longitudes and latitudes, and this grid has none."));
  if (isnan (drift->days))
    self->params.days = days_left > 0 ? MIN (days_left, DEFAULT_DAYS) : DEFAULT_DAYS;
  if ((drifter = qd_release_start (release, &self->params, job, error)) == NULL)
    return NULL;

  self->params.step_s = qd_drifter_get_step_s (drifter);
  self->total_s = round (fabs (self->params.days) * QD_DAY_S * 1e3) / 1e3;
  if ((is_film || (is_saved && self->content == QD_SAVE_TRACKS))
      && (!choose_times (self, params->interval_s, is_film, error)
          || !open_spool (self, path, is_film && !qd_flow_is_video (path), error)))
    return NULL;

  self->n_bands = qd_div_up (release->n_particles, qd_div_up (BAND_PLACES, self->n_times));
  if (!follow (self, drifter, is_drawn, job, error)
      || (is_saved && self->content == QD_SAVE_DENSITY
          && !qd_density_count (&self->density, self->cloud, release, params->cell, region, error)))
    return NULL;
  return g_steal_pointer (&self);
}

char *
qd_tracks_format_time (const QdTracks *self, double elapsed_s)
{
  const QdFlowSeries *series = self->release->slice->series;
  const QdFlowDate date =
      qd_flow_date_at (series->metadata->calendar,
                       round (self->release->start_s + copysign (elapsed_s, self->params.days)));

  return qd_flow_date_is_known (&series->steps[0].time.date) ? qd_flow_date_to_iso (&date) : NULL;
}

GStrv
qd_tracks_dup_notes (const QdTracks *self)
{
  const QdFlowSeries *series = self->release->slice->series;
  g_autoptr (GStrvBuilder) notes = g_strv_builder_new ();
  g_auto (GStrv) conventions = qd_flow_notes_format (series->metadata->notes);
  g_autofree char *method =
      g_strdup_printf (self->params.diffusivity > 0
                           ? _ ("Drift by RK4 in steps of %g s, with a diffusivity of %g m²/s.")
                           : _ ("Drift by RK4 in steps of %g s, without diffusion."),
                       self->params.step_s, self->params.diffusivity);

  g_strv_builder_add (notes, method);
  if (qd_drift_is_steady (series))
    g_strv_builder_add (notes, _ (QD_DRIFT_STEADY_NOTE));
  g_strv_builder_addv (notes, (const char **) conventions);
  return g_strv_builder_end (notes);
}

char *
qd_tracks_describe_plainly (const QdTracks *self)
{
  QD_PLAIN_LOCALE_SCOPE;
  g_auto (GStrv) notes = qd_tracks_dup_notes (self);

  return g_strjoinv (" ", notes);
}

static gboolean
read_places (const QdTracks *self, QdRange particles, gsize time, QdLonLat *places, GError **error)
{
  const gssize size = particles.count * sizeof *places;

  if (self->spool == NULL)
    memcpy (places, self->cloud->places + particles.first, size);
  else if (pread (self->descriptor, places, size,
                  (time * self->cloud->n + particles.first) * sizeof *places)
           != size)
    return qd_fail (error, QD_ERROR_OUTPUT, _ ("The tracks cannot be read back: %s."),
                    g_strerror (errno));
  return TRUE;
}

QdLonLat *
qd_tracks_read_band (const QdTracks *self, gsize band, QdRange *particles, GError **error)
{
  const gsize first = self->cloud->n * band / self->n_bands,
              n = self->cloud->n * (band + 1) / self->n_bands - first;
  g_autofree QdLonLat *tracks =
      qd_try_alloc_unfilled (n * (self->n_times + 1), sizeof *tracks, error);

  *particles = (QdRange){ first, n };
  for (gsize time = 0; tracks != NULL && time < self->n_times; time++)
    {
      QdLonLat *places = tracks + n * self->n_times; /* the spare row */

      if (!read_places (self, *particles, time, places, error))
        return NULL;
      for (gsize i = 0; i < n; i++)
        tracks[i * self->n_times + time] = qd_release_get_coordinates (self->release, places[i]);
    }
  return g_steal_pointer (&tracks);
}

/* An earlier time has the start of the same trails. */
void
qd_tracks_draw (cairo_t *cr, const QdViewport *viewport, guint time, gconstpointer tracks)
{
  const QdTracks *self = tracks;
  const gsize n = self->cloud->n;
  GError *failure = NULL;
  g_autofree QdLonLat *places = qd_try_alloc_unfilled (n, sizeof *places + 1, &failure);
  QdCloud cloud = { n, places, .elapsed_s = qd_tracks_get_elapsed (self, time) };
  QdTrails trails = *self->trails;

  if (places == NULL || !read_places (self, (QdRange){ 0, n }, time, places, &failure))
    {
      qd_paint_keep_failure (cr, failure);
      return;
    }

  cloud.states = (guint8 *) (places + n);
  for (gsize i = 0; i < n; i++)
    cloud.counts[cloud.states[i] = qd_tracks_get_state (self, i, time)]++;
  trails.whole = self->trails;
  trails.cloud = &cloud;
  trails.n_moments = floor (cloud.elapsed_s / trails.interval_s) + 1;
  qd_trails_draw (&trails, cr, viewport);
  qd_trails_draw_key (&trails, cr, viewport);
}
