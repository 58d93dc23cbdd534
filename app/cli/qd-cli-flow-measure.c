#include "qd-cli-flow-measure.h"

#include "qd-flow-section.h"
#include "qd-flow-time-series.h"

void
qd_cli_add_pair (QdJson *json, const char *name, double first, double second)
{
  qd_json_begin_array (json, name);
  qd_json_add_double (json, NULL, first);
  qd_json_add_double (json, NULL, second);
  qd_json_end_array (json);
}

static void
report_streamline (QdCall *call, const QdFlowField *field, QdLonLat start, double length_km)
{
  g_autoptr (GArray) line = qd_flow_trace_streamline (field, start, length_km);
  const QdLonLat *places = (const QdLonLat *) line->data;
  g_autofree char *end = qd_flow_describe_place (field->grid, places[line->len - 1]);

  qd_json_begin_array (call->json, "streamline");
  for (guint i = 0; i < line->len; i++)
    {
      const QdLonLat point = qd_ground_get_coordinates (&field->grid->ground, places[i]);

      qd_cli_add_pair (call->json, NULL, point.longitude, point.latitude);
    }
  qd_json_end_array (call->json);
  qd_call_print (call, _ ("  Its streamline ends at %s"), end);
}

static gboolean
report_time_series (QdCall *call, const QdFlowSlice *slice, QdLonLat place, GError **error)
{
  const QdFlowParams *params = call->params;
  g_autofree QdFlowNode *currents =
      qd_flow_read_time_series (slice->reader, slice->which.level, place, call->job, error);

  if (currents == NULL)
    return FALSE;

  qd_json_begin_array (call->json, "series");
  for (int step = 0; step < slice->series->n_steps; step++)
    {
      g_autofree char *when = qd_flow_series_describe_step (slice->series, step);
      g_autofree char *text = qd_flow_describe_current (slice->series->grid, place, currents[step],
                                                        params->figure.units);

      qd_json_begin_object (call->json, NULL);
      qd_json_add_double (call->json, "east", currents[step].east);
      qd_json_add_double (call->json, "north", currents[step].north);
      qd_json_end_object (call->json);
      qd_call_print (call, "  %s · %s", when, text);
    }
  qd_json_end_array (call->json);
  return TRUE;
}

static gboolean
report_probe (QdCall *call,
              const QdFlowSlice *slice,
              const GPtrArray *statistics,
              QdLonLat place,
              const float *ftle,
              GError **error)
{
  const QdFlowParams *params = call->params;
  const QdGround *ground = &slice->series->grid->ground;
  const QdLonLat given = qd_ground_get_coordinates (ground, place);
  const QdFlowNode current = qd_flow_field_probe (slice->field, place);
  g_autofree char *text =
      qd_flow_describe_current (slice->series->grid, place, current, params->figure.units);

  qd_call_print (call, "%s", text);
  if (ftle != NULL && !isnan (*ftle))
    qd_call_print (call, _ ("  FTLE %s per day"), qd_label_number (*ftle, 4).text);
  qd_json_begin_object (call->json, NULL);
  qd_json_add_double (call->json, ground->is_flat ? "x" : "lon", given.longitude);
  qd_json_add_double (call->json, ground->is_flat ? "y" : "lat", given.latitude);
  qd_json_add_double (call->json, "east", current.east);
  qd_json_add_double (call->json, "north", current.north);
  qd_json_add_double (call->json, "speed", hypotf (current.east, current.north));
  qd_json_add_double (call->json, "toward_deg", qd_flow_get_bearing (&current));
  if (slice->which.colouring != NULL)
    qd_json_add_double (call->json, "value", ftle != NULL ? *ftle : current.scalar);
  for (guint i = 0; i < statistics->len; i++)
    {
      const QdFlowScalar *statistic = &qd_flow_statistics[i];
      const double value = qd_flow_field_probe (statistics->pdata[i], place).scalar;

      qd_json_add_double (call->json, statistic->name, value);
      if (!isnan (value))
        qd_call_print (call, "  %s: %s %s", _ (statistic->title), qd_label_number (value, 4).text,
                       statistic->units != NULL ? statistic->units : "");
    }
  if (statistics->len > 0)
    qd_json_add_double (call->json, "speed_of_mean", hypotf (current.east, current.north));
  if (!isnan (params->figure.streamline_km))
    report_streamline (call, slice->field, place, params->figure.streamline_km);
  if (params->lists_time_series && !report_time_series (call, slice, place, error))
    return FALSE;
  qd_json_end_object (call->json);
  return TRUE;
}

static void
add_transport (QdJson *json, const QdFlowTransport *transport)
{
  qd_json_add_double (json, "m2_per_s", transport->m2_per_s);
  qd_json_add_double (json, "sverdrups", transport->sverdrups);
  qd_json_add_double (json, "land_km", transport->land_m / 1000);
  qd_json_add_double (json, "gap_km", transport->gap_m / 1000);
}

static gboolean
report_transports (QdCall *call,
                   const QdFlowSlice *slice,
                   const QdFlowSection *section,
                   GError **error)
{
  g_autofree QdFlowTransport *transports = qd_flow_section_read_series (
      section, slice, (QdRange){ 0, slice->series->n_steps }, call->job, error);

  qd_json_begin_array (call->json, "series");
  for (int step = 0; transports != NULL && step < slice->series->n_steps; step++)
    {
      g_autofree char *when = qd_flow_series_describe_step (slice->series, step),
                      *text = qd_flow_transport_describe (&transports[step]);

      qd_json_begin_object (call->json, NULL);
      add_transport (call->json, &transports[step]);
      qd_json_end_object (call->json);
      qd_call_print (call, "  %s · %s", when, text);
    }
  qd_json_end_array (call->json);
  return transports != NULL;
}

static gboolean
report_section (QdCall *call,
                const QdFlowSlice *slice,
                const QdFlowSection *section,
                GError **error)
{
  g_autofree char *text = qd_flow_section_describe (section);

  qd_call_print (call, _ ("Section %s: %s"), section->name.text, text);
  qd_json_begin_object (call->json, NULL);
  for (int i = 0; i < 2; i++)
    {
      const QdLonLat end =
          qd_ground_get_coordinates (&slice->series->grid->ground, section->ends[i]);

      qd_cli_add_pair (call->json, i == 0 ? "from" : "to", end.longitude, end.latitude);
    }
  qd_json_add_double (call->json, "length_km", section->length_m / 1000);
  add_transport (call->json, &section->transport);
  qd_json_add_double (call->json, "outside_km", section->outside_m / 1000);
  qd_json_add_double (call->json, "deepest_m",
                      isnan (section->transport.sverdrups) ? NAN : section->deepest_m);
  if (((const QdFlowParams *) call->params)->lists_time_series
      && !report_transports (call, slice, section, error))
    return FALSE;
  qd_json_end_object (call->json);
  return TRUE;
}

gboolean
qd_cli_report_measures (QdCall *call, const QdFlowPicture *picture, GError **error)
{
  const QdFlowParams *params = call->params;
  const QdFlowSlice *slice = picture->slice;
  g_autoptr (GArray) probes =
      qd_flow_parse_places (params->figure.probes, &slice->series->grid->ground, NULL);
  g_autoptr (GPtrArray) statistics =
      g_ptr_array_new_with_free_func ((GDestroyNotify) qd_flow_field_unref);
  QdFlowSliceParams which = slice->which;
  const QdLonLat *places = (const QdLonLat *) probes->data;
  qd_automemory float *ftle = NULL;

  if (picture->view.ftle_days != 0)
    {
      const QdFtle plan = qd_ftle_plan (slice, picture->view.ftle_days);

      if ((ftle = qd_ftle_measure (&plan, places, probes->len, call->job, error)) == NULL)
        return FALSE;
    }
  for (int i = 0; i < QD_FLOW_N_STATISTICS && which.n_averaged > 0 && probes->len > 0; i++)
    {
      QdFlowField *field;

      which.colouring = qd_flow_statistics[i].name;
      if ((field = qd_flow_reader_read (slice->reader, which, call->job, error)) == NULL)
        return FALSE;
      g_ptr_array_add (statistics, field);
    }

  qd_json_begin_array (call->json, "probes");
  for (guint i = 0; i < probes->len; i++)
    if (!report_probe (call, slice, statistics, places[i], ftle != NULL ? &ftle[i] : NULL, error))
      return FALSE;
  qd_json_end_array (call->json);

  qd_json_begin_array (call->json, "sections");
  for (guint i = 0; i < picture->sections->len; i++)
    if (!report_section (call, slice, picture->sections->pdata[i], error))
      return FALSE;
  qd_json_end_array (call->json);
  return TRUE;
}
