#include "qd-cli.h"
#include "qd-flow.h"
#include "qd-text.h"

static void
report_times (QdCall *call, const QdFlowSeries *series)
{
  qd_json_begin_array (call->json, "times");
  for (int i = 0; i < series->n_steps; i++)
    {
      g_autofree char *time = qd_flow_date_to_iso (&series->steps[i].date);

      qd_json_add_string (call->json, NULL, time);
    }
  json_builder_end_array (call->json);
}

static void
report_probes (QdCall *call, const GArray *probes)
{
  qd_json_begin_array (call->json, "probes");
  for (guint i = 0; i < probes->len; i++)
    {
      const QdFlowProbe *probe = &g_array_index (probes, QdFlowProbe, i);
      g_autofree char *text = qd_flow_probe_describe (probe);

      qd_json_begin_object (call->json, NULL);
      qd_json_add_double (call->json, "lon", probe->longitude);
      qd_json_add_double (call->json, "lat", probe->latitude);
      qd_json_add_double (call->json, "east", probe->east);
      qd_json_add_double (call->json, "north", probe->north);
      json_builder_end_object (call->json);
      qd_call_print (call, "%s", text);
    }
  json_builder_end_array (call->json);
}

static void
report (QdCall *call, gconstpointer data)
{
  const QdFlowResult *result = data;
  const QdFlowSlice *slice = result->slice;
  const QdFlowSeries *series = slice->series;
  g_autofree char *date = qd_flow_series_describe_step (series, slice->time);

  qd_call_print (call,
                 _ ("Currents “%s” and “%s” on a grid of %d × %d; time steps: %d, levels: %d"),
                 series->u_name, series->v_name, series->grid->x.count, series->grid->y.count,
                 series->n_steps, series->n_levels);
  if (slice->field->wet_cells > 0)
    qd_call_print (call, _ ("%s: %s wet cells, at most %.2f m/s"), date,
                   qd_label_count (slice->field->wet_cells).text, slice->field->max_speed);

  qd_json_add_string (call->json, "u", series->u_name);
  qd_json_add_string (call->json, "v", series->v_name);
  report_times (call, series);
  qd_json_add_int (call->json, "level", slice->level);
  qd_json_add_int (call->json, "wet_cells", slice->field->wet_cells);
  qd_json_add_double (call->json, "max_speed", slice->field->max_speed);
  qd_json_add_double (call->json, "scale_speed", result->view.top_speed);
  qd_json_add_int (call->json, "width", result->view.size.width);
  qd_json_add_int (call->json, "height", result->view.size.height);
  report_probes (call, result->probes);
}

static const QdCommand flow_command = {
  .name = "flow",
  .usage = "FILE…",
  .summary = N_ ("Draw the ocean currents of NetCDF files"),
  .example = "currents.nc --time 12 --probe 28.1,-33.6 -o currents.png",
  .min_arguments = 1,
  .max_arguments = G_MAXUINT,
  .workload = &qd_flow_workload,
  .report = report,
};

const QdCommand *const qd_flow_commands[] = { &flow_command, NULL };
