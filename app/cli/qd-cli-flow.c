/* The flow command, and its report on one time step or a film. */

#include "qd-batch-chart.h"
#include "qd-cli-flow-measure.h"
#include "qd-file.h"
#include "qd-flow-section.h"
#include "qd-text.h"

static void
add_date (QdJson *json, QdFlowDate date)
{
  g_autofree char *text = qd_flow_date_to_iso (&date);

  qd_json_add_string (json, NULL, text);
}

static void
report_times (QdJson *json, const QdFlowSeries *series)
{
  qd_json_begin_array (json, "times");
  for (int i = 0; i < series->n_steps; i++)
    add_date (json, series->steps[i].time.date);
  qd_json_end_array (json);

  qd_json_begin_array (json, "periods");
  for (const QdFlowStep *step = series->steps; step < series->steps + series->n_steps; step++)
    if (step->time.end > step->time.start)
      {
        qd_json_begin_array (json, NULL);
        add_date (json, qd_flow_date_at (series->metadata->calendar, step->time.start));
        add_date (json, qd_flow_date_at (series->metadata->calendar, step->time.end));
        qd_json_end_array (json);
      }
    else
      qd_json_add_null (json, NULL);
  qd_json_end_array (json);
}

static void
report_source (QdCall *call, const QdFlowPicture *picture)
{
  const QdFlowSeries *series = picture->slice->series;
  const QdFlowMetadata *metadata = series->metadata;
  g_autofree char *grid = qd_flow_metadata_describe_grid (metadata);
  g_auto (GStrv) conventions = qd_flow_list_conventions (series, picture->sections);

  qd_call_print (call, _ ("%s “%s” and “%s”; time steps: %d, levels: %d"), _ (metadata->subject),
                 metadata->u_name, metadata->v_name, series->n_steps, metadata->n_levels);
  qd_call_print (call, "%s", grid);
  qd_json_add_string (call->json, "u", metadata->u_name);
  qd_json_add_string (call->json, "v", metadata->v_name);
  qd_json_add_boolean (call->json, "curvilinear", !qd_flow_grid_is_regular (series->grid));
  qd_json_add_boolean (call->json, "staggered", metadata->is_staggered);
  qd_json_add_boolean (call->json, "rotated", metadata->is_rotated);
  qd_json_add_string (call->json, "quantity", _ (metadata->subject));
  report_times (call->json, series);
  qd_json_add_string (call->json, "coast", series->has_coast ? "gshhg" : "grid");
  qd_json_add_strings (call->json, "conventions", (const char *const *) conventions);
  for (guint i = 0; conventions[i] != NULL; i++)
    qd_call_print (call, "%s", conventions[i]);
}

static gboolean
report (QdCall *call, const QdFlowPicture *picture, GError **error)
{
  const QdFlowParams *params = call->params;
  const QdFlowSlice *slice = picture->slice;
  g_autofree char *date = qd_flow_slice_describe_time (slice);
  g_autofree char *depth =
      qd_flow_metadata_describe_depth (slice->series->metadata, slice->which.level);
  g_autofree char *title = qd_flow_describe_title (slice, &params->figure),
                  *subtitle = qd_flow_describe_subtitle (slice, &params->figure);

  report_source (call, picture);
  if (depth != NULL)
    qd_call_print (call, _ ("Level %d is at %s"), slice->which.level, depth);
  if (slice->field->wet_cells > 0)
    qd_call_print (call, _ ("%s: %s wet cells, at most %.2f %s"), date,
                   qd_label_count (slice->field->wet_cells).text,
                   slice->field->max_speed * qd_flow_units[params->figure.units].factor,
                   _ (qd_flow_units[params->figure.units].symbol));
  if (slice->field->gap_cells > 0)
    qd_call_print (call, _ ("Cells with no data: %s, of which flagged as bad: %s"),
                   qd_label_count (slice->field->gap_cells).text,
                   qd_label_count (slice->field->flagged_cells).text);

  qd_json_add_string (call->json, "title", title);
  qd_json_add_string (call->json, "subtitle", subtitle);
  qd_json_add_int (call->json, "step", slice->which.time);
  qd_json_add_int (call->json, "steps_averaged", slice->which.n_averaged);
  qd_json_add_int (call->json, "level", slice->which.level);
  qd_json_add_int (call->json, "wet_cells", slice->field->wet_cells);
  qd_json_add_int (call->json, "gap_cells", slice->field->gap_cells);
  qd_json_add_int (call->json, "flagged_cells", slice->field->flagged_cells);
  qd_json_add_double (call->json, "max_speed", slice->field->max_speed);
  qd_json_add_double (call->json, "scale_speed", picture->view.top_speed);
  qd_cli_add_pair (call->json, "scale", picture->view.scale.low, picture->view.scale.high);
  qd_cli_add_pair (call->json, "extremes", picture->lowest, picture->highest);
  if (picture->view.ftle_days != 0)
    qd_json_add_double (call->json, "days", picture->view.ftle_days);
  qd_json_add_int (call->json, "width", picture->view.size.width);
  qd_json_add_int (call->json, "height", picture->view.size.height);

  return qd_cli_report_measures (call, picture, error);
}

static void
report_lanes (QdCall *call, const QdBatchStatus *status)
{
  qd_json_begin_array (call->json, "lanes");
  for (const QdBatchLane *lane = status->lanes; lane < status->lanes + status->n_lanes; lane++)
    {
      qd_json_begin_object (call->json, NULL);
      qd_json_add_string (call->json, "device", lane->device);
      qd_json_add_double (call->json, "frame_seconds", lane->task_seconds);
      qd_json_add_int (call->json, "planned", lane->n_planned);
      qd_json_add_int (call->json, "frames", lane->n_done);
      qd_json_add_double (call->json, "occupancy", qd_batch_get_occupancy (status, &lane->meter));
      qd_json_add_boolean (call->json, "failed", lane->has_failed);
      qd_json_end_object (call->json);
    }
  qd_json_end_array (call->json);
}

static void
report_run (QdCall *call, const QdFlowFilmReport *film, const QdBatchStatus *status)
{
  g_autofree char *description = qd_batch_describe (status);

  qd_json_add_string (call->json, "policy", qd_policies[status->policy].name);
  qd_json_add_double (call->json, "lower_bound", status->lower_bound);
  qd_json_begin_object (call->json, "policies");
  for (QdPolicy policy = 0; policy < QD_N_POLICIES; policy++)
    qd_json_add_double (call->json, qd_policies[policy].name, status->forecasts[policy]);
  qd_json_end_object (call->json);
  qd_json_add_double (call->json, "reading", qd_batch_get_occupancy (status, &status->reading));
  qd_json_add_double (call->json, "encoding", qd_batch_get_occupancy (status, &status->writing));

  qd_call_print (call, _ ("Frames: %s; found finished: %s; steps skipped: %s"),
                 qd_label_count (film->n_frames).text, qd_label_count (film->n_resumed).text,
                 qd_label_count (film->n_skipped).text);
  if (status->n_tasks > 0)
    qd_call_print (call, "%s", description);
}

static void
report_preparation (QdCall *call, const QdFlowFilmReport *film, const QdBatchStatus *status)
{
  qd_json_begin_array (call->json, "pending");
  for (guint i = 0; i < film->pending->len; i++)
    qd_json_add_int (call->json, NULL, g_array_index (film->pending, guint, i));
  qd_json_end_array (call->json);

  qd_call_print (call, _ ("Frames to do: %s; found finished: %s"),
                 qd_label_count (film->pending->len).text, qd_label_count (film->n_resumed).text);
  for (guint i = 0; i < status->n_lanes; i++)
    qd_call_print (call, _ ("%s: %s each"), status->lanes[i].device,
                   qd_label_duration (1000 * status->lanes[i].task_seconds).text);
}

static void
report_film (QdCall *call, const QdFlowFilmReport *film, QdBatch *batch)
{
  QdBatchStatus status;

  qd_batch_get_status (batch, &status);
  qd_json_add_int (call->json, "frames", film->n_frames);
  qd_json_add_int (call->json, "frames_resumed", film->n_resumed);
  qd_json_add_int (call->json, "steps_skipped", film->n_skipped);
  qd_json_begin_object (call->json, "batch");
  report_lanes (call, &status);
  if (((const QdFlowParams *) call->params)->film.only_prepares)
    report_preparation (call, film, &status);
  else
    report_run (call, film, &status);
  qd_json_end_object (call->json);
}

/* Measuring the lanes warms them up. A batch that writes runs once: a second would find its frames
 * finished. Returns the first picture, which is not convolved. */
static QdFlowPicture *
run_film (QdCall *call, GError **error)
{
  const int runs = call->common->output == NULL ? MAX (call->common->repeat, 1) : 1;
  g_autofree QdTiming *timings = g_new (QdTiming, runs);
  g_autoptr (QdFlowReader) reader = qd_workload_load (
      &qd_flow_workload, (const char *const *) call->arguments, call->params, call->job, error);

  if (reader != NULL && qd_flow_is_video (call->common->output)
      && !qd_call_claim (call, call->common->output, error))
    return NULL;

  for (int run = 1; reader != NULL; run++)
    {
      g_autoptr (QdBatch) batch = qd_batch_new (call->job);
      g_auto (QdFlowFilmReport) film = { 0 };

      if (!qd_flow_save_film (reader, call->params, call->common->output, batch, &film, error))
        break;

      qd_batch_get_timing (batch, &timings[run - 1]);
      if (run == runs)
        {
          call->timing = qd_timing_pick_median (timings, runs);
          report_film (call, &film, batch);
          return g_steal_pointer (&film.first);
        }
    }
  return NULL;
}

static gboolean
writes (const QdCall *call, const char *extensions)
{
  return call->common->output != NULL && qd_file_has_extension (call->common->output, extensions);
}

/* A mean of --time alone is of that month or day. */
static void
check_options (QdCall *call)
{
  QdFlowParams *params = call->params;

  if (params->time != NULL && params->film.times != NULL)
    qd_job_warn (call->job, _ ("--times chooses the steps, so --time does nothing."));
  else if (params->time != NULL && params->film.is_mean)
    params->film.times = g_strdup (params->time);
  qd_call_check_flow_view (call);

  if (!qd_flow_is_ftle (params->slice.colouring))
    qd_call_warn_idle (call, "days", "colour ftle");

  /* No picture is written with the numbers, so a small one will do. */
  if (writes (call, ".nc") && params->view.size.width == 0)
    params->view.size = (QdSize){ 128, 128 };
  if (writes (call, ".nc") && g_hash_table_contains (call->given, "extent"))
    qd_job_warn (call->job, _ ("A NetCDF file holds the whole grid, so --extent does nothing."));

  /* A GIS gives a GeoTIFF its shape. */
  params->view.keeps_extent = writes (call, ".tif .tiff");
  if (params->figure.probes == NULL && params->figure.sections == NULL)
    qd_call_warn_idle (call, "series", "probe");
  if (params->figure.probes == NULL)
    qd_call_warn_idle (call, "streamline", "probe");
}

static gboolean
run (QdCall *call, GError **error)
{
  const gboolean is_film =
      qd_flow_is_film (call->common->output, &((const QdFlowParams *) call->params)->film);
  g_autoptr (QdFlowPicture) picture = NULL;

  if (g_strv_contains ((const char *const *) call->arguments, "-"))
    return qd_fail (error, QD_ERROR_USAGE,
                    _ ("NetCDF cannot be read from standard input. Save it as a file first."));

  if (writes (call, ".csv") && !g_hash_table_contains (call->given, "probe")
      && !g_hash_table_contains (call->given, "section") && !is_film)
    return qd_fail (
        error, QD_ERROR_USAGE,
        _ ("A table holds the currents at a probe over time. Give a place with --probe, or a line with --section."));

  check_options (call);
  picture = is_film ? run_film (call, error) : qd_call_run_workload (call, error);
  return picture != NULL && report (call, picture, error);
}

static const QdCommand flow_command = {
  .name = "flow",
  .usage = "FILE…",
  .summary = N_ ("Draw the ocean currents of NetCDF files"),
  .example = "currents.nc --time 12 --probe 28.1,-33.6 -o currents.png",
  .min_arguments = 1,
  .max_arguments = G_MAXUINT,
  .workload = &qd_flow_workload,
  .run = run,
  .stream_format = ".png",
};

extern const QdCommand qd_drift_command;

const QdCommand *const qd_flow_commands[] = { &flow_command, &qd_drift_command, NULL };
