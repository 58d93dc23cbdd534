#include "qd-cli.h"

#include "qd-bench.h"
#include "qd-file.h"
#include "qd-text.h"

#include <stdio.h>

typedef struct
{
  gboolean quick;
  char *pattern;
} Options;

static const QdParamSpec specs[] = {
  { "quick", NULL, N_ ("Fewer and smaller cases"), QD_PARAM_FLAG, offsetof (Options, quick) },
  { "case", NULL, N_ ("Only the cases whose name matches, with * for any text"), QD_PARAM_STRING,
    offsetof (Options, pattern), NULL, "PATTERN" },
};

static const QdParamTable params = QD_PARAM_TABLE (Options, specs);

static void
print_heading (void)
{
  g_print ("%-10s %-38s %-10s %9s %9s %9s %9s %8s\n", _ ("Workload"), _ ("Case"), _ ("Backend"),
           _ ("Total ms"), _ ("Upload"), _ ("Kernel"), _ ("Download"), _ ("GB/s"));
}

static void
print_row (const QdBenchRow *row, gpointer data)
{
  const QdTiming *timing = &row->timing;
  g_autofree char *backend =
      row->is_simulated ? g_strdup (_ ("simulated"))
      : row->backend == QD_BACKEND_OPENMP
          ? g_strdup_printf ("%s %d", qd_backend_get_name (row->backend), row->threads)
          : g_strdup (qd_backend_get_name (row->backend));

  g_print ("%-10s %-38s %-10s %9.3f %9.3f %9.3f %9.3f %8s%s", row->workload, row->name, backend,
           timing->total_ms, timing->upload_ms, timing->kernel_ms, timing->download_ms,
           row->bytes > 0 ? qd_label_number (row->bytes / timing->total_ms / 1e6, 3).text : "",
           row->agrees == QD_AGREEMENT_NO ? _ ("  DIFFERS")
           : timing->is_estimate          ? _ ("  estimated")
                                          : "");
  for (guint i = 0; i < G_N_ELEMENTS (row->figures) && row->figures[i].name != NULL; i++)
    g_print ("  %s %s", row->figures[i].name, qd_label_number (row->figures[i].value, 3).text);
  g_print ("\n");
}

static void
add_machine (QdCall *call)
{
  g_autoptr (GArray) targets = qd_targets_survey ();
  g_autofree char *cpu = qd_target_describe_cpu (&QD_TARGET (QD_BACKEND_OPENMP));

  qd_json_begin_object (call->json, "machine");
  qd_json_add_string (call->json, "cpu", cpu);
  qd_json_begin_array (call->json, "devices");
  qd_call_print (call, "\n%s: %s", _ ("CPU"), cpu);
  for (guint i = 0; i < targets->len; i++)
    {
      const QdTargetStatus *status = &g_array_index (targets, QdTargetStatus, i);

      if (status->problem != NULL
          || (status->target.backend != QD_BACKEND_OPENCL
              && status->target.backend != QD_BACKEND_CUDA))
        continue;
      qd_json_begin_object (call->json, NULL);
      qd_json_add_string (call->json, "backend", qd_backend_get_name (status->target.backend));
      qd_json_add_string (call->json, "name", status->name);
      json_builder_end_object (call->json);
      qd_call_print (call, "%s: %s", qd_backend_get_label (status->target.backend), status->name);
    }
  json_builder_end_array (call->json);
  json_builder_end_object (call->json);
}

static void
add_results (QdCall *call, GArray *rows)
{
  qd_json_begin_array (call->json, "results");
  for (guint i = 0; i < rows->len; i++)
    {
      const QdBenchRow *row = &g_array_index (rows, QdBenchRow, i);

      qd_json_begin_object (call->json, NULL);
      qd_json_add_string (call->json, "workload", row->workload);
      qd_json_add_string (call->json, "case", row->name);
      qd_json_add_string (call->json, "backend", qd_backend_get_name (row->backend));
      qd_json_add_int (call->json, "threads", row->threads);
      qd_json_add_int (call->json, "bytes", (gint64) row->bytes);
      qd_json_add_timing (call->json, "timing", &row->timing);
      qd_json_add_boolean (call->json, "simulated", row->is_simulated);
      for (guint j = 0; j < G_N_ELEMENTS (row->figures) && row->figures[j].name != NULL; j++)
        qd_json_add_double (call->json, row->figures[j].name, row->figures[j].value);
      if (row->agrees == QD_AGREEMENT_UNKNOWN)
        qd_json_add_null (call->json, "agrees");
      else
        qd_json_add_boolean (call->json, "agrees", row->agrees == QD_AGREEMENT_YES);
      json_builder_end_object (call->json);
      call->has_failed |= row->agrees == QD_AGREEMENT_NO;
    }
  json_builder_end_array (call->json);
}

static gboolean
write_table (GArray *rows, const char *path, GError **error)
{
  static const char *const agreements[] = { "", "true", "false" };
  g_autoptr (GString) text = g_string_new (
      "workload,case,backend,device,threads,bytes,runs,total_ms,fastest_ms,slowest_ms,upload_ms,kernel_ms,download_ms,agrees\n");

  for (guint i = 0; i < rows->len; i++)
    {
      const QdBenchRow *row = &g_array_index (rows, QdBenchRow, i);
      const QdTiming *timing = &row->timing;
      const char *const names[] = { row->workload, row->name, qd_backend_get_name (row->backend),
                                    timing->device };
      const double numbers[] = { row->threads,      row->bytes,         timing->n_runs,
                                 timing->total_ms,  timing->fastest_ms, timing->slowest_ms,
                                 timing->upload_ms, timing->kernel_ms,  timing->download_ms };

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
      g_string_append_printf (text, "%s\n", agreements[row->agrees]);
    }
  return qd_file_write (path, text->str, text->len, error);
}

static gboolean
run (QdCall *call, GError **error)
{
  const Options *chosen = call->params;
  const QdBenchOptions options = { chosen->quick, call->common->target, chosen->pattern,
                                   MAX (call->common->repeat, 0),
                                   call->common->json ? NULL : print_row };
  const char *output = call->common->output;
  g_autoptr (QdBench) bench = qd_bench_new (&options, call->job);

  if (!qd_call_check_workload_names (call, qd_benchmarks, error))
    return FALSE;
  if (output != NULL && !qd_file_has_extension (output, ".csv"))
    return qd_fail (error, QD_ERROR_USAGE, _ ("The results are a table. End the name with .csv"));

  if (!call->common->json)
    print_heading ();
  for (guint i = 0; qd_benchmarks[i] != NULL; i++)
    if (qd_call_names_workload (call, qd_benchmarks[i]) && qd_benchmarks[i]->bench != NULL
        && !qd_bench_run (bench, qd_benchmarks[i], error))
      return FALSE;
  if (qd_bench_get_rows (bench)->len == 0)
    return qd_fail (error, QD_ERROR_USAGE, _ ("No case has that name on this backend."));

  add_machine (call);
  add_results (call, qd_bench_get_rows (bench));
  return output == NULL || write_table (qd_bench_get_rows (bench), output, error);
}

const QdCommand qd_bench_command = {
  .name = "bench",
  .usage = "[WORKLOAD…]",
  .summary = N_ ("Time the workloads on generated input, on every backend"),
  .example = "--quick image -o times.csv",
  .max_arguments = G_MAXUINT,
  .params = &params,
  .run = run,
};
