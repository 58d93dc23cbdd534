#include "qd-cli-flow-batch.h"
#include "qd-cli.h"
#include "qd-file.h"
#include "qd-flow-export.h"
#include "qd-flow-figure.h"
#include "qd-text.h"

static void
report_times (QdCall *call, const QdFlowSeries *series)
{
  qd_json_begin_array (call->json, "times");
  for (int i = 0; i < series->n_steps; i++)
    {
      g_autofree char *time = qd_flow_date_to_iso (&series->steps[i].time.date);

      qd_json_add_string (call->json, NULL, time);
    }
  qd_json_end_array (call->json);
}

static void
report_periods (QdCall *call, const QdFlowSeries *series)
{
  qd_json_begin_array (call->json, "periods");
  for (const QdFlowStep *step = series->steps; step < series->steps + series->n_steps; step++)
    {
      if (!(step->time.end > step->time.start))
        {
          qd_json_add_null (call->json, NULL);
          continue;
        }

      qd_json_begin_array (call->json, NULL);
      for (int end = 0; end < 2; end++)
        {
          const QdFlowDate date =
              qd_flow_date_at (series->contents->calendar, end ? step->time.end : step->time.start);
          g_autofree char *time = qd_flow_date_to_iso (&date);

          qd_json_add_string (call->json, NULL, time);
        }
      qd_json_end_array (call->json);
    }
  qd_json_end_array (call->json);
}

static void
report_streamline (QdCall *call, const QdFlowField *field, QdFlowLonLat start, double length_km)
{
  g_autoptr (GArray) line = qd_flow_trace (field, start, length_km);
  const QdFlowLonLat *places = (const QdFlowLonLat *) line->data, end = places[line->len - 1];

  qd_json_begin_array (call->json, "streamline");
  for (guint i = 0; i < line->len; i++)
    {
      qd_json_begin_array (call->json, NULL);
      qd_json_add_double (call->json, NULL, places[i].longitude);
      qd_json_add_double (call->json, NULL, places[i].latitude);
      qd_json_end_array (call->json);
    }
  qd_json_end_array (call->json);
  qd_call_print (call, _ ("  Its streamline ends at %s %s"),
                 qd_label_latitude (end.latitude, 3).text,
                 qd_label_longitude (end.longitude, 3).text);
}

static gboolean
report_history (QdCall *call, const QdFlowSlice *slice, QdFlowLonLat place, GError **error)
{
  const QdFlowParams *params = call->params;
  g_autofree QdFlowNode *history =
      qd_flow_read_history (slice->series, slice->level, place, call->job, error);

  if (history == NULL)
    return FALSE;

  qd_json_begin_array (call->json, "series");
  for (int step = 0; step < slice->series->n_steps; step++)
    {
      g_autofree char *when = qd_flow_series_describe_step (slice->series, step);
      g_autofree char *text =
          qd_flow_probe_describe (&(QdFlowProbe){ place, history[step] }, params->units);

      qd_json_begin_object (call->json, NULL);
      qd_json_add_double (call->json, "east", history[step].east);
      qd_json_add_double (call->json, "north", history[step].north);
      qd_json_end_object (call->json);
      qd_call_print (call, "  %s · %s", when, text);
    }
  qd_json_end_array (call->json);
  return TRUE;
}

static gboolean
report_probe (QdCall *call, const QdFlowSlice *slice, const QdFlowProbe *probe, GError **error)
{
  const QdFlowParams *params = call->params;
  const QdFlowNode *current = &probe->current;
  g_autofree char *text = qd_flow_probe_describe (probe, params->units);

  qd_call_print (call, "%s", text);
  qd_json_begin_object (call->json, NULL);
  qd_json_add_double (call->json, "lon", probe->place.longitude);
  qd_json_add_double (call->json, "lat", probe->place.latitude);
  qd_json_add_double (call->json, "east", current->east);
  qd_json_add_double (call->json, "north", current->north);
  qd_json_add_double (call->json, "speed", hypotf (current->east, current->north));
  qd_json_add_double (call->json, "toward_deg", qd_flow_get_bearing (current));
  if (slice->colouring != NULL)
    qd_json_add_double (call->json, "value", current->tint);
  if (!isnan (params->streamline_km))
    report_streamline (call, slice->field, probe->place, params->streamline_km);
  if (params->lists_history && !report_history (call, slice, probe->place, error))
    return FALSE;
  qd_json_end_object (call->json);
  return TRUE;
}

static void
report_source (QdCall *call, const QdFlowSeries *series)
{
  const QdFlowContents *contents = series->contents;
  g_autofree char *grid = qd_flow_series_describe_grid (series);
  g_auto (GStrv) conventions = qd_flow_series_list_conventions (series);

  qd_call_print (call, _ ("%s “%s” and “%s”; time steps: %d, levels: %d"), _ (contents->subject),
                 contents->u_name, contents->v_name, series->n_steps, contents->n_levels);
  qd_call_print (call, "%s", grid);
  qd_json_add_string (call->json, "u", contents->u_name);
  qd_json_add_string (call->json, "v", contents->v_name);
  qd_json_add_boolean (call->json, "curvilinear", series->grid->mesh != NULL);
  qd_json_add_boolean (call->json, "staggered", contents->is_staggered);
  qd_json_add_boolean (call->json, "rotated", contents->is_turned);
  qd_json_add_string (call->json, "quantity", _ (contents->subject));
  report_times (call, series);
  report_periods (call, series);

  qd_json_begin_array (call->json, "conventions");
  for (guint i = 0; conventions[i] != NULL; i++)
    {
      qd_json_add_string (call->json, NULL, conventions[i]);
      qd_call_print (call, "%s", conventions[i]);
    }
  qd_json_end_array (call->json);
}

static gboolean
report (QdCall *call, const QdFlowResult *result, GError **error)
{
  const QdFlowParams *params = call->params;
  const QdFlowSlice *slice = result->slice;
  g_autofree char *date = qd_flow_series_describe_step (slice->series, slice->time);
  g_autofree char *depth = qd_flow_contents_describe_depth (slice->series->contents, slice->level);
  g_autofree char *title = qd_flow_describe_title (slice),
                  *subtitle = qd_flow_describe_subtitle (slice);
  double low, high;

  report_source (call, slice->series);
  if (depth != NULL)
    qd_call_print (call, _ ("Level %d is at %s"), slice->level, depth);
  if (slice->field->wet_cells > 0)
    qd_call_print (call, _ ("%s: %s wet cells, at most %.2f %s"), date,
                   qd_label_count (slice->field->wet_cells).text,
                   slice->field->max_speed * qd_flow_units_get_factor (params->units),
                   qd_flow_units_get_symbol (params->units));
  if (slice->field->gap_cells > 0)
    qd_call_print (call, _ ("Cells with no data: %s, of which flagged as bad: %s"),
                   qd_label_count (slice->field->gap_cells).text,
                   qd_label_count (slice->field->flagged_cells).text);

  qd_json_add_string (call->json, "title", title);
  qd_json_add_string (call->json, "subtitle", subtitle);
  qd_json_add_int (call->json, "level", slice->level);
  qd_json_add_int (call->json, "wet_cells", slice->field->wet_cells);
  qd_json_add_int (call->json, "gap_cells", slice->field->gap_cells);
  qd_json_add_int (call->json, "flagged_cells", slice->field->flagged_cells);
  qd_json_add_double (call->json, "max_speed", slice->field->max_speed);
  qd_json_add_double (call->json, "scale_speed", result->view.top_speed);
  qd_json_begin_array (call->json, "scale");
  qd_json_add_double (call->json, NULL, result->view.scale.low);
  qd_json_add_double (call->json, NULL, result->view.scale.high);
  qd_json_end_array (call->json);
  qd_flow_get_extremes (slice, &low, &high);
  qd_json_begin_array (call->json, "extremes");
  qd_json_add_double (call->json, NULL, low);
  qd_json_add_double (call->json, NULL, high);
  qd_json_end_array (call->json);
  qd_json_add_int (call->json, "width", result->view.size.width);
  qd_json_add_int (call->json, "height", result->view.size.height);

  qd_json_begin_array (call->json, "probes");
  for (guint i = 0; i < result->probes->len; i++)
    if (!report_probe (call, slice, &g_array_index (result->probes, QdFlowProbe, i), error))
      return FALSE;
  qd_json_end_array (call->json);
  return TRUE;
}

/* A film of --time alone is of that one step. */
static void
settle_options (QdCall *call)
{
  QdFlowParams *params = call->params;

  if (g_hash_table_contains (call->given, "time") && qd_flow_is_film (call->common->output, params))
    {
      if (params->times == NULL)
        params->times = g_strdup_printf ("%d", params->time);
      else
        qd_job_warn (call->job, _ ("--times chooses the steps, so --time does nothing."));
    }
  if (!g_hash_table_contains (call->given, "probe"))
    {
      qd_call_warn_idle (call, "series", "probe");
      qd_call_warn_idle (call, "streamline", "probe");
    }
}

static gboolean
run (QdCall *call, GError **error)
{
  g_autoptr (QdFlowResult) result = NULL;

  if (g_strv_contains ((const char *const *) call->arguments, "-"))
    return qd_fail (error, QD_ERROR_USAGE,
                    _ ("NetCDF cannot be read from standard input. Save it as a file first."));

  if (call->common->output != NULL && qd_file_has_extension (call->common->output, ".csv")
      && !g_hash_table_contains (call->given, "probe")
      && !qd_flow_is_film (call->common->output, call->params))
    return qd_fail (
        error, QD_ERROR_USAGE,
        _ ("A table holds the currents at a probe over time. Give a place with --probe."));

  settle_options (call);
  result = qd_flow_is_film (call->common->output, call->params)
               ? qd_call_run_film (call, error)
               : qd_call_run_workload (call, error);
  return result != NULL && report (call, result, error);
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

const QdCommand *const qd_flow_commands[] = { &flow_command, NULL };
