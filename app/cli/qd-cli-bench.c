#include "qd-cli.h"

#include "qd-ceilings.h"
#include "qd-chart.h"
#include "qd-file.h"
#include "qd-proofs.h"
#include "qd-text.h"

typedef struct
{
  gboolean quick;
  char *pattern;
  char *saved;
  char *subject;
  int chart;
} Options;

static const QdParamSpec specs[] = {
  { "quick", NULL, N_ ("Fewer and smaller cases"), QD_PARAM_FLAG, offsetof (Options, quick) },
  { "case", NULL, N_ ("Only the cases whose name matches this shell pattern"), QD_PARAM_STRING,
    offsetof (Options, pattern), NULL, "PATTERN" },
  { "from", NULL, N_ ("Measure nothing, and take the results from a saved .json"), QD_PARAM_PATH,
    offsetof (Options, saved), NULL, "FILE" },
  { "subject", NULL, N_ ("What a figure or a trace is of (the first that was measured)"),
    QD_PARAM_STRING, offsetof (Options, subject), NULL, "NAME" },
  { "chart", NULL, N_ ("What a figure shows"), QD_PARAM_CHOICE, offsetof (Options, chart),
    .choices = qd_chart_kinds },
};

static const QdParamTable params = QD_PARAM_TABLE (Options, specs);

typedef struct
{
  QdReport *report;
  gboolean is_printing;
} Listener;

static void
print_row (const QdReport *report, const QdBenchRow *row, gboolean is_first)
{
  const QdTiming *timing = &row->timing;
  const QdBenchRow *cpu = qd_report_find (report, row->workload, row->name, QD_BACKEND_OPENMP, 0);
  const gboolean is_device = row->backend != QD_BACKEND_SCALAR && row->backend != QD_BACKEND_OPENMP;
  g_autofree char *backend =
      row->is_simulated ? g_strdup ("simulated")
      : row->backend == QD_BACKEND_OPENMP
          ? g_strdup_printf ("openmp %d", row->threads)
          : g_strconcat (qd_backend_get_name (row->backend),
                         row->backend > QD_BACKEND_OPENMP && !timing->is_on_gpu ? " CPU" : "",
                         NULL);

  if (is_first)
    g_print ("%-10s %-38s %-10s %9s %9s %9s %9s %8s %8s\n", _ ("Workload"), _ ("Case"),
             _ ("Backend"), _ ("Total ms"), _ ("Upload"), _ ("Kernel"), _ ("Download"), _ ("G/s"),
             _ ("x OpenMP"));
  g_print ("%-10s %-38s %-10s %9.3f %9.3f %9.3f %9.3f %8s %8s%s", row->workload, row->name, backend,
           timing->total_ms, timing->upload_ms, timing->kernel_ms, timing->download_ms,
           row->bytes > 0 ? qd_label_number (row->bytes / timing->total_ms / 1e6, 3).text : "",
           is_device && cpu != NULL
               ? qd_label_number (cpu->timing.total_ms / timing->total_ms, 3).text
               : "",
           row->agrees == QD_AGREEMENT_NO ? _ ("  DIFFERS")
           : timing->is_estimate          ? _ ("  estimated")
                                          : "");
  for (guint i = 0; i < G_N_ELEMENTS (row->figures) && row->figures[i].name != NULL; i++)
    g_print ("  %s %s", row->figures[i].name, qd_label_number (row->figures[i].value, 3).text);
  g_print ("\n");
}

static void
take_row (const QdBenchRow *row, gpointer data)
{
  const Listener *listener = data;
  const gboolean is_first = listener->report->rows->len == 0;

  qd_report_add (listener->report, row);
  if (listener->is_printing)
    print_row (listener->report, row, is_first);
}

static QdReport *
measure (QdCall *call, GError **error)
{
  const Options *chosen = call->params;
  g_autoptr (GArray) targets = qd_targets_survey ();
  g_autoptr (QdReport) report = qd_report_new (targets);
  Listener listener = { report, !call->common->json };
  const QdBenchOptions options = { chosen->quick,   call->common->target,
                                   chosen->pattern, MAX (call->common->repeat, 0),
                                   take_row,        &listener };

  for (guint i = 0; qd_proofs[i] != NULL; i++)
    if (qd_call_names_workload (call, qd_proofs[i]->name)
        && !qd_report_measure (qd_proofs[i], &options, call->job, error))
      return NULL;
  if (report->rows->len == 0)
    return qd_fail_null (error, QD_ERROR_USAGE, _ ("No case has that name on this backend."));
  if (chosen->pattern == NULL && !qd_bench_run (&qd_ceilings_proof, &options, call->job, error))
    return NULL;

  return g_steal_pointer (&report);
}

/* The ceilings stay, unless cases are named, as they do in a measurement. */
static gboolean
is_chosen (QdCall *call, const QdBenchRow *row)
{
  const char *pattern = ((const Options *) call->params)->pattern;

  if (g_str_equal (row->workload, qd_ceilings_proof.name))
    return pattern == NULL;
  return qd_call_names_workload (call, row->workload) && qd_bench_name_matches (pattern, row->name);
}

static QdReport *
read_saved (QdCall *call, const char *path, GError **error)
{
  const double start_ms = qd_now_ms ();
  g_autoptr (QdReport) report = qd_report_read (path, error);

  qd_job_count_reading (call->job, start_ms);
  if (report == NULL)
    return NULL;
  for (guint i = report->rows->len; i-- > 0;)
    if (!is_chosen (call, &g_array_index (report->rows, QdBenchRow, i)))
      g_array_remove_index (report->rows, i);
  if (report->rows->len == 0)
    return qd_fail_null (error, QD_ERROR_INPUT, _ ("The saved run has no such case."));

  for (guint i = 0; !call->common->json && i < report->rows->len; i++)
    print_row (report, &g_array_index (report->rows, QdBenchRow, i), i == 0);
  return g_steal_pointer (&report);
}

static gboolean
check_options (QdCall *call, GError **error)
{
  const Options *chosen = call->params;
  const char *output = call->common->output;
  g_autoptr (GString) names = g_string_new (NULL);

  for (const QdSubject *subject = qd_subjects; subject->name != NULL; subject++)
    g_string_append_printf (names, "%s%s", names->len > 0 ? "|" : "", subject->name);
  if (chosen->subject != NULL && qd_subjects_find (chosen->subject) == NULL)
    return qd_fail (error, QD_ERROR_USAGE, _ ("“%s” is not one of %s."), chosen->subject,
                    names->str);

  return qd_call_check_workload_names (call, TRUE, error) && qd_call_check_output (call, error)
         && (output == NULL
             || qd_file_check_not_input (output, (const char *[]){ chosen->saved, NULL }, error))
         && qd_call_claim (call, output, error);
}

/* A subject or a kind that was not given defaults to the first that has something to show. */
static QdChart
choose_chart (const QdReport *report, const Options *chosen, QdBackend traced)
{
  for (const QdSubject *subject = qd_subjects; subject->name != NULL; subject++)
    for (int kind = 0; kind < QD_N_CHART_KINDS; kind++)
      {
        const QdChart chart = { report, subject, kind, traced };
        g_autofree char *headline = qd_chart_dup_headline (&chart);

        if (headline != NULL
            && (chosen->subject == NULL || g_str_equal (chosen->subject, subject->name))
            && (chosen->chart == QD_PARAM_UNSET || chosen->chart == kind))
          return chart;
      }
  return (QdChart){ report,
                    chosen->subject != NULL ? qd_subjects_find (chosen->subject) : qd_subjects,
                    MAX (chosen->chart, 0), traced };
}

static gboolean
run (QdCall *call, GError **error)
{
  const Options *chosen = call->params;
  g_autoptr (QdReport) report = NULL;
  g_autofree char *machine = NULL;
  QdChart chart;
  double start_ms;

  if (!check_options (call, error)
      || (report = chosen->saved != NULL ? read_saved (call, chosen->saved, error)
                                         : measure (call, error))
             == NULL)
    return FALSE;

  machine = qd_report_describe_machine (report);
  qd_call_print (call, "\n%s  ·  %s", report->date, machine);
  qd_report_add_to_json (report, call->json, FALSE);
  for (guint i = 0; i < report->rows->len; i++)
    call->has_failed |= g_array_index (report->rows, QdBenchRow, i).agrees == QD_AGREEMENT_NO;

  if (call->common->output == NULL)
    return TRUE;

  start_ms = qd_now_ms ();
  chart = choose_chart (report, chosen, call->common->target.backend);
  if (!qd_chart_write (&chart, call->common->output, error))
    return FALSE;
  qd_job_count_writing (call->job, start_ms);
  return TRUE;
}

const QdCommand qd_bench_command = {
  .name = "bench",
  .usage = "[WORKLOAD…]",
  .summary = N_ ("Time the workloads on generated input, on every backend"),
  .example = "--quick image search -o laptop.json",
  .max_arguments = G_MAXUINT,
  .params = &params,
  .run = run,
  .output_formats = QD_CHART_FORMATS,
};
