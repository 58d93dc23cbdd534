#include "qd-flow-lic.h"
#include "qd-flow.h"
#include "qd-particles.h"
#include "qd-tracks-files.h"

#define POLAR_LATITUDE 80

/* A job that draws needs the kernels of the texture as its own. */
static gboolean
set_up (gconstpointer params, QdJob *job, GError **error)
{
  return qd_job_set_up (job,
                        qd_tracks_are_drawn (&((const QdFlowParams *) params)->tracks)
                            ? &qd_flow_program
                            : &qd_drift_program,
                        error);
}

static gpointer
load (const char *const *paths, gconstpointer params, QdJob *job, GError **error)
{
  return qd_flow_workload.load (paths, params, job, error);
}

static gpointer
fetch (gpointer reader, gconstpointer values, QdJob *job, GError **error)
{
  const QdFlowParams *params = values;
  const QdFlowSeries *series = qd_flow_reader_get_series (reader);
  const char *path = params->tracks.path, *table[] = { params->release.path, NULL };

  if (path != NULL
      && !(qd_file_check_not_input (path, (const char *const *) series->paths, error)
           && qd_file_check_not_input (path, table, error)))
    return NULL;
  return qd_release_new (reader, &params->slice, params->time, &params->release, params->drift.seed,
                         job, error);
}

static gpointer
run (gpointer release, gconstpointer values, QdJob *job, GError **error)
{
  const QdFlowParams *params = values;

  return qd_tracks_run (release, &params->drift, &params->tracks, params->view.extent, job, error);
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
save_figure (const QdTracks *tracks,
             QdFlowParams *params,
             const char *path,
             QdJob *job,
             GError **error)
{
  const double end = find_position (tracks, 0);
  g_autoptr (QdFlowSlice) slice = NULL;
  g_autoptr (QdFlowPicture) picture = NULL;

  params->slice.time = end;
  return (slice = qd_flow_slice_read (tracks->release->slice->reader, &params->slice,
                                      end - floor (end), job, error))
             != NULL
         && (picture = qd_flow_workload.run (slice, params, job, error)) != NULL
         && qd_flow_workload.write (picture, params, path, job, error);
}

/* Frames resume only if the same particles were released at the same time. */
static gboolean
save_film (const QdTracks *tracks,
           QdFlowParams *params,
           const char *path,
           QdJob *job,
           GError **error)
{
  const QdRelease *release = tracks->release;
  g_autoptr (QdBatch) batch = qd_batch_new (job);
  g_autoptr (GArray) moments = g_array_new (FALSE, FALSE, sizeof (double));
  g_autofree char *options = qd_flow_params_describe_frames (&qd_drift_params, params),
                  *places = g_compute_checksum_for_data (G_CHECKSUM_SHA256,
                                                         (const guint8 *) release->particles,
                                                         release->n_particles * sizeof (QdLonLat)),
                  *settings = g_strdup_printf ("%stime=%.0f\nparticles=%s\n", options,
                                               release->start_s, places);
  g_auto (QdFlowFilmReport) report = { 0 };

  for (gsize time = 0; time < tracks->n_times; time++)
    g_array_append_val (moments, ((double){ find_position (tracks, time) }));
  params->film.moments = moments;
  return qd_flow_film_write (&(QdFlowFilm){ release->slice->reader, &params->slice, &params->view,
                                            &params->figure, &params->film, settings, path, batch },
                             &report, error);
}

/* What the options leave open is framed on the drift. A plain map cannot show one near a pole. */
static void
frame_drift (const QdTracks *tracks, QdFlowViewParams *view)
{
  const QdFlowGrid *grid = tracks->release->slice->series->grid;
  const QdExtent box = qd_trails_find_extent (tracks->trails);
  const QdProjectionKind kind = qd_flow_choose_projection (grid, view);
  const gboolean is_polar =
      box.y_min * box.y_max > 0 && MAX (box.y_max, -box.y_min) > POLAR_LATITUDE;

  if (qd_extent_is_set (&view->extent))
    return;
  if (view->projection == QD_PARAM_UNSET)
    view->projection = is_polar && kind == QD_PROJECTION_MAP ? QD_PROJECTION_POLAR : kind;
  view->extent = qd_flow_get_coordinates (&grid->ground, box);
}

static gboolean
write_result (gpointer result, gconstpointer values, const char *path, QdJob *job, GError **error)
{
  const QdTracks *tracks = result;
  QdFlowParams params = *(const QdFlowParams *) values;
  g_auto (GStrv) notes = qd_tracks_dup_notes (tracks);

  if (tracks->trails == NULL)
    return qd_file_has_extension (path, ".nc") ? qd_tracks_save_netcdf (tracks, path, job, error)
                                               : qd_tracks_save_text (tracks, path, job, error);

  params.figure.overlay = (QdFlowOverlay){ qd_tracks_draw, tracks, .notes = notes };
  params.film = (QdFlowFilmParams){ .substeps = 1, params.film.frame_rate, params.film.policy };
  params.view.ftle_days = NAN;
  frame_drift (tracks, &params.view);
  return (tracks->spool != NULL ? save_film : save_figure) (tracks, &params, path, job, error);
}

const QdWorkload qd_drift_workload = {
  .name = "flow",
  .command = "drift",
  .title = N_ ("Flow"),
  .params = &qd_drift_params,
  .program = &qd_drift_program,
  .output_formats = QD_TRACKS_DATA_FORMATS " " QD_FIGURE_FORMATS " " QD_FLOW_VIDEO_FORMATS,
  .set_up = set_up,
  .load = load,
  .source_unref = (GDestroyNotify) qd_flow_reader_unref,
  .fetch = fetch,
  .fetched_unref = (GDestroyNotify) qd_release_unref,
  .run = run,
  .result_unref = (GDestroyNotify) qd_tracks_unref,
  .write = write_result,
};
