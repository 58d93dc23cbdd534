/* A report as a CSV table, and its timelines as a trace for Perfetto. */

#include "qd-report.h"

#include "qd-file.h"
#include "qd-text.h"

gboolean
qd_report_write_table (const QdReport *report, const char *path, GError **error)
{
  static const char *const agreements[] = { "", "true", "false" };
  g_autoptr (GString) text = g_string_new (
      "workload,case,backend,device,cpu,date,threads,bytes,runs,total_ms,fastest_ms,slowest_ms,warm_up_ms,host_ms,upload_ms,kernel_ms,download_ms,estimated,simulated,agrees\n");

  for (guint i = 0; i < report->rows->len; i++)
    {
      const QdBenchRow *row = &g_array_index (report->rows, QdBenchRow, i);
      const QdTiming *timing = &row->timing;
      const char *const names[] = { row->workload,  row->name,   qd_backend_get_name (row->backend),
                                    timing->device, report->cpu, report->date };
      const double numbers[] = { row->threads,       row->bytes,         timing->n_runs,
                                 timing->total_ms,   timing->fastest_ms, timing->slowest_ms,
                                 timing->warm_up_ms, timing->host_ms,    timing->upload_ms,
                                 timing->kernel_ms,  timing->download_ms };

      for (guint j = 0; j < G_N_ELEMENTS (names); j++)
        {
          qd_text_append_cell (text, names[j]);
          g_string_append_c (text, ',');
        }
      for (guint j = 0; j < G_N_ELEMENTS (numbers); j++)
        {
          qd_text_append_double (text, round (numbers[j] * 1e6) / 1e6);
          g_string_append_c (text, ',');
        }
      g_string_append_printf (text, "%s,%s,%s\n", timing->is_estimate ? "true" : "false",
                              row->is_simulated ? "true" : "false", agreements[row->agrees]);
    }
  return qd_file_write (path, text->str, text->len, error);
}

static void
begin_event (QdJson *json, const char *phase, const char *name, int process, int thread)
{
  qd_json_begin_object (json, NULL);
  qd_json_add_string (json, "ph", phase);
  qd_json_add_string (json, "name", name);
  qd_json_add_int (json, "pid", process);
  qd_json_add_int (json, "tid", thread);
}

static void
add_name (QdJson *json, const char *what, int process, int thread, const char *name)
{
  begin_event (json, "M", what, process, thread);
  qd_json_begin_object (json, "args");
  qd_json_add_string (json, "name", name);
  qd_json_end_object (json);
  qd_json_end_object (json);
}

/* Each backend's run is a process of the trace, and each track a thread. */
static void
add_run (QdJson *json, const QdBenchRow *row, int process)
{
  g_autofree char *title =
      g_strdup_printf ("%s %s: %s", row->workload, row->name, qd_backend_get_name (row->backend));
  g_autoptr (GHashTable) named = g_hash_table_new (NULL, NULL);

  add_name (json, "process_name", process, 0, title);
  for (guint i = 0; i < row->timeline->len; i++)
    {
      const QdSpan *span = &g_array_index (row->timeline, QdSpan, i);
      const int thread = process * 100000
                         + (span->kind == QD_SPAN_HOST ? 0 : (span->lane + 1) * 2000 + span->track);

      if (g_hash_table_add (named, GINT_TO_POINTER (thread)))
        {
          g_autofree char *name =
              span->kind == QD_SPAN_HOST
                  ? g_strdup ("host")
                  : g_strdup_printf ("%s, %s %u", row->timing.lanes[span->lane].device,
                                     span->lane + 1 < row->timing.n_lanes ? "stream" : "thread",
                                     span->track + 1);

          add_name (json, "thread_name", process, thread, name);
        }
      begin_event (json, "X", qd_span_kind_get_name (span->kind), process, thread);
      qd_json_add_double (json, "ts", 1000 * span->start_ms);
      qd_json_add_double (json, "dur", 1000 * span->duration_ms);
      qd_json_end_object (json);
    }
}

gboolean
qd_report_write_trace (const QdReport *report,
                       const QdSubject *subject,
                       const char *path,
                       GError **error)
{
  g_autoptr (QdJson) json = qd_json_new ();
  g_autofree char *machine = qd_report_describe_machine (report);
  int n_runs = 0;

  qd_json_begin_array (json, "traceEvents");
  for (QdBackend backend = QD_BACKEND_OPENMP; backend < QD_N_BACKENDS; backend++)
    {
      const QdBenchRow *row =
          qd_report_find (report, subject->workload, subject->ladder, backend, 0);

      if (row != NULL && row->timeline != NULL)
        add_run (json, row, ++n_runs);
    }
  qd_json_end_array (json);
  qd_json_begin_object (json, "metadata");
  qd_json_add_string (json, "machine", machine);
  qd_json_end_object (json);

  if (n_runs == 0)
    return qd_fail (error, QD_ERROR_OUTPUT, _ ("No timeline was recorded for this workload."));
  return qd_json_write (json, FALSE, path, error);
}
