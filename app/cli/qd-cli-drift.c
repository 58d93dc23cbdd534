/* The drift command. */

#include "qd-cli.h"
#include "qd-flow-frame-folder.h"
#include "qd-flow.h"

#define MAX_LISTED 10000
#define MAX_PRINTED 20

static void
report_particles (QdCall *call, const QdTracks *tracks)
{
  const QdCloud *cloud = tracks->cloud;
  const QdGround *ground = tracks->release->ground;

  qd_json_begin_array (call->json, "particles");
  for (gsize i = 0; i < cloud->n; i++)
    {
      const QdLonLat end = qd_release_get_coordinates (tracks->release, cloud->places[i]);
      const char *name = qd_release_get_name (tracks->release, i),
                 *status = qd_particle_state_names[cloud->states[i]];

      qd_json_begin_object (call->json, NULL);
      qd_json_add_double (call->json, ground->is_flat ? "x" : "lon", end.longitude);
      qd_json_add_double (call->json, ground->is_flat ? "y" : "lat", end.latitude);
      qd_json_add_string (call->json, "status", status);
      qd_json_add_double (call->json, "elapsed_s", qd_tracks_get_age (tracks, i));
      if (*name != '\0')
        qd_json_add_string (call->json, "release", name);
      qd_json_end_object (call->json);
      if (cloud->n <= MAX_PRINTED)
        qd_call_print (call, "  %zu  %.5f %.5f  %s  %s%s%s", i, end.longitude, end.latitude, status,
                       qd_label_period (qd_tracks_get_age (tracks, i)).text,
                       *name != '\0' ? "  " : "", name);
    }
  qd_json_end_array (call->json);
}

static void
report (QdCall *call, const QdTracks *tracks)
{
  const QdFlowSlice *slice = tracks->release->slice;
  g_auto (GStrv) notes = qd_tracks_dup_notes (tracks);
  g_autofree char *start = qd_tracks_format_time (tracks, 0),
                  *end = qd_tracks_format_time (tracks, tracks->total_s),
                  *counts = qd_cloud_describe (tracks->cloud),
                  *when = qd_flow_slice_describe_time (slice);

  qd_json_add_string (call->json, "u", slice->series->metadata->u_name);
  qd_json_add_string (call->json, "v", slice->series->metadata->v_name);
  qd_json_add_int (call->json, "level", slice->which.level);
  qd_json_add_string (call->json, "start", start);
  qd_json_add_string (call->json, "end", end);
  qd_json_add_double (call->json, "days", tracks->params.days);
  qd_json_add_double (call->json, "step_s", tracks->params.step_s);
  qd_json_add_double (call->json, "interval_s", tracks->interval_s);
  qd_json_add_strings (call->json, "conventions", (const char *const *) notes);
  qd_json_add_int (call->json, "released", tracks->cloud->n);
  qd_json_begin_object (call->json, "counts");
  for (QdParticleState state = 0; state < QD_N_PARTICLE_STATES; state++)
    qd_json_add_int (call->json, qd_particle_state_names[state], tracks->cloud->counts[state]);
  qd_json_end_object (call->json);

  for (guint i = 0; notes[i] != NULL; i++)
    qd_call_print (call, "%s", notes[i]);
  if (start != NULL)
    qd_call_print (call, _ ("Start: %s"), when);
  qd_call_print (call, tracks->params.days < 0 ? _ ("Traced back for %s") : _ ("Adrift for %s"),
                 qd_label_period (tracks->total_s).text);
  qd_call_print (call, "%s", counts);
  if (tracks->cloud->n <= (call->common->json ? MAX_LISTED : MAX_PRINTED))
    report_particles (call, tracks);
}

void
qd_call_check_flow_view (QdCall *call)
{
  const QdFlowParams *params = call->params;

  if (params->view.size.width > 0 && params->figure.frame_size.width > 0)
    qd_job_warn (call->job, _ ("--frame-size chooses the size, so --size does nothing."));
  if (params->view.projection != QD_PARAM_UNSET && params->view.projection < QD_PROJECTION_POLAR)
    {
      qd_call_warn_idle (call, "centre", "projection polar|globe");
      qd_call_warn_idle (call, "zoom", "projection polar|globe");
    }
  if (params->view.projection != QD_PARAM_UNSET && params->view.projection != QD_PROJECTION_POLAR)
    qd_call_warn_idle (call, "meridian", "projection polar");
}

static void
warn_of_idle_options (QdCall *call, const QdTracks *tracks)
{
  const QdFlowParams *params = call->params;

  qd_call_check_flow_view (call);
  if (params->release.count > 1 && params->release.radius_km == 0 && params->drift.diffusivity == 0)
    qd_job_warn (
        call->job,
        _ ("Without --radius or --diffusivity, the particles of a release all take one track."));
  if (params->release.path == NULL)
    qd_call_warn_idle (call, "encoding", "releases");
  if (params->tracks.content != QD_SAVE_DENSITY)
    qd_call_warn_idle (call, "cell", "save density");
  if (call->common->output == NULL)
    qd_call_warn_idle (call, "save", "output");
  if (tracks->spool == NULL && !isnan (params->tracks.interval_s))
    qd_job_warn (call->job, _ ("--interval does nothing unless tracks or a film are saved."));
}

/* A folder has no format to check, and is not claimed. */
static gpointer
run_to_folder (QdCall *call, GError **error)
{
  g_autoptr (QdFlowReader) reader = qd_workload_load (
      &qd_drift_workload, (const char *const *) call->arguments, call->params, call->job, error);
  g_autoptr (QdTracks) tracks = reader != NULL ? qd_call_run_source (call, reader, error) : NULL;

  return tracks != NULL && qd_call_write (call, tracks, error) ? g_steal_pointer (&tracks) : NULL;
}

static gboolean
run (QdCall *call, GError **error)
{
  QdFlowParams *params = call->params;
  const char *path = call->common->output;
  g_autoptr (QdTracks) tracks = NULL;

  if (params->release.places == NULL && params->release.path == NULL)
    return qd_fail (
        error, QD_ERROR_USAGE,
        _ ("Say where the particles start, with --release LON,LAT or --releases FILE."));

  params->tracks.path = path;
  tracks = qd_tracks_are_drawn (&params->tracks) && qd_flow_names_folder (path)
               ? run_to_folder (call, error)
               : qd_call_run_workload (call, error);
  if (tracks == NULL)
    return FALSE;

  warn_of_idle_options (call, tracks);
  report (call, tracks);
  return TRUE;
}

const QdCommand qd_drift_command = {
  .name = "drift",
  .usage = "FILE…",
  .summary = N_ ("Follow particles through ocean currents, forwards or backwards"),
  .example = "currents.nc --release 28,-34 --count 20000 --radius 25 --days 30 -o cloud.png",
  .min_arguments = 1,
  .max_arguments = G_MAXUINT,
  .workload = &qd_drift_workload,
  .run = run,
};
