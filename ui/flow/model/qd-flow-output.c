#include "qd-flow-output.h"

#include "qd-file.h"

#define TABLE_FORMATS ".csv .nc"

static const QdWorkload *
get_workload (const QdFlowParams *params)
{
  return qd_flow_has_releases (params) ? &qd_drift_workload : &qd_flow_workload;
}

/* Makes @params give the view of @scene, and @trails, which may be NULL. */
static void
pin_scene (const QdScene *scene, const QdTrails *trails, QdFlowParams *params)
{
  const QdFlowPicture *picture = scene->result;
  const QdViewport viewport = qd_flow_view_get_viewport (&picture->view);

  qd_flow_pin_viewport (&viewport, &picture->slice->series->grid->ground, &params->view);
  if (trails == NULL)
    {
      g_clear_pointer (&params->release.places, g_strfreev);
      g_clear_pointer (&params->release.path, g_free);
      return;
    }

  /* A table of releases may name a moment between two steps, and then needs no time. */
  params->slice.time = trails->release->slice->blend == 0 ? trails->release->slice->which.time : 0;
  params->release.count = trails->release->count;
  params->release.radius_km = trails->release->radius_km;
  params->drift.days = qd_trails_get_elapsed_s (trails) / QD_DAY_S;
}

/* The steps of a film would turn one picture into many. */
static void
pin_still (QdFlowParams *params)
{
  if (!params->film.is_mean)
    g_clear_pointer (&params->film.times, g_free);
}

/* Leaves the options of one command. The pane has a single row of days, which is FTLE's. */
static void
pin_params (const QdScene *scene, gpointer settings)
{
  QdFlowParams *params = settings;

  pin_scene (scene, ((const QdFlowMoment *) scene->input)->trails, params);
  pin_still (params);
  QD_FOR_EACH_PARAM (spec, scene->workload->params)
    if (qd_params_find (get_workload (params)->params, spec->name) == NULL)
      qd_param_reset (spec, params);
  if (qd_flow_has_releases (params))
    params->view.ftle_days = params->drift.days;
}

static const char *
choose_command (gconstpointer params)
{
  return get_workload (params)->command;
}

/* A table is of the tool in use. A density is of the whole cloud, in view or not. */
static gboolean
prepare_export (QdScene *scene, const char *path, QdJob *job, GError **error)
{
  QdFlowSettings *settings = scene->params;
  QdFlowParams *params = scene->params;
  const QdTrails *trails = ((const QdFlowMoment *) scene->input)->trails;
  const gboolean is_table = qd_file_has_extension (path, TABLE_FORMATS);

  if (trails == NULL && qd_file_has_extension (path, ".geojson"))
    return qd_fail (error, QD_ERROR_USAGE, _ ("There are no particles to export yet."));
  if (is_table && settings->tool == QD_FLOW_TOOL_PROBE && params->figure.probes != NULL)
    g_clear_pointer (&params->figure.sections, g_strfreev);
  if (is_table && settings->tool == QD_FLOW_TOOL_SECTION && params->figure.sections != NULL)
    g_clear_pointer (&params->figure.probes, g_strfreev);
  if (is_table || qd_file_has_extension (path, QD_FLOW_PICTURE_FORMATS))
    pin_still (params);
  pin_scene (scene, is_table && settings->tool != QD_FLOW_TOOL_DRIFT ? NULL : trails, params);
  if (!qd_file_has_extension (path, QD_TRACKS_DATA_FORMATS))
    params->tracks.content = QD_SAVE_TRACKS;
  else if (qd_flow_has_releases (params))
    params->view.extent = QD_EXTENT_UNSET;
  return TRUE;
}

static gboolean
run_and_write (QdFlowReader *reader,
               QdFlowParams params,
               const char *path,
               QdJob *job,
               GError **error)
{
  const QdWorkload *workload = get_workload (&params);
  gpointer result;
  gboolean is_written;

  params.tracks.path = path;
  result = qd_workload_run (workload, reader, &params, job, QD_ONCE, &(QdTiming){ 0 }, error);
  is_written = result != NULL && workload->write (result, &params, path, job, error);
  g_clear_pointer (&result, workload->result_unref);
  return is_written;
}

/* The currents on show may lie between two steps. Without particles a file gets the step itself. */
static gboolean
write_result (gpointer shown, gconstpointer values, const char *path, QdJob *job, GError **error)
{
  const QdFlowParams *params = values;

  return !qd_flow_has_releases (params) && qd_flow_is_film (path, &params->film)
             ? qd_flow_workload.write (shown, params, path, job, error)
             : run_and_write (((QdFlowPicture *) shown)->slice->reader, *params, path, job, error);
}

/* At the release itself there is nothing to film yet, so the drift takes its usual days. */
gboolean
qd_flow_output_write_film (QdScene *scene,
                           const char *path,
                           QdBatch *batch,
                           QdFlowFilmReport *report,
                           GError **error)
{
  QdFlowParams *params = scene->params;

  if (!prepare_export (scene, path, qd_batch_get_job (batch), error))
    return FALSE;
  if (params->drift.days == 0)
    params->drift.days = NAN;
  return qd_flow_has_releases (params)
             ? run_and_write (scene->source, *params, path, qd_batch_get_job (batch), error)
             : qd_flow_save_film (scene->source, params, path, batch, report, error);
}

void
qd_flow_output_install (QdModelClass *klass)
{
  klass->workload.output_formats = g_strconcat (qd_flow_workload.output_formats, " .geojson", NULL);
  klass->workload.write = write_result;
  klass->presenter.choose_command = choose_command;
  klass->presenter.pin_params = pin_params;
  klass->presenter.prepare_export = prepare_export;
}
