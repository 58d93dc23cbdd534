#include "qd-density.h"
#include "qd-file.h"
#include "qd-flow-lic.h"
#include "qd-flow.h"
#include "qd-particles.h"
#include "qd-tracks-figure.h"
#include "qd-tracks-netcdf.h"
#include "qd-tracks-text.h"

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
  const char *path = params->tracks.path;

  if (path != NULL
      && !(
          qd_file_check_not_input (
              path, (const char *const *) qd_flow_reader_get_series (reader)->paths, error)
          && qd_file_check_not_input (path, (const char *[]){ params->release.path, NULL }, error)))
    return NULL;
  return qd_release_new (reader, &params->slice, params->time, &params->release, params->drift.seed,
                         job, error);
}

static gpointer
run (gpointer release, gconstpointer values, QdJob *job, GError **error)
{
  const QdFlowParams *params = values;

  return qd_tracks_run (release, &params->drift, &params->tracks, job, error);
}

static gboolean
write_result (gpointer tracks, gconstpointer values, const char *path, QdJob *job, GError **error)
{
  const QdFlowParams *params = values;

  if (qd_tracks_are_drawn (&params->tracks))
    {
      g_autofree char *settings = qd_flow_params_describe_frames (&qd_drift_params, params);

      return qd_tracks_draw (tracks,
                             &(QdFlowFilm){ .view = &params->view,
                                            .figure = &params->figure,
                                            .params = &params->film,
                                            .settings = settings,
                                            .path = path },
                             job, error);
    }
  if (params->tracks.content == QD_SAVE_DENSITY)
    return qd_density_save (tracks, params->tracks.cell, &params->view.extent, path, error);
  if (!qd_file_has_extension (path, ".nc"))
    return qd_tracks_save_text (tracks, params->tracks.content, path, job, error);
  return params->tracks.content == QD_SAVE_BEACHING
             ? qd_tracks_save_beaching_netcdf (tracks, path, error)
             : qd_tracks_save_netcdf (tracks, path, job, error);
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
