#include "qd-tracks-figure.h"

#include "qd-flow-lic.h"
#include "qd-trails-draw.h"

static void
draw_end (cairo_t *cr, const QdViewport *viewport, guint frame, gconstpointer data)
{
  const QdTracks *tracks = data;

  qd_trails_draw (tracks->trails, cr, viewport);
  qd_trails_draw_key (tracks->trails, cr, viewport);
}

/* An earlier moment has its places in the spool, and the start of the same trails. */
static void
draw_frame (cairo_t *cr, const QdViewport *viewport, guint frame, gconstpointer data)
{
  const QdTracks *tracks = data;
  const gsize n = tracks->cloud->n;
  GError *failure = NULL;
  g_autofree QdLonLat *places =
      qd_tracks_read (tracks, (QdRange){ 0, n }, (QdRange){ frame, 1 }, &failure);
  g_autofree guint8 *states = places != NULL ? qd_try_alloc (n, 1, &failure) : NULL;
  QdCloud cloud = {
    .n = n, .places = places, .states = states, .elapsed_s = qd_tracks_get_elapsed (tracks, frame)
  };
  QdTrails trails = *tracks->trails;

  if (states == NULL)
    {
      qd_paint_keep_failure (cr, failure);
      return;
    }

  for (gsize i = 0; i < n; i++)
    cloud.counts[states[i] = qd_tracks_get_state (tracks, i, frame)]++;
  trails.cloud = &cloud;
  trails.n_moments = floor (cloud.elapsed_s / trails.interval_s) + 1;
  draw_end (cr, viewport, frame, &(QdTracks){ .trails = &trails });
}

static QdFlowViewParams
frame_drift (const QdTracks *tracks, QdFlowViewParams view)
{
  view.projection = qd_flow_choose_projection (tracks->release->slice->series->grid, &view);
  if (!qd_extent_is_set (&view.extent))
    {
      const QdExtent box = qd_trails_find_extent (tracks->trails);
      const QdLonLat low = qd_ground_get_coordinates (tracks->release->ground,
                                                      (QdLonLat){ box.x_min, box.y_min }),
                     high = qd_ground_get_coordinates (tracks->release->ground,
                                                       (QdLonLat){ box.x_max, box.y_max });

      view.extent = (QdExtent){ low.longitude, low.latitude, high.longitude, high.latitude };
    }
  return view;
}

static double
find_position (const QdTracks *tracks, gsize time)
{
  return qd_drift_find_position (
      tracks->release->slice->series,
      tracks->release->start_s
          + copysign (qd_tracks_get_elapsed (tracks, time), tracks->params.days));
}

static gboolean
save_figure (const QdTracks *tracks, const QdFlowFilm *film, QdJob *job, GError **error)
{
  const double position = find_position (tracks, tracks->n_times - 1);
  QdFlowSliceParams which = *film->slice;
  g_autoptr (QdFlowSlice) slice = NULL;
  g_autoptr (QdFlowPicture) picture = NULL;
  QdFlowViewParams params = *film->view;
  QdFlowView view;

  which.time = position;
  return (slice = qd_flow_slice_read (film->reader, &which, position - which.time, job, error))
             != NULL
         && qd_flow_fit_frame (slice, film->figure, &params, job, error)
         && qd_flow_choose_view (&view, slice, &params, job, error)
         && (picture = qd_flow_render (slice, &view, job, error)) != NULL
         && qd_flow_save_picture (picture, film->figure, film->path, job, error);
}

/* Frames resume only if the same particles were released at the same time. */
static gboolean
save_film (const QdTracks *tracks, QdFlowFilm film, QdJob *job, GError **error)
{
  const QdRelease *release = tracks->release;
  g_autoptr (QdBatch) batch = qd_batch_new (job);
  g_autoptr (GArray) moments = g_array_new (FALSE, FALSE, sizeof (double));
  g_autofree char *places = g_compute_checksum_for_data (G_CHECKSUM_SHA256,
                                                         (const guint8 *) release->particles,
                                                         release->n_particles * sizeof (QdLonLat)),
                  *settings = g_strdup_printf ("%stime=%.0f\nparticles=%s\n", film.settings,
                                               release->start_s, places);
  g_auto (QdFlowFilmReport) report = { 0 };

  for (gsize time = 0; time < tracks->n_times; time++)
    g_array_append_val (moments, ((double){ find_position (tracks, time) }));
  film.moments = moments;
  film.settings = settings;
  film.batch = batch;
  return qd_flow_film_write (&film, &report, error);
}

gboolean
qd_tracks_draw (const QdTracks *tracks, const QdFlowFilm *film, QdJob *job, GError **error)
{
  const QdFlowViewParams view = frame_drift (tracks, *film->view);
  g_auto (GStrv) notes = qd_tracks_dup_notes (tracks);
  QdFlowFigureParams figure = *film->figure;
  QdFlowFilm drawn = *film;

  figure.overlay =
      (QdFlowOverlay){ tracks->spool != NULL ? draw_frame : draw_end, tracks, .notes = notes };
  drawn.reader = tracks->release->slice->reader;
  drawn.slice = &tracks->release->slice->which;
  drawn.view = &view;
  drawn.figure = &figure;
  return tracks->spool != NULL ? save_film (tracks, drawn, job, error)
                               : save_figure (tracks, &drawn, job, error);
}
