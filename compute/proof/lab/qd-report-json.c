/* A report as JSON, and back. A span of a timeline is [kind, lane, track, start_ms, duration_ms].
 */

#include "qd-report.h"

#include "qd-file.h"

#define MAX_ROWS 20000

static void
add_timeline (QdJson *json, const GArray *timeline)
{
  qd_json_begin_array (json, "timeline");
  for (guint i = 0; i < timeline->len; i++)
    {
      const QdSpan *span = &g_array_index (timeline, QdSpan, i);

      qd_json_begin_array (json, NULL);
      qd_json_add_string (json, NULL, qd_span_kind_get_name (span->kind));
      qd_json_add_int (json, NULL, span->lane);
      qd_json_add_int (json, NULL, span->track);
      qd_json_add_double (json, NULL, round (span->start_ms * 1e5) / 1e5);
      qd_json_add_double (json, NULL, round (span->duration_ms * 1e5) / 1e5);
      qd_json_end_array (json);
    }
  qd_json_end_array (json);
}

static void
add_row (QdJson *json, const QdBenchRow *row, gboolean with_timeline)
{
  qd_json_begin_object (json, NULL);
  qd_json_add_string (json, "workload", row->workload);
  qd_json_add_string (json, "case", row->name);
  qd_json_add_string (json, "backend", qd_backend_get_name (row->backend));
  qd_json_add_int (json, "threads", row->threads);
  qd_json_add_int (json, "bytes", (gint64) row->bytes);
  qd_json_add_timing (json, "timing", &row->timing, NULL);
  if (row->agrees == QD_AGREEMENT_UNKNOWN)
    qd_json_add_null (json, "agrees");
  else
    qd_json_add_boolean (json, "agrees", row->agrees == QD_AGREEMENT_YES);
  qd_json_add_boolean (json, "simulated", row->is_simulated);

  qd_json_begin_object (json, "figures");
  for (guint i = 0; i < G_N_ELEMENTS (row->figures) && row->figures[i].name != NULL; i++)
    qd_json_add_double (json, row->figures[i].name, row->figures[i].value);
  qd_json_end_object (json);

  if (with_timeline && row->timeline != NULL)
    add_timeline (json, row->timeline);
  qd_json_end_object (json);
}

static void
add_rows (const QdReport *report, QdJson *json, const char *name, gboolean with_timelines)
{
  qd_json_begin_array (json, name);
  for (guint i = 0; i < report->rows->len; i++)
    {
      const QdBenchRow *row = &g_array_index (report->rows, QdBenchRow, i);

      if (g_str_equal (row->workload, qd_ceilings_proof.name) == g_str_equal (name, "ceilings"))
        add_row (json, row, with_timelines);
    }
  qd_json_end_array (json);
}

void
qd_report_add_to_json (const QdReport *report, QdJson *json, gboolean is_for_file)
{
  qd_json_add_format (json, QD_REPORT_FORMAT, QD_REPORT_VERSION);
  qd_json_add_string (json, "date", report->date);

  qd_json_begin_object (json, "machine");
  qd_json_add_string (json, "cpu", report->cpu);
  qd_json_begin_array (json, "devices");
  for (guint i = 0; i < report->devices->len; i++)
    {
      const QdReportDevice *device = &g_array_index (report->devices, QdReportDevice, i);
      /* A driver's problem is a translated text, and a file must not depend on the language. */
      const gboolean omits_text = is_for_file && device->problem != NULL;

      qd_json_begin_object (json, NULL);
      qd_json_add_string (json, "backend", qd_backend_get_name (device->backend));
      qd_json_add_string (json, "name", omits_text ? "" : device->name);
      qd_json_add_string (json, "reason", omits_text ? "Not available." : device->problem);
      qd_json_end_object (json);
    }
  qd_json_end_array (json);
  qd_json_end_object (json);

  add_rows (report, json, "results", is_for_file);
  add_rows (report, json, "ceilings", FALSE);
}

gboolean
qd_report_write (const QdReport *report, const char *path, GError **error)
{
  g_autoptr (QdJson) json = qd_json_new ();

  qd_report_add_to_json (report, json, TRUE);
  return qd_json_write (json, FALSE, path, error);
}

/* Whatever a file says, charts get finite times that are not negative. */
static double
get_amount (JsonNode *node, const char *name)
{
  const double number = qd_json_get_number (qd_json_get (node, name), 0);

  return CLAMP (number, 0, 1e15);
}

static QdBackend
get_backend (JsonNode *node)
{
  const char *name = qd_json_get_string (qd_json_get (node, "backend"), "");
  QdBackend backend = QD_N_BACKENDS - 1;

  while (backend > QD_BACKEND_AUTO && !g_str_equal (qd_backend_get_name (backend), name))
    backend--;
  return backend;
}

static void
read_timing (JsonNode *node, QdTiming *timing)
{
  JsonNode *lanes = qd_json_get (node, "lanes");

  *timing = (QdTiming){
    .backend = get_backend (node),
    .setup_ms = get_amount (node, "setup_ms"),
    .host_ms = get_amount (node, "host_ms"),
    .upload_ms = get_amount (node, "upload_ms"),
    .kernel_ms = get_amount (node, "kernel_ms"),
    .download_ms = get_amount (node, "download_ms"),
    .total_ms = get_amount (node, "total_ms"),
    .is_estimate = qd_json_get_number (qd_json_get (node, "estimated"), 0) != 0,
    .is_on_gpu = qd_json_get_number (qd_json_get (node, "on_gpu"), 0) != 0,
    .n_runs = MIN (get_amount (node, "runs"), G_MAXINT),
    .fastest_ms = get_amount (node, "fastest_ms"),
    .slowest_ms = get_amount (node, "slowest_ms"),
    .warm_up_ms = get_amount (node, "warm_up_ms"),
    .n_lanes = MIN (qd_json_get_length (lanes), QD_MAX_LANES),
  };
  g_strlcpy (timing->device, qd_json_get_string (qd_json_get (node, "device"), ""), QD_NAME_LENGTH);
  for (guint i = 0; i < timing->n_lanes; i++)
    {
      JsonNode *lane = qd_json_get_item (lanes, i);

      timing->lanes[i] = (QdLaneTiming){ .share = get_amount (lane, "share"),
                                         .busy_ms = get_amount (lane, "busy_ms") };
      g_strlcpy (timing->lanes[i].device, qd_json_get_string (qd_json_get (lane, "device"), ""),
                 QD_NAME_LENGTH);
    }
}

static GArray *
read_timeline (JsonNode *spans, guint n_lanes)
{
  GArray *timeline = g_array_new (FALSE, FALSE, sizeof (QdSpan));

  for (guint i = 0; i < MIN (qd_json_get_length (spans), QD_MAX_SPANS) && n_lanes > 0; i++)
    {
      JsonNode *item = qd_json_get_item (spans, i);
      double numbers[5];
      QdSpan span = { QD_SPAN_HOST };

      for (guint j = 0; j < G_N_ELEMENTS (numbers); j++)
        numbers[j] = fmin (fmax (qd_json_get_number (qd_json_get_item (item, j), 0), 0), 1e15);
      while (span.kind > 0
             && !g_str_equal (qd_span_kind_get_name (span.kind),
                              qd_json_get_string (qd_json_get_item (item, 0), "")))
        span.kind--;
      span = (QdSpan){ span.kind, MIN (numbers[1], n_lanes - 1), MIN (numbers[2], 1024), numbers[3],
                       numbers[4] };
      g_array_append_val (timeline, span);
    }
  return timeline;
}

static void
read_figures (JsonNode *node, QdBenchRow *row)
{
  g_autoptr (GList) names = node != NULL && JSON_NODE_HOLDS_OBJECT (node)
                                ? json_object_get_members (json_node_get_object (node))
                                : NULL;
  guint n = 0;

  for (const GList *name = names; name != NULL && n < G_N_ELEMENTS (row->figures);
       name = name->next)
    row->figures[n++] = (QdBenchFigure){ g_intern_string (name->data),
                                         qd_json_get_number (qd_json_get (node, name->data), NAN) };
}

static gboolean
read_rows (QdReport *report, JsonNode *rows, GError **error)
{
  if (qd_json_get_length (rows) > MAX_ROWS)
    return qd_fail (error, QD_ERROR_INPUT, _ ("It has more than %d results."), MAX_ROWS);

  for (guint i = 0; i < qd_json_get_length (rows); i++)
    {
      JsonNode *node = qd_json_get_item (rows, i), *timeline = qd_json_get (node, "timeline");
      const double agrees = qd_json_get_number (qd_json_get (node, "agrees"), NAN);
      QdBenchRow row = {
        (char *) qd_json_get_string (qd_json_get (node, "workload"), NULL),
        (char *) qd_json_get_string (qd_json_get (node, "case"), NULL),
        get_backend (node),
        CLAMP (get_amount (node, "threads"), 1, 1 << 16),
        get_amount (node, "bytes"),
        .agrees = isnan (agrees) ? QD_AGREEMENT_UNKNOWN
                  : agrees != 0  ? QD_AGREEMENT_YES
                                 : QD_AGREEMENT_NO,
        .is_simulated = qd_json_get_number (qd_json_get (node, "simulated"), 0) != 0,
      };

      read_timing (qd_json_get (node, "timing"), &row.timing);
      if (row.workload == NULL || row.name == NULL || row.timing.total_ms < 1e-9)
        return qd_fail (error, QD_ERROR_INPUT,
                        _ ("Result %u lacks its workload, its case or its time."), i + 1);
      read_figures (qd_json_get (node, "figures"), &row);
      row.timeline = timeline != NULL ? read_timeline (timeline, row.timing.n_lanes) : NULL;
      qd_report_add (report, &row);
      g_clear_pointer (&row.timeline, g_array_unref);
    }
  return TRUE;
}

QdReport *
qd_report_read (const char *path, GError **error)
{
  g_autoptr (JsonNode) root = qd_json_read (path, QD_REPORT_FORMAT, QD_REPORT_VERSION, error);
  JsonNode *machine = qd_json_get (root, "machine"), *devices = qd_json_get (machine, "devices");
  g_autoptr (QdReport) report =
      qd_report_new_for (qd_json_get_string (qd_json_get (machine, "cpu"), "?"),
                         qd_json_get_string (qd_json_get (root, "date"), "?"));

  if (root == NULL)
    return NULL;

  report->is_saved = TRUE;
  for (guint i = 0; i < MIN (qd_json_get_length (devices), 64); i++)
    {
      JsonNode *device = qd_json_get_item (devices, i);

      qd_report_add_device (report, get_backend (device),
                            qd_json_get_string (qd_json_get (device, "name"), "?"),
                            qd_json_get_string (qd_json_get (device, "reason"), NULL));
    }

  if (read_rows (report, qd_json_get (root, "results"), error)
      && read_rows (report, qd_json_get (root, "ceilings"), error))
    return g_steal_pointer (&report);
  qd_file_prefix_error (error, path);
  return NULL;
}
