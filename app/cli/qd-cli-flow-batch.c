#include "qd-cli-flow-batch.h"

#include "qd-batch-chart.h"
#include "qd-flow-film.h"
#include "qd-text.h"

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
report_run (QdCall *call, const QdFlowFilm *film, const QdBatchStatus *status)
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
report_preparation (QdCall *call, const QdFlowFilm *film, const QdBatchStatus *status)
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
report (QdCall *call, const QdFlowFilm *film, QdBatch *batch)
{
  QdBatchStatus status;

  qd_batch_get_status (batch, &status);
  qd_json_add_int (call->json, "frames", film->n_frames);
  qd_json_add_int (call->json, "frames_resumed", film->n_resumed);
  qd_json_add_int (call->json, "steps_skipped", film->n_skipped);
  qd_json_begin_object (call->json, "batch");
  report_lanes (call, &status);
  if (((const QdFlowParams *) call->params)->only_prepares)
    report_preparation (call, film, &status);
  else
    report_run (call, film, &status);
  qd_json_end_object (call->json);
}

/* Measuring the lanes warms them up. A batch that writes runs once: a second would find its frames
 * finished. */
QdFlowResult *
qd_call_run_film (QdCall *call, GError **error)
{
  const int runs = call->common->output == NULL ? MAX (call->common->repeat, 1) : 1;
  g_autofree QdTiming *timings = g_new (QdTiming, runs);
  g_autoptr (QdFlowSeries) series = qd_workload_load (
      &qd_flow_workload, (const char *const *) call->arguments, call->params, call->job, error);

  if (series != NULL && qd_flow_is_video (call->common->output)
      && !qd_call_claim (call, call->common->output, error))
    return NULL;

  for (int run = 1; series != NULL; run++)
    {
      g_autoptr (QdBatch) batch = qd_batch_new (call->job);
      g_auto (QdFlowFilm) film = { 0 };

      if (!qd_flow_save_film (series, call->params, call->common->output, &film, batch, error))
        break;

      qd_batch_get_timing (batch, &timings[run - 1]);
      if (run == runs)
        {
          call->timing = qd_timing_pick_median (timings, runs);
          report (call, &film, batch);
          return g_steal_pointer (&film.first);
        }
    }
  return NULL;
}
